"""Means and sums of products: all that a linear method needs of its rows."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from causaltourney.arrays import Array, Floats, Ints, Seeds, Selection, ratio, read_only
from causaltourney.errors import Declined
from causaltourney.problems.records import OBSERVED, Axes, Patterns, Record, check_batch


class Scatter(NamedTuple):
    """The number of ``rows``, each variable's ``mean``, and the sums of ``products`` of deviations
    from those, with axes (variables, variables). A batch adds a trial axis. No rows give zeros."""

    rows: Floats
    mean: Floats
    products: Floats

    @classmethod
    def of(cls, columns: Floats, weights: Array) -> Scatter:
        """From ``columns`` (trials, variables, rows) and ``weights`` (trials, rows).

        A row with a NaN is left out.
        """
        if (missing := np.isnan(columns)).any():
            columns, weights = np.where(missing, 0, columns), weights * ~missing.any(axis=1)
        rows, weights = weights.sum(axis=1).astype(float), weights[:, None]
        mean = ratio((columns * weights).sum(axis=2), rows[:, None], 0)
        deviations = columns - mean[..., None]
        return cls(rows, mean, (deviations * weights) @ deviations.swapaxes(1, 2))

    @property
    def covariance(self) -> Floats:
        """The unbiased estimate; NaN from fewer than two rows."""
        return ratio(self.products, np.maximum(self.rows - 1, 0)[..., None, None])

    def among(self, axes: Axes) -> Scatter:
        """Some of the variables, in a batch."""
        at = np.array(axes, np.int64)
        return Scatter(self.rows, self.mean[:, at], self.products[:, at[:, None], at])

    def pooled(self, other: Scatter) -> Scatter:
        """The rows of two batches together (Chan, Golub & LeVeque 1979)."""
        rows, gap = self.rows + other.rows, other.mean - self.mean
        share = ratio(other.rows, rows, 0)[:, None]
        between = (self.rows[:, None] * share * gap)[:, :, None] * gap[:, None]
        return Scatter(rows, self.mean + share * gap, self.products + other.products + between)


class Summarised(Record):
    """Observations of jointly normal variables, held as their ``scatter``.

    There must be more rows than variables. Given the scatter, such rows are uniform over all that
    have it, so on request they are drawn that way by ``seeds``. With a ``reason``, that declines.
    """

    def __init__(self, scatter: Scatter, seeds: Seeds, reason: str = "") -> None:
        super().__init__((0,) * scatter.mean.shape[1], len(seeds))
        self.scatters[tuple(range(len(self.sizes))), ()] = self._scatter = scatter
        self._seeds, self._reason = seeds, reason

    def _count(self, axes: Axes, without: Axes) -> Ints:
        return self._scatter.rows.astype(np.int64) * (OBSERVED not in without)

    def take(self, trials: Selection) -> Summarised:
        some = Scatter(*(part[trials] for part in self._scatter))
        return Summarised(some, self._seeds[trials], self._reason)

    def without_order(self, reason: str) -> Summarised:
        return Summarised(self._scatter, self._seeds, reason)

    def observed_only(self) -> bool:
        return True

    def patterns(self) -> Patterns:
        return self._sequence

    def sequence(self) -> Patterns:
        return self._sequence

    @cached_property
    def _sequence(self) -> Patterns:
        if self._reason:
            raise Declined(self._reason)
        rows, width = int(self._scatter.rows[0]), len(self.sizes)
        check_batch(self.trials, rows * width, bytes_each=8)
        columns = np.empty((self.trials, width, rows))
        for seed, column in zip(self._seeds.tolist(), columns, strict=True):
            np.random.default_rng(seed).standard_normal(out=column)
        columns -= columns.mean(axis=2, keepdims=True)
        whitening = np.linalg.inv(np.linalg.cholesky(columns @ columns.swapaxes(1, 2)))
        # The root is taken of correlations, or rounding would swamp a variable in small units.
        units = np.sqrt(self._scatter.products.diagonal(axis1=1, axis2=2))[..., None]
        correlations = ratio(self._scatter.products, units * units.swapaxes(1, 2), 0)
        spreads, axes = np.linalg.eigh(correlations)
        root = units * (axes * np.sqrt(np.maximum(spreads, 0))[:, None]) @ axes.swapaxes(1, 2)
        return Patterns.of(read_only(root @ whitening @ columns + self._scatter.mean[..., None]))
