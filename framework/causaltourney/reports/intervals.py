"""Estimates with their intervals, as text and as data."""

import math

from causaltourney.tournament.numbers import fixed
from causaltourney.tournament.statistics import Estimate


def spelled_out(estimate: Estimate, digits: int) -> str:
    """``0.12 (95% interval 0.10 to 0.14)``, or the value alone if there is no interval."""
    value, low, high = (fixed(number, digits) for number in vars(estimate).values())
    return value if math.isnan(estimate.margin) else f"{value} (95% interval {low} to {high})"


def interval_data(name: str, estimate: Estimate | None) -> dict[str, float | None]:
    """``NAME``, ``NAME_low`` and ``NAME_high``, each None where it is not known."""
    numbers = vars(estimate).values() if estimate else [math.nan] * 3
    keys = (name, f"{name}_low", f"{name}_high")
    return {key: None if math.isnan(x) else x for key, x in zip(keys, numbers, strict=True)}


def measure_digits(measure: str) -> int:
    """The decimals with which a score or a regret is shown."""
    return 1 if measure == "score" else 4
