"""One trial's rows, completed, in the variables that can matter to the goal."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from causaltourney import Problem
from causaltourney.arrays import Bools, Floats, Ints, ratio
from causaltourney.model.graphs import reachable
from causaltourney.model.variables import Variable
from causaltourney.problems.moments import Scatter
from causaltourney.problems.records import OBSERVED

_MOST_VARIABLES = 30
_FEWEST_OBSERVED = 5
_WARM_UP = 6
_IMPUTATIONS = 10


@dataclass(frozen=True, eq=False)
class Sample:
    """``values`` and ``natural``, where a variable kept its mechanism, are (variables, rows).

    The ``usual`` rows show the world left alone: the observed ones, unless those are very few.
    ``axes`` are the variables' positions in the problem.
    """

    variables: tuple[Variable, ...]
    axes: Ints
    values: Floats
    natural: Bools
    weights: Floats
    usual: Bools

    @cached_property
    def positions(self) -> dict[str, int]:
        """Each variable's position, by its name."""
        return {variable.name: at for at, variable in enumerate(self.variables)}


def sample_of(problem: Problem, rng: np.random.Generator) -> Sample | None:
    """The sample of a problem of one trial, or None if no row shows the goal."""
    data, knowledge = problem.data, problem.knowledge
    goal = np.isin(data.names, problem.goal.variables)
    axes = np.flatnonzero(knowledge.causes | goal)
    rows = data.measurements(*(data.names[axis] for axis in axes))
    recorded = rows.weights[0] > 0
    values, taken = rows.columns[0][:, recorded], rows.taken[0, recorded]
    kept = ~np.isnan(values).all(axis=1)
    if not kept[goal[axes]].all():
        return None
    if kept.sum() > _MOST_VARIABLES:
        kept &= _nearest(values, goal[axes], knowledge.required[np.ix_(axes, axes)])
    axes, observed = axes[kept], taken == OBSERVED
    sample = Sample(
        tuple(data.variables[axis] for axis in axes),
        axes,
        values[kept],
        data.natural().T[axes][:, taken],
        rows.weights[0, recorded].astype(float),
        observed | (rows.weights[0, recorded] @ observed < _FEWEST_OBSERVED),
    )
    return _imputed(sample, rng) if np.isnan(sample.values).any() else sample


def _nearest(values: Floats, goal: Bools, required: Bools) -> Bools:
    """The variables with the strongest chains of correlations to the goal, and known ancestors."""
    known = ~np.isnan(values)
    means = ratio(np.nansum(values, axis=1), known.sum(axis=1), 0)
    deviations = np.where(known, values - means[:, None], 0)
    units = ratio(deviations, np.linalg.norm(deviations, axis=1, keepdims=True), 0)
    links, strength, chosen = np.abs(units @ units.T), goal * 1.0, np.zeros_like(goal)
    for _ in range(max(_MOST_VARIABLES, goal.sum())):
        nearest = np.where(chosen, -1, strength + goal).argmax()
        chosen[nearest] = True
        strength = np.maximum(strength, strength[nearest] * links[nearest])
    return np.asarray(chosen | reachable(required)[:, chosen].any(axis=1))


def _imputed(sample: Sample, rng: np.random.Generator) -> Sample:
    """Each incomplete row several times over, with gaps drawn by chained linear regressions.

    Drawn values are no evidence, so all rows weigh as much less as pairs of values are missing.
    """
    missing, values = np.isnan(sample.values), sample.values.copy()
    for column, gaps in zip(values, missing, strict=True):
        column[gaps] = rng.choice(column[~gaps], gaps.sum())
    incomplete, copies = missing.any(axis=0), []
    for _ in range(_WARM_UP + _IMPUTATIONS):
        _redraw(sample, values, missing, rng)
        copies.append(values[:, incomplete])
    whole = np.flatnonzero(~incomplete)
    rows = np.concatenate([whole, np.tile(np.flatnonzero(incomplete), _IMPUTATIONS)])
    weights = sample.weights / np.where(incomplete, _IMPUTATIONS, 1) * (1 - missing.mean()) ** 2
    return replace(
        sample,
        values=np.hstack([values[:, whole], *copies[_WARM_UP:]]),
        natural=sample.natural[:, rows],
        weights=weights[rows],
        usual=sample.usual[rows],
    )


def _redraw(sample: Sample, values: Floats, missing: Bools, rng: np.random.Generator) -> None:
    """One sweep: draw each variable's gaps from its regression on all the others."""

    def coded(at: int, column: Floats) -> Floats:
        size = sample.variables[at].size
        return (column == np.arange(size)[:, None]) * 1.0 if size else column[None]

    parts = [coded(at, column) for at, column in enumerate(values)]
    owners, columns = np.repeat(np.arange(len(parts)), list(map(len, parts))), np.vstack(parts)
    rows, mean, products = (part[0] for part in Scatter.of(columns[None], sample.weights[None]))
    units = np.sqrt(products.diagonal() / rows)[:, None]
    units[units == 0] = 1
    precision = np.linalg.inv(products / units / units.T + np.eye(len(units))) * rows
    columns = (columns - mean[:, None]) / units
    for at in np.flatnonzero(missing.any(axis=1)):
        own, gaps = owners == at, missing[at]
        spread = np.linalg.inv(precision[own][:, own])
        expected = -spread @ precision[own][:, ~own] @ columns[:, gaps][~own]
        expected = mean[own, None] + units[own] * expected
        if sample.variables[at].numeric:
            deviation = np.sqrt(spread[0, 0] * products[own, own] / rows)
            values[at, gaps] = rng.normal(expected[0], deviation)
        else:
            bounds = np.maximum(expected, 0).cumsum(axis=0)
            values[at, gaps] = (bounds < rng.random(gaps.sum()) * bounds[-1]).sum(axis=0)
        columns[own] = (coded(at, values[at]) - mean[own, None]) / units[own]
