"""Drawing a noisy-OR's parents and strengths from noisy records, with the true values summed out.

Given true values, the strengths of causes that go together hardly move from step to step.
"""

import math
from typing import NamedTuple

import numpy as np

from causaltourney.arrays import Floats, Ints, Seeds
from causaltourney.kernels.random_numbers import draw, gamma

from ._noisy_or import EDGE, fit_beta
from ._routines import entry, inner

_UNIFORM_SHARE = 0.05
"""The share of uniform proposals, without which a chain could stick in the likelihood's tail."""


class Mixture(NamedTuple):
    """What the causes may truly have been in each record, and what it shows of the effect.

    Record ``r`` has the ways ``starts[r]:starts[r + 1]``. ``present`` has axes (causes, ways), and
    the ``chances`` (ways) of a record sum to 1. ``hits`` and ``misses`` count its cases.
    """

    present: Floats
    chances: Floats
    starts: Ints
    hits: Floats
    misses: Floats


@inner
def _log_likelihood(hits: Floats, misses: Floats, floor: Floats, reach: Floats, x: float) -> float:
    """Of a strength ``x``, as in ``fit_beta``."""
    total, product = 0.0, 1.0
    for row in range(len(hits)):
        absent = floor[row] + reach[row] * (1 - x)
        if hits[row] + misses[row] == 1 and product > 1e-200:  # which saves a logarithm
            product *= absent if misses[row] else 1 - absent
        else:
            total += hits[row] * math.log(1 - absent) if hits[row] else 0.0
            total += misses[row] * math.log(absent) if misses[row] else 0.0
    return total + math.log(product)


@entry
def draw_strengths(
    mixture: Mixture, odds: Floats, crowds: Floats, noise: float, scans: int, stream: Seeds
) -> Floats:
    """Strengths (scans, 2, causes): in each scan their conditional means, and a draw.

    The last cause is the leak. A strength is zero, or with the log ``odds`` (causes) uniform.
    ``crowds`` is a further log prior for each number of parents whose odds are finite.
    """
    present, chances, starts, hits, misses = mixture
    causes, ways = present.shape
    out, strengths = np.empty((scans, 2, causes)), np.empty(causes)
    spared, floor, reach = np.empty(ways), np.empty(len(hits)), np.empty(len(hits))
    for way in range(ways):
        spared[way] = chances[way] * (1 - 2 * noise)
    for cause in range(causes):
        strengths[cause] = 0.0
    parents = 0
    for turn in range(scans * causes):
        scan, cause = divmod(turn, causes)
        old = strengths[cause]
        for record in range(len(hits)):
            reached = total = 0.0
            for way in range(np.uint64(starts[record]), np.uint64(starts[record + 1])):
                reached, total = reached + spared[way] * present[cause, way], total + spared[way]
            floor[record], reach[record] = noise + total - reached, reached / (1 - old)
        a, b = fit_beta(hits, misses, floor, reach, 0.5)
        norm = math.lgamma(a + b) - math.lgamma(a) - math.lgamma(b)
        # A Metropolis-Hastings step among uniform strengths. From zero, the proposal stands.
        successes = gamma(stream, a)
        proposal = successes / (successes + gamma(stream, b))
        proposal = draw(stream) if draw(stream) < _UNIFORM_SHARE else proposal
        x, weight = old, -math.inf
        for new in (old, min(max(proposal, EDGE), 1 - EDGE)):
            if new:
                beta = math.exp(norm + (a - 1) * math.log(new) + (b - 1) * math.log(1 - new))
                own = _log_likelihood(hits, misses, floor, reach, new)
                own -= math.log(_UNIFORM_SHARE + (1 - _UNIFORM_SHARE) * beta)
                if own - weight > math.log(1 - draw(stream)):
                    x, weight = new, own
        # Then a Gibbs step between that strength and zero (Carlin & Chib 1995).
        against = _log_likelihood(hits, misses, floor, reach, 0.0) - weight - odds[cause]
        counted = cause < causes - 1 and odds[cause] < math.inf
        parents -= counted and old > 0
        against += crowds[parents] - crowds[parents + 1] if counted else 0.0
        chance = 1 / (1 + math.exp(against))
        new = strengths[cause] = x if draw(stream) < chance else 0.0
        parents += counted and new > 0
        out[scan, 0, cause], out[scan, 1, cause] = chance * a / (a + b), new
        if new != old:
            change = (old - new) / (1 - old)
            for way in range(ways):
                spared[way] *= 1 + present[cause, way] * change
    return out
