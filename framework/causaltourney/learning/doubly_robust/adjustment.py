"""The mean success under each arm or dose of a lever, by adjusting for covariates.

Rows are put into strata: the combinations of the covariates' values where the data fills them, and
otherwise bands of a propensity score. A model of the outcome takes care of what is left.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from causaltourney.arrays import Bools, Floats, Ints
from causaltourney.learning.doubly_robust.covariates import Covariate
from causaltourney.learning.doubly_robust.estimates import Estimates, Mean
from causaltourney.learning.doubly_robust.newton import chance
from causaltourney.learning.doubly_robust.regression import Fit, Regression
from causaltourney.learning.doubly_robust.rows import Rows
from causaltourney.learning.doubly_robust.standardising import Model, standardise
from causaltourney.learning.doubly_robust.strata import (
    Strata,
    bands,
    combinations_of,
    exact_strata,
)

_DOSE_GROUPS = 12
_ROWS_PER_FEATURE = 20


def dose_cuts(doses: Floats, weights: Floats) -> Floats:
    """The doses that divide the rows into even groups, which are arms to the outcome's model."""
    cuts = np.arange(1, _DOSE_GROUPS) / _DOSE_GROUPS
    return np.unique(np.quantile(doses, cuts, weights=weights, method="inverted_cdf"))


class Adjustment:
    """The strata and models of one lever, each made when an action first needs it.

    With ``folds``, a number for each row, the models are cross-fitted: a row's predictions come
    from the other folds (Chernozhukov et al. 2018). A ``randomized`` lever needs no strata.
    """

    def __init__(
        self,
        rows: Rows,
        covariates: Sequence[Covariate],
        folds: Ints | None = None,
        randomized: bool = False,
    ) -> None:
        self._rows, self._covariates, self._folds = rows, covariates, folds
        self._randomized = randomized
        self._scores: dict[int, Floats] = {}
        self._dose_score: Floats | None = None

    def arm(self, arm: int) -> Mean:
        """The mean if every targeted row had an arm."""
        rows, taken = self._rows, self._rows.arms == arm
        if not self._shows(taken):
            return Mean.unknown(len(taken))
        if not self._covariates or np.array_equal(taken, rows.targeted):
            return standardise(rows, taken, self._one_stratum)
        if self._randomized:
            return standardise(rows, taken, self._one_stratum, None, self._model(arm))
        exact = self._combinations
        if exact is not None and self._fills(taken):
            return standardise(rows, taken, Strata.of(exact))
        score = self._propensity(arm, taken)
        strata = None if exact is None else exact_strata(rows, taken, exact, score)
        strata = strata or bands(rows, taken, score)
        return standardise(rows, taken, strata, chance(score), self._model(arm))

    def dose(self, dose: float, doses: Floats) -> Mean:
        """The mean at a dose, given each row's. The rows' arms are their ``dose_cuts``.

        The rows with the nearest doses stand for it, less a local parabola in the dose and a line
        in each covariate. The bands are those of the expected dose (Imai & van Dyk 2004).
        """
        rows, known = self._rows, self._rows.arms >= 0
        if not doses[known].min() <= dose <= doses[known].max():
            return Mean.unknown(len(doses))
        distances, cases = np.abs(doses - dose), rows.counts[known]
        share = min(2 * cases.sum() ** -0.2, 1)
        shares = [share / 5, share]
        near, reach = np.quantile(distances[known], shares, weights=cases, method="inverted_cdf")
        taken = known & (distances <= reach)
        if not self._shows(taken):
            return Mean.unknown(len(doses))
        offsets, nearest = (doses[taken] - dose) / (reach or 1), known & (distances <= near)
        trend, strata, model = [offsets, offsets**2], self._one_stratum, None
        if self._covariates:
            model = self._model(rows.arms[taken][distances[taken].argmin()])
        if self._covariates and not self._randomized:
            score = self._expected_dose(doses)
            strata = bands(rows, taken, score, nearest)
            centred = (score[taken] - rows.population @ score) / (score.std() or 1)
            trend += [centred, offsets * centred, *self._departures(taken)]
        return replace(
            standardise(rows, taken, strata, None, model, np.column_stack(trend)), taken=nearest
        )

    def weighted(self, arm: int) -> Mean:
        """The mean of an arm's own rows, weighted by one over their propensity (Hájek 1971).

        Fitting the propensity removes the error that the covariates explain, so the standard error
        is that of the doubly robust estimate (Hirano, Imbens & Ridder 2003).
        """
        rows, taken = self._rows, self._rows.arms == arm
        if not taken.any() or self._fills(taken):
            return self.arm(arm)  # In full strata, weighting is the back-door formula too.
        total, propensity = rows.weights.sum(), chance(self._propensity(arm, taken))
        loads = taken / np.maximum(propensity, 1 / total)
        loads /= rows.weights @ loads
        value, model = np.array([rows.weights @ (loads * rows.success)]), self._model(arm)
        influence = loads * (rows.success - model.predicted) / math.sqrt(1 - model.used)
        influence += (model.predicted - rows.population @ model.predicted) / total
        estimate = Estimates.of(value, rows.sketch(influence)[None])
        return Mean(estimate, taken, loads * rows.weights, propensity)

    def _departures(self, taken: Bools) -> list[Floats]:
        """How some rows differ from the targeted ones in each covariate, if they can tell."""
        rows, found = self._rows, []
        for covariate in (c for c in self._covariates if not c.crowded):
            features = covariate.basis(0)[0][:, : None if covariate.centres is None else 1]
            features -= np.bincount(covariate.bins, rows.population, covariate.size) @ features
            found += list(features[covariate.bins[taken]].T)
        seen = rows.weights @ taken / rows.design_effect(taken)
        return found if len(found) * _ROWS_PER_FEATURE <= seen else []

    def _shows(self, taken: Bools) -> bool:
        """Whether some rows are enough to tell an error by. One cluster alone is not."""
        clusters = self._rows.clusters
        return bool(taken.any() and (clusters is None or np.ptp(clusters[taken])))

    def _fills(self, taken: Bools) -> bool:
        """Whether an arm occurs with every combination of values among the targeted rows."""
        if (members := self._combinations) is None:
            return False
        return bool((np.bincount(members, taken) > 0)[members[self._rows.targeted]].all())

    @cached_property
    def _one_stratum(self) -> Strata:
        return Strata.of(np.zeros(len(self._rows.arms), np.int8))

    @cached_property
    def _combinations(self) -> Ints | None:
        return combinations_of(self._covariates, self._rows)

    @cached_property
    def _regression(self) -> Regression:
        return Regression(self._covariates, self._rows)

    @cached_property
    def _trainings(self) -> list[Bools]:
        """The rows that models are fitted on: all of them, or all but each fold."""
        if self._folds is None:
            return [np.ones(len(self._rows.arms), dtype=bool)]
        return [self._folds != fold for fold in range(self._folds.max() + 1)]

    @cached_property
    def _outcomes(self) -> list[Fit]:
        return [self._regression.outcome(training) for training in self._trainings]

    def _own(self, predictions: Sequence[Floats]) -> Floats:
        """Each row's prediction, from the model that did not see its fold."""
        if self._folds is None:
            return predictions[0]
        return np.asarray(np.array(predictions)[self._folds, np.arange(len(self._folds))])

    def _model(self, arm: int) -> Model:
        predicted, fit = self._own([f.predicted(arm) for f in self._outcomes]), self._outcomes[0]
        if self._folds is not None:
            return Model(predicted)
        return Model(predicted, fit.used, partial(fit.influence, arm))

    def _propensity(self, arm: int, taken: Bools) -> Floats:
        """The log-odds of showing an arm, among the rows that show it or are targeted."""
        among = taken | self._rows.targeted
        for other, score in self._scores.items():
            if self._rows.targeted.all() and np.array_equal(self._rows.arms != other, taken):
                return -score
        scores = [self._regression.score(taken, among & part) for part in self._trainings]
        self._scores = {arm: self._own(scores)}
        return self._scores[arm]

    def _expected_dose(self, doses: Floats) -> Floats:
        if self._dose_score is None:
            known = self._rows.arms >= 0
            ranks = np.searchsorted(np.sort(doses[known]), doses) / known.sum()
            scores = [self._regression.score(ranks, known & part) for part in self._trainings]
            self._dose_score = self._own(scores)
        return self._dose_score
