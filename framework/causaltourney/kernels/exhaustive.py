"""The compiled search of all acyclic graphs, by dynamic programming over sets of variables.

With maxima this is Silander & Myllymäki (2006), and with sums Koivisto & Sood (2004). A set of
variables is an integer with a bit for each, and a graph is the set of parents of each variable.
"""

import math

import numpy as np

from causaltourney.arrays import Floats, Ints, Seeds
from causaltourney.kernels.compiling import kernel
from causaltourney.kernels.random_numbers import pick

_TIE = 1.0
_NEGLIGIBLE = 16.0
_Families = tuple[Ints, Ints, Floats, Ints]
"""Each family's child, parents and score, and where each child's families start."""


@kernel
def search_graphs(
    scores: Floats,
    sets: Ints,
    starts: Ints,
    limits: Ints,
    seeds: Seeds,
    most: int,
    posterior: bool,
    steps: int,
) -> tuple[Ints, Ints]:
    """Up to ``most`` graphs for each trial, with axes (graphs, variables), and how many each has.

    They are the best graphs, drawn if listing them takes over ``steps``; or with ``posterior``,
    draws from that. ``scores`` (trials, families) is for the parents ``sets`` of each child in
    turn. ``limits`` (trials, 3, variables) holds the possible parents, the required ones and the
    least number. Without ``posterior``, scores come in units of the width of a tie.
    """
    size, families = limits.shape[2], len(sets)
    graphs, counts = np.empty((len(seeds) * most, size), np.int64), np.zeros(len(seeds), np.int64)
    within, total = np.empty((size, 1 << size)), np.zeros(1 << size)
    children, kept = np.empty(families, np.int64), np.empty(families, np.int64)
    values, bounds = np.empty(families), np.zeros(size + 1, np.int64)
    allowed, members, filled = (children, kept, values, bounds), np.zeros(1 << size, np.int64), 0
    for group in range(1, 1 << size):
        members[group] = members[group >> 1] + (group & 1)
    for trial in range(len(seeds)):
        count = 0
        for child in range(size):
            # within[child, group] scores the child with any parents from the group.
            row, first = within[child], count
            possible, required = limits[trial, 0, child], limits[trial, 1, child]
            row[:] = -np.inf
            for family in range(starts[child], starts[child + 1]):
                group = sets[family]
                enough = members[group] >= limits[trial, 2, child]
                if enough and group & ~possible == 0 and group & required == required:
                    kept[count], row[group] = group, scores[trial, family]
                    values[count] = row[group]
                    count += 1
            for other in range(size):
                if other != child:
                    bit = 1 << other
                    for base in range(0, 1 << size, 2 * bit):
                        for group in range(base, base + bit):
                            row[group + bit] = _merge(row[group + bit], row[group], posterior)
            last, count = count, first
            for family in range(first, last):
                if values[family] >= row[kept[family]] - (_NEGLIGIBLE if posterior else _TIE):
                    children[count], kept[count] = child, kept[family]
                    values[count] = values[family]
                    count += 1
            bounds[child + 1] = count
        for group in range(1, 1 << size):
            # total[group] scores the graphs on the group, each of which has some sink.
            value = -np.inf
            for sink in range(size):
                if group >> sink & 1:
                    rest = group ^ 1 << sink
                    value = _merge(value, total[rest] + within[sink, rest], posterior)
            total[group] = value
        if total[-1] > -np.inf:
            out, stream = graphs[filled : filled + most], seeds[trial : trial + 1].copy()
            counts[trial] = 0 if posterior else _list_best(allowed, total, steps, out)
            if counts[trial] == 0:
                counts[trial] = most
                _sample(allowed, within, total, posterior, stream, out)
            filled += counts[trial]
    return graphs[:filled], counts


@kernel
def _merge(first: float, second: float, posterior: bool) -> float:
    gap = abs(first - second)
    return max(first, second) + (
        math.log(1 + math.exp(-gap)) if posterior and gap < _NEGLIGIBLE else 0
    )


@kernel
def _weight(gap: float, posterior: bool) -> float:
    if posterior:
        return math.exp(gap) if gap > -2 * _NEGLIGIBLE else 0.0
    return 1.0 if gap >= -_TIE else 0.0


@kernel
def _list_best(allowed: _Families, total: Floats, steps: int, out: Ints) -> int:
    """Write each best graph once and return their number, or 0 if there are too many.

    A graph is reached only by removing its highest sink each time, so a higher variable that is
    passed over is ``owed`` a child.
    """
    children, sets, scores, bounds = allowed
    size = out.shape[1]
    left, owed = np.full(size + 1, len(total) - 1), np.zeros(size + 1, np.int64)
    cursor, graph = np.zeros(size + 1, np.int64), np.zeros(size, np.int64)
    depth = found = 0
    for _ in range(steps):
        family = cursor[depth]
        if depth == size:
            if found == len(out):
                return 0
            for child in range(size):
                out[found, child] = graph[child]
            found += 1
            depth -= 1
        elif family == bounds[-1]:
            if depth == 0:
                return found
            depth -= 1
        else:
            sink, parents, group = children[family], sets[family], left[depth]
            rest, free = group ^ 1 << sink, (group & ~owed[depth]) >> sink & 1
            cursor[depth] = family + 1 if free else bounds[sink + 1]
            if (
                free
                and parents & ~rest == 0
                and scores[family] + total[rest] >= total[group] - _TIE
            ):
                graph[sink] = parents
                owed[depth + 1] = (owed[depth] | rest >> sink << sink) & ~parents
                left[depth + 1], cursor[depth + 1] = rest, 0
                depth += 1
    return 0


@kernel
def _sample(
    allowed: _Families, within: Floats, total: Floats, posterior: bool, stream: Seeds, out: Ints
) -> None:
    """Draw each graph from its last variable backwards: a sink, and then the sink's parents."""
    _, sets, scores, bounds = allowed
    size = out.shape[1]
    weights = np.empty(max(size, bounds[-1]))
    for graph in range(len(out)):
        group = len(total) - 1
        while group:
            for sink in range(size):
                rest = group ^ 1 << sink
                gap = total[rest] + within[sink, rest] - total[group] if rest < group else -np.inf
                weights[sink] = _weight(gap, posterior)
            sink = pick(weights[:size], stream)
            group ^= 1 << sink
            for family in range(bounds[sink], bounds[sink + 1]):
                gap = -np.inf if sets[family] & ~group else scores[family] - within[sink, group]
                weights[family] = _weight(gap, posterior)
            chosen = pick(weights[bounds[sink] : bounds[sink + 1]], stream)
            out[graph, sink] = sets[bounds[sink] + chosen]
