"""The algebra of linear equations. Weights have axes (worlds, parent, child)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from causaltourney.arrays import Floats, Ints
from causaltourney.errors import InputError
from causaltourney.model.graphs import reachable
from causaltourney.model.seeing import ImpossibleEvidence
from causaltourney.model.utility import Factor, Threshold

_NEGLIGIBLE = 1e-9


class Affine(NamedTuple):
    """Variables as their ``mean`` (worlds, variables) plus independent shocks of variance 1 times
    ``loadings`` (worlds, shocks, variables)."""

    mean: Floats
    loadings: Floats

    @property
    def deviations(self) -> Floats:
        """Standard deviations, with axes (worlds, variables)."""
        return np.asarray(np.linalg.norm(self.loadings, axis=1))

    def among(self, axes: Sequence[int]) -> Affine:
        """Some of the variables."""
        return Affine(self.mean[:, axes], self.loadings[:, :, axes])

    def moved(self, by: Affine, slopes: Floats, values: Floats) -> Affine:
        """These variables once those of ``by`` are at ``values``.

        ``slopes`` (worlds, those, these) are causal effects for doing, and regression coefficients
        for seeing.
        """
        shift = (values - by.mean)[:, None] @ slopes
        return Affine(self.mean + shift[:, 0], self.loadings - by.loadings @ slopes)

    def given(self, axes: Sequence[int], values: Floats) -> Affine:
        """After seeing some variables' values, if the shocks are normal."""
        seen = self.among(axes)
        units = np.where(seen.deviations > 0, seen.deviations, 1)[:, None]
        inverse = np.linalg.pinv(seen.loadings / units, _NEGLIGIBLE) / units.swapaxes(1, 2)
        after = self.moved(seen, inverse @ self.loadings, values)
        if not np.allclose(after.mean[:, axes], values, 1e-7, _NEGLIGIBLE * units[:, 0]):
            raise ImpossibleEvidence("what is seen cannot happen")
        return after.fixed(axes, values)

    def fixed(self, axes: Sequence[int], values: Floats) -> Affine:
        """With some variables exactly at their values, free of rounding."""
        mean, loadings = self.mean.copy(), self.loadings.copy()
        mean[:, axes], loadings[:, :, axes] = values, 0
        return Affine(mean, loadings)

    def expected(self, factor: Factor, axis: int) -> Floats:
        """The mean of a variable, or if the shocks are normal the chance of a threshold."""
        mean = self.mean[:, axis]
        if not isinstance(factor, Threshold):
            return mean
        from scipy.special import ndtr

        deviation = self.among([axis]).deviations[:, 0]
        low = max((n for how, n in factor.comparisons if how[0] == "<"), default=-np.inf)
        high = min((n for how, n in factor.comparisons if how[0] == ">"), default=np.inf)
        with np.errstate(divide="ignore", invalid="ignore"):
            tails = ndtr((low - mean) / deviation) + ndtr((mean - high) / deviation)
        return np.where(deviation > 0, tails, factor(mean))


def causal_order(weights: Floats) -> Ints:
    """Each world's variables with every parent before its children: (worlds, places)."""
    paths = reachable(weights != 0)
    if paths.diagonal(axis1=1, axis2=2).any():
        raise InputError("the graph has a cycle")
    return np.argsort(paths.sum(axis=1), axis=1, kind="stable")


def total_effects(weights: Floats) -> Floats:
    """(I − B)⁻¹ as (I + B)(I + B²)(I + B⁴)..., which is exactly zero where there is no path."""
    size = weights.shape[-1]
    total, power = np.eye(size) + weights, weights
    for _ in range(size.bit_length() - 1):
        power = power @ power
        total += total @ power
    return total


def wishart(root: Floats, freedom: int, rng: np.random.Generator) -> Floats:
    """Sums of products of normal rows with the covariance rootᵀ root (Bartlett 1933)."""
    worlds, size, _ = root.shape
    upper, (rows, columns), diagonal = np.zeros(root.shape), np.triu_indices(size, 1), range(size)
    upper[:, rows, columns] = rng.standard_normal((worlds, len(rows)))
    upper[:, diagonal, diagonal] = np.sqrt(rng.chisquare(freedom - np.arange(size), (worlds, size)))
    factor = upper @ root
    return factor.swapaxes(1, 2) @ factor
