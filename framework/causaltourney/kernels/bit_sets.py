"""Counting by bit sets, 64 rows at a time, for very many small tables of one data set."""

import numpy as np
from numpy.typing import NDArray

from causaltourney.arrays import Ints
from causaltourney.kernels.compiling import kernel

_Words = NDArray[np.uint64]


@kernel
def bit_sets(columns: NDArray[np.uint8], weights: Ints, sizes: Ints) -> tuple[_Words, Ints, _Words]:
    """The rows in which variable v is in state s, as the bits of ``bits[offsets[v] + s]``.

    A row has a bit for each binary 1 of its weight, in a word that counts ``1 << shifts[word]``.
    A missing value sets no bit.
    """
    offsets, heaviest, planes = np.zeros(len(sizes) + 1, np.int64), 0, 0
    for variable in range(len(sizes)):
        offsets[variable + 1] = offsets[variable] + sizes[variable]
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
    bits, shifts = np.zeros((offsets[-1], starts[-1]), np.uint64), np.empty(starts[-1], np.uint64)
    for plane in range(planes):
        shifts[starts[plane] : starts[plane + 1]] = plane
        at = 64 * starts[plane]
        for row in range(len(weights)):
            if weights[row] >> plane & 1:
                bit = np.uint64(1) << np.uint64(at & 63)
                for variable in range(len(sizes)):
                    if columns[variable, row] < sizes[variable]:
                        bits[offsets[variable] + columns[variable, row], at >> 6] |= bit
                at += 1
    return bits, offsets, shifts


@kernel
def count_bits(
    bits: _Words, offsets: Ints, shifts: _Words, axes: Ints, mask: _Words, counts: Ints
) -> None:
    """Write the flat table over some variables into ``counts``, of the rows complete in them."""
    rows, filled, words = 1, 0, len(mask)
    for axis in axes[:-1]:
        rows *= offsets[axis + 1] - offsets[axis]
    for row in range(rows):
        rest = np.uint32(row)
        for word in range(words):
            mask[word] = ~np.uint64(0)
        for slot in range(len(axes) - 2, -1, -1):
            size = np.uint32(offsets[axes[slot] + 1] - offsets[axes[slot]])
            state, rest = np.uint64(offsets[axes[slot]] + rest % size), np.uint32(rest // size)
            for word in range(words):
                mask[word] &= bits[state, word]
        for last in range(np.uint64(offsets[axes[-1]]), np.uint64(offsets[axes[-1] + 1])):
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
