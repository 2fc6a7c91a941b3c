"""Penalised logistic and linear regression, with the interactions and steps that the data wants."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from causaltourney.arrays import Array, Bools, Floats, Ints, ratio
from causaltourney.errors import TooLarge
from causaltourney.learning.doubly_robust.covariates import LABEL_PRECISION, Covariate
from causaltourney.learning.doubly_robust.newton import Response, Solution, newton
from causaltourney.learning.doubly_robust.rows import Rows

MAX_FEATURES = 2_000
_WORK = 4e8
"""Rows times features squared in one fit. Longer tables are sampled; all their rows are scored."""
_MOST_ROWS = 50_000
_MOST_PRODUCTS = 24
_MOST_STEPS = 4
_SWEEPS = 6

_Term = list[tuple[int, Floats]]
"""A product of functions of covariates: each one's position, and its value in each bin."""


@dataclass(frozen=True, eq=False)
class Fit:
    """A ``score`` for each row, to which each arm adds one of the ``levels``, and the share of the
    rows' freedom ``used`` up. The ``solution`` is for the ``sample``, in which each row ``stands``
    for some rows like it."""

    score: Floats
    levels: Floats
    used: float
    solution: Solution
    sample: Ints
    stands: Floats

    def predicted(self, arm: int) -> Floats:
        """Each row's expected response under an arm."""
        return self.solution.response.in_own_unit(self.score + self.levels[arm])

    def influence(self, arm: int, shares: Floats) -> Floats:
        """How far each row's error moves the sum of those predictions times some ``shares``."""
        response, score = self.solution.response, self.score[self.sample] + self.levels[arm]
        moves = shares[self.sample] * self.stands * response.steepness(score)
        direction = (moves.astype(np.float32) @ self.solution.features).astype(float)
        direction[: len(self.levels)] = moves.sum() * (np.arange(len(self.levels)) == arm)
        return np.asarray(
            np.bincount(self.sample, self.solution.influence(direction), len(shares)), float
        )


class Regression:
    """The features of some covariates, on a sample of the rows in which rare arms stay whole.

    A feature that clusters repeat needs that much more evidence, in its prior and in score tests.
    """

    def __init__(self, covariates: Sequence[Covariate], rows: Rows) -> None:
        covariates = [*covariates, *(c.curve for c in covariates if c.curve)]
        self._crowded = [covariate for covariate in covariates if covariate.crowded]
        self._covariates = [covariate for covariate in covariates if not covariate.crowded]
        scales = sum(covariate.centres is not None for covariate in covariates)
        self._waves = int(np.clip(min(rows.weights.sum() ** (1 / 3), 90 / max(scales, 1)), 2, 32))
        bases = [covariate.basis(self._waves) for covariate in self._covariates]
        self._bases = [features for features, _ in bases]
        self._places = [(c, f) for c, b in enumerate(self._bases) for f in range(b.shape[1])]
        if (width := len(self._places)) > MAX_FEATURES:
            raise TooLarge(f"adjusting needs {width:,} terms; the limit is {MAX_FEATURES:,}")
        most = int(np.clip(_WORK / (width + 1) ** 2, 10_000, _MOST_ROWS))
        self._all = rows
        self._rows, self._sampled = _sample(rows.weights, rows.arms, most)
        self._features = np.empty((len(self._rows), width), np.float32, order="F")
        self._repeats, self._curves, start = np.ones(width), list[Ints](), 0
        for covariate, basis in zip(self._covariates, self._bases, strict=True):
            own = slice(start, start := start + basis.shape[1])
            self._features[:, own] = (
                basis.T.astype(np.float32).take(covariate.bins[self._rows], axis=1).T
            )
            if covariate.centres is not None:
                self._curves.append(np.arange(own.start + 2, own.stop - bool(covariate.shares[-1])))
            if rows.clusters is not None and basis.shape[1]:
                self._repeats[own] = rows.design_effect(basis[covariate.bins, 0])
        self._precision = np.concatenate([[], *(prior for _, prior in bases)]) * self._repeats

    def score(self, values: Array, training: Bools) -> Floats:
        """For each row, the log-odds of a yes, or a score that rises with an expected amount."""
        fit = self._fit(np.ones((len(values), 1), dtype=bool), values, training)
        return np.asarray(fit.score + fit.levels[0])

    def outcome(self, training: Bools) -> Fit:
        """The model of success, from the ``training`` rows that have an arm."""
        arms = self._all.arms
        given = arms[:, None] == np.arange(arms.max() + 1)
        return self._fit(given, self._all.success, training & (arms >= 0))

    def _fit(self, given: Bools, values: Array, training: Bools) -> Fit:
        """A first fit shows which terms to add and how smooth the curves are. The labels of crowded
        covariates are fitted in turn with the features. ``given`` (rows, arms) marks the arms."""
        rows, weights, first = self._rows, self._all.weights * training, given.shape[1]
        whole, labelled, freedom = Response.of(values, weights), np.zeros(len(weights)), 0.0
        response = whole.take(rows, self._sampled * training[rows])
        features = np.vstack([given[rows].T, self._features.T]).T
        precision, terms = np.append(np.full(first, 0.05), self._precision), list[_Term]()
        found = newton(response, labelled[rows], features, precision)

        def refit_labels(found: Solution) -> Solution:
            nonlocal labelled, freedom
            offset = self._score(found.slopes[first:], terms) + given @ found.slopes[:first]
            labelled, freedom = self._fit_labels(whole, offset)
            return newton(found.response, labelled[rows], found.features, precision, found)

        found = refit_labels(found) if self._crowded else found
        response = response.sharpened(found.score, found.freedom.sum())
        errors, spreads = response.errors(found.score)
        terms = [*self._interactions(errors, spreads), *self._steps(errors, spreads)]
        precision = np.append(precision, np.full(len(terms), 0.1))
        freedoms = found.freedom
        for curve in (first + at for at in self._curves):
            penalty = float(precision[curve] @ found.slopes[curve] ** 2)
            precision[curve] *= _firmer(freedoms[curve].sum(), penalty)
        if terms or self._curves or response.linear:
            more = np.array([self._values(term, rows) for term in terms], np.float32)
            features = np.vstack([features.T, more]).T if terms else features
            found = newton(response, labelled[rows], features, precision, found)
        found = refit_labels(found) if self._crowded else found
        repeats = np.concatenate([np.zeros(first), self._repeats, np.ones(len(terms))])
        used = min(float(found.freedom @ repeats + freedom) / max(float(weights.sum()), 1), 0.75)
        score = self._score(found.slopes[first:], terms) + labelled
        stands = ratio(self._sampled, self._all.weights[rows], 0)
        return Fit(score, found.slopes[:first], used, found, rows, stands)

    def _score(self, slopes: Floats, terms: Sequence[_Term]) -> Floats:
        """The sum of the features and of some terms, times their slopes, in all rows."""
        score, start = np.zeros(len(self._all.weights)), 0
        for covariate, basis in zip(self._covariates, self._bases, strict=True):
            score += (basis @ slopes[start : (start := start + basis.shape[1])]).take(
                covariate.bins
            )
        for slope, term in zip(slopes[start:], terms, strict=True):
            score += slope * self._values(term, slice(None))
        return score

    def _fit_labels(self, response: Response, offset: Floats) -> tuple[Floats, float]:
        """What crowded covariates add to an ``offset``, and the freedom used."""
        score, effects = offset.copy(), [np.zeros(covariate.size) for covariate in self._crowded]
        freedom, precision = np.zeros(len(effects)), np.full(len(effects), LABEL_PRECISION)
        for _, (at, covariate) in product(range(_SWEEPS), enumerate(self._crowded)):
            bins = covariate.bins
            pull, spread = (np.bincount(bins, p, covariate.size) for p in response.errors(score))
            step = (pull - precision[at] * effects[at]) / (spread + precision[at])
            step = np.clip(step, -1, 1)
            effects[at] += step
            score += step[bins]
            freedom[at] = (spread / (spread + precision[at])).sum()
            precision[at] = LABEL_PRECISION * _firmer(
                freedom[at], LABEL_PRECISION * float(effects[at] @ effects[at])
            )
        return score - offset, float(freedom.sum())

    def _values(self, term: _Term, rows: Ints | slice) -> Floats:
        first, *others = (table.take(self._covariates[at].bins[rows]) for at, table in term)
        return first * others[0] if others else first

    def _interactions(self, errors: Floats, spreads: Floats) -> list[_Term]:
        """The products of two slowly turning features that a score test finds wanting."""
        slow = [
            index
            for index, (at, feature) in enumerate(self._places)
            if self._covariates[at].centres is None
            or (feature <= 1 + max(2, self._waves // 4) and feature != 1)
        ]
        places = [self._places[index] for index in slow]
        owners = np.array([covariate for covariate, _ in places])
        apart = owners[:, None] < owners
        if not apart.any():
            return []
        features = self._features[:, slow]
        squares = features**2 * np.sqrt(spreads).astype(np.float32)[:, None]
        pulls = features.T @ (features * errors.astype(np.float32)[:, None])
        evidence = pulls**2 / (squares.T @ squares + 0.1)
        evidence /= np.minimum.outer(self._repeats[slow], self._repeats[slow])
        pairs = np.argwhere(apart & (evidence > 3 + 2 * np.log(apart.sum())))
        pairs = pairs[np.argsort(-evidence[tuple(pairs.T)])[:_MOST_PRODUCTS]]
        factors = [(at, self._bases[at][:, feature]) for at, feature in places]
        return [[factors[left], factors[right]] for left, right in pairs]

    def _steps(self, errors: Floats, spreads: Floats) -> Iterator[_Term]:
        """Thresholds on a scale, such as an age limit, where the errors jump from side to side."""
        for at, covariate in enumerate(self._covariates):
            if covariate.centres is None:
                continue
            bins, size = covariate.bins[self._rows], covariate.size
            edges, reach = np.arange(1, size - 1), 1 + size // (3 * self._waves)
            low, high = np.maximum(edges - reach, 0), np.minimum(edges + reach, size - 1)
            pull, spread = (
                np.append(0, np.bincount(bins, part, size).cumsum()) for part in (errors, spreads)
            )
            jumps = pull[high] + pull[low] - 2 * pull[edges]
            evidence = jumps**2 / (spread[high] - spread[low] + 0.1)
            evidence /= self._repeats[self._places.index((at, 0))]
            for _ in range(_MOST_STEPS):
                if evidence.max(initial=0) < 12:
                    break
                edge = edges[evidence.argmax()]
                evidence[np.abs(edges - edge) <= 2 * reach] = 0
                for near in (edge - 1, edge, edge + 1):
                    yield [(at, (np.arange(size) >= near) - 0.5)]


def _firmer(freedom: float, penalty: float) -> float:
    """By how much to firm up the prior of some slopes that used ``freedom`` and paid a ``penalty``.

    It is half of MacKay's (1992) update, as too firm a prior would leave some confounding.
    """
    return float(np.clip(freedom / (2 * penalty + 1e-9), 1, 100))


def _sample(weights: Floats, groups: Array, most: int) -> tuple[Ints, Floats]:
    """About ``most`` rows, shared evenly among the groups, and what each now weighs."""
    if len(weights) <= most:
        return np.arange(len(weights)), weights
    members = groups - groups.min()
    totals = np.bincount(members, weights)
    expected = weights * np.minimum(most / np.count_nonzero(totals) / (totals + 1e-9), 1)[members]
    rows = np.flatnonzero(np.random.default_rng(0).random(len(weights)) < expected)
    return rows, np.maximum(expected[rows], 1)
