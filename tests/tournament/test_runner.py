import gc
from dataclasses import replace

import numpy as np
import pytest

from causaltourney import (
    Action,
    Ensemble,
    Network,
    Problem,
    Worlds,
    find_strategy,
    run,
    scenario,
    strategy,
)
from causaltourney.tournament.blocks import Block
from oracles import example_network, numbers

SETTINGS = {"causes": [2, 9], "samples": [10, 100], "noise": 0.1}


@strategy
def dice(problem):
    return problem.rng.random(len(problem.actions)) + problem.data.rows[0, 1]


@strategy(batched=True)
def batched_dice(problem):
    shape = (problem.trials, len(problem.actions))
    return problem.rng.random(shape) + problem.rng.random(shape)


ROSTER = [dice, batched_dice, "correlation", "bayesian"]


@pytest.fixture(scope="module")
def plain():
    return run("noisy-data", ROSTER, settings=SETTINGS, trials=1100, keep_trials=True, jobs=0)


@pytest.mark.parametrize("jobs", [1, 2])
def test_the_numbers_do_not_depend_on_the_workers(plain, jobs):
    shared = run("noisy-data", ROSTER, settings=SETTINGS, trials=1100, jobs=jobs)
    assert numbers(shared.to_dict()) == numbers(plain.to_dict())


@pytest.mark.parametrize("entrant", range(4))
@pytest.mark.parametrize(("cell", "causes"), [(1, 2), (3, 9)])
def test_a_trial_is_the_same_in_a_short_run_alone(plain, entrant, cell, causes):
    settings, label = SETTINGS | {"causes": causes, "samples": 100}, plain.tallies.labels[entrant]
    short = run(
        "noisy-data", ROSTER[entrant], settings=settings, trials=37, keep_trials=True, jobs=0
    )
    assert np.array_equal(
        short.trials(0, label)["regret"], plain.trials(cell, label)["regret"][:37]
    )


def test_only_world_parameters_and_the_seed_change_the_worlds():
    def guesses(seed=0, **settings):
        results = run(
            "confounder", "random", settings=settings, seed=seed, keep_trials=True, jobs=0
        )
        return results.trials(0, "random")["guess_regret"].tolist()

    assert guesses() == guesses(samples=7, noise=0.3, knowledge="none", budget=3, base_rates=False)
    assert guesses(seed=1) != guesses() != guesses(base_rates=True)


def test_a_new_parameter_at_its_default_keeps_the_worlds():
    from causaltourney_scenarios.confounder import confounder

    @scenario(name="confounder", trials=5000)
    def later(draw, novelty: int = 3):
        return confounder.function(draw)

    before, after = (run(one, "correlation", jobs=0).leaderboard for one in (confounder, later))
    assert before["correlation"].regret == after["correlation"].regret


def test_a_problem_holds_no_world_and_no_hidden_variable():
    from causaltourney_scenarios.confounder import confounder

    @scenario
    def secret(draw):
        worlds = confounder.function(draw)
        network = worlds.network.replace(replace(worlds.network["H"], hidden=True))
        return Worlds(network, worlds.target, worlds.actions)

    seen = {}

    def spy(problem):
        frontier = [problem]
        while frontier:
            for item in gc.get_referents(frontier.pop()):
                if id(item) not in seen and not isinstance(item, type) and not callable(item):
                    seen[id(item)] = item
                    frontier.append(item)
        return [0, 0]

    assert not run(secret, spy, trials=1, jobs=0).failures
    assert any(isinstance(item, Action) for item in seen.values())
    assert not any(isinstance(item, Network | Ensemble | Block | Worlds) for item in seen.values())
    assert not {"H", "secret"} & {item for item in seen.values() if isinstance(item, str)}


@pytest.mark.parametrize(
    ("level", "causes", "edges"),
    [("none", 3, 12), ("roles", 2, 7), ("order", 2, 6), ("graph", 2, 3)],
)
def test_each_level_of_knowledge(level, causes, edges):
    told = []

    def listener(problem):
        told.append(problem.knowledge)
        return [0, 0, 0]

    settings = {"length": 2, "samples": 5, "knowledge": level}
    run("chains", listener, settings=settings, trials=1, jobs=0)
    assert (told[0].causes.sum(), told[0].possible.sum()) == (causes, edges)


def test_each_setting_of_a_strategy_is_an_entrant():
    def leaning(problem: Problem, towards: int = 0, weight: float = 1):
        return weight * (np.arange(2) == towards)

    settings = {"leaning.towards": ["0", "1"], "weight": 0.5}
    results = run("confounder", leaning, settings=settings, trials=9, keep_trials=True, jobs=0)
    frame = results.to_pandas("trials").groupby("strategy")["choice"].mean()
    assert frame.to_dict() == {
        "leaning[towards=0,weight=0.5]": 0,
        "leaning[towards=1,weight=0.5]": 1,
    }
    assert "<table" in results._repr_html_()


def test_a_batched_failure_costs_only_its_own_trials():
    def faulty(problem):
        if (problem.data.counts("E")[..., 1] == 0).any():
            raise ZeroDivisionError
        return problem.data.counts("C1", "C2")[..., 0, :]

    both = [strategy(name="single")(faulty), strategy(name="batched", batched=True)(faulty)]
    results = run(
        "confounder", both, settings={"samples": 30}, trials=300, keep_trials=True, jobs=0
    )
    single, batched = results.trials(0, "single"), results.trials(0, "batched")
    assert 0 < single["failed"].sum() < 150
    assert np.array_equal(single["failed"], batched["failed"])
    assert np.array_equal(single["regret"], batched["regret"])
    assert single["regret"][single["failed"]] == pytest.approx(
        2 * single["guess_regret"][single["failed"]]
    )


@pytest.mark.parametrize(("name", "target"), [("alarm", "BP=NORMAL"), ("andes", "SNode_151=true")])
def test_bayesian_beats_a_guess_on_real_networks(name, target, tmp_path):
    roster = ["random", "intervention-finder", "correlation", "bayesian"]
    results = run(example_network(name, tmp_path), roster, target=target, trials=6, jobs=0)
    assert not results.failures
    assert results.leaderboard["bayesian"].rank_high < results.leaderboard["random"].rank_low


def test_a_costly_strategy_gets_its_batch_in_pieces():
    sizes = []

    @strategy(batched=True, pieces=4)
    def costly(problem):
        sizes.append(problem.trials)
        return find_strategy("correlation")(problem)

    board = run("confounder", [costly, "correlation"], trials=600, jobs=0).leaderboard
    assert sizes == [1, 250, 250, 100]  # The first call is the warm-up.
    assert board["costly"].regret == board["correlation"].regret
