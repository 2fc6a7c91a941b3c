"""The actions that a table's levers offer: labels, doses within the data, or one more unit."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from causaltourney.analysis.advice.request import Request, split_setting
from causaltourney.arrays import Floats
from causaltourney.errors import InputError, TooLarge
from causaltourney.formats.tables import Column, DataTable
from causaltourney.model.actions import Action
from causaltourney.model.variables import NUMERIC, Setting, Variable
from causaltourney.problems.goal import Goal
from causaltourney.problems.levers import lever_actions

MAX_LEVER_VALUES = 50
MAX_ACTIONS = 400
_MOST_NUMBERS = 20
"""The most different numbers that a lever can have and still be taken value by value."""
_QUANTILES = np.linspace(0.05, 0.95, 7)


@dataclass(frozen=True)
class Lever:
    """A column that could be set. The ``optional`` actions are doses that the user did not name."""

    variable: Variable
    actions: tuple[Action, ...]
    optional: tuple[Action, ...] = ()


def offered_levers(
    table: DataTable, request: Request, goal: Goal, weights: Floats
) -> tuple[dict[str, Lever], str | None]:
    """The levers by name, and the label of the baseline, which is always on offer."""
    asked: dict[str, list[str | None]] = {}
    for name, value in (split_setting(table, text) for text in request.levers):
        asked.setdefault(name, []).append(value)
    owner, usual = split_setting(table, request.baseline) if request.baseline else (None, None)
    if owner is not None:
        asked[owner].append(usual)
    levers = {}
    for name, values in asked.items():
        column = _checked(table[name])
        if request.instrument and column.distinct > 2:
            levers[name] = _steps(column, values)
            return levers, levers[name].actions[0].label
        ranged = any(".." in (value or "") for value in values)
        dosed = column.numeric and (ranged or column.distinct > _MOST_NUMBERS)
        levers[name] = _doses(column, values, goal, weights) if dosed else _labels(column, values)
    if (actions := sum(len(lever.actions) for lever in levers.values())) > MAX_ACTIONS:
        raise TooLarge(f"the levers have {actions:,} values in all; the limit is {MAX_ACTIONS}")
    if actions < 2:
        raise InputError(f"one action leaves no choice; write --lever {name} for all its values")
    if owner is None or usual is None:
        return levers, None
    variable = levers[owner].variable
    setting = variable.setting(usual).value if variable.numeric else table[owner].state(usual)
    return levers, variable.label(setting)


def _checked(column: Column) -> Column:
    if column.distinct < 2:
        found = f"is always {column.labels[0]}" if column.distinct else "has no values"
        raise InputError(f"the lever {column.name} {found}, so there is nothing to compare")
    if column.numeric and np.isinf(column.numbers).any():
        raise InputError(f"the lever {column.name} has an infinite value")
    return column


def _labels(column: Column, values: Sequence[str | None]) -> Lever:
    if column.checked().distinct > MAX_LEVER_VALUES:
        raise TooLarge(
            f"the lever {column.name} has {column.distinct:,} different values, and the limit is "
            f"{MAX_LEVER_VALUES}; group them into the settings that you could choose between"
        )
    named = {column.state(value) for value in values if value is not None}
    states = range(column.distinct) if None in values else sorted(named)
    variable = Variable(column.name, column.labels)
    return Lever(variable, tuple(Action.do(variable, state) for state in states))


def _doses(column: Column, values: Sequence[str | None], goal: Goal, weights: Floats) -> Lever:
    name, variable, known = column.name, Variable(column.name, NUMERIC), ~column.missing
    texts = [f"{name}={value}" for value in values if value is not None]
    named = [action for text in texts for action in lever_actions(text, {name: variable}, goal)]
    grid = _usual_doses(column.numbers[known], weights[known]) if None in values else []
    optional = [a for a in (Action.dose(name, dose) for dose in grid) if a not in named]
    actions = sorted({a.label: a for a in (*optional, *named)}.values(), key=lambda a: a.value)
    return Lever(variable, tuple(actions), tuple(optional))


def _usual_doses(doses: Floats, weights: Floats) -> list[float]:
    """Round numbers near some quantiles; of the distinct doses, if nearly all rows share one."""
    grid = np.unique(np.quantile(doses, _QUANTILES, weights=weights, method="inverted_cdf"))
    if len(grid) < 3:
        grid = np.union1d(grid, np.quantile(np.unique(doses), _QUANTILES, method="nearest"))
    gaps = np.minimum(np.diff(grid, prepend=-np.inf), np.diff(grid, append=np.inf))
    digits = [-math.floor(math.log10(gap / 2)) for gap in gaps]
    rounded = np.array(list(map(round, grid.tolist(), digits, strict=True)))
    return list(np.where((doses.min() <= rounded) & (rounded <= doses.max()), rounded, grid))


def _steps(column: Column, values: Sequence[str | None]) -> Lever:
    """An instrument tells what one more unit of a numeric lever does, and not what a dose does."""
    name = column.name
    if not column.numeric or values != [None]:
        raise InputError(
            f"with --instrument, {name} needs two values, or else numbers and none of them named"
        )
    steps = (f"{name} as it is", 0.0), (f"{name}+1", 1.0)
    actions = tuple(Action(label, (Setting(name, 0, step),)) for label, step in steps)
    return Lever(Variable(name, NUMERIC), actions)
