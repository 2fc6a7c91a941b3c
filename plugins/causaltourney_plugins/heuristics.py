"""The simple rules of Meder et al. (2010), their variants, and a guess to measure them by."""

from statistics import NormalDist
from typing import Annotated

import numpy as np

from causaltourney import Action, Parameter, Problem, strategy
from causaltourney.arrays import Floats, ratio
from causaltourney.learning.contingency import (
    among_causes,
    contingency,
    lever_axes,
    seen_values,
    shown_by,
)
from causaltourney.learning.doses import dose_groups, scatter_with_utility
from causaltourney.learning.elemental import phi
from causaltourney.model.utility import Amount, Factor

MEDER = "Meder, Gerstenberg, Hagmayer & Waldmann (2010)"


@strategy(batched=True, citation=MEDER)
def random(problem: Problem) -> Floats:
    """Guess: give every action an equal share of the choice."""
    return np.zeros((problem.trials, len(problem.actions)))


@strategy(batched=True, citation=MEDER)
def intervention_finder(problem: Problem) -> Floats:
    """Drop the target's effects, then take the highest P(effect | cause).

    For any other goal, that is the mean utility seen with the cause, less its cost.
    """
    return among_causes(problem, seen_values(problem))


@strategy(batched=True, citation=MEDER)
def association(problem: Problem) -> Floats:
    """Take the highest P(effect | lever), even if the lever is an effect of the target."""
    return seen_values(problem)


@strategy(batched=True, citation=MEDER)
def correlation(problem: Problem) -> Floats:
    """Drop the target's effects, then take the highest correlation (phi) with the target.

    For a mean, or utilities of one variable, that is Pearson's correlation with the utility.
    A numeric lever's highest dose has its correlation, its lowest the negative, and the others
    lie between.
    """
    goal = problem.goal
    if problem.data.numeric and not goal.has_costs:
        return among_causes(problem, _numeric_correlations(problem))
    if goal.is_event or goal.has_costs or len(goal.variables) > 1:
        return among_causes(problem, phi(*contingency(problem)))
    return among_causes(problem, np.column_stack([_pearson(problem, a) for a in problem.actions]))


def _numeric_correlations(problem: Problem) -> Floats:
    data, actions, utility = problem.data, problem.actions, problem.goal.utility

    def measured(lever: Factor) -> tuple[Floats, Floats]:
        _, mean, products = scatter_with_utility(data, utility, lever)
        return mean[:, :1], ratio(
            products[:, 0, 1:], np.sqrt(products[:, 0, :1] * products[:, 1, 1:])
        )

    scores, groups = np.empty((problem.trials, len(actions))), dose_groups(actions)
    for lever, at in groups.items():
        doses, (mean, r) = np.array([actions[i].value for i in at]), measured(Amount(lever))
        ends = doses.min(), doses.max()
        scores[:, at] = r * (np.interp(doses, ends, (-1, 1)) if at[1:] else np.sign(doses - mean))
    for index in set(range(len(actions))).difference(*groups.values()):
        scores[:, [index]] = measured(shown_by(actions[index]))[1]
    return scores


def _pearson(problem: Problem, action: Action) -> Floats:
    """The correlation of an action's setting with the utility of one variable."""
    (outcome,) = problem.goal.variables
    counts = problem.data.counts(action.variable, outcome)
    present, margin = counts[:, action.state], counts.sum(axis=1)
    rows, shown = margin.sum(axis=1), present.sum(axis=1)
    utilities = problem.goal.utility(lambda _: np.arange(counts.shape[-1], dtype=float))
    deviations = utilities - ratio(margin @ utilities, rows)[:, None]
    spread = (margin * deviations**2).sum(axis=1) * shown * (rows - shown)
    return ratio((present * deviations).sum(axis=1), np.sqrt(ratio(spread, rows)))


@strategy(batched=True, citation="Lagnado & Sloman (2004, 2006)")
def temporal_cue(
    problem: Problem,
    alpha: Annotated[float, Parameter("The level of the test for covariation.", 1e-9, 0.5)] = 0.05,
) -> Floats:
    """Take what came before the target for its causes, and revise that by covariation.

    The choice is the highest P(effect | cause) among the earlier events that covary with the
    target. If none does, the order must have misled, and later events that covary take their
    place. Without onsets, whatever may be a cause counts as earlier.
    """
    a, b, c, d = contingency(problem)
    covaries = phi(a, b, c, d) * np.sqrt(a + b + c + d) > NormalDist().inv_cdf(1 - alpha)
    earlier = np.ones_like(covaries)
    if (onsets := problem.knowledge.onsets) is not None:
        outcome = onsets[:, list(map(problem.data.axis, problem.goal.variables))].max(axis=1)[
            :, None
        ]
        earlier = ~(onsets[:, lever_axes(problem)] > outcome)
    # Each step in standing outweighs any difference in probability.
    standing = 2 * covaries + earlier
    return among_causes(problem, 2 * standing + ratio(a, a + b))
