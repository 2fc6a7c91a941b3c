"""Reports on the members of ``Results``, apart from their run."""

from collections.abc import Sequence

from causaltourney.contracts.report import Report, Section, TextTable
from causaltourney.tournament.numbers import MISSING, assignments, counted, with_interval
from causaltourney.tournament.ranking import Leaderboard, Standing
from causaltourney.tournament.results import (
    CellResult,
    FailedTrials,
    board_data,
    cell_data,
    standing_data,
)
from causaltourney.tournament.standings import LEGEND, UNINFORMED, standings_table

UNINFORMED_NOTE = f"{UNINFORMED} did not use what its rivals were told."
_MEASURES = ("Score", "Accuracy %", "Regret")


def board_report(board: Leaderboard) -> Report:
    """A leaderboard."""
    sections: list[Section] = [standings_table(counted(len(board.cells), "cell"), board), LEGEND]
    sections += [UNINFORMED_NOTE] * bool(board.uninformed)
    data = board_data(board)
    return Report("Leaderboard", sections, data, data["leaderboard"])


def standing_report(standing: Standing) -> Report:
    """One line of a leaderboard."""
    row = [str(standing.rank), standing.strategy, *_measures(standing)]
    table = TextTable("", ("Rank", "Strategy", *_MEASURES), [row], (1,))
    return Report(standing.strategy, [table], standing_data(standing), [standing_data(standing)])


def cells_report(cells: Sequence[CellResult]) -> Report:
    """Each strategy in each cell, which is named by the parameters that vary in its scenario."""
    firsts = {one.scenario: one.params for one in reversed(cells)}
    varying = {
        (one.scenario, name)
        for one in cells
        for name, value in one.params.items()
        if value != firsts[one.scenario][name]
    }
    rows = []
    for one in cells:
        params = {k: v for k, v in one.params.items() if (one.scenario, k) in varying}
        numbers = _measures(one.standing) if one.standing else ["declined", MISSING, MISSING]
        rows.append([one.scenario, assignments(params) or MISSING, one.strategy, *numbers])
    table = TextTable("Cells", ("Scenario", "Cell", "Strategy", *_MEASURES), rows, (0, 1, 2))
    records = [cell_data(one) for one in cells]
    flat = [
        {k: assignments(v) if isinstance(v, dict) else v for k, v in one.items()} for one in records
    ]
    return Report("Cells", [table], {"cells": records}, flat)


def failures_report(failures: Sequence[FailedTrials]) -> Report:
    """Each cell in which a strategy failed."""
    heads = ("Scenario", "Strategy", "Trials", "First", "Cause")
    rows = [(f.scenario, f.strategy, f"{f.count:,}", str(f.trial), f.message) for f in failures]
    section = TextTable("Failures", heads, rows, (0, 1, 4)) if rows else "No trial failed."
    records = [vars(one) | {"params": assignments(one.params)} for one in failures]
    return Report("Failures", [section], {"failures": list(map(vars, failures))}, records)


def _measures(standing: Standing) -> list[str]:
    return [
        with_interval(standing.score, 1),
        with_interval(standing.accuracy, 1, 100),
        with_interval(standing.regret, 4),
    ]
