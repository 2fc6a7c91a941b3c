"""Whether one action is clearly best, and if not, why not."""

import math
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from causaltourney.analysis.advice.intervals import interval, leads, margin
from causaltourney.analysis.advice.readings import Evidence
from causaltourney.analysis.advice.routes import Method
from causaltourney.arrays import Bools, Floats

_DRAWS = 4_000


class Reason(StrEnum):
    """Why there is no recommendation."""

    TOO_CLOSE = "too close"
    THIN_OVERLAP = "thin overlap"
    DEPENDS_ON_ROLE = "depends on a role"
    UNIDENTIFIABLE = "unidentifiable"
    CONTRADICTED = "contradicted"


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
    the target's rate may be without any action, it is not held back by what an untried rival might
    do in rows unlike any in which it was seen.
    """
    estimates = evidence.estimates
    methods = np.array([route.method for route, _ in evidence.actions])[evidence.action]
    best = evidence.plain[estimates.value[evidence.plain].argmax()]
    if methods[best] != Method.EXPERIMENT or interval(estimates)[0][best] <= usual_high:
        return evidence
    untried = np.isin(methods, [Method.ADJUSTMENT, Method.FORMULA])
    return replace(evidence, estimates=replace(estimates, above=estimates.above * ~untried))


def conclude(evidence: Evidence) -> Conclusion:
    """Recommend the action that beats every other at the 5% level under every reading."""
    estimates = evidence.estimates
    methods = np.array([route.method for route, _ in evidence.actions])
    wins = leads(estimates) > estimates.below[:, None] + estimates.above
    beats = _always(evidence, wins)
    ranking = np.argsort(-estimates.value[evidence.plain], kind="stable")
    contenders = [int(one) for one in ranking if not beats[:, one].any()]
    if beats[contenders[0]].sum() == len(beats) - 1:
        return Conclusion(contenders[:1])
    if len(contenders) == 1:
        contenders += [
            int(one) for one in ranking if one != contenders[0] and not beats[contenders[0], one]
        ]
    if evidence.contradictions:
        return Conclusion(contenders, Reason.CONTRADICTED)
    if (methods[contenders] == Method.UNIDENTIFIABLE).any():
        return Conclusion(contenders, Reason.UNIDENTIFIABLE)
    moves, large = _moves(evidence, contenders)
    if moves and (large or _sometimes(evidence, wins)):
        return Conclusion(contenders, Reason.DEPENDS_ON_ROLE, _decisive_columns(moves))
    unseen = (estimates.below + estimates.above)[evidence.plain][contenders].max()
    clear = _always(evidence, leads(estimates) > 0).sum(axis=1).max() == len(beats) - 1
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
    top = values >= values.max(axis=1, keepdims=True) - 1e-6
    return np.asarray((top / top.sum(axis=1, keepdims=True)).mean(axis=0))


def reversing_strength(evidence: Evidence, best: int) -> float | None:
    """The E-value for the lead of an action over its nearest rival.

    It is the least risk ratio that a hidden confounder needs with both the lever and the target.
    None means that no confounder could do it, as both actions were tried by experiment.
    """
    values, (own, _) = evidence.estimates.value[evidence.plain], evidence.actions[best]
    safe = (Method.EXPERIMENT, Method.NO_EFFECT)
    ratios = []
    for index, (route, _) in enumerate(evidence.actions):
        exposed = {one.lever for one in (own, route) if one.method not in safe}
        if index != best and exposed:
            # Estimates for two levers can each be biased, in opposite directions.
            ratios.append((values[best] / max(values[index], 1e-6)) ** (1 / len(exposed)))
    if not ratios:
        return None
    least = max(float(min(ratios)), 1.0)
    return least + math.sqrt(least * (least - 1))


def _comparable(evidence: Evidence) -> Bools:
    """The pairs of estimates that can hold together: two readings of one route cannot."""
    routes = np.array([id(reading.route) for reading in evidence.readings])[evidence.reading]
    return np.asarray((routes[:, None] != routes) | (evidence.reading[:, None] == evidence.reading))


def _always(evidence: Evidence, wins: Bools) -> Bools:
    """Whether one action beats another under all readings, with axes (actions, actions)."""
    owners = np.eye(len(evidence.actions))[evidence.action]
    return np.asarray(owners.T @ (_comparable(evidence) & ~wins) @ owners == 0)


def _sometimes(evidence: Evidence, wins: Bools) -> bool:
    """Whether some action would be recommended under some choice of readings."""
    owners = np.eye(len(evidence.actions))[evidence.action]
    beaten = (wins & _comparable(evidence)) @ owners > 0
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
