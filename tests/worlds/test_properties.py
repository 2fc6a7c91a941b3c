"""The standard properties of each kind of world, against enumeration, rows and closed forms."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy.stats.contingency import association

from causaltourney import (
    Action,
    Ensemble,
    Equation,
    EquationWorld,
    Goal,
    InputError,
    LinearWorld,
    Worlds,
    every_setting,
    explain,
    load_run,
    read_scenario,
    run,
    scenario,
    trial_scenario,
)
from causaltourney.tournament.blocks import Block
from causaltourney.tournament.cells import one_cell
from causaltourney.tournament.lookup import find_scenarios
from causaltourney.tournament.properties import Surveyor
from causaltourney.worlds import networks
from oracles import enumerate_joint, numbers, random_goal, random_network


def properties(worlds, size=1):
    block = Block(one_cell(scenario(lambda draw: worlds), {}, 0), 0, size)
    return Surveyor().properties(block)


def enumerated(network, world, amount, sign, actions):
    rows, weights = zip(*enumerate_joint(network, world), strict=True)
    frame = pd.DataFrame(rows).assign(p=weights, amount=[amount(at) for at in rows])
    gaps, done, pairs = [], [], []
    for action in actions:
        name, state = action.variable, action.state
        forced = np.eye(network.sizes[name])[state] * np.ones(network.shape(name))
        done.append(
            sum(p * amount(at) for at, p in enumerate_joint(network, world, {name: forced}))
        )
        if (seen := frame[frame[name] == state]).p.sum():
            gaps.append(abs(np.average(seen.amount, weights=seen.p) - done[-1]))
    for a, b in itertools.combinations({action.variable for action in actions}, 2):
        counts = (1e12 * frame[frame.p > 0].groupby([a, b]).p.sum()).unstack(fill_value=0)
        pairs.append(association(counts.round().astype(int)) if min(counts.shape) > 1 else 0)
    second, best = sorted(sign * np.array(done))[-2:]
    return {
        "lever_correlation": np.mean(pairs),
        "see_do_gap": np.mean(gaps),
        "best_lead": best - second,
        "base_rate": frame.p @ frame.amount,
    }


def random_question(seed):
    rng = np.random.default_rng(seed)
    network = random_network(rng, worlds=2, labels="127")
    arguments, amount, sign = random_goal(rng, network, seed)
    actions = every_setting(network.variables[:3])
    expected = [enumerated(network, world, amount, sign, actions) for world in range(2)]
    return network, Goal(**arguments), actions, pd.DataFrame(expected)


@pytest.mark.parametrize("seed", range(10))
def test_networks_agree_with_enumeration(seed):
    network, goal, actions, expected = random_question(seed)
    apart = Ensemble([network.take(np.array([k])) for k in (1, 0)], np.array([1, 0]))
    for source in (network, apart):
        found = properties(Worlds(source, goal, actions), 2)
        np.testing.assert_allclose(pd.DataFrame(found), expected, atol=1e-7)


def test_a_dense_network_is_estimated_from_rows(monkeypatch):
    network, goal, actions, expected = random_question(0)
    monkeypatch.setattr(networks, "_SURVEY_PRODUCTS", 0)
    found = pd.DataFrame(properties(Worlds(network, goal, actions), 2))
    assert 1e-6 < (found - expected).abs().max().max() < 0.04


@pytest.mark.parametrize(("kind", "tolerance"), [("linear", 1e-9), ("equations", 0.04)])
@pytest.mark.parametrize("goal", ["Y", "Y>2"])
def test_equations_agree_with_closed_forms(kind, tolerance, goal):
    """A -> B -> Y and A -> Y, all with the weight 1. Y's intercept is 1, and each shock's SD 1."""
    from scipy.stats import norm

    world = LinearWorld(["A", "B", "Y"], np.triu(np.ones((3, 3)), 1), np.array([0.0, 0, 1]))
    if kind == "equations":
        last = Equation("Y", lambda a, b: 1 + a + b, ["A", "B"])
        world = EquationWorld([Equation("A"), Equation("B", lambda a: a, ["A"]), last])

    def value(mean, variance):
        return mean if goal == "Y" else norm.sf(2, mean, variance**0.5)

    found = properties(Worlds(world, Goal(maximize=goal), [Action.dose(v, 1) for v in "AB"]))
    expected = {
        "lever_correlation": 0.5**0.5,
        "see_do_gap": (value(2.5, 1.5) - value(2, 2)) / 2,
        "best_lead": value(3, 2) - value(2, 2),
        "base_rate": value(1, 6),
    }
    assert {name: one.item() for name, one in found.items()} == pytest.approx(
        expected, abs=tolerance
    )


def test_rounding_is_no_gap_and_no_correlation():
    (cause,) = find_scenarios("independent-causes")
    found = Surveyor().properties(Block(one_cell(cause, {}, 0), 0, 1000))
    assert not found["see_do_gap"].any()
    assert not found["lever_correlation"].any()


def test_a_curved_effect_is_no_gap():
    world = EquationWorld([Equation("X"), Equation("Y", np.square, ["X"], sd=0.1)])
    found = properties(Worlds(world, Goal(maximize="Y"), [Action.dose("X", d) for d in (0, 1, 9)]))
    assert found["see_do_gap"] < 0.06
    assert np.isnan(found["lever_correlation"])


def test_a_trial_agrees_with_its_confounded_rows():
    rng = np.random.default_rng(0)
    arm, age = rng.choice(3, 30_000, p=[0.6, 0.2, 0.2]), rng.normal(size=30_000)
    frame = pd.DataFrame({"age": age, "arm": np.array([*"abc"])[arm], "y": arm + age})
    trial = trial_scenario(frame, "arm", Goal(maximize="y"), "age")
    block = Block(one_cell(trial, {"hidden": 0}, 0), 0, 3)
    found, rows = Surveyor().properties(block), block.world.rows(np.arange(3), 9000, rng, None)
    seen = [
        pd.Series(y).groupby(arms).mean() for arms, y in zip(rows["arm"], rows["y"], strict=True)
    ]
    assert found["see_do_gap"] == pytest.approx(np.abs(seen - block.truth).mean(axis=1), abs=0.03)
    assert found["see_do_gap"].min() > 0.1
    assert found["base_rate"] == pytest.approx(rows["y"].mean(axis=1), abs=0.03)


def test_only_saved_or_kept_trials_have_them_and_no_number_changes(tmp_path, monkeypatch):
    options = {"settings": {"base_rates": True, "samples": 20}, "trials": 50, "jobs": 0}
    saved = run("confounder", "bayesian", out=tmp_path, **options)
    trials = load_run(tmp_path, keep_trials=True).trials(0, "bayesian")
    assert trials["world.lever_correlation"] == pytest.approx(trials["cause_correlation"])
    kept = run("confounder", "bayesian", keep_trials=True, **options).trials(0, "bayesian")
    assert (kept["world.see_do_gap"] == trials["world.see_do_gap"]).all()
    monkeypatch.delattr(Surveyor, "properties")
    assert numbers(run("confounder", "bayesian", **options).to_dict()) == numbers(saved.to_dict())
    explain("bayesian", "confounder", trials=5, jobs=0)


@pytest.mark.parametrize("source", find_scenarios("all"), ids=lambda source: source.name)
def test_every_scenario_has_those_that_apply(source):
    """A fault in a survey leaves them undefined, and stops no run."""
    block = Block(one_cell(source, {}, 0), 0, 2)
    levers = {setting.variable for action in block.actions for setting in action.settings}
    undefined = {"lever_correlation"} if len(levers) < 2 else set()
    undefined |= {
        "two-hypotheses": {"see_do_gap", "base_rate"},
        "unknown-targets": {"see_do_gap"},
    }.get(source.name, set())
    found = Surveyor().properties(block)
    assert {name for name, values in found.items() if np.isnan(values).any()} == undefined


@pytest.mark.parametrize("products", [2**28, 0])
def test_a_goal_without_a_utility_has_a_correlation_and_a_lead(monkeypatch, products):
    monkeypatch.setattr(networks, "_SURVEY_PRODUCTS", products)
    (source,) = find_scenarios("two-hypotheses")
    block = Block(one_cell(source, {"nodes": 2, "background": 0.2}, 0), 0, 4)
    found, effect = Surveyor().properties(block), 1 - 0.8 * (1 - 0.8 * 0.2)
    phi = 0.2 * (1 - 0.8 * 0.2 - effect) / np.sqrt(0.2 * 0.8 * effect * (1 - effect))
    assert found["lever_correlation"] == pytest.approx(phi, abs=1e-9 if products else 0.06)
    assert found["best_lead"] == pytest.approx(np.ptp(block.truth, axis=1))


def test_a_world_that_refuses_more_rows_is_still_saved(tmp_path):
    class Scarce(EquationWorld):
        def rows(self, worlds, count, rng, action):
            assert count <= 1000
            return super().rows(worlds, count, rng, action)

    world = Scarce([Equation("X"), Equation("Y", np.negative, ["X"])])
    worlds = Worlds(world, Goal(maximize="Y"), [Action.dose("X", 0), Action.dose("X", 2)])
    results = run(
        scenario(lambda draw: worlds), "random", trials=2, out=tmp_path, jobs=0, keep_trials=True
    )
    trials = results.trials(0, "random")
    assert np.isnan(trials["world.base_rate"]).all()
    assert trials["world.best_lead"] == pytest.approx([2, 2])


FILE = """
format = 1
target = "E=1"
parameters = { top = 0.5 }
draws = { a = "uniform(0, top)" }
variables = { C = { p = 0.5 }, E = { parents = ["C"], p = [0, "a"] } }
"""


def test_a_file_names_its_own_without_changing_its_worlds(tmp_path):
    (file := tmp_path / "mine.toml").write_text(FILE)
    options = {"trials": 30, "jobs": 0, "keep_trials": True}
    before = run(file, "random", **options).trials(0, "random")
    file.write_text(FILE + 'properties = { share = "a / top", odd = "log(0 * a)", two = 2 }')
    after = run(file, "random", **options).trials(0, "random")
    assert (after["regret"] == before["regret"]).all()
    assert after["share"] == pytest.approx(4 * before["regret"])
    assert np.isnan(after["odd"]).all()
    assert (after["two"] == 2).all()


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ('x = "uniform(0, 1)"', "x: a property cannot draw"),
        ('x = "b"', "x: unknown parameter or draw 'b'"),
        ('x = "open(a)"', "x: unknown function 'open'"),
        ('x = "a.real"', "x: expected a number"),
        ('top = "a"', "top: a parameter has that name"),
        ("x = [1]", "x: expected a number or text"),
    ],
)
def test_a_bad_property_is_named(tmp_path, entry, cause):
    (file := tmp_path / "mine.toml").write_text(f"{FILE}properties = {{ {entry} }}")
    with pytest.raises(InputError, match=f"mine.toml: properties.{cause}"):
        read_scenario(file)
