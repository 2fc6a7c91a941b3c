"""A study: the rows that count, the role of each column, and the problems that they pose."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from causaltourney.analysis.advice.codes import holds_codes
from causaltourney.analysis.advice.levers import Lever
from causaltourney.analysis.advice.outcomes import Outcome, values_of
from causaltourney.analysis.advice.request import Request
from causaltourney.arrays import Array, Bools, Floats
from causaltourney.formats.tables import Column, DataTable
from causaltourney.learning.doubly_robust.covariates import FEW_NUMBERS, Covariate, bounded
from causaltourney.learning.doubly_robust.estimates import Estimates, Mean
from causaltourney.learning.doubly_robust.means import as_successes
from causaltourney.learning.doubly_robust.problems import covariate_of, doubly_robust_means
from causaltourney.learning.doubly_robust.rows import Design, Rows
from causaltourney.model.actions import Action
from causaltourney.model.variables import MAX_STATES, NUMERIC, Variable
from causaltourney.problems.data import Data
from causaltourney.problems.knowledge import Knowledge
from causaltourney.problems.problem import Problem

SEVERAL = "(the goal)"
"""The name of the column of utilities, where a goal reads several."""


@dataclass(frozen=True, eq=False)
class Study:
    """The columns in use, whose rows each stand for ``counts`` cases, and the question.

    ``target`` is the column that stands for the goal in a graph. ``set_aside`` gives the reason for
    each column left out. ``experiment`` names the variable that was set in each row, and is missing
    where none was. ``among`` says in words whom the answer is for, and ``subgroup`` names the
    columns by which rows were left out. Only the ``kept`` rows count, if any are marked.
    """

    table: DataTable
    counts: Floats
    design: Design
    request: Request
    outcome: Outcome
    target: str
    levers: Mapping[str, Lever]
    baseline: str | None
    before: tuple[str, ...]
    after: tuple[str, ...]
    unclassified: tuple[str, ...]
    set_aside: Mapping[str, str]
    experiment: Column | None
    among: str | None
    subgroup: tuple[str, ...]
    rows_read: int
    seed: int = 0
    kept: Bools | None = None
    _covariates: dict[str, Covariate] = field(default_factory=dict)
    _codes: dict[str, bool] = field(default_factory=dict)

    def ask(
        self,
        rows: Rows,
        actions: Sequence[Action],
        before: Sequence[str] | None,
        randomized: bool = False,
        outcome: Outcome | None = None,
        lever: tuple[Variable, Floats] | None = None,
    ) -> list[Mean]:
        """What ``doubly-robust`` makes of some actions on one lever, given some rows.

        The problem's knowledge is that some columns come ``before`` the lever or, for None, that
        the lever comes too late to matter. Another ``outcome`` or ``lever`` may stand in.
        """
        outcome, (variable, values) = (
            outcome or self.outcome,
            lever or self.variable(actions[0].variable),
        )
        if not len(rows.numbers):
            return [Mean.unknown(0)] * len(actions)
        columns = dict(map(self.variable, (n for n in before or () if n not in outcome.columns)))
        columns |= {variable: values} | {v: outcome.columns[v.name] for v in outcome.variables}
        cells = np.empty((len(columns), len(rows.numbers)))
        for own, column in zip(cells, columns.values(), strict=True):
            column.take(rows.numbers, out=own, mode="clip")
        data = Data.from_rows(list(columns), cells.T, weights=rows.counts)
        del cells, columns
        ranks = np.array([0 if name in (before or ()) else 2 for name in data.names])
        ranks[data.axis(variable.name)] = 3 if before is None else 1
        knowledge = Knowledge.from_ranks(data.names, outcome.goal.variables, ranks)
        seeds = np.array([self.seed % 2**64], np.uint64)
        weights = None if self.design.weights is None else self.design.weights[rows.numbers]
        codes = [name for name in before or () if self.holds_codes(name)]
        design = Design(weights, rows.clusters, rows.targeted, rows.numbers, randomized, codes)
        return doubly_robust_means(
            Problem(data, outcome.goal, actions, knowledge, seeds=seeds), design
        )

    def variable(self, name: str) -> tuple[Variable, Floats]:
        """A column as a variable, with its values. Too many labels for states become codes."""
        column = self.table[name]
        if name in self.levers:
            variable = self.levers[name].variable
        elif not column.coded or column.distinct >= MAX_STATES:
            variable = Variable(name, NUMERIC)
        elif column.numeric and column.values is not None:
            plain = np.isfinite(column.values).all() and np.diff(column.values).all()
            variable = Variable(
                name, tuple(map(repr, column.values.tolist())) if plain else NUMERIC
            )
        else:  # The mark keeps labels from being read as numbers.
            variable = Variable(name, tuple(f"#{label}" for label in column.labels))
        return variable, bounded(values_of(column, variable))

    def covariate(self, name: str) -> Covariate:
        """A column in bins, as it is adjusted for."""
        if name not in self._covariates:
            (variable, values), weights = self.variable(name), self._rows.weights
            self._covariates[name] = covariate_of(variable, values, weights, self.holds_codes(name))
        return self._covariates[name]

    def holds_codes(self, name: str) -> bool:
        """Whether a column's numbers are adjusted for one by one."""
        column = self.table[name]
        if not column.numeric:
            return column.distinct >= MAX_STATES
        if name in (*self.outcome.columns, *self.levers, *self.request.numbers):
            return False
        if name not in self._codes:
            rows = self.independent(self._rows)
            few = column.coded and column.distinct <= FEW_NUMBERS
            self._codes[name] = not few and holds_codes(
                column, rows.numbers, self._classes, rows.counts
            )
        return self._codes[name]

    def complete(self, names: Sequence[str]) -> Bools:
        """The rows that have a value in all of some columns."""
        gaps = [np.zeros(len(self.counts), bool), *(self.table[name].missing for name in names)]
        return np.asarray(~np.any(gaps, axis=0))

    def under(self, name: str | None) -> Bools:
        """The rows in which one variable was set, or for None those merely observed."""
        if self.experiment is None or (name is not None and name not in self.experiment.labels):
            rows = np.full(len(self.counts), name is None)
        else:
            rows = self.experiment.codes == (
                -1 if name is None else self.experiment.labels.index(name)
            )
        return np.asarray(rows if self.kept is None else rows & self.kept)

    def rows(self, lever: str | None) -> Rows:
        """All rows, with a column's ``classes`` as their arms; for None, all are in arm 0."""
        if lever is None:
            return self._rows
        return replace(self._rows, arms=np.where(self._rows.arms == 0, self.classes(lever), -1))

    def classes(self, name: str) -> Array:
        """Each row's state or, for numbers that are no states, the half that it is in."""
        column = self.table[name]
        dosed = self.levers[name].variable.numeric if name in self.levers else column.distinct > 2
        return halves(column.numbers, self.counts) if dosed else column.codes

    def independent(self, rows: Rows) -> Rows:
        """Some rows that are independent: one case of each cluster."""
        if rows.clusters is None:
            return rows
        order = np.random.default_rng(0).permutation(len(rows.clusters))
        ones = rows.take(np.sort(order[np.unique(rows.clusters[order], return_index=True)[1]]))
        return replace(ones, counts=np.ones(len(ones.counts)), clusters=None)

    def in_units(self, shares: Estimates, actions: Sequence[Action]) -> Estimates:
        """Estimates of the rows' success as those of the actions' utility, less their costs."""
        _, origin, unit = self._successes
        return shares.scaled(origin - self.outcome.goal.costs(actions), unit)

    @cached_property
    def utilities(self) -> Floats:
        """What each row's outcome is worth; NaN where it is missing."""
        return self.outcome.utilities

    @cached_property
    def _successes(self) -> tuple[Floats, float, float]:
        return as_successes(self.utilities, ~np.isnan(self.utilities))

    @cached_property
    def _rows(self) -> Rows:
        unknown = np.isnan(self.utilities).astype(np.int8)
        return Rows.of(self.counts, self._successes[0], -unknown, self.design)

    @cached_property
    def _classes(self) -> list[Array]:
        """The outcome's half in each row, and each lever's class."""
        return [halves(self.utilities, self.counts), *map(self.classes, self.levers)]


def halves(numbers: Floats, counts: Floats) -> Array:
    """1 in the upper half, 0 in the lower, and -1 where missing. Equal numbers stay together."""
    known = ~np.isnan(numbers)
    some = np.flatnonzero(known)[:: 1 + len(numbers) // 50_000]
    middle = np.quantile(numbers[some], 0.5, weights=counts[some], method="inverted_cdf")
    upper = numbers > middle if middle < numbers[known].max() else numbers >= middle
    return np.where(known, upper, -1).astype(np.int8)
