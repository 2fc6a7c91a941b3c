"""Sampling weights, and clusters: those that the user names, and those that the table shows."""

import math
from collections.abc import Sequence

import numpy as np

from causaltourney.analysis.advice.codes import is_named_like_an_identifier
from causaltourney.arrays import Floats, Ints
from causaltourney.errors import InputError
from causaltourney.formats.tables import Column, DataTable
from causaltourney.formats.tables.spelling import write_cell
from causaltourney.learning.doubly_robust.covariates import is_whole

_FEWEST_CLUSTERS = 4
_FEWEST_UNITS = 10
"""With fewer values, an identifier within which the levers vary is a stratum, such as a site."""
_LEAST_REPEATS = 0.05
"""The share of the rows that must repeat an identifier."""
_CHANCE = 1e-3
"""The most that the chance may be that an unrelated column determines a lever."""
_HEAD = 2_000


def read_weights(table: DataTable, name: str) -> Floats:
    """A column of sampling weights."""
    weights = table[name].checked(labels=False).numbers
    for row in np.flatnonzero(~((weights >= 0) & (weights < np.inf)))[:1]:
        found = "nothing" if np.isnan(weights[row]) else write_cell(float(weights[row]))
        raise InputError(
            f"{table.source}: data row {row + 1:,} of {name} has {found}, "
            "but a weight is a number from 0"
        )
    return weights


def check_clusters(table: DataTable, name: str) -> None:
    """Refuse a column of clusters in which a row has none."""
    for row in np.flatnonzero(table[name].checked().missing)[:1]:
        raise InputError(f"{table.source}: data row {row + 1:,} of {name} names no cluster")


def clusters_of(column: Column) -> Ints:
    """Each row's cluster, numbered from 0. A row without a value is a cluster of its own."""
    return np.unique(_keys(column), return_inverse=True, equal_nan=False)[1]


def find_clusters(candidates: Sequence[Column], levers: Sequence[Column]) -> Column | None:
    """The column, if any, whose repeated values each have one value of a lever throughout.

    Such rows were given the lever together. Of several columns, the coarsest identifier counts.
    """
    found = [c for c in candidates if any(_determines(c, lever) for lever in levers)]
    return min(found, key=lambda c: (not names_units(c), c.distinct), default=None)


def find_repeated_units(candidates: Sequence[Column]) -> Column | None:
    """The coarsest column, if any, whose title says that it names units, and whose values recur."""
    found = [
        column
        for column in candidates
        if is_named_like_an_identifier(column.name)
        if _FEWEST_UNITS <= column.distinct <= (1 - _LEAST_REPEATS) * (~column.missing).sum()
    ]
    return min(found, key=lambda column: column.distinct, default=None)


def names_units(column: Column) -> bool:
    """Whether values name things rather than measure them: by words, title or a running number."""
    if not column.numeric or is_named_like_an_identifier(column.name):
        return True
    numbers = column.numbers[~column.missing]
    return is_whole(numbers) and numbers.min() in (0, 1) and np.ptp(numbers) + 1 == column.distinct


def _keys(column: Column) -> Floats:
    return np.where(column.missing, np.nan, column.cells)


def _determines(column: Column, lever: Column) -> bool:
    for rows in (slice(_HEAD), slice(None)):  # The first rows settle it for nearly all columns.
        keys, values = (_keys(Column(c.name, c.cells[rows], c.spellings)) for c in (column, lever))
        known = ~np.isnan(keys + values)
        order = np.argsort(keys[known], kind="stable")
        keys, values = keys[known][order], values[known][order]
        repeats = keys[1:] == keys[:-1]
        if (repeats & (values[1:] != values[:-1])).any():
            return False
        if not (repeats.any() or column.coded or is_whole(keys)):
            return False
    if repeats.sum() < _LEAST_REPEATS * len(keys) or (~repeats).sum() + 1 < _FEWEST_CLUSTERS:
        return False
    # What merely follows from a lever, such as a dose that is 0 for all controls, is no cluster.
    _, arms, sizes = np.unique(values, return_inverse=True, return_counts=True)
    alone = np.bincount(arms[np.append(True, ~repeats)]) == 1
    if not is_named_like_an_identifier(column.name) and alone.any() and len(sizes) <= 20:
        return False
    agreeing = float(((sizes / len(values)) ** 2).sum())
    return bool(repeats.sum() * math.log(agreeing) < math.log(_CHANCE))
