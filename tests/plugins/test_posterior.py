"""What the posterior strategy achieves, and what it survives."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

import oracles
from causaltourney import (
    Action,
    Data,
    Knowledge,
    Network,
    Node,
    NoisyOr,
    Problem,
    Setting,
    Table,
    Variable,
    check,
    do_values,
    find_strategy,
    intervene,
    run,
    sample_rows,
)
from causaltourney.tournament.blocks import Batch, Block
from causaltourney.tournament.plan import plan_run
from causaltourney.tournament.scoring import choice_shares
from causaltourney_plugins.posterior import posterior, priors, relevance


def deal(scenario, trials, **settings):
    (cell,) = plan_run(scenario, "random", settings, trials, 0, None, ()).cells
    hand = Batch(cell, Block(cell, 0, trials), slice(0, trials))
    return hand, hand.block.truth


def regret(scores, truth):
    return (choice_shares(scores) * (truth.max(axis=1, keepdims=True) - truth)).sum(axis=1).mean()


def regret_of(name, hand, truth):
    return regret(find_strategy(name)(hand.problem(name)), truth)


def test_it_keeps_the_contract():
    assert check("posterior").failures == []


@pytest.mark.parametrize("noise", [0, 0.1])
def test_it_beats_the_benchmark_finds_the_noise_and_knows_its_error(noise):
    hand, truth = deal("correlated-causes", 400, causes=4, samples=1000, noise=noise)
    decision = posterior.decide(hand.problem("posterior"))
    assert regret(decision.scores, truth) < 0.85 * regret_of("bayesian", hand, truth)
    assert np.median(decision.diagnostics["noise"]) == pytest.approx(noise, abs=0.01)
    errors = decision.estimates - truth
    assert 0.85 < (np.abs(errors) < 2 * decision.uncertainty).mean() < 0.99
    assert (errors**2).mean() / (decision.uncertainty**2).mean() == pytest.approx(1, abs=0.35)


@pytest.mark.parametrize(
    ("scenario", "settings"),
    [
        ("correlated-causes", {"causes": 3, "samples": 50, "noise": 0.1, "budget": 10}),
        ("correlated-causes", {"causes": 3, "samples": 100, "noise": 0.03}),
        ("fallible-cues", {"role_error": 0.2, "samples": 100}),
        ("hidden-confounder", {"confounding": 0.9, "samples": 1000}),
        ("unknown-targets", {"budget": 9}),
        ("correlated-causes", {"causes": 14, "samples": 100, "budget": 2}),
    ],
)
def test_a_trial_has_the_same_scores_in_any_batch(scenario, settings):
    hand, _ = deal(scenario, 5, **settings)
    whole = posterior(hand.problem("posterior"))
    assert posterior(hand.problem("posterior", 3, 4))[0] == pytest.approx(whole[3], abs=1e-12)


@pytest.mark.parametrize("coding", list(np.ndindex(2, 2, 2)), ids=str)
def test_it_treats_kidney_stones_with_a_whatever_the_seed_and_the_coding(coding):
    rows = np.array([list(itertools.product((0, 1), repeat=3))] * 20) ^ coding
    weights = [6, 81, 36, 234, 71, 192, 25, 55]  # Charig et al. (1986)
    data = Data.from_rows([Variable(n) for n in ("Large", "B", "Cured")], rows, weights=weights)
    told = Knowledge.from_ranks(data.names, "Cured", np.arange(3))
    actions = [Action.do("B", coding[1]), Action.do("B", 1 - coding[1])]
    decision = posterior.decide(Problem(data, Setting("Cured", 1 - coding[2]), actions, told))
    assert (decision.scores.argmax(axis=1) == 0).all()
    assert np.ptp(decision.estimates, axis=0).max() < decision.uncertainty.min() / 100


def test_it_adjusts_for_a_confounder_of_many_states():
    rng, ages = np.random.default_rng(0), np.linspace(-1, 1, 80)
    age = rng.integers(0, 80, (6, 1000))
    treated = rng.random(age.shape) < expit(2 * ages[age])
    cured = rng.random(age.shape) < expit(0.8 * treated - 2 * ages[age])
    variables = [Variable("Age", tuple(map(str, range(80)))), Variable("T"), Variable("E")]
    data = Data.from_rows(variables, np.stack([age, treated, cured], axis=-1))
    told = Knowledge.from_ranks(data.names, "E", np.arange(3))
    estimates = posterior(Problem(data, Setting("E"), [Action.do("T", 0), Action.do("T")], told))
    truth = [expit(shift - 2 * ages).mean() for shift in (0, 0.8)]
    assert estimates.mean(axis=0) == pytest.approx(truth, abs=0.03)


def test_a_hidden_cause_of_the_baseline_and_the_outcome_is_adjusted_away_whatever_the_seed():
    network = Network(
        [
            Node("U", Table.binary(0.5), hidden=True),
            *(Node(name, NoisyOr([0.6], 0.2), ("U",)) for name in "AB"),
            Node("T", NoisyOr([0.5, 0.5], 0.1), ("A", "B")),
            Node("E", NoisyOr([0.3, 0.7], 0.1), ("T", "U")),
        ]
    )
    rows = sample_rows(network, 20_000, np.random.default_rng(0))[0]
    data, shared = Data.from_rows(network.observed, [rows] * 4), np.array([1, 1, 0, 1], bool)
    told = Knowledge.from_ranks(data.names, "E", np.array([0, 0, 1, 2]), np.outer(shared, shared))
    actions = [Action.do("T", 0), Action.do("T")]
    estimates = posterior(Problem(data, Setting("E"), actions, told))
    assert np.abs(estimates - do_values(network, Setting("E"), actions)).max() < 0.015
    assert np.ptp(estimates, axis=0).max() < 1e-4


def test_a_hidden_cause_stays_where_adjusting_for_its_child_would_open_a_back_door():
    def stays(*further):
        edges = [("W", "B"), ("W", "T"), ("B", "E"), ("T", "E"), *further]
        told = Knowledge.from_edges([*"WBTE"], "E", possible=edges, confounded=[("B", "E")])
        return relevance.without_idle_confounders(told.trial(0), np.arange(4) == 2).confounded.any()

    assert stays()
    assert not stays(("W", "E"))


def test_it_finds_the_noise_among_many_causes():
    hand, truth = deal("correlated-causes", 8, causes=14, samples=1000, noise=0.1)
    decision = posterior.decide(hand.problem("posterior"))
    assert np.median(decision.diagnostics["noise"]) == pytest.approx(0.1, abs=0.02)
    assert (np.abs(decision.estimates - truth) < 2 * decision.uncertainty).mean() > 0.7


def test_records_that_are_all_noise_give_probabilities():
    """Their true values take the most room."""
    for causes in (2, 4):
        hand, _ = deal("noisy-data", 30, causes=causes, noise=0.5)
        assert (np.abs(posterior(hand.problem("posterior")) - 0.5) <= 0.5).all()


def test_a_hidden_cause_is_got_round_through_the_front_door():
    hand, truth = deal("front-door", 40, confounding=3, samples=10_000)
    estimates = posterior(hand.problem("posterior"))
    assert np.median(np.abs(estimates - truth)) < 0.015
    assert regret(estimates, truth) < 0.2 * regret_of("correlation", hand, truth)


def test_experiments_beat_thompson_sampling_and_spend_the_budget():
    hand, truth = deal("correlated-causes", 200, causes=4, samples=100, budget=30)
    problem = hand.problem("posterior")
    assert regret(posterior(problem), truth) < 0.5 * regret_of("thompson", hand, truth)
    assert (problem.spent.sum(axis=1) == 30).all()


def test_only_experiments_tell_equivalent_graphs_apart():
    hand, truth = deal("markov-equivalent", 60, budget=0)
    assert regret_of("posterior", hand, truth) > 0.05
    assert regret_of("posterior", *deal("markov-equivalent", 60, budget=400)) < 0.002


def test_it_learns_what_unlabelled_actions_do():
    hand, truth = deal("unknown-targets", 30, budget=40)
    assert regret_of("posterior", hand, truth) < 0.05 * regret_of("random", hand, truth)


def test_it_spends_on_settings_that_never_occur_by_themselves():
    hand, truth = deal("parallel-causes", 6, causes=20, rare=2, budget=200)
    problem = hand.problem("posterior")
    posterior(problem)
    assert np.median(problem.spent[np.arange(6), truth.argmax(axis=1)]) > 5 * 200 / 41


@pytest.mark.parametrize("bystanders", [0, 12], ids=["summed", "sampled"])
def test_every_kind_of_action_is_valued_rightly(bystanders):
    rows = [[0.7, 0.2, 0.1], [0.2, 0.3, 0.5]]
    nodes = [
        Node("A", Table.binary(0.4)),
        Node("B", Table.of(rows), ("A",), ("x", "y", "z")),
        Node("C", NoisyOr([0.6], 0.2), ("A",)),
        Node("E", NoisyOr([0.7, 0.5], 0.3, preventive=(1,)), ("B", "C")),
        *(Node(f"N{number}", Table.binary(0.5)) for number in range(bystanders)),
    ]
    network, both = Network(nodes), (Setting("B", 2), Setting("C", 0))
    actions = [
        Action("nothing"),
        Action.do("A"),
        Action("weak", both[:1], strength=0.5, reliability=0.8),
        Action("additive", (Setting("B", 0),), strength=0.4, additive=True),
        Action("table", both[:1], table=Table.of([0.9, 0.05, 0.05])),
        Action("joint", both),
        Action("unreliable", both, strength=0.7, reliability=0.5),
        Action("direct", (Setting("E"),), strength=0.5),
    ]
    rows = sample_rows(network, 20_000, np.random.default_rng(0))[0]
    data = Data.from_rows(network.variables, [rows] * 5)
    order = Knowledge.from_ranks(data.names, "E", np.arange(len(nodes)))
    estimates = posterior(Problem(data, Setting("E"), actions, order))
    assert np.abs(estimates - do_values(network, Setting("E"), actions)).max() < 0.02


def test_it_chooses_well_in_a_real_network(tmp_path):
    path = oracles.example_network("alarm", tmp_path)
    results = run(path, ["posterior", "random"], target="BP=NORMAL", trials=3, jobs=0)
    regrets = {cell["strategy"]: cell["regret"] for cell in results.to_dict()["cells"]}
    assert regrets["posterior"] < 0.05 * regrets["random"]


@pytest.mark.parametrize("rows", [0, 1, 30])
@pytest.mark.parametrize("sizes", [(1, 2, 2), (256, 256, 3), (2,) * 140, (4,) * 9])
def test_odd_shapes_and_overfull_families_give_probabilities(sizes, rows):
    variables = [Variable(f"V{at}", tuple(map(str, range(n)))) for at, n in enumerate(sizes)]
    data = Data.from_rows(
        variables, np.random.default_rng(0).integers(0, sizes, (rows, len(sizes)))
    )
    target = variables[-1].name
    edges = [(variable.name, target) for variable in variables[:-1]]
    told = Knowledge.from_edges(data.names, target, required=edges, confounded=edges[:1])
    for knowledge in (told, replace(told, required=~told.required & told.required)):
        problem = Problem(data, Setting(target), [Action.do("V0", 0), Action.do("V1")], knowledge)
        decision = posterior.using(effort=0.1).decide(problem)
        assert ((decision.estimates >= 0) & (decision.estimates <= 1)).all()
        assert np.isfinite(decision.uncertainty).all()


def test_a_known_graph_too_dense_for_inference_is_simulated():
    names = [f"V{at}" for at in range(40)]
    nodes = [
        Node(name, NoisyOr([0.02] * (at - 1) + [0.5], 0.05), tuple(names[:at]))
        for at, name in enumerate(names[1:], start=1)
    ]
    network, rng = Network([Node("V0", Table.binary(0.5)), *nodes]), np.random.default_rng(0)
    actions = [Action.do("V38", 0), Action.do("V38")]
    truth = [sample_rows(intervene(network, a), 20_000, rng)[0, :, -1].mean() for a in actions]
    data = Data.from_rows(network.variables, sample_rows(network, 1500, rng)[0])
    every = np.triu(np.ones((40, 40), bool), 1)
    problem = Problem(data, Setting("V39"), actions, Knowledge.of(names, "V39", every, every))
    assert posterior.using(effort=0.2)(problem) == pytest.approx(truth, abs=0.07)


def test_hidden_causes_cover_exactly_the_pairs_that_may_be_confounded():
    rng = np.random.default_rng(0)
    for _ in range(50):
        pairs = np.triu(rng.random((6, 6)) < rng.random(), 1)
        covered = np.zeros((6, 6), bool)
        for children in priors.hidden_causes(pairs | pairs.T):
            covered[np.ix_(children, children)] = True
        assert (np.triu(covered, 1) == pairs).all()
