"""The results of a tournament."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from causaltourney.arrays import Array
from causaltourney.contracts.parameters import Value
from causaltourney.display import shown
from causaltourney.errors import InputError, unknown
from causaltourney.tournament.description import SETTING, Description
from causaltourney.tournament.outcomes import IGNORED_KNOWLEDGE, NUMBERS_READ, Played
from causaltourney.tournament.ranking import Leaderboard, Standing, rank
from causaltourney.tournament.statistics import Estimate
from causaltourney.tournament.tallies import Tallies
from causaltourney.tournament.tuning import BestSetting, best_settings


@dataclass(frozen=True)
class CellResult:
    """One strategy in one cell, with the means of its and the scenario's numeric diagnostics.

    If it ``declined``, with that reason, it has no ``standing``. ``settings`` are the strategy's
    parameters that the run sweeps.
    """

    scenario: str
    params: Mapping[str, Value]
    strategy: str
    trials: int
    standing: Standing | None
    declined: str | None
    diagnostics: Mapping[str, float]
    settings: Mapping[str, Value] = field(default_factory=dict)


@dataclass(frozen=True)
class FailedTrials:
    """The failures of one strategy in one cell: how many, and the first with its replay command."""

    scenario: str
    params: Mapping[str, Value]
    strategy: str
    count: int
    trial: int
    message: str
    replay: str | None


@shown()
class CellResults(list[CellResult]):
    """A list that shows as a table."""


@shown()
class Failures(list[FailedTrials]):
    """A list that shows as a table."""


@shown("description.scenarios", "description.strategies", "description.cells")
@dataclass(frozen=True, eq=False)
class Results:
    """What a run measured. ``blocks`` holds each cell's trials, if the run kept them.

    ``notes`` are caveats to show with the numbers.
    """

    description: Description
    tallies: Tallies
    blocks: Mapping[int, Sequence[Played]] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    @cached_property
    def leaderboard(self) -> Leaderboard:
        """All strategies over all cells."""
        return self.ranking()

    @cached_property
    def best_settings(self) -> list[BestSetting]:
        """For each strategy that was swept, its best setting over all cells, judged afresh."""
        return best_settings(self.description, self.tallies)

    def ranking(
        self, cells: Iterable[int] | None = None, strategies: Iterable[str] | None = None
    ) -> Leaderboard:
        """A leaderboard over some cells, as ``select`` gives them, and some strategies."""
        labels = self.tallies.labels
        chosen = [self._position(label) for label in (labels if strategies is None else strategies)]
        indices = self.select() if cells is None else list(cells)
        return rank(self.description, self.tallies, indices, chosen)

    def select(self, scenario: str | None = None, **params: Value) -> list[int]:
        """The positions of the cells of a scenario, or of all, that have these parameter values."""
        return [
            index
            for index, cell in enumerate(self.description.cells)
            if scenario in (None, cell.scenario) and params.items() <= cell.params.items()
        ]

    def swept(self, scenario: str) -> dict[str, list[Value]]:
        """The parameters that vary between a scenario's cells, with their values."""
        cells = [self.description.cells[index].params for index in self.select(scenario)]
        values = {name: list(dict.fromkeys(cell[name] for cell in cells)) for name in cells[0]}
        return {name: taken for name, taken in values.items() if len(taken) > 1}

    @cached_property
    def cells(self) -> CellResults:
        """Each strategy in each cell."""
        rows, tallies = CellResults(), self.tallies
        for index, cell in enumerate(self.description.cells):
            standings = {one.strategy: one for one in self.ranking([index]).standings}
            for position, label in enumerate(tallies.labels):
                at = index, position
                standing = None if at in tallies.declined else standings[label]
                means = tallies.world_diagnostics[index].values() | tallies.diagnostics[at].values()
                for name in (NUMBERS_READ, IGNORED_KNOWLEDGE):  # They are in the standing.
                    means.pop(name, None)
                trials, means = (cell.trials, means) if standing else (0, {})
                place, reason = (cell.scenario, cell.params, label), tallies.declined.get(at)
                rows.append(CellResult(*place, trials, standing, reason, means, self._swept[label]))
        return rows

    @cached_property
    def failures(self) -> Failures:
        """Where strategies failed."""
        found = Failures()
        for (index, position), first in sorted(self.tallies.first_failure.items()):
            cell, strategy = self.description.cells[index], self.description.strategies[position]
            count = int(self.tallies.failures[index, position])
            replay = self.description.replay_command(cell, strategy, first.start)
            place = (cell.scenario, cell.params, strategy.label)
            found.append(FailedTrials(*place, count, first.start, first.message, replay))
        return found

    def trials(self, cell: int, strategy: str) -> dict[str, Array]:
        """One strategy's columns in one cell, with an entry for each trial; none if it declined."""
        if not self.blocks:
            raise InputError("this run did not keep its trials; pass keep_trials=True")
        if (cell, self._position(strategy)) in self.tallies.declined:
            return {}
        parts = [played.columns(strategy) for played in self.blocks[cell]]
        names = dict.fromkeys(name for part in parts for name in part)
        return {
            name: np.concatenate([p.get(name, np.full(len(p["trial"]), np.nan)) for p in parts])
            for name in names
        }

    def to_dict(self) -> dict[str, Any]:
        """Everything but single trials, as unrounded JSON data."""
        scenarios = [note.name for note in self.description.scenarios]
        return {
            "seed": self.description.seed,
            "command": self.description.command,
            "notes": list(self.notes),
            **board_data(self.leaderboard),
            "scenarios": {name: board_data(self.ranking(self.select(name))) for name in scenarios},
            "best_settings": [_best(one) for one in self.best_settings],
            "cells": [cell_data(row) for row in self.cells],
            "failures": [vars(failure) for failure in self.failures],
        }

    def records(self) -> list[dict[str, Any]]:
        """Each strategy in each cell as one flat row."""
        rows = []
        for row in map(cell_data, self.cells):
            params, means = row.pop("params"), row.pop("diagnostics")
            named = {f"{'param_' * (k in row)}{k}": value for k, value in params.items()}
            label, settings = row.pop("strategy"), row.pop("settings")
            named |= {"strategy": label} | self._setting_columns(settings)
            extra = {f"{'mean_' * (k in row or k in named)}{k}": v for k, v in means.items()}
            rows.append({"scenario": row.pop("scenario"), **named, **row, **extra})
        return rows

    def to_pandas(self, what: str = "cells") -> Any:
        """A pandas frame of the ``cells``, the ``leaderboard`` or the kept ``trials``."""
        import pandas as pd

        if what == "cells":
            return pd.DataFrame(self.records())
        if what == "leaderboard":
            rows = board_data(self.leaderboard)["leaderboard"]
            return pd.DataFrame(r | self._setting_columns(self._swept[r["strategy"]]) for r in rows)
        if what != "trials":
            raise unknown("frame", what, ["cells", "leaderboard", "trials"])
        frames = [
            pd.DataFrame(
                {"scenario": cell.scenario, **cell.params, "strategy": label, **columns}
            ).assign(**self._setting_columns(self._swept[label]))
            for index, cell in enumerate(self.description.cells)
            for label in self.tallies.labels
            if (columns := self.trials(index, label))
        ]
        return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame()

    @cached_property
    def _swept(self) -> dict[str, dict[str, Value]]:
        named = self.description.variants().values()
        return {label: settings for entrants in named for label, settings in entrants.items()}

    def _setting_columns(self, settings: Mapping[str, Value]) -> dict[str, Value | None]:
        """A column for each parameter that any strategy sweeps, whose name no other can have."""
        names = sorted({name for swept in self._swept.values() for name in swept})
        return {SETTING + name: settings.get(name) for name in names}

    def _position(self, strategy: str) -> int:
        if strategy not in self.tallies.labels:
            raise unknown("strategy", strategy, self.tallies.labels)
        return self.tallies.labels.index(strategy)


def _best(best: BestSetting) -> dict[str, Any]:
    names = {"name": best.name, "strategy": best.strategy, "settings": dict(best.settings)}
    return names | _estimates(best)


def board_data(board: Leaderboard) -> dict[str, Any]:
    """A leaderboard as unrounded JSON data."""
    rows = list(map(standing_data, board.standings))
    return {"leaderboard": rows, "ranked_cells": len(board.cells), "unranked": board.unranked}


def standing_data(standing: Standing) -> dict[str, Any]:
    """One line of a leaderboard as unrounded JSON data."""
    places = ("rank", "rank_low", "rank_high", "strategy", "cells_played")
    return {key: getattr(standing, key) for key in places} | _numbers(standing)


def cell_data(row: CellResult) -> dict[str, Any]:
    """One strategy in one cell as unrounded JSON data."""
    place = {"scenario": row.scenario, "params": dict(row.params), "strategy": row.strategy}
    rest = {"declined": row.declined, "diagnostics": dict(row.diagnostics)}
    place["settings"] = dict(row.settings)
    return {**place, "trials": row.trials, **_numbers(row.standing), **rest}


def _estimates(standing: Standing | BestSetting | None) -> dict[str, Any]:
    numbers: dict[str, Any] = {}
    for name in ("score", "accuracy", "regret"):
        estimate = getattr(standing, name, None) or Estimate(math.nan, math.nan, math.nan)
        for suffix, value in zip(("", "_low", "_high"), vars(estimate).values(), strict=True):
            numbers[name + suffix] = None if math.isnan(value) else value
    return numbers


def _numbers(standing: Standing | None) -> dict[str, Any]:
    numbers = _estimates(standing)
    numbers["failures"] = standing.failures if standing else 0
    for name in ("seconds_per_decision", "numbers_read", "ignored_knowledge"):
        numbers[name] = getattr(standing, name, None)
    return numbers
