import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from causaltourney import (
    Action,
    Declined,
    Network,
    Node,
    Setting,
    Table,
    Worlds,
    find_strategy,
    run,
    scenario,
    strategy,
)
from oracles import numbers

FINDER = find_strategy("intervention-finder")


def shaky(name):
    @strategy(batched=True, name=name)
    def rule(problem):
        return FINDER(problem) + 0.1 * problem.rng.random((problem.trials, len(problem.actions)))

    return rule


def test_intervals_cover_and_equals_are_seldom_ranked_apart():
    options = {"settings": {"samples": [100, 110, 120]}, "jobs": 0}
    truth = run("confounder", shaky("a"), trials=200_000, seed=10**6, **options).leaderboard["a"]
    covered, apart = [], []
    for seed in range(300):
        board = run(
            "confounder", [shaky("a"), shaky("b")], trials=200, seed=seed, **options
        ).leaderboard
        pairs = [
            (getattr(board["a"], k), getattr(truth, k)) for k in ("score", "accuracy", "regret")
        ]
        covered.append([ours.low <= true.value <= ours.high for ours, true in pairs])
        apart.append(board["a"].rank_low == board["a"].rank_high)
    assert np.mean(covered, axis=0) == pytest.approx([0.95] * 3, abs=0.035)
    assert np.mean(apart) <= 0.08


def test_the_paired_tests_are_students_pooled_by_world_and_corrected_by_holm():
    from statsmodels.stats.multitest import multipletests

    names, settings = ["intervention-finder", "correlation", "bayesian"], {"samples": [50, 80]}
    results = run("confounder", names, settings=settings, trials=400, keep_trials=True, jobs=0)
    board = results.leaderboard
    regrets = [
        np.mean([results.trials(cell, one.strategy)["regret"] for cell in (0, 1)], axis=0)
        for one in board.standings
    ]
    pairs = np.triu_indices(3, 1)
    raw = [stats.ttest_rel(regrets[a], regrets[b]).pvalue for a, b in zip(*pairs, strict=True)]
    assert board.p_value[pairs] == pytest.approx(multipletests(raw, method="holm")[1])


def test_the_score_is_relative_to_a_guess_and_not_clipped():
    def contrary(problem):
        return -FINDER(problem)

    board = run("confounder", [contrary, "random"], trials=300, jobs=0).leaderboard
    assert board["random"].score.value == 0
    expected = 100 * (1 - board["contrary"].regret.value / board["random"].regret.value)
    assert board["contrary"].score.value == pytest.approx(expected)
    assert expected < -50


def picky(least):
    @strategy(batched=True, name="picky")
    def rule(problem):
        if problem.data.samples < least:
            raise Declined("too few rows")
        return FINDER(problem)

    return rule


def test_a_declined_cell_counts_as_a_guess():
    roster, options = [picky(100), FINDER, "random"], {"settings": {"samples": [5, 6, 500]}}
    results = run("confounder", roster, jobs=0, **options)
    board, cells = (
        results.leaderboard,
        {(c.strategy, c.params["samples"]): c for c in results.cells},
    )
    assert [(s.strategy, s.rank, s.cells_played) for s in board.standings] == [
        (FINDER.name, 1, 3),
        ("picky", 2, 1),
        ("random", 3, 3),
    ]
    parts = [cells[key].standing for key in [("random", 5), ("random", 6), ("picky", 500)]]
    for measure in ("regret", "accuracy"):
        expected = np.mean([getattr(part, measure).value for part in parts])
        assert getattr(board["picky"], measure).value == pytest.approx(expected)
    declined = results.to_dict()["cells"][0]
    assert (declined["trials"], declined["regret"]) == (0, None)
    assert re.search(r"picky .* 1/3 .*Declined by picky: too few rows", str(results), re.DOTALL)


def test_a_strategy_that_declines_everything_ties_with_a_guess():
    board = run("random-dag", [picky(10**6), "random"], trials=20, jobs=0).leaderboard
    never, guess = board["picky"], board["random"]
    assert (never.rank, never.cells_played, never.seconds_per_decision) == (1, 0, None)
    assert (never.score, never.regret, never.accuracy) == (
        guess.score,
        guess.regret,
        guess.accuracy,
    )


def moody(problem):
    luck = problem.rng.random()
    if luck < 0.02:
        raise Declined("not in the mood")
    return [1 / (luck > 0.2)] * len(problem.actions)


POOL = ["random", "correlation", "bayesian", "backdoor", "do-calculus", "interactive-power"]
POOL += [picky(200), shaky("shaky"), moody]


@settings(max_examples=15, deadline=None, derandomize=True)
@given(
    st.permutations(POOL),
    st.integers(1, 3),
    st.lists(st.sampled_from(["antibiotics", "confounder", "chains"]), min_size=1, unique=True),
    st.integers(0, 1000),
)
def test_nobodys_numbers_depend_on_who_else_plays(order, few, scenarios, seed):
    def own(roster):
        data = numbers(run(scenarios, roster, trials=25, seed=seed, jobs=0).to_dict())
        boards = [data["leaderboard"], *(one["leaderboard"] for one in data["scenarios"].values())]
        rows = [(at, row) for at, board in enumerate([data["cells"], *boards]) for row in board]
        return {
            (at, row["strategy"], row.get("scenario"), str(row.get("params"))): {
                key: value for key, value in row.items() if not key.startswith("rank")
            }
            for at, row in rows
        }

    alone, together = own(order[:few]), own(order[::-1])
    assert alone == {key: together[key] for key in alone}


def test_a_rank_is_the_place_by_score_within_the_range_that_the_tests_allow():
    names = [*POOL[:6], "association", FINDER, "delta-p", "causal-power"]
    board = run(["confounder", "chains"], names, trials=150, jobs=0).leaderboard
    scores = np.array([one.score.value for one in board.standings])
    assert (np.diff(scores) <= 1e-9).all()
    for one, score, p_values in zip(board.standings, scores, board.p_value, strict=True):
        better, worse = scores > score + 1e-9, scores < score - 1e-9
        assert one.rank == 1 + better.sum()
        assert one.rank_low == 1 + (better & (p_values < 0.05)).sum()
        assert one.rank_high == (~(worse & (p_values < 0.05))).sum()
    assert any(one.rank_low < one.rank < one.rank_high for one in board.standings)


@pytest.mark.parametrize("trials", [20, 100])
@pytest.mark.parametrize("source", ["confounder", "independent-causes"])
def test_short_runs_cover_the_regret_and_the_score(source, trials):
    """One long run gives the true means, and is cut into a thousand short ones."""
    from causaltourney.tournament.outcomes import Baselines, Outcome, Played
    from causaltourney.tournament.results import Results
    from causaltourney.tournament.tallies import Tallies

    options = {"settings": {"samples": 1000}, "jobs": 0}
    options["settings"] |= {"causes": 2} if source != "confounder" else {}
    long = run(source, [FINDER, "bayesian"], trials=1000 * trials, keep_trials=True, **options)
    description = run(source, [FINDER, "bayesian"], trials=trials, **options).description
    covered = []
    for block in long.blocks[0]:
        for at in (slice(start, start + trials) for start in range(0, 1000, trials)):
            outcomes = {label: Outcome.blank(trials) for label in block.outcomes}
            for label, outcome in outcomes.items():
                outcome.regret[:] = block.outcomes[label].regret[at]
            tallies = Tallies(description)
            tallies.add(
                0, Played(0, Baselines(*(one[at] for one in block.baselines)), {}, outcomes)
            )
            pairs = [
                (getattr(one, measure), getattr(long.leaderboard[one.strategy], measure).value)
                for one in map(Results(description, tallies).leaderboard.__getitem__, outcomes)
                for measure in ("regret", "score")
            ]
            covered.append([estimate.low <= truth <= estimate.high for estimate, truth in pairs])
    assert np.mean(covered, axis=0).min() >= 0.93


def test_the_interval_of_a_rare_mistake_is_about_the_exact_one_for_a_count():
    from causaltourney.tournament.statistics import Moments

    for mistakes in (0, 1, 4, 30):
        regrets = 0.5 * (np.arange(1000) < mistakes)
        found = Moments.over_cells(regrets[None, None], np.ones((1, 1000)), [0]).positive(
            0, 0.5, 0.5
        )
        exact = stats.binomtest(mistakes, 1000).proportion_ci()
        assert (found.low, found.high) == pytest.approx((exact.low / 2, exact.high / 2), rel=0.02)


@pytest.mark.parametrize("trials", [2, 5, 20])
def test_no_printed_interval_is_impossible(trials, cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    words = ["--scenario", "confounder", "--trials", trials, "--jobs", 0]
    printed = cli("run", *words, *(w for name in POOL[:4] for w in ("--strategy", name))).stdout
    intervals = np.array(re.findall(r"\[(\S+), (\S+)\]", printed), float).reshape(4, 3, 2)
    assert "±" not in printed
    # With two actions, the worst has twice a guess's regret.
    assert (intervals[..., 0] >= [-100, 0, 0]).all()
    assert (intervals[..., 1] <= [100, 100, 1]).all()


def test_a_cell_of_equally_good_actions_says_so():
    @scenario
    def idle(draw):
        network = Network(Node(name, Table.binary(0.5)) for name in "ABE")
        return Worlds(network, Setting("E"), [Action.do("A"), Action.do("B")])

    results = run([idle, "confounder"], ["random", FINDER], trials=50, jobs=0)
    alone = results.ranking(results.select("idle"))
    assert [(one.rank, one.score) for one in alone.standings] == [(1, None)] * 2
    assert "All actions are equally good" in str(results)
    assert results.leaderboard[FINDER.name].score.value > 50


def test_one_trial_has_no_interval_and_no_winner(cli):
    names = ["--strategy", "random", "--strategy", "correlation"]
    done = cli(
        "run", "--scenario", "confounder", *names, "--trials", 1, "--jobs", 0, "--format", "json"
    )
    rows = [(r["rank_low"], r["rank_high"], r["regret_high"]) for r in done.json["leaderboard"]]
    assert rows == [(1, 2, None)] * 2


def test_an_entrant_that_ignores_what_its_rivals_use_is_marked():
    def marked(roster, knowledge):
        results = run("chains", roster, settings={"knowledge": knowledge}, trials=5, jobs=0)
        assert ("†" in str(results)) == bool(results.leaderboard.uninformed)
        return results.leaderboard.uninformed

    assert marked(["association", "intervention-finder"], "roles") == ["association"]
    assert marked(["association", "intervention-finder"], "none") == []
    assert marked(["association", "random"], "roles") == []
