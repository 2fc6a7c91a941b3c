"""True values by simulation, with the same quasi-random shocks for every action."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from causaltourney.arrays import Floats, read_only
from causaltourney.model.shocks import Shock, quantiles
from causaltourney.worlds.world import Truth

TOLERANCE = 0.005
"""A simulation stops once every standard error is below this share of the mean regret."""
MOST_ROWS = 2**18
"""It also stops at so many rows for each action."""
_REPLICATES = 16
_PAGE = 64
"""The points of each replicate that are evaluated together."""
_ROWS_IN_A_PAGE = 2 * _REPLICATES * _PAGE
_BITS = 30


def simulate(
    utilities: Callable[[Floats], Floats], kinds: tuple[Shock, ...], rows: int | None = None
) -> Truth:
    """One world's values and errors, each with the axis (actions).

    ``utilities`` takes shocks (variables, rows) to utilities (actions, rows). The shocks are
    scrambled Sobol points and their mirror images. Independent scramblings give the error
    (Owen 1997). The rows double until that is small, or else until there are ``rows``.
    """
    sums, pages, varies = np.zeros(1), 0, False
    while True:
        for page in range(pages, max(2 * pages, 1)):
            found = utilities(_shocks(kinds, page))
            sums = sums + found.reshape(len(found), _REPLICATES, -1).mean(axis=2)
            varies = varies or bool(np.ptp(found))
        pages = max(2 * pages, 1)
        means = sums / pages
        values, errors = means.mean(axis=1), means.std(axis=1, ddof=1) / np.sqrt(_REPLICATES)
        tied = len(values) > 1 and not np.ptp(means, axis=0).any()
        precise = errors.max() <= TOLERANCE * (values.max() - values).mean()
        # A utility that has not varied yet may be that of a rare event.
        settled = rows is None and varies and (tied or precise)
        if settled or pages * _ROWS_IN_A_PAGE >= (rows or MOST_ROWS):
            return Truth(values, errors)


def _shocks(kinds: tuple[Shock, ...], page: int) -> Floats:
    doubling = page.bit_length()
    return np.asarray(_pages(kinds, doubling)[page - 2**doubling // 2])


@lru_cache(maxsize=(MOST_ROWS // _ROWS_IN_A_PAGE).bit_length())
def _pages(kinds: tuple[Shock, ...], doubling: int) -> Floats:
    """The shocks that a doubling adds, with axes (pages, variables, rows)."""
    from scipy.stats.qmc import Sobol

    first, width = 2**doubling // 2, len(kinds)
    count = max(first, 1)
    shocks = np.empty((count, width, _REPLICATES, 2, _PAGE))
    for replicate in range(_REPLICATES):
        points = Sobol(width, bits=_BITS, seed=replicate).random((first + count) * _PAGE)
        shares = points[first * _PAGE :] + 2.0 ** -(_BITS + 1)
        for axis, kind in enumerate(kinds):
            column = quantiles(kind, shares[:, axis]).reshape(count, _PAGE)
            shocks[:, axis, replicate] = np.stack([column, -column], axis=1)
    return read_only(shocks.reshape(count, width, -1))
