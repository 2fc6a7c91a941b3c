"""The ways in which a batch of data sets is held: as counts, or as rows."""

import math
from abc import ABC, abstractmethod
from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from causaltourney.arrays import (
    Array,
    Columns,
    Ints,
    Seeds,
    Selection,
    read_only,
    trials_first,
    trials_last,
)
from causaltourney.errors import Declined, InputError, TooLarge
from causaltourney.model.variables import MAX_STATES, Variable

OBSERVED = -1
"""In place of an action's index, for a row that was merely observed."""
MAX_COUNTS = 2**26
"""The most cells that one request for counts may have, over all trials."""
MAX_ROW_VALUES = 2**28
"""The most values, rows times variables, in a data set that is listed as rows."""
_CACHE_CELLS = 2**24
_BATCH_VALUES = 2**25

Axes = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Patterns:
    """Weighted rows, for compiled loops. Rows of weight zero are padding.

    ``columns`` has axes (trials, variables, rows). ``weights``, and ``taken``, the index of the
    action behind each row or ``OBSERVED``, have axes (trials, rows). Columns are bytes if
    all variables are discrete, and otherwise floats, in which NaN is a missing value.
    """

    columns: Array
    weights: Ints
    taken: Ints

    @classmethod
    def of(cls, columns: Array, weights: Ints | int = 1, taken: Ints | int = OBSERVED) -> Patterns:
        """Rows whose weights and actions are broadcast to fit."""
        shape = (len(columns), columns.shape[-1])
        spread = (np.broadcast_to(np.asarray(part, np.int64), shape) for part in (weights, taken))
        return cls(read_only(columns), *spread)

    @classmethod
    def join(cls, parts: Sequence[Patterns]) -> Patterns:
        """The rows of all parts, one after the other."""
        if len(parts) == 1:
            return parts[0]
        fields = zip(*((part.columns, part.weights, part.taken) for part in parts), strict=True)
        return cls.of(*(np.concatenate(arrays, axis=-1) for arrays in fields))


class Record(ABC):
    """One data set for each trial of a batch. Counts are kept for the next request."""

    def __init__(self, sizes: tuple[int, ...], trials: int) -> None:
        self.sizes, self.trials = sizes, trials
        self._counts: dict[tuple[Axes, Axes], Ints] = {}
        self._cached_cells = 0
        self.scatters: dict[tuple[Axes, Axes], Any] = {}
        """The moments that have been asked for, like the counts."""

    def counts(self, axes: Axes, without: Axes = ()) -> Ints:
        """Counts with axes (trials, *axes), leaving out rows under the actions in ``without``."""
        if (known := self._counts.get((axes, without))) is not None:
            return known
        cells = self.trials * math.prod([self.sizes[axis] for axis in axes])
        if cells > MAX_COUNTS:
            raise TooLarge(f"counts over {len(axes)} variables need over {MAX_COUNTS:,} cells")
        counts = read_only(self._count(axes, without))
        if self._cached_cells + cells <= _CACHE_CELLS:
            self._cached_cells += cells
            self._counts[axes, without] = counts
        return counts

    @abstractmethod
    def _count(self, axes: Axes, without: Axes) -> Ints: ...

    @abstractmethod
    def take(self, trials: Selection) -> Record:
        """Some of the trials."""

    def without_order(self, reason: str) -> Record:
        """The same observations, whose rows cannot be asked for."""
        return Unordered(self.counts(tuple(range(len(self.sizes)))), reason)

    def observed_only(self) -> bool:
        """Whether it is known that no row comes from an action."""
        return False

    @abstractmethod
    def patterns(self) -> Patterns:
        """The data as few weighted rows as come cheaply."""

    @abstractmethod
    def sequence(self) -> Patterns:
        """The rows in the order in which they were recorded, each of weight one or zero."""


class Counted(Record):
    """Observations as a table with axes (trials, *variables). Rows are a shuffle by ``seeds``."""

    def __init__(self, table: Ints, seeds: Seeds) -> None:
        super().__init__(table.shape[1:], len(table))
        self._seeds = seeds
        self._margins = {tuple(range(table.ndim - 1)): np.ascontiguousarray(trials_last(table))}
        self._table = trials_first(next(iter(self._margins.values())))

    def _count(self, axes: Axes, without: Axes) -> Ints:
        ordered = tuple(sorted(axes))
        counts = self._margin(ordered).transpose(-1, *map(ordered.index, axes))
        return np.zeros_like(counts) if OBSERVED in without else counts

    def _margin(self, axes: Axes) -> Ints:
        """Counts with axes (*axes, trials), summed from the smallest table that has those axes."""
        if axes in self._margins:
            return self._margins[axes]
        wanted = set(axes)
        source = min((held for held in self._margins if wanted.issubset(held)), key=len)
        if axes and len(source) > len(axes) + 3:
            # Go by way of half of the variables, whose table the next requests can share.
            middle = len(source) // 2
            inner = min(map(source.index, axes), key=lambda at: abs(at + 0.5 - middle))
            halfway = tuple(
                sorted({*axes, *(source[:middle] if inner < middle else source[middle:])})
            )
            source = halfway if len(halfway) > len(axes) else source
        summed = tuple(at for at, axis in enumerate(source) if axis not in wanted)
        margin: Ints = self._margin(source).sum(axis=summed)
        if self._cached_cells + margin.size <= _CACHE_CELLS:
            self._cached_cells += margin.size
            self._margins[axes] = margin
        return margin

    def take(self, trials: Selection) -> Counted:
        return Counted(self._table[trials], self._seeds[trials])

    def patterns(self) -> Patterns:
        return self._patterns

    def sequence(self) -> Patterns:
        return self._sequence

    @cached_property
    def _patterns(self) -> Patterns:
        flat = self._table.reshape(self.trials, -1)
        most = int(np.count_nonzero(flat, axis=1).max())
        cells = np.argsort(flat == 0, axis=1, kind="stable")[:, :most]
        return Patterns.of(self._decode(cells), np.take_along_axis(flat, cells, axis=1))

    @cached_property
    def _sequence(self) -> Patterns:
        from causaltourney.kernels.counting import shuffled

        flat = np.array(self._table.reshape(self.trials, -1), order="C")
        samples = int(flat[0].sum())
        check_batch(self.trials, samples * len(self.sizes))
        return Patterns.of(self._decode(shuffled(flat, np.array(self._seeds), samples)))

    def _decode(self, cells: Ints) -> Columns:
        states = np.indices(self.sizes, np.uint8).reshape(len(self.sizes), -1)
        return np.stack([column[cells] for column in states], axis=1)


class Unordered(Counted):
    """Counts of too many rows to list. Asking for the rows declines, for a ``reason``."""

    def __init__(self, table: Ints, reason: str) -> None:
        super().__init__(table, np.zeros(len(table), np.uint64))
        self._reason = reason

    def take(self, trials: Selection) -> Unordered:
        return Unordered(self._table[trials], self._reason)

    def sequence(self) -> Patterns:
        raise Declined(self._reason)


class Ordered(Counted):
    """The counts of some ``rows``, whose order is known."""

    def __init__(self, rows: Record) -> None:
        table = rows.counts(tuple(range(len(rows.sizes))))
        super().__init__(table, np.zeros(len(table), np.uint64))
        self._rows = rows

    def take(self, trials: Selection) -> Ordered:
        return Ordered(self._rows.take(trials))

    def sequence(self) -> Patterns:
        return self._rows.sequence()


class Listed(Record):
    """Rows as they were recorded, observed or under actions."""

    def __init__(self, sizes: tuple[int, ...], rows: Patterns) -> None:
        super().__init__(sizes, len(rows.columns))
        self._rows = rows

    @classmethod
    def of(
        cls,
        variables: Sequence[Variable],
        rows: Array,
        incomplete: Container[str] = (),
        weights: Ints | int = 1,
        taken: Ints | int = OBSERVED,
    ) -> Listed:
        """The record of values with axes (trials, rows, variables), NaN where missing."""
        numeric = any(variable.numeric for variable in variables)
        shape, sizes = (len(rows), len(variables), rows.shape[1]), []
        columns = np.empty(shape, float if numeric else np.uint8)
        for axis, variable in enumerate(variables):
            column = rows[..., axis]
            missing = column != column
            sizes.append(recorded_size(variable, variable.name in incomplete or missing.any()))
            if variable.numeric:
                if np.isinf(column).any():
                    raise InputError(f"{variable.name} has an infinite value")
            elif not (missing | np.isin(column, np.arange(variable.size))).all():
                raise InputError(f"{variable.name} needs state indices below {variable.size}")
            coded = missing.any() and not numeric
            columns[:, axis] = np.where(missing, variable.size, column) if coded else column
        return cls(tuple(sizes), Patterns.of(columns, weights, taken))

    def _count(self, axes: Axes, without: Axes) -> Ints:
        from causaltourney.kernels.counting import tally

        weights, shape = self._rows.weights, [self.sizes[axis] for axis in axes]
        if without:
            weights = weights * ~np.isin(self._rows.taken, without)
        picked = np.array([axes, shape], np.int64)
        if not any(weights.strides) and weights[:1, :1].all():
            weights = weights[:1, :1]
        columns = self._rows.columns
        if columns.dtype != np.uint8:
            states, picked[0] = columns[:, list(axes)], range(len(axes))
            columns = np.where(np.isnan(states), picked[1, :, None] - 1, states).astype(np.uint8)
        columns = read_only(np.ascontiguousarray(columns))
        counts = tally(columns, picked, np.array(weights, order="C"), math.prod(shape))
        return counts.reshape(self.trials, *shape)

    def take(self, trials: Selection) -> Listed:
        rows = self._rows
        part = Patterns.of(rows.columns[trials], rows.weights[trials], rows.taken[trials])
        return Listed(self.sizes, part)

    def patterns(self) -> Patterns:
        return self._rows

    def sequence(self) -> Patterns:
        rows = self._rows
        totals = rows.weights.sum(axis=1)
        check_batch(self.trials, int(totals.max()) * len(self.sizes))
        if rows.weights.max(initial=0) <= 1:
            return rows
        order = np.zeros((self.trials, totals.max()), np.int64)
        for trial, weights in enumerate(rows.weights):
            order[trial, : totals[trial]] = np.repeat(np.arange(len(weights)), weights)
        return Patterns.of(
            np.take_along_axis(rows.columns, order[:, None], axis=2),
            (np.arange(order.shape[1]) < totals[:, None]).astype(np.int64),
            np.take_along_axis(rows.taken, order, axis=1),
        )


def recorded_size(variable: Variable, incomplete: object) -> int:
    """A variable's states in a record: one more if it is ``incomplete``."""
    if variable.size + bool(incomplete) > MAX_STATES:
        most = (
            f"{MAX_STATES - 1} states and missing values" if incomplete else f"{MAX_STATES} states"
        )
        raise TooLarge(f"{variable.name} has more than {most}")
    return variable.size + bool(incomplete)


def check_batch(trials: int, values: int, bytes_each: int = 1) -> None:
    """Refuse to list too many ``values`` for each trial, or for too many trials at once."""
    if values * bytes_each > MAX_ROW_VALUES:
        raise TooLarge(f"{values:,} values are too many to list as rows; use counts")
    if trials > 1 and trials * values > _BATCH_VALUES:
        raise TooLarge(f"the rows of {trials} trials are too many at once; take fewer trials")
