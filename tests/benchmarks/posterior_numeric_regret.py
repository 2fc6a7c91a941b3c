"""Print the scores of `posterior` and its rivals in numeric worlds and confounded real trials.

Name the parts to run: ``python tests/benchmarks/posterior_numeric_regret.py built-in other seeds``.
Any other argument is a folder that holds the trials' tables.
"""

import sys
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from causaltourney import (
    Action,
    Equation,
    EquationWorld,
    Goal,
    Worlds,
    find_strategy,
    run,
    scenario,
    trial_scenario,
)
from causaltourney.tournament.blocks import Batch, Block
from causaltourney.tournament.cells import one_cell
from causaltourney_scenarios.additive_noise import additive_noise
from causaltourney_scenarios.linear_gaussian import linear_gaussian

OURS, SEED = "posterior", 2027
LEARNERS = ["association", "regression", "model-averaging"]
BANDITS = ["thompson", "successive-rejects", "sort-by-variance"]
SHAPES = [np.tanh, np.abs, lambda x: np.maximum(x, 0), lambda x: 2 * np.exp(-(x**2))]
TRIALS = {
    "actg175": ("arms", "cd420", "age wtkg hemo homo drugs karnof preanti race symptom cd40 cd80"),
    "star": ("stark", "mathk", "gender ethnicity lunchk schoolk experiencek"),
    "nsw_cps_psid": ("treat", "re78", "age educ black hisp marr nodegree re74 re75"),
    "social_pressure": ("messages", "primary2006", "sex yearofbirth primary2004 hhsize"),
}


@scenario
def kinks(draw, world: int = 0):
    """Kinks, plateaus, bumps and a product of two causes, which the priors were not tuned on."""
    rng = np.random.default_rng(world)

    def mechanism():
        weights = rng.uniform(0.5, 1.5, 3) * rng.choice([-1, 1], 3)
        first, second = (SHAPES[at] for at in rng.integers(len(SHAPES), size=2))
        return lambda a, b: weights[0] * first(a) + weights[1] * second(b) + weights[2] * a * b / 4

    equations = [Equation("A"), Equation("B")]
    for name in "CDY":
        parents = rng.choice([one.name for one in equations], 2, replace=False).tolist()
        equations.append(Equation(name, mechanism(), parents, sd=0.7))
    actions = [Action.dose(lever, dose) for lever in "ABCD" for dose in (-1.5, 0, 1.5)]
    return Worlds(EquationWorld(equations), Goal(maximize="Y"), actions, "none")


def report(source, rivals, trials, **settings):
    board = run(source, [OURS, *rivals], settings=settings, trials=trials, seed=SEED, jobs=0)
    print(getattr(source, "name", source), settings, f"{trials} trials")
    for one in (board.leaderboard[name] for name in [OURS, *rivals]):
        print(
            f"  {one.strategy:20}{one.score.value:6.1f} [{one.score.low:.1f}, {one.score.high:.1f}]"
            f"  regret {one.regret.value:.3g}  {one.seconds_per_decision * 1e3:.0f} ms"
            f"  {one.failures} failed",
            flush=True,
        )


def built_in():
    report("linear-gaussian", [*LEARNERS, "causal-learn-ges"], 300)
    for name in ("additive-noise", "dose-response"):
        report(name, [*LEARNERS, "recency"], 200)
    for name in ("aglietti-toy", "aglietti-psa"):
        report(name, BANDITS, 200)


def other():
    report(kinks, LEARNERS, 3, samples=[100, 1000], world=range(40))
    for name in ("linear-gaussian", "additive-noise"):
        report(name, LEARNERS, 100, samples=300, size=15, graph="scale-free", shocks="heavy")
        report(name, LEARNERS, 100, samples=300, missing=0.2)


def seeds():
    """The SD of an estimate over the strategy's seeds, as a share of its stated uncertainty."""
    for source, missing in product((linear_gaussian, additive_noise), (0, 0.2)):
        cell = one_cell(source, {"samples": 200, "missing": missing}, SEED)
        batch = Batch(cell, Block(cell, 0, 20), slice(0, 20))
        found = [find_strategy(OURS).decide(batch.problem(f"seed {at}")) for at in range(6)]
        shares = np.std([one.estimates for one in found], axis=0, ddof=1)
        shares /= np.mean([one.uncertainty for one in found], axis=0)
        print(source.name, f"{missing=}", "median, 95%, most:", np.quantile(shares, [0.5, 0.95, 1]))


def real_trials(folder):
    for name, (arm, outcome, before) in TRIALS.items():
        table = pd.read_csv(Path(folder, f"{name}.csv.gz"))
        if "data_id" in table:  # The other rows are surveys.
            table = table[table.data_id == "Dehejia-Wahba Sample"]
        numeric = "yearofbirth" if name == "social_pressure" else outcome
        goal = Goal(maximize=outcome) if numeric == outcome else Goal(f"{outcome}=1")
        trial = trial_scenario(table, arm, goal, before.split(), numeric=numeric, name=name)
        report(trial, ["doubly-robust"], 1000, **{"samples": 2000} if len(table) > 1e5 else {})


if __name__ == "__main__":
    for part in sys.argv[1:]:
        parts = {"built-in": built_in, "other": other, "seeds": seeds}
        parts[part]() if part in parts else real_trials(part)
