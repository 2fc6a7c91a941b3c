"""The compiled search of the PC algorithm for the pairs that no set of variables separates."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from causaltourney.arrays import Bools, Floats, Ints, Seeds
from causaltourney.kernels.compiling import kernel
from causaltourney.kernels.pc_tests import Sample, test_last_two
from causaltourney.kernels.random_numbers import draw

_MOST_SETS = 256
"""The most sets that one end of a pair tries at one depth."""
POSSIBLE, REQUIRED, REVERSIBLE, TESTED = range(4)
"""The layers of what is told. ``TESTED[y, x]`` asks to separate x from y by parents of x."""


class PcOptions(NamedTuple):
    """The settings of a run."""

    alpha: float
    depth: int
    most: int


@kernel
def skeleton(
    sample: Sample, told: Bools, options: PcOptions, stream: Seeds
) -> tuple[Bools, Floats, NDArray[np.int16]]:
    """The adjacent pairs, each pair's largest p-value, and the set that separated it, if any.

    Pairs are removed only between depths (Colombo & Maathuis 2014), and neighbours are tried by
    the strength of their association, so the order of the variables is of no account. Chance
    breaks ties.
    """
    size, alpha = told.shape[1], options.alpha
    adjacent, separated = np.zeros((size, size), np.bool_), np.zeros((size, size), np.bool_)
    p_values, association = np.full((size, size), -1.0), np.full((size, size), np.inf)
    separators = np.full((size, size, options.depth + 1), -1, np.int16)
    neighbours, keys = np.empty(size, np.int64), np.empty(size)
    chosen, axes = np.empty(options.depth, np.int64), np.empty(options.depth + 2, np.int64)
    for depth in range(options.depth + 1):
        _remove_separated(p_values, alpha, told, separated, adjacent)
        for x in range(size):
            for y in range(size):
                if separated[x, y] or not told[TESTED, y, x]:
                    continue
                if depth == 0 and p_values[x, y] >= 0:
                    continue  # The other end has made this test.
                count = 0
                if depth > 0:
                    count = _candidates(x, y, adjacent, told, association, stream, neighbours, keys)
                if count < depth:
                    continue
                for slot in range(depth):
                    chosen[slot] = slot
                axes[depth], axes[depth + 1], ranked = x, y, 0
                for _ in range(_MOST_SETS):
                    for slot in range(depth):
                        # Most pairs are separated by their first sets, so the rest stay unsorted.
                        if chosen[slot] == ranked:
                            _put_best_first(neighbours[ranked:count], keys[ranked:count])
                            ranked += 1
                        axes[slot] = neighbours[chosen[slot]]
                    statistic, freedom, p = test_last_two(sample, axes[: depth + 2])
                    if freedom >= 0:
                        # A set that leaves nothing to vary, as a copy of x does, shows nothing.
                        p *= 1 - 1e-9 * draw(stream) if freedom or depth == 0 else 0.0
                        if depth == 0:
                            association[x, y] = association[y, x] = statistic
                        if p > p_values[x, y]:
                            p_values[x, y] = p_values[y, x] = p
                            if p > alpha:
                                for slot in range(depth):
                                    separators[x, y, slot] = separators[y, x, slot] = axes[slot]
                                separators[x, y, depth] = separators[y, x, depth] = size
                    if p > alpha or not _advance(chosen[:depth], count):
                        break
    _remove_separated(p_values, alpha, told, separated, adjacent)
    return adjacent, p_values, separators


@kernel
def _remove_separated(
    p_values: Floats, alpha: float, told: Bools, separated: Bools, adjacent: Bools
) -> None:
    for x in range(len(adjacent)):
        for y in range(len(adjacent)):
            separated[x, y] = p_values[x, y] > alpha
            adjacent[x, y] = (told[POSSIBLE, x, y] or told[POSSIBLE, y, x]) and not separated[x, y]


@kernel
def _candidates(
    x: int,
    y: int,
    adjacent: Bools,
    told: Bools,
    association: Floats,
    stream: Seeds,
    neighbours: Ints,
    keys: Floats,
) -> int:
    """List the possible parents of x but y, keyed by their association with both. Count them."""
    count = 0
    for z in range(len(adjacent)):
        if z != y and adjacent[x, z] and told[POSSIBLE, z, x]:
            weaker = min(association[x, z], association[y, z], 1e15)
            neighbours[count], keys[count] = z, (weaker + 1) * (1 + 1e-9 * draw(stream))
            count += 1
    return count


@kernel
def _put_best_first(items: Ints, keys: Floats) -> None:
    """Move the item of the highest key to the front. The others keep their order."""
    best, key = 0, keys[0]
    for at in range(1, len(keys)):
        if keys[at] > key:
            best, key = at, keys[at]
    item = items[best]
    for at in range(best, 0, -1):
        items[at], keys[at] = items[at - 1], keys[at - 1]
    items[0], keys[0] = item, key


@kernel
def _advance(chosen: Ints, count: int) -> bool:
    """Move to the next combination of positions below ``count``, if there is one."""
    for slot in range(len(chosen) - 1, -1, -1):
        if chosen[slot] < count - len(chosen) + slot:
            chosen[slot] += 1
            for later in range(slot + 1, len(chosen)):
                chosen[later] = chosen[later - 1] + 1
            return True
    return False
