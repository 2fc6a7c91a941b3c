"""Reading stimuli from a table or from a design's folder, and the file in which that keeps them."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import TypeAdapter

from causaltourney.arrays import Array
from causaltourney.errors import InputError
from causaltourney.formats.people.layouts import table_stimuli
from causaltourney.formats.people.stimuli import Stimuli, Task, choice_places
from causaltourney.formats.stored_actions import StoredAction
from causaltourney.formats.tables import TableSource, read_table
from causaltourney.formats.text import read_bytes
from causaltourney.model.variables import Variable
from causaltourney.problems.goal import Goal
from causaltourney.problems.hypotheses import Hypotheses
from causaltourney.problems.inquiries import stated_goal
from causaltourney.problems.knowledge import Knowledge

PROBLEMS, TABLE = "problems.json", "stimuli.csv"
StimuliSource = Stimuli | TableSource
_MAX_BYTES = 2**28


@dataclass(frozen=True)
class _StoredTask:
    """A task of choices. Arrays are flat lists, with null for NaN."""

    stimuli: list[int]
    variables: tuple[Variable, ...]
    incomplete: tuple[str, ...]
    goal: dict[str, Any]
    actions: tuple[StoredAction, ...]
    arrays: dict[str, list[float | None]]


@dataclass(frozen=True)
class _Stored:
    format: Literal[1]
    names: tuple[str, ...]
    tasks: tuple[_StoredTask, ...]


def read_stimuli(
    source: StimuliSource, target: str | Goal | None = None, levers: Sequence[str] = ()
) -> Stimuli:
    """Stimuli from a folder that ``design`` wrote, or from a table.

    ``target``, an event or a ``Goal``, and ``levers`` are for a table with a row for each case.
    """
    if isinstance(source, Stimuli):
        return source
    if isinstance(source, str | os.PathLike):
        source = Path(source, TABLE) if os.path.isdir(source) else Path(source)
        if source.name == TABLE and source.with_name(PROBLEMS).exists():
            if target or levers:
                raise InputError(f"{source.parent} has its own goal and levers")
            return _read_folder(source.parent)
    if levers and target is None:
        raise InputError("--lever applies to a table of cases, with a goal such as --target E=1")
    return table_stimuli(read_table(source), target, levers)


def problems_json(stimuli: Stimuli) -> bytes:
    """The content of ``PROBLEMS``: all that strategies are given of some choices."""
    tasks = []
    for task in stimuli.tasks:
        named = {"cases": task.cases, **task.knowledge.spread(len(task.cases)).arrays}
        arrays = {name: array.ravel().tolist() for name, array in named.items()}
        question = task.goal.stated(), tuple(map(StoredAction.of, task.actions))
        places = task.stimuli[:, 0].tolist()
        tasks.append(_StoredTask(places, task.variables, task.incomplete, *question, arrays))
    return TypeAdapter(_Stored).dump_json(_Stored(1, stimuli.names, tuple(tasks)))


def _read_folder(folder: Path) -> Stimuli:
    content, table = read_bytes(folder / PROBLEMS, _MAX_BYTES), read_table(folder / TABLE)
    try:
        stored = TypeAdapter(_Stored).validate_json(content)
        tasks = tuple(map(_task, stored.tasks))
        posed = sorted(at for task in stored.tasks for at in task.stimuli)
        if posed != list(range(len(stored.names))):
            raise ValueError
    except ValueError, LookupError, TypeError:
        raise InputError(f"{folder / PROBLEMS} is not as design wrote it") from None
    # The table may have been sorted, cut or given more columns.
    listed = {name: row for row, name in enumerate(table["stimulus"].texts())}
    for name in listed.keys() - set(stored.names):
        raise InputError(f"{table.place(listed[name])}: stimulus {name!r} is not in {PROBLEMS}")
    rows = np.array([listed.get(name, 0) for name in stored.names])
    kept = np.flatnonzero([name in listed for name in stored.names])
    return Stimuli(table.take(rows), stored.names, tasks).take(kept)


def _task(stored: _StoredTask) -> Task:
    trials, width = len(stored.stimuli), len(stored.variables)

    def array(name: str, *shape: int, kind: type = float) -> Array:
        return np.array(stored.arrays[name], float).reshape(trials, *shape).astype(kind)

    told = Knowledge(
        tuple(variable.name for variable in stored.variables),
        array("causes", width, kind=bool),
        array("possible", width, width, kind=bool),
        array("required", width, width, kind=bool),
        array("min_parents", width, kind=np.int64),
        array("confounded", width, width, kind=bool),
        array("onsets", width) if "onsets" in stored.arrays else None,
    )
    if "strengths" in stored.arrays:
        rivals = Hypotheses(array("strengths", -1, width, width), array("backgrounds", -1, width))
        told = replace(told, hypotheses=rivals)
    actions = tuple(action.action() for action in stored.actions)
    goal = stated_goal(stored.goal)
    cases = array("cases", len(stored.arrays["cases"]) // (trials * width), width)
    question = (stored.variables, goal.posed(stored.variables, actions), actions, told)
    places = choice_places(stored.stimuli, len(actions))
    return Task(*question, cases, places, incomplete=stored.incomplete)
