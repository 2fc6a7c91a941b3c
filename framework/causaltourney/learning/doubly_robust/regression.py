"""Penalised logistic regression, with the interactions and steps that the data calls for."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product

import numpy as np

from causaltourney.arrays import Array, Bools, Floats, Ints
from causaltourney.errors import TooLarge
from causaltourney.learning.doubly_robust.covariates import LABEL_PRECISION, Covariate

MAX_FEATURES = 2_000
_WORK = 4e8
"""Rows times features squared in one fit. Longer tables are sampled; all their rows are scored."""
_MOST_ROWS = 50_000
_MOST_PRODUCTS = 24
_MOST_STEPS = 4
_TURNS = 2
_SWEEPS = 6

_Term = list[tuple[int, Floats]]
"""A product of functions of covariates: each one's position, and its value in each bin."""


class Design:
    """The features of some covariates, on a sample in which rare ``groups`` of rows stay whole."""

    def __init__(self, covariates: Sequence[Covariate], weights: Floats, groups: Array) -> None:
        covariates = [*covariates, *(c.curve for c in covariates if c.curve)]
        self._crowded = [covariate for covariate in covariates if covariate.crowded]
        self._covariates = [covariate for covariate in covariates if not covariate.crowded]
        scales = sum(covariate.centres is not None for covariate in covariates)
        waves = int(np.clip(min(weights.sum() ** (1 / 3), 90 / max(scales, 1)), 2, 32))
        self._waves = waves
        bases = [covariate.basis(waves) for covariate in self._covariates]
        self._bases = [features for features, _ in bases]
        self._precision = np.concatenate([np.zeros(0), *(precision for _, precision in bases)])
        self._places = [(c, f) for c, b in enumerate(self._bases) for f in range(b.shape[1])]
        if (width := len(self._places)) > MAX_FEATURES:
            raise TooLarge(f"adjusting needs {width:,} terms; the limit is {MAX_FEATURES:,}")
        most = int(np.clip(_WORK / (width + 1) ** 2, 10_000, _MOST_ROWS))
        self._weights = weights
        self._rows, self._sampled = _sample(weights, groups, most)
        self._features = np.empty((len(self._rows), width), np.float32, order="F")
        start = 0
        for covariate, basis in zip(self._covariates, self._bases, strict=True):
            self._features[:, start : start + basis.shape[1]] = basis[covariate.bins[self._rows]]
            start += basis.shape[1]

    def propensity(self, taken: Bools, training: Bools | bool = True) -> Floats:
        """For each row, the log-odds that it is ``taken``, as fitted on the ``training`` rows."""
        everyone = np.ones((len(taken), 1), dtype=bool)
        score, levels, _ = self._fit(everyone, taken, np.broadcast_to(training, len(taken)))
        return np.asarray(score + levels[0])

    def outcome(
        self, success: Array, arms: Array, size: int, dispersion: float = 1.0
    ) -> tuple[Floats, Floats, float]:
        """Log-odds of success as a term for each row plus one for each arm, and the share of the
        rows' freedom that fitting used up. Rows whose arm is negative are only scored.

        A success may be a fraction, whose variance is ``dispersion`` times that of a yes or no.
        """
        given = arms[:, None] == np.arange(size)
        score, levels, freedom = self._fit(given, success, (arms >= 0) / dispersion)
        return score, levels, min(freedom / max(float(self._weights @ (arms >= 0)), 1), 0.75)

    def _fit(self, given: Bools, response: Array, factors: Array) -> tuple[Floats, Floats, float]:
        """The covariates' log-odds in all rows, the weights of ``given``, and the freedom used.

        ``factors`` scale the rows' weights. The features and the labels of crowded covariates are
        fitted in turn, each given the other.
        """
        weights = self._weights * factors
        rows, labelled, freedom = self._rows, np.zeros(len(weights)), 0.0
        sample = given[rows], response[rows], self._sampled * factors[rows] * (weights[rows] > 0)
        score, levels, used = self._fit_features(*sample, labelled[rows])
        if not self._crowded:
            return score, levels, used
        for _ in range(_TURNS):
            labelled, freedom = self._fit_labels(response, weights, score + given @ levels)
            score, levels, used = self._fit_features(*sample, labelled[rows])
        return score + labelled, levels, used + freedom

    def _fit_labels(self, response: Array, weights: Floats, offset: Floats) -> tuple[Floats, float]:
        """The log-odds that crowded covariates add to an ``offset``, and the freedom used."""
        odds, effects = offset.copy(), [np.zeros(covariate.size) for covariate in self._crowded]
        freedom = np.zeros(len(effects))
        for _, (at, covariate) in product(range(_SWEEPS), enumerate(self._crowded)):
            bins, chances = covariate.bins, chance(odds)
            pull = np.bincount(bins, weights * (response - chances), covariate.size)
            spread = np.bincount(bins, weights * chances * (1 - chances), covariate.size)
            step = (pull - LABEL_PRECISION * effects[at]) / (spread + LABEL_PRECISION)
            step = np.clip(step, -1, 1)
            effects[at] += step
            odds += step[bins]
            freedom[at] = (spread / (spread + LABEL_PRECISION)).sum()
        return odds - offset, float(freedom.sum())

    def _fit_features(
        self, given: Bools, response: Array, weights: Floats, offset: Floats
    ) -> tuple[Floats, Floats, float]:
        """The same for the features alone, fitted on the sample on top of an ``offset``."""
        fit = partial(_newton, response, weights, offset)
        first, width = given.shape[1], len(self._places)
        features = np.hstack([given.astype(np.float32), self._features])
        precision = np.append(np.full(first, 0.05), self._precision)
        slopes, chances, freedom = fit(features, precision, np.zeros(0))
        errors, spreads = weights * (response - chances), weights * chances * (1 - chances)
        terms = [*self._interactions(errors, spreads), *self._steps(errors, spreads)]
        if terms:
            more = np.array([self._values(term, self._rows) for term in terms], np.float32)
            features = np.hstack([features, more.T])
            precision = np.append(precision, np.full(len(terms), 0.1))
            slopes, _, freedom = fit(features, precision, slopes)
        score, start = np.zeros(len(self._weights)), first
        for covariate, basis in zip(self._covariates, self._bases, strict=True):
            score += (basis @ slopes[start : start + basis.shape[1]]).take(covariate.bins)
            start += basis.shape[1]
        for slope, term in zip(slopes[first + width :], terms, strict=True):
            score += slope * self._values(term, slice(None))
        return score, slopes[:first], freedom - first

    def _values(self, term: _Term, rows: Ints | slice) -> Floats:
        first, *others = (table.take(self._covariates[at].bins[rows]) for at, table in term)
        return first * others[0] if others else first

    def _interactions(self, errors: Floats, spreads: Floats) -> list[_Term]:
        """The products of two slowly turning features that a score test finds wanting."""
        slow = [
            index
            for index, (at, feature) in enumerate(self._places)
            if self._covariates[at].centres is None or feature <= max(2, self._waves // 4)
        ]
        places = [self._places[index] for index in slow]
        owners = np.array([covariate for covariate, _ in places])
        apart = owners[:, None] < owners
        if not apart.any():
            return []
        features = self._features[:, slow]
        squares = features**2
        pulls = features.T @ (features * errors.astype(np.float32)[:, None])
        evidence = pulls**2 / (squares.T @ (squares * spreads.astype(np.float32)[:, None]) + 0.1)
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
            for _ in range(_MOST_STEPS):
                if evidence.max(initial=0) < 12:
                    break
                edge = edges[evidence.argmax()]
                evidence[np.abs(edges - edge) <= 2 * reach] = 0
                for near in (edge - 1, edge, edge + 1):
                    yield [(at, (np.arange(size) >= near) - 0.5)]


def chance(log_odds: Array) -> Floats:
    """The logistic function."""
    return np.asarray(0.5 + 0.5 * np.tanh(log_odds / 2))


def _sample(weights: Floats, groups: Array, most: int) -> tuple[Ints, Floats]:
    """About ``most`` rows, shared evenly among the groups, and what each now weighs."""
    if len(weights) <= most:
        return np.arange(len(weights)), weights
    members = groups - groups.min()
    totals = np.bincount(members, weights)
    expected = weights * np.minimum(most / np.count_nonzero(totals) / (totals + 1e-9), 1)[members]
    rows = np.flatnonzero(np.random.default_rng(0).random(len(weights)) < expected)
    return rows, np.maximum(expected[rows], 1)


def _newton(
    response: Array,
    weights: Floats,
    offset: Floats,
    features: Array,
    precision: Floats,
    start: Floats,
) -> tuple[Floats, Floats, float]:
    """The most probable slopes, the chances that they give, and their effective number."""

    def judged(slopes: Floats) -> tuple[float, Floats]:
        odds = offset + features @ slopes.astype(np.float32)
        softplus = np.maximum(odds, 0) + np.log1p(np.exp(-np.abs(odds)))
        return weights @ (softplus - response * odds) + precision @ slopes**2 / 2, chance(odds)

    slopes = np.append(start, np.zeros(len(precision) - len(start)))
    loss, chances = judged(slopes)
    gain, stale = np.inf, True
    for _ in range(40):
        if stale:  # The curvature is the dear part, so it is kept while it serves.
            roots = np.sqrt(weights * chances * (1 - chances)).astype(np.float32)
            scaled = features * roots[:, None]
            curvature = (scaled.T @ scaled).astype(float)
            curvature[np.diag_indices(len(slopes))] += precision + 1e-5 * curvature.diagonal()
            inverse = np.linalg.inv(curvature)
        pull = features.T @ (weights * (response - chances)).astype(np.float32) - precision * slopes
        step = inverse @ pull
        gain, stale = pull @ step, not stale and pull @ step > gain / 3
        for _ in range(10):
            if (tried := judged(slopes + step))[0] <= loss:
                slopes, (loss, chances) = slopes + step, tried
                break
            step /= 2
        if gain < 0.2:
            break
    return slopes, chances, float(len(slopes) - inverse.diagonal() @ precision)
