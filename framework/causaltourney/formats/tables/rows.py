"""Which rows below the header are data."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from math import isclose
from typing import Any

import numpy as np

from causaltourney.arrays import Bools
from causaltourney.errors import InputError
from causaltourney.formats.tables.cells import RawTable, filtered, matches
from causaltourney.formats.tables.columns import read_column
from causaltourney.formats.tables.spelling import BLANK_WORDS, BLANKS, fold, read_number, tidy

_SAMPLE, _EDGE = 100, 20  # The rows at each end that are looked at, and those that are judged.
_NOTHING = BLANKS | BLANK_WORDS
_UNPROVEN = "is like no other"


def drop_rows(raw: RawTable, header: Sequence[str]) -> Bools:
    """Drop the rows that are no data, by the user's word or by proof in a written file. Of the
    rest, mark those at either end that share no value with the others."""
    dropped = {
        f"Rows with {text!r}": np.any([matches(cells, text) for cells in raw.columns], axis=0)
        for text in raw.options.skip
    }
    if raw.written:
        dropped |= {"": _equal(raw, [""] * len(header)), "Repeated headers": _equal(raw, header)}
    raw.notes += [f"{k} are left out: {v.sum():,}." for k, v in dropped.items() if k and v.any()]
    _keep(raw, ~np.any([np.zeros(len(raw.rows), dtype=bool), *dropped.values()], axis=0))
    if not (size := len(raw.rows)):
        raise InputError("there are no rows below the header")

    @cache
    def sample(at: int) -> Counter[str]:
        cells = raw.columns[at]
        ends = _texts(cells[:_SAMPLE]) + _texts(cells[max(size - _SAMPLE, _SAMPLE) :])
        keys = {text: fold(text) for text in set(ends)}
        return Counter(keys[text] for text in ends if keys[text] not in _NOTHING)

    kept, odd = np.ones(size, dtype=bool), np.zeros(size, dtype=bool)
    for edge in (range(size), range(size)[::-1]):
        for row in edge[: min(_EDGE, size // 2)]:
            texts = (_texts(column[row : row + 1])[0] for column in raw.columns)
            shared = (at for at, text in enumerate(texts) if sample(at)[fold(text)] > 1)
            if not all(raw.written and _is_sum(raw, row, at) for at in shared):
                break
            cells = [_texts(column[row : row + 1])[0] for column in raw.columns]
            samples = list(map(sample, range(len(cells))))
            if (oddity := _oddity(raw, row, cells, samples)) is None:
                break
            odd[row], kept[row] = True, oddity == _UNPROVEN or not raw.written
            if not kept[row]:
                text = next(filter(None, cells))
                raw.notes.append(f"Row {raw.rows[row]:,} ({text!r:.40}) {oddity}: left out.")
    _keep(raw, kept)
    return odd[kept]


def _oddity(raw: RawTable, row: int, cells: list[str], samples: list[Counter[str]]) -> str | None:
    """What sets a row that shares no value apart from the data, if anything. ``samples`` count
    some of each column."""
    filled = [at for at, cell in enumerate(cells) if fold(cell) in samples[at]]
    if not filled:
        return None
    numbers = [at for at in filled if read_number(fold(cells[at]))]
    numeric = [sum(n if read_number(k) else -n for k, n in c.items()) > 0 for c in samples]
    misplaced = [at for at in filled if numeric[at] and at not in numbers]
    novel = any(3 * len(samples[at]) <= samples[at].total() for at in filled)
    gaps = any(samples[at] and not cell for at, cell in enumerate(cells))
    if not (misplaced or novel or gaps):
        return None
    shared = [at for at in filled if matches(raw.columns[at], cells[at]).sum() > 1]
    if not all(_is_sum(raw, row, at) for at in shared):  # A sum may equal one of its terms.
        return None
    if any(_is_sum(raw, row, at) for at in numbers if at not in shared):
        return "adds up the others"
    if shared:
        return None
    if not numbers and len(misplaced) >= min(2, len(filled)):
        return "has words in place of numbers"
    if not numbers and cells.count("") == len(cells) - 1 > 0:
        return "is a lone remark"
    vouched = any(raw.names[at] in raw.options.labels for at in filled)
    return _UNPROVEN if novel and len(filled) > 1 and not vouched else None


def _is_sum(raw: RawTable, row: int, at: int) -> bool:
    """Whether a cell is the sum of the rest of its column."""
    if not read_number(fold(_texts(raw.columns[at][row : row + 1])[0])):
        return False
    column = read_column(raw, at)
    return column.numeric and isclose(
        2 * column.numbers[row], np.nansum(column.numbers), rel_tol=1e-5
    )


def _keep(raw: RawTable, kept: Bools) -> None:
    if not kept.all():
        raw.rows, raw.columns = raw.rows[kept], [filtered(c, kept) for c in raw.columns]


def _equal(raw: RawTable, texts: Sequence[str]) -> Bools:
    """The rows that hold some texts. Each column narrows them down for the next."""
    found = matches(raw.columns[0], texts[0])
    for cells, text in zip(raw.columns[1:], texts[1:], strict=True):
        if found.any():
            found[found.copy()] = matches(filtered(cells, found), text)
    return found


def _texts(cells: Any) -> list[str]:
    return [tidy(text or "") for text in cells.cast("string").to_pylist()]
