"""From scores to choices, and from choices to accuracy and regret."""

import numpy as np

from causaltourney.arrays import Floats

ROUNDING = 1e-12
_LARGEST = np.finfo(float).max


def choice_shares(scores: Floats) -> Floats:
    """The share of the choice that each action gets, with axes (trials, actions).

    Scores equal up to rounding share it evenly. NaN ranks last, and all NaN is a guess.
    """
    scores = np.ascontiguousarray(scores.T)
    best, worst = np.fmax.reduce(scores), np.fmin.reduce(scores)
    scale = np.maximum(np.abs(best), np.minimum(np.abs(worst), 1))
    top = scores >= best - ROUNDING * np.minimum(scale, _LARGEST)
    top |= np.isnan(best)
    shares: Floats = top.astype(float)
    shares /= shares.sum(axis=0)
    return shares.T


def action_regrets(truth: Floats) -> Floats:
    """How far each action falls short of the best, with axes (trials, actions)."""
    values = np.ascontiguousarray(truth.T)
    regrets = values.max(axis=0) - values
    scale = np.maximum(np.abs(values).max(axis=0), 1)
    return np.where(regrets > ROUNDING * scale, regrets, 0.0).T


def judge(shares: Floats, regrets: Floats) -> tuple[Floats, Floats]:
    """The accuracy and the regret of each trial."""
    accuracy, regret = np.zeros((2, len(shares)))
    for share, shortfall in zip(shares.T, regrets.T, strict=True):
        accuracy += share * (shortfall == 0)
        regret += share * shortfall
    return np.minimum(accuracy, 1), regret
