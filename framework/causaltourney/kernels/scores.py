"""The Dirichlet-multinomial likelihood of a table of counts (Cooper & Herskovits 1992).

Nothing here but ``tabulate`` allocates, so a loop that counts no references may call the rest.
"""

import math

import numpy as np

from causaltourney.arrays import Floats
from causaltourney.kernels.compiling import kernel

_LOG_GAMMA = np.array([math.inf, *(math.lgamma(quarters / 4) for quarters in range(1, 2048))])


@kernel
def log_gamma(x: float) -> float:
    """log Γ(x) for a positive x. Small multiples of 1/4 are looked up."""
    quarters = 4 * x
    if quarters < len(_LOG_GAMMA) and quarters == int(quarters):
        return float(_LOG_GAMMA[int(quarters)])
    return math.lgamma(x)


@kernel
def log_likelihood(counts: Floats, start: int, stop: int, states: int, prior: float) -> float:
    """The log marginal likelihood of ``counts[start:stop]``, in rows of ``states`` cells.

    Every cell has the positive pseudo-count ``prior``.
    """
    score, empty_cell, empty_row = 0.0, log_gamma(prior), log_gamma(prior * states)
    for row in range(start, stop, states):
        total = 0.0
        for cell in range(row, row + states):
            if counts[cell]:
                score += log_gamma(counts[cell] + prior) - empty_cell
                total += counts[cell]
        if total:
            score -= log_gamma(total + prior * states) - empty_row
    return score


@kernel
def term(count: float, prior: float) -> float:
    """What a cell adds to ``log_likelihood``, and what a row's total takes from it.

    With a ``prior`` of 0, it is the term of the maximised log-likelihood.
    """
    if prior > 0:
        return math.lgamma(count + prior) - math.lgamma(prior)
    return count * math.log(count) if count > 0 else 0.0


@kernel
def tabulate(prior: float, length: int) -> Floats:
    """``term`` for the first whole counts, for searches that score many tables."""
    values = np.empty(length)
    for count in range(length):
        values[count] = term(float(count), prior)
    return values
