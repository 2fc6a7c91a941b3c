"""Reading what a structure learner returns: a graph, or a class of graphs."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from causaltourney.arrays import Array, Bools
from causaltourney.contracts.strategy import MalformedDecision
from causaltourney.learning.classes import ARROW, CIRCLE, TAIL, marked_edges
from causaltourney.problems.data import Data


def read_graph(graph: Any, data: Data) -> tuple[Bools, bool]:
    """Edges (parent, child), with an undirected one both ways, and whether they are a class."""
    size = len(data.names)
    if (marked := _causal_learn_graph(graph)) is not None:
        return _from_causal_learn(marked, data), True
    if isinstance(graph, np.ndarray) and graph.dtype.kind in "biuf" and graph.shape == (size, size):
        if _holds_marks(graph):
            return marked_edges(graph), True
        edges = np.asarray(graph != 0)
    else:
        edges = np.zeros((size, size), dtype=bool)
        for parent, child in _pairs(graph, size):
            edges[data.axis(parent), data.axis(child)] = True
        if hasattr(graph, "is_directed") and not graph.is_directed():
            edges = edges | edges.T
    return edges, hasattr(graph, "undirected_edges") or bool(np.triu(edges & edges.T, 1).any())


def _pairs(graph: Any, size: int) -> list[tuple[str, str]]:
    if hasattr(graph, "edges"):
        graph = graph.edges() if callable(graph.edges) else graph.edges
    elif isinstance(graph, Mapping):
        listed = {c: [above] if isinstance(above, str) else above for c, above in graph.items()}
        graph = [(parent, child) for child, above in listed.items() for parent in above]
    try:
        return [(parent, child) for parent, child in graph]
    except TypeError, ValueError:
        wanted = f"(parent, child) pairs or an array of shape {size, size}"
        raise MalformedDecision(f"a graph must be {wanted}, not {graph!r:.60}") from None


def _holds_marks(matrix: Array) -> bool:
    """Whether both ends of every edge have a mark, of which some is no arrowhead."""
    both_ends = np.array_equal(matrix != 0, matrix.T != 0) and not matrix.diagonal().any()
    known = np.isin(matrix, (TAIL, 0, ARROW, CIRCLE)).all()
    return bool(both_ends and known and np.isin(matrix, (TAIL, CIRCLE)).any())


def _causal_learn_graph(result: Any) -> Any:
    """The graph within the result of the library's PC, GES or FCI, if it is one."""
    if isinstance(result, Mapping):
        result = result.get("G")
    elif isinstance(result, tuple) and result:
        result = result[0]
    result = getattr(result, "G", result)
    return result if hasattr(result, "get_node_names") else None


def _from_causal_learn(graph: Any, data: Data) -> Bools:
    """Nodes go by their names. The library's own X1, X2, ... go by their positions."""
    names, size = graph.get_node_names(), len(data.names)
    if names == [f"X{at + 1}" for at in range(size)]:
        return marked_edges(graph.graph)
    axes, edges = [data.axis(name) for name in names], np.zeros((size, size), dtype=bool)
    edges[np.ix_(axes, axes)] = marked_edges(graph.graph)
    return edges
