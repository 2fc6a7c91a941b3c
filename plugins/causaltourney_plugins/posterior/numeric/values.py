"""The posterior mean and variance of each action's expected utility, by the equations."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from causaltourney import Problem
from causaltourney.arrays import Bools, Floats
from causaltourney.learning.linear_model import LinearModel
from causaltourney.model.actions import Action
from causaltourney.model.graphs import reachable
from causaltourney.model.linear import total_effects
from causaltourney.model.utility import Utility
from causaltourney.model.variables import Setting
from causaltourney.problems.moments import Scatter

from .basis import Basis
from .equations import DrawnEquation, draw_equation
from .families import weigh_families
from .sample import sample_of
from .shocks import draw_straight_or_curved
from .simulation import utility_changes

_GRAPHS = 128
_SIMULATED_ROWS = 2**15
"""The rows that are simulated for all interventions together, unless the data have more."""
_FEWEST_ROWS, _MOST_ROWS = 16, 256
"""The bounds on the rows for each draw and intervention."""
_CHUNK_VALUES = 2**22


class Belief(NamedTuple):
    """The ``mean`` and ``variance`` of expected utilities before costs: (trials, actions)."""

    mean: Floats
    variance: Floats


def model_values(
    problem: Problem, effort: float, generators: Sequence[np.random.Generator]
) -> Belief:
    """The belief in each trial of a batch. It is NaN where no row shows the goal."""
    found = np.full((2, problem.trials, len(problem.actions)), np.nan)
    graphs = max(math.ceil(_GRAPHS * effort), 8)
    for index, rng in enumerate(generators):
        trial = problem.trial(index)
        if sample := sample_of(trial, effort, rng):
            found[:, index] = _values(trial, Basis(sample, trial.actions), graphs, rng)
    return Belief(*found)


def _values(
    problem: Problem, basis: Basis, graphs: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    utility, positions = problem.goal.utility, basis.sample.positions
    goal = [positions[name] for name in utility.variables]
    equations, edges = _draw_models(problem, basis, goal, graphs, rng)
    matters = {name for name, at in positions.items() if at in goal or edges[:, at].any()}
    interventions, chances = _lotteries(problem.actions, matters)
    terms = np.unique([term for one in equations for term in basis.terms[one.columns]])
    if (
        (terms < basis.size).all()
        and not basis.states[[*goal, *(one.child for one in equations)]].any()
        and all(len(term.factors) == 1 for term in utility.terms)
    ):
        model = _linear_model(basis, equations, len(edges), rng)
        values = model.values(utility, [Action("", held) for held in interventions]) @ chances
        return values.mean(axis=0), values.var(axis=0)
    return _simulated(basis, equations, edges, utility, interventions, chances, rng)


def _draw_models(
    problem: Problem, basis: Basis, goal: list[int], graphs: int, rng: np.random.Generator
) -> tuple[list[DrawnEquation], Bools]:
    """The equations and the edges (draws, parent, child) that lead to the goal."""
    families, size = weigh_families(problem, basis), basis.size
    drawn = draw_straight_or_curved(basis, families, graphs, rng)
    edges = np.zeros((graphs, size, size), bool)
    for family, sets in zip(families, drawn, strict=True):
        edges[:, :, family.candidates.child] = family.parents[sets]
    leads = np.asarray((reachable(edges) | np.eye(size, dtype=bool))[:, :, goal].any(axis=2))
    edges &= leads[:, None]
    equations = [
        draw_equation(basis, family.candidates, family.members[sets] & leads[:, child, None], rng)
        for family, sets in zip(families, drawn, strict=True)
        if edges[:, :, child := family.candidates.child].any()
    ]
    return equations, np.tile(edges, (2, 1, 1))


def _lotteries(
    actions: Sequence[Action], matters: set[str]
) -> tuple[list[tuple[Setting, ...]], Floats]:
    """The perfect interventions on what matters, and their chances: (interventions, actions)."""
    chances: dict[tuple[Setting, ...], Floats] = {}
    for index, action in enumerate(actions):
        for chance, settings in action.mixture():
            held = tuple(setting for setting in settings if setting.variable in matters)
            chances.setdefault(held, np.zeros(len(actions)))[index] += chance
    return list(chances), np.array(list(chances.values()))


def _linear_model(
    basis: Basis, equations: Sequence[DrawnEquation], draws: int, rng: np.random.Generator
) -> LinearModel:
    sample, size = basis.sample, basis.size
    weights = np.zeros((draws, size, size))
    for one in equations:
        weights[:, one.columns, one.child] = one.coefficients[:, 0] * basis.scale[one.columns]
    usual = Scatter.of(sample.values[None], (sample.weights * sample.usual)[None])
    covariance = usual.products[0] / usual.rows[0]
    spreads, axes = np.linalg.eigh(covariance * basis.scale * basis.scale[:, None])
    root = (axes * np.sqrt(np.maximum(spreads, 0) / usual.rows[0])).T * basis.sd
    errors = rng.standard_normal((draws // 2, size)) @ root
    return LinearModel(
        {name: [at] for name, at in sample.positions.items()},
        usual.mean + np.vstack([errors, -errors]),
        total_effects(weights),
        lambda: np.broadcast_to(covariance, weights.shape),
    )


def _simulated(
    basis: Basis,
    equations: Sequence[DrawnEquation],
    edges: Bools,
    utility: Utility,
    interventions: Sequence[tuple[Setting, ...]],
    chances: Floats,
    rng: np.random.Generator,
) -> tuple[Floats, Floats]:
    """For the mean, the draws share out the rows. For the variance, all get the same ones."""
    sample, draws = basis.sample, len(edges)
    doses = np.full((len(interventions), basis.size), np.nan)
    for row, settings in zip(doses, interventions, strict=True):
        row[[sample.positions[one.variable] for one in settings]] = [s.value for s in settings]
    weights = sample.weights * sample.usual
    utilities = utility(lambda name: sample.values[sample.positions[name]])
    count = max(_SIMULATED_ROWS // len(doses), 3 * int(sample.usual.sum())) // (2 * _GRAPHS)
    count = min(max(count, _FEWEST_ROWS), _MOST_ROWS)
    bounds = weights.cumsum()
    marks = (rng.permutation(draws * count) + rng.random()) * bounds[-1] / (draws * count)
    shared_out = np.searchsorted(bounds, marks).reshape(draws, count)
    rows = np.hstack([shared_out, np.tile(shared_out[0], (draws, 1))])
    lots = rng.random((basis.size, draws, 2 * count))
    lots[:, :, count:] = lots[:, :1, count:]
    step, parts = max(_CHUNK_VALUES // lots.size, 1), []
    for start in range(0, len(doses), step):
        some = doses[start : start + step]
        changes = utility_changes(basis, equations, edges, utility, some, rows, lots)
        spread = (changes[..., :count] + utilities[shared_out][:, None]).var(axis=(0, 2))
        parts.append((changes[..., :count].mean(axis=(0, 2)), changes[..., count:].mean(2), spread))
    gains, drawn, spread = (np.hstack(part) @ chances for part in zip(*parts, strict=True))
    return np.average(utilities, weights=weights) + gains, drawn.var(axis=0) + spread / bounds[-1]
