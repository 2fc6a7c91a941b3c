"""What a long run tells while it plays: the scores so far, and the time that is left."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace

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
        self._began, self._due, self._early_due = now(), _FIRST_SECONDS, _FIRST_SECONDS
        self._first: tuple[float, int] | None = None
        self._regrets: dict[tuple[str, str], Floats] = defaultdict(lambda: np.zeros(2))

    def note(self, scenario: str, played: Played, done: int, whole: bool) -> None:
        """Take in a ``whole`` block, or its first trials. With them, ``done`` trials are played."""
        age = self._now() - self._began
        self._first = self._first or (age, done)
        if age >= self._due and (left := self._seconds_left(played, done, age)) >= _FIRST_SECONDS:
            self._due = _SPACING * age
            self._tell(
                f"After {done:,} of {self._total:,} trials, {self._leaders(scenario, played)}. "
                f"At this pace the run needs about {_rounded(left)} more."
            )
        if whole:
            for label, regrets in _regrets(played):
                self._regrets[label, scenario] += regrets

    def note_early(self, scenario: str, played: Played) -> None:
        """Take in a block that only some strategies have begun, in case the others are slow."""
        age = self._now() - self._began
        if self._first or age < self._early_due:
            return
        self._early_due = _SPACING * age
        begun = {label: one for label, one in played.outcomes.items() if one.span}
        common = min(one.span.stop for one in begun.values())
        left = self._seconds_left(played, 0, age)
        leaders = self._leaders(scenario, replace(played, outcomes=begun).head(common))
        who = f"{len(begun)} strategies" if len(begun) > 1 else "strategy"
        self._tell(
            f"After {common:,} of {self._total:,} trials of the first {who}, {leaders}. "
            f"The run needs at least {_rounded(left)} more."
        )

    def _seconds_left(self, played: Played, done: int, age: float) -> float:
        """By the pace since the first results, which bore the start-up; at first, by their cost."""
        since, before = self._first or (age, done)
        if age - since >= _PACE_SECONDS and done > before:
            each = (age - since) / (done - before)
        else:
            outcomes = played.outcomes.values()
            each = sum(one.seconds / max(len(one.span), 1) for one in outcomes) / self._workers
        return each * (self._total - done)

    def _leaders(self, scenario: str, played: Played) -> str:
        """The strategies with the best mean scores over the scenarios so far."""
        totals, shares = self._regrets.copy(), defaultdict(list)
        for label, regrets in _regrets(played):
            totals[label, scenario] = totals[label, scenario] + regrets
        for (label, _), (regret, guess) in totals.items():
            if guess > 0:
                shares[label].append(regret / guess)
        ranked = sorted((float(np.mean(some)), label) for label, some in shares.items())
        best = [f"{label} {round(100 * (1 - share))}" for share, label in ranked[:_SHOWN]]
        return f"the best scores are {', '.join(best)}" if best else "all actions tie"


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
