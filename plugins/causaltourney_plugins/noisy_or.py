"""A network of noisy-ORs, fitted by maximum likelihood."""

import numpy as np

from causaltourney import Data, Decision, Declined, Network, Node, Problem, Tag, strategy
from causaltourney.arrays import Bools, Floats
from causaltourney.learning.goals import goal_variables
from causaltourney.learning.graphs import Graphs, check_told, needed_variables, shared_edges
from causaltourney.learning.noisy_or import fit_noisy_or
from causaltourney.learning.scores import Score
from causaltourney.learning.search import Search
from causaltourney.model.graphs import reachable

_FEW_VARIABLES = 9
_FEW_EDGES = 45


@strategy(batched=True, citation="Pearl (1988); Cheng (1997)", tags=[Tag.ESTIMATES])
def noisy_or(problem: Problem) -> Decision:
    """Fit each variable as a leaky noisy-OR of its parents, and apply the do-calculus.

    Where the knowledge gives an order, every possible parent takes part, and maximum likelihood
    leaves the idle ones with no strength. Otherwise a search by BDeu picks the parents first.
    """
    check_told(problem.actions)
    data, knowledge, goal = problem.data, problem.knowledge, problem.goal
    if set(data.sizes) != {2}:
        raise Declined("needs variables of two states, absent and present")
    values, wanted = np.empty((problem.trials, len(problem.actions))), goal_variables(data, goal)
    open_ended = np.ones(problem.trials, dtype=bool)
    for told, trials in knowledge.groups():
        upstream = (told.possible & ~told.required)[:, ~wanted]
        if upstream.sum() <= _FEW_EDGES and not reachable(told.possible).diagonal().any():
            part = data if len(trials) == problem.trials else data.take(trials)
            values[trials] = _values(problem, part, told.possible, told.possible[None])
            open_ended[trials] = False
    if len(trials := np.flatnonzero(open_ended)):
        part, search = data.take(trials), Search(Score("bdeu"), most=4)
        graphs = search.graphs(part, knowledge.take(trials), goal, problem.seeds[trials])
        values[trials] = _averaged(problem, part, graphs.towards(wanted))
    return Decision(values, values)


def _averaged(problem: Problem, data: Data, graphs: Graphs) -> Floats:
    """Each trial's mean values over its graphs. Small graphs share one pass of inference."""
    if len(data.names) <= _FEW_VARIABLES:
        frame = shared_edges(problem.knowledge)
        return graphs.mean(_values(problem, data.take(graphs.owners), frame, graphs.edges))
    each = [
        _values(problem, data.trial(owner), edges, edges[None])
        for owner, edges in zip(graphs.owners, graphs.edges, strict=True)
    ]
    return graphs.mean(np.concatenate(each))


def _values(problem: Problem, data: Data, frame: Bools, edges: Bools) -> Floats:
    """The values in graphs with ``edges`` (trials or 1, parent, child) within ``frame``."""
    wanted = goal_variables(data, problem.goal.variables)
    frame, nodes = Graphs.of(frame[None]).towards(wanted).edges[0], []
    for name in needed_variables(data, frame, wanted, problem.actions):
        child = data.axis(name)
        above = np.flatnonzero(frame[:, child])
        parents = tuple(data.names[parent] for parent in above)
        mechanism = fit_noisy_or(data, name, parents, edges[:, above, child])
        nodes.append(Node(name, mechanism, parents, data.variables[child].states))
    return problem.goal.values(Network(nodes, check=False), problem.actions)
