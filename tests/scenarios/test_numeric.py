"""Each numeric scenario teaches what its story says."""

import numpy as np
import pytest

from causaltourney import Goal, effects, query_mean, run
from causaltourney.tournament.blocks import Block
from causaltourney.tournament.lookup import find_cell
from oracles import numbers


def dealt(name, worlds, **settings):
    return Block(find_cell(name, settings), 0, worlds)


def board(name, strategies, trials, **settings):
    return run(name, strategies, settings=settings, trials=trials, jobs=0).leaderboard


def sortability(block, clue):
    """The share of edges along which a clue, read from the covariance, rises."""
    loadings = block.world.distribution.loadings
    values = clue(loadings.swapaxes(1, 2) @ loadings).round(9)
    world, parent, child = np.nonzero(block.graph)
    return np.mean(np.sign(values[world, child] - values[world, parent]) + 1) / 2


def variance(covariance):
    return covariance.diagonal(axis1=1, axis2=2)


def explained(covariance):
    return 1 - 1 / (variance(covariance) * variance(np.linalg.inv(covariance)))


def test_linear_worlds_are_standardised_shuffled_and_end_in_the_target():
    block = dealt("linear-gaussian", 1000)
    assert block.world.deviations(np.arange(1000)) == pytest.approx(1)
    assert block.graph.sum(axis=(1, 2)).mean() == pytest.approx(10, abs=0.3)
    assert not block.graph[:, -1].any()
    assert np.tril(block.graph).sum() / block.graph[:, :, :-1].sum() == pytest.approx(0.5, abs=0.02)


def test_only_internal_scaling_hides_the_order():
    internal, final, raw = (
        dealt("linear-gaussian", 1000, scaling=scaling) for scaling in ("internal", "final", "raw")
    )
    assert sortability(raw, variance) > 0.9
    assert sortability(final, variance) == sortability(internal, variance) == 0.5
    assert sortability(final, explained) == pytest.approx(sortability(raw, explained), abs=0.02)
    assert sortability(final, explained) > sortability(internal, explained) + 0.1


@pytest.mark.parametrize(
    ("samples", "regret", "error"), [(1000, 0.084, 0.012), (100, 0.096, 0.013)]
)
def test_correlation_has_the_regret_of_an_independent_simulation(samples, regret, error):
    found = board("linear-gaussian", "correlation", 4000, samples=samples)["correlation"]
    assert found.regret.value == pytest.approx(regret, abs=2 * error)


def test_hidden_variables_confound_and_scale_free_graphs_have_hubs():
    block = dealt("linear-gaussian", 100, hidden=0.3, shocks="heavy")
    assert (len(block.world.variables), len(block.actions)) == (7, 12)
    assert block.world.structure.projection[1].any()
    uniform, hubs = (
        dealt("linear-gaussian", 20, size=50, graph=graph).graph.sum(axis=2).max(axis=1).mean()
        for graph in ("uniform", "scale-free")
    )
    assert hubs > 1.5 * uniform


def test_curves_beat_lines_under_additive_noise():
    block = dealt("additive-noise", 20)
    assert block.world.deviations(np.arange(20)) == pytest.approx(1, abs=0.15)
    rows = block.world.rows(np.arange(20), 20_000, np.random.default_rng(0), block.actions[1])
    assert block.truth[:, 1] == pytest.approx(rows["Y"].mean(axis=1), abs=0.03)
    found = board("additive-noise", ["association", "correlation"], 60, samples=1000)
    assert found["association"].score.low > found["correlation"].score.high


def test_the_peak_takes_a_curve_and_an_adjustment():
    def fitted(degree, adjusted):
        def scores(problem):
            dose, severity, recovery = map(problem.data.column, ("Dose", "Severity", "Recovery"))
            terms = np.column_stack([np.vander(dose - 5, degree + 1), severity * adjusted])
            weights = np.linalg.lstsq(terms, recovery)[0][:-1]
            return np.polyval(weights, np.clip(np.arange(11), *np.quantile(dose, [0.01, 0.99])) - 5)

        (standing,) = board("dose-response", scores, 40, samples=1000).standings
        return standing.score.value

    assert fitted(4, True) > 90
    assert max(fitted(4, False), fitted(1, True), fitted(1, False)) < 50
    assert set(dealt("dose-response", 60).truth.argmax(axis=1)) == {3, 4, 5, 6, 7}


@pytest.mark.parametrize(
    ("name", "do", "published"),
    [
        ("aglietti-toy", [], -0.72015),
        ("aglietti-toy", ["X=-1.122"], -1.46375),
        ("aglietti-toy", ["Z=-3.2"], -2.17181),
        ("aglietti-psa", [], 5.80592),
        ("aglietti-psa", ["aspirin=0"], 5.61685),
        ("aglietti-psa", ["statin=1"], 5.34434),
        ("aglietti-psa", ["aspirin=0", "statin=1"], 5.15529),
    ],
)
def test_agliettis_values(cli, name, do, published):
    words = [word for setting in do for word in ("--do", setting)]
    outcome = "Y" if name == "aglietti-toy" else "PSA"
    answer = cli("query", name, "--mean", outcome, *words, "--format", "json").json
    assert answer.get("error", 0) < 3e-4
    assert answer["mean"] == pytest.approx(published, abs=3 * answer.get("error", 0) + 1e-5)


@pytest.mark.parametrize(
    ("name", "best"), [("aglietti-toy", "Z=-3"), ("aglietti-psa", "aspirin=0 & statin=1")]
)
def test_agliettis_optima_take_experiments(name, best):
    assert next(iter(effects(name).do)) == best
    found = board(name, ["thompson", "association"], 200)
    assert found["thompson"].score.low > max(found["association"].score.high, 85)


def test_questions_are_about_the_world_of_their_trial(cli):
    for name in ("dose-response", "linear-gaussian"):
        size = dealt(name, 20).world.block_size
        block, shown = dealt(name, size), cli("effects", name, "--trial", 7, "--format", "json")
        found = [shown.json["do"][action.label] for action in block.actions]
        assert found == pytest.approx(block.truth[7], abs=1e-9)
    chances = effects("dose-response", Goal("Recovery>0")).do
    assert max(chances, key=chances.get) == next(iter(effects("dose-response").do))
    assert query_mean("dose-response", "Dose") == pytest.approx(5)


def test_numbers_are_the_same_across_workers_rosters_and_resumes(tmp_path):
    names = ["linear-gaussian", "additive-noise", "aglietti-toy"]
    options = {"settings": {"samples": 50, "budget": 40}, "trials": 30}

    def cells(results):
        found = numbers(results.to_dict())["cells"]
        return [(one["strategy"], one["regret"]) for one in found if one["strategy"] != "recency"]

    roster = ["correlation", "thompson"]
    plain = cells(run(names, roster, jobs=0, **options))
    assert cells(run(names, ["recency", *roster], jobs=2, **options)) == plain
    run(names, roster, jobs=0, out=tmp_path / "run", **options | {"trials": 7})
    assert cells(run(names, roster, jobs=0, out=tmp_path / "run", resume=True, **options)) == plain


def test_interventions_solved_together_are_as_if_solved_alone():
    world, rng = dealt("additive-noise", 3, size=12, degree=3).world, np.random.default_rng(0)
    shocks, doses = rng.normal(size=(12, 50)), np.array([[-1.0], [np.nan], [2.0]])
    imposed = [{}, *({name: doses} for name in world.names), {"X1": doses, "X2": doses[::-1]}]
    for position in range(3):
        together = world.alone(position).solve_each(0, shocks, imposed, ["Y", "X3"])
        for forced, solved in zip(imposed, together, strict=True):
            alone = world.solve(np.array([position]), shocks[:, None], forced)
            for name in ("Y", "X3"):
                np.testing.assert_allclose(solved[name] - alone[name], 0, atol=1e-12)
