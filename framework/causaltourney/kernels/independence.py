"""The compiled tests of conditional independence."""

import math

import numpy as np

from causaltourney.arrays import Floats, Ints
from causaltourney.kernels.compiling import kernel


@kernel
def test(
    counts: Ints, rows: int, columns: int, pearson: bool, totals: Floats
) -> tuple[float, int, float]:
    """The statistic, the degrees of freedom and the p-value, from flat (strata, rows, columns).

    ``totals`` is room for one stratum's margins.
    """
    statistic, freedom = 0.0, 0
    for start in range(0, len(counts), rows * columns):
        stratum, filled = counts[start : start + rows * columns], 0
        for cell in range(len(stratum)):
            filled |= stratum[cell]
        if not filled:
            continue
        for margin in range(rows + columns):
            totals[margin] = 0.0
        for row in range(rows):
            in_row = 0
            for column in range(columns):
                count = stratum[np.uint64(row * columns + column)]
                in_row += count
                totals[np.uint64(rows + column)] += count
            totals[row] = in_row
        total, seen_rows, seen_columns = 0.0, 0, 0
        for row in range(rows):
            total, seen_rows = total + totals[row], seen_rows + (totals[row] > 0)
        for column in range(columns):
            seen_columns += totals[rows + column] > 0
        if seen_rows > 1 and seen_columns > 1:
            freedom += (seen_rows - 1) * (seen_columns - 1)
            for row in range(rows):
                if totals[row] == 0:
                    continue
                for column in range(columns):
                    count = stratum[np.uint64(row * columns + column)]
                    if count == 0 and not pearson:
                        continue
                    expected = totals[row] * totals[rows + column] / total
                    if pearson and expected > 0:
                        statistic += (count - expected) ** 2 / expected
                    elif count > 0:
                        statistic += 2 * count * math.log(count / expected)
    return statistic, freedom, _survival(statistic / 2, freedom)


@kernel
def tests(counts: Ints, rows: int, columns: int, pearson: bool) -> Floats:
    """``test`` for each trial, with axes (3, trials)."""
    results, totals = np.empty((3, len(counts))), np.empty(rows + columns)
    for trial in range(len(counts)):
        statistic, freedom, p = test(counts[trial], rows, columns, pearson, totals)
        results[0, trial], results[1, trial], results[2, trial] = statistic, freedom, p
    return results


@kernel
def _survival(half: float, freedom: int) -> float:
    """P(chi-square > 2 × half), which for whole degrees of freedom is a finite sum."""
    if half <= 0:
        return 1.0
    power = freedom % 2 / 2
    tail, log_half = math.erfc(math.sqrt(half)) if power else 0.0, math.log(half)
    log_term = power * log_half - half - (math.lgamma(1.5) if power else 0.0)
    for _ in range(freedom // 2):
        tail += math.exp(log_term)
        power += 1
        log_term += log_half - math.log(power)
    return min(tail, 1.0)
