"""Spending a budget of experiments on a whole batch of trials.

Chance comes from each trial's own seed, so a trial's numbers do not depend on its batch. Calls
with the same ``turn`` repeat their draws.
"""

from typing import Protocol

import numpy as np

from causaltourney.arrays import Bools, Floats, Ints, Seeds
from causaltourney.model.variables import Setting
from causaltourney.problems.data import Data


class Experimenter(Protocol):
    """The part of a batched ``Problem`` that experiments need."""

    @property
    def target(self) -> Setting: ...
    @property
    def seeds(self) -> Seeds: ...
    def experiment(self, action: Ints, rows: int | Ints = 1) -> Data: ...


def successes(problem: Experimenter, action: Ints, rows: int | Ints = 1) -> Ints:
    """Take each trial's action, and count the new rows that show the target: axes (trials)."""
    target = problem.target
    return problem.experiment(action, rows).counts(target.variable)[:, target.state]


def spend(problem: Experimenter, plan: Ints) -> Ints:
    """Take each action ``plan`` times, and count the successes. Both are (trials, actions)."""
    trials, hits = np.arange(len(plan)), np.zeros_like(plan)
    # Trials may favour different actions, so each call serves every trial's next largest order.
    for action in np.argsort(-plan, axis=1, kind="stable").T:
        if not (rows := plan[trials, action]).any():
            break
        hits[trials, action] = successes(problem, action, rows)
    return hits


def even_plan(problem: Experimenter, rows: int | Ints, among: Bools, turn: int = 0) -> Ints:
    """Each trial's ``rows``, shared by the options marked in ``among`` (trials, options).

    Rows left over go by lot. A trial with nothing marked gets no rows.
    """
    each, spare = np.divmod(rows, np.maximum(among.sum(axis=1), 1))
    queue = np.where(among, lots(problem, among.shape[1], turn), np.inf).argsort(axis=1)
    plan: Ints = among * (each[:, None] + (queue.argsort(axis=1) < spare[:, None]))
    return plan


def lots(problem: Experimenter, options: int, turn: int = 0) -> Floats:
    """Uniform numbers to break ties with, with axes (trials, options)."""
    from causaltourney.kernels.experiments import uniforms

    return uniforms(np.array(problem.seeds), turn, options)


def beta_draws(problem: Experimenter, hits: Ints, misses: Ints, turn: int) -> Floats:
    """A draw from each Beta(1 + hits, 1 + misses). All have the axes (trials, actions)."""
    from causaltourney.kernels.experiments import beta_powers

    part, whole = np.log(beta_powers(np.array(problem.seeds), turn, hits, misses))
    draws: Floats = part / whole
    return draws


def carry_out(problem: Experimenter, plan: Ints) -> None:
    """Take each action ``plan`` (trials, actions) times, whatever the goal."""
    trials = np.arange(len(plan))
    for action in np.argsort(-plan, axis=1, kind="stable").T:
        if not (rows := plan[trials, action]).any():
            break
        problem.experiment(action, rows)
