"""Playing a job: the same worlds and data for every entrant."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from causaltourney.contracts.strategy import Strategy
from causaltourney.tournament.blocks import Batch, Block
from causaltourney.tournament.cells import Cell
from causaltourney.tournament.jobs import Job, Pulse
from causaltourney.tournament.outcomes import Baselines, Played
from causaltourney.tournament.properties import Surveyor
from causaltourney.tournament.turns import OnError, Turn
from causaltourney.tournament.warm_up import WarmUp, is_wide
from causaltourney.tournament.witness import witness

_FEWEST_TO_WARM_UP = 10
_SLOW_TURNS = 5
"""The entrants of a job together may take so many times its patience."""


@dataclass
class Referee:
    """Plays jobs. With ``keep``, outcomes hold everything about each trial.

    ``on_error`` is given the exception behind each failed trial. Unless the run is ``timed``,
    strategies are not warmed up. Only a ``saved`` run needs witnesses. With ``surveys``, blocks
    have the standard properties of their worlds.
    """

    cells: Sequence[Cell]
    entrants: Sequence[Strategy]
    keep: bool = False
    on_error: OnError | None = None
    timed: bool = True
    saved: bool = False
    surveys: bool = False
    _latest: tuple[tuple[str, int], Block] | None = None
    _warm_ups: dict[int, WarmUp] = field(default_factory=dict)
    _surveyor: Surveyor = field(default_factory=Surveyor)

    def play(self, job: Job, pulse: Pulse = lambda *_: None) -> Played:
        """Every entrant's outcome on the same worlds and data."""
        cell = self.cells[job.cell]
        if self._latest is None or self._latest[0] != (cell.worlds_key, job.block):
            self._latest = (cell.worlds_key, job.block), Block(cell, job.block, job.size)
        block = self._latest[1]
        baselines = Baselines(*(values[: job.trials] for values in block.baselines))
        facts = {name: values[: job.trials] for name, values in block.diagnostics.items()}
        played = Played(block.start, baselines, facts, {})
        if self.surveys:
            properties = self._surveyor.properties(block)
            played.properties = {name: values[: job.trials] for name, values in properties.items()}
        turns = [self._turn(job, index, block, pulse) for index in job.entrants]
        first = min((job.span(index).start for index in job.entrants), default=0)
        spent = 0.0
        for batch, players in _batches(block, cell, range(first, job.trials), turns):
            if self.saved and job.block == first == batch.span.start == 0 and not batch.forgets:
                played.witness = witness(batch)
            for turn in players:
                if spent > _SLOW_TURNS * job.patience:
                    turn.stop_before(batch.span.start)
                spent += turn.play(batch)
        played.outcomes = {turn.strategy.label: turn.finish() for turn in turns}
        return played

    def _turn(self, job: Job, index: int, block: Block, pulse: Pulse) -> Turn:
        strategy, warm_up = self.entrants[index], None
        if (self.timed and job.trials >= _FEWEST_TO_WARM_UP) or is_wide(block):
            warm_up = self._warm_ups.setdefault(index, WarmUp(strategy))
        return Turn(strategy, index, job, block, pulse, self.keep, warm_up, self.on_error)


def _batches(
    block: Block, cell: Cell, trials: range, turns: list[Turn]
) -> Iterator[tuple[Batch, list[Turn]]]:
    """Each batch, with those who play it. Strategies that forget have batches of their own."""
    apart = [turn for turn in turns if turn.strategy.forgets and cell.budget]
    together = [turn for turn in turns if turn not in apart]
    yield from ((batch, together) for batch in block.batches(cell, trials))
    if apart:
        yield from ((batch, apart) for batch in block.batches(cell, trials, forgets=True))
