"""Every subset of a variable's candidate parents at once, for a whole batch of trials.

Counts have the axes (trials, *required parents, *candidates, child). Subset ``s`` holds candidate
``i`` if bit ``i`` of ``s`` is set. Each subset's counts are summed from a slightly larger one's.
"""

import math
from functools import lru_cache

import numpy as np

from causaltourney.arrays import Floats, Ints, trials_last
from causaltourney.errors import TooLarge

__all__ = ["averaged_table", "subset_likelihoods"]

_MOST_CELLS = 2**24
"""The most cells that the tables of all subsets may have together."""
_LOOKUP = 2048
_CACHE_CELLS = 2**16


def subset_cells(shape: tuple[int, ...], candidates: int) -> int:
    """The cells of all subsets' tables, given the sizes of all parents and then of the child."""
    fixed = len(shape) - 1 - candidates
    return math.prod([*shape[:fixed], *(size + 1 for size in shape[fixed:-1]), shape[-1]])


def subset_members(candidates: int) -> Ints:
    """1 where a subset holds a candidate, with axes (subsets, candidates)."""
    return np.arange(2**candidates)[:, None] >> np.arange(candidates) & 1


def subset_rows(shape: tuple[int, ...], candidates: int) -> Ints:
    """The number of parent configurations of each subset."""
    return np.diff(_layout(shape, candidates)[0]) // shape[-1]


def subset_likelihoods(counts: Ints, candidates: int, pseudo_counts: Floats | float) -> Floats:
    """The log marginal likelihood of each subset, with axes (trials, subsets).

    Every cell of a subset's table has the same Dirichlet ``pseudo_counts`` (subsets): 1 gives K2.
    With 0 the result is the maximised log-likelihood instead.
    """
    from causaltourney.kernels.subsets import likelihoods

    states, (offsets, sums) = counts.shape[-1], _layout(counts.shape[1:], candidates)
    whole = np.uint32 if int(counts.max()) * counts[0].size < 2**32 else np.uint64
    cells = np.array(trials_last(counts), whole, order="C").reshape(-1, len(counts))
    total = int(offsets[-1])
    width = max(1, min(len(counts), max(_CACHE_CELLS // total, 8), _MOST_CELLS // 8 // total))
    if np.ndim(pseudo_counts):
        priors, which = np.unique(np.asarray(pseudo_counts, float), return_inverse=True)
    else:
        priors, which = np.full(1, pseudo_counts, float), np.zeros(2**candidates, np.int64)
    lookup = np.array([term_lookup(prior, states) for prior in priors.tolist()])
    return likelihoods((offsets, sums, states), cells, width, priors, which, lookup).T


def averaged_table(
    counts: Ints, candidates: int, weights: Floats, pseudo_counts: Floats | float = 0.0
) -> Floats:
    """The subsets' fitted tables, averaged by ``weights`` (trials, subsets), shaped as ``counts``.

    An unseen parent configuration gets the uniform distribution. A weight of zero costs no time.
    """
    from causaltourney.kernels.tables import average_tables

    sizes = np.array(counts.shape[counts.ndim - 1 - candidates : -1], np.int64)
    cells = np.array(counts, float, order="C").reshape(len(counts), -1)
    priors, shares = np.zeros(2**candidates) + pseudo_counts, np.ascontiguousarray(weights.T, float)
    return average_tables(cells, sizes, counts.shape[-1], priors, shares).reshape(counts.shape)


@lru_cache(maxsize=64)
def _layout(shape: tuple[int, ...], candidates: int) -> tuple[Ints, Ints]:
    """Where each subset's table starts, and its (source subset, summed size, inner size)."""
    if subset_cells(shape, candidates) > _MOST_CELLS:
        raise TooLarge(f"{candidates} candidate parents are too many to try every subset")
    sizes = np.array(shape[len(shape) - 1 - candidates : -1], np.int64)
    subsets = np.arange(2**candidates)
    held = subset_members(candidates).astype(bool)
    lengths = np.where(held, sizes, 1)
    cells = math.prod(shape) // int(sizes.prod()) * lengths.prod(axis=1)
    sums = np.zeros((len(subsets), 3), np.int64)
    if candidates:
        summed = held.argmin(axis=1)
        inner = np.where(np.arange(candidates) > summed[:, None], lengths, 1).prod(axis=1)
        sums[:] = np.column_stack([subsets | 1 << summed, sizes[summed], inner * shape[-1]])
    return np.concatenate([[0], cells.cumsum()]), sums


@lru_cache(maxsize=256)
def term_lookup(pseudo_count: float, states: int) -> Floats:
    """What small counts add to a log-likelihood as a cell and take from it as a row: (2, count)."""
    from causaltourney.kernels.scores import tabulate

    return np.stack([tabulate(pseudo_count, _LOOKUP), tabulate(pseudo_count * states, _LOOKUP)])
