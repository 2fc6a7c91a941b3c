"""Associative learning, one row at a time."""

from typing import Annotated

import numpy as np

from causaltourney import Parameter, Problem, strategy
from causaltourney.arrays import Floats
from causaltourney.learning.contingency import among_causes, lever_axes
from causaltourney_plugins._aims import Aim, prevents
from causaltourney_plugins._rows import in_parts


@strategy(batched=True, citation="Rescorla & Wagner (1972)")
def rescorla_wagner(
    problem: Problem,
    rate: Annotated[float, Parameter("The learning rate.", 0, 1)] = 0.05,
    aim: Aim = "auto",
) -> Floats:
    """Take the cue with the strongest association, learned from prediction errors row by row.

    Every recorded potential cause is a cue, lever or not, and so is an ever-present context. Those
    present in a row predict the sum of their strengths, and each then moves by ``rate`` times the
    error; by less where together they would overshoot. Late rows weigh most, so their order
    matters. To prevent an outcome, take the cue that inhibits it most.
    """
    levers, states = lever_axes(problem), [action.state for action in problem.actions]
    preventive = prevents(problem, aim)
    strengths = _strengths(problem, rate, preventive)
    for axis, variable in enumerate(problem.data.variables):
        if (absent := variable.absent) is not None:
            # Absence is no cue. To bring it about is to take the variable's cue away.
            strengths[:, axis, absent] = -strengths[:, axis].sum(axis=1) / max(variable.size - 1, 1)
    scores = strengths[:, levers, states]
    return among_causes(problem, 0.0 - scores if preventive else scores)


def _strengths(problem: Problem, rate: float, preventive: bool) -> Floats:
    """The associations with the outcome, with axes (trials, variables, states)."""
    from causaltourney_plugins._associative import associate

    data, target = problem.data, problem.target
    states, outcome = np.arange(max(data.sizes) + 1), data.axis(target.variable)
    present = states != np.array([[variable.absent] for variable in data.variables], float)
    # A missing value is no cue, and a row that lacks the outcome teaches nothing.
    present &= states < np.array(data.sizes)[:, None]
    cues = np.ascontiguousarray(problem.knowledge.causes[:, :, None] & present)
    strengths = np.empty(cues.shape)
    for some, part in in_parts(data):
        rows = part.sequence(incomplete=True)
        columns = np.array(rows.columns, order="C")
        real = (rows.weights > 0) & (columns[:, outcome] < data.sizes[outcome])
        reinforced = (columns[:, outcome] == target.state) != preventive
        strengths[some] = associate(columns, real, cues[some], reinforced, rate)
    return strengths
