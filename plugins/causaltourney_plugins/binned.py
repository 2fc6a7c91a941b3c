"""Any strategy for discrete variables, entered in numeric worlds."""

from typing import Annotated

from causaltourney import Decision, Parameter, Problem, Tag, find_strategy, strategy
from causaltourney.learning.binning import binned_problem


@strategy(citation="Dougherty, Kohavi & Sahami (1995)", tags=[Tag.SLOW])
def binned(
    problem: Problem,
    rule: Annotated[str, Parameter("The strategy: a name, or FILE.py:NAME.")] = "bayesian",
    bins: Annotated[int, Parameter("The states of each numeric variable.", 2, 100)] = 3,
) -> Decision:
    """Cut each numeric variable into equally full bins, and let a discrete strategy decide."""
    decision = find_strategy(rule).decide(binned_problem(problem, bins))
    # Its estimates are of the binned goal, which is not the true one.
    return Decision(decision.scores, diagnostics=decision.diagnostics)
