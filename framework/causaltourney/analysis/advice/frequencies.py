"""Frequency tables: telling counts from variables, and turning them into weighted rows."""

import math
import re
from collections.abc import Container, Sequence
from dataclasses import replace

import numpy as np

from causaltourney.arrays import Floats, Ints
from causaltourney.errors import InputError, TooLarge
from causaltourney.formats.tables import Column, DataTable
from causaltourney.formats.tables.spelling import fold, write_cell
from causaltourney.learning.doubly_robust.covariates import is_whole
from causaltourney.learning.doubly_robust.strata import combine

MAX_CASES = 10**12
_COUNT_NAME = re.compile(
    r"n|nn|#|(.*[ _])?(freq|frequency|frequencies)|(row|case)?[ _]?counts?|cnt|number|total|cases"
    r"|n[ _]?(obs|rows|cases|people|patients)|anzahl|häufigkeit|effectifs?|frecuencia"
)


def check_no_counts(
    table: DataTable,
    free: Sequence[Column],
    outcomes: Sequence[str],
    levers: Sequence[str],
    named: Sequence[str],
    aside: Container[str],
) -> None:
    """Refuse to take a column of counts for a variable. The ``free`` columns have no role."""
    candidates = [*free, *(table[name] for name in outcomes if free and table[name].distinct > 2)]
    others = [
        table[n] for n in dict.fromkeys(named) if n not in aside and table[n] not in candidates
    ]
    whole = [column for column in candidates if _could_count(column)]
    suspects = [c for c in whole if c in free and _COUNT_NAME.fullmatch(fold(c.name))]

    def lists_cells(keys: Sequence[Column]) -> bool:
        """A table of counts needs its outcome, or failing that its levers, to tell rows apart.
        If the other columns do that alone, as a person and a visit do, each row is a case."""
        asked = outcomes if any(key.name in outcomes for key in keys) else levers
        rest = [key for key in keys if key.name not in asked]
        return _lists_each_once(keys) and int(combinations(rest, len(table)).max()) + 1 < len(table)

    if whole and not suspects and len(table) <= 100_000:
        varied = [c for c in candidates if c.numeric and 2 * c.distinct > len(table)]
        keys = [column for column in (*others, *candidates) if column not in varied]
        if any(column in varied for column in free) and lists_cells(keys):
            suspects = [column for column in whole if column in varied]
        if not suspects and len(keys) <= 24:
            suspects = [
                c for c in whole if c in free and lists_cells([k for k in keys if k is not c])
            ]
    if not suspects:
        return
    names = [column.name for column in table.columns if column in suspects][:4]
    if len(names) == 1:
        advice = (
            f"the column {names[0]} looks like counts of cases. If it is, add --count {names[0]}"
        )
    else:
        options = " ".join(f"--count {name}" for name in names)
        advice = (
            f"the columns {' and '.join(names)} look like counts of cases. If each counts one "
            f"outcome, use {options} --target outcome={names[0]}"
        )
    raise InputError(
        f"{table.source}: {advice}; if not, give its role: --before, --after or --ignore"
    )


def read_counts(table: DataTable, names: Sequence[str]) -> Floats:
    """The counts in some columns, with axes (rows, columns)."""
    columns = [table[name].checked(labels=False) for name in names]
    counts = np.column_stack([column.numbers for column in columns])
    whole = (counts >= 0) & (counts < np.inf) & (counts == np.round(counts))
    for row, at in np.argwhere(~whole)[:1]:
        found = "nothing" if np.isnan(counts[row, at]) else write_cell(float(counts[row, at]))
        raise InputError(
            f"{table.source}: data row {row + 1:,} of {columns[at].name} has {found}, "
            "but a count is a whole number from 0"
        )
    if not 0 < counts.sum() <= MAX_CASES:
        kind = TooLarge if counts.any() else InputError
        raise kind(f"{table.source}: the counts must add up to between 1 and {MAX_CASES:,}")
    return counts


def is_derived(column: Column, counts: Floats) -> bool:
    """Whether a column restates each row's counts, as their sum or as a rate."""
    if not column.numeric or column.distinct < 3:
        return False
    totals = counts.sum(axis=1)
    rows = (totals > 0) & ~column.missing
    if rows.sum() < 3:
        return False
    numbers, totals = column.numbers[rows], totals[rows]
    shares = [totals / counts.sum(), *(counts[rows].T / totals if counts.shape[1] > 1 else ())]
    return np.array_equal(numbers, totals) or any(
        np.abs(numbers / scale - share).max() <= min(0.0051, np.ptp(share) / 10)
        for share in shares
        for scale in (1, 100)
    )


def stack_outcomes(table: DataTable, name: str, outcomes: Sequence[str]) -> DataTable:
    """Each row once for each outcome, which a new last column ``name`` tells apart."""
    longer = table.take(np.repeat(np.arange(len(table)), len(outcomes)))
    column = Column(name, np.tile(np.arange(len(outcomes)), len(table)), tuple(outcomes))
    return replace(longer, columns=(*longer.columns, column))


def merge_equal_rows(table: DataTable, counts: Floats) -> tuple[Ints | None, Floats]:
    """One row of each kind, in order, with the kind's count; if that is likely to save work."""
    columns = table.columns
    if not all(column.coded for column in columns):
        return None, counts
    if sum(math.log2(max(column.distinct, 1)) for column in columns) > 40:
        return None, counts
    groups = combinations(columns, len(table))
    examples = np.zeros(groups.max() + 1, np.int64)
    examples[groups] = np.arange(len(groups))
    return examples, np.bincount(groups, counts).astype(float)


def combinations(columns: Sequence[Column], rows: int) -> Ints:
    """For each row, a number for its combination of values in some columns."""
    codes = [column.codes + 1 for column in columns]
    return combine(codes, [column.distinct + 1 for column in columns], rows)[0]


def _could_count(column: Column) -> bool:
    if not column.numeric:
        return False
    numbers = np.asarray(column.cells if column.values is None else column.values)
    numbers = numbers[np.isfinite(numbers)]
    return bool(len(numbers) and numbers.min() >= 0 and numbers.max() > 1 and is_whole(numbers))


def _lists_each_once(columns: Sequence[Column]) -> bool:
    """Whether no combination of values repeats, although among separate cases some would."""
    if not columns:
        return False
    rows = len(columns[0].cells)
    log_combinations = sum(math.log(max(column.distinct, 1)) for column in columns)
    covers = log_combinations <= math.log(2 * rows)
    if rows < 4 or not (covers or log_combinations <= math.log(rows**2 / 16)):
        return False
    return int(combinations(columns, rows).max()) + 1 == rows
