"""Paths in batches of graphs."""

import networkx as nx
import numpy as np

from causaltourney.model.graphs import reachable_from


def test_what_one_node_reaches_is_what_networkx_finds():
    graphs = np.random.default_rng(0).random((30, 9, 9)) < 0.15
    for node in range(9):
        for edges, found in zip(graphs, reachable_from(graphs, node), strict=True):
            closure = nx.transitive_closure(nx.DiGraph(edges), reflexive=False)
            assert set(np.flatnonzero(found)) == set(closure[node])
