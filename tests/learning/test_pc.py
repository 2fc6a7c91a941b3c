import itertools

import numpy as np
import pytest
from scipy import stats

from causaltourney import (
    Action,
    Data,
    Knowledge,
    Network,
    Node,
    Table,
    Variable,
    joint,
    markov_equivalent,
    read_network,
    sample_rows,
)
from causaltourney.learning.independence import independence
from causaltourney.learning.pc import pc_graphs
from oracles import example_network, random_network

SEED = np.zeros(1, np.uint64)


def unknown(data):
    return Knowledge.from_ranks(data.names, data.names[0], np.zeros(len(data.names)))


def exact(rng, edges):
    """Weighted rows that hold the distribution of a random world with these edges."""
    names, nodes = "ABCDE", []
    for name, column in zip(names, edges.T, strict=True):
        chance = rng.uniform(0.1, 0.9, (1, *[2] * column.sum()))
        table = Table(np.stack([1 - chance, chance], -1))
        nodes.append(Node(name, table, tuple(itertools.compress(names, column))))
    weights = np.round(joint(Network(nodes), names).ravel() * 1e11).astype(int)
    rows = [list(itertools.product((0, 1), repeat=5))]
    return Data.from_rows([Variable(name) for name in names], rows, weights=weights)


def equivalents(edges):
    """Every orientation of the edges along some order that keeps the independences."""

    def parents(graph):
        return {str(at): [str(p) for p in np.flatnonzero(graph[:, at])] for at in range(5)}

    graphs = ((edges | edges.T) & np.less.outer(r, r) for r in itertools.permutations(range(5)))
    return [g for g in graphs if markov_equivalent(parents(g), parents(edges))]


@pytest.mark.parametrize("statistic", ["g", "chi-square"])
@pytest.mark.parametrize("seed", range(4))
def test_independence_is_scipys_summed_over_strata(statistic, seed):
    network = random_network(rng := np.random.default_rng(seed), 4, most_states=4)
    data = Data.from_rows(network.variables, sample_rows(network, 150, rng)[0])
    total = freedom = 0
    for table in data.counts("V2", "V0", "V1"):
        seen = table[table.any(axis=1)][:, table.any(axis=0)]
        if seen.size:
            result = stats.chi2_contingency(seen, False, int(statistic != "g"))
            total, freedom = total + result.statistic, freedom + result.dof
    expected = (total, freedom, stats.chi2.sf(total, freedom) if freedom else 1)
    assert independence(data, "V0", "V1", ["V2"], statistic) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(12))
def test_the_exact_distribution_gives_the_whole_class_within_the_knowledge(seed):
    rng = np.random.default_rng(seed)
    edges = np.triu(rng.random((5, 5)) < 0.5, 1)
    data, ranks = exact(rng, edges), np.arange(5) * (seed % 2) // 3
    knowledge = Knowledge.from_ranks(data.names, "E", ranks)
    ours = pc_graphs(data, knowledge, "E", SEED, most=120).edges
    wanted = {g.tobytes() for g in equivalents(edges) if (g <= knowledge.possible).all()}
    assert sorted(graph.tobytes() for graph in ours) == sorted(wanted)
    assert {g.tobytes() for g in pc_graphs(data, knowledge, "E", SEED, most=2).edges} <= wanted


def test_a_pair_that_cannot_be_joined_still_shows_its_collider():
    edges = np.zeros((5, 5), dtype=bool)
    edges[[0, 1], 2] = True
    data = exact(np.random.default_rng(0), edges)
    knowledge = Knowledge.of(data.names, "C", edges | edges.T)
    assert np.array_equal(pc_graphs(data, knowledge, "C", SEED).edges, [edges])


@pytest.mark.parametrize(
    ("name", "samples"), [("earthquake", 9000), ("cancer", 5000), ("survey", 2000)]
)
def test_the_skeleton_is_pyagrums(name, samples, tmp_path):
    import pyagrum as gum

    network = read_network(example_network(name, tmp_path))
    data = Data.from_rows(
        network.variables, sample_rows(network, samples, np.random.default_rng(0))
    )
    data.trial(0).to_pandas().to_csv(tmp_path / "rows.csv", index=False)
    learner = gum.BNLearner(str(tmp_path / "rows.csv"))
    learner.usePC().useG2Test().setPCAlpha(0.05).setPCStable(True)
    pattern = learner.learnPDAG()
    ours = pc_graphs(data, unknown(data), data.names[0], SEED).first[0]
    theirs = {frozenset(pair) for pair in (*pattern.arcs(), *pattern.edges())}
    assert {frozenset(pair) for pair in np.argwhere(ours).tolist()} == theirs


def test_rows_from_experiments_enter_no_test():
    rows, action = [[[0, 0], [0, 1], [1, 0], [1, 1], [1, 1]]], Action.do("A")
    data = Data.from_rows(
        [Variable("A"), Variable("B")],
        rows,
        weights=[9, 9, 9, 9, 500],
        taken=[-1, -1, -1, -1, 0],
        actions=[action],
    )
    assert not pc_graphs(data, unknown(data), "B", SEED).edges.any()
    told = Knowledge.from_edges("AB", "B", possible=[("A", "B")], min_parents={"B": 1})
    assert pc_graphs(data, told, "B", SEED).edges.tolist() == [[[False, True], [False, False]]]


def test_a_variable_that_its_parents_determine_keeps_its_effects(tmp_path):
    network = read_network(example_network("asia", tmp_path))
    data = Data.from_rows(network.variables, sample_rows(network, 3000, np.random.default_rng(0)))
    graph = pc_graphs(data, unknown(data), "dysp", SEED).first[0]
    assert (graph | graph.T)[data.axis("either"), data.axis("xray")]


@pytest.mark.parametrize("axes", [[0, 1], [3, 2], [2, 0, 4], [4, 1, 3, 2]])
def test_tables_large_and_small_are_tested_on_their_complete_rows(axes):
    """Small tables are counted by bit sets, and large ones row by row."""
    from causaltourney.kernels.pc_tests import Rows, sample_of, test_last_two

    rng, sizes = np.random.default_rng(len(axes)), np.array([2, 3, 12, 15, 7])
    columns, weights = rng.integers(0, sizes + 1, (900, 5)).T, rng.integers(0, 4, 900)
    table = np.zeros(sizes[axes] + 1)
    np.add.at(table, tuple(columns[axes]), weights)
    expected = np.zeros(2)
    for stratum in table[tuple(map(slice, sizes[axes]))].reshape(-1, *sizes[axes[-2:]]):
        if (seen := stratum[stratum.any(axis=1)][:, stratum.any(axis=0)]).size:
            found = stats.chi2_contingency(seen, correction=False)
            expected += found.statistic, found.dof
    sample = sample_of(
        Rows(columns.astype(np.uint8, order="C")[None], weights[None], sizes, True), 0
    )
    np.testing.assert_allclose(test_last_two(sample, np.array(axes))[:2], expected)
