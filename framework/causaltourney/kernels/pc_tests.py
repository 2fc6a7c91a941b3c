"""The tests that PC makes: on the counts of discrete variables, or on correlations.

``sample_of(batch, trial)`` prepares one data set. ``test_last_two(sample, axes)`` tests the last
two variables given the others, and returns the statistic, its degrees of freedom and the p-value.
The degrees of freedom are negative where no test can be made.
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from causaltourney.arrays import Columns, Floats, Ints
from causaltourney.kernels.bit_sets import bit_sets, count_bits
from causaltourney.kernels.compiling import by_type, kernel
from causaltourney.kernels.counting import count_complete
from causaltourney.kernels.independence import test
from causaltourney.kernels.least_squares import RIDGE, unexplained

_MOST_CELLS = 2**16
_DETERMINED = 100 * RIDGE


class Rows(NamedTuple):
    """A batch of discrete rows, and whether the statistic is Pearson's or G."""

    columns: Columns
    weights: Ints
    sizes: Ints
    pearson: bool


class Correlations(NamedTuple):
    """A batch of correlation matrices, and the rows behind each."""

    correlation: Floats
    rows: Floats


class _Counts(NamedTuple):
    columns: Columns
    weights: Ints
    sizes: Ints
    codes: NDArray[np.int32]
    bits: NDArray[np.uint64]
    offsets: Ints
    shifts: NDArray[np.uint64]
    mask: NDArray[np.uint64]
    counts: Ints
    totals: Floats
    pearson: bool


class _Matrix(NamedTuple):
    correlation: Floats
    rows: float
    lower: Floats


@kernel
def _counts_of(batch: Rows, trial: int) -> _Counts:
    columns, weights, sizes = batch.columns[trial], batch.weights[trial], batch.sizes
    bits, offsets, shifts = bit_sets(columns, weights, sizes)
    codes, mask = np.empty(len(weights), np.int32), np.empty_like(shifts)
    counts, totals = np.empty(_MOST_CELLS, np.int64), np.empty(offsets[-1])
    return _Counts(
        columns, weights, sizes, codes, bits, offsets, shifts, mask, counts, totals, batch.pearson
    )


@kernel
def _matrix_of(batch: Correlations, trial: int) -> _Matrix:
    correlation = batch.correlation[trial]
    return _Matrix(correlation, batch.rows[trial], np.empty_like(correlation))


# A test allocates nothing, and counting the references to its arrays would slow PC by a fifth.
@partial(kernel, _nrt=False)
def _test_counts(sample: _Counts, axes: Ints) -> tuple[float, int, float]:
    """On the rows that are complete in the test's own variables."""
    cells, first, second = 1, 0, 0
    for slot in range(len(axes)):
        first, second = second, sample.sizes[axes[slot]]
        cells = min(cells * second, _MOST_CELLS + 1)
    if cells > _MOST_CELLS:
        return 0.0, -1, 0.0
    table = sample.counts[:cells]
    # Bit sets cost a pass over their words for each cell, so they pay only for small tables.
    if cells * len(sample.mask) < 2 * len(sample.codes):
        count_bits(sample.bits, sample.offsets, sample.shifts, axes, sample.mask, table)
    else:
        count_complete(sample.columns, sample.weights, sample.sizes, axes, sample.codes, table)
    return test(table, first, second, sample.pearson, sample.totals)


@kernel
def _fisher_z(sample: _Matrix, axes: Ints) -> tuple[float, int, float]:
    """The statistic is z², from the partial correlation."""
    given, lower = len(axes) - 2, sample.lower
    share = unexplained(sample.correlation, axes, lower)
    explained = lower[given + 1, given] ** 2
    freedom = sample.rows - given - 3
    if freedom <= 0 or min(lower[given, given] ** 2, share + explained) < _DETERMINED:
        return 0.0, 0, 1.0
    # atanh of the partial correlation r, whose r² / (1 − r²) is this ratio.
    z = math.sqrt(freedom) * math.asinh(math.sqrt(explained / share))
    return z * z, 1, math.erfc(z / math.sqrt(2))


Batch = Rows | Correlations
Sample = _Counts | _Matrix
sample_of = by_type({Rows: _counts_of, Correlations: _matrix_of})
test_last_two = by_type({_Counts: _test_counts, _Matrix: _fisher_z}, _nrt=False)
