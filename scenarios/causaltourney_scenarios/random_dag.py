"""A random graph with random tables, new in every trial."""

from typing import Annotated

import numpy as np

from causaltourney import (
    Draw,
    Ensemble,
    Network,
    Node,
    Parameter,
    Table,
    Worlds,
    every_setting,
    scenario,
)
from causaltourney.arrays import Bools
from causaltourney_scenarios._paper import EFFECT

_MOST_PARENTS = 4


@scenario(citation="Pearl (2009)", tags=["observation"], grid={"size": (6, 10)}, trials=100)
def random_dag(
    draw: Draw,
    size: Annotated[int, Parameter("The variables, with the target.", 2, 500)] = 6,
    density: Annotated[float, Parameter("The edges for each variable, on average.", 0, 4)] = 1.5,
    states: Annotated[int, Parameter("The states of each variable.", 2, 6)] = 2,
) -> Worlds:
    """Every trial has a random graph with random tables, and every other variable is a lever.

    The variables fall into a random order, with E in its later half. Each pair is joined, from the
    earlier to the later, with the same chance. No variable keeps more than four parents, and E has
    at least one. Every row of every table is uniform over all distributions.
    """
    names = [*(f"X{number}" for number in range(1, size)), "E"]
    labels = tuple(map(str, range(states)))
    networks = []
    for _ in range(draw.size):
        nodes = []
        for name, above in zip(names, _graph(draw.rng, size, density).T, strict=True):
            parents = tuple(names[at] for at in np.flatnonzero(above))
            rows = draw.rng.dirichlet(np.ones(states), (1, *(states,) * len(parents)))
            nodes.append(Node(name, Table(rows), parents, labels))
        networks.append(Network(nodes, check=False))
    actions = every_setting(networks[0].variables[:-1])
    return Worlds(Ensemble(networks, np.arange(draw.size)), EFFECT, actions)


def _graph(rng: np.random.Generator, size: int, density: float) -> Bools:
    """Edges with axes (parent, child). The last variable is the target."""
    ranks, place = rng.permutation(size - 1), rng.integers(size // 2, size)
    ranks = np.append(ranks + (ranks >= place), place)
    lots = np.where(ranks[:, None] < ranks, rng.random((size, size)), np.inf)
    cutoff = np.sort(lots, axis=0)[min(_MOST_PARENTS, size - 1)]
    edges: Bools = lots < np.minimum(2 * density / (size - 1), cutoff)
    edges[lots[:, -1].argmin(), -1] = True
    return edges
