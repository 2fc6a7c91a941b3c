"""A Markov chain over worlds, for when no sum is exact."""

import numpy as np

from causaltourney.arrays import Bools, Floats
from causaltourney.kernels.graphs import keep_ancestors

from ._graphs import Cache, GraphPrior, sweep
from .cases import Cases
from .networks import World, fit
from .priors import FORMS, KINDS, LOGISTIC, ORDINAL, STYLES

_LOGISTIC_EVERYWHERE = 24
"""Among more states in all than this, only the goal's variables may be logistic, which is dear."""
_POWERS = (0.3, 0.6, 1.0, 1.0)
"""The likelihood is raised to these in turn while a chain burns in."""
_DRAWS_A_START = 8
_MOVES_AN_EDGE, _MOST_MOVES = 3, 100


class Chain:
    """A graph, a style and each variable's kind of mechanism, given complete rows."""

    def __init__(self, cases: Cases, proposals: Floats | None = None) -> None:
        self.cases, self.rows, self.stream = cases, cases.rows, cases.stream
        space = self.space = cases.space
        proposals = cases.proposals if proposals is None else proposals
        chances = space.chances.copy()
        if space.sizes.sum() > _LOGISTIC_EVERYWHERE:
            chances *= (space.goal[:, None] | (FORMS != LOGISTIC) & (FORMS != ORDINAL))[:, None]
            chances /= chances.sum(axis=2, keepdims=True)
        visits = proposals.sum(axis=1)
        self.prior = GraphPrior(
            space.odds, space.least, KINDS, chances, space.crowds, STYLES, proposals, visits, False
        )
        self.parents, self.style = space.required.copy(), 2
        self.kinds = np.zeros(len(space.sizes), np.int64)
        self.scores = np.zeros((len(space.sizes), len(KINDS)))
        places = min(16 * int(space.open.sum()) + 61, 2**14)
        self.cache = Cache(np.zeros(places, np.uint64), np.empty((places, len(KINDS))))
        self._every_kind = chances[:, 0] > 0

    def move(self, moves: int, power: float = 1.0) -> None:
        """Try to change the graph so many times, then redraw the style and the kinds."""
        moves *= bool(self.prior.visits.any())
        self.style, self.kinds, self.scores = sweep(
            self.rows,
            self.prior,
            self._every_kind,
            self.cache,
            self.parents,
            self.style,
            moves,
            power,
            self.stream,
        )

    def world(self, children: Bools | None = None) -> World:
        """The mean and one draw of the mechanisms of some variables, by default of all."""
        parents = self.parents.copy()
        listed = range(len(parents)) if children is None else children.nonzero()[0].tolist()
        return {
            child: fit(self.rows, child, parents[child], self.kinds[child], 1, self.stream)
            for child in listed
        }

    def worlds(self, draws: int) -> list[World]:
        """The goal's ancestors in so many worlds. It starts anew every few, to find other modes."""
        space, worlds = self.space, []
        moves = min(_MOVES_AN_EDGE * int(space.open.sum()), _MOST_MOVES)
        # A parent of many states would hardly get in once several small ones stood in for it.
        sinks = np.flatnonzero(space.goal & space.sinks & space.open.any(axis=1))
        for draw in range(draws):
            if draw % _DRAWS_A_START == 0:
                self.parents = space.required.copy()
                self.parents[sinks, self.prior.proposals[sinks].argmax(axis=1)] = True
                for power in _POWERS:
                    self.move(moves, power)
            self.move(moves)
            worlds.append(self.world(self._ancestry()))
        return worlds

    def _ancestry(self) -> Bools:
        """The goal's variables and their ancestors."""
        edges = self.parents.T.copy()
        keep_ancestors(edges[None], self.space.goal)
        leading: Bools = edges.any(axis=1) | self.space.goal
        return leading
