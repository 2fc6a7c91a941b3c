"""A table in memory: named columns of labels, which may also be read as numbers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np

from causaltourney.arrays import Array, Bools, Floats
from causaltourney.display import shown
from causaltourney.errors import InputError, unknown
from causaltourney.formats.tables.spelling import fold, in_other_units, read_number, write_cell

MISSING = -1  # In place of a code, for an empty cell.


@dataclass(frozen=True, eq=False)
class Doubt:
    """A ``cell``, and others like it in some ``rows``, has two ``readings``; the first is taken. A
    ``grave`` doubt bears on any use of the column, and another only on a choice of its labels."""

    cell: str
    readings: str
    rows: Bools
    grave: bool


@dataclass(frozen=True, eq=False)
class Column:
    """``cells`` (rows) holds codes into the ``spellings``, or, without those, plain numbers. A
    missing cell is ``MISSING`` or NaN. ``values`` has each spelling's number or NaN, in rising
    order, and may repeat one. Whoever uses the column calls ``checked``, to raise its doubts."""

    name: str
    cells: Array
    spellings: tuple[str, ...] | None = None
    values: Floats | None = None
    doubts: tuple[Doubt, ...] = ()

    @property
    def coded(self) -> bool:
        """Whether the cells are codes."""
        return self.spellings is not None

    @property
    def numeric(self) -> bool:
        """Whether the cells stand for numbers."""
        return not self.coded or (self.values is not None and not np.isnan(self.values).any())

    @property
    def missing(self) -> Bools:
        """Which rows have no value."""
        return np.asarray(self.cells == MISSING if self.coded else np.isnan(self.cells))

    @property
    def numbers(self) -> Floats:
        """The number in each row, or NaN. A column of labels is bad input."""
        if not self.numeric:
            word = min(self.labels, key=lambda text: bool(read_number(fold(text))), default="")
            raise InputError(f"column {self.name} should hold numbers, but holds {word!r}")
        return self.cells if self.values is None else np.append(self.values, np.nan)[self.cells]

    def readable_numbers(self) -> Floats:
        """Like ``numbers``, with NaN for a label too."""
        if self.numeric:
            return self.numbers
        found = (read_number(fold(label)).values() for label in self.labels)
        return np.array([*(next(iter(some), np.nan) for some in found), np.nan])[self.cells]

    @property
    def codes(self) -> Array:
        """Each row's position in ``labels``, or ``MISSING``."""
        return self.cells if self.coded else self.encoded.cells

    @property
    def labels(self) -> tuple[str, ...]:
        """The distinct values as text, in order."""
        return self.encoded.labels if self.spellings is None else self.spellings

    @cached_property
    def distinct(self) -> int:
        """The number of distinct values."""
        return len(self.labels if self.coded else np.unique(self.cells[~self.missing]))

    def texts(self) -> list[str | None]:
        """The label in each row, or None."""
        labels = (*self.labels, None)
        return [labels[code] for code in self.codes.tolist()]

    def state(self, text: str) -> int:
        """The code of a label, or of the only one that stands for the same number."""
        if (code := position(text, self.labels)) is not None:
            return code
        wanted = {number for number in _meanings(text) if abs(number) < 2**53}
        alike = [label for label in self.labels[:1000] if wanted & _meanings(label)]
        if len(alike) == 1 and not any(in_other_units([text, *alike])):
            return self.labels.index(alike[0])
        raise unknown(f"value of {self.name}", text, self.labels[:1000])

    def checked(self, labels: bool = True) -> Column:
        """This column, unless it is in doubt. Without ``labels``, only grave doubts count."""
        for doubt in self.doubts:
            if labels or doubt.grave:
                raise InputError(f"{doubt.cell}, which may be {doubt.readings}")
        return self

    def take(self, rows: Array) -> Column:
        """Some rows, with only the values and doubts that occur in them."""
        cells = self.cells[rows]
        doubts = tuple(replace(d, rows=d.rows[rows]) for d in self.doubts if d.rows[rows].any())
        if self.spellings is None:
            return Column(self.name, cells, doubts=doubts)
        used = np.bincount(cells + 1, minlength=len(self.spellings) + 1)[1:] > 0
        recoding = np.append(used.cumsum() - 1, MISSING).astype(cells.dtype)
        values = None if self.values is None else self.values[used]
        spellings = tuple(compress(self.spellings, used.tolist()))
        return Column(self.name, recoding[cells], spellings, values, doubts)

    @cached_property
    def encoded(self) -> Column:
        """Plain numbers as codes."""
        values = np.unique(self.cells[~self.missing]) + 0.0
        codes = np.where(self.missing, MISSING, np.searchsorted(values, self.cells))
        labels = tuple(map(write_cell, values.tolist()))
        return Column(self.name, codes.astype(code_type(len(values))), labels, values)


@shown("source", "columns", prints=False)
@dataclass(frozen=True, eq=False)
class DataTable:
    """Columns of one length. ``notes`` tell what the reader guessed, left out or merged, and
    ``rows`` has each row's number in the source."""

    source: str
    columns: tuple[Column, ...]
    notes: tuple[str, ...] = ()
    rows: Array | None = None

    def __len__(self) -> int:
        return len(self.columns[0].cells)

    def __getitem__(self, name: str) -> Column:
        index = position(name, self.names)
        if index is None:
            # A guessed encoding, which is the first note, may be why the name is not found.
            hint = "".join(f". {note}" for note in self.notes[:1] if "--encoding" in note)
            raise InputError(f"{self.source}: {unknown('column', name, self.names)}{hint}")
        return self.columns[index]

    def __contains__(self, name: str) -> bool:
        return position(name, self.names) is not None

    def listed(self, lists: str | Iterable[str]) -> list[str]:
        """The names of the columns in some lists with commas, each once."""
        return list(dict.fromkeys(self[name].name for name in split_lists(lists, self.names)))

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The columns' names."""
        return tuple(column.name for column in self.columns)

    def take(self, rows: Array) -> DataTable:
        """Some rows."""
        columns = tuple(column.take(rows) for column in self.columns)
        return replace(self, columns=columns, rows=None if self.rows is None else self.rows[rows])

    def place(self, row: int) -> str:
        """Where a row stands in the source, for a message."""
        return f"{self.source}: row {row + 1 if self.rows is None else self.rows[row]:,}"


def position(text: str, among: Iterable[str]) -> int | None:
    """Where a text stands among others: as it is or, failing that, in another spelling."""
    texts = list(among)
    if text in texts:
        return texts.index(text)
    folded = [fold(other) for other in texts]
    return folded.index(fold(text)) if folded.count(fold(text)) == 1 else None


def split_lists(lists: str | Iterable[str], names: Sequence[str]) -> list[str]:
    """The entries of some lists with commas. One of ``names`` may itself hold a comma."""
    texts = [lists] if isinstance(lists, str) else lists
    parts = ([text] if position(text, names) is not None else text.split(",") for text in texts)
    return [
        name if name in names else name.strip() for part in parts for name in part if name.strip()
    ]


def find(kind: str, text: str, among: Sequence[str]) -> str:
    """The one of some names that a text spells."""
    if (index := position(text, among)) is None:
        raise unknown(kind, text, among)
    return among[index]


def code_type(values: int) -> np.dtype[np.signedinteger]:
    """The smallest type that holds codes for so many values."""
    return np.min_scalar_type(-values - 1)


def _meanings(text: str) -> set[float]:
    return {*read_number({"true": "1", "false": "0"}.get(fold(text), fold(text))).values()}
