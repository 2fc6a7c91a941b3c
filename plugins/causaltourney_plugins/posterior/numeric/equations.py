"""Drawing the coefficients of an equation, given its terms."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from causaltourney.arrays import Bools, Floats, Ints

from .design import Design
from .screening import Candidates

_NEWTON_STEPS = 8
_LOGIT_VARIANCE = 4.0
"""What stands in for the variance of a shock, in the priors of a logistic equation."""


@dataclass(frozen=True, eq=False)
class Equation:
    """Draws of a child's equation. The second half mirrors the first about the posterior mean.

    A numeric child has one output, in its own unit. A discrete one has the log odds of each state
    against the rest, or of the second alone if there are two. ``coefficients`` has axes (draws,
    outputs, columns) for some ``columns`` of the design, and ``intercepts`` (draws, outputs).
    """

    child: int
    columns: Ints
    coefficients: Floats
    intercepts: Floats


def draw_equation(
    design: Design, found: Candidates, members: Bools, rng: np.random.Generator
) -> Equation:
    """Two draws for each set of terms in ``members`` (graphs, terms), of which one is not empty."""
    child, (columns, held, precisions) = found.child, _columns(design, found, members)
    if not design.states[child]:
        # However small the shock, a standardised slope may be as large as 1.
        precisions[columns < design.size] *= found.unexplained
        scatter, products = found.scatter[columns][:, columns], found.scatter[columns, child]
        means, deviations = _normal(scatter + np.diag(precisions), products, held, rng)
        left = np.maximum(found.scatter[child, child] - means @ products, 0) + found.unexplained
        deviations *= np.sqrt(left / max(found.rows - 1, 1))[:, None]
        draws = design.sd[child] * np.vstack([means + deviations, means - deviations])
        return Equation(child, columns, draws[:, None], np.zeros((len(draws), 1)))
    rows = np.flatnonzero(design.sample.natural[child])
    matrix, weights = design.matrix(rows, child)[:, columns], design.sample.weights[rows]
    precisions, outputs, intercepts = precisions / _LOGIT_VARIANCE, [], []
    for state in range(int(design.states[child] == 2), design.states[child]):
        hits = design.sample.values[child, rows] == state
        information, target = _logistic(matrix, hits, weights, precisions)
        means, deviations = _normal(information, target, np.insert(held, 0, True, axis=1), rng)
        draws = np.vstack([means + deviations, means - deviations])
        outputs.append(draws[:, 1:])
        intercepts.append(draws[:, 0])
    return Equation(child, columns, np.stack(outputs, axis=1), np.stack(intercepts, axis=1))


def fitted_coefficients(design: Design, found: Candidates, members: Bools) -> tuple[Ints, Floats]:
    """The columns of some sets, and a numeric child's mean coefficients: (sets, columns)."""
    columns, held, precisions = _columns(design, found, members)
    precision = found.scatter[columns][:, columns] + np.diag(precisions)
    masked = np.where(held[:, :, None] & held[:, None], precision, np.eye(len(columns)))
    products = found.scatter[columns, found.child] * held
    return columns, np.asarray(np.linalg.solve(masked, products[..., None])[..., 0])


def _columns(design: Design, found: Candidates, members: Bools) -> tuple[Ints, Bools, Floats]:
    """The columns of some sets, which of them each set holds, and their prior precisions."""
    held = np.zeros((len(members), 2 * design.size), bool)
    held[:, found.terms] = members
    columns = np.flatnonzero(held.any(axis=0)[design.terms])
    terms = design.terms[columns]
    return columns, held[:, terms], 1 / found.variances[terms]


def _normal(
    precision: Floats, target: Floats, held: Bools, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """The mean of the ``held`` coefficients (graphs, columns), and a draw's deviation from it."""
    keys = np.ascontiguousarray(held).view(f"V{len(target)}")[:, 0]
    _, first, which = np.unique(keys, return_index=True, return_inverse=True)
    sets = held[first]
    masked = np.where(sets[:, :, None] & sets[:, None], precision, np.eye(len(target)))
    roots = np.linalg.inv(np.linalg.cholesky(masked)) * sets[:, None]
    means = ((roots @ target)[:, None] @ roots)[which, 0]
    return means, (rng.standard_normal(held.shape)[:, None] @ roots[which])[:, 0]


def _logistic(
    matrix: Floats, hits: Bools, weights: Floats, precisions: Floats
) -> tuple[Floats, Floats]:
    """The normal equations of a logistic fit at its mode, with the intercept first.

    They also serve the fits with fewer terms (Lawless & Singhal 1978).
    """
    matrix, prior = np.insert(matrix, 0, 1, axis=1), np.diag([0.1, *precisions])
    coefficients = np.zeros(len(prior))
    for _ in range(_NEWTON_STEPS):
        logits = matrix @ coefficients
        chances = expit(logits)
        spread = chances * (1 - chances)
        information = (matrix.T * (weights * spread)) @ matrix + prior
        target = (weights * (spread * logits + hits - chances)) @ matrix
        previous, coefficients = coefficients, np.linalg.solve(information, target)
        if np.abs(coefficients - previous).max() < 0.01:
            break
    return information, target
