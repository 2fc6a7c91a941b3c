"""Measures of elemental causal induction: how much one cause has to do with one effect.

Each takes the counts of a 2×2 table, as numbers or as arrays of any shape: ``a`` cause and effect,
``b`` cause only, ``c`` effect only, ``d`` neither. A measure that is undefined is NaN.
"""

import numpy as np
from numpy.typing import ArrayLike

from causaltourney.arrays import Floats, ratio
from causaltourney.errors import InputError
from causaltourney.problems.inquiries import Framing

__all__ = [
    "causal_power",
    "causal_support",
    "conjunctive_power",
    "delta_p",
    "over_structures",
    "phi",
    "sparse_strong",
]


def delta_p(a: ArrayLike, b: ArrayLike, c: ArrayLike, d: ArrayLike) -> Floats:
    """P(effect | cause) − P(effect | no cause) (Jenkins & Ward 1965)."""
    a, b, c, d = _counts(a, b, c, d)
    return ratio(a, a + b) - ratio(c, c + d)


def phi(a: ArrayLike, b: ArrayLike, c: ArrayLike, d: ArrayLike) -> Floats:
    """The correlation between cause and effect."""
    a, b, c, d = _counts(a, b, c, d)
    return ratio(a * d - b * c, np.sqrt((a + b) * (c + d) * (a + c) * (b + d)))[()]


def causal_power(
    a: ArrayLike, b: ArrayLike, c: ArrayLike, d: ArrayLike, *, preventive: bool = False
) -> Floats:
    """The chance that the cause produces the effect or, if negative, blocks it (Cheng 1997).

    The sign of ΔP settles which. Where ΔP is zero the question does: generative power is undefined
    if the effect always occurs, and ``preventive`` power if it never does.
    """
    a, b, c, d = _counts(a, b, c, d)
    return power(ratio(a, a + b), ratio(c, c + d), preventive=preventive)


def power(present: ArrayLike, absent: ArrayLike, *, preventive: bool = False) -> Floats:
    """Causal power from the effect's probability where the cause is present and where absent."""
    contrast = np.subtract(present, absent)
    blocks = contrast <= 0 if preventive else contrast < 0
    return ratio(contrast, np.where(blocks, absent, np.subtract(1, absent)))[()]


def conjunctive_power(
    neither: ArrayLike, first: ArrayLike, second: ArrayLike, both: ArrayLike
) -> Floats:
    """The power of two causes together, beyond their own (Novick & Cheng 2004).

    The arguments are the effect's probabilities, by which causes are present. The result is the
    power that takes the probability expected of independent causes to the one observed.
    """
    return power(both, under_powers(neither, power(first, neither), power(second, neither)))


def under_powers(background: ArrayLike, *powers: ArrayLike) -> Floats:
    """The effect's probability once independent causes with these powers join the background.

    Generative causes combine by noisy-OR, and preventive ones then block whatever they produce.
    """
    missed, spared = np.subtract(1.0, background), np.ones(())
    for one in powers:
        missed, spared = missed * (1 - np.maximum(one, 0)), spared * (1 + np.minimum(one, 0))
    probability: Floats = (1 - missed) * spared
    return probability


def causal_support(
    a: ArrayLike, b: ArrayLike, c: ArrayLike, d: ArrayLike, *, preventive: bool = False
) -> Floats:
    """The natural-log Bayes factor for a link from cause to effect (Griffiths & Tenenbaum 2005).

    The link is a noisy-OR or, if ``preventive``, a noisy-AND-NOT. All strengths are uniform.
    """
    return _integrate(_counts(a, b, c, d), 0.0, preventive)[0]


def sparse_strong(
    a: ArrayLike,
    b: ArrayLike,
    c: ArrayLike,
    d: ArrayLike,
    *,
    alpha: float = 5.0,
    preventive: bool = False,
) -> Floats:
    """The posterior mean strength of the cause, under the sparse and strong prior (Lu et al. 2008).

    With background strength w0 and causal strength w1, the prior is proportional to
    exp(−alpha (w0 + 1 − w1)) + exp(−alpha (1 − w0 + w1)): one of the two is strong and the other
    weak. If ``preventive``, w0 is strong in both terms. An ``alpha`` of 0 gives the uniform prior.
    """
    return _integrate(_counts(a, b, c, d), alpha, preventive)[1]


def over_structures(
    a: ArrayLike,
    b: ArrayLike,
    c: ArrayLike,
    d: ArrayLike,
    *,
    framing: Framing = "bidirectional",
    alpha: float = 0.0,
    unlinked: bool = True,
) -> tuple[Floats, Floats]:
    """The posterior mean of the link's sign, and of its signed strength, over some structures.

    These are equally likely beforehand: a link in each direction that ``framing`` allows, and with
    ``unlinked`` also none, which counts as 0. ``alpha`` is as in ``sparse_strong``.
    """
    if alpha and unlinked:
        raise InputError("the structure without a link has only the uniform prior; set alpha to 0")
    counts = _counts(a, b, c, d)
    signs = {"generative": [1], "preventive": [-1], "bidirectional": [1, -1]}[framing]
    evidence, strengths = np.stack([_integrate(counts, alpha, sign < 0) for sign in signs], axis=-1)
    total = np.logaddexp.reduce(
        evidence, axis=-1, keepdims=True, initial=0 if unlinked else -np.inf
    )
    signed = np.exp(evidence - total) * signs
    return signed.sum(axis=-1), (signed * strengths).sum(axis=-1)


def _counts(*cells: ArrayLike) -> list[Floats]:
    counts = [np.asarray(cell, dtype=float) for cell in cells]
    if not all(cell.min(initial=0) >= 0 and cell.max(initial=0) < 2**53 for cell in counts):
        raise InputError("the counts of a 2×2 table must be numbers from 0 to 2^53")
    return counts


def _integrate(counts: list[Floats], alpha: float, preventive: bool) -> tuple[Floats, Floats]:
    from causaltourney.kernels.elemental import integrate

    if not 0 <= alpha <= 10:
        raise InputError(f"alpha must be from 0 to 10, not {alpha}")
    a, b, c, d = counts
    # To prevent the effect is to produce its absence.
    tables = np.stack(np.broadcast_arrays(*((b, a, d, c) if preventive else counts)), axis=-1)
    flat = np.ascontiguousarray(tables).reshape(-1, 4)
    support, strength = integrate(flat, float(alpha), preventive).reshape(2, *tables.shape[:-1])
    return support, strength
