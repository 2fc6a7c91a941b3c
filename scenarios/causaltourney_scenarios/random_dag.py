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
from causaltourney.arrays import Bools, Ints
from causaltourney_scenarios._graphs import MOST_PARENTS, Family, scale_free
from causaltourney_scenarios._paper import EFFECT


@scenario(citation="Pearl (2009)", tags=["observation"], grid={"size": (6, 10)}, trials=100)
def random_dag(
    draw: Draw,
    size: Annotated[int, Parameter("The variables, with the target.", 2, 500)] = 6,
    density: Annotated[float, Parameter("The edges for each variable, on average.", 0, 4)] = 1.5,
    states: Annotated[int, Parameter("The states of each variable.", 2, 6)] = 2,
    graph: Family = "uniform",
    hidden: Annotated[int, Parameter("Hidden common causes, each of two variables.", 0, 10)] = 0,
) -> Worlds:
    """Every trial has a random graph with random tables, and every other variable is a lever.

    The variables fall into a random order, with E in its later half. Each pair is joined, from the
    earlier to the later, with the same chance. No variable keeps more than four parents, and E has
    at least one. Every row of every table is uniform over all distributions.

    In a scale-free graph, each variable in turn picks earlier ones as its parents, in proportion
    to one more than the edges that they have (Barabási & Albert 1999).
    """
    names = [*(f"X{number}" for number in range(1, size)), "E"]
    labels = tuple(map(str, range(states)))
    causes, networks = [f"U{number}" for number in range(1, hidden + 1)], []
    for _ in range(draw.size):
        ranks = _order(draw.rng, size)
        edges = (_uniform if graph == "uniform" else scale_free)(draw.rng, ranks, density)
        parents = {
            name: [names[at] for at in np.flatnonzero(above)]
            for name, above in zip(names, edges.T, strict=True)
        }
        for cause in causes:
            parents[cause] = []
            for child in draw.rng.choice(size, 2, replace=False):
                parents[names[child]].append(cause)
        nodes = []
        for name, above in parents.items():
            rows = draw.rng.dirichlet(np.ones(states), (1, *(states,) * len(above)))
            nodes.append(Node(name, Table(rows), tuple(above), labels, name in causes))
        networks.append(Network(nodes, check=False))
    actions = every_setting(networks[0].observed[:-1])
    return Worlds(Ensemble(networks, np.arange(draw.size)), EFFECT, actions)


def _order(rng: np.random.Generator, size: int) -> Ints:
    """Each variable's place in the causal order. The last variable is the target."""
    ranks, place = rng.permutation(size - 1), rng.integers(size // 2, size)
    return np.append(ranks + (ranks >= place), place)


def _uniform(rng: np.random.Generator, ranks: Ints, density: float) -> Bools:
    """Edges with axes (parent, child)."""
    size = len(ranks)
    lots = np.where(ranks[:, None] < ranks, rng.random((size, size)), np.inf)
    cutoff = np.sort(lots, axis=0)[min(MOST_PARENTS, size - 1)]
    edges: Bools = lots < np.minimum(2 * density / (size - 1), cutoff)
    edges[lots[:, -1].argmin(), -1] = True
    return edges
