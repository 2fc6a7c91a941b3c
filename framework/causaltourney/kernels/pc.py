"""The compiled orientation of PC's skeleton. Graphs have axes (parent, child)."""

import numpy as np
from numpy.typing import NDArray

from causaltourney.arrays import Bools, Floats, Ints, Seeds
from causaltourney.kernels.compiling import kernel
from causaltourney.kernels.equivalence import copy, draw_member, list_class
from causaltourney.kernels.pc_tests import Batch, sample_of
from causaltourney.kernels.random_numbers import shuffle
from causaltourney.kernels.skeleton import POSSIBLE, REQUIRED, REVERSIBLE, PcOptions, skeleton

FORBIDDEN = 2**20


@kernel
def learn(
    batch: Batch, told: Bools, least: Ints, options: PcOptions, seeds: Seeds
) -> tuple[Bools, Ints, Floats]:
    """Members of each trial's class, with axes (graphs, parent, child), how many each has, and
    the strength of each edge (trials, parent, child), which is infinite if it is required.

    ``told`` has axes (trials, layers, parent, child), and ``least`` (trials, variables).
    """
    trials, size = least.shape
    graphs = np.empty((trials * options.most, size, size), np.bool_)
    counts, filled = np.empty(trials, np.int64), 0
    strengths = np.empty((trials, size, size))
    for trial in range(trials):
        stream, known = seeds[trial : trial + 1].copy(), told[trial]
        adjacent, p_values, separators = skeleton(sample_of(batch, trial), known, options, stream)
        _require_parents(adjacent, p_values, known, least[trial])
        arrows = _arrows(adjacent, separators, known)
        out = graphs[filled : filled + options.most]
        for parent in range(size):
            for child in range(size):
                fixed = known[REQUIRED, parent, child]
                strengths[trial, parent, child] = np.inf if fixed else -p_values[parent, child]
        counts[trial] = class_members(adjacent, arrows, known[REVERSIBLE], out, stream)
        filled += counts[trial]
    return graphs[:filled], counts, strengths


@kernel
def class_members(
    adjacent: Bools, arrows: Ints, reversible: Bools, out: Bools, stream: Seeds
) -> int:
    """Write the graphs that orient a skeleton as its ``arrows`` ask, and return their number.

    Where they are too many, or the arrows conflict, ``out`` is filled with draws. ``arrows`` holds
    the support for each direction, and from ``FORBIDDEN`` on, the edge cannot turn round.
    """
    conflicts = _extend(adjacent, arrows, out[0], stream)
    count = 0 if conflicts else list_class(out, reversible)
    if count:
        return count
    for graph in range(len(out)):
        if graph and conflicts:
            _extend(adjacent, arrows, out[graph], stream)
        elif graph:
            copy(out[graph - 1], out[graph])
        draw_member(out[graph], reversible, stream)
    return len(out)


@kernel
def _require_parents(adjacent: Bools, p_values: Floats, told: Bools, least: Ints) -> None:
    """Require the edges of least p-value into each variable that must have more parents."""
    size = len(least)
    for child in range(size):
        while least[child] and told[REQUIRED, :, child].sum() < least[child]:
            best = -1
            for other in range(size):
                free = told[POSSIBLE, other, child] > told[REQUIRED, other, child]
                if free and (best < 0 or p_values[other, child] < p_values[best, child]):
                    best = other
            if best < 0:
                break
            told[REQUIRED, best, child] = adjacent[best, child] = adjacent[child, best] = True
            told[POSSIBLE, child, best] = False


@kernel
def _arrows(adjacent: Bools, separators: NDArray[np.int16], told: Bools) -> Ints:
    """The support for each direction: from knowledge, and from each collider x → z ← y."""
    size = len(adjacent)
    arrows = np.zeros((size, size), np.int64)
    for z in range(size):
        for x in range(size):
            if not adjacent[z, x]:
                continue
            if not told[POSSIBLE, z, x]:
                arrows[x, z] = FORBIDDEN * (size if told[REQUIRED, x, z] else 1)
            if not told[REVERSIBLE, x, z]:
                continue
            for y in range(size):
                if adjacent[z, y] and not adjacent[x, y] and separators[x, y, 0] >= 0:
                    collides = told[POSSIBLE, y, z]
                    for slot in range(separators.shape[2]):
                        collides &= separators[x, y, slot] != z
                    arrows[x, z] += collides
    return arrows


@kernel
def _extend(adjacent: Bools, arrows: Ints, graph: Bools, stream: Seeds) -> bool:
    """Orient all edges by removing sinks (Dor & Tarsi 1992). Return whether the arrows conflict.

    A sink has no arrow out and makes no new collider. Failing that, the nearest to one is taken.
    """
    size, conflicts = len(graph), False
    left, neighbours = np.arange(size), np.empty(size, np.int64)
    shuffle(left, stream)
    graph[:] = False
    for count in range(size, 0, -1):
        best, fewest = 0, np.inf
        for position in range(count):
            sink, violations, degree = left[position], 0, 0
            for other in left[:count]:
                if adjacent[sink, other]:
                    neighbours[degree] = other
                    degree, violations = degree + 1, violations + arrows[sink, other]
            if violations >= fewest:
                continue
            # An undirected edge into the sink must come from a neighbour of all its others.
            for x in neighbours[:degree]:
                if not arrows[x, sink]:
                    for y in neighbours[:degree]:
                        violations += x != y and not adjacent[x, y]
            if violations < fewest:
                best, fewest = position, float(violations)
                if violations == 0:
                    break
        sink, left[best], conflicts = left[best], left[count - 1], conflicts or fewest > 0
        for other in left[: count - 1]:
            graph[other, sink] = adjacent[sink, other] and arrows[sink, other] < FORBIDDEN
    return conflicts
