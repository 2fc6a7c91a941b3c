"""Picking the stimuli that best tell some models apart.

For two models, exp(−B) bounds how often one is taken for the other, where B sums the Bhattacharyya
distance between their answers over the stimuli. Each pick lowers the sum of these bounds the most,
so it goes to the pairs that are still the most alike.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from causaltourney.analysis.people.models import Model
from causaltourney.analysis.people.responses import Lapse, Softmax
from causaltourney.analysis.people.simulation import Noise
from causaltourney.arrays import Bools, Floats, Ints
from causaltourney.formats.people.stimuli import Stimuli
from causaltourney.tournament.scoring import choice_shares

_VARIANTS = np.linspace(0.05, 0.95, 5)
"""Where along its span each free parameter is also tried."""
_PARAMETERS = 0.25
"""The weight of telling one strategy's settings apart, where that of two strategies is 1."""
_CLEAR = 10
"""A lead of a strategy's usual range of scores, divided by this, is one unit of log odds."""


@dataclass(frozen=True, eq=False)
class Behaviour:
    """A strategy at one setting. With axes (stimuli, options): the chances of its answers, or its
    ratings in standard deviations; and its ``favourites``, if it chooses."""

    answers: Floats
    favourites: Bools | None

    @classmethod
    def of(cls, evidence: Floats, stimuli: Stimuli, noise: Noise) -> Behaviour:
        """From the evidence of a ``Rating`` or a ``Softmax``."""
        if stimuli.rated:
            return cls(evidence[0] / noise.value, None)
        lapse, beta = Lapse(stimuli.offered), noise.value
        if noise.kind == "lapse":  # People cannot see a narrow lead, so it counts for less.
            beta = _CLEAR / (-evidence.min(axis=-1).mean() or 1)
        chances = Softmax(stimuli.offered).expected(evidence, np.array([[beta]]))
        if noise.kind == "lapse":
            chances = lapse.expected(chances, np.array([[noise.value]]))
        shares = lapse.evidence(np.where(stimuli.offered, evidence, np.nan))[0]
        return cls(chances[0], choice_shares(shares) > 0)

    def agrees(self, other: Behaviour) -> Bools:
        """Where two have a favourite in common, or rate within a standard deviation."""
        if self.favourites is None or other.favourites is None:
            return np.asarray(np.abs(self.answers - other.answers)[:, 0] < 1)
        return np.asarray((self.favourites & other.favourites).any(axis=1))

    def distance(self, other: Behaviour) -> Floats:
        """The Bhattacharyya distance at each stimulus. A tie is no disagreement."""
        if self.favourites is None:
            return np.asarray((self.answers - other.answers)[:, 0] ** 2 / 8)
        overlap = np.sqrt(self.answers * other.answers).sum(axis=1).clip(1e-6, 1)
        return np.where(self.agrees(other), 0, -np.log(overlap))


def select(
    models: Sequence[Model], stimuli: Stimuli, noise: Noise, count: int, right: Floats | None
) -> Ints:
    """The positions of ``count`` stimuli, the most telling first.

    ``right`` (stimuli, options) marks the right options, each of which is then right equally often.
    """
    pairs = list(_pairs([_variants(model, stimuli, noise) for model in models]))
    distances = np.array([first.distance(second) for first, second, _ in pairs], np.float32)
    gains, logs = -np.expm1(-distances), np.log([weight for *_, weight in pairs])
    logs[~distances.any(axis=1)] = -1e9
    right = np.zeros((len(stimuli), 1)) if right is None else right
    # An option that is hardly ever right cannot take its share.
    sharing = (right[distances.any(axis=0)].sum(axis=0) >= count / right.shape[1]).sum()
    room = np.full(right.shape[1], np.ceil(count / max(sharing, 1)) + 1e-9)
    free, picked = np.ones(len(stimuli), bool), []
    for _ in range(count):
        gain = np.exp(np.maximum(logs - logs.max(), -60)).astype(np.float32) @ gains
        fitting = free & (right <= room).all(axis=1)
        best = int(np.where(fitting if fitting.any() else free, gain, -1).argmax())
        picked.append(best)
        free[best], room, logs = False, room - right[best], logs - distances[:, best]
    return np.array(picked)


def _variants(model: Model, stimuli: Stimuli, noise: Noise) -> list[Behaviour]:
    moved = (
        model.moved(side, low + share * (high - low))
        for side, (low, high) in enumerate(model.spans)
        for share in _VARIANTS
    )
    return [Behaviour.of(model.evidence(point), stimuli, noise) for point in (model.start, *moved)]


def _pairs(models: Sequence[list[Behaviour]]) -> Iterator[tuple[Behaviour, Behaviour, float]]:
    """A fit may take a strategy's user for any setting of another, or for another setting."""
    for first, second in combinations(models, 2):
        rivals = [(first[0], one) for one in second] + [(one, second[0]) for one in first[1:]]
        yield from ((*pair, 1 / len(rivals)) for pair in rivals)
    for variants in models:
        alike = list(combinations(variants, 2))
        yield from ((*pair, _PARAMETERS / len(alike)) for pair in alike)
