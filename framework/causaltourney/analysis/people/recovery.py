"""What a study could find, judged by fitting simulated participants."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from causaltourney.analysis.people.comparison import Fitted, Sample, best_models, correlation
from causaltourney.analysis.people.group import group_selection
from causaltourney.analysis.people.models import Model
from causaltourney.analysis.people.simulation import Noise, as_answers, simulated, typical
from causaltourney.arrays import Floats
from causaltourney.formats.people.stimuli import Stimuli

RECOVERED, GUESSERS = 0.9, 0.8
"""The share of each strategy's users, and of those who guess, that enough trials identify."""
MAJORITY, EXCEEDANCE, POWER = 0.7, 0.95, 0.8
"""Enough participants give a strategy that so many use this protected exceedance, so often."""
TRIALS = (5, 8, 10, 12, 15, 20, 25, 30, 40, 50, 60, 80, 100, 150, 200, 300)
PEOPLE = (5, 10, 15, 20, 25, 30, 40, 50, 60, 80, 100, 150, 200, 300)
_STUDIES = 200


@dataclass(frozen=True)
class Recovered:
    """A parameter whose true values ran from ``low`` to ``high``. ``r`` correlates them with the
    estimates, on the scale that is searched, and ``error`` is the median distance between them."""

    strategy: str
    parameter: str
    low: float
    high: float
    r: float | None
    error: float


class Recovery:
    """Studies of some ``models``, the last of which guesses, with so many ``people`` for each."""

    def __init__(
        self, models: Sequence[Model], stimuli: Stimuli, noise: Noise, people: int, seed: int
    ) -> None:
        self._models, self._stimuli, self._noise = models, stimuli, noise
        self._people, self._seed = people, seed
        self._fits: dict[int, list[Fitted]] = {}

    def confusion(self, trials: int) -> Floats:
        """The share of each model's users (rows) whom each model (columns) fits best."""
        best = best_models(self._fitted(trials))
        shares = best / best.sum(axis=1, keepdims=True)
        return np.asarray(shares.reshape(len(self._models), self._people, -1).mean(axis=1))

    def trials_needed(self) -> int | None:
        """The fewest of ``TRIALS`` that identify every model's users, if any do."""

        def enough(trials: int) -> bool:
            *users, guessers = self.confusion(trials).diagonal().tolist()
            return bool(min(users) >= RECOVERED and guessers >= GUESSERS)

        found = bisect_left(TRIALS, True, key=enough)
        return TRIALS[found] if found < len(TRIALS) else None

    def people_needed(self) -> int | None:
        """The fewest of ``PEOPLE`` that find the commonest strategy, whichever it is."""
        models, rng = len(self._models), np.random.default_rng([self._seed, 1])
        evidence = np.column_stack([-one.bic / 2 for one in self._fitted(len(self._stimuli))])

        def found(people: int, commonest: int) -> bool:
            shares = np.where(
                np.arange(models) == commonest, MAJORITY, (1 - MAJORITY) / (models - 1)
            )
            users = rng.choice(models, (_STUDIES, people), p=shares)
            drawn = evidence[users * self._people + rng.integers(self._people, size=users.shape)]
            return bool(
                (group_selection(drawn).protected[:, commonest] > EXCEEDANCE).mean() >= POWER
            )

        return next((n for n in PEOPLE if all(found(n, at) for at in range(models - 1))), None)

    def parameters(self, model: Model) -> list[Recovered]:
        """How well a model's parameters are found, if all differ between its users."""
        rng = np.random.default_rng([self._seed, 2])
        points = rng.uniform(model.spans[:, 0], model.spans[:, 1], (self._people, len(model.sides)))
        values = self._noise.values(model, rng.uniform(0.25, 1.75, self._people))
        answers = simulated(model, points, values, len(self._stimuli), rng)
        fitted = Fitted.of(model, Sample(self._stimuli, as_answers(answers, self._stimuli)))
        truths, found = list(map(model.parameters, points, values, strict=True)), fitted.estimates
        searched = np.hstack([points, values]), np.hstack([found.points, found.values])

        def recovered(at: int, name: str) -> Recovered:
            true, fit = np.array([[one[name] for one in s] for s in (truths, fitted.parameters)])
            r, error = correlation(*(one[:, at] for one in searched)), np.median(np.abs(fit - true))
            return Recovered(model.label, name, true.min(), true.max(), r, float(error))

        return [recovered(at, name) for at, name in enumerate(truths[0])]

    def _fitted(self, trials: int) -> list[Fitted]:
        if trials not in self._fits:
            rng = np.random.default_rng([self._seed, 0, trials])
            answers = typical(self._models, self._noise, self._people, trials, rng)
            sample = Sample(self._stimuli, as_answers(answers, self._stimuli))
            self._fits[trials] = [Fitted.of(model, sample) for model in self._models]
        return self._fits[trials]
