"""The 95% intervals of estimated chances, and of their differences."""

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
    return np.maximum(low, 0), np.minimum(high, 1)


def leads(estimates: Estimates) -> Floats:
    """The low end for each difference, first axis less second, from sampling error alone."""
    value, centre = estimates.value, estimates.centre
    gap = np.minimum(value[:, None] - value, centre[:, None] - centre)
    return np.asarray(gap - normal_margin(difference_errors(estimates.covariance)) - 1e-12)
