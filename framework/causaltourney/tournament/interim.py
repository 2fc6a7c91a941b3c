"""What a long run tells while it plays: the scores so far, and the time that is left."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator

import numpy as np

from causaltourney.arrays import Floats
from causaltourney.tournament.outcomes import Played

_FIRST_SECONDS = 15.0
"""Nothing is told sooner than this, or of a run that will end sooner than this."""
_SPACING = 3
"""Each message waits until the run is so many times as old as at the last one."""
_PACE_SECONDS = 10.0
_SHOWN = 5


class Interim:
    """Follows a run of ``total`` trials on some ``workers``, and now and then calls ``tell``."""

    def __init__(
        self,
        total: int,
        workers: int,
        tell: Callable[[str], None],
        now: Callable[[], float] = time.monotonic,
    ) -> None:
        self._total, self._workers, self._tell, self._now = total, workers, tell, now
        self._began, self._due = now(), _FIRST_SECONDS
        self._first: tuple[float, int] | None = None
        self._regrets: dict[tuple[str, str], Floats] = defaultdict(lambda: np.zeros(2))

    def note(self, scenario: str, played: Played, done: int, whole: bool) -> None:
        """Take in a ``whole`` block, or its first trials. With them, ``done`` trials are played."""
        age = self._now() - self._began
        self._first = self._first or (age, done)
        if age >= self._due and (left := self._seconds_left(played, done, age)) >= _FIRST_SECONDS:
            self._due = _SPACING * age
            leaders = ", ".join(self._scores(scenario, played)[:_SHOWN]) or "none"
            self._tell(
                f"After {done:,} of {self._total:,} trials, the best scores are: {leaders}. "
                f"At this pace the run needs about {_rounded(left)} more."
            )
        if whole:
            for label, regrets in _regrets(played):
                self._regrets[label, scenario] += regrets

    def _seconds_left(self, played: Played, done: int, age: float) -> float:
        """By the pace since the first results, which bore the start-up; at first, by their cost."""
        since, before = self._first or (age, done)
        if age - since >= _PACE_SECONDS and done > before:
            each = (age - since) / (done - before)
        else:
            outcomes = played.outcomes.values()
            each = sum(one.seconds / max(len(one.span), 1) for one in outcomes) / self._workers
        return each * (self._total - done)

    def _scores(self, scenario: str, played: Played) -> list[str]:
        """Each strategy with its mean score over the scenarios so far, best first."""
        totals, shares = self._regrets.copy(), defaultdict(list)
        for label, regrets in _regrets(played):
            totals[label, scenario] = totals[label, scenario] + regrets
        for (label, _), (regret, guess) in totals.items():
            if guess > 0:
                shares[label].append(regret / guess)
        ranked = sorted((float(np.mean(some)), label) for label, some in shares.items())
        return [f"{label} {round(100 * (1 - share))}" for share, label in ranked]


def _regrets(played: Played) -> Iterator[tuple[str, Floats]]:
    """Each strategy's total regret, and a guess's in the same trials. To decline is to guess."""
    for label, outcome in played.outcomes.items():
        span = slice(outcome.span.start, outcome.span.stop)
        guess = played.baselines.guess_regret[span].sum()
        yield label, np.array([guess if outcome.declined else outcome.regret[span].sum(), guess])


def _rounded(seconds: float) -> str:
    if seconds < 100:
        return f"{round(seconds, -1):.0f} seconds"
    return f"{seconds / 60:.0f} minutes" if seconds < 6000 else f"{seconds / 3600:.1f} hours"
