"""What playing a block produces."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from causaltourney.arrays import Array, Bools, Floats, Selection

STRIKES = 3
"""The crashes after which a strategy's remaining trials in a cell count as failed."""
GIVEN_UP = f"not played, after {STRIKES} crashes in this cell"
NOT_PLAYED = "has not played all of these trials"
"""In place of a reason to decline, for a strategy whose trials a saved run lacks."""
NUMBERS_READ = "numbers_read"
"""The diagnostic that the referee adds for the numbers that a decision read from its data."""
IGNORED_KNOWLEDGE = "ignored_knowledge"
"""The diagnostic that is 1 where a strategy was told something of the graph and did not ask."""
TRUTH_ERROR = "truth_error"
"""The diagnostic for the largest standard error among a world's true values, if they have any."""
PROPERTIES = {
    "lever_correlation": "correlation among levers",
    "see_do_gap": "gap between seeing and doing",
    "best_lead": "best action's lead",
    "base_rate": "goal's base rate",
}
"""The standard properties of worlds, each with its name in words."""
WORLD = "world."
"""In front of a standard property's name, this tells it from any other of that name."""


@dataclass(frozen=True, order=True)
class Failure:
    """The trials from ``start`` up to ``stop`` failed. A crash took the worker process with it."""

    start: int
    stop: int
    message: str
    crash: bool = False

    def within(self, start: int, stop: int) -> list[Failure]:
        """The part of this failure that lies in a range of trials, if any does."""
        start, stop = max(self.start, start), min(self.stop, stop)
        return [replace(self, start=start, stop=stop)] if start < stop else []


class Baselines(NamedTuple):
    """A guess's accuracy and regret, and the worst action's regret, in each trial."""

    guess_accuracy: Floats
    guess_regret: Floats
    worst_regret: Floats


class Witness(NamedTuple):
    """What a cell's first trials were: a digest of the whole numbers, and the decimals."""

    digest: str
    numbers: list[float]


@dataclass
class Outcome:
    """One strategy's trials in a block. Arrays have a leading trial axis.

    Only the positions in ``span`` were played. ``choice`` is the first action with the
    ``top_score``, or -1 after a failure. ``scores`` and ``shares`` (trials, actions), which are
    never saved, and diagnostics other than numbers are there only if the trials are kept. If the
    strategy ``declined``, the arrays mean nothing.
    """

    accuracy: Floats
    regret: Floats
    choice: NDArray[np.int32]
    top_score: Floats
    span: range
    seconds: float = 0.0
    failures: list[Failure] = field(default_factory=list)
    diagnostics: dict[str, Array] = field(default_factory=dict)
    declined: str | None = None
    shares: Floats | None = None
    scores: Floats | None = None

    @classmethod
    def blank(cls, trials: int, actions: int | None = None) -> Outcome:
        """An outcome to fill in. With a number of ``actions``, it holds scores and shares too."""
        accuracy, regret = np.zeros((2, trials))
        choice, top_score = np.zeros(trials, np.int32), np.full(trials, np.nan)
        outcome = cls(accuracy, regret, choice, top_score, range(trials))
        if actions is not None:
            outcome.shares, outcome.scores = np.zeros((2, trials, actions))
        return outcome

    def head(self, count: int, start: int) -> Outcome:
        """The first trials of a block that begins at ``start``, without their scores and shares."""
        span = range(self.span.start, min(self.span.stop, count))
        return Outcome(
            self.accuracy[:count],
            self.regret[:count],
            self.choice[:count],
            self.top_score[:count],
            span,
            self.seconds * len(span) / max(len(self.span), 1),
            [part for failure in self.failures for part in failure.within(start, start + count)],
            {name: values[:count] for name, values in self.diagnostics.items()},
            self.declined,
        )

    def overlaid(self, new: Outcome, start: int) -> Outcome:
        """This outcome with the trials of another play, in a block that begins at ``start``."""
        if self.declined is not None or new.declined is not None:
            longer = max(self, new, key=lambda outcome: len(outcome.choice))
            return replace(longer, declined=self.declined or new.declined)
        if not new.span:
            return self
        actions = None if self.shares is None else self.shares.shape[1]
        merged = Outcome.blank(max(len(self.choice), new.span.stop), actions)
        for source in (self, new):
            at = slice(source.span.start, source.span.stop)
            for name in ("accuracy", "regret", "choice", "top_score", "shares", "scores"):
                if getattr(merged, name) is not None:
                    getattr(merged, name)[at] = getattr(source, name)[at]
            for name, values in source.diagnostics.items():
                merged.note(name, at, values[at])
        low, high = start + new.span.start, start + new.span.stop
        ranges = [(self, start, low), (new, low, high), (self, high, start + self.span.stop)]
        merged.failures = [
            part for one, *ends in ranges for whole in one.failures for part in whole.within(*ends)
        ]
        merged.span = range(self.span.start, max(self.span.stop, new.span.stop))
        merged.seconds = self.seconds + new.seconds
        return merged

    def note(self, name: str, trials: Selection, values: Array) -> None:
        """Record a diagnostic for some trials."""
        held = self.diagnostics.get(name)
        if held is None:
            held = np.full(len(self.choice), None if values.dtype == object else np.nan)
        self.diagnostics[name] = held.astype(np.result_type(held, values), copy=False)
        self.diagnostics[name][trials] = values

    @property
    def failed(self) -> Bools:
        """Which trials failed."""
        return self.choice < 0

    def fail(self, failure: Failure, start: int, worst: Floats) -> None:
        """Count a failure's trials as the worst action, in a block that begins at ``start``."""
        if not (inside := failure.within(start, start + len(self.choice))):
            return
        first, stop = inside[0].start, inside[0].stop
        span = slice(first - start, stop - start)
        self.accuracy[span], self.regret[span], self.choice[span] = (
            worst[span] == 0,
            worst[span],
            -1,
        )
        for values in (*self.diagnostics.values(), self.top_score, self.shares, self.scores):
            if values is not None:
                values[span] = None if values.dtype == object else np.nan
        others = [other for other in self.failures if not first <= other.start < stop]
        self.failures = sorted([*others, *inside])


@dataclass
class Played:
    """A block's trials from ``start`` on, with the outcome of each strategy by its label.

    ``diagnostics`` are the scenario's. If it is saved or kept, a block has the standard
    ``properties`` of its worlds. A cell's first block has a ``witness`` if it is saved.
    """

    start: int
    baselines: Baselines
    diagnostics: dict[str, Floats]
    outcomes: dict[str, Outcome]
    witness: Witness | None = None
    properties: dict[str, Floats] = field(default_factory=dict)

    @property
    def trials(self) -> int:
        """The number of trials."""
        return len(self.baselines.guess_regret)

    @property
    def world_numbers(self) -> dict[str, Floats]:
        """The scenario's diagnostics, and the standard properties by their full names."""
        return self.diagnostics | {WORLD + name: one for name, one in self.properties.items()}

    def head(self, count: int) -> Played:
        """The first trials."""
        baselines = Baselines(*(values[:count] for values in self.baselines))
        facts = {name: values[:count] for name, values in self.diagnostics.items()}
        outcomes = {label: one.head(count, self.start) for label, one in self.outcomes.items()}
        properties = {name: values[:count] for name, values in self.properties.items()}
        return Played(self.start, baselines, facts, outcomes, self.witness, properties)

    def merged(self, new: Played) -> Played:
        """This block, with the further strategies and trials of another play of it."""
        outcomes = dict(self.outcomes)
        for label, outcome in new.outcomes.items():
            earlier = outcomes.get(label)
            outcomes[label] = earlier.overlaid(outcome, self.start) if earlier else outcome
        longer = new if new.trials >= self.trials else self
        return replace(longer, outcomes=outcomes, witness=self.witness or new.witness)

    def columns(self, strategy: str) -> dict[str, Array]:
        """One strategy's trials, with the worlds' numbers and then its own diagnostics."""
        outcome = self.outcomes[strategy]
        columns: dict[str, Array] = {
            "trial": np.arange(self.start, self.start + self.trials),
            "choice": outcome.choice,
            "accuracy": outcome.accuracy,
            "regret": outcome.regret,
            "guess_regret": self.baselines.guess_regret,
            "failed": outcome.failed,
        }
        for name, values in (*self.world_numbers.items(), *outcome.diagnostics.items()):
            columns[f"strategy_{name}" if name in columns else name] = values
        return columns


def forfeits(crashes: Sequence[Failure]) -> list[Failure]:
    """The trials of a cell that are not to be played, given a strategy's crashes there."""
    counted = sorted(set(crashes))[:STRIKES]
    if len(counted) < STRIKES:
        return counted
    return [*counted, Failure(counted[-1].stop, 2**62, GIVEN_UP)]
