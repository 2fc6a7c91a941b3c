"""What a run can be mapped by, and the levels of each."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from causaltourney.contracts.parameters import Value, show
from causaltourney.errors import InputError, unknown
from causaltourney.tournament.description import CellNote
from causaltourney.tournament.outcomes import PROPERTIES, WORLD

SCENARIO = "scenario"
Kind = Literal["parameter", "setting", "property"]


@dataclass(frozen=True)
class Bin:
    """The worlds whose property is from ``low`` up to ``high``, which the last bin includes."""

    low: float
    high: float
    mean: float
    label: str


Level = Value | Bin


@dataclass(frozen=True)
class Axis:
    """A scenario's parameter, a strategy's setting or a property of the worlds, with its levels."""

    name: str
    kind: Kind
    levels: tuple[Level, ...] = ()

    @property
    def title(self) -> str:
        """Its name, in words where it has any."""
        is_standard = self.kind == "property" and self.name.startswith(WORLD)
        return PROPERTIES.get(self.name.removeprefix(WORLD), self.name) if is_standard else self.name

    @property
    def labels(self) -> list[str]:
        """Its levels as text."""
        return [level.label if isinstance(level, Bin) else show(level) for level in self.levels]


def parameters(cell: CellNote) -> dict[str, Value]:
    """A cell's parameters, among which its scenario counts."""
    return {SCENARIO: cell.scenario, **cell.params}


def ordered(values: Iterable[Value]) -> tuple[Value, ...]:
    """Distinct values: the numbers in rising order, and then the words as they come."""
    distinct = dict.fromkeys(values)
    return tuple(sorted(distinct, key=lambda v: (True, 0) if isinstance(v, str) else (False, v)))


def offered_axes(
    cells: Sequence[CellNote],
    variants: Mapping[str, Mapping[str, Mapping[str, Value]]],
    properties: Sequence[str],
) -> dict[str, Axis]:
    """Each axis by the names that select it. A property's levels are left to be found.

    A bare name means a scenario's parameter first, then a strategy's, and then a property.
    """
    offered, tables = {}, list(map(parameters, cells))
    for name in dict.fromkeys(name for table in tables for name in table):
        levels = ordered(table[name] for table in tables if name in table)
        offered[name] = Axis(name, "parameter", levels)
    taken: dict[str, list[Value]] = {}
    for owner, entrants in variants.items():
        for name, value in (pair for settings in entrants.values() for pair in settings.items()):
            taken.setdefault(name, []).append(value)
            taken.setdefault(f"{owner}.{name}", []).append(value)
    for name, values in taken.items():
        offered.setdefault(name, Axis(name, "setting", ordered(values)))
    for name in properties:
        offered.setdefault(name, Axis(name, "property"))
    for name in properties:
        offered.setdefault(name.removeprefix(WORLD), offered[name])
    return offered


def find_axes(names: Sequence[str], offered: Mapping[str, Axis]) -> list[Axis]:
    """The one or two axes that were asked for."""
    varying = [name for name, axis in offered.items() if len(axis.levels) != 1]
    plain = [n for n in varying if "." not in n or offered.get(n.rpartition(".")[2]) is None]
    if not 1 <= len(names) <= 2:
        raise InputError(f"give --by once or twice; this run offers {', '.join(plain) or 'nothing'}")
    axes = []
    for name in names:
        owner, dot, last = name.rpartition(".")
        axis = offered.get(name) or offered.get(owner + dot + last.replace("-", "_"))
        if axis is None and last.replace("-", "_") in PROPERTIES:
            cure = "run its command with --out DIR, and with --resume if it is saved"
            raise InputError(f"this run does not hold {name}; to add it, {cure}")
        if axis is None:
            raise unknown("parameter or property", name, plain)
        if axis.name in (other.name for other in axes) or _same_setting(axis, axes):
            raise InputError(f"name two different things to map by, not {name} twice")
        axes.append(axis)
    return axes


def _same_setting(axis: Axis, others: Sequence[Axis]) -> bool:
    names = [one.name for one in (axis, *others) if one.kind == "setting"]
    return len(names) == 2 and any(name.rpartition(".")[2] in names for name in names if "." in name)
