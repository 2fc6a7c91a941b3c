"""The compiled local search over graphs, for one data set: add, remove or reverse an edge.

Where values are missing, the scores before and after a move are both of the rows that are complete
in all the variables that they involve.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from causaltourney.arrays import Array, Bools, Floats, Ints, Seeds
from causaltourney.kernels.compiling import kernel
from causaltourney.kernels.counting import renumber, stratify, where_complete
from causaltourney.kernels.graphs import add_paths, find_paths, has_indirect_path
from causaltourney.kernels.random_numbers import pick
from causaltourney.kernels.scores import term

_MOST_CELLS = 2**12
_URGENT = 1e12
"""Added to the gain from an edge into a variable that has too few parents."""
_MOST_CHANGES = 8
"""How often a climb may change one edge if values are missing, as its moves can then go round."""
_NONE, _ZERO, _ONE = np.array([-1, 0, 1])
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


class ScoredGraph(NamedTuple):
    """A graph, its directed paths, and the gain from switching each edge: (parent, child)."""

    edges: Bools
    paths: Bools
    gains: Floats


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
def climb(sample: Sample, objective: Objective, graph: ScoredGraph, tie: float) -> None:
    """Make the best move until none gains more than ``tie``. Of tied moves, the first is made."""
    edges, paths, gains = graph
    changes = np.zeros(edges.shape, np.int64)
    find_paths(edges, paths)
    for child in range(len(edges)):
        _update_gains(sample, objective, graph, child)
    while True:
        best, tail, head, reverse = 0.0, _NONE, _NONE, False
        for parent in range(len(edges)):
            for child in range(len(edges)):
                gain = gains[parent, child]
                if sample.incomplete and changes[parent, child] >= _MOST_CHANGES:
                    continue
                if gain > best + tie and not paths[child, parent]:
                    best, tail, head, reverse = gain, parent, child, False
                if edges[parent, child]:
                    gain += gains[child, parent]
                    if sample.incomplete:
                        gain = _reversal_gain(sample, objective, graph, parent, child)
                    if gain > best + tie and not has_indirect_path(edges, paths, parent, child):
                        best, tail, head, reverse = gain, parent, child, True
        if tail < 0:
            return
        changes[tail, head] += 1
        _switch(sample, objective, graph, tail, head)
        if reverse:
            _switch(sample, objective, graph, head, tail)


@kernel
def gibbs_sweep(sample: Sample, objective: Objective, graph: ScoredGraph, stream: Seeds) -> None:
    """Redraw each pair in turn: joined one way, the other way or not at all."""
    edges, paths, gains = graph
    weights = np.empty(3)
    for one in range(len(edges)):
        for other in range(one):
            a, b = (other, one) if edges[other, one] else (one, other)
            # The choices: stay, switch a → b, or have b → a in place of whatever there is.
            first = -np.inf if paths[b, a] else gains[a, b]
            if not edges[a, b]:
                second = -np.inf if paths[a, b] else gains[b, a]
            elif has_indirect_path(edges, paths, a, b):
                second = -np.inf
            elif sample.incomplete:
                second = _reversal_gain(sample, objective, graph, a, b)
            else:
                second = gains[b, a] + gains[a, b]
            top = max(0.0, first, second)
            if max(first, second) > -20:
                weights[0], weights[1] = math.exp(-top), math.exp(first - top)
                weights[2] = math.exp(second - top)
                choice = pick(weights, stream)
                if choice == 1 or (choice == 2 and edges[a, b]):
                    _switch(sample, objective, graph, a, b)
                if choice == 2:
                    _switch(sample, objective, graph, b, a)


@kernel
def _switch(
    sample: Sample, objective: Objective, graph: ScoredGraph, parent: int, child: int
) -> None:
    edges, paths, _ = graph
    edges[parent, child] = not edges[parent, child]
    if edges[parent, child]:
        add_paths(paths, parent, child)
    elif not has_indirect_path(edges, paths, parent, child):
        find_paths(edges, paths)
    _update_gains(sample, objective, graph, child)


@kernel
def _update_gains(sample: Sample, objective: Objective, graph: ScoredGraph, child: int) -> None:
    """Find the gain from switching each edge into a child."""
    sizes, count, cells, free = sample.sizes, 0, float(sample.sizes[child]), False
    parents = graph.edges[:, child].copy()
    for other in range(len(sizes)):
        graph.gains[other, child] = -np.inf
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
                graph.gains[other, child] = then - now + penalty
        elif objective.possible[other, child] and (
            too_few or (count < objective.most and cells * size <= _MOST_CELLS)
        ):
            before = now
            if sample.recorded_sizes[other] > size:
                shown = _pooled(table, first, size)
                before = _score(shown, objective, child, states, cells, _ZERO, _ONE)
            then = _score(table, objective, child, states, cells * size, first, size)
            graph.gains[other, child] = then - before - penalty + _URGENT * too_few


@kernel
def _reversal_gain(
    sample: Sample, objective: Objective, graph: ScoredGraph, parent: int, child: int
) -> float:
    """The gain from reversing an edge, on the rows that are complete in both families."""
    edges, sizes = graph.edges, sample.sizes
    gain = float(graph.gains[parent, child] + graph.gains[child, parent])
    if abs(gain) > _URGENT / 2:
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
