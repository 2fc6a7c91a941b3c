"""The checks on a strategy. Each returns what is wrong, or None."""

import random
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from causaltourney.analysis.checkup.probes import TRIALS, Probe
from causaltourney.arrays import Floats
from causaltourney.contracts.strategy import Strategy
from causaltourney.tournament.scoring import choice_shares

_SEEDS = 8
_TOLERANCE = 1e-3
_SHUFFLES = 2000
_FALSE_ALARMS = 0.001
Check = Callable[[Strategy, Probe], str | None]


@dataclass(frozen=True)
class Rule:
    """A part of the contract, the probe's settings and the check that test it, and the remedy."""

    name: str
    check: Check
    fix: str
    settings: tuple[tuple[str, object], ...] = ()


def scores_of(strategy: Strategy, probe: Probe, seed: int = 0) -> Floats:
    """Scores with axes (trials, actions), the actions in their undisguised order."""
    return probe.restored(strategy(probe.problem(seed)))


def one_by_one(strategy: Strategy, probe: Probe, backwards: bool) -> Floats:
    """The scores from one call for each trial, the calls made in either order."""
    order, problem = slice(None, None, -1 if backwards else 1), probe.problem()
    return np.array([strategy(problem.trial(trial)) for trial in range(TRIALS)[order]])[order]


def _survives(strategy: Strategy, probe: Probe) -> None:
    scores_of(strategy, probe)


def _repeats(strategy: Strategy, probe: Probe) -> str | None:
    def after_seeding_globals(seed: int) -> Floats:
        random.seed(seed)
        np.random.seed(seed)
        return scores_of(strategy, probe)

    if np.allclose(first := after_seeding_globals(0), after_seeding_globals(1), equal_nan=True):
        return None
    if np.allclose(first, after_seeding_globals(0), equal_nan=True):
        return "its scores come from a global random generator"
    return "the same problem and seed gave different scores"


def _unmoved_by(disguise: Literal["names", "columns", "actions"], change: str) -> Check:
    def check(strategy: Strategy, probe: Probe) -> str | None:
        for told in (probe, Probe.of(probe.needs, knowledge="roles")):
            if _differs(strategy, told, replace(told, disguise=disguise), TRIALS):
                return f"its scores changed when {change}"
        return None

    return check


def _keeps_trials_apart(strategy: Strategy, probe: Probe) -> str | None:
    if strategy.batched and _differs(strategy, probe, probe.among_others(), TRIALS // 2):
        return "a trial's scores changed with the other trials of its batch"
    return None


def _differs(strategy: Strategy, first: Probe, second: Probe, trials: int) -> bool:
    """Whether the first trials' scores differ by more than the strategy's own seed explains."""

    def play(seed: int) -> list[Floats]:
        return [scores_of(strategy, probe, seed)[:trials] for probe in (first, second)]

    plays = [play(0)]
    if np.allclose(plays[0][0], plays[0][1], _TOLERANCE, _TOLERANCE**2, equal_nan=True):
        return False
    plays += map(play, range(1, _SEEDS))
    scores = np.array(plays).swapaxes(0, 1).reshape(2 * _SEEDS, trials, -1)
    if all(np.array_equal(scores[0], other, equal_nan=True) for other in scores[1:_SEEDS]):
        return True
    shares = np.array([choice_shares(batch) for batch in scores])
    # A permutation test: within each trial, deal the plays to the two probes at random.
    sides = np.broadcast_to(np.repeat([1, -1], _SEEDS), (_SHUFFLES, trials, 2 * _SEEDS))
    dealt = np.concatenate([sides[:1], np.random.default_rng(0).permuted(sides, axis=2)])
    gaps = (np.einsum("stp,pta->sta", dealt, shares) ** 2).sum(axis=(1, 2))
    return bool(np.mean(gaps >= gaps[0] - 1e-9) < _FALSE_ALARMS)


_NAN_IS_FINE = "Return NaN for an action that you cannot score, or raise Declined with a reason."
SHAPE = Rule(
    "result shape",
    _survives,
    "Return one number for each of problem.actions; with batched=True, one row for each trial.",
)
STATE_FIX = "Keep nothing between calls, in globals or defaults, and do not rely on a set's order."
RULES = (
    Rule("repeatability", _repeats, "Draw from problem.rng only, and keep nothing between calls."),
    Rule(
        "names",
        _unmoved_by("names", "the variables were renamed"),
        "Take names from problem.target, problem.actions and problem.knowledge.",
    ),
    Rule(
        "order of variables",
        _unmoved_by("columns", "the columns were reordered"),
        "Find columns by name, with problem.data.axis(name), and average over tied graphs.",
    ),
    Rule(
        "order of actions",
        _unmoved_by("actions", "the actions were reordered"),
        "Give equally good actions equal scores; the referee shares the choice between them.",
    ),
    Rule(
        "no pooling",
        _keeps_trials_apart,
        "Never reduce over the first axis: give every sum, mean and max an explicit axis.",
    ),
    Rule("one row", _survives, _NAN_IS_FINE, (("samples", 1),)),
    Rule("no rows", _survives, _NAN_IS_FINE, (("samples", 0),)),
    Rule("constant levers", _survives, _NAN_IS_FINE, (("constant", "some"),)),
    Rule("constant columns", _survives, _NAN_IS_FINE, (("constant", "all"),)),
    Rule(
        "three states",
        _survives,
        "Index counts with action.state and target.state, or raise Declined with a reason.",
        (("states", 3),),
    ),
    Rule(
        "no knowledge",
        _survives,
        "Allow for any edge being possible, or raise Declined with a reason.",
        (("knowledge", "none"),),
    ),
)
