"""The numeric posterior on whole problems, against the worlds' own truth."""

import tracemalloc

import numpy as np
import pytest

from causaltourney import (
    NUMERIC,
    Action,
    Data,
    Equation,
    EquationWorld,
    Goal,
    Knowledge,
    Problem,
    Setting,
    Variable,
    Worlds,
    run,
    scenario,
)
from causaltourney.tournament.blocks import Batch, Block
from causaltourney.tournament.cells import one_cell
from causaltourney_plugins.posterior import posterior
from causaltourney_scenarios.additive_noise import additive_noise
from causaltourney_scenarios.linear_gaussian import linear_gaussian

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def logistic(x):
    return 1 / (1 + np.exp(-x))


def clinic(goal):
    """Numbers and states, before and after a dose whose effect is curved."""

    def diet(age):
        return [logistic(age) / 2, 0.25, 0.75 - logistic(age) / 2]

    world = EquationWorld(
        [
            Equation("Age"),
            Equation("Diet", diet, ["Age"], states=("a", "b", "c")),
            Equation("Dose", lambda age: age / 2, ["Age"], sd=1.3),
            Equation("Rash", lambda dose: logistic(dose - 1), ["Dose"], states=("no", "yes")),
            Equation(
                "Relief",
                lambda age, diet, dose, rash: np.cos(dose) + (diet == 1) - rash - age,
                ["Age", "Diet", "Dose", "Rash"],
                sd=0.5,
                shock="uniform",
            ),
        ]
    )
    actions = [
        *(Action.dose("Dose", dose) for dose in (-2, 0, 2)),
        Action("diet", (Setting("Diet", 1),)),
        Action("both", (Setting("Diet", 1), Setting("Dose", 0, 0.0)), strength=0.7),
        Action("no rash", (Setting("Rash", 0),), reliability=0.5),
        Action("nothing"),
    ]
    return scenario(name="clinic")(lambda draw: Worlds(world, goal, actions, "order"))


def batch_of(source, trials, **settings):
    cell = one_cell(source, settings, 0)
    return Batch(cell, Block(cell, 0, trials), slice(0, trials))


def scores_of(source, rival, trials, **settings):
    board = run(source, [posterior, rival], settings=settings, trials=trials, jobs=0).leaderboard
    return board["posterior"].score.value, board[rival].score.value


@pytest.mark.parametrize(
    ("goal", "largest"),
    [
        (Goal(maximize="Relief"), 0.08),
        (Goal(minimize="Relief", costs={"Dose": 0.5}), 0.08),
        (Goal("Relief>1"), 0.04),
        (Goal("Rash=no"), 0.04),
        (Goal(["Relief>0", "Rash=no"]), 0.04),
        (Goal(utility={"Relief>1": 2, "Rash=yes": -1, "Diet=b": 0.5}), 0.12),
    ],
    ids=repr,
)
def test_every_goal_is_estimated_within_its_uncertainty(goal, largest):
    batch = batch_of(clinic(goal), 3, samples=3000)
    decision = posterior.decide(batch.problem("numeric"))
    errors = np.abs(decision.estimates - batch.block.truth)
    assert (errors <= 4 * decision.uncertainty + 0.003).all()
    assert decision.uncertainty.max() < largest
    assert decision.diagnostics["noise"].shape == (3,)


def test_missing_values_leave_a_curve_its_shape():
    batch = batch_of(clinic(Goal(maximize="Relief")), 3, samples=3000, missing=0.2)
    errors = posterior(batch.problem("numeric")) - batch.block.truth
    assert np.abs(errors.mean(axis=0)).max() < 0.2


def test_imputed_confounders_do_not_flatten_the_curve_of_a_dose():
    rng = np.random.default_rng(0)
    z, a, y = rng.normal(size=(3, 4000))
    rows = np.column_stack([z, z + a, 2 * np.cos(z + a) + 2 * z + y / 2])
    rows[rng.random(4000) < 0.4, 0] = np.nan
    data = Data.from_rows([Variable(name, ()) for name in "ZAY"], rows)
    told = Knowledge.from_ranks(data.names, "Y", np.arange(3))
    actions = [Action.dose("A", dose) for dose in (-2, 0, 2)]
    low, middle, high = posterior(Problem(data, Goal(maximize="Y"), actions, told))
    assert middle - (low + high) / 2 == pytest.approx(2 - 2 * np.cos(2), abs=0.2)


def test_columns_of_many_states_keep_their_common_levels_in_little_memory():
    rng = np.random.default_rng(0)
    sites = np.where(rng.random((2000, 20)) < 0.5, 199, rng.integers(200, size=(2000, 20)))
    a, y = rng.normal(size=(2, 2000)) + 3 * (sites[:, 0] == 199)
    variables = [Variable(f"S{at}", tuple(map(str, range(200)))) for at in range(20)]
    variables += [Variable("A", ()), Variable("Y", ())]
    data = Data.from_rows(variables, np.column_stack([sites, a, y - a]))
    told = Knowledge.from_ranks(data.names, "Y", np.array([0] * 20 + [1, 2]))
    problem = Problem(data, Goal(maximize="Y"), [Action.dose("A", x) for x in (0, 1)], told)
    tracemalloc.start()
    without, given = posterior(problem)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert given - without == pytest.approx(-1, abs=0.1)
    assert peak < 200e6


@pytest.mark.parametrize(
    ("source", "rival", "least", "settings"),
    [
        (additive_noise, "association", 90, {"samples": 300}),
        ("dose-response", "model-averaging", 95, {"samples": 1000}),
        ("aglietti-psa", "even-split", 90, {}),
        (linear_gaussian, "bayesian", 90, {"samples": 200, "size": 40}),
    ],
)
def test_it_beats_a_rival(source, rival, least, settings):
    ours, theirs = scores_of(source, rival, 12, **settings)
    assert ours > max(theirs, least)


@pytest.mark.parametrize("seed", range(3))
def test_shocks_that_are_not_normal_do_not_turn_a_straight_edge_round(seed):
    cause, shock = np.random.default_rng(seed).uniform(-1, 1, (2, 3000))
    variables = [Variable("A", ()), Variable("Y", ())]
    data = Data.from_rows(variables, np.column_stack([cause, cause + shock / 2]))
    (value,) = posterior(Problem(data, Goal(maximize="Y"), [Action.dose("A", 1)]))
    assert value == pytest.approx(0.75, abs=0.15)  # The edge keeps its prior odds of 3 to 1.


def test_experiments_overrule_a_hidden_cause():
    world = EquationWorld(
        [
            Equation("U", hidden=True),
            Equation("A", lambda u: u, ["U"], sd=0.3),
            Equation("Y", lambda u, a: 3 * u - a, ["U", "A"]),
        ]
    )
    worlds = Worlds(world, Goal(maximize="Y"), [Action.dose("A", dose) for dose in (-1, 1)])
    source = scenario(name="hidden")(lambda draw: worlds)
    problem = batch_of(source, 5, samples=2000, budget=300).problem("numeric")
    assert (posterior(problem).argmax(axis=1) == 0).all()
    assert (problem.spent.sum(axis=1) == 300).all()


@pytest.mark.parametrize("settings", [{}, {"missing": 0.2}, {"budget": 21}, {"size": 16}], ids=str)
def test_a_trial_does_not_depend_on_its_batch(settings):
    batch = batch_of(linear_gaussian, 3, samples=60, **settings)
    alone = [posterior(batch.problem("numeric", at, at + 1))[0] for at in range(3)]
    np.testing.assert_array_equal(posterior(batch.problem("numeric")), alone)


@pytest.mark.parametrize("source", [linear_gaussian, additive_noise])
def test_the_seed_matters_much_less_than_the_uncertainty(source):
    batch = batch_of(source, 2, samples=200)
    decisions = [posterior.decide(batch.problem(f"seed {seed}")) for seed in range(6)]
    spread = np.std([decision.estimates for decision in decisions], axis=0)
    assert (spread < 0.25 * decisions[0].uncertainty).all()


@pytest.mark.parametrize("seed", range(3))
def test_units_do_not_matter(seed):
    rng = np.random.default_rng(seed)
    z, a, y = rng.normal(size=(3, 200))
    rows, variables = np.column_stack([z, z + a, np.sin(z + a) + z + y / 2]), "ZAY"

    def estimates(unit, origin):
        data = Data.from_rows([Variable(name, ()) for name in variables], rows * unit + origin)
        actions = [Action.dose("A", dose * unit[1] + origin[1]) for dose in (-1, 0.3, 2)]
        told = Knowledge.from_ranks(variables, "Y", np.arange(3))
        return (posterior(Problem(data, Goal(maximize="Y"), actions, told)) - origin[2]) / unit[2]

    unit = 10 ** rng.uniform(-8, 8, 3)
    moved = estimates(unit, unit * rng.normal(0, 100, 3))
    np.testing.assert_allclose(moved, estimates(np.ones(3), np.zeros(3)), atol=0.01)


def test_a_weak_lever_is_adjusted_for_many_weak_confounders():
    rng = np.random.default_rng(0)
    baseline = rng.normal(size=(1500, 45))
    prospects = baseline.sum(axis=1) / np.sqrt(45)
    treated = prospects + rng.normal(size=1500) > 0
    rows = np.column_stack([baseline, treated, prospects - 0.3 * treated + rng.normal(size=1500)])
    variables = [*(Variable(f"C{at}", ()) for at in range(45)), Variable("T"), Variable("Y", ())]
    data = Data.from_rows(variables, rows)
    told = Knowledge.from_ranks(data.names, "Y", np.array([0] * 45 + [1, 2]))
    without, given = posterior(
        Problem(data, Goal(maximize="Y"), [Action.do("T", 0), Action.do("T", 1)], told)
    )
    assert given - without == pytest.approx(-0.3, abs=0.15)


@pytest.mark.parametrize("samples", [0, 1, 2, 8])
@pytest.mark.parametrize("settings", [{}, {"missing": 0.6}, {"budget": 5}], ids=str)
def test_it_plays_with_hardly_any_rows(samples, settings):
    batch = batch_of(clinic(Goal(maximize="Relief")), 3, samples=samples, **settings)
    scores = posterior(batch.problem("numeric", 0, 3))
    assert (np.isfinite(scores).all(axis=1) | np.isnan(scores).all(axis=1)).all()
    if samples and not settings:
        assert np.isfinite(scores).all()


def test_constant_copied_and_empty_columns_do_no_harm():
    a, b = np.random.default_rng(0).normal(size=(2, 50))
    columns = {"A": a, "B": b, "C": b, "D": 0 * a + 0.1, "E": a * np.nan, "Y": 2 * a}
    data = Data.from_rows([Variable(x, ()) for x in columns], np.column_stack([*columns.values()]))
    told = Knowledge.from_ranks(data.names, "Y", np.array([0, 0, 0, 0, 0, 1]))
    scores = posterior(Problem(data, Goal(maximize="Y"), [Action.dose(x, 1) for x in "ABDE"], told))
    np.testing.assert_allclose(scores, [2, *[2 * a.mean()] * 3], atol=0.05)


@pytest.mark.parametrize("rows", [1, 3, 8])
def test_a_goal_of_many_states_that_never_varies_gets_chances(rows):
    rng, states = np.random.default_rng(rows), tuple("abc")
    variables = [Variable("Lever", states), Variable("Dose", NUMERIC), Variable("Goal", states)]
    values = np.column_stack([np.arange(rows) % 3, rng.normal(size=rows), np.zeros(rows)])
    actions = [Action.do("Lever", 0), Action.do("Lever", 1)]
    told = Knowledge.from_ranks(["Lever", "Dose", "Goal"], "Goal", np.arange(3))
    problem = Problem(Data.from_rows(variables, values), Setting("Goal", 1), actions, told)
    assert (np.abs(posterior.decide(problem).estimates - 0.5) <= 0.5).all()
