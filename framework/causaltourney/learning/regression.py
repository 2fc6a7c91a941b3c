"""Regression adjustment: each lever's slope, given the variables that cannot follow it."""

from collections.abc import Sequence

import numpy as np

from causaltourney.arrays import Bools, Floats, compact
from causaltourney.errors import Declined
from causaltourney.learning.correlations import check_linear, observed_moments
from causaltourney.learning.goals import goal_variables
from causaltourney.learning.graphs import check_told
from causaltourney.learning.linear_fits import adjusted_model
from causaltourney.model.actions import Action
from causaltourney.model.graphs import reachable
from causaltourney.model.variables import NUMERIC, Variable
from causaltourney.problems.data import Data
from causaltourney.problems.goal import Goal
from causaltourney.problems.records import OBSERVED

__all__ = ["regression_values"]

_MOST_COLUMNS = 1024
_CHUNK_VALUES = 2**22


def regression_values(
    data: Data, possible: Bools, goal: Goal, actions: Sequence[Action], unordered: bool = False
) -> Floats:
    """Expected utility less cost (trials, actions), by least squares on a batch's observed rows.

    By the ``possible`` edges (trials, parent, child), a lever is adjusted for all that may cause
    it or the goal and cannot follow it. ``unordered`` adds what may come before or after it. An
    action that sets a state which was never seen has the value NaN.
    """
    check_told(actions)
    size, outcomes = len(data.names), goal_variables(data, goal.variables)
    paths = reachable(compact(possible))
    before = paths | paths[..., outcomes].any(axis=2, keepdims=True)
    sets = before & ~paths.swapaxes(1, 2)
    if unordered:
        sets |= paths & ~outcomes[:, None]
    sets &= ~np.eye(size, dtype=bool)
    sets, paths = (np.broadcast_to(part, (data.trials, size, size)) for part in (sets, paths))

    width = sum(max(variable.size - 1, 1) for variable in data.variables)
    if width > _MOST_COLUMNS:
        raise Declined(f"takes at most {_MOST_COLUMNS:,} numbers and indicators of states")
    each = width * (width + (data.samples if width > size else 0))
    step, values = max(1, _CHUNK_VALUES // each), np.empty((data.trials, len(actions)))
    for some in (slice(at, at + step) for at in range(0, data.trials, step)):
        part = data if step >= data.trials else data.take(some)
        values[some] = _utilities(part, sets[some], paths[some], goal, actions)
    for index, action in enumerate(actions):
        for setting in action.settings:
            if setting.dose is None:
                seen = data.counts_under(None, setting.variable)[:, setting.state]
                values[seen == 0, index] = np.nan
    return goal.net(values, actions)


def _utilities(
    data: Data, sets: Bools, paths: Bools, goal: Goal, actions: Sequence[Action]
) -> Floats:
    widths = [max(variable.size - 1, 1) for variable in data.variables]
    owner = np.repeat(np.arange(len(widths)), widths)
    columns = {name: np.flatnonzero(owner == at).tolist() for at, name in enumerate(data.names)}
    same = owner[:, None] == owner
    if len(owner) > len(widths):
        data = _with_indicators(data)
        sets, paths = (part[:, owner[:, None], owner] for part in (sets, paths))
    check_linear(data, goal.utility, actions)
    # Each indicator is adjusted for the others of its variable.
    sets = np.ascontiguousarray(sets | (same & ~np.eye(len(owner), dtype=bool)))
    model = adjusted_model(columns, observed_moments(data), sets, np.arange(len(sets)), actions)
    model.effects[~(paths | same)] = 0
    return model.values(goal.utility, actions)


def _with_indicators(data: Data) -> Data:
    """The observed rows, with a column for each state but the first of a discrete variable."""
    rows, columns = data.measurements(*data.names), []
    for variable, column in zip(data.variables, rows.columns.swapaxes(0, 1), strict=True):
        if variable.size > 2:
            states = range(1, variable.size)
            columns += [np.where(np.isnan(column), np.nan, column == state) for state in states]
        else:
            columns.append(column)
    variables = [Variable(str(at), NUMERIC) for at in range(len(columns))]
    weights = rows.weights * (rows.taken == OBSERVED)
    return Data.from_rows(variables, np.stack(columns, axis=2), weights=weights)
