"""The most probable slopes of a logistic or a linear regression, by Newton's method."""

from dataclasses import dataclass, replace

import numpy as np

from causaltourney.arrays import Array, Floats, Ints

_SPREAD = 2.0
"""The standard deviation that an amount is scaled to, near that of the logistic distribution, so
that the same priors suit both."""


def chance(log_odds: Array) -> Floats:
    """The logistic function."""
    return np.asarray(0.5 + 0.5 * np.tanh(log_odds / 2))


@dataclass(frozen=True, eq=False)
class Response:
    """What a regression explains: a yes or no, or if ``linear`` an amount, less its ``origin`` and
    in a ``unit`` of its own. An amount's errors have a ``variance``."""

    values: Array
    weights: Floats
    linear: bool = False
    origin: float = 0.0
    unit: float = 1.0
    variance: float = _SPREAD**2

    @classmethod
    def of(cls, values: Array, weights: Floats) -> Response:
        """For values from 0 to 1."""
        if values.dtype == bool or not ((values > 0) & (values < 1)).any() or not weights.any():
            return cls(values, weights)
        mean = float(np.average(values, weights=weights))
        unit = float(np.sqrt(np.average((values - mean) ** 2, weights=weights))) / _SPREAD or 1.0
        return cls((values - mean) / unit, weights, True, mean, unit)

    def take(self, rows: Ints, weights: Floats) -> Response:
        """Some rows, with new weights."""
        return replace(self, values=self.values[rows], weights=weights)

    def in_own_unit(self, score: Floats) -> Floats:
        """The expected values."""
        return self.origin + self.unit * score if self.linear else chance(score)

    def steepness(self, score: Floats) -> Floats | float:
        """How fast those rise with the score."""
        return self.unit if self.linear else chance(score) * chance(-score)

    def errors(self, score: Floats) -> tuple[Floats, Floats]:
        """The first derivative of each row's log-likelihood in its score, and minus the second."""
        if self.linear:
            return self.weights * (
                self.values - score
            ) / self.variance, self.weights / self.variance
        chances = chance(score)
        return self.weights * (self.values - chances), self.weights * chances * (1 - chances)

    def loss(self, score: Floats) -> float:
        """Minus the log-likelihood, but for a constant."""
        if self.linear:
            return float(self.weights @ (self.values - score) ** 2) / (2 * self.variance)
        softplus = np.maximum(score, 0) + np.log1p(np.exp(-np.abs(score)))
        return float(self.weights @ (softplus - self.values * score))

    def sharpened(self, score: Floats, freedom: float) -> Response:
        """The same, with the variance that a fit leaves."""
        if not self.linear:
            return self
        left = (2 * self.loss(score) + 1) / (max(self.weights.sum() - freedom, 0) + 1)
        return replace(self, variance=self.variance * float(np.clip(left, 1e-4, 1)))


@dataclass(frozen=True, eq=False)
class Solution:
    """The most probable ``slopes`` of some ``features`` (rows, features), and their ``covariance``.

    Its inverse is the priors' ``precision`` plus the rows' ``information``.
    """

    response: Response
    features: Array
    precision: Floats
    slopes: Floats
    information: Floats
    covariance: Floats
    score: Floats

    @property
    def freedom(self) -> Floats:
        """How far the rows, rather than the prior, settle each slope."""
        return np.asarray((self.covariance * self.information).sum(axis=1))

    def influence(self, direction: Floats) -> Floats:
        """How far each row's error moves the sum of the slopes times a ``direction``."""
        moves = self.features @ (self.covariance @ direction).astype(np.float32)
        return np.asarray(moves * self.response.errors(self.score)[0])


def newton(
    response: Response,
    offset: Floats,
    features: Array,
    precision: Floats,
    start: Solution | None = None,
) -> Solution:
    """The solution on top of an ``offset``, under normal priors of some ``precision``.

    It is found sooner from the ``start`` of a solution for the first features.
    """

    def judged(slopes: Floats) -> tuple[float, Floats]:
        score = offset + features @ slopes.astype(np.float32)
        return response.loss(score) + float(precision @ slopes**2) / 2, score

    def curvature(score: Floats, known: Floats) -> tuple[Floats, Floats]:
        """The information and the covariance, where that of the first features is ``known``."""
        first, spreads = len(known), response.errors(score)[1].astype(np.float32)
        if first:
            information = np.empty((len(precision), len(precision)))
            new = (features[:, first:] * spreads[:, None]).T @ features
            information[:first, :first], information[first:], information[:, first:] = (
                known,
                new,
                new.T,
            )
        else:
            scaled = features * np.sqrt(spreads)[:, None]
            information = (scaled.T @ scaled).astype(float)
        prior = np.diag(precision + 1e-5 * information.diagonal())
        return information, np.asarray(np.linalg.inv(information + prior), float)

    slopes, known = np.zeros(len(precision)), np.zeros((0, 0))
    if start is not None:
        slopes[: len(start.slopes)] = start.slopes
        known = start.information * (start.response.variance / response.variance)
    (loss, score), gain, fresh = judged(slopes), np.inf, start is None
    if start is not None and start.precision is precision:
        information, covariance = known, start.covariance
    else:
        information, covariance = curvature(score, known)
    for _ in range(60):
        pull = features.T @ response.errors(score)[0].astype(np.float32) - precision * slopes
        step = covariance @ pull
        # The curvature is the dear part, so it is kept while it serves.
        if not fresh and not 0 <= pull @ step <= gain / 2:
            (information, covariance), gain, fresh = curvature(score, known[:0]), np.inf, True
            continue
        gain, fresh = pull @ step, False
        for _ in range(10):
            if (tried := judged(slopes + step))[0] <= loss:
                slopes, (loss, score) = slopes + step, tried
                break
            step /= 2
        if gain < 0.2:
            break
    return Solution(response, features, precision, slopes, information, covariance, score)
