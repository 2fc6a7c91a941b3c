"""A chain that also draws what the records leave open (data augmentation; Tanner & Wong 1987)."""

import numpy as np

from causaltourney.arrays import Bools, Floats
from causaltourney.kernels.random_numbers import gamma

from ._families import Rows
from ._imputation import Completion, impute
from .cases import Cases
from .chain import Chain
from .networks import World
from .priors import MOST_NOISE

_MOST_VALUES = 2**20
"""The most true values that a chain holds."""
_MOST_VARIABLES = 160
_KINDS_EVERY = 4
"""The steps for each one that fits every kind of mechanism."""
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

    def without(self, sinks: Bools) -> "LatentChain":
        """A chain that goes on from here, as if some variables without children were not there."""
        rates = self.prior.proposals * ~sinks[:, None]
        chain = LatentChain(self.cases.without(sinks), self.noise, rates)
        chain.prior = chain.prior._replace(least=self.space.least * ~sinks)
        chain.parents, chain.style = self.parents & ~sinks[:, None], self.style
        # The completion still tells rows apart by the variables that are gone.
        chain.completion, chain._room = self.completion, self._room
        chain.rows = self.rows._replace(weights=self.rows.weights * ~sinks[:, None])
        return chain

    def start(self, parents: Bools, tables: list[Floats], scans: int = 1) -> None:
        """Draw the true values from a first guess at the world."""
        self.parents, self._steps = parents.copy(), 0
        for _ in range(scans):
            self._complete(tables)

    def run(self, steps: int, moves: bool = True) -> World:
        """Take some steps, and return the last world. Without ``moves``, the graph stays."""
        for _ in range(steps - 1):
            self._step(moves)
        return self._step(moves)

    def _step(self, moves: bool) -> World:
        """Redraw the world, which is returned, then the true values and the noise."""
        visits = self._steps % _KINDS_EVERY == 0
        if visits or (moves and self._moves):
            self.move(self._moves * moves, keep_kinds=not visits)
        world, self._steps = self.world(np.ones(len(self.kinds), bool)), self._steps + 1
        wrong, right = self._complete([one.tables[1] for one in world.values()])
        if self.noise:
            wrong, right = gamma(self.stream, wrong + 1.0), gamma(self.stream, right + 1.0)
            if wrong / (wrong + right) < MOST_NOISE:
                self.noise = wrong / (wrong + right)
        return world

    def _complete(self, tables: list[Floats]) -> tuple[float, float]:
        """Redraw the true values. Returns how many are then recorded wrongly, and rightly."""
        records, sizes = self.cases.records, self.space.sizes
        flat = np.concatenate([table.ravel() for table in tables])
        self.completion, wrong, recorded = impute(
            records, self.completion, sizes, self.parents, flat, self.noise, self._room, self.stream
        )
        states, origins, counts = self.completion
        weights = records.natural.take(origins, axis=1) * counts.astype(float)
        self.rows = Rows(states, weights, sizes)
        self.cache.keys[:] = 0
        return wrong, recorded - wrong
