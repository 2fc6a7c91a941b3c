"""A leaderboard as one table, with the columns and the caption that a paper wants."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile, zip_longest
from typing import Unpack

from causaltourney.contracts.parameters import show
from causaltourney.contracts.report import Report, Section, TextTable
from causaltourney.errors import InputError, unknown
from causaltourney.reports.members import UNINFORMED_NOTE
from causaltourney.reports.view import LOSSES, SCENARIO, Choices, View
from causaltourney.tournament.leaderboards import board_sections, failure_sections, seed_section
from causaltourney.tournament.lookup import listed
from causaltourney.tournament.numbers import MISSING, counted, fixed
from causaltourney.tournament.ranking import Standing
from causaltourney.tournament.results import Results, board_data
from causaltourney.tournament.standings import (
    RANKS,
    UNINFORMED,
    Measure,
    columns,
)
from causaltourney.tournament.statistics import Estimate

_Sweep = dict[str, dict[str, list[Estimate | None]]]
"""By measure and strategy, the estimate at each value of a parameter."""
_RANKS = ("rank", "range")
_USUAL = (*_RANKS, "score", "score-ci", "accuracy", "regret")
_FIELDS = {
    "range": ("rank_low", "rank_high"),
    "cells": ("cells_played",),
    "failed": ("failures",),
    "read": ("numbers_read",),
    "time": ("seconds_per_decision",),
}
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
    interval. A swept parameter's name, or ``scenario``, gives each measure at each of its values.
    """
    view, asked = View.of(results, **choices), listed(columns)
    offered, board = _offered(view), view.board
    keys = _keys(view, asked, offered)
    sweeps = {key: _sweep(view, key) for key in keys if key not in offered}
    shown = [
        column
        for key in keys
        for column in (_by(view, key, sweeps[key]) if key in sweeps else [offered[key]])
    ]
    title = _caption(view, keys) if caption is None else caption
    if board.uninformed:
        title = f"{title} {UNINFORMED_NOTE}".strip()
    table = TextTable(
        title,
        [column.head for column in shown],
        [[column.text(standing) for column in shown] for standing in board.standings],
        left=[shown.index(offered["strategy"])],
        label=_label(view, table_label),
    )
    data = board_data(board)
    numbers = {key: _numbers(view, key, sweep) for key, sweep in sweeps.items()}
    for record in data["leaderboard"]:
        for some in numbers.values():
            record |= some[record["strategy"]]
    records = data["leaderboard"]
    if asked:
        first = board.labels[0]
        fields = [
            field
            for key in keys
            for field in (numbers[key][first] if key in numbers else _fields(key))
        ]
        records = [{field: record[field] for field in fields} for record in records]
    return Report(view.heading, [table, *_remarks(view)], data, records)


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


def _keys(view: View, asked: Sequence[str], offered: Collection[str]) -> list[str]:
    """The columns that were asked for, or else the usual ones. The names follow any ranks."""
    for key in (*view.measures, *asked):
        view.check_unit(key.removesuffix("-ci"))
    for key in asked:
        if key not in offered and key not in view.parts:
            raise unknown("column", key, [*offered, *view.parts])
    chosen = [key for measure in view.measures for key in (measure, f"{measure}-ci")]
    usual = [*(chosen or _USUAL), *["cells"] * bool(view.incomplete), "failed"]
    keys = list(dict.fromkeys(asked or (key for key in usual if key in offered)))
    if "strategy" not in keys:
        keys.insert(len(list(takewhile(lambda key: key in _RANKS, keys))), "strategy")
    return keys


def _sweep(view: View, name: str) -> _Sweep:
    return {one.measure: one.by(name) for one in view.each_measure()}


def _by(view: View, name: str, sweep: _Sweep) -> Iterator[Measure]:
    """For each measure, a column for each value of a parameter, or for each scenario."""
    for measure, rows in sweep.items():
        over = [view.labels.get(measure, measure.capitalize())]
        over += [view.label(name)] * bool(view.scenario)
        for at, value in enumerate(view.parts[name]):
            found = {strategy: row[at] for strategy, row in rows.items()}
            head = "\n".join([*over, view.label(show(value))])
            yield Measure(head, partial(_text, measure, found))


def _text(measure: str, found: Mapping[str, Estimate | None], standing: Standing) -> str:
    if not (estimate := found.get(standing.strategy)):
        return MISSING
    return fixed(estimate.value, 4 if measure in LOSSES else 1) + "%" * (measure == "accuracy")


def _numbers(view: View, name: str, sweep: _Sweep) -> dict[str, dict[str, float | None]]:
    """The columns of ``_by`` as each strategy's unrounded fields."""
    fields: dict[str, dict[str, float | None]] = {label: {} for label in view.board.labels}
    for measure, rows in sweep.items():
        scale = 100 if measure == "accuracy" else 1
        for label, found in fields.items():
            for value, estimate in zip_longest(view.parts[name], rows.get(label, ())):
                found[f"{measure} at {name}={show(value)}"] = (
                    estimate.value / scale if estimate else None
                )
    return fields


def _fields(key: str) -> Sequence[str]:
    """The fields of a standing's record that a column shows."""
    measure, interval, _ = key.replace("error", "regret").partition("-ci")
    return (f"{measure}_low", f"{measure}_high") if interval else _FIELDS.get(key, (measure,))


def _label(view: View, given: str | None) -> str:
    label = given or "tab:" + re.sub(r"[^a-z0-9]+", "-", view.name.lower()).strip("-")
    if not re.fullmatch(r"[\w:./-]+", label, re.ASCII):
        raise InputError(f"a table's label may hold letters, digits and _:./- only, not {label!r}")
    return label


def _caption(view: View, keys: list[str]) -> str:
    description = view.results.description
    where = view.heading if view.scenario else counted(len(view.parts[SCENARIO]), "scenario")
    trials = counted(sum(description.cells[cell].trials for cell in view.cells), "trial")
    if not view.parts.keys().isdisjoint(keys):
        keys = [*keys, *(one.measure for one in view.each_measure())]
    parts = [meaning for key, meaning in _MEANINGS.items() if key in keys]
    return " ".join([f"Strategies on {where}, over {trials}.", *parts])


def _remarks(view: View) -> list[Section]:
    """What a reader of the table should know, and how to repeat the run."""
    results = view.results
    _, *remarks = board_sections(results, "", view.board)
    remarks = [one for one in remarks if not str(one).startswith(UNINFORMED)]  # In the caption.
    remarks += results.description.scenario(view.scenario).notes if view.scenario else ()
    return [*remarks, *failure_sections(results), *results.notes, seed_section(results)]
