"""The compiled loop of back-door adjustment, which visits only the strata that occur."""

import numpy as np

from causaltourney.arrays import Bools, Columns, Floats, Ints
from causaltourney.kernels.compiling import kernel
from causaltourney.kernels.counting import stratify, where_complete


@kernel
def adjusted_means(
    columns: Columns,
    weights: Ints,
    outcomes: Floats,
    sizes: Ints,
    recorded_sizes: Ints,
    sets: Bools,
    owners: Ints,
    lever: int,
) -> Floats:
    """Σ_z E[outcome | x, z] P(z), with axes (sets, lever's states).

    ``weights`` and ``outcomes`` have axes (trials, rows), and ``owners`` gives each set's trial.
    Rows that lack a value of the set are left out. Those that lack the lever's must weigh 0.
    """
    states, incomplete = sizes[lever], recorded_sizes.sum() > sizes.sum()
    result, codes = np.zeros((len(sets), states)), np.empty(columns.shape[2], np.int64)
    for index in range(len(sets)):
        earlier = _earlier_equal(sets, owners, index)
        if earlier < index:
            for state in range(states):
                result[index, state] = result[earlier, state]
            continue
        rows, repeats = columns[owners[index]], weights[owners[index]]
        if incomplete:
            repeats = where_complete(repeats, rows, sizes, sets[index])
        strata = stratify(codes, rows, recorded_sizes, sets[index])
        sums = np.zeros((strata, recorded_sizes[lever], 2))
        settings, values = rows[lever], outcomes[owners[index]]
        for row in range(len(codes)):
            code = np.uint64(codes[row])
            sums[code, settings[row], 0] += repeats[row]
            sums[code, settings[row], 1] += repeats[row] * values[row]
        samples = 0.0
        for stratum in range(strata):
            count = total = 0.0
            for state in range(states):
                count += sums[stratum, state, 0]
                total += sums[stratum, state, 1]
            for state in range(states):
                seen = sums[stratum, state, 0]
                result[index, state] += count * sums[stratum, state, 1] / seen if seen else total
            samples += count
        for state in range(states):
            result[index, state] /= samples
    return result


@kernel
def _earlier_equal(sets: Bools, owners: Ints, index: int) -> int:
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
