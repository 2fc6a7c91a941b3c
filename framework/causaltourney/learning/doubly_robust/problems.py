"""The estimator put to a ``Problem``: each action's value, with its standard error."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from causaltourney.arrays import Bools, Floats, Ints, compact
from causaltourney.errors import Declined, TooLarge
from causaltourney.learning.doubly_robust.adjustment import Rows, adjust, weigh
from causaltourney.learning.doubly_robust.covariates import FEW_NUMBERS, Covariate
from causaltourney.learning.doubly_robust.tables import table_means
from causaltourney.model.actions import Action
from causaltourney.model.graphs import reachable
from causaltourney.model.utility import Utility
from causaltourney.model.variables import Variable, read_number
from causaltourney.problems.data import Data
from causaltourney.problems.problem import Problem
from causaltourney.problems.records import OBSERVED

__all__ = ["doubly_robust_values", "weighted_values"]

MOST_STRATA = 256
"""The most combinations of labels for which the estimate comes from a table of counts."""
_MOST_CELLS = 2**14


def doubly_robust_values(problem: Problem, folds: int = 3) -> tuple[Floats, Floats]:
    """Each action's value less its cost, and its standard error, with axes (trials, actions).

    The problem is batched. An action that the observed rows never show has NaN.
    """
    return _values(problem, folds)


def weighted_values(problem: Problem) -> tuple[Floats, Floats]:
    """The same by inverse propensity weighting alone."""
    return _values(problem, None)


def earlier_variables(problem: Problem, lever: str) -> Bools:
    """The possible causes of the goal that cannot follow a lever: (trials or 1, variables)."""
    knowledge, axis = problem.as_batch().knowledge, problem.data.axis(lever)
    earlier = compact(knowledge.causes) & ~reachable(compact(knowledge.possible))[:, axis]
    earlier[:, axis] = False
    return earlier


def lever_of(action: Action) -> str | None:
    """The variable that an action sets, or None if it does nothing. Others decline the cell."""
    if not (action.settings or action.uncertain):
        return None
    lever = action.variable
    if not action.forces or action.strength < 1 or action.reliability < 1:
        raise Declined(f"needs actions that always set their variable, and {action} does not")
    return lever


def scale_of(variable: Variable) -> Floats | None:
    """The numbers that a variable's labels spell, if they rise and are many enough for a scale."""
    numbers = np.array([read_number(label) for label in variable.states], float)
    return numbers if len(numbers) > FEW_NUMBERS and (np.diff(numbers) > 0).all() else None


def covariate_of(variable: Variable, column: Floats, weights: Floats) -> Covariate:
    """A variable's ``column``, ready to be adjusted for."""
    if variable.numeric:
        return Covariate.of_numbers(variable.name, column, weights)
    codes = np.nan_to_num(column, nan=-1).astype(np.int64)
    return Covariate.of_codes(variable.name, codes, variable.size, weights, scale_of(variable))


def _values(problem: Problem, folds: int | None) -> tuple[Floats, Floats]:
    data, actions, utility = problem.data, problem.actions, problem.goal.utility
    levers = [lever_of(action) for action in actions]
    states = np.array([a.state if lever else 0 for a, lever in zip(actions, levers, strict=True)])
    found = np.empty((2, problem.trials, len(actions)))
    for lever in dict.fromkeys(levers):
        at = np.flatnonzero([other == lever for other in levers])
        for trials, acting, covariates in _adjustments(problem, lever):
            some = data if len(trials) == problem.trials else data.take(trials)
            if _fits_a_table(data, utility, acting, covariates):
                means = table_means(some, utility, acting, covariates, modelled=folds is not None)
            else:
                seeds = problem.seeds[trials].tolist()
                each = [
                    _row_means(some.trial(index), utility, acting, covariates, folds, seed)
                    for index, seed in enumerate(seeds)
                ]
                means = np.stack(each, axis=1)
            found[:, trials[:, None], at] = means[:, :, states[at] * (acting is not None)]
    return problem.goal.net(found[0], actions), found[1]


def _adjustments(
    problem: Problem, lever: str | None
) -> Iterator[tuple[Ints, str | None, list[str]]]:
    """Groups of trials, each with the lever, unless it is known to be idle, and the covariates."""
    trials, names = np.arange(problem.trials), problem.data.names
    if lever is None:
        yield trials, None, []
        return
    acts = compact(problem.knowledge.may_cause(lever)) | (lever in problem.goal.variables)
    marks = earlier_variables(problem, lever) & acts[:, None]
    marks[:, names.index(lever)] = acts
    kinds, members = np.unique(marks, axis=0, return_inverse=True)
    for number, kind in enumerate(kinds):
        marked = [name for name, mark in zip(names, kind, strict=True) if mark]
        some = trials if len(kinds) == 1 else trials[members.ravel() == number]
        yield some, lever if lever in marked else None, [name for name in marked if name != lever]


def _fits_a_table(
    data: Data, utility: Utility, lever: str | None, covariates: Sequence[str]
) -> bool:
    named = {variable.name: variable for variable in data.variables}
    names = {*covariates, *filter(None, [lever]), *utility.variables}
    return (
        names.isdisjoint(data.numeric)
        and all(scale_of(named[name]) is None for name in covariates)
        and math.prod(named[name].size for name in covariates) <= MOST_STRATA
        and math.prod(named[name].size + (name in data.incomplete) for name in names) <= _MOST_CELLS
    )


def _row_means(
    data: Data,
    utility: Utility,
    lever: str | None,
    covariates: Sequence[str],
    folds: int | None,
    seed: int,
) -> Floats:
    """One trial's mean utility under each state of a lever, and its error: (2, states)."""
    named = {variable.name: variable for variable in data.variables}
    found = np.full((2, named[lever].size if lever else 1), np.nan)
    columns, weights = observed_columns(data)
    utilities = utility(columns.__getitem__)
    arms = columns[lever] if lever else np.zeros(len(weights))
    known = ~np.isnan(arms + utilities)
    if not known.any():
        return found
    success, origin, unit = _as_fractions(utilities, known)
    rows = Rows.of(weights, success, np.where(known, arms, -1).astype(np.int64))
    seen = np.unique(rows.arms[known]).tolist()
    present = [name for name in covariates if not np.isnan(columns[name]).all()]
    adjusted = [covariate_of(named[name], columns[name], weights) for name in present]
    try:
        if folds is None:
            estimates = weigh(rows, adjusted, seen)
        else:
            estimates = adjust(rows, adjusted, seen, _folds(rows.arms, folds, seed))
    except TooLarge as error:
        raise Declined(str(error)) from None
    found[:, seen] = origin + unit * estimates.value, unit * estimates.errors
    return found


def observed_columns(data: Data) -> tuple[dict[str, Floats], Floats]:
    """One trial's observed rows by variable, with NaN where missing, and how often each occurs."""
    rows = data.measurements(*data.names)
    kept = (rows.taken[0] == OBSERVED) & (rows.weights[0] > 0)
    return dict(zip(data.names, rows.columns[0][:, kept], strict=True)), rows.weights[0, kept] * 1.0


def _as_fractions(utilities: Floats, known: Bools) -> tuple[Floats, float, float]:
    """Utilities as successes, with the utility at 0 and the rise from there to 1.

    Two values become 0 and 1. More fill the middle half, where the logistic curve is near straight.
    """
    low, high = float(utilities[known].min()), float(utilities[known].max())
    span = high - low or 1.0
    if not np.isin(utilities[known], (low, high)).all():
        low, span = low - span / 2, 2 * span
    return np.where(known, (utilities - low) / span, 0), low, span


def _folds(arms: Ints, count: int, seed: int) -> Ints:
    """A random fold for each row, with every arm spread evenly over the folds."""
    order = np.lexsort((np.random.default_rng(seed).random(len(arms)), arms))
    return np.asarray(np.argsort(order) % count)
