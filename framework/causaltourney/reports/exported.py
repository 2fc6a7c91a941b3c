"""An exported cell, read back into the problems that strategies were given."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from causaltourney.arrays import Array
from causaltourney.contracts.strategy import Strategy
from causaltourney.display import shown
from causaltourney.errors import InputError
from causaltourney.formats.stored_actions import StoredAction
from causaltourney.model.variables import Setting, Variable
from causaltourney.problems.data import Data
from causaltourney.problems.goal import Goal
from causaltourney.problems.hypotheses import Hypotheses
from causaltourney.problems.inquiries import stated_goal
from causaltourney.problems.knowledge import Knowledge
from causaltourney.problems.problem import Problem
from causaltourney.reports.formats import spreadsheet_text
from causaltourney.tournament.blocks import Block
from causaltourney.tournament.cells import Cell, trial_seeds

QUESTION, HYPOTHESES = "question.json", "hypotheses.csv"


@dataclass(frozen=True)
class Header:
    """What all trials of an export share. ``counted`` says that their rows were drawn as counts."""

    variables: tuple[Variable, ...]
    incomplete: tuple[str, ...]
    target: Setting | dict[str, Any]
    actions: tuple[StoredAction, ...]
    trials: int
    samples: int
    counted: bool
    seed: int
    worlds: str
    block_size: int

    @classmethod
    def of(cls, cell: Cell, block: Block, trials: int) -> Header:
        """The question of a cell, from its first block."""
        actions = tuple(map(StoredAction.of, block.told))
        sizes = (trials, cell.samples, bool(block.table_cells(cell)))
        streams = (cell.seed, cell.worlds_key, block.size)
        goal, incomplete = block.goal, block.recorder(cell).incomplete
        simplest = goal.simplest()
        target = simplest if isinstance(simplest, Setting) else goal.stated()
        return cls(block.world.variables, incomplete, target, actions, *sizes, *streams)

    @property
    def goal(self) -> Setting | Goal:
        """The goal that ``target`` states."""
        return self.target if isinstance(self.target, Setting) else stated_goal(self.target)

    def to_json(self) -> bytes:
        """The content of the question's file."""
        return TypeAdapter(Header).dump_json(self, indent=1)


@shown("_question.trials", prints=False)
class Export:
    """The trials of an exported cell. ``len`` gives their number."""

    def __init__(self, question: Header, rows: Array, knowledge: Knowledge) -> None:
        self._question, self._rows, self._knowledge = question, rows, knowledge

    def __len__(self) -> int:
        return self._question.trials

    def problem(self, trial: int, strategy: Strategy | str = "") -> Problem:
        """A trial as the tournament posed it, with the seed that the named strategy had there."""
        question = self._question
        if not 0 <= trial < len(self):
            raise InputError(f"the export has the trials 0 to {len(self) - 1}, not {trial}")
        block, position = divmod(trial, question.block_size)
        name = strategy if isinstance(strategy, str) else strategy.name
        streams = (question.seed, question.worlds, block, question.block_size)
        seeds = trial_seeds(*streams, "strategy", name)[position : position + 1]
        data = Data.from_rows(
            question.variables, self._rows[trial][None], incomplete=question.incomplete
        )
        if question.counted and not data.numeric:
            data = data.as_counted()
        knowledge = self._knowledge.take(slice(trial, trial + 1))
        actions = [stored.action() for stored in question.actions]
        return Problem(data.trial(0), question.goal, actions, knowledge, seeds=seeds)


def read_export(folder: str | os.PathLike[str]) -> Export:
    """Read what ``export`` wrote, apart from the truth. Its problems have no budget."""
    import pyarrow as pa

    path = Path(folder, QUESTION)
    try:
        question = TypeAdapter(Header).validate_json(path.read_bytes())
        shape = (question.trials, question.samples, len(question.variables))
        path = path.with_name("data.csv")
        rows = np.stack(_columns(path, ["int64", *["double"] * shape[2]])[1:], -1).reshape(shape)
        path = path.with_name("roles.csv")
        roles = _columns(path, ["int64", "string", "bool", "int64", "double"])[2:]
        causes, least, onsets = (column.reshape(shape[::2]) for column in roles)
        path = path.with_name("edges.csv")
        possible, required, confounded = _edges(path, question)
        path = path.with_name(HYPOTHESES)
        told = _hypotheses(path, question) if path.exists() else None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror or 'no such file'}") from None
    except ValueError, LookupError, pa.ArrowException:
        raise InputError(f"{path} is not as export wrote it; export the cell again") from None
    names = tuple(variable.name for variable in question.variables)
    timing = None if np.isnan(onsets).all() else onsets
    knowledge = Knowledge(names, causes, possible, required, least, confounded, timing, told)
    return Export(question, rows, knowledge)


def _edges(path: Path, question: Header) -> Array:
    """Which edges are possible, required and confounded: (3, trials, parent, child)."""
    axes = _axes(question)
    trials, parents, children, *flags = _columns(path, ["int64", *["string"] * 2, *["bool"] * 3])
    edges = np.zeros((3, question.trials, len(axes), len(axes)), dtype=bool)
    edges[:, trials, [axes[name] for name in parents], [axes[name] for name in children]] = flags
    return edges


def _hypotheses(path: Path, question: Header) -> Hypotheses:
    """The networks that each trial is told of. A row without a parent is a background."""
    axes = _axes(question)
    types = ["int64", "int64", "string", "string", "double"]
    trials, numbers, parents, children, strengths = _columns(path, types)
    links = np.zeros((question.trials, numbers.max() + 1, len(axes) + 1, len(axes)))
    causes = [axes[name] if name else -1 for name in parents]
    links[trials, numbers, causes, [axes[name] for name in children]] = strengths
    return Hypotheses(links[:, :, :-1], links[:, :, -1])


def _axes(question: Header) -> dict[str, int]:
    return {spreadsheet_text(v.name): axis for axis, v in enumerate(question.variables)}


def _columns(path: Path, types: list[str]) -> list[Array]:
    """The columns of a table that ``export`` wrote, by position."""
    from pyarrow import csv

    typed = {str(position): kind for position, kind in enumerate(types)}
    table = csv.read_csv(
        path,
        csv.ReadOptions(column_names=list(typed), skip_rows_after_names=1),
        csv.ParseOptions(newlines_in_values=True),
        csv.ConvertOptions(column_types=typed),
    )
    return [column.to_numpy() for column in table.columns]
