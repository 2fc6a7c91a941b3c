"""The strategies that fit linear models."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from causaltourney import (
    Action,
    Data,
    Declined,
    Goal,
    Knowledge,
    Problem,
    Setting,
    Variable,
    find_strategy,
    run,
)
from causaltourney.model.graphs import reachable
from causaltourney.problems.records import OBSERVED
from causaltourney.tournament.blocks import Batch, Block
from causaltourney.tournament.cells import one_cell
from causaltourney_scenarios.linear_gaussian import linear_gaussian

OURS = ["regression", "pc", "bayesian", "model-averaging"]
LIBRARY = [f"causal-learn-{name}" for name in ("pc", "ges", "fci", "lingam")]


def entrant(name):
    if (found := find_strategy(name)).missing:
        pytest.skip(f"needs {found.missing}")
    return found


def confounded(samples=500):
    """A goes with Y more closely than B does, but only B causes it."""
    z, a, b, y = np.random.default_rng(0).uniform(-1, 1, (4, samples))
    return {"Z": z, "A": z + a / 2, "B": b, "Y": 2 * z + b + y / 2}


def problem_of(columns, ordered=True, units=None, goal=None, states=None):
    names, units, states = list(columns), units or {}, states or {}
    variables = [Variable(name, states.get(name, ())) for name in names]
    rows = np.column_stack([columns[name] * units.get(name, 1) for name in names])
    actions = [
        Action.do(name) if name in states else Action.dose(name, units.get(name, 1))
        for name in "AB"
    ]
    ranks = np.array([{"A": 1, "B": 2, "Y": 3}.get(name, 0) * ordered for name in names])
    knowledge = Knowledge.from_ranks(names, "Y", ranks)
    return Problem(Data.from_rows(variables, rows), goal or Goal(maximize="Y"), actions, knowledge)


def regrets(roster, trials, **settings):
    """Each strategy's regret, and its standard error."""
    results = run("linear-gaussian", roster, settings=settings, trials=trials, jobs=0)
    assert not results.failures
    cells = results.to_dict()["cells"]
    return {
        c["strategy"]: (c["regret"], (c["regret_high"] - c["regret_low"]) / 3.92) for c in cells
    }


@pytest.mark.parametrize("name", OURS + LIBRARY)
def test_a_confounded_lever_is_seen_through(name):
    np.testing.assert_allclose(entrant(name)(problem_of(confounded())), [0, 1], atol=0.2)


@pytest.mark.parametrize("name", [*OURS[:3], "causal-learn-ges", "causal-learn-lingam"])
@pytest.mark.parametrize("ordered", [True, False])
def test_units_and_the_order_of_columns_change_nothing(name, ordered):
    columns = confounded()
    other = problem_of(dict(reversed(columns.items())), ordered, {"Z": 1e9, "A": 1e-7, "Y": 10})
    expected = 10 * entrant(name)(problem_of(columns, ordered))
    np.testing.assert_allclose(entrant(name)(other), expected, rtol=1e-6)


@pytest.mark.parametrize("name", OURS + LIBRARY)
def test_constants_copies_and_gaps_are_survived(name):
    columns = confounded()
    columns |= {"K": np.full(500, 0.1), "W": 3 * columns["Z"] + 1}
    columns["Y"][::7] = np.nan
    a, b = entrant(name)(problem_of(columns))
    assert b == pytest.approx(1, abs=0.2)
    assert np.isfinite(a)


@pytest.mark.parametrize("name", OURS + LIBRARY)
@pytest.mark.parametrize("samples", [0, 1, 2, 6])
def test_fewer_rows_than_variables_are_survived(name, samples):
    extra = np.random.default_rng(1).normal(size=(14 if samples % 4 else 5, samples))
    columns = confounded(samples) | {f"N{at}": column for at, column in enumerate(extra)}
    for ordered in (True, False):
        assert np.isfinite(entrant(name)(problem_of(columns, ordered))).all()


@pytest.mark.parametrize("name", [*OURS, "causal-learn-pc"])
def test_two_states_count_as_numbers_and_the_rest_is_declined(name):
    columns = confounded()
    columns["B"] = (columns["B"] > 0) * 1.0
    mixed = problem_of(columns, states={"B": ("0", "1")})
    np.testing.assert_allclose(entrant(name)(mixed), entrant(name)(problem_of(columns)))
    with pytest.raises(Declined, match="events on one variable"):
        entrant(name)(problem_of(columns, goal=Goal(["Y>0", "Z>0"])))
    if name != "regression":
        with pytest.raises(Declined, match="B has 3"):
            entrant(name)(problem_of(columns, states={"B": ("0", "1", "2")}))


@pytest.mark.parametrize("name", [*OURS, "sort-by-variance"])
@pytest.mark.parametrize("settings", [{}, {"size": 16, "knowledge": "roles"}, {"missing": 0.2}])
def test_a_trial_does_not_depend_on_its_batch(name, settings):
    cell = one_cell(linear_gaussian, {"samples": 100} | settings, 0)
    batch = Batch(cell, Block(cell, 0, 6), slice(0, 6))
    together = entrant(name)(batch.problem(name))
    alone = [entrant(name)(batch.problem(name, at, at + 1))[0] for at in range(6)]
    np.testing.assert_array_equal(together, alone)


@pytest.mark.parametrize("name", [*OURS, "sort-by-variance"])
def test_only_moments_are_read(name):
    cell = one_cell(linear_gaussian, {"samples": 10**6}, 0)
    given = Batch(cell, Block(cell, 0, 3), slice(0, 3)).problem(name)
    summary = Problem(given.data.without_order("no rows"), given.goal, given.actions)
    assert np.isfinite(entrant(name)(summary)).all()


@pytest.mark.parametrize("name", OURS[1:] + LIBRARY)
def test_learned_graphs_obey_the_knowledge(name):
    given = problem_of(confounded())
    told = Knowledge.from_edges(
        given.data.names, "Y", required=[("A", "B")], possible=[("Z", "A"), ("Y", "Z")]
    )
    problem = Problem(given.data, given.goal, given.actions, told)
    graph = entrant(name).decide(problem).diagnostics["graph"]
    assert np.argwhere(graph).tolist() == [[0, 1], [1, 2], [3, 0]]


def test_regression_adjusts_for_what_the_knowledge_puts_before():
    frame, regression = pd.DataFrame(columns := confounded(60)), find_strategy("regression")

    def predicted(lever, others):
        return (
            smf.ols(f"Y ~ {lever} {others}", frame).fit().predict(frame.assign(**{lever: 1})).mean()
        )

    ordered, unordered = problem_of(columns), problem_of(columns, ordered=False)
    assert regression(ordered) == pytest.approx([predicted("A", "+ Z"), predicted("B", "+ Z + A")])
    assert regression(unordered) == pytest.approx([predicted("A", ""), predicted("B", "")])
    everything = [predicted("A", "+ Z + B"), predicted("B", "+ Z + A")]
    assert regression(unordered, adjust="all") == pytest.approx(everything)


@pytest.mark.parametrize("unseen", [0, 2])
@pytest.mark.parametrize("outcome", ["Y", "Grade"])
def test_regression_takes_arms_and_categories(unseen, outcome):
    rng = np.random.default_rng(2)
    site, age = rng.integers(0, 3, 300), rng.normal(50, 9, 300)
    seen = np.delete(np.arange(4), unseen)
    arm = seen[(site + rng.integers(0, 2, 300)) % 3]
    y = arm**2 + np.sin(site) + age / 10 + rng.normal(size=300)
    frame = pd.DataFrame({"Site": site, "Age": age, "Arm": arm, "Y": y})
    frame["Grade"] = np.digitize(y, [7, 14])
    frame.loc[::9, "Site"] = np.nan
    states = [tuple("abc"), (), tuple("pqrs"), (), ("0", "1", "4")]
    variables = list(map(Variable, frame, states, strict=True))
    knowledge = Knowledge.from_ranks(list(frame), outcome, np.array([0, 0, 1, 2, 3]))
    actions = [Action.do(variables[2], state) for state in range(4)]
    problem = Problem(Data.from_rows(variables, frame), Goal(maximize=outcome), actions, knowledge)
    whole = frame.dropna().assign(Grade=frame["Grade"] ** 2)
    model = smf.ols(f"{outcome} ~ C(Arm) + C(Site) + Age", whole).fit()
    values = find_strategy("regression")(problem)
    expected = [model.predict(whole.assign(Arm=state)).mean() for state in seen]
    np.testing.assert_allclose(values[seen], expected, atol=1e-4)
    assert np.isnan(values[unseen])


def test_regression_ignores_experiments_and_takes_joint_doses():
    columns = confounded(100)
    given, taken = problem_of(columns), np.repeat([OBSERVED, 0], 50)
    data = Data.from_rows(
        given.data.variables, given.data.values, taken=taken, actions=given.actions
    )
    joint = Action("both", (Setting("A", 0, 2.0), Setting("B", 0, -1.0)))
    problem = Problem(data, given.goal, [joint], given.as_batch().knowledge)
    frame = pd.DataFrame(columns)[:50]
    expected = smf.ols("Y ~ Z + A + B", frame).fit().predict(frame.assign(A=2, B=-1)).mean()
    assert find_strategy("regression")(problem) == pytest.approx([expected])


@pytest.mark.parametrize("name", ["regression", "sort-by-variance", "causal-learn-lingam"])
def test_wholly_discrete_problems_are_declined(name):
    with pytest.raises(Declined, match="numeric"):
        entrant(name)(Problem.from_rows({"A": [0, 1, 1], "B": [0, 1, 0]}, "B=1"))


@pytest.mark.parametrize("name", LIBRARY[:3])
def test_causal_learn_finds_a_discrete_collider(name):
    a, b, flip = np.random.default_rng(0).random((3, 2000)) < [[0.5], [0.5], [0.1]]
    columns = {"A": a * 1, "Y": ((a | b) ^ flip) * 1, "B": b * 1}
    decision = entrant(name).decide(Problem.from_rows(columns, "Y=1", ["A=0"], knowledge="none"))
    assert np.argwhere(decision.diagnostics["graph"]).tolist() == [[0, 1], [2, 1]]
    assert decision.scores == pytest.approx([0.5], abs=0.04)


@pytest.mark.parametrize("name", OURS[1:])
def test_a_hundred_variables_are_learned(name):
    cell = one_cell(linear_gaussian, {"size": 107, "samples": 1000}, 0)
    block = Block(cell, 0, 1)
    graph = entrant(name).decide(Batch(cell, block, slice(0, 1)).problem(name)).diagnostics["graph"]
    assert (graph | graph.swapaxes(1, 2))[block.graph].mean() > 0.8
    assert graph.sum() < 2 * block.graph.sum()
    assert not reachable(graph & ~graph.swapaxes(1, 2)).diagonal(axis1=1, axis2=2).any()


def test_the_canary_sings_only_in_raw_worlds():
    roster = [canary := find_strategy("sort-by-variance"), canary.using(order="random")]
    for scaling in ("internal", "raw"):
        found = regrets(roster, 3000, samples=1000, scaling=scaling)
        (regret, error), (control, other) = (found[one.label] for one in roster)
        if scaling == "raw":
            assert regret < control / 10
        else:
            assert abs(regret - control) < 3 * np.hypot(error, other)


@pytest.mark.parametrize(
    ("samples", "correlation", "pc", "averaging"),
    [
        (1000, (0.084, 0.012), (0.155, 0.020), (0.028, 0.008)),
        (100, (0.096, 0.013), (0.322, 0.029), (0.066, 0.012)),
    ],
)
def test_regrets_match_independent_code(samples, correlation, pc, averaging):
    """The figures are of 400 worlds, from plain numpy and causal-learn's PC with IDA."""
    expected = {"correlation": correlation, "pc": pc, "model-averaging": averaging}
    for name, (regret, error) in regrets(list(expected), 1000, samples=samples).items():
        assert abs(regret - expected[name][0]) < 2.5 * np.hypot(error, expected[name][1]), name


def test_regrets_with_a_known_order_match_independent_code():
    expected = {"regression": 0.030, "bayesian": 0.012, "model-averaging": 0.010}
    found = regrets(list(expected), 2000, samples=100, knowledge="order")
    for name, (regret, error) in found.items():
        assert abs(regret - expected[name]) < 2.5 * np.sqrt(2) * error, name


def test_ges_matches_independent_code_and_averaging_has_under_two_fifths_of_its_regret():
    """The figure for GES is 0.124 ± 0.020, from 400 worlds."""
    ((regret, error),) = regrets([entrant("causal-learn-ges")], 150, samples=1000).values()
    assert abs(regret - 0.124) < 2.5 * np.hypot(error, 0.020)
    assert regrets(["model-averaging"], 3000, samples=1000)["model-averaging"][0] < 0.4 * 0.124
