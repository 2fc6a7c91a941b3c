"""How many numbers a strategy reads from its data: a measure of frugality."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import compress

import numpy as np

from causaltourney.arrays import Bools, Floats, Ints
from causaltourney.problems.records import Axes


class Meter:
    """Which tables of counts, and whether the rows, were asked for in each trial of a batch."""

    def __init__(self, trials: int) -> None:
        self.all_trials = np.arange(trials)
        self._rows = np.zeros(trials, dtype=bool)
        self._by_all: set[Axes] = set()
        self._by_some: dict[Axes, Bools] = defaultdict(lambda: np.zeros(trials, dtype=bool))

    def note_table(self, axes: Axes, trials: Ints) -> None:
        """Some trials asked for the counts of these variables."""
        if trials is self.all_trials:
            self._by_all.add(axes)
        else:
            self._by_some[axes][trials] = True

    def note_rows(self, trials: Ints) -> None:
        """Some trials asked for the rows themselves."""
        self._rows[trials] = True

    def numbers(self, sizes: Sequence[int], samples: int) -> Floats:
        """The numbers read in each trial, from ``samples`` rows of variables of these sizes.

        A table costs its cells, once, and nothing if it is a margin of another that was read.
        One with a numeric variable, whose size is 0, costs its means and sums of products.
        Tables never cost more than the joint table or the rows, from which they all follow.
        """
        values = samples * len(sizes)
        most = min(values, _size(sizes))

        def cost(others: Iterable[Axes]) -> int:
            return min(most, _cells(frozenset([*self._by_all, *others]), tuple(sizes)))

        if not self._by_some:
            return np.where(self._rows, float(values), float(cost(())))
        asked = np.stack(list(self._by_some.values()), axis=1)
        distinct = {row.tobytes(): row for row in asked}
        costs = {key: cost(compress(self._by_some, row)) for key, row in distinct.items()}
        return np.where(self._rows, float(values), [costs[row.tobytes()] for row in asked])


def _size(sizes: Sequence[int]) -> int:
    return math.prod(sizes) or len(sizes) * (len(sizes) + 3) // 2


@lru_cache(maxsize=64)
def _cells(requests: frozenset[Axes], sizes: tuple[int, ...]) -> int:
    """The cells of the tables that are no margin of another."""
    tables = set(map(frozenset, requests))
    holding = defaultdict(set)
    for table in tables:
        for axis in table:
            holding[axis].add(table)
    return sum(
        _size([sizes[axis] for axis in table])
        for table in tables
        if len(set.intersection(*(holding[axis] for axis in table)) if table else tables) == 1
    )
