"""The question as the user typed it, and the role that it gives to each column."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from causaltourney.errors import InputError
from causaltourney.formats.tables import DataTable
from causaltourney.formats.tables.table import position
from causaltourney.problems.goal import Goal

_COMPATIBLE = (
    {"--lever", "--before"},
    {"--lever", "--after"},
    {"--cluster", "--before"},
    {"--cluster", "--ignore"},
    {"--weight", "--before"},
    {"--weight", "--ignore"},
)


@dataclass(frozen=True)
class Request:
    """The arguments of ``advise``; ``drawn`` has the names in the graph."""

    goal: Goal
    levers: Sequence[str]
    before: Sequence[str] = ()
    after: Sequence[str] = ()
    ignore: Sequence[str] = ()
    ignore_rest: bool = False
    baseline: str | None = None
    among: Sequence[str] = ()
    randomized: Sequence[str] = ()
    cluster: str | None = None
    weight: str | None = None
    instrument: str | None = None
    count: Sequence[str] = ()
    experiment: str | None = None
    drawn: Sequence[str] = ()
    labels: Sequence[str] = ()
    numbers: Sequence[str] = ()

    def spelled(self, table: DataTable) -> Request:
        """The same, with lists taken apart and every column named as in the table."""
        named: dict[str, Any] = {
            "drawn": [table[name].name for name in self.drawn if name in table]
        }
        for key in ("before", "after", "ignore", "randomized", "count", "labels", "numbers"):
            named[key] = table.listed(getattr(self, key))
        for key in ("cluster", "weight", "instrument", "experiment"):
            named[key] = (name := getattr(self, key)) and table[name].name
        request = replace(self, **named)
        levers = [
            part for text in self.levers for part in ([text] if "=" in text else table.listed(text))
        ]
        if self.baseline:
            name, value = split_setting(table, self.baseline)
            offered = [split_setting(table, text)[0] for text in levers or request.randomized]
            if name not in offered or value is None or ".." in value:
                raise InputError(f"--baseline needs one value of a lever, not {self.baseline!r}")
        arms = [name for name in request.randomized if name != request.instrument]
        return replace(request, levers=levers or arms)

    def roles(self, outcomes: Sequence[str], levers: Sequence[str]) -> dict[str, str]:
        """The first option that names each column, where ``levers`` are the levers' columns."""
        if not levers:
            raise InputError("name at least one lever: the column that you could set")
        options: dict[str, Sequence[str | None]] = {
            self.goal.arguments[0]: outcomes,
            "--lever": levers,
            "--instrument": [self.instrument],
            "--before": self.before,
            "--after": self.after,
            "--cluster": [self.cluster],
            "--weight": [self.weight],
            "--ignore": self.ignore,
            "--count": self.count,
            "--experiment": [self.experiment],
        }
        given: dict[str, list[str]] = {}
        for option, names in options.items():
            for name in dict.fromkeys(filter(None, names)):
                given.setdefault(name, []).append(option)
        for name, used in given.items():
            if len(used) > 1 and set(used) not in _COMPATIBLE:
                raise InputError(f"{name} cannot be given to both {used[-2]} and {used[-1]}")
        for name in set(self.randomized) - {*levers, self.instrument}:
            raise InputError(
                f"--randomized {name} is no lever; if it encourages one, add --instrument {name}"
            )
        if self.instrument and (len(set(levers)) > 1 or self.drawn or self.experiment):
            raise InputError("--instrument takes one lever, and neither --graph nor --experiment")
        return {name: used[0] for name, used in given.items()}


def split_setting(table: DataTable, text: str) -> tuple[str, str | None]:
    """The column and, if given, the value in ``COLUMN`` or ``COLUMN=VALUE``."""
    for at in [len(text), *(at for at, sign in enumerate(text) if sign == "=")]:
        if (index := position(text[:at], table.names)) is not None:
            return table.names[index], text[at + 1 :].strip() if at < len(text) else None
    return table[text.partition("=")[0]].name, None
