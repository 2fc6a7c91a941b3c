"""The estimator put to a ``Problem``: each action's value, with its error."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from causaltourney.arrays import Bools, Floats, Ints, compact, distinct_rows
from causaltourney.errors import Declined, TooLarge
from causaltourney.learning.doubly_robust.covariates import FEW_NUMBERS, Covariate
from causaltourney.learning.doubly_robust.estimates import Estimates, Mean
from causaltourney.learning.doubly_robust.means import Options, lever_means
from causaltourney.learning.doubly_robust.rows import Design
from causaltourney.learning.doubly_robust.tables import table_means
from causaltourney.model.actions import Action
from causaltourney.model.graphs import reachable_from
from causaltourney.model.utility import Utility
from causaltourney.model.variables import Variable, read_number
from causaltourney.problems.data import Data
from causaltourney.problems.problem import Problem
from causaltourney.problems.records import OBSERVED

__all__ = ["doubly_robust_values", "weighted_values"]

MOST_STRATA = 256
"""The most combinations of labels for which a batch's estimates come from a table of counts."""
_MOST_CELLS = 2**14


def doubly_robust_values(problem: Problem, folds: int = 1) -> tuple[Floats, Floats]:
    """Each action's value less its cost, and its standard error, with axes (trials, actions).

    The problem is batched. An action that the observed rows never show has NaN.
    """
    return _values(problem, Options(folds=folds))


def weighted_values(problem: Problem) -> tuple[Floats, Floats]:
    """The same by inverse propensity weighting alone."""
    return _values(problem, Options(modelled=False))


def doubly_robust_means(problem: Problem, design: Design) -> list[Mean]:
    """The same for one data set and one lever, with the errors' covariance and the rows' loads."""
    batch = problem.as_batch()
    ((_, lever, covariates),) = _adjustments(batch, lever_of(problem.actions[0]))
    options = Options(seed=int(batch.seeds[0]))
    means = _row_means(
        batch.data, problem.goal.utility, lever, covariates, problem.actions, design, options
    )
    costs = problem.goal.costs(problem.actions)
    return [
        replace(mean, estimate=mean.estimate.scaled(-cost, 1.0))
        for mean, cost in zip(means, costs, strict=True)
    ]


def earlier_variables(problem: Problem, lever: str) -> Bools:
    """The possible causes of the goal that cannot follow a lever: (trials or 1, variables)."""
    knowledge, axis = problem.as_batch().knowledge, problem.data.axis(lever)
    earlier = compact(knowledge.causes) & ~reachable_from(compact(knowledge.possible), axis)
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


def covariate_of(
    variable: Variable, column: Floats, weights: Floats, coded: bool = False
) -> Covariate:
    """A variable's ``column``, ready to be adjusted for. If ``coded``, numbers are labels too."""
    if variable.numeric:
        covariate = Covariate.of_numbers(variable.name, column, weights)
    else:
        codes, scale = np.nan_to_num(column, nan=-1).astype(np.int64), scale_of(variable)
        covariate = Covariate.of_codes(variable.name, codes, variable.size, weights, scale)
    return covariate.as_labels(column, weights) if coded else covariate


def _values(problem: Problem, options: Options) -> tuple[Floats, Floats]:
    data, actions, utility = problem.data, problem.actions, problem.goal.utility
    levers = [lever_of(action) for action in actions]
    found = np.empty((2, problem.trials, len(actions)))
    for lever in dict.fromkeys(levers):
        at = np.flatnonzero([other == lever for other in levers])
        own = [actions[index] for index in at]
        # Weighting alone has no form for doses, which ``state`` declines.
        states = (
            [0]
            if lever is None or (options.modelled and lever in data.numeric)
            else [a.state for a in own]
        )
        for trials, acting, covariates in _adjustments(problem, lever):
            some = data if len(trials) == problem.trials else data.take(trials)
            if _fits_a_table(data, utility, acting, covariates):
                means = table_means(some, utility, acting, covariates, options.modelled)
                found[:, trials[:, None], at] = means[:, :, states if acting else [0]]
                continue
            for index, trial in enumerate(trials):
                seeded = replace(options, seed=int(problem.seeds[trial]))
                try:
                    each = _row_means(
                        some.trial(index), utility, acting, covariates, own, Design(), seeded
                    )
                except TooLarge as error:
                    raise Declined(str(error)) from None
                estimates = Estimates.join([mean.estimate for mean in each])
                numbers = estimates.value, estimates.errors
                found[:, trial, at] = np.where(estimates.unsupported < 1, numbers, np.nan)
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
    kinds, members = distinct_rows(marks)
    for number, kind in enumerate(marks[kinds]):
        marked = [name for name, mark in zip(names, kind, strict=True) if mark]
        some = trials if len(kinds) == 1 else trials[members == number]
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
    actions: Sequence[Action],
    design: Design,
    options: Options,
) -> list[Mean]:
    """One trial's mean utility under each action. Without a lever, none changes anything."""
    named = {variable.name: variable for variable in data.variables}
    names = dict.fromkeys([*covariates, *filter(None, [lever]), *utility.variables])
    columns, counts = observed_columns(data, list(names), ordered=options.folds > 1)
    weights = counts if design.weights is None else counts * design.weights
    adjusted = [
        covariate_of(named[name], columns[name], weights, name in design.codes)
        for name in covariates
        if not np.isnan(columns[name]).all()
    ]
    given = columns[lever] if lever else np.zeros(len(counts))
    wanted = [action.value if lever else 0 for action in actions]
    utilities, dosed = utility(columns.__getitem__), lever in data.numeric
    return lever_means(counts, utilities, given, wanted, dosed, adjusted, design, options)


def observed_columns(
    data: Data, names: Sequence[str] = (), ordered: bool = True
) -> tuple[dict[str, Floats], Floats]:
    """One trial's observed rows by variable, with NaN where missing, and how often each occurs."""
    names = names or data.names
    rows = data.measurements(*names, ordered=ordered)
    kept = (rows.taken[0] == OBSERVED) & (rows.weights[0] > 0)
    columns = rows.columns[0] if kept.all() else rows.columns[0][:, kept]
    return dict(zip(names, columns, strict=True)), rows.weights[0, kept] * 1.0
