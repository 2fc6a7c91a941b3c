"""The one way in for every kind of table."""

import io
import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pyarrow as pa

from causaltourney.errors import InputError, at
from causaltourney.formats.tables import delimited, frames, sheets
from causaltourney.formats.tables.cells import RawTable, TableOptions, check_width
from causaltourney.formats.tables.columns import read_column
from causaltourney.formats.tables.rows import drop_rows
from causaltourney.formats.tables.spelling import tidy
from causaltourney.formats.tables.table import DataTable, find, split_lists
from causaltourney.formats.text import WORLDWIDE, as_utf8, read_bytes

TableSource = str | os.PathLike[str] | DataTable | Any
"""A path, a table that has been read, a data frame, or a mapping from names to columns."""
MAX_BYTES = 2**31
_STATA_OR_SPSS = re.compile(rb"<stata_dta>|[h-s][\x01\x02]\x01|(\$FL[23])")
_ODD_ROW = "data (--labels {name}) or, in a row that is like no other, a remark (--skip {text})"


def read_table(source: TableSource, *, wanted: Sequence[str] = (), **options: Any) -> DataTable:
    """Read text, a spreadsheet, Parquet, Stata, SPSS or a data frame; the content tells which. See
    ``TableOptions``. Without a ``sheet``, the one with the ``wanted`` columns is read."""
    if isinstance(source, DataTable):
        if any(given for name, given in options.items() if name != "counts"):
            raise InputError(f"{source.source} has been read; give its options to read_table")
        return source
    is_path, how = isinstance(source, str | os.PathLike), TableOptions(**options)
    name = os.fspath(source) if is_path else "the data"
    try:
        with at(name):
            raw = _read_file(name, wanted, how) if is_path else frames.read_frame(name, source)
            return _table(raw, how)
    except (OSError, UnicodeError, pa.ArrowException) as error:
        raise InputError(f"{name}: cannot be read: {str(error).splitlines()[0]:.200}") from None


def _read_file(path: str, wanted: Sequence[str], options: TableOptions) -> RawTable:
    content = read_bytes(path, MAX_BYTES)
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return sheets.read_sheet(path, io.BytesIO(content), options.sheet, wanted)
    if options.sheet is not None:
        raise InputError("--sheet applies to spreadsheets, and this is none")
    if content.startswith(b"PAR1"):
        from pyarrow.parquet import ParquetFile

        file = ParquetFile(io.BytesIO(content), pre_buffer=False)
        return frames.read_frame(path, file.read(use_threads=False))
    if labelled := _STATA_OR_SPSS.match(content):
        return frames.read_labelled(path, content, bool(labelled[1]), options.encoding)
    content, guess = as_utf8(content, options.encoding, WORLDWIDE)
    raw = delimited.read_delimited(path, content, options.skip)
    if guess:
        raw.notes.insert(0, f"The encoding was guessed to be {guess}; --encoding names another.")
    return raw


def _table(raw: RawTable, options: TableOptions) -> DataTable:
    check_width(len(raw.names))
    header, raw.options = [tidy(name) for name in raw.names], options
    names = raw.names = [name or f"column {place + 1}" for place, name in enumerate(header)]
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise InputError(f"{count} columns are named {name!r}; give each its own name")
    options.labels = [find("column", name, names) for name in split_lists(options.labels, names)]
    options.numbers = [find("column", name, names) for name in split_lists(options.numbers, names)]
    options.counts = split_lists(options.counts, names)
    for name in set(options.labels) & set(options.numbers):
        raise InputError(f"{name} cannot be given to both --labels and --numbers")
    odd, columns = drop_rows(raw, header), []
    for place, name in enumerate(header):
        column = read_column(raw, place)
        if odd.any() and (rows := odd & ~column.missing).any():
            column = replace(column, doubts=(raw.doubt(place, rows, _ODD_ROW), *column.doubts))
        if name or not column.missing.all():
            columns.append(column)
    return DataTable(raw.source, tuple(columns), tuple(dict.fromkeys(raw.notes)), raw.rows)
