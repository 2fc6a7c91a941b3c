"""The compiled orientation of PC's skeleton. Graphs have axes (parent, child)."""

import numpy as np
from numpy.typing import NDArray

from causaltourney.arrays import Bools, Floats, Ints, Seeds
from causaltourney.kernels.compiling import kernel
from causaltourney.kernels.equivalence import copy, list_class, stir
from causaltourney.kernels.graphs import thin
from causaltourney.kernels.random_numbers import shuffle
from causaltourney.kernels.skeleton import POSSIBLE, REQUIRED, REVERSIBLE, Rules, skeleton

_FORBIDDEN = 2**20


@kernel
def learn(
    columns: NDArray[np.uint8], weights: Ints, told: Bools, least: Ints, rules: Rules, seeds: Seeds
) -> tuple[Bools, Ints]:
    """Members of each trial's class, with axes (graphs, parent, child), and how many each has.

    ``told`` has axes (trials, layers, parent, child), and ``least`` (trials, variables).
    """
    trials, size = least.shape
    graphs = np.empty((trials * rules.most, size, size), np.bool_)
    counts, filled = np.empty(trials, np.int64), 0
    for trial in range(trials):
        stream, known = seeds[trial : trial + 1].copy(), told[trial]
        adjacent, doubt, separators = skeleton(columns[trial], weights[trial], known, rules, stream)
        _top_up(adjacent, doubt, known, least[trial])
        arrows = _arrows(adjacent, separators, known)
        out, strengths = graphs[filled : filled + rules.most], np.empty((size, size))
        for parent in range(size):
            for child in range(size):
                fixed = known[REQUIRED, parent, child]
                strengths[parent, child] = np.inf if fixed else -doubt[parent, child]
        conflicts = _extend(adjacent, arrows, out[0], stream)
        counts[trial] = 0 if conflicts else list_class(out, known[REVERSIBLE])
        if counts[trial] == 0:
            counts[trial] = rules.most
            for graph in range(rules.most):
                if graph and conflicts:
                    _extend(adjacent, arrows, out[graph], stream)
                elif graph:
                    copy(out[graph - 1], out[graph])
                stir(out[graph], known[REVERSIBLE], stream)
        for graph in range(counts[trial] if size > 6 else 0):
            thin(out[graph], strengths, rules.sizes, rules.target)
        filled += counts[trial]
    return graphs[:filled], counts


@kernel
def _top_up(adjacent: Bools, doubt: Floats, told: Bools, least: Ints) -> None:
    """Require the least doubtful edges into each variable that must have more parents."""
    size = len(least)
    for child in range(size):
        while least[child] and told[REQUIRED, :, child].sum() < least[child]:
            best = -1
            for other in range(size):
                free = told[POSSIBLE, other, child] > told[REQUIRED, other, child]
                if free and (best < 0 or doubt[other, child] < doubt[best, child]):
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
            if adjacent[z, x]:
                if not told[POSSIBLE, z, x]:
                    arrows[x, z] = _FORBIDDEN * (size if told[REQUIRED, x, z] else 1)
                for y in range(size if told[REVERSIBLE, x, z] else 0):
                    if adjacent[z, y] and not adjacent[x, y] and separators[x, y, 0] >= 0:
                        collides = told[POSSIBLE, y, z]
                        for slot in range(separators.shape[2]):
                            collides &= separators[x, y, slot] != z
                        arrows[x, z] += collides
    return arrows


@kernel
def _extend(adjacent: Bools, arrows: Ints, graph: Bools, stream: Seeds) -> bool:
    """Orient all edges by removing sinks (Dor & Tarsi 1992). Return whether the arrows conflict.

    A sink has no arrow out and makes no new collider. If none does, the least at fault is taken.
    """
    size, conflicts = len(graph), False
    left, around = np.arange(size), np.empty(size, np.int64)
    shuffle(left, stream)
    graph[:] = False
    for count in range(size, 0, -1):
        best, fewest = 0, np.inf
        for position in range(count):
            sink, faults, degree = left[position], 0, 0
            for other in left[:count]:
                if adjacent[sink, other]:
                    around[degree] = other
                    degree, faults = degree + 1, faults + arrows[sink, other]
            for x in around[: degree if faults < fewest else 0]:
                for y in around[: 0 if arrows[x, sink] else degree]:
                    faults += x != y and not adjacent[x, y]
            if faults < fewest:
                best, fewest = position, float(faults)
                if faults == 0:
                    break
        sink, left[best], conflicts = left[best], left[count - 1], conflicts or fewest > 0
        for other in left[: count - 1]:
            graph[other, sink] = adjacent[sink, other] and arrows[sink, other] < _FORBIDDEN
    return conflicts
