"""Structure learners as strategies."""

import functools
import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import Any, overload

import numpy as np

from causaltourney.arrays import Array
from causaltourney.contracts.strategy import Decision, MalformedDecision, Strategy, Tag, strategy
from causaltourney.learning.graphs import graph_values
from causaltourney.problems.data import Data
from causaltourney.problems.problem import Problem

_Learner = Callable[..., Any]


@overload
def graph_learner(function: _Learner, /) -> Strategy: ...
@overload
def graph_learner(
    *, pseudo_count: float = 0.0, tags: Iterable[Tag] = (), **options: Any
) -> Callable[[_Learner], Strategy]: ...
def graph_learner(
    function: _Learner | None = None,
    /,
    *,
    pseudo_count: float = 0.0,
    tags: Iterable[Tag] = (),
    **options: Any,
) -> Strategy | Callable[[_Learner], Strategy]:
    """Make a strategy of a function from ``Data`` to a directed acyclic graph.

    The graph is fitted with ``pseudo_count`` added to each cell, actions are scored by their
    expected utility in it less their cost, and the results hold its structural Hamming distance
    from the true graph.

    The function returns (parent, child) pairs of names, an object with such ``edges``, a mapping
    from each child to its parents, or an array with axes (parent, child). With ``batched=True``
    it returns one graph for each trial. An argument named ``knowledge`` is given the problem's;
    further ones become parameters. Other ``options`` are those of ``strategy``.
    """

    def make(learn: _Learner) -> Strategy:
        signature = inspect.signature(learn)

        @functools.wraps(learn)
        def rule(problem: Problem, **settings: Any) -> Decision:
            if "knowledge" in signature.parameters:
                settings["knowledge"] = problem.knowledge
            data = problem.data
            learned = learn(data, **settings)
            graph = (
                np.array([_adjacency(one, data) for one in learned])
                if problem.batched
                else _adjacency(learned, data)
            )
            values = graph_values(data, graph, problem.goal, problem.actions, pseudo_count)
            return Decision(values, values, diagnostics={"graph": graph})

        own = [given for name, given in signature.parameters.items() if name != "knowledge"]
        vars(rule)["__signature__"] = signature.replace(parameters=own)
        return strategy(tags=[*tags, Tag.ESTIMATES], **options)(rule)

    return make if function is None else make(function)


def _adjacency(graph: Any, data: Data) -> Array:
    edges = np.zeros((len(data.names),) * 2, dtype=bool)
    if isinstance(graph, np.ndarray) and graph.dtype.kind in "biuf" and graph.shape == edges.shape:
        return np.asarray(graph != 0)
    if hasattr(graph, "edges"):
        graph = graph.edges() if callable(graph.edges) else graph.edges
    elif isinstance(graph, Mapping):
        listed = {c: [above] if isinstance(above, str) else above for c, above in graph.items()}
        graph = [(parent, child) for child, above in listed.items() for parent in above]
    try:
        pairs = [(parent, child) for parent, child in graph]
    except (TypeError, ValueError):
        wanted = f"(parent, child) pairs or an array of shape {edges.shape}"
        raise MalformedDecision(f"a graph must be {wanted}, not {graph!r:.60}") from None
    for parent, child in pairs:
        edges[data.axis(parent), data.axis(child)] = True
    return edges
