import itertools
from dataclasses import replace
from functools import cache

import networkx as nx
import numpy as np
import pytest

from causaltourney import (
    Action,
    Data,
    InputError,
    Knowledge,
    Problem,
    Setting,
    Variable,
    do_values,
    every_setting,
    sample_rows,
)
from causaltourney.learning import search as searching
from causaltourney.learning.averaging import learned_values
from causaltourney.learning.estimation import fit
from causaltourney.learning.scores import Score
from causaltourney.learning.search import Search
from oracles import random_network

SCORES = [Score("k2"), Score("bdeu", 2.0), Score("bic")]
NAMES = ("V0", "V1", "V2", "V3")


def sampled(seed, size=4, samples=30, **options):
    network = random_network(rng := np.random.default_rng(seed), size, **options)
    return Data.from_rows(network.variables, sample_rows(network, samples, rng))


def told(data, level):
    ranks = {"none": 0, "roles": np.array(data.names) == "V3", "order": np.array(data.names)}[level]
    ranks = np.unique(np.broadcast_to(ranks, len(data.names)), return_inverse=True)[1]
    return Knowledge.from_ranks(data.names, "V3", ranks).spread(data.trials)


@cache
def every_dag(size):
    graphs = np.zeros((2 ** (size * (size - 1)), size, size), dtype=bool)
    graphs[:, ~np.eye(size, dtype=bool)] = list(itertools.product((0, 1), repeat=size**2 - size))
    return graphs[~np.linalg.matrix_power(graphs, size).any(axis=(1, 2))]


def parents_in(data, graph):
    return {
        n: tuple(itertools.compress(data.names, graph[:, at])) for at, n in enumerate(data.names)
    }


def totals(data, graphs, score):
    family = cache(lambda child, parents: score.family(data, child, parents)[0])
    return np.array([sum(itertools.starmap(family, parents_in(data, g).items())) for g in graphs])


def allowed(knowledge):
    graphs, one = every_dag(len(knowledge.names)), knowledge.trial(0)
    fits = ((graphs <= one.possible) & (graphs >= one.required)).all(axis=(1, 2))
    return graphs[fits & (graphs.sum(axis=1) >= one.min_parents).all(axis=1)]


def found(search, data, knowledge, seed=0):
    return search.graphs(data, knowledge, "V3", np.full(data.trials, seed, np.uint64)).edges


def as_set(graphs):
    return {graph.tobytes() for graph in graphs}


@pytest.mark.parametrize("samples", [25, 9000])
def test_k2_and_bic_are_pyagrums(samples, tmp_path):
    import pyagrum as gum

    data, template = sampled(3, samples=samples).trial(0), gum.BayesNet()
    for variable in data.variables:
        template.add(gum.LabelizedVariable(variable.name, "", list(variable.states)))
    data.to_pandas().to_csv(tmp_path / "rows.csv", index=False)
    learner = gum.BNLearner(str(tmp_path / "rows.csv"), template)
    for kind, choose in (("k2", learner.useScoreK2), ("bic", learner.useScoreBIC)):
        choose()
        for child, *parents in (NAMES[:1], NAMES[1:3], NAMES):
            bits = Score(kind).family(data, child, parents) / np.log(2)
            assert bits == pytest.approx(learner.score(child, parents), rel=1e-5)


@pytest.mark.parametrize("samples", [60, 9000])
def test_bdeu_is_pgmpys(samples):
    from pgmpy.structure_score import BDeu

    data = sampled(3, samples=samples).trial(0)
    states = {variable.name: list(variable.states) for variable in data.variables}
    theirs = BDeu(data.to_pandas(), equivalent_sample_size=5, state_names=states)
    for child, *parents in (NAMES[:1], NAMES[1:3], NAMES):
        ours = Score("bdeu", 5).family(data, child, parents)
        assert ours == pytest.approx(theirs.local_score(child, tuple(parents)))


@pytest.mark.parametrize("score", SCORES, ids=str)
@pytest.mark.parametrize("seed", range(6))
def test_exhaustive_search_finds_exactly_the_best_graphs(score, seed):
    data = sampled(seed, samples=(4, 60)[seed % 2])
    knowledge = told(data, ("none", "roles")[seed // 3])
    if seed % 3 == 2:
        edge = np.outer(np.array(data.names) == "V0", np.array(data.names) == "V1")
        least = 2 * (np.array(data.names) == "V3")
        knowledge = Knowledge.of(data.names, "V3", knowledge.possible, edge, least)
    graphs = allowed(knowledge)
    scores = totals(data, graphs, score)
    ours = found(Search(score, most=600), data, knowledge)
    assert as_set(ours) == as_set(graphs[scores > scores.max() - 1e-7])
    assert len(as_set(ours)) == len(ours)
    assert as_set(found(Search(score, most=2), data, knowledge)) <= as_set(ours)


@pytest.mark.parametrize("exhaustive", [True, False])
def test_drawn_graphs_follow_the_posterior(exhaustive, monkeypatch):
    data, graphs = sampled(1, samples=12), every_dag(4)
    weights = np.exp(totals(data, graphs, Score()))
    if exhaustive:
        weights *= [len(list(nx.all_topological_sorts(nx.DiGraph(graph)))) for graph in graphs]
    else:
        monkeypatch.setattr(searching, "EXHAUSTIVE_CELLS", 0)
    drawn = found(Search(posterior=True, most=8000), data, told(data, "none"))
    assert np.allclose(drawn.mean(axis=0), np.average(graphs, 0, weights), atol=0.03)


@pytest.mark.parametrize("posterior", [False, True])
@pytest.mark.parametrize("score", SCORES, ids=str)
def test_given_an_order_the_average_over_graphs_is_exact(score, posterior):
    data = sampled(2, samples=6)
    knowledge = told(data, "order")
    knowledge = replace(knowledge, min_parents=1 * (np.array([data.names]) == "V3"))
    actions = every_setting(v for v in data.variables if v.name != "V3")
    graphs = allowed(knowledge)
    scores = totals(data, graphs, score)
    weights = np.exp(scores) if posterior else scores > scores.max() - 1e-7
    each = [do_values(fit(data, parents_in(data, g), 0.5), Setting("V3"), actions) for g in graphs]
    problem = Problem(data, Setting("V3"), actions, knowledge)
    values, graph = learned_values(problem, Search(score, posterior), 0.5)
    assert np.allclose(values, np.average(each, 0, weights))
    assert totals(data, graph, score) == pytest.approx(scores.max())


@pytest.mark.parametrize("score", SCORES, ids=str)
@pytest.mark.parametrize("seed", range(3))
def test_climbing_ends_where_no_move_gains_even_with_experiments(score, seed, monkeypatch):
    monkeypatch.setattr(searching, "EXHAUSTIVE_CELLS", 0)
    plain, rng = sampled(seed, samples=80, density=0.8), np.random.default_rng(seed)
    data = Data.from_rows(
        plain.variables,
        plain.rows,
        weights=rng.integers(0, 2 + 300 * (seed == 2), 80),
        taken=rng.integers(-1, seed % 2, 80),
        actions=[Action.do("V1")] * (seed % 2),
    )
    graphs = every_dag(4)
    ours, scores = (
        found(Search(score, most=24), data, told(data, "none")),
        totals(data, graphs, score),
    )
    changes = graphs != ours[0]
    near = (changes | changes.swapaxes(1, 2)).sum(axis=(1, 2)) <= 2
    assert as_set(ours) <= as_set(graphs)
    assert np.allclose(totals(data, ours, score), scores[near].max())


def test_trials_with_different_knowledge_are_played_as_if_alone():
    data = sampled(5, worlds=3, samples=20)
    kinds = [told(data, level).possible[0] for level in ("order", "none", "roles")]
    knowledge = Knowledge.of(data.names, "V3", np.array(kinds))
    problem = Problem(data, Setting("V3"), [Action.do("V0"), Action.do("V2")], knowledge)
    for search in (Search(), Search(posterior=True)):
        alone = [learned_values(problem.trial(t).as_batch(), search)[0][0] for t in range(3)]
        assert np.allclose(learned_values(problem, search)[0], alone, atol=1e-14, rtol=0)


def test_a_search_that_would_grow_dense_stays_tractable():
    rng, names = np.random.default_rng(0), [f"V{index}" for index in range(70)]
    rows = rng.random((1500, 12)) @ rng.normal(size=(12, 70))
    data = Data.from_rows([Variable(n) for n in names], rows > np.median(rows, axis=0)).as_batch()
    problem = Problem(data, Setting("V3"), [Action.do("V0")], told(data, "roles"))
    values, graph = learned_values(problem, Search())
    assert 0 < values[0, 0] < 1
    assert graph.sum() > 100


@pytest.mark.parametrize("size", [4, 14])
def test_knowledge_that_no_graph_satisfies_is_refused(size):
    data = sampled(0, size)
    knowledge = Knowledge.of(data.names, "V3", ~np.eye(size, dtype=bool), min_parents=1)
    with pytest.raises(InputError, match="no acyclic graph"):
        found(Search(), data, knowledge)


@pytest.mark.parametrize("cells", [0, searching.EXHAUSTIVE_CELLS])
def test_equivalent_graphs_still_tie_in_a_billion_rows(cells, monkeypatch):
    monkeypatch.setattr(searching, "EXHAUSTIVE_CELLS", cells)
    rows, weights = list(np.ndindex(2, 2, 2, 2)), np.random.default_rng(0).integers(10**8, size=16)
    data = Data.from_rows([Variable(name) for name in NAMES], [rows], weights=weights)
    assert len(found(Search(Score("bdeu"), most=30), data, told(data, "none"))) == 24


@pytest.mark.parametrize("seed", range(5))
def test_paths_are_mended_as_edges_go(seed):
    from causaltourney.kernels.graphs import find_paths, remove_paths

    rng = np.random.default_rng(seed)
    order = rng.permutation(15)
    edges = np.ascontiguousarray(np.triu(rng.random((15, 15)) < 0.25, 1)[np.ix_(order, order)])
    find_paths(edges, paths := np.empty_like(edges))
    for parent, child in rng.permutation(np.argwhere(edges)):
        edges[parent, child] = False
        remove_paths(edges, paths, parent)
        closure = nx.transitive_closure(nx.DiGraph(edges))
        np.testing.assert_array_equal(paths, nx.to_numpy_array(closure, range(15), weight=None))
