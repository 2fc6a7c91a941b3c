"""Spending a budget of experiments where it most improves the decision."""

import numpy as np

from causaltourney import Problem
from causaltourney.arrays import Floats, Ints
from causaltourney.learning.experiments import carry_out, lots

from .beliefs import beliefs
from .rounds import rounds

_INTERIM_EFFORT = 0.4
_RIVALS = 32
_DIGITS = 9
_EFFECTIVE_DRAWS = 5
_LEAST_VARIANCE = 0.01**2
"""Added to each variance, so that a mistaken certainty can still be put to the test."""
_UNSEEN_VARIANCE = 0.1**2
"""Added for an action whose setting has never been seen, as few draws may all miss its effect."""


def experiment(problem: Problem, effort: float) -> None:
    """Spend what is left of the budget in rounds, updating the posterior before each."""
    noisy, (low, high) = np.ones(problem.trials, bool), problem.goal.bounds
    # Utilities are rescaled to run from 0 to 1, so that their unit does not matter.
    span = high - low or 1.0
    costs = problem.goal.costs(problem.actions) / span
    for turn, left, rows in rounds(problem):
        # A setting that often occurs by itself is partly learned from the other actions' rows.
        seen, cases = _occurrence(problem)
        anyway = left[:, None] * seen / (cases + 2)
        gains, seen = np.empty(anyway.shape), seen + problem.spent
        for trial, belief in beliefs(problem, _INTERIM_EFFORT * effort, noisy):
            noisy[trial] = belief.noise > 0
            mean, deviations = (belief.mean - low) / span, (belief.draws - belief.mean) / span
            doubt = _LEAST_VARIANCE + _UNSEEN_VARIANCE / (1 + seen[trial] / 10)
            amounts = left[trial], anyway[trial]
            most, least = knowledge_gradient(mean, deviations, doubt, costs, *amounts)
            gains[trial] = np.maximum(most - least, 1e-100)
        carry_out(problem, _apportion(rows, gains, lots(problem, 1, turn)))


def knowledge_gradient(
    mean: Floats, deviations: Floats, doubt: Floats, costs: Floats, *amounts: Floats | int
) -> list[Floats]:
    """How much better the choice gets if an action is tried so many times, for each amount.

    Trying it moves the gap between the leader and each rival, as far as that gap covaries with the
    action's value; a gain comes if the gap changes sign. The ``mean`` values are utilities from 0
    to 1, less ``costs``, and ``deviations`` (draws, actions) are those of draws from them.
    ``doubt`` is a further variance of each value, independent of the others.
    """
    variance = (deviations**2).mean(axis=0) + doubt
    # Rounding errors, which differ with the unit, must not break ties.
    leader = mean.round(_DIGITS).argmax()
    upper = (mean + 2 * np.sqrt(variance)).round(_DIGITS)
    rivals = np.argsort(-upper, kind="stable")[:_RIVALS]
    gaps, gap_deviations = (
        mean[leader] - mean[rivals],
        deviations[:, rivals] - deviations[:, [leader]],
    )
    covariance = gap_deviations.T @ deviations / len(deviations)
    # Few draws make unrelated values seem to covary: take off what chance alone would give.
    spurious = (gap_deviations**2).mean(axis=0)[:, None] * variance / _EFFECTIVE_DRAWS
    covariance = np.sqrt(np.maximum(covariance**2 - spurious, 0))
    actions = np.arange(len(mean))
    covariance += doubt * ((rivals[:, None] == actions) != (leader == actions))
    # The variance of one row's utility: exact for an event, and otherwise the most it can be.
    utility, gains = mean + costs, []
    row_variance = np.maximum(utility * (1 - utility) - variance, _LEAST_VARIANCE)
    for rows in amounts:
        moves = covariance * np.sqrt(rows / (rows * variance + row_variance)) + 1e-12
        # The expected overshoot of a logistic variable, whose tails outlast a normal's.
        scale = moves * np.sqrt(3) / np.pi
        gains.append((scale * np.log1p(np.exp(-gaps[:, None] / scale))).max(axis=0))
    return gains


def _occurrence(problem: Problem) -> tuple[Floats, Floats]:
    """How often each action's setting has come about by itself, and out of how many rows."""
    data = problem.data
    seen, cases = np.zeros((2, problem.trials, len(problem.actions)))
    for index, action in enumerate(problem.actions):
        if len(action.settings) == 1:
            counts = data.family_counts(action.variable, ())
            seen[:, index], cases[:, index] = counts[:, action.state], counts.sum(axis=1)
    return seen, cases


def _apportion(rows: Ints, gains: Floats, lot: Floats) -> Ints:
    """Share each trial's rows by ``gains`` (trials, actions), rounding by ``lot`` (trials, 1)."""
    bounds = np.cumsum(gains, axis=1)
    ends = np.floor(rows[:, None] * (bounds / bounds[:, -1:]) + lot).astype(np.int64)
    plan: Ints = np.diff(np.minimum(ends, rows[:, None]), axis=1, prepend=0)
    return plan
