"""The compiled loops over a Markov equivalence class.

An edge is covered if its ends have the same other parents. Reversing covered edges leads from any
member of a class to any other (Chickering 1995). Only ``reversible`` (parent, child) ones turn.
"""

import numpy as np

from causaltourney.arrays import Bools, Seeds
from causaltourney.kernels.compiling import kernel
from causaltourney.kernels.random_numbers import draw

_SWEEPS = 6


@kernel
def list_class(out: Bools, reversible: Bools) -> int:
    """Follow ``out[0]`` with the rest of its class. Return their number, or 0 if they overflow."""
    size, at, found = out.shape[1], 0, 1
    graph = np.empty((size, size), np.bool_)
    while at < found:
        copy(out[at], graph)
        for parent in range(size):
            for child in range(size):
                if graph[parent, child] and _can_reverse(graph, reversible, parent, child):
                    graph[parent, child], graph[child, parent] = False, True
                    if not _listed(graph, out[:found]):
                        if found == len(out):
                            return 0
                        copy(graph, out[found])
                        found += 1
                    graph[parent, child], graph[child, parent] = True, False
        at += 1
    return found


def list_or_draw(out: Bools, reversible: Bools, stream: Seeds) -> int:
    """Turn copies of one graph into its class, or into draws from that. Return their number."""
    if listed := list_class(out, reversible):
        return listed
    for graph in out:
        draw_member(graph, reversible, stream)
    return len(out)


@kernel
def draw_member(graph: Bools, reversible: Bools, stream: Seeds) -> None:
    """Walk, in place, to a member of the class. In the long run all are equally likely."""
    for _ in range(_SWEEPS):
        for one in range(len(graph)):
            for other in range(one):
                if graph[one, other] or graph[other, one]:
                    parent, child = (one, other) if graph[one, other] else (other, one)
                    if _can_reverse(graph, reversible, parent, child) and draw(stream) < 0.5:
                        graph[parent, child], graph[child, parent] = False, True


@kernel
def copy(source: Bools, to: Bools) -> None:
    """Overwrite one graph with another."""
    for parent in range(len(source)):
        for child in range(len(source)):
            to[parent, child] = source[parent, child]


@kernel
def _can_reverse(graph: Bools, reversible: Bools, parent: int, child: int) -> bool:
    for other in range(len(graph)):
        if other != parent and graph[other, parent] != graph[other, child]:
            return False
    return bool(reversible[parent, child])


@kernel
def _listed(graph: Bools, graphs: Bools) -> bool:
    cells, others = graph.reshape(-1), graphs.reshape(len(graphs), -1)
    for other in others:
        cell = 0
        while cell < len(cells) and cells[cell] == other[cell]:
            cell += 1
        if cell == len(cells):
            return True
    return False
