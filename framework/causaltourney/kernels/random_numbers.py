"""Counter-based random numbers for compiled loops (SplitMix64; Steele, Lea & Flood 2014).

A draw depends only on a seed and a position, so a trial's numbers do not depend on its batch.
A ``stream`` is an array of one seed, which each draw moves on.
Importing this module imports numba, so do it late.
"""

import math

import numpy as np

from causaltourney.arrays import Array, Floats, Ints, Seeds
from causaltourney.kernels.compiling import kernel


@kernel
def bits(seed: np.uint64, position: int) -> np.uint64:
    """The 64 bits at a position of the stream of ``seed``; also a seed for a further stream."""
    z = seed + (np.uint64(position) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@kernel
def uniform(seed: np.uint64, position: int) -> float:
    """The number in [0, 1) at a position of the stream of ``seed``."""
    return float(np.int64(bits(seed, position) >> np.uint64(11))) * 2.0**-53


@kernel
def draw(stream: Seeds) -> float:
    """A number in [0, 1)."""
    stream[0] = bits(stream[0], 0)
    return uniform(stream[0], 1)


@kernel
def pick(weights: Floats, stream: Seeds) -> int:
    """A position, with a chance in proportion to its weight."""
    left, chosen = draw(stream) * weights.sum(), 0
    for position in range(len(weights)):
        if weights[position] > 0 and left >= 0:
            chosen = position
            left -= weights[position]
    return chosen


@kernel
def integer(stream: Seeds, count: int) -> int:
    """A whole number from zero to below ``count``."""
    return int(draw(stream) * count)


@kernel
def shuffle(items: Ints, stream: Seeds) -> None:
    """Put items in a random order."""
    for position in range(1, len(items)):
        _swap_back(items, position, draw(stream))


@kernel
def shuffle_by_seed(items: Array, seed: np.uint64) -> None:
    """Put items in the order that a seed gives. No draw waits for another, so long lists gain."""
    for position in range(1, len(items)):
        _swap_back(items, position, uniform(seed, position))


@kernel
def _swap_back(items: Array, position: int, share: float) -> None:
    """The step of the Fisher-Yates shuffle."""
    other = int(share * (position + 1))
    items[position], items[other] = items[other], items[position]


@kernel
def normal(stream: Seeds) -> float:
    """Standard normal, by Marsaglia's polar method."""
    while True:
        x, y = 2 * draw(stream) - 1, 2 * draw(stream) - 1
        radius = x * x + y * y
        if 0 < radius < 1:
            return x * math.sqrt(-2 * math.log(radius) / radius)


@kernel
def gamma(stream: Seeds, shape: float) -> float:
    """Gamma with unit scale (Marsaglia & Tsang 2000)."""
    if shape == 1:
        return -math.log(1 - draw(stream))
    boost = 1.0
    if shape < 1:
        boost, shape = math.pow(1 - draw(stream), 1 / shape), shape + 1
    d = shape - 1 / 3
    while True:
        x = normal(stream)
        v = 1 + x / math.sqrt(9 * d)
        if v > 0:
            v, u, square = v * v * v, 1 - draw(stream), x * x
            if u < 1 - 0.0331 * square * square or (
                math.log(u) < square / 2 + d * (1 - v + math.log(v))
            ):
                return d * v * boost
