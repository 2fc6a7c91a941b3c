"""Calling one strategy on a job's problems, and scoring what it returns."""

import contextlib
import math
import warnings
from collections.abc import Callable, Iterator

import numpy as np

from causaltourney.arrays import Ints, Selection
from causaltourney.contracts.catalog import describe
from causaltourney.contracts.printing import printing_to_stderr
from causaltourney.contracts.strategy import Decision, Strategy
from causaltourney.errors import Declined
from causaltourney.kernels import clock
from causaltourney.problems.meter import Meter
from causaltourney.problems.problem import Problem
from causaltourney.tournament.blocks import Batch, Block
from causaltourney.tournament.diagnostics import measure
from causaltourney.tournament.jobs import IDLE, Job, Pulse
from causaltourney.tournament.outcomes import (
    IGNORED_KNOWLEDGE,
    NUMBERS_READ,
    Failure,
    Outcome,
    forfeits,
)
from causaltourney.tournament.scoring import choice_shares, judge
from causaltourney.tournament.warm_up import WarmUp

OnError = Callable[[BaseException], None]


class Turn:
    """One entrant's play in one job. Positions count from the start of the batch."""

    def __init__(
        self,
        strategy: Strategy,
        index: int,
        job: Job,
        block: Block,
        pulse: Pulse,
        keep: bool,
        warm_up: WarmUp | None,
        on_error: OnError | None,
    ) -> None:
        self.strategy, self._index, self._block, self._pulse = strategy, index, block, pulse
        self._keep, self._warm_up, self._on_error = keep, warm_up, on_error
        self._skipped, self._patience = forfeits(job.crashes.get(index, ())), job.patience
        self._outcome = Outcome.blank(job.trials, len(block.told) if keep else None)
        self._outcome.span, self._outcome.declined = job.span(index), job.declined.get(index)

    def play(self, batch: Batch) -> float:
        """Play whichever of a batch's trials are due, and return the seconds that they took."""
        span, offset = self._outcome.span, batch.span.start
        wanted = _overlap(range(batch.size), range(span.start - offset, span.stop - offset))
        if self._outcome.declined is not None or not wanted:
            return 0.0
        self._batch, self._first, before = batch, batch.block.start + offset, self._outcome.seconds
        batch.prepare()
        try:
            with contained():
                if self.strategy.batched:
                    self._play_pieces(wanted)
                else:
                    self._play_singly(wanted)
        except Declined as refusal:
            self._outcome.declined = str(refusal) or "no reason given"
        self._pulse(IDLE, 0, 0)
        return self._outcome.seconds - before

    def stop_before(self, position: int) -> None:
        """Leave the trials from a position of the block on to a later job."""
        span = self._outcome.span
        self._outcome.span = span[: max(position - span.start, 0)]

    def finish(self) -> Outcome:
        """The outcome, with the trials that earlier crashes have cost."""
        for failure in self._skipped:
            self._outcome.fail(failure, self._block.start, self._block.baselines.worst_regret)
        return self._outcome

    def _play_singly(self, wanted: range) -> None:
        meter, positions, decisions = Meter(self._batch.size), [], []
        problem = self._batch.problem(self.strategy.name, meter=meter)
        self._call_length(wanted[:1])
        for position in wanted:
            alone = range(position, position + 1)
            if self._skipped and self._skips(alone):
                continue
            if self._out_of_patience(position):
                break
            result, seconds = self._call(problem.trial(position), alone)
            self._outcome.seconds += seconds
            if isinstance(result, Decision):
                positions.append(position)
                decisions.append(result)
            else:
                self._fail(position, result)
        if decisions:
            at = np.array(positions)
            self._score(at, Decision.stack(decisions), slice(None), problem, meter, at)

    def _play_pieces(self, wanted: range) -> None:
        size = self._batch.size
        step = -(-size // self.strategy.pieces)
        for piece in (range(start, min(start + step, size)) for start in range(0, size, step)):
            left = _overlap(piece, wanted)
            while left:
                if self._out_of_patience(left.start):
                    return
                length = int(min(len(left), self._call_length(left)))
                left = left[self._play_piece(piece, left, length) :]

    def _play_piece(
        self, piece: range, due: range, most: int | None = None, whole: bool = False
    ) -> int:
        """Play as little of a piece as gives the same numbers, halving it to isolate a failure.

        Returns how many of the ``due`` trials are done: at ``most`` so many, if it can be divided.
        """
        wanted = _overlap(piece, due)[:most]
        if not wanted or self._skips(wanted, entirely=True):
            return len(wanted)
        part = piece if whole else wanted
        result: Decision | BaseException = RuntimeError()
        if not self._skips(part):
            meter = Meter(len(part))
            problem = self._batch.problem(self.strategy.name, part.start, part.stop, meter)
            result, seconds = self._call(problem, part)
            if self._warm_up:
                self._warm_up.note(self._batch, problem, seconds)
            if part != piece and problem.uses_rng:
                # Draws from one generator depend on the piece.
                return self._play_piece(piece, due, whole=True)
            self._outcome.seconds += seconds * len(wanted) / len(part)
        if isinstance(result, Decision):
            rows = slice(wanted.start - part.start, wanted.stop - part.start)
            self._score(np.arange(wanted.start, wanted.stop), result, rows, problem, meter, rows)
        elif len(piece) == 1:
            self._fail(piece.start, result)
        else:
            self._play_piece(piece[: len(piece) // 2], wanted)
            self._play_piece(piece[len(piece) // 2 :], wanted)
        return len(wanted)

    def _call_length(self, trials: range) -> float:
        if self._warm_up is None or self._skips(trials):
            return math.inf
        return self._warm_up.call_length(self._batch, trials, lambda: self._announce(trials))

    def _out_of_patience(self, position: int) -> bool:
        """Whether to stop before a position. If so, the outcome's span now ends there."""
        if self._outcome.seconds <= self._patience:
            return False
        self.stop_before(self._batch.span.start + position)
        return True

    def _skips(self, trials: range, entirely: bool = False) -> bool:
        low, high = self._first + trials.start, self._first + trials.stop
        overlap = sum(f.stop - f.start for whole in self._skipped for f in whole.within(low, high))
        return overlap >= (len(trials) if entirely else 1)

    def _announce(self, trials: range) -> None:
        self._pulse(self._index, self._first + trials.start, self._first + trials.stop)

    def _call(self, problem: Problem, trials: range) -> tuple[Decision | BaseException, float]:
        self._announce(trials)
        began = clock.now()
        result: Decision | BaseException
        try:
            result = self.strategy.answer(problem, self._batch.cell.key, self._first + trials.start)
        except Declined, KeyboardInterrupt:
            raise
        except BaseException as error:
            result = error
        return result, clock.now() - began

    def _fail(self, position: int, error: BaseException) -> None:
        if self._on_error:
            self._on_error(error)
        trial, earlier, message = self._first + position, self._outcome.failures, describe(error)
        repeated = earlier and (earlier[-1].stop, earlier[-1].message) == (trial, message)
        failure = Failure(earlier[-1].start if repeated else trial, trial + 1, message)
        self._outcome.fail(failure, self._block.start, self._block.baselines.worst_regret)

    def _score(
        self,
        positions: Ints,
        decision: Decision,
        rows: slice,
        problem: Problem,
        meter: Meter,
        trials: Selection,
    ) -> None:
        """Judge the ``rows`` of a decision, which are ``trials`` of the problem and its meter."""
        self._pulse(IDLE, 0, 0)
        at, cell = positions + self._batch.span.start, self._batch.cell
        span = slice(at[0], at[-1] + 1) if at[-1] - at[0] == len(at) - 1 else at
        outcome, scores, regrets = self._outcome, decision.scores[rows], self._block.regrets[span]
        shares = choice_shares(scores)
        outcome.accuracy[span], outcome.regret[span] = judge(shares, regrets)
        outcome.choice[span] = shares.argmax(axis=1)
        if outcome.shares is not None and outcome.scores is not None:
            outcome.shares[span], outcome.scores[span] = shares, scores
            outcome.top_score[span] = np.fmax.reduce(scores, axis=1)
        spent = problem.spent[trials] if cell.budget else None
        found = measure(decision, rows, self._block, span, spent, self._keep)
        if self.strategy.reads_data:
            sizes = [variable.size for variable in self._batch.data.variables]
            experimental = 0 if spent is None else spent.sum(axis=1) * len(sizes)
            found[NUMBERS_READ] = meter.numbers(sizes, cell.samples)[trials] + experimental
            if not problem.uses_knowledge and self._block.knowledge(cell.knowledge).informative:
                found[IGNORED_KNOWLEDGE] = np.ones(len(shares))
        for name, values in found.items():
            outcome.note(name, span, values)


def _overlap(first: range, second: range) -> range:
    return range(max(first.start, second.start), min(first.stop, second.stop))


@contextlib.contextmanager
def contained() -> Iterator[None]:
    """Keep a strategy's printing off stdout, and its changes to error handling to itself."""
    with warnings.catch_warnings(), np.errstate(all="ignore"), printing_to_stderr():
        yield
