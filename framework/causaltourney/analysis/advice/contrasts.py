"""The effects themselves: each action's value, and the differences and ratios between them."""

import math
from collections.abc import Iterator

import numpy as np

from causaltourney.analysis.advice.answer import ActionEffect, Contrast
from causaltourney.analysis.advice.intervals import interval, largest_ratio, leads
from causaltourney.analysis.advice.readings import Evidence
from causaltourney.analysis.advice.routes import Method
from causaltourney.analysis.advice.study import Study
from causaltourney.arrays import Floats, Ints
from causaltourney.learning.doubly_robust.estimates import Estimates
from causaltourney.problems.goal import Goal


def effects(study: Study, evidence: Evidence, chances: Floats) -> dict[str, ActionEffect]:
    """Each action in the user's own sign, the best first. An interval spans all readings'."""
    estimates, goal, found = evidence.estimates, study.outcome.goal, {}
    low, high = interval(estimates)
    for index in evidence.ranking:
        (route, action), own, at = (
            evidence.actions[index],
            evidence.action == index,
            evidence.plain[index],
        )
        rows, fit = study.rows(route.lever), evidence.fits[route]
        mean = (
            fit.means[route.actions.index(action)] if fit.means and not route.instrument else None
        )
        if action.setting.dose is None:
            taken = rows.arms == action.state
        elif mean is not None and route.method is not Method.NO_EFFECT:
            taken = np.zeros(len(rows.arms), dtype=bool)
            taken[fit.rows.numbers] = mean.taken
        else:
            taken = rows.arms >= 0
        seen = taken & study.under(None)
        raw = (
            np.average(study.utilities[seen], weights=rows.weights[seen])
            if seen.any()
            else math.nan
        )
        numbers = [
            estimates.value[at],
            raw - goal.costs([action])[0],
            low[own].min(),
            high[own].max(),
        ]
        value, see, *ends = goal.reported(np.array(numbers)).tolist()
        squares = 0 if mean is None else (mean.loads**2 / fit.rows.counts).sum()
        found[action.label] = ActionEffect(
            estimate=None if estimates.unsupported[at] >= 1 else value,
            low=min(ends),
            high=max(ends),
            chance_best=float(chances[index]),
            see=see if seen.any() and not (route.instrument and action.setting.dose) else None,
            rows=int(rows.counts @ seen),
            experimental_rows=int(rows.counts @ (taken & study.under(route.lever))),
            effective_rows=float(mean.loads.sum() ** 2 / squares) if mean and squares else None,
            method=route.method,
            columns=route.columns,
            unsupported=float(estimates.unsupported[at]),
            lever=route.lever,
            dose=None if route.instrument else action.setting.dose,
        )
    return found


def contrasts(study: Study, evidence: Evidence) -> Iterator[Contrast]:
    """The best action against each other one, or each against the baseline, if both have an
    estimate. An interval spans those of all readings."""
    estimates, goal = evidence.estimates, study.outcome.goal
    labels, lows = [action.label for _, action in evidence.actions], leads(estimates)
    known = [at for at in evidence.ranking if estimates.unsupported[evidence.plain[at]] < 1]
    pairs = [(known[0], other) for other in known[1:]]
    if study.baseline in labels:
        base = labels.index(study.baseline)
        pairs = [(other, base) for other in known if other != base and base in known]
    sign = -1 if goal.minimizes else 1
    for one, other in pairs:
        readings = evidence.comparable & np.outer(evidence.action == one, evidence.action == other)
        first, second = evidence.plain[[one, other]]
        difference = float(estimates.value[first] - estimates.value[second])
        least = estimates.lowest[first] - estimates.highest[second]
        most = estimates.highest[first] - estimates.lowest[second]
        ends = max(lows[readings].min(), least), min(-lows.T[readings].min(), most)
        low, high = sorted(sign * float(end) for end in ends)
        ratios: tuple[float | None, ...] = ()
        route, action = evidence.actions[one]
        if goal.is_event and not goal.has_costs and not (route.instrument and action.setting.dose):
            ratios = _ratios(goal, estimates, np.argwhere(readings))
        yield Contrast(labels[one], labels[other], sign * difference, low, high, *ratios)


def _ratios(goal: Goal, estimates: Estimates, pairs: Ints) -> tuple[float | None, ...]:
    """The ratio of two chances in the first of some pairs, and the ends that hold in all."""
    value, centre = goal.reported(estimates.value), goal.reported(estimates.centre)
    down, up = (
        (estimates.above, estimates.below) if goal.minimizes else (estimates.below, estimates.above)
    )

    def largest(top: int, bottom: int) -> float:
        covariance = estimates.covariance[np.ix_([top, bottom], [top, bottom])]
        return max(
            largest_ratio(part[top] + up[top], part[bottom] - down[bottom], covariance)
            for part in (value, centre)
        )

    top, bottom = value[pairs[0]]
    if top < 0 or bottom <= 0:
        return ()
    high = max(largest(first, second) for first, second in pairs)
    low = 1 / max(largest(second, first) for first, second in pairs)
    return float(top / bottom), low, high if high < math.inf else None
