"""Maps of winners, against pandas on the saved trials and against simulations with known truth."""

import io
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from causaltourney import (
    Action,
    Declined,
    InputError,
    Network,
    Node,
    Setting,
    Table,
    Worlds,
    load_run,
    map_report,
    map_winners,
    plot,
    run,
    scenario,
    strategy,
)
from causaltourney.tournament.description import StrategyNote

PAIR = ["intervention-finder", "bayesian"]
FROZEN = Path(__file__).parents[1] / "tournament"
EDGES = [0, 0.2, 0.4, 1]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    settings = {"causes": [2, 3], "samples": [10, 300], "rate": [0.02, 0.5]}
    out = tmp_path_factory.mktemp("run")
    roster = [*PAIR, "rescorla-wagner"]
    run("correlated-causes", roster, settings=settings, trials=1200, out=out, jobs=0)
    return out


@scenario
def coin(draw):
    """Setting C on is worth 0.5 more than setting it off."""
    network = Network([Node("C", Table.binary([0.5])), Node("E", Table.binary([[0, 0.5]]), ("C",))])
    x = draw.rng.random(draw.size)
    own = {"x": x, "side": x > 0.5, "lumpy": np.maximum(x - 0.5, 0), "base_rate": -x}
    own["half"] = np.where(x > 0.5, x, np.nan)
    return Worlds(network, Setting("E"), [Action.do("C", 0), Action.do("C", 1)], diagnostics=own)


@strategy(batched=True)
def lucky(problem, variant: int = 0, edge: float = 0.0):
    """Right in half of the trials, and ``edge`` more."""
    luck = ((problem.seeds >> 6 * variant) % 64 + 0.5) / 64
    return np.column_stack([luck, np.full(problem.trials, 0.5 + edge)])


def coins(strategies, seed=0, trials=200, **settings):
    options = {"trials": trials, "seed": seed, "keep_trials": True, "jobs": 0}
    return run(coin, strategies, settings={"samples": 0} | settings, **options)


def test_places_agree_with_pandas_and_a_paired_test(saved):
    found = map_winners(
        saved, ["samples", "lever_correlation"], PAIR, bins=EDGES, where={"causes": 3}
    )
    trials = pd.read_parquet(saved / "trials").merge(pd.read_parquet(saved / "cells.parquet"))
    worlds = pd.read_parquet(saved / "diagnostics").query("name == 'world.lever_correlation'")
    trials = trials.query("causes == 3").merge(worlds[["cell", "trial", "number"]])
    groups = list(trials.groupby(["samples", pd.cut(trials.number, EDGES)], observed=True))
    assert len(groups) == len(found.places) == 6
    for place, (_, group) in zip(found.places, groups, strict=True):
        first, second = (group[group.strategy == name].sort_values("trial") for name in PAIR)
        entry, guess = place.entries[PAIR[0]], first.guess_regret.mean()
        assert place.worlds == len(first)
        assert entry.accuracy.value == pytest.approx(first.accuracy.mean())
        assert entry.score.value == pytest.approx(100 * (1 - first.regret.mean() / guess))
        test = stats.ttest_rel(second.regret, first.regret)
        low, high = 100 * np.array(test.confidence_interval()) / guess
        assert entry.lead.value == pytest.approx((low + high) / 2)
        assert entry.lead.margin == pytest.approx((high - low) / 2, rel=0.15)
        assert place.winner == (PAIR[1] if test.pvalue < 0.05 / 6 else None)


def test_parameters_give_the_leaderboard_also_where_cells_differ_in_size(saved, tmp_path):
    shutil.copytree(saved, out := tmp_path / "run")
    settings = {"causes": 4, "samples": [10, 300]}
    run("correlated-causes", PAIR, settings=settings, trials=150, out=out, resume=True, jobs=0)
    results, found = load_run(out), map_winners(out, "samples")
    assert found.strategies == tuple(PAIR)
    assert "rescorla-wagner[rate=0.02]" in found.notes[0]
    for samples, place in zip(found.axes[0].levels, found.places, strict=True):
        expected = results.ranking(results.select(samples=samples))["bayesian"].score
        assert place.entries["bayesian"].score.value == pytest.approx(expected.value)
        assert place.entries["bayesian"].score.margin / expected.margin == pytest.approx(
            1.2, abs=0.2
        )


def test_a_setting_is_an_axis_and_a_column(saved, cli):
    results, found = load_run(saved), map_winners(saved, "rate", measure="accuracy")
    assert found.axes[0].levels == (0.02, 0.5)
    assert not found.tuned
    for rate, place in zip((0.02, 0.5), found.places, strict=True):
        for name, label in (("rescorla-wagner", f"rescorla-wagner[rate={rate}]"), ["bayesian"] * 2):
            expected = results.leaderboard[label].accuracy.value
            assert place.entries[name].accuracy.value == pytest.approx(expected)
    for words in (["report", saved], ["map", saved, "--by", "rate"]):
        rows = pd.read_csv(io.StringIO(cli(*words, "--format", "csv").stdout))
        assert set(rows["strategy.rate"].dropna()) == {0.02, 0.5}
        assert rows["strategy.rate"].isna().equals(rows.strategy.isin(PAIR))
    assert results.to_dict()["cells"][3]["settings"] == {"rate": 0.5}
    assert set(results.to_pandas("leaderboard")["strategy.rate"].dropna()) == {0.02, 0.5}


def test_one_setting_is_held_while_another_is_an_axis():
    results = coins([lucky, "random"], variant=[0, 1], edge=[0, 0.3])
    found = map_winners(results, "edge", where={"variant": 1})
    assert (found.tuned, found.notes, found.fixed["variant"]) == ((), (), 1)
    for edge, place in zip((0, 0.3), found.places, strict=True):
        entry = place.entries["lucky"]
        assert entry.settings == {"edge": edge, "variant": 1}
        assert entry.score.value == pytest.approx(results.leaderboard[entry.label].score.value)


def test_a_label_gives_the_settings_that_an_earlier_release_did_not_save():
    note = StrategyNote("a.py:mine[deep=true,n=3,rate=1e-05,text=a,b]").completed()
    assert note.name == "a.py:mine"
    assert note.params == {"deep": True, "n": 3, "rate": 1e-5, "text": "a,b"}


def test_fresh_trials_remove_the_winners_curse():
    """Every setting has the true score 0."""
    tops, fresh, mapped = [], [], []
    for seed in range(60):
        results = coins(lucky, seed, variant=list(range(10)))
        tops.append(results.leaderboard.standings[0].score)
        fresh.append(results.best_settings[0].score)
        mapped += [place.entries["lucky"].score for place in map_winners(results, "side").places]
    assert np.mean([score.value for score in tops]) > 9
    for scores in (fresh, mapped):
        assert stats.ttest_1samp([score.value for score in scores], 0).pvalue > 0.01
        assert np.mean([score.low < 0 < score.high for score in scores]) > 0.9


def test_a_setting_that_is_better_is_picked():
    results = coins([lucky, "random"], edge=[0, 0.4, 0.1])
    assert results.best_settings[0].settings == {"edge": 0.4}
    assert "Best settings" in str(results)
    found = map_winners(results, "side", ["lucky", "random", "lucky[edge=0.4]"])
    assert found.tuned == ("lucky",)
    assert sum(place.worlds for place in found.places) == 100
    assert [set(place.leaders) for place in found.places] == [{"lucky", "lucky[edge=0.4]"}] * 2


def test_equals_seldom_have_a_winner_anywhere_on_a_map():
    twins = [lucky, replace(lucky, name="twin")]
    maps = [map_winners(coins(twins, seed, 1000), "x", bins=15) for seed in range(40)]
    leads = [[place.entries["twin"].lead for place in one.places] for one in maps]
    assert sum(any(abs(lead.value) > lead.margin for lead in some) for some in leads) > 12
    assert sum(any(place.winner for place in one.places) for one in maps) <= 5


def test_bins():
    results = coins([lucky, "random"], trials=1000)
    x = results.trials(0, "lucky")["x"]
    found = map_winners(results, "x")
    edges = [0, *(level.high for level in found.axes[0].levels)]
    assert [place.worlds for place in found.places] == np.histogram(x, edges)[0].tolist()
    assert edges == pytest.approx(np.linspace(0, 1, 6), abs=0.05)
    assert found.axes[0].labels[0] == f"0–{edges[1]}"
    assert map_winners(results, "side").axes[0].labels == ["0", "1"]
    lumpy = map_winners(results, "lumpy")
    assert (lumpy.axes[0].labels[0], lumpy.places[0].worlds) == ("0", (x <= 0.5).sum())
    assert lumpy.axes[0].labels[1].startswith(">0–")
    assert f"{(x <= 0.5).sum()} trials" in map_winners(results, "half").notes[0]
    assert map_winners(results, "lumpy", bins=1).places[0].worlds == 1000
    small = map_winners(results, "x", bins=[0, 0.005, 0.5])
    assert [bool(place.leaders) for place in small.places] == [False, True]


def test_declined_cells_and_failures():
    @strategy
    def fussy(problem):
        if not problem.data.samples:
            raise Declined("no rows")
        return [0, 1 / (problem.rng.random() < 0.9)]

    results = coins([fussy, "random"], samples=[0, 5])
    unplayed, played = map_winners(results, "samples").places
    assert (list(unplayed.entries), unplayed.leaders, played.winner) == (["random"], (), "fussy")
    pooled = map_winners(results, "x", bins=1)
    standing = results.leaderboard["fussy"]
    assert pooled.places[0].entries["fussy"].score.value == pytest.approx(standing.score.value)
    assert "Declined, of 2 cells:" in pooled.notes[0]
    assert f"failed in {standing.failures} trials" in pooled.notes[1]


def test_scenarios_and_names_that_clash(tmp_path):
    run([coin, "confounder"], "random", settings={"samples": 5}, trials=30, out=tmp_path, jobs=0)
    with pytest.raises(InputError, match="2 scenarios; choose one"):
        map_winners(tmp_path, "best_lead")
    assert map_winners(tmp_path, "scenario").axes[0].levels == ("coin", "confounder")
    both = map_winners(tmp_path, ["base_rate", "world.base_rate"], where={"scenario": "coin"})
    assert both.axes[0].levels[0].mean < 0
    assert both.axes[1].labels == ["0.25"]


@pytest.mark.parametrize("sample", ["format-1", "format-2"])
def test_an_earlier_run_maps_by_what_it_holds_and_a_resume_adds_the_rest(sample, tmp_path):
    shutil.copytree(FROZEN / sample, out := tmp_path / "run")
    own = map_winners(out, ["samples", "cause_correlation"], bins=2)
    assert own.strategies == ("moody", "bayesian")
    with pytest.raises(
        InputError, match=r"offers samples, cause_correlation. An earlier.*--resume"
    ):
        map_winners(out, "lever_correlation")
    run("confounder", "bayesian", settings={"samples": 50}, trials=12, out=out, resume=True, jobs=0)
    assert "12 trials that were saved without" in map_winners(out, "best_lead").notes[0]
    with pytest.raises(InputError, match=r"these cells were saved without.*--resume"):
        map_winners(out, "best_lead", where={"samples": 10})
    settings = {"samples": [10, 50]}
    run("confounder", "bayesian", settings=settings, trials=12, out=out, resume=True, jobs=0)
    for folder in (out, FROZEN / "format-2-properties"):
        found = map_winners(folder, ["samples", "lever_correlation"], "bayesian", bins=2)
        scores = [[p.entries["bayesian"].score.value for p in one.places] for one in (found, own)]
        assert scores[0] == pytest.approx(scores[1])


def test_the_command_writes_a_figure_and_a_page(saved, cli, tmp_path):
    words = ["map", saved, "--by", "samples", "--by", "best-lead", "--bins", "best_lead=0,0.1,1"]
    words += ["--figure", tmp_path / "a.svg", "--html", tmp_path / "a.html"]
    data = cli(*words, "--label", "bayesian=<b>$x$", "--format", "json").json
    assert data["places"][1]["at"].items() > {"samples": 10, "best_lead_from": 0.1}.items()
    assert data["tuned"] == ["rescorla-wagner"]
    for file in ("a.svg", "a.html"):
        assert ">&lt;b&gt;$x$<" in (tmp_path / file).read_text("utf-8")
    assert "already exists" in cli(*words).stderr


@pytest.mark.parametrize("by", ["side", ["side", "samples"]])
def test_figures_name_every_named_strategy_and_mark_ties(by):
    results = coins([lucky, "random"], variant=list(range(8)))
    names = results.tallies.labels
    (legend,) = plot(map_winners(results, by, names, bins=2)).legends
    *named, tied = (text.get_text() for text in legend.get_texts())
    assert (named, tied.split()[-1]) == (names, "tied")
    pair = map_winners(results, by, names[:2], bins=2)
    axes = plot(map_report(pair, difference=True)).axes[0]
    drawn = (
        axes.lines[0].get_ydata() if by == "side" else axes.collections[0].get_array().compressed()
    )
    assert list(drawn) == pytest.approx(
        [place.entries[names[0]].lead.value for place in pair.places]
    )


@pytest.mark.parametrize("by", ["word", ["word", "side"], ["side", "word"]])
def test_a_figure_names_every_level_that_is_a_word(by):
    words = [f"word-{number}" for number in range(40)]
    worded = scenario(lambda draw, word="": coin.function(draw))
    options = {"trials": 4, "keep_trials": True, "jobs": 0}
    results = run(worded, lucky, settings={"word": words, "samples": 0}, **options)
    axes = plot(map_winners(results, by)).axes[0]
    ticks = [*axes.get_xticklabels(), *axes.get_yticklabels()]
    assert {tick.get_text() for tick in ticks} > set(words)


@pytest.mark.parametrize("by", ["samples", ["samples", "causes"]])
def test_the_tables_of_a_difference_have_its_interval(saved, by):
    found = map_winners(saved, by, PAIR)
    lead, text = found.places[0].entries[PAIR[0]].lead, str(map_report(found, difference=True))
    assert f"{lead.value:.1f}" in text
    assert (f"{lead.high:.1f}]" if by == "samples" else f"±{lead.margin:.1f}") in text


def test_tables_of_many_strategies_fit_a_terminal_and_lose_no_place():
    results = coins([lucky, "random"], trials=1000, variant=list(range(8)))
    found = map_winners(results, "x", results.tallies.labels, bins=12)
    assert max(map(len, str(found).splitlines())) <= 80
    rows = [row for table in map_report(found).sections[1:4] for row in table.rows]
    texts = [text for name, *row in rows if name == "C lucky[variant=2]" for text in row]
    scores = [place.entries["lucky[variant=2]"].score for place in found.places]
    assert texts == [f"{score.value:z.1f} ±{score.margin:.1f}" for score in scores]


def test_a_goal_without_a_utility_is_saved_resumed_and_mapped(tmp_path):
    options = {"settings": {"background": 0.1}, "out": tmp_path, "resume": True, "jobs": 0}
    for trials in (50, 1100):
        run("two-hypotheses", trials=trials, **options)
    found = map_winners(tmp_path, ["best_lead", "lever_correlation"], bins=2)
    assert sum(place.worlds for place in found.places) == 1100
    assert "expected-information" in {place.winner for place in found.places}
    with pytest.raises(InputError, match=r"base_rate: .* needs a goal that is an outcome"):
        map_winners(tmp_path, "base_rate")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("", "offers causes, samples, rate, lever_correlation"),
        ("--by sample", "did you mean samples"),
        ("--by rate --by rescorla-wagner.rate", "not rate twice"),
        ("--by samples --strategy bayes", "did you mean bayesian"),
        ("--by samples --where causes=9", "choose from 2, 3"),
        ("--by samples --where best_lead=0.1", "--bins best_lead="),
        ("--by samples --bins 3", "this map has none"),
        ("--by best_lead --bins 1,0", "best_lead: its bins need from 2 to 51 rising edges"),
        ("--by best_lead --bins 5,6", "none of these worlds"),
        ("--by best_lead --bins many", "--bins needs a number"),
        ("--by samples --difference", "needs two strategies, not 3"),
        ("--by samples --figure a.gif", "ends in .svg"),
    ],
)
def test_bad_requests(saved, cli, words, cause):
    finished = cli("map", saved, *words.split())
    assert (finished.status, finished.stdout) == (2, "")
    assert cause in finished.stderr
