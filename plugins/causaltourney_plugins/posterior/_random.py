"""Random variates from a chain's own stream."""

import math

from causaltourney.arrays import Floats
from causaltourney.kernels.random_numbers import uniform

from ._routines import routine
from ._state import Record


@routine
def chance(chain: Record) -> float:
    """Uniform on (0, 1)."""
    chain.position += 1
    return max(uniform(chain.seed, chain.position), 1e-17)


@routine
def accepts(chain: Record, log_ratio: float) -> bool:
    """The Metropolis-Hastings verdict."""
    return log_ratio >= 0 or (log_ratio > -40 and chance(chain) < math.exp(log_ratio))


@routine
def normal(chain: Record) -> float:
    """Standard normal, by Marsaglia's polar method."""
    while True:
        x, y = 2 * chance(chain) - 1, 2 * chance(chain) - 1
        radius = x * x + y * y
        if 0 < radius < 1:
            return x * math.sqrt(-2 * math.log(radius) / radius)


@routine
def gamma(chain: Record, shape: float) -> float:
    """Gamma with unit scale (Marsaglia & Tsang 2000)."""
    if shape == 1:
        return -math.log(chance(chain))
    boost = 1.0
    if shape < 1:
        boost, shape = math.pow(chance(chain), 1 / shape), shape + 1
    d = shape - 1 / 3
    while True:
        x = normal(chain)
        v = 1 + x / math.sqrt(9 * d)
        if v > 0:
            v, u, square = v * v * v, chance(chain), x * x
            if u < 1 - 0.0331 * square * square or (
                math.log(u) < square / 2 + d * (1 - v + math.log(v))
            ):
                return d * v * boost


@routine
def binomial(chain: Record, count: float, share: float) -> float:
    """By inversion, or by the normal approximation where both outcomes expect over 30."""
    rare = min(share, 1 - share)
    if count == 0 or not rare > 0:
        hits = 0.0
    elif count < 5:
        hits = 0.0
        for _ in range(int(count)):
            hits += chance(chain) < rare
    elif count * rare > 30:
        spread = math.sqrt(count * rare * (1 - rare))
        hits = min(max(math.floor(count * rare + spread * normal(chain) + 0.5), 0.0), count)
    else:
        hits, mass, odds = 0.0, math.pow(1 - rare, count), rare / (1 - rare)
        left = chance(chain) - mass
        while left > 0 and hits < count and mass > 0:
            mass *= odds * (count - hits) / (hits + 1)
            hits, left = hits + 1, left - mass
    return count - hits if share > 0.5 else hits


@routine
def log_add(first: float, second: float) -> float:
    """The logarithm of the sum of two exponentials."""
    high, low = max(first, second), min(first, second)
    return high + math.log(1 + math.exp(low - high)) if low - high > -20 else high


@routine
def choose(chain: Record, logs: Floats) -> int:
    """An index, in proportion to the exponentials of ``logs``, which are overwritten."""
    top, total = -math.inf, 0.0
    for value in logs:
        top = max(top, value)
    for at in range(len(logs)):
        total += math.exp(logs[at] - top)
        logs[at] = total
    total *= chance(chain)
    at = 0
    while at < len(logs) - 1 and logs[at] < total:
        at += 1
    return at
