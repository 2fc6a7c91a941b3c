"""Random numbers for experiments, which depend only on a trial's seed, an action and a row."""

import inspect

import numpy as np

from causaltourney.arrays import Floats, Ints, Seeds


def shares(seeds: Seeds, actions: Ints, first: Ints, count: int, width: int) -> Floats:
    """Numbers strictly between 0 and 1, with axes (width, trials, count)."""
    from causaltourney.kernels import random_numbers

    bits = inspect.unwrap(random_numbers.bits)  # Uncompiled, it works on whole arrays.
    rows = bits(bits(seeds, actions)[:, None], first[:, None] + np.arange(count))
    drawn = bits(rows, np.arange(width)[:, None, None])
    return np.asarray(((drawn >> np.uint64(12)) + 0.5) * 2.0**-52)
