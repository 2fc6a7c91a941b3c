"""Whole runs through the command line: Study 1, start-up, two cores, and growth."""

import numpy as np
import peer_loops
from measuring import Row, cli, importing
from numpy_loop import seconds_per_trial

CAUSES = range(2, 7)
SAMPLES = [*range(10, 101, 10), *range(200, 1001, 100)]
THREE = ("intervention-finder", "correlation", "bayesian")


def run(scenario, strategies, trials, jobs=1, **settings):
    words = [word for name in strategies for word in ("--strategy", name)]
    for name, values in settings.items():
        words += ["--set", f"{name}={','.join(map(str, np.atleast_1d(values)))}"]
    words += ["--trials", trials, "--format", "json", *(("--jobs", jobs) if jobs else ())]
    return cli("run", "--scenario", scenario, *words)


def least(work, field, repeats=3):
    return min((work() for _ in range(repeats)), key=lambda usage: getattr(usage, field))


def loop_total(trials, **options):
    """Study 1 by a per-trial loop, interpolated between three sample sizes."""
    sizes = (10, 100, 1000)
    costs = ([seconds_per_trial(n, m, trials, **options) for m in sizes] for n in CAUSES)
    return 5000 * sum(np.interp(SAMPLES, sizes, cost).sum() for cost in costs)


def study_1():
    ours = least(
        lambda: run("correlated-causes", THREE, 5000, causes=CAUSES, samples=SAMPLES), "cpu"
    )
    work = "Study 1: 475,000 trials, one job"
    loop = loop_total(200)
    yield Row(work, ours.cpu, "a per-trial numpy loop", loop, 100)
    yield Row(f"{work} (wall)", ours.wall, "a per-trial numpy loop", loop, 100)
    for name in ("pyAgrum", "pgmpy"):
        learn = getattr(peer_loops, f"with_{name.lower()}")
        yield Row(work, ours.cpu, name, loop_total(5, learn=learn), 10)
    yield Row("Study 1: largest process", ours.memory, "the limit", 500, 1, "MB")


def small_run():
    ours = least(lambda: run("confounder", THREE[::2], 200, jobs=None), "wall", 5)
    yield Row("200 trials, two strategies (wall)", ours.wall, *importing(), 0.25)


def two_cores():
    one, two = (
        run("noisy-data", THREE, 700_000, jobs, causes=6, noise=[0, 0.1, 0.3]) for jobs in (1, 2)
    )
    yield Row("2.1 million trials on two cores (wall)", two.wall, "one core", one.wall, 1.8)


def growth():
    small, large = (run("confounder", THREE, trials) for trials in (10**6, 10**7))
    yield Row(
        "10 million trials: largest process", large.memory, "1 million", small.memory, 2 / 3, "MB"
    )
    few, many = (
        run("correlated-causes", THREE, 10**5, causes=4, samples=n) for n in (10**3, 10**8)
    )
    yield Row("100,000 trials of 100 million samples", many.cpu, "of 1,000 samples", few.cpu, 2 / 3)


def measure():
    parts = (study_1, small_run, two_cores, growth)
    return [row for part in parts for row in part()]
