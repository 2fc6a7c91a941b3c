"""Mechanisms whose parents add up on the scale of log odds, fitted by Laplace's method.

A variable of many states is a series of steps, each of one state against the later ones. Each step
has a regression of its own or, if all states are taken to be in order, they share their slopes: the
continuation-ratio model.
"""

import math

import numpy as np

from causaltourney.arrays import Floats, Ints, Seeds
from causaltourney.kernels.random_numbers import normal
from causaltourney.model.variables import MAX_STATES

from ._routines import inner, routine

BIAS_SPREAD = 2.0
"""The prior standard deviation of the log odds when all parents are at their midpoints."""
MOST_UNORDERED = 7
"""The most states of a parent that have a weight each."""
_WAVES = 3
_LONGEST_STEP = 2.0


@inner
def features_of(size: int) -> int:
    """The number of weights of a parent that has so many states."""
    return _WAVES if size > MOST_UNORDERED else size if size > 2 else 1


@routine
def design_matrix(settings: Ints, sizes: Ints, spread: float) -> Floats:
    """Features (features, rows) of ``settings`` (parents, rows), for standard normal weights.

    Any two states of a parent then differ in log odds with the standard deviation ``spread``.
    Very many states are taken to be in order, and to act along a smooth curve.
    """
    features = 1
    for size in sizes:
        features += features_of(size)
    design, at = np.empty((features, settings.shape[1])), 1
    for row in range(settings.shape[1]):
        design[0, row] = BIAS_SPREAD
    values = np.empty(MAX_STATES)
    for parent in range(len(sizes)):
        size = sizes[parent]
        for own in range(features_of(size)):
            for state in range(size):
                if size > MOST_UNORDERED:
                    values[state] = math.cos(math.pi * (own + 1) * (state + 0.5) / size) / (own + 1)
                else:
                    values[state] = (state == own) * 0.5**0.5 if size > 2 else state - 0.5
            for row in range(settings.shape[1]):
                design[at, row] = spread * values[settings[parent, row]]
            at += 1
    return design


@routine
def ordinal_matrix(settings: Ints, sizes: Ints, steps: int, spread: float) -> Floats:
    """Like ``design_matrix``, with the rows once for each step and one slope for each parent.

    ``spread`` is that of the difference between a parent's first state and its last.
    """
    rows = settings.shape[1]
    design = np.empty((steps + len(sizes), steps * rows))
    for feature in range(len(design)):
        parent = feature - steps
        for step in range(steps):
            for row in range(rows):
                if parent < 0:
                    value = (feature == step) * max(BIAS_SPREAD, spread / 2)
                else:
                    value = spread * (settings[parent, row] / max(sizes[parent] - 1, 1) - 0.5)
                design[feature, step * rows + row] = value
    return design


@routine
def step_counts(counts: Floats, first: int, steps: int) -> tuple[Floats, Floats]:
    """For some steps in turn, each row's cases of the step's state, and of that or a later one."""
    rows = len(counts)
    hits, totals = np.empty(steps * rows), np.empty(steps * rows)
    for row in range(rows):
        total = 0.0
        for state in range(counts.shape[1] - 1, first - 1, -1):
            total += counts[row, state]
            if state < first + steps:
                at = (state - first) * rows + row
                hits[at], totals[at] = counts[row, state], total
    return hits, totals


@inner
def predict(design: Floats, weights: Floats, chances: Floats) -> None:
    """Put each row's chance into ``chances``."""
    for row in range(len(chances)):
        chances[row] = 0.0
    for feature in range(len(weights)):
        for row in range(len(chances)):
            chances[row] += weights[feature] * design[feature, row]
    for row in range(len(chances)):
        chances[row] = 1 / (1 + math.exp(-min(max(chances[row], -30.0), 30.0)))


@inner
def solve_upper(root: Floats, vector: Floats) -> None:
    """Divide ``vector``, in place, by the transpose of the lower triangle ``root``."""
    for one in range(len(vector) - 1, -1, -1):
        vector[one] /= root[one, one]
        for other in range(one):
            vector[other] -= root[one, other] * vector[one]


@routine
def regress(design: Floats, hits: Floats, totals: Floats, weights: Floats, root: Floats) -> float:
    """The log marginal likelihood of each row's ``hits`` in its ``totals``, by Newton's method.

    ``weights`` gets the posterior mode, and ``root`` the Cholesky factor of its precision.
    """
    features, rows = design.shape
    chances, residuals, variances = np.empty(rows), np.empty(rows), np.empty(rows)
    step = np.empty(features)
    for row in range(rows):
        # The first step is a regression on the rows' own log odds.
        chance = (hits[row] + 0.5) / (totals[row] + 1)
        variances[row] = totals[row] * chance * (1 - chance)
        residuals[row] = variances[row] * math.log(chance / (1 - chance))
        residuals[row] += hits[row] - totals[row] * chance
    for feature in range(features):
        weights[feature] = 0.0
    for turn in range(30):
        gain = longest = 0.0
        for one in range(features):
            slope = -weights[one]
            for row in range(rows):
                slope += design[one, row] * residuals[row]
            for other in range(one + 1):
                bend = 1.0 if one == other else 0.0
                for row in range(rows):
                    bend += design[one, row] * design[other, row] * variances[row]
                for earlier in range(other):
                    bend -= root[one, earlier] * root[other, earlier]
                if other < one:
                    root[one, other] = bend / root[other, other]
                    slope -= root[one, other] * step[other]
                else:
                    root[one, one] = math.sqrt(max(bend, 1.0))
            step[one] = slope / root[one, one]
            gain += step[one] * step[one] / 2
        solve_upper(root, step)
        for feature in range(features):
            longest = max(longest, abs(step[feature]))
        for feature in range(features):
            weights[feature] += step[feature] * (min(_LONGEST_STEP / longest, 1.0) if turn else 1)
        predict(design, weights, chances)
        if turn and gain < 0.05:
            break
        for row in range(rows):
            variances[row] = totals[row] * chances[row] * (1 - chances[row])
            residuals[row] = hits[row] - totals[row] * chances[row]
    score = 0.0
    for feature in range(features):
        score -= weights[feature] * weights[feature] / 2 + math.log(root[feature, feature])
    for row in range(rows):
        if hits[row]:
            score += hits[row] * math.log(chances[row])
        if totals[row] > hits[row]:
            score += (totals[row] - hits[row]) * math.log(1 - chances[row])
    return score


@routine
def fill_logistic(
    design: Floats, first: int, weights: Floats, root: Floats, tables: Floats, stream: Seeds
) -> None:
    """From the ``first`` on, give states their shares of what the earlier ones have left.

    The first of ``tables`` is at the posterior mode, and the others are drawn. ``design`` has all
    their rows, once for each step.
    """
    drawn, chances = np.empty(len(weights)), np.empty(design.shape[1])
    for copy in range(len(tables)):
        for feature in range(len(weights)):
            drawn[feature] = normal(stream) if copy else 0.0
        solve_upper(root, drawn)
        for feature in range(len(weights)):
            drawn[feature] += weights[feature]
        predict(design, drawn, chances)
        for at in range(len(chances)):
            state, row = first + at // tables.shape[1], at % tables.shape[1]
            left = tables[copy, row, state] if state else 1.0
            tables[copy, row, state] = left * chances[at]
            tables[copy, row, state + 1] = left * (1 - chances[at])


@routine
def fit_logistic(
    settings: Ints,
    counts: Floats,
    sizes: Ints,
    ordinal: bool,
    spread: float,
    everywhere: Ints,
    tables: Floats,
    stream: Seeds,
) -> float:
    """The log marginal likelihood of ``counts`` (rows, states), at ``settings`` (parents, rows).

    It also fills any ``tables``, whose rows have the settings ``everywhere``.
    """
    steps, score = counts.shape[1] - 1, 0.0
    if ordinal:
        design = ordinal_matrix(settings, sizes, steps, spread)
        full = ordinal_matrix(everywhere, sizes, steps, spread)
    else:
        design = design_matrix(settings, sizes, spread)
        full = design_matrix(everywhere, sizes, spread)
    weights, root = np.empty(len(design)), np.empty((len(design), len(design)))
    together = steps if ordinal else 1
    for first in range(0, steps, together):
        hits, totals = step_counts(counts, first, together)
        score += regress(design, hits, totals, weights, root)
        fill_logistic(full, first, weights, root, tables, stream)
    return score
