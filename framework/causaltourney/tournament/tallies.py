"""Running totals of a tournament, whose size does not grow with the number of trials."""

import copy
from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from causaltourney.arrays import Array, Bools, Ints, ratio
from causaltourney.tournament.description import Description
from causaltourney.tournament.outcomes import Failure, Played

LANES = 1000
"""Trial k is added to lane ``k % LANES``. Lanes are independent, and give the standard errors."""


@dataclass
class Means:
    """The running means of numeric diagnostics. NaN is left out."""

    _sums: dict[str, tuple[float, int]] = field(default_factory=dict)

    def add(self, diagnostics: dict[str, Array]) -> None:
        """Take in some trials."""
        for name, values in diagnostics.items():
            if values.dtype != object:
                known, (total, count) = values[np.isfinite(values)], self._sums.get(name, (0.0, 0))
                self._sums[name] = total + float(known.sum()), count + len(known)

    def values(self) -> dict[str, float]:
        """Each diagnostic's mean."""
        return {name: total / count for name, (total, count) in sorted(self._sums.items()) if count}


class Tallies:
    """Totals by cell. Where a strategy ``declined`` a cell, its totals there mean nothing.

    ``regret`` and ``accuracy`` have axes (cells, strategies, lanes); ``guess_regret``,
    ``guess_accuracy`` and ``trials`` (cells, lanes); ``seconds`` and ``failures`` (cells,
    strategies). The rest, with axes (cells), are of the worst action's regret: its total, that of
    its squares, its greatest value, and its greatest ratio to a guess's regret.
    """

    def __init__(self, description: Description) -> None:
        self.labels = [note.label for note in description.strategies]
        shape = (len(description.cells), len(self.labels))
        lanes = min(LANES, max(cell.trials for cell in description.cells))
        self.regret, self.accuracy = np.zeros((2, *shape, lanes))
        self.guess_regret, self.guess_accuracy, self.trials = np.zeros((3, shape[0], lanes))
        self.seconds, self.failures = np.zeros(shape), np.zeros(shape, np.int64)
        self.worst, self.worst_squares, self.most, self.most_ratio = np.zeros((4, shape[0]))
        self.declined: dict[tuple[int, int], str] = {}
        self.first_failure: dict[tuple[int, int], Failure] = {}
        self.diagnostics: dict[tuple[int, int], Means] = defaultdict(Means)
        self.world_diagnostics: dict[int, Means] = defaultdict(Means)

    def add(self, cell: int, played: Played) -> None:
        """Take in a block. Adding a cell's blocks in order makes the sums repeatable."""
        lanes = slice(played.start % LANES, played.start % LANES + played.trials)
        guess_accuracy, guess_regret, worst = played.baselines
        self.guess_accuracy[cell, lanes] += guess_accuracy
        self.guess_regret[cell, lanes] += guess_regret
        self.trials[cell, lanes] += 1
        self.worst[cell] += worst.sum()
        self.worst_squares[cell] += (worst**2).sum()
        self.most[cell] = worst.max(initial=self.most[cell])
        self.most_ratio[cell] = ratio(worst, guess_regret, 0).max(initial=self.most_ratio[cell])
        self.world_diagnostics[cell].add(played.diagnostics)
        for strategy, label in enumerate(self.labels):
            at = cell, strategy
            if at in self.declined:
                continue
            outcome = played.outcomes[label]
            if outcome.declined is not None:
                self.declined[at] = outcome.declined
                self.failures[at] = 0
                self.first_failure.pop(at, None)
                continue
            self.regret[cell, strategy, lanes] += outcome.regret
            self.accuracy[cell, strategy, lanes] += outcome.accuracy
            self.seconds[at] += outcome.seconds
            self.diagnostics[at].add(outcome.diagnostics)
            if outcome.failures:
                self.failures[at] += outcome.failed.sum()
                self.first_failure.setdefault(at, outcome.failures[0])

    def scatter(self, cells: Ints, played: Played, weight: float) -> None:
        """Add each trial of a block to a cell of its own, or with −1 to none, at some ``weight``.

        This keeps only what a ranking's measures need. A declined block must hold a guess's losses.
        """
        kept = np.flatnonzero(cells >= 0)
        cells, lanes = cells[kept], (played.start + kept) % LANES
        guess_accuracy, guess_regret, worst = (values[kept] for values in played.baselines)
        self.guess_accuracy[cells, lanes] += weight * guess_accuracy
        self.guess_regret[cells, lanes] += weight * guess_regret
        self.trials[cells, lanes] += weight
        np.add.at(self.worst, cells, worst)
        np.add.at(self.worst_squares, cells, worst**2)
        np.maximum.at(self.most, cells, worst)
        np.maximum.at(self.most_ratio, cells, ratio(worst, guess_regret, 0))
        for strategy, label in enumerate(self.labels):
            self.regret[cells, strategy, lanes] += weight * played.outcomes[label].regret[kept]
            self.accuracy[cells, strategy, lanes] += weight * played.outcomes[label].accuracy[kept]

    def within(self, lanes: Bools) -> Tallies:
        """These tallies with some of the lanes, and so with some of each cell's trials."""
        part = copy.copy(self)
        for name in ("regret", "accuracy", "guess_regret", "guess_accuracy", "trials"):
            setattr(part, name, getattr(self, name)[..., lanes])
        return part
