"""Means over cells, their 95% intervals, and paired tests."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from causaltourney.arrays import Floats, ratio
from causaltourney.tournament.scoring import ROUNDING

LEVEL = 0.05
_Z = NormalDist().inv_cdf(1 - LEVEL / 2)


def normal_margin(errors: Floats) -> Floats:
    """How far a 95% interval reaches on either side, given standard errors from many rows."""
    return _Z * errors


def difference_errors(covariance: Floats) -> Floats:
    """The standard error of each estimate less each other, with axes (estimates, estimates)."""
    variances = np.diag(covariance)
    return np.asarray(np.sqrt(np.maximum(variances[:, None] + variances - 2 * covariance, 0)))


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval, which is NaN if there is only one trial."""

    value: float
    low: float
    high: float

    @property
    def margin(self) -> float:
        """The distance to the farther end of the interval."""
        return max(self.high - self.value, self.value - self.low)

    @classmethod
    def normal(cls, value: float, error: float, low: float, high: float) -> Estimate:
        """A mean of many trials with its standard error, known to lie from ``low`` to ``high``."""
        ends = np.clip(value + normal_margin(np.array([-error, error])), low, high)
        return cls(float(value), *ends.tolist())

    @classmethod
    def around(cls, value: float, margin: float, reach: float) -> Estimate:
        """A difference with its margin, where none can be larger than ``reach`` either way."""
        low, high = np.clip([value - margin, value + margin], min(-reach, value), max(reach, value))
        return cls(value, float(low), float(high))


@dataclass(frozen=True, eq=False)
class Moments:
    """Estimated means (series) and their covariance (series, series), from some worlds.

    ``worlds`` is their effective number: that of equally weighted worlds with the same precision.
    """

    means: Floats
    covariance: Floats
    freedom: int
    worlds: float

    @classmethod
    def over_cells(cls, totals: Floats, trials: Floats, worlds: Sequence[Hashable]) -> Moments:
        """The mean over cells, from totals (cells, series, lanes) and trials (cells, lanes).

        Each cell is a stratum. Cells with equal ``worlds`` keys are pooled world by world.
        """
        count = trials.sum(axis=1)
        means = totals.sum(axis=2) / count[:, None]
        residuals = (totals - means[:, :, None] * trials[:, None]) / count[:, None, None]
        covariance, freedom, drawn = np.zeros((totals.shape[1],) * 2), 0, 0.0
        for key in dict.fromkeys(worlds):
            sharing = [cell for cell, other in enumerate(worlds) if other == key]
            pooled, lanes = residuals[sharing].sum(axis=0), np.count_nonzero(trials[sharing[0]])
            products = (pooled[:, None] * pooled).sum(axis=2)
            covariance += products * (lanes / (lanes - 1) if lanes > 1 else np.nan)
            freedom, drawn = freedom + int(lanes) - 1, drawn + float(count[sharing[0]])
        return cls(means.mean(axis=0), covariance / len(worlds) ** 2, freedom, drawn)

    @classmethod
    def average(cls, parts: Sequence[Moments]) -> Moments:
        """The plain mean of independent estimates."""
        return cls(
            np.mean([part.means for part in parts], axis=0),
            np.mean([part.covariance for part in parts], axis=0) / len(parts),
            sum(part.freedom for part in parts),
            len(parts) ** 2 / sum(1 / part.worlds for part in parts),
        )

    def without_last(self) -> Moments:
        """All series but the last."""
        return Moments(self.means[:-1], self.covariance[:-1, :-1], self.freedom, self.worlds)

    def over_last(self) -> Moments:
        """The ratio of each other series to the last, by the delta method."""
        ratios = self.means[:-1] / self.means[-1]
        slopes = np.column_stack([np.eye(len(ratios)), -ratios]) / self.means[-1]
        left = (slopes[:, :, None] * self.covariance).sum(axis=1)
        return Moments(ratios, (left[:, None] * slopes).sum(axis=2), self.freedom, self.worlds)

    @property
    def critical(self) -> float:
        """How many standard errors a 95% interval reaches, by Student's t."""
        from scipy.special import stdtrit

        return float(stdtrit(self.freedom, 1 - LEVEL / 2))

    def error(self, series: int) -> float:
        """The standard error of one mean."""
        variance = float(self.covariance[series, series])
        return 0.0 if variance < (ROUNDING / 100) ** 2 else math.sqrt(variance)

    def share(self, series: int) -> Estimate:
        """A mean between 0 and 1, with Wilson's interval at its effective sample size."""
        value, error, z = min(float(self.means[series]), 1.0), self.error(series), self.critical
        spread = value * (1 - value)
        slack = z**2 / self.worlds if spread < ROUNDING else (z * error) ** 2 / spread
        reach = math.sqrt(slack * spread + slack**2 / 4)
        low, high = ((value + slack / 2 + side * reach) / (1 + slack) for side in (-1, 1))
        return Estimate(value, float(np.clip(low, 0, value)), float(np.clip(high, value, 1)))

    def positive(self, series: int, large: float, most: float) -> Estimate:
        """A mean of values from 0 to ``most`` that are mostly small, and now and then ``large``.

        Few trials may miss the large values, or the zeros. So each end of the interval supposes one
        more trial, of 0 or of ``large``, and is a quantile of the gamma distribution with the mean
        and variance that result. For a count, that is the exact Poisson interval.
        """
        from scipy.special import gammaincinv, ndtr

        value, weight = float(self.means[series]), 1 / (self.worlds + 1)
        error, tail = self.error(series) * (1 - weight), float(ndtr(-self.critical))

        def end(supposed: float, level: float) -> float:
            shift = (supposed - value) * weight
            mean, variance = value + shift, error**2 + shift**2
            if not variance:
                return mean
            return float(gammaincinv(mean**2 / variance, level) * variance / mean)

        if not self.freedom:
            return Estimate(value, math.nan, math.nan)
        low, high = end(0.0, tail), end(max(large, value), 1 - tail)
        return Estimate(value, min(low, value), max(value, min(high, most)))

    def differences(self) -> tuple[Floats, Floats]:
        """Each mean less each other, and the standard error of that, with axes (series, series)."""
        gaps = self.means[:, None] - self.means
        return np.where(np.abs(gaps) > ROUNDING, gaps, 0.0), difference_errors(self.covariance)

    def p_values(self) -> Floats:
        """Two-sided paired tests of all pairs, after Holm's correction: (series, series)."""
        from scipy.special import stdtr

        gaps, errors = self.differences()
        pairs = np.triu_indices(len(gaps), 1)
        raw = 2 * stdtr(self.freedom, -ratio(np.abs(gaps), errors, undefined=np.inf)[pairs])
        raw = np.where(np.isnan(raw) | (gaps[pairs] == 0), 1.0, raw)
        order = np.argsort(raw)
        raw[order] = np.maximum.accumulate(raw[order] * np.arange(len(raw), 0, -1))
        corrected = np.ones_like(gaps)
        corrected[pairs] = corrected.T[pairs] = np.minimum(raw, 1)
        return corrected
