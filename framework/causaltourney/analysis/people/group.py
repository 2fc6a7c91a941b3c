"""Which model is the commonest in a population (Stephan et al. 2009; Rigoux et al. 2014)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from causaltourney.arrays import Floats
from causaltourney.display import shown
from causaltourney.errors import InputError

_NORMAL = np.linspace(-7, 7, 57)


@shown("frequency")
@dataclass(frozen=True, eq=False)
class GroupSelection:
    """With an entry for each model: the Dirichlet posterior ``alpha`` over how often it is used,
    and its mean, ``frequency``; the chance that it is the commonest, ``exceedance``; and the same
    ``protected`` against the ``omnibus_risk`` that all models are equally common."""

    alpha: Floats
    frequency: Floats
    exceedance: Floats
    omnibus_risk: Floats
    protected: Floats


def group_selection(log_evidence: ArrayLike, prior: float = 1.0) -> GroupSelection:
    """Random-effects model selection, from log evidences with axes (..., people, models).

    ``prior`` is each model's count in the Dirichlet prior.
    """
    from scipy.special import digamma, entr, expit, gammaln, logsumexp, softmax

    evidence = np.asarray(log_evidence, float)
    if evidence.ndim < 2 or not evidence.size or not np.isfinite(evidence).all() or not prior > 0:
        raise InputError(
            "group selection needs finite evidence (people, models), and a prior over 0"
        )
    evidence, models = evidence - evidence.max(axis=-1, keepdims=True), evidence.shape[-1]
    alpha = np.full((*evidence.shape[:-2], models), float(prior))
    for _ in range(10_000):
        users = softmax(evidence + digamma(alpha)[..., None, :], axis=-1)
        alpha, before = prior + users.sum(axis=-2), alpha
        if np.abs(alpha - before).max() < 1e-9:
            break
    # The free energy at its optimum, against the exact evidence for equal frequencies.
    varied = (users * evidence + entr(users)).sum(axis=(-2, -1))
    varied += gammaln(alpha).sum(axis=-1) - gammaln(alpha.sum(axis=-1))
    varied -= models * gammaln(prior) - gammaln(models * prior)
    risk = expit((logsumexp(evidence, axis=-1) - np.log(models)).sum(axis=-1) - varied)
    exceedance = _exceedance(alpha)
    protected = (1 - risk[..., None]) * exceedance + risk[..., None] / models
    return GroupSelection(
        alpha, alpha / alpha.sum(axis=-1, keepdims=True), exceedance, risk, protected
    )


def _exceedance(alpha: Floats) -> Floats:
    """A Dirichlet's largest share is the largest of independent gammas: integrate over each one's
    quantiles, at normal scores, the chance that all others are below it."""
    from scipy.special import gammainc, gammaincinv, ndtr

    weights = np.exp(-(_NORMAL**2) / 2)
    below = gammainc(
        alpha[..., None, None, :], gammaincinv(alpha[..., None], ndtr(_NORMAL))[..., None]
    )
    others = np.where(np.eye(alpha.shape[-1], dtype=bool)[:, None], 1, below)
    chances = others.prod(axis=-1) @ weights
    return np.asarray(chances / chances.sum(axis=-1, keepdims=True))
