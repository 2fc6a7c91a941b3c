"""What a graph alone says: d-separation, Markov equivalence, and how many graphs there are.

A graph is a network, or a mapping from each node to its parents.
"""

import math
from collections.abc import Iterable, Sequence
from itertools import combinations

from causaltourney.errors import InputError, TooLarge, unknown
from causaltourney.model.graphs import Parents, ancestors, topological_order
from causaltourney.model.network import Network

_MOST_COUNTED_NODES = 300

_Names = str | Iterable[str]


def d_separated(
    graph: Network | Parents, first: _Names, second: _Names, given: _Names = ()
) -> bool:
    """Whether ``given`` blocks every path between ``first`` and ``second``.

    It does exactly if it separates them in the moral graph of the ancestors of all three.
    """
    parents = _parents(graph)
    sources, sinks, blocked = (_names(names, parents) for names in (first, second, given))
    if shared := (sources & sinks) | (blocked & (sources | sinks)):
        raise InputError(f"d-separation needs distinct variables, but {min(shared)} is named twice")
    relevant = ancestors(parents, sources | sinks | blocked)
    families: dict[str, list[str]] = {name: [name] for name in relevant}
    for child in relevant:
        for parent in parents[child]:
            families[parent].append(child)
    reached, frontier = sources | blocked, list(sources)
    while frontier:
        for child in families[frontier.pop()]:
            new = {child, *parents[child]} - reached
            reached |= new
            frontier += new
    return reached.isdisjoint(sinks)


def separator(
    parents: Parents, first: str, second: str, candidates: Sequence[str], given: Sequence[str] = ()
) -> list[str] | None:
    """Some ``candidates`` that d-separate two nodes together with ``given``, with none to spare.

    The earlier candidates are dropped first. None means that all of them together will not do.
    """
    chosen = list(candidates)
    if not d_separated(parents, first, second, [*chosen, *given]):
        return None
    for name in candidates:
        rest = [other for other in chosen if other != name]
        if d_separated(parents, first, second, [*rest, *given]):
            chosen = rest
    return chosen


def markov_equivalent(first: Network | Parents, second: Network | Parents) -> bool:
    """Whether two graphs imply the same independences, so that seeing cannot tell them apart.

    They do exactly if they have the same nodes, adjacencies and unshielded colliders.
    """
    return _pattern(_parents(first)) == _pattern(_parents(second))


def count_dags(nodes: int) -> int:
    """The number of directed acyclic graphs on labelled nodes, by Robinson's recurrence."""
    if not isinstance(nodes, int) or nodes < 0:
        raise InputError(f"the number of nodes must be a whole number from 0, not {nodes!r}")
    if nodes > _MOST_COUNTED_NODES:
        raise TooLarge(f"{nodes:,} nodes; the limit for counting is {_MOST_COUNTED_NODES}")
    counts = [1]
    for size in range(1, nodes + 1):
        terms = (
            (-1) ** (roots + 1) * math.comb(size, roots) * counts[-roots] << roots * (size - roots)
            for roots in range(1, size + 1)
        )
        counts.append(sum(terms))
    return counts[-1]


def _parents(graph: Network | Parents) -> Parents:
    """The parents of every node. In a mapping, a node without parents needs no entry."""
    if isinstance(graph, Network):
        return graph.parents
    listed = {name: (above,) if isinstance(above, str) else above for name, above in graph.items()}
    parents = {parent: () for above in listed.values() for parent in above} | listed
    topological_order(parents)
    return parents


def _names(names: _Names, parents: Parents) -> set[str]:
    listed = [names] if isinstance(names, str) else list(names)
    for name in listed:
        if name not in parents:
            raise unknown("variable", name, parents)
    return set(listed)


def _pattern(parents: Parents) -> tuple[object, ...]:
    adjacent = {frozenset((parent, child)) for child in parents for parent in parents[child]}
    colliders = {
        (pair, child)
        for child, above in parents.items()
        for pair in map(frozenset, combinations(set(above), 2))
        if pair not in adjacent
    }
    return set(parents), adjacent, colliders
