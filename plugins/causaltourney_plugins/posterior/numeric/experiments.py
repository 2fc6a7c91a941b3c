"""Spending a budget, and holding the equations to what the experiments showed."""

from collections.abc import Sequence

import numpy as np

from causaltourney import Problem
from causaltourney.arrays import Floats, ratio
from causaltourney.learning.experiments import carry_out
from causaltourney.problems.records import OBSERVED

from ..rounds import rounds
from .values import Belief, model_values

_REFITS = (0, 2, 5)
_INTERIM_EFFORT = 0.2
_MISFITS = np.array([0.01, 0.1, 0.3, 1.0, 3.0]) ** 2
"""The variances that the equations' errors may have, as multiples of that of a row's utility."""
_MISFIT_PRIOR = np.array([0.5, 0.2, 0.15, 0.1, 0.05])
_POOLED_ROWS = 10


def experiment(problem: Problem, effort: float, generators: Sequence[np.random.Generator]) -> None:
    """Spend the budget in rounds. A row goes to the best or the second best action of a draw."""
    costs = problem.goal.costs(problem.actions)
    for turn, _, due in rounds(problem):
        if turn in _REFITS:
            modelled = model_values(problem, _INTERIM_EFFORT * effort, generators)
        mean, variance = with_outcomes(problem, modelled)
        mean, deviation = np.nan_to_num(mean) - costs, np.sqrt(np.nan_to_num(variance, nan=1))
        plan = np.zeros(mean.shape, np.int64)
        for trial, rng in enumerate(generators):
            rows = due[trial]
            draws = rng.normal(mean[trial], deviation[trial], (rows, len(costs)))
            best = np.argsort(-draws, axis=1)[:, :2]
            chosen = best[np.arange(rows), np.arange(rows) % best.shape[1]]
            plan[trial] = np.bincount(chosen, minlength=len(costs))
        carry_out(problem, plan)


def with_outcomes(problem: Problem, modelled: Belief) -> Belief:
    """Move each value towards the mean utility under its action, as far as the equations miss.

    Hidden causes, interactions and doses far from the rows can all make them miss.
    """
    if not (problem.budget or problem.data.actions):
        return modelled
    utility, found = problem.goal.utility, np.array(modelled)
    rows = problem.data.measurements(*utility.variables)
    columns = dict(zip(utility.variables, rows.columns.swapaxes(0, 1), strict=True))
    for trial, own in enumerate(utility(columns.__getitem__)):
        if (shown := (rows.weights[trial] > 0) & ~np.isnan(own)).any():
            groups, weights = rows.taken[trial, shown] - OBSERVED, rows.weights[trial, shown]
            counts = np.bincount(groups, weights, len(problem.actions) + 1)
            means = ratio(np.bincount(groups, weights * own[shown], len(counts)), counts, 0)
            squares = np.bincount(groups, weights * (own[shown] - means[groups]) ** 2, len(counts))
            freedom = np.maximum(counts - 1, 0)
            pooled = squares.sum() / max(freedom.sum(), 1) or own[shown].var() or 1.0
            noise = (squares + _POOLED_ROWS * pooled) / (freedom + _POOLED_ROWS)
            mean, variance = found[:, trial]
            found[:, trial] = _updated(mean, variance, means[1:], (counts / noise)[1:], pooled)
    return Belief(*found)


def _updated(
    mean: Floats, variance: Floats, seen: Floats, precision: Floats, unit: float
) -> tuple[Floats, Floats]:
    """A normal update of each value by what was ``seen``, averaged over the size of the misfit."""
    prior = variance + unit * _MISFITS[:, None]
    growth, surprise = 1 + prior * precision, seen - mean
    evidence = -(np.log(growth) + precision * surprise**2 / growth).sum(axis=1) / 2
    chances = _MISFIT_PRIOR * np.exp(evidence - evidence.max())
    chances /= chances.sum()
    means = mean + (1 - 1 / growth) * surprise
    return chances @ means, chances @ (prior / growth + (means - chances @ means) ** 2)
