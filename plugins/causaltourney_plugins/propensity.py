"""Strategies that adjust for what comes before a lever, by the chance that it was pulled."""

from typing import Annotated

from causaltourney import Decision, Parameter, Problem, Tag, strategy
from causaltourney.learning.doubly_robust.problems import doubly_robust_values, weighted_values


@strategy(batched=True, citation="Horvitz & Thompson (1952); Hájek (1971)", tags=[Tag.ESTIMATES])
def inverse_propensity(problem: Problem) -> Decision:
    """Weigh each row by one over the chance of its lever's state, given what came before.

    It adjusts for the possible causes of the goal that are known not to follow the lever. Where
    none is known, it compares raw means.
    """
    values, errors = weighted_values(problem)
    return Decision(values, values, errors)


@strategy(
    batched=True,
    citation="Robins, Rotnitzky & Zhao (1994); Chernozhukov et al. (2018)",
    tags=[Tag.ESTIMATES],
)
def doubly_robust(
    problem: Problem,
    folds: Annotated[
        int,
        Parameter("The parts of the rows for cross-fitting; 1 for none.", 1, 20, technical=True),
    ] = 1,
) -> Decision:
    """Predict the outcome under each action, and correct that among rows of like propensity.

    It adjusts for the same variables as ``inverse-propensity``, and is right in the long run if
    either its model of the outcome or its model of the lever is. With folds, a row's
    predictions come from models that were fitted on the other folds. ``advise`` asks this strategy.
    """
    values, errors = doubly_robust_values(problem, folds)
    return Decision(values, values, errors)
