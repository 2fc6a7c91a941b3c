"""The runs behind the paper's three studies and its further scenarios."""

from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from causaltourney import Estimate, Problem, Progress, Results, run, strategy
from causaltourney.arrays import Floats

BAYESIAN, HEURISTIC, CORRELATION = MODELS = ("bayesian", "intervention-finder", "correlation")
GUESS, ALWAYS_H = "random", "always-h"
EDGES = np.arange(11) / 10
"""The ends of Study 2's intervals of the correlation between the causes."""
_FULL = (2, 3, 4, 5, 6), (*range(10, 100, 10), *range(100, 1001, 100)), (0.1, 0.2, 0.3, 0.4, 0.5)
_QUICK = (2, 4, 6), (10, 30, 100, 300, 1000), (0.1, 0.3, 0.5)
"""The numbers of causes, the sample sizes, and Study 3's levels of noise."""
_UNLIMITED = 10**9


@dataclass(frozen=True)
class Interval:
    """Study 2's worlds whose causes correlate from ``low`` up to ``high``, and the heuristic."""

    low: float
    high: float
    share: float
    accuracy: Estimate
    regret: Estimate


@dataclass(frozen=True)
class Studies:
    """Studies 1 to 3, and runs with 10^9 rows for what the paper says of exact probabilities."""

    first: Results
    second: Results
    third: Results
    intervals: list[Interval]
    gates: Results
    chains: Results
    indirect: Results


@strategy(batched=True, name=ALWAYS_H)
def _always_h(problem: Problem) -> Floats:
    """Set H, so that its accuracy marks the worlds in which H is the best lever."""
    return np.tile(
        [float(action.variable == "H") for action in problem.actions], (problem.trials, 1)
    )


def run_studies(quick: bool, seed: int, progress: Progress | None, jobs: int | None) -> Studies:
    """Play everything, at the paper's size or at a small part of it."""
    trials, (causes, samples, noise) = (1000, _QUICK) if quick else (5000, _FULL)
    grid, roster = {"causes": causes, "samples": samples}, [*MODELS, GUESS]
    play = partial(run, trials=trials, seed=seed, progress=progress, jobs=jobs)
    keep, exact = partial(play, keep_trials=True, jobs=0), {"samples": _UNLIMITED}
    with_h = {"h_lever": True, "base_rates": (False, True)}
    first = play("correlated-causes", roster, settings=grid)
    second = keep(
        "confounder",
        HEURISTIC,
        settings={"full_grid": True, "samples": 1000},
        trials=20_000 if quick else 100_000,
    )
    return Studies(
        first,
        second,
        play("noisy-data", roster, settings=grid | {"noise": noise}),
        _intervals(second),
        keep("interactions", HEURISTIC, settings=exact),
        keep("chains", HEURISTIC, settings=exact | {"length": 2}),
        keep("confounder", [HEURISTIC, _always_h], settings=exact | with_h),
    )


def levels(results: Results, parameter: str) -> list[Any]:
    """The values that a parameter takes in a study."""
    return results.swept(results.description.scenarios[0].name)[parameter]


def recovery(results: Results, **params: int) -> Estimate:
    """How often the Bayesian model finds the true graph in one cell of Study 1."""
    (row,) = (
        row
        for row in results.cells
        if row.strategy == BAYESIAN and params.items() <= row.params.items()
    )
    share = row.diagnostics["recovered"]
    return _normal(share, share * (1 - share), row.trials)


def _intervals(second: Results) -> list[Interval]:
    trials = second.trials(0, HEURISTIC)
    places = np.digitize(trials["cause_correlation"].round(12), EDGES[1:-1])
    intervals = []
    for place, (low, high) in enumerate(pairwise(EDGES.tolist())):
        columns = (trials[name][places == place] for name in ("accuracy", "regret"))
        accuracy, regret = (_normal(one.mean(), one.var(), len(one)) for one in columns)
        intervals.append(Interval(low, high, float(np.mean(places == place)), accuracy, regret))
    return intervals


def _normal(mean: float, variance: float, trials: int) -> Estimate:
    return Estimate.normal(mean, np.sqrt(variance / trials), 0, 1)
