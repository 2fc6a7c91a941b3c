import numpy as np
import pytest

from causaltourney import Action, Data, Declined, InputError, Setting, Table, Variable, do_values
from causaltourney.kernels.graphs import list_ancestors, thin
from causaltourney.learning.estimation import fit
from causaltourney.learning.graphs import Graphs, graph_values
from oracles import enumerate_do, random_network


def random_graphs(rng, count, size, density):
    ranks = rng.random((count, size))
    return (ranks[:, :, None] < ranks[:, None]) & (rng.random((count, size, size)) < density)


def random_data(rng, size, trials, samples=40):
    variables = random_network(rng, size).variables
    rows = rng.integers([v.size for v in variables], size=(trials, samples, size))
    return Data.from_rows(variables, rows)


def fitted(data, graph, pseudo_count):
    names = np.array(data.names)
    parents = {name: names[graph[:, at]].tolist() for at, name in enumerate(data.names)}
    return fit(data, parents, pseudo_count)


ACTIONS = [
    Action.do("V0"),
    Action.do("V1", 0),
    Action("nothing"),
    Action("weak", (Setting("V2"),), strength=0.6, reliability=0.8),
    Action("both", (Setting("V0"), Setting("V2", 0)), strength=0.7),
    Action("more", (Setting("V1"),), strength=0.2, additive=True),
]


@pytest.mark.parametrize("pseudo_count", [0.0, 0.5])
def test_each_trial_gets_the_values_of_its_own_graph(pseudo_count):
    rng = np.random.default_rng(0)
    data, graphs = random_data(rng, 4, 8), random_graphs(rng, 8, 4, 0.7)
    values = graph_values(data, graphs, Setting("V3"), ACTIONS, pseudo_count)
    for trial, graph in enumerate(graphs):
        network = fitted(data.trial(trial), graph, pseudo_count)
        expected = [enumerate_do(network, Setting("V3"), action) for action in ACTIONS]
        assert values[trial] == pytest.approx(expected)
        alone = graph_values(data.trial(trial), graph, Setting("V3"), ACTIONS, pseudo_count)
        assert np.array_equal(alone, values[trial])


@pytest.mark.parametrize(("size", "density"), [(4, 0.6), (14, 0.15), (24, 0.2)])
def test_the_graphs_of_a_trial_are_averaged(size, density):
    rng = np.random.default_rng(size)
    data, counts = random_data(rng, size, 3), np.array([4, 1, 3])
    edges = random_graphs(rng, 8, size, density)
    edges[1] = edges[0]
    graphs = Graphs.of(edges, counts)
    each = [
        do_values(fitted(data.trial(owner), graph, 1), Setting("V3"), ACTIONS)[0]
        for owner, graph in zip(graphs.owners, edges, strict=True)
    ]
    expected = [np.mean(part, axis=0) for part in np.split(each, [4, 5])]
    assert np.allclose(graph_values(data, graphs, Setting("V3"), ACTIONS, 1), expected)


def test_rows_that_set_a_variable_say_nothing_of_its_mechanism():
    action = Action.do("A")
    rows, taken = [[0, 0], [0, 0], [1, 1], [1, 1], [1, 0], [1, 1]], [-1, -1, 0, 0, 0, 0]
    data = Data.from_rows([Variable("A"), Variable("B")], rows, taken=taken, actions=[action])
    values = graph_values(data, np.array([[0, 1], [0, 0]]), Setting("B"), [action, Action("wait")])
    assert values.tolist() == [0.75, 0.0]


def test_bad_graphs_and_unknown_actions_are_named():
    data, target = Data.from_rows([Variable("A"), Variable("B")], [[0, 1]]), Setting("B")
    with pytest.raises(InputError, match="cycle: A -> B -> A"):
        graph_values(data, ~np.eye(2, dtype=bool), target, [Action.do("A")])
    with pytest.raises(InputError, match="2 × 2"):
        graph_values(data, np.zeros((3, 3)), target, [Action.do("A")])
    with pytest.raises(Declined, match="not told for pill"):
        graph_values(data, np.zeros((2, 2)), target, [Action("pill", uncertain=True)])
    policy = Action("policy", (Setting("A"),), table=Table.of(np.eye(2)))
    with pytest.raises(Declined, match="table of policy"):
        graph_values(data, np.zeros((2, 2)), target, [policy])


@pytest.mark.parametrize("seed", range(5))
def test_ancestors_are_listed_after_their_parents(seed):
    rng = np.random.default_rng(seed)
    ranks, wanted = rng.permutation(12), rng.permutation(12) < 2
    edges = (ranks[:, None] < ranks) & (rng.random((12, 12)) < 0.25)
    order, cursors = np.empty((2, 12), np.int64)
    listed = order[: list_ancestors(edges, wanted, order, cursors)]
    expected = np.linalg.matrix_power(edges | np.eye(12, dtype=bool), 12) @ wanted
    assert sorted(listed) == list(np.flatnonzero(expected))
    assert not np.tril(edges[np.ix_(listed, listed)]).any()


def test_thinning_serves_every_wanted_variable():
    edges, sizes = np.zeros((46, 46), dtype=bool), np.full(46, 2)
    edges[:22, 44] = edges[22:44, 45] = True
    one, both, strengths = edges.copy(), edges.copy(), np.arange(46.0 * 46).reshape(46, 46) % 7
    thin(one, strengths, sizes, np.arange(46) == 44)
    thin(both, strengths, sizes, np.arange(46) >= 44)
    assert one[:, 44].sum() < 19 < one[:, 45].sum()
    assert 10 < both[:, 44:].sum(axis=0).min() <= both.sum(axis=0).max() < 19
