"""The report of one replayed trial."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from causaltourney.analysis.replay import Attempt, Replay
from causaltourney.contracts.catalog import describe
from causaltourney.contracts.report import Report, Section, TextTable
from causaltourney.model.variables import Variable
from causaltourney.problems.data import Data
from causaltourney.reports.figures.graphs import graph_chart
from causaltourney.reports.knowledge import hypotheses_tables
from causaltourney.tournament.description import structure_edges
from causaltourney.tournament.numbers import MISSING, assignments, counted, fixed

_MOST_ROWS = 16
_MOST_COLUMNS = 12
_MOST_ACTIONS = 5
_WORLD = ("Variable", "Parents", "Mechanism")


def replay_report(replay: Replay) -> Report:
    """The world, the commonest rows, and the scores beside the truth."""
    hidden, patterns = replay.scenario.hidden, [] if replay.data.numeric else _patterns(replay.data)
    title = f"{replay.cell.scenario.name}, seed {replay.cell.seed}, trial {replay.trial}"
    nodes = [
        (name + " (hidden)" * (name in hidden), ", ".join(parents) or MISSING, rule)
        for name, parents, rule in replay.mechanisms
    ]
    sections: list[Section] = [
        f"{title}: {assignments(replay.cell.params)}",
        *([TextTable("The world", _WORLD, nodes, left=(0, 1, 2))] if nodes else []),
        *replay.scenario.recording,
        *hypotheses_tables(replay.knowledge),
        data_table(replay.data) if replay.data.samples else "Nothing was observed.",
        *_score_sections(replay),
    ]
    attempts = [_attempt(replay, attempt) for attempt in replay.attempts]
    truth = dict(zip(replay.actions, replay.truth.tolist(), strict=True))
    data = {
        "scenario": replay.cell.scenario.name,
        "params": dict(replay.cell.params),
        "seed": replay.cell.seed,
        "trial": replay.trial,
        "world": [dict(zip(("variable", "parents", "mechanism"), n, strict=True)) for n in nodes],
        "variables": replay.data.names,
        "data": [{"states": states, "count": count} for states, count in patterns],
        "target": replay.target,
        "goal": str(replay.goal),
        "truth": truth,
        "strategies": attempts,
    }
    records = [
        {"strategy": one["strategy"], "action": action, "score": score, "truth": truth[action]}
        for one in attempts
        for action, score in (one["scores"] or {}).items()
    ]
    note, structure = replay.scenario, replay.structure
    note = replace(note, edges=structure_edges(structure)) if structure else note
    graphs = [graph_chart(note)] if note.edges else []
    return Report(title, sections, data, records, graphs, len(sections) - 1)


def _patterns(data: Data) -> list[tuple[list[str | None], int]]:
    """Each distinct row, as labels or None, with its count; the commonest first."""
    patterns = data.patterns(incomplete=True)
    rows, which = np.unique(patterns.columns[0].T, axis=0, return_inverse=True)
    counts = np.bincount(which, patterns.weights[0]).astype(int)
    return [
        (
            [(*v.states, None)[state] for v, state in zip(data.variables, rows[at], strict=True)],
            int(counts[at]),
        )
        for at in np.argsort(-counts, kind="stable")
    ]


def data_table(data: Data) -> TextTable:
    """The commonest rows of one data set; or, if it is numeric or wide, each variable's spread."""
    title = f"The data: {counted(data.samples, 'row')}"
    if data.numeric:
        return TextTable(
            title,
            ("Variable", "Rows", "Mean", "SD"),
            [row for v in data.variables for row in _spread(data, v)],
        )
    if len(data.names) > _MOST_COLUMNS:
        tallies = ((v, zip(v.states, data.counts(v.name), strict=True)) for v in data.variables)
        rows = [(v.name, ", ".join(f"{s}: {n}" for s, n in pairs)) for v, pairs in tallies]
        return TextTable(title, ("Variable", "Counts"), rows, left=(0, 1))
    patterns = _patterns(data)
    title += f", the {_MOST_ROWS} commonest kinds" * (len(patterns) > _MOST_ROWS)
    shown = [
        (*("(missing)" if state is None else state for state in states), f"{count:,}")
        for states, count in patterns[:_MOST_ROWS]
    ]
    return TextTable(title, (*data.names, "Count"), shown, left=())


def _spread(data: Data, variable: Variable) -> list[tuple[str, ...]]:
    """A numeric variable's rows, mean and SD; or the rows in each state."""
    if not variable.numeric:
        counts = enumerate(data.counts(variable.name))
        return [(variable.label(state), f"{count:,}", "", "") for state, count in counts]
    found = data.moments(variable.name)
    mean, deviation = found.mean.item(), np.sqrt(found.covariance.item())
    return [(variable.name, f"{found.rows:,.0f}", f"{mean:.4g}", f"{deviation:.4g}")]


def _score_sections(replay: Replay) -> list[Section]:
    shown = sorted(
        np.argsort(replay.truth * (1 if replay.goal.minimizes else -1), kind="stable")[
            :_MOST_ACTIONS
        ]
    )
    rows, notes = [("the truth", *(f"{replay.truth[at]:.4f} " for at in shown), "")], []
    for attempt in replay.attempts:
        if attempt.scores is None or attempt.shares is None:
            why = f"failed: {describe(attempt.error)}" if attempt.error else None
            notes.append(f"{attempt.strategy} {why or f'declined: {attempt.declined}'}")
            continue
        cells = (f"{attempt.scores[at]:.4g}{'*' if attempt.shares[at] else ' '}" for at in shown)
        rows.append((attempt.strategy, *cells, fixed(attempt.regret, 4)))
        if (choice := int(attempt.shares.argmax())) not in shown and attempt.shares[
            shown
        ].sum() == 0:
            notes.append(f"{attempt.strategy} chose {replay.actions[choice]}.")
    some = f", for the {_MOST_ACTIONS} best actions" * (len(replay.actions) > _MOST_ACTIONS)
    title = f"The true {replay.goal.quantity} and the scores{some}; * marks the choice"
    return [TextTable(title, ("", *(replay.actions[at] for at in shown), "Regret"), rows), *notes]


def _attempt(replay: Replay, attempt: Attempt) -> dict[str, Any]:
    def by_action(values: Any) -> dict[str, float | str | None] | None:
        if values is None:
            return None
        plain = (v if math.isfinite(v) else None if v != v else str(v) for v in values.tolist())
        return dict(zip(replay.actions, plain, strict=True))

    return {
        "strategy": attempt.strategy,
        "scores": by_action(attempt.scores),
        "shares": by_action(attempt.shares),
        "regret": attempt.regret,
        "declined": attempt.declined,
        "error": describe(attempt.error) if attempt.error else None,
    }
