"""The compiled loops of back-door adjustment, which visit only the strata that occur."""

import numpy as np

from causaltourney.arrays import Bools, Columns, Floats, Ints
from causaltourney.kernels.compiling import kernel
from causaltourney.kernels.counting import stratify, where_complete

_FEW_STRATA = 32


@kernel
def efficient_sets(edges: Bools, paths: Bools, sizes: Ints, lever: int, outcomes: Bools) -> Bools:
    """Each graph's set to adjust for, with axes (graphs, variables), if no cause is hidden.

    The other parents of the outcomes and of the mediators give the least error (Henckel, Perković
    & Maathuis 2022). Where they make many strata, the lever's parents stand in. An outcome that
    does not follow the lever is in the set too.
    """
    size, sets = len(sizes), np.zeros(edges.shape[:2], np.bool_)
    for graph in range(len(edges)):
        for child in range(size):
            if not paths[graph, lever, child]:
                continue
            leads = outcomes[child]
            for other in range(size):
                leads |= outcomes[other] and paths[graph, child, other]
            if leads:
                for other in range(size):
                    if edges[graph, other, child] and other != lever:
                        sets[graph, other] = not paths[graph, lever, other]
        own_strata = parents_strata = 1.0
        for other in range(size):
            own_strata *= sizes[other] if sets[graph, other] else 1
            parents_strata *= sizes[other] if edges[graph, other, lever] else 1
        for other in range(size):
            if own_strata > max(parents_strata, _FEW_STRATA):
                sets[graph, other] = edges[graph, other, lever]
            sets[graph, other] |= outcomes[other] and not paths[graph, lever, other]
    return sets


@kernel
def multiply_by_state(values: Floats, columns: Columns, axis: int, factor: Floats) -> None:
    """Multiply ``values`` (trials, rows) by the ``factor`` of each row's state of one variable."""
    for trial in range(len(values)):
        for row in range(values.shape[1]):
            values[trial, row] *= factor[columns[trial, axis, row]]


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
    sums, complete = np.empty((0, 0, 2)), np.empty(0, np.int64)
    for index in range(len(sets)):
        earlier = _earlier_equal(sets, owners, index)
        if earlier < index:
            for state in range(states):
                result[index, state] = result[earlier, state]
            continue
        trial = owners[index]
        strata = stratify(codes, columns[trial], recorded_sizes, sets[index])
        if strata > len(sums):
            sums = np.empty((strata, recorded_sizes[lever], 2))
        sums[:strata] = 0.0
        if incomplete:
            complete = where_complete(weights[trial], columns[trial], sizes, sets[index])
        for row in range(len(codes)):
            weight = complete[row] if incomplete else weights[trial, row]
            code, setting = np.uint64(codes[row]), columns[trial, lever, row]
            sums[code, setting, 0] += weight
            sums[code, setting, 1] += weight * outcomes[trial, row]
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
