"""Goals: how they are read, and their exact values."""

import numpy as np
import pytest

from causaltourney import (
    Action,
    Declined,
    Goal,
    InputError,
    Problem,
    Setting,
    Table,
    Variable,
    effects,
    every_setting,
    query,
)
from oracles import enumerate_do, enumerate_joint, random_goal, random_network

VARIABLES = [
    Variable("Pain", ("0", "1", "2.5", "10")),
    Variable("Age", ("<5", "5-12", ">=12")),
    Variable("a>b", ("no", "yes")),
    Variable("R&D", ("10_20", "20_30")),
    Variable("E"),
]


def weights(goal):
    utility = goal.posed(VARIABLES).utility
    return {f.variable: list(f.weights) for term in utility.terms for f in term.factors}


@pytest.mark.parametrize(
    ("events", "expected"),
    [
        ("Pain>1", {"Pain": [0, 0, 1, 1]}),
        ("Pain >= 1", {"Pain": [0, 1, 1, 1]}),
        ("Pain<2.5", {"Pain": [1, 1, 0, 0]}),
        ("Pain<=2.5", {"Pain": [1, 1, 1, 0]}),
        ("Pain!=1", {"Pain": [1, 0, 1, 1]}),
        (["Pain=0", "Pain>9"], {"Pain": [1, 0, 0, 1]}),
        ("Age=<5", {"Age": [1, 0, 0]}),
        ("Age=>=12", {"Age": [0, 0, 1]}),
        ("Age!=<5", {"Age": [0, 1, 1]}),
        ("a>b=yes", {"a>b": [0, 1]}),
        ("R&D=10_20", {"R&D": [1, 0]}),
        (["E=1", "Pain=0", "Pain=1"], {"E": [0, 1], "Pain": [1, 1, 0, 0]}),
        ("E=1 & Pain<1", {"E": [0, 1], "Pain": [1, 0, 0, 0]}),
    ],
)
def test_an_event_marks_its_states(events, expected):
    assert weights(Goal(events)) == expected


@pytest.mark.parametrize(
    ("stated", "message"),
    [
        ({"target": "Age<5"}, "write Age=<5"),
        ({"target": "Age>7"}, "'<5' of Age is no number"),
        ({"target": "R&D>15"}, "'10_20' of R&D is no number"),
        ({"target": "Pain>10"}, "never holds"),
        ({"target": "Pain>lots"}, "needs a number"),
        ({"target": ["Pain>0", "Pain<5"]}, "every state of Pain, as conditions on one variable"),
        ({"target": "Pain"}, "expected VARIABLE=STATE"),
        ({"target": "pain=1"}, "did you mean Pain"),
        ({"minimize": "Pian"}, "did you mean Pain"),
        ({"minimize": "Age"}, "has no mean; name an event"),
        ({"utility": "E=1"}, "EVENT:VALUE"),
        ({"utility": "E=1:nan"}, "EVENT:VALUE"),
        ({"utility": "E=1:inf"}, "limited"),
        ({"target": "E=1", "minimize": "Pain"}, "not target and minimize"),
        ({"costs": "Pain=0:1"}, "needs one of target"),
        ({"target": "E=1", "costs": "Pain=3:1"}, "unknown action with a cost 'Pain=3'"),
    ],
)
def test_a_goal_that_cannot_be_read_says_why(stated, message):
    with pytest.raises(InputError, match=message):
        Goal(**stated).posed(VARIABLES, every_setting(VARIABLES[:1]))


def test_costs_go_by_label_or_by_variable_and_add_up():
    both = Action("both", (Setting("Pain", 0), Setting("Age", 0)))
    actions = [*every_setting(VARIABLES[:1]), both, Action("wait")]
    goal = Goal("E=1", costs=["Pain:1", "Pain = 0:0.5", "wait:-2"]).posed(VARIABLES, actions)
    assert goal.costs(actions).tolist() == [1.5, 1, 1, 1, 1, -2]


@pytest.mark.parametrize(
    ("stated", "target"),
    [
        ({"target": "E=1"}, Setting("E", 1)),
        ({"target": "Pain>9"}, Setting("Pain", 3)),
        ({"maximize": "E"}, Setting("E", 1)),
        ({"minimize": "E=1"}, Setting("E", 0)),
        ({"target": "E=1", "costs": {"Pain": 0}}, Setting("E", 1)),
        ({"target": "E=1", "costs": {"Pain": 0.1}}, None),
        ({"target": ["E=1", "Pain=0"]}, None),
        ({"minimize": "Pain=0"}, None),
        ({"maximize": "Pain"}, None),
        ({"utility": {"E=1": -1}}, None),
    ],
)
def test_a_problem_has_a_target_only_if_that_is_the_whole_goal(stated, target):
    from causaltourney import Data

    data = Data.from_rows(VARIABLES, np.zeros((1, len(VARIABLES)), int))
    problem = Problem(data, Goal(**stated), every_setting(VARIABLES[:1]))
    if target:
        assert problem.target == target
    else:
        with pytest.raises(Declined, match="the goal is to"):
            problem.target  # noqa: B018


@pytest.mark.parametrize("seed", range(60))
def test_expected_utilities_match_enumeration(seed):
    rng = np.random.default_rng(seed)
    network = random_network(rng, worlds=2, labels=("1", "2", "7"))
    first, second = (Setting(str(name), 1) for name in rng.choice(list(network.nodes), 2, False))
    row = Table.of(rng.dirichlet(np.ones(network.sizes[first.variable])))
    actions = [
        *every_setting(network.variables),
        Action("nothing"),
        Action("weak", (first,), strength=0.4, reliability=0.7),
        Action("joint", (first, second), strength=0.8, reliability=0.9),
        Action("additive", (second,), strength=0.2, additive=True),
        Action("table", (first,), table=row),
    ]
    stated, amount, sign = random_goal(rng, network, seed)
    costs = dict(zip(map(str, actions), rng.random(len(actions)).tolist(), strict=True))
    goal = Goal(**stated, costs=costs).posed(network.variables, actions)
    expected = [
        [enumerate_do(network, amount, a, world) - sign * costs[a.label] for a in actions]
        for world in range(2)
    ]
    values = goal.values(network, actions)
    assert goal.reported(values) == pytest.approx(np.array(expected), abs=1e-12)
    assert values.argmax(axis=1).tolist() == (sign * np.array(expected)).argmax(axis=1).tolist()
    again = Goal(**goal.stated()).posed(network.variables, actions)
    assert again.values(network, actions) == pytest.approx(values, abs=1e-12)


@pytest.mark.parametrize("seed", range(20))
def test_effects_match_enumeration_and_put_the_best_first(seed):
    rng = np.random.default_rng(seed)
    network = random_network(rng, labels=("1", "2", "7"))
    stated, amount, sign = random_goal(rng, network, seed)
    found = effects(network, Goal(**stated), levers=list(network.nodes) if seed % 5 > 2 else ())
    assert found.baseline == pytest.approx(enumerate_do(network, amount, Action("")))
    assert (np.diff(sign * np.array(list(found.do.values()))) < 1e-9).all()
    cases = list(enumerate_joint(network))
    for label, value in found.do.items():
        setting = network.setting(label)
        assert value == pytest.approx(enumerate_do(network, amount, Action("", (setting,))))
        shown = [(at, p) for at, p in cases if at[setting.variable] == setting.state]
        total = sum(p for _, p in shown)
        mean = sum(p * amount(at) for at, p in shown) / total if total else None
        assert found.see[label] == pytest.approx(mean)
    if "target" in stated:
        assert query(network, stated["target"]) == pytest.approx(found.baseline)
