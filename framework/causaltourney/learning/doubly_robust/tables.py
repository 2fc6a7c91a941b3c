"""The estimator where a few labels are all that is adjusted for: on counts, for a whole batch.

The propensity is then an arm's share of a stratum, and needs no model and no folds. Where an arm
occurs in every stratum, the estimate is the back-door formula. Elsewhere an additive model of the
outcome stands in; without one, the arm's own strata stand for all.
"""

from collections.abc import Sequence

import numpy as np

from causaltourney.arrays import Array, Floats, ratio
from causaltourney.model.utility import Utility
from causaltourney.problems.data import Data

_RIDGE = 0.5
"""The rows' worth of prior belief that a covariate's label makes no difference."""


def table_means(
    data: Data, utility: Utility, lever: str | None, covariates: Sequence[str], modelled: bool
) -> Floats:
    """The mean utility under each state of a lever, and its error: (2, trials, states).

    Without a lever there is one state, in which nothing is done.
    """
    stratum_rows, rows, sums, squares, labels, complete = _tabulate(
        data, utility, lever, covariates
    )
    total = stratum_rows.sum(axis=1)[:, None]
    shares = ratio(stratum_rows, total, 0)[:, None]
    means, filled, arms = ratio(sums, rows, 0), rows > 0, rows.shape[1]
    variances = _variances(rows, sums, squares)
    # An estimate is a weighted sum of the cells' means, whose errors are independent.
    weights = ratio(shares * filled, (shares * filled).sum(axis=2, keepdims=True), 0)
    values = (weights * means).sum(axis=2)
    within = (weights**2 * variances).sum(axis=2)
    gaps = np.flatnonzero((shares * ~filled).any(axis=(1, 2)))
    if modelled and len(gaps):
        weights[gaps] = shares[gaps]
        loads, means[gaps] = _filled_in(rows[gaps], means[gaps], shares[gaps], labels)
        values = (weights * means).sum(axis=2)
        within[gaps] = (loads**2 * variances[gaps].reshape(len(gaps), 1, -1)).sum(axis=2)
    spread = (weights * ((means - values[..., None]) ** 2 - variances * (1 - weights))).sum(axis=2)
    errors = np.sqrt(within + ratio(np.maximum(spread, 0), total.repeat(arms, axis=1), 0))
    errors *= np.sqrt(ratio(np.ones(1), complete, 1))[:, None]
    return np.where(filled.any(axis=2), [values, errors], np.nan)


def _tabulate(
    data: Data, utility: Utility, lever: str | None, covariates: Sequence[str]
) -> tuple[Floats, Floats, Floats, Floats, Floats, Floats]:
    """All rows (trials, strata); the usable ones, with the sums of their utilities and of its
    squares (trials, arms, strata); and an indicator of each covariate's label (strata, labels).

    The last is the share of the rows that are complete in the covariates (trials).
    """
    names = list(dict.fromkeys([*covariates, *filter(None, [lever]), *utility.variables]))
    sizes = {variable.name: variable.size for variable in data.variables}
    recorded = data.as_recorded() if data.incomplete and not data.numeric else data
    table, complete = _completed(
        recorded.counts_under(None, *names), [sizes[n] for n in covariates]
    )
    shape = table.shape[1 : 1 + len(covariates)]
    counts = table.reshape(len(table), int(np.prod(shape)), -1).astype(float)
    states = np.indices(table.shape[1:]).reshape(len(names), *counts.shape[1:])
    columns = {n: np.where(s < sizes[n], s, np.nan) for n, s in zip(names, states, strict=True)}
    utilities = utility(columns.__getitem__)
    arms = columns[lever] if lever else np.zeros(utilities.shape)
    usable = (arms[..., None] == np.arange(sizes[lever] if lever else 1)) & ~np.isnan(
        utilities[..., None]
    )
    rows, sums, squares = (
        (counts.swapaxes(0, 1) @ (usable * np.nan_to_num(utilities)[..., None] ** power)).transpose(
            1, 2, 0
        )
        for power in range(3)
    )
    indicators = [np.eye(size)[s[:, 0]] for size, s in zip(shape, states, strict=False)]
    labels = np.hstack([np.zeros((counts.shape[1], 0)), *indicators])
    return counts.sum(axis=2), rows, sums, squares, labels, complete


def _completed(table: Array, sizes: Sequence[int]) -> tuple[Floats, Floats]:
    """Counts whose first variables, after the trials, have ``sizes`` states and no missing one;
    and the share of the rows that had all of those.

    Rows that lack a value are shared out like those that have it and agree in all else.
    """
    whole, counts = table[:, *map(slice, sizes)], table.astype(float)
    for axis, size in enumerate(sizes, 1):
        if counts.shape[axis] > size:
            known, missing = np.split(counts, [size], axis)
            others = tuple(other for other in range(1, counts.ndim) if other != axis)
            usual = known.sum(axis=others, keepdims=True) + 1
            masses = np.where(known.any(axis=axis, keepdims=True), known, usual)
            counts = known + missing * masses / masses.sum(axis=axis, keepdims=True)
    complete, total = (part.reshape(len(table), -1).sum(axis=1) for part in (whole, table))
    return counts, ratio(complete, total, 0)


def _variances(rows: Floats, sums: Floats, squares: Floats) -> Floats:
    """The variance of each cell's mean. A cell borrows one row's worth from its whole trial."""
    own = np.maximum(squares - ratio(sums**2, rows, 0), 0)
    count, total, square = (p.sum(axis=(1, 2), keepdims=True) for p in (rows, sums, squares))
    overall = ratio(np.maximum(square - ratio(total**2, count, 0), 0), count - 1)
    freedom = np.maximum(rows - 1, 0).sum(axis=(1, 2), keepdims=True)
    pooled = (own.sum(axis=(1, 2), keepdims=True) + 2 * overall) / (freedom + 2)
    return np.where(rows > 0, (own + pooled) / np.maximum(rows, 1) ** 2, 0)


def _filled_in(
    rows: Floats, means: Floats, shares: Floats, labels: Floats
) -> tuple[Floats, Floats]:
    """What each cell's mean weighs in each arm's estimate (trials, arms, cells), and the means,
    with a least-squares fit on the arm and the labels where a cell is empty."""
    trials, arms, strata = rows.shape
    features = np.hstack([np.eye(arms).repeat(strata, axis=0), np.tile(labels, (arms, 1))])
    weighted = features.T * rows.reshape(trials, 1, -1)
    ridge = np.diag(np.append(np.full(arms, 1e-9), np.full(labels.shape[1], _RIDGE)))
    inverse = np.linalg.inv(weighted @ features + ridge)
    slopes = inverse @ (weighted @ means.reshape(trials, -1, 1))
    fitted = (slopes[..., 0] @ features.T).reshape(rows.shape)
    empty = (shares * (rows == 0))[:, :, None] @ features.reshape(arms, strata, -1)
    own = np.eye(arms)[:, :, None] * (shares * (rows > 0))[:, None]
    loads = own.reshape(trials, arms, -1) + empty[:, :, 0] @ inverse @ weighted
    return loads, np.where(rows > 0, means, fitted)
