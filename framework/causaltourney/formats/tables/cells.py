"""A table's cells as a file holds them, in Arrow's arrays, and the options for reading them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from causaltourney.arrays import Array, Bools, Ints
from causaltourney.errors import InputError, TooLarge
from causaltourney.formats.tables.spelling import tidy
from causaltourney.formats.tables.table import Doubt
from causaltourney.shell import quote

MAX_COLUMNS = 5_000


@dataclass
class TableOptions:
    """What a file leaves open: the columns to take as written (``labels``), as ``numbers`` or as
    whole ``counts``, the texts of ``missing`` cells and of rows to ``skip``, and so on."""

    sheet: str | None = None
    encoding: str | None = None
    labels: Sequence[str] = ()
    numbers: Sequence[str] = ()
    missing: Sequence[str] = ()
    skip: Sequence[str] = ()
    decimal: str | None = None
    counts: Sequence[str] = ()

    def __post_init__(self) -> None:
        for name in ("labels", "numbers", "missing", "skip", "counts"):
            given = getattr(self, name) or ()
            setattr(self, name, [given] if isinstance(given, str) else [*map(str, given)])
        if self.decimal not in (None, ".", ","):
            raise InputError(f"--decimal takes a point or a comma, not {self.decimal!r}")


@dataclass(eq=False)
class RawTable:
    """The ``columns`` below a header, as text or numbers, and each row's number in the ``source``.
    A file that is ``written`` for people may hold more than data."""

    source: str
    names: list[str]
    columns: list[Any]
    rows: Ints
    notes: list[str]
    separator: str = ""
    written: bool = True
    options: TableOptions = field(default_factory=TableOptions)

    def doubt(self, at: int, rows: Bools, readings: str, grave: bool = False) -> Doubt:
        """A doubt about some rows of a column. ``{name}`` and ``{text}`` are the first cell's."""
        row, name = int(rows.argmax()), self.names[at]
        text = tidy(str(self.columns[at][row]))
        cell = f"{self.source}: row {self.rows[row]:,} of {name} has {text!r:.60}"
        readings = readings.replace("{name}", quote(name)).replace("{text}", quote(text))
        return Doubt(cell, readings, rows, grave)


def check_width(columns: int) -> None:
    """Refuse too many columns before any is read."""
    if columns > MAX_COLUMNS:
        raise TooLarge(f"{columns:,} columns; the limit is {MAX_COLUMNS:,}")


def filtered(cells: Any, kept: Bools) -> Any:
    """The cells that are marked."""
    mask = pa.Array.from_buffers(pa.uint8(), len(kept), [None, pa.py_buffer(kept)])
    return cells.filter(mask.cast(pa.bool_()))


def matches(cells: Any, text: str) -> Bools:
    """Which cells hold a text, whatever their spaces."""
    pattern = r"[\s\pZ]+".join(map(re.escape, text.split()))
    found = pc.match_substring_regex(cells.cast(pa.string()), rf"^[\pC\pZ]*{pattern}[\pC\pZ]*$")
    return to_numpy(found.cast(pa.uint8()), np.uint8, not text).view(bool)


def to_numpy(cells: Any, kind: type[np.generic], null: float = 0) -> Array:
    """Arrow's numbers, with a value for its nulls. Its own ``to_numpy`` would import pandas."""
    blocks = filter(len, getattr(cells, "chunks", [cells]))
    parts = [np.frombuffer(b.buffers()[1], kind, b.offset + len(b))[b.offset :] for b in blocks]
    found: Array = np.concatenate([np.zeros(0, kind), *parts])
    if cells.null_count:
        found[to_numpy(cells.is_null().cast(pa.uint8()), np.bool)] = null
    return found
