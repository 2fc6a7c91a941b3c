"""The rows of a frequency table that only add up others."""

import re
from collections.abc import Collection, Iterator

import numpy as np

from causaltourney.analysis.advice.frequencies import combinations
from causaltourney.arrays import Bools, Floats
from causaltourney.errors import InputError
from causaltourney.formats.tables import Column, DataTable
from causaltourney.formats.tables.spelling import fold
from causaltourney.formats.tables.table import MISSING
from causaltourney.shell import quote

_NEAR = 0.1
_TOTAL_NAME = re.compile(r"(.* )?((sub)?totals?|sum|all|both|combined|overall|pooled)\b.*")
"""Such a name proves nothing. It is only a reason to ask about rows whose sums are a little off."""


def find_subtotals(
    table: DataTable, counts: Floats, exempt: Collection[str]
) -> tuple[Bools, list[str]]:
    """The rows that add up others, and their labels. ``counts`` has axes (rows, columns).

    A label or a blank marks subtotals if each other row is counted in exactly one of its rows.
    """
    columns = [column for column in table.columns if column.name not in exempt]
    data, labels = np.ones(len(counts), dtype=bool), []
    while True:
        doubt = None
        for column, label, marked in _candidates(columns, counts, data):
            rows, sums, whole = _sums(table, column, marked, counts, data)
            exact = counts[rows] == sums
            if whole and exact.all():
                data &= ~rows
                labels.append(label or f"those without {column.name}")
                break
            near = rows.any() and np.allclose(counts[rows], sums, rtol=_NEAR, atol=1)
            gaps = any(c.missing[marked].all() and c.missing.mean() < 0.5 for c in table.columns)
            named = _TOTAL_NAME.fullmatch(fold(label))
            if label and ((named and (near or gaps)) or (near and whole and exact.mean() > 0.5)):
                doubt = doubt or (column.name, label)
        else:
            break
    if doubt:
        name, label = map(quote, doubt)
        raise InputError(
            f"{table.source}: the rows with {'='.join(doubt)} look like totals, but at best nearly "
            f"add up the others; they may be totals (--skip {label}) or data (--labels {name})"
        )
    return ~data, list(dict.fromkeys(labels))


def _candidates(
    columns: list[Column], counts: Floats, data: Bools
) -> Iterator[tuple[Column, str, Bools]]:
    """Each label that has cases enough to be a total, or the name of one, with its rows."""
    cases = counts.sum(axis=1) * data
    for column in columns:
        if not column.coded:
            continue
        sizes = np.bincount(column.codes + 1, cases, column.distinct + 1)
        labels = () if column.numeric else column.labels
        for state, label in enumerate(("", *labels), MISSING):
            size = sizes[state + 1]
            if size and (size >= cases.sum() / 8 or _TOTAL_NAME.fullmatch(fold(label))):
                yield column, label, data & (column.codes == state)


def _sums(
    table: DataTable, column: Column, marked: Bools, counts: Floats, data: Bools
) -> tuple[Bools, Floats, bool]:
    """The marked rows that have parts, those parts' sums, and whether they make up the table.

    A row's parts agree with it in each column in which marked rows have values like the rest.
    """
    parts = data & ~marked
    keys = [
        other
        for other in table.columns
        if other is not column
        and not (other.numeric and 2 * other.distinct > len(table))
        and np.isin(other.codes[marked & ~other.missing], other.codes[parts]).any()
    ]
    groups = combinations(keys, len(table))
    members, totals = (np.bincount(groups, rows) for rows in (parts, marked))
    rows = marked & (members[groups] > 0) & (members.max() > 1)
    sums = np.column_stack([np.bincount(groups, part * parts) for part in counts.T])
    counted = sums.any(axis=1)
    return rows, sums[groups[rows]], bool(rows.any() and (totals[counted] == 1).all())
