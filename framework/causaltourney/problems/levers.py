"""From the levers that a user names to the actions on offer."""

from collections.abc import Sequence

from causaltourney.errors import InputError, unknown
from causaltourney.model.actions import Action, every_setting
from causaltourney.model.variables import Variable, parse_setting
from causaltourney.problems.goal import Goal

NOTHING = "do nothing"


def offered_actions(
    levers: Sequence[str], variables: Sequence[Variable], goal: Goal
) -> list[Action]:
    """The actions of some levers, each once. By default all but the goal's variables are levers."""
    if not levers:
        return list(every_setting(v for v in variables if v.name not in goal.variables))
    actions = (action for lever in levers for action in lever_actions(lever, variables, goal))
    return list(dict.fromkeys(actions))


def lever_actions(lever: str, variables: Sequence[Variable], goal: Goal) -> list[Action]:
    """The actions that ``NAME`` (each of its states), ``NAME=STATE`` or ``NOTHING`` stands for."""
    by_name = {variable.name: variable for variable in variables}
    if lever in by_name:
        actions = list(every_setting([by_name[lever]]))
    elif lever == NOTHING:
        return [Action(NOTHING)]
    elif "=" in lever:
        setting = parse_setting(lever, variables)
        actions = [Action.do(by_name[setting.variable], setting.state)]
    else:
        raise unknown("variable", lever, by_name)
    if goal.variables == (actions[0].variable,):
        raise InputError(f"{actions[0].variable} is the target, so it cannot be a lever")
    return actions
