"""Estimates of outcomes from 0 to 1, such as P(target | do), with their errors."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from causaltourney.arrays import Array, Floats

SKETCH = 2**13
"""Into how many sums the rows' influences are folded. Up to that many rows, nothing is lost."""


@dataclass(frozen=True, eq=False)
class Estimates:
    """Arrays with a leading axis of estimates.

    The covariance of their sampling errors is ``sketch @ sketch.T`` plus ``extra`` on the diagonal.
    ``centre`` is ``value`` drawn towards a half as in Agresti and Coull's interval. Where an action
    was never seen among some kind of rows, the truth may lie further ``below`` or ``above``.
    """

    value: Floats
    centre: Floats
    below: Floats
    above: Floats
    extra: Floats
    sketch: Floats

    @classmethod
    def join(cls, parts: Sequence["Estimates"]) -> "Estimates":
        """The estimates of all parts, one after the other."""
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))

    @classmethod
    def unknown(cls, count: int, width: int) -> "Estimates":
        """Estimates about which the data says nothing."""
        half = np.full(count, 0.5)
        return cls(half, half, half, half, np.zeros(count), np.zeros((count, width)))

    def take(self, chosen: Array | Sequence[int]) -> "Estimates":
        """Some of the estimates."""
        return Estimates(*(getattr(self, field.name)[chosen] for field in fields(self)))

    def moved(self, start: "Estimates", end: "Estimates") -> "Estimates":
        """These estimates, changed as a sample of their rows changes from ``start`` to ``end``."""
        change = end.value - start.value
        value, centre = (np.clip(part + change, 0, 1) for part in (self.value, self.centre))
        extra = self.extra + np.maximum(end.extra - start.extra, 0)
        sketch = self.sketch + end.sketch - start.sketch
        return Estimates(value, centre, end.below, end.above, extra, sketch)

    @cached_property
    def covariance(self) -> Floats:
        """With axes (estimates, estimates)."""
        return np.asarray(self.sketch @ self.sketch.T + np.diag(self.extra))

    @property
    def errors(self) -> Floats:
        """The standard errors."""
        return np.sqrt(self.covariance.diagonal())

    def draw(self, rng: np.random.Generator, draws: int) -> Floats:
        """Values that the truth may have, with axes (draws, estimates)."""
        spreads, axes = np.linalg.eigh(self.covariance)
        root = (axes * np.sqrt(np.maximum(spreads, 0))) @ axes.T
        errors = rng.standard_normal((draws // 2, len(root))) @ root
        unseen = rng.random((draws // 2, len(root)))
        unseen = np.vstack([unseen, 1 - unseen]) * (self.below + self.above) - self.below
        return np.asarray(self.centre + np.vstack([errors, -errors]) + unseen)


def sketch_places(rows: int) -> tuple[Array, Array]:
    """For each row, the sum that its influence joins and the sign that it takes there."""
    signs = np.random.default_rng(0).integers(0, 2, rows, np.int8) * 2 - 1
    return (np.arange(rows) % SKETCH).astype(np.int16), signs
