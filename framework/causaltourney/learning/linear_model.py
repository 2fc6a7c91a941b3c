"""The values of actions in a linear-Gaussian model whose total effects are known."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from causaltourney.arrays import Floats, ratio
from causaltourney.model.actions import Action
from causaltourney.model.utility import Amount, Factor, Threshold, Utility
from causaltourney.model.variables import Setting

__all__: list[str] = []


@dataclass(frozen=True)
class LinearModel:
    """A batch of models: each column's ``mean``, and total ``effects`` (models, cause, effect).

    A variable's ``columns`` are its one number, or an indicator for each state but the first.
    ``covariance`` is called only for a threshold.
    """

    columns: Mapping[str, list[int]]
    mean: Floats
    effects: Floats
    covariance: Callable[[], Floats]

    def values(self, utility: Utility, actions: Sequence[Action]) -> Floats:
        """Expected utilities, with axes (models, actions). Each term must have one factor."""
        covariance = cache(self.covariance)

        @cache
        def perfect(settings: tuple[Setting, ...]) -> Floats:
            total = np.full(len(self.mean), utility.constant)
            for term in utility.terms:
                (factor,) = term.factors
                total += term.weight * self._expected(factor, settings, covariance)
            return total

        return np.column_stack(
            [sum(chance * perfect(held) for chance, held in action.mixture()) for action in actions]
        )

    def _expected(
        self, factor: Factor, settings: Sequence[Setting], covariance: Callable[[], Floats]
    ) -> Floats:
        levers, doses = [], []
        for setting in settings:
            if setting.variable == factor.variable:
                return factor(np.full(len(self.mean), float(setting.value)))
            own = self.columns[setting.variable]
            levers += own
            if setting.dose is None:
                doses += [float(setting.state == state + 1) for state in range(len(own))]
            else:
                doses.append(setting.dose)
        outcomes, rows = self.columns[factor.variable], np.array(levers, np.int64)[:, None]
        slopes = self.effects[:, rows, outcomes]
        if len(settings) > 1:
            # Take out what runs through another lever (Nandy, Maathuis & Richardson 2017).
            slopes = np.asarray(np.linalg.solve(self.effects[:, rows, levers], slopes))
        shifts = np.array(doses) - self.mean[:, levers]
        mean = self.mean[:, outcomes] + (shifts[..., None] * slopes).sum(axis=1)
        if isinstance(factor, Amount):
            return np.asarray(mean[:, 0])
        if isinstance(factor, Threshold):
            # What still varies is the outcome less the levers' part in it.
            weights = np.hstack([np.ones((len(mean), 1)), -slopes[..., 0]])
            both = np.array(outcomes + levers)
            products = weights[:, :, None] * covariance()[:, both[:, None], both] * weights[:, None]
            return _chance(factor, mean[:, 0], np.sqrt(np.maximum(products.sum(axis=(1, 2)), 0)))
        first, *others = factor.vector(len(outcomes) + 1)
        return np.asarray(first + (mean * (np.array(others) - first)).sum(axis=1))


def _chance(threshold: Threshold, mean: Floats, sd: Floats) -> Floats:
    """That a normal variable passes any of the comparisons."""
    from scipy.special import ndtr

    below = max((number for how, number in threshold.comparisons if "<" in how), default=-np.inf)
    above = min((number for how, number in threshold.comparisons if ">" in how), default=np.inf)
    chance = ndtr(ratio(below - mean, sd)) + ndtr(ratio(mean - above, sd))
    return np.where(sd > 0, chance, threshold(mean))
