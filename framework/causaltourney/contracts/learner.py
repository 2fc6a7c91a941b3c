"""Structure learners as strategies."""

import functools
from collections.abc import Callable, Iterable
from typing import Any, overload

import numpy as np

from causaltourney.arrays import Bools, Seeds
from causaltourney.contracts.learned_graphs import read_graph
from causaltourney.contracts.parameters import signature_of
from causaltourney.contracts.strategy import Decision, MalformedDecision, Strategy, Tag, strategy
from causaltourney.learning.classes import class_graphs
from causaltourney.learning.graphs import Graphs, check_acyclic, graph_values
from causaltourney.problems.data import Data
from causaltourney.problems.problem import Problem

_Learner = Callable[..., Any]


@overload
def graph_learner(function: _Learner, /) -> Strategy: ...
@overload
def graph_learner(
    *, pseudo_count: float = 0.0, ida: bool = False, tags: Iterable[Tag] = (), **options: Any
) -> Callable[[_Learner], Strategy]: ...
def graph_learner(
    function: _Learner | None = None,
    /,
    *,
    pseudo_count: float = 0.0,
    ida: bool = False,
    tags: Iterable[Tag] = (),
    **options: Any,
) -> Strategy | Callable[[_Learner], Strategy]:
    """Make a strategy of a function from ``Data`` to an acyclic graph or a class of them.

    The graph is fitted with ``pseudo_count`` added to each cell, or on numeric data by least
    squares. Actions are scored by their expected utility in it less their cost, and averaged over
    a class. With ``ida``, a numeric effect is adjusted for the lever's parents, and not read off
    the fitted paths. The results hold how far the graph is from the true one.

    The function returns (parent, child) pairs of names, an object with such ``edges``, a mapping
    from each child to its parents, an array with axes (parent, child), or a graph or matrix of
    causal-learn's. An edge that is listed both ways is undirected. With ``batched=True``
    it returns one graph for each trial. An argument named ``knowledge`` is given the problem's;
    further ones become parameters. Other ``options`` are those of ``strategy``.
    """

    def make(learn: _Learner) -> Strategy:
        signature = signature_of(learn)

        @functools.wraps(learn)
        def rule(problem: Problem, **settings: Any) -> Decision:
            if "knowledge" in signature.parameters:
                settings["knowledge"] = problem.knowledge
            data = problem.data
            learned = learn(data, **settings)
            read = [read_graph(one, data) for one in (learned if problem.batched else [learned])]
            if len(read) != problem.trials:
                raise MalformedDecision("a batched learner must return one graph for each trial")
            edges, classes = map(np.array, zip(*read, strict=True))
            graphs = _members(data, edges, classes, problem.seeds)
            values = graph_values(
                data, graphs, problem.goal, problem.actions, pseudo_count, ida=ida
            )
            shown = edges if problem.batched else edges[0]
            return Decision(values, values, diagnostics={"graph": shown})

        own = [given for name, given in signature.parameters.items() if name != "knowledge"]
        vars(rule)["__signature__"] = signature.replace(parameters=own)
        return strategy(tags=[*tags, Tag.ESTIMATES], **options)(rule)

    return make if function is None else make(function)


def _members(data: Data, edges: Bools, classes: Bools, seeds: Seeds) -> Graphs:
    """Each trial's graphs. Only a class may have a cycle."""
    check_acyclic(data.names, edges[~classes])
    if not classes.any():
        return Graphs.of(edges)
    return class_graphs(edges, seeds)
