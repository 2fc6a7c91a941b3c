"""What the advice makes of a table's shape and its columns' roles."""

import numpy as np
import pytest

from causaltourney import InputError, advise

# Charig et al. (1986)
STONES = {
    "Treatment": ["A", "A", "B", "B"],
    "Size": ["small", "large", "small", "large"],
    "Success": [81, 192, 234, 55],
    "Failure": [6, 71, 36, 25],
}
LONG = {
    "Treatment": STONES["Treatment"] * 2,
    "Size": STONES["Size"] * 2,
    "Cured": ["yes"] * 4 + ["no"] * 4,
    "k": STONES["Success"] + STONES["Failure"],
}
CASES = {name: np.repeat(LONG[name], LONG["k"]) for name in ("Treatment", "Size", "Cured")}


def ask(table, target="Cured=yes", levers="Treatment", **options):
    return advise(table, target, levers, trials=0, **options)


def numbers(advice):
    return np.array([(e.estimate, e.low, e.high, e.chance_best) for e in advice.effects.values()])


def coins(seed, rows):
    rng = np.random.default_rng(seed)
    return lambda chance: (rng.random(rows) < chance).astype(int)


def test_kidney_stones_reverse_the_raw_rates():
    advice = ask(CASES, before="Size")
    a, b = advice.effects["Treatment=A"], advice.effects["Treatment=B"]
    assert a.estimate == pytest.approx((357 * 81 / 87 + 343 * 192 / 263) / 700)
    assert b.estimate == pytest.approx((357 * 234 / 270 + 343 * 55 / 80) / 700)
    assert (a.see, b.see) == pytest.approx((273 / 350, 289 / 350))
    assert (advice.recommendation, advice.reason) == (None, "too close")
    assert 0.85 < a.chance_best < 0.97
    ratio = (1 - b.estimate) / (1 - a.estimate)
    assert advice.confounder_strength == pytest.approx(ratio + (ratio * (ratio - 1)) ** 0.5)


def test_frequency_tables_give_the_answer_of_their_cases():
    expected = numbers(ask(CASES, before="Size"))
    zero = {
        name: [*LONG[name], cell] for name, cell in zip(LONG, ["C", "huge", "no", 0], strict=True)
    }
    np.testing.assert_allclose(numbers(ask(zero, before="Size", count="k")), expected)
    subtotals = [["A", "B"], ["Combined"] * 2, [273, 289], [77, 61]]
    wide = {name: STONES[name] + more for name, more in zip(STONES, subtotals, strict=True)}
    wide["Rate"] = [93.1, 73.0, 86.7, 68.8, 78.0, 82.6]
    advice = ask(wide, "outcome=Success", before="Size", count=["Success", "Failure"])
    np.testing.assert_allclose(numbers(advice)[:, :3], expected[:, :3])
    assert (advice.rows, list(advice.set_aside)) == (700, ["Rate"])
    wide["Success"][-1] += 1
    with pytest.raises(InputError, match="nearly add up"):
        ask(wide, "outcome=Success", before="Size", count=["Success", "Failure"])


def stones_with(*rows):
    return {name: [*LONG[name], *cells] for name, *cells in zip(LONG, *rows, strict=True)}


@pytest.mark.parametrize("word", ["Total", "Σ", None])
def test_subtotals_are_known_by_their_sums_whatever_their_name(word):
    by_size = [("A", word, "yes", 273), ("A", word, "no", 77), ("B", word, "yes", 289)]
    by_size += [("B", word, "no", 61)]
    by_arm, grand = [("A", word, word, 350), ("B", word, word, 350)], [(word, word, word, 700)]
    for rows in (by_size, by_arm, grand, by_size + by_arm + grand):
        advice = ask(stones_with(*rows), before="Size", count="k")
        np.testing.assert_allclose(numbers(advice), numbers(ask(LONG, before="Size", count="k")))
        assert "only add up others" in advice.notes[0]


@pytest.mark.parametrize("name", ["Total", "Subtotal", "Combined", "All"])
def test_a_row_is_no_total_because_of_its_name(name):
    table = {"Treatment": ["A", "B", name], "Success": [5, 6, 30], "Failure": [20, 19, 4]}
    table["Remark"] = ["new", None, None]
    advice = ask(table, "Success", count=["Success", "Failure"])
    assert (advice.recommendation, advice.rows) == (f"Treatment={name}", 84)


def test_either_reading_of_a_near_total_can_be_chosen():
    table = {"Treatment": ["A", "B", "Total"], "Success": [50, 60, 113], "Failure": [20, 19, 39]}
    options = {"target": "Success", "count": ["Success", "Failure"]}
    with pytest.raises(InputError, match=r"--skip Total.*--labels Treatment"):
        ask(table, **options)
    assert ask(table, **options, skip="Total").rows == 149
    assert ask(table, **options, labels="Treatment").rows == 301


def test_a_doubt_stops_only_a_question_that_it_bears_on():
    region = np.resize(["EU", "NA", "APAC"], 700)
    table = CASES | {"Region": region, "Age": np.append(np.arange(699) % 50, "old")}
    with pytest.raises(InputError, match="row 2 of Region has 'NA'"):
        ask(table, levers="Region", ignore="Age")
    with pytest.raises(InputError, match="row 700 of Age has 'old'"):
        ask(table, before="Age")
    assert ask(table, ignore=["Region", "Age"]).notes == ()
    advice = ask(table, before="Region", ignore="Age")
    assert advice.missing == {"Region": 233}
    assert "--labels Region" in advice.notes[0]
    assert ask(table, before="Region", ignore="Age", labels="Region").missing == {}


def test_an_empty_confounder_is_not_just_left_out():
    with pytest.raises(InputError, match="Size has no values"):
        ask(CASES | {"Size": [None] * 700}, before="Size")


@pytest.mark.parametrize(
    ("table", "target", "cause"),
    [
        (LONG, "Cured=yes", "--count k"),
        (LONG | {"k": [2, 3, 2, 3, 2, 2, 3, 3]}, "Cured=yes", "--count k"),
        (CASES | {"Freq": np.arange(700) % 3}, "Cured=yes", "--count Freq"),
        (STONES, "Success=81", "--count Success --count Failure"),
    ],
)
def test_counts_are_never_taken_for_a_variable(table, target, cause):
    with pytest.raises(InputError, match=cause):
        ask(table, target)


def test_a_column_without_a_role_withholds_the_advice_only_if_it_matters():
    table = LONG | {"k": [10 * count for count in LONG["k"]]}
    advice = ask(table, count="k")
    assert (advice.recommendation, advice.classify) == (None, ("Size",))
    assert advice.effects["Treatment=A"].low < 0.78 < 0.8325 < advice.effects["Treatment=A"].high
    assert ask(table, count="k", before="size").recommendation == "Treatment=A"
    assert ask(table, count="k", after="Size").recommendation == "Treatment=B"

    coin = coins(0, 3000)
    table = {f"noise{index}": coin(0.5) for index in range(12)} | {"x": coin(0.5)}
    table["y"] = coin(0.3 + 0.2 * table["x"])
    assert ask(table, "y=1", "x").recommendation == "x=1"
    table["copy"] = table["x"]
    assert ask(table, "y=1", "x").classify == ("copy",)


def test_one_confounder_among_many_columns_is_named():
    coin = coins(1, 3000)
    table = {f"c{index}": coin(0.5) for index in range(60)}
    table |= {"x": coin(0.25 + 0.5 * table["c41"]), "y": coin(0.25 + 0.5 * table["c41"])}
    assert ask(table, "y=1", "x").classify == ("c41",)


def test_levers_that_cause_one_another():
    coin = coins(2, 20_000)
    first = coin(0.5)
    second = coin(0.1 + 0.8 * first)
    table = {"a": first, "b": second, "y": coin(0.2 + 0.4 * first + 0.2 * second)}
    assert ask(table, "y=1", ["a", "b"]).reason == "depends on a role"
    for order in ({"before": "a"}, {"after": "b"}, {"graph": "a -> b -> y <- a"}):
        advice = ask(table, "y=1", ["a=1", "b=1"], **order)
        assert advice.recommendation == "a=1"
        assert advice.effects["a=1"].estimate == pytest.approx(0.78, abs=0.015)
        assert advice.effects["b=1"].estimate == pytest.approx(0.6, abs=0.025)


def test_identifiers_and_constants_are_set_aside_and_named():
    extras = {"row": np.arange(700), "who": [f"p{i}" for i in range(700)], "site": ["x"] * 700}
    advice = ask(CASES | extras, before="Size")
    assert advice.set_aside == {"row": "identifier", "who": "identifier", "site": "constant"}
    np.testing.assert_allclose(numbers(advice), numbers(ask(CASES, before="Size")))


def test_missing_values_are_counted_and_leave_no_confounding():
    coin = coins(3, 40_000)
    z = coin(0.5)
    x, y = coin(0.2 + 0.6 * z), coin(0.2 + 0.6 * z)
    no_z, no_y = coin(0.4), coin(0.1 + 0.5 * z)
    table = {"z": np.where(no_z, np.nan, z), "x": x, "y": np.where(no_y, np.nan, y)}
    advice = ask(table, "y=1", "x", before="z")
    assert advice.missing == {"y": no_y.sum(), "z": no_z.sum()}
    np.testing.assert_allclose(numbers(advice)[:, 0], 0.5, atol=0.02)


@pytest.mark.parametrize(("name", "marks"), [("INT", (0, 1, 2)), ("set", ("none", "X", "do(w)"))])
def test_experiments_outrank_confounded_observation(name, marks):
    coin, regime = coins(4, 6000), np.arange(6000) % 3
    hidden = coin(0.5)
    x = np.where(regime == 1, 0, coin(0.05 + 0.9 * hidden))
    w = np.where(regime == 2, 1, coin(0.5))
    table = {"x": x, "w": w, "y": coin(0.3 + 0.6 * hidden - 0.3 * x), name: np.array(marks)[regime]}
    advice = ask(table, "y=1", "x")
    tried, seen = advice.effects["x=0"], advice.effects["x=1"]
    assert (advice.experiment, tried.method, tried.experimental_rows) == (name, "experiment", 2000)
    assert tried.estimate == pytest.approx(table["y"][regime == 1].mean())
    assert seen.estimate == pytest.approx(table["y"][(regime == 0) & (x == 1)].mean())
    assert tried.see < 0.4 < 0.55 < tried.estimate


def test_front_door():
    coin = coins(5, 30_000)
    hidden = coin(0.5)
    x = coin(0.1 + 0.8 * hidden)
    m = coin(0.2 + 0.6 * x)
    table = {"x": x, "m": m, "y": coin(0.7 - 0.6 * hidden + 0.25 * m)}
    for graph in ("x -> m -> y; x <-> y", {"x": "U", "m": "x", "y": ["m", "U"]}):
        advice = ask(table, "y=1", "x", graph=graph)
        high, low = advice.effects["x=1"], advice.effects["x=0"]
        assert (advice.recommendation, high.method) == ("x=1", "formula")
        assert high.see < low.see
        assert high.low < 0.6 < high.high < high.low + 0.05
        assert low.low < 0.45 < low.high
    advice = ask(table, "y=1", "x", graph="x -> m -> y <- x <-> y")
    assert (advice.recommendation, advice.reason) == (None, "unidentifiable")
    assert advice.effects["x=1"].estimate is None


def test_a_graph_keeps_colliders_and_effects_out_of_the_adjustment():
    coin = coins(6, 20_000)
    u, v = coin(0.5), coin(0.5)
    table = {"x": coin(0.1 + 0.8 * u), "c": u ^ v, "y": coin(0.1 + 0.8 * v)}
    table["e"] = table["y"] ^ coin(0.1)
    advice = ask(table, "y=1", ["x", "e"], graph="x <-> c <-> y; x -> y -> e")
    assert (advice.effects["x=1"].columns, advice.effects["e=1"].method) == ((), "no effect")
    assert advice.effects["e=1"].estimate == pytest.approx(table["y"].mean())
    np.testing.assert_allclose(numbers(advice)[:, 0], 0.5, atol=0.015)
    assert advice.recommendation is None


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"target": "Cured"}, "Cured=no or Cured=yes"),
        ({"target": "Cured=yess"}, "did you mean yes"),
        ({"levers": "Treatmnt"}, "did you mean Treatment"),
        ({"levers": "Cured"}, "both --target and --lever"),
        ({"levers": "Treatment=A"}, "no choice"),
        ({"before": "Size", "after": "Size"}, "both --before and --after"),
        ({"experiment": "Size"}, "'large', which is neither"),
        ({"count": "Size"}, "should hold numbers"),
        ({"graph": "Size -> Cured"}, "no node for the column Treatment"),
        ({"graph": "Size -> Treatment -> Cured", "before": "Size"}, "gives the role of Size"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(InputError, match=cause):
        ask(CASES, **options)
