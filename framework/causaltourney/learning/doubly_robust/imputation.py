"""Multiple imputation of missing covariates, by chained equations (van Buuren 2018).

A missing value is copied from a row whose value is predicted alike (Little 1988) by the other
covariates, the arm and the outcome. That is sound if values are missing at random given those.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from causaltourney.arrays import Array, Floats, Ints, ratio
from causaltourney.learning.doubly_robust.covariates import Covariate
from causaltourney.learning.doubly_robust.estimates import MOST_IMPUTATIONS
from causaltourney.learning.doubly_robust.rows import Rows

_BURN_IN = 3
_DONORS = 5
_WAVES = 1
_MOST_PIECES = 100_000
_WORK = 5_000_000
"""The rows of all imputations together, past which there are only five."""


def imputable(covariate: Covariate) -> bool:
    """Whether values are missing. Among very many labels, a blank is one more."""
    return bool(0 < covariate.shares[-1] < 1) and not covariate.crowded


def split_cases(rows: Rows, covariates: Sequence[Covariate]) -> tuple[Ints, Rows]:
    """The rows, with those that lack a value and count several cases divided, as each case needs
    a value of its own; and the position that each had."""
    gaps = np.any([c.missing for c in covariates if imputable(c)], axis=0)
    pieces = np.where(gaps, np.minimum(rows.counts, 1 + _MOST_PIECES // gaps.sum()), 1)
    origins = np.repeat(np.arange(len(pieces)), pieces.astype(np.int64))
    split, parts = rows.take(origins), pieces[origins]
    nth = np.arange(len(origins)) - np.searchsorted(origins, origins)
    numbers = split.numbers + nth * (2**32 + 2_417)  # Far from any row's, and spread in a sketch.
    counts, weights = split.counts / parts, split.weights / parts
    return origins, replace(split, numbers=numbers, counts=counts, weights=weights)


def completions(
    rows: Rows, covariates: Sequence[Covariate], rng: np.random.Generator
) -> Iterator[list[Covariate]]:
    """The covariates, completed once for each per cent of the rows that lack a value (White,
    Royston & Wood 2011), within limits."""
    gaps = {at: c.missing for at, c in enumerate(covariates) if imputable(c)}
    incomplete = np.average(np.any(list(gaps.values()), axis=0), weights=rows.weights)
    most = np.clip(_WORK // len(rows.arms), 5, MOST_IMPUTATIONS)
    count = int(np.clip(math.ceil(100 * incomplete), 2, most))
    bins = [covariate.bins.copy() for covariate in covariates]
    for at, missing in gaps.items():
        shares = covariates[at].shares[:-1]
        bins[at][missing] = rng.choice(len(shares), missing.sum(), p=shares / shares.sum())
    bases = [_basis(c.filled(b, rows.weights)) for c, b in zip(covariates, bins, strict=True)]
    starts = np.cumsum([0, *(basis.shape[1] for basis in bases)])
    features = np.hstack([*(t[b] for t, b in zip(bases, bins, strict=True)), _results(rows)])
    for sweep in range(-_BURN_IN * (len(gaps) > 1), count):
        for at, missing in gaps.items():
            own = slice(starts[at], starts[at + 1])
            weights = _resampled(rows, rng) * ~missing
            others = np.delete(features, own, axis=1)
            bins[at][missing] = _drawn(covariates[at], others, weights, rng)
            features[missing, own] = bases[at][bins[at][missing]]
        if sweep >= 0:
            yield [c.filled(b.copy(), rows.weights) for c, b in zip(covariates, bins, strict=True)]


def _basis(covariate: Covariate) -> Array:
    features = np.zeros((covariate.size, 0)) if covariate.crowded else covariate.basis(_WAVES)[0]
    return features.astype(np.float32)


def _results(rows: Rows) -> Array:
    """An indicator of each arm, and each arm's outcome. An unknown arm or outcome is one more."""
    arms = rows.arms[:, None] == np.unique(rows.arms)
    centred = (rows.success - rows.success.mean()) / (rows.success.std() or 1)
    return np.hstack([arms, arms * centred[:, None]]).astype(np.float32)


def _resampled(rows: Rows, rng: np.random.Generator) -> Floats:
    """The weights of a Bayesian bootstrap (Rubin 1981), which carry the model's own uncertainty."""
    if rows.clusters is None:
        return np.asarray(rows.weights * rng.standard_gamma(rows.counts) / rows.counts)
    draws = rng.standard_exponential(rows.clusters.max() + 1)
    return np.asarray(rows.weights * draws[rows.clusters])


def _drawn(covariate: Covariate, others: Array, weights: Floats, rng: np.random.Generator) -> Array:
    """A bin for each row that lacks one. The other rows have ``weights``."""
    missing, bins = covariate.missing, covariate.bins
    labels = np.flatnonzero(covariate.shares[:-1])
    scale = covariate.centres is not None
    wanted = covariate.basis(0)[0][bins, :1] if scale else bins[:, None] == labels
    weighted = others * weights.astype(np.float32)[:, None]
    products = (weighted.T @ others).astype(float)
    products[np.diag_indices(len(products))] += 1 + 1e-5 * products.diagonal()
    slopes = np.linalg.solve(products, weighted.T @ wanted.astype(np.float32))
    predicted = others @ slopes.astype(np.float32)
    if scale:
        return bins[_matched(predicted[:, 0], missing, weights, rng)]
    # Labels are settled one by one: this one, or one of those that follow.
    chances, drawn, waiting = np.maximum(predicted, 1e-3), bins.copy(), missing.copy()
    for at, label in enumerate(labels):
        odds = ratio(predicted[:, at], chances[:, at:].sum(axis=1))
        drawn[waiting] = bins[_matched(odds, waiting, weights * (bins >= label), rng)]
        waiting &= drawn != label
        if not waiting.any():
            break
    return drawn[missing]


def _matched(predicted: Array, waiting: Array, weights: Floats, rng: np.random.Generator) -> Ints:
    """For each waiting row a donor, drawn by weight from those with the nearest predictions."""
    donors = np.flatnonzero(weights)
    donors = donors[np.argsort(predicted[donors], kind="stable")]
    mass, ordered = np.append(0, weights[donors].cumsum()), predicted[donors]
    low = np.maximum(mass[np.searchsorted(ordered, predicted[waiting], "left")] - _DONORS, 0)
    high = mass[np.searchsorted(ordered, predicted[waiting], "right")] + _DONORS
    places = np.searchsorted(mass[1:-1], rng.uniform(low, np.minimum(high, mass[-1])), "right")
    return np.asarray(donors[places])
