"""A problem with numeric variables, posed again with bins for states."""

from dataclasses import replace

import numpy as np

from causaltourney.arrays import Array, Floats, Ints, ratio
from causaltourney.errors import Declined
from causaltourney.model.utility import Factor, Threshold
from causaltourney.model.variables import MAX_STATES, Setting, Variable
from causaltourney.problems.data import Data
from causaltourney.problems.goal import Goal
from causaltourney.problems.problem import Problem
from causaltourney.problems.records import Listed

__all__ = ["binned_problem"]


def binned_problem(problem: Problem, bins: int = 3) -> Problem:
    """One trial's problem in which each numeric variable has ``bins`` equally full states.

    A variable with thresholds in the goal is cut at those instead. A lever whose doses would share
    a bin is cut midway between them. A mean becomes that of the bins' own means. Experiments go
    to the original problem, and their rows are binned alike.
    """
    data = problem.observed
    if not data.numeric:
        return problem
    cuts = {name: _cuts(problem, name, bins) for name in data.numeric}
    variables = [
        Variable(v.name, tuple(map(str, range(len(cuts[v.name]) + 1)))) if v.numeric else v
        for v in data.variables
    ]

    def states(rows: Data) -> Floats:
        values = np.array(rows.values)
        for name, edges in cuts.items():
            values[:, rows.axis(name)] = _bin(edges, rows.column(name))
        return values

    def laboratory(_: Ints, taken: Ints, __: Ints, count: int) -> Array:
        rows = states(problem.experiment(int(taken[0]), count))
        return Listed.of(variables, rows[None], data.incomplete).patterns().columns

    def in_bin(setting: Setting) -> Setting:
        if setting.dose is None:
            return setting
        return Setting(setting.variable, int(_bin(cuts[setting.variable], np.array(setting.dose))))

    return Problem(
        Data.from_rows(variables, states(data), incomplete=data.incomplete),
        _goal(problem, cuts),
        [replace(a, settings=tuple(map(in_bin, a.settings))) for a in problem.actions],
        problem.as_batch().knowledge,
        seeds=problem.seeds,
        budget=problem.budget,
        laboratory=laboratory,
    )


def _bin(cuts: Floats, values: Floats) -> Floats:
    return np.where(np.isnan(values), np.nan, np.searchsorted(cuts, values, side="right"))


def _cuts(problem: Problem, name: str, bins: int) -> Floats:
    """The lowest value of each bin but the first."""
    factors = (f for term in problem.goal.utility.terms for f in term.factors if f.variable == name)
    thresholds = [
        np.nextafter(number, np.inf) if relation in (">", "<=") else number
        for factor in factors
        if isinstance(factor, Threshold)
        for relation, number in factor.comparisons
    ]
    column = problem.observed.column(name)
    known, cuts = column[~np.isnan(column)], np.unique(thresholds)
    if not thresholds:
        cuts = np.quantile(known, np.arange(1, bins) / bins) if len(known) else np.zeros(bins - 1)
    settings = (s for action in problem.actions for s in action.settings if s.variable == name)
    doses = np.unique([setting.value for setting in settings])
    if len(np.unique(_bin(cuts, doses))) < len(doses):
        cuts = np.union1d(thresholds, (doses[1:] + doses[:-1]) / 2)
    if len(cuts) >= MAX_STATES - 1:
        raise Declined(f"{name} would need more than {MAX_STATES - 1} bins")
    return cuts


def _goal(problem: Problem, cuts: dict[str, Floats]) -> Goal:
    goal, data = problem.goal, problem.observed

    def by_state(factor: Factor) -> Floats:
        if factor.variable not in cuts:
            return factor.vector(data.variables[data.axis(factor.variable)].size)
        edges = cuts[factor.variable]
        inside = np.append(np.nextafter(edges[0], -np.inf), edges)
        if isinstance(factor, Threshold):
            return factor(inside)
        column = data.column(factor.variable)
        known = column[~np.isnan(column)]
        places = _bin(edges, known).astype(np.int64)
        rows = np.bincount(places, minlength=len(inside))
        return np.where(rows, ratio(np.bincount(places, known, len(inside)), rows), inside)

    def label(name: str, state: int) -> str:
        return f"{name}={state}" if name in cuts else data.variables[data.axis(name)].label(state)

    def event(factors: tuple[Factor, ...]) -> list[str]:
        return [label(f.variable, int(s)) for f in factors for s in np.flatnonzero(by_state(f))]

    costs = dict(zip(map(str, problem.actions), goal.costs(problem.actions).tolist(), strict=True))
    first = goal.utility.terms[0]
    if goal.is_event:
        kind = "target" if first.weight > 0 else "minimize"
        return Goal(**{kind: event(first.factors)}, costs=costs)
    utilities = []
    for term in goal.utility.terms:
        if len(term.factors) > 1:
            utilities.append(f"{' & '.join(event(term.factors))}:{term.weight}")
            continue
        values = term.weight * by_state(factor := term.factors[0])
        if len(values) == 2 and len(goal.utility.terms) == 1 and not goal.has_costs:
            # The mean rises with the chance of the better bin, which more strategies can pursue.
            return Goal(label(factor.variable, int(values[1] >= values[0])))
        utilities += [f"{label(factor.variable, s)}:{v}" for s, v in enumerate(values.tolist())]
    return Goal(utility=utilities, costs=costs)
