"""The posterior over additive equations, for problems with a numeric variable."""

import numpy as np

from causaltourney import Decision, Problem

from .experiments import experiment, with_outcomes
from .values import model_values


def numeric_decision(problem: Problem, effort: float) -> Decision:
    """Each action's posterior mean utility less cost, and its posterior SD, in a batch.

    A budget is spent first. The model takes every value to be recorded without noise.
    """
    generators = [np.random.default_rng(seed) for seed in problem.seeds.tolist()]
    experiment(problem, effort, generators)
    belief = with_outcomes(problem, model_values(problem, effort, generators))
    values = problem.goal.net(belief.mean.clip(*problem.goal.bounds), problem.actions)
    return Decision(values, values, np.sqrt(belief.variance), {"noise": np.zeros(problem.trials)})
