"""Mechanisms that are noisy-ORs with uniform strengths, with a leak or without.

The likelihood of one strength, given the others, is log-concave and close to a Beta.
"""

import math

import numpy as np

from causaltourney.arrays import Floats, Ints, Seeds
from causaltourney.kernels.random_numbers import gamma

from ._routines import inner, routine

EDGE = 1e-9
_SCANS = 8


@inner
def fit_beta(
    hits: Floats, misses: Floats, floor: Floats, reach: Floats, start: float
) -> tuple[float, float]:
    """The Beta that has the slope and curvature of a strength's likelihood at its own mean.

    ``hits`` and ``misses`` count each row's cases with the effect and without. At the strength x, a
    miss has the chance ``floor + reach * (1 - x)``.
    """
    x, low, high, a, b = start, 0.0, 1.0, 1.0, 1.0
    for _ in range(40):
        slope = bend = 0.0
        for row in range(len(hits)):
            absent = floor[row] + reach[row] * (1 - x) + 1e-100
            up, down = reach[row] / max(1 - absent, EDGE), reach[row] / absent
            slope += hits[row] * up - misses[row] * down
            bend += hits[row] * up * up + misses[row] * down * down
        a, b = 1 + x * x * (slope + (1 - x) * bend), 1 + (1 - x) * (1 - x) * (x * bend - slope)
        if a < 1:
            a, b = 1.0, 1 - (1 - x) * slope
        elif b < 1:
            a, b = 1 + x * slope, 1.0
        mean = a / (a + b)
        if (mean - x) * (mean - x) * (a + b + 1) < 0.25 * mean * (1 - mean):
            break
        low, high = (x, high) if mean > x else (low, x)
        x = mean if low < mean < high else (low + high) / 2
    return a, b


@routine
def fit_noisy_or(
    settings: Ints, counts: Floats, leaks: bool, strengths: Floats, stream: Seeds
) -> float:
    """The log marginal likelihood of ``counts`` (rows, 2), at ``settings`` (parents, rows).

    ``strengths`` (copies, parents + 1), whose last column is the leak, gets the posterior means and
    then draws by Gibbs sampling.
    """
    parents, rows = settings.shape
    causes = parents + leaks
    present, hits = np.empty((parents + 1, rows)), np.empty((parents + 1, rows))
    misses, current, spared = np.empty((parents + 1, rows)), np.empty(parents + 1), np.empty(rows)
    floor = np.empty(rows)
    for row in range(rows):
        spared[row], floor[row] = 1.0, 0.0
    for cause in range(parents + 1):
        current[cause] = 0.6 / (causes + 1) if cause < causes else 0.0
        for row in range(rows):
            present[cause, row] = cause == parents or settings[cause, row] > 0
            hits[cause, row] = present[cause, row] * counts[row, 1]
            misses[cause, row] = present[cause, row] * counts[row, 0]
            spared[row] *= 1 - present[cause, row] * current[cause]
    possible = True
    for row in range(rows):
        possible = possible and (spared[row] < 1 or not counts[row, 1])
    if not possible and not len(strengths):
        return -math.inf
    score = 0.0
    for copy in range(max(len(strengths), 1)):
        # The first copy climbs to the means. Each further one takes one scan of Gibbs sampling.
        scans = 1 if copy else min(2 * causes - 1, _SCANS)
        for _ in range(scans):
            moved = density = 0.0
            for cause in range(causes):
                old = current[cause]
                for row in range(rows):
                    spared[row] /= 1 - present[cause, row] * old
                a, b = fit_beta(hits[cause], misses[cause], floor, spared, old)
                if copy:
                    a, b = gamma(stream, a), gamma(stream, b)
                new = current[cause] = min(max(a / (a + b), EDGE), 1 - EDGE)
                for row in range(rows):
                    spared[row] *= 1 - present[cause, row] * new
                variance = new * (1 - new) / (a + b + 1)
                moved += (new - old) * (new - old) / variance
                density += _log_density_at_mean(a, b)
            score = score if copy else -density
            if moved < 0.3:
                break
        if not copy:
            for row in range(rows):
                if counts[row, 0]:
                    score += counts[row, 0] * math.log(spared[row] + 1e-100)
                if counts[row, 1]:
                    score += counts[row, 1] * math.log(max(1 - spared[row], EDGE))
        if len(strengths):
            for cause in range(parents + 1):
                strengths[copy, cause] = current[cause]
    return score if possible else -math.inf


@inner
def _log_density_at_mean(a: float, b: float) -> float:
    """Of a Beta whose parameters are at least 1, by Stirling's series."""
    total = a + b
    return math.log(total**3 / (2 * math.pi * a * b)) / 2 + (1 / total - 1 / a - 1 / b) / 12


@inner
def fill_noisy_or(settings: Ints, strengths: Floats, tables: Floats) -> None:
    """Fill ``tables`` (copies, rows, 2), whose rows have the ``settings`` (parents, rows)."""
    for copy in range(len(tables)):
        for row in range(tables.shape[1]):
            spared = 1 - strengths[copy, len(settings)]
            for parent in range(len(settings)):
                spared *= 1 - strengths[copy, parent] * (settings[parent, row] > 0)
            tables[copy, row, 0], tables[copy, row, 1] = spared, 1 - spared
