"""One trial's rows, completed, in the variables that can matter to the goal."""

from collections import deque
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from causaltourney import Problem
from causaltourney.arrays import Bools, Floats, Ints, ratio
from causaltourney.model.graphs import reachable
from causaltourney.model.variables import Variable
from causaltourney.problems.moments import Scatter
from causaltourney.problems.records import OBSERVED

_MOST_MOVABLE = 30
_MOST_UNMOVED = 70
_FEW_LEVERS = 10
_FEWEST_OBSERVED = 5
_WARM_UP = 6
_IMPUTATIONS, _FEWEST_IMPUTATIONS = 16, 3
_IMPUTED_VALUES = 2**23
"""The values in all copies of the incomplete rows, past which there are fewer copies."""
_MOST_ROWS = 2**15
"""The rows that a sweep of imputation fits on, and that it redraws at a time."""
_HALF_WAVES = np.arange(2, 6)[:, None]


@dataclass(frozen=True, eq=False)
class Sample:
    """``values``, with axes (variables, rows), and which of them are ``imputed`` and ``natural``.

    A natural value came from the variable's own mechanism. The ``usual`` rows show the world left
    alone: the observed ones, unless those are very few. ``axes`` are the variables' positions
    in the problem.
    """

    variables: tuple[Variable, ...]
    axes: Ints
    values: Floats
    imputed: Bools
    natural: Bools
    weights: Floats
    usual: Bools

    @cached_property
    def positions(self) -> dict[str, int]:
        """Each variable's position, by its name."""
        return {variable.name: at for at, variable in enumerate(self.variables)}


def sample_of(problem: Problem, effort: float, rng: np.random.Generator) -> Sample | None:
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
    if len(axes) > _MOST_MOVABLE:
        among, levers = np.ix_(axes, axes), is_lever(problem)[axes]
        unmoved = ~(levers | reachable(knowledge.possible[among])[levers].any(axis=0))
        anchors = goal[axes] | levers & (levers.sum() <= _FEW_LEVERS)
        near = _nearest(values, anchors, _MOST_MOVABLE + min(int(unmoved.sum()), _MOST_UNMOVED))
        kept &= near | reachable(knowledge.required[among])[:, near].any(axis=1)
    axes, observed = axes[kept], taken == OBSERVED
    sample = Sample(
        tuple(data.variables[axis] for axis in axes),
        axes,
        values[kept],
        np.isnan(values[kept]),
        data.natural().T[axes][:, taken],
        rows.weights[0, recorded].astype(float),
        observed | (rows.weights[0, recorded] @ observed < _FEWEST_OBSERVED),
    )
    return _imputed(sample, effort, rng) if sample.imputed.any() else sample


def is_lever(problem: Problem) -> Bools:
    """Whether an action sets each variable."""
    return np.isin(problem.data.names, [s.variable for a in problem.actions for s in a.settings])


def _nearest(values: Floats, anchors: Bools, count: int) -> Bools:
    """The anchors, and the variables with the strongest chains of correlations to them."""
    known = ~np.isnan(values)
    means = ratio(np.nansum(values, axis=1), known.sum(axis=1), 0)
    deviations = np.where(known, values - means[:, None], 0)
    units = ratio(deviations, np.linalg.norm(deviations, axis=1, keepdims=True), 0)
    links, strength, chosen = np.abs(units @ units.T), anchors * 1.0, np.zeros_like(anchors)
    for _ in range(max(count, int(anchors.sum()))):
        nearest = np.where(chosen, -1, strength + anchors).argmax()
        chosen[nearest] = True
        strength = np.maximum(strength, strength[nearest] * links[nearest])
    return chosen


def _imputed(sample: Sample, effort: float, rng: np.random.Generator) -> Sample:
    """Each incomplete row several times over, with gaps drawn by chained linear regressions.

    Drawn values are no evidence, so all rows weigh as much less as pairs of values are missing.
    """
    missing, values = sample.imputed, sample.values.copy()
    for column, gaps in zip(values, missing, strict=True):
        column[gaps] = rng.choice(column[~gaps], gaps.sum())
    incomplete, waves = missing.any(axis=0), _recorded_waves(sample)
    count = min(round(_IMPUTATIONS * effort), _IMPUTED_VALUES // missing[:, incomplete].size)
    count = max(count, _FEWEST_IMPUTATIONS)
    copies: deque[Floats] = deque(maxlen=count)
    for _ in range(_WARM_UP + count):
        _redraw(sample, values, waves, rng)
        copies.append(values[:, incomplete])
    whole = np.flatnonzero(~incomplete)
    rows = np.concatenate([whole, np.tile(np.flatnonzero(incomplete), count)])
    weights = sample.weights / np.where(incomplete, count, 1) * (1 - missing.mean()) ** 2
    return replace(
        sample,
        values=np.hstack([values[:, whole], *copies]),
        imputed=missing[:, rows],
        natural=sample.natural[:, rows],
        weights=weights[rows],
        usual=sample.usual[rows],
    )


def _recorded_waves(sample: Sample) -> dict[int, Floats]:
    """Cosines of each numeric variable where it is recorded.

    Without them, drawn values would take up part of each curve and so flatten it.
    """
    waves = {}
    for at, (column, known) in enumerate(zip(sample.values, ~sample.imputed, strict=True)):
        if sample.variables[at].numeric:
            angles = np.interp(
                column[known], np.quantile(column[known], [0.005, 0.995]), [0, np.pi]
            )
            own, line = np.cos(_HALF_WAVES * angles), np.vander(angles, 2)
            waves[at] = np.zeros((len(own), len(column)))
            waves[at][:, known] = own - (line @ np.linalg.lstsq(line, own.T)[0]).T
    return waves


def _redraw(
    sample: Sample, values: Floats, waves: dict[int, Floats], rng: np.random.Generator
) -> None:
    """One sweep: draw each variable's gaps from its regression on all the others."""
    states, total = np.array([variable.size for variable in sample.variables]), values.shape[1]
    owners = np.repeat(np.arange(len(states)), np.where(states, states, 1 + len(_HALF_WAVES)))

    def coded(at: int, rows: Ints) -> Floats:
        if states[at]:
            return np.asarray((values[at, rows] == np.arange(states[at])[:, None]) * 1.0)
        return np.vstack([values[at, rows], waves[at][:, rows]])

    def all_coded(rows: Ints) -> Floats:
        return np.vstack([coded(at, rows) for at in range(len(states))])

    fitted = rng.choice(total, _MOST_ROWS, False) if total > _MOST_ROWS else np.arange(total)
    scatter = Scatter.of(all_coded(fitted)[None], sample.weights[None, fitted])
    count, mean, products = (part[0] for part in scatter)
    mean, units = mean[:, None], np.sqrt(products.diagonal() / count)[:, None]
    units[units == 0] = 1
    # The more waves there are, the harder each is shrunk, so that together they cannot fit chance.
    is_wave = (states[owners] == 0) & (np.diff(owners, prepend=-1) == 0)
    precision = np.linalg.inv(products / units / units.T + np.diag(1 + is_wave.sum() * is_wave))
    incomplete = np.flatnonzero(sample.imputed.any(axis=0))
    for rows in np.array_split(incomplete, len(incomplete) // _MOST_ROWS + 1):
        columns, missing = (all_coded(rows) - mean) / units, sample.imputed[:, rows]
        for at in np.flatnonzero(missing.any(axis=1)).tolist():
            own, gaps = owners == at, np.flatnonzero(missing[at])
            spread = np.linalg.inv(precision[own][:, own])
            expected = -spread @ (precision[own] * ~own) @ columns[:, gaps]
            expected = mean[own] + units[own] * expected
            if states[at]:
                bounds = np.maximum(expected, 0).cumsum(axis=0)
                drawn = (bounds < rng.random(len(gaps)) * bounds[-1]).sum(axis=0)
            else:
                variance = spread[0, 0] * products[own, own][0] / count**2
                drawn = rng.normal(expected[0], np.sqrt(variance))
            values[at, rows[gaps]] = drawn
            columns[np.ix_(own, gaps)] = (coded(at, rows[gaps]) - mean[own]) / units[own]
