"""The kinds of mistake that a choice can be, judged by the true world."""

from enum import StrEnum

import numpy as np

from causaltourney.arrays import Bools, Ints
from causaltourney.problems.knowledge import Knowledge
from causaltourney.tournament.blocks import Block
from causaltourney.tournament.scoring import ROUNDING


class Mistake(StrEnum):
    """What was chosen in place of a best action."""

    NO_CAUSE = "a lever that is no cause"
    EFFECT = "an effect of the target"
    WEAKER = "a weaker true cause"
    HARMFUL = "a true cause, set so that it harms"
    COSTLY = "a true cause, but it costs too much"
    NOTHING = "doing nothing"
    FAILED = "no decision: the strategy failed"


def mistake_kinds(block: Block) -> Ints:
    """The position in ``Mistake`` of what each action is if it is not best: (worlds, actions).

    An action on several variables counts as a true cause if any is one. In a world that offers no
    graph, every action does.
    """
    before_costs = block.truth + block.goal.costs(block.actions)
    slack = ROUNDING * np.maximum(np.abs(before_costs).max(axis=1, keepdims=True), 1)
    of_the_best = np.take_along_axis(before_costs, block.truth.argmax(axis=1)[:, None], axis=1)
    natural = block.world.natural(block.goal.utility)
    causes, effects = _touched(block)
    tests = {
        Mistake.NOTHING: np.array([not action.settings for action in block.actions]),
        Mistake.HARMFUL: natural is not None and causes & (before_costs < natural[:, None] - slack),
        Mistake.COSTLY: causes & (before_costs >= of_the_best - slack),
        Mistake.WEAKER: causes,
        Mistake.EFFECT: effects,
    }
    codes = [list(Mistake).index(kind) for kind in tests]
    return np.select(list(tests.values()), codes, list(Mistake).index(Mistake.NO_CAUSE))


def _touched(block: Block) -> tuple[Bools, Bools]:
    """Whether an action sets a cause of the goal, and whether an effect: (worlds, actions)."""
    structure, goal = block.world.structure, block.goal.variables
    found = np.zeros((2, *block.truth.shape), dtype=bool)
    if structure is None:
        return ~found[0], found[1]
    names, edges = structure.names, structure.edges
    above = Knowledge.of(names, goal, edges).causes | np.isin(names, goal)
    below = Knowledge.of(names, goal, edges.swapaxes(1, 2)).causes
    for at, action in enumerate(block.actions):
        axes = [names.index(setting.variable) for setting in action.settings]
        for touched, marked in zip(found, (above, below), strict=True):
            touched[:, at] = (marked[:, axes] & (action.hold() > 0)).any(axis=1)
    return found[0], found[1]
