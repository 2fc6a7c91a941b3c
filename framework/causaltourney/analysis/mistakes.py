"""The kinds of mistake that a choice can be, judged by the true world."""

from enum import StrEnum

import numpy as np

from causaltourney.arrays import Bools, Ints
from causaltourney.model.network import Network
from causaltourney.model.seeing import conditional
from causaltourney.problems.knowledge import Knowledge
from causaltourney.tournament.blocks import Deal
from causaltourney.tournament.scoring import ROUNDING


class Mistake(StrEnum):
    """What was chosen in place of a best action."""

    NO_CAUSE = "a lever that is no cause"
    EFFECT = "an effect of the target"
    WEAKER = "a weaker true cause"
    HARMFUL = "a true cause, set so that it harms"
    NOTHING = "doing nothing"
    FAILED = "no decision: the strategy failed"


def mistake_kinds(deal: Deal) -> Ints:
    """The position in ``Mistake`` of what each action is if it is not best: (worlds, actions).

    An action on several variables counts as a true cause if any is one.
    """
    target, kinds = deal.worlds.target, list(Mistake)

    def classify(network: Network, worlds: Ints) -> Ints:
        names = list(network.nodes)
        above, below = (
            Knowledge.of(names, target.variable, edges).causes
            for edges in (network.edges, network.edges.swapaxes(1, 2))
        )
        above[:, names.index(target.variable)] = True
        actions = deal.actions(worlds)

        def touches(marked: Bools) -> Bools:
            found = np.zeros((len(worlds), len(actions)), dtype=bool)
            for at, action in enumerate(actions):
                axes = [names.index(setting.variable) for setting in action.settings]
                found[:, at] = (marked[:, axes] & (action.hold() > 0)).any(axis=1)
            return found

        harms = deal.truth[worlds] < conditional(network, target)[:, None] - ROUNDING
        tests = {
            Mistake.HARMFUL: harms,
            Mistake.WEAKER: touches(above),
            Mistake.EFFECT: touches(below),
            Mistake.NOTHING: np.array([not action.settings for action in actions]),
        }
        codes = list(map(kinds.index, tests))
        return np.select(list(tests.values()), codes, kinds.index(Mistake.NO_CAUSE))

    return deal.ensemble.map(classify)
