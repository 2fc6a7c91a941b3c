"""The report of one replayed trial."""

import math
from typing import Any

import numpy as np

from causaltourney.analysis.replay import Attempt, Replay
from causaltourney.contracts.catalog import describe
from causaltourney.contracts.report import Report, Section, Table
from causaltourney.model import mechanisms
from causaltourney.model.network import Network, Node
from causaltourney.problems.data import Data
from causaltourney.reports.numbers import MISSING, assignments, counted, fixed

_MOST_ROWS = 16
_MOST_COLUMNS = 12
_MOST_ACTIONS = 5


def replay_report(replay: Replay) -> Report:
    """The world, the commonest rows, and the scores beside the truth."""
    world, patterns = replay.world, _patterns(replay.data)
    title = f"{replay.cell.scenario.name}, seed {replay.cell.seed}, trial {replay.trial}"
    nodes = [
        (name + " (hidden)" * node.hidden, ", ".join(node.parents) or MISSING, _rule(world, node))
        for name, node in world.nodes.items()
    ]
    sections: list[Section] = [
        f"{title}: {assignments(replay.cell.params)}",
        Table("The world", ("Variable", "Parents", "Mechanism"), nodes, left=(0, 1, 2)),
        _data_table(replay.data, patterns),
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
        "truth": truth,
        "strategies": attempts,
    }
    records = [
        {"strategy": one["strategy"], "action": action, "score": score, "truth": truth[action]}
        for one in attempts
        for action, score in (one["scores"] or {}).items()
    ]
    return Report(title, sections, data, records)


def _rule(world: Network, node: Node) -> str:
    def numbers(values: Any) -> str:
        flat = np.ravel(values)
        return " ".join(f"{v:.2f}" for v in flat[:_MOST_ROWS]) + " ..." * (len(flat) > _MOST_ROWS)

    match node.mechanism:
        case mechanisms.NoisyOr(strengths, leak, preventive):
            blocks = ", ".join(node.parents[at] for at in preventive)
            return f"noisy-OR {numbers(strengths)}, leak {numbers(leak)}" + (
                f", prevented by {blocks}" if blocks else ""
            )
        case mechanisms.Logistic(weights, bias):
            return f"logistic {numbers(weights)}, bias {numbers(bias)}"
        case mechanisms.Gate(kind):
            return kind.upper()
    table = world.table(node.name)
    binary = len(node.states) == 2
    return f"P({node.states[1]}) {numbers(table[..., 1])}" if binary else f"table {numbers(table)}"


def _patterns(data: Data) -> list[tuple[list[str], int]]:
    """Each distinct row, as labels, with its count; the commonest first."""
    patterns = data.patterns()
    rows, which = np.unique(patterns.columns[0].T, axis=0, return_inverse=True)
    counts = np.bincount(which, patterns.weights[0]).astype(int)
    return [
        (
            [v.states[state] for v, state in zip(data.variables, rows[at], strict=True)],
            int(counts[at]),
        )
        for at in np.argsort(-counts, kind="stable")
    ]


def _data_table(data: Data, patterns: list[tuple[list[str], int]]) -> Table:
    title = f"The data: {counted(data.samples, 'row')}"
    if len(data.names) > _MOST_COLUMNS:
        tallies = ((v, zip(v.states, data.counts(v.name), strict=True)) for v in data.variables)
        rows = [(v.name, ", ".join(f"{s}: {n}" for s, n in pairs)) for v, pairs in tallies]
        return Table(title, ("Variable", "Counts"), rows, left=(0, 1))
    title += f", the {_MOST_ROWS} commonest kinds" * (len(patterns) > _MOST_ROWS)
    shown = [(*states, f"{count:,}") for states, count in patterns[:_MOST_ROWS]]
    return Table(title, (*data.names, "Count"), shown, left=())


def _score_sections(replay: Replay) -> list[Section]:
    shown = sorted(np.argsort(-replay.truth, kind="stable")[:_MOST_ACTIONS])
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
    title = f"P({replay.target} | do) and the scores{some}; * marks the choice"
    return [Table(title, ("", *(replay.actions[at] for at in shown), "Regret"), rows), *notes]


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
