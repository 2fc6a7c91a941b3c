"""Spending a budget of experiments where it most improves the decision."""

from dataclasses import replace

import numpy as np

from causaltourney import Problem
from causaltourney.arrays import Floats, Ints
from causaltourney.learning.experiments import carry_out, lots

from .draws import Draws, posterior_draws

ROUNDS = 8
_INTERIM_EFFORT = 0.4
_RIVALS = 32
_DIGITS = 9
_EFFECTIVE_DRAWS = 5
_LEAST_VARIANCE = 0.01**2
"""Added to each variance, so that a mistaken certainty can still be put to the test."""


def experiment(problem: Problem, effort: float) -> None:
    """Spend what is left of the budget in rounds, updating the posterior before each."""
    noisy, (low, high) = np.ones(problem.trials, bool), problem.goal.bounds
    # Utilities are rescaled to run from 0 to 1, so that their unit does not matter.
    span = high - low or 1.0
    costs = problem.goal.costs(problem.actions) / span
    for turn in range(ROUNDS):
        left = problem.budget - problem.spent.sum(axis=1)
        if not left.any():
            return
        # A setting that often occurs by itself is partly learned from the other actions' rows.
        anyway = left[:, None] * _occurrence(problem)
        gains = np.empty(anyway.shape)
        for draws in posterior_draws(problem, _INTERIM_EFFORT * effort, noisy):
            at = draws.trials
            noisy[at] = draws.noise > 0
            rescaled = replace(draws, values=(draws.values - low) / span)
            most, least = knowledge_gradient(rescaled, costs, left[at, None], anyway[at])
            gains[at] = np.maximum(most - least, 1e-100)
        rows = -(-left // (ROUNDS - turn))
        carry_out(problem, _apportion(rows, gains, lots(problem, 1, turn)))


def knowledge_gradient(draws: Draws, costs: Floats, *amounts: Floats | Ints) -> list[Floats]:
    """How much better the choice gets if an action is tried so many times, for each amount.

    Trying it moves the gap between the leader and each rival, as far as that gap covaries with the
    action's value; a gain comes if the gap changes sign. The values are utilities from 0 to 1,
    less ``costs`` (actions). All other axes are (trials, actions).
    """
    mean, variance = draws.mean, draws.variance + _LEAST_VARIANCE
    deviations = draws.values - mean[:, None]
    # Rounding errors, which differ with the unit, must not break ties.
    leader = mean.round(_DIGITS).argmax(axis=1)[:, None]
    upper = (mean + 2 * np.sqrt(variance)).round(_DIGITS)
    rivals = np.argsort(-upper, axis=1, kind="stable")[:, :_RIVALS]
    gaps = np.take_along_axis(mean, leader, 1) - np.take_along_axis(mean, rivals, 1)
    gap_deviations = np.take_along_axis(deviations, rivals[:, None], 2)
    gap_deviations = gap_deviations - np.take_along_axis(deviations, leader[:, None], 2)
    covariance = (gap_deviations * draws.weights[..., None]).swapaxes(1, 2) @ deviations
    # Few draws make unrelated values seem to covary: take off what chance alone would give.
    spurious = draws.average(gap_deviations**2)[..., None] * variance[:, None] / _EFFECTIVE_DRAWS
    covariance = np.sqrt(np.maximum(covariance**2 - spurious, 0))
    actions = np.arange(mean.shape[1])
    covariance += _LEAST_VARIANCE * (
        (rivals[..., None] == actions) != (leader[..., None] == actions)
    )
    # The variance of one row's utility: exact for an event, and otherwise the most it can be.
    utility, gains = mean + costs, []
    row_variance = np.maximum(utility * (1 - utility) - variance, _LEAST_VARIANCE)
    for rows in amounts:
        moves = covariance * np.sqrt(rows / (rows * variance + row_variance))[:, None] + 1e-12
        # The expected overshoot of a logistic variable, whose tails outlast a normal's.
        scale = moves * np.sqrt(3) / np.pi
        gains.append((scale * np.log1p(np.exp(-gaps[..., None] / scale))).max(axis=1))
    return gains


def _occurrence(problem: Problem) -> Floats:
    """How often each action's setting has come about by itself, with axes (trials, actions)."""
    data, shares = problem.data, np.zeros((problem.trials, len(problem.actions)))
    for index, action in enumerate(problem.actions):
        if len(action.settings) == 1:
            counts = data.family_counts(action.variable, ())
            shares[:, index] = counts[:, action.state] / (counts.sum(axis=1) + 2)
    return shares


def _apportion(rows: Ints, gains: Floats, lot: Floats) -> Ints:
    """Share each trial's rows by ``gains`` (trials, actions), rounding by ``lot`` (trials, 1)."""
    bounds = np.cumsum(gains, axis=1)
    ends = np.floor(rows[:, None] * (bounds / bounds[:, -1:]) + lot).astype(np.int64)
    plan: Ints = np.diff(np.minimum(ends, rows[:, None]), axis=1, prepend=0)
    return plan
