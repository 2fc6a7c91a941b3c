"""Plain bandits: they learn from their own experiments alone, and look only at the target."""

import numpy as np

from causaltourney import Decision, Declined, Problem, Tag, strategy
from causaltourney.arrays import Floats, ratio
from causaltourney.learning.experiments import beta_draws, even_plan, lots, spend, successes


@strategy(
    batched=True, citation="Bubeck, Munos & Stoltz (2009)", tags=[Tag.NEEDS_BUDGET, Tag.ESTIMATES]
)
def even_split(problem: Problem) -> Decision:
    """Give every action the same number of rows, and take the highest rate of success."""
    everything = np.ones((problem.trials, len(problem.actions)), dtype=bool)
    plan = even_plan(problem, problem.budget, everything)
    rates = ratio(spend(problem, plan), plan)
    return Decision(rates, rates)


@strategy(batched=True, citation="Thompson (1933)", tags=[Tag.NEEDS_BUDGET, Tag.ESTIMATES])
def thompson(problem: Problem) -> Decision:
    """Give each row to an action with the probability that it is the best one.

    Every action's rate of success starts uniform. For each row, draw a rate from each posterior
    and try the action with the highest draw. In the end, take the highest posterior mean.
    """
    hits, misses = np.zeros((2, problem.trials, len(problem.actions)), np.int64)
    starts = np.arange(0, hits.size, len(problem.actions))
    for turn in range(problem.budget):
        action = beta_draws(problem, hits, misses, turn).argmax(axis=1)
        success = successes(problem, action)
        hits.ravel()[starts + action] += success
        misses.ravel()[starts + action] += 1 - success
    means = (hits + 1) / (hits + misses + 2)
    return Decision(means, means, np.sqrt(means * (1 - means) / (hits + misses + 3)))


@strategy(batched=True, citation="Audibert, Bubeck & Munos (2010)", tags=[Tag.NEEDS_BUDGET])
def successive_rejects(problem: Problem) -> Floats:
    """In each of K − 1 phases, try the remaining actions equally often and reject the worst.

    By phase k, each has had ⌈(budget − K) / (L (K + 1 − k))⌉ rows, where L = 1/2 + 1/2 + 1/3 + …
    + 1/K. Ties are broken by lot. An action's score is the number of phases that it survived.
    """
    count = len(problem.actions)
    if problem.budget <= count:
        raise Declined(f"needs a budget above the number of actions, {count}")
    log_bar = 0.5 + sum(1 / rank for rank in range(2, count + 1))
    remaining = np.ones((problem.trials, count), dtype=bool)
    hits, survived, rows = np.zeros(remaining.shape), np.zeros(remaining.shape), 0
    for phase in range(1, count):
        due = int(np.ceil((problem.budget - count) / (log_bar * (count + 1 - phase))))
        if due > rows:
            hits, rows = hits + spend(problem, remaining * (due - rows)), due
        worst = np.where(remaining, hits + lots(problem, count, phase), np.inf).argmin(axis=1)
        remaining[np.arange(problem.trials), worst] = False
        survived += remaining
    return survived
