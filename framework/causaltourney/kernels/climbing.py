"""The compiled local search over graphs, for one data set: add, remove or reverse an edge."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from causaltourney.arrays import Array, Bools, Floats, Ints, Seeds
from causaltourney.kernels.compiling import kernel
from causaltourney.kernels.counting import encode, renumber
from causaltourney.kernels.graphs import sinks_first
from causaltourney.kernels.random_numbers import pick
from causaltourney.kernels.scores import term

_MOST_CELLS = 2**12
_URGENT = 1e12
_NONE, _ZERO, _ONE = np.array([-1, 0, 1])
"""Plain literals would have each callee compiled once more."""


class Rows(NamedTuple):
    """``columns`` and ``weights`` have axes (variables, rows): a row's weight for that child.

    ``marks`` (rows, lanes) is 1 in lane 0, and in lane ``lanes[v] + s`` if v is in state s.
    """

    columns: NDArray[np.uint8]
    weights: Array
    sizes: Ints
    marks: NDArray[np.uint8]
    lanes: Ints


class Rules(NamedTuple):
    """The bounds on edges and on the number of parents, and the score.

    A cell's pseudo-count is ``flat + spread / cells``, and 0 means BIC. Without a ``spread``,
    ``lookups[kinds[child]]`` holds ``term`` for a cell and for a row. Each edge into a child costs
    ``tolls[child]``, the log of the prior odds against it.
    """

    possible: Bools
    required: Bools
    least: Ints
    most: int
    flat: float
    spread: float
    lookups: Floats
    kinds: Ints
    tolls: Floats


class State(NamedTuple):
    """A graph, its directed paths, and the gain from switching each edge: (parent, child)."""

    edges: Bools
    paths: Bools
    gains: Floats


@kernel
def mark(columns: NDArray[np.uint8], lanes: Ints) -> NDArray[np.uint8]:
    """The ``marks`` of ``Rows``."""
    marks = np.zeros((columns.shape[1], lanes[-1]), np.uint8)
    for row in range(len(marks)):
        marks[row, 0] = 1
        for variable in range(len(columns)):
            marks[row, lanes[variable] + columns[variable, row]] = 1
    return marks


@kernel
def climb(rows: Rows, rules: Rules, state: State, tie: float) -> None:
    """Make the best move until none gains more than ``tie``. Of tied moves, the first is made."""
    edges, paths, gains = state
    _trace(state)
    for child in range(len(edges)):
        _price(rows, rules, state, child)
    while True:
        best, tail, head, reverse = 0.0, _NONE, _NONE, False
        for parent in range(len(edges)):
            for child in range(len(edges)):
                gain = gains[parent, child]
                if gain > best + tie and not paths[child, parent]:
                    best, tail, head, reverse = gain, parent, child, False
                if edges[parent, child]:
                    gain += gains[child, parent]
                    if gain > best + tie and not _detour(state, parent, child):
                        best, tail, head, reverse = gain, parent, child, True
        if tail < 0:
            return
        _switch(rows, rules, state, tail, head)
        if reverse:
            _switch(rows, rules, state, head, tail)


@kernel
def wander(rows: Rows, rules: Rules, state: State, stream: Seeds) -> None:
    """One sweep of Gibbs sampling: join each pair one way, the other way or not at all."""
    edges, paths, gains = state
    weights = np.empty(3)
    for one in range(len(edges)):
        for other in range(one):
            a, b = (other, one) if edges[other, one] else (one, other)
            # The choices: stay, switch a → b, or have b → a in place of whatever there is.
            first = -np.inf if paths[b, a] else gains[a, b]
            second = gains[b, a] + (gains[a, b] if edges[a, b] else 0.0)
            if second > -np.inf and (_detour(state, a, b) if edges[a, b] else paths[a, b]):
                second = -np.inf
            top = max(0.0, first, second)
            if max(first, second) > -20:
                weights[0], weights[1] = math.exp(-top), math.exp(first - top)
                weights[2] = math.exp(second - top)
                choice = pick(weights, stream)
                if choice == 1 or (choice == 2 and edges[a, b]):
                    _switch(rows, rules, state, a, b)
                if choice == 2:
                    _switch(rows, rules, state, b, a)


@kernel
def _switch(rows: Rows, rules: Rules, state: State, parent: int, child: int) -> None:
    state.edges[parent, child] = not state.edges[parent, child]
    if state.edges[parent, child]:
        _join(state.paths, parent, child)
    elif not _detour(state, parent, child):
        _trace(state)
    _price(rows, rules, state, child)


@kernel
def _trace(state: State) -> None:
    """Find all paths anew, each variable's from its children's."""
    edges, paths, _ = state
    paths[:] = False
    for parent in sinks_first(edges):
        row = paths[parent]
        for child in range(len(edges)):
            if edges[parent, child] and not row[child]:
                below, row[child] = paths[child], True
                for end in range(len(edges)):
                    row[end] |= below[end]


@kernel
def _join(paths: Bools, parent: int, child: int) -> None:
    below = paths[child]
    for start in range(len(paths)):
        if (start == parent or paths[start, parent]) and not paths[start, child]:
            row = paths[start]
            for end in range(len(paths)):
                row[end] |= below[end]
            row[child] = True


@kernel
def _detour(state: State, parent: int, child: int) -> bool:
    """Whether a longer path runs beside an edge, so that reversing it would close a cycle."""
    for other in range(len(state.edges)):
        if state.edges[other, child] and state.paths[parent, other]:
            return True
    return False


@kernel
def _price(rows: Rows, rules: Rules, state: State, child: int) -> None:
    """Find the gain from switching each edge into a child."""
    sizes, count, cells, free = rows.sizes, 0, float(rows.sizes[child]), False
    parents = np.empty(len(sizes), np.int64)
    for other in range(len(sizes)):
        state.gains[other, child] = -np.inf
        free |= rules.possible[other, child] and not rules.required[other, child]
        if state.edges[other, child]:
            parents[count] = other
            count, cells = count + 1, cells * sizes[other]
    needy = count < rules.least[child]
    if not free or cells > _MOST_CELLS**2:
        return
    table = _count(rows, child, parents[:count], _NONE, rows.lanes[-1])
    now = _score(table, rules, child, sizes[child], cells, _ZERO, _ONE)
    for other in range(len(sizes)):
        size = sizes[other]
        if state.edges[other, child]:
            if count > rules.least[child] and not rules.required[other, child]:
                fewer = _count(rows, child, parents[:count], other, _ONE)
                then = _score(fewer, rules, child, sizes[child], cells / size, _ZERO, _ONE)
                state.gains[other, child] = then - now + rules.tolls[child]
        elif rules.possible[other, child] and (
            needy or (count < rules.most and cells * size <= _MOST_CELLS)
        ):
            then = _score(table, rules, child, sizes[child], cells * size, rows.lanes[other], size)
            state.gains[other, child] = then - now - rules.tolls[child] + _URGENT * needy


@kernel
def _count(rows: Rows, child: int, parents: Ints, without: int, lanes: int) -> Array:
    """Counts with axes (seen parent configurations × the child's states, lanes).

    One pass over the rows thus counts the family with each further parent.
    """
    length, states = len(rows.marks), rows.sizes[child]
    codes, configurations = np.zeros(length, np.uint32), 1
    for parent in parents:
        if parent != without:
            encode(codes, rows.columns[parent], rows.sizes[parent])
            configurations *= rows.sizes[parent]
    seen = renumber(codes, configurations)
    table = np.zeros((seen * states, lanes), rows.weights.dtype)
    marks, weights, own = rows.marks, rows.weights[child], rows.columns[child]
    for row in range(length):
        cell, weight = np.uint64(codes[row] * states + own[row]), weights[row]
        if lanes == 1:
            table[cell, 0] += weight
        else:
            for lane in range(lanes):
                table[cell, lane] += weight * marks[row, lane]
    return table


@kernel
def _score(
    table: Array, rules: Rules, child: int, states: int, cells: float, first: int, lanes: int
) -> float:
    prior, lookup = rules.flat + rules.spread / cells, rules.lookups[rules.kinds[child]]
    known, score, samples = 0 if rules.spread else lookup.shape[1], 0.0, 0
    for row in range(0, len(table), states):
        for lane in range(first, first + lanes):
            total = 0
            for cell in range(row, row + states):
                count = table[np.uint64(cell), np.uint64(lane)]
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
