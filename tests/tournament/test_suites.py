"""Suites of scenarios, and the report of a run that has several."""

import pytest

from causaltourney import InputError, available, read_scenario, run
from causaltourney.tournament.lookup import find_cell, find_scenarios


def test_three_suites_divide_the_built_in_scenarios():
    paper, observation, experiments, numeric = (
        {one.name: one for one in find_scenarios(tag)}
        for tag in ("paper", "observation", "experiments", "numeric")
    )
    assert {"confounder", "correlated-causes", "noisy-data"} < paper.keys() < observation.keys()
    names = [one.name for one in available() if one.kind == "scenario"]
    assert sorted([*observation, *experiments, *numeric, "two-hypotheses"]) == sorted(names)
    assert all(any(one.grid["budget"]) for one in experiments.values())
    assert not any("budget" in one.grid for one in observation.values())
    with pytest.raises(InputError, match="did you mean paper"):
        find_scenarios("papers")


def test_a_plugins_own_tag_names_a_suite(tmp_path, monkeypatch):
    from causaltourney import Deferred, scenario
    from causaltourney.contracts.catalog import installed
    from causaltourney_scenarios.chains import chains

    (file := tmp_path / "b.toml").write_text(
        'format = 1\ntarget = "E=1"\ntags = ["ours"]\n[variables]\nC.p = 0.5\nE.p = 0.5'
    )
    ours = [
        scenario(name="a", tags=["ours"])(chains.function),
        Deferred("b", lambda: read_scenario(file)),
    ]
    monkeypatch.setattr(installed().scenarios, "entries", [*installed().scenarios.entries, *ours])
    described = run("ours", "random", trials=2, jobs=0).description
    assert [one.name for one in described.scenarios] == ["a", "b"]
    assert "--scenario ours " in described.command


def test_tags_leave_the_keys_of_exported_cells_as_released():
    assert find_cell("antibiotics").key == "cell-ba415eb8bd"


def test_the_terminal_leads_with_the_overall_table_and_the_grid(cli):
    words = ["run", "--trials", 5, "--jobs", 0, "--strategy", "random", "--strategy", "backdoor"]
    few = cli(*words, "--scenario", "confounder", "--scenario", "antibiotics").stdout
    places = [few.index(text) for text in ("Overall", "Score by scenario", "confounder: 1 cell")]
    assert places[0] == 0 < places[1] < places[2]
    brief, whole = (
        cli(*words, "--scenario", "paper", *more).stdout for more in ([], ["--details"])
    )
    assert len(brief.splitlines()) < 30
    assert max(map(len, brief.splitlines()[:-1])) <= 80
    assert ("confounder: 1 cell" in brief, "confounder: 1 cell" in whole) == (False, True)
