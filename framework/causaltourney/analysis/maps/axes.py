"""What a run can be mapped by, and the levels of each."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from causaltourney.contracts.parameters import Value, show
from causaltourney.errors import InputError, unknown
from causaltourney.tournament.description import SETTING, CellNote
from causaltourney.tournament.outcomes import PROPERTIES, WORLD

SCENARIO = "scenario"
ADD_PROPERTIES = "to add them, repeat its command with --out DIR --resume"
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
    """A scenario's parameter, a strategy's setting or a property of the worlds, with its levels.

    ``key`` is what the run calls it, and ``name`` tells it from any other axis.
    """

    name: str
    kind: Kind
    levels: tuple[Level, ...]
    key: str

    @property
    def title(self) -> str:
        """Its name, in words where it has any."""
        return {WORLD + name: words for name, words in PROPERTIES.items()}.get(self.key, self.name)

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


def taken(cells: Iterable[CellNote]) -> dict[str, tuple[Value, ...]]:
    """The values that each parameter takes in some cells."""
    tables = list(map(parameters, cells))
    names = dict.fromkeys(name for table in tables for name in table)
    return {name: ordered(table[name] for table in tables if name in table) for name in names}


def offered_axes(
    cells: Sequence[CellNote],
    variants: Mapping[str, Mapping[str, Mapping[str, Value]]],
    properties: Sequence[str],
) -> dict[str, Axis]:
    """Each axis by the names that select it. A property's levels are left to be found.

    A bare name means a scenario's parameter first, then a strategy's, then a scenario's property,
    and last a standard one.
    """
    offered = {name: Axis(name, "parameter", levels, name) for name, levels in taken(cells).items()}
    swept = [(owner, one) for owner, entrants in variants.items() for one in entrants.values()]
    for key in dict.fromkeys(key for _, settings in swept for key in settings):
        name = SETTING + key if key in offered else key
        levels = ordered(settings[key] for _, settings in swept if key in settings)
        offered[name] = offered[SETTING + key] = Axis(name, "setting", levels, key)
        offered |= {f"{owner}.{key}": offered[name] for owner, own in swept if key in own}
    for key in sorted(properties, key=lambda key: key.startswith(WORLD)):
        bare = key.removeprefix(WORLD)
        name = WORLD + bare if bare in offered else bare
        offered.setdefault(key, offered.setdefault(name, Axis(name, "property", (), key)))
    return offered


def find_axes(names: Sequence[str], offered: Mapping[str, Axis]) -> list[Axis]:
    """The one or two axes that were asked for."""
    if not 1 <= len(names) <= 2:
        raise InputError(f"give --by once or twice; {_offer(offered)}")
    axes = [find_axis(name, offered) for name in names]
    if len({(axis.kind, axis.key) for axis in axes}) < len(axes):
        raise InputError(f"name two different things to map by, not {axes[0].name} twice")
    return axes


def find_axis(name: str, offered: Mapping[str, Axis]) -> Axis:
    """The axis of a name, in which hyphens may stand for underscores."""
    owner, dot, last = name.rpartition(".")
    last = last.replace("-", "_")
    if axis := offered.get(name) or offered.get(owner + dot + last):
        return axis
    if last in PROPERTIES and not _surveyed(offered):
        raise InputError(f"{name} was not saved; {_offer(offered)}")
    raise unknown("parameter or property", name, _varying(offered))


def _varying(offered: Mapping[str, Axis]) -> list[str]:
    return list(dict.fromkeys(axis.name for axis in offered.values() if len(axis.levels) != 1))


def _surveyed(offered: Mapping[str, Axis]) -> bool:
    return any(name.startswith(WORLD) for name in offered)


def _offer(offered: Mapping[str, Axis]) -> str:
    offer = f"this run offers {', '.join(_varying(offered)) or 'nothing that varies'}"
    if _surveyed(offered):
        return offer
    return f"{offer}. An earlier release saved it without the standard properties; {ADD_PROPERTIES}"
