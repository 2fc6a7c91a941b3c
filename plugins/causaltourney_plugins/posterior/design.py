"""Spending a budget of experiments where it most improves the decision."""

import numpy as np

from causaltourney import Problem
from causaltourney.arrays import Floats, Ints
from causaltourney.learning.experiments import lots, spend

from .beliefs import Beliefs, beliefs

ROUNDS = 8
_INTERIM_EFFORT = 0.4
_RIVALS = 32
_EFFECTIVE_DRAWS = 5
_DOUBT = 0.01**2
"""Added to each variance, so that a mistaken certainty can still be put to the test."""


def experiment(problem: Problem, effort: float) -> None:
    """Spend what is left of the budget in rounds, updating the posterior before each."""
    noisy = np.ones(problem.trials, bool)
    for turn in range(ROUNDS):
        left = problem.budget - problem.spent.sum(axis=1)
        if not left.any():
            return
        # A setting that often occurs by itself is partly learned from the other actions' rows.
        anyway = left[:, None] * _occurrence(problem)
        worth = np.empty(anyway.shape)
        for belief in beliefs(problem, _INTERIM_EFFORT * effort, noisy):
            at = belief.trials
            noisy[at] = belief.noise > 0
            most, least = knowledge_gradient(belief, left[at, None], anyway[at])
            worth[at] = np.maximum(most - least, 1e-100)
        rows = -(-left // (ROUNDS - turn))
        spend(problem, _apportion(rows, worth, lots(problem, 1, turn)))


def knowledge_gradient(belief: Beliefs, *amounts: Floats | Ints) -> list[Floats]:
    """How much better the choice gets if an action is tried so many times, for each amount.

    Trying it moves the gap between the leader and each rival, as far as that gap covaries with the
    action's value; a gain comes if the gap changes sign. All axes are (trials, actions).
    """
    mean, variance = belief.mean, belief.variance + _DOUBT
    deviations = belief.values - mean[:, None]
    leader = mean.argmax(axis=1)[:, None]
    rivals = np.argsort(-mean - 2 * np.sqrt(variance), axis=1, kind="stable")[:, :_RIVALS]
    gaps = np.take_along_axis(mean, leader, 1) - np.take_along_axis(mean, rivals, 1)
    swings = np.take_along_axis(deviations, rivals[:, None], 2)
    swings = swings - np.take_along_axis(deviations, leader[:, None], 2)
    covariance = (swings * belief.weights[..., None]).swapaxes(1, 2) @ deviations
    # Few draws make unrelated values seem to covary: take off what chance alone would give.
    stray = belief.average(swings**2)[..., None] * variance[:, None] / _EFFECTIVE_DRAWS
    covariance = np.sqrt(np.maximum(covariance**2 - stray, 0))
    actions = np.arange(mean.shape[1])
    covariance += _DOUBT * ((rivals[..., None] == actions) != (leader[..., None] == actions))
    scatter, gains = np.maximum(mean * (1 - mean) - variance, _DOUBT), []
    for rows in amounts:
        moves = covariance * np.sqrt(rows / (rows * variance + scatter))[:, None] + 1e-12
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


def _apportion(rows: Ints, worth: Floats, lot: Floats) -> Ints:
    """Share each trial's rows by ``worth`` (trials, actions), rounding by ``lot`` (trials, 1)."""
    bounds = np.cumsum(worth, axis=1)
    ends = np.floor(rows[:, None] * (bounds / bounds[:, -1:]) + lot).astype(np.int64)
    plan: Ints = np.diff(np.minimum(ends, rows[:, None]), axis=1, prepend=0)
    return plan
