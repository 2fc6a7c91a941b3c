"""A forward search for the terms that are worth weighing in a variable's equation."""

from dataclasses import dataclass

import numpy as np

from causaltourney.arrays import Bools, Floats, Ints

from .design import Design

RIDGE = 0.3
"""The prior's sum of squares for each standardised variable, as if from a fraction of a row."""
_AMPLITUDES = 4.0 ** np.arange(-4, 8)
"""The prior variances that a table may have, as multiples of the variance of the child's shock."""
_SMALLEST_CURVE = 1.0
_WORTH_WEIGHING = -1.0
_MOST_STEPS = 40


@dataclass(frozen=True, eq=False)
class Candidates:
    """A child's ``terms``, in the order of their finding, and their coefficients' ``variances``.

    ``gains`` holds the log Bayes factor of every term on offer, given those found before it.
    ``responses`` are the columns that stand for the child in ``scatter``.
    """

    child: int
    rows: float
    scatter: Floats
    responses: Ints
    terms: Ints
    variances: Floats
    gains: Floats


def screen(design: Design, child: int, allowed: Bools, required: Bools) -> Candidates:
    """Add the ``required`` terms, and then the best of the ``allowed`` ones while any has support.

    A table's prior variance is the one that makes the data likeliest.
    """
    rows, scatter = design.scatter(child)
    size, responses = design.size, np.array([child])
    if design.states[child] > 2:
        contrasts = design.columns[size + child]
        responses = contrasts[scatter[contrasts, contrasts] > RIDGE]
    is_table = np.arange(2 * size) >= size
    curve = is_table & (np.tile(design.states, 2) == 0)
    variances = np.where(is_table, _AMPLITUDES[:, None], 1 / RIDGE)
    variances[:, curve] = np.maximum(variances[:, curve], _SMALLEST_CURVE)
    members, spread = design.terms[:, None] == np.arange(2 * size), variances[:, design.terms]
    members = members * 1.0
    # What the terms so far leave of the sums of squares, and of the products with the child.
    squares, products = scatter.diagonal().copy(), scatter[responses]
    factor = np.empty((0, len(squares)))
    waiting, found, scales = allowed.copy(), [], []
    gains = np.full(2 * size, -np.inf)
    while waiting.any():
        left = np.maximum(squares[responses], 0)[:, None, None] + RIDGE
        growth = 1 + spread * np.maximum(squares, 0)
        explained = (products[:, None] ** 2 * (spread / growth)) @ members / left
        evidence = -rows / 2 * np.log1p(-np.minimum(explained, 1 - RIDGE / left)).sum(axis=0)
        evidence -= len(responses) / 2 * np.log(growth) @ members
        gains[waiting] = evidence.max(axis=0)[waiting]
        due = waiting & required
        term = int(np.where(due if due.any() else waiting, gains, -np.inf).argmax())
        if not due.any() and (gains[term] < _WORTH_WEIGHING or len(found) >= _MOST_STEPS):
            break
        if curve[term] and waiting[term - size]:
            term -= size
        variance, own = variances[evidence[:, term].argmax(), term], design.columns[term]
        shared = scatter[own] - factor[:, own].T @ factor
        root = np.linalg.cholesky(shared[:, own] + np.eye(len(own)) / variance)
        step = np.linalg.solve(root, shared)
        factor = np.vstack([factor, step])
        squares -= (step**2).sum(axis=0)
        products = products - step[:, responses].T @ step
        waiting[term] = False
        found.append(term)
        scales.append(variance * (squares[responses].sum() + RIDGE))
    # Later terms shrink the shock, which must not shrink the prior of an earlier table.
    terms, final = np.array(found, np.int64), squares[responses].sum() + RIDGE
    chosen = np.where(is_table[terms], np.array(scales) / final, 1 / RIDGE)
    return Candidates(child, rows, scatter, responses, terms, chosen, gains)
