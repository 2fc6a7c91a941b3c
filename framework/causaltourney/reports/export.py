"""A cell's problems and, apart from them, its truth, as plain tables for other languages."""

import contextlib
import csv
import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from causaltourney.errors import InputError, TooLarge
from causaltourney.reports.exported import QUESTION, Question
from causaltourney.reports.formats import spreadsheet_text
from causaltourney.tournament.blocks import Deal, Hand, deal_trial
from causaltourney.tournament.cells import Cell
from causaltourney.tournament.lookup import ScenarioSource, find_cell
from causaltourney.tournament.score_sheets import COLUMNS

MAX_VALUES = 2 * 10**9
"""The most values, trials times samples times variables, in one export."""
_Write = Callable[[Iterable[Iterable[Any]]], None]


def export(
    scenario: ScenarioSource,
    out: str | os.PathLike[str],
    *,
    settings: Mapping[str, object] | None = None,
    trials: int | None = None,
    seed: int = 0,
    target: str | None = None,
    levers: Sequence[str] = (),
) -> Cell:
    """Write CSV files into a new folder, and return the cell that they are of.

    A parameter that is not set takes its grid's last value.
    """
    cell, folder = find_cell(scenario, settings, seed, target, levers), Path(out)
    trials, (deal, _) = cell.scenario.trials if trials is None else trials, deal_trial(cell, 0)
    if trials < 1:
        raise InputError(f"trials must be at least 1, not {trials}")
    if trials * max(cell.samples, 1) * len(deal.ensemble.observed) > MAX_VALUES:
        raise TooLarge(f"an export is limited to {MAX_VALUES:,} values; ask for fewer trials")
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise InputError(f"{out} already exists; choose a new or empty folder")
    try:
        (folder / "truth").mkdir(parents=True)
        _write_question(folder, deal)
        (folder / QUESTION).write_bytes(Question.of(cell, deal, trials).to_json())
        _write_trials(folder, cell, deal, trials)
    except OSError as error:
        shutil.rmtree(folder, ignore_errors=True)
        raise InputError(f"{out} cannot be written: {error.strerror}") from None
    return cell


def _write_question(folder: Path, deal: Deal) -> None:
    target = deal.worlds.target
    with _table(folder / "variables.csv", ("variable", "state", "label", "target")) as write:
        write(
            (
                variable.name,
                state,
                label,
                int((variable.name, state) == (target.variable, target.state)),
            )
            for variable in deal.ensemble.observed
            for state, label in enumerate(variable.states)
        )
    header = ("action", "label", "variable", "state", "strength", "reliability")
    with _table(folder / "actions.csv", header) as write:
        write(
            (index, action.label, *setting, action.strength, action.reliability)
            for index, action in enumerate(deal.told)
            for setting in [(s.variable, str(s.state)) for s in action.settings] or [("", "")]
        )


def _write_trials(folder: Path, cell: Cell, first: Deal, trials: int) -> None:
    import pyarrow as pa
    from pyarrow.csv import WriteOptions, write_csv

    names = [variable.name for variable in first.ensemble.observed]
    roles = ("trial", "variable", "may_cause", "min_parents", "onset")
    edges = ("trial", "parent", "child", "possible", "required", "confounded")
    with _table(folder / "data.csv", ("trial", *names)):
        pass
    with (
        (folder / "data.csv").open("ab") as data,
        _table(folder / "roles.csv", roles) as write_roles,
        _table(folder / "edges.csv", edges) as write_edges,
        _table(folder / "scores.csv", COLUMNS) as write_scores,
        _table(folder / "truth" / "truth.csv", ("trial", "action", "probability")) as write_truth,
    ):
        for trial, hand, position in _trials(cell, first, trials):
            at = hand.span.start + position
            told = hand.deal.knowledge(str(cell.params["knowledge"])).trial(at)
            columns = hand.data.trial(position).sequence().columns[0]
            table = pa.table([np.full(cell.samples, trial), *columns], names=["", *names])
            write_csv(table, data, WriteOptions(include_header=False))
            onsets = [""] * len(names) if told.onsets is None else told.onsets.tolist()
            facts = zip(names, told.causes * 1, told.min_parents, onsets, strict=True)
            write_roles((trial, *fact) for fact in facts)
            flags = np.stack([told.possible, told.required, told.confounded], axis=-1) * 1
            pairs = np.argwhere(flags.any(axis=-1))
            write_edges((trial, names[a], names[b], *flags[a, b]) for a, b in pairs)
            write_scores((cell.key, trial, action, "") for action in range(len(first.told)))
            write_truth((trial, *pair) for pair in enumerate(hand.deal.truth[at].tolist()))


def _trials(cell: Cell, first: Deal, trials: int) -> Iterator[tuple[int, Hand, int]]:
    """Each trial's number, its hand, and its position in that hand."""
    for block in range(-(-trials // first.size)):
        deal = Deal(cell, block, first.size) if block else first
        for span in deal.batches(cell):
            hand, start = Hand(cell, deal, span), deal.start + span.start
            yield from ((start + at, hand, at) for at in range(min(hand.size, trials - start)))


@contextlib.contextmanager
def _table(path: Path, header: Sequence[str]) -> Iterator[_Write]:
    with path.open("x", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")

        def write(rows: Iterable[Iterable[Any]]) -> None:
            writer.writerows(map(spreadsheet_text, row) for row in rows)

        write([header])
        yield write
