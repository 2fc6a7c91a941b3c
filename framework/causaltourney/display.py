"""How a result shows itself: as its report in a notebook, and in a few words elsewhere."""

from collections.abc import Callable, Sized
from operator import attrgetter
from typing import Any

_LONGEST = 60


def shown[Kind: type](*facts: str, prints: bool = True) -> Callable[[Kind], Kind]:
    """Make a class show as its report, from its method ``report`` or ``reports/builders.py``.

    Its ``repr`` has the attributes named in ``facts``, a collection by its length. If it
    ``prints``, ``print`` gives the report as the terminal shows it. This goes above ``@dataclass``.
    """

    def brief(self: Any) -> str:
        parts = (f"{_word(fact)}={_briefly(attrgetter(fact)(self))}" for fact in facts)
        size = f"entries={len(self)}" if isinstance(self, list | tuple | dict) else ""
        return f"{type(self).__name__}({', '.join(parts) or size})"

    def decorate(kind: Kind) -> Kind:
        methods = {"__repr__": brief, "_repr_html_": _html} | ({"__str__": _text} if prints else {})
        for name, method in methods.items():
            setattr(kind, name, method)
        return kind

    return decorate


def _word(fact: str) -> str:
    """``scenario`` for ``cell.scenario.name``."""
    return fact.removesuffix(".name").rpartition(".")[2]


def _briefly(value: object) -> str:
    if isinstance(value, Sized) and not isinstance(value, str):
        return str(len(value))
    text = f"{value:.4g}" if isinstance(value, float) else repr(value)
    return text if len(text) <= _LONGEST else f"{text[: _LONGEST - 4]}...{text[-1]}"


def _html(self: object) -> str:
    from causaltourney.reports.notebook import notebook_html

    return notebook_html(self)


def _text(self: object) -> str:
    from causaltourney.reports.notebook import printed_text

    return printed_text(self)
