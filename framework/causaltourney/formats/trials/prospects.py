"""What a trial's baseline columns say about the outcome, which is what makes them confounders."""

from collections.abc import Mapping, Sequence

import numpy as np

from causaltourney.arrays import Floats, Ints, ratio
from causaltourney.learning.doubly_robust.covariates import Covariate
from causaltourney.learning.doubly_robust.problems import covariate_of
from causaltourney.model.variables import MAX_STATES, Variable

_QUANTILES = 5
_PRIOR_ROWS = 20
"""Rows of no effect that join each group, so that a rare label does not give its outcomes away."""
_SWEEPS = 10


def groups_of(variable: Variable, column: Floats) -> Ints:
    """Each row's label, or for a scale its quintile. Missing values are a group of their own."""
    covariate: Covariate = covariate_of(variable, column, np.ones(len(column)))
    groups = covariate.coarse(MAX_STATES if covariate.centres is None else _QUANTILES)
    return np.where(covariate.missing, groups.max() + 1, groups[covariate.bins])


def prospects(
    baseline: Sequence[Variable], columns: Mapping[str, Floats], arm: str, utilities: Floats
) -> tuple[tuple[Variable, ...], Floats]:
    """The columns, the most telling first, and each row's outlook from −1 to 1.

    The outlook is an additive fit of the utility within arms, in standard deviations, cut off at 1.
    """
    arms = columns[arm].astype(np.int64)
    errors = utilities - (np.bincount(arms, utilities) / np.bincount(arms))[arms]
    groups = [groups_of(variable, columns[variable.name]) for variable in baseline]
    parts = np.zeros((len(baseline), len(errors)))
    for _ in range(_SWEEPS):
        for part, members in zip(parts, groups, strict=True):
            errors += part
            part[:] = (np.bincount(members, errors) / (np.bincount(members) + _PRIOR_ROWS))[members]
            errors -= part
    fit, order = parts.sum(axis=0), np.argsort(-parts.var(axis=1), kind="stable")
    outlook = np.clip(ratio(fit - fit.mean(), fit.std(), 0), -1, 1)
    return tuple(baseline[at] for at in order), outlook
