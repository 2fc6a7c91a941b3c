"""Figures and tables of a run, as a user chooses them."""

import io
import itertools
import re
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hostile
from causaltourney import InputError, Report, leaderboard_table, load_run, plot, render, run
from causaltourney.contracts.report import TextTable
from causaltourney.reports.wrapping import wrapped

FINDER, SAMPLES = "intervention-finder", [10, 100, 1000]
LONG = "bayesian[equivalent_samples=2,estimate=map,prior=3]"


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("figures") / "run"
    swept = {"samples": SAMPLES, "causes": [2, 3], "prior": [1, 3], "estimate": "map"}
    scenarios, roster = ["independent-causes", "confounder"], [FINDER, "bayesian", "random"]
    run(
        scenarios, roster, settings=swept | {"equivalent_samples": 2}, trials=30, jobs=0, out=folder
    )
    return folder


@pytest.fixture(scope="module")
def results(saved):
    return load_run(saved, keep_trials=True)


def mean(results, strategy, column, **params):
    cells = results.select("independent-causes", **params)
    return np.mean([results.trials(cell, strategy)[column] for cell in cells])


def key(figure):
    return [text.get_text() for text in figure.legends[0].get_texts()]


@pytest.mark.parametrize(("measure", "column"), [("accuracy", "accuracy"), ("error", "regret")])
def test_curves_hold_the_means_of_the_chosen_trials(results, measure, column):
    figure = plot(
        results,
        "samples",
        scenario="independent-causes",
        where={"causes": 3},
        strategies=[FINDER, LONG],
        measure=measure,
        labels={LONG: "$Bayes$", "samples": "Rows", measure: "Up"},
        size=(3.3, 2.5),
        title="",
    )
    (axes,), scale = figure.axes, 100 if measure == "accuracy" else 1
    lines = {line.get_label(): line for line in axes.lines}
    for name, line in ((FINDER, lines[FINDER]), (LONG, lines["$Bayes$"])):
        means = [mean(results, name, column, causes=3, samples=n) for n in SAMPLES]
        assert list(line.get_xdata()) == SAMPLES
        assert line.get_ydata() == pytest.approx(scale * np.array(means))
    assert (key(figure), axes.get_xlabel(), axes.get_ylabel()) == (
        [FINDER, "$Bayes$"],
        "Rows",
        "Up",
    )
    assert tuple(figure.get_size_inches()) == (3.3, 2.5)
    with matplotlib.rc_context({"svg.fonttype": "path"}):
        figure.savefig(file := io.BytesIO(), format="svg")
    texts = set(ElementTree.fromstring(file.getvalue()).itertext())
    assert "$Bayes$" in texts
    assert not any("independent" in text for text in texts)


def test_a_figure_takes_a_log_scale_and_names_on_an_axis_stay_text():
    figure = plot(hostile.results(), "kind", measure="error", labels={hostile.NAMES[1]: "$a$"})
    figure.axes[0].set(yscale="log", ylim=(1e-4, 1))
    figure.savefig(file := io.BytesIO(), format="svg")
    texts = set(ElementTree.fromstring(file.getvalue()).itertext())
    assert [text for text in texts if text.startswith(("$a", r"$\math"))] == ["$a$"]


def test_strategies_and_scenarios_may_be_chosen_as_they_were_given_to_the_run():
    def first_lever(problem):
        return [1, 0]

    other = hostile.entrant("other", 2)
    results = run(hostile.SCENARIO, [first_lever, other, "random"], trials=2, jobs=0)
    figure = plot(results, "samples", strategies=[other, first_lever], scenario=hostile.SCENARIO)
    assert key(figure) == ["other", "first-lever"]


def test_a_leaderboard_marks_who_declined():
    results = run(["confounder", "linear-gaussian"], ["delta-p", "random"], trials=5, jobs=0)
    (axes,) = plot(results).axes
    (row,) = axes.lines[-1].get_ydata()
    assert axes.get_yticklabels()[row].get_text() == "delta-p"
    assert not plot(results, scenario="confounder").legends


def test_a_strategy_that_was_named_is_never_grey():
    *_, seventh, last = hostile.results().leaderboard.labels
    assert key(plot(hostile.as_default_roster(), "samples"))[5:] == ["3 others"]
    assert key(plot(hostile.as_default_roster(last), "samples"))[5:] == [last, "2 others"]
    assert key(plot(hostile.as_default_roster(), "samples", strategies=seventh)) == [seventh]
    figure = plot(hostile.results(), "samples")
    assert sorted(key(figure)) == sorted(hostile.NAMES)
    assert len({(line.get_color(), line.get_linestyle()) for line in figure.axes[0].lines}) == 8


@pytest.mark.parametrize(
    ("name", "size"),
    [
        *((name, None) for name in ("scenario", "head-to-head", "reading", "graph")),
        *itertools.product(["leaderboard", "samples"], [None, (3.3, 4)]),
    ],
)
def test_all_text_is_inside_the_figure_and_whole(results, name, size):
    scenario = None if name == "scenario" else "independent-causes"
    figure = plot(results, name, scenario=scenario, measure="regret", size=size)
    box = figure.get_tightbbox()
    assert min(box.min) >= -0.01
    assert (box.max <= figure.get_size_inches() + 0.01).all()
    texts = [text.get_text() for text in figure.findobj(matplotlib.text.Text)]
    names = [text for text in texts if text.replace("\n", "") == LONG]
    assert names or name == "graph"
    assert all(re.fullmatch(r"(.*(,\n|\n\[))*.*", text) for text in names)


def test_a_figure_grows_to_fit_its_labels(results):
    figure = plot(results, "reading", labels={FINDER: "W" * 40}, title="word " * 99)
    assert figure.get_tightbbox().x1 <= figure.get_figwidth()
    assert "W" * 40 in [text.get_text() for text in figure.axes[0].texts]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.text("ab-=.1", min_size=1, max_size=30), min_size=1, max_size=6))
def test_no_token_is_broken_in_a_terminal(words):
    name = f"rule[{','.join(f'k={word}' for word in words)}]"
    table = TextTable("", ("Strategy", "About", "N"), [(name, " ".join(words), "1" * 40)], (0, 1))
    printed = render(Report("", [table], {}, []), "table")
    assert all(
        f"k={word}" in printed and f" {word} " in printed.replace("\n", " ") for word in words
    )
    assert "".join(wrapped(name, 10)) == name


def test_several_scenarios_give_a_handful_of_files_unless_more_are_asked_for(cli, saved, tmp_path):
    def written(*options):
        folder = tmp_path / str(len(list(tmp_path.iterdir())))
        assert cli("report", saved, "--figures", folder, *options).status == 0
        return sorted(path.name for path in folder.iterdir())

    stems = ["overall-leaderboard", "overall-score-by-scenario"]
    assert written() == [f"{stem}.{kind}" for stem in stems for kind in ("pdf", "png", "svg")]
    chosen = ["--figure", "causes", "--measure", "accuracy", "--measure", "error"]
    assert written("--details", "--figure-format", "svg", *chosen) == [
        f"independent-causes-{measure}-by-causes.svg" for measure in ("accuracy", "error")
    ]


def test_latex_is_one_table_with_the_chosen_columns(cli, saved, results):
    assert cli("report", saved, "--format", "latex").stdout.count(r"\begin{tabular}") == 1
    assert cli("report", saved, "--format", "latex", "--details").stdout.count(r"\begin{tab") > 3
    latex = cli(
        *("report", saved, "--format", "latex", "--scenario", "independent-causes"),
        *("--strategy", LONG, "--label", f"{LONG}=n=1 & more", "--measure", "accuracy"),
        *("--columns", "error,causes", "--caption", "5% off", "--table-label", "tab:x"),
    ).stdout
    shares = (rf"{100 * mean(results, LONG, 'accuracy', causes=n):.1f}\%" for n in (2, 3))
    row = " & ".join([r"n=1 \& more", f"{mean(results, LONG, 'regret'):.4f}", *shares])
    assert f"{{3-4}}\nStrategy & Error & 2 & 3 \\\\\n\\midrule\n{row} \\\\\n\\bottomrule" in latex
    assert r"\multicolumn{2}{c}{Accuracy by causes}" in latex
    assert "\\caption{5\\% off}\n\\label{tab:x}" in latex


def test_a_spreadsheet_has_the_chosen_columns_for_each_measure(results):
    choices = {"scenario": "independent-causes", "measure": ["accuracy", "error"]}
    report = leaderboard_table(results, ["range", "causes"], strategies=FINDER, **choices)
    expected = {
        f"{measure} at causes={n}": pytest.approx(mean(results, FINDER, column, causes=n))
        for measure, column in (("accuracy", "accuracy"), ("error", "regret"))
        for n in (2, 3)
    }
    assert report.records == [{"rank_low": 1, "rank_high": 1, "strategy": FINDER, **expected}]
    every = "rank range score score-ci accuracy-ci error error-ci regret cells read time"
    assert len(leaderboard_table(results, every.split()).records[0]) == 15


def test_a_swept_strategy_stands_for_all_its_settings(results):
    report = leaderboard_table(results, strategies="bayesian", labels={"bayesian": "Bayes"})
    assert LONG.replace("bayesian", "Bayes") in render(report, "html")
    assert {row["strategy"] for row in report.records} == {LONG, LONG.replace("=3", "=1")}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--strategy randon", "did you mean random"),
        ("--scenario chain", "unknown scenario"),
        ("--measure time", "unknown measure"),
        ("--where causes=7", "choose from 2, 3"),
        ("--label randon=Guess", "did you mean random"),
        ("--columns scor", "did you mean score"),
        ("--table-label a}b", "letters, digits"),
        ("--figure samples", "need one scenario"),
        ("--figure head-to-head --strategy random", "nothing to show"),
        ("--figure-format gif", "unknown figure format"),
        ("--size big", "WxH"),
        ("--size 800x600", "1 to 40 inches"),
        ("--size nanx3", "1 to 40 inches"),
        ("--size 1x1", "no room"),
        ("--size 5x1.5", "more in height"),
    ],
)
def test_a_bad_choice_is_named_and_writes_nothing(cli, saved, tmp_path, options, message):
    finished = cli("report", saved, "--figures", tmp_path, *options.split())
    assert (finished.status, list(tmp_path.iterdir())) == (2, [])
    assert message in finished.stderr


def test_regret_is_not_averaged_over_different_units():
    results = run(["confounder", "linear-gaussian"], "random", trials=2, jobs=0)
    for make in (plot, leaderboard_table):
        with pytest.raises(InputError, match="different units"):
            make(results, measure="error")
