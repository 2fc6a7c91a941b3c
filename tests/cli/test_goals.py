"""One goal, recording and change through files and through every command."""

import csv
import re
import shlex

import numpy as np
import pytest

from causaltourney import (
    Draw,
    Goal,
    InputError,
    find_strategy,
    load_run,
    read_export,
    read_scenario,
    replay,
    run,
    strategy,
    write_bif,
    write_scenario,
)
from oracles import numbers

CLINIC = """
format = 1
minimize = "Pain"
actions = ["Pill=1", "Rest=1", { label = "both", set = ["Pill=1", "Rest=1"], offered = "extra" }]
trials = 40
[parameters]
extra = false
price = 1.5
[costs]
"Pill=1" = "price"
both = 3
[variables]
Pill.p = 0.5
Rest.p = 0.5
Shy = { hidden = true, parents = ["Pain"], p = [0, 0.1, 0.5] }
[variables.Pain]
states = [0, 2, 10]
parents = ["Pill", "Rest"]
table = [[0, 0, 1], [0, 0.5, 0.5], [0.25, 0.25, 0.5], [0.5, 0.5, 0]]
"""
LOSSY = """
[recording]
missing_if = { Pain = "Shy=1" }
selection = "Pain!=0"
[change]
start = 0.25
end = 0.5
before.Pain = { table = "dirichlet(1)" }
"""
# Pill: (5.5 + 1) / 2 = 3.25, and 1.5 to pay. Rest: (6 + 1) / 2 = 3.5.
TRUTH = {"Rest=1": 3.5, "Pill=1": 4.75}
GOAL = ["--minimize", "Pain", "--cost", "Pill=1:1.5", "--lever", "Pill=1", "--lever", "Rest=1"]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "clinic.toml").write_text(CLINIC)
    (tmp_path / "lossy.toml").write_text(CLINIC + LOSSY)
    write_bif(drawn("clinic.toml").network, "clinic.bif")


def drawn(file, **settings):
    scenario = read_scenario(file)
    defaults = {name: one.default for name, one in scenario.parameters.items()}
    return scenario.function(Draw(np.random.default_rng(0), 1), **defaults | settings)


@pytest.mark.parametrize("source", [["clinic.bif", *GOAL], ["clinic.toml"], ["lossy.toml"]])
def test_every_command_reports_in_the_users_sign_net_of_costs(cli, source):
    done = cli("effects", *source, "--format", "json").json
    assert list(done["do"].items()) == list(TRUTH.items())
    assert done["baseline"] == 5.625
    scenario = ["--scenario", *source]
    assert (
        cli("replay", *scenario, "--strategy", "random", "--format", "json").json["truth"] == TRUTH
    )
    why = cli("explain", "random", *scenario, "--trials", 20, "--jobs", 0, "--format", "json").json
    assert why["regret"] == 0.625
    assert {one["action"]: one["do"] for one in why["worst"][0]["levers"]} == TRUTH
    assert why["stages"][0]["mistakes"]["costly"] == {"share": 0.5, "regret": 0.625}
    assert cli("export", *scenario, "--trials", 2, "--out", "cell").status == 0
    with open("cell/truth/truth.csv") as truth, open("cell/actions.csv") as actions:
        assert [row["value"] for row in csv.DictReader(truth)] == ["4.75", "3.5"] * 2
        assert [row["cost"] for row in csv.DictReader(actions)] == ["1.5", "0.0"]


def test_a_run_repeats_by_its_own_command_and_resumes(cli):
    roster = ["--strategy", "intervention-finder", "--strategy", "bayesian", "--jobs", 0]
    words = ["run", "--scenario", "clinic.bif", *GOAL, *roster, "--set", "missing=0.1"]
    first = cli(*words, "--format", "json").json
    assert [row["score"] for row in first["leaderboard"]] == [100, 100]
    again = cli(*shlex.split(first["command"])[1:], "--jobs", 0, "--format", "json").json
    assert numbers(again) == numbers(first)
    cli(*words, "--trials", 30, "--out", "saved")
    assert numbers(cli(*words, "--out", "saved", "--resume", "--format", "json").json) == numbers(
        first
    )
    assert "The goal is to lower mean Pain plus costs." in str(load_run("saved"))
    dearer = cli(*words, "--cost", "Rest:1", "--out", "saved", "--resume")
    assert "has changed" in dearer.stderr


def test_a_plugin_that_knows_only_targets_is_declined_and_never_wrong():
    @strategy
    def rates(problem):
        target = problem.target
        tables = [
            problem.data.counts(a.variable, target.variable)[a.state] for a in problem.actions
        ]
        return [table[target.state] / table.sum() for table in tables]

    def row(goal):
        levers = ["Pill=1", "Rest=1"]
        return run("clinic.bif", rates, target=goal, levers=levers, trials=5, jobs=0).cells[0]

    assert row(Goal("Pain<1")).standing.accuracy.value == 1
    for goal in (Goal("Pain<3"), Goal(minimize="Pain"), Goal("Pain=0", costs={"Pill": 0.5})):
        assert "the goal is to" in row(goal).declined


def test_a_written_file_holds_the_goal_the_recording_and_the_change():
    one = drawn("lossy.toml", extra=True)
    parts = {"recording": one.recording, "change": one.change, "name": "lossy"}
    write_scenario("copy.toml", one.network, one.target, one.actions, **parts)
    two = drawn("copy.toml")
    assert two.target.stated() == {"minimize": ["Pain"], "costs": {"Pill=1": 1.5, "both": 3}}
    assert two.recording == one.recording
    assert (two.change.start, two.change.end) == (0.25, 0.5)
    for name in one.network.nodes:
        assert two.change.before.table(name) == pytest.approx(one.change.before.table(name))
    assert not np.allclose(two.change.before.table("Pain"), two.network.table("Pain"))


@pytest.mark.parametrize("name", ["side-effects", "selection-bias", "changing-world"])
def test_a_challenge_saves_what_makes_the_world_hard(cli, name):
    words = ["intervention-finder", "--scenario", name, "--trials", 60, "--jobs", 0]
    found = cli("challenge", *words, "--format", "json").json
    assert found["confirmed"]
    again = cli(*shlex.split(found["command"])[1:], "--jobs", 0, "--format", "json").json
    assert again["leaderboard"][0]["regret"] == pytest.approx(found["loss"])
    section = {"side-effects": "[costs]", "selection-bias": "[recording]"}.get(name, "[change]")
    with open(found["file"]) as file:
        assert section in file.read()


def test_an_export_gives_back_the_problem_with_its_gaps(cli):
    cli("export", "--scenario", "lossy.toml", "--trials", 3, "--out", "cell")
    played = replay("lossy.toml", "intervention-finder", trial=2)
    problem = read_export("cell").problem(2)
    assert problem.data.missing.any()
    np.testing.assert_array_equal(problem.data.column("Pain"), played.data.column("Pain"))
    assert (
        find_strategy("intervention-finder")(problem).tolist() == played.attempts[0].scores.tolist()
    )


def test_regret_is_never_averaged_over_different_units(cli):
    def overall(*names):
        return run(names, "intervention-finder", trials=5, jobs=0)

    mixed = overall("clinic.toml", "confounder")
    assert mixed.to_dict()["leaderboard"][0]["regret"] is None
    assert mixed.to_dict()["scenarios"]["clinic"]["leaderboard"][0]["regret"] == 0
    assert "Regret" not in str(mixed).partition("Score by scenario")[0]
    assert overall("simpson", "confounder").leaderboard.standings[0].regret.value > 0
    words = ["--scenario", "clinic.toml", "--scenario", "confounder", "--strategy", "delta-p"]
    assert cli("run", *words, "--trials", 5, "--jobs", 0, "--html", "page.html").status == 0


@pytest.mark.parametrize("scale", [1, 1e9])
def test_actions_that_tie_do_so_in_any_unit(scale):
    goal = Goal(utility={"Pain=2": 0.1 * scale, "Pain=10": 0.3 * scale, "Pain=0": 0.1 * scale})
    results = run("clinic.bif", "random", target=goal, levers=["Pill=1", "Rest=1"], jobs=0)
    assert results.leaderboard["random"].accuracy.value == 1


def test_a_files_own_parameter_named_missing_keeps_its_meaning(tmp_path):
    (tmp_path / "own.toml").write_text(
        'format = 1\ntarget = "E=1"\n[parameters]\nmissing = 3\n[grid]\nmissing = [4]\n'
        '[variables]\nC.p = 0.5\nE = { parents = ["C"], p = [0, "1 / missing"] }'
    )
    played = replay("own.toml", "random")
    assert played.truth.tolist() == [0, 0.25]
    assert not played.data.incomplete


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            'minimize = "Pain"',
            'minimize = "Pain"\ntarget = "Pain=0"',
            "target and minimize: a file",
        ),
        ('minimize = "Pain"', 'minimize = "Shy"', "minimize: Shy is hidden"),
        ('"Pill=1" = "price"', '"Pil=1" = 1', "costs: unknown action with a cost 'Pil=1'"),
        ('"price"\n', '"uniform(0, 1)"\n', 'costs."Pill=1": it may use parameters, but no prior'),
        ('{ Pain = "Shy=1" }', '{ Shy = "Shy=1" }', "recording: missing_if.Shy: unknown recorded"),
        ("selection =", "selected =", "recording.selected: unknown key 'selected'; did you mean"),
        ("end = 0.5", "end = 0.1", "change: a change needs 0 <= start <= end"),
        ("before.Pain", "before.Pian", "change.before: unknown variable 'Pian'"),
        ('{ table = "d', '{ tabel = "d', "change.before.Pain.tabel: unknown key 'tabel'; did you"),
        ('{ table = "d', '{ hidden = true, table = "d', "change.before.Pain: only parents and"),
    ],
)
def test_a_fault_in_a_file_is_named(tmp_path, old, new, message):
    (tmp_path / "bad.toml").write_text((CLINIC + LOSSY).replace(old, new))
    with pytest.raises(InputError, match=re.escape(f"bad.toml: {message}")):
        read_scenario("bad.toml")


def test_from_rows_takes_a_goal_in_the_tables_own_spelling():
    from causaltourney import Problem

    rows = {"Pill": ["no", "no", "yes", "yes", "yes"], "Pain": [8, 6, 3, None, 5]}
    problem = Problem.from_rows(rows, Goal(minimize="pain", costs={"pill=YES": 1}))
    assert find_strategy("intervention-finder")(problem).tolist() == [-7, -5]
