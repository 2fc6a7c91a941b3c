"""The heuristics and the bandits beyond plain targets, against sums over the rows."""

import numpy as np
import pytest

from causaltourney import (
    Action,
    Data,
    Declined,
    Goal,
    Problem,
    Variable,
    every_setting,
    find_strategy,
    run,
)

VARIABLES = [Variable(name, ("0", "1", "4")) for name in ("A", "B", "Y", "Z")]
ACTIONS = every_setting(VARIABLES[:2])
ROWS = np.random.default_rng(0).integers(3, size=(400, 4)).astype(float)
ROWS[:, 2] = np.where(ROWS[:, 3] > 0, ROWS[:, 0], ROWS[:, 2])
ROWS[np.random.default_rng(1).random(ROWS.shape) < 0.1] = np.nan
A, B, Y, Z = np.where(ROWS == 2, 4, ROWS).T


def scores(name, goal, actions=ACTIONS, rows=ROWS, **settings):
    return find_strategy(name)(Problem(Data.from_rows(VARIABLES, rows), goal, actions), **settings)


def by_action(measure):
    """``measure(rows with the setting, rows with another state)`` for each action."""
    return np.array([measure(x == s, (x != s) & (x == x)) for x in (A, B) for s in (0, 1, 4)])


def test_the_finder_takes_the_mean_utility_seen_less_the_cost():
    goal = Goal(utility={"Y>0": 3, "Y=4 & Z=0": -5}, costs={"B": 0.5})
    first, second = np.where(Y == Y, Y > 0, np.nan), (Y == 4) * (Z == 0) + 0 * (Y + Z)

    def mean(rows, _=None):
        return 3 * np.nanmean(first[rows]) - 5 * np.nanmean(second[rows])

    expected = [*by_action(mean) - np.repeat([0, 0.5], 3), mean(slice(None))]
    for name in ("intervention-finder", "association"):
        assert scores(name, goal, [*ACTIONS, Action("wait")]) == pytest.approx(expected)


def test_a_lever_may_be_part_of_the_goal():
    both = (A == 1) * (Y == 1) + 0 * (A + Y)
    expected = by_action(lambda rows, _: np.nanmean(both[rows]))
    assert scores("intervention-finder", Goal(["A=1", "Y=1"])) == pytest.approx(expected)


def test_contrast_and_correlation_work_on_a_mean():
    goal, known = Goal(minimize="Y"), Y == Y
    contrasts = by_action(lambda rows, others: np.nanmean(Y[others]) - np.nanmean(Y[rows]))
    assert scores("delta-p", goal) == pytest.approx(contrasts)

    def pearson(rows, others):
        kept = (rows | others) & known
        return np.corrcoef(rows[kept], -Y[kept])[0, 1]

    assert scores("correlation", goal) == pytest.approx(by_action(pearson))


def test_models_of_a_two_by_two_table_take_any_event_and_no_more():
    spared = 1 - (Y > 0) * (Z == 0) + 0 * (Y + Z)

    def phi(rows, others):
        kept = (rows | others) & (spared == spared)
        return np.corrcoef(rows[kept], spared[kept])[0, 1]

    assert scores("correlation", Goal(minimize=["Y>0", "Z=0"])) == pytest.approx(by_action(phi))
    for name in ("correlation", "causal-power", "temporal-cue", "rescorla-wagner"):
        with pytest.raises(Declined, match="less costs"):
            scores(name, Goal("Y=4", costs={"A": 0.1}))


@pytest.mark.parametrize("memory", [1, 30, 400, 5000])
def test_recency_is_the_finder_on_the_latest_rows(memory):
    latest = scores("intervention-finder", Goal("Y=4"), rows=ROWS[-memory:])
    np.testing.assert_array_equal(scores("recency", Goal("Y=4"), memory=memory), latest)


def test_rescorla_wagner_learns_nothing_from_a_row_without_the_outcome():
    shown = scores("rescorla-wagner", Goal("Y=4"), rows=ROWS[Y == Y])
    assert scores("rescorla-wagner", Goal("Y=4")) == pytest.approx(shown)


def test_the_bandits_weigh_utilities_and_costs():
    roster = ["even-split", "thompson", "successive-rejects"]
    settings = {"samples": 0, "budget": 1200, "missing": 0.2, "price": 2}
    results = run("side-effects", roster, settings=settings, trials=100, jobs=0)
    assert min(one.score.value for one in results.leaderboard.standings) > 97
    assert results.cells[0].diagnostics["estimate_error"] < 0.4
