"""Calls that do not count, before a strategy first meets a kind of problem in a process.

They pay for imports and for caches that all strategies share, which would otherwise fall to
whoever came first. They also show whether a batched strategy is slow enough to need short calls.
On very wide worlds a spare call can take a minute, so there the calls that count show this.
"""

import math
from collections.abc import Callable, Hashable

from causaltourney.contracts.strategy import Strategy
from causaltourney.kernels import clock
from causaltourney.problems.problem import Problem
from causaltourney.tournament.blocks import Batch, Block

_LONG_CALL_SECONDS = 5.0
_SHORT_CALL_SECONDS = 1.0
_FEWEST_TO_DIVIDE = 10
_SAMPLE = 4
_WIDEST = 200


class WarmUp:
    """One strategy's warm-up, with what it showed about each kind of problem."""

    def __init__(self, strategy: Strategy) -> None:
        self._strategy = strategy
        self._lengths: dict[Hashable, float] = {}

    def call_length(self, batch: Batch, trials: range, announce: Callable[[], None]) -> float:
        """The most trials to give the strategy in one call, after warming up on these if needed.

        ``announce`` is called before each call of the strategy.
        """
        if (kind := _kind(batch)) not in self._lengths:
            wide = is_wide(batch.block)
            self._lengths[kind] = 1 if wide else self._measure(batch, trials, announce)
        return self._lengths[kind]

    def note(self, batch: Batch, problem: Problem, seconds: float) -> None:
        """Learn from a call that counted, where there was no warm-up."""
        if is_wide(batch.block):
            fitting = math.ceil(_SHORT_CALL_SECONDS * problem.trials / max(seconds, 1e-6))
            self._lengths[_kind(batch)] = math.inf if problem.uses_rng else fitting

    def _measure(self, batch: Batch, trials: range, announce: Callable[[], None]) -> float:
        def seconds(count: int) -> float:
            """Zero if the call must not be divided, as its numbers depend on the batch."""
            problem = batch.problem(self._strategy.name, trials.start, trials.start + count)
            announce()
            began = clock.now()
            try:
                self._strategy.decide(problem)
            except KeyboardInterrupt:
                raise
            except BaseException:  # It will fail or decline again when it counts.
                return 0.0
            return 0.0 if problem.uses_rng else clock.now() - began

        if seconds(1) * len(trials) < _LONG_CALL_SECONDS or len(trials) < _FEWEST_TO_DIVIDE:
            return math.inf
        each = seconds(_SAMPLE) / _SAMPLE
        # A call whose time does not grow with its trials would only be made more often.
        if each * len(trials) < _LONG_CALL_SECONDS or each < 0.75 * seconds(1):
            return math.inf
        return math.ceil(_SHORT_CALL_SECONDS / each)


def _kind(batch: Batch) -> Hashable:
    return batch.block.world.variables, len(str(batch.cell.samples)), batch.cell.budget


def is_wide(block: Block) -> bool:
    """Whether calls start at one trial, and grow as they prove quick."""
    return len(block.world.variables) > _WIDEST
