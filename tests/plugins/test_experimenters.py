"""The strategies that experiment, and the scenarios made for them."""

import numpy as np
import pytest

from causaltourney import (
    Ensemble,
    Network,
    Node,
    Setting,
    Table,
    Worlds,
    every_setting,
    find_strategy,
    joint,
    run,
    scenario,
)
from causaltourney.learning.hypotheses import beliefs
from causaltourney.tournament.blocks import Batch, Block
from causaltourney.tournament.cells import one_cell
from causaltourney_scenarios.correlated_causes import correlated_causes
from causaltourney_scenarios.markov_equivalent import markov_equivalent
from causaltourney_scenarios.parallel_causes import parallel_causes
from causaltourney_scenarios.unknown_targets import unknown_targets

CAUSAL = ["information-gain", "one-at-a-time", "uncertain-targets"]
ALL = ["even-split", "thompson", "successive-rejects", "parallel-bandit", *CAUSAL]


def hand(source, trials, **settings):
    cell = one_cell(source, settings, seed=0)
    return Batch(cell, Block(cell, 0, trials), slice(0, trials))


def test_plain_bandits_match_independent_code():
    settings = {"causes": 6, "samples": 100, "budget": 60}
    board = run("correlated-causes", ALL[:2], settings=settings, trials=8000, jobs=0).leaderboard
    assert board["even-split"].regret.value == pytest.approx(0.034, abs=0.003)
    assert board["thompson"].regret.value == pytest.approx(0.023, abs=0.003)


@pytest.mark.parametrize("name", ALL)
def test_a_trial_scores_the_same_in_any_batch(name):
    dealt, strategy = (
        hand(correlated_causes, 9, causes=3, samples=20, budget=17),
        find_strategy(name),
    )
    whole = strategy(dealt.problem(name))
    np.testing.assert_allclose(strategy(dealt.problem(name, 4, 7)), whole[4:7], atol=1e-13)
    np.testing.assert_allclose(strategy(dealt.problem(name).trial(8)), whole[8], atol=1e-13)


def test_any_budget_is_kept_with_or_without_observations():
    settings = {"budget": [1, 2, 5, 13], "samples": [0, 1], "length": 2}
    results = run("chains", ALL, settings=settings, trials=20, jobs=0)
    assert not results.failures
    for row in results.cells:
        if row.strategy != "successive-rejects":
            assert row.diagnostics["rows_spent"] == row.params["budget"]
        else:
            assert bool(row.declined) == (row.params["budget"] <= 3)


def test_successive_rejects_keeps_its_schedule():
    problem = hand(correlated_causes, 20, causes=4, budget=100).problem("any")
    survived = find_strategy("successive-rejects")(problem)
    # With 1/2 + 1/2 + 1/3 + 1/4 = 19/12, the phases end at 96 × 12/19 over 4, 3 and 2, rounded up.
    np.testing.assert_array_equal(problem.spent, np.array([16, 21, 31, 31])[survived.astype(int)])


def test_parallel_bandit_beats_successive_rejects():
    results = run("parallel-causes", ALL[2:4], settings={"rare": 2}, trials=40, jobs=0)
    assert [one.rank for one in results.leaderboard.standings] == [1, 2]
    assert results.leaderboard["parallel-bandit"].regret.value < 0.01


def test_parallel_bandit_experiments_on_just_the_rare_settings():
    dealt = hand(parallel_causes, 10, causes=20, rare=5)
    problem = dealt.problem("any")
    assert (find_strategy("parallel-bandit").decide(problem).diagnostics["m"] == 5).all()
    assert (np.sort(problem.spent)[:, -7:] == [0, 40, 40, 40, 40, 40, 200]).all()
    np.testing.assert_allclose(np.sort(dealt.block.truth)[:, -2:], [[0.5, 0.8]] * 10)
    assert len(set(dealt.block.truth.argmax(axis=1))) > 4


@pytest.mark.parametrize("rare", [2, 5, 10, 20])
def test_parallel_bandit_follows_its_authors_rule_on_their_benchmark(rare):
    """They sort the settings' frequencies, and try those before the first of at least 1/place."""
    problem = hand(parallel_causes, 10, rare=rare).problem("any")
    find_strategy("parallel-bandit")(problem)
    *settings, nothing = problem.actions
    watched = [problem.data.counts_under(nothing, a.variable)[:, a.state] for a in settings]
    for counts, spent in zip(np.transpose(watched), problem.spent, strict=True):
        order = np.argsort(counts)
        m = next(at for at, count in enumerate(counts[order]) if count / 200 >= 1 / (at + 1))
        assert spent[-1] == 200
        assert spent[order[:m]].tolist() == [200 // m] * m


def test_observation_says_nothing_about_the_markov_equivalent_structure():
    deal = hand(markov_equivalent, 6000).block
    joints = (
        Ensemble.of(deal.drawn.network, deal.size)
        .map(lambda network, _: joint(network, "ABE"))
        .reshape(-1, 8)
    )
    for _, worlds in Ensemble.of(deal.drawn.network, deal.size).groups:
        np.testing.assert_allclose(joints[worlds].mean(axis=0), joints.mean(axis=0), atol=0.006)
    pairs = joints.reshape(-1, 2, 2, 2)
    np.testing.assert_allclose(pairs[:, 0, 0] * pairs[:, 1, 1], pairs[:, 0, 1] * pairs[:, 1, 0])


def test_nobody_beats_observation_without_a_budget():
    """Given the joint distribution, either lever is the cause as often, so P(E | lever) is best."""
    results = run("markov-equivalent", settings={"budget": 0, "samples": 2000}, trials=1000, jobs=0)
    limit = results.leaderboard["association"]
    assert limit.rank_low == 1
    assert limit.accuracy.value == pytest.approx(0.6, abs=0.05)


def test_causal_strategies_approach_zero_regret():
    settings = {"budget": [10, 60, 2000]}
    results = run("markov-equivalent", CAUSAL, settings=settings, trials=400, jobs=0)
    for name in CAUSAL:
        little, more, plenty = (
            r.standing.regret.value for r in results.cells if r.strategy == name
        )
        assert little > more > 0.0005 > plenty


def test_information_gain_runs_the_experiment_that_informs_most():
    problem = hand(markov_equivalent, 30, samples=50, budget=6).problem("any")
    best = beliefs(problem).gains.argmax(axis=1)
    find_strategy("information-gain")(problem, rounds=1)
    assert set(best) == {0, 1}
    np.testing.assert_array_equal(problem.spent, 6 * np.eye(2)[best])


def test_uncertain_targets_recovers_the_targets():
    dealt = hand(unknown_targets, 100, budget=400)
    hits = find_strategy("uncertain-targets").decide(dealt.problem("any")).diagnostics["hits"]
    truth = np.zeros(hits.shape, dtype=bool)
    truth[:, :, 1:-1] = np.stack([action.reach for action in dealt.block.worlds.actions], axis=1)
    assert ((hits > 0.5) == truth).mean() > 0.995
    assert ((hits > 0.5) == truth).all(axis=(1, 2)).mean() > 0.9
    np.testing.assert_allclose(truth[:, :, 1:-1].mean(axis=0), 0.325, atol=0.16)


@scenario
def faithful(draw, size: int = 6):
    """Random graphs in which each parent adds a clear amount to its child's probability."""
    networks, names = [], [f"V{index}" for index in range(size)]
    for _ in range(draw.size):
        nodes = {}
        for name in draw.rng.permutation(names).tolist():
            parents = tuple([other for other in nodes if draw.rng.random() < 0.5][-3:])
            lifts = np.indices((2,) * len(parents)).T @ draw.rng.uniform(0.2, 0.28, len(parents))
            nodes[name] = Node(name, Table.binary(0.1 + np.asarray(lifts)[None]), parents)
        networks.append(Network(nodes[name] for name in names))
    levers = every_setting(networks[0].variables[1:])
    return Worlds(Ensemble(networks, np.arange(draw.size)), Setting("V0"), levers, "none")


@pytest.mark.parametrize(("size", "worlds"), [(3, 40), (6, 40), (12, 2)])
def test_one_at_a_time_recovers_a_graph_from_one_experiment_fewer_than_variables(size, worlds):
    dealt = hand(faithful, worlds, size=size, samples=0, budget=6000 * (size - 1))
    problem = dealt.problem("any")
    learned = find_strategy("one-at-a-time").decide(problem).diagnostics["graph"]
    assert (problem.spent == 3000).all()
    assert (learned == dealt.block.graph).all(axis=(1, 2)).mean() >= 0.9
