"""A test of conditional independence for weighted rows of labels and numbers.

It is a generalised covariance measure: features of both columns are regressed on the given
columns, and what is left of them should be uncorrelated. A fit that is too fine only costs power,
but one that is too coarse leaves a false dependence.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from causaltourney.analysis.advice.residuals import Coded, Regression
from causaltourney.arrays import Array, Floats

_WAVES = 3
_MOST_FEATURES = 4
"""The features of the simpler column that are tried, each against all those of the other."""
_MOST_INDICATORS = 100
_INDICATOR_CELLS = 5_000_000
_MOST_STRATA = 32
_FINE = 12
_COARSE = 72
"""The cases in a group of the two fits."""
_DOUBTFUL = 0.02
"""The p-value below which the coarse fit is made too."""
_NOISE = 0.5
"""How far the two fits' standard scores may differ by chance."""


@dataclass(frozen=True)
class Dependence:
    """The p-value of independence, and a ``strength`` on the scale of a partial correlation."""

    p_value: float = 1.0
    strength: float = 0.0


def dependence(first: Array, second: Array, given: Sequence[Array], weights: Floats) -> Dependence:
    """Test two columns for independence given others. Floats are numbers, and integers labels."""
    from scipy.special import chdtrc

    pair = [Coded.of(cells, weights) for cells in (first, second)]
    simple, rich = sorted(pair, key=lambda column: column.size if column.labels else _WAVES)
    if min(simple.size, rich.size) < 2:
        return Dependence()
    most = int(np.clip(_INDICATOR_CELLS / len(weights), 8, _MOST_INDICATORS))
    blocks = [simple.waves(_WAVES) if simple.scale else simple.indicators(_MOST_FEATURES)]
    if rich.scale:
        blocks.append(rich.waves(_WAVES))
    if rich.labels and (not rich.scale or rich.size > _WAVES + 1):
        blocks.append(rich.indicators(most))
    columns = [Coded.of(cells, weights) for cells in given]
    leading = np.array([blocks[0][0], blocks[1][0]])

    fit = Regression(columns, weights, leading, _FINE)
    statistics, freedom = np.array(list(_chi_squares(fit, blocks, weights))).T
    freedom = np.maximum(freedom, 1)
    if not fit.exact and chdtrc(freedom, statistics).min() * len(statistics) < _DOUBTFUL:
        # What a finer fit took away may be only half of what a perfect one would.
        coarse = Regression(columns, weights, leading, _COARSE)
        before = np.array([statistic for statistic, _ in _chi_squares(coarse, blocks, weights)])
        before *= fit.kept.mean() / coarse.kept.mean()
        scores = np.sqrt(statistics)
        statistics = (scores - np.clip(np.sqrt(before) - scores - _NOISE, 0, scores)) ** 2
    p_value = min(float(chdtrc(freedom, statistics).min()) * len(statistics), 1.0)
    return Dependence(p_value, math.sqrt(max((statistics - freedom).max(), 0) / weights.sum()))


def _chi_squares(
    fit: Regression, blocks: Sequence[Floats], weights: Floats
) -> Iterator[tuple[float, int]]:
    """Statistics and degrees of freedom, for each feature of the first block with each other block.

    A dependence may change its sign between strata, so where those are few their sum is given too.
    """
    own, *others = map(fit.residuals, blocks)
    # A row's own square guards against a rare coincidence, and its cell's against a rare absence.
    variances = weights * (own**2 + fit.means(own**2, fit.cells)) / 2 / fit.kept
    count = fit.cells.max() + 1 if fit.exact else 0
    strata = [fit.cells == cell for cell in range(count)] if 1 < count <= _MOST_STRATA else []
    for products, variance in zip(weights * own, variances, strict=True):
        for block in others:
            yield _chi_square(block, products, variance)
            if parts := [_chi_square(block[:, at], products[at], variance[at]) for at in strata]:
                yield sum(part[0] for part in parts), sum(part[1] for part in parts)


def _chi_square(block: Floats, products: Floats, variance: Floats) -> tuple[float, int]:
    """A feature that the given columns fix has no residual, and adds no degree of freedom."""
    spreads, axes = np.linalg.eigh((block * variance) @ block.T)
    kept = spreads > 1e-9 * max(spreads[-1], 1)
    scores = (block @ products) @ axes[:, kept]
    return float((scores**2 / spreads[kept]).sum()), int(kept.sum())
