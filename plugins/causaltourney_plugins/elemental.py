"""Models of elemental causal induction, which judge each potential cause by its own 2×2 table.

They take the roles of cause and effect as given, so each drops the target's known effects.
To prevent an outcome is, for contrast, power and support, the same as to produce its absence. Only
the sparse and strong prior tells the two apart. Asked for a ``Strength``, each gives its judgement
from −1 to 1, over the directions that the question allows.
"""

from typing import Annotated

import numpy as np

from causaltourney import Parameter, Problem, Strength, strategy
from causaltourney.arrays import Floats
from causaltourney.learning import elemental
from causaltourney.learning.contingency import among_causes, contingency, seen_values, unseen_values
from causaltourney_plugins._aims import Aim, prevents


@strategy(batched=True, citation="Jenkins & Ward (1965)")
def delta_p(problem: Problem) -> Floats:
    """Take the highest contrast, P(effect | cause) − P(effect | no cause).

    For any other goal, that is the contrast in mean utility, less the action's cost.
    """
    return among_causes(problem, seen_values(problem) - unseen_values(problem))


@strategy(batched=True, citation="Cheng (1997)")
def causal_power(problem: Problem) -> Floats:
    """Take the highest causal power: ΔP as a share of the room that other causes leave.

    Generative power is ΔP / (1 − P(effect | no cause)). Preventive power, which counts as
    negative, is ΔP / P(effect | no cause). As a judgement, it is 0 wherever ΔP is.
    """
    table = contingency(problem)
    powers = elemental.causal_power(*table)
    if isinstance(problem.goal, Strength):
        return np.where(elemental.delta_p(*table) == 0, 0, powers)
    return among_causes(problem, powers)


@strategy(batched=True, citation="Griffiths & Tenenbaum (2005)")
def causal_support(problem: Problem) -> Floats:
    """Take the cause with the most evidence that it has a link towards the target at all.

    As a judgement, it is the link's posterior probability, with a preventive one as negative.
    """
    if isinstance(goal := problem.goal, Strength):
        return elemental.over_structures(*contingency(problem), framing=goal.framing)[0]
    return among_causes(problem, elemental.causal_support(*contingency(problem)))


@strategy(batched=True, citation="Lu, Yuille, Liljeholm, Cheng & Holyoak (2008)")
def sparse_strong(
    problem: Problem,
    alpha: Annotated[float, Parameter("The weight of the prior; 0 is uniform.", 0, 10)] = 5.0,
    aim: Aim = "auto",
) -> Floats:
    """Take the highest expected strength, under a prior that causes are few and strong.

    Where the aim is to prevent an outcome, that is preventive strength under the preventive prior.
    """
    a, b, c, d = contingency(problem)
    if isinstance(goal := problem.goal, Strength):
        return elemental.over_structures(
            a, b, c, d, framing=goal.framing, alpha=alpha, unlinked=False
        )[1]
    preventive = prevents(problem, aim)
    table = (b, a, d, c) if preventive else (a, b, c, d)
    strengths = elemental.sparse_strong(*table, alpha=alpha, preventive=preventive)
    return among_causes(problem, strengths)


@strategy(batched=True, citation="Lu, Yuille, Liljeholm, Cheng & Holyoak (2008)")
def uniform_strength(problem: Problem) -> Floats:
    """Take the highest expected strength under a uniform prior, given that there is a link.

    The link may produce or prevent, and preventive strength counts as negative.
    """
    return _mean_strength(problem, unlinked=False)


@strategy(batched=True, citation="Meder, Osman, Stephan & Waldmann (2026)")
def structure_averaged(problem: Problem) -> Floats:
    """Take the highest expected strength over all structures, where no link counts as 0.

    A link that produces, one that prevents and none are equally likely beforehand.
    """
    return _mean_strength(problem, unlinked=True)


def _mean_strength(problem: Problem, unlinked: bool) -> Floats:
    framing = problem.goal.framing if isinstance(problem.goal, Strength) else "bidirectional"
    found = elemental.over_structures(*contingency(problem), framing=framing, unlinked=unlinked)
    return among_causes(problem, found[1])
