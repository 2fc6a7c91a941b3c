"""Whether one action is clearly best, and if not, why not."""

import math
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from causaltourney.analysis.advice.intervals import interval, leads, margin, rounding
from causaltourney.analysis.advice.readings import Evidence
from causaltourney.analysis.advice.routes import Method
from causaltourney.analysis.advice.study import Study
from causaltourney.arrays import Bools, Floats

_DRAWS = 4_000


class Reason(StrEnum):
    """Why there is no recommendation."""

    TOO_CLOSE = "too close"
    THIN_OVERLAP = "thin overlap"
    DEPENDS_ON_ROLE = "depends on a role"
    UNIDENTIFIABLE = "unidentifiable"
    CONTRADICTED = "contradicted"
    WEAK_INSTRUMENT = "weak instrument"


@dataclass(frozen=True)
class Conclusion:
    """``contenders`` are the positions of the actions that may be best, by falling estimate.
    Without a ``reason``, there is just one. ``classify`` names the columns whose role matters."""

    contenders: list[int]
    reason: Reason | None = None
    classify: tuple[str, ...] = ()


def favouring_experiments(evidence: Evidence, usual_high: float) -> Evidence:
    """The evidence by which actions are compared.

    If the best estimate comes from an experiment, and clearly beats ``usual_high``, the most that
    the goal's value may be without any action, it is not held back by what an untried rival might
    do in rows unlike any in which it was seen.
    """
    estimates = evidence.estimates
    methods = np.array([route.method for route, _ in evidence.actions])[evidence.action]
    best = evidence.plain[evidence.ranking[0]]
    if methods[best] != Method.EXPERIMENT or interval(estimates)[0][best] <= usual_high:
        return evidence
    untried = np.isin(methods, [Method.ADJUSTMENT, Method.FORMULA])
    return replace(evidence, estimates=replace(estimates, above=estimates.above * ~untried))


def conclude(evidence: Evidence) -> Conclusion:
    """Recommend the action that beats every other at the 5% level under every reading."""
    estimates = evidence.estimates
    methods = np.array([route.method for route, _ in evidence.actions])
    wins = leads(estimates) > 0
    beats = _always(evidence, wins)
    ranking = evidence.ranking
    if any(fit.instrument and fit.instrument.weak for fit in evidence.fits.values()):
        return Conclusion(ranking, Reason.WEAK_INSTRUMENT)
    contenders = [one for one in ranking if not beats[:, one].any()]
    if beats[contenders[0]].sum() == len(beats) - 1:
        return Conclusion(contenders[:1])
    if len(contenders) == 1:
        contenders += [
            one for one in ranking if one != contenders[0] and not beats[contenders[0], one]
        ]
    if evidence.contradictions:
        return Conclusion(contenders, Reason.CONTRADICTED)
    if (methods[contenders] == Method.UNIDENTIFIABLE).any():
        return Conclusion(contenders, Reason.UNIDENTIFIABLE)
    moves, large = _moves(evidence, contenders)
    if moves and (large or _sometimes(evidence, wins)):
        return Conclusion(contenders, Reason.DEPENDS_ON_ROLE, _decisive_columns(moves))
    unseen = estimates.unsupported[evidence.plain][contenders].max()
    clear = (
        _always(evidence, leads(estimates, unseen=False) > 0).sum(axis=1).max() == len(beats) - 1
    )
    return Conclusion(
        contenders, Reason.THIN_OVERLAP if unseen > (0.05 if clear else 0.25) else Reason.TOO_CLOSE
    )


def chances_of_being_best(evidence: Evidence, seed: int) -> Floats:
    """For each action. A route's readings count alike, and equal actions share their chance."""
    rng = np.random.default_rng(seed)
    draws = evidence.estimates.draw(rng, _DRAWS)
    values, picks = np.empty((_DRAWS, len(evidence.actions))), {}
    for index, (route, _) in enumerate(evidence.actions):
        own = np.flatnonzero(evidence.action == index)
        if route not in picks:
            picks[route] = rng.integers(len(own), size=_DRAWS)
        values[:, index] = draws[np.arange(_DRAWS), own[picks[route]]]
    top = values >= values.max(axis=1, keepdims=True) - 1e3 * rounding(evidence.estimates)
    return np.asarray((top / top.sum(axis=1, keepdims=True)).mean(axis=0))


def reversing_strength(study: Study, evidence: Evidence, best: int) -> float | None:
    """The E-value (VanderWeele & Ding 2017) for the lead of an action over its nearest rival.

    It is the least risk ratio that a hidden confounder needs with both the lever and the outcome.
    None means that no confounder could do it, as both actions were assigned.
    """
    estimates, (own, _), goal = evidence.estimates, evidence.actions[best], study.outcome.goal
    values, known = estimates.value[evidence.plain], estimates.unsupported[evidence.plain] < 1
    rows = study.rows(None).take(~np.isnan(study.utilities))
    spread = math.sqrt(np.cov(study.utilities[rows.numbers], aweights=rows.weights, ddof=0))
    ratios = []
    for index, (route, _) in enumerate(evidence.actions):
        exposed = {r.lever for r in (own, route) if r.method in (Method.ADJUSTMENT, Method.FORMULA)}
        if index == best or not exposed or not known[index]:
            continue
        lead, rival = values[[best, index]]
        if goal.is_event and not goal.has_costs:  # Of the rarer outcome, whichever is the goal.
            lead, rival = (lead, rival) if lead + rival <= 1 else (1 - rival, 1 - lead)
            ratio = lead / max(rival, 1e-6)
        else:  # Their conversion of a standardised difference.
            ratio = math.exp(0.91 * min((lead - rival) / spread, 20))
        # Estimates for two levers can each be biased, in opposite directions.
        ratios.append(ratio ** (1 / len(exposed)))
    if not ratios:
        return None
    least = max(float(min(ratios)), 1.0)
    return least + math.sqrt(least * (least - 1))


def _always(evidence: Evidence, wins: Bools) -> Bools:
    """Whether one action beats another under all readings, with axes (actions, actions)."""
    owners = np.eye(len(evidence.actions))[evidence.action]
    return np.asarray(owners.T @ (evidence.comparable & ~wins) @ owners == 0)


def _sometimes(evidence: Evidence, wins: Bools) -> bool:
    """Whether some action would be recommended under some choice of readings."""
    owners = np.eye(len(evidence.actions))[evidence.action]
    beaten = (wins & evidence.comparable) @ owners > 0
    return bool((beaten.sum(axis=1) == len(evidence.actions) - 1).any())


def _moves(evidence: Evidence, contenders: list[int]) -> tuple[dict[tuple[str, ...], float], bool]:
    """How far adjusting for each set of open columns moves a contender's interval, and whether any
    moves an estimate by more than its margin of error."""
    estimates, plain = evidence.estimates, evidence.plain[evidence.action]
    low, high = interval(estimates)
    distance = np.maximum(np.abs(low - low[plain]), np.abs(high - high[plain]))
    relevant = np.isin(evidence.action, contenders)
    moves: dict[tuple[str, ...], float] = {}
    for at in np.flatnonzero(relevant):
        if added := evidence.readings[evidence.reading[at]].added:
            moves[added] = max(moves.get(added, 0.0), float(distance[at]))
    large = np.abs(estimates.value - estimates.value[plain]) > margin(estimates)
    return moves, bool(large[relevant].any())


def _decisive_columns(moves: dict[tuple[str, ...], float]) -> tuple[str, ...]:
    """The columns that move the answer alone or, failing that, the fewest that do so together."""
    most = max(moves.values())
    strong = sorted((a for a in moves if moves[a] >= most / 2), key=lambda a: (len(a), -moves[a]))
    return tuple(added[0] for added in strong if len(added) == 1) or strong[0]
