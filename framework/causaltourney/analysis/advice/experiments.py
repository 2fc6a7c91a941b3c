"""The column that says which variable, if any, was set in each row."""

import re

import numpy as np

from causaltourney.errors import InputError
from causaltourney.formats.tables import Column, DataTable
from causaltourney.formats.tables.spelling import fold, write_cell
from causaltourney.formats.tables.table import position

_SEVERAL = "\0several"
_NOTHING = re.compile(r"0|-|–|no|none|nothing|false|control|obs|observed|observation(al|s)?")
_NAME = re.compile(r"int|do|set|intervention|intervened|experiment|manipulated")


def find_experiment(table: DataTable, candidates: list[Column]) -> Column | None:
    """The one column, if any, that plainly records experiments.

    Either its values are the names of other columns, or it has a name such as INT and its numbers
    point to columns that are held nearly constant in those rows.
    """
    for column in candidates:
        if not column.coded or column.distinct > len(table.columns) + 8:
            continue
        if column.numeric and not _NAME.fullmatch(fold(column.name)):
            continue
        try:
            marks = read_experiment(table, column)
        except InputError:
            continue
        # Beside a column "aspirin", a column "drug" with "aspirin" and "none" is no experiment.
        named = not column.numeric and (marks.distinct > 1 or _NAME.search(fold(column.name)))
        if marks.distinct and (named or _holds_constant(table, marks)):
            return column
    return None


def read_experiment(table: DataTable, column: Column) -> Column:
    """A column of the names of the variables that were set; missing where none was."""
    texts = column.checked(labels=False).labels
    if column.numeric and column.values is not None:
        texts = tuple(map(write_cell, column.values.tolist()))
    first = 0 if "-1" in texts else 1
    names = [_variable(table, column, text, first) for text in texts]
    labels = sorted({name for name in names if name is not None})
    recoding = np.array([-1 if name is None else labels.index(name) for name in (*names, None)])
    return Column(column.name, recoding.astype(np.int16)[column.codes], tuple(labels))


def _variable(table: DataTable, column: Column, label: str, first: int) -> str | None:
    if label.removeprefix("-").isdecimal():
        index = int(label) - first
        if index == -1:
            return None
        if 0 <= index < len(table.columns) and table.columns[index] is not column:
            return table.names[index]
    elif (named := position(label, table.names)) is not None:
        return table.names[named]
    elif _NOTHING.fullmatch(fold(label)):
        return None
    else:
        parts = re.split(r"[,;+&]", re.sub(r"(?i)^do ?\((.*)\)$", r"\1", label))
        found = [position(part.partition("=")[0], table.names) for part in parts]
        if None not in found:
            return _SEVERAL if len(found) > 1 else table.names[found[0] or 0]
    raise InputError(
        f"{table.source}: {column.name} has {label!r}, which is neither the name nor the position "
        "of another column; write 0, none or nothing where no variable was set"
    )


def _holds_constant(table: DataTable, marks: Column) -> bool:
    def evenness(column: Column, rows: np.typing.NDArray[np.bool_]) -> float:
        counts = np.bincount(column.codes[rows] + 1, minlength=1)
        return float(counts.max() / max(int(counts.sum()), 1))

    held = [
        evenness(table[name], marks.codes == state) >= 0.9
        and evenness(table[name], marks.codes != state) < 0.9
        for state, name in enumerate(marks.labels)
        if name != _SEVERAL
    ]
    return 2 * sum(held) > len(held)
