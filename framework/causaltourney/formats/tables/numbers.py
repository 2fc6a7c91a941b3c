"""Reading a column's cells as numbers."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from causaltourney.arrays import Bools, Floats
from causaltourney.formats.tables.cells import RawTable, to_numpy
from causaltourney.formats.tables.spelling import CODE, GAPS, fold, in_other_units, read_number
from causaltourney.formats.tables.table import position

_PROBE = 2048
_GAP = f"(?i)^({'|'.join(map(re.escape, sorted(GAPS)))})\\.?$"


def read_numbers(raw: RawTable, name: str, keys: Sequence[str]) -> tuple[Floats, Bools]:
    """The number that each folded text spells, else NaN; and where its decimal mark is in doubt."""
    readings = [read_number(key) for key in keys]
    mark = raw.options.decimal or _decimal_mark(raw, name, readings)
    values = np.array([r.get(mark or ".", min(r.values(), default=np.nan)) for r in readings])
    unsure = np.array([len(set(found.values())) > 1 for found in readings])
    if mark and unsure[at := int(unsure.argmax())] and "," in mark + keys[at]:
        raw.notes.append(f"In {name}, {keys[at]} is read as {values[at]:.10g}.")
    return np.where(in_other_units(keys), np.nan, values), unsure & (mark is None)


def _decimal_mark(raw: RawTable, name: str, readings: Sequence[dict[str, float]]) -> str | None:
    """The mark that a column's own numbers prove or, failing that, the rest of the file."""
    proven, unsure = _proven(readings), [r for r in readings if len(set(r.values())) > 1]
    if not unsure:
        return min(proven, default="," if raw.separator == ";" else ".")
    points, alone = unsure[0]["."] < unsure[0][","], len(unsure) == sum(map(bool, readings))
    if points and not raw.separator:
        proven.add(".")  # A number that a sheet stores as one has been written with a point.
    elif not proven and not alone and position(name, raw.options.counts) is not None:
        return "," if points else "."
    elif not proven:
        for other, cells in zip(raw.names, raw.columns, strict=True):
            found = [read_number(fold(str(cell))) for cell in cells[:200].to_pylist() if cell]
            if other not in raw.options.labels and 2 * sum(map(bool, found)) > len(found):
                proven |= _proven(found)
        # A point is taken as written, unless semicolons suggest thousands beside smaller numbers.
        if raw.separator == "," or (points and (raw.separator != ";" or (alone and not proven))):
            proven.add(".")
    return proven.pop() if len(proven) == 1 else None


def measurements(raw: RawTable, name: str, cells: Any) -> Floats | None:
    """A column that is stored as numbers, or a long one of plain numbers that seldom recur and are
    not seen in two spellings. Any other has to be read by its texts."""
    if pa.types.is_integer(cells.type):
        return _floats(cells) if (pc.max(cells).as_py() or 0) < 2**53 else None
    if pa.types.is_floating(cells.type):  # By its text, a short float's 0.1 stays 0.1.
        return _floats(cells.cast(pa.string()) if pa.types.is_float32(cells.type) else cells)
    if 2 * len(probe := pc.unique(cells[:_PROBE].cast(pa.string())).drop_null()) <= _PROBE:
        return None
    keys = [fold(text) for text in probe[:100].to_pylist()]
    mark = raw.options.decimal or _decimal_mark(raw, name, [read_number(key) for key in keys])
    if not mark or any(map(CODE.fullmatch, keys)) or (sample := _plain(probe, mark)) is None:
        return None
    distinct = len(np.unique(sample, equal_nan=False)) == len(sample)
    return _plain(cells.cast(pa.string()), mark) if distinct else None


def _plain(cells: Any, mark: str) -> Floats | None:
    if mark == ",":
        if pc.any(pc.match_substring(cells, ".")).as_py():
            return None
        cells = pc.replace_substring(cells, ",", ".")
    with suppress(pa.ArrowInvalid):
        _floats(cells[:_PROBE])  # Arrow tries every cell before it fails.
        return _floats(cells)
    with suppress(pa.ArrowInvalid):
        return _floats(pc.replace_substring_regex(pc.utf8_trim_whitespace(cells), _GAP, "nan"))
    return None


def _floats(cells: Any) -> Floats:
    return to_numpy(cells.cast(pa.float64(), safe=False), np.float64, np.nan)


def _proven(readings: Sequence[dict[str, float]]) -> set[str]:
    return {mark for found in readings if len(found) == 1 for mark in found}
