"""Clusters, weights, instruments, doses, gaps and overlap, against independent computations."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import simulated_studies as studies
from causaltourney import Goal, InputError, Problem, advice_report, advise, find_strategy, render

MEAN = Goal(maximize="y")


def ask(table, goal=MEAN, levers="x", **options):
    return advise(table, goal, levers, **{"trials": 0} | options)


def simulated(design, seed=0, effect=0.5, **sizes):
    return design(np.random.default_rng(seed), effect, **sizes)[0]


def words(advice):
    return " ".join(render(advice_report(advice), "table").split())


@pytest.mark.parametrize("design", studies.DESIGNS, ids=lambda design: design.__name__)
def test_intervals_cover_and_useless_levers_are_seldom_recommended(design):
    covered, overlapping, recommended = studies.calibration(
        design, 25 if "missing" in design.__name__ else 60
    )
    assert (overlapping if design is studies.poor_overlap else covered) >= 0.86
    assert recommended <= 0.13


@pytest.mark.parametrize("design", [studies.numeric_outcome, studies.dose])
def test_the_estimates_are_those_of_the_ranked_strategy(design):
    arguments = simulated(design)
    advice = advise(**arguments, trials=0)
    problem = Problem.from_rows(arguments["table"], MEAN, list(advice.effects), knowledge="order")
    estimates = find_strategy("doubly-robust").decide(problem).estimates
    np.testing.assert_allclose([e.estimate for e in advice.effects.values()], estimates, rtol=1e-9)


def test_clusters_and_weights_give_the_sandwich_errors_of_a_regression():
    rng = np.random.default_rng(0)
    site = np.repeat(np.arange(600), 5)
    x = rng.integers(0, 2, 600)[site]
    y = x + rng.normal(size=600)[site] + rng.normal(size=3000)
    table = pd.DataFrame({"site": site, "w": rng.uniform(1, 9, 3000), "x": x, "y": y})
    fit = smf.wls("y ~ x", table, weights=table.w).fit(
        cov_type="cluster", cov_kwds={"groups": site}
    )
    for scale in (1, 1e-6):
        (found,) = ask(table.assign(w=table.w * scale), cluster="site", weight="w").contrasts
        assert found.difference == pytest.approx(fit.params["x"])
        assert found.high - found.low == pytest.approx(2 * 1.96 * fit.bse["x"], rel=0.02)


@pytest.mark.parametrize(
    "role", [{}, {"ignore": "who"}, {"ignore_rest": True}, {"randomized": "x"}]
)
@pytest.mark.parametrize("names", [int, "p{}".format, lambda number: 7919 * number % 10007])
def test_repeated_measures_are_clusters_whatever_the_columns_role(role, names):
    rng = np.random.default_rng(1)
    person = rng.permutation(np.repeat(np.arange(80), 5))
    x, y = rng.integers(0, 2, 80)[person], rng.normal(size=80)[person] + rng.normal(size=400) / 4
    table = {"who": list(map(names, person)), "x": x, "y": y}
    advice, (named,) = ask(table, **role), ask(table, cluster="who").contrasts
    assert (advice.cluster, advice.clusters) == ("who", 80)
    assert advice.contrasts[0].low <= named.low + 1e-9
    (naive,) = ask({"x": x, "y": y}).contrasts
    assert named.high - named.low > 2 * (naive.high - naive.low)


@pytest.mark.parametrize("role", [{"ignore_rest": True}, {"randomized": "x"}])
@pytest.mark.parametrize("title", ["patient_id", "Subject"])
def test_repeated_measures_are_clusters_though_the_lever_varies_within_them(role, title):
    rng = np.random.default_rng(1)
    person = np.repeat(np.arange(60), 10)
    x = 1 * (rng.random(600) < rng.beta(0.3, 0.3, 60)[person])
    y = 2 * rng.normal(size=60)[person] + rng.normal(size=600)
    others = {"row_id": np.arange(600), "site_id": person % 4, "age": 20 + person // 2}
    advice = ask({title: person + 1000, "x": x, "y": y} | others, **role)
    assert (advice.cluster, advice.clusters) == (title, 60)
    fit = smf.ols("y ~ x", pd.DataFrame({"x": x, "y": y})).fit(
        cov_type="cluster", cov_kwds={"groups": person}
    )
    (found,) = advice.contrasts
    assert found.high - found.low == pytest.approx(2 * 1.96 * fit.bse["x"], rel=0.1)


def test_a_formula_names_the_clusters_that_it_cannot_take():
    table = dict(zip("xmy", np.random.default_rng(0).integers(2, size=(3, 300)), strict=True))
    table["site_id"], graph = np.arange(300) % 30, "x -> m -> y; x <-> y"
    with pytest.raises(InputError, match=r"clusters \(site_id\)"):
        ask(table, "y=1", graph=graph)
    assert ask(table, "y=1", graph=f"{graph}; site_id").cluster is None


def test_what_merely_follows_or_fixes_a_lever_is_no_identifier():
    rng = np.random.default_rng(2)
    age = rng.integers(40, 90, 900)
    x = 1 * (age >= 65)
    table = {"pills": x * rng.integers(1, 9, 900), "x": x, "y": age + rng.normal(size=900)}
    assert ask(table, ignore="pills").cluster is None
    assert ask(table | {"age": age}, ignore="pills").recommendation is None


def test_a_persons_age_is_not_taken_for_counts():
    rng = np.random.default_rng(3)
    person, visit = np.divmod(np.arange(444), 4)
    table = {"patient": person, "visit": visit, "age": rng.integers(11, 69, 111)[person]}
    table |= {"x": rng.integers(0, 2, 444), "y": rng.integers(0, 2, 444)}
    assert "age" in ask(table, "y=1").unclassified


def test_a_weak_instrument_gets_no_recommendation():
    rng = np.random.default_rng(4)
    offer, hidden = rng.integers(0, 2, 2000), rng.normal(size=2000)
    x = 1 * (hidden + 0.1 * offer > 0)
    advice = ask({"offer": offer, "x": x, "y": x + 3 * offer + hidden}, instrument="offer")
    first = smf.ols("x ~ offer", pd.DataFrame({"x": x, "offer": offer})).fit()
    assert advice.instrument.strength == pytest.approx(first.fvalue, rel=0.02)
    assert (advice.recommendation, advice.reason) == (None, "weak instrument")
    assert "weak instrument" in words(advice)


def test_an_instruments_coding_changes_nothing():
    arguments = simulated(studies.instrument)
    flipped = arguments["table"] | {"offer": np.where(arguments["table"]["offer"], "a", "b")}
    one, other = (
        advise(**arguments | {"table": t}, trials=0) for t in (arguments["table"], flipped)
    )
    assert vars(other.contrasts[0]) == pytest.approx(vars(one.contrasts[0]), abs=0.005)
    assert other.instrument.bounds == pytest.approx(one.instrument.bounds, abs=0.02)


def test_doses_stay_within_the_data():
    rng = np.random.default_rng(5)
    z = rng.normal(size=20_000)
    x = 0.6 * z + rng.normal(size=20_000)
    table = {"z": z, "x": x, "y": 2 * z - (x - 0.4) ** 2 + rng.normal(size=20_000)}
    advice = ask(table, before="z")
    for effect in advice.effects.values():
        assert effect.estimate == pytest.approx(-((effect.dose - 0.4) ** 2), abs=0.15)
    assert abs(advice.effects[advice.recommendation].dose - 0.4) < 0.3
    advice = ask(table, levers=["x=-1..1:3", "x=50"], before="z", baseline="x=0")
    assert [(c.action, c.versus) for c in advice.contrasts] == [("x=1", "x=0"), ("x=-1", "x=0")]
    assert (advice.effects["x=50"].estimate, advice.recommendation) == (None, None)
    bound = ask(table | {"x": x + z}, before="z")
    assert len(bound.effects) < 7
    assert "never came near" in bound.notes[0]
    assert ask(table | {"x": x + 5 * z}, before="z").reason == "thin overlap"


def test_the_rows_that_overlap_get_an_answer_and_a_description():
    rng = np.random.default_rng(6)
    ward = rng.choice(["east", "west", "north"], 6000)
    x = (ward != "north") * (rng.random(6000) < 0.5)
    table = {"ward": ward, "x": 1 * x, "y": 1 * (rng.random(6000) < 0.4 + 0.15 * x)}
    advice = ask(table, "y=1", before="ward")
    assert (advice.reason, advice.overlap.recommendation) == ("thin overlap", "x=1")
    assert advice.overlap.rows == (ward != "north").sum()
    assert (
        advice.overlap.contrasts == ask(table, "y=1", before="ward", among="ward!=north").contrasts
    )
    assert "ward=north in 0% (the rest: 100%)" in words(advice)


def test_balance_and_effective_rows_are_those_of_the_strata_weights():
    table = {"z": [0, 0, 1, 1] * 2, "x": [0, 1] * 4, "y": [0] * 4 + [1] * 4}
    advice = ask(table | {"n": [40, 10, 10, 40] * 2}, "y=1", before="z", count="n")
    (balance,) = advice.balance
    assert (balance.before, balance.after) == pytest.approx((0.6 / 0.5, 0), abs=1e-6)
    assert advice.effects["x=1"].effective_rows == pytest.approx(1 / (0.25 / 20 + 0.25 / 80))


def test_the_treated_have_the_controls_outcomes_of_their_own_strata():
    table = {"z": [0, 0, 1, 1], "x": [0, 1, 0, 1], "yes": [10, 2, 30, 72], "no": [90, 8, 10, 18]}
    advice = ask(table, "yes", before="z", count="yes,no", among="x=1")
    assert advice.effects["x=1"].estimate == pytest.approx(0.74)
    assert advice.effects["x=0"].estimate == pytest.approx(0.1 * 0.1 + 0.9 * 0.75)


def test_a_subgroup_that_is_a_collider_leaves_the_effect_unidentifiable():
    rng = np.random.default_rng(7)
    u, v = rng.normal(size=(2, 3000))
    table = {"x": 1 * (u > 0), "s": 1 * (u + v > 0), "y": v}
    graph = "x <-> s <-> y; x -> y"
    assert ask(table, graph=graph).reason == "too close"
    assert ask(table, graph=graph, among="s=1").reason == "unidentifiable"
    with pytest.raises(InputError, match="what follows x"):
        ask(table, graph="x -> s, y", among="s=1")


def test_randomisation_leaves_later_columns_out_and_earlier_ones_add_precision():
    arguments = simulated(studies.randomized, rows=400)
    table = arguments["table"] | {"later": arguments["table"]["y"] > 0}
    (raw,), (sharp,) = (
        advise(table, MEAN, randomized="x", before=before, trials=0).contrasts
        for before in ((), "z0,z1")
    )
    means = pd.DataFrame(table).groupby("x").y.mean()
    assert raw.difference == pytest.approx(np.ptp(means))
    assert sharp.high - sharp.low < 0.5 * (raw.high - raw.low)


def test_sparse_covariates_cost_no_rows_and_no_bias():
    arguments = simulated(studies.numeric_outcome, rows=3000)
    (whole,), rng = advise(**arguments, trials=0).contrasts, np.random.default_rng(8)
    sparse = {
        f"s{at}": np.where(rng.random(3000) < 0.8, np.nan, rng.random(3000)) for at in range(3)
    }
    advice = ask(arguments["table"] | sparse, before=[*arguments["before"], *sparse])
    assert (advice.rows_used, advice.imputed) == (3000, tuple(sparse))
    assert abs(advice.contrasts[0].difference - whole.difference) < (whole.high - whole.low) / 4
    assert "Rows used: 3,000 of 3,000" in words(advice)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"weight": "gappy"}, "data row 3 of gappy has nothing"),
        ({"weight": "signed"}, "data row 1 of signed has -1"),
        ({"cluster": "gappy"}, "data row 3 of gappy names no cluster"),
        ({"cluster": "copy"}, "two clusters of copy"),
        ({"cluster": "x"}, "both --lever and --cluster"),
        ({"randomized": "copy"}, "add --instrument copy"),
        ({"instrument": "word"}, "needs two values"),
        ({"instrument": "copy", "levers": "x,word"}, "takes one lever"),
        ({"among": "y>3"}, "--among cannot use y"),
        ({"among": "word=a", "after": "word"}, "--among cannot use word"),
        ({"among": "signed>99"}, "no row has signed>99"),
        ({"baseline": "word=a"}, "--baseline needs one value of a lever"),
        ({"before": "word,wrod"}, "did you mean word"),
        ({"goal": "y"}, "--maximize y"),
        ({"goal": Goal(maximize="y", costs={"x=2": 1})}, "unknown action"),
    ],
)
def test_refusals(options, cause):
    rows = np.arange(60)
    table = {"x": rows % 2, "copy": rows % 2, "word": np.resize(["a", "b", "c"], 60), "y": rows / 7}
    table |= {"gappy": np.where(rows == 2, np.nan, rows % 9), "signed": rows % 11 - 1}
    with pytest.raises(InputError, match=cause):
        ask(table, ignore_rest=True, **options)
