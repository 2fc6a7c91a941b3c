"""What a move of the local search gains in a linear-Gaussian model."""

import math
from typing import NamedTuple

import numpy as np

from causaltourney.arrays import Bools, Floats, Ints
from causaltourney.kernels.compiling import kernel
from causaltourney.kernels.discrete_gains import URGENT
from causaltourney.kernels.least_squares import list_family, unexplained


class Sample(NamedTuple):
    """A child has ``rows[child]`` rows, with the matrix ``correlation[groups[child]]``."""

    correlation: Floats
    groups: Ints
    rows: Floats
    incomplete: bool = False


class Objective(NamedTuple):
    """The bounds on edges and on the number of parents, and ``penalties`` (child, parents)."""

    possible: Bools
    required: Bools
    least: Ints
    most: int
    penalties: Floats


@kernel
def update_gains(
    sample: Sample, objective: Objective, edges: Bools, gains: Floats, child: int
) -> None:
    """Find the gain from switching each edge into a child."""
    size, parents = len(edges), edges[:, child].copy()
    count, least = parents.sum(), objective.least[child]
    axes, lower = np.empty(size, np.int64), np.empty((count + 2, count + 2))
    now = _score(sample, objective, parents, child, axes, lower)
    for other in range(size):
        if parents[other]:
            allowed = count > least and not objective.required[other, child]
        else:
            allowed = objective.possible[other, child] and count < max(least, objective.most)
        gains[other, child] = -np.inf
        if allowed:
            parents[other] = not parents[other]
            then = _score(sample, objective, parents, child, axes, lower)
            parents[other] = not parents[other]
            gains[other, child] = then - now + URGENT * (count < least)


@kernel
def reversal_gain(
    sample: Sample, objective: Objective, edges: Bools, gains: Floats, parent: int, child: int
) -> float:
    """The gain from reversing an edge."""
    return float(gains[parent, child] + gains[child, parent])


@kernel
def _score(
    sample: Sample, objective: Objective, parents: Bools, child: int, axes: Ints, lower: Floats
) -> float:
    count = list_family(parents, child, axes)
    share = unexplained(sample.correlation[sample.groups[child]], axes[: count + 1], lower)
    return float(-sample.rows[child] / 2 * math.log(share) - objective.penalties[child, count])
