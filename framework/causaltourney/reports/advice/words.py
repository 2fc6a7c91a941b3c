"""Lists, shares and amounts as the advice spells them."""

import math
from collections.abc import Iterable

from causaltourney.analysis.advice.answer import Advice, Contrast
from causaltourney.tournament.numbers import MISSING


def listed(names: Iterable[str], most: int | None, last: str = " and ") -> str:
    """``a, b and c``, or ``a, b and 3 more``."""
    words = list(names)
    if most is not None and len(words) > most:
        words, last = [*words[:most], f"{len(words) - most} more"], " and "
    return last.join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def percent(share: float | None) -> str:
    """A share in whole per cent."""
    return MISSING if share is None else f"{share:.0%}"


def quantity(advice: Advice) -> str:
    """What the values are of, such as ``chance of Cured=yes`` or ``mean Pain plus costs``."""
    return advice.quantity.replace(f"P({advice.target})", f"chance of {advice.target}", 1)


class Amounts:
    """Values of the goal, with the decimals that its narrowest interval calls for."""

    def __init__(self, advice: Advice) -> None:
        widths = [one.high - one.low for one in advice.contrasts]
        widths = widths or [one.high - one.low for one in advice.effects.values()]
        narrowest = min((width for width in widths if width > 0), default=1.0)
        largest = max(abs(one.estimate or 0) for one in advice.effects.values()) or 1.0
        least = 3 if advice.is_event else 2 - math.floor(math.log10(largest))
        self._digits = max(1 - math.floor(math.log10(narrowest / 2)), least, 0)

    def __call__(self, value: float | None, sign: str = "") -> str:
        return MISSING if value is None else f"{value:{sign}z,.{self._digits}f}"

    def span(self, low: float, high: float) -> str:
        """``low to high``."""
        return f"{self(low)} to {self(high)}"

    def contrast(self, one: Contrast) -> str:
        """A difference with its interval."""
        ends = self.span(one.low, one.high)
        return f"{one.action} against {one.versus} is {self(one.difference, '+')} ({ends})"
