"""A resume never mixes old and new, and loses as little as it can."""

import json
import os
import time

import numpy as np
import pytest

from causaltourney import (
    Declined,
    InputError,
    Progress,
    find_strategy,
    load_run,
    run,
    scenario,
    strategy,
)
from causaltourney.tournament import playing, warm_up
from causaltourney_scenarios.confounder import confounder
from oracles import numbers

FINDER = find_strategy("intervention-finder")
HEAD = "from pathlib import Path\nfrom causaltourney import find_strategy, strategy\n"
RULE = "@strategy\ndef mine(problem):\n    return {} * find_strategy('delta-p')(problem)\n"
HIDING_PLACES = {
    "a helper package": (
        "from helpers.sign import sign\n" + RULE.format("sign()"),
        {"helpers/__init__.py": "", "helpers/sign.py": "def sign(): return +1"},
    ),
    "a helper's helper": (
        "import helper\n" + RULE.format("helper.sign()"),
        {"helper.py": "import config\ndef sign(): return config.S", "config.py": "S = +1"},
    ),
    "a base class": (
        "class Base:\n    def sign(self): return +1\nclass Model(Base): pass\n"
        + RULE.format("Model().sign()"),
        {},
    ),
    "a property": (
        "class Model:\n    @property\n    def sign(self): return +1\n"
        + RULE.format("Model().sign"),
        {},
    ),
    "a private attribute": ("class Model:\n    _SIGN = +1\n" + RULE.format("Model._SIGN"), {}),
    "a data file": (RULE.format("int(Path('sign.txt').read_text())"), {"sign.txt": "+1"}),
}


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*.*") if path.name != ".lock"}


@pytest.mark.parametrize("place", HIDING_PLACES)
def test_an_edit_anywhere_is_refused(place, tmp_path, program):
    source, others = HIDING_PLACES[place]
    texts = {"s.py": HEAD + source, **others}

    def resume(sign, trials):
        for name, text in texts.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text.replace("+1", sign))
        words = ["--scenario", "confounder", "--strategy", "s.py:mine", "--out", "o", "--resume"]
        options = {"cwd": tmp_path, "env": os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}}
        return program("run", *words, "--trials", trials, "--jobs", 0, **options)

    assert resume("+1", 20).status == 0
    saved, refused = files(tmp_path / "o"), resume("-1", 40)
    assert (refused.status, files(tmp_path / "o")) == (2, saved)
    assert "strategy mine has changed" in refused.stderr


@pytest.fixture
def knob(tmp_path):
    """A number that no inspection of code can see."""
    (file := tmp_path / "knob").write_text("0")
    return file


def resume(tmp_path, source, roster, **options):
    options = {"trials": 30, "jobs": 0} | options
    return run(source, roster, out=tmp_path / "run", resume=True, **options)


@pytest.mark.parametrize(
    ("turned", "cause"),
    [
        (lambda scores: scores * 1.01, "trial 0 now comes out otherwise"),
        (lambda scores: 1 / 0, "trial 0 now fails .ZeroDivisionError"),
        (lambda scores: find_strategy("thompson")(scores), "it now declines"),
    ],
)
@pytest.mark.parametrize("addition", [{"settings": {"samples": 7}}, {"source": "chains"}])
def test_a_strategy_is_replayed_even_where_only_new_cells_are_named(
    tmp_path, knob, turned, cause, addition
):
    def mine(problem):
        if knob.read_text() == "0":
            return FINDER(problem)
        return turned(problem if "declines" in cause else FINDER(problem))

    resume(tmp_path, "confounder", mine)
    knob.write_text("1")
    with pytest.raises(InputError, match=f"strategy mine has changed.*in confounder, {cause}"):
        resume(tmp_path, **{"source": "confounder", "roster": mine} | addition)
    knob.write_text("0")
    assert not resume(tmp_path, **{"source": "confounder", "roster": mine} | addition).failures


def test_a_change_that_shows_only_in_a_scenario_not_named_again_is_refused(tmp_path, knob):
    def mine(problem):
        return find_strategy("association" if knob.read_text() == "0" else FINDER)(problem)

    resume(tmp_path, ["confounder", "chains"], mine)
    knob.write_text("1")
    with pytest.raises(InputError, match=r"strategy mine has changed.*in chains"):
        resume(tmp_path, ["confounder", "reverse-cause"], mine)


def test_a_saved_run_never_causes_a_file_to_be_run(tmp_path):
    (file := tmp_path / "world.py").write_text(
        "from causaltourney import scenario\nfrom causaltourney_scenarios.chains import chains\n"
        "@scenario\ndef world(draw): return chains.function(draw)"
    )
    resume(tmp_path, file, "correlation")
    file.write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(InputError, match="name world too"):
        resume(tmp_path, "confounder", "correlation")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("change", ["worlds", "knowledge", "order of actions"])
def test_a_scenario_is_replayed_even_for_a_new_strategy(tmp_path, knob, change):
    from dataclasses import replace

    @scenario
    def world(draw):
        turned = knob.read_text() == "1"
        worlds = confounder.function(draw, base_rates=turned and change == "worlds")
        if turned and change == "knowledge":
            return replace(worlds, knowledge="none")
        return replace(worlds, actions=worlds.actions[:: -1 if turned else 1])

    resume(tmp_path, world, "random")
    knob.write_text("1")
    with pytest.raises(InputError, match="scenario world has changed since: its saved worlds"):
        resume(tmp_path, world, "correlation")


def test_an_upgrade_whose_numbers_agree_resumes(tmp_path):
    resume(tmp_path, "confounder", "bayesian")
    manifest = json.loads((file := tmp_path / "run" / "manifest.json").read_text())
    manifest["versions"] |= {"causaltourney": "0.0.9", "numpy": "1.26.0"}
    manifest["strategy_fingerprints"]["bayesian"] = "other python=3.11 causaltourney=0.0.9"
    file.write_text(json.dumps(manifest))
    whole = run("confounder", "bayesian", trials=60, jobs=0)
    resumed = resume(tmp_path, "confounder", "bayesian", trials=60)
    assert numbers(resumed.to_dict()) == numbers(whole.to_dict())


def test_trials_lost_to_a_killed_worker_are_played_again(tmp_path, knob):
    def fragile(problem):
        if knob.read_text() == "0" and problem.rng.random() < 0.1:
            os._exit(1)
        return FINDER(problem)

    assert resume(tmp_path, "confounder", fragile, trials=1100, jobs=1).failures[0].count > 1000
    knob.write_text("1")
    whole = run("confounder", fragile, trials=1100, jobs=0)
    resume(tmp_path, "confounder", fragile, trials=200)  # Leaves trials given up, but no crash.
    resumed = resume(tmp_path, "confounder", fragile, trials=1100)
    assert numbers(resumed.to_dict()) == numbers(whole.to_dict())


def test_a_timeout_is_retried_only_once_it_is_raised(tmp_path):
    (log := tmp_path / "log").write_text("")

    def slow_once(problem):
        if problem.seeds[0] % 5 == 0:
            log.write_text(log.read_text() + ".")
            time.sleep(1.2)
        return [0, 1]

    def play(timeout):
        return resume(tmp_path, "confounder", slow_once, trials=9, jobs=1, timeout=timeout)

    first, calls = play(0.6), log.read_text()
    assert "0.6 s (--timeout)" in first.failures[0].message
    assert (play(0.6).failures, log.read_text()) == (first.failures, calls)
    assert play(30).failures == []


def napping(kind, nap=0.004):
    def rule(problem):
        time.sleep(nap * problem.trials)
        if kind == "declining" and problem.seeds[0] % 64 == 0:
            raise Declined("had enough")
        if kind == "per trial" and problem.seeds[0] % 10 == 0:
            raise ValueError("unlucky")
        scores = FINDER(problem)
        return scores + problem.rng.random(scores.shape) if kind == "drawing" else scores

    batched = kind in ("batched", "drawing")
    return strategy(name="napping", batched=batched, pieces=20 if kind == "drawing" else 1)(rule)


@pytest.fixture
def impatient(monkeypatch):
    """Seconds count as minutes."""
    monkeypatch.setattr(playing, "_PATIENCE_SECONDS", 0.05)
    monkeypatch.setattr(warm_up, "_LONG_CALL_SECONDS", 0.3)
    monkeypatch.setattr(warm_up, "_SHORT_CALL_SECONDS", 0.05)


@pytest.mark.parametrize("kind", ["per trial", "batched", "drawing"])
def test_a_slow_strategy_is_saved_within_a_block(tmp_path, impatient, monkeypatch, kind):
    from causaltourney.tournament.saved import saving

    def interrupt(done, total):
        if done > 30:
            raise KeyboardInterrupt

    monkeypatch.setattr(saving, "_WRITING_SHARE", 1)
    roster = [napping(kind, 0.01), "random"]
    with pytest.raises(KeyboardInterrupt):
        resume(tmp_path, "confounder", roster, trials=120, progress=Progress(interrupt))
    assert [30 < row.trials < 120 for row in load_run(tmp_path / "run").cells] == [True, True]
    resumed = resume(tmp_path, "confounder", roster, trials=120, keep_trials=True)
    monkeypatch.undo()
    whole = run("confounder", [napping(kind, 0), "random"], trials=120, jobs=0, keep_trials=True)
    np.testing.assert_equal(resumed.trials(0, "napping"), whole.trials(0, "napping"))
    assert numbers(resumed.to_dict()) == numbers(whole.to_dict())


def test_a_slow_strategy_may_decline_in_a_later_part(tmp_path, impatient):
    slow = resume(tmp_path, "confounder", [napping("declining"), "random"], trials=1100)
    quick = run("confounder", [napping("declining", 0), "random"], trials=1100, jobs=0)
    assert slow.cells[0].declined == "had enough"
    assert numbers(slow.to_dict()) == numbers(quick.to_dict())


def test_one_slow_block_is_shared_by_the_workers():
    from causaltourney import Decision

    def slow(problem):
        time.sleep(0.1)
        return Decision([0, 1], diagnostics={"process": os.getpid()})

    results = run("confounder", slow, trials=90, jobs=2, keep_trials=True)
    assert len(set(results.trials(0, "slow")["process"])) == 2
