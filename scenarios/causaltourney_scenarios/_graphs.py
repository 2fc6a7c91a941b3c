"""Random graphs that several scenarios share. Edges and weights have axes (..., parent, child)."""

from typing import Annotated, Literal

import numpy as np

from causaltourney import Parameter
from causaltourney.arrays import Bools, Floats, Ints

MOST_PARENTS = 4

Family = Annotated[Literal["uniform", "scale-free"], Parameter("How the edges are spread.")]
Degree = Annotated[float, Parameter("The edges that meet a variable, on average.", 0, 8)]
Shocks = Annotated[Literal["normal", "uniform", "heavy"], Parameter("The shocks' distribution.")]


def scale_free(rng: np.random.Generator, ranks: Ints, density: float) -> Bools:
    """One graph, by preferential attachment. The last variable has at least one parent."""
    order, edges = np.argsort(ranks), np.zeros((len(ranks),) * 2, dtype=bool)
    pull = np.ones(len(ranks))
    for place, child in enumerate(order[1:], start=1):
        wanted = max(int(density + rng.random()), child == len(ranks) - 1)
        count, earlier = min(wanted, place, MOST_PARENTS), order[:place]
        parents = rng.choice(earlier, count, replace=False, p=pull[earlier] / pull[earlier].sum())
        edges[parents, child] = True
        pull[parents] += 1
        pull[child] += count
    return edges


def ordered_weights(
    rng: np.random.Generator, worlds: int, size: int, degree: float, family: str
) -> Floats:
    """Weights of either sign from 0.5 to 2, on random graphs that are in causal order."""
    parents, children = np.triu_indices(size, 1)
    shape = (worlds, len(parents))
    if family == "uniform":
        edges = rng.random(shape) < degree / (size - 1)
    else:
        graphs = np.array([scale_free(rng, np.arange(size), degree / 2) for _ in range(worlds)])
        edges = graphs[:, parents, children]
    weights, signed = np.zeros((worlds, size, size)), rng.uniform(-1.5, 1.5, shape)
    weights[:, parents, children] = np.where(edges, signed + np.copysign(0.5, signed), 0)
    return weights


def shuffled(rng: np.random.Generator, weights: Floats) -> tuple[Floats, Ints]:
    """Weights with all variables but the last in a random order, and each one's former place."""
    worlds, size, _ = weights.shape
    ranks = np.tile(np.arange(size), (worlds, 1))
    ranks[:, :-1] = rng.permuted(ranks[:, :-1], axis=1)
    return weights[np.arange(worlds)[:, None, None], ranks[:, :, None], ranks[:, None]], ranks
