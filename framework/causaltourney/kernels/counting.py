"""The compiled loops that turn rows into counts and counts into rows."""

import numpy as np
from numpy.typing import NDArray

from causaltourney.arrays import Ints, Seeds
from causaltourney.kernels.compiling import kernel
from causaltourney.kernels.random_numbers import uniform


@kernel
def tally(columns: NDArray[np.uint8], picked: Ints, weights: Ints, cells: int) -> Ints:
    """Counts (trials, cells) over the variables ``picked[0]``, whose sizes are ``picked[1]``.

    ``weights`` has axes (trials, rows), or is a single weight for all rows.
    """
    trials, _, rows = columns.shape
    counts = np.zeros((trials, cells), np.int64)
    codes = np.empty(rows, np.uint32)
    for trial in range(trials):
        codes[:] = 0
        for slot in range(picked.shape[1]):
            column, size = columns[trial, picked[0, slot]], np.uint32(picked[1, slot])
            for row in range(rows):
                codes[row] = codes[row] * size + column[row]
        if weights.size == 1:
            for row in range(rows):
                counts[trial, codes[row]] += weights[0, 0]
        else:
            for row in range(rows):
                counts[trial, codes[row]] += weights[trial, row]
    return counts


@kernel
def shuffled(counts: Ints, seeds: Seeds, samples: int) -> Ints:
    """Each trial's cells, as often as they were counted, in a random order (Fisher-Yates)."""
    cells = np.zeros((len(counts), samples), np.int64)
    for trial in range(len(counts)):
        filled = 0
        for cell in range(counts.shape[1]):
            for _ in range(counts[trial, cell]):
                other = int(uniform(seeds[trial], filled) * (filled + 1))
                cells[trial, filled] = cells[trial, other]
                cells[trial, other] = cell
                filled += 1
    return cells
