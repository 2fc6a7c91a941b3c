"""Fitting each model to a sample of people, and setting the fits side by side."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from statistics import median, median_low

import numpy as np

from causaltourney.analysis.people.estimation import Estimates, estimate, sharing
from causaltourney.analysis.people.fits import ModelFit, Participant, PersonFit
from causaltourney.analysis.people.group import GroupSelection
from causaltourney.analysis.people.models import Model
from causaltourney.analysis.people.tallies import Tally
from causaltourney.arrays import Bools, Floats, Ints, ratio
from causaltourney.formats.people.answers import Answers
from causaltourney.formats.people.stimuli import Stimuli

FEWEST_ANSWERS = 5
"""With fewer, a person's parameters cannot be told."""
_TIE = 1e-6
_AT_ONCE = 2**21


class Sample:
    """The answers, tallied by person, and by the units that are fitted and then tested.

    With ``together``, all people share their parameters. Each fold leaves out a part of every
    person's answers; or, for a group of enough people, some whole people.
    """

    def __init__(
        self,
        stimuli: Stimuli,
        answers: Answers,
        together: bool = False,
        folds: int = 0,
        seed: int = 0,
    ) -> None:
        self.stimuli, self.folds, self.together = stimuli, folds, together
        self.people, self._person = len(answers.people), answers.person
        self._ratings = answers.value if stimuli.rated else None
        options = 0 if stimuli.rated else answers.value.astype(np.int64)
        self._cell = answers.stimulus * stimuli.offered.shape[1] + options
        self.persons = self._tally(np.arange(len(self._cell)), self._person, self.people)
        self.owner = np.arange(self.people) * (not together)
        """The unit whose parameters each person has."""
        self._units, self._rng = 1 if together else self.people, np.random.default_rng(seed)

    @cached_property
    def training(self) -> Tally:
        """The units with all their answers, and then without each fold in turn."""
        kept = [np.flatnonzero(self._fold != fold) for fold in range(-1, self.folds)]
        units = [self.owner[self._person[some]] + at * self._units for at, some in enumerate(kept)]
        return self._tally(np.concatenate(kept), np.concatenate(units), len(kept) * self._units)

    def held_out(self, estimates: Estimates) -> Floats:
        """Each person's log-likelihood, every answer at the estimates made without it."""
        if not self.folds:
            return np.full(self.people, np.nan)
        units = (np.arange(1, self.folds + 1)[:, None] * self._units + self.owner).ravel()
        trained, model = estimates.take(units), estimates.model
        values = model.response.cautious(trained.values, self.training.answers[units])
        found = Estimates(model, trained.points, values).log_likelihood(self._testing)
        enough = self.training.answers[self.owner] >= FEWEST_ANSWERS
        return np.where(enough, found.reshape(self.folds, -1).sum(axis=0), np.nan)

    def penalty(self, model: Model) -> Floats:
        """Each person's part of BIC's penalty."""
        answers = self.persons.answers
        if self.together:
            return np.asarray(model.size * np.log(answers.sum()) * answers / answers.sum())
        return np.asarray(model.size * np.log(answers))

    @cached_property
    def observed(self) -> Floats:
        """Each option's share of a stimulus's answers, or its mean rating."""
        tally = self.persons.totals if self.stimuli.rated else self.persons.counts
        return self._means(np.asarray(tally.sum(axis=0)).reshape(self.stimuli.offered.shape))

    def predicted(self, estimates: Estimates) -> Floats:
        """What ``observed`` should be, given each person's estimates and stimuli."""
        shape, model = self.stimuli.offered.shape, estimates.model
        totals, step = np.zeros(shape), max(1, _AT_ONCE // self.stimuli.offered.size)
        for evidence, alike in sharing(model, estimates.points):
            for people in np.split(alike, range(step, len(alike), step)):
                counts = self.persons.counts[people]
                counts = counts if isinstance(counts, np.ndarray) else counts.toarray()
                shown = counts.reshape(-1, *shape).sum(axis=2, keepdims=True)
                expected = model.response.expected(evidence, estimates.values[people])
                totals += (shown * expected).sum(axis=0)
        return self._means(totals)

    def _means(self, totals: Floats) -> Floats:
        shown = np.bincount(self._cell // totals.shape[1], minlength=len(totals))
        return ratio(totals, shown[:, None] * self.stimuli.offered)

    @cached_property
    def _fold(self) -> Ints:
        if self.together and self.people >= self.folds > 0:
            return (self._rng.permutation(self.people) % self.folds)[self._person]
        # Sorted first, so that the folds do not depend on the order of the rows.
        order = np.lexsort(
            (self._cell if self._ratings is None else self._ratings, self._cell, self._person)
        )
        order = order[np.lexsort((self._rng.random(len(order)), self._person[order]))]
        return np.asarray(order.argsort() % max(self.folds, 1))

    @cached_property
    def _testing(self) -> Tally:
        units = self._fold * self.people + self._person
        return self._tally(np.arange(len(units)), units, self.folds * self.people)

    def _tally(self, answers: Ints, units: Ints, count: int) -> Tally:
        ratings = None if self._ratings is None else self._ratings[answers]
        return Tally.of(units, self._cell[answers], ratings, (count, self.stimuli.offered.size))


@dataclass(frozen=True, eq=False)
class Fitted:
    """One model of a sample. Everything has an entry for each person."""

    estimates: Estimates
    log_likelihood: Floats
    bic: Floats
    held_out: Floats

    @classmethod
    def of(cls, model: Model, sample: Sample) -> Fitted:
        """Fit a model."""
        everything = estimate(model, sample.training)
        estimates = everything.take(sample.owner)
        found = estimates.log_likelihood(sample.persons)
        return cls(estimates, found, sample.penalty(model) - 2 * found, sample.held_out(everything))

    @cached_property
    def parameters(self) -> list[dict[str, float]]:
        """Each person's parameters, by name."""
        own = self.estimates
        return list(map(own.model.parameters, own.points, own.values, strict=True))


def best_models(fits: Sequence[Fitted]) -> Bools:
    """Which models have a person's lowest BIC, with axes (people, models)."""
    bic = np.column_stack([one.bic for one in fits])
    return np.asarray(bic <= bic.min(axis=1, keepdims=True) + _TIE)


def participants(fits: Sequence[Fitted], names: Sequence[str], sample: Sample) -> list[Participant]:
    """Each person's fits."""
    labels, found = [one.estimates.model.label for one in fits], []
    numbers = np.array([(one.log_likelihood, one.bic, one.held_out) for one in fits]).T.tolist()
    counts, best = sample.persons.answers.tolist(), best_models(fits).tolist()
    for at, (name, (likelihoods, bics, held_out)) in enumerate(zip(names, numbers, strict=True)):
        own = {
            label: PersonFit(likelihoods[m], bics[m], _known(held_out[m]), fits[m].parameters[at])
            for m, label in enumerate(labels)
        }
        first, *tied = (label for label, top in zip(labels, best[at], strict=True) if top)
        found.append(Participant(name, int(counts[at]), first, tuple(tied), own))
    return found


def summary(fits: Sequence[Fitted], at: int, sample: Sample, group: GroupSelection) -> ModelFit:
    """One of the models, over all people."""
    fitted, best = fits[at], best_models(fits)
    predicted, known = sample.predicted(fitted.estimates), ~np.isnan(sample.observed)
    count = float((best[:, at] / best.sum(axis=1)).sum())
    # Those whom a model does not describe say little about its parameters.
    named = list(compress(fitted.parameters, best[:, at])) or fitted.parameters
    return ModelFit(
        fitted.estimates.model.label,
        {name: _median([one[name] for one in named]) for name in named[0]},
        float(fitted.log_likelihood.sum()),
        float(fitted.bic.sum()),
        None if np.isnan(fitted.held_out).all() else float(np.nansum(fitted.held_out)),
        int(count) if count.is_integer() else count,
        float(group.frequency[at]),
        float(group.exceedance[at]),
        float(group.protected[at]),
        correlation(predicted[known], sample.observed[known]),
        float(np.sqrt(np.mean((predicted - sample.observed)[known] ** 2))),
        predicted,
    )


def correlation(first: Floats, second: Floats) -> float | None:
    """Pearson's r, unless one of the two does not vary."""
    varies = all(np.ptp(one) > 1e-9 * np.abs(one).max() for one in (first, second))
    return float(np.corrcoef(first, second)[0, 1]) if varies else None


def _median(values: list[float]) -> float:
    return median_low(values) if isinstance(values[0], int) else median(values)


def _known(number: float) -> float | None:
    return None if np.isnan(number) else number
