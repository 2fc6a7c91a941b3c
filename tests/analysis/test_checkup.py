import numpy as np
import pytest

from causaltourney import available, check, strategy


def rates(problem):
    target = problem.target
    tables = [
        problem.data.counts(a.variable, target.variable)[..., a.state, :] for a in problem.actions
    ]
    return np.stack([(t[..., target.state] + 1) / (t.sum(axis=-1) + 2) for t in tables], axis=-1)


def faulty_strategies():
    """Each with the one check that it must fail."""
    first = []

    def too_short(problem):
        return [1]

    def unseeded(problem):
        return np.random.random(len(problem.actions))

    def alphabetical(problem):
        return np.argsort(np.argsort([action.variable for action in problem.actions]))

    def leftmost(problem):
        return [-problem.data.axis(action.variable) for action in problem.actions]

    def noisy_first(problem):
        return problem.rng.random(len(problem.actions)) + 0.8 * (
            np.arange(len(problem.actions)) == 0
        )

    def remembering(problem):
        first.append(rates(problem).max())
        return -abs(rates(problem) - first[0])

    @strategy(batched=True)
    def pooling(problem):
        return -abs(rates(problem) - rates(problem).mean())

    def binary(problem):
        _, _ = problem.data.counts(problem.target.variable)
        return rates(problem)

    def dividing(problem):
        return rates(problem) * (1 / problem.data.samples)

    return {
        too_short: "result shape",
        unseeded: "repeatability",
        alphabetical: "names",
        leftmost: "order of variables",
        noisy_first: "order of actions",
        remembering: "no state",
        pooling: "no pooling",
        binary: "three states",
        dividing: "no rows",
    }


def test_each_fault_is_found_and_sound_strategies_pass():
    @strategy(batched=True)
    def sampling(problem):
        return problem.rng.beta(20 * rates(problem), 20 * (1 - rates(problem)))

    faulty = faulty_strategies()
    failures = check([*faulty, rates, sampling]).failures
    assert [failure.check for failure in failures] == list(faulty.values())
    assert all(failure.fix for failure in failures)


def test_every_built_in_strategy_passes():
    names = {one.name for one in available() if one.kind == "strategy"}
    # That library's GES takes a minute here, and its wrapper is that of its PC and FCI.
    assert check(sorted(names - {"causal-learn-ges"})).failures == []


def test_a_crash_is_a_finding(cli, tmp_path):
    (file := tmp_path / "mine.py").write_text(
        "import os, causaltourney\n@causaltourney.strategy\ndef mine(problem): os._exit(1)"
    )
    done = cli("check", file)
    assert done.status == 1
    assert "killed its process" in done.stdout


@pytest.mark.parametrize("trial", [0, 1003])
def test_replay_gives_the_runs_numbers(trial):
    from causaltourney import replay, run

    @strategy(batched=True)
    def dice(problem):
        return problem.rng.random((2, problem.trials, 2)).sum(axis=0)

    roster, settings = [dice, rates, "bayesian"], {"samples": 15}
    results = run("confounder", roster, settings=settings, trials=1500, keep_trials=True, jobs=0)
    again = replay("confounder", roster, trial=trial, settings=settings)
    for attempt in again.attempts:
        block = results.blocks[0][trial // 1000].outcomes[attempt.strategy]
        assert np.array_equal(attempt.scores, block.scores[trial % 1000])
        assert attempt.regret == block.regret[trial % 1000]


def test_pdb_stops_at_the_exception(program, tmp_path):
    (file := tmp_path / "mine.py").write_text(
        "import causaltourney\n@causaltourney.strategy\ndef mine(problem):\n secret = 6 * 7\n 1 / 0"
    )
    arguments = ["--scenario", "confounder", "--strategy", f"{file}:mine", "--pdb"]
    assert "(Pdb) 42" in program("replay", *arguments, input="p secret\nc\n").stderr
