"""Counter-based random numbers for compiled loops (SplitMix64; Steele, Lea & Flood 2014).

A draw depends only on a seed and a position, so a trial's numbers do not depend on its batch.
Importing this module imports numba, so do it late.
"""

import numpy as np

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
