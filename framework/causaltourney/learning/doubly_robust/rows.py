"""The rows of a study: what each weighs, whom it stands for, and which depend on one another."""

from collections.abc import Collection
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from causaltourney.arrays import Array, Bools, Floats, Ints, ratio
from causaltourney.learning.doubly_robust.estimates import SKETCH, WIDTH


@dataclass(frozen=True, eq=False)
class Design:
    """How a problem's observed rows came about. Each array has an entry for each row.

    ``weights`` are sampling weights. Rows of one of the ``clusters``, numbered from 0, are not
    independent. The estimates are for the ``targeted`` rows. ``numbers`` tell the rows apart, so
    that estimates from different problems on the same rows have a covariance. A ``randomized``
    lever depends on no covariate. The numbers of the variables in ``codes`` are labels too.
    """

    weights: Floats | None = None
    clusters: Ints | None = None
    targeted: Bools | None = None
    numbers: Ints | None = None
    randomized: bool = False
    codes: Collection[str] = ()


@dataclass(frozen=True, eq=False)
class Rows:
    """For each row: how many cases it ``counts``, its ``success`` from 0 to 1, and its arm, which
    is negative if that or its outcome is unknown. See ``Design`` for the rest.

    The ``weights`` of all cases add up to their effective number (Kish 1965).
    """

    numbers: Ints
    counts: Floats
    weights: Floats
    success: Array
    arms: Array
    targeted: Bools
    clusters: Ints | None

    @classmethod
    def of(cls, counts: Floats, success: Array, arms: Array, design: Design) -> Rows:
        """All rows of a table."""
        weights = counts
        if design.weights is not None:
            weights = counts * (design.weights / design.weights.max())
            weights *= weights.sum() / (weights**2 / counts).sum()
        numbers = np.arange(len(counts)) if design.numbers is None else design.numbers
        targeted = np.ones(len(counts), bool) if design.targeted is None else design.targeted
        return cls(numbers, counts, weights, success, arms, targeted, design.clusters)

    def take(self, kept: Array) -> Rows:
        """The rows that are marked, or those at some positions."""
        if kept.dtype == bool and kept.all():
            return self
        parts = (getattr(self, field.name) for field in fields(self))
        return Rows(*(part if part is None else part[kept] for part in parts))  # type: ignore[arg-type]

    @cached_property
    def binary(self) -> bool:
        """Whether every success is 0 or 1."""
        return not ((self.success > 0) & (self.success < 1)).any()

    @cached_property
    def population(self) -> Floats:
        """Each row's share of those that the estimates are for."""
        return np.asarray(self.weights * self.targeted / (self.weights @ self.targeted))

    def by_unit(self, values: Floats) -> Floats:
        """Weighted sums of some values, whose squares add up as those of independent cases do."""
        if self.clusters is None:
            return np.asarray(values * self.weights / np.sqrt(self.counts))
        return np.asarray(np.bincount(self.clusters, values * self.weights), float)

    def design_effect(self, values: Array) -> float:
        """How many times its clusters multiply the variance of a column's mean; at least 1."""
        if self.clusters is None:
            return 1.0
        centred = values - np.average(values, weights=self.weights)
        sums = self.by_unit(centred)
        return max(float(ratio(sums @ sums, self.weights @ centred**2, 1)), 1.0)

    def sketch(self, influence: Floats) -> Floats:
        """The units' influences on an estimate, folded into sums that keep their sum of squares."""
        parts, (places, signs) = self.by_unit(influence), self._places
        sums = np.bincount(places, parts * signs, WIDTH)
        return sums * ratio(np.sqrt([parts @ parts]), np.sqrt([sums @ sums]), 0)

    @cached_property
    def _places(self) -> tuple[Ints, Floats]:
        """For each unit, the sum that it joins, and a sign from a hash of its number."""
        units = self.numbers if self.clusters is None else np.arange(self.clusters.max() + 1)
        mixed = units.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
        mixed = (mixed ^ mixed >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9)
        return units % SKETCH, np.where(mixed >> np.uint64(63), 1.0, -1.0)
