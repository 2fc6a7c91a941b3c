"""Estimated means with their errors, and the weights on the rows that gave them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

from causaltourney.arrays import Array, Floats, ratio

SKETCH = 2**13
"""Into how many sums the rows' influences are folded. Up to that many rows, nothing is lost."""
MOST_IMPUTATIONS = 20
WIDTH = SKETCH + MOST_IMPUTATIONS
"""The length of a sketch. Its last entries are for the differences between imputations."""


@dataclass(frozen=True, eq=False)
class Estimates:
    """Arrays with a leading axis of estimates, none of which can pass ``lowest`` or ``highest``.

    The covariance of their sampling errors is ``sketch @ sketch.T`` plus ``extra`` on the diagonal.
    For a chance, ``centre`` is ``value`` drawn towards a half as in Agresti and Coull's interval.
    Where an action was never seen in an ``unsupported`` share of the rows, the truth may lie
    further ``below`` or ``above``.
    """

    value: Floats
    centre: Floats
    below: Floats
    above: Floats
    unsupported: Floats
    lowest: Floats
    highest: Floats
    extra: Floats
    sketch: Floats

    @classmethod
    def of(cls, value: Floats, sketch: Floats, **more: Array | float) -> Estimates:
        """Estimates from 0 to 1. By default all rows support them, and the sketch is all error."""
        none = np.zeros(len(value))
        plain = cls(value, value, none, none, none, none, none + 1, none, sketch)
        return replace(plain, **{name: none + part for name, part in more.items()})

    @classmethod
    def unknown(cls, count: int) -> Estimates:
        """Estimates from 0 to 1 about which the data says nothing."""
        half, sketch = np.full(count, 0.5), np.zeros((count, WIDTH))
        return cls.of(half, sketch, below=0.5, above=0.5, unsupported=1)

    @classmethod
    def join(cls, parts: Sequence[Estimates]) -> Estimates:
        """The estimates of all parts, one after the other."""
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))

    @classmethod
    def pooled(cls, parts: Sequence[Estimates]) -> Estimates:
        """The same estimates from several imputations, by Rubin's (1987) rules."""
        mean = cls(*(np.mean([getattr(p, f.name) for p in parts], axis=0) for f in fields(cls)))
        count, within = len(parts), np.mean([(p.sketch**2).sum(axis=1) for p in parts], axis=0)
        sketch = parts[0].sketch
        sketch = sketch * np.sqrt(ratio(within, (sketch**2).sum(axis=1), 0))[:, None]
        between = np.array([part.value for part in parts]) - mean.value
        sketch[:, -count:] = between.T * math.sqrt((1 + 1 / count) / (count - 1))
        return replace(mean, sketch=sketch)

    def take(self, chosen: Array | Sequence[int]) -> Estimates:
        """Some of the estimates."""
        return Estimates(*(getattr(self, field.name)[chosen] for field in fields(self)))

    def scaled(self, origin: Floats | float, unit: float) -> Estimates:
        """The estimates of ``origin`` plus ``unit`` times these. The unit is positive."""
        places = (origin + unit * p for p in (self.value, self.centre, self.lowest, self.highest))
        value, centre, lowest, highest = places
        reach, errors = (unit * self.below, unit * self.above), unit * self.sketch
        extra = unit**2 * self.extra
        return Estimates(value, centre, *reach, self.unsupported, lowest, highest, extra, errors)

    def moved(self, start: Estimates, end: Estimates) -> Estimates:
        """These estimates, changed as a sample of their rows changes from ``start`` to ``end``."""
        change, ends = end.value - start.value, (self.lowest, self.highest)
        value, centre = (np.clip(part + change, *ends) for part in (self.value, self.centre))
        extra = self.extra + np.maximum(end.extra - start.extra, 0)
        sketch = self.sketch + end.sketch - start.sketch
        return Estimates(value, centre, end.below, end.above, end.unsupported, *ends, extra, sketch)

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


@dataclass(frozen=True, eq=False)
class Mean:
    """One action's ``estimate``, and three arrays with an entry for each row.

    ``taken`` marks the rows that show the action or are nearest to it, and ``loads`` is each
    row's share in the estimate. ``propensity`` is any row's chance of showing it.
    """

    estimate: Estimates
    taken: Array
    loads: Array
    propensity: Array

    @classmethod
    def unknown(cls, rows: int) -> Mean:
        """The mean under an action that no row shows."""
        none = np.zeros(rows, np.float32)
        return cls(Estimates.unknown(1), none > 0, none, none)
