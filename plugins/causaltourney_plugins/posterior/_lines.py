"""The likelihood of one probability when all else is fixed.

Every row's chance is linear in each strength, leak, table entry and hold, so the likelihood is
the product over ``rows`` of (BASE + x SLOPE) ** COUNT. It is log-concave, and close to a Beta.
"""

import math

import numpy as np

from causaltourney.arrays import Floats
from causaltourney.kernels.random_numbers import (
    draw,
    gamma,
    normal,
)

from ._routines import routine
from ._state import BASE, COUNT, SLOPE, TINY, Struct
from ._steps import accepts

Beta = tuple[float, float, float]
_EDGE = 1e-12
_UNIFORM_SHARE = 0.03
"""The share of uniform proposals, without which a chain could stick in the likelihood's tail."""
_BELL_SHAPED, _FAR, _OVERRELAXED, _MOMENTUM = 3.0, 5.0, 0.85, -0.85
_ROOT_HALF = int(np.float64(0.5**0.5).view(np.int64))


@routine
def log(x: float) -> float:
    """The logarithm of a positive number, in a form that vectorises. Good to 12 digits."""
    word = np.float64(x).view(np.int64)
    power = (word - _ROOT_HALF) >> 52
    near_one = np.int64(word - (power << 52)).view(np.float64)
    s = (near_one - 1) / (near_one + 1)
    q = s * s
    series = 1 + q * (1 / 3 + q * (1 / 5 + q * (1 / 7 + q * (1 / 9 + q * (1 / 11 + q / 13)))))
    return float(power * math.log(2.0) + 2 * s * series)


@routine
def fit_beta(work: Floats, rows: int) -> Beta:
    """The Beta that has the likelihood's slope and curvature at its own mean, and its log norm."""
    x, low, high, a, b = 0.5, 0.0, 1.0, 1.0, 1.0
    for _ in range(40):
        slope = bend = 0.0
        for row in range(rows):
            ratio = work[SLOPE, row] / (work[BASE, row] + x * work[SLOPE, row])
            slope += work[COUNT, row] * ratio
            bend += work[COUNT, row] * ratio * ratio
        a, b = 1 + x * x * (slope + (1 - x) * bend), 1 + (1 - x) * (1 - x) * (x * bend - slope)
        if a < 1:
            a, b = 1.0, 1 - (1 - x) * slope
        elif b < 1:
            a, b = 1 + x * slope, 1.0
        mean = a / (a + b)
        if (mean - x) * (mean - x) * (a + b + 1) < mean * (1 - mean):
            break
        low, high = (x, high) if mean > x else (low, x)
        x = mean if low < mean < high else (low + high) / 2
    return a, b, math.lgamma(a + b) - math.lgamma(a) - math.lgamma(b)


@routine
def log_gain(work: Floats, rows: int, x: float) -> float:
    """The log likelihood of ``x``, less that of zero."""
    gain = 0.0
    for row in range(rows):
        gain += work[COUNT, row] * log(max(1 + x * work[SLOPE, row] / work[BASE, row], TINY))
    return gain


@routine
def log_density(beta: Beta, x: float) -> float:
    """The log density of a fitted Beta."""
    return beta[2] + (beta[0] - 1) * math.log(x) + (beta[1] - 1) * math.log(1 - x)


@routine
def redraw(chain: Struct, work: Floats, rows: int, x: float) -> tuple[float, float, float]:
    """A Metropolis-Hastings step from ``x`` under a uniform prior; from zero, just a proposal.

    Also returns the log importance weight against zero, and the proposal's log density.
    """
    beta = fit_beta(work, rows)
    a, b, _ = beta
    x, overrelaxes, correction = min(x, 1 - _EDGE), False, 0.0
    if x > 0 and min(a, b) > _BELL_SHAPED:
        # Overrelaxation (Adler 1981) on the log odds, which crosses ridges without a random walk.
        centre, spread = math.log((a - 0.5) / (b - 0.5)), math.sqrt(1 / (a - 0.5) + 1 / (b - 0.5))
        before = (math.log(x / (1 - x)) - centre) / spread
        overrelaxes = abs(before) < _FAR and draw(chain.stream) < _OVERRELAXED
    if overrelaxes:
        after = _MOMENTUM * before + math.sqrt(1 - _MOMENTUM**2) * normal(chain.stream)
        new = 1 / (1 + math.exp(-centre - spread * after))
        correction = (after * after - before * before) / 2 + math.log(new / x * (1 - new) / (1 - x))
    elif draw(chain.stream) < _UNIFORM_SHARE:
        new = draw(chain.stream)
    else:
        hits = gamma(chain.stream, a)
        new = hits / (hits + gamma(chain.stream, b))
    new = min(max(new, _EDGE), 1 - _EDGE)
    gain, density = log_gain(work, rows, new), _proposal(beta, new)
    if x > 0:
        old_gain, old_density = log_gain(work, rows, x), _proposal(beta, x)
        if not accepts(
            chain, gain - old_gain + (correction if overrelaxes else old_density - density)
        ):
            return x, old_gain - old_density, old_density
    return new, gain - density, density


@routine
def _proposal(beta: Beta, x: float) -> float:
    return math.log(_UNIFORM_SHARE + (1 - _UNIFORM_SHARE) * math.exp(log_density(beta, x)))
