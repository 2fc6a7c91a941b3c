"""Numeric problems, binned for discrete strategies."""

import numpy as np
import pandas as pd
import pytest

from causaltourney import NUMERIC, Action, Data, Goal, Problem, Variable, find_strategy, run
from causaltourney.learning.binning import binned_problem

VARIABLES = [Variable("X", NUMERIC), Variable("D", ("no", "yes")), Variable("Y", NUMERIC)]
_rng = np.random.default_rng(0)
X, D = _rng.normal(size=600), _rng.integers(2, size=600)
Y = (X + D + _rng.normal(size=600)).round(1)
ENDS = [Action.dose("X", -2), Action.dose("X", 2), Action.do(VARIABLES[1])]


def posed(goal, actions=ENDS):
    return Problem(Data.from_rows(VARIABLES, np.column_stack([X, D, Y])), goal, actions)


def seen(goal, actions=ENDS, **settings):
    return find_strategy("binned")(posed(goal, actions), rule="association", **settings)


def test_a_mean_becomes_that_of_the_bins_means():
    thirds = pd.qcut(X, 3, labels=False)
    worth = (
        pd.Series(Y)
        .groupby((Y[:, None] >= np.quantile(Y, [1 / 3, 2 / 3])).sum(axis=1))
        .transform("mean")
    )
    expected = [worth[thirds == 0].mean() + 1, worth[thirds == 2].mean() + 1, worth[D == 1].mean()]
    assert seen(Goal(minimize="Y", costs={"X": 1})) == pytest.approx(-np.array(expected))


@pytest.mark.parametrize(
    ("goal", "utility"),
    [
        (Goal("Y>0.5"), Y > 0.5),
        (Goal(["Y>=0.5", "Y<-1"]), (Y >= 0.5) | (Y < -1)),
        (Goal(minimize=["Y<=0.5", "D=no"]), ~((Y <= 0.5) & (D == 0))),
        (Goal(utility={"Y>1": 2, "Y<0 & D=yes": -3}), 2 * (Y > 1) - 3 * (Y < 0) * D),
    ],
)
def test_thresholds_stay_exact_and_close_doses_get_bins_of_their_own(goal, utility):
    doses = [1.0, 1.5, 2.0]
    nearest = np.abs(X[:, None] - doses).argmin(axis=1)
    expected = [utility[nearest == at].mean() for at in range(3)]
    assert seen(goal, [Action.dose("X", dose) for dose in doses]) == pytest.approx(expected)


def test_with_two_bins_a_mean_is_a_plain_target():
    assert binned_problem(posed(Goal(minimize="Y")), 2).target.state == 0
    scores = find_strategy("binned")(posed(Goal(maximize="Y")), rule="noisy-or", bins=2)
    assert scores[1] > scores[0]


def test_experiments_pass_through_and_a_discrete_problem_is_left_alone():
    def laboratory(trials, taken, first, count):
        return np.array(
            [[[ENDS[taken[0]].value] * count, [0] * count, [-9 * taken[0]] * count]], float
        )

    data = posed("D=yes").data
    problem = Problem(data, Goal(minimize="Y"), ENDS[:2], budget=6, laboratory=laboratory)
    assert find_strategy("binned")(problem, rule="even-split").argmax() == 1
    assert problem.spent.tolist() == [3, 3]
    plain = run(
        "confounder", ["binned", "backdoor"], settings={"rule": "backdoor"}, trials=30, jobs=0
    )
    assert len({one.regret for one in plain.leaderboard.standings}) == 1
