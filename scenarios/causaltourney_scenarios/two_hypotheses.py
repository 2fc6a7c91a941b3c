"""Two graphs, one of them true, and one experiment to tell which."""

from dataclasses import replace
from typing import Annotated, Literal

import numpy as np

from causaltourney import (
    Action,
    Draw,
    Ensemble,
    Hypotheses,
    Knowledge,
    Network,
    Node,
    NoisyOr,
    Parameter,
    WhichGraph,
    Worlds,
    scenario,
)
from causaltourney.arrays import Bools, Floats, Ints


@scenario(citation="Coenen, Rehder & Gureckis (2015)", grid={"samples": (0,)}, trials=2000)
def two_hypotheses(
    draw: Draw,
    nodes: Annotated[int, Parameter("The variables.", 2, 5)] = 3,
    strength: Annotated[float, Parameter("The strength of every link.", 0.01, 1)] = 0.8,
    background: Annotated[float, Parameter("A variable's chance without a cause.", 0, 0.99)] = 0.0,
    measure: Annotated[
        Literal["information", "accuracy"],
        Parameter("What an experiment is worth: bits, or the chance of then naming the graph."),
    ] = "information",
) -> Worlds:
    """Two noisy-OR graphs are equally likely. Which variable, switched on, tells them apart?

    Each graph has from one link to one fewer than the variables, placed at random along a random
    causal order, and the two differ. Nothing is observed beforehand.
    """
    names, rng = list("ABCDE"[:nodes]), draw.rng
    true, ranks = _graphs(rng, draw.size, nodes)
    rival = true.copy()
    while (same := (rival == true).all(axis=(1, 2))).any():
        rival[same] = _graphs(rng, same.sum(), nodes)[0]
    first = rng.random((draw.size, 1, 1, 1)) < 0.5
    pairs = np.where(first, np.stack([true, rival], axis=1), np.stack([rival, true], axis=1))
    hypotheses = Hypotheses(pairs * strength, np.full((1, 2, nodes), background))
    told = replace(Knowledge.of(names, names, true | rival), hypotheses=hypotheses)
    orders, members = np.unique(ranks, axis=0, return_inverse=True)
    networks = [
        _network(names, order, true[members == index] * strength, background)
        for index, order in enumerate(orders)
    ]
    return Worlds(
        Ensemble(networks, members),
        WhichGraph(measure),
        [Action.do(name) for name in names],
        told,
        most_samples=0 if background else None,  # Rows would make one graph the likelier.
    )


def _graphs(rng: np.random.Generator, count: int, nodes: int) -> tuple[Bools, Ints]:
    """Edges with axes (graphs, parent, child), and each variable's place in a causal order."""
    parents, children = np.triu_indices(nodes, 1)
    places = rng.random((count, len(parents))).argsort(axis=1)
    ordered = np.zeros((count, nodes, nodes), bool)
    ordered[:, parents, children] = places < rng.integers(1, nodes, (count, 1))
    ranks = rng.random((count, nodes)).argsort(axis=1)
    return ordered[np.arange(count)[:, None, None], ranks[:, :, None], ranks[:, None]], ranks


def _network(names: list[str], ranks: Ints, strengths: Floats, background: float) -> Network:
    """The worlds that share a causal order. A link that a world lacks has no strength."""
    earlier = [np.flatnonzero(ranks < rank) for rank in ranks]
    return Network(
        Node(name, NoisyOr(strengths[:, above, at], background), tuple(names[p] for p in above))
        for at, (name, above) in enumerate(zip(names, earlier, strict=True))
    )
