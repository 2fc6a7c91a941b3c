"""Linear-Gaussian strategies, against causal-learn and a plain numpy loop.

For the searches, each side goes from a trial's 1,000 rows to the effect of every lever, averaged
over a class of graphs. For regression, each side draws a world and its data, regresses with the
causal order known, and finds the regret.
"""

import itertools

import numpy as np
from causallearn.search.ConstraintBased.PC import pc
from causallearn.search.ScoreBased.GES import ges
from measuring import Row, cli, cpu_seconds

from causaltourney import Data, Problem, find_strategy, run
from causaltourney.tournament.blocks import Batch, Block
from causaltourney.tournament.cells import one_cell
from causaltourney_scenarios.linear_gaussian import linear_gaussian

SIZE, SAMPLES, TRIALS, FEW = 10, 1000, 200, 30


def local_ida(marks, rows):
    """Each lever's mean slope over the sets of parents that a class allows it."""
    covariance, effects = np.cov(rows.T), []
    for lever in range(SIZE - 1):
        tails = marks[:, lever] == -1
        parents = np.flatnonzero(tails & (marks[lever] == 1)).tolist()
        siblings, slopes = np.flatnonzero(tails & (marks[lever] == -1)).tolist(), []
        for count in range(len(siblings) + 1):
            for chosen in itertools.combinations(siblings, count):
                if all(marks[pair] for pair in itertools.combinations(chosen, 2)):
                    given = [lever, *parents, *chosen]
                    slopes.append(
                        np.linalg.solve(covariance[given][:, given], covariance[given, -1])[0]
                    )
        effects.append(np.mean(slopes))
    return effects


def searches():
    cell = one_cell(linear_gaussian, {"samples": SAMPLES}, 0)
    given = Batch(cell, Block(cell, 0, TRIALS), slice(0, TRIALS)).problem("benchmark")
    rows = np.array(given.data.values)

    def ours(strategy):
        return strategy(
            Problem(Data.from_rows(given.data.variables, rows), given.goal, given.actions)
        )

    def theirs(learn):
        return [local_ida(learn(trial).graph, trial) for trial in rows[:FEW]]

    peers = [
        ("pc", "PC", lambda trial: pc(trial, show_progress=False).G),
        ("bayesian", "GES", lambda trial: ges(trial)["G"]),
    ]
    return [
        Row(
            f"`{name}` on linear-gaussian, per trial",
            cpu_seconds(lambda name=name: ours(find_strategy(name))) / TRIALS,
            f"causal-learn's {peer}",
            cpu_seconds(lambda learn=learn: theirs(learn), 1) / FEW,
            20,
        )
        for name, peer, learn in peers
    ]


def plain_trial(rng):
    """The regret of regression in one standardised world, whose columns are in causal order."""
    signs = rng.choice([-1, 1], (SIZE, SIZE)) * (rng.random((SIZE, SIZE)) < 2 / (SIZE - 1))
    paths = np.linalg.inv(np.eye(SIZE) - np.triu(signs * rng.uniform(0.5, 2, signs.shape), 1))
    paths /= np.linalg.norm(paths, axis=0)
    rows = rng.standard_normal((SAMPLES, SIZE)) @ paths
    rows -= rows.mean(axis=0)
    slopes = [np.linalg.lstsq(rows[:, :end], rows[:, -1])[0][-1] for end in range(1, SIZE)]
    values = np.outer([-2, 2], paths[:-1, -1] / paths.diagonal()[:-1])
    return values.max() - values.flat[np.outer([-2, 2], slopes).argmax()]


def regression():
    rng, trials, settings = (
        np.random.default_rng(0),
        20_000,
        {"samples": SAMPLES, "knowledge": "order"},
    )
    ours = cpu_seconds(
        lambda: run("linear-gaussian", "regression", settings=settings, trials=trials, jobs=0)
    )
    theirs = cpu_seconds(lambda: [plain_trial(rng) for _ in range(TRIALS)]) / TRIALS
    work = "A whole trial of `regression` on linear-gaussian"
    return Row(work, ours / trials, "a per-trial numpy loop", theirs, 10)


def memory():
    roster = [f"--strategy={name}" for name in ("regression", "pc", "bayesian", "model-averaging")]
    usage = cli("run", "--scenario=linear-gaussian", *roster, "--trials=5000", "--jobs=1")
    work = "Four learners on linear-gaussian: largest process"
    return Row(work, usage.memory, "the limit", 500, 1, "MB")


def measure() -> list[Row]:
    return [*searches(), regression(), memory()]
