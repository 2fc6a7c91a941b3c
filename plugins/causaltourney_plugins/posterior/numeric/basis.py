"""The terms that a variable can add to an equation, and their sums of products.

A numeric variable offers a line and a curve, one of two states a line, and one of more states a
level for each. Curves and levels are tables: a row for each cell, a column for each coefficient.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from causaltourney.arrays import Bools, Floats, Ints, ratio
from causaltourney.model.actions import Action

from .sample import Sample

_CELLS = 256
_WAVES = 12
_SMOOTHNESS = 3.0
"""The number of half waves past which a curve's prior spectrum falls off."""
_TAIL = 0.005
_MARGIN = 0.15
_FEW_STATES = 10
_MOST_LEVELS = 600
"""The levels that variables of more than a few states share out. Their rarest states are pooled."""
_ROUNDING = 1e-13
_CHUNK_ROWS = 4096


def _waves() -> Floats:
    """A Gaussian process of variance 1 as a sum of cosines (Solin & Särkkä 2020)."""
    counts = np.arange(1, _WAVES + 1)
    spectrum = (1 + (counts / _SMOOTHNESS) ** 2) ** -3.0
    angles = np.pi * np.outer(np.arange(_CELLS) + 0.5, counts) / _CELLS
    return np.asarray(np.cos(angles) * np.sqrt(2 * spectrum / spectrum.sum()))


_CURVE = _waves()


class Basis:
    """The columns of all terms: first a line for each variable, then each variable's table.

    Term ``v`` is the line of variable ``v``, and term ``size + v`` its table. ``columns`` lists
    the positions of each term's columns.
    """

    def __init__(self, sample: Sample, actions: Sequence[Action]) -> None:
        self.sample, self.size = sample, len(sample.variables)
        values, weights = sample.values, sample.weights / sample.weights.sum()
        self.states = np.array([variable.size for variable in sample.variables])
        self.mean = values @ weights
        self.sd = np.sqrt((values - self.mean[:, None]) ** 2 @ weights)
        self.sd[self.sd <= _ROUNDING * np.abs(self.mean)] = 0
        self.scale = ratio(np.ones(1), self.sd, 0)
        self._low, self._density = self._grids(actions)
        levers = {setting.variable for action in actions for setting in action.settings}
        most = max(_MOST_LEVELS // max(int((self.states > _FEW_STATES).sum()), 1), _FEW_STATES)
        self.tables = [
            self._table(at, weights, variable.size if variable.name in levers else most)
            for at, variable in enumerate(sample.variables)
        ]
        widths = [1] * self.size + [table.shape[1] for table in self.tables]
        self.terms = np.repeat(np.arange(2 * self.size), widths)
        """The term of each column."""
        self.columns = [np.arange(*ends) for ends in pairwise(np.cumsum([0, *widths]).tolist())]
        self.members = np.eye(2 * self.size)[self.terms]
        """1 where a column belongs to a term."""
        self.owners = np.tile(np.arange(self.size), 2)
        """The variable of each term."""
        varies = self.sd[self.owners] > 0
        self.main = np.concatenate([self.states <= 2, self.states > 2]) & varies
        """The one term that a variable has in a linear model: its line, or its levels."""
        self.curves = np.concatenate([np.zeros(self.size, bool), self.states == 0]) & varies

    def cells(self, variable: int, values: Floats) -> Ints:
        """The rows of a variable's table for some of its values."""
        if self.states[variable]:
            return values.astype(np.int64)
        places = (values - self._low[variable]) * self._density[variable]
        return np.asarray(places.clip(0, _CELLS - 1).astype(np.int64))

    def matrix(self, rows: Ints) -> Floats:
        """All columns in some rows, with axes (rows, columns).

        A value is imputed with no regard for its own curve, which is therefore 0 there.
        """
        values, imputed = self.sample.values[:, rows], self.sample.imputed[:, rows]
        tables = (table[self.cells(at, values[at])] for at, table in enumerate(self.tables))
        matrix = np.hstack([(values.T - self.mean) * self.scale, *tables])
        if imputed.any():
            matrix *= ~(imputed.T[:, self.owners] & self.curves)[:, self.terms]
        return matrix

    def scatter(self, child: int) -> tuple[float, Floats]:
        """The rows in which a variable kept its mechanism, and their centred sums of products."""
        natural = self.sample.natural[child]
        return self._whole if natural.all() else _centred(self._all_sums - self._sums(~natural))

    @cached_property
    def _all_sums(self) -> Floats:
        return self._sums(np.ones(len(self.sample.weights), bool))

    @cached_property
    def _whole(self) -> tuple[float, Floats]:
        return _centred(self._all_sums)

    def _sums(self, marked: Bools) -> Floats:
        """Sums of products of a constant and all columns."""
        total, rows = np.zeros((len(self.terms) + 1,) * 2), np.flatnonzero(marked)
        for start in range(0, len(rows), _CHUNK_ROWS):
            some = rows[start : start + _CHUNK_ROWS]
            columns = np.column_stack([np.ones(len(some)), self.matrix(some)])
            columns *= np.sqrt(self.sample.weights[some, None])
            total += columns.T @ columns
        return total

    def _grids(self, actions: Sequence[Action]) -> tuple[Floats, Floats]:
        """Where the cells start, and how many go to a unit. They span usual values and doses."""
        usual = np.sort(self.sample.values[:, self.sample.usual], axis=1)
        outliers = int(_TAIL * usual.shape[1])
        low, high = usual[:, outliers], usual[:, -1 - outliers]
        for setting in (setting for action in actions for setting in action.settings):
            if (at := self.sample.positions.get(setting.variable)) is not None:
                low[at], high[at] = min(low[at], setting.value), max(high[at], setting.value)
        margin = _MARGIN * (high - low)
        return low - margin, ratio(np.array(_CELLS), high - low + 2 * margin, 0)

    def _table(self, variable: int, weights: Floats, most_levels: int) -> Floats:
        """A variable's table, turned so that its columns and its line are uncorrelated."""
        states = self.states[variable]
        if states in (1, 2):
            return np.empty((states, 0))
        table = np.eye(states) if states else _CURVE
        shares = np.bincount(
            self.cells(variable, self.sample.values[variable]), weights, len(table)
        )
        if states > most_levels:
            table = table[:, np.argsort(-shares, kind="stable")[:most_levels]]
        table = table - shares @ table
        if not states:
            line = np.arange(_CELLS) - shares @ np.arange(_CELLS)
            table -= np.outer(line, (shares * line) @ table / np.maximum(shares @ line**2, 1))
        return np.asarray(table @ np.linalg.eigh((table.T * shares) @ table)[1])


def _centred(sums: Floats) -> tuple[float, Floats]:
    rows = max(float(sums[0, 0]), 1e-6)
    return rows, sums[1:, 1:] - np.outer(sums[0, 1:], sums[0, 1:] / rows)
