"""Simulated participants."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from causaltourney.analysis.people.estimation import sharing
from causaltourney.analysis.people.fits import SIMULATED
from causaltourney.analysis.people.models import (
    GUESS,
    Model,
    entrants_of,
    refuse_declined,
    strategy_models,
)
from causaltourney.analysis.people.responses import Response
from causaltourney.analysis.people.scales import choice_response, rating_response, response_kind
from causaltourney.arrays import Floats
from causaltourney.display import shown
from causaltourney.errors import InputError, TooLarge
from causaltourney.formats.people.answers import MAX_ANSWERS, Answers
from causaltourney.formats.people.stimuli import Stimuli
from causaltourney.formats.people.stored import StimuliSource, read_stimuli
from causaltourney.tournament.cells import check_seed
from causaltourney.tournament.lookup import StrategySource, listed
from causaltourney.tournament.plan import Settings

_USUAL = {"lapse": 0.2, "rating": 15.0}


@shown()
class SimulatedAnswers(dict[str, list[object]]):
    """The columns of a table of simulated answers."""


@dataclass(frozen=True)
class Noise:
    """How simulated participants answer: a ``kind`` of response, and its parameter."""

    kind: str
    value: float

    @classmethod
    def of(
        cls, stimuli: Stimuli, lapse: float | None, beta: float | None, sd: float | None
    ) -> Noise:
        """From at most one of a lapse rate, a softmax's beta and the ratings' deviation."""
        stated = {"lapse": lapse, "softmax": beta, "rating": sd}
        given = {kind: value for kind, value in stated.items() if value is not None}
        if len(given) > 1:
            raise InputError("give only one of --lapse, --beta and --sd")
        kind = response_kind(next(iter(given), None), stimuli, "lapse")
        value = given[kind] if given else _USUAL[kind]
        if not (0 <= value <= 1 if kind == "lapse" else 0 < value <= 1e9):
            raise InputError(f"--lapse is from 0 to 1, and --beta and --sd are over 0; not {value}")
        return cls(kind, value)

    def response(self, stimuli: Stimuli) -> Response:
        """The response to some stimuli."""
        return rating_response(stimuli) if stimuli.rated else choice_response(self.kind, stimuli)

    def values(self, model: Model, factors: Floats) -> Floats:
        """A response's values for some people, whose noise parameter is so many times this one."""
        own = np.minimum(self.value * factors, 1 if self.kind == "lapse" else np.inf)[:, None]
        if self.kind != "rating":
            return own
        # Someone who guesses has no evidence, and stays around the rating 50.
        return np.hstack([own, np.tile([50.0 * (model.label == GUESS), 1], (len(own), 1))])


def simulated(
    model: Model, points: Floats, values: Floats, trials: int, rng: np.random.Generator
) -> Floats:
    """Answers with axes (people, trials). The trials go through the stimuli, again if need be."""
    answers, response = np.empty((len(points), trials)), model.response
    for evidence, people in sharing(model, points):
        expected = response.expected(evidence, values[people])
        rounds = -(-trials // evidence.shape[1])
        drawn = [response.simulate(expected, values[people], rng) for _ in range(rounds)]
        answers[people] = np.hstack(drawn)[:, :trials]
    return answers


def typical(
    models: Sequence[Model], noise: Noise, people: int, trials: int, rng: np.random.Generator
) -> Floats:
    """The answers of so many people for each model in turn, at its own settings."""
    ones = np.ones(people)
    starts = (np.tile(model.start, (people, 1)) for model in models)
    return np.vstack(
        [
            simulated(m, at, noise.values(m, ones), trials, rng)
            for m, at in zip(models, starts, strict=True)
        ]
    )


def as_answers(answers: Floats, stimuli: Stimuli) -> Answers:
    """Simulated answers (people, trials), as if they had been read."""
    people, trials = answers.shape
    names = tuple(f"{SIMULATED}-{n + 1:0{len(str(people))}}" for n in range(people))
    order = np.tile(np.arange(trials) % len(stimuli), people)
    return Answers(names, np.arange(people).repeat(trials), order, answers.ravel())


def answer_table(
    models: Sequence[Model], stimuli: Stimuli, noise: Noise, people: int, repeats: int, seed: int
) -> SimulatedAnswers:
    """So many simulated ``people`` for each model, who meet every stimulus ``repeats`` times."""
    trials = repeats * len(stimuli)
    given = as_answers(typical(models, noise, people, trials, np.random.default_rng(seed)), stimuli)
    options = list(map(stimuli.options, range(len(stimuli))))
    pairs = zip(given.stimulus.tolist(), given.value.tolist(), strict=True)
    return SimulatedAnswers(
        participant=[given.people[at] for at in given.person.tolist()],
        stimulus=[stimuli.names[at] for at in given.stimulus.tolist()],
        response=[value if stimuli.rated else options[at][int(value)] for at, value in pairs],
        simulated_strategy=[model.label for model in models for _ in range(people * trials)],
    )


def simulate_answers(
    stimuli: StimuliSource,
    strategies: StrategySource | Iterable[StrategySource],
    people: int = 10,
    *,
    repeats: int = 1,
    settings: Settings | None = None,
    lapse: float | None = None,
    beta: float | None = None,
    sd: float | None = None,
    seed: int = 0,
) -> SimulatedAnswers:
    """The answers of so many simulated ``people`` for each strategy, as columns that ``fit`` takes.

    They choose with the rate ``lapse`` (0.2) or by a softmax with ``beta``, or rate with the
    standard deviation ``sd`` (15). Each meets every stimulus ``repeats`` times.
    """
    check_seed(seed)
    stimuli, roster = read_stimuli(stimuli), entrants_of(listed(strategies), settings or {})
    if min(people, repeats) < 1:
        raise InputError("people and repeats must be at least 1")
    if people * repeats * len(stimuli) * len(roster) > MAX_ANSWERS:
        raise TooLarge(f"simulated answers are limited to {MAX_ANSWERS:,}")
    noise = Noise.of(stimuli, lapse, beta, sd)
    models, declined = strategy_models(roster, stimuli, noise.response(stimuli), None, seed)
    refuse_declined(declined)
    return answer_table(models, stimuli, noise, people, repeats, seed)
