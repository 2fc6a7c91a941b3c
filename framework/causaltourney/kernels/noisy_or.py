"""The compiled loop of expectation–maximisation for a noisy-OR."""

import numpy as np

from causaltourney.arrays import Bools, Columns, Floats, Ints
from causaltourney.kernels.compiling import kernel

_STEPS = 1000
_TOLERANCE = 2e-5


@kernel
def maximise(columns: Columns, weights: Ints, wired: Bools) -> Floats:
    """Strengths with axes (trials, parents + 1); the last is the leak, a cause always present.

    ``columns`` has axes (trials or 1, parents + 1, rows), with the child last. Each step credits a
    cause with the chance that it acted in each row that shows the child, and divides by how often
    it was present. The likelihood is concave in −log(1 − strength), so it has no false peak.
    """
    causes, rows = columns.shape[1:]
    fitted, credit, exposure = np.empty((len(weights), causes)), np.empty(causes), np.empty(causes)
    present, counts = np.empty(causes * rows, np.uint32), np.empty(rows)
    starts = np.zeros(rows + 1, np.int64)
    for trial in range(len(weights)):
        states, strengths, shown = columns[trial % len(columns)], fitted[trial], 0
        exposure[:] = 0.0
        for row in range(rows):
            if weights[trial, row]:
                end = starts[shown]
                for cause in range(causes):
                    if cause == causes - 1 or (states[cause, row] and wired[trial, cause]):
                        exposure[cause] += weights[trial, row]
                        present[end], end = cause, end + 1
                if states[causes - 1, row]:
                    counts[shown], starts[shown + 1], shown = weights[trial, row], end, shown + 1
        for cause in range(causes):
            strengths[cause] = 0.5 if cause == causes - 1 or wired[trial, cause] else 0.0
        for _ in range(_STEPS):
            credit[:] = 0.0
            for row in range(shown):
                missed = 1.0
                for slot in range(starts[row], starts[row + 1]):
                    missed *= 1 - strengths[present[slot]]
                share = counts[row] / (1 - missed)
                for slot in range(starts[row], starts[row + 1]):
                    credit[present[slot]] += share
            change = 0.0
            for cause in range(causes):
                if exposure[cause]:
                    updated = min(1.0, strengths[cause] * credit[cause] / exposure[cause])
                    change, strengths[cause] = max(change, abs(updated - strengths[cause])), updated
            if change < _TOLERANCE:
                break
    return fitted
