"""Every goal, and the contrasts that are reported for it."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from statsmodels.stats.proportion import confint_proportions_2indep

from causaltourney import Goal, advice_report, advise, render


def clinic(rows=3000):
    rng = np.random.default_rng(0)
    z = rng.integers(0, 3, rows)
    x = np.where(rng.random(rows) < 0.2 + 0.3 * z, "new", "old")
    pain = rng.normal(z - (x == "new")).round(2)
    state = np.array(["well", "ill", "dead"])[np.digitize(pain + rng.normal(size=rows), [0, 2])]
    return pd.DataFrame({"z": z, "x": x, "pain": pain, "state": state})


GOALS = [
    (Goal(maximize="pain"), lambda t: t.pain),
    (Goal(minimize="Pain"), lambda t: t.pain),
    (Goal("pain<=0.5"), lambda t: t.pain <= 0.5),
    (["state=well", "state=ILL"], lambda t: t.state != "dead"),
    (["state!=dead", "pain<1"], lambda t: (t.state != "dead") & (t.pain < 1)),
    (Goal(minimize="state=dead"), lambda t: t.state == "dead"),
    (Goal(minimize="pain", costs={"x=new": 3}), lambda t: t.pain + 3 * (t.x == "new")),
    (
        Goal(utility={"state=well": 10, "pain>2": -4}, costs={"x=new": 1}),
        lambda t: 10 * (t.state == "well") - 4 * (t.pain > 2) - (t.x == "new"),
    ),
]


@pytest.mark.parametrize(("goal", "worth"), GOALS)
@pytest.mark.parametrize(
    "roles", [{"before": "z"}, {"graph": "z -> x -> pain -> state; z -> pain"}]
)
def test_each_goal_gets_the_back_door_formula(goal, worth, roles):
    table = clinic()
    cells = worth(table).groupby([table.x, table.z]).mean().unstack()
    expected = cells @ table.z.value_counts(normalize=True)
    advice = advise(table, goal, "x", ignore_rest=True, trials=0, **roles)
    found = {label[2:]: effect.estimate for label, effect in advice.effects.items()}
    assert found == pytest.approx(expected.to_dict())
    best = expected.idxmin() if advice.minimizes else expected.idxmax()
    assert advice.recommendation == next(iter(advice.effects)) == f"x={best}"
    (one,) = advice.contrasts
    assert one.low < one.difference == pytest.approx(2 * expected[best] - expected.sum())
    assert one.difference < one.high
    assert (one.ratio is not None) == advice.is_event
    assert advice.usual == pytest.approx(worth(table.assign(x="old")).mean())


def test_an_amount_through_the_front_door():
    rng = np.random.default_rng(1)
    hidden = rng.integers(0, 2, 20_000)
    x = 1 * (rng.random(20_000) < 0.1 + 0.8 * hidden)
    m = 1 * (rng.random(20_000) < 0.2 + 0.6 * x)
    table = {"x": x, "m": m, "y": rng.normal(5 * m - 9 * hidden)}
    (one,) = advise(table, Goal(maximize="y"), "x", graph="x -> m -> y <-> x", trials=0).contrasts
    assert (one.action, one.low < 3 < one.high < one.low + 0.4) == ("x=1", True)


def counted(cells, target="yes", **options):
    table = {"x": ["a", "b"], "yes": cells[::2], "no": cells[1::2]}
    return advise(table, target, "x", count=["yes", "no"], trials=0, **options)


def test_a_difference_and_a_ratio_match_the_textbook_intervals():
    (one,) = counted([300, 700, 200, 800]).contrasts
    difference = confint_proportions_2indep(300, 1000, 200, 1000, method="agresti-caffo")
    assert (one.low, one.high) == pytest.approx(difference, abs=0.001)
    ratio = confint_proportions_2indep(300, 1000, 200, 1000, compare="ratio", method="score")
    assert (one.ratio, one.ratio_low, one.ratio_high) == pytest.approx((1.5, *ratio), abs=0.015)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.integers(1, 60) | st.integers(1, 5000), min_size=4, max_size=4))
def test_the_answer_agrees_with_itself_and_under_any_coding(cells):
    advice = counted(cells)
    (one,) = advice.contrasts
    assert (advice.recommendation is not None) == (one.low > 0) == (one.ratio_low > 1)
    first, second = (round(effect.chance_best, 2) for effect in advice.effects.values())
    assert ("is likelier" in " ".join(render(advice_report(advice), "table").split())) == (
        second > first
    )
    for other in (counted(cells, "no"), counted(cells, Goal(minimize="no"))):
        assert other.confounder_strength == pytest.approx(advice.confounder_strength)
        assert abs(other.contrasts[0].difference) == pytest.approx(one.difference)
    assert other.recommendation == advice.recommendation


def test_the_answer_says_why_the_best_estimate_is_not_the_likeliest_best():
    text = " ".join(render(advice_report(counted([2, 0, 900, 100])), "table").split())
    assert "best estimate is for x=a. Yet x=b is likelier than x=a" in text
    assert "fewer rows" in text


@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_the_outcomes_unit_changes_nothing(unit):
    table = clinic(600).assign(z=np.random.default_rng(2).normal(size=600))
    one, other = (
        advise(t, Goal(minimize="pain"), "x", before="z", ignore="state", trials=0)
        for t in (table, table.assign(pain=table.pain * unit))
    )
    assert other.contrasts[0].high / unit == pytest.approx(one.contrasts[0].high, rel=1e-3)
    assert other.effects["x=new"].chance_best == pytest.approx(
        one.effects["x=new"].chance_best, abs=0.01
    )
