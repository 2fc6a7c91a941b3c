"""A network of noisy-ORs, fitted by maximum likelihood."""

import numpy as np

from causaltourney import (
    Data,
    Decision,
    Declined,
    Network,
    Node,
    Problem,
    Tag,
    do_values,
    strategy,
)
from causaltourney.arrays import Bools, Floats
from causaltourney.learning.averaging import shared_edges
from causaltourney.learning.graphs import Graphs, check_told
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
    data, knowledge, target = problem.data, problem.knowledge, problem.target.variable
    if set(data.sizes) != {2}:
        raise Declined("needs variables of two states, absent and present")
    values, axis = np.empty((problem.trials, len(problem.actions))), data.axis(target)
    open_ended = np.ones(problem.trials, dtype=bool)
    for told, trials in knowledge.groups():
        upstream = np.delete(told.possible & ~told.required, axis, axis=1)
        if upstream.sum() <= _FEW_EDGES and not reachable(told.possible).diagonal().any():
            part = data if len(trials) == problem.trials else data.take(trials)
            values[trials] = _values(problem, part, told.possible, told.possible[None])
            open_ended[trials] = False
    if len(trials := np.flatnonzero(open_ended)):
        part, search = data.take(trials), Search(Score("bdeu"), most=4)
        graphs = search.graphs(part, knowledge.take(trials), target, problem.seeds[trials])
        values[trials] = _averaged(problem, part, graphs.towards(axis))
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
    """P(target | do) in graphs with ``edges`` (trials or 1, parent, child) within ``frame``."""
    frame = Graphs.of(frame[None]).towards(data.axis(problem.target.variable)).edges[0]
    # An action on several variables needs them all in the network, whether or not they matter.
    wanted = frame.any(axis=1) | any(len(action.settings) > 1 for action in problem.actions)
    nodes = []
    for child in sorted({data.axis(problem.target.variable), *np.flatnonzero(wanted).tolist()}):
        name, above = data.names[child], np.flatnonzero(frame[:, child])
        parents = tuple(data.names[parent] for parent in above)
        mechanism = fit_noisy_or(data, name, parents, edges[:, above, child])
        nodes.append(Node(name, mechanism, parents, data.variables[child].states))
    return do_values(Network(nodes, check=False), problem.target, problem.actions)
