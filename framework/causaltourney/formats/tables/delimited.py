"""CSV, TSV and space-separated text."""

import re
from collections.abc import Sequence
from itertools import groupby, islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from causaltourney.errors import InputError
from causaltourney.formats.tables.cells import RawTable, check_width
from causaltourney.formats.tables.layout import HEAD, check_header, find_header
from causaltourney.formats.tables.spelling import tidy

_SEPARATORS = "\t;|, "
_BLOCK, _MOST_MISFITS = 2**21, 100_000
_LINE = re.compile(rb"[^\r\n]*(\r\n?|\n|$)")
_OTHER = re.compile(rb"[;|]|\D,|,\D")
_REMARK = re.compile(r"#\D|```")


def read_delimited(source: str, text: bytes, skip: Sequence[str]) -> RawTable:
    """The cells of UTF-8 with any common separator. Misfits with a cell in ``skip`` are let by."""
    if not text or text.isspace():
        raise InputError("the file is empty")
    head = b"".join(line[0] for line in islice(_LINE.finditer(text, 0, 8 * _BLOCK), HEAD))
    separator = max(_SEPARATORS, key=lambda separator: _fit(head, separator))
    if separator == " " or re.search(f'[{separator}] +"[^"{separator}\r\n]'.encode(), head):
        text, head = _unpadded(text, separator), _unpadded(head, separator)
    if (header := find_header(rows := _rows(head, separator))) is None:
        raise InputError("found no header of two or more columns, parted by , ; | tabs or spaces")
    index, names = header
    notes = check_header(rows, index, names)
    # R quotes every text, and so proves that a bare NA is none.
    quoted = all(f'"{name}"'.encode() in head for name in names if name)
    nulls = ["NA"] if quoted and head.count(b'"') > 2 * len(rows) else []
    table, misfits = _parse(text, separator, len(names), nulls)
    numbers = np.arange(1, len(table) + len(misfits) + 1)
    numbers = np.delete(numbers, [m.number - 1 for m in misfits]) if misfits else numbers
    above = int(np.searchsorted(numbers, index + 1, side="right"))
    raw = RawTable(source, names, table.slice(above).columns, numbers[above:], notes, separator)
    last = (table.columns[-1][-1].as_py() or "").replace("\r", "\n")
    if "\n" in last and not text[-99:].rstrip().endswith(b'"'):
        raise InputError(f"the quote before {last.splitlines()[0]!r:.40} is never closed")
    misfits = [m for m in misfits if m.number > index + 1 and m.text.strip(f'{_SEPARATORS}"')]
    for misfit in misfits:
        _check_misfit(raw, misfit, skip)
    if misfits:
        notes.append(f"Lines such as {misfits[0].text!r:.40} are left out: {len(misfits):,}.")
    return raw


def _check_misfit(raw: RawTable, line: Any, skip: Sequence[str]) -> None:
    """Refuse a line that does not fit the header, unless it is a comment or a footnote."""
    below = (c[int(np.searchsorted(raw.rows, line.number)) :][:HEAD] for c in raw.columns)
    lone = line.actual_columns == 1 and len(line.text.splitlines()) == 1
    if _REMARK.match(line.text) or (lone and not any(any(c.to_pylist()) for c in below)):
        return
    if not set(skip) & set(map(tidy, _rows(line.text.encode(), raw.separator)[0])):
        raise InputError(
            f"row {line.number:,} ({line.text.strip()!r:.70}) has {line.actual_columns} cells, but "
            f"the table has {len(raw.names)}; correct it, or give one of its cells to --skip"
        )


def _fit(head: bytes, separator: str) -> int:
    """The most lines on end that a separator splits alike."""
    # Spaces also part the words of titles and labels, so any other separator comes first.
    lines = re.sub(rb'"[^"]*"', b"", head[:50_000]).splitlines()
    if separator == " " and 2 * sum(map(bool, map(_OTHER.search, lines))) > len(lines):
        return 0
    _, split = _parse(_unpadded(head, separator), separator, 1)
    runs = groupby(enumerate(split), lambda at: (at[1].actual_columns, at[1].number - at[0]))
    return max((len(list(run)) for _, run in runs), default=0)


def _unpadded(text: bytes, separator: str) -> bytes:
    """A text without the runs of spaces that would make empty cells, or hide a quote."""
    text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    text = text.replace(b"\t", b" ") if separator == " " else text
    while b"  " in text:
        text = text.replace(b"  ", b" ")
    text = text.replace(b"\n ", b"\n").replace(b" \n", b"\n").strip(b" ")
    return text.replace(f'{separator} "'.encode(), f'{separator}"'.encode())


def _rows(head: bytes, separator: str) -> list[list[str]]:
    """The cells of some lines, however many each has."""
    lone, split = _parse(head, separator, 1)
    rows, tables = [[cell] for cell in lone.column(0).to_pylist()], {}
    for width in {row.actual_columns for row in split}:
        lines = "\n".join(row.text for row in split if row.actual_columns == width).encode()
        tables[width] = zip(*_parse(lines, separator, width)[0].to_pydict().values(), strict=True)
    for row in split:
        rows.insert(row.number - 1, list(next(tables[row.actual_columns], [""])))
    return rows


def _parse(
    text: bytes, separator: str, width: int, nulls: Sequence[str] = ()
) -> tuple[Any, list[Any]]:
    """An Arrow table of the rows with ``width`` cells, and Arrow's record of each other row."""
    check_width(width)
    text, names, misfits = text or b"\n", [str(index) for index in range(width)], []

    def misfit(row: Any) -> str:
        misfits.append(row)
        return "skip" if len(misfits) < _MOST_MISFITS else "error"

    # Arrow's threads must own nothing of Python's, or they can abort it as it exits.
    borrowed = pa.foreign_buffer(pa.py_buffer(text).address, len(text))
    reading = {
        "use_threads": False,
        "block_size": max(_BLOCK, 2**13 * width),
        "column_names": names,
    }
    parsing = {"newlines_in_values": b'"' in text, "ignore_empty_lines": False}
    cells = {"column_types": dict.fromkeys(names, pa.string()), "check_utf8": False}
    bare = {"strings_can_be_null": bool(nulls), "quoted_strings_can_be_null": False}
    table = pyarrow.csv.read_csv(
        borrowed,
        pyarrow.csv.ReadOptions(**reading),
        pyarrow.csv.ParseOptions(delimiter=separator, invalid_row_handler=misfit, **parsing),
        pyarrow.csv.ConvertOptions(null_values=nulls, **cells, **bare),
    )
    return table, misfits
