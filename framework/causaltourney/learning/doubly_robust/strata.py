"""Strata within which an action is as good as randomly assigned."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from causaltourney.arrays import Array, Bools, Floats, Ints
from causaltourney.learning.doubly_robust.covariates import Covariate
from causaltourney.learning.doubly_robust.rows import Rows

_MOST_UNFILLED = 0.25
"""The share of rows whose combination of values may lack an arm by chance, in exact strata."""
_ROWS_PER_NUMBER = 100
"""The rows that each stratum needs on average before a scale's numbers are taken as labels."""
_MOST_BEYOND = 0.05
"""The share of rows past an action's most extreme score, more than by chance, that a model may
speak for."""
_MOST_BEYOND_A_DOSE = 0.3
_STRAYS = 4
"""The rows near a dose whose scores may be flukes, at either end."""
_HEAVIEST = 0.33
"""The most rows that one stands for, over the root of their number."""


@dataclass(frozen=True, eq=False)
class Strata:
    """Each row's stratum, and the strata in which the action cannot be expected to occur."""

    members: Array
    unsupported: Bools

    @classmethod
    def of(cls, members: Array) -> Strata:
        """Strata that all support the action."""
        return cls(members, np.zeros(members.max() + 1, dtype=bool))


def combine(codes: Sequence[Array], sizes: Sequence[int], rows: int) -> tuple[Ints, int]:
    """A number for each combination of codes that occurs, in order, and how many there are."""
    key, span = np.zeros(rows, np.int64), 1
    for column, size in zip(codes, sizes, strict=True):
        if span * size >= 2**62:
            distinct, key = np.unique(key, return_inverse=True)
            span = len(distinct)
        key *= size
        key += column
        span *= size
    if span > 4 * rows + 1024:
        distinct, key = np.unique(key, return_inverse=True)
        return key, len(distinct)
    numbers = np.cumsum(np.bincount(key, minlength=1) > 0)
    return numbers[key] - 1, int(numbers[-1])


def combinations_of(covariates: Sequence[Covariate], rows: Rows) -> Ints | None:
    """The combination of values in each row, if there are few enough to be of use."""
    total = float(rows.weights.sum())
    if not all(covariate.exact for covariate in covariates):
        return None
    if sum(-c.shares @ np.log(c.shares + 1e-300) for c in covariates) > 3 * math.log(total + 1):
        return None
    bins, sizes = [c.bins for c in covariates], [c.size for c in covariates]
    members, count = combine(bins, sizes, len(rows.weights))
    scaled = any(c.centres is not None for c in covariates)
    return None if scaled and count * _ROWS_PER_NUMBER > total else members


def exact_strata(rows: Rows, taken: Bools, members: Ints, score: Floats) -> Strata | None:
    """The combinations of values, unless too many lack the arm by chance. ``score`` rises with
    the arm's propensity."""
    shares, filled = np.bincount(members, rows.population), np.bincount(members, taken) > 0
    beyond = np.bincount(members, score < score[taken].min() - 1e-9) > 0
    expected = shares * (rows.weights @ taken) / rows.design_effect(taken)
    unsupported = ~filled & (beyond | (expected > 12))
    by_chance = shares @ (~filled & ~unsupported)
    return Strata(members, unsupported) if by_chance <= _MOST_UNFILLED else None


def bands(rows: Rows, taken: Bools, score: Floats, nearest: Bools | None = None) -> Strata:
    """Bands of a score, which are narrow where the action is rare, at the score's low end. Below
    its lowest score the action was never seen.

    A dose is rare at both ends, and counts as seen only in the ``nearest`` of the taken rows.
    """
    own, weights = score[taken], rows.weights[taken]
    seen = weights.sum() / rows.design_effect(taken)
    count = int(np.clip(math.sqrt(seen) / 2, 1, 100))
    steps = np.arange(1, count) / count
    quantiles = steps**2 if nearest is None else np.sin(np.pi / 2 * steps) ** 2
    order = np.argsort(own)
    cuts = np.searchsorted(np.cumsum(weights[order]), weights.sum() * quantiles, "right")
    members = np.searchsorted(np.unique(own[order[cuts]]) - 1e-9, score, side="right")
    if nearest is None:
        outside, most = score < own.min() - 1e-9, _MOST_BEYOND
    else:
        ordered, strays = np.sort(score[nearest]), min(_STRAYS, int(nearest.sum()) // 25)
        low, high = ordered[strays] - 1e-9, ordered[-1 - strays] + 1e-9
        outside, most = (score < low) | (score > high), _MOST_BEYOND_A_DOSE
    outside &= rows.population @ outside > most + 4 / seen
    members = _merged(rows, taken & ~outside, members, ~outside)
    return Strata((members + 1) * ~outside, np.arange(members.max() + 2) == 0)


def _merged(rows: Rows, taken: Bools, members: Ints, inside: Bools) -> Ints:
    """The bands, with those at either end joined until no row of theirs stands for too many.

    This truncates the weights, at a bound that grows with the rows (Gruber et al. 2022).
    """
    stood_for, count = rows.weights * rows.targeted * inside, int(members.max()) + 1
    sizes, seen = (np.bincount(members, part, count) for part in (stood_for, rows.weights * taken))
    most = max(_HEAVIEST * math.sqrt(sizes.sum()), 5 * sizes.sum() / seen.sum())
    first, last = (
        int(((np.cumsum(seen[::way]) * most - np.cumsum(sizes[::way])) > 0).argmax())
        for way in (1, -1)
    )
    return np.asarray(np.clip(members, first, max(count - 1 - last, first)))
