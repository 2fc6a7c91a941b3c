"""A run's trials, added up again by the places of a map."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from causaltourney.analysis.maps.axes import Axis, parameters
from causaltourney.analysis.maps.bins import Binner, Bins
from causaltourney.arrays import Ints
from causaltourney.errors import TooLarge, at
from causaltourney.tournament.description import CellNote
from causaltourney.tournament.outcomes import WORLD, Outcome, Played
from causaltourney.tournament.tallies import Tallies
from causaltourney.tournament.trials import Trials

MOST_TOTALS = 20_000
"""Places times entrants. Each has 16 kB of totals."""


class Places:
    """Tallies with a row for each place, as if that were a cell, so that it is ranked as one.

    A place is a level of each axis but the strategies' settings. As on a leaderboard, cells weigh
    the same however many trials they have, and a declined cell counts as a guess. A place's weights
    add up to its number of different worlds.
    """

    def __init__(
        self,
        trials: Trials,
        cells: Sequence[int],
        labels: Sequence[str],
        axes: Sequence[Axis],
        bins: Mapping[Axis, Bins],
    ) -> None:
        self._trials, self._axes, self._binners = trials, axes, {}
        for axis, given in bins.items():
            with at(axis.name):
                self._binners[axis] = Binner(axis.key, given, trials, cells)
        sizes = {axis: len(axis.levels) for axis in axes if axis.kind == "parameter"}
        sizes |= {axis: binner.size for axis, binner in self._binners.items()}
        self._shape = tuple(sizes.get(axis, 1) for axis in axes)
        if (size := math.prod(self._shape)) * len(labels) > MOST_TOTALS:
            what = f"{size:,} places times {len(labels)} entrants"
            raise TooLarge(f"{what} are past a map's limit of {MOST_TOTALS:,}")
        whole = trials.description
        # Ranked alone, a row needs nothing of its note but room for the trials.
        notes = [max((whole.cells[cell] for cell in cells), key=lambda note: note.trials)] * size
        strategies = {note.label: note for note in whole.strategies}
        self.description = replace(
            whole, cells=tuple(notes), strategies=tuple(strategies[label] for label in labels)
        )
        self.tallies = Tallies(self.description)
        self.played = np.zeros((size, len(labels)), bool)
        """Whether an entrant played any of a place's trials."""
        self.failures: Counter[str] = Counter()
        self.unplaced = 0
        """The trials whose worlds lack a property, or lie outside its bins."""
        self.unsurveyed = 0
        """The trials that were saved without the standard property that is an axis."""
        together: dict[tuple[int, ...], list[int]] = {}
        for cell in cells:
            together.setdefault(self._corner(whole.cells[cell]), []).append(cell)
        for corner, some in together.items():
            own = [whole.cells[cell] for cell in some]
            worlds = min(note.trials for note in own) * len({note.worlds for note in own})
            for cell, note in zip(some, own, strict=True):
                self._add(cell, corner, worlds / len(some) / note.trials)
        self.axes, positions = zip(*map(self._levels, axes), strict=True)
        """The axes, with the bins that hold any world."""
        rows = np.arange(size).reshape(self._shape)[np.ix_(*positions)]
        self.rows = {levels: int(row) for levels, row in np.ndenumerate(rows)}
        """For a level of each axis, the row of the tallies."""

    def _levels(self, axis: Axis) -> tuple[Axis, list[int]]:
        """An axis with its levels, and the position of each in the tallies."""
        if axis.kind != "property":
            return axis, [k * (axis.kind == "parameter") for k in range(len(axis.levels))]
        with at(axis.name):
            bins = self._binners[axis].bins()
        return replace(axis, levels=tuple(bins.values())), list(bins)

    def _corner(self, cell: CellNote) -> tuple[int, ...]:
        """A cell's level on each axis that is a parameter."""
        params = parameters(cell)
        return tuple(
            axis.levels.index(params[axis.name]) if axis.kind == "parameter" else 0
            for axis in self._axes
        )

    def _add(self, cell: int, corner: tuple[int, ...], weight: float) -> None:
        labels = self.tallies.labels
        plays = np.array([(cell, label) not in self._trials.declined for label in labels])
        for played in self._trials.blocks(cell):
            if np.isnan(played.baselines.guess_regret).any():  # All declined it, in format 1.
                continue
            if not played.properties and any(a.key.startswith(WORLD) for a in self._binners):
                self.unsurveyed += played.trials
                continue
            places = self._places(played, corner)
            guess = Outcome.blank(played.trials)
            guess.accuracy, guess.regret, _ = played.baselines
            outcomes = dict.fromkeys(labels, guess)
            for label in np.compress(plays, labels).tolist():
                outcomes[label] = own = played.outcomes[label]
                self.failures[label] += int(own.failed[places >= 0].sum())
            self.tallies.scatter(places, replace(played, outcomes=outcomes), weight)
            self.played[places[places >= 0]] |= plays
            self.unplaced += int((places < 0).sum())

    def _places(self, played: Played, corner: tuple[int, ...]) -> Ints:
        """Each trial's place, or −1."""
        levels, absent = np.tile(corner, (played.trials, 1)).T, np.full(played.trials, np.nan)
        for row, axis in zip(levels, self._axes, strict=True):
            if axis.kind == "property":
                row[:] = self._binners[axis].place(played.world_numbers.get(axis.key, absent))
        places = np.ravel_multi_index(tuple(levels), self._shape, mode="clip")
        return np.where((levels >= 0).all(axis=0), places, -1)
