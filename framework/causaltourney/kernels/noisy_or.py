"""The compiled loop of expectation–maximisation for a noisy-OR.

A row's causes are packed eight to a byte. What a step needs is worked out once for each value of
a byte, so a row costs an eighth as much as if its causes were taken one by one.
"""

import numpy as np

from causaltourney.arrays import Bools, Columns, Floats, Ints
from causaltourney.kernels.compiling import kernel

_STEPS = 1000
_TOLERANCE = 2e-5


@kernel
def maximise(packed: Columns, shows: Bools, weights: Ints, wired: Bools) -> Floats:
    """Strengths with axes (trials, causes), of which only those that are ``wired`` take part.

    ``packed`` (trials or 1, rows, bytes) holds the causes that are present, lowest bit first, and
    ``shows`` (trials or 1, rows) the effect. Each step credits a cause with the chance that it
    acted in each row that shows the effect, and divides by how often it was present. The
    likelihood is concave in −log(1 − strength), so it has no false peak.
    """
    (trials, causes), (_, rows, width) = wired.shape, packed.shape
    fitted, credit, exposure = np.empty((trials, causes)), np.empty(causes), np.empty(causes)
    misses, sums = np.empty((width, 256)), np.zeros((width, 256))
    present, counts = np.empty((rows, width), np.uint8), np.empty(rows)
    for trial in range(trials):
        own, strengths, shown = trial % len(packed), fitted[trial], 0
        for row in range(rows):
            for byte in range(width):
                present[shown, byte] = packed[own, row, byte]
                sums[byte, present[shown, byte]] += weights[trial, row]
            if weights[trial, row] and shows[own, row]:
                counts[shown], shown = weights[trial, row], shown + 1
        _move_to_causes(sums, exposure)
        for cause in range(causes):
            strengths[cause] = 0.5 * wired[trial, cause]
        for _ in range(_STEPS):
            _tabulate_misses(strengths, misses)
            for row in range(shown):
                missed = 1.0
                for byte in range(width):
                    missed *= misses[byte, present[row, byte]]
                share = counts[row] / (1 - missed)
                for byte in range(width):
                    sums[byte, present[row, byte]] += share
            _move_to_causes(sums, credit)
            change = 0.0
            for cause in range(causes):
                if exposure[cause]:
                    updated = min(1.0, strengths[cause] * credit[cause] / exposure[cause])
                    change, strengths[cause] = max(change, abs(updated - strengths[cause])), updated
            if change < _TOLERANCE:
                break
    return fitted


@kernel
def _tabulate_misses(strengths: Floats, misses: Floats) -> None:
    """For each value of each byte, the chance that none of its causes acts."""
    for cause in range(len(strengths)):
        byte, bit = cause >> 3, 1 << (cause & 7)
        misses[byte, 0] = 1.0
        for value in range(bit):
            misses[byte, np.uint64(bit + value)] = misses[byte, value] * (1 - strengths[cause])


@kernel
def _move_to_causes(sums: Floats, totals: Floats) -> None:
    """Give each cause the total over the values of its byte that hold it, and empty ``sums``."""
    for cause in range(len(totals) - 1, -1, -1):
        byte, bit, total = cause >> 3, 1 << (cause & 7), 0.0
        for value in range(bit):
            held = np.uint64(bit + value)
            total += sums[byte, held]
            sums[byte, value] += sums[byte, held]
            sums[byte, held] = 0.0
        totals[cause], sums[byte, 0] = total, 0.0
