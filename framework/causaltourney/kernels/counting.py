"""The compiled loops that turn rows into counts and counts into rows.

In a column of states, a missing value is the variable's number of states.
"""

import numpy as np
from numpy.typing import NDArray

from causaltourney.arrays import Array, Bools, Ints, Seeds
from causaltourney.kernels.compiling import kernel
from causaltourney.kernels.random_numbers import shuffle_by_seed


@kernel
def encode(codes: Array, column: NDArray[np.uint8], size: int) -> None:
    """Add a variable of ``size`` states to each row's code, as its last digit. Allocates nothing.

    From zeros, the codes become the rows' cells in a flat table over the variables in turn.
    """
    radix = np.uint32(size)
    for row in range(len(codes)):
        codes[row] = codes[row] * radix + column[row]


@kernel
def accumulate(counts: Array, codes: Array, weights: Array) -> None:
    """Add each row's weight to the count of its code. Allocates nothing."""
    for row in range(len(codes)):
        counts[np.uint64(codes[row])] += weights[row]


@kernel
def count_complete(
    columns: NDArray[np.uint8], weights: Ints, sizes: Ints, axes: Ints, codes: Array, counts: Ints
) -> None:
    """Write the flat table over some variables into ``counts``, of the rows complete in them.

    ``codes`` is room for a signed number for each row. Allocates nothing.
    """
    codes[:], counts[:] = 0, 0
    for axis in axes:
        column, size = columns[axis], sizes[axis]
        for row in range(len(codes)):
            known = (column[row] < size) & (codes[row] >= 0)
            codes[row] = codes[row] * size + column[row] if known else -1
    for row in range(len(codes)):
        if codes[row] >= 0:
            counts[np.uint64(codes[row])] += weights[row]


@kernel
def renumber(codes: Array, span: int) -> int:
    """Number the codes that occur from zero, in place, and return how many do.

    They must lie below ``span``.
    """
    numbers, seen = np.full(span, -1), 0
    for row in range(len(codes)):
        if numbers[codes[row]] < 0:
            numbers[codes[row]], seen = seen, seen + 1
        codes[row] = numbers[codes[row]]
    return seen


@kernel
def stratify(codes: Array, columns: NDArray[np.uint8], sizes: Ints, members: Bools) -> int:
    """Give equal codes to the rows that agree on ``members``, and return a bound on the codes.

    The bound is at most the number of rows, however many combinations of states there are.
    """
    codes[:], span = 0, 1
    for variable in range(len(sizes)):
        if members[variable]:
            encode(codes, columns[variable], sizes[variable])
            span *= sizes[variable]
            if span > len(codes):
                span = renumber(codes, span)
    return span


@kernel
def where_complete(
    weights: Array, columns: NDArray[np.uint8], sizes: Ints, members: Bools
) -> Array:
    """The rows' weights, with 0 for those that lack a value of one of ``members``."""
    kept = weights.copy()
    for variable in range(len(sizes)):
        if members[variable]:
            column, size = columns[variable], sizes[variable]
            for row in range(len(kept)):
                kept[row] *= column[row] < size
    return kept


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
            encode(codes, columns[trial, picked[0, slot]], picked[1, slot])
        if weights.size == 1:
            for row in range(rows):
                counts[trial, codes[row]] += weights[0, 0]
        else:
            accumulate(counts[trial], codes, weights[trial])
    return counts


@kernel
def shuffled(counts: Ints, seeds: Seeds, samples: int) -> Ints:
    """Each trial's cells, as often as they were counted, in a random order (Fisher-Yates)."""
    cells = np.zeros((len(counts), samples), np.int64)
    for trial in range(len(counts)):
        filled = 0
        for cell in range(counts.shape[1]):
            for _ in range(counts[trial, cell]):
                cells[trial, filled], filled = cell, filled + 1
        shuffle_by_seed(cells[trial, :filled], seeds[trial])
    return cells
