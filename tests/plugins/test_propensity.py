"""The adjusting strategies, on simulated studies whose truth is known."""

import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import LinearRegression

from causaltourney import Declined, Goal, Problem, find_strategy, regressor_strategy


def study(seed, smooth, numeric, rows=800):
    """Confounded rows, and the true mean under each arm."""
    rng = np.random.default_rng(seed)
    z = rng.uniform(-1, 1, rows) if smooth else rng.choice([-1, 0, 1], rows)
    w = rng.integers(0, 2, rows)
    x = 1 * (rng.random(rows) < 1 / (1 + np.exp(0.5 - 1.2 * z - w)))
    mean = 0.35 + 0.2 * z + 0.1 * w + 0.15 * x
    y = 10 * mean + rng.normal(size=rows) if numeric else 1 * (rng.random(rows) < mean)
    columns = {"z": z, "w": w, "x": x, "y": y}
    problem = Problem.from_rows(columns, Goal(maximize="y"), ["x"], knowledge="order")
    return problem, np.array([0.4, 0.55]) * (10 if numeric else 1)


@pytest.mark.parametrize("numeric", [False, True])
@pytest.mark.parametrize("smooth", [False, True])
@pytest.mark.parametrize("name", ["doubly-robust", "inverse-propensity"])
def test_standard_errors_cover(name, smooth, numeric):
    strategy, misses = find_strategy(name), []
    for seed in range(150):
        problem, truth = study(seed, smooth, numeric)
        decision = strategy.decide(problem)
        misses.append((decision.estimates - truth) / decision.uncertainty)
    assert 0.91 <= np.mean(np.abs(misses) < 1.96) <= 0.985


def test_empty_strata_are_filled_in():
    rng, misses = np.random.default_rng(0), []
    for _ in range(200):
        z = rng.integers(0, 2, (6, 200))
        x = 1 * (rng.random(200) < 0.2 + 0.3 * (z[0] + z[1]))
        y = 1 * (rng.random(200) < 0.1 + 0.3 * (z[0] + z[1]) + 0.2 * x)
        columns = {f"z{at}": column for at, column in enumerate(z)} | {"x": x, "y": y}
        problem = Problem.from_rows(columns, "y=1", ["x"], knowledge="order")
        decision = find_strategy("doubly-robust").decide(problem)
        misses.append((decision.estimates - [0.4, 0.6]) / decision.uncertainty)
    assert 0.91 <= np.mean(np.abs(misses) < 1.96) <= 0.985


def test_a_regressor_gives_doses_their_adjusted_means():
    rng = np.random.default_rng(0)
    z = rng.normal(size=500)
    x = z + rng.normal(size=500)
    columns, goal = {"z": z, "x": x, "y": 3 * z - x}, Goal(maximize="y", costs={"x=2": 1})
    problem = Problem.from_rows(columns, goal, ["x=0", "x=2"], knowledge="order")
    scores = regressor_strategy(LinearRegression())(problem)
    np.testing.assert_allclose(scores, 3 * z.mean() - np.array([0, 3]))
    trees = regressor_strategy(ExtraTreesRegressor(3))
    np.testing.assert_array_equal(trees(problem), trees(problem))
    with pytest.raises(Declined, match="dose"):
        find_strategy("inverse-propensity")(problem)
    np.testing.assert_allclose(find_strategy("doubly-robust")(problem), scores, atol=0.15)


@pytest.mark.parametrize("smooth", [False, True])
@pytest.mark.parametrize("folds", [1, 3])
def test_a_missing_confounder_leaves_no_confounding(smooth, folds):
    rng = np.random.default_rng(1)
    z = rng.integers(0, 2, 20_000)
    x, y = 1 * (rng.random((2, 20_000)) < 0.2 + 0.6 * z)
    recorded = np.where(
        rng.random(20_000) < 0.2 + 0.4 * y, np.nan, z + smooth * rng.random(20_000) / 2
    )
    problem = Problem.from_rows({"z": recorded, "x": x, "y": y}, "y=1", ["x"], knowledge="order")
    strategy = find_strategy("doubly-robust").using(folds=folds)
    np.testing.assert_allclose(strategy(problem), 0.5, atol=0.02)
