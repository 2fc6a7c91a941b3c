"""What a long run tells, and how slow, wide and cold runs are divided."""

import os
import time

import numpy as np
import psutil
import pytest

from causaltourney import Decision, Progress, find_strategy, run, strategy
from causaltourney.tournament import blocks, cores, interim, playing
from causaltourney.tournament.execution import Execution
from causaltourney.tournament.interim import Interim
from causaltourney.tournament.outcomes import Baselines, Outcome, Played
from causaltourney.tournament.plan import plan_run
from causaltourney.tournament.processes import early_start
from causaltourney.tournament.referee import Referee
from oracles import numbers

FINDER = find_strategy("intervention-finder")


def block(trials, **regrets):
    """A guess has the regret 1, and each strategy takes 2 seconds a trial."""
    outcomes = {label: Outcome.blank(trials) for label in regrets}
    for label, outcome in outcomes.items():
        outcome.regret[:], outcome.seconds = regrets[label], 2.0 * trials
    return Played(0, Baselines(*np.ones((3, trials))), {}, outcomes)


def test_the_time_left_follows_the_cost_and_then_the_pace():
    told, clock = [], iter([0, 20, 30, 120])
    follower = Interim(1000, 2, told.append, clock.__next__)
    follower.note("s", block(10, a=0.5, b=0.1), 10, whole=False)
    follower.note("s", block(20, a=0.5, b=0.1), 20, whole=True)
    follower.note("s", block(20, a=0.1, b=0.7), 110, whole=False)
    assert told == [
        "After 10 of 1,000 trials, the best scores are b 90, a 50. "
        "At this pace the run needs about 33 minutes more.",
        "After 110 of 1,000 trials, the best scores are a 70, b 60. "
        "At this pace the run needs about 15 minutes more.",
    ]


@pytest.mark.parametrize(("age", "total"), [(5, 1000), (60, 12)])
def test_a_young_or_nearly_finished_run_tells_nothing(age, total):
    follower = Interim(total, 1, pytest.fail, iter([0, age]).__next__)
    follower.note("s", block(10, a=0.5), 10, whole=True)


@pytest.fixture
def talkative(monkeypatch):
    monkeypatch.setattr(interim, "_FIRST_SECONDS", 0)
    monkeypatch.setattr(interim, "_SPACING", 0)


def test_the_last_interim_scores_are_the_leaderboards(talkative):
    told, roster = [], ["bayesian", "correlation", "thompson"]
    request = {"trials": 1500, "jobs": 0, "progress": Progress(interim=told.append)}
    board = run(["confounder", "noisy-data"], roster, **request).leaderboard
    scores = ", ".join(f"{one.strategy} {round(one.score.value)}" for one in board.standings)
    assert f"the best scores are {scores}." in told[-1]


def test_the_command_tells_on_stderr_and_keeps_stdout_for_results(talkative, cli):
    done = cli("run", "--scenario=confounder", "--strategy=delta-p", "--jobs=0", "--format=json")
    assert "After 1,000 of 5,000 trials" in done.stderr
    assert done.json["leaderboard"]


@pytest.mark.parametrize("saved", [False, True])
def test_those_behind_slow_strategies_play_apart_with_the_same_numbers(
    monkeypatch, talkative, tmp_path, saved
):
    def roster(nap):
        def rule(problem):
            time.sleep(nap)
            return FINDER(problem)

        return [strategy(name="napping")(rule), "bayesian", "random"]

    whole, told = run("confounder", roster(0), trials=6, jobs=0), []
    monkeypatch.setattr(playing, "_PATIENCE_SECONDS", 0.002)
    request = {"progress": Progress(interim=told.append), "out": tmp_path / "r" if saved else None}
    divided = run("confounder", roster(0.02), trials=6, jobs=0, **request)
    assert told[0].startswith("After 1 of 6 trials of the first strategy, ")
    assert numbers(divided.to_dict()) == numbers(whole.to_dict())


@pytest.mark.parametrize("trials", [9, 20])
def test_a_wide_world_gets_no_spare_call_and_starts_with_one_trial(trials):
    lengths = []

    @strategy(batched=True)
    def counting(problem):
        lengths.append(problem.trials)
        return np.zeros((problem.trials, len(problem.actions)))

    run("random-dag", counting, settings={"size": 201, "samples": 5}, trials=trials, jobs=0)
    assert lengths[0] == 1
    assert sum(lengths) == trials
    assert len(lengths) < trials


def test_a_strategy_that_draws_is_not_divided_in_a_wide_world():
    lengths = []

    @strategy(batched=True)
    def drawing(problem):
        lengths.append(problem.trials)
        return problem.rng.random((problem.trials, len(problem.actions)))

    run("random-dag", drawing, settings={"size": 201, "samples": 5}, trials=20, jobs=0)
    assert lengths == [1, 20]


def test_a_strategy_that_forgets_keeps_its_batch_and_its_numbers(monkeypatch):
    monkeypatch.setattr(blocks, "_BATCH_BYTES", 2**16)
    calls, thompson = {True: [], False: []}, find_strategy("thompson")

    def regrets(forgets):
        def rule(problem):
            scores = thompson(problem)
            calls[forgets].append((problem.trials, problem.observed.samples))
            return scores

        one = strategy(name="thompson", batched=True, forgets=forgets)(rule)
        request = {"trials": 60, "jobs": 0, "keep_trials": True}
        results = run("confounder", one, settings={"samples": 10, "budget": 100}, **request)
        return results.trials(0, "thompson")["regret"]

    np.testing.assert_array_equal(regrets(True), regrets(False))
    assert calls[True][-1] == (60, 0)
    assert max(calls[False])[0] < 60
    assert {rows for _, rows in calls[False]} == {10}


@pytest.mark.parametrize("batched", [False, True])
def test_a_strategy_that_forgets_is_never_shown_empty_data(batched):
    def rule(problem, reads):
        problem.experiment(0)
        return problem.data.samples if reads else np.zeros(problem.spent.shape)

    def declined(reads):
        one = strategy(name="one", batched=batched, forgets=True)(lambda p: rule(p, reads))
        request = {"settings": {"budget": 5}, "trials": 3, "jobs": 0, "keep_trials": True}
        results = run("confounder", one, **request)
        assert not results.failures
        return results.blocks[0][0].outcomes["one"].declined

    assert declined(reads=False) is None
    assert "forgets=True" in declined(reads=True)


class Compiling:
    """In place of a supervisor. The first compiles for entrant 0 until the others have finished."""

    def __init__(self, tried):
        self.tried, self.compiling, self.paused = tried, None, False

    def play(self, jobs):
        self.compiling, deadline = 0, time.monotonic() + 30
        while len(self.tried) < 2 and time.monotonic() < deadline:
            time.sleep(0.005)
        self.compiling = None
        return [], 0.0

    def attempt(self, jobs):
        self.tried += [job.entrants for job in jobs]

    def close(self):
        pass


def test_a_spare_core_compiles_installed_strategies_from_the_end(monkeypatch):
    tried, names, said = [], [], []
    monkeypatch.setattr(cores, "Supervisor", lambda *_: Compiling(tried))
    monkeypatch.setattr(cores, "cpu_count", lambda: 2)
    plan = plan_run("confounder", ["pc", "bayesian", strategy(name="mine")(lambda p: [0, 1])])
    progress = Progress(say=said.append, compiling=names.append)
    pool = cores.Cores(Referee(plan.cells, plan.entrants), Execution(), progress)
    pool.capacity(0)
    task = pool.submit([next(plan.jobs())])
    while not task.done():
        pool.capacity(0)
        time.sleep(0.005)
    pool.capacity(0)
    pool.close()
    assert tried == [(1,), (0,)]
    assert names == [["pc"], []]
    assert len(said) == 1


@pytest.mark.parametrize("changed", [False, True])
def test_an_early_worker_plays_unless_the_environment_has_changed(monkeypatch, tmp_path, changed):
    (tmp_path / "late.py").write_text("import os\ndef process(): return os.getpid()\n")

    @strategy
    def telling(problem):
        facts = {"process": __import__("late").process(), "set": "LATE" in os.environ}
        return Decision(np.zeros(len(problem.actions)), diagnostics=facts)

    with early_start():
        started = {child.pid for child in psutil.Process().children()}
        monkeypatch.syspath_prepend(tmp_path)
        if changed:
            monkeypatch.setenv("LATE", "1")
        told = run("confounder", telling, trials=1, keep_trials=True).trials(0, "telling")
    assert (told["process"][0] in started, told["set"][0]) == (not changed, changed)


def test_an_early_worker_that_is_not_needed_ends():
    before = set(psutil.Process().children())
    with early_start():
        new = set(psutil.Process().children()) - before
        (worker,) = (child for child in new if "resource_tracker" not in " ".join(child.cmdline()))
    assert not worker.is_running()
