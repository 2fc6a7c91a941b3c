"""Numbers and parameters as short text."""

import math
from collections.abc import Mapping

from causaltourney.contracts.parameters import Value, show
from causaltourney.tournament.statistics import Estimate

MISSING = "-"


def fixed(value: float | None, digits: int, scale: float = 1) -> str:
    """A number with some decimals, never as negative zero."""
    return MISSING if value is None or math.isnan(value) else f"{value * scale:z.{digits}f}"


def interval(estimate: Estimate | None, digits: int, scale: float = 1) -> str:
    """``[low, high]``, or nothing if there is no interval."""
    if estimate is None or math.isnan(estimate.margin):
        return ""
    return f"[{fixed(estimate.low, digits, scale)}, {fixed(estimate.high, digits, scale)}]"


def with_interval(estimate: Estimate | None, digits: int, scale: float = 1) -> str:
    """``value [low, high]``."""
    value = fixed(estimate.value if estimate else None, digits, scale)
    return f"{value} {interval(estimate, digits, scale)}".rstrip()


def amount(number: float | None) -> str:
    """A count or a mean of counts, in a few characters: ``24``, ``4,000``, ``1.2M``."""
    if number is None:
        return MISSING
    units = [("G", 1e9), ("M", 1e6), ("k", 1e3)]
    unit, size = next((pair for pair in units if number >= max(pair[1], 1e4)), ("", 1))
    return f"{number / size:,.{int(bool(unit) and number < 9.95 * size)}f}{unit}"


def duration(seconds: float | None) -> str:
    """A time with two or three digits."""
    if seconds is None:
        return MISSING
    units = [("s", 1.0), ("ms", 1e-3), ("µs", 1e-6)]
    unit, size = next((pair for pair in units if seconds >= pair[1]), ("ns", 1e-9))
    return f"{seconds / size:.{int(seconds < 9.95 * size)}f} {unit}"


def counted(count: int, noun: str) -> str:
    """``1 cell`` or ``2 cells``."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def assignments(params: Mapping[str, Value]) -> str:
    """``causes=4, samples=100``."""
    return ", ".join(f"{name}={show(value)}" for name, value in params.items())
