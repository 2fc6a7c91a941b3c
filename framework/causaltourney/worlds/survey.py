"""Worlds when nothing is done: the goal's mean, seeing, and the levers' correlation."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from causaltourney.arrays import Array, Floats, Ints, ratio
from causaltourney.model.utility import Utility
from causaltourney.model.variables import Setting, Variable

_MOST_LEVERS = 20
_ROWS = 2**11
_ROWS_OF_ONE_WORLD = 2**14
_FEWEST_SEEN = 30
_BANDWIDTH = 0.2
"""In standard deviations of the lever."""
_VALUES_TOGETHER = 2**21
_CONSTANT = 1e-12
"""A state that is rarer than this never occurs."""


class Survey(NamedTuple):
    """Numbers with a leading axis (worlds or 1), which are NaN where they are not defined.

    ``natural`` is the expected utility, ``seen`` (worlds or 1, settings) the same given each
    setting, and ``correlation`` the mean over pairs of levers.
    """

    natural: Floats
    seen: Floats
    correlation: Floats


def spread_out(levers: Sequence[Variable]) -> list[Variable]:
    """The levers whose pairs are measured: all of a few, or some from all over the list."""
    places = np.linspace(0, len(levers) - 1, min(len(levers), _MOST_LEVERS))
    return [levers[round(place)] for place in places]


def mean_correlation(levers: Sequence[Variable], means: Floats, covariance: Floats) -> Floats:
    """Cramér's V, averaged over pairs. That is |r| for numbers and for two states.

    A numeric lever has one column, and a discrete one an indicator for each state. ``means`` has
    axes (worlds, columns), and ``covariance`` (worlds, columns, columns). A constant lever has 0.
    """
    if len(levers) < 2:
        return np.full(1, np.nan)
    owners = np.repeat(np.eye(len(levers)), [1 if v.numeric else v.size for v in levers], axis=0)
    numeric = np.array([lever.numeric for lever in levers])
    is_number = owners @ numeric > 0
    scales = np.where(is_number, covariance.diagonal(axis1=1, axis2=2), means)
    varies = scales > np.where(is_number, (_CONSTANT * means) ** 2, _CONSTANT)
    weights = ratio(np.ones(1), scales * varies, 0)[:, :, None] * owners
    squares = weights.swapaxes(1, 2) @ covariance**2 @ weights
    freedom = varies @ owners - ~numeric
    first, second = np.triu_indices(len(levers), 1)
    squares = ratio(squares[:, first, second], np.minimum(freedom[:, first], freedom[:, second]), 0)
    return np.asarray(np.sqrt(squares.clip(0, 1)).mean(axis=1))


def from_rows(
    draw: Callable[[Ints, int], Mapping[str, Array]],
    worlds: int,
    utility: Utility,
    settings: Sequence[Setting],
    levers: Sequence[Variable],
) -> Survey:
    """Estimates from ``draw(worlds, count)``. A setting that few rows show is not seen."""
    count = _ROWS if worlds > 1 else _ROWS_OF_ONE_WORLD
    width = 1 + len(settings) + sum(max(lever.size, 1) for lever in levers)
    step = max(1, _VALUES_TOGETHER // (count * width))
    some = (np.arange(start, min(start + step, worlds)) for start in range(0, worlds, step))
    parts = [_of_rows(draw(at, count), utility, settings, levers) for at in some]
    return Survey(*map(np.concatenate, zip(*parts, strict=True)))


def _of_rows(
    rows: Mapping[str, Array],
    utility: Utility,
    settings: Sequence[Setting],
    levers: Sequence[Variable],
) -> Survey:
    shape = np.shape(next(iter(rows.values())))
    utilities = np.broadcast_to(utility(lambda name: np.asarray(rows[name], float)), shape)
    seen, correlation = np.full((len(utilities), len(settings)), np.nan), np.full(1, np.nan)
    for position, setting in enumerate(settings):
        seen[:, position] = _seen(utilities, rows[setting.variable], setting)
    if levers:
        columns = np.concatenate([_columns(v, rows[v.name]) for v in levers], axis=1, dtype=float)
        means = columns.mean(axis=2)
        columns -= means[:, :, None]
        covariance = columns @ columns.swapaxes(1, 2) / columns.shape[2]
        correlation = mean_correlation(levers, means, covariance)
    return Survey(utilities.mean(axis=1), seen, np.broadcast_to(correlation, len(utilities)))


def _seen(utilities: Floats, values: Array, setting: Setting) -> Floats:
    """The mean in the rows that show a state. At a dose, by local linear regression."""
    if setting.dose is None:
        weights = values == setting.state
        support = weights.sum(axis=1)
    else:
        offsets = ratio(values - setting.dose, _BANDWIDTH * values.std(axis=1, keepdims=True))
        near = np.exp(-(offsets**2) / 2)
        support, first, second = ((near * offsets**k).sum(axis=1) for k in range(3))
        weights = near * (second[:, None] - first[:, None] * offsets)
    means = ratio((utilities * weights).sum(axis=1), weights.sum(axis=1))
    return np.where(support >= _FEWEST_SEEN, means, np.nan)


def _columns(lever: Variable, values: Array) -> Array:
    """From (worlds, rows) to (worlds, columns, rows)."""
    return values[:, None] if lever.numeric else values[:, None] == np.arange(lever.size)[:, None]
