"""The compiled loop of back-door adjustment, which visits only the strata that occur."""

import numpy as np
from numpy.typing import NDArray

from causaltourney.arrays import Bools, Floats, Ints
from causaltourney.kernels.compiling import kernel
from causaltourney.kernels.counting import encode, renumber

_FEW_STRATA = 32


@kernel
def adjust(
    columns: NDArray[np.uint8],
    weights: Ints,
    sizes: Ints,
    sets: Bools,
    owners: Ints,
    axes: tuple[int, int, int],
) -> Floats:
    """Adjusted rates with axes (sets, lever's states). ``axes`` is (lever, target, its state)."""
    lever, target, state = axes
    states, length = sizes[lever], columns.shape[2]
    result, codes = np.zeros((len(sets), states)), np.empty(length, np.int64)
    for index in range(len(sets)):
        rows, repeats = columns[owners[index]], weights[owners[index]]
        twin = _twin(sets, owners, index)
        if twin < index:
            for value in range(states):
                result[index, value] = result[twin, value]
            continue
        codes[:], strata = 0, 1
        for axis in range(len(sizes)):
            if sets[index, axis]:
                encode(codes, rows[axis], sizes[axis])
                strata *= sizes[axis]
                if strata > length:
                    strata = renumber(codes, strata)
        counts = np.zeros((strata, states, 2))
        for row in range(length):
            counts[codes[row], rows[lever, row], np.int64(rows[target, row] == state)] += repeats[
                row
            ]
        samples = 0.0
        for stratum in range(strata):
            total = hits = 0.0
            for value in range(states):
                total += counts[stratum, value, 0] + counts[stratum, value, 1]
                hits += counts[stratum, value, 1]
            for value in range(states):
                seen = counts[stratum, value, 0] + counts[stratum, value, 1]
                result[index, value] += total * counts[stratum, value, 1] / seen if seen else hits
            samples += total
        for value in range(states):
            result[index, value] /= samples
    return result


@kernel
def _twin(sets: Bools, owners: Ints, index: int) -> int:
    """An earlier equal set of the same trial, or else this one."""
    for other in range(index - 1, -1, -1):
        if owners[other] != owners[index]:
            break
        axis = 0
        while axis < sets.shape[1] and sets[other, axis] == sets[index, axis]:
            axis += 1
        if axis == sets.shape[1]:
            return other
    return index


@kernel
def back_doors(edges: Bools, paths: Bools, sizes: Ints, lever: int, target: int) -> Bools:
    """Each graph's set to adjust for, with axes (graphs, variables), if no cause is hidden."""
    sets = np.zeros(edges.shape[:2], np.bool_)
    for graph in range(len(edges)):
        if paths[graph, lever, target]:
            own, below = sets[graph], paths[graph, lever]
            for child in range(len(sizes)):
                if below[child] and (child == target or paths[graph, child, target]):
                    for other in range(len(sizes)):
                        own[other] |= edges[graph, other, child] and not below[other]
            own[lever], near_target, near_lever = False, 1.0, 1.0
            for other in range(len(sizes)):
                near_target *= sizes[other] if own[other] else 1
                near_lever *= sizes[other] if edges[graph, other, lever] else 1
            for other in range(len(sizes) if near_target > max(near_lever, _FEW_STRATA) else 0):
                own[other] = edges[graph, other, lever]
    return sets
