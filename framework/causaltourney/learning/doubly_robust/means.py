"""From one data set's columns to the mean utility under some values of a lever."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from causaltourney.arrays import Bools, Floats, Ints
from causaltourney.learning.doubly_robust.adjustment import Adjustment, dose_cuts
from causaltourney.learning.doubly_robust.covariates import Covariate
from causaltourney.learning.doubly_robust.estimates import Estimates, Mean
from causaltourney.learning.doubly_robust.imputation import completions, imputable, split_cases
from causaltourney.learning.doubly_robust.rows import Design, Rows


@dataclass(frozen=True)
class Options:
    """Whether the outcome is ``modelled``, the ``folds`` for cross-fitting, and the ``seed`` of
    those and of imputations."""

    modelled: bool = True
    folds: int = 1
    seed: int = 0


def as_successes(utilities: Floats, known: Bools) -> tuple[Floats, float, float]:
    """Utilities from 0 to 1, with the utility at 0 and the rise from there to 1."""
    low, high = float(utilities[known].min()), float(utilities[known].max())
    if low == high:  # As of an event that always or never happened.
        low, high = (0.0, 1.0) if low in (0, 1) else (low, low + 1)
    return np.where(known, (utilities - low) / (high - low), 0), low, high - low


def lever_means(
    counts: Floats,
    utilities: Floats,
    given: Floats,
    wanted: Sequence[float],
    dosed: bool,
    covariates: Sequence[Covariate],
    design: Design,
    options: Options,
) -> list[Mean]:
    """The mean at each ``wanted`` state or dose, from the one that each row was ``given``."""
    known = ~np.isnan(given + utilities)
    if not known.any() or (design.targeted is not None and not design.targeted.any()):
        return [Mean.unknown(len(counts))] * len(wanted)
    success, origin, unit = as_successes(utilities, known)
    arms = np.searchsorted(dose_cuts(given[known], counts[known]), given) if dosed else given
    rows = Rows.of(counts, success, np.where(known, arms, -1).astype(np.int16), design)
    rng = np.random.default_rng(options.seed)

    def complete(rows: Rows, covariates: Sequence[Covariate], doses: Floats) -> list[Mean]:
        folds = _folds(rows.arms, options.folds, rng) if options.folds > 1 else None
        adjustment = Adjustment(rows, covariates, folds, design.randomized)
        mean = adjustment.arm if options.modelled else adjustment.weighted
        found = {
            v: adjustment.dose(v, doses) if dosed else mean(int(v)) for v in dict.fromkeys(wanted)
        }
        return [found[value] for value in wanted]

    # Under randomisation, a blank may be a value of its own (White & Thompson 2005).
    if design.randomized or not any(map(imputable, covariates)):
        means = complete(rows, covariates, given)
    else:
        origins, cases = split_cases(rows, covariates)
        filled = completions(cases, [covariate.take(origins) for covariate in covariates], rng)
        each = [complete(cases, completed, given[origins]) for completed in filled]
        means = [_pooled(imputed, origins) for imputed in zip(*each, strict=True)]
    return [replace(mean, estimate=mean.estimate.scaled(origin, unit)) for mean in means]


def _pooled(means: Sequence[Mean], origins: Ints) -> Mean:
    """One action's mean over all imputations, for the rows as they were before they were split."""
    pieces = np.bincount(origins)
    loads = np.bincount(origins, sum(mean.loads for mean in means)) / len(means)
    propensity = np.bincount(origins, sum(mean.propensity for mean in means)) / len(means) / pieces
    taken = np.bincount(origins, means[0].taken) > 0
    return Mean(Estimates.pooled([mean.estimate for mean in means]), taken, loads, propensity)


def _folds(arms: Ints, count: int, rng: np.random.Generator) -> Ints:
    """A random fold for each row, with every arm spread evenly over the folds."""
    order = np.lexsort((rng.random(len(arms)), arms))
    return np.asarray(np.argsort(order) % count)
