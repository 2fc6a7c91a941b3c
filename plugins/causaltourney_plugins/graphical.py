"""Strategies that reason from a graph: PC's class, the back door and the do-calculus."""

from typing import Annotated

import numpy as np

from causaltourney import (
    Data,
    Decision,
    Declined,
    Knowledge,
    Parameter,
    Problem,
    Setting,
    Tag,
    TooLarge,
    strategy,
)
from causaltourney.arrays import Floats
from causaltourney.learning.adjustment import adjusted_values, mixed_values
from causaltourney.learning.correlations import check_linear
from causaltourney.learning.graphs import (
    Graphs,
    check_told,
    family_cells,
    graph_values,
    shared_edges,
)
from causaltourney.learning.identification import Unidentifiable, identified_utility
from causaltourney.learning.independence import Statistic
from causaltourney.learning.pc import pc_graphs
from causaltourney.learning.scores import Score
from causaltourney.learning.search import Search
from causaltourney.model.graphs import reachable

_SMALL_TABLES = 2**10


@strategy(
    batched=True,
    citation="Spirtes, Glymour & Scheines (2000); Colombo & Maathuis (2014)",
    tags=[Tag.ESTIMATES],
)
def pc(
    problem: Problem,
    alpha: Annotated[float, Parameter("The level of the independence tests.", 0, 0.99)] = 0.05,
    depth: Annotated[
        int, Parameter("The most variables that a test conditions on.", 0, 12, technical=True)
    ] = 3,
    test: Annotated[
        Statistic, Parameter("For counts: the likelihood ratio G, or Pearson's.")
    ] = "g",
) -> Decision:
    """Remove edges by independence tests, then average effects over the equivalence class.

    Each member of the class is fitted by maximum likelihood. On numeric data the test is Fisher's
    z, and each effect is adjusted for the lever's parents (IDA). It assumes no hidden causes.
    """
    check_told(problem.actions)
    data, knowledge, goal = problem.data, problem.knowledge, problem.goal
    if data.numeric:
        check_linear(data, goal.utility, problem.actions)
    graphs = pc_graphs(data, knowledge, goal.variables, problem.seeds, alpha, depth, test)
    within = shared_edges(knowledge)
    values = graph_values(data, graphs, goal, problem.actions, within=within, ida=True)
    shown = graphs.union if data.numeric else graphs.first
    return Decision(values, values, diagnostics={"graph": shown})


@strategy(batched=True, citation="Pearl (2009)", tags=[Tag.ESTIMATES])
def backdoor(problem: Problem) -> Decision:
    """Compare like with like: adjust P(effect | cause) for variables that close the back doors.

    It reads them off the possible edges where those form a small graph without a cycle, and
    otherwise off the best graphs by BIC. Where a hidden cause leaves a back door open, it still
    adjusts for what it can see, and is biased.
    """
    confounded, goal = problem.knowledge.confounded, problem.goal
    values = adjusted_values(problem.data, _graphs(problem), confounded, goal, problem.actions)
    return Decision(values, values)


@strategy(
    batched=True, citation="Tian & Pearl (2002); Shpitser & Pearl (2006)", tags=[Tag.ESTIMATES]
)
def do_calculus(problem: Problem) -> Decision:
    """Derive each effect from the graph, hidden causes and all, and estimate it from observations.

    The graph holds every possible edge. An effect that cannot be identified ranks last, and if no
    possible cause's can be, the strategy declines. Without hidden causes, where the possible edges
    are many or form a cycle, it takes the best graphs by BIC.
    """
    data, knowledge, goal = problem.data, problem.knowledge, problem.goal
    values = np.empty((problem.trials, len(problem.actions)))
    hidden = knowledge.confounded.any(axis=(1, 2))
    if hidden.any():
        for told, trials in knowledge.groups():
            if told.confounded.any():
                values[trials] = _identified(data.take(trials), told, problem)
    if not hidden.all():
        within = shared_edges(knowledge)
        fitted = graph_values(data, _graphs(problem), goal, problem.actions, within=within)
        values[~hidden] = fitted[~hidden]
    return Decision(values, values, diagnostics={"identified": np.isfinite(values).mean(axis=1)})


def _identified(data: Data, told: Knowledge, problem: Problem) -> Floats:
    """The values (trials, actions) under knowledge that allows hidden causes."""
    if reachable(told.possible).diagonal().any():
        raise Declined(
            "no effect can be identified without a causal order, as causes may be hidden"
        )

    identified = identified_utility(data, told.possible, told.confounded, problem.goal.utility)
    reasons = []

    def perfect(settings: tuple[Setting, ...]) -> Floats:
        try:
            return identified(settings)
        except (Unidentifiable, TooLarge) as reason:
            reasons.append(str(reason))
            return np.full(data.trials, np.nan)

    values = problem.goal.net(mixed_values(problem.actions, perfect), problem.actions)
    causal = [any(told.may_cause(s.variable) for s in a.settings) for a in problem.actions]
    if reasons and np.isnan(values[:, causal]).all():
        raise Declined(reasons[0])
    return values


def _graphs(problem: Problem) -> Graphs:
    """Each trial's possible edges, if they have no cycle and are known or few; else BIC's best."""
    data, knowledge = problem.data, problem.knowledge
    settled = np.zeros(problem.trials, dtype=bool)
    for told, trials in knowledge.groups():
        few = family_cells(told.possible, np.array(data.sizes)).max() <= _SMALL_TABLES
        if few or np.array_equal(told.possible, told.required):
            settled[trials] = not reachable(told.possible).diagonal().any()
    if settled.all():
        return Graphs.of(knowledge.possible)
    graphs = Search(Score("bic")).graphs(data, knowledge, problem.goal.variables, problem.seeds)
    known = settled[graphs.owners]
    graphs.edges[known] = knowledge.possible[graphs.owners[known]]
    return graphs
