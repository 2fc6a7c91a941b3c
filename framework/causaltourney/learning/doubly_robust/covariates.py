"""Columns in the form that adjustment needs: fine bins, and smooth functions of them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from causaltourney.arrays import Array, Bools, Floats, Ints

BINS = 1_000
_GRID = 2**18
FEW_NUMBERS = 6
"""A column with no more distinct numbers than this is treated like one of labels."""
MANY_LABELS = 40
"""A column with more labels than this gets no feature for each."""
LABEL_PRECISION = 0.25
"""The prior precision of one label's effect on the log-odds."""


@dataclass(frozen=True, eq=False)
class Covariate:
    """A bin for each row. ``shares`` has an entry for each bin; the last is for missing values.

    ``centres`` gives each bin's number, if the column is a scale. It is ``exact`` if every value
    has a bin of its own. Numbers that are taken as labels keep their scale as a ``curve``.
    """

    name: str
    bins: Array
    shares: Floats
    centres: Floats | None
    exact: bool
    curve: Covariate | None = None

    @classmethod
    def of_codes(
        cls, name: str, codes: Array, size: int, weights: Floats, values: Floats | None = None
    ) -> Covariate:
        """From codes below ``size``, negative where missing, of rows that occur ``weights`` times.

        ``values`` gives each code's number, in rising order, if the codes stand for numbers.
        """
        bins = codes.astype(np.min_scalar_type(-size - 2))
        bins[codes < 0] = size
        centres = bounded(values) if values is not None and size > FEW_NUMBERS else None
        return cls(name, bins, np.bincount(bins, weights, size + 1) / weights.sum(), centres, True)

    @classmethod
    def of_numbers(cls, name: str, numbers: Floats, weights: Floats) -> Covariate:
        """From numbers, NaN where missing. Many different ones are binned at their quantiles."""
        numbers, missing = bounded(numbers), np.isnan(numbers)
        known = numbers[~missing]
        ordered = np.sort(known[:: 1 + len(known) // 50_000])
        centres = np.unique(ordered)
        if many := len(centres) > BINS:
            centres = np.unique(ordered[np.arange(BINS) * len(ordered) // BINS])
        codes = np.where(missing, -1, _binned(numbers, centres))
        binned = cls.of_codes(name, codes, len(centres), weights, centres)
        if many or (centres[codes[~missing]] != known).any():
            return replace(binned, centres=centres, exact=False)
        return binned

    def as_labels(self, numbers: Floats, weights: Floats) -> Covariate:
        """This scale, with each of its ``numbers`` also a label."""
        distinct = np.unique(numbers[~np.isnan(numbers)])
        codes = np.where(np.isnan(numbers), -1, np.searchsorted(distinct, numbers))
        labels = self.of_codes(self.name, codes, len(distinct), weights)
        return replace(labels, curve=None if self.centres is None else self)

    def filled(self, bins: Array, weights: Floats) -> Covariate:
        """The same, with other bins in the rows that lacked a value."""
        if not self.shares[-1] or self.crowded:
            return self
        shares = np.bincount(bins, weights, self.size) / weights.sum()
        return replace(self, bins=bins, shares=shares, curve=None)

    @property
    def size(self) -> int:
        """The number of bins, that of missing values included."""
        return len(self.shares)

    @property
    def missing(self) -> Bools:
        """Which rows have no value."""
        return np.asarray(self.bins == self.size - 1)

    @property
    def crowded(self) -> bool:
        """Whether there are too many labels to give each a feature."""
        return self.centres is None and self.size > MANY_LABELS + 1

    def take(self, rows: Array | slice) -> Covariate:
        """Some rows, in the same bins."""
        return replace(self, bins=self.bins[rows], curve=self.curve and self.curve.take(rows))

    @cached_property
    def ranks(self) -> Floats:
        """Where each bin stands between 0 and 1; missing values stand in the middle."""
        known = self.shares[:-1] / max(self.shares[:-1].sum(), 1e-300)
        return np.append(np.cumsum(known) - known / 2, 0.5)

    @cached_property
    def rough(self) -> Ints:
        """For each bin, a group that is fine enough to screen the column by."""
        return self.coarse(200 if self.centres is None else 5)

    def coarse(self, most: int) -> Ints:
        """For each bin, one of at most ``most`` groups: quantiles, or the commonest labels."""
        if self.centres is not None:
            groups = np.minimum(self.ranks * most, most - 1).astype(np.int64)
        else:
            places = np.argsort(np.argsort(-self.shares, kind="stable"))
            own = (places < most - 1) & (self.shares > 0)
            last = (places == most - 1) | ~own
            groups = np.where(last, self.size, np.arange(self.size))
        used = np.unique(groups[self.shares > 0])
        return np.minimum(np.searchsorted(used, groups), len(used) - 1)

    def basis(self, waves: int) -> tuple[Floats, Floats]:
        """Centred features with axes (bins, features), and their weights' prior precisions.

        Labels get an indicator each. A scale gets itself, its square, and ``waves`` cosines of its
        rank that are expected to matter less the faster they turn.
        """
        if self.centres is None:
            present = np.flatnonzero(self.shares)
            others = present[present != self.shares.argmax()]
            features = (np.arange(self.size)[:, None] == others).astype(float)
            precision = np.full(len(others), LABEL_PRECISION)
        else:
            turns = np.arange(1, min(waves, self.size - 2) + 1)
            tails = np.interp([0.005, 0.5, 0.995], self.ranks[:-1], self.centres)
            line = np.append(np.clip(self.centres, tails[0], tails[2]), tails[1]) - tails[1]
            line /= np.abs(line).max() or 1
            line /= np.sqrt(self.shares @ line**2) or 1
            bowl = line**2 / np.sqrt(self.shares @ line**4 or 1)
            features = np.column_stack([line, bowl, np.cos(np.pi * self.ranks[:, None] * turns)])
            precision = np.append([0.25, 0.25], turns**2 / 2)
            if self.shares[-1]:
                features = np.column_stack([features, np.arange(self.size) == self.size - 1])
                precision = np.append(precision, 0.25)
        return features - self.shares @ features, precision


def is_whole(numbers: Floats) -> bool:
    """Whether all numbers that are not missing are whole."""
    return not any((np.floor(part) < part).any() for part in (numbers[:100], numbers))


def bounded(numbers: Floats) -> Floats:
    """An infinite number stands at its end of the scale."""
    if not np.isinf(numbers).any():
        return numbers
    finite = numbers[np.isfinite(numbers)] if np.isfinite(numbers).any() else np.zeros(1)
    return np.asarray(np.clip(numbers, finite.min(), finite.max()))


def _binned(numbers: Floats, starts: Floats) -> Array:
    """The last of ``starts`` at or below each number, or the first. In a long column, most are
    looked up on an even grid, and only those in a cell with a start are searched for."""
    span = starts[-1] - starts[0]
    if len(numbers) < _GRID or not 1e-100 < span < 1e100:
        return np.searchsorted(starts[1:], numbers, side="right")

    def cells(values: Floats) -> Ints:
        inside = np.fmin(np.fmax(values, starts[0]), starts[-1])
        return np.asarray((inside - starts[0]) * (_GRID / span), np.int64)

    held = np.bincount(cells(starts[1:]), minlength=_GRID + 1)
    bins = np.where(held > 0, -1, held.cumsum()).astype(np.int16)[cells(numbers)]
    unsure = np.flatnonzero(bins < 0)
    bins[unsure] = np.searchsorted(starts[1:], numbers[unsure], side="right")
    return bins
