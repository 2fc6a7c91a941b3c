"""The likelihood of a person's answer, given a strategy's scores.

A response first turns scores into *evidence*, with axes (draws, stimuli, options), in which two
strategies can be mixed. Its own parameters, the ``values``, have axes (units, names).
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

import numpy as np

from causaltourney.analysis.people.tallies import Tally
from causaltourney.arrays import Bools, Floats, Ints, ratio
from causaltourney.tournament.scoring import choice_shares

_STEPS, _BEND = 96, 7.0
"""A choice's parameter is tried in so many steps: even near zero, and then in equal ratios."""
_AT_ONCE = 2**21
_LEAST_LAPSE = 1e-9


class Response(ABC):
    """How scores become answers, with the parameters in ``names``."""

    names: tuple[str, ...]

    @abstractmethod
    def evidence(self, scores: Floats) -> Floats:
        """What the answers depend on."""

    @abstractmethod
    def best(self, evidence: Floats, tally: Tally) -> tuple[Floats, Floats]:
        """Each unit's highest log-likelihood, good enough to compare by, and the values there."""

    @abstractmethod
    def log_likelihood(self, evidence: Floats, values: Floats, tally: Tally) -> Floats:
        """Each unit's exact log-likelihood."""

    @abstractmethod
    def expected(self, evidence: Floats, values: Floats) -> Floats:
        """Each option's chance, or the mean rating, with axes (units, stimuli, options)."""

    @abstractmethod
    def simulate(self, expected: Floats, values: Floats, rng: np.random.Generator) -> Floats:
        """An answer for each of the (units, stimuli) of ``expected``."""

    @abstractmethod
    def guessing(self) -> Response:
        """The response of someone whose evidence is always zero."""

    def suited(self, evidence: Floats) -> Response:
        """This response, with bounds that suit a strategy's evidence."""
        return self

    def cautious(self, values: Floats, answers: Floats) -> Floats:
        """The values with which to predict new answers, after so many."""
        return values


@dataclass(frozen=True, eq=False)
class Choice(Response):
    """A choice among the options that are ``offered``, with one parameter from 0 to ``top``."""

    offered: Bools
    top: float = 1.0
    names: tuple[str, ...] = ()

    def best(self, evidence: Floats, tally: Tally) -> tuple[Floats, Floats]:
        # Every unit at every step is one matrix product. A parabola then finds the top.
        steps = np.arange(_STEPS + 1)
        found = tally.counts @ self._logs(evidence, self._value(steps)).T
        peak, units = found.argmax(axis=1), np.arange(len(tally))
        centre = peak.clip(1, _STEPS - 1)
        before, middle, after = (found[units, centre + shift] for shift in (-1, 0, 1))
        slope, bend = (after - before) / 2, before - 2 * middle + after
        shift = np.where(bend < 0, -slope / np.minimum(bend, -1e-300), peak - centre).clip(-1, 1)
        return middle + slope * shift + bend * shift**2 / 2, self._value(centre + shift)

    def log_likelihood(self, evidence: Floats, values: Floats, tally: Tally) -> Floats:
        step = max(1, _AT_ONCE // self.offered.size)
        parts = np.split(np.arange(len(tally)), range(step, len(tally), step))
        sums = ((tally.counts[at] * self._logs(evidence, values[at])).sum(axis=1) for at in parts)
        return np.concatenate(list(sums))

    def expected(self, evidence: Floats, values: Floats) -> Floats:
        step = max(1, _AT_ONCE // evidence.size)
        # numpy's loops run along the last axis, so the few options go first.
        turned, offered = np.ascontiguousarray(evidence.transpose(2, 0, 1)), self.offered.T[:, None]
        parts = [
            self._chances(turned, offered, some[:, :, None, None]).mean(axis=2)
            for some in np.split(values, range(step, len(values), step))
        ]
        return np.concatenate(parts).swapaxes(1, 2)

    def simulate(self, expected: Floats, values: Floats, rng: np.random.Generator) -> Floats:
        edges = expected.cumsum(axis=-1)
        passed = edges <= rng.random((*edges.shape[:-1], 1)) * edges[..., -1:]
        return np.asarray(passed.sum(axis=-1), float)

    def guessing(self) -> Response:
        return Softmax(self.offered, names=())

    @abstractmethod
    def _chances(self, evidence: Floats, offered: Bools, value: Floats) -> Floats:
        """From evidence (options, draws, stimuli) to (values, options, draws, stimuli)."""

    def _value(self, steps: Floats | Ints) -> Floats:
        return np.asarray(self.top * np.sinh(_BEND * steps / _STEPS) / np.sinh(_BEND))[:, None]

    def _logs(self, evidence: Floats, values: Floats) -> Floats:
        chances = self.expected(evidence, values)
        return np.log(np.maximum(chances, 1e-300)).reshape(len(values), -1)


@dataclass(frozen=True, eq=False)
class Softmax(Choice):
    """P(option) ∝ exp(beta × score). A score that is NaN counts as the lowest on any stimulus."""

    top: float = 100.0
    names: tuple[str, ...] = ("beta",)

    def evidence(self, scores: Floats) -> Floats:
        if not len(finite := scores[np.isfinite(scores)]):
            return np.zeros(scores.shape)
        low = finite.min()
        scores = np.nan_to_num(scores, nan=low, neginf=low, posinf=finite.max())
        return np.asarray((scores - scores.max(axis=-1, keepdims=True)) * self.offered)

    def suited(self, evidence: Floats) -> Response:
        """Beta is at most 100, in units of the power of ten that holds the widest gap in scores."""
        widest = -evidence.min()
        return replace(self, top=100 / 10 ** np.ceil(np.log10(widest) - 1e-9)) if widest else self

    def _chances(self, evidence: Floats, offered: Bools, value: Floats) -> Floats:
        gaps = evidence - np.where(offered, evidence, -np.inf).max(axis=0)
        weights = np.exp(value * (gaps * offered)) * offered
        return np.asarray(weights / weights.sum(axis=1, keepdims=True))


@dataclass(frozen=True, eq=False)
class Lapse(Choice):
    """The strategy's own choice, with ties shared; but with the chance ``lapse``, a guess."""

    names: tuple[str, ...] = ("lapse",)

    def evidence(self, scores: Floats) -> Floats:
        shares = choice_shares(scores.reshape(-1, scores.shape[-1])).reshape(scores.shape)
        shares = shares * self.offered
        return np.asarray((shares / shares.sum(axis=-1, keepdims=True)).mean(axis=0, keepdims=True))

    def cautious(self, values: Floats, answers: Floats) -> Floats:
        """No lapse so far does not make one impossible: Laplace's rule of succession."""
        return np.asarray(np.maximum(values, 1 / (answers[:, None] + 2)))

    def _chances(self, evidence: Floats, offered: Bools, value: Floats) -> Floats:
        lapse = np.maximum(value, _LEAST_LAPSE)
        return np.asarray((1 - lapse) * evidence + lapse * (offered / offered.sum(axis=0)))


@dataclass(frozen=True, eq=False)
class Rating(Response):
    """A rating is normal around ``intercept`` + ``slope`` × the judgement on the rating's scale.

    Unless they are in ``names``, these are 0 and 1. ``judgements`` (stimuli, 3) is as in ``Task``.
    A judgement of 0 is the rating ``zero``, and one of 1 is ``unit`` more.
    """

    judgements: Floats
    zero: float
    unit: float
    least_sd: float
    names: tuple[str, ...] = ("sd",)

    def evidence(self, scores: Floats) -> Floats:
        low, neutral, high = self.judgements.T[..., None]
        judged = np.where(np.isfinite(scores), scores, neutral)
        judged = judged if "slope" in self.names else judged.clip(low, high)
        return np.asarray(self.zero + self.unit * judged.mean(axis=0, keepdims=True))

    def best(self, evidence: Floats, tally: Tally) -> tuple[Floats, Floats]:
        n, x, xx, y, xy = sums = _sums(evidence, tally)
        slope, intercept = np.ones(len(n)), np.zeros(len(n))
        if "slope" in self.names:
            spread = n * xx - x**2
            slope = np.maximum(ratio(n * xy - x * y, spread * (spread > 1e-12 * n * xx), 0), 0)
        if "intercept" in self.names:
            intercept = ratio(y - slope * x, n, 0)
        errors = _squared_errors(sums, tally, intercept, slope)
        sd = np.maximum(np.sqrt(ratio(errors, n, 0)), self.least_sd)
        return _normal(errors, n, sd), np.array([sd, intercept, slope]).T

    def log_likelihood(self, evidence: Floats, values: Floats, tally: Tally) -> Floats:
        (sd, intercept, slope), sums = values.T, _sums(evidence, tally)
        return _normal(_squared_errors(sums, tally, intercept, slope), sums[0], sd)

    def expected(self, evidence: Floats, values: Floats) -> Floats:
        return np.asarray(values[:, 1, None, None] + values[:, 2, None, None] * evidence)

    def simulate(self, expected: Floats, values: Floats, rng: np.random.Generator) -> Floats:
        low, _, high = self.zero + self.unit * self.judgements.T
        return np.asarray(rng.normal(expected[..., 0], values[:, :1]).round().clip(low, high))

    def guessing(self) -> Response:
        return replace(self, names=("sd", "intercept"))


def _sums(evidence: Floats, tally: Tally) -> tuple[Floats, ...]:
    """Over each unit's answers: 1, the judgement, its square, the rating, and their product."""
    powers = evidence.reshape(-1, 1) ** np.arange(3)
    return *(tally.counts @ powers).T, *(tally.totals @ powers[:, :2]).T


def _squared_errors(sums: tuple[Floats, ...], tally: Tally, a: Floats, b: Floats) -> Floats:
    n, x, xx, y, xy = sums
    errors: Floats = tally.squares - 2 * (a * y + b * xy) + n * a**2 + 2 * a * b * x + b**2 * xx
    return np.maximum(errors, 0)


def _normal(errors: Floats, answers: Floats, sd: Floats) -> Floats:
    return np.asarray(-answers * np.log(sd * np.sqrt(2 * np.pi)) - errors / (2 * sd**2))
