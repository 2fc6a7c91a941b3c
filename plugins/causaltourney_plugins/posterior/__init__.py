"""The action with the best posterior mean, over graphs, mechanisms, hidden causes and noise."""

from typing import Annotated

import numpy as np

from causaltourney import Decision, Declined, Parameter, Problem, Tag, strategy


@strategy(
    batched=True,
    pieces=10,
    citation="Madigan & York (1995); Frazier, Powell & Dayanik (2009)",
    tags=[Tag.ESTIMATES],
)
def posterior(
    problem: Problem,
    effort: Annotated[
        float, Parameter("Scales the number of worlds drawn from the posterior.", 0.1, 1000)
    ] = 1.0,
) -> Decision:
    """Take the best expected utility less cost, averaged over graphs, mechanisms and noise.

    With a budget, it first experiments where that most improves the choice.
    """
    from .beliefs import beliefs
    from .design import experiment

    if numeric := problem.observed.numeric:
        raise Declined(f"needs discrete variables, and {numeric[0]} is numeric")
    experiment(problem, effort)
    mean, deviation = np.empty((2, problem.trials, len(problem.actions)))
    noise = np.empty(problem.trials)
    for trial, belief in beliefs(problem, effort, np.ones(problem.trials, bool)):
        mean[trial], deviation[trial], noise[trial] = belief.mean, belief.deviation, belief.noise
    return Decision(mean, mean, deviation, {"noise": noise})
