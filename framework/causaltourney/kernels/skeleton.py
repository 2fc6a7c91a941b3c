"""The compiled search of the PC algorithm for the pairs that no set of variables separates."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from causaltourney.arrays import Bools, Floats, Ints, Seeds
from causaltourney.kernels.compiling import kernel
from causaltourney.kernels.independence import test
from causaltourney.kernels.random_numbers import draw

Words = NDArray[np.uint64]
_MOST_CELLS = 2**16
_MOST_SETS = 256
"""The most sets that one end of a pair tries at one depth."""
POSSIBLE, REQUIRED, REVERSIBLE, TESTED = range(4)
"""The layers of what is told. ``TESTED[y, x]`` asks to separate x from y by parents of x."""


class Rules(NamedTuple):
    """The settings of a run, the variables' ``sizes`` and the position of the ``target``."""

    alpha: float
    depth: int
    pearson: bool
    most: int
    sizes: Ints
    target: int


@kernel
def skeleton(
    columns: NDArray[np.uint8], weights: Ints, told: Bools, rules: Rules, stream: Seeds
) -> tuple[Bools, Floats, NDArray[np.int16]]:
    """The adjacent pairs, each pair's largest p-value, and the set that separated it, if any.

    Pairs are removed only between depths, and neighbours are tried by the strength of their
    association, so the order of the variables is of no account. Chance breaks ties.
    """
    size, sizes = len(rules.sizes), rules.sizes
    bits, lanes, shifts = _bit_sets(columns, weights, sizes)
    counts, mask = np.empty(_MOST_CELLS, np.int64), np.empty_like(shifts)
    adjacent, settled = np.zeros((size, size), np.bool_), np.zeros((size, size), np.bool_)
    doubt, association = np.full((size, size), -1.0), np.full((size, size), np.inf)
    separators = np.full((size, size, rules.depth + 1), -1, np.int16)
    around, keys, totals = np.empty(size, np.int64), np.empty(size), np.empty(lanes[-1])
    chosen, axes = np.empty(rules.depth, np.int64), np.empty(rules.depth + 2, np.int64)
    for depth in range(rules.depth + 2):
        for x in range(size):
            for y in range(size):
                settled[x, y] = doubt[x, y] > rules.alpha
                adjacent[x, y] = (told[POSSIBLE, x, y] or told[POSSIBLE, y, x]) > settled[x, y]
        for x in range(size if depth <= rules.depth else 0):
            for y in range(size):
                if settled[x, y] or not told[TESTED, y, x] or (depth == 0 and doubt[x, y] >= 0):
                    continue
                count = 0
                for z in range(size if depth else 0):
                    if z != y and adjacent[x, z] and told[POSSIBLE, z, x]:
                        weaker = min(association[x, z], association[y, z], 1e15)
                        key, at = (weaker + 1) * (1 + 1e-9 * draw(stream)), count
                        while at and keys[at - 1] < key:
                            around[at], keys[at], at = around[at - 1], keys[at - 1], at - 1
                        around[at], keys[at], count = z, key, count + 1
                for slot in range(depth):
                    chosen[slot] = slot
                more, p, axes[depth], axes[depth + 1] = count >= depth, 0.0, x, y
                for _ in range(_MOST_SETS):
                    if not more or p > rules.alpha:
                        break
                    cells = sizes[x] * sizes[y]
                    for slot in range(depth):
                        axes[slot] = around[chosen[slot]]
                        cells = min(cells * sizes[axes[slot]], len(counts) + 1)
                    if cells <= len(counts):
                        table = counts[:cells]
                        _count(bits, lanes, shifts, axes[: depth + 2], mask, table)
                        statistic, freedom, p = test(
                            table, sizes[x], sizes[y], rules.pearson, totals
                        )
                        # A set that leaves nothing to vary, as a copy of x does, shows nothing.
                        p *= 1 - 1e-9 * draw(stream) if freedom or depth == 0 else 0.0
                        if depth == 0:
                            association[x, y] = association[y, x] = statistic
                        if p > doubt[x, y]:
                            doubt[x, y] = doubt[y, x] = p
                            for slot in range(depth + 1 if p > rules.alpha else 0):
                                member = axes[slot] if slot < depth else size
                                separators[x, y, slot] = separators[y, x, slot] = member
                    more = _advance(chosen[:depth], count)
    return adjacent, doubt, separators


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


@kernel
def _bit_sets(columns: NDArray[np.uint8], weights: Ints, sizes: Ints) -> tuple[Words, Ints, Words]:
    """The rows in which variable v is in state s, as the bits of ``bits[lanes[v] + s]``.

    A row has a bit for each binary 1 of its weight, in a word that counts ``1 << shifts[word]``.
    """
    lanes, heaviest, planes = np.zeros(len(sizes) + 1, np.int64), 0, 0
    for variable in range(len(sizes)):
        lanes[variable + 1] = lanes[variable] + sizes[variable]
    for weight in weights:
        heaviest |= weight
    while heaviest >> planes:
        planes += 1
    starts = np.zeros(planes + 1, np.int64)
    for plane in range(planes):
        rows = 63
        for weight in weights:
            rows += weight >> plane & 1
        starts[plane + 1] = starts[plane] + rows // 64
    bits, shifts = np.zeros((lanes[-1], starts[-1]), np.uint64), np.empty(starts[-1], np.uint64)
    for plane in range(planes):
        shifts[starts[plane] : starts[plane + 1]] = plane
        at = 64 * starts[plane]
        for row in range(len(weights)):
            if weights[row] >> plane & 1:
                bit = np.uint64(1) << np.uint64(at & 63)
                for variable in range(len(sizes)):
                    bits[lanes[variable] + columns[variable, row], at >> 6] |= bit
                at += 1
    return bits, lanes, shifts


@kernel
def _count(bits: Words, lanes: Ints, shifts: Words, axes: Ints, mask: Words, counts: Ints) -> None:
    """Write the flat table over some variables into ``counts``."""
    rows, filled, words = 1, 0, len(mask)
    for axis in axes[:-1]:
        rows *= lanes[axis + 1] - lanes[axis]
    for row in range(rows):
        rest = np.uint32(row)
        for word in range(words):
            mask[word] = ~np.uint64(0)
        for slot in range(len(axes) - 2, -1, -1):
            size = np.uint32(lanes[axes[slot] + 1] - lanes[axes[slot]])
            lane, rest = np.uint64(lanes[axes[slot]] + rest % size), np.uint32(rest // size)
            for word in range(words):
                mask[word] &= bits[lane, word]
        for last in range(np.uint64(lanes[axes[-1]]), np.uint64(lanes[axes[-1] + 1])):
            total = np.uint64(0)
            for word in range(words):
                total += _ones(mask[word] & bits[last, word]) << shifts[word]
            counts[filled], filled = total, filled + 1


@kernel
def _ones(word: np.uint64) -> np.uint64:
    """The number of bits that are set. The compiler knows this form, and emits one instruction."""
    word -= word >> np.uint64(1) & np.uint64(0x5555555555555555)
    pairs = np.uint64(0x3333333333333333)
    word = (word & pairs) + (word >> np.uint64(2) & pairs)
    word = word + (word >> np.uint64(4)) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return word * np.uint64(0x0101010101010101) >> np.uint64(56)
