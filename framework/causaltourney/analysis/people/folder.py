"""A design's folder: the stimuli for the experiment, and what the strategies predict."""

import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from causaltourney.analysis.people.designs import Design
from causaltourney.contracts.catalog import render
from causaltourney.contracts.report import Report
from causaltourney.formats.people.notation import write_graph
from causaltourney.formats.people.stimuli import Stimuli
from causaltourney.formats.people.stored import PROBLEMS, TABLE, problems_json
from causaltourney.formats.tables.spelling import write_cell
from causaltourney.formats.writing import write_new
from causaltourney.model.variables import BINARY, Variable

ANSWERS = "simulated-answers.csv"
_Record = dict[str, Any]


def write_folder(design: Design, folder: Path, answers: Mapping[str, list[object]]) -> None:
    """Write every file, with these simulated ``answers``."""
    stimuli = design.stimuli
    records = [
        _listed(stimuli, at) | _shown(stimuli, at) | _truth(design, at)
        for at in range(len(stimuli))
    ]
    flat = (
        {k: json.dumps(v, ensure_ascii=False) if isinstance(v, list) else v for k, v in r.items()}
        for r in records
    )
    files: dict[str, str | bytes] = {
        TABLE: _csv(flat),
        "stimuli.json": "[\n" + ",\n".join(map(json.dumps, records)) + "\n]\n",
        "predictions.csv": _csv(predictions(design)),
        ANSWERS: _csv(
            dict(zip(answers, row, strict=True)) for row in zip(*answers.values(), strict=True)
        ),
    }
    if rows := list(_rows(records)):
        files["rows.csv"] = _csv(rows)
    if not stimuli.rated:
        files[PROBLEMS] = problems_json(stimuli)
    for name, content in files.items():
        write_new(folder / name, content)


def predictions(design: Design) -> Iterator[_Record]:
    """A record for each stimulus, strategy and option."""
    stimuli = design.stimuli
    for at, name in enumerate(stimuli.names):
        for strategy, scores in design.scores.items():
            for place, option in enumerate(stimuli.options(at) or [None]):
                score = scores[at, place].item()
                predicted = design.predictions[strategy][at, place].item()
                yield {
                    "stimulus": name,
                    "strategy": strategy,
                    **({"option": option} if option else {}),
                    "score": score if np.isfinite(score) else None,
                    "rating" if stimuli.rated else "share": predicted,
                }


def _listed(stimuli: Stimuli, at: int) -> _Record:
    """A stimulus's cells in the list that it came from."""
    record: _Record = {"stimulus": stimuli.names[at]}
    for column in stimuli.table.take(np.array([at])).columns:
        text, number = column.texts()[0], column.readable_numbers()[0].item()
        plain = text and np.isfinite(number) and text == write_cell(number)
        if column.name.casefold() != "stimulus":
            record[column.name] = _number(number) if plain else text
    return record


def _shown(stimuli: Stimuli, at: int) -> _Record:
    """What a person is to see of a choice."""
    if stimuli.rated:
        return {}
    task = stimuli.task_of[at]
    trial, names = int((task.stimuli[:, 0] == at).argmax()), [v.name for v in task.variables]
    record: _Record = {"variables": names, "options": stimuli.options(at)}
    if rivals := task.knowledge.trial(trial).hypotheses:
        record |= {
            f"graph{n + 1}": write_graph(edges, names) for n, edges in enumerate(rivals.edges)
        }
    if rows := task.cases[trial].tolist():
        record["rows"] = [list(map(_cell, task.variables, row, strict=True)) for row in rows]
    return record


def _truth(design: Design, at: int) -> _Record:
    if design.truth is None or design.right is None:
        return {}
    options, goal = design.stimuli.options(at), design.stimuli.task_of[at].goal
    values = goal.reported(design.truth[at, : len(options)]).tolist()
    return {
        "values": values,
        "best": [options[place] for place in np.flatnonzero(design.right[at])],
    }


def _rows(records: Iterable[_Record]) -> Iterator[_Record]:
    for record in (one for one in records if isinstance(one.get("rows"), list)):
        names = [
            f"{name}_" if name in ("stimulus", "row") else name for name in record["variables"]
        ]
        for number, row in enumerate(record["rows"], start=1):
            yield {
                "stimulus": record["stimulus"],
                "row": number,
                **dict(zip(names, row, strict=True)),
            }


def _cell(variable: Variable, value: float) -> object:
    if np.isnan(value):
        return ""
    return (
        _number(value)
        if variable.numeric or variable.states == BINARY
        else variable.states[int(value)]
    )


def _number(value: float) -> float:
    return int(value) if value.is_integer() else value


def _csv(records: Iterable[_Record]) -> str:
    return render(Report("", (), {}, list(records)), "csv")
