"""Scores that were computed elsewhere, from an exported cell, entering a run as a strategy."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from causaltourney.arrays import Floats
from causaltourney.contracts.strategy import Decision, Strategy
from causaltourney.errors import Declined, InputError, at
from causaltourney.problems.problem import Problem

SHEETS = (".csv", ".tsv", ".parquet", ".xlsx")
"""The endings that mark a strategy's name as a file of scores."""
COLUMNS = ("cell", "trial", "action", "score")


@dataclass(frozen=True)
class _Scores:
    """Scores with axes (trials, actions), by the key of their cell."""

    cells: dict[str, Floats]

    def __call__(self, *_: object) -> None:
        raise Declined("has scores only for the cells that were exported")


class ScoreSheet(Strategy):
    """A strategy that answers by the number of the trial, which only the referee knows."""

    function: _Scores

    @property
    def reads_data(self) -> bool:
        return False

    @property
    def source(self) -> str:
        return self.origin

    def answer(self, problem: Problem, cell: str, first: int) -> Decision:
        """The scores of some trials. Those past the sheet's end, which no run counts, are NaN."""
        if cell not in self.function.cells:
            self.function()
        known = self.function.cells[cell][first : first + problem.trials]
        beyond = problem.trials - len(known)
        return Decision(np.pad(known, [(0, beyond), (0, 0)], constant_values=np.nan))

    def check_cells(self, sizes: Mapping[str, tuple[int, int]]) -> None:
        shared = sizes.keys() & self.function.cells.keys()
        if not shared:
            advice = "use the scenario, settings and seed of the export"
            raise InputError(f"{self.origin}: its cell is not in this run; {advice}")
        for key in shared:
            (trials, actions), (rows, columns) = sizes[key], self.function.cells[key].shape
            if columns != actions:
                raise InputError(f"{self.origin}: it scores {columns} of {actions} actions")
            if rows < trials:
                cause = f"it has scores for {rows:,} of {trials:,} trials"
                raise InputError(f"{self.origin}: {cause}; add --trials {rows}")


def read_score_sheet(path: str) -> ScoreSheet:
    """Read the columns cell, trial, action and score. An empty score ranks last."""
    from causaltourney.formats.tables import read_table

    table = read_table(path, wanted=COLUMNS, numbers=COLUMNS[1:], counts=COLUMNS[1:3])
    cell, *numeric = (table[name] for name in COLUMNS)
    for doubt in (doubt for column in numeric for doubt in column.doubts):
        raise InputError(f"{doubt.cell}; write a plain number with a decimal point, such as 1.1250")
    trial, action, score = (column.numbers for column in numeric)
    with at(path):
        if np.isnan(score).all():
            raise InputError("its score column is empty")
        if np.isposinf(score).any():
            raise InputError("its score column holds Inf; write a large finite number instead")
        score, cells = np.where(np.isneginf(score), np.nan, score), {}
        for code, key in enumerate(cell.labels):
            rows = cell.codes == code
            cells[key] = _arranged(trial[rows], action[rows], score[rows])
    about = f"Scores computed elsewhere, in {Path(path).name}."
    return ScoreSheet(Path(path).stem, _Scores(cells), True, about, origin=path)


def _arranged(trial: Floats, action: Floats, score: Floats) -> Floats:
    order, actions = np.lexsort((action, trial)), len(np.unique(action))
    expected = np.divmod(np.arange(len(order) + -len(order) % actions), actions)
    found = (np.append(part[order], [-1] * (-len(order) % actions)) for part in (trial, action))
    wrong = np.any([a != b for a, b in zip(found, expected, strict=True)], axis=0)
    if wrong.any():
        place = f"trial {expected[0][wrong][0]}, action {expected[1][wrong][0]}"
        raise InputError(f"it needs one row for each trial and action, counted from 0; see {place}")
    return score[order].reshape(-1, actions)
