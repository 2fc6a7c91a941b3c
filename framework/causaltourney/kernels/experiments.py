"""The compiled loops that draw from each trial's own seed."""

import math

import numpy as np

from causaltourney.arrays import Floats, Ints, Seeds
from causaltourney.kernels.compiling import kernel
from causaltourney.kernels.random_numbers import bits, gamma, uniform

_FEW = 32


@kernel
def uniforms(seeds: Seeds, turn: int, count: int) -> Floats:
    """Numbers in [0, 1), with axes (trials, count)."""
    draws = np.empty((len(seeds), count))
    for trial in range(len(seeds)):
        seed = bits(seeds[trial], 2 * turn)
        for position in range(count):
            draws[trial, position] = uniform(seed, position)
    return draws


@kernel
def beta_powers(seeds: Seeds, turn: int, hits: Ints, misses: Ints) -> Floats:
    """Pairs, with axes (2, trials, actions), whose logs have a Beta(1 + hits, 1 + misses) ratio.

    A Beta is a Gamma's share of a sum of two, and a small Gamma is −log of a product of uniforms.
    The logarithms are left to numpy, which takes many at once.
    """
    pairs, stream = np.empty((2, *hits.shape)), np.empty(1, np.uint64)
    for trial in range(len(seeds)):
        seed, position = bits(seeds[trial], 2 * turn + 1), 0
        for action in range(hits.shape[1]):
            first, second = hits[trial, action] + 1, misses[trial, action] + 1
            part = whole = 1.0
            if first + second <= _FEW:
                for step in range(first + second):
                    draw = uniform(seed, position + step) + 2.0**-54
                    part, whole = part * (draw if step < first else 1.0), whole * draw
                position += first + second
            else:
                stream[0] = bits(seed, position)
                share = gamma(stream, float(first))
                share /= share + gamma(stream, float(second))
                part, whole, position = math.exp(share), math.e, position + 1
            pairs[0, trial, action], pairs[1, trial, action] = part, whole
    return pairs
