"""The noisy-MAX: the noisy-OR for variables with graded states (Díez 1993)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from causaltourney.arrays import Floats
from causaltourney.model.mechanisms import Fold, Shape, Table


@dataclass(frozen=True, eq=False)
class NoisyMax(Fold):
    """Each parent, and a leak, proposes a state independently. The earliest state proposed wins.

    ``proposals`` has axes (worlds, rows, states): a row for each state of each parent in turn,
    then one for the leak.
    """

    proposals: Floats

    def start(self) -> Floats:
        return self.proposals[:, -1]

    def by_parent(self, shape: Shape) -> list[Floats]:
        """What each parent proposes, with axes (worlds, its states, states)."""
        return np.split(self.proposals, np.cumsum(shape[:-1], dtype=int), axis=1)[:-1]

    def links(self, shape: Shape) -> Iterator[tuple[int, Floats]]:
        states = np.arange(shape[-1])
        before = states[:, None, None]
        for parent, proposed in enumerate(self.by_parent(shape)):
            no_earlier = np.cumsum(proposed[..., ::-1], axis=-1)[..., ::-1]
            wins, loses = proposed[:, None], no_earlier[:, None]
            yield parent, wins * (states < before) + loses * (states == before)

    def influence(self, shape: Shape) -> np.typing.NDArray[np.bool_]:
        varies = [(rows != rows[:, :1]).any(axis=(1, 2)) for rows in self.by_parent(shape)]
        return np.array(varies, dtype=bool).reshape(len(varies), self.worlds).T

    def check(self, shape: Shape) -> None:
        Table(self.proposals).check((sum(shape[:-1]) + 1, shape[-1]))
