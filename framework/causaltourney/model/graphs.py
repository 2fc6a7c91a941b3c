"""Directed graphs, as a mapping from each node to its parents or as adjacency arrays.

An adjacency array has axes (..., parent, child).
"""

from collections.abc import Iterable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter

import numpy as np

from causaltourney.arrays import Bools
from causaltourney.errors import InputError

Parents = Mapping[str, Sequence[str]]


def topological_order(parents: Parents) -> tuple[str, ...]:
    """The nodes with every parent before its children, in the given order if that will do."""
    seen: set[str] = set()
    for name, above in parents.items():
        if not seen.issuperset(above):
            break
        seen.add(name)
    else:
        return tuple(parents)
    try:
        return tuple(TopologicalSorter(parents).static_order())
    except CycleError as error:
        raise InputError(f"the graph has a cycle: {' -> '.join(error.args[1])}") from None


def ancestors(parents: Parents, nodes: Iterable[str]) -> set[str]:
    """The given nodes and all their ancestors."""
    found = set(nodes)
    frontier = list(found)
    while frontier:
        for parent in parents[frontier.pop()]:
            if parent not in found:
                found.add(parent)
                frontier.append(parent)
    return found


def descendants(parents: Parents, nodes: Iterable[str]) -> set[str]:
    """The given nodes and all their descendants."""
    children: dict[str, list[str]] = {name: [] for name in parents}
    for child, above in parents.items():
        for parent in above:
            children[parent].append(child)
    return ancestors(children, nodes)


def reachable(edges: Bools, through: Iterable[int] | None = None) -> Bools:
    """Whether a directed path joins each pair, its inner nodes all in ``through`` if given."""
    size = edges.shape[-1]
    # numpy's loops run along the innermost axis, so a long batch of graphs goes there.
    paths = edges.copy(order="F" if len(edges) > size else "C")
    inner = range(size) if through is None else through
    for node in inner:
        paths |= paths[..., :, node, None] & paths[..., None, node, :]
    return np.ascontiguousarray(paths)


def reachable_from(edges: Bools, node: int) -> Bools:
    """The row of ``reachable`` for one node, at a fraction of the cost: (graphs, nodes)."""
    reached = latest = edges[:, node].copy()
    while len(parents := np.flatnonzero(latest.any(axis=0))):
        latest = (edges[:, parents] & latest[:, parents, None]).any(axis=1) & ~reached
        reached |= latest
    return reached


def project(edges: Bools, hidden: Bools) -> tuple[Bools, Bools]:
    """The latent projection onto the nodes that are not ``hidden``.

    Returns the directed edges, and the pairs that share a hidden cause.
    """
    paths = reachable(edges, np.flatnonzero(hidden).tolist())[..., ~hidden]
    below = paths[..., hidden, :]
    shared = (below.swapaxes(-1, -2) @ below) & ~np.eye(paths.shape[-1], dtype=bool)
    return paths[..., ~hidden, :], shared
