"""What learners need of a goal."""

from collections.abc import Callable, Sequence

import numpy as np

from causaltourney.arrays import Bools, Floats
from causaltourney.model.utility import Term, Utility
from causaltourney.model.variables import Setting
from causaltourney.problems.data import Data
from causaltourney.problems.goal import Goal

__all__ = ["goal_variables"]


def goal_variables(data: Data, target: Goal | str | Sequence[str]) -> Bools:
    """Which of the data's variables a goal depends on, or are named."""
    if isinstance(target, Goal):
        target = target.posed(data.variables).variables
    names = [target] if isinstance(target, str) else target
    wanted = np.zeros(len(data.names), dtype=bool)
    wanted[[data.axis(name) for name in names]] = True
    return wanted


def expected_under(
    utility: Utility, settings: Sequence[Setting], trials: int, mean: Callable[[Term], Floats]
) -> Floats:
    """Each trial's expected utility once ``settings`` are imposed.

    They fix the factors of their own variables. ``mean`` gives that of a product of the others.
    """
    states = {setting.variable: setting.state for setting in settings}
    total = np.full(trials, utility.constant)
    for term in utility.terms:
        weight, free = term.weight, []
        for factor in term.factors:
            if factor.variable in states:
                state = states[factor.variable]
                weight *= factor.vector(state + 1)[state]
            else:
                free.append(factor)
        if weight:
            total += weight * mean(Term(tuple(free))) if free else weight
    return total
