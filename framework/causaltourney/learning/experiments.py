"""Spending a budget of experiments on a whole batch of trials.

Chance comes from each trial's own seed, so a trial's numbers do not depend on its batch. Calls
with the same ``turn`` repeat their draws.
"""

import numpy as np

from causaltourney.arrays import Array, Bools, Floats, Ints
from causaltourney.learning.contingency import event_of, utility_seen
from causaltourney.problems.problem import Problem

__all__ = ["beta_draws", "carry_out", "even_plan", "lots", "payoffs", "spend", "successes"]


def payoffs(problem: Problem, action: Ints, rows: int | Ints = 1) -> tuple[Array, Array]:
    """Take each trial's action. Returns the new rows' total utility, before costs, and how many
    of them show it, which missing values make fewer. Both have axes (trials)."""
    return utility_seen(problem.experiment(action, rows), problem.goal.utility)


def carry_out(problem: Problem, plan: Ints) -> tuple[Floats, Floats]:
    """Take each action ``plan`` times, for ``payoffs``. All have the axes (trials, actions)."""
    trials, (totals, shown) = np.arange(len(plan)), np.zeros((2, *plan.shape))
    # Trials may favour different actions, so each call serves every trial's next largest order.
    for action in np.argsort(-plan, axis=1, kind="stable").T:
        if not (rows := plan[trials, action]).any():
            break
        totals[trials, action], shown[trials, action] = payoffs(problem, action, rows)
    return totals, shown


def successes(problem: Problem, action: Ints, rows: int | Ints = 1) -> Ints:
    """Take each trial's action, and count the new rows that show the goal's event: (trials)."""
    event_of(problem.goal)
    return np.rint(payoffs(problem, action, rows)[0]).astype(np.int64)


def spend(problem: Problem, plan: Ints) -> Ints:
    """Take each action ``plan`` times, and count the successes. Both are (trials, actions)."""
    event_of(problem.goal)
    return np.rint(carry_out(problem, plan)[0]).astype(np.int64)


def even_plan(problem: Problem, rows: int | Ints, among: Bools, turn: int = 0) -> Ints:
    """Each trial's ``rows``, shared by the options marked in ``among`` (trials, options).

    Rows left over go by lot. A trial with nothing marked gets no rows.
    """
    each, spare = np.divmod(rows, np.maximum(among.sum(axis=1), 1))
    queue = np.where(among, lots(problem, among.shape[1], turn), np.inf).argsort(axis=1)
    plan: Ints = among * (each[:, None] + (queue.argsort(axis=1) < spare[:, None]))
    return plan


def lots(problem: Problem, options: int, turn: int = 0) -> Floats:
    """Uniform numbers to break ties with, with axes (trials, options)."""
    from causaltourney.kernels.experiments import uniforms

    return uniforms(np.array(problem.seeds), turn, options)


def beta_draws(problem: Problem, hits: Ints, misses: Ints, turn: int) -> Floats:
    """A draw from each Beta(1 + hits, 1 + misses). All have the axes (trials, actions)."""
    from causaltourney.kernels.experiments import beta_powers

    part, whole = np.log(beta_powers(np.array(problem.seeds), turn, hits, misses))
    draws: Floats = part / whole
    return draws
