"""Every action's effect under the ways of reading the columns whose role is not given.

A reading takes some open columns to precede the lever, and adjusts for them. The first takes none.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from causaltourney.analysis.advice.routes import Contradiction, Method, Route
from causaltourney.analysis.advice.study import Study
from causaltourney.arrays import Ints, ratio
from causaltourney.learning.doubly_robust.adjustment import Rows, adjust
from causaltourney.learning.doubly_robust.estimates import SKETCH, Estimates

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
class Evidence:
    """One estimate for each action under each reading of its route.

    For each estimate, ``action`` is a position in ``actions``, and ``reading`` in ``readings``.
    """

    actions: list[tuple[Route, int]]
    readings: list[Reading]
    estimates: Estimates
    action: Ints
    reading: Ints

    @property
    def plain(self) -> Ints:
        """For each action, its estimate under the first reading."""
        return np.unique(self.action, return_index=True)[1]

    @property
    def contradictions(self) -> tuple[Contradiction, ...]:
        """What the rows reject of the graph, over all routes."""
        return tuple(found for one in self.readings for found in one.route.contradictions)


def gather(study: Study, routes: Sequence[Route]) -> Evidence:
    """Estimate everything."""
    actions: list[tuple[Route, int]] = []
    readings: list[Reading] = []
    parts, action, reading = list[Estimates](), list[int](), list[int]()
    doubtful = sum(len(route.states) for route in routes if route.open)
    for route in routes:
        rows = route.rows(study)
        found: dict[tuple[str, ...], Estimates] = {(): _estimate(study, route, rows, ())}
        if route.open and len(rows.weights):
            found |= _further(study, route, rows, found[()], doubtful)
        for added, estimates in found.items():
            parts.append(estimates)
            action += range(len(actions), len(actions) + len(route.states))
            reading += [len(readings)] * len(route.states)
            readings.append(Reading(route, added))
        actions += [(route, state) for state in route.states]
    return Evidence(actions, readings, Estimates.join(parts), np.array(action), np.array(reading))


def _further(
    study: Study, route: Route, rows: Rows, plain: Estimates, doubtful: int
) -> dict[tuple[str, ...], Estimates]:
    """The other readings of a route, of which there are ``doubtful`` actions' worth in all."""
    subsets = _subsets(study, route, thinned(rows, 50_000), plain)
    subsets = subsets[: max(1, _MOST_ESTIMATES // doubtful - 1)]
    sample = thinned(rows, max(10_000, _WORK // (doubtful * len(subsets))))
    found = {added: _estimate(study, route, sample, added) for added in subsets}
    if sample is rows:
        return found
    start = _estimate(study, route, sample, ())
    return {added: plain.moved(start, end) for added, end in found.items()}


def _estimate(study: Study, route: Route, rows: Rows, added: tuple[str, ...]) -> Estimates:
    if not route.method.gives_estimate:
        return Estimates.unknown(len(route.states), SKETCH)
    rows = rows.take(study.complete(route.columns)[rows.numbers])
    if route.formula is not None:
        return route.formula(rows, route.states)
    # In columns that are mostly empty, a blank is taken as a value.
    complete = study.complete(added)[rows.numbers]
    rows = rows.take(complete) if 4 * (rows.weights @ complete) >= rows.weights.sum() else rows
    arms = [0] * len(route.states) if route.method is Method.NO_EFFECT else route.states
    return adjust(rows, [study.covariate(name) for name in (*route.columns, *added)], arms)


def thinned(rows: Rows, most: int) -> Rows:
    """About ``most`` rows, as a simple random sample of the cases."""
    if len(rows.weights) <= most:
        return rows
    rng, share = np.random.default_rng(1), most / len(rows.weights)
    if rows.weights.max() == 1:
        return rows.take(rng.random(len(rows.weights)) < share)
    weights = rng.binomial(rows.weights.astype(np.int64), share).astype(float)
    return replace(rows, weights=weights).take(weights > 0)


def _subsets(study: Study, route: Route, rows: Rows, plain: Estimates) -> list[tuple[str, ...]]:
    """All subsets of a few open columns. Of more: all together, those that would move the lead of
    the best action one way, those that would move it the other way, and the first two alone."""
    best = [route.states[at] for at in np.argsort(-plain.value)[:2]]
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
    shape = (max(rows.arms.max(), *best) + 2, coarse.max() + 1, 2)
    cells = np.ravel_multi_index((rows.arms + 1, groups, rows.success), shape)
    counts = np.bincount(cells, rows.weights, np.prod(shape)).reshape(shape)[1:]
    cases, successes = counts.sum(axis=2), counts[..., 1]
    expected = cases * ratio(successes.sum(axis=1), cases.sum(axis=1), 0)[:, None]
    surplus = ratio((successes - expected).sum(axis=0), cases.sum(axis=0), 0)
    mixes = ratio(cases, cases.sum(axis=1, keepdims=True), 0)
    usual = cases.sum(axis=0) / max(cases.sum(), 1)
    imbalance = mixes[best[0]] - (mixes[best[1]] if len(best) > 1 else usual)
    bias = float(imbalance @ surplus)
    # A column that nearly fixes the lever leaves no overlap, whatever it does to the target.
    return bias, abs(bias) + float(np.abs(imbalance).sum() / 2) ** 4
