"""Maximum likelihood for many units at once."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from causaltourney.analysis.people.models import Model
from causaltourney.analysis.people.tallies import Tally
from causaltourney.arrays import Floats, Ints

_LINE = 64
"""The steps in which one parameter is first tried."""
_FINEST = 1024
"""It is then refined to so many steps, at which units share the strategy's scores."""
_TIE = 1e-9


@dataclass(frozen=True, eq=False)
class Estimates:
    """Each unit's point (units, sides) and its response's values (units, values)."""

    model: Model
    points: Floats
    values: Floats

    def take(self, units: Ints) -> Estimates:
        """Some of the units."""
        return Estimates(self.model, self.points[units], self.values[units])

    def log_likelihood(self, tally: Tally) -> Floats:
        """Of each unit's answers in a tally, at that unit's estimates."""
        found, response = np.empty(len(tally)), self.model.response
        for evidence, units in sharing(self.model, self.points):
            found[units] = response.log_likelihood(evidence, self.values[units], tally.take(units))
        return found


def estimate(model: Model, tally: Tally) -> Estimates:
    """Try a grid that all units share, and refine each unit's best point with scipy.

    At every point the response's parameters are at their best, so only the strategy's are searched.
    """
    points = np.empty((len(tally), 0))
    if model.sides:
        grid = grid_points(model)
        found = np.array([model.response.best(model.evidence(point), tally)[0] for point in grid])
        # Where the likelihood is flat, the middle of the plateau is the fairest estimate.
        tied = (found >= found.max(axis=0) - _TIE).cumsum(axis=0)
        points = grid[(2 * tied >= tied[-1]).argmax(axis=0)]
        refine = _refine_line if len(model.sides) == 1 else _refine_each
        refined = refine(model, tally, points)
        better = _best(model, refined, tally)[0] > found.max(axis=0) + _TIE
        points = np.where(better[:, None], refined, points)
    return Estimates(model, points, _best(model, points, tally)[1])


def grid_points(model: Model) -> Floats:
    """Points that fill the cube evenly, and the defaults, with axes (points, sides)."""
    if len(model.sides) == 1:
        return np.union1d(np.linspace(0, 1, _LINE + 1), model.start)[:, None]
    from scipy.stats.qmc import Sobol

    spread = Sobol(len(model.sides), rng=0).random_base2(min(5 + len(model.sides), 10))
    return np.vstack([model.start, spread])


def sharing(model: Model, points: Floats) -> Iterator[tuple[Floats, Ints]]:
    """The evidence at each distinct setting, with the positions of the points that have it."""
    groups: dict[tuple[float, ...], list[int]] = {}
    for position, point in enumerate(points.tolist()):
        groups.setdefault(model.settings(point), []).append(position)
    for settings, positions in groups.items():
        yield model.at(settings), np.array(positions)


def _best(model: Model, points: Floats, tally: Tally) -> tuple[Floats, Floats]:
    parts = [(at, *model.response.best(one, tally.take(at))) for one, at in sharing(model, points)]
    units, found, values = map(np.concatenate, zip(*parts, strict=True))
    return found[units.argsort()], values[units.argsort()]


def _refine_line(model: Model, tally: Tally, points: Floats) -> Floats:
    from scipy.optimize.elementwise import find_minimum

    def placed(x: Floats) -> Floats:
        """Mirrored at both bounds, so that a bound can be the middle of a bracket."""
        return np.asarray(np.round((1 - np.abs(1 - np.abs(x))) * _FINEST) / _FINEST)[:, None]

    def loss(x: Floats, units: Floats) -> Floats:
        return -_best(model, placed(x), tally.take(units.astype(np.int64)))[0]

    start, units = points[:, 0], np.arange(len(tally), dtype=float)
    bracket = (start - 1 / _LINE, start, start + 1 / _LINE)
    limits = {"xatol": 0.5 / _FINEST, "xrtol": 0, "fatol": 1e-4, "frtol": 0}
    found = find_minimum(loss, bracket, args=(units,), tolerances=limits, maxiter=20)
    return placed(np.where(np.isfinite(found.x), found.x, start))


def _refine_each(model: Model, tally: Tally, points: Floats) -> Floats:
    from scipy.optimize import minimize

    def loss(point: Floats, own: Tally) -> float:
        return -float(model.response.best(model.evidence(point), own)[0][0])

    search = {"bounds": [(0, 1)] * len(model.sides), "options": {"eps": 1e-6, "ftol": 1e-4}}
    owns = map(tally.take, np.arange(len(tally))[:, None])
    refined = (minimize(loss, *pair, "SLSQP", **search) for pair in zip(points, owns, strict=True))
    return np.array([found.x for found in refined])
