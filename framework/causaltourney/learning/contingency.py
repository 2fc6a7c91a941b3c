"""What the rows show beside each action's setting: a 2×2 table, or the mean utility."""

import numpy as np

from causaltourney.arrays import Array, Floats, compact, ratio
from causaltourney.errors import Declined
from causaltourney.learning.doses import (
    beside_utility,
    dose_groups,
    scatter_with_utility,
    utility_at_doses,
)
from causaltourney.model.actions import Action
from causaltourney.model.utility import Amount, Factor, Utility
from causaltourney.model.variables import Setting
from causaltourney.problems.data import Data
from causaltourney.problems.goal import Goal
from causaltourney.problems.problem import Problem

__all__ = ["among_causes", "contingency", "seen_values"]


def contingency(problem: Problem) -> Floats:
    """The counts a, b, c and d, each with axes (actions), or (trials, actions) in a batch.

    They are: cause and effect, cause only, effect only, neither. The cause is the action's
    variable in the action's state, against all its other states. The effect is the goal's event;
    any other goal declines the cell.
    """
    data, utility = problem.data, event_of(problem.goal)
    cells = np.empty((4, len(problem.actions), *(data.trials,) * data.batched))
    cells[2], cells[3] = utility_seen(data, utility)
    for index, action in enumerate(problem.actions):
        cells[0, index], cells[1, index] = utility_seen(data, utility, shown_by(action))
        if action.variable in data.incomplete:
            known = Factor(
                action.variable, (1.0,) * data.variables[data.axis(action.variable)].size
            )
            cells[2, index], cells[3, index] = utility_seen(data, utility, known)
    # So far: the effect with the cause, the cause, the effect, and all rows.
    cells[2:] -= cells[:2]
    cells[1::2] -= cells[::2]
    return cells.swapaxes(1, -1)


def seen_values(problem: Problem, data: Data | None = None) -> Floats:
    """The mean utility of the rows that show each action's setting, less the action's cost.

    For a target, that is P(target | setting). Doing nothing is seen in every row, and a dose as in
    ``utility_at_doses``. The axes are as in ``contingency``.
    ``data`` stands in for the problem's.
    """
    data = problem.data if data is None else data
    actions, utility = problem.actions, problem.goal.utility
    if not (groups := dose_groups(actions)):
        shown = [None if _is_idle(action) else shown_by(action) for action in actions]
        return problem.goal.net(_means(data, utility, shown), actions)
    values = np.empty((data.trials, len(actions)))
    for lever, at in groups.items():
        doses = np.array([actions[index].value for index in at])
        values[:, at] = utility_at_doses(data.as_batch(), utility, Amount(lever), doses)
    rest = sorted(set(range(len(actions))).difference(*groups.values()))
    shown = [None if _is_idle(actions[index]) else shown_by(actions[index]) for index in rest]
    values[:, rest] = _means(data, utility, shown)
    return problem.goal.net(values if data.batched else values[0], actions)


def shown_by(action: Action) -> Factor:
    """1 in the state that an action sets. A dose, or several settings, decline the cell."""
    return Factor.of(Setting(action.variable, action.state))


def unseen_values(problem: Problem) -> Floats:
    """The mean utility of the rows that show another state of each action's variable."""
    data = problem.data

    def others(action: Action) -> Factor:
        states = range(max(data.variables[data.axis(action.variable)].size, action.state + 1))
        return Factor(action.variable, tuple(float(state != action.state) for state in states))

    shown = [None if _is_idle(action) else others(action) for action in problem.actions]
    return _means(data, problem.goal.utility, shown)


def utility_seen(data: Data, utility: Utility, where: Factor | None = None) -> tuple[Array, Array]:
    """The total utility of the rows that ``where`` marks, or of all, and how many they are.

    Each term's mean is taken over the rows that are complete in its own variables.
    """
    named = {*utility.variables, *([where.variable] if where else [])} if data.numeric else set()
    if not named.isdisjoint(data.numeric):
        return _in_rows(data, utility, where)
    totals, rows = [], []
    for term in utility.terms:
        table = _counts(data, term.variables, where)
        totals.append(term.total(table))
        rows.append(np.add.reduce(table, tuple(range(-len(term.factors), 0))))
    if len(rows) == 1 and not utility.constant:
        return totals[0], rows[0]
    fewest = np.min(rows, axis=0)
    means = (ratio(total, count, 0) for total, count in zip(totals, rows, strict=True))
    return sum(means, utility.constant) * fewest, fewest


def event_of(goal: Goal) -> Utility:
    """The utility of a goal that is an event without costs. Any other declines the cell."""
    if not goal.is_event or goal.has_costs:
        raise Declined(f"needs an event as its goal, without costs, and the goal is to {goal}")
    return goal.utility


def lever_axes(problem: Problem) -> list[int]:
    """The position of each action's variable among the columns."""
    data = problem.data
    return [data.axis(action.variable) for action in problem.actions]


def among_causes(problem: Problem, scores: Floats) -> Floats:
    """The actions' scores, with NaN for those known not to be on a cause of the goal."""
    data, goal = problem.data, problem.goal.variables
    names = [goal[0] if _is_idle(action) else action.variable for action in problem.actions]
    causes = compact(problem.knowledge.causes)[..., [data.axis(name) for name in names]]
    kept = causes | [name in goal for name in names]
    return scores if kept.all() else np.where(kept, scores, np.nan)


def _is_idle(action: Action) -> bool:
    return not (action.settings or action.uncertain)


def _means(data: Data, utility: Utility, shown: list[Factor | None]) -> Floats:
    totals, rows = np.empty((2, len(shown), *(data.trials,) * data.batched))
    for index, where in enumerate(shown):
        totals[index], rows[index] = utility_seen(data, utility, where)
    return ratio(totals, rows).T


def _in_rows(data: Data, utility: Utility, where: Factor | None) -> tuple[Array, Array]:
    if where is None and utility.slopes is not None:
        found = scatter_with_utility(data.as_batch(), utility, Amount(utility.variables[0]))
        total, rows = found.rows * found.mean[:, 1], found.rows
    else:
        pair, weights = beside_utility(data, utility, where or Amount(utility.variables[0]))
        weights = weights * pair[:, 0] if where else weights
        total, rows = (weights * pair[:, 1]).sum(axis=1), weights.sum(axis=1)
    return (total, rows) if data.batched else (total[0], rows[0])


def _counts(data: Data, names: tuple[str, ...], where: Factor | None) -> Array:
    if where is None:
        return data.counts(*names)
    if where.variable not in names:
        return where.total(data.counts(*names, where.variable))
    counts, later = data.counts(*names), len(names) - 1 - names.index(where.variable)
    return counts * where.vector(counts.shape[-1 - later]).reshape(-1, *(1,) * later)
