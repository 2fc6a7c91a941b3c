"""Random choices in compiled loops. A ``stream`` is an array of one seed, which each draw moves."""

import numpy as np

from causaltourney.arrays import Floats, Ints, Seeds
from causaltourney.kernels.compiling import kernel
from causaltourney.kernels.random_numbers import bits, uniform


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
def shuffle(items: Ints, stream: Seeds) -> None:
    """Put items in a random order."""
    for position in range(1, len(items)):
        other = np.int64(draw(stream) * (position + 1))
        items[position], items[other] = items[other], items[position]
