"""Associative learning, one row at a time."""

from typing import Annotated

import numpy as np

from causaltourney import Declined, Parameter, Problem, strategy
from causaltourney.arrays import Floats
from causaltourney.learning.contingency import among_causes, lever_axes
from causaltourney_plugins._aims import Aim, prevents

MAX_ROWS = 100_000
_VALUES_AT_ONCE = 2**25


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
    if data.samples > MAX_ROWS:
        raise Declined(f"learns row by row, from at most {MAX_ROWS:,} rows")
    present = np.arange(max(data.sizes)) != np.array([[v.absent] for v in data.variables], float)
    cues = np.ascontiguousarray(problem.knowledge.causes[:, :, None] & present)
    step = max(1, _VALUES_AT_ONCE // (1 + data.samples * len(data.names)))
    strengths = np.empty(cues.shape)
    for some in (slice(start, start + step) for start in range(0, problem.trials, step)):
        rows = (data if step >= problem.trials else data.take(some)).sequence()
        columns, real = np.array(rows.columns, order="C"), np.ascontiguousarray(rows.weights > 0)
        reinforced = (columns[:, data.axis(target.variable)] == target.state) != preventive
        strengths[some] = associate(columns, real, cues[some], reinforced, rate)
    return strengths
