"""Telling curved equations from straight ones whose shocks are not normal.

With such shocks, a cause is a curved function of its effect (Shimizu et al. 2006). Scores that take
shocks to be normal would keep that curve, and with it the wrong direction.
"""

from dataclasses import replace

import numpy as np

from causaltourney.arrays import Floats, Ints, ratio

from .basis import Basis
from .equations import fitted_coefficients
from .families import FORBIDDEN, Family
from .graphs import draw_sets

_MOST_ROWS = 5000
_CREDIT = 0.5
"""The share of a gain from shape that counts, as a missed curve bends the residuals too."""


def draw_straight_or_curved(
    basis: Basis, families: list[Family], count: int, rng: np.random.Generator
) -> list[Ints]:
    """Like ``draw_sets``, but without curves if those gain less than the shocks' shapes explain."""
    curved = draw_sets(families, basis.size, count, rng)
    has_curve = [one.members @ basis.curves[one.candidates.terms] for one in families]
    if not any(marks[sets].any() for marks, sets in zip(has_curve, curved, strict=True)):
        return curved
    without = [
        replace(family, scores=family.scores - FORBIDDEN * marks)
        for family, marks in zip(families, has_curve, strict=True)
    ]
    straight, scores = draw_sets(without, basis.size, count, rng), np.zeros(2 * count)
    for family, *drawn in zip(families, curved, straight, strict=True):
        sets, which = np.unique(np.concatenate(drawn), return_inverse=True)
        scores += (family.scores[sets] + _CREDIT * _shape_gains(basis, family, sets))[which]
    return curved if scores[:count].max() >= scores[count:].max() else straight


def _shape_gains(basis: Basis, family: Family, sets: Ints) -> Floats:
    """What the log-likelihood of some sets would gain from the true shape of their residuals.

    That is the rows times the negentropy, as approximated by Hyvärinen (1998).
    """
    found, sample = family.candidates, basis.sample
    rows = np.flatnonzero(sample.natural[found.child] & ~sample.imputed[found.child])
    if basis.states[found.child] or not len(rows):
        return np.zeros(len(sets))
    rows = rows[:: len(rows) // _MOST_ROWS + 1]
    matrix, shares = basis.matrix(rows), sample.weights[rows] / sample.weights[rows].sum()
    columns, means = fitted_coefficients(basis, found, family.members[sets])
    residuals = matrix[:, found.child] - means @ matrix[:, columns].T
    residuals -= (residuals @ shares)[:, None]
    units = ratio(residuals, np.sqrt(residuals**2 @ shares)[:, None], 0)
    tails = (np.abs(units) + np.log((1 + np.exp(-2 * np.abs(units))) / 2)) @ shares - 0.37457
    skew = (units * np.exp(-(units**2) / 2)) @ shares
    return np.asarray(found.rows * (79.047 * tails**2 + 7.4129 * skew**2))
