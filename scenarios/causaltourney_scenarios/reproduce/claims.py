"""What the paper says of its three studies, each put to a test on our runs.

The paper gives three numbers and otherwise uses words, so the tests' thresholds are ours.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from causaltourney import Estimate, Results, compare
from causaltourney_scenarios.reproduce.studies import (
    BAYESIAN,
    CORRELATION,
    GUESS,
    HEURISTIC,
    MODELS,
    Interval,
    Studies,
    levels,
    recovery,
)

_EXACT, _ABOUT, _CLOSE, _MATCH = 0.02, 0.05, 0.10, 0.02


@dataclass(frozen=True)
class Claim:
    """What the paper ``says``, what we ``measured``, and whether that passes the ``test``.

    ``values`` are the unrounded numbers behind ``measured``, in its order.
    """

    part: str
    says: str
    measured: str
    test: str
    holds: bool
    values: Sequence[float]

    @classmethod
    def of(
        cls, part: str, says: str, test: str, holds: bool, wording: str, *values: float
    ) -> Claim:
        """A claim whose ``wording`` has a format field for each of the values."""
        return cls(
            part, says, wording.format(*values), test, bool(holds), tuple(map(float, values))
        )


def study_claims(studies: Studies) -> list[Claim]:
    """The claims of Studies 1, 2 and 3."""
    return [
        *_of_the_benchmark(studies.first),
        *_of_the_order(studies.first),
        *_of_study_2(studies.second, studies.intervals),
        *_of_study_3(studies.third),
    ]


def _of_the_benchmark(first: Results) -> Iterator[Claim]:
    by_rows = [recovery(first, causes=6, samples=rows).value for rows in (10, 100, 1000)]
    by_causes = [
        recovery(first, causes=causes, samples=1000).value for causes in levels(first, "causes")
    ]
    accuracy = _accuracy(first, BAYESIAN, causes=6, samples=1000)
    yield Claim.of(
        "Study 1",
        "The Bayesian model recovers the graph more often with more data and fewer causes",
        "rises from 10 to 100 to 1,000 rows of 6 causes, and falls with each cause at 1,000",
        _falls(by_rows[::-1]) and _falls(by_causes),
        "{:.0%}, {:.0%} and {:.0%} with 10, 100 and 1,000 rows of 6 causes; {:.0%} with 2 causes",
        *by_rows,
        by_causes[0],
    )
    says = "With 6 causes and 1,000 rows, it recovers about 50% of the graphs"
    yield _figure("Study 1", says, by_rows[-1], 0.5, _ABOUT)
    yield _figure(
        "Study 1", "Yet about 80% of its decisions there are right", accuracy, 0.8, _ABOUT
    )


def _of_the_order(first: Results) -> Iterator[Claim]:
    bayesian, heuristic, correlation = (_accuracy(first, model) for model in MODELS)
    rivals = (compare(first, BAYESIAN, other).cells for other in (HEURISTIC, CORRELATION))
    beaten = sum(any(cell.sign < 0 for cell in cells) for cells in zip(*rivals, strict=True))
    cells = len(first.description.cells)
    yield Claim.of(
        "Study 1",
        "The Bayesian model decides best",
        "highest accuracy overall, and in no cell a significantly higher regret than a rival",
        bayesian > max(heuristic, correlation) and not beaten,
        "{:.1%} right over all cells; beaten in {} of {}",
        bayesian,
        beaten,
        cells,
    )
    yield Claim.of(
        "Study 1",
        "The heuristic comes close to it",
        f"accuracy over all cells within {_CLOSE * 100:.0f} points",
        bayesian - heuristic <= _CLOSE,
        "{:.1%} against {:.1%}",
        heuristic,
        bayesian,
    )
    ahead = sum(cell.sign > 0 for cell in compare(first, CORRELATION, HEURISTIC).cells)
    examples = [
        _accuracy(first, model, causes=4, samples=rows)
        for rows in (100, 1000)
        for model in (CORRELATION, HEURISTIC)
    ]
    yield Claim.of(
        "Study 1",
        "Correlation decides worst",
        "in no cell a significantly lower regret than the heuristic",
        not ahead,
        "it beats the heuristic in {} of {} cells. With 4 causes: {:.1%} against {:.1%} at "
        "100 rows, but {:.1%} against {:.1%} at 1,000",
        ahead,
        cells,
        *examples,
    )


def _of_study_2(second: Results, intervals: list[Interval]) -> Iterator[Claim]:
    says = "The heuristic is right in 87% of the 100,000 worlds"
    yield _figure("Study 2", says, _accuracy(second, HEURISTIC), 0.87, _EXACT)
    weakest, strongest = intervals[0], intervals[-1]
    trend = "no step of 0.1 goes significantly the other way, and the ends differ significantly"
    yield Claim.of(
        "Study 2",
        "Its accuracy falls as the causes correlate more",
        trend,
        _trends_down([one.accuracy for one in intervals]),
        "{:.1%} below 0.1, and {:.1%} from 0.9",
        weakest.accuracy.value,
        strongest.accuracy.value,
    )
    yield Claim.of(
        "Study 2",
        "Its error grows as they do",
        trend,
        _trends_down([one.regret for one in reversed(intervals)]),
        "{:.4f} below 0.1, and {:.4f} from 0.9",
        weakest.regret.value,
        strongest.regret.value,
    )
    weak, strong = (sum(one.share for one in some) for some in (intervals[:3], intervals[-3:]))
    yield Claim.of(
        "Study 2",
        "Weak correlations are common and strong ones rare",
        "over half of the worlds are below 0.3, and under a tenth from 0.7",
        weak > 0.5 and strong < 0.1,
        "{:.0%} of worlds below 0.3, and {:.0%} from 0.7",
        weak,
        strong,
    )


def _of_study_3(third: Results) -> Iterator[Claim]:
    noise, causes = levels(third, "noise"), levels(third, "causes")
    by_noise = {model: [_accuracy(third, model, noise=a) for a in noise] for model in MODELS}
    by_causes = [[_accuracy(third, model, causes=n) for n in causes] for model in MODELS]
    yield Claim.of(
        "Study 3",
        "Accuracy falls with noise and with the number of causes",
        "at every step, for each of the three models",
        all(map(_falls, [*by_noise.values(), *by_causes])),
        "Bayesian: {:.0%} to {:.0%} over noise, and {:.0%} to {:.0%} over causes",
        *by_noise[BAYESIAN][:: len(noise) - 1],
        *by_causes[0][:: len(causes) - 1],
    )
    blind, chance = [by_noise[model][-1] for model in MODELS], _accuracy(third, GUESS, noise=0.5)
    yield Claim.of(
        "Study 3",
        "At noise 0.5, all three models are at chance",
        f"each within {_MATCH * 100:.0f} points of a guess",
        all(abs(accuracy - chance) <= _MATCH for accuracy in blind),
        "{:.1%}, {:.1%} and {:.1%}; a guess has {:.1%}",
        *blind,
        chance,
    )
    heuristic, bayesian = by_noise[HEURISTIC][0], by_noise[BAYESIAN][0]
    yield Claim.of(
        "Study 3",
        "At noise 0.1, the heuristic matches the Bayesian model",
        f"accuracy over those cells at most {_MATCH * 100:.0f} points lower",
        heuristic >= bayesian - _MATCH,
        "{:.1%} against {:.1%}",
        heuristic,
        bayesian,
    )


def _figure(part: str, says: str, value: float, published: float, tolerance: float) -> Claim:
    test, holds = f"within {tolerance * 100:.0f} points", abs(value - published) <= tolerance
    return Claim.of(part, says, test, holds, "{:.1%}", value)


def _accuracy(results: Results, model: str, **params: float) -> float:
    return results.ranking(results.select(None, **params), [model])[model].accuracy.value


def _falls(values: Sequence[float]) -> bool:
    return all(earlier > later for earlier, later in pairwise(values))


def _trends_down(estimates: Sequence[Estimate]) -> bool:
    rises = any(later.low > earlier.high for earlier, later in pairwise(estimates))
    return estimates[0].low > estimates[-1].high and not rises
