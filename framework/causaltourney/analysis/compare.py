"""Two strategies of a run, compared trial by trial."""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from causaltourney.contracts.parameters import Value
from causaltourney.display import shown
from causaltourney.errors import InputError
from causaltourney.tournament.outcomes import NOT_PLAYED
from causaltourney.tournament.results import Results
from causaltourney.tournament.statistics import LEVEL, Estimate, normal_margin

POWER = 0.8
"""The chance with which ``Comparison.more_trials`` would detect a lead of the size observed."""


@dataclass(frozen=True)
class Difference:
    """How much better the first strategy is than the second, over some cells.

    ``scenario`` and ``params`` select the cells, and ``values`` are the two strategies' means of
    the ``measure``. ``p_value`` is the paired test's, times the number of parts that were tested
    side by side (Bonferroni's correction).
    """

    scenario: str | None
    params: Mapping[str, Value]
    measure: str
    values: tuple[float, float]
    lead: Estimate
    p_value: float

    @property
    def sign(self) -> int:
        """1 if the first is significantly better, -1 if the second is, and 0 for a tie."""
        return int(math.copysign(1, self.lead.value)) if self.p_value < LEVEL else 0


@shown("first", "second", "cells")
@dataclass(frozen=True)
class Comparison:
    """Differences over all cells, by scenario, by parameter value and by cell.

    If they are tied, ``more_trials`` further trials in each cell should separate them; it is None
    if they are not, or if there is no lead to go by. ``left_out`` counts the cells whose
    trials a saved run lacks for one. Each one's ``declined`` cells count as a guess, and its
    ``failures`` as the worst action.
    """

    first: str
    second: str
    overall: Difference
    scenarios: tuple[Difference, ...]
    parameters: tuple[Difference, ...]
    cells: tuple[Difference, ...]
    trials: int
    more_trials: int | None
    left_out: int
    declined: tuple[int, int]
    failures: tuple[int, int]
    notes: tuple[str, ...]

    @property
    def reversals(self) -> tuple[Difference, ...]:
        """The cells in which the strategy that is behind overall is significantly better."""
        behind = -1 if self.overall.lead.value >= 0 else 1
        return tuple(cell for cell in self.cells if cell.sign == behind)

    def winner(self, difference: Difference) -> str | None:
        """The strategy that is significantly better, if one is."""
        return {1: self.first, -1: self.second}.get(difference.sign)


def compare(run: Results | str | os.PathLike[str], first: str, second: str) -> Comparison:
    """Compare two strategies of some results, or of the run saved in a folder.

    As on a leaderboard, the measure is regret within one scenario and score across several.
    """
    if not isinstance(run, Results):
        from causaltourney.tournament.saved.loading import load_run

        run = load_run(run)
    pair, notes = (first, second), run.description.cells
    if first == second:
        raise InputError(f"name two different strategies, not {first} twice")
    boards = [run.ranking([cell], pair) for cell in run.select()]
    shared = [board.cells[0] for board in boards if len(board.standings) == 2]
    if not any(sum(one.cells_played for one in board.standings) == 2 for board in boards):
        row = next(row for row in run.cells if row.strategy in pair and row.declined)
        reason = row.declined if row.declined == NOT_PLAYED else f"declined: {row.declined}"
        raise InputError(f"{first} and {second} played no cell together; {row.strategy} {reason}")

    def family(
        parts: Sequence[tuple[str | None, Mapping[str, Value]]],
    ) -> tuple[Difference, ...]:
        chosen = [(part, sorted({*run.select(part[0], **part[1])} & {*shared})) for part in parts]
        played = [(part, cells) for part, cells in chosen if cells]
        return tuple(_difference(run, pair, cells, *part, len(played)) for part, cells in played)

    names = list(dict.fromkeys(notes[cell].scenario for cell in shared))
    swept = run.swept(names[0]) if len(names) == 1 else {}
    (overall,), trials = family([(None, {})]), max(notes[cell].trials for cell in shared)
    standings = run.ranking(shared, pair)
    return Comparison(
        first,
        second,
        overall,
        family([(name, {}) for name in names]),
        family([(names[0], {name: v}) for name, values in swept.items() for v in values]),
        tuple(
            _difference(run, pair, [cell], notes[cell].scenario, notes[cell].params, len(shared))
            for cell in shared
        ),
        trials,
        _more_trials(overall, trials),
        len(notes) - len(shared),
        (len(shared) - standings[first].cells_played, len(shared) - standings[second].cells_played),
        (standings[first].failures, standings[second].failures),
        run.notes,
    )


def _difference(
    results: Results,
    pair: tuple[str, str],
    cells: list[int],
    scenario: str | None,
    params: Mapping[str, Value],
    tests: int,
) -> Difference:
    board = results.ranking(cells, pair)
    at = (0, 1) if board.standings[0].strategy == pair[0] else (1, 0)
    first, second = (getattr(board[label], board.measure).value for label in pair)
    interval, p_value = board.difference(*at), float(board.p_value[at])
    return Difference(
        scenario, params, board.measure, (first, second), interval, min(1.0, p_value * tests)
    )


def _more_trials(overall: Difference, trials: int) -> int | None:
    """The margin shrinks with the root of the trials; the lead must clear it with ``POWER``."""
    lead = overall.lead
    if overall.sign or not lead.value or math.isnan(lead.margin):
        return None
    clearance = 1 + NormalDist().inv_cdf(POWER) / float(normal_margin(np.ones(())))
    return math.ceil(trials * (clearance * lead.margin / lead.value) ** 2) - trials
