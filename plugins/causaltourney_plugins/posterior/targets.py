"""What uncertain actions do, judged by how their rows depart from the mechanisms."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

from causaltourney import Action, Setting
from causaltourney.arrays import Floats, Ints

from .cases import Cases
from .networks import Sample
from .priors import SURE_HITS
from .space import Space

_HOLDS = np.array([0.0, 0.1, 0.3, 0.5, 0.7, 0.9, 1.0])
"""How often an action may set a variable: never, now and then, or every time."""


@dataclass(frozen=True, eq=False)
class Targets:
    """The state that one action would set each visible variable to, and how surely it does.

    ``chances`` (variables, holds) is the posterior over ``_HOLDS``.
    """

    action: Action
    states: Ints
    chances: Floats

    @classmethod
    def of(cls, action: Action, space: Space, cases: Cases, natural: Floats) -> Targets:
        """From the action's complete ``cases``, and their values' ``natural`` chances."""
        hit = 1 / max(space.visible, 2)
        weak = np.full(len(_HOLDS) - 2, (1 - SURE_HITS) / (len(_HOLDS) - 2))
        prior = np.log([1 - hit, *hit * weak, hit * SURE_HITS])
        holds = (_HOLDS * action.strength * action.reliability)[:, None, None]
        states, chances = [], []
        for variable, size in enumerate(space.sizes[: space.visible]):
            forced = cases.guess[variable] == np.arange(size)[:, None]
            each = holds * forced + (1 - holds) * natural[variable] + 1e-9
            posterior = softmax(np.log(each) @ cases.counts + prior[:, None])
            states.append((_HOLDS @ posterior * (1 + 1e-6 * np.arange(size))).argmax())
            # Only the likeliest state is kept, and setting another counts as doing nothing.
            own = posterior[1:, states[-1]]
            chances.append([1 - own.sum(), *own])
        return cls(action, np.array(states), np.array(chances))

    def as_known(self, space: Space, sample: Sample, rng: np.random.Generator) -> Action:
        """The action in each world of a sample: at its mean in a mean world, and else drawn."""
        lots = rng.random((len(sample.weights), len(self.states), 1))
        drawn = _HOLDS[(lots > self.chances.cumsum(axis=1)[:, :-1]).sum(axis=2)]
        reach = np.where(sample.weights[:, None] > 0, self.chances @ _HOLDS, drawn)
        names = [variable.name for variable in space.variables[: space.visible]]
        kept = [at for at, name in enumerate(names) if name in sample.network.nodes]
        settings = tuple(Setting(names[at], int(self.states[at])) for at in kept)
        return replace(self.action, settings=settings, reach=reach[:, kept], uncertain=False)


def natural_chances(space: Space, samples: list[Sample], cases: Cases) -> Floats:
    """The chance of each value (visible variables, records) given its parents, if left alone."""
    names = [variable.name for variable in space.variables]
    total, weight = np.zeros((space.visible, len(cases.counts))), np.zeros((space.visible, 1))
    for network, weights, _ in samples:
        for at, name in enumerate(names[: space.visible]):
            if name in network.nodes and len(network.parents[name]) <= 14:
                family = [names.index(member) for member in (*network.parents[name], name)]
                total[at] += weights @ network.table(name)[:, *cases.guess[family]]
                weight[at] += weights.sum()
    # A variable that no world holds cannot matter, and any chance will do.
    chances: Floats = (total + 1e-9) / (weight + 2e-9)
    return chances
