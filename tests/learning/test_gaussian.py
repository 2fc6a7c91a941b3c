"""The linear-Gaussian toolkit, against enumeration, least squares on rows, and causal-learn."""

import itertools
from math import comb

import networkx as nx
import numpy as np
import pytest
import statsmodels.api as sm
from scipy.stats import norm

from causaltourney import Action, Data, Goal, Knowledge, Setting, Variable
from causaltourney.learning import gaussian_search
from causaltourney.learning.classes import class_graphs
from causaltourney.learning.correlations import observed_moments
from causaltourney.learning.gaussian_search import gaussian_graphs
from causaltourney.learning.graphs import graph_values
from causaltourney.learning.pc import pc_graphs
from causaltourney.learning.search import Search

SEEDS = np.array([5], np.uint64)
DIAMOND = np.array([[0, 1, -1, 0], [0, 0, 0.7, 1], [0, 0, 0, 0.5], [0, 0, 0, 0]])


def sample(weights, rows, seed=0):
    shocks = np.random.default_rng(seed).normal(1, 1, (rows, len(weights)))
    return shocks @ np.linalg.inv(np.eye(len(weights)) - weights)


def random_rows(size, rows, seed, density=0.5):
    rng = np.random.default_rng(seed)
    weights = np.triu(rng.uniform(-1, 1, (size, size)) * (rng.random((size, size)) < density), 1)
    return sample(weights, rows, seed + 100)[:, rng.permutation(size)]


def data_of(rows, **options):
    variables = [Variable(f"V{at}", ()) for at in range(rows.shape[1])]
    return Data.from_rows(variables, rows[None], **options)


def nothing_known(data):
    return Knowledge.from_ranks(data.names, "V0", np.zeros(len(data.names)))


def least_squares(rows, child, parents):
    return sm.OLS(rows[:, child], np.c_[np.ones(len(rows)), rows[:, list(parents)]]).fit()


def bic_of(rows):
    known = {}

    def bic(graph):
        for child, column in enumerate(graph.T):
            if (key := (child, column.tobytes())) not in known:
                known[key] = -least_squares(rows, child, np.flatnonzero(column)).bic / 2
        return sum(known[child, column.tobytes()] for child, column in enumerate(graph.T))

    return bic


def all_graphs(size):
    """Each acyclic graph, once for each of its causal orders."""
    for order in itertools.permutations(range(size)):
        pairs = list(itertools.combinations(order, 2))
        for present in itertools.product([False, True], repeat=len(pairs)):
            graph = np.zeros((size, size), bool)
            graph[tuple(np.transpose(pairs))] = present
            yield graph


def as_set(graphs):
    return {np.ascontiguousarray(graph).tobytes() for graph in graphs}


@pytest.mark.parametrize("seed", range(6))
def test_the_best_graphs_are_those_of_enumeration(seed):
    rows = random_rows(4, 60, seed)
    data, bic, graphs = data_of(rows), bic_of(rows), list(all_graphs(4))
    knowledge = nothing_known(data)
    if seed % 2:
        possible = np.ones((4, 4), bool)
        possible[:, 3] = False
        knowledge = Knowledge.of(data.names, "V0", possible, np.eye(4, k=2, dtype=bool) & possible)
        graphs = [graph for graph in graphs if graph[0, 2] and not graph[:, 3].any()]
    scores = np.array([bic(graph) for graph in graphs])
    best = as_set(itertools.compress(graphs, scores > scores.max() - 1e-6))
    assert as_set(gaussian_graphs(Search(most=24), data, knowledge, SEEDS).edges) == best


@pytest.mark.parametrize("exhaustive", [True, False])
def test_draws_follow_the_posterior(exhaustive, monkeypatch):
    rows = random_rows(4, 15, 1)
    data, bic, graphs = data_of(rows), bic_of(rows), list(all_graphs(4))
    if not exhaustive:  # Gibbs sampling counts a graph once, however many orders it has.
        monkeypatch.setattr(gaussian_search, "_MOST_EXHAUSTIVE", 0)
        graphs = np.unique(graphs, axis=0)
    logs = np.array([bic(g) - sum(np.log(comb(3, k)) for k in g.sum(axis=0)) for g in graphs])
    expected = np.average(graphs, axis=0, weights=np.exp(logs - logs.max()))
    found = gaussian_graphs(Search(posterior=True, most=30_000), data, nothing_known(data), SEEDS)
    np.testing.assert_allclose(found.edges.mean(axis=0), expected, atol=0.03)


@pytest.mark.parametrize("seed", range(3))
def test_no_single_move_improves_on_the_climb(seed, monkeypatch):
    monkeypatch.setattr(gaussian_search, "_MOST_EXHAUSTIVE", 0)
    rows = random_rows(7, 200, seed)
    data, bic = data_of(rows), bic_of(rows)
    graph, *equivalent = gaussian_graphs(Search(), data, nothing_known(data), SEEDS).edges
    assert [bic(other) for other in equivalent] == pytest.approx([bic(graph)] * len(equivalent))
    for parent, child in itertools.permutations(range(7), 2):
        moved = graph.copy()
        moved[parent, child], moved[child, parent] = not graph[parent, child], False
        if nx.is_directed_acyclic_graph(nx.DiGraph(moved)):
            assert bic(moved) < bic(graph) + 0.01


@pytest.mark.parametrize("seed", range(8))
def test_pc_finds_the_skeleton_of_causal_learn(seed):
    library = pytest.importorskip("causallearn.search.ConstraintBased.PC")
    data = data_of(rows := random_rows(8, 150, seed, 0.35))
    ours = pc_graphs(data, nothing_known(data).spread(1), "V0", SEEDS, depth=6).first[0]
    theirs = library.pc(rows, show_progress=False).G.graph
    np.testing.assert_array_equal(ours | ours.T, theirs != 0)


def test_a_class_has_the_graphs_of_one_skeleton_and_the_same_colliders():
    def signature(graph):
        apart = ~(graph | graph.T | np.eye(4, dtype=bool))
        return apart.tobytes(), (graph[:, None] & graph[None] & apart[..., None]).tobytes()

    classes = {}
    for graph in np.unique(list(all_graphs(4)), axis=0):
        classes.setdefault(signature(graph), []).append(graph)
    assert len(classes) == 185
    for members in classes.values():
        found = class_graphs(np.any(members, axis=0)[None], SEEDS).edges
        assert len(found) == len(members)
        assert as_set(found) == as_set(members)


@pytest.mark.parametrize("ida", [False, True])
def test_values_approach_those_of_the_cut_equations(ida):
    data = data_of(sample(DIAMOND, 400_000))
    joint = (Setting("V0", 0, 2.0), Setting("V2", 0, -1.0))
    actions = [
        Action("nothing"),
        Action.dose("V1", 3),
        Action.dose("V3", 5),
        Action("joint", joint),
        Action("weak", joint, strength=0.5),
    ]

    def normal(doses, name):
        weights, means, spreads = DIAMOND.copy(), np.ones(4), np.ones(4)
        for at, dose in doses.items():
            weights[:, at], means[at], spreads[at] = 0, dose, 0
        paths = np.linalg.inv(np.eye(4) - weights)[:, name]
        return norm(means @ paths, max(np.linalg.norm(spreads * paths), 1e-12))

    goals = [
        (Goal(minimize="V3", costs={"joint": 2}), lambda d: -normal(d, 3).mean(), [0, 0, 0, 2, 0]),
        (Goal(["V3>4", "V3<=1"]), lambda d: normal(d, 3).sf(4) + normal(d, 3).cdf(1), 0),
        (
            Goal(utility={"V3>3": 2, "V2<0": -1}),
            lambda d: 2 * normal(d, 3).sf(3) - normal(d, 2).cdf(0),
            0,
        ),
    ]
    for goal, value, costs in goals:
        expected = [value(doses) for doses in ({}, {1: 3}, {3: 5}, {0: 2, 2: -1})]
        expected.append((expected[0] + value({0: 2}) + value({2: -1}) + expected[3]) / 4)
        found = graph_values(data, DIAMOND[None], goal, actions, ida=ida)[0]
        np.testing.assert_allclose(found, np.subtract(expected, costs), atol=0.015)


def test_paths_multiply_fitted_slopes_and_ida_adjusts_for_parents():
    rows, chain = sample(DIAMOND, 40), np.eye(4, k=1)[None]
    given = (data_of(rows), chain, Goal(maximize="V3"), [Action.dose("V1", d) for d in (0, 1)])
    paths = least_squares(rows, 2, [1]).params[1] * least_squares(rows, 3, [2]).params[1]
    assert np.diff(graph_values(*given)).item() == pytest.approx(paths)
    adjusted = least_squares(rows, 3, [1, 0]).params[1]
    assert np.diff(graph_values(*given, ida=True)).item() == pytest.approx(adjusted)


def test_experiments_orient_an_edge_and_leave_the_lever_its_own_mean():
    rng, dose = np.random.default_rng(0), Action.dose("V0", 4)
    taken = np.repeat([-1, 0], 200)
    cause = np.where(taken < 0, rng.normal(size=400), 4)
    rows = np.c_[cause, cause + rng.normal(size=400)]
    data = data_of(rows, taken=taken[None], actions=[dose])
    (graph,) = gaussian_graphs(Search(), data, nothing_known(data), SEEDS).edges
    assert graph.tolist() == [[False, True], [False, False]]
    values = graph_values(data, graph[None], Goal(maximize="V1"), [Action("nothing"), dose])
    expected = least_squares(rows, 1, [0]).predict([[1, cause[:200].mean()], [1, 4]])
    np.testing.assert_allclose(values[0], expected)


@pytest.mark.parametrize("missing", [0.05, 0.4])
def test_moments_use_complete_rows_or_else_pairs(missing):
    import pandas as pd

    rng = np.random.default_rng(0)
    rows = rng.normal(size=(2000, 8)) + rng.normal(size=(2000, 1))
    rows[rng.random(rows.shape) < missing] = np.nan
    frame = pd.DataFrame(rows).dropna() if missing < 0.1 else pd.DataFrame(rows)
    moments = observed_moments(data_of(rows))
    np.testing.assert_allclose(moments.correlation[0], frame.corr(), atol=1e-8)
    np.testing.assert_allclose([moments.mean[0], moments.sd[0]], [frame.mean(), frame.std()])
