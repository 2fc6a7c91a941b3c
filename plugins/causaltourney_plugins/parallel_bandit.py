"""The causal bandit for independent causes, where seeing a cause is as good as setting it."""

import numpy as np

from causaltourney import Decision, Problem, Tag, strategy
from causaltourney.arrays import Floats, Ints, ratio
from causaltourney.learning.contingency import shown_by, utility_seen
from causaltourney.learning.experiments import carry_out, even_plan


@strategy(
    batched=True,
    citation="Lattimore, Lattimore & Reid (2016)",
    tags=[Tag.NEEDS_BUDGET, Tag.ESTIMATES],
)
def parallel_bandit(problem: Problem) -> Decision:
    """Watch for half the time, and spend the other half on the settings that rarely occur.

    A setting's value is P(target | setting) in the rows merely watched, unless its frequency
    there is at most 1/m; then it is its rate of success in experiments. The observed rows count
    as watching, and an action that does nothing, if there is one, brings them up to half of all
    rows. The rule assumes that the causes are independent, and is misled if they are not.
    """
    idle = np.array([not (action.settings or action.uncertain) for action in problem.actions])
    watching = max(0, problem.budget - problem.observed.samples) // 2 if idle.any() else 0
    carry_out(problem, even_plan(problem, watching, np.tile(idle, (problem.trials, 1))))
    hits, seen = _watched(problem)
    frequency = ratio(seen, problem.data.counts()[:, None], undefined=0)
    m = _unbalanced(problem, frequency)
    rare = frequency <= np.maximum(1 / m, frequency.min(axis=1))[:, None]
    plan = even_plan(problem, problem.budget - watching, rare, turn=1)
    means = np.where(plan > 0, ratio(*carry_out(problem, plan)), ratio(hits, seen))
    values = problem.goal.net(means, problem.actions)
    return Decision(values, values, diagnostics={"m": m})


def _watched(problem: Problem) -> Floats:
    """The total utility of the rows with each setting, then their number: (2, trials, actions).

    Watching says nothing of an action that is imperfect, uncertain or on several variables. To set
    what is known to be no cause of the target is to do nothing.
    """
    data, utility, knowledge = problem.data, problem.goal.utility, problem.knowledge
    cells = np.zeros((2, problem.trials, len(problem.actions)))
    for index, action in enumerate(problem.actions):
        perfect = action.forces and action.strength == action.reliability == 1
        if perfect and len(action.settings) <= 1 and not action.uncertain:
            cells[:, :, index] = utility_seen(data, utility)
            if action.settings:
                given = np.array(utility_seen(data, utility, shown_by(action)))
                acts = knowledge.may_cause(action.variable)
                cells[:, acts, index] = given[:, acts]
    return cells


def _unbalanced(problem: Problem, frequency: Floats) -> Ints:
    """m: the least τ ≥ 2 such that at most τ variables have a setting rarer than 1/τ."""
    rarest: dict[str, Floats] = {}
    for action, column in zip(problem.actions, frequency.T, strict=True):
        for setting in action.settings:
            rarest[setting.variable] = np.minimum(rarest.get(setting.variable, column), column)
    ascending = np.sort([*rarest.values(), *np.ones((3, problem.trials))], axis=0)
    taus = np.arange(2, len(ascending))
    m: Ints = taus[(ascending[2:] >= 1 / taus[:, None]).argmax(axis=0)]
    return m
