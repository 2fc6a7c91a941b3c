"""Small noisy-OR networks that a decision maker is told of."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from causaltourney.arrays import Array, Bools, Floats, read_only
from causaltourney.errors import Declined
from causaltourney.model.actions import Action

MAX_VARIABLES = 10


@dataclass(frozen=True, eq=False)
class Hypotheses:
    """Equally likely networks of binary variables. A batch adds a leading trial axis.

    ``strengths`` (hypotheses, parent, child) is 0 where there is no edge. ``backgrounds``
    (hypotheses, variables) is each variable's chance when no parent is present. A number that the
    decision maker is not told is NaN.
    """

    strengths: Floats
    backgrounds: Floats

    @property
    def edges(self) -> Bools:
        """The graphs, with the axes of ``strengths``."""
        return np.asarray(self.strengths != 0)

    def map(self, change: Callable[[Array], Array]) -> Hypotheses:
        """The same change to both arrays."""
        return Hypotheses(change(self.strengths), change(self.backgrounds))

    def filled(self, base_rate: float, strength: float, background: float) -> Hypotheses:
        """With these for the numbers that are not told. ``base_rate`` is for a root."""
        untold = np.where(self.edges.any(axis=-2), background, base_rate)
        return Hypotheses(
            np.where(np.isnan(self.strengths), strength, self.strengths),
            np.where(np.isnan(self.backgrounds), untold, self.backgrounds),
        )

    def joint(self) -> Floats:
        """The chance of each of ``joint_states``, with axes (hypotheses, states)."""
        return np.asarray(self._factors().prod(axis=-1))

    def outcomes(self, names: Sequence[str], actions: Sequence[Action]) -> Floats:
        """The same after each action, with axes (actions, hypotheses, states)."""
        factors, states = self._factors(), joint_states(len(names))
        found = np.zeros((len(actions), *factors.shape[:-1]))
        for outcome, action in zip(found, actions, strict=True):
            if action.uncertain:
                raise Declined(f"needs to know what each action sets, and is not told of {action}")
            for chance, settings in action.mixture():
                forced = factors.copy()
                for setting in settings:
                    at = names.index(setting.variable)
                    forced[..., at] = states[:, at] == setting.state
                outcome += chance * forced.prod(axis=-1)
        return np.moveaxis(found, 0, -3)

    def _factors(self) -> Floats:
        """P(variable | parents) in each joint state: (hypotheses, states, variables)."""
        states = joint_states(self.backgrounds.shape[-1])
        absent = 1 - self.backgrounds[..., None, :]
        for parent, present in enumerate(states.T):
            absent = absent * (1 - self.strengths[..., parent, None, :] * present[:, None])
        return np.where(states, 1 - absent, absent)


@cache
def joint_states(variables: int) -> Bools:
    """Every state of some binary variables, the last changing fastest: (states, variables)."""
    return read_only(
        np.array(np.indices((2,) * variables).reshape(variables, -1).T, bool, order="C")
    )


def information(outcomes: Floats) -> Floats:
    """The bits that an outcome shares with the hypothesis, from axes (..., hypotheses, states)."""
    bits: Floats = _entropy(outcomes.mean(axis=-2)) - _entropy(outcomes).mean(axis=-1)
    return np.maximum(bits, 0)


def _entropy(chances: Floats) -> Floats:
    return np.asarray(-(chances * np.log2(np.where(chances > 0, chances, 1))).sum(axis=-1))
