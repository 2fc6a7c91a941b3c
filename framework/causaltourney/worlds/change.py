"""Worlds whose mechanisms switch or drift while their rows are recorded."""

from dataclasses import dataclass

import numpy as np

from causaltourney.arrays import Floats
from causaltourney.errors import InputError
from causaltourney.model.ensemble import Ensemble
from causaltourney.model.network import Network
from causaltourney.problems.data import Data
from causaltourney.worlds.world import World


@dataclass(frozen=True, eq=False)
class Change:
    """The worlds as they were ``before``. The truth, knowledge and experiments are those of now.

    ``start`` and ``end`` are shares of the rows. Rows before ``start`` come from the earlier
    world, and those after ``end`` from the present one. In between, the chance of the present
    one rises evenly. Without an ``end``, the world switches at once.
    """

    before: Network | Ensemble | World
    start: float = 0.5
    end: float | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.start <= (self.start if self.end is None else self.end) <= 1:
            raise InputError("a change needs 0 <= start <= end <= 1, as shares of the rows")

    def __str__(self) -> str:
        if self.end in (None, self.start):
            return f"The world switches after {self.start:.0%} of the rows."
        return f"The world drifts from {self.start:.0%} to {self.end:.0%} of the rows."

    def progress(self, samples: int) -> Floats:
        """For each row, the chance that it comes from the present world."""
        times = (np.arange(samples) + 0.5) / max(samples, 1)
        if self.end is None or self.end == self.start:
            return (times > self.start).astype(float)
        return np.clip((times - self.start) / (self.end - self.start), 0, 1)

    def blend(self, earlier: Data, present: Data, rng: np.random.Generator) -> Data:
        """The rows over time, from a batch of data sets of each world."""
        is_present = rng.random((present.trials, present.samples)) < self.progress(present.samples)
        rows = np.where(is_present[..., None], present.values, earlier.values)
        return Data.from_rows(present.variables, rows, incomplete=present.incomplete)
