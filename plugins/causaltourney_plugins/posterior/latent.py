"""A chain that also draws what the records leave open (data augmentation; Tanner & Wong 1987)."""

import numpy as np

from causaltourney.arrays import Bools, Floats

from ._augmentation import Position, advance
from ._imputation import Completion
from .cases import Cases
from .chain import Chain

_MOST_VALUES = 2**20
"""The most true values that a chain holds."""
_MOST_VARIABLES = 160
_MOST_MOVES = 60


def room_for(cases: Cases, noisy: bool) -> int:
    """The most rows that a completion of the cases can have; zero if that is too many."""
    space = cases.space
    drawn = cases.records.known < 0 if noisy else cases.unknown
    ways = np.exp(np.minimum(np.log(space.sizes) @ drawn, 40)).round()
    room, size = int(np.minimum(ways, cases.counts).sum()) + 1, len(space.sizes)
    fits = room * size <= _MOST_VALUES and size <= _MOST_VARIABLES
    return room if fits and space.tabled(space.required).all() else 0


class LatentChain(Chain):
    """``noise`` is the level of recording noise. At zero the records are faithful, and stay so."""

    def __init__(self, cases: Cases, noise: float = 0.0, proposals: Floats | None = None) -> None:
        super().__init__(cases, proposals)
        self.prior = self.prior._replace(tabled=True)
        self.noise, self._steps = noise, 0
        self.completion = Completion(cases.guess, np.arange(len(cases.counts)), cases.counts)
        self._room = room_for(cases, noise > 0)
        self._moves = min(int(np.count_nonzero(self.prior.proposals)), _MOST_MOVES)

    def without(self, sinks: Bools) -> LatentChain:
        """A chain that goes on from here, as if some variables without children were not there."""
        rates = self.prior.proposals * ~sinks[:, None]
        chain = LatentChain(self.cases.without(sinks), self.noise, rates)
        chain.prior = chain.prior._replace(least=self.space.least * ~sinks)
        chain.parents, chain.style = self.parents & ~sinks[:, None], self.style
        # The completion still tells rows apart by the variables that are gone.
        chain.completion, chain._room = self.completion, self._room
        return chain

    def start(self, parents: Bools, tables: list[Floats], scans: int = 1) -> None:
        """Draw the true values from a first guess at the world."""
        self.parents, self._steps = parents.copy(), 0
        self._advance(np.concatenate([table.ravel() for table in tables]), scans, 0)

    def run(self, steps: int, moves: bool = True) -> None:
        """Take some steps. Without ``moves``, the graph stays."""
        self._advance(np.empty(0), steps, self._moves * moves)

    def _advance(self, given: Floats, steps: int, moves: int) -> None:
        position, self.rows = advance(
            self.cases.records,
            self.space.sizes,
            self.prior,
            self._every_kind,
            self.cache,
            self.parents,
            Position(self.completion, self.style, self.kinds, self.noise, self._steps),
            given,
            steps,
            moves,
            self._room,
            self.stream,
        )
        self.completion, self.style, self.kinds, self.noise, self._steps = position
