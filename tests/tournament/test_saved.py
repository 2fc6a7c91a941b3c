import errno
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from filelock import FileLock

from causaltourney import Decision, Declined, InputError, Progress, load_run, run, strategy
from oracles import numbers

SETTINGS = {"samples": [10, 50]}
MINE = """
from causaltourney import strategy
WEIGHT = {weight}
def lean():
    return [WEIGHT, 1]
@strategy
def mine(problem):
    return lean()
"""


@strategy
def chatty(problem):
    if problem.data.samples == 10:
        raise Declined("too few rows")
    if (luck := problem.rng.random()) < 0.01:
        raise ValueError("unlucky")
    return Decision([luck, 0.5], diagnostics={"luck": luck, "mood": "=glad", "pair": [luck, 1]})


def play(strategies, out=None, trials=1200, **options):
    options = {"settings": SETTINGS, "jobs": 0} | options
    return run("confounder", strategies, trials=trials, out=out, **options)


def test_a_run_extended_in_steps_equals_one_run(tmp_path):
    whole = play([chatty, "bayesian"], keep_trials=True)
    play([chatty], tmp_path, trials=150, settings={"samples": 10})
    play(["bayesian"], tmp_path, trials=700, resume=True)
    resumed = play([chatty, "bayesian"], tmp_path, resume=True)
    loaded = load_run(tmp_path, keep_trials=True)
    assert whole.failures
    assert numbers(resumed.to_dict()) == numbers(loaded.to_dict()) == numbers(whole.to_dict())
    for label in ("chatty", "bayesian"):
        saved = loaded.trials(1, label)
        for name, column in whole.trials(1, label).items():
            np.testing.assert_equal(list(saved[name]), list(column))


def test_only_what_is_missing_is_played_after_a_replay_of_the_first_block(tmp_path):
    (log := tmp_path / "calls").touch()

    @strategy(batched=True)
    def counting(problem):
        log.write_text(f"{log.read_text()} {problem.trials}")
        return np.zeros((problem.trials, 2))

    options = {"settings": {"samples": 10}, "resume": True, "out": tmp_path / "run"}
    play(counting, trials=2300, **options)
    log.write_text("")
    play([counting, "random"], trials=3050, **options)
    assert log.read_text() == " 1000 1 700 50"
    fewer = play(counting, trials=20, **options)
    assert [(row.strategy, row.trials) for row in fewer.cells] == [("counting", 20), ("random", 20)]


def test_pandas_reads_the_folder(tmp_path):
    results = play(["bayesian", chatty], tmp_path)
    trials = pd.read_parquet(tmp_path / "trials").merge(pd.read_parquet(tmp_path / "cells.parquet"))
    regret = trials.query("strategy == 'bayesian' and samples == 50")["regret"]
    assert (len(regret), regret.mean()) == pytest.approx(
        (1200, results.cells[2].standing.regret.value)
    )
    assert {"graph", "mood", "cause_correlation"} < set(
        pd.read_parquet(tmp_path / "diagnostics")["name"]
    )


def test_kill_9_then_resume(tmp_path, cli):
    command = ["run", "--scenario", "confounder", "--strategy", "bayesian", "--trials", "150000"]
    with subprocess.Popen(
        [sys.executable, "-m", "causaltourney", *command, "--out", tmp_path]
    ) as process:
        while len(list(tmp_path.glob("trials/*"))) < 3:
            assert process.poll() is None
            time.sleep(0.01)
        process.kill()
    assert "unfinished" in cli("report", tmp_path).stdout
    command += ["--format", "json", "--jobs", "0"]
    assert numbers(cli(*command, "--out", tmp_path, "--resume").json) == numbers(cli(*command).json)


@pytest.mark.parametrize("write", [0, 3, 4])
def test_a_full_disk_then_resume(tmp_path, monkeypatch, write):
    writes = iter(range(100))

    def fsync(descriptor):
        if next(writes) >= write:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        with pytest.raises(InputError, match=r"No space left.*--resume"):
            play("bayesian", tmp_path)
    resumed = play("bayesian", tmp_path, resume=True)
    assert numbers(resumed.to_dict()) == numbers(play("bayesian").to_dict())


def test_ctrl_c_then_resume(tmp_path):
    def interrupt(done, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        play("bayesian", tmp_path, progress=Progress(interrupt))
    resumed = play("bayesian", tmp_path, resume=True)
    assert numbers(resumed.to_dict()) == numbers(play("bayesian").to_dict())


def test_a_changed_strategy_is_refused_but_a_new_neighbour_is_not(tmp_path):
    file, out = tmp_path / "mine.py", tmp_path / "run"
    file.write_text(MINE.format(weight=0))
    play([file, "random"], out, trials=5)
    file.write_text(
        "# a comment\n" + MINE.format(weight=0) + "@strategy\ndef more(p): return [1, 0]"
    )
    assert len(play([file, "random"], out, trials=5, resume=True).leaderboard.standings) == 3
    file.write_text(MINE.format(weight=2))
    with pytest.raises(InputError, match="strategy mine has changed"):
        play([file, "random"], out, trials=9, resume=True)
    file.unlink()
    assert load_run(out).leaderboard["mine"].failures == 0


def test_a_changed_scenario_is_refused(tmp_path):
    from oracles import example_network

    file = example_network("asia", tmp_path)
    options = {"out": tmp_path / "run", "resume": True, "trials": 2, "jobs": 0}
    run(file, "random", target="dysp=yes", **options)
    with pytest.raises(InputError, match="scenario asia has changed"):
        run(file, "random", target="dysp=no", **options)


def test_folders_that_are_refused(tmp_path):
    (tmp_path / "thesis.tex").write_text("years of work")
    with pytest.raises(InputError, match="holds other files"):
        play("random", tmp_path, resume=True)
    assert os.listdir(tmp_path) == ["thesis.tex"]
    play("random", out := tmp_path / "run", trials=5)
    with pytest.raises(InputError, match="add --resume"):
        play("random", out)
    with pytest.raises(InputError, match="--seed 0"):
        play("random", out, resume=True, seed=1)
    with FileLock(out / ".lock"), pytest.raises(InputError, match="another run"):
        play("random", out, resume=True)


def test_damage_is_named(tmp_path):
    play("random", tmp_path, trials=5)
    next(tmp_path.glob("trials/*")).write_bytes(b"PAR1")
    with pytest.raises(InputError, match=r"block000000\.parquet .* damaged"):
        load_run(tmp_path)
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    (tmp_path / "manifest.json").write_text(json.dumps(manifest | {"format": 99}))
    with pytest.raises(InputError, match="format 99"):
        load_run(tmp_path)


@pytest.mark.parametrize("sample", ["format-1", "format-2"])
def test_a_run_saved_in_any_format_opens_whole(sample):
    results = load_run(Path(__file__).with_name(sample), keep_trials=True)
    regrets = {one.strategy: one.regret.value for one in results.ranking([1]).standings}
    assert regrets == pytest.approx({"bayesian": 0.02655671117587631, "moody": 0.11811380018494466})
    assert results.cells[0].declined == "too few rows"
    assert [(one.count, one.trial) for one in results.failures] == [(2, 5)]
    assert results.trials(1, "moody")["mood"][0] == "glad"
    assert results.trials(1, "moody")["pair"][0] == pytest.approx([0.56585464, 1])
    assert results.trials(1, "bayesian")["graph"][0][0].tolist() == [0, 1, 1, 0]
    assert results.description.scenario("confounder").actions == ("C1=1", "C2=1")


def test_format_1_has_no_accuracy_for_a_guess_until_a_resume_fills_it_in(tmp_path):
    shutil.copytree(Path(__file__).with_name("format-1"), out := tmp_path / "run")
    old, new = load_run(out), load_run(Path(__file__).with_name("format-2"))
    assert old.leaderboard["moody"].score == new.leaderboard["moody"].score
    assert np.isnan(old.leaderboard["moody"].accuracy.value)
    assert "accuracy was not saved" in str(old)
    assert "nan" not in str(old)
    resumed = play("bayesian", out, trials=12, resume=True)
    assert resumed.leaderboard["moody"].accuracy == new.leaderboard["moody"].accuracy
    assert resumed.notes == ()
    longer = play("bayesian", out, trials=40, resume=True).leaderboard
    assert longer["bayesian"].regret == play("bayesian", trials=40).leaderboard["bayesian"].regret
    assert longer.unranked == {"moody": "has not played all of these trials"}
