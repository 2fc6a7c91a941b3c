"""Picking the best of a strategy's settings on half of the trials, to judge it on the others.

The highest of several noisy scores is too high (the winner's curse). Swapping the halves and
averaging would use all trials, but the two results depend on each other, so no interval would hold.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from causaltourney.contracts.parameters import Value
from causaltourney.tournament.description import Description
from causaltourney.tournament.ranking import rank
from causaltourney.tournament.statistics import Estimate
from causaltourney.tournament.tallies import LANES, Tallies


@dataclass(frozen=True)
class BestSetting:
    """The entrant that did best among those of one ``name``, and how it did in other trials."""

    name: str
    strategy: str
    settings: Mapping[str, Value]
    score: Estimate | None
    accuracy: Estimate
    regret: Estimate


class Halves:
    """The tallies of two halves of the trials, which share no world.

    Of two neighbouring trials, a fixed coin gives one to each half. Odd and even trials would not
    do, as a scenario may walk through a grid of worlds.
    """

    def __init__(self, description: Description, tallies: Tallies) -> None:
        coins = (np.random.PCG64(0).random_raw(LANES // 2) % 2).astype(bool)
        self._first = np.column_stack([coins, ~coins]).ravel()[: tallies.trials.shape[1]]
        self._description, self._tallies = description, tallies

    @cached_property
    def picking(self) -> Tallies:
        """The trials on which a setting is picked."""
        return self._tallies.within(self._first)

    @cached_property
    def fresh(self) -> Tallies:
        """The others."""
        return self._tallies.within(~self._first)

    def cover(self, cell: int) -> bool:
        """Whether both have trials of a cell."""
        return bool(self.picking.trials[cell].any() and self.fresh.trials[cell].any())

    def pick(
        self, cells: Sequence[int], strategies: Sequence[int], measure: str | None = None
    ) -> int:
        """The best of some entrants in the trials for picking, or the first if none is ranked."""
        if len(strategies) == 1:
            return strategies[0]
        board = rank(self._description, self.picking, cells, strategies, measure)
        best = (self.picking.labels.index(one.strategy) for one in board.standings)
        return next(best, strategies[0])


def best_settings(description: Description, tallies: Tallies) -> list[BestSetting]:
    """The best setting, over all cells, of each strategy that has several."""
    swept = {name: some for name, some in description.variants().items() if len(some) > 1}
    if not swept:
        return []
    halves, found = Halves(description, tallies), []
    cells = list(filter(halves.cover, range(len(description.cells))))
    for name, entrants in swept.items():
        best = halves.pick(cells, list(map(tallies.labels.index, entrants)))
        for one in rank(description, halves.fresh, cells, [best]).standings:
            numbers = one.score, one.accuracy, one.regret
            found.append(BestSetting(name, one.strategy, entrants[one.strategy], *numbers))
    return found
