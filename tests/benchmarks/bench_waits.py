"""The longest waits: the first run after an install, the widest networks, and large inputs."""

import signal
import subprocess
import sys
import tempfile
import time

from measuring import Row, cli, importing

from causaltourney import run
from oracles import example_network


def seconds_per_decision(scenario, strategies, **request):
    results = run(scenario, strategies, trials=1, jobs=0, **request)
    return [results.leaderboard[name].seconds_per_decision for name in strategies]


def first_run():
    with tempfile.TemporaryDirectory() as empty:
        ours = cli("run", "--scenario", "confounder", NUMBA_CACHE_DIR=empty)
    return Row("The README's first run, nothing compiled (wall)", ours.wall, *importing(), 1 / 60)


def first_results(path, target):
    """A default run is interrupted once it has told its first scores."""
    command = [sys.executable, "-m", "causaltourney", "run", "--scenario", path, "--target", target]
    began = time.perf_counter()
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        told = any(line.startswith("After") for line in process.stderr)
        waited = time.perf_counter() - began
        process.send_signal(signal.SIGINT)
        process.communicate()
    assert told
    return Row(f"First scores of a default run on {path.stem} (wall)", waited, "the goal", 60, 1)


def wide_networks():
    with tempfile.TemporaryDirectory() as folder:
        link, munin = (example_network(name, folder) for name in ("link", "munin"))
        (ours,) = seconds_per_decision(link, ["model-averaging"], target="D0_56_d_p=a")
        return [
            Row("`model-averaging` on link, per trial", ours, "the default `--timeout`", 120, 1),
            first_results(munin, "R_ADM_FORCE=x5"),
        ]


def many_rows():
    cell = {"causes": 20, "samples": 10**6}
    ours, theirs = seconds_per_decision(
        "correlated-causes", ["noisy-or", "bayesian"], settings=cell
    )
    return Row("`noisy-or`, 20 causes, a million rows, per trial", ours, "`bayesian`", theirs, 0.5)


def measure() -> list[Row]:
    return [first_run(), *wide_networks(), many_rows()]
