"""Compiled least squares from a correlation matrix, whose diagonal has ``RIDGE`` added."""

import math

import numpy as np

from causaltourney.arrays import Bools, Floats, Ints
from causaltourney.kernels.compiling import kernel
from causaltourney.kernels.graphs import sinks_first

RIDGE = 1e-10
"""Keeps every regression defined. Collinear variables then share their slope."""


@kernel
def unexplained(correlation: Floats, axes: Ints, lower: Floats) -> float:
    """The share of the last variable's variance that the others leave.

    ``lower`` receives the Cholesky factor of all the variables in ``axes``.
    """
    left = 1.0
    for row in range(len(axes)):
        for column in range(row + 1):
            left = correlation[axes[row], axes[column]]
            for earlier in range(column):
                left -= lower[row, earlier] * lower[column, earlier]
            if column < row:
                lower[row, column] = left / lower[column, column]
        left = max(left, RIDGE)
        lower[row, row] = math.sqrt(left)
    return left


@kernel
def list_family(parents: Bools, child: int, axes: Ints) -> int:
    """Write the marked variables and then the child into ``axes``. Return how many are marked."""
    count = 0
    for variable in range(len(parents)):
        if parents[variable]:
            axes[count] = variable
            count += 1
    axes[count] = child
    return count


@kernel
def _regress(correlation: Floats, axes: Ints, lower: Floats, slopes: Floats) -> float:
    """Like ``unexplained``, and write the last variable's standardised slope on each other one."""
    share, last = unexplained(correlation, axes, lower), len(axes) - 1
    for at in range(last - 1, -1, -1):
        left = lower[last, at]
        for later in range(at + 1, last):
            left -= lower[later, at] * slopes[later]
        slopes[at] = left / lower[at, at]
    return share


@kernel
def fit_graphs(
    edges: Bools, owners: Ints, groups: Ints, mean: Floats, sd: Floats, correlation: Floats
) -> tuple[Floats, Floats, Floats]:
    """Regress each variable on its parents in acyclic ``edges`` (graphs, parent, child).

    Returns the total effects (graphs, cause, effect), the intercepts and the shocks' variances.
    The moments of a graph's child are at ``[groups[child], owners[graph]]``.
    """
    count, size = edges.shape[:2]
    effects = np.zeros((count, size, size))
    intercepts, variances = np.empty((count, size)), np.empty((count, size))
    axes, lower, slopes = np.empty(size, np.int64), np.empty((size, size)), np.empty(size)
    for graph in range(count):
        for child in sinks_first(edges[graph]):
            at = groups[child], owners[graph]
            parents = list_family(edges[graph, :, child], child, axes)
            share = _regress(correlation[at], axes[: parents + 1], lower, slopes)
            means, sds = mean[at], sd[at]
            effects[graph, child, child] = 1.0
            intercepts[graph, child] = means[child]
            variances[graph, child] = share * sds[child] ** 2
            for slot in range(parents):
                parent = axes[slot]
                if sds[parent] > 0:
                    slope = slopes[slot] * sds[child] / sds[parent]
                    intercepts[graph, child] -= slope * means[parent]
                    for end in range(size):
                        effects[graph, parent, end] += slope * effects[graph, child, end]
    return effects, intercepts, variances


@kernel
def adjusted_slopes(
    sets: Bools, owners: Ints, levers: Ints, sd: Floats, correlation: Floats
) -> Floats:
    """Each variable's slope on each of the ``levers``, given that lever's set.

    ``sets`` has axes (graphs, member, lever), and the result (graphs, lever, outcome). Both span
    all variables. The slope is found from the lever's own residual (Frisch & Waugh 1933).
    """
    count, size = sets.shape[:2]
    effects = np.zeros((count, size, size))
    axes, lower, slopes = np.empty(size, np.int64), np.empty((size, size)), np.empty(size)
    for graph in range(count):
        matrix, sds = correlation[owners[graph]], sd[owners[graph]]
        for lever in levers:
            members = list_family(sets[graph, :, lever], lever, axes)
            share = _regress(matrix, axes[: members + 1], lower, slopes)
            for outcome in range(size):
                if sds[lever] > 0 and not sets[graph, outcome, lever]:
                    shared = matrix[lever, outcome]
                    for slot in range(members):
                        shared -= slopes[slot] * matrix[axes[slot], outcome]
                    effects[graph, lever, outcome] = shared / share * sds[outcome] / sds[lever]
            effects[graph, lever, lever] = 1.0
    return effects
