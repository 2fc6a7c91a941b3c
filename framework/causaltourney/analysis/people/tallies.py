"""Answers summed for each unit that is fitted: a person, a group, or a part of either."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from causaltourney.arrays import Floats, Ints

_DENSE = 2**22


@dataclass(frozen=True, eq=False)
class Tally:
    """A cell is one option of one stimulus. ``counts`` and the ``totals`` of ratings are matrices
    with axes (units, cells), sparse if they are large. ``squares`` (units) sums squared ratings."""

    counts: Any
    totals: Any
    squares: Floats

    @classmethod
    def of(cls, unit: Ints, cell: Ints, ratings: Floats | None, shape: tuple[int, int]) -> Tally:
        """From an entry for each answer. Choices have no ``ratings``."""

        def summed(values: Floats) -> Any:
            if shape[0] * shape[1] <= _DENSE:
                flat = np.bincount(unit * shape[1] + cell, values, shape[0] * shape[1])
                return flat.reshape(shape)
            from scipy.sparse import csr_array

            return csr_array((values, (unit, cell)), shape)

        counts = summed(np.ones(len(unit)))
        if ratings is None:
            return cls(counts, None, np.zeros(shape[0]))
        return cls(counts, summed(ratings), np.bincount(unit, ratings**2, shape[0]).astype(float))

    def __len__(self) -> int:
        return len(self.squares)

    def take(self, units: Ints) -> Tally:
        """Some of the units."""
        totals = None if self.totals is None else self.totals[units]
        return Tally(self.counts[units], totals, self.squares[units])

    @property
    def answers(self) -> Floats:
        """The number of each unit's answers."""
        return np.asarray(self.counts.sum(axis=1))
