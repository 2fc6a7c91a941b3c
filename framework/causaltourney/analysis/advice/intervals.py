"""The 95% intervals of estimates, of their differences and of their ratios."""

import math

import numpy as np

from causaltourney.arrays import Floats
from causaltourney.learning.doubly_robust.estimates import Estimates
from causaltourney.tournament.statistics import difference_errors, normal_margin


def margin(estimates: Estimates) -> Floats:
    """How far the intervals reach from sampling error alone."""
    return normal_margin(estimates.errors)


def interval(estimates: Estimates) -> tuple[Floats, Floats]:
    """The ends of the intervals."""
    value, centre, reach = estimates.value, estimates.centre, margin(estimates)
    low = np.minimum(centre - reach, value) - estimates.below
    high = np.maximum(centre + reach, value) + estimates.above
    return np.clip(low, estimates.lowest, value), np.clip(high, value, estimates.highest)


def leads(estimates: Estimates, unseen: bool = True) -> Floats:
    """The low end for each difference, first axis less second. Without the ``unseen`` rows, it
    allows for sampling error alone."""
    value, centre = estimates.value, estimates.centre
    gap = np.minimum(value[:, None] - value, centre[:, None] - centre)
    gap -= normal_margin(difference_errors(estimates.covariance)) + rounding(estimates)
    return np.asarray(gap - unseen * (estimates.below[:, None] + estimates.above))


def rounding(estimates: Estimates) -> float:
    """A difference between estimates that is too small to mean anything."""
    return 1e-9 * float((estimates.highest - estimates.lowest).min())


def largest_ratio(top: float, bottom: float, covariance: Floats) -> float:
    """The high end for the ratio of two estimates (Fieller 1954), which is infinite unless the
    second is clearly positive."""
    (first, both), (_, second) = normal_margin(normal_margin(covariance))
    a, b, c = bottom**2 - second, top * bottom - both, top**2 - first
    return float((b + math.sqrt(max(b**2 - a * c, 0))) / a) if a > 0 and bottom > 0 else math.inf
