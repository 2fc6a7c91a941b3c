"""Drawing the coefficients of an equation, given its terms."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from causaltourney.arrays import Bools, Floats, Ints

from .basis import Basis
from .screening import Candidates

_NEWTON_STEPS = 8
_LOGIT_VARIANCE = 4.0
"""What stands in for the variance of a shock, in the priors of a logistic equation."""


@dataclass(frozen=True, eq=False)
class DrawnEquation:
    """Draws of a child's equation. The second half mirrors the first about the posterior mean.

    A numeric child has one output, in its own unit. A discrete one has the log odds of each state
    against the rest, or of the second alone if there are two. ``coefficients`` has axes (draws,
    outputs, columns) for some ``columns`` of the basis, and ``intercepts`` (draws, outputs).
    """

    child: int
    columns: Ints
    coefficients: Floats
    intercepts: Floats


def draw_equation(
    basis: Basis, found: Candidates, members: Bools, rng: np.random.Generator
) -> DrawnEquation:
    """Two draws for each set of terms in ``members`` (graphs, terms), of which one is not empty."""
    child, (columns, held, precisions) = found.child, _columns(basis, found, members)
    if not basis.states[child]:
        # However small the shock, a standardised slope may be as large as 1.
        precisions[columns < basis.size] *= found.unexplained
        scatter, products = found.scatter[columns][:, columns], found.scatter[columns, child]
        noise = rng.standard_normal(held.shape)
        means, deviations = _normal(scatter + np.diag(precisions), products, held, noise)
        left = np.maximum(found.scatter[child, child] - means @ products, 0) + found.unexplained
        deviations *= np.sqrt(left / max(found.rows - 1, 1))[:, None]
        draws = basis.sd[child] * np.vstack([means + deviations, means - deviations])
        return DrawnEquation(child, columns, draws[:, None], np.zeros((len(draws), 1)))
    rows = np.flatnonzero(basis.sample.natural[child])
    matrix, weights = basis.matrix(rows)[:, columns], basis.sample.weights[rows]
    precisions, outputs, intercepts = precisions / _LOGIT_VARIANCE, [], []
    held = np.insert(held, 0, True, axis=1)
    for state in range(int(basis.states[child] == 2), basis.states[child]):
        hits = basis.sample.values[child, rows] == state
        information, target = _logistic(matrix, hits, weights, precisions)
        means, deviations = _normal(information, target, held, rng.standard_normal(held.shape))
        draws = np.vstack([means + deviations, means - deviations])
        outputs.append(draws[:, 1:])
        intercepts.append(draws[:, 0])
    return DrawnEquation(child, columns, np.stack(outputs, axis=1), np.stack(intercepts, axis=1))


def fitted_coefficients(basis: Basis, found: Candidates, members: Bools) -> tuple[Ints, Floats]:
    """The columns of some sets, and a numeric child's mean coefficients: (sets, columns)."""
    columns, held, precisions = _columns(basis, found, members)
    precision = found.scatter[columns][:, columns] + np.diag(precisions)
    products = found.scatter[columns, found.child]
    return columns, _normal(precision, products, held, np.zeros(held.shape))[0]


def _columns(basis: Basis, found: Candidates, members: Bools) -> tuple[Ints, Bools, Floats]:
    """The columns of some sets, which of them each set holds, and their prior precisions."""
    held = np.zeros((len(members), 2 * basis.size), bool)
    held[:, found.terms] = members
    columns = np.flatnonzero(held[:, basis.terms].any(axis=0))
    terms = basis.terms[columns]
    return columns, held[:, terms], 1 / found.variances[terms]


def _normal(precision: Floats, target: Floats, held: Bools, noise: Floats) -> tuple[Floats, Floats]:
    """The mean of the ``held`` coefficients (graphs, columns), and a deviation from ``noise``."""
    graphs = defaultdict(list)
    for graph, marks in enumerate(held):
        graphs[marks.tobytes()].append(graph)
    means, deviations = np.zeros((2, *held.shape))
    for alike in graphs.values():
        own = held[alike[0]].nonzero()[0]
        root = np.linalg.inv(np.linalg.cholesky(precision[own[:, None], own]))
        at = np.array(alike)[:, None], own
        means[at], deviations[at] = root @ target[own] @ root, noise[at] @ root
    return means, deviations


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
