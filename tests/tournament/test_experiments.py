"""The budget, as the author of an experimenting strategy meets it."""

import numpy as np
import pytest

from causaltourney import (
    Action,
    BudgetExceeded,
    Ensemble,
    InputError,
    Network,
    Node,
    Setting,
    Table,
    Worlds,
    load_run,
    run,
    scenario,
    strategy,
)
from causaltourney.tournament.blocks import Batch, Block
from causaltourney.tournament.cells import one_cell
from oracles import enumerate_do, numbers, random_network

ACTIONS = [
    Action.do("X"),
    Action("weak", (Setting("X"),), strength=0.5),
    Action("flaky", (Setting("X", 0), Setting("Z")), reliability=0.6),
    Action("nudge", (Setting("X"),), strength=0.2, additive=True),
    Action("coin", (Setting("X"),), table=Table.of([0.25, 0.75])),
    Action("secret", (Setting("U"),), uncertain=True),
    Action("nothing"),
]


@scenario
def confounded(draw):
    """A hidden U drives X and E. Half of the worlds lack the edge from X to Z."""
    members = np.arange(draw.size) % 2

    def network(worlds, above_z):
        def node(name, *parents, hidden=False):
            table = Table.binary(draw.rng.random((worlds, *[2] * len(parents))))
            return Node(name, table, parents, hidden=hidden)

        middle = [node("X", "U"), node("Z", *above_z)]
        return Network([node("U", hidden=True), *middle, node("E", "U", "X", "Z")])

    networks = [network(np.sum(members == 0), ["X"]), network(np.sum(members == 1), [])]
    return Worlds(Ensemble(networks, members), Setting("E"), ACTIONS)


def batch(source=confounded, trials=6, **settings):
    cell = one_cell(source, {"samples": 10, "budget": 40, **settings}, seed=0)
    return Batch(cell, Block(cell, 0, trials), slice(0, trials))


@pytest.mark.parametrize("noise", [0, 0.2])
def test_the_kth_row_of_an_action_is_the_same_however_it_is_asked_for(noise):
    dealt = batch(noise=noise, budget=700)
    whole = [dealt.problem("first").experiment(action, 300).rows for action in range(2)]
    assert not np.array_equal(whole[0][0], whole[0][1])
    stepwise, rng = dealt.problem("second"), np.random.default_rng(0)
    for _ in range(8):
        before, chosen, wanted = stepwise.spent, rng.integers(2, size=6), rng.integers(4, size=6)
        new = stepwise.experiment(chosen, wanted)
        for trial, (action, rows) in enumerate(zip(chosen, wanted, strict=True)):
            expected = whole[action][trial, before[trial, action] :][:rows]
            np.testing.assert_array_equal(new.trial(trial).rows, expected)
    single = dealt.problem("third", 2, 5).trial(1)
    single.experiment(0, 257)
    np.testing.assert_array_equal(single.experiment(single.actions[1], 5).rows, whole[1][3, :5])
    np.testing.assert_array_equal(single.experiment(0, 1).rows, whole[0][3, 257:258])


def test_rows_do_not_depend_on_the_samples_or_the_budget():
    first, second = batch(samples=0, budget=20), batch(samples=500, budget=900)
    rows = [dealt.problem("any").experiment(1, 20).rows for dealt in (first, second)]
    np.testing.assert_array_equal(*rows)


@pytest.mark.parametrize("noise", [0, 0.15])
def test_every_kind_of_action_succeeds_at_its_true_rate(noise):
    dealt, rows = batch(noise=noise, budget=20_000, trials=4), 20_000
    for index, action in enumerate(ACTIONS):
        new = dealt.problem("any").experiment(index, rows)
        assert new.names == ("X", "Z", "E")
        worlds = map(dealt.block.world.network, range(4))
        truth = np.array([enumerate_do(world, Setting("E"), action) for world in worlds])
        recorded = truth * (1 - noise) + (1 - truth) * noise
        np.testing.assert_allclose(new.counts("E")[:, 1] / rows, recorded, atol=0.015)
        if index == 0:
            np.testing.assert_allclose(
                new.counts("X")[:, 0] / rows, noise, atol=0.012 * (noise > 0)
            )


def test_many_states_under_noise():
    network = random_network(np.random.default_rng(3), size=4, most_states=4, density=0.9)
    action, size = Action.do(network["V0"].variable, 1), network.sizes["V3"]
    fixed = scenario(name="fixed")(lambda draw: Worlds(network, Setting("V3"), [action]))
    counts = (
        batch(fixed, noise=0.3, budget=30_000).problem("any").experiment(0, 30_000).counts("V3")
    )
    truth = np.array([enumerate_do(network, Setting("V3", state), action) for state in range(size)])
    recorded = 0.7 * truth + 0.3 * (1 - truth) / (size - 1)
    np.testing.assert_allclose(counts.mean(axis=0) / 30_000, recorded, atol=0.006)
    assert len(np.unique(counts, axis=0)) == 6


def test_an_uncertain_action_keeps_its_secret():
    assert batch().problem("any").actions[5].settings == ()


@pytest.mark.parametrize("samples", [0, 10])
def test_data_knows_the_action_behind_each_row(samples):
    problem = batch(samples=samples).problem("any").trial(2)
    for action, rows in [(0, 7), (6, 5), (5, 3), (0, 0)]:
        problem.experiment(action, rows)
    data = problem.data
    assert (problem.observed.samples, data.samples) == (samples, samples + 15)
    assert data.counts_under(problem.actions[0], "X").tolist() == [0, 7]
    assert data.counts_under(None, "X").sum() == samples
    assert data.family_counts("X", []).sum() == samples + 5
    assert data.family_counts("E", ["X"]).sum() == samples + 12
    assert data.sequence().taken[0].tolist() == [-1] * samples + [0] * 7 + [6] * 5 + [5] * 3


def test_one_trials_experiments_stay_out_of_the_next():
    batch = batch().problem("any")
    batch.trial(0).experiment(0, 40)
    assert batch.trial(1).data.samples == 10
    assert batch.spent.sum(axis=1).tolist() == [40, 0, 0, 0, 0, 0]


def test_a_refused_experiment_costs_nothing():
    problem = batch().problem("any")
    problem.experiment(0, np.array([40, 0, 0, 0, 0, 39]))
    for rows in (1, 2**63 - 1, np.array([0, 0, 0, 0, 0, 2])):
        with pytest.raises(BudgetExceeded):
            problem.experiment(1, rows)
    for action, rows in [(7, 0), (-1, 0), (0.0, 0), (0, -1), (0, 0.5)]:
        with pytest.raises(InputError):
            problem.experiment(action, rows)
    assert problem.spent.sum() == 79
    problem.experiment(1, np.array([0, 40, 40, 40, 40, 1]))
    assert (problem.spent.sum(axis=1) == 40).all()


def test_small_integer_types_will_do():
    dealt = batch(budget=600)
    problem = dealt.problem("any")
    for _ in range(2):
        rows = problem.experiment(np.ones(6, np.uint8), np.full(6, 200, np.uint8)).rows
    np.testing.assert_array_equal(rows, dealt.problem("any").experiment(1, 400).rows[:, 200:])


@strategy
def singly(problem):
    rows = problem.budget // len(problem.actions)
    return [problem.experiment(action, rows).counts("E")[1] for action in problem.actions]


@strategy(batched=True)
def together(problem):
    rows = problem.budget // len(problem.actions)
    return np.transpose([problem.experiment(a, rows).counts("E")[:, 1] for a in problem.actions])


@strategy(batched=True)
def greedy(problem):
    """Overspends in just those trials whose first row shows the target."""
    first = problem.experiment(0).counts("E")[:, 1]
    problem.experiment(1, problem.budget - 1 + first)
    return np.zeros((problem.trials, len(problem.actions)))


def test_results_count_rows_regret_and_overspending():
    options = {"settings": {"budget": 30, "samples": 0}, "keep_trials": True, "jobs": 0}
    results = run(confounded, [singly, together, greedy, "random"], trials=40, **options)
    one, many, idle = (results.trials(0, name) for name in ("singly", "together", "random"))
    np.testing.assert_array_equal(one["regret"], many["regret"])
    assert set(one["rows_spent"]) == set(many["rows_spent"]) == {28}
    np.testing.assert_allclose(one["experiment_regret"], 28 * idle["regret"])
    assert not idle["rows_spent"].any()
    (failed,) = results.failures
    shown = batch(trials=1000, budget=30).problem("any", 0, 40).experiment(0).counts("E")[:, 1]
    assert (failed.strategy, failed.count) == ("greedy", shown.sum())
    assert "the budget is 30" in failed.message


def test_without_a_budget_only_experimenters_decline():
    results = run("confounder", ["thompson", "correlation"], trials=10, jobs=0)
    assert [row.strategy for row in results.cells if row.declined] == ["thompson"]


def test_numbers_are_the_same_across_workers_rosters_and_resumes(tmp_path):
    roster, options = ["thompson", "information-gain"], {"settings": {"budget": 10}}
    plain = run("markov-equivalent", roster, trials=1100, jobs=0, **options)
    spread = run("markov-equivalent", roster, trials=1100, jobs=2, **options)
    run("markov-equivalent", roster, trials=300, jobs=0, out=tmp_path / "run", **options)
    run(
        "markov-equivalent",
        roster,
        trials=1100,
        jobs=0,
        out=tmp_path / "run",
        resume=True,
        **options,
    )
    assert numbers(spread.to_dict()) == numbers(plain.to_dict())
    assert numbers(load_run(tmp_path / "run").to_dict()) == numbers(plain.to_dict())
    other = run("markov-equivalent", ["even-split", "thompson"], trials=1100, jobs=0, **options)
    assert other.leaderboard["thompson"].regret.value == plain.leaderboard["thompson"].regret.value
