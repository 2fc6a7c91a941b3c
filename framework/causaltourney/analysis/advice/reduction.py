"""A study shrunk to a few discrete variables, as a problem and as worlds that fit it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from causaltourney.analysis.advice.routes import Method, Route
from causaltourney.analysis.advice.study import Study
from causaltourney.arrays import Array, Floats, Ints, ratio
from causaltourney.contracts.scenario import Draw, Worlds
from causaltourney.learning.doubly_robust.covariates import Covariate
from causaltourney.learning.doubly_robust.regression import Regression
from causaltourney.model.actions import Action
from causaltourney.model.mechanisms import Table
from causaltourney.model.network import Network, Node
from causaltourney.model.variables import Setting, Variable
from causaltourney.problems.data import Data
from causaltourney.problems.knowledge import Knowledge
from causaltourney.problems.problem import Problem
from causaltourney.problems.records import Counted, Patterns

_MOST_LEVERS = 5
_MOST_BACKGROUND = 4
_MOST_CELLS = 512
_MOST_GROUPS = 8
_MOST_ROWS = 10**6
_PLAYABLE = (Method.ADJUSTMENT, Method.EXPERIMENT, Method.RANDOMIZED)


@dataclass(frozen=True, eq=False)
class ReducedStudy:
    """Variables in causal order, the last being whether the target was reached.

    ``counts`` has axes (1 + actions, *variables): the observed rows, then each action's experiment.
    """

    variables: tuple[Variable, ...]
    actions: tuple[Action, ...]
    counts: Ints

    @property
    def target(self) -> Setting:
        """The state to bring about."""
        return Setting(self.variables[-1].name, 1)

    def problem(self, seed: int) -> Problem:
        """The user's own rows, as a strategy sees them: a batch of one."""
        counts = self.counts
        if counts.sum() > _MOST_ROWS:
            counts = np.round(counts * (_MOST_ROWS / counts.sum())).astype(np.int64)
        seeds = np.array([seed], np.uint64)
        data = Data(self.variables, [Counted(counts[:1], seeds)])
        if counts[1:].any():
            taken, *states = np.nonzero(counts[1:])
            columns = np.array(states, np.uint8)[None]
            rows = Patterns.of(columns, counts[1:][counts[1:] > 0][None], taken[None])
            data = data.extended(rows, self.actions)
        order = Knowledge.from_ranks(data.names, self.target.variable, np.arange(len(data.names)))
        return Problem(data, self.target, self.actions, order, seeds=seeds)

    def worlds(self, draw: Draw) -> Worlds:
        """Draws from the posterior of a network in which each variable depends on all before it."""
        observed, tried = self.counts[0], self.counts[1:].sum(axis=0)
        nodes: list[Node] = []
        for axis, variable in enumerate(self.variables):
            counts = observed.sum(axis=tuple(range(axis + 1, observed.ndim)))
            if variable is self.variables[-1]:
                counts = np.where(tried.any(axis=-1, keepdims=True), tried, counts)
            masses = draw.rng.standard_gamma(counts + _prior(counts), (draw.size, *counts.shape))
            table = Table(ratio(masses, masses.sum(axis=-1, keepdims=True), 1 / variable.size))
            nodes.append(Node(variable.name, table, tuple(n.name for n in nodes), variable.states))
        return Worlds(Network(nodes, check=False), self.target, self.actions, "order")


def reduce_study(
    study: Study, routes: Sequence[Route], order: Sequence[str]
) -> ReducedStudy | None:
    """Keep the first routes' levers and what they adjust for, as far as there is room.

    ``order`` is a causal order of all those columns. None means that there is no faithful way.
    """
    goal, everyone = study.outcome.goal, study.rows(None)
    plain = everyone.targeted.all() and everyone.clusters is None and study.design.weights is None
    dosed = any(lever.variable.numeric for lever in study.levers.values())
    if (
        routes[0].method is Method.FORMULA
        or dosed
        or goal.has_costs
        or not (plain and everyone.binary)
    ):
        return None
    routes = [route for route in routes if route.method in _PLAYABLE]
    if any(route.method is Method.EXPERIMENT for route in routes):
        # Worlds without hidden causes can match the experiments on only one lever.
        routes = [route for route in routes if route.lever == routes[0].lever]
    levers = _levers(study, routes)
    routes = [route for route in routes if route.lever in levers]
    if sum(len(route.actions) for route in routes) < 2:
        return None
    adjusted = list(dict.fromkeys(n for r in routes for n in r.columns if n not in levers))
    room = _MOST_CELLS // math.prod(study.table[name].distinct for name in levers)
    states = _background(study, routes[0], adjusted, room)
    labels = {name: _numbered(groups) for name, groups in states.items()}
    for name in levers:
        states[name], labels[name] = study.table[name].codes, study.table[name].labels
    names = sorted(states, key=lambda name: order.index(name) if name in order else -1)
    variables = [Variable(name, labels[name]) for name in names]

    rows, actions = study.rows(None), list[Action]()
    regime = np.where(study.under(None) & (rows.arms == 0), 0, -1)
    for route in routes:
        for state in (action.state for action in route.actions):
            actions.append(Action.do(variables[names.index(route.lever)], state))
            if route.method is Method.EXPERIMENT:
                taken = study.rows(route.lever).arms == state
                regime[taken & study.under(route.lever)] = len(actions)
    kept = (regime >= 0) & study.complete(levers)
    if not kept.any():
        return None
    shape = (1 + len(actions), *(variable.size for variable in variables), 2)
    places = (regime, *(states[name] for name in names), rows.success > 0)
    cells = np.ravel_multi_index([place[kept] for place in places], shape)
    counts = np.bincount(cells, study.counts[kept], math.prod(shape)).astype(np.int64)
    return ReducedStudy((*variables, Variable(study.target)), tuple(actions), counts.reshape(shape))


def _levers(study: Study, routes: Sequence[Route]) -> list[str]:
    """As many of the first levers as leave room for what they are adjusted for."""
    levers: list[str] = []
    for route in routes:
        more = list(dict.fromkeys([*levers, route.lever]))
        cells = math.prod(study.table[name].distinct for name in more)
        if len(more) <= _MOST_LEVERS and cells <= _MOST_CELLS // 8:
            levers = more
    return levers


def _background(study: Study, route: Route, names: list[str], room: int) -> dict[str, Array]:
    """Each row's group in some columns, with at most ``room`` combinations of groups.

    Where the columns are too many, two scores stand for them: how likely they make the first
    action, and how likely the target.
    """
    covariates = sorted(map(study.covariate, names), key=lambda c: (c.size, c.name))
    needed = math.prod(min(covariate.size - 1, 4) for covariate in covariates)
    if len(names) > _MOST_BACKGROUND or needed > room or any(c.crowded for c in covariates):
        rows = study.rows(route.lever)
        regression, everyone = Regression(covariates, rows), np.ones(len(rows.arms), dtype=bool)
        scores = {
            "(leaning to the action)": regression.score(
                rows.arms == route.actions[0].state, everyone
            ),
            "(leaning to the target)": regression.outcome(everyone).score,
        }
        covariates = [Covariate.of_numbers(n, score, rows.weights) for n, score in scores.items()]
    states = {}
    for left, covariate in zip(range(len(covariates), 0, -1), covariates, strict=True):
        groups = covariate.coarse(min(int(room ** (1 / left) + 1e-9), _MOST_GROUPS))
        states[covariate.name] = groups.astype(np.int8)[covariate.bins]
        room //= int(groups.max()) + 1
    return states


def _numbered(groups: Array) -> tuple[str, ...]:
    return tuple(map(str, range(max(int(groups.max()) + 1, 2))))


def _prior(counts: Ints) -> Floats:
    """Two cases' worth of the variable's overall distribution."""
    overall = counts.reshape(-1, counts.shape[-1]).sum(axis=0) + 1
    return np.asarray(2 * overall / overall.sum())
