"""The compiled integral over the two strengths of a noisy-OR.

A probability p is handled as its hazard −log(1 − p), in which the likelihood is log-concave. The
background has hazard u, and the cause raises it to v ≥ u. Gauss–Legendre nodes are laid only where
the likelihood is near its peak, so cost and accuracy do not depend on the number of rows.
"""

import math

import numpy as np

from causaltourney.arrays import Floats
from causaltourney.kernels.compiling import kernel

_DROP = 13.0
"""How far the log-likelihood falls from its peak to the edge of the integral."""
_POINTS, _WEIGHTS = np.polynomial.legendre.leggauss(16)
# On (0, 1), drawn towards 0, because a likelihood rises steeply and has a long tail.
_POINTS, _WEIGHTS = (_POINTS + 1) * (_POINTS + 2) / 6, _WEIGHTS * (2 * _POINTS + 3) / 6


@kernel
def integrate(tables: Floats, alpha: float, preventive: bool) -> Floats:
    """For tables with axes (tables, 4): the log Bayes factor if ``alpha`` is 0, and E[w1]."""
    result, inner = np.empty((2, len(tables))), np.empty((2, len(_POINTS)))
    for index in range(len(tables)):
        a, c, d = tables[index, 0], tables[index, 2], tables[index, 3]
        b = tables[index, 1] + 1  # dw0 dw1 = exp(−v) du dv, which is one more miss
        mode = math.log1p(a / b)
        peak = math.log1p(c / d) if c * b < a * d else math.log1p((a + c) / (b + d))
        top = _profile(peak, a, b, c, d)
        low, high = _edge(peak, -1.0, a, b, c, d), _edge(peak, 1.0, a, b, c, d)
        # Below the knee, v ≥ u cuts nothing off, and one set of nodes for v serves every u.
        knee = _edge(mode, -1.0, 0.0, 0.0, a, b)
        _lay_nodes(knee, mode, a, b, inner)
        split, mass, moment = min(max(knee, low), high), 0.0, 0.0
        for start, stop in ((low, split), (split, high)):
            if stop <= start:
                continue
            for node in range(len(_POINTS)):
                u = start + (stop - start) * _POINTS[node]
                if u > knee:
                    _lay_nodes(u, max(u, mode), a, b, inner)
                outer = math.exp(_profile(u, a, b, c, d) - top) * _WEIGHTS[node] * (stop - start)
                missed = math.exp(-u)
                weak, strong = math.exp(-alpha * (1 - missed)), math.exp(-alpha * missed)
                weak_then_strong = weak * math.exp(-alpha)
                for other in range(len(_POINTS)):
                    strength, weight = 1 - inner[0, other] / missed, outer * inner[1, other]
                    if alpha:
                        tilt = math.exp(alpha * strength)
                        weight *= weak_then_strong * tilt + (weak if preventive else strong) / tilt
                    mass, moment = mass + weight, moment + weight * strength
        unlinked = math.lgamma(a + c + 1) + math.lgamma(b + d) - math.lgamma(a + b + c + d + 1)
        result[0, index], result[1, index] = top + math.log(mass) - unlinked, moment / mass
    return result


@kernel
def _lay_nodes(start: float, peak: float, hits: float, misses: float, nodes: Floats) -> None:
    """For v from ``start`` on: exp(−v), and weight times likelihood relative to ``peak``."""
    width, top = _edge(peak, 1.0, 0.0, 0.0, hits, misses) - start, _log(peak, hits, misses)
    for node in range(len(_POINTS)):
        v = start + width * _POINTS[node]
        missed = math.exp(-v)
        relative = hits * math.log(1 - missed) - misses * v - top
        nodes[0, node], nodes[1, node] = missed, math.exp(relative) * _WEIGHTS[node] * width


@kernel
def _log(hazard: float, hits: float, misses: float) -> float:
    return (hits * math.log(-math.expm1(-hazard)) if hits else 0.0) - misses * hazard


@kernel
def _profile(u: float, a: float, b: float, c: float, d: float) -> float:
    """The greatest log-likelihood over v ≥ u."""
    return _log(u, c, d) + (_log(max(u, math.log1p(a / b)), a, b) if b else 0.0)


@kernel
def _edge(peak: float, side: float, a: float, b: float, c: float, d: float) -> float:
    """Where, on one side of ``peak``, the profile has fallen by ``_DROP``; at least 0."""
    odds = math.expm1(peak)
    # The first guess is the edge of a parabola that is no wider than the profile.
    slope = abs(c / odds - d) if odds and not b else 0.0
    bend = (a + c) * (1 + odds) / odds**2 if odds else (b + d) ** 2 / _DROP * 2
    step = 2.1 * _DROP / (slope + math.sqrt(slope**2 + 2 * _DROP * bend))
    floor = _profile(peak, a, b, c, d) - _DROP
    while peak + side * step > 0 and _profile(peak + side * step, a, b, c, d) > floor:
        step *= 1.2
    return max(peak + side * step, 0.0)
