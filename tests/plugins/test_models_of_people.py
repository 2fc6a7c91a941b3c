"""The strategies that choose an experiment or give a judgement, against enumeration and draws."""

import itertools

import networkx as nx
import numpy as np
import pytest
from scipy import stats

import causaltourney as ct
from causaltourney.analysis.people.predictions import Predictor
from oracles import enumerate_joint

NAMES = "ABCD"
STATES = list(itertools.product((0, 1), repeat=4))


def scores(strategy, settings=None, **columns):
    stimuli = ct.read_stimuli({"stimulus": ["s"]} | {k: [v] for k, v in columns.items()})
    return Predictor(ct.find_strategy(strategy), stimuli, 0).scores(settings or {})[0, 0]


def random_graph(rng):
    pairs = list(itertools.combinations(rng.permutation(4).tolist(), 2))
    return [pairs[at] for at in rng.choice(6, rng.integers(1, 6), replace=False)]


def written(graph):
    return " ".join(f"{NAMES[a]}>{NAMES[b]}" for a, b in graph)


def joint(graph, strength, background, root, forced=None):
    def chance(state, node):
        parents = [a for a, b in graph if b == node]
        leak = background if parents else root
        on = 1 - (1 - leak) * (1 - strength) ** sum(state[a] for a in parents)
        return state[node] if node == forced else on if state[node] else 1 - on

    return np.array([np.prod([chance(state, node) for node in range(4)]) for state in STATES])


@pytest.mark.parametrize("seed", range(6))
def test_the_choice_of_an_experiment_follows_its_definitions(seed):
    rng = np.random.default_rng(seed)
    graphs, leak = [random_graph(rng), random_graph(rng)], seed % 2 / 10
    columns = {"graph1": written(graphs[0]), "graph2": written(graphs[1]), "nodes": 4}
    columns |= {"strength": 0.8, "background": leak}
    bits, central = np.zeros((2, 4))
    for node, graph in itertools.product(range(4), graphs):
        outcomes = [joint(one, 0.8, leak, leak, node) for one in graphs]
        bits[node] = np.mean([stats.entropy(one, np.mean(outcomes, axis=0)) for one in outcomes])
        below = {node} | nx.descendants(nx.DiGraph([*graph, (node, "sink")]), node)
        central[node] = max(central[node], np.mean([a in below for a, _ in graph]))
    assert scores("expected-information", **columns) == pytest.approx(bits / bits.sum())
    assert scores("positive-test", **columns) == pytest.approx(central / central.sum())


@pytest.mark.parametrize("seed", range(4))
def test_the_bayes_net_enumerates_and_a_long_chain_of_mutations_nears_it(seed):
    graph, states = random_graph(np.random.default_rng(seed)), np.array(STATES)
    weights = joint(graph, 0.5, 0.3, 0.4) * (states[:, 1] == 1) * (states[:, 3] == 0)
    columns = {"graph": written(graph), "nodes": 4, "query": "A", "given": "B=1 D=0"}
    told = {"base_rate": 0.4, "strength": 0.5, "background": 0.3}
    exact = weights @ states[:, 0] / weights.sum()
    assert scores("causal-bayes-net", **columns, **told) == pytest.approx([exact])
    assert scores("causal-bayes-net", told, **columns) == pytest.approx([exact])
    long = scores("mutation-sampler", told | {"length": 200}, **columns)
    assert long == pytest.approx([exact], abs=0.02)


def test_the_mutation_sampler_is_the_mean_of_simulated_chains_and_violates_markov():
    rng, weights = np.random.default_rng(0), joint([(0, 1), (0, 2)], 0.75, 0.25, 0.5)
    here, visits = rng.choice([0, 15], 100_000), np.zeros(16)
    for _ in range(6):
        visits += np.bincount(here, minlength=16)
        proposed = here ^ (1 << rng.integers(4, size=len(here)))
        here = np.where(rng.random(len(here)) < weights[proposed] / weights[here], proposed, here)
    states, found = np.array(STATES), []
    for other in (1, 0):
        given = visits * (states[:, 0] == 1) * (states[:, 2] == other)
        columns = {"graph": "A>B A>C", "nodes": 4, "query": "B", "given": f"A=1 C={other}"}
        found.append(scores("mutation-sampler", {"length": 6}, **columns).item())
        assert found[-1] == pytest.approx(given @ states[:, 1] / given.sum(), abs=0.01)
    assert found[0] > found[1] + 0.05


def weighed(cells, sign):
    """Draws of a link's strength and the effect's two chances, with their likelihoods."""
    without, strength = np.random.default_rng(0).random((2, 400_000))
    with_cause = without + strength * {1: 1 - without, 0: 0, -1: -without}[sign]
    chances = np.array([with_cause, 1 - with_cause, without, 1 - without])
    return strength, with_cause, without, (chances ** np.array(cells)[:, None]).prod(axis=0)


@pytest.mark.parametrize("cells", [(6, 2, 2, 6), (2, 8, 5, 5), (4, 0, 4, 0), (9, 11, 1, 19)])
def test_strengths_and_structure_induction_are_posterior_means(cells):
    counts = dict(zip(("n11", "n10", "n01", "n00"), cells, strict=True))
    drawn = {sign: weighed(cells, sign) for sign in (1, 0, -1)}
    for framing, links in (("generative", [1]), ("preventive", [-1]), ("bidirectional", [1, -1])):
        total = sum(sign * drawn[sign][0] @ drawn[sign][3] for sign in links)
        for name, signs in (("uniform-strength", links), ("structure-averaged", [*links, 0])):
            mean = total / sum(drawn[sign][3].sum() for sign in signs)
            assert scores(name, framing=framing, **counts) == pytest.approx([mean], abs=0.01)
    _, with_cause, without, weights = np.hstack([drawn[1], drawn[0]])
    rate = np.random.default_rng(1).beta(sum(cells[:2]) + 1, sum(cells[2:]) + 1, len(weights))
    diagnosis = rate * with_cause / (rate * with_cause + (1 - rate) * without)
    for query, given, values in (
        ("C", "E", diagnosis),
        ("E", "C", with_cause),
        ("E", "C=0", without),
    ):
        judged = scores("structure-induction", query=query, given=given, **counts)
        assert judged == pytest.approx([np.average(values, weights=weights)], abs=0.005)


def test_the_true_graph_of_two_hypotheses_is_either_one_equally_often():
    firsts = 0
    for trial in range(100):
        played = ct.replay("two-hypotheses", "random", trial=trial, settings={"background": 0.1})
        true = sorted((at["A"], at["B"], at["C"], p) for at, p in enumerate_joint(played.world))
        matches = np.isclose(played.knowledge.hypotheses.joint(), np.array(true)[:, -1]).all(axis=1)
        assert matches.sum() == 1
        firsts += matches[0]
    assert 35 < firsts < 65


def test_experiments_are_ranked_and_every_other_strategy_declines_without_failing():
    usual = ct.run("two-hypotheses", trials=300, jobs=0).leaderboard
    assert [one.strategy for one in usual.standings] == ["expected-information", "positive-test"]
    assert usual["expected-information"].score.value == pytest.approx(100)
    assert 40 < usual["positive-test"].score.value < 80
    assert ct.run("two-hypotheses", "all", settings={"budget": 4}, trials=3, jobs=0).failures == []


@pytest.mark.parametrize("command", ["explain", "challenge", "effects"])
def test_what_needs_an_outcome_says_so_and_writes_nothing(tmp_path, command):
    arguments = {"effects": ["two-hypotheses"]}
    with pytest.raises(ct.InputError, match=r"\w needs an outcome to bring about"):
        getattr(ct, command)(*arguments.get(command, ["positive-test", "two-hypotheses"]))
    assert not list(tmp_path.iterdir())
