"""What a move of the local search gains on discrete data.

Where values are missing, the scores before and after a move are both of the rows that are complete
in all the variables that they involve.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from causaltourney.arrays import Array, Bools, Floats, Ints
from causaltourney.kernels.compiling import kernel
from causaltourney.kernels.counting import renumber, stratify, where_complete
from causaltourney.kernels.scores import term

_MOST_CELLS = 2**12
URGENT = 1e12
"""Added to the gain from an edge into a variable that has too few parents."""
_ZERO, _ONE = np.array([0, 1])
"""Plain literals would have each callee compiled once more."""


class Sample(NamedTuple):
    """``columns`` and ``weights`` have axes (variables, rows): a row's weight for that child.

    ``indicators`` has a line for each row, which is 1 at 0, and at ``offsets[v] + s`` if v is in
    state s. ``recorded_sizes`` count a missing value as a state.
    """

    columns: NDArray[np.uint8]
    weights: Array
    sizes: Ints
    recorded_sizes: Ints
    incomplete: bool
    indicators: NDArray[np.uint8]
    offsets: Ints


class Objective(NamedTuple):
    """The bounds on edges and on the number of parents, and the score.

    A cell's pseudo-count is ``flat + spread / cells``, and 0 means BIC. Without a ``spread``,
    ``lookups[kinds[child]]`` holds ``term`` for a cell and for a row. Each edge into a child costs
    ``penalties[child]``, the log of the prior odds against it.
    """

    possible: Bools
    required: Bools
    least: Ints
    most: int
    flat: float
    spread: float
    lookups: Floats
    kinds: Ints
    penalties: Floats


@kernel
def indicators(columns: NDArray[np.uint8], offsets: Ints) -> NDArray[np.uint8]:
    """The ``indicators`` of a ``Sample``."""
    marks = np.zeros((columns.shape[1], offsets[-1]), np.uint8)
    for row in range(len(marks)):
        marks[row, 0] = 1
        for variable in range(len(columns)):
            at = offsets[variable] + columns[variable, row]
            if at < offsets[variable + 1]:
                marks[row, at] = 1
    return marks


@kernel
def update_gains(
    sample: Sample, objective: Objective, edges: Bools, gains: Floats, child: int
) -> None:
    """Find the gain from switching each edge into a child."""
    sizes, count, cells, free = sample.sizes, 0, float(sample.sizes[child]), False
    parents = edges[:, child].copy()
    for other in range(len(sizes)):
        gains[other, child] = -np.inf
        free |= objective.possible[other, child] and not objective.required[other, child]
        if parents[other]:
            count, cells = count + 1, cells * sizes[other]
    too_few = count < objective.least[child]
    if not free or cells > _MOST_CELLS**2:
        return
    weights, states, penalty = sample.weights[child], sizes[child], objective.penalties[child]
    if sample.incomplete:
        family = parents.copy()
        family[child] = True
        weights = where_complete(weights, sample.columns, sizes, family)
    table = _count(sample, weights, child, parents, sample.offsets[-1])
    now = _score(table, objective, child, states, cells, _ZERO, _ONE)
    for other in range(len(sizes)):
        size, first = sizes[other], sample.offsets[other]
        if parents[other]:
            if count > objective.least[child] and not objective.required[other, child]:
                parents[other] = False
                fewer = _count(sample, weights, child, parents, _ONE)
                parents[other] = True
                then = _score(fewer, objective, child, states, cells / size, _ZERO, _ONE)
                gains[other, child] = then - now + penalty
        elif objective.possible[other, child] and (
            too_few or (count < objective.most and cells * size <= _MOST_CELLS)
        ):
            before = now
            if sample.recorded_sizes[other] > size:
                shown = _pooled(table, first, size)
                before = _score(shown, objective, child, states, cells, _ZERO, _ONE)
            then = _score(table, objective, child, states, cells * size, first, size)
            gains[other, child] = then - before - penalty + URGENT * too_few


@kernel
def reversal_gain(
    sample: Sample, objective: Objective, edges: Bools, gains: Floats, parent: int, child: int
) -> float:
    """The gain from reversing an edge, on the rows that are complete in both families."""
    sizes = sample.sizes
    gain = float(gains[parent, child] + gains[child, parent])
    if abs(gain) > URGENT / 2:
        return gain
    both = np.empty(len(sizes), np.bool_)
    for other in range(len(sizes)):
        both[other] = edges[other, parent] or edges[other, child] or other == child
    gain = float(objective.penalties[child] - objective.penalties[parent])
    for own, switched in ((child, parent), (parent, child)):
        weights = where_complete(sample.weights[own], sample.columns, sizes, both)
        parents = edges[:, own].copy()
        for sign in (-1, 1):
            cells = float(sizes[own])
            for other in range(len(sizes)):
                cells *= sizes[other] if parents[other] else 1
            table = _count(sample, weights, own, parents, _ONE)
            gain += sign * _score(table, objective, own, sizes[own], cells, _ZERO, _ONE)
            parents[switched] = not parents[switched]
    return gain


@kernel
def _count(sample: Sample, weights: Array, child: int, parents: Bools, width: int) -> Array:
    """Counts with axes (seen parent configurations × the child's states, ``width`` indicators).

    One pass over the rows thus counts the family with each further parent.
    """
    marks, own, states = sample.indicators, sample.columns[child], sample.sizes[child]
    codes = np.empty(len(marks), np.uint32)
    seen = renumber(codes, stratify(codes, sample.columns, sample.recorded_sizes, parents))
    table = np.zeros((seen * states, width), weights.dtype)
    for row in range(len(marks)):
        cell, weight = np.uint64(codes[row] * states + own[row]), weights[row]
        if weight == 0:
            continue
        if width == 1:
            table[cell, 0] += weight
        else:
            for at in range(width):
                table[cell, at] += weight * marks[row, at]
    return table


@kernel
def _pooled(table: Array, first: int, width: int) -> Array:
    """The sum of some indicators' counts: the family's rows in which one more variable is known."""
    pooled = np.zeros((len(table), 1), table.dtype)
    for cell in range(len(table)):
        for at in range(first, first + width):
            pooled[cell, 0] += table[cell, at]
    return pooled


@kernel
def _score(
    table: Array,
    objective: Objective,
    child: int,
    states: int,
    cells: float,
    first: int,
    width: int,
) -> float:
    """The score of the table of ``cells`` that lies in ``width`` indicators from ``first``."""
    prior, lookup = (
        objective.flat + objective.spread / cells,
        objective.lookups[objective.kinds[child]],
    )
    known, score, samples = 0 if objective.spread else lookup.shape[1], 0.0, 0
    for row in range(0, len(table), states):
        for at in range(first, first + width):
            total = 0
            for cell in range(row, row + states):
                count = table[np.uint64(cell), np.uint64(at)]
                total += count
                if count < known:
                    score += lookup[0, np.uint64(count)]
                elif count:
                    score += term(float(count), prior)
            if total < known:
                score -= lookup[1, np.uint64(total)]
            elif total:
                score -= term(float(total), prior * states)
            samples += total
    if prior == 0:
        score -= math.log(max(samples, 1)) * cells / states * (states - 1) / 2
    return score
