"""Effects that no adjustment gives, from a formula of the do-calculus."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np

from causaltourney.analysis.advice.study import Study
from causaltourney.arrays import Floats, Ints
from causaltourney.errors import TooLarge
from causaltourney.learning.doubly_robust.estimates import SKETCH, WIDTH, Estimates
from causaltourney.learning.doubly_robust.rows import Rows
from causaltourney.learning.estimands import Estimand
from causaltourney.learning.identification import Unidentifiable, identify
from causaltourney.model.graphs import Parents, ancestors, project
from causaltourney.model.variables import MAX_STATES, Variable
from causaltourney.problems.data import Data
from causaltourney.problems.records import Counted

MAX_COMBINATIONS = 2**16
_DRAWS = 2_000
_LEAST_DRAWS = 300
_BATCH_CELLS = 2**22
_KNOTS = (0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98)


def find_estimand(
    parents: Parents, hidden: Collection[str], lever: str, target: str
) -> Estimand | None:
    """The formula for the effect of one of the target's ancestors, if there is one."""
    relevant = ancestors(parents, [target])
    nodes = [name for name in parents if name in relevant]
    edges = np.array([[parent in parents[child] for child in nodes] for parent in nodes])
    unseen = np.array([name in hidden for name in nodes])
    observed = [name for name in nodes if name not in hidden]
    try:
        return identify(observed, *project(edges, unseen), target, [lever])
    except Unidentifiable:
        return None


@dataclass(frozen=True, eq=False)
class Formula:
    """An estimand on a study's rows. Its errors come from the posterior of their joint table."""

    study: Study
    estimand: Estimand

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns that it reads, other than the lever and the target."""
        names = dict.fromkeys(name for term in self.estimand.conditionals for name in term.scope)
        return tuple(n for n in names if n not in (*self.estimand.levers, self.estimand.outcome))

    def __call__(self, rows: Rows, states: Sequence[int]) -> Estimates:
        """The mean success under some states of the lever."""
        rows = rows.take(rows.arms >= 0)
        if not len(rows.weights):
            return Estimates.unknown(len(states))
        knots = _knots(rows)
        counts, rng = self._counts(rows, knots), np.random.default_rng(0)
        step = max(1, _BATCH_CELLS // counts.size)
        draws = int(np.clip(step, _LEAST_DRAWS, _DRAWS))
        # Two cases for each setting of the lever, spread over all combinations. They are as likely
        # to succeed as not or, for an amount, to have each value as the rows are.
        usual = counts.reshape(-1, len(knots)).sum(axis=0) if len(knots) > 2 else np.ones(2)
        masses = counts + 2 * counts.shape[-2] / counts.size * usual / usual.mean()
        tables = (
            rng.standard_gamma(masses, (min(step, draws - start), *counts.shape))
            for start in range(0, draws, step)
        )
        values = np.concatenate([self._values(table, states) @ knots for table in tables])
        centre, sketch = values.mean(axis=0), np.zeros((len(states), WIDTH))
        sketch[:, SKETCH - draws : SKETCH] = (values - centre).T / math.sqrt(draws - 1)
        return Estimates.of(self._values(counts[None], states)[0] @ knots, sketch, centre=centre)

    def _counts(self, rows: Rows, knots: Floats) -> Floats:
        """With axes (*columns, lever, knots). Scales are cut as finely as the rows allow. A row is
        shared between the two knots around its success, which keeps the mean."""
        covariates = [self.study.covariate(name) for name in self.columns]
        settings = self.study.table[self.estimand.levers[0]].distinct
        for most in range(int(np.clip(rows.weights.sum() ** (1 / 3), 4, 40)), 3, -1):
            groups = [c.coarse(c.size if c.centres is None else most) for c in covariates]
            shape = (*(int(group.max()) + 1 for group in groups), settings, len(knots))
            if math.prod(shape) <= MAX_COMBINATIONS and max(shape) <= MAX_STATES:
                break
        else:
            raise TooLarge(
                f"the effect of {self.estimand.levers[0]} needs the joint table of "
                f"{', '.join(self.columns)}; the limit is {MAX_COMBINATIONS:,} combinations"
            )
        places = [g[c.bins[rows.numbers]] for g, c in zip(groups, covariates, strict=True)]
        place = np.interp(rows.success, knots, np.arange(len(knots)))
        lower = np.minimum(place.astype(np.int64), len(knots) - 2)
        cells, upper = np.ravel_multi_index((*places, rows.arms, lower), shape), place - lower
        counts = np.bincount(cells, rows.weights * (1 - upper), math.prod(shape))
        counts += np.bincount(cells + 1, rows.weights * upper, len(counts))
        return counts.astype(float).reshape(shape)

    def _values(self, tables: Floats, states: Sequence[int]) -> Floats:
        """With axes (tables, states, knots)."""
        names = (*self.columns, *self.estimand.levers, self.estimand.outcome)
        sizes = zip(names, tables.shape[1:], strict=True)
        variables = [Variable(name, tuple(map(str, range(size)))) for name, size in sizes]
        record = Counted(cast(Ints, tables), np.zeros(len(tables), np.uint64))
        return self.estimand.estimate(Data(variables, [record]))[:, list(states)]


def _knots(rows: Rows) -> Floats:
    """0, 1 and a few of the successes between."""
    inner = np.quantile(rows.success, _KNOTS, weights=rows.counts, method="inverted_cdf")
    return np.union1d([0.0, 1.0], inner)
