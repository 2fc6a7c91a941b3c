"""Whether an adjustment can be trusted: the covariates' balance, and the overlap of the actions."""

from collections.abc import Iterator, Sequence

import numpy as np

from causaltourney.analysis.advice.answer import Balance, Propensities, Trait
from causaltourney.analysis.advice.readings import Fitted
from causaltourney.analysis.advice.routes import Route
from causaltourney.analysis.advice.study import Study
from causaltourney.arrays import Array, Bools, Floats, ratio
from causaltourney.formats.tables import Column
from causaltourney.learning.doubly_robust.covariates import bounded
from causaltourney.learning.doubly_robust.estimates import Mean
from causaltourney.learning.doubly_robust.rows import Rows

_BINS = 20
_LEAST_PROPENSITY = 0.1
"""Rows overlap where every action has this propensity (Crump et al. 2009), or if it is rare, a
fifth of its usual one."""
_MOST_TRAITS = 3
_TELLING = 0.25


def balance(study: Study, route: Route, fit: Fitted) -> Iterator[Balance]:
    """For each column that was adjusted for, how far the actions' rows differ in it."""
    rows, shown = fit.rows, [mean for mean in fit.means if mean.taken.any()]
    if not shown or not route.columns:
        return
    plain = [rows.weights * mean.taken for mean in shown]
    weightings = np.array(
        [rows.weights, rows.population, *plain, *(m.loads for m in shown)], np.float32
    )
    groups = np.insert(np.arange(2, len(weightings)).reshape(2, -1), 0, 1, axis=1)
    for name in route.columns:
        means, spreads, _ = _means(study.table[name], rows, weightings)
        gaps = ratio(np.ptp(means[groups], axis=1), spreads, 0)
        yield Balance(route.lever, name, *np.fmax(gaps, 0).max(axis=1).tolist())


def propensities(action: str, rows: Rows, mean: Mean) -> Propensities:
    """How an action's propensity is spread in the rows that show it, and in the others."""
    bins = np.minimum(mean.propensity * _BINS, _BINS - 1).astype(np.int64)
    parts = (
        np.bincount(bins, rows.weights * marked, _BINS) for marked in (mean.taken, ~mean.taken)
    )
    shown, others = (tuple(ratio(part, part.sum(), 0).tolist()) for part in parts)
    return Propensities(action, shown, others)


def overlapping(fit: Fitted) -> Bools:
    """The rows that might well have shown any action that some row shows."""
    rows, kept = fit.rows, np.ones(len(fit.rows.arms), dtype=bool)
    for mean in (mean for mean in fit.means if mean.taken.any()):
        usual = rows.weights @ mean.taken / (rows.weights @ (mean.taken | rows.targeted))
        kept &= mean.propensity >= min(_LEAST_PROPENSITY, usual / 5)
    return kept


def traits(study: Study, names: Sequence[str], rows: Rows, inside: Bools) -> tuple[Trait, ...]:
    """The columns in which some of the targeted rows differ most from the other ones."""
    weightings = np.array([rows.weights, rows.population * inside, rows.population * ~inside])
    found = []
    for name in names:
        (_, own, others), spreads, labels = _means(study.table[name], rows, weightings)
        gaps = np.nan_to_num(ratio(own - others, spreads, 0))
        at = int(gaps.argmax() if len(gaps) == 2 else np.abs(gaps).argmax())
        trait = Trait(name, labels[at] if labels else None, float(own[at]), float(others[at]))
        found.append((abs(float(gaps[at])), trait))
    found.sort(key=lambda pair: -pair[0])
    return tuple(trait for gap, trait in found[:_MOST_TRAITS] if gap >= _TELLING)


def _means(column: Column, rows: Rows, weightings: Array) -> tuple[Floats, Floats, tuple[str, ...]]:
    """A column's mean or its labels' shares under each weighting, their standard deviations under
    the first, and the labels. Missing values are left out."""
    if not column.numeric or (column.coded and column.distinct == 2):
        codes = column.codes[rows.numbers].astype(np.intp) + 1
        sums = np.array([np.bincount(codes, w, column.distinct + 1)[1:] for w in weightings])
        shares = ratio(sums, sums.sum(axis=1, keepdims=True))
        return shares, np.sqrt(shares[0] * (1 - shares[0])), column.labels
    numbers = bounded(column.numbers[rows.numbers])
    known = ~np.isnan(numbers)
    origin = numbers[known].mean() if known.any() else 0.0
    centred = np.where(known, numbers - origin, 0)
    unit = np.abs(centred).max() or 1.0
    centred = (centred / unit).astype(weightings.dtype)
    totals = weightings @ known.astype(weightings.dtype)
    means = ratio(weightings @ centred, totals)[:, None].astype(float)
    variance = ratio(weightings[0] @ centred**2, totals[0]) - means[0] ** 2
    return origin + unit * means, unit * np.sqrt(np.maximum(variance, 0)), ()
