import csv
import io
import shlex
import subprocess
import sys

import pytest

from oracles import example_network, numbers

RUN = "run --scenario chains --strategy random --strategy intervention-finder --trials 50 --jobs 0"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("run --scenario confonder", "unknown scenario 'confonder'; did you mean confounder"),
        ("run --scenario chains --strategy bayes", "did you mean bayesian"),
        ("run --scenario chains --set sample=5", "did you mean samples"),
        ("run --scenario chains --set noise=2", "noise must be a number from 0 to 1, not '2'"),
        ("run --scenario chains --set samples=1.5", "samples must be a whole number"),
        ("run --scenario chains --set samples", "KEY=VALUE"),
        ("run --scenario chains --set knowledge=all", "own or none or roles or order or graph"),
        ("run --scenario noisy-data --set knowledge=graph", "needs a fixed structure"),
        ("run --scenario chains --set length=99 --set samples=1e9", "limited to"),
        ("run --scenario chains --trials 0", "trials must be from 1"),
        ("run --scenario chains --seed -1", "the seed must be"),
        ("run --scenario chains --format jsno", "did you mean json"),
        ("run --scenario chains --resume", "needs --out"),
        ("run --scenario chains --target E=1", "apply to network files"),
        ("run --scenario chains --strategy absent.py", "absent.py: no such file"),
        ("run --scenario chains --strategy broken.py", "SyntaxError"),
        ("run --scenario chains --strategy empty.py", "defines no strategy"),
        ("run --scenario asia.bif", "needs a target"),
        ("run --scenario asia.bif --target dysb=yes", "did you mean dysp"),
        ("run --scenario asia.bif --target dysp=yess", "did you mean yes"),
        ("run --scenario asia.bif --target dysp=yes --lever dysp", "cannot be a lever"),
        ("show bayesain", "did you mean bayesian"),
        ("report nowhere", "holds no saved run"),
    ],
)
def test_bad_input_gets_one_short_line(cli, arguments, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example_network("asia", tmp_path)
    (tmp_path / "broken.py").write_text("def (")
    (tmp_path / "empty.py").touch()
    done = cli(*arguments.split())
    assert (done.status, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert cause in done.stderr


def test_the_leaderboard_fits_80_columns_and_its_command_repeats_it(cli):
    *lines, command = cli(*RUN.split(), "--scenario", "confounder").stdout.splitlines()
    assert max(map(len, lines)) <= 80
    assert {"Score by length", "Overall: the mean of 2 scenarios"} < set(lines)
    again = cli(*shlex.split(command)[1:], "--format", "json", "--jobs", 0).json
    assert numbers(again) == numbers(
        cli(*RUN.split(), "--scenario", "confounder", "--format", "json").json
    )


def test_json_and_csv_hold_the_same_unrounded_numbers(cli):
    data = cli(*RUN.split(), "--format", "json").json
    assert {"rank", "strategy", "score", "accuracy", "regret"} < data["leaderboard"][0].keys()
    assert {"scenario", "params", "trials", "accuracy", "failures"} < data["cells"][0].keys()
    rows = csv.DictReader(io.StringIO(cli(*RUN.split(), "--format", "csv").stdout))
    assert [float(row["regret"]) for row in rows] == [cell["regret"] for cell in data["cells"]]


def test_show_and_list(cli):
    assert "C1?, C2?" in cli("show", "noisy-data").stdout
    assert "Meder" in cli("show", "intervention-finder").stdout
    assert max(map(len, cli("list").stdout.splitlines())) <= 80
    assert cli("--version").stdout.startswith("causaltourney ")


def test_help_lists_each_command_once_under_its_job(cli, monkeypatch):
    from causaltourney import Subcommand
    from causaltourney.contracts.catalog import installed

    def sow():
        """Sow [bold]seeds[/oops]."""

    assert "From plugins" not in cli("--help").stdout
    commands = installed().commands
    monkeypatch.setattr(commands, "entries", [*commands.entries, Subcommand("sow", sow)])
    shown = cli("--help").stdout
    assert shown.endswith("From plugins:\n  sow        Sow [bold]seeds[/oops].\n")
    assert "network:\n  advise " in shown
    assert shown.count("\n  run ") == 1
    assert max(map(len, shown.splitlines())) <= 80


def test_help_and_a_small_run_import_nothing_heavy():
    script = (
        "import sys\nfrom causaltourney.cli.app import build_app\n"
        "build_app()(sys.argv[1:], standalone_mode=False)\nprint(*sys.modules)"
    )
    for arguments in (
        ["--help"],
        RUN.replace("--jobs 0", "").replace("chains", "confounder").split(),
    ):
        output = subprocess.check_output([sys.executable, "-c", script, *arguments], text=True)
        heavy = {"matplotlib", "pandas", "pyarrow", "dask", "torch", "numba"}
        assert not heavy & set(output.splitlines()[-1].split())
