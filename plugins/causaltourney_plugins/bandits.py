"""Plain bandits: they learn from their own experiments alone, and look only at the goal."""

import numpy as np

from causaltourney import Decision, Declined, Problem, Tag, strategy
from causaltourney.arrays import Floats, ratio
from causaltourney.learning.experiments import beta_draws, carry_out, even_plan, lots, payoffs


@strategy(
    batched=True, citation="Bubeck, Munos & Stoltz (2009)", tags=[Tag.NEEDS_BUDGET, Tag.ESTIMATES]
)
def even_split(problem: Problem) -> Decision:
    """Give every action the same number of rows, and take the best mean, less its cost."""
    everything = np.ones((problem.trials, len(problem.actions)), dtype=bool)
    plan = even_plan(problem, problem.budget, everything)
    values = problem.goal.net(ratio(*carry_out(problem, plan)), problem.actions)
    return Decision(values, values)


@strategy(
    batched=True, citation="Thompson (1933)", tags=[Tag.NEEDS_BUDGET, Tag.ESTIMATES], forgets=True
)
def thompson(problem: Problem) -> Decision:
    """Give each row to an action with the probability that it is the best one.

    Every action's rate of success starts uniform. For each row, draw a rate from each posterior
    and try the action with the highest draw. In the end, take the highest posterior mean. A
    utility is scaled to lie between 0 and 1, and is a success with that chance. One without
    bounds is taken to be normal, with one variance for all actions.
    """
    goal, (low, high) = problem.goal, problem.goal.bounds
    if np.isinf(high):
        return _normal_thompson(problem)
    scale, costs = (high - low) or 1.0, goal.costs(problem.actions)
    hits, misses = np.zeros((2, problem.trials, len(problem.actions)), np.int64)
    totals, starts = np.zeros(hits.shape), np.arange(0, hits.size, len(problem.actions))
    for turn in range(problem.budget):
        action = (beta_draws(problem, hits, misses, turn) - costs / scale).argmax(axis=1)
        utility, shown = payoffs(problem, action)
        chance, taken = (utility - low * shown) / scale, starts + action
        success = chance > (0.5 if goal.is_event else lots(problem, 1, problem.budget + turn)[:, 0])
        totals.ravel()[taken] += chance
        hits.ravel()[taken] += success
        misses.ravel()[taken] += shown > success
    means = (totals + 1) / (hits + misses + 2)
    values = low + scale * means - costs
    return Decision(values, values, scale * np.sqrt(means * (1 - means) / (hits + misses + 3)))


def _normal_thompson(problem: Problem) -> Decision:
    """Under a flat prior, so that every action is tried before any is tried twice."""
    from scipy.special import ndtri

    costs, trials = problem.goal.costs(problem.actions), np.arange(problem.trials)
    rows, means = np.zeros((2, problem.trials, len(costs)))
    squares = np.zeros(problem.trials)

    def errors() -> Floats:
        tried, total = rows > 0, rows.sum(axis=1)
        # Until an action is tried twice, the spread between actions stands in.
        centre = ratio((means * rows).sum(axis=1), total, 0)[:, None]
        between = ratio((tried * (means - centre) ** 2).sum(axis=1), tried.sum(axis=1), 0)
        variance = (squares + between) / (total - tried.sum(axis=1) + 1)
        return np.sqrt(ratio(variance[:, None], rows))

    for turn in range(problem.budget):
        chances = lots(problem, len(costs), turn)
        draws, untried = means - costs + errors() * ndtri(chances), rows == 0
        action = np.where(untried.any(axis=1)[:, None], untried + chances, draws).argmax(axis=1)
        utility, shown = payoffs(problem, action)
        rows[trials, action] += shown
        surprise = utility - shown * means[trials, action]
        means[trials, action] += ratio(surprise, rows[trials, action], 0)
        squares += surprise * (utility - shown * means[trials, action])
    values = np.where(rows > 0, means - costs, np.nan)
    return Decision(values, values, errors())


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
    payoff, survived, rows = np.zeros((2, *remaining.shape)), np.zeros(remaining.shape), 0
    low, high = problem.goal.bounds
    for phase in range(1, count):
        due = int(np.ceil((problem.budget - count) / (log_bar * (count + 1 - phase))))
        if due > rows:
            payoff, rows = payoff + carry_out(problem, remaining * (due - rows)), due
        means = problem.goal.net(
            ratio(payoff[0], payoff[1], (low + high) / 2 if high < np.inf else low), problem.actions
        )
        worst = np.lexsort((lots(problem, count, phase), np.where(remaining, means, np.inf)))[:, 0]
        remaining[np.arange(problem.trials), worst] = False
        survived += remaining
    return survived
