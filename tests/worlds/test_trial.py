"""A randomised trial as a scenario, on made-up trials."""

import shlex

import numpy as np
import pandas as pd
import pytest

from causaltourney import Goal, InputError, replay, run, trial_scenario

OPTIONS = ("--randomized", "arm", "--maximize", "y", "--before", "age,sick")


def made_up(rows=20_000, effects=(0.0, 0.3, 0.6)):
    rng = np.random.default_rng(0)
    arm, sick = rng.choice(3, rows, p=[0.6, 0.2, 0.2]), rng.random(rows) < 0.3
    age = rng.normal(size=rows)
    y = np.array(effects)[arm] + age - sick + rng.normal(size=rows)
    columns = {"age": age, "sick": sick * 1, "arm": np.array([*"abc"])[arm], "y": y, "later": 2 * y}
    return pd.DataFrame(columns)


def scenario_of(frame, **costs):
    return trial_scenario(frame, "arm", Goal(maximize="y", costs=costs), "age,sick")


def test_adjusting_wins_unless_the_confounders_are_hidden():
    roster, settings = ["doubly-robust", "association"], {"hidden": [0, 2]}
    results = run(scenario_of(made_up()), roster, settings=settings, trials=30, jobs=0)
    seen, unseen = (results.ranking(results.select("trial", hidden=h)) for h in (0, 2))
    assert seen["doubly-robust"].accuracy.value > 0.95
    assert seen["association"].accuracy.value < 0.75
    assert unseen["doubly-robust"].accuracy.value < 0.75


def test_samples_keep_the_baseline_and_costs_keep_their_arm():
    frame = made_up()
    scenario, means = scenario_of(frame, **{"arm=c": 0.5}), frame.groupby("arm").y.mean()
    plays = [replay(scenario, "random", trial=trial) for trial in range(12)]
    assert plays[0].data.names == ("age", "sick", "arm", "y")
    for name in ("age", "sick"):
        pooled = np.concatenate([play.data.column(name) for play in plays])
        assert pooled.mean() == pytest.approx(frame[name].mean(), abs=0.025 * frame[name].std())
        assert pooled.std() == pytest.approx(frame[name].std(), rel=0.02)
    truths = np.array([play.truth for play in plays])
    np.testing.assert_allclose(truths[:, 2], means["c"] - 0.5)
    np.testing.assert_allclose(np.unique(truths[:, 0]), means[["a", "b"]])
    real = frame.set_index("y").arm
    for play in plays:
        y, labels = play.data.column("y"), play.data.column("arm").astype(int)
        assert len(set(y)) == len(y)
        np.testing.assert_allclose(means[real[y]], (play.truth + np.array([0, 0, 0.5]))[labels])


def test_gaps_are_stated_and_survive_noise_and_experiments():
    frame = made_up(3000, effects=(0, 1, 1))
    frame.loc[:9, "arm"], frame.loc[10:29, "y"], frame.loc[::7, "sick"] = None, np.nan, np.nan
    scenario = scenario_of(frame)
    for words in ("an arm are left out: 10.", "an outcome are left out: 20,", "cannot tell"):
        assert words in " ".join(scenario.notes)
    settings = {"noise": 0.1, "missing": [0, 0.1], "budget": 300}
    results = run(scenario, ["even-split", "doubly-robust"], settings=settings, trials=5, jobs=0)
    assert not results.failures
    assert results.leaderboard["even-split"].regret.value < 0.2


def test_the_stated_supply_can_be_drawn():
    scenario = scenario_of(made_up(2000))
    with pytest.raises(InputError, match=r"can supply samples=\d+") as refusal:
        replay(scenario, "random", settings={"samples": 2000})
    most = int(str(refusal.value).split("=")[1].split()[0])
    assert replay(scenario, "random", settings={"samples": most}).data.samples == most


def test_commands_repeat_and_resume(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    made_up(2000).to_csv("t.csv.gz", index=False)
    table, few = ("--scenario", "t.csv.gz", *OPTIONS), ("--trials", 4, "--jobs", 0)
    saved = ("--strategy", "doubly-robust", *few, "--out", "saved")
    first = cli("run", *table, *saved, "--format", "json").json
    again = cli(*shlex.split(first["command"])[1:], "--jobs", 0, "--format", "json").json
    assert again["cells"][0]["regret"] == first["cells"][0]["regret"]
    assert cli("run", "--scenario", "simpson", *saved, "--resume").status == 0
    assert "(SE " in cli("show", "t.csv.gz", *OPTIONS).stdout
    assert cli("replay", *table, "--strategy", "association").status == 0
    assert cli("explain", "association", *table, *few).status == 0
    assert cli("export", *table, "--trials", 2, "--out", "exported").status == 0
    assert "y is in the goal" in cli("run", *table, "--before", "y").stderr
    made_up(2001).to_csv("t.csv.gz", index=False)
    assert "has changed" in cli("run", *table, *saved, "--resume").stderr
