"""Intervals and recommendations against worlds whose effects are known."""

import numpy as np
import pytest

from causaltourney import advise
from causaltourney.analysis.advice import readings
from causaltourney.learning.doubly_robust.covariates import Covariate


def logistic(odds):
    return 1 / (1 + np.exp(-odds))


def ask(table, levers="x", **options):
    options.setdefault("before", [name for name in table if name.startswith("z")])
    return advise(table, "y=1", levers, trials=0, **options)


def tabular_world(rng, rows, confounders, arms, effect):
    """Uniform tables over fair binary confounders, and the exact effects."""
    strata = rng.integers(2**confounders, size=rows)
    choice = rng.dirichlet(np.ones(arms), 2**confounders).cumsum(axis=1)
    success = rng.random((2**confounders, arms if effect else 1)) * np.ones(arms)
    x = (rng.random((rows, 1)) > choice[strata]).sum(axis=1)
    table = {f"z{bit}": strata >> bit & 1 for bit in range(confounders)}
    return table | {"x": x, "y": 1 * (rng.random(rows) < success[strata, x])}, success.mean(axis=0)


def covered(advice, truth):
    return [e.low <= truth[int(label[2:])] <= e.high for label, e in advice.effects.items()]


@pytest.mark.parametrize(("rows", "confounders", "arms"), [(150, 1, 2), (2000, 2, 3), (500, 6, 2)])
def test_intervals_cover_at_about_95_per_cent(rows, confounders, arms):
    rng, hits = np.random.default_rng(rows), []
    for _ in range(150):
        table, truth = tabular_world(rng, rows, confounders, arms, effect=True)
        hits += covered(ask(table), truth)
    assert 0.925 <= np.mean(hits) <= 0.99


def test_without_any_effect_little_is_recommended():
    rng = np.random.default_rng(0)
    tables = (tabular_world(rng, 600, 2, 2, effect=False)[0] for _ in range(300))
    assert 0.01 <= np.mean([ask(table).recommendation is not None for table in tables]) <= 0.07


SHAPES = {
    "line": lambda z: 1.5 * z[0],
    "threshold": lambda z: 3.0 * (z[0] > 0.3) - 1.5,
    "bowl": lambda z: z[0] ** 2 - 1,
    "product": lambda z: 1.5 * z[0] * z[1],
}


@pytest.mark.parametrize("shape", SHAPES)
def test_numeric_confounders_leave_no_confounding(shape):
    rng = np.random.default_rng(1)
    z = rng.normal(size=(2, 80_000))
    chance = logistic(SHAPES[shape](z))
    x, y = 1 * (rng.random(z.shape) < chance)
    for effect in ask({"z0": z[0], "z1": z[1], "x": x, "y": y}).effects.values():
        assert abs(effect.see - chance.mean()) > 0.06
        assert effect.estimate == pytest.approx(chance.mean(), abs=0.012)


def test_a_confounder_with_hundreds_of_labels():
    rng = np.random.default_rng(2)
    site, rates = rng.integers(300, size=30_000), rng.uniform(0.15, 0.85, 300)
    x, y = 1 * (rng.random((2, len(site))) < rates[site])
    table = {"z0": [f"site {n}" for n in site], "z1": rng.normal(size=len(x)), "x": x, "y": y}
    for effect in ask(table).effects.values():
        assert effect.estimate == pytest.approx(rates.mean(), abs=0.012)


def coded_world(rng, rows, codes, columns, evenness):
    """Postcodes that drive the lever and the target alike. The lever does nothing."""
    table, odds = {}, 0
    for column in range(columns):
        site = rng.choice(codes, rows, p=rng.dirichlet(np.full(codes, evenness)))
        table[f"z{column}"] = rng.choice(90_000, codes, replace=False)[site]
        odds += rng.normal(size=codes)[site]
    x, y = 1 * (rng.random((2, rows)) < logistic(odds))
    return table | {"x": x, "y": y}


@pytest.mark.parametrize(
    "world",
    [(3000, 60, 1, 99), (300, 15, 1, 99), (3000, 300, 1, 0.5), (900, 300, 1, 99), (2000, 60, 3, 9)],
)
def test_codes_leave_no_confounding(world):
    rng = np.random.default_rng(8)
    advices = [ask(coded_world(rng, *world)) for _ in range(200)]
    assert np.mean([advice.recommendation is not None for advice in advices]) <= 0.06


@pytest.mark.parametrize("title", ["ZIP", "site_id", "county code"])
def test_a_title_shows_codes_that_recur_too_seldom_for_the_test(title):
    table = coded_world(np.random.default_rng(0), 900, 9000, 1, 99)
    assert ask(table).notes == ()
    table[title] = table.pop("z0")
    assert title in ask(table, before=[title]).notes[0]
    assert ask(table, before=[title], numbers=title).notes == ()


def test_codes_without_a_role_are_named_among_other_columns():
    rng = np.random.default_rng(9)
    table = coded_world(rng, 3000, 60, 1, 99) | {f"c{n}": rng.random(3000) for n in range(40)}
    assert ask(table, before=()).classify == ("z0",)


def test_whole_quantities_keep_their_power():
    rng, found = np.random.default_rng(10), []
    for _ in range(100):
        age = rng.integers(18, 90, 600)
        x = 1 * (rng.random(600) < logistic((age - 50) / 25))
        table = {"z": age, "x": x, "y": 1 * (rng.random(600) < logistic((age - 50) / 25 + x / 2))}
        found.append([ask(table, numbers=n).recommendation == "x=1" for n in ((), "z")])
    default, declared = np.mean(found, axis=0)
    assert default >= declared - 0.02 > 0.6


def test_the_answer_says_which_numbers_were_taken_for_codes():
    table = coded_world(np.random.default_rng(11), 3000, 60, 1, 99)
    assert "look like codes: z0" in ask(table).notes[0]
    assert ask(table, numbers="z0").notes == ()


@pytest.mark.parametrize("blur", [0, 0.5])
def test_where_an_action_was_never_seen_the_interval_allows_anything(blur):
    rng = np.random.default_rng(3)
    z = 1 * (rng.random(8000) < 0.6)
    x = z * (rng.random(8000) < 0.5)
    y = 1 * (rng.random(8000) < 0.4 + 0.2 * x)
    advice = ask({"z": z + blur * rng.random(8000), "x": x, "y": y})
    effect = advice.effects["x=1"]
    assert effect.unsupported == pytest.approx(0.4, abs=0.02)
    assert (effect.low, effect.high) == pytest.approx((0.36, 0.76), abs=0.05)
    assert advice.reason == "thin overlap"


def test_readings_of_a_long_table_on_a_sample_agree_with_those_on_all_rows(monkeypatch):
    table, _ = tabular_world(np.random.default_rng(4), 60_000, 1, 2, effect=True)
    table["z1"] = np.random.default_rng(5).normal(size=60_000)
    whole = ask(table, before=())
    monkeypatch.setattr(readings, "_WORK", 1)
    for label, effect in ask(table, before=()).effects.items():
        exact = whole.effects[label]
        assert (effect.low, effect.high) == pytest.approx((exact.low, exact.high), abs=0.015)


def test_front_door_intervals_cover():
    rng, hits = np.random.default_rng(6), []
    for _ in range(100):
        to_x, to_m, to_y = (rng.uniform(0.1, 0.9, shape) for shape in (2, 2, (2, 2)))
        u = rng.integers(2, size=500)
        x = 1 * (rng.random(500) < to_x[u])
        m = 1 * (rng.random(500) < to_m[x])
        table = {"x": x, "m": m, "y": 1 * (rng.random(500) < to_y[m, u])}
        truth = (1 - to_m) * to_y[0].mean() + to_m * to_y[1].mean()
        hits += covered(ask(table, graph="x -> m -> y <-> x"), truth)
    assert 0.91 <= np.mean(hits) <= 0.99


def test_a_long_column_is_binned_at_its_quantiles():
    numbers = np.random.default_rng(7).standard_cauchy(300_000).round(3)
    numbers[::1000] = np.nan
    covariate = Covariate.of_numbers("z", numbers, np.ones(len(numbers)))
    expected = np.where(
        np.isnan(numbers), covariate.size - 1, np.digitize(numbers, covariate.centres[1:])
    )
    np.testing.assert_array_equal(covariate.bins, expected)
