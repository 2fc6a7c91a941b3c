"""A chain's random steps: accepting a move, choosing by log weights, and splitting a count."""

import math

from causaltourney.arrays import Floats
from causaltourney.kernels.random_numbers import (
    draw,
    normal,
    pick,
)

from ._routines import routine
from ._state import Struct


@routine
def accepts(chain: Struct, log_ratio: float) -> bool:
    """The Metropolis-Hastings test."""
    return log_ratio >= 0 or (log_ratio > -40 and draw(chain.stream) < math.exp(log_ratio))


@routine
def binomial(chain: Struct, count: float, share: float) -> float:
    """By inversion, or by the normal approximation where both outcomes expect over 30."""
    rare = min(share, 1 - share)
    if count == 0 or not rare > 0:
        hits = 0.0
    elif count < 5:
        hits = 0.0
        for _ in range(int(count)):
            hits += draw(chain.stream) < rare
    elif count * rare > 30:
        spread = math.sqrt(count * rare * (1 - rare))
        hits = min(max(math.floor(count * rare + spread * normal(chain.stream) + 0.5), 0.0), count)
    else:
        hits, mass, odds = 0.0, math.pow(1 - rare, count), rare / (1 - rare)
        left = draw(chain.stream) - mass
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
def choose(chain: Struct, logs: Floats) -> int:
    """An index, in proportion to the exponentials of ``logs``, which are overwritten."""
    top = -math.inf
    for value in logs:
        top = max(top, value)
    for at in range(len(logs)):
        logs[at] = math.exp(logs[at] - top)
    return pick(logs, chain.stream)
