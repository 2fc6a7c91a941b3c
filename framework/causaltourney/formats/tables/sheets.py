"""Spreadsheets: xlsx, xls and ods."""

import io
import re
import zipfile
from collections.abc import Sequence
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, MergedCellsNotSupported

from causaltourney.errors import InputError, TooLarge
from causaltourney.formats.tables.cells import RawTable
from causaltourney.formats.tables.layout import HEAD, check_header, find_header
from causaltourney.formats.tables.spelling import write_cell
from causaltourney.formats.tables.table import find, position

MAX_UNPACKED = 2**31
MAX_CELLS = 30_000_000
_SPAN = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d{1,7})"')
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_Range = tuple[tuple[int, int], tuple[int, int]]


def read_sheet(source: str, file: BinaryIO, sheet: str | None, wanted: Sequence[str]) -> RawTable:
    """The cells on the named sheet, or on the only one that has the ``wanted`` columns."""
    try:
        merged: dict[str, list[_Range]] = {}
        if zipfile.is_zipfile(file):
            _check_size(archive := zipfile.ZipFile(file))
            merged = _merged_in_ods(archive)
        file.seek(0)
        book = CalamineWorkbook.from_filelike(file)
        names = [find("sheet", sheet, book.sheet_names)] if sheet else book.sheet_names
        sheets = {name: _rows(book, name, merged.get(name, [])) for name in names}
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"not a spreadsheet that can be read: {error}") from None
    heads = {name: [list(map(write_cell, row)) for row in sheets[name][:HEAD]] for name in sheets}
    headers = {name: found for name, head in heads.items() if (found := find_header(head))}
    if not headers:
        raise InputError("no sheet has a header of two or more columns")
    fitting = [s for s in headers if None not in (position(w, headers[s][1]) for w in wanted)]
    if len(fitting := fitting or list(headers)) > 1:
        raise InputError(f"the sheets {', '.join(fitting)} all hold tables; name one with --sheet")
    index, header = headers[name := fitting[0]]
    notes = [f"The table is the one on the sheet {name}."] if len(headers) > 1 else []
    notes += check_header(heads[name], index, header)
    body = sheets[name][index + 1 :]
    texts = ([write_cell(row[at]) for row in body] for at in range(len(header)))
    columns = [pa.chunked_array([cells], pa.string()) for cells in texts]
    return RawTable(source, header, columns, np.arange(len(body)) + index + 2, notes)


def _check_size(archive: zipfile.ZipFile) -> None:
    """A sheet is held as one rectangle, however few of its cells are filled."""
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED:
        raise TooLarge(f"it unpacks to over {MAX_UNPACKED // 2**30} GB; save it as CSV")
    sheets = (name for name in archive.namelist() if name.startswith("xl/worksheets/"))
    for span in filter(None, (_SPAN.search(archive.open(name).read(4096)) for name in sheets)):
        width = sum((letter - 64) * 26**at for at, letter in enumerate(span[1][::-1]))
        if width * int(span[2]) > MAX_CELLS:
            corner = (span[1] + span[2]).decode()
            raise TooLarge(f"a sheet reaches to {corner}, past the limit of {MAX_CELLS:,} cells")


def _merged_in_ods(archive: zipfile.ZipFile) -> dict[str, list[_Range]]:
    """The merged cells of each sheet, which calamine does not give for this format."""
    content = archive.read("content.xml") if "content.xml" in archive.namelist() else b""
    if b"number-rows-spanned" not in content:
        return {}
    from defusedxml.ElementTree import iterparse

    def number(element: Any, name: str) -> int:
        return int(element.get(f"{_ODS}number-{name}", 1))

    sheets: dict[str, list[_Range]] = {}
    ranges, top, left = list[_Range](), 0, 0
    try:
        for _, element in iterparse(io.BytesIO(content)):
            tag = element.tag.removeprefix(_ODS)
            if tag in ("table-cell", "covered-table-cell"):
                if (rows := number(element, "rows-spanned")) > 1:
                    right = left + number(element, "columns-spanned") - 1
                    ranges.append(((top, left), (top + rows - 1, right)))
                left += number(element, "columns-repeated")
            elif tag == "table-row":
                top, left = top + number(element, "rows-repeated"), 0
            elif tag == "table":
                sheets[element.get(f"{_ODS}name")], ranges, top = ranges, [], 0
            element.clear()
    except (SyntaxError, ValueError) as error:
        raise InputError(f"not a spreadsheet that can be read: {error}") from None
    return sheets


def _rows(book: Any, name: str, merged: list[_Range]) -> list[list[Any]]:
    """The cells by row. One that is merged downwards stands in each of its rows."""
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges or []
    except MergedCellsNotSupported:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    rows: list[list[Any]] = sheet.to_python()
    down, across = sheet.start or (0, 0)
    for (top, left), (bottom, right) in merged:
        if left == right and top >= down and 0 <= left - across < sheet.width:
            for row in rows[top - down + 1 : bottom - down + 1]:
                row[left - across] = rows[top - down][left - across]
    return rows
