"""One action's mean and its error, from strata and a model of the outcome.

The estimate is the model's mean prediction, corrected in each stratum by the mean error of the
rows that show the action. With full strata the model cancels, and this is the back-door formula.
"""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from causaltourney.arrays import Array, Bools, Floats, ratio
from causaltourney.learning.doubly_robust.estimates import Estimates, Mean
from causaltourney.learning.doubly_robust.rows import Rows
from causaltourney.learning.doubly_robust.strata import Strata

_MANY_UNITS = 500
"""The units from which Student's t is as good as normal."""


@dataclass(frozen=True, eq=False)
class Model:
    """Each row's ``predicted`` success under an action.

    A model that was fitted on these very rows ``used`` a share of their freedom. It also gives each
    row's ``influence`` on any weighted sum of its predictions.
    """

    predicted: Floats
    used: float = 0.0
    influence: Callable[[Floats], Floats] | None = None


def standardise(
    rows: Rows,
    taken: Bools,
    strata: Strata,
    propensity: Floats | None = None,
    model: Model | None = None,
    trend: Floats | None = None,
) -> Mean:
    """The mean under the action that the ``taken`` rows show.

    Where the taken rows only come near the action, ``trend`` (taken rows, features) says how each
    differs from it, and what those features explain is removed. The ``propensity`` is by default
    the action's share of each stratum.
    """
    members, count = strata.members, len(strata.unsupported)
    model = model or Model(np.zeros(len(taken)))
    shares = np.bincount(members, rows.population, count)
    homes, own = members[taken], rows.weights[taken]
    seen = np.bincount(homes, own, count).astype(float)

    def within_strata(values: Array) -> Floats:
        return ratio(np.bincount(homes, own * values, count), seen, 0)

    errors = rows.success[taken] - model.predicted[taken]
    loads = even = ratio(shares, seen, 0)[homes]
    if trend is not None:
        apart = trend - np.column_stack([within_strata(part) for part in trend.T])[homes]
        inverse = np.linalg.pinv(apart.T * own @ apart, hermitian=True, rtol=1e-10)
        errors = errors - trend @ (inverse @ (own * errors @ apart))
        loads = even - apart @ (inverse @ (own * even @ trend))
    corrections = within_strata(errors)
    errors = errors - corrections[homes]
    fitted = model.predicted + corrections[members]
    rates = np.clip(ratio(np.bincount(members, rows.population * fitted, count), shares, 0), 0, 1)
    value = float(shares @ rates)

    # What the variance would be if the rows were independent, with thin strata made up for.
    total = rows.weights @ rows.targeted
    influence = rows.targeted * (fitted - value) / total
    between = float(rows.weights @ influence**2)
    squares = np.bincount(homes, own * errors**2, count) / (1 - model.used)
    spreads = _spreads(squares, seen, _usual(rows, taken, value, squares, seen))
    between = max(between - float(ratio(shares * spreads, seen, 0).sum() / total), 0)
    centre, sizes = value, seen
    if rows.binary:
        # Two successes and two failures are shared among the strata by their part in the error.
        added = 4 * ratio(ratio(shares**2, seen, 0), ratio(shares**2, seen, 0).sum(), 0)
        sizes, pull = seen + added, ratio(added, seen + added, 0)
        spreads = (1 - pull) * spreads + pull * (0.25 + (1 - pull) * (rates - 0.5) ** 2)
        centre += float(shares * pull @ (0.5 - rates))
    within = (shares**2 * spreads / np.maximum(sizes, 1))[~strata.unsupported].sum()
    plain = rows.weights @ (influence + _spread_out(even * errors, taken)) ** 2

    # The variance that the rows show, as they were sampled.
    influence[taken] += loads * errors * _leverage(rows, taken, homes, seen)
    loads = _spread_out(loads, taken)
    if model.influence:  # The model's error counts as far as the loads leave its features uneven.
        influence += model.influence(rows.population - rows.weights * loads) / rows.weights
    sketch = rows.sketch(influence)
    extra = max(within + between - plain, 0) * max(float(ratio(sketch @ sketch, plain, 1)), 1)
    student, unseen = _student(rows, loads), shares * strata.unsupported
    estimate = Estimates.of(
        np.array([value]),
        student * sketch[None],
        centre=centre,
        below=unseen @ rates,
        above=unseen @ (1 - rates),
        unsupported=unseen.sum(),
        extra=student**2 * extra,
    )
    if propensity is None:
        sizes = np.bincount(members, rows.weights * (taken | rows.targeted), count)
        propensity = ratio(seen, sizes, 0)[members]
    return Mean(estimate, taken, np.float32(loads * rows.weights), np.float32(propensity))  # type: ignore[arg-type]


def _spread_out(values: Floats, taken: Bools) -> Floats:
    """Values for all rows, with zeros in those that are not taken."""
    everywhere = np.zeros(len(taken))
    everywhere[taken] = values
    return everywhere


def _usual(rows: Rows, taken: Bools, value: float, squares: Floats, seen: Floats) -> float:
    """The variance of one row that an action's thin strata are expected to have."""
    if rows.binary:
        overall = (rows.weights @ (taken * rows.success) + 1) / (seen.sum() + 2)
        return float(np.maximum(overall * (1 - overall), value * (1 - value)))
    known = rows.weights * (rows.arms >= 0)
    variance = np.average((rows.success - np.average(rows.success, 0, known)) ** 2, 0, known)
    return float((squares.sum() + variance) / (np.maximum(seen - 1, 0).sum() + 1))


def _spreads(squares: Floats, seen: Floats, usual: float) -> Floats:
    """The variance of one row in each stratum, from its squared errors and the ``usual`` one.

    A stratum's mean uses up one row, which it borrows back from the thin strata. For an empty
    stratum, this is the variance of the model's error there.
    """
    thin = (seen > 0) & (seen <= 10)
    pooled = (squares[thin].sum() + 8 * usual) / (np.maximum(seen[thin] - 1, 0).sum() + 8)
    return np.where(seen > 0, (squares + pooled) / np.maximum(seen, 1), usual / 2)


def _leverage(rows: Rows, taken: Bools, homes: Array, seen: Floats) -> Floats | float:
    """A cluster draws its strata's means towards itself, which this undoes (Bell & McCaffrey
    2002)."""
    if rows.clusters is None:
        return 1.0
    parts = np.unique(rows.clusters[taken] * len(seen) + homes, return_inverse=True)[1]
    own = np.bincount(parts, rows.weights[taken])[parts] / seen[homes]
    return np.asarray(1 / np.sqrt(1 - np.minimum(own, 0.75)))


def _student(rows: Rows, loads: Floats) -> float:
    """How much wider than a normal interval Student's is, at the effective number of units."""
    if rows.binary and rows.clusters is None:
        return 1.0
    units = rows.by_unit(np.abs(loads))
    effective = float(ratio((rows.weights @ np.abs(loads)) ** 2, units @ units, 0))
    if rows.clusters is not None:  # Large clusters rule the variance more than the mean.
        effective = float(ratio((units @ units) ** 2, (units**4).sum(), 0))
    if effective > _MANY_UNITS:
        return 1.0
    from scipy.special import stdtrit

    return float(stdtrit(max(effective - 1, 1), 0.975)) / NormalDist().inv_cdf(0.975)
