"""Numeric variables in data, goals and levers, and the plain strategies on them."""

import numpy as np
import pytest
from scipy.stats import kstest

from causaltourney import (
    NUMERIC,
    Action,
    Data,
    Declined,
    Goal,
    InputError,
    Problem,
    Recording,
    Variable,
    World,
    Worlds,
    export,
    find_strategy,
    load_run,
    read_export,
    replay,
    run,
    scenario,
)
from causaltourney.problems.levers import offered_actions
from causaltourney.problems.moments import Scatter, Summarised
from oracles import numbers

VARIABLES = [Variable("X", NUMERIC), Variable("D"), Variable("Y", NUMERIC)]
_rng = np.random.default_rng(0)
X, D = _rng.normal(1, 2, 500), _rng.integers(2, size=500)
Y = 1e6 + D - (X - 2) ** 2 + _rng.normal(size=500)
ROWS = np.column_stack([X, D, Y])


def scores(name, goal, actions, rows=ROWS):
    return find_strategy(name)(Problem(Data.from_rows(VARIABLES, rows), goal, actions))


def test_moments_and_counts_use_the_rows_that_are_complete_in_their_variables():
    rows = np.where(np.random.default_rng(1).random(ROWS.shape) < 0.2, np.nan, ROWS)
    data = Data.from_rows(VARIABLES, rows)
    kept = rows[~np.isnan(rows[:, [0, 2]]).any(axis=1)][:, [2, 0]]
    found = data.moments("Y", "X")
    assert (found.rows, found.mean) == (len(kept), pytest.approx(kept.mean(axis=0)))
    assert found.covariance == pytest.approx(np.cov(kept.T))
    assert data.counts("D").tolist() == [(rows[:, 1] == 0).sum(), (rows[:, 1] == 1).sum()]
    np.testing.assert_array_equal(data.values, rows)
    assert data.to_pandas()["X"].dtype == float


def test_moments_tell_observations_from_experiments():
    taken, action = np.repeat([-1, 0], 250), Action.dose("X", 1)
    data = Data.from_rows(VARIABLES, ROWS, taken=taken, actions=[action])
    assert data.family_moments("X", ["D"]).mean == pytest.approx(ROWS[:250, [1, 0]].mean(axis=0))
    assert data.moments_under(action, "Y").covariance.item() == pytest.approx(Y[250:].var(ddof=1))
    first, second = (
        Scatter.of(part.T[None], np.ones((1, len(part)))) for part in np.split(ROWS, [7])
    )
    assert first.pooled(second).covariance[0] == pytest.approx(np.cov(ROWS.T))


@pytest.mark.parametrize("ask", ["sizes", "rows", "patterns", "counts"])
def test_what_is_only_discrete_declines(ask):
    data = Data.from_rows(VARIABLES, ROWS)
    with pytest.raises(Declined, match="X is numeric"):
        getattr(data, ask)(*["D", "X"] * (ask == "counts"))


def test_rows_drawn_for_a_summary_have_its_moments_and_are_normal():
    rows = np.random.default_rng(2).normal(size=(3000, 3, 6)).cumsum(axis=1)
    scatter = Scatter.of(rows, np.ones((3000, 6)))
    variables = [Variable(name, NUMERIC) for name in "ABC"]
    data = Data(variables, [Summarised(scatter, np.arange(3000, dtype=np.uint64))])
    again = Scatter.of(data.values.swapaxes(1, 2), np.ones((3000, 6)))
    assert again.products == pytest.approx(scatter.products, abs=1e-6)
    assert again.mean == pytest.approx(scatter.mean)
    assert kstest(data.values[:, 4, 2] - data.values[:, 4, 1], "norm").pvalue > 0.01
    np.testing.assert_allclose(data.trial(17).values, data.values[17])


def test_rows_from_moments_keep_a_variable_in_small_units():
    rows = np.random.default_rng(3).normal(size=(1, 3, 50)).cumsum(axis=1) * [[1e9], [1], [1e-9]]
    scatter = Scatter.of(rows, np.ones((1, 50)))
    variables = [Variable(name, NUMERIC) for name in "ABC"]
    data = Data(variables, [Summarised(scatter, np.zeros(1, np.uint64))])
    np.testing.assert_allclose(np.cov(data.values[0].T), np.cov(rows[0]), rtol=1e-6)


def test_every_default_strategy_plays_or_declines_numeric_worlds():
    results = run("numeric", settings={"budget": 60}, trials=2, jobs=0)
    assert not results.failures
    assert "regression" in [entry["strategy"] for entry in results.to_dict()["leaderboard"]]


def test_strategies_that_need_numbers_stay_off_a_discrete_roster():
    board = run("confounder", trials=2, jobs=0).to_dict()["leaderboard"]
    assert {"regression", "bayesian"} & {entry["strategy"] for entry in board} == {"bayesian"}


def test_levers_are_doses_and_ranges():
    goal = Goal(maximize="Y").posed(VARIABLES)
    actions = offered_actions(["X=-0.3..0.3:4", "X=1e3", "D=1", "X = 0..1"], VARIABLES, goal)
    assert [a.value for a in actions[:7]] == [-0.3, -0.1, 0.1, 0.3, 1000, 1, 0]
    assert [a.label for a in actions[-2:]] == ["X=0.9", "X=1"]
    for lever, cause in [("X", "a dose or a range"), ("X=1..0", "low end"), ("X=a", "a number")]:
        with pytest.raises(InputError, match=cause):
            offered_actions([lever], VARIABLES, goal)
    for event, cause in [("Y=1", "like Y>0"), (["Y>1", "Y<=1"], "every value")]:
        with pytest.raises(InputError, match=cause):
            Goal(event).posed(VARIABLES)


def test_the_heuristics_take_their_natural_forms():
    two = [Action.dose("X", -3), Action.dose("X", 5), Action.do("D"), Action("wait")]
    line = np.polyval(np.polyfit(X, Y, 1), [-3, 5])
    expected = -np.array([*line, Y[D == 1].mean(), Y.mean()]) - [1, 1, 0, 0]
    goal = Goal(minimize="Y", costs={"X": 1})
    assert scores("intervention-finder", goal, two) == pytest.approx(expected, abs=1e-6)
    r, of_state = np.corrcoef(X, Y)[0, 1], np.corrcoef(D, Y)[0, 1]
    assert scores("correlation", Goal(maximize="Y"), two[:3]) == pytest.approx([-r, r, of_state])
    grid = [Action.dose("X", dose) for dose in range(-2, 6)]
    near = [Y[np.argsort(np.abs(X - a.value))[:42]] for a in grid]
    assert scores("association", Goal(maximize="Y"), grid) == pytest.approx(np.mean(near, axis=1))
    passing = np.mean(np.array(near) > 1e6, axis=1)
    assert scores("association", Goal("Y>1e6"), grid) == pytest.approx(passing)
    with pytest.raises(Declined, match="is a dose"):
        scores("causal-power", Goal("Y>1e6"), grid)


def test_own_rows_may_be_numeric():
    problem = Problem.from_rows({"X": X, "D": D, "Y": Y.round()}, Goal(maximize="Y"), numeric="Y")
    assert problem.data.numeric == ("X", "Y")
    spread = 2 * X.std(ddof=1)
    assert [a.value for a in problem.actions] == pytest.approx(
        [X.mean() - spread, X.mean() + spread, 0, 1]
    )


class Hill(World):
    variables = (VARIABLES[0], VARIABLES[2])

    def __init__(self, tops):
        self.tops = tops

    def rows(self, worlds, count, rng, action):
        x, shock = rng.normal(0, 2, (2, len(worlds), count))
        x[:] = x if action is None else action.value
        return {"X": x, "Y": shock - (x - self.tops[worlds, None]) ** 2}

    def values(self, utility, actions):
        return -((np.array([a.value for a in actions]) - self.tops[:, None]) ** 2)


@scenario(trials=40, grid={"samples": (600,)})
def hill(draw):
    actions = [Action.dose("X", dose) for dose in range(-2, 3)]
    recording = Recording({"Y": "X>4"}, selection="X>-4")
    world = Hill(draw.rng.uniform(-2, 2, draw.size))
    return Worlds(world, Goal(maximize="Y"), actions, "none", recording=recording)


def test_every_built_in_plays_or_declines_a_numeric_world(tmp_path):
    options = {"settings": {"budget": 150, "missing": 0.1}, "jobs": 0}
    results = run(hill, "all", out=tmp_path / "run", trials=20, **options)
    assert results.failures == []
    for name in ("intervention-finder", "recency", "even-split", "thompson", "successive-rejects"):
        assert results.leaderboard[name].score.value > 85
    assert "is numeric" in next(c.declined for c in results.cells if c.strategy == "noisy-or")
    run(hill, "thompson", out=tmp_path / "run", resume=True, trials=20, **options)
    assert numbers(load_run(tmp_path / "run").to_dict()) == numbers(results.to_dict())


def test_noise_on_a_number_is_a_share_of_its_deviation(tmp_path):
    clean, noisy = (
        replay(hill, "random", settings={"samples": 20_000, "noise": noise}).data
        for noise in (0, 0.5)
    )
    assert noisy.column("X").var() - clean.column("X").var() == pytest.approx(1, abs=0.2)
    assert clean.column("X").min() > -4
    assert (np.isnan(clean.column("Y")) == (clean.column("X") > 4)).all()
    export(hill, tmp_path / "cell", trials=2)
    problem, played = (
        read_export(tmp_path / "cell").problem(1),
        replay(hill, "association", trial=1),
    )
    np.testing.assert_array_equal(problem.data.values, played.data.values)
    assert find_strategy("association")(problem).tolist() == played.attempts[0].scores.tolist()
