"""Every action's effect under the ways of reading the columns whose role is not given.

A reading takes some open columns to precede the lever, and adjusts for them. The first takes none.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from causaltourney.analysis.advice.instrument import Instrument, complier_means
from causaltourney.analysis.advice.routes import Contradiction, Method, Route
from causaltourney.analysis.advice.study import Study
from causaltourney.arrays import Bools, Ints, ratio
from causaltourney.learning.doubly_robust.estimates import Estimates, Mean
from causaltourney.learning.doubly_robust.rows import Rows
from causaltourney.model.actions import Action

_ALL_SUBSETS = 3
_MOST_OPEN = 30
_MOST_ESTIMATES = 1_500
_WORK = 2_500_000
"""The rows that the estimates of all further readings may use. Past that, they share a sample."""


@dataclass(frozen=True)
class Reading:
    """A route, and the open columns that it also adjusts for, the most telling first."""

    route: Route
    added: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Fitted:
    """A reading's ``estimates``, the ``rows`` that they come from, and the estimator's ``means``
    behind them, if it was asked: under the route's actions, or under the instrument's values."""

    estimates: Estimates
    rows: Rows
    means: Sequence[Mean] = ()
    instrument: Instrument | None = None


@dataclass(frozen=True, eq=False)
class Evidence:
    """One estimate for each action under each reading of its route, and the first readings' fits.

    For each estimate, ``action`` is a position in ``actions``, and ``reading`` in ``readings``.
    """

    actions: list[tuple[Route, Action]]
    readings: list[Reading]
    estimates: Estimates
    action: Ints
    reading: Ints
    fits: Mapping[Route, Fitted]

    @cached_property
    def plain(self) -> Ints:
        """For each action, its estimate under the first reading."""
        return np.unique(self.action, return_index=True)[1]

    @cached_property
    def ranking(self) -> list[int]:
        """The actions by falling estimate, and then those without one."""
        estimates, plain = self.estimates, self.plain
        order = np.lexsort((-estimates.value[plain], estimates.unsupported[plain] >= 1))
        return list(map(int, order))

    @cached_property
    def comparable(self) -> Bools:
        """The pairs of estimates that can hold together: two readings of one route cannot."""
        routes = np.array([id(reading.route) for reading in self.readings])[self.reading]
        return np.asarray((routes[:, None] != routes) | (self.reading[:, None] == self.reading))

    @property
    def contradictions(self) -> tuple[Contradiction, ...]:
        """What the rows reject of the graph, over all routes."""
        return tuple(found for one in self.readings for found in one.route.contradictions)


def gather(study: Study, routes: Sequence[Route]) -> Evidence:
    """Estimate everything."""
    actions: list[tuple[Route, Action]] = []
    readings: list[Reading] = []
    parts, action, reading = list[Estimates](), list[int](), list[int]()
    doubtful = sum(len(route.actions) for route in routes if route.open)
    fits = {route: _fit(study, route, route.rows(study), ()) for route in routes}
    for route, fit in fits.items():
        found: dict[tuple[str, ...], Estimates] = {(): fit.estimates}
        if route.open and len(fit.rows.weights):
            found |= _further(study, route, fit, doubtful)
        for added, estimates in found.items():
            parts.append(estimates)
            action += range(len(actions), len(actions) + len(route.actions))
            reading += [len(readings)] * len(route.actions)
            readings.append(Reading(route, added))
        actions += [(route, one) for one in route.actions]
    positions = np.array(action), np.array(reading)
    return Evidence(actions, readings, Estimates.join(parts), *positions, fits)


def _further(
    study: Study, route: Route, plain: Fitted, doubtful: int
) -> dict[tuple[str, ...], Estimates]:
    """The other readings of a route, of which there are ``doubtful`` actions' worth in all."""
    subsets = _subsets(study, route, thinned(plain.rows, 50_000), plain.estimates)
    subsets = subsets[: max(1, _MOST_ESTIMATES // doubtful - 1)]
    sample = thinned(plain.rows, max(10_000, _WORK // (doubtful * len(subsets))))
    found = {added: _fit(study, route, sample, added).estimates for added in subsets}
    if sample is plain.rows:
        return found
    start = _fit(study, route, sample, ()).estimates
    return {added: plain.estimates.moved(start, end) for added, end in found.items()}


def _fit(study: Study, route: Route, rows: Rows, added: tuple[str, ...]) -> Fitted:
    actions, before = route.actions, (*route.columns, *added)
    if not route.method.gives_estimate or not rows.targeted.any():
        return Fitted(study.in_units(Estimates.unknown(len(actions)), actions), rows)
    if route.formula is not None:
        rows = rows.take(study.complete(route.columns)[rows.numbers])
        shares = route.formula(rows, [action.state for action in actions])
        return Fitted(study.in_units(shares, actions), rows)
    if route.instrument:
        estimates, instrument, means = complier_means(
            study, rows, route.instrument, actions, before
        )
        return Fitted(estimates, rows, means, instrument)
    idle, randomized = route.method is Method.NO_EFFECT, route.method is Method.RANDOMIZED
    means = study.ask(rows, actions, None if idle else before, randomized)
    estimates = Estimates.join([mean.estimate for mean in means])
    if not (rows.arms >= 0).any():  # These rows cannot even tell the outcome's range.
        estimates = study.in_units(Estimates.unknown(len(actions)), actions)
    return Fitted(estimates, rows, means)


def thinned(rows: Rows, most: int) -> Rows:
    """About ``most`` rows, as a simple random sample of the cases."""
    if len(rows.weights) <= most:
        return rows
    rng, share = np.random.default_rng(1), most / len(rows.weights)
    if rows.counts.max() == 1:
        return rows.take(rng.random(len(rows.counts)) < share)
    counts = rng.binomial(rows.counts.astype(np.int64), share).astype(float)
    return replace(rows, counts=counts, weights=rows.weights * counts / rows.counts).take(
        counts > 0
    )


def _subsets(study: Study, route: Route, rows: Rows, plain: Estimates) -> list[tuple[str, ...]]:
    """All subsets of a few open columns. Of more: all together, those that would move the lead of
    the best action one way, those that would move it the other way, and the first two alone."""
    best = [1, 0]  # The halves of a dose or of an instrument.
    if not route.instrument and not study.levers[route.lever].variable.numeric:
        best = [route.actions[at].state for at in np.argsort(-plain.value)[:2]]
    confounding = {name: _confounding(study, name, rows, best) for name in route.open}
    ranked = sorted(route.open, key=lambda name: (-confounding[name][1], name))
    ranked = ranked[: int(np.clip(rows.weights.sum() / 30, 8, _MOST_OPEN))]
    if len(ranked) <= _ALL_SUBSETS:
        return [part for size in range(len(ranked), 0, -1) for part in combinations(ranked, size)]
    sides = [[name for name in ranked if (confounding[name][0] > 0) == up] for up in (True, False)]
    parts = (ranked, ranked[:1], *sides, ranked[1:2])
    return list(dict.fromkeys(tuple(part) for part in parts if part))


def _confounding(study: Study, name: str, rows: Rows, best: list[int]) -> tuple[float, float]:
    """Roughly how much of the first arm's lead a column explains, and how much it may matter."""
    covariate = study.covariate(name)
    coarse = covariate.rough
    groups = coarse[covariate.bins[rows.numbers]]
    shape = (max(rows.arms.max(), *best) + 2, coarse.max() + 1)
    cells = np.ravel_multi_index((rows.arms + 1, groups), shape)
    cases, successes = (
        np.bincount(cells, weights, np.prod(shape)).reshape(shape)[1:]
        for weights in (rows.weights, rows.weights * rows.success / (2 * rows.success.std() or 1))
    )
    expected = cases * ratio(successes.sum(axis=1), cases.sum(axis=1), 0)[:, None]
    surplus = ratio((successes - expected).sum(axis=0), cases.sum(axis=0), 0)
    mixes = ratio(cases, cases.sum(axis=1, keepdims=True), 0)
    usual = cases.sum(axis=0) / max(cases.sum(), 1)
    imbalance = mixes[best[0]] - (mixes[best[1]] if len(best) > 1 else usual)
    bias = float(imbalance @ surplus)
    # A column that nearly fixes the lever leaves no overlap, whatever it does to the target.
    return bias, abs(bias) + float(np.abs(imbalance).sum() / 2) ** 4
