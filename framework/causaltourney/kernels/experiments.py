"""The compiled loops that draw from each trial's own seed."""

import math

import numpy as np

from causaltourney.arrays import Floats, Ints, Seeds
from causaltourney.kernels.compiling import kernel
from causaltourney.kernels.random_numbers import bits, uniform

_FEW = 32


@kernel
def uniforms(seeds: Seeds, turn: int, count: int) -> Floats:
    """Numbers in [0, 1), with axes (trials, count)."""
    draws = np.empty((len(seeds), count))
    for trial in range(len(seeds)):
        stream = bits(seeds[trial], 2 * turn)
        for position in range(count):
            draws[trial, position] = uniform(stream, position)
    return draws


@kernel
def beta_powers(seeds: Seeds, turn: int, hits: Ints, misses: Ints) -> Floats:
    """Pairs, with axes (2, trials, actions), whose logs have a Beta(1 + hits, 1 + misses) ratio.

    A Beta is a Gamma's share of a sum of two, and a small Gamma is −log of a product of uniforms.
    The logarithms are left to numpy, which takes many at once.
    """
    pairs = np.empty((2, *hits.shape))
    for trial in range(len(seeds)):
        stream, position = bits(seeds[trial], 2 * turn + 1), 0
        for action in range(hits.shape[1]):
            first, second = hits[trial, action] + 1, misses[trial, action] + 1
            part = whole = 1.0
            if first + second <= _FEW:
                for step in range(first + second):
                    draw = uniform(stream, position + step) + 2.0**-54
                    part, whole = part * (draw if step < first else 1.0), whole * draw
                position += first + second
            else:
                share = _gamma(bits(stream, position), first)
                share /= share + _gamma(bits(stream, position + 1), second)
                part, whole, position = math.exp(share), math.e, position + 2
            pairs[0, trial, action], pairs[1, trial, action] = part, whole
    return pairs


@kernel
def _gamma(stream: np.uint64, shape: int) -> float:
    """A draw from a Gamma distribution, by Marsaglia & Tsang (2000)."""
    centre, position = shape - 1 / 3, 0
    while True:
        x, y = 2 * uniform(stream, position) - 1, 2 * uniform(stream, position + 1) - 1
        chance, radius = uniform(stream, position + 2), x * x + y * y
        position += 3
        if 0 < radius < 1:
            normal = x * math.sqrt(-2 * math.log(radius) / radius)
            cube = (1 + normal / math.sqrt(9 * centre)) ** 3
            if cube > 0 and (
                chance < 1 - 0.0331 * normal**4
                or math.log(chance) < normal**2 / 2 + centre * (1 - cube + math.log(cube))
            ):
                return centre * cube
