"""Worlds of any equations, against quadrature and closed forms."""

import numpy as np
import pytest
from scipy import integrate, special, stats

from causaltourney import (
    Action,
    Equation,
    EquationWorld,
    Goal,
    InputError,
    Setting,
    Worlds,
    run,
    scenario,
)
from causaltourney.worlds.simulation import TOLERANCE

DOSES = [Action.dose("X", dose) for dose in (-1, 0, 2)]


def mixed(slope=1.0):
    """A numeric cause of a discrete cause of a numeric outcome, with a hidden confounder."""
    return EquationWorld(
        [
            Equation("U", hidden=True),
            Equation("X", lambda u: u, ["U"]),
            Equation(
                "D",
                lambda x, u, slope: special.expit(slope * x + u),
                ["X", "U"],
                states=["no", "yes"],
                parameters={"slope": slope},
            ),
            Equation("Y", lambda d, u: 3 * d + u**2, ["D", "U"], shock="heavy"),
        ]
    )


def chance(log_odds):
    return integrate.quad(lambda u: special.expit(log_odds + u) * stats.norm.pdf(u), -9, 9)[0]


def truth(world, actions=DOSES, **goal):
    return world.values(Goal(**goal).posed(world.variables).utility, actions)


def test_truth_matches_quadrature_and_its_error_is_honest_and_small():
    slopes = np.linspace(0.5, 3, 12)
    actions = [*DOSES, Action("D", (Setting("D", 1),), reliability=0.5)]
    values, errors = truth(mixed(slopes), actions, maximize="Y")
    expected = [[1 + 3 * chance(slope * dose) for dose in (-1, 0, 2)] + [3.25] for slope in slopes]
    assert (np.abs(values - expected) < 4 * errors).all()
    regrets = values.max(axis=1) - values.mean(axis=1)
    assert (errors.max(axis=1) <= TOLERANCE * regrets).all()


def test_a_worlds_truth_does_not_depend_on_its_batch():
    together = truth(mixed([0.2, 1, 3]), target="D=yes")
    alone = truth(mixed(1), target="D=yes")
    assert (together.values[1] == alone.values[0]).all()
    assert (together.errors[1] == alone.errors[0]).all()


def test_actions_without_effect_tie_exactly():
    world = EquationWorld([Equation("Y", 0), Equation("X", np.exp, ["Y"])])
    assert np.ptp(truth(world, target="Y>0.3").values) == 0


def test_a_rare_event_is_not_taken_for_an_impossible_one():
    world = EquationWorld([Equation("X"), Equation("Y", lambda x: 0.1 * x, ["X"])])
    values, _ = truth(world, target="Y>3.9")
    assert values[0] == pytest.approx(stats.norm.sf([4, 3.9, 3.7]), rel=0.4)


def test_a_fixed_world_is_simulated_once_for_all_trials():
    calls = []

    def outcome(x):
        calls.append(x.shape)
        return x**2

    @scenario
    def fixed(draw):
        world = EquationWorld([Equation("X"), Equation("Y", outcome, ["X"])])
        return Worlds(world, Goal(maximize="Y"), DOSES)

    results = run(fixed, "random", trials=500, jobs=0)
    assert results.leaderboard["random"].regret.value == pytest.approx(4 - 5 / 3)
    assert len(calls) < 10


@pytest.mark.parametrize("settings", [{}, {"noise": 0.1, "missing": 0.1}])
def test_experiments_find_the_best_dose(settings):
    @scenario
    def slopes(draw):
        world = mixed(draw.rng.choice([-3, 3], draw.size))
        return Worlds(world, Goal(target="D=yes"), DOSES)

    results = run(slopes, "even-split", settings={"budget": 300, **settings}, trials=20, jobs=0)
    assert results.leaderboard["even-split"].accuracy.value == 1


def test_discrete_variables_take_each_state_with_its_chance():
    world = EquationWorld([Equation("D", [0.2, 0, 0.8], states=["a", "b", "c"])])
    rows = world.rows(np.array([0]), 20_000, np.random.default_rng(0), None)["D"][0]
    assert np.bincount(rows.astype(int)) / 20_000 == pytest.approx([0.2, 0, 0.8], abs=0.01)


@pytest.mark.parametrize(
    ("function", "states", "message"),
    [
        (lambda x, odd: np.sqrt(x - 100 * odd + 50), (), "Y is undefined at X=-1"),
        (lambda x, odd: np.exp(odd * (x + 900)), (), "Y overflows at X=-1"),
        (lambda x, odd: 0.5 + odd, ("0", "1"), "Y has a chance outside 0 to 1 at X=-1"),
        (lambda x, odd: [0.5, 0.5 + odd], ("0", "1"), "Y has chances that do not add up.* X=-1"),
    ],
)
def test_a_fault_names_the_variable_and_the_trial(function, states, message):
    @scenario
    def faulty(draw):
        odd = draw.start + np.arange(draw.size) == 27
        outcome = Equation("Y", function, ["X"], states=states, parameters={"odd": odd})
        return Worlds(EquationWorld([Equation("X"), outcome]), Goal(maximize="Y"), DOSES)

    with pytest.raises(InputError, match=f"{message}, in the world of trial 27"):
        run(faulty, "random", settings={"samples": 0}, trials=40, jobs=0)


def test_what_equations_cannot_do_is_refused():
    with pytest.raises(InputError, match="not additive"):
        truth(mixed(), [Action("more", (Setting("D", 1),), 0.1, additive=True)], maximize="Y")
    with pytest.raises(InputError, match="Y: unknown parent 'Z'"):
        EquationWorld([Equation("Y", np.sin, ["Z"])])
    with pytest.raises(InputError, match="expected 1 or 20 worlds, not 3"):
        run(scenario(name="few")(lambda draw: Worlds(mixed([1, 2, 3]), "D=yes", DOSES)), jobs=0)
