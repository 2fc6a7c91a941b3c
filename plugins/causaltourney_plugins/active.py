"""Bayesian learners that experiment, and weigh every graph that the knowledge allows."""

from typing import Annotated

import numpy as np

from causaltourney import Decision, Declined, Parameter, Problem, Tag, TooLarge, strategy
from causaltourney.learning.experiments import carry_out, even_plan
from causaltourney.learning.hypotheses import GraphBeliefs, beliefs, is_understood

_PriorRows = Annotated[float, Parameter("BDeu's equivalent sample size.", 0.001, 1000)]


@strategy(
    batched=True,
    citation="Steyvers, Tenenbaum, Wagenmakers & Blum (2003)",
    tags=[Tag.NEEDS_BUDGET, Tag.ESTIMATES],
)
def information_gain(
    problem: Problem,
    rounds: Annotated[int, Parameter("How often it chooses an experiment.", 1, 1000)] = 5,
    prior_rows: _PriorRows = 4.0,
) -> Decision:
    """Run the experiment that is expected to tell most about the graph, update, and repeat.

    Each round spends an equal part of the budget on the action whose next row shares the most
    information with the graph; on all of them alike, once none would tell anything. The choice is
    the action of the highest value, averaged over the graphs.
    """
    for action in problem.actions:
        if not is_understood(action):
            raise Declined(f"needs to know what each action sets, and is not told that of {action}")
    rounds = min(rounds, problem.budget)
    for turn in range(rounds):
        gains = _beliefs(problem, prior_rows).gains
        best = gains >= gains.max(axis=1, keepdims=True) - 1e-9
        carry_out(problem, even_plan(problem, (problem.budget + turn) // rounds, best, turn))
    final = _beliefs(problem, prior_rows)
    return Decision(final.values, final.values, diagnostics={"edges": final.edges})


@strategy(batched=True, citation="Eaton & Murphy (2007)", tags=[Tag.NEEDS_BUDGET, Tag.ESTIMATES])
def uncertain_targets(
    problem: Problem,
    trust: Annotated[bool, Parameter("Believe what it is told that an action sets.")] = True,
    prior_rows: _PriorRows = 4.0,
) -> Decision:
    """Try every action equally often, and learn the graph together with what each action hits.

    An action is one more possible parent of every variable. A variable that it does not hit keeps
    its mechanism, so all rows inform that. The choice is the action of the highest value, averaged
    over graphs and hits. The diagnostic ``hits`` has axes (actions, variables).
    """
    everything = np.ones((problem.trials, len(problem.actions)), dtype=bool)
    carry_out(problem, even_plan(problem, problem.budget, everything))
    final = _beliefs(problem, prior_rows, trust)
    diagnostics = {"edges": final.edges, "hits": final.hits}
    return Decision(final.values, final.values, diagnostics=diagnostics)


def _beliefs(problem: Problem, prior_rows: float, trust: bool = True) -> GraphBeliefs:
    try:
        return beliefs(problem, prior_rows, trust)
    except TooLarge as error:
        raise Declined(str(error)) from None
