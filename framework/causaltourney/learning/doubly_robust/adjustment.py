"""The mean outcome under each arm, such as P(target | do), by adjusting for covariates.

Rows are put into strata within which an arm is as good as randomly assigned: the combinations of
the covariates' values where the data fills them, and otherwise bands of the propensity score. The
estimate is an outcome model's mean prediction, corrected in each stratum by the arm's mean error
there. With full strata the model cancels, and this is the back-door formula.

An outcome that is no yes or no is a fraction from 0 to 1 (Gruber & van der Laan 2010).
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from causaltourney.arrays import Array, Bools, Floats, Ints, ratio
from causaltourney.learning.doubly_robust.covariates import Covariate
from causaltourney.learning.doubly_robust.estimates import SKETCH, Estimates, sketch_places
from causaltourney.learning.doubly_robust.regression import Design, chance

_MOST_UNFILLED = 0.25
"""The share of rows whose combination of values may lack an arm by chance, in exact strata."""
_ROWS_PER_NUMBER = 100
"""The rows that each stratum needs on average before a scale's numbers are taken as labels."""
_LEAST_DISPERSION = 1e-6


@dataclass(frozen=True, eq=False)
class Rows:
    """For each row: its number in the table, how often it occurs, its success from 0 to 1,
    its arm (negative if that or its outcome is unknown), and its place and sign in a sketch."""

    numbers: Ints
    weights: Floats
    success: Array
    arms: Array
    places: Array
    signs: Array

    @classmethod
    def of(cls, weights: Floats, success: Array, arms: Array) -> "Rows":
        """All rows of a table."""
        return cls(np.arange(len(weights)), weights, success, arms, *sketch_places(len(weights)))

    def take(self, kept: Bools) -> "Rows":
        """The rows that are marked."""
        return self if kept.all() else Rows(*(getattr(self, f.name)[kept] for f in fields(self)))


@dataclass(frozen=True, eq=False)
class _Strata:
    """Each row's stratum, and the strata in which the arm cannot be expected to occur."""

    members: Array
    unsupported: Bools


def adjust(
    rows: Rows, covariates: Sequence[Covariate], arms: Sequence[int], folds: Ints | None = None
) -> Estimates:
    """The mean success if every row had each of ``arms``. Covariates span the whole table.

    With ``folds``, a number for each row, the models are cross-fitted: a row's predictions come
    from the other folds (Chernozhukov et al. 2018).
    """
    if not len(rows.weights):
        return Estimates.unknown(len(arms), SKETCH)
    fit = _Fit(rows, covariates, folds)
    return Estimates.join([fit.estimate(arm) for arm in arms])


def weigh(rows: Rows, covariates: Sequence[Covariate], arms: Sequence[int]) -> Estimates:
    """The same from each arm's own rows, weighted by one over their propensity (Hájek 1971).

    Fitting the propensity removes the error that the covariates explain, so the standard errors
    are those of ``adjust`` (Hirano, Imbens & Ridder 2003).
    """
    fit = _Fit(rows, covariates, None)
    return Estimates.join([fit.weighted(arm) for arm in arms])


def combine(codes: Sequence[Array], sizes: Sequence[int], rows: int) -> tuple[Ints, int]:
    """A number for each combination of codes that occurs, in order, and how many there are."""
    key, span = np.zeros(rows, np.int64), 1
    for column, size in zip(codes, sizes, strict=True):
        if span * size >= 2**62:
            distinct, key = np.unique(key, return_inverse=True)
            span = len(distinct)
        key *= size
        key += column
        span *= size
    if span > 4 * rows + 1024:
        distinct, key = np.unique(key, return_inverse=True)
        return key, len(distinct)
    numbers = np.cumsum(np.bincount(key, minlength=1) > 0)
    return numbers[key] - 1, int(numbers[-1])


class _Fit:
    """The strata and models of one lever, each made when an arm first needs it."""

    def __init__(self, rows: Rows, covariates: Sequence[Covariate], folds: Ints | None) -> None:
        whole = not covariates or len(rows.numbers) == len(covariates[0].bins)
        self._covariates = [c if whole else c.take(rows.numbers) for c in covariates]
        self._rows, self._folds = rows, folds
        self._total = float(rows.weights.sum())
        self._scores: dict[int, Floats] = {}

    def estimate(self, arm: int) -> Estimates:
        taken = self._rows.arms == arm
        if not taken.any():
            return Estimates.unknown(1, SKETCH)
        if self._exact is not None and self._fills(taken):
            strata = _Strata(self._exact, np.zeros(self._exact.max() + 1, dtype=bool))
            model, used = np.zeros(len(taken)), 0.0
        else:
            strata = self._strata(taken, self._propensity(arm, taken))
            model, used = self._model(arm)
        return _standardise(self._rows, taken, strata, model, used, self._dispersion)

    def weighted(self, arm: int) -> Estimates:
        rows, taken = self._rows, self._rows.arms == arm
        if not taken.any() or self._fills(taken):
            return self.estimate(arm)  # In full strata, weighting is the back-door formula too.
        inverse = taken / np.maximum(chance(self._propensity(arm, taken)), 1 / self._total)
        inverse /= rows.weights @ inverse
        value, (model, used) = np.array([rows.weights @ (inverse * rows.success)]), self._model(arm)
        influence = inverse * (rows.success - model) / math.sqrt(1 - used)
        influence += (model - rows.weights @ model / self._total) / self._total
        none = np.zeros(1)
        return Estimates(value, value, none, none, none, _sketch(rows, influence)[None])

    def _fills(self, taken: Bools) -> bool:
        """Whether an arm occurs with every combination of values."""
        return self._exact is not None and bool(np.bincount(self._exact, taken).all())

    @cached_property
    def _dispersion(self) -> float:
        """The outcome's variance, as a share of what a yes or no with its mean would have."""
        known = self._rows.arms >= 0
        weights, success = self._rows.weights[known], self._rows.success[known]
        if np.isin(success, (0, 1)).all():
            return 1.0
        mean = np.average(success, weights=weights)
        variance = np.average((success - mean) ** 2, weights=weights)
        return max(float(variance / (mean * (1 - mean))), _LEAST_DISPERSION)

    @cached_property
    def _exact(self) -> Ints | None:
        """The combination of values in each row, if there are few enough to be of use."""
        covariates = self._covariates
        entropy = sum(-c.shares @ np.log(c.shares + 1e-300) for c in covariates)
        if not all(c.exact for c in covariates) or entropy > 3 * math.log(self._total + 1):
            return None
        bins, sizes = [c.bins for c in covariates], [c.size for c in covariates]
        members, count = combine(bins, sizes, len(self._rows.weights))
        scaled = any(c.centres is not None for c in covariates)
        return None if scaled and count * _ROWS_PER_NUMBER > self._total else members

    @cached_property
    def _design(self) -> Design:
        return Design(self._covariates, self._rows.weights, self._rows.arms)

    @cached_property
    def _outcomes(self) -> list[tuple[Floats, Floats, float]]:
        """The outcome model of each of the ``_trainings``."""
        success, arms = self._rows.success, self._rows.arms
        return [
            self._design.outcome(success, np.where(t, arms, -1), arms.max() + 1, self._dispersion)
            for t in self._trainings
        ]

    @cached_property
    def _trainings(self) -> list[Bools]:
        """The rows that models are fitted on: all of them, or all but each fold."""
        if self._folds is None:
            return [np.ones(len(self._rows.arms), dtype=bool)]
        return [self._folds != fold for fold in range(self._folds.max() + 1)]

    def _own(self, predictions: Sequence[Floats]) -> Floats:
        """Each row's prediction, from the model that did not see its fold."""
        if self._folds is None:
            return predictions[0]
        return np.asarray(np.array(predictions)[self._folds, np.arange(len(self._folds))])

    def _model(self, arm: int) -> tuple[Floats, float]:
        """Each row's predicted success under an arm, and how much of its error fitting hides."""
        log_odds = self._own([score + levels[arm] for score, levels, _ in self._outcomes])
        return chance(log_odds), self._outcomes[0][2] if self._folds is None else 0.0

    def _propensity(self, arm: int, taken: Bools) -> Floats:
        for other, score in self._scores.items():
            if np.array_equal(self._rows.arms != other, taken):
                return -score
        scores = [self._design.propensity(taken, training) for training in self._trainings]
        self._scores = {arm: self._own(scores)}
        return self._scores[arm]

    def _strata(self, taken: Bools, score: Floats) -> _Strata:
        weights, own = self._rows.weights, score[taken]
        seen = float(weights @ taken)
        if self._exact is not None:
            sizes, filled = np.bincount(self._exact, weights), np.bincount(self._exact, taken) > 0
            beyond = np.bincount(self._exact, score < own.min() - 1e-9) > 0
            unsupported = ~filled & (beyond | (sizes * seen > 12 * self._total))
            if sizes @ (~filled & ~unsupported) <= _MOST_UNFILLED * self._total:
                return _Strata(self._exact, unsupported)
        # Bands are narrow where the arm is rare. Below its lowest score, it was never seen.
        bands = int(np.clip(math.sqrt(seen) / 2, 1, 100))
        order = np.argsort(own)
        cuts = np.searchsorted(
            np.cumsum(weights[taken][order]), seen * (np.arange(bands) / bands) ** 2, "right"
        )
        edges = np.unique(own[order[cuts]]) - 1e-9
        members = np.searchsorted(edges, score, side="right")
        return _Strata(members, np.arange(len(edges) + 1) == 0)


def _standardise(
    rows: Rows, taken: Bools, strata: _Strata, model: Floats, used: float, dispersion: float
) -> Estimates:
    """One arm's estimate, from a ``model`` of it that ``used`` some of the rows' freedom."""
    members, count = strata.members, len(strata.unsupported)
    weights, total = rows.weights, rows.weights.sum()
    shares = np.bincount(members, weights, count) / total
    homes, own, errors = members[taken], weights[taken], rows.success[taken] - model[taken]
    seen = np.bincount(homes, own, count).astype(float)
    corrections = ratio(np.bincount(homes, own * errors, count), seen, 0)
    errors -= corrections[homes]
    fitted = model + corrections[members]
    rates = np.clip(ratio(np.bincount(members, weights * fitted, count) / total, shares, 0), 0, 1)
    value = float(shares @ rates)

    influence = (fitted - value) / total
    between = float(weights @ influence**2)
    influence[taken] += ratio(shares, seen, 0)[homes] * errors
    empirical = float(weights @ influence**2)

    overall = (own @ rows.success[taken] + 1) / (own.sum() + 2)
    usual = dispersion * max(overall * (1 - overall), value * (1 - value))
    spreads = _spreads(np.bincount(homes, own * errors**2, count) / (1 - used), seen, usual)
    between = max(between - float(ratio(shares * spreads, seen, 0).sum() / total), 0)
    # Two successes and two failures are shared among the strata, by what each adds to the error.
    loads = ratio(shares**2, seen, 0)
    added = 4 * loads / loads.sum()
    pull = ratio(added, seen + added, 0)
    spreads = (1 - pull) * spreads + pull * dispersion * (0.25 + (1 - pull) * (rates - 0.5) ** 2)
    within = (shares**2 * spreads / np.maximum(seen + added, 1))[~strata.unsupported].sum()
    centre = value + float(shares * pull @ (0.5 - rates))
    unseen = shares * strata.unsupported
    return Estimates(
        value=np.array([value]),
        centre=np.array([centre]),
        below=np.array([unseen @ rates]),
        above=np.array([unseen @ (1 - rates)]),
        extra=np.array([max(within + between - empirical, 0)]),
        sketch=_sketch(rows, influence)[None],
    )


def _sketch(rows: Rows, influence: Floats) -> Floats:
    """The rows' influences on an estimate, folded into sums that keep their sum of squares."""
    sums = np.bincount(rows.places, influence * np.sqrt(rows.weights) * rows.signs, SKETCH)
    return sums * ratio(np.sqrt([rows.weights @ influence**2]), np.sqrt([sums @ sums]), 0)


def _spreads(squares: Floats, seen: Floats, usual: float) -> Floats:
    """The variance of one row in each stratum, from its squared errors and the arm's ``usual`` one.

    A stratum's mean uses up one row, which it borrows back from the thin strata. For an empty
    stratum, this is the variance of the model's error there.
    """
    thin = (seen > 0) & (seen <= 10)
    pooled = (squares[thin].sum() + 8 * usual) / ((seen[thin] - 1).sum() + 8)
    return ratio(squares + pooled, seen, usual / 2)
