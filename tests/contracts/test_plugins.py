"""Third-party packages, really built and installed, reach a leaderboard."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from causaltourney import InputError, new_package, run

EXAMPLE = Path(__file__).parents[2] / "docs" / "examples"


def install(site, *packages):
    options = ["--no-deps", "--no-build-isolation", "--no-index", "--quiet", "--target", site]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, *packages], check=True)
    return os.environ | {"PYTHONPATH": str(site)}


def fake_distribution(site, name, source):
    (site / f"{name}.py").write_text(source)
    (info := site / f"{name}-1.dist-info").mkdir()
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n")
    (info / "entry_points.txt").write_text(f"[causaltourney]\nplugin = {name}\n")


def test_the_example_and_new_packages_install_and_play(program, tmp_path):
    made = [
        new_package("strategy", "My_Idea", tmp_path),
        new_package("scenario", "my-world", tmp_path),
    ]
    environment = install(tmp_path / "site", shutil.copytree(EXAMPLE, tmp_path / "garden"), *made)
    names = ["--strategy", "lift", "--strategy", "my-idea", "--strategy", "random"]
    scenarios = ["--scenario", "garden", "--scenario", "my-world", "--trials", 100]
    done = program("run", *scenarios, *names, "--format", "podium", env=environment)
    assert (done.status, done.stderr.count("warning")) == (0, 0)
    assert sorted(done.stdout.split()[:2]) == ["lift", "my-idea"]
    tests = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *made]
    assert "2 passed" in subprocess.check_output(tests, env=environment, cwd=tmp_path, text=True)


@pytest.mark.parametrize("name", ["taken", "bayesian", "json", "class", "9lives", "../up"])
def test_new_refuses_names_that_would_overwrite_or_not_work(name, tmp_path):
    (tmp_path / "taken").mkdir()
    with pytest.raises(InputError):
        new_package("strategy", name, tmp_path)
    assert [path.name for path in tmp_path.rglob("*")] == ["taken"]


def test_a_broken_plugin_hides_no_other_and_a_clash_names_both(program, tmp_path):
    fake_distribution(tmp_path, "aaa", "print('hello')\nimport no_such_module")
    fake_distribution(
        tmp_path,
        "rival",
        "import causaltourney as ct\n@ct.hookimpl\ndef causaltourney_strategies():\n"
        "    return [ct.strategy(name='correlation')(lambda problem: [0, 1])]",
    )
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    listing = program("list", "--format", "json", env=environment)
    origins = [one["origin"] for one in listing.json["strategies"] if one["name"] == "correlation"]
    assert sorted(origins) == ["causaltourney", "rival"]
    assert "plugin aaa of aaa failed to load: ModuleNotFoundError" in listing.stderr
    command = ["run", "--scenario", "confounder", "--trials", 5, "--format", "json", "--strategy"]
    refused = program(*command, "correlation", env=environment)
    assert refused.status == 2
    assert "error: strategy 'correlation' comes from causaltourney and rival" in refused.stderr
    assert program(*command, "rival:correlation", env=environment).status == 0


def test_a_file_joins_the_default_roster_and_may_hold_a_scenario(tmp_path):
    file = shutil.copy(EXAMPLE / "src" / "garden" / "__init__.py", tmp_path / "mine.py")
    labels = run(file, file, trials=3, jobs=0).tallies.labels
    assert {"lift", "random", "bayesian"} < set(labels)
    assert not {"pomegranate-exact", "thompson"} & set(labels)


def test_functions_of_a_script_without_a_main_guard_play_in_parallel(tmp_path):
    (script := tmp_path / "script.py").write_text(
        "import causaltourney as ct\nLEAN = [0, 1]\ndef mine(problem): return LEAN\n"
        "print(ct.run('confounder', mine, trials=3000, jobs=2).leaderboard['mine'].failures)"
    )
    assert subprocess.check_output([sys.executable, script], text=True) == "0\n"


def test_a_strategy_may_name_types_that_only_a_checker_imports(tmp_path):
    (file := tmp_path / "typed.py").write_text(
        "from typing import TYPE_CHECKING\n"
        "from causaltourney import strategy\n"
        "if TYPE_CHECKING: from causaltourney import Problem\n"
        "@strategy\ndef lean(problem: Problem, weight: float = 1): return [0, weight]"
    )
    results = run("confounder", f"{file}:lean", settings={"weight": 0.5}, trials=3000, jobs=2)
    assert (results.tallies.labels, results.failures) == (["lean[weight=0.5]"], [])


def test_a_file_offers_only_its_own_strategies(tmp_path):
    (file := tmp_path / "mine.py").write_text(
        "from __future__ import annotations\n"
        "from causaltourney import find_strategy, strategy\n"
        "from causaltourney_plugins.heuristics import correlation\n"
        "finder = find_strategy('intervention-finder')\n"
        "@strategy\ndef blend(problem, weight: float = 1, cache=None, **rest):\n"
        "    return finder(problem) + weight * correlation(problem)"
    )
    results = run("confounder", [file, "random"], settings={"weight": 0.5}, trials=9, jobs=1)
    assert (results.tallies.labels, results.failures) == (["blend[weight=0.5]", "random"], [])
