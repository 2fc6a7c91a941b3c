"""A forward search for the terms that are worth weighing in a variable's equation."""

from dataclasses import dataclass

import numpy as np

from causaltourney.arrays import Bools, Floats, Ints

from .basis import Basis

RIDGE = 1.0
"""The prior's sum of squares for each standardised variable, as if from one more row."""
_AMPLITUDES = 4.0 ** np.arange(-4, 8)[:, None]
"""The prior variances that a table may have, as multiples of the variance of the child's shock."""
_SMALLEST_CURVE = 1.0
_CHOICE_OF_AMPLITUDE = 1.0
"""What a curve's log Bayes factor at its best amplitude exceeds that of their average by."""
_WORTH_WEIGHING = 0.0
_MOST_STEPS = 40


@dataclass(frozen=True, eq=False)
class Candidates:
    """A child's ``terms``, in the order of their finding, and what the search saw of all terms.

    ``gains`` holds each one's log Bayes factor when it was last seen, and ``peaks`` its highest
    ever. ``variances`` is the prior variance of its coefficients, as a multiple of the shock's.
    ``responses`` are the columns that stand for the child in ``scatter``, and ``unexplained`` is
    the variance that all the terms leave of them.
    """

    child: int
    rows: float
    scatter: Floats
    responses: Ints
    terms: Ints
    variances: Floats
    gains: Floats
    peaks: Floats
    unexplained: float


def screen(basis: Basis, child: int, possible: Bools, required: Bools, later: Bools) -> Candidates:
    """Add the ``required`` terms, and then the best of the ``possible`` ones while any has support.

    A table's prior variance is the one that makes the data likeliest. ``later`` marks the terms
    whose variable may also be an effect of the child.
    """
    rows, scatter = basis.scatter(child)
    size, responses = basis.size, np.array([child])
    if basis.states[child] > 2:
        contrasts = basis.columns[size + child]
        squares = scatter[contrasts, contrasts]
        responses = contrasts[squares >= min(RIDGE, squares.max())]
    variances = np.maximum(_AMPLITUDES, _SMALLEST_CURVE * basis.curves)
    variances[:, :size] = 1 / RIDGE
    spread = variances[:, basis.terms]
    # What the terms so far leave of the sums of squares, and of the products with the child.
    squares, products = scatter.diagonal().copy(), scatter[responses]
    factor, (gains, peaks) = np.empty((0, len(squares))), np.full((2, 2 * size), -np.inf)
    waiting, scales = possible & (basis.main | basis.curves), np.ones(2 * size)
    if basis.states[child]:
        # An S-shaped curve fits states better than a line does, whichever way the edge points.
        fits = (products**2 / (squares + RIDGE)).sum(axis=0) @ basis.members
        waiting &= ~(basis.curves & later & (fits <= fits[basis.owners]))
    every = np.arange(2 * size)
    found: list[int] = []
    while waiting.any():
        left = squares[responses, None, None] + RIDGE
        growth = 1 + spread * squares
        explained = (products[:, None] ** 2 * (spread / growth)) @ basis.members
        after = np.maximum(left - explained, RIDGE)
        evidence = -rows / 2 * np.log(after / left).sum(axis=0)
        evidence -= len(responses) / 2 * np.log(growth) @ basis.members
        best = evidence.argmax(axis=0), every
        np.copyto(gains, evidence[best] - _CHOICE_OF_AMPLITUDE * basis.curves, where=waiting)
        np.copyto(scales, (variances * after.sum(axis=0))[best], where=gains > peaks)
        np.maximum(peaks, gains, out=peaks)
        due = waiting & required
        term = int((due if due.any() else np.where(waiting, gains, -np.inf)).argmax())
        if not due[term] and (gains[term] < _WORTH_WEIGHING or len(found) >= _MOST_STEPS):
            break
        if basis.curves[term] and waiting[term - size]:
            term -= size
        variance, own = variances[best][term], basis.columns[term]
        step = scatter[own] - factor[:, own].T @ factor
        if len(own) == 1:
            step /= np.sqrt(squares[own] + 1 / variance)
        else:
            root = np.linalg.cholesky(step[:, own] + np.eye(len(own)) / variance)
            step = np.asarray(np.linalg.solve(root, step))
        factor = np.concatenate([factor, step])
        squares = np.maximum(squares - (step**2).sum(axis=0), 0)
        products = products - step[:, responses].T @ step
        waiting[term] = False
        found.append(term)
    # Later terms shrink the shock, which must not shrink the prior of an earlier table.
    terms, final = np.array(found, np.int64), squares[responses].sum() + RIDGE
    chosen = np.where(every < size, 1 / RIDGE, scales / final)
    return Candidates(
        child, rows, scatter, responses, terms, chosen, gains, peaks, final / (rows + RIDGE)
    )
