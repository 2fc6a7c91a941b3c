"""The posterior strategy with goals other than one state, and with missing values."""

import numpy as np
import pytest

import oracles
from causaltourney import (
    Action,
    Data,
    Goal,
    Knowledge,
    Network,
    Node,
    NoisyOr,
    Problem,
    Setting,
    Table,
    intervene,
    sample_rows,
)
from causaltourney_plugins.posterior import posterior

NODES = [
    Node("A", Table.binary(0.4)),
    Node("Dose", Table.of([[0.6, 0.3, 0.1], [0.2, 0.3, 0.5]]), ("A",), ("0", "5", "20")),
    Node("Harm", NoisyOr([0.6], 0.2), ("Dose",)),
    Node("Cure", NoisyOr([0.7, 0.5], 0.3, preventive=(1,)), ("A", "Harm")),
]
NETWORK = Network(NODES)
ACTIONS = [
    Action("nothing"),
    Action.do("A"),
    Action.do("Harm", 0),
    Action("weak", (Setting("Dose", 2),), strength=0.5),
    Action("both", (Setting("A", 0), Setting("Cure")), reliability=0.5),
]
COSTS = {"A=1": 0.25, "weak": -0.1}
GOALS = {
    "union": ({"target": ["Dose=0", "Dose=20"]}, lambda at: at["Dose"] != 1),
    "conjunction": (
        {"target": ["Cure=1", "Dose>0", "Harm=0"]},
        lambda at: at["Cure"] and at["Dose"] > 0 and not at["Harm"],
    ),
    "rare conjunction": (
        {"minimize": ["A=1", "Harm=1"]},
        lambda at: not (at["A"] and at["Harm"]),
    ),
    "low mean": ({"minimize": "Dose"}, lambda at: -(0, 5, 20)[at["Dose"]]),
    "sum": (
        {"utility": {"Cure=1": 3, "Harm=1": -2, "Dose<20": 0.5}},
        lambda at: 3 * at["Cure"] - 2 * at["Harm"] + 0.5 * (at["Dose"] < 2),
    ),
    "nothing at stake": ({"utility": {"Cure=1": 0}}, lambda at: 0),
}
SIZES = pytest.mark.parametrize("bystanders", [0, 10], ids=["summed", "sampled"])


def enumerated(utility):
    """Each action's expected utility, by listing every outcome."""

    def mean(action):
        tables = {}
        for setting in action.settings:
            old = NETWORK.table(setting.variable)[0]
            forced = np.arange(old.shape[-1]) == setting.state
            tables[setting.variable] = action.strength * forced + (1 - action.strength) * old
        return sum(p * utility(at) for at, p in oracles.enumerate_joint(NETWORK, 0, tables))

    idle = mean(ACTIONS[0])
    return np.array([idle + action.reliability * (mean(action) - idle) for action in ACTIONS])


def world(bystanders):
    return Network([*NODES, *(Node(f"N{at}", Table.binary(0.5)) for at in range(bystanders))])


def rows_of(network, count, seed=0):
    return sample_rows(network, count, np.random.default_rng(seed))[0].astype(float)


def problem_of(network, rows, goal, **options):
    """The columns are given last first, so that their order is not a causal one."""
    data = Data.from_rows(network.variables[::-1], rows[..., ::-1])
    names = goal.posed(data.variables).variables
    order = Knowledge.from_ranks(data.names, names, -np.arange(len(data.names)))
    return Problem(data, goal, ACTIONS, order, **options)


@SIZES
@pytest.mark.parametrize("name", GOALS)
def test_estimates_are_expected_utilities_less_costs(name, bystanders):
    (stated, utility), network = GOALS[name], world(bystanders)
    problem = problem_of(network, rows_of(network, 20_000), Goal(**stated, costs=COSTS))
    decision = posterior.using(effort=0.3).decide(problem)
    truth = enumerated(utility) - [0, 0.25, 0, -0.1, 0]
    tolerance = 0.012 * np.ptp(problem.goal.bounds) + 1e-12
    assert decision.estimates == pytest.approx(truth, abs=tolerance)
    assert truth[decision.scores.argmax()] == truth.max()
    assert (np.abs(decision.estimates - truth) <= 4 * decision.uncertainty + 1e-12).all()


def experimenting(network, goal, trials=12, budget=40):
    """A batch with few observed rows, and a budget."""
    outcomes = []
    for seed, action in enumerate(ACTIONS):
        changed = intervene(network, action)
        names = [variable.name for variable in changed.observed]
        rows = rows_of(changed, trials * 2 * budget, seed)
        outcomes.append(rows[:, [names.index(v.name) for v in network.variables[::-1]]])
    outcomes = np.reshape(outcomes, (len(ACTIONS), trials, 2 * budget, -1)).astype(np.uint8)

    def laboratory(trials, chosen, first, length):
        rows = outcomes[chosen[:, None], trials[:, None], first[:, None] + np.arange(length)]
        return np.ascontiguousarray(rows.swapaxes(1, 2))

    rows = rows_of(network, trials * 10, 9).reshape(trials, 10, -1)
    return problem_of(network, rows, goal, budget=budget, laboratory=laboratory)


@SIZES
@pytest.mark.parametrize("unit", [1000, 1e-7])
def test_the_unit_changes_no_experiment_and_no_choice(unit, bystanders):
    def play(unit):
        utility = {"Cure=1": 0.7 * unit, "Harm=1": -0.3 * unit}
        problem = experimenting(world(bystanders), Goal(utility=utility, costs={"A": 0.1 * unit}))
        return posterior.using(effort=0.3).decide(problem), problem.spent

    (plain, spent), (scaled, scaled_spent) = play(1), play(unit)
    assert (spent.sum(axis=1) == 40).all()
    assert (scaled_spent == spent).all()
    assert scaled.scores / unit == pytest.approx(plain.scores, abs=1e-9)
    assert scaled.uncertainty / unit == pytest.approx(plain.uncertainty, abs=1e-9)


def test_it_seldom_tries_an_action_that_costs_more_than_it_could_gain():
    def tries(cost):
        problem = experimenting(NETWORK, Goal(utility={"Cure=1": 10}, costs={"A=1": cost}))
        posterior(problem)
        return problem.spent[:, 1].mean()

    assert tries(20) < tries(0) / 4


@pytest.mark.parametrize("noise", [0, 0.05])
def test_values_missing_at_random_leave_no_bias_where_complete_rows_do(noise):
    rng, rows = np.random.default_rng(1), rows_of(NETWORK, 40_000)
    sizes = np.array([variable.size for variable in NETWORK.variables])
    rows = (rows + (rng.random(rows.shape) < noise) * rng.integers(1, sizes, rows.shape)) % sizes
    for column in (1, 2):
        rows[rng.random(len(rows)) < np.where(rows[:, 3], 0.6, 0.1), column] = np.nan
    truth, goal = enumerated(lambda at: at["Cure"]), Goal("Cure=1")
    estimates = posterior.using(effort=3)(problem_of(NETWORK, np.array([rows] * 15), goal))
    assert np.median(estimates, axis=0) == pytest.approx(truth, abs=0.03)
    complete = rows[~np.isnan(rows).any(axis=1)]
    assert np.abs(posterior(problem_of(NETWORK, complete, goal)) - truth).max() > 0.2


def test_a_large_world_learns_from_rows_of_which_none_is_complete():
    network, goal = world(10), Goal("Cure=1")
    rows = rows_of(network, 3000)
    rows[np.arange(len(rows)), np.random.default_rng(0).integers(0, 14, len(rows))] = np.nan
    truth = enumerated(lambda at: at["Cure"])
    assert posterior(problem_of(network, rows, goal)) == pytest.approx(truth, abs=0.03)


@SIZES
def test_a_table_of_missing_values_gives_the_prior(bystanders):
    network, goal = world(bystanders), Goal("Cure=1")
    blank = np.full((50, len(network.variables)), np.nan)
    strategy = posterior.using(effort=1)
    prior = strategy(problem_of(network, blank[:0], goal))
    assert strategy(problem_of(network, blank, goal)) == pytest.approx(prior, abs=0.15)
