"""The data that a strategy sees."""

import math
from collections.abc import Container, Iterable, Sequence
from functools import reduce
from typing import Any

import numpy as np

from causaltourney.arrays import Array, Bools, Floats, Ints, Selection, read_only
from causaltourney.display import shown
from causaltourney.errors import Declined, InputError, unknown
from causaltourney.model.actions import Action
from causaltourney.model.variables import Variable
from causaltourney.problems.meter import Meter
from causaltourney.problems.moments import Scatter
from causaltourney.problems.records import (
    OBSERVED,
    Axes,
    Counted,
    Listed,
    Ordered,
    Patterns,
    Record,
)

_SHARED_CELLS = 256


@shown("variables", "samples", "trials", prints=False)
class Data:
    """One data set, or one for each trial of a batch, in which case arrays gain a leading axis.

    Rows were either observed or recorded under one of ``actions``. All arrays are read-only.
    What has a meaning only for discrete variables declines the cell if it meets a numeric one.
    """

    __slots__ = (
        "_axes",
        "_index",
        "_meter",
        "_metered",
        "_records",
        "_shares",
        "_sizes",
        "_touching",
        "actions",
        "incomplete",
        "numeric",
        "variables",
    )

    def __init__(
        self,
        variables: Sequence[Variable],
        records: Sequence[Record],
        actions: Sequence[Action] = (),
    ) -> None:
        self.variables, self.actions = tuple(variables), tuple(actions)
        self._records = tuple(records)
        self._sizes = tuple(variable.size for variable in variables)
        self.numeric = tuple(variable.name for variable in variables if variable.numeric)
        """The names of the numeric variables."""
        held = zip(variables, records[0].sizes, strict=True)
        self.incomplete = tuple(variable.name for variable, size in held if size > variable.size)
        """The names of the variables whose values may be missing."""
        self._index: int | None = None
        self._meter: Meter | None = None
        self._metered = np.arange(records[0].trials)  # The meter's number for each trial.
        self._axes = {variable.name: axis for axis, variable in enumerate(variables)}
        self._touching = _touching(self.actions, self._axes)
        # Counting a small table for the whole batch costs little more than for one trial.
        self._shares = isinstance(records[-1], Counted) and math.prod(self._sizes) <= _SHARED_CELLS

    @classmethod
    def from_rows(
        cls,
        variables: Sequence[Variable],
        rows: np.typing.ArrayLike,
        *,
        weights: np.typing.ArrayLike = 1,
        taken: np.typing.ArrayLike = OBSERVED,
        actions: Sequence[Action] = (),
        incomplete: Container[str] = (),
    ) -> Data:
        """Data from state indices and numbers, with axes (samples, variables) after any trials.

        ``weights`` says how often each row occurred, and ``taken`` which of ``actions`` produced
        it, with -1 for an observation. NaN is a missing value. ``incomplete`` names variables that
        could have had some, even if they have none.
        """
        states = np.asarray(rows)
        if states.ndim not in (2, 3) or states.shape[-1] != len(variables):
            raise InputError(f"rows need one column for each of the {len(variables)} variables")
        batch = states if states.ndim == 3 else states[None]
        listed = Listed.of(variables, batch, incomplete, np.asarray(weights), np.asarray(taken))
        data = cls(variables, [listed], actions)
        return data if states.ndim == 3 else data.trial(0)

    @property
    def names(self) -> tuple[str, ...]:
        """The variables' names, in the order of the columns."""
        return tuple(self._axes)

    @property
    def sizes(self) -> tuple[int, ...]:
        """The number of states of each variable."""
        self._check_discrete(self.numeric)
        return self._sizes

    @property
    def recorded_sizes(self) -> tuple[int, ...]:
        """The same, with one more state, the last, where values may be missing."""
        self._check_discrete(self.numeric)
        return self._records[0].sizes

    @property
    def batched(self) -> bool:
        """Whether arrays have a leading trial axis."""
        return self._index is None

    @property
    def trials(self) -> int:
        """The number of data sets."""
        return self._records[0].trials if self._index is None else 1

    @property
    def samples(self) -> int:
        """The number of rows; in a batch, that of the largest data set."""
        return int(np.max(self.counts()))

    def axis(self, variable: str) -> int:
        """The position of a variable among the columns."""
        if variable not in self._axes:
            raise unknown("variable", str(variable), self._axes)
        return self._axes[variable]

    def counts(self, *variables: str) -> Ints:
        """How often each combination of states occurs, with one axis per variable.

        All counts are of the rows that are complete in the variables asked for.
        """
        return self._count(variables, ())

    def family_counts(self, child: str, parents: Sequence[str]) -> Ints:
        """Counts with axes (*parents, child), from the rows that show the child's own mechanism."""
        return self._count((*parents, child), self._touching.get(child, ()))

    def counts_under(self, action: Action | None, *variables: str) -> Ints:
        """Counts from the rows recorded under one action, or from the observed rows for None."""
        return self._count(variables, self._all_but(action))

    def moments(self, *variables: str) -> Scatter:
        """The means and sums of products of some variables, in the rows complete in them.

        A discrete variable counts as the index of its state.
        """
        return self._scatter(variables, ())

    def family_moments(self, child: str, parents: Sequence[str]) -> Scatter:
        """Like ``family_counts``, for the moments of (*parents, child)."""
        return self._scatter((*parents, child), self._touching.get(child, ()))

    def moments_under(self, action: Action | None, *variables: str) -> Scatter:
        """Like ``counts_under``, for moments."""
        return self._scatter(variables, self._all_but(action))

    @property
    def rows(self) -> Ints:
        """State indices with axes (samples, variables), in the order of recording.

        Asking for them declines a cell with missing values; see ``column``. Where the data sets
        of a batch differ in length, see ``sequence``.
        """
        self._check_discrete(self.numeric)
        if self.incomplete:
            raise Declined(f"needs whole rows, and values of {self.incomplete[0]} may be missing")
        return read_only(self._in_order(self.names, np.int64))

    @property
    def values(self) -> Floats:
        """Numbers and state indices with axes (samples, variables), in order; NaN where missing."""
        return read_only(self._in_order(self.names))

    def measurements(self, *variables: str, ordered: bool = True) -> Patterns:
        """Like ``sequence``, or ``patterns`` if not ``ordered``, for any variables, as floats with
        NaN for a missing value."""
        if self._meter:
            self._meter.note_rows(self._own_trials)
        axes = tuple(map(self.axis, variables))
        parts = (r.sequence() if ordered else r.patterns() for r in self.as_batch()._records)
        return Patterns.join([self._floats(part, axes) for part in parts])

    def column(self, variable: str) -> Floats:
        """One variable's ``values``, with axes (samples)."""
        return read_only(self._in_order([variable])[..., 0])

    @property
    def missing(self) -> Bools:
        """Which values are missing, with axes (samples, variables)."""
        return read_only(np.isnan(self.values))

    def sequence(self, incomplete: bool = False) -> Patterns:
        """The rows in order, each with its action. Always has a trial axis.

        A row that lacks a value has the weight zero. With ``incomplete`` it is kept, and the
        value is the variable's number of states.
        """
        self._check_discrete(self.numeric)
        if self._meter:
            self._meter.note_rows(self._own_trials)
        return self._joined([record.sequence() for record in self.as_batch()._records], incomplete)

    def patterns(self, incomplete: bool = False) -> Patterns:
        """Like ``sequence``, in any order, and with equal rows merged where that is cheap."""
        self._check_discrete(self.numeric)
        if self._meter:
            self._meter.note_table(tuple(range(len(self.variables))), self._own_trials)
        return self._joined([record.patterns() for record in self.as_batch()._records], incomplete)

    def natural(self) -> Bools:
        """Whether a variable kept its own mechanism, with axes (actions + 1, variables).

        Index it with ``Patterns.taken``: its last row is for observations.
        """
        natural = np.ones((len(self.actions) + 1, len(self.variables)), dtype=bool)
        for axis, name in enumerate(self._axes):
            natural[list(self._touching.get(name, ())), axis] = False
        return natural

    def to_pandas(self) -> Any:
        """One data set as a pandas frame. Discrete columns are categorical, with their labels."""
        import pandas as pd

        if self.batched:
            raise InputError("to_pandas needs one data set; use data.trial(index)")
        frame = {}
        for variable, column in zip(self.variables, self.values.T, strict=True):
            if not variable.numeric:
                codes = np.nan_to_num(column, nan=-1).astype(np.int64)
                column = pd.Categorical.from_codes(codes, variable.states)
            frame[variable.name] = column
        return pd.DataFrame(frame)

    def trial(self, index: int) -> Data:
        """One data set of a batch, without the trial axis."""
        if self._shares or self._records[0].trials == 1:
            return self._view(index)
        return self.take(slice(index, index + 1))._view(0)

    def take(self, trials: Selection) -> Data:
        """Some data sets of a batch."""
        view = self._view(None)
        view._records = tuple(record.take(trials) for record in self._records)
        view._metered = self._metered[trials]
        return view

    def metered(self, meter: Meter) -> Data:
        """This batch, telling ``meter`` what is read of its observed rows."""
        view = self._view(None)
        view._meter, view._metered = meter, meter.all_trials
        return view

    def as_batch(self) -> Data:
        """This data with a trial axis: a batch of one if it had none."""
        if self._index is None:
            return self
        if self._records[0].trials == 1:
            return self._view(None)
        return self.take(slice(self._index, self._index + 1))

    def extended(self, rows: Patterns, actions: Sequence[Action]) -> Data:
        """This data followed by rows that were recorded under ``actions``."""
        batch = self.as_batch()
        whole = Data(self.variables, [*batch._records, self._listed(rows)], actions)
        whole._meter, whole._metered = batch._meter, batch._metered
        return whole if self.batched else whole.trial(0)

    def latest(self, count: int) -> Data:
        """Only the last ``count`` rows of each data set."""
        rows = Patterns.join([record.sequence() for record in self.as_batch()._records])
        recent = rows.weights * (rows.weights[:, ::-1].cumsum(axis=1)[:, ::-1] <= count)
        first = int(recent.any(axis=0).argmax()) if recent.size else 0
        kept = Patterns.of(rows.columns[..., first:], recent[:, first:], rows.taken[:, first:])
        data, batch = self.alike(kept, self.actions), self.as_batch()
        data._meter, data._metered = batch._meter, batch._metered
        return data if self.batched else data.trial(0)

    def alike(self, rows: Patterns, actions: Sequence[Action]) -> Data:
        """Other rows of the same variables, recorded under ``actions``, as a batch."""
        return Data(self.variables, [self._listed(rows)], actions)

    def without_order(self, reason: str) -> Data:
        """These observations as a summary alone. To ask for their rows declines, for a reason."""
        data = Data(self.variables, [self.as_batch()._records[0].without_order(reason)])
        return data if self.batched else data.trial(0)

    def as_recorded(self) -> Data:
        """The data with ``recorded_sizes`` states. Its counts keep every row, so margins agree."""
        view = self._view(self._index)
        view._sizes, view.incomplete = self.recorded_sizes, ()
        return view

    def as_counted(self) -> Data:
        """These observations, held as a table of counts that remembers their order."""
        data = Data(self.variables, [Ordered(self.as_batch()._records[0])])
        return data if self.batched else data.trial(0)

    def _listed(self, rows: Patterns) -> Listed:
        return Listed(self._records[0].sizes, rows)

    def _in_order(self, variables: Sequence[str], kind: type = float) -> Array:
        """Values with axes (samples, variables) after any trial axis; NaN where missing."""
        rows = self.measurements(*variables) if kind is float else self.sequence()
        if self.batched and not rows.weights.all():
            raise InputError("the trials have different numbers of rows; use data.sequence()")
        values: Array = rows.columns.swapaxes(1, 2).astype(kind, copy=False)
        return values if self.batched else values[0][rows.weights[0] > 0]

    def _floats(self, rows: Patterns, axes: Axes) -> Patterns:
        whole = axes == tuple(range(len(self.variables)))
        columns = (rows.columns if whole else rows.columns[:, list(axes)]).astype(float, copy=False)
        if self.incomplete and not self.numeric:
            columns[columns == np.array(self._sizes)[list(axes), None]] = np.nan
        return Patterns.of(columns, rows.weights, rows.taken)

    def _scatter(self, variables: Sequence[str], without: Axes) -> Scatter:
        axes = tuple(map(self.axis, variables))
        if self._meter and OBSERVED not in without:
            self._meter.note_table(axes, self._own_trials)
        parts = (self._scatter_of(record, axes, without) for record in self._records)
        total = Scatter(*map(read_only, reduce(Scatter.pooled, parts)))
        return total if self._index is None else Scatter(*(part[self._index] for part in total))

    def _scatter_of(self, record: Record, axes: Axes, without: Axes) -> Scatter:
        """Where no value is missing, the moments of all variables serve every request."""
        if record.observed_only() and OBSERVED in without:
            return Scatter(*(0 * part for part in self._scatter_of(record, axes, ())))
        held = axes if self.incomplete else tuple(range(len(self.variables)))
        key = held, () if record.observed_only() else without
        if key not in record.scatters:
            rows = self._floats(record.patterns(), held)
            weights = rows.weights * ~np.isin(rows.taken, without) if without else rows.weights
            record.scatters[key] = Scatter.of(rows.columns, weights)
        found: Scatter = record.scatters[key]
        return found if held == axes else found.among(axes)

    def _all_but(self, action: Action | None) -> Axes:
        wanted = OBSERVED if action is None else self.actions.index(action)
        return tuple(index for index in range(OBSERVED, len(self.actions)) if index != wanted)

    def _check_discrete(self, numeric: Sequence[str]) -> None:
        if numeric:
            raise Declined(f"needs discrete variables, and {numeric[0]} is numeric")

    def _joined(self, parts: Sequence[Patterns], incomplete: bool) -> Patterns:
        rows = Patterns.join(parts)
        if incomplete or not self.incomplete:
            return rows
        complete = (rows.columns < np.array(self.sizes)[:, None]).min(axis=1)
        return Patterns.of(rows.columns * complete[:, None], rows.weights * complete, rows.taken)

    @property
    def _own_trials(self) -> Ints:
        return self._metered if self._index is None else self._metered[self._index]

    def _view(self, index: int | None) -> Data:
        view = object.__new__(Data)
        view.variables, view.actions, view._axes = self.variables, self.actions, self._axes
        view._records, view._index, view._shares = self._records, index, self._shares
        view._touching, view._meter, view._metered = self._touching, self._meter, self._metered
        view._sizes, view.incomplete, view.numeric = self._sizes, self.incomplete, self.numeric
        return view

    def _count(self, variables: Sequence[str], without: Axes) -> Ints:
        axes = tuple([self.axis(variable) for variable in variables])
        if len(set(axes)) < len(axes):
            raise InputError(f"counts({', '.join(variables)}) names a variable twice")
        if self.numeric:
            self._check_discrete([name for name in variables if name in self.numeric])
        counts = self._records[0].counts(axes, without)
        if self._meter and OBSERVED not in without:
            self._meter.note_table(axes, self._own_trials)
        for record in self._records[1:]:
            counts = read_only(counts + record.counts(axes, without))
        if self.incomplete:
            counts = counts[:, *(slice(self._sizes[axis]) for axis in axes)]
        return counts[...] if self._index is None else counts[self._index]


def _touching(actions: Sequence[Action], names: Iterable[str]) -> dict[str, Axes]:
    """For each variable, the actions that set it, or may have."""
    touching: dict[str, Axes] = {}
    for index, action in enumerate(actions):
        for name in names if action.uncertain else (s.variable for s in action.settings):
            touching[name] = (*touching.get(name, ()), index)
    return touching
