"""A leaderboard as one table, with the columns and the caption that a paper wants."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Unpack

from causaltourney.contracts.parameters import show
from causaltourney.contracts.report import Command, Report, Section, TextTable
from causaltourney.errors import InputError, unknown
from causaltourney.reports.view import LOSSES, SCENARIO, Choices, View
from causaltourney.tournament.leaderboards import board_sections, failure_sections
from causaltourney.tournament.lookup import listed
from causaltourney.tournament.numbers import MISSING, counted, fixed, with_interval
from causaltourney.tournament.ranking import Leaderboard, Standing
from causaltourney.tournament.results import Results, board_data, standing_data
from causaltourney.tournament.standings import (
    LEGEND,
    RANKS,
    UNINFORMED,
    Measure,
    columns,
    standings_table,
)
from causaltourney.tournament.statistics import Estimate

_USUAL = ("rank", "range", "score", "score-ci", "accuracy", "regret")
_MEANINGS = {
    "score": "A score of 100 always picks a best action, and 0 is a guess.",
    "range": "Range gives the ranks that paired tests allow.",
    "cells": "A cell that a strategy declined counts as a guess.",
    "failed": "A failed trial counts as the worst action.",
}


def leaderboard_table(
    results: Results,
    columns: str | Iterable[str] = (),
    *,
    caption: str | None = None,
    table_label: str | None = None,
    **choices: Unpack[Choices],
) -> Report:
    """A report of one table, which LaTeX sets as a float with that caption and label.

    The ``columns`` are the leaderboard's, in lower case, with ``score-ci`` for the score's
    interval. A swept parameter's name, or ``scenario``, gives the measure at each of its values.
    """
    view, asked = View.of(results, **choices), listed(columns)
    offered, board = _offered(view), view.board
    usual = [key for measure in view.measures for key in (measure, f"{measure}-ci")] or _USUAL
    if any(measure in LOSSES for measure in (*view.measures, *asked)):
        replace(view, measures=["regret"]).estimates(board)  # Refuses goals of different units.
    declined = any(standing.cells_played < len(board.cells) for standing in board.standings)
    usual = [*usual, *["cells"] * declined, "failed"]
    keys = list(dict.fromkeys(asked or (key for key in usual if key in offered)))
    for key in keys:
        if key not in offered and key not in view.parts:
            raise unknown("column", key, [*offered, *view.parts])
    if "strategy" not in keys:
        keys.insert(next((i for i, k in enumerate(keys) if k not in _USUAL[:2]), 2), "strategy")
    shown = [one for key in keys for one in ([offered[key]] if key in offered else _by(view, key))]
    rows = [[column.text(standing) for column in shown] for standing in board.standings]
    title = _caption(view, keys) if caption is None else caption
    title += f" {UNINFORMED} did not use what its rivals were told." * bool(board.uninformed)
    label = table_label or "tab:" + re.sub(r"[^a-z0-9]+", "-", view.name.lower()).strip("-")
    if not re.fullmatch(r"[\w:./-]+", label, re.ASCII):
        raise InputError(f"a table's label may hold letters, digits and _:./- only, not {label!r}")
    left, heads = [shown.index(offered["strategy"])], [column.head for column in shown]
    table = TextTable(title.strip(), heads, rows, left, label=label)
    data = board_data(board)
    for key in (key for key in keys if key not in offered):
        by = view.by(key)
        for record in data["leaderboard"]:
            for value, one in zip(view.parts[key], by.get(record["strategy"], ()), strict=False):
                share = 100 if view.measure == "accuracy" else 1
                record[f"{view.measure} at {key}={show(value)}"] = one and one.value / share
    return Report(view.heading, [table, *_remarks(view)], data, data["leaderboard"])


def _offered(view: View) -> dict[str, Measure]:
    """The leaderboard's columns by their keys, under the user's labels."""
    marks = dict.fromkeys(view.board.uninformed, f" {UNINFORMED}")
    name = Measure("Strategy", lambda s: view.label(s.strategy) + marks.get(s.strategy, ""))
    found: dict[str, Measure] = {}
    for column in (*RANKS, name, *columns(view.board)):
        key = f"{list(found)[-1]}-ci" if column.head == "95% CI" else column.head.lower()
        found[key] = column
    if "regret" in found:
        found |= {"error": replace(found["regret"], head="Error"), "error-ci": found["regret-ci"]}
    return {key: replace(one, head=view.labels.get(key, one.head)) for key, one in found.items()}


def _by(view: View, name: str) -> list[Measure]:
    """A column for each value of a parameter, or for each scenario."""
    rows, digits = view.by(name), 4 if view.measure in LOSSES else 1

    def text(at: int, standing: Standing) -> str:
        found = rows[standing.strategy][at] if standing.strategy in rows else None
        return fixed(found.value, digits) if found else MISSING

    heads = [view.label(show(value)) for value in view.parts[name]]
    return [Measure(head, partial(text, at)) for at, head in enumerate(heads)]


def _caption(view: View, keys: list[str]) -> str:
    description = view.results.description
    where = view.heading if view.scenario else counted(len(view.parts[SCENARIO]), "scenario")
    trials = counted(sum(description.cells[cell].trials for cell in view.cells), "trial")
    parts = [f"{view.axis} by {view.label(key)}." for key in keys if key in view.parts]
    parts += [meaning for key, meaning in _MEANINGS.items() if key in keys]
    return " ".join([f"Strategies on {where}, over {trials}.", *parts])


def _remarks(view: View) -> list[Section]:
    """What a reader of the table should know, and how to repeat the run."""
    results = view.results
    _, *remarks = board_sections(results, "", view.board)
    remarks = remarks[bool(view.board.uninformed) :]  # The caption has that one.
    remarks += results.description.scenario(view.scenario).notes if view.scenario else ()
    seed, command = f"Seed {results.description.seed}.", results.description.command
    repeat = Command(f"{seed} To repeat this run:", command) if command else seed
    return [*remarks, *failure_sections(results), *results.notes, repeat]


def board_report(board: Leaderboard) -> Report:
    """A leaderboard apart from its run."""
    sections: list[Section] = [standings_table(counted(len(board.cells), "cell"), board), LEGEND]
    sections += [f"{UNINFORMED} did not use what its rivals were told."] * bool(board.uninformed)
    data = board_data(board)
    return Report("Leaderboard", sections, data, data["leaderboard"])


def standing_report(standing: Standing) -> Report:
    """One line of a leaderboard."""
    measures: list[tuple[Estimate | None, int, float]]
    measures = [(standing.score, 1, 1), (standing.accuracy, 1, 100), (standing.regret, 4, 1)]
    row = [str(standing.rank), standing.strategy, *(with_interval(*one) for one in measures)]
    table = TextTable("", ("Rank", "Strategy", "Score", "Accuracy %", "Regret"), [row], (1,))
    return Report(standing.strategy, [table], standing_data(standing), [standing_data(standing)])
