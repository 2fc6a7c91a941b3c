"""The model-based strategies on every kind of goal, with and without missing values."""

import itertools
import math

import numpy as np
import pytest

from causaltourney import (
    Action,
    Data,
    Declined,
    InputError,
    Knowledge,
    Network,
    Node,
    NoisyOr,
    Problem,
    Setting,
    Table,
    every_setting,
    graph_learner,
    run,
    sample_rows,
)
from causaltourney.learning.hypotheses import beliefs
from causaltourney.learning.identification import identified_value
from causaltourney.problems.goal import Goal
from causaltourney.worlds.networks import as_world
from causaltourney_plugins.bayesian import bayesian, model_averaging
from causaltourney_plugins.graphical import backdoor, do_calculus, pc
from causaltourney_plugins.noisy_or import noisy_or
from causaltourney_plugins.one_at_a_time import one_at_a_time
from oracles import enumerate_joint

# Each goal, and its utility in plain Python. B has the states 0, 1 and 5 unless it is binary.
GOALS = {
    "target": (Goal("E=1"), lambda at: at["E"] == 1),
    "union": (Goal("B!=0"), lambda at: at["B"] != 0),
    "conjunction": (Goal(["B=1", "D=0", "E=1"]), lambda at: at["B"] == at["E"] == 1 > at["D"]),
    "least mean": (Goal(minimize="B"), lambda at: -(0, 1, 5)[at["B"]]),
    "least chance": (Goal(minimize=["A=1", "E=1"]), lambda at: not at["A"] == at["E"] == 1),
    "utilities": (
        Goal(utility={"E=1": 10, "D=1": -4, "B=0": 1.5}, costs={"A": 0.5, "C=1": 2}),
        lambda at: 10 * at["E"] - 4 * at["D"] + 1.5 * (at["B"] == 0),
    ),
}
each_goal = pytest.mark.parametrize("kind", GOALS)
each_recording = pytest.mark.parametrize("missing", [False, True], ids=["complete", "missing"])


def world(seed, parents=None, gates=False):
    rng = np.random.default_rng(seed)
    if parents is None:
        parents = {v: [u for u in "ABCDE"[:i] if rng.random() < 0.6] for i, v in enumerate("ABCDE")}
    states = {v: ("0", "1", "5") if v == "B" and not gates else ("0", "1") for v in parents}
    nodes = []
    for name, above in parents.items():
        shape = (1, *(len(states[parent]) for parent in above))
        mechanism = Table(rng.dirichlet([2] * len(states[name]), shape))
        if gates:
            mechanism = NoisyOr(rng.uniform(0.3, 0.7, (1, len(above))), rng.uniform(0.2, 0.4, 1))
        nodes.append(Node(name, mechanism, tuple(above), states[name], name == "U"))
    return Network(nodes)


def posed(network, kind, missing, known=True, extra=()):
    """The problem of a world's exact distribution. If ``missing``, a fifth of all values are."""
    names, rows, weights = [variable.name for variable in network.observed], [], []
    masks = list(itertools.product([False, True][: 1 + missing], repeat=len(names)))
    for (at, chance), mask in itertools.product(enumerate_joint(network), masks):
        rows.append(np.where(mask, np.nan, [at[name] for name in names]))
        weights.append(round(1e11 * chance * math.prod(0.2 if gap else 0.8 for gap in mask)))
    data = Data.from_rows(network.observed, [rows], weights=weights)
    weak = Action("weak", (Setting("D"),), strength=0.6, reliability=0.5)
    actions = [*every_setting(network.observed), Action("nothing"), weak, *extra]
    goal = GOALS[kind][0].posed(network.observed)
    edges, confounded = as_world(network, network.worlds).structure.projection
    knowledge = Knowledge.of(names, goal.variables, edges, edges, 0, confounded)
    if not known:
        knowledge = Knowledge.from_ranks(names, goal.variables, np.arange(len(names)))
    return Problem(data, goal, actions, knowledge)


def truth(network, kind, actions):
    def mean(tables):
        return sum(p * GOALS[kind][1](at) for at, p in enumerate_joint(network, 0, tables))

    values = []
    for action in actions:
        tables = {}
        for setting in action.settings:
            old = network.table(setting.variable)[0]
            new = np.eye(old.shape[-1])[setting.state]
            tables[setting.variable] = action.strength * new + (1 - action.strength) * old
        cost = {"A=0": 0.5, "A=1": 0.5, "C=1": 2}.get(action.label, 0) * (kind == "utilities")
        values.append(
            action.reliability * mean(tables) + (1 - action.reliability) * mean({}) - cost
        )
    return [values]


@each_goal
@each_recording
@pytest.mark.parametrize(("seed", "known"), [(0, True), (1, True), (2, False), (3, False)])
def test_estimates_are_expected_utilities_less_costs(kind, missing, seed, known):
    network = world(seed)
    problem = posed(network, kind, missing, known)
    expected = truth(network, kind, problem.actions)
    told = graph_learner(batched=True, name="told")(lambda data: [network.parents])
    for learner in (bayesian, model_averaging, pc, backdoor, do_calculus, told):
        found = learner.decide(problem).estimates
        np.testing.assert_allclose(found, expected, atol=1e-5, err_msg=learner.name)
    np.testing.assert_allclose(one_at_a_time.function(problem).estimates, expected, atol=1e-5)
    np.testing.assert_allclose(beliefs(problem).values, expected, atol=1e-5)


@pytest.mark.parametrize("kind", [kind for kind in GOALS if kind != "least mean"])
@each_recording
def test_noisy_or_and_actions_on_several_variables(kind, missing):
    network = world(4, gates=True)
    both = Action("both", (Setting("B"), Setting("D", 0)), strength=0.8, reliability=0.7)
    problem = posed(network, kind, missing, known=False, extra=[both])
    expected = truth(network, kind, problem.actions)
    np.testing.assert_allclose(noisy_or(problem), expected, atol=0.02)
    np.testing.assert_allclose(bayesian(problem), expected, atol=1e-5)
    with pytest.raises(Declined, match="one variable"):
        backdoor(problem)


@each_goal
@each_recording
def test_hidden_causes(kind, missing):
    front_door = world(5, {"U": "", "A": "U", "B": "A", "C": "", "D": "BC", "E": "DU"})
    back_door = world(6, {"U": "", "C": "", "A": "C", "B": "AC", "D": "U", "E": "BCU"})
    for learner, network in ((do_calculus, front_door), (backdoor, back_door)):
        problem = posed(network, kind, missing)
        expected = truth(network, kind, problem.actions)
        np.testing.assert_allclose(learner(problem), expected, atol=1e-5)


def test_one_identified_value_is_net_of_its_actions_cost():
    network = world(5, {"U": "", "A": "U", "B": "A", "C": "", "D": "BC", "E": "DU"})
    problem, action = posed(network, "utilities", False), Action.do("A")
    given = (
        problem.data,
        *(marks[0] for marks in as_world(network, network.worlds).structure.projection),
        problem.goal,
    )
    assert identified_value(*given, action) == pytest.approx(
        truth(network, "utilities", [action])[0]
    )
    with pytest.raises(InputError, match="needs an action"):
        identified_value(*given, action.settings)


@pytest.mark.parametrize("learner", [bayesian, model_averaging, pc, backdoor, do_calculus])
def test_large_searches_keep_the_causes_of_every_variable_of_the_goal(learner):
    names, rng = [f"V{index}" for index in range(14)], np.random.default_rng(0)
    follows = Table.of([[0.9, 0.1], [0.2, 0.8]])
    causes = [Node(name, Table.of([0.5, 0.5])) for name in names[:7]]
    effects = [Node(name, follows, (c.name,)) for name, c in zip(names[7:], causes, strict=True)]
    network = Network(causes + effects)
    rows = sample_rows(network, 8000, rng)
    data = Data.from_rows(network.variables, np.where(rng.random(rows.shape) < 0.3, np.nan, rows))
    goal = Goal(utility={"V7=1": 1, "V13=1": -2})
    told = Knowledge.from_ranks(names, ["V7", "V13"], np.arange(14) // 7)
    found = learner(Problem(data, goal, map(Action.do, ["V0", "V3", "V6"]), told))
    np.testing.assert_allclose(found, [[0.8 - 0.9, 0.45 - 0.9, 0.45 - 1.6]], atol=0.05)


def test_experimenters_weigh_harms_and_costs():
    roster = ["information-gain", "uncertain-targets", "one-at-a-time"]
    settings = {"budget": 3000, "samples": 3000, "missing": 0.1}
    results = run("side-effects", roster, settings=settings, trials=10, jobs=0)
    assert not results.failures
    assert all(cell["score"] > 90 for cell in results.to_dict()["cells"])
