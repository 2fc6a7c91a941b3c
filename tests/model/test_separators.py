"""Separators and descendants, against networkx."""

import networkx as nx
import numpy as np

from causaltourney.model.graphs import descendants, reachable_from
from causaltourney.model.separation import separator


def test_separators_are_minimal_and_found_if_there_is_one():
    rng, names = np.random.default_rng(0), list("abcdefg")
    for _ in range(200):
        parents = {n: [p for p in names[:at] if rng.random() < 0.35] for at, n in enumerate(names)}
        graph = nx.DiGraph(parents).reverse()
        first, second, hidden = map(str, rng.choice(names, 3, replace=False))
        assert descendants(parents, [first]) == {first, *nx.descendants(graph, first)}
        earlier = nx.ancestors(graph, first) | nx.ancestors(graph, second)
        found = separator(parents, first, second, sorted(earlier - {first, second, hidden}))
        if found is None:
            allowed = set(names) - {first, second, hidden}
            assert nx.find_minimal_d_separator(graph, first, second, restricted=allowed) is None
        else:
            assert nx.is_minimal_d_separator(graph, first, second, set(found))


def test_what_one_node_reaches_in_a_batch_of_cyclic_graphs():
    graphs = np.random.default_rng(0).random((30, 9, 9)) < 0.15
    closures = [nx.transitive_closure(nx.DiGraph(edges), reflexive=False) for edges in graphs]
    for node in range(9):
        found = [set(np.flatnonzero(row)) for row in reachable_from(graphs, node)]
        assert found == [set(closure[node]) for closure in closures]
