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
from causaltourney.formats.outputs import check_new_folder
from causaltourney.model.actions import Action
from causaltourney.model.utility import Factor, Threshold
from causaltourney.model.variables import Setting
from causaltourney.problems.goal import Goal
from causaltourney.problems.hypotheses import Hypotheses
from causaltourney.problems.inquiries import Inquiry
from causaltourney.reports.exported import HYPOTHESES, QUESTION, Header
from causaltourney.reports.formats import spreadsheet_text
from causaltourney.tournament.blocks import Batch, Block, blocks_of, locate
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
    target: str | Goal | None = None,
    levers: Sequence[str] = (),
) -> Cell:
    """Write CSV files into a new folder, and return the cell that they are of.

    A parameter that is not set takes its grid's last value.
    """
    cell, folder = find_cell(scenario, settings, seed, target, levers), Path(out)
    trials, (block, _) = cell.scenario.trials if trials is None else trials, locate(cell, 0)
    if trials < 1:
        raise InputError(f"trials must be at least 1, not {trials}")
    if trials * max(cell.samples, 1) * len(block.world.variables) > MAX_VALUES:
        raise TooLarge(f"an export is limited to {MAX_VALUES:,} values; ask for fewer trials")
    check_new_folder(out)
    try:
        (folder / "truth").mkdir(parents=True)
        _write_question(folder, block)
        (folder / QUESTION).write_bytes(Header.of(cell, block, trials).to_json())
        _write_trials(folder, cell, block, trials)
    except OSError as error:
        shutil.rmtree(folder, ignore_errors=True)
        raise InputError(f"{out} cannot be written: {error.strerror}") from None
    return cell


def _write_question(folder: Path, block: Block) -> None:
    goal, variables = block.goal, block.world.variables
    with _table(folder / "variables.csv", ("variable", "state", "label", "target")) as write:
        write(
            (
                variable.name,
                "" if variable.numeric else state,
                label,
                int(Setting(variable.name, state) == goal.target),
            )
            for variable in variables
            for state, label in list(enumerate(variable.states)) or [(-1, "")]
        )
    terms = () if isinstance(goal, Inquiry) else goal.utility.terms
    with _table(folder / "utility.csv", ("term", "weight", "variable", "state", "factor")) as write:
        write(
            (number, term.weight, factor.variable, state, value)
            for number, term in enumerate(terms)
            for factor in term.factors
            for state, value in _cases(factor)
        )
    header = ("action", "label", "variable", "state", "strength", "reliability", "cost")
    costs = goal.costs(block.told).tolist()
    with _table(folder / "actions.csv", header) as write:
        write(
            (index, action.label, *setting, action.strength, action.reliability, costs[index])
            for index, action in enumerate(block.told)
            for setting in _settings(action)
        )


def _settings(action: Action) -> Iterable[tuple[object, object]]:
    return [(setting.variable, setting.value) for setting in action.settings] or [("", "")]


def _cases(factor: Factor) -> Iterable[tuple[object, object]]:
    """A factor's value by state, or by comparison; a numeric variable's own has neither."""
    if isinstance(factor, Threshold):
        return [(f"{relation}{number!r}", 1) for relation, number in factor.comparisons]
    return list(enumerate(factor.weights)) or [("", "")]


def _write_trials(folder: Path, cell: Cell, first: Block, trials: int) -> None:
    import pyarrow as pa
    from pyarrow.csv import WriteOptions, write_csv

    names = [variable.name for variable in first.world.variables]
    escaped = np.array(list(map(spreadsheet_text, names)), object)
    roles = ("trial", "variable", "may_cause", "min_parents", "onset")
    edges = ("trial", "parent", "child", "possible", "required", "confounded")
    quantity = "probability" if first.goal.is_event and not first.goal.has_costs else "value"
    with _table(folder / "data.csv", ("trial", *names)):
        pass
    with (
        (folder / "data.csv").open("ab") as data,
        _table(folder / "roles.csv", roles) as write_roles,
        _table(folder / "edges.csv", edges, escape=False) as write_edges,
        contextlib.ExitStack() as optional,
        _table(folder / "scores.csv", COLUMNS) as write_scores,
        _table(folder / "truth" / "truth.csv", ("trial", "action", quantity)) as write_truth,
    ):
        if first.knowledge(cell.knowledge).hypotheses:
            links = ("trial", "hypothesis", "parent", "child", "strength")
            write_links = optional.enter_context(_table(folder / HYPOTHESES, links))
        for trial, batch, position in _trials(cell, first.size, trials):
            at = batch.span.start + position
            told = batch.block.knowledge(cell.knowledge).trial(at)
            values = batch.data.trial(position).values.T
            columns = [pa.array(column, from_pandas=True) for column in values]
            table = pa.table([np.full(cell.samples, trial), *columns], names=["", *names])
            write_csv(table, data, WriteOptions(include_header=False))
            onsets = [""] * len(names) if told.onsets is None else told.onsets.tolist()
            facts = zip(names, told.causes * 1, told.min_parents, onsets, strict=True)
            write_roles((trial, *fact) for fact in facts)
            flags = np.stack([told.possible, told.required, told.confounded], axis=-1) * 1
            a, b = np.nonzero(flags.any(axis=-1))
            write_edges(
                zip([trial] * len(a), escaped[a], escaped[b], *flags[a, b].T.tolist(), strict=True)
            )
            if told.hypotheses:
                write_links((trial, *link) for link in _links(told.hypotheses, names))
            write_scores((cell.key, trial, action, "") for action in range(len(first.told)))
            truth = first.goal.reported(batch.block.truth[at])
            write_truth((trial, *pair) for pair in enumerate(truth.tolist()))


def _links(told: Hypotheses, names: Sequence[str]) -> Iterator[tuple[int, str, str, float]]:
    """Each hypothesis's backgrounds, which have no parent, and then its edges."""
    for (number, child), chance in np.ndenumerate(told.backgrounds):
        yield number, "", names[child], float(chance)
    for number, parent, child in np.argwhere(told.edges).tolist():
        yield number, names[parent], names[child], float(told.strengths[number, parent, child])


def _trials(cell: Cell, size: int, trials: int) -> Iterator[tuple[int, Batch, int]]:
    """Each trial's number, its batch, and its position in that batch."""
    for block, positions in blocks_of(cell, trials, size):
        for batch in block.batches(cell, positions):
            for position in positions[batch.span]:
                yield block.start + position, batch, position - batch.span.start


@contextlib.contextmanager
def _table(path: Path, header: Sequence[str], escape: bool = True) -> Iterator[_Write]:
    """A new table. Without ``escape``, its texts must already be safe for a spreadsheet."""
    with path.open("x", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")

        def write(rows: Iterable[Iterable[Any]]) -> None:
            writer.writerows((map(spreadsheet_text, row) for row in rows) if escape else rows)

        write([header])
        yield write
