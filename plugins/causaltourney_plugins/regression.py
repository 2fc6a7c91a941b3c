"""Regression on what comes before a lever: by the knowledge, or by the variables' variances."""

from typing import Annotated, Literal

import numpy as np

from causaltourney import Decision, Parameter, Problem, Tag, strategy
from causaltourney.learning.correlations import check_linear, observed_moments
from causaltourney.learning.regression import regression_values

_DIGITS = 9
"""Standard deviations that agree to so many digits tie."""


@strategy(
    batched=True, citation="Cochran (1957); Pearl (2009)", tags=[Tag.NEEDS_NUMBERS, Tag.ESTIMATES]
)
def regression(
    problem: Problem,
    adjust: Annotated[
        Literal["before", "all"],
        Parameter("For what cannot follow the lever, or for all that may come before it."),
    ] = "before",
) -> Decision:
    """Regress the goal on each lever and on what is known to come before it.

    Where nothing is known, nothing is adjusted for. With ``adjust=all``, every other variable then
    is, which gives direct effects at best.
    """
    possible, goal = problem.knowledge.possible, problem.goal
    values = regression_values(problem.data, possible, goal, problem.actions, adjust == "all")
    return Decision(values, values)


@strategy(
    batched=True,
    citation="Reisach, Seiler & Weichwald (2021)",
    tags=[Tag.NEEDS_NUMBERS, Tag.ESTIMATES],
)
def sort_by_variance(
    problem: Problem,
    order: Annotated[
        Literal["variance", "random"], Parameter("Sort by variance, or at random as a control.")
    ] = "variance",
) -> Decision:
    """A canary: take rising variance as the causal order, and regress on what comes before.

    It ignores the knowledge. Where it beats its own ``order=random``, the worlds give their order
    away by their units.
    """
    data = problem.data
    check_linear(data)
    size = len(data.names)
    keys = [np.array([np.random.default_rng(seed).random(size) for seed in problem.seeds])]
    if order == "variance":
        sd = np.maximum(observed_moments(data).sd, np.finfo(float).tiny)
        keys.append(np.log10(sd).round(_DIGITS))
    ranks = np.lexsort(keys).argsort(axis=1)
    possible = ranks[:, :, None] < ranks[:, None]
    values = regression_values(data, possible, problem.goal, problem.actions)
    return Decision(values, values)
