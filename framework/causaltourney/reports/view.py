"""The part of a run that a figure or a table shows, and the names that it shows it by."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass, field, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TypedDict, Unpack

from causaltourney.contracts.parameters import Value, name_of, show
from causaltourney.contracts.scenario import Scenario
from causaltourney.contracts.strategy import Strategy
from causaltourney.errors import InputError, unknown
from causaltourney.tournament.lookup import StrategySource, listed
from causaltourney.tournament.numbers import assignments
from causaltourney.tournament.ranking import Leaderboard
from causaltourney.tournament.results import Results
from causaltourney.tournament.standings import RANKS, columns
from causaltourney.tournament.statistics import Estimate

OVERALL, SCENARIO = "overall", "scenario"
MEASURES = {"score": "Score", "accuracy": "Accuracy (%)", "regret": "Regret", "error": "Error"}
"""Each measure with its name on an axis. Error is Meder et al.'s word for regret."""
LOSSES = ("regret", "error")


class Choices(TypedDict, total=False):
    """What to show of a run. By default that is all of it, by score.

    ``where`` keeps the cells that have some parameter values. ``labels`` has the text to print in
    place of a name: a strategy's, scenario's, parameter's, value's, measure's or column's.
    """

    strategies: StrategySource | Iterable[StrategySource]
    scenario: str | Scenario | None
    where: Mapping[str, Value]
    measure: str | Iterable[str]
    labels: Mapping[str, str]


@dataclass(frozen=True)
class View:
    """Some ``cells`` and ``strategies`` of a run. Without a ``scenario``, it pools several."""

    results: Results
    scenario: str | None
    cells: Sequence[int]
    strategies: Sequence[str] = ()
    measures: Sequence[str] = ()
    labels: Mapping[str, str] = field(default_factory=dict)
    where: Mapping[str, Value] = field(default_factory=dict)

    @classmethod
    def of(cls, results: Results, **choices: Unpack[Choices]) -> View:
        """The view that a user chose, with every name checked."""
        _check("argument", choices, Choices.__annotations__)
        scenario, where = choices.get("scenario"), choices.get("where") or {}
        scenario = scenario.name if isinstance(scenario, Scenario) else scenario
        names = [note.name for note in results.description.scenarios]
        _check("scenario", [scenario] if scenario else [], names)
        _check("measure", measures := listed(choices.get("measure") or ()), MEASURES)
        cells = _cells(results, results.select(scenario), where)
        found = {results.description.cells[cell].scenario for cell in cells}
        strategies = _strategies(results, listed(choices.get("strategies") or ()))
        labels, only = choices.get("labels") or {}, found.pop() if len(found) == 1 else None
        if labels:
            _check("name to label", labels, nameable(results))
        return cls(results, only, cells, strategies, list(dict.fromkeys(measures)), labels, where)

    @property
    def name(self) -> str:
        """What its files' names start with."""
        return self.scenario or OVERALL

    @property
    def heading(self) -> str:
        """What its titles start with."""
        fixed = assignments({self.label(name): value for name, value in self.where.items()})
        return self.label(self.name) + f" ({fixed})" * bool(fixed)

    @cached_property
    def board(self) -> Leaderboard:
        """Its leaderboard. Ranks and paired tests are among its own strategies."""
        return self.results.ranking(self.cells, self.strategies or None)

    @property
    def incomplete(self) -> set[str]:
        """The strategies that declined some of its cells."""
        return {one.strategy for one in self.board.standings if one.cells_played < len(self.cells)}

    @property
    def measure(self) -> str:
        """The first measure that was chosen; or the score, unless all actions are equally good."""
        scored = all(standing.score for standing in self.board.standings)
        return self.measures[0] if self.measures else "score" if scored else "regret"

    @property
    def axis(self) -> str:
        """The measure's name on an axis."""
        return self.labels.get(self.measure, MEASURES[self.measure])

    def label(self, name: str) -> str:
        """The text to print for a name. A swept strategy's settings follow that for its own."""
        family = self._families.get(name, name)
        return self.labels.get(name, self.labels.get(family, family) + name.removeprefix(family))

    @cached_property
    def _families(self) -> dict[str, str]:
        return families(self.results)

    def check_unit(self, measure: str) -> None:
        """Refuse to pool a loss over goals of different units."""
        if measure in LOSSES and not self.board.has_regrets:
            raise InputError(
                f"these goals have different units, so {measure} has no mean over them; "
                "choose one scenario, or another measure"
            )

    def each_measure(self) -> list[View]:
        """A view for each measure that was chosen, or else this one."""
        return [replace(self, measures=[measure]) for measure in self.measures] or [self]

    def estimates(self, board: Leaderboard) -> dict[str, Estimate]:
        """The measure of the strategies that have one on a board. Accuracy is in percent."""
        self.check_unit(self.measure)
        kind = "regret" if self.measure in LOSSES else self.measure
        found = {one.strategy: getattr(one, kind) for one in board.standings}
        return {
            name: Estimate(*(x * (100 if kind == "accuracy" else 1) for x in astuple(estimate)))
            for name, estimate in found.items()
            if estimate and not math.isnan(estimate.value)
        }

    @cached_property
    def parts(self) -> dict[str, dict[Value, list[int]]]:
        """The cells at each value of what varies: a scenario's parameters, or the scenario."""
        found: dict[str, dict[Value, list[int]]] = {}
        for index in self.cells:
            cell = self.results.description.cells[index]
            for name, value in (
                cell.params if self.scenario else {SCENARIO: cell.scenario}
            ).items():
                found.setdefault(name, {}).setdefault(value, []).append(index)
        return {name: parts for name, parts in found.items() if len(parts) > 1}

    def by(self, name: str) -> dict[str, list[Estimate | None]]:
        """Each strategy's measure in each of some ``parts``, if it played in any; best first."""
        rows: dict[str, list[Estimate | None]] = {label: [] for label in self.board.labels}
        for cells in self.parts[name].values():
            board = self.results.ranking(cells, self.strategies or None)
            found = self.estimates(board)
            for label, row in rows.items():
                row.append(found[label] if label in found and board[label].cells_played else None)
        return {label: row for label, row in rows.items() if any(row)}

    @cached_property
    def named(self) -> set[str]:
        """The strategies that the user named, here or in the run. If that is not known, all."""
        description = self.results.description
        if self.strategies or not description.command:
            return set(self.board.labels)
        words = re.split(r"[ '\":.]", description.command)
        return {
            note.label
            for note in description.strategies
            if Path(note.origin).suffix or self._families[note.label].rpartition(":")[2] in words
        }


def families(results: Results) -> dict[str, str]:
    """Each strategy's label, with its name before any settings."""
    return {note.label: note.name or note.label for note in results.description.strategies}


def nameable(results: Results) -> list[str]:
    """Every name that can be given a label."""
    description, heads = results.description, [*RANKS, *columns(results.leaderboard)]
    names = [*results.tallies.labels, *families(results).values()]
    for note in description.scenarios:
        values = chain(*results.swept(note.name).values())
        names += [note.name, *(show(value) for value in values if isinstance(value, str | bool))]
    names += [name for cell in description.cells for name in cell.params]
    names += [f"{measure}{part}" for measure in MEASURES for part in ("", "-ci")]
    names += [OVERALL, "strategy", *(one.head.lower() for one in heads if " " not in one.head)]
    return list(dict.fromkeys(names))


def _check(kind: str, names: Iterable[str], known: Iterable[str]) -> None:
    for name in names:
        if name not in known:
            raise unknown(kind, name, known)


def _name(source: StrategySource) -> str:
    if isinstance(source, Strategy):
        return source.label
    return name_of(source) if callable(source) else str(source)


def _strategies(results: Results, sources: Sequence[StrategySource]) -> list[str]:
    """The labels that some strategies have in a run. A swept one has one for every setting."""
    labels, found = families(results), list[str]()
    for source in sources:
        name = _name(source)
        some = [name] if name in labels else [label for label in labels if labels[label] == name]
        if not some:
            raise unknown("strategy", name, labels)
        found += some
    return list(dict.fromkeys(found))


def _cells(results: Results, cells: list[int], where: Mapping[str, Value]) -> list[int]:
    """The cells that have some values, which may be given as text."""
    for name, wanted in where.items():
        params = {cell: results.description.cells[cell].params for cell in cells}
        _check("parameter", [name], dict.fromkeys(key for one in params.values() for key in one))
        values = {cell: show(one[name]) for cell, one in params.items() if name in one}
        cells = [cell for cell, value in values.items() if value == show(wanted)]
        if not cells:
            raise unknown(f"value of {name}", show(wanted), dict.fromkeys(values.values()))
    return cells
