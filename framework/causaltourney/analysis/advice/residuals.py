"""What is left of a feature once some columns of labels and numbers have explained all they can."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from causaltourney.arrays import Array, Floats, Ints, ratio
from causaltourney.learning.doubly_robust.covariates import bounded, is_whole
from causaltourney.learning.doubly_robust.strata import combine

_MOST_INDICATORS = 8
_MOST_CROSSED = 6
_MOST_PRODUCTS = 200
_BASIS_CELLS = 20_000_000


@dataclass(frozen=True, eq=False)
class Coded:
    """A column's code in each row, and for each code its value and its number of cases.

    It is a ``scale`` if it has more than two numbers.
    """

    codes: Ints
    values: Array
    cases: Floats
    scale: bool

    @classmethod
    def of(cls, cells: Array, weights: Floats) -> Coded:
        """Floats are numbers, and integers are labels."""
        cells = bounded(cells) if cells.dtype.kind == "f" else cells
        values, codes = np.unique(cells, return_inverse=True)
        scale = cells.dtype.kind == "f" and len(values) > 2
        return cls(codes, values, np.bincount(codes, weights).astype(float), scale)

    @property
    def size(self) -> int:
        """The number of distinct values."""
        return len(self.cases)

    @cached_property
    def labels(self) -> bool:
        """Whether its values may be labels. Whole numbers that repeat may be codes."""
        repeat = 3 * self.size <= self.cases.sum()
        return not self.scale or bool(repeat and is_whole(self.values))

    def groups(self, most: float) -> Ints:
        """For each row: its label, or one of about ``most`` quantile groups of a scale."""
        if not self.scale or self.size <= most:
            return self.codes
        return (self._ranks * max(int(most), 1)).astype(np.int64)[self.codes]

    def waves(self, most: int) -> Floats:
        """Cosines of the rank, with axes (features, rows)."""
        turns = np.arange(1, min(most, self.size - 1) + 1)
        return np.cos(np.pi * turns[:, None] * self._ranks).take(self.codes, axis=1)

    def indicators(self, most: int) -> Floats:
        """For the commonest values, with axes (features, rows)."""
        common = np.argsort(-self.cases, kind="stable")[: min(most, self.size - 1)]
        return np.asarray(self.codes == common[:, None], float)

    def terms(self, waves: int) -> list[Floats]:
        """To regress on: indicators of labels, or a scale itself, its square and some waves."""
        if not self.scale:
            return list(self.indicators(_MOST_INDICATORS))
        line = self.values / np.abs(self.values).max()
        line -= np.average(line, weights=self.cases)
        line /= math.sqrt(np.average(line**2, weights=self.cases))
        return [line[self.codes], line[self.codes] ** 2, *self.waves(waves)]

    @cached_property
    def _ranks(self) -> Floats:
        return np.asarray((np.cumsum(self.cases) - self.cases / 2) / self.cases.sum())


class Regression:
    """A fit on the ``given`` columns, for features like the two ``leading`` ones.

    It is ``exact`` if their combinations repeat: each is then one of the ``cells``. Otherwise a
    smooth fit is followed by the means of groups of about ``fineness`` cases, formed in many ways.
    """

    def __init__(
        self, given: Sequence[Coded], weights: Floats, leading: Floats, fineness: float
    ) -> None:
        self._weights, cases = weights, float(weights.sum())
        self._basis = np.empty((0, len(weights)))
        self.cells = self._crossed([column.codes for column in given])
        self.exact = bool(2 * (self.cells.max() + 1) <= cases or not given)
        self._groupings = [] if self.exact else [c.codes for c in given if c.labels]
        if not self.exact:
            groups = cases / fineness
            self._basis = self._orthonormal([c for c in given if c.size > 1], groups)
            # As in a logistic model, both features may bend in the same way along their trends.
            trends = [Coded.of(one.round(9), weights) for one in leading - self.residuals(leading)]
            self.cells = self._crossed([trend.groups(math.sqrt(groups / 3)) for trend in trends])
            self._groupings += [trend.groups(groups / 4) for trend in trends]
            self._groupings += self._grids(given, groups)
        self._groupings.append(self.cells)
        shares = sum(1 / np.bincount(one, weights)[one] for one in self._groupings)
        self.kept = np.maximum(1 - shares - len(self._basis) / cases, 0.1)
        """The share of each row's noise that its residual keeps."""

    def residuals(self, features: Floats) -> Floats:
        """With axes (features, rows)."""
        left = self._project_out(features)
        return left if self.exact else self._project_out(left)

    def _project_out(self, features: Floats) -> Floats:
        left: Floats = features - (features * self._weights) @ self._basis.T @ self._basis
        for groups in self._groupings:
            left -= self.means(left, groups)
        return left

    def means(self, features: Floats, groups: Ints) -> Floats:
        """Each feature's mean in each row's group, with axes (features, rows)."""
        sums = np.array([np.bincount(groups, self._weights * one) for one in features])
        return ratio(sums, np.bincount(groups, self._weights), 0).take(groups, axis=1)

    def _crossed(self, groups: Sequence[Ints]) -> Ints:
        return combine(groups, [int(one.max()) + 1 for one in groups], len(self._weights))[0]

    def _orthonormal(self, given: Sequence[Coded], groups: float) -> Floats:
        """A constant, each column's terms, and the products of the first ones if there is room."""
        room = min(groups, _BASIS_CELLS / len(self._weights))
        blocks = [column.terms(int(np.clip(room / len(given), 1, 8))) for column in given]
        terms = [np.ones(len(self._weights)), *(term for block in blocks for term in block)]
        if math.comb(len(blocks), 2) <= min(2 * room, _MOST_PRODUCTS):
            terms += [one[0] * other[0] for one, other in combinations(blocks, 2)]
        basis = np.array(terms)
        spreads, axes = np.linalg.eigh((basis * self._weights) @ basis.T)
        kept = spreads > 1e-10 * spreads[-1]
        return np.asarray((axes[:, kept] / np.sqrt(spreads[kept])).T @ basis)

    def _grids(self, given: Sequence[Coded], groups: float) -> Iterator[Ints]:
        """Each scale alone, the columns in pairs if they are few, and all of them together."""
        yield from (column.groups(groups / len(given)) for column in given if not column.labels)
        pairs = list(combinations(given, 2)) if 2 < len(given) <= _MOST_CROSSED else []
        for columns, room in [*((pair, groups / len(pairs)) for pair in pairs), (given, groups)]:
            # Whole numbers are tried as a scale, and as labels.
            for whole in {False, any(column.scale and column.labels for column in columns)}:
                exact = [c for c in columns if not c.scale or (whole and c.labels)]
                scales = [column for column in columns if column not in exact]
                left = room / math.prod(float(column.size) for column in exact)
                if len(columns) > 1 and left >= 2 ** len(scales):
                    cut = [column.groups(left ** (1 / len(scales))) for column in scales]
                    yield self._crossed([*(column.codes for column in exact), *cut])
