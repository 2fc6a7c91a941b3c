"""The posterior over networks, for problems whose variables are all discrete."""

import numpy as np

from causaltourney import Decision, Problem

from .beliefs import beliefs
from .design import experiment


def discrete_decision(problem: Problem, effort: float) -> Decision:
    """Spend any budget, then give each action's posterior mean and standard deviation."""
    experiment(problem, effort)
    mean, deviation = np.empty((2, problem.trials, len(problem.actions)))
    noise = np.empty(problem.trials)
    for trial, belief in beliefs(problem, effort, np.ones(problem.trials, bool)):
        mean[trial], deviation[trial], noise[trial] = belief.mean, belief.deviation, belief.noise
    return Decision(mean, mean, deviation, {"noise": noise})
