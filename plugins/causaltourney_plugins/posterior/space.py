"""The worlds that one trial's posterior ranges over."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from causaltourney import Knowledge, Variable
from causaltourney.arrays import Bools, Floats, Ints
from causaltourney.model.network import auxiliary

from .priors import (
    ADJUSTED_ODDS,
    HIDDEN_ODDS,
    KINDS,
    MAX_TABLE,
    crowd_prior,
    directions,
    edge_odds,
    hidden_causes,
    kind_chances,
    studied,
)

_MOST_HIDDEN = 4
"""Where the pairs that may be confounded need more hidden causes, one serves them all."""
_OVERRULED_ODDS = 3.0


@dataclass(frozen=True, eq=False)
class Space:
    """Some of the data's variables, then a two-state one for each hidden cause, with their prior.

    Matrices have the axes (child, parent).
    """

    variables: tuple[Variable, ...]
    visible: int
    """The number of the data's variables."""
    sizes: Ints
    goal: Bools
    """The variables that the utility depends on."""
    odds: Floats
    """The log odds of each edge, infinite where it is known."""
    directions: Floats
    """The chance that a pair may be joined this way round."""
    least: Ints
    """Each variable's least number of parents, or -1 for a hidden cause."""

    @classmethod
    def of(
        cls,
        variables: tuple[Variable, ...],
        goal: Bools,
        levers: Bools,
        knowledge: Knowledge,
        kept: Ints,
        core: Bools,
    ) -> Space:
        """The space of the variables at the positions ``kept``.

        Only those edges stay open that lead to the goal or lie within the ``core`` (kept).
        Required edges that would overfill a table become merely likely.
        """
        pairs, visible = np.ix_(kept, kept), len(kept)
        hidden = hidden_causes(knowledge.confounded[pairs])
        if len(hidden) > _MOST_HIDDEN:
            hidden = [np.unique(np.concatenate(hidden))]
        listed = [variables[axis] for axis in kept]
        listed += [Variable(auxiliary("", f"hidden {at}")) for at in range(len(hidden))]
        sizes = np.array([variable.size for variable in listed])
        odds, ways = np.full((len(listed),) * 2, -np.inf), np.ones((len(listed),) * 2)
        odds[:visible, :visible] = edge_odds(knowledge)[pairs].T
        # The lever counts twice, so that it keeps its place if not all fit in a table.
        adjusted = np.outer(goal, studied(knowledge, levers) * (1 + levers))
        odds[:visible, :visible] += ADJUSTED_ODDS * adjusted[pairs]
        if not core.all():
            searched = goal[kept, None] | (core[:, None] & core)
            odds[:visible, :visible][~searched & ~knowledge.required[pairs].T] = -np.inf
        ways[:visible, :visible] = directions(knowledge)[pairs].T
        for cause, children in enumerate(hidden, start=visible):
            odds[children, cause] = HIDDEN_ODDS
        required = odds == np.inf
        overfull = (sizes != 2) & ~_tabled(sizes, required)
        odds[required & overfull[:, None]] = _OVERRULED_ODDS
        least, wanted = np.full(len(listed), -1), np.zeros(len(listed), bool)
        least[:visible], wanted[:visible] = knowledge.min_parents[kept], goal[kept]
        least = np.minimum(least, (odds[:, :visible] > -np.inf).sum(axis=1))
        return cls(tuple(listed), visible, sizes, wanted, odds, ways, least)

    @cached_property
    def possible(self) -> Bools:
        """The edges that may be there."""
        return self.odds > -np.inf

    @cached_property
    def required(self) -> Bools:
        """The edges that must be there."""
        return np.isposinf(self.odds)

    @cached_property
    def open(self) -> Bools:
        """The edges that may be there or not."""
        return self.possible & ~self.required

    def tabled(self, parents: Bools) -> Bools:
        """Which variables' families fit in a table, given their ``parents``."""
        return _tabled(self.sizes, parents)

    @cached_property
    def sinks(self) -> Bools:
        """Which variables can have no child."""
        sinks: Bools = ~self.possible.max(axis=0)
        return sinks

    @cached_property
    def hidden(self) -> Bools:
        """Which variables are hidden causes."""
        return np.arange(len(self.sizes)) >= self.visible

    @cached_property
    def crowds(self) -> Floats:
        """``crowd_prior`` for each number of open parents, with axes (variables, number, kinds)."""
        choices = self.open.sum(axis=1)
        crowds = np.zeros((len(choices), choices.max() + 1, len(KINDS)))
        for child in np.flatnonzero(choices):
            odds = self.odds[child, self.open[child]]
            crowds[child, : len(odds) + 1] = crowd_prior(odds, np.arange(len(odds) + 1))
        return crowds

    @cached_property
    def chances(self) -> Floats:
        """Of each kind of mechanism, with axes (variables, styles, kinds)."""
        return kind_chances(self.sizes, self.possible)


def _tabled(sizes: Ints, parents: Bools) -> Bools:
    fits: Bools = parents @ np.log(sizes) + np.log(sizes) < np.log(MAX_TABLE + 0.5)
    return fits
