"""The 2×2 table of each action's setting against the target."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from causaltourney.arrays import Floats
from causaltourney.model.actions import Action
from causaltourney.model.variables import Setting
from causaltourney.problems.data import Data
from causaltourney.problems.knowledge import Knowledge


class Question(Protocol):
    """The part of a ``Problem`` that contingency tables need."""

    @property
    def data(self) -> Data: ...
    @property
    def target(self) -> Setting: ...
    @property
    def actions(self) -> Sequence[Action]: ...
    @property
    def knowledge(self) -> Knowledge: ...


def lever_axes(problem: Question) -> list[int]:
    """The position of each action's variable among the columns."""
    data = problem.data
    return [data.axis(action.variable) for action in problem.actions]


def among_causes(problem: Question, scores: Floats) -> Floats:
    """The actions' scores, with NaN for those known not to be on a cause of the target."""
    return np.where(problem.knowledge.causes[..., lever_axes(problem)], scores, np.nan)


def contingency(problem: Question) -> Floats:
    """The counts a, b, c and d, each with axes (actions), or (trials, actions) in a batch.

    They are: cause and effect, cause only, effect only, neither. The cause is the action's
    variable in the action's state, against all its other states; likewise the effect.
    """
    data, target = problem.data, problem.target
    cells = np.empty((4, len(problem.actions), *(data.trials,) * data.batched))
    for index, action in enumerate(problem.actions):
        counts = data.counts(action.variable, target.variable)
        cells[0, index] = counts[..., action.state, target.state]
        cells[1, index] = counts[..., action.state, :].sum(axis=-1)
    totals = data.counts(target.variable)
    cells[2] = totals[..., target.state] - cells[0]
    cells[3] = totals.sum(axis=-1) - cells[1] - cells[2]
    cells[1] -= cells[0]
    return cells.swapaxes(1, -1)
