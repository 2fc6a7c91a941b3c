import csv
import itertools

import numpy as np
import pytest

from causaltourney import (
    Action,
    Data,
    Declined,
    Knowledge,
    Network,
    Node,
    Problem,
    Setting,
    Table,
    Variable,
    do_values,
    every_setting,
    joint,
    run,
)
from causaltourney.worlds.networks import as_world
from causaltourney_plugins.bayesian import bayesian, model_averaging
from causaltourney_plugins.graphical import backdoor, do_calculus, pc
from oracles import SHARED, example_network

LEARNERS = [bayesian, model_averaging, pc, backdoor, do_calculus]
each_learner = pytest.mark.parametrize("learner", LEARNERS, ids=lambda learner: learner.name)


def cells(scenario, roster, **options):
    return run(scenario, roster, jobs=0, **options).to_dict()["cells"]


def exact_problem(parents, actions=None, hidden="U"):
    """A three-state world, and the problem of its whole distribution and its graph."""
    rng = np.random.default_rng(0)
    network = Network(
        Node(
            v,
            Table(rng.dirichlet([2] * 3, (1, *[3] * len(p)))),
            tuple(p),
            tuple("012"),
            v in hidden,
        )
        for v, p in parents.items()
    )
    names = [variable.name for variable in network.observed]
    rows = list(itertools.product(range(3), repeat=len(names)))
    weights = np.round(joint(network, names).ravel() * 1e12).astype(int)
    edges, confounded = as_world(network, network.worlds).structure.projection
    problem = Problem(
        Data.from_rows(network.observed, rows, weights=weights),
        Setting("Y", 2),
        actions or every_setting(v for v in network.observed if v.name != "Y"),
        Knowledge.of(names, "Y", edges, edges, 0, confounded),
    )
    return problem, do_values(network, problem.target, problem.actions)[0]


@each_learner
def test_the_true_graph_and_distribution_give_the_true_effects(learner):
    actions = [Action.do(name) for name in "ZXMF"] + [Action("wait")]
    actions.append(Action("weak", (Setting("X", 2),), strength=0.7, reliability=0.5))
    if learner is not backdoor:
        actions.append(Action("both", (Setting("X", 0), Setting("M", 2)), strength=0.8))
    problem, truth = exact_problem({"Z": "", "X": "Z", "M": "XZ", "Y": "MXZ", "F": "YX"}, actions)
    assert learner(problem) == pytest.approx(truth, abs=1e-6)


@each_learner
@pytest.mark.parametrize("samples", [0, 1, 40])
def test_wide_degenerate_data_is_played(learner, samples):
    rows = np.random.default_rng(0).integers(2, size=(samples, 15)) * (np.arange(15) % 3 > 0)
    variables = [Variable(f"V{index}", tuple("abc")) for index in range(15)]
    problem = Problem(Data.from_rows(variables, rows), Setting("V1"), every_setting(variables[2:]))
    scores = learner(problem)
    assert (learner is backdoor and not samples) or ((scores >= 0) & (scores <= 1 + 1e-9)).all()


@pytest.mark.parametrize("learner", [bayesian, pc])
def test_bounded_search_favours_no_column(learner):
    rng = np.random.default_rng(0)
    rows = rng.integers(2, size=(80, 14))
    rows[:, 1], rows[:, 2] = rows[:, 0], rows[:, 0] | (rng.random(80) < 0.1)
    data = Data.from_rows([Variable(f"V{index}") for index in range(14)], [rows] * 100)
    edges = [(name, "V2") for name in data.names if name != "V2"]
    told = Knowledge.from_edges(data.names, "V2", possible=edges, min_parents={"V2": 1})
    scores = learner(Problem(data, Setting("V2"), [Action.do("V0"), Action.do("V1")], told))
    assert abs(np.sign((scores[:, 0] - scores[:, 1]).round(9)).sum()) < 35
    assert (scores.max(axis=1) > rows[:, 2].mean() + 0.1).all()


def test_bayesian_estimates_by_mode_and_mean():
    problem = Problem.from_rows({"A": [0] * 6 + [1] * 4, "B": [0] * 6 + [1] * 4}, "B=1", ["A=1"])
    values = [bayesian(problem, estimate=estimate)[0] for estimate in ("ml", "map", "mean")]
    assert values == pytest.approx([1, 5 / 6, 6 / 8])


def test_bayesian_matches_the_reference_studies():
    wanted = [{"noise": 0, "causes": 4, "samples": 10}]
    wanted[0] |= {"accuracy": 0.470, "regret": 0.1626, "recovery": 0.154}
    if (path := SHARED / "reference" / "studies.csv").exists():
        rows = csv.DictReader(path.read_text().splitlines())
        wanted = [row for row in rows if row["strategy"] == "bayesian"]
    for row in wanted:
        settings = {name: row[name] for name in ("noise", "causes", "samples")}
        (cell,) = cells("correlated-causes", [bayesian], settings=settings, trials=6000)
        assert cell["accuracy"] == pytest.approx(float(row["accuracy"]), abs=0.025)
        assert cell["regret"] == pytest.approx(float(row["regret"]), abs=0.01)
        assert cell["diagnostics"]["recovered"] == pytest.approx(float(row["recovery"]), abs=0.025)


@pytest.mark.parametrize(("name", "target"), [("alarm", "BP=NORMAL"), ("andes", "SNode_151=true")])
def test_bayesian_beats_a_guess_on_real_networks(name, target, tmp_path):
    (cell,) = cells(example_network(name, tmp_path), [bayesian], target=target, trials=4)
    assert cell["score"] > 50


def test_backdoor_reverses_the_kidney_stones():
    rows = list(itertools.product((0, 1), repeat=3))
    weights = [6, 81, 36, 234, 71, 192, 25, 55]  # Charig et al. (1986)
    data = Data.from_rows([Variable(n) for n in ("Large", "B", "Cured")], rows, weights=weights)
    told = Knowledge.from_ranks(data.names, "Cured", np.arange(3))
    problem = Problem(data, Setting("Cured"), [Action.do("B", 0), Action.do("B", 1)], told)
    assert backdoor(problem) == pytest.approx([0.8325, 0.7789], abs=1e-4)


def test_backdoor_closes_a_door_through_a_hidden_cause():
    problem, truth = exact_problem({"U": "", "Z": "U", "X": "U", "Y": "XZ"})
    assert backdoor(problem) == pytest.approx(truth, abs=1e-6)


def test_only_do_calculus_gets_through_the_front_door():
    problem, truth = exact_problem({"U": "", "X": "U", "M": "X", "Y": "MU"})
    assert do_calculus(problem) == pytest.approx(truth, abs=1e-6)
    assert backdoor(problem) != pytest.approx(truth, abs=1e-3)
    played = cells("front-door", [do_calculus], settings={"samples": 10**6}, trials=200)
    assert max(cell["regret"] for cell in played) < 1e-4


def test_do_calculus_says_what_it_cannot_identify():
    parents = {"U": "", "Z": "", "X": "U", "Y": "XZU"}
    problem, truth = exact_problem(parents, [Action.do("X"), Action.do("Z")])
    assert do_calculus(problem) == pytest.approx([np.nan, truth[1]], abs=1e-6, nan_ok=True)
    with pytest.raises(Declined, match="effect of X on Y cannot be identified"):
        do_calculus(exact_problem(parents, [Action.do("X")])[0])
