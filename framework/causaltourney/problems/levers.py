"""From the levers that a user names to the actions on offer."""

import math
import re
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from causaltourney.errors import InputError, unknown
from causaltourney.model.actions import Action, every_setting
from causaltourney.model.variables import Variable, parse_setting
from causaltourney.problems.goal import Goal

NOTHING = "do nothing"
MAX_DOSES = 1_000
_DOSES_IN_A_RANGE = 11
_RANGE = re.compile(r"(?P<name>.*)=(?P<low>[^=]+?)\.\.(?P<high>[^:=]+)(?::\s*(?P<count>\d{1,9}))?")

Doses = Callable[[str], Sequence[float]]
"""The doses that a numeric lever offers if none are named."""


def usual_doses(mean: float, deviation: float) -> list[float]:
    """The doses of a numeric lever that names none: its mean ± 2 standard deviations."""
    return [float(mean - 2 * deviation), float(mean + 2 * deviation)]


def offered_actions(
    levers: Sequence[str], variables: Sequence[Variable], goal: Goal, doses: Doses | None = None
) -> list[Action]:
    """The actions of some levers, each once. By default all but the goal's variables are levers."""
    named = {variable.name: variable for variable in variables}
    levers = levers or [name for name in named if name not in goal.variables]
    actions = (action for lever in levers for action in lever_actions(lever, named, goal, doses))
    return list(dict.fromkeys(actions))


def lever_actions(
    lever: str, variables: Mapping[str, Variable], goal: Goal, doses: Doses | None = None
) -> list[Action]:
    """The actions of ``NAME``, ``NAME=STATE``, ``NAME=LOW..HIGH:COUNT`` or ``NOTHING``."""
    ranged = _RANGE.fullmatch(lever.strip())
    if lever in variables:
        actions = _all_of(variables[lever], doses)
    elif lever == NOTHING:
        return [Action(NOTHING)]
    elif ranged and (variable := variables.get(ranged["name"].strip())) and variable.numeric:
        actions = _grid(variable, ranged["low"], ranged["high"], ranged["count"])
    elif "=" in lever:
        setting = parse_setting(lever, variables.values())
        actions = [Action(variables[setting.variable].label(setting.value), (setting,))]
    else:
        raise unknown("variable", lever, variables)
    if goal.variables == (actions[0].variable,):
        raise InputError(f"{actions[0].variable} is the target, so it cannot be a lever")
    return actions


def _all_of(variable: Variable, doses: Doses | None) -> list[Action]:
    name = variable.name
    if not variable.numeric:
        return list(every_setting([variable]))
    if doses is None:
        raise InputError(f"{name} is numeric; give a dose or a range, as in {name}=0..1")
    return [Action.dose(name, dose) for dose in doses(name)]


def _grid(variable: Variable, low: str, high: str, count: str | None) -> list[Action]:
    first, last = (variable.setting(end.strip()).value for end in (low, high))
    doses = int(count or _DOSES_IN_A_RANGE)
    if not (first < last and 2 <= doses <= MAX_DOSES):
        needs = f"its low end first, and from 2 to {MAX_DOSES:,} doses"
        raise InputError(f"a range of {variable.name} needs {needs}")
    # Rounding makes the grid hold 0 and 0.3 themselves, as their labels say.
    digits = 12 - math.ceil(math.log10(last - first))
    grid = np.linspace(first, last, doses).tolist()
    return [Action.dose(variable.name, round(dose, digits)) for dose in grid]
