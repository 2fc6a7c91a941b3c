"""The regret of ``posterior`` and its rivals, on the worlds it was tuned on and on held-out ones.

    python tests/benchmarks/posterior_regret.py networks|scenarios|trials tuning|held-out [NAME ...]
    python tests/benchmarks/posterior_regret.py paper

The halves were fixed before any tuning. Figures are points lost: 100 times the regret, over that of
a guess. The last columns are CPU milliseconds a decision.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).parents[1]))

import oracles
from causaltourney import Declined, Goal, find_strategy, read_network, trial_scenario
from causaltourney.model.graphs import ancestors
from causaltourney.tournament.blocks import Batch, Block
from causaltourney.tournament.plan import plan_run
from causaltourney.tournament.scoring import choice_shares

_BNLEARN = """alarm andes asia barley cancer child diabetes earthquake hailfinder hepar2 insurance
link mildew munin munin1 munin2 munin3 munin4 pathfinder pigs sachs survey water win95pts"""
NETWORKS = {"tuning": _BNLEARN.split()[::2], "held-out": _BNLEARN.split()[1::2]}
SCENARIOS = {
    "tuning": """correlated-causes noisy-data confounder interactions antibiotics simpson front-door
    gas-pedal hidden-confounder light-switch logistic-causes wine-insomnia changing-world
    selection-bias random-dag missing-data""",
    "held-out": """independent-causes chains reverse-cause fallible-cues imperfect-interventions
    sparse-strong pirates feedback side-effects""",
}
TRIALS = {"tuning": "black_politicians", "held-out": "nsw_mixtape social_insure thornton_hiv"}
_QUESTIONS = {  # The arm, the goal and the baseline of the trials in the package causaldata.
    "black_politicians": (
        "treat_out",
        Goal("responded=1", costs={"treat_out=0": 0.22}),
        "leg_black,leg_senator,leg_democrat,south",
    ),
    "nsw_mixtape": ("treat", "works=True", "age,educ,black,hisp,marr,nodegree"),
    "social_insure": ("default", "takeup_survey=1", "male,literacy,agpop,risk_averse"),
    "thornton_hiv": ("any", Goal("got=1", costs={"any=1": 0.38}), "age,hiv2004"),
}
PAPER = [  # The rival, the trials and the settings of correlated-causes.
    ("bayesian", 4000, {"causes": 6, "samples": 1000}),
    ("bayesian", 2000, {"causes": 6, "samples": 1000, "noise": 0.1}),
    ("bayesian", 200, {"causes": 14, "samples": 1000, "noise": 0.1}),
    ("thompson", 1000, {"causes": 6, "samples": 100, "budget": 60}),
]
TARGETS = {"tuning": slice(0, 4), "held-out": slice(4, 8)}
"""Of each network's random targets. The tuning networks have held-out targets too."""
ROSTER = "posterior bayesian model-averaging pc causal-support correlation intervention-finder"
SMALL_ROSTER = "do-calculus backdoor doubly-robust noisy-or delta-p association recency"
"""These join in the scenarios."""
_LARGE = 400
"""A network of more variables than this gets one trial of each target, and the others eight."""


def random_targets(path):
    """Eight events, each of a variable with at least two ancestors."""
    network, rng = read_network(path), np.random.default_rng(0)
    names = [name for name in network.nodes if len(ancestors(network.parents, [name])) > 2]
    chosen = [network[name] for name in rng.choice(names, 8, replace=len(names) < 8)]
    return [f"{node.name}={rng.choice(node.states)}" for node in chosen]


def play(roster, scenario, trials, settings=None, target=None):
    """Regrets and CPU milliseconds (strategies), and a guess's regret, summed over the cells."""
    regrets, times, guess = np.zeros(len(roster)), np.zeros(len(roster)), 0.0
    cells = plan_run(scenario, "random", settings, trials, 0, target, ()).cells
    for cell in cells:
        batch = Batch(cell, Block(cell, 0, trials), slice(0, trials))
        guess += batch.block.regrets.mean()
        for at, name in enumerate(roster):
            problem, start = batch.problem(name), time.process_time()
            try:
                scores = find_strategy(name)(problem)
            except Declined:
                scores = np.zeros_like(batch.block.regrets)
            times[at] += (time.process_time() - start) * 1e3 / trials / len(cells)
            regrets[at] += (choice_shares(scores) * batch.block.regrets).sum() / trials
    return regrets, times, guess


def show(label, roster, points, times):
    best = 1 + points[1:].argmin()
    print(
        f"{label:26} posterior {points[0]:5.1f}  {roster[best]:>19} {points[best]:5.1f}"
        f"  posterior {times[0]:7.1f}  {roster[1]} {times[1]:7.1f}",
        flush=True,
    )


def networks(names, targets, folder):
    roster, totals = ROSTER.split(), {200: [], 1000: []}
    for name in names:
        path = oracles.example_network(name, folder)
        trials = 1 if len(read_network(path).nodes) > _LARGE else 8
        for rows, total in totals.items():
            played = [
                play(roster, path, trials, {"samples": rows}, target)
                for target in random_targets(path)[targets]
            ]
            own = [
                (100 * regrets / guess, times) for regrets, times, guess in played if guess > 1e-9
            ]
            total.append(np.mean(own, axis=0))
            show(f"{name}, {rows} rows", roster, *total[-1])
    for rows, total in totals.items():
        show(f"mean, {rows} rows", roster, *np.mean(total, axis=0))


def scenarios(names):
    roster = f"{ROSTER} {SMALL_ROSTER}".split()
    for name in names:
        regrets, times, guess = play(roster, name, 200)
        show(name, roster, 100 * regrets / guess, times)


def trials(names):
    import causaldata

    roster = ["posterior", "doubly-robust"]
    for name in names:
        table = getattr(causaldata, name).load_pandas().data
        if name == "nsw_mixtape":
            table["works"] = table["re78"] > 0
        regrets, times, guess = play(roster, trial_scenario(table, *_QUESTIONS[name]), 400)
        show(name, roster, 100 * regrets / guess, times)


def paper():
    for rival, count, settings in PAPER:
        regrets, times, guess = play(["posterior", rival], "correlated-causes", count, settings)
        label = ", ".join(f"{name} {value}" for name, value in settings.items())
        show(label, ["posterior", rival], 100 * regrets / guess, times)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("worlds", choices=["networks", "scenarios", "trials", "paper"])
    parser.add_argument("half", choices=list(NETWORKS), nargs="?", default="tuning")
    parser.add_argument("names", nargs="*", help="only these")
    parser.add_argument("--targets", choices=list(TARGETS), help="by default those of the half")
    options = parser.parse_args()
    play(ROSTER.split(), "random-dag", 1, {"size": 24})  # to load the compiled loops
    if options.worlds == "paper":
        paper()
    elif options.worlds == "trials":
        trials(options.names or TRIALS[options.half].split())
    elif options.worlds == "scenarios":
        scenarios(options.names or SCENARIOS[options.half].split())
    else:
        with tempfile.TemporaryDirectory() as folder:
            targets = TARGETS[options.targets or options.half]
            networks(options.names or NETWORKS[options.half], targets, folder)


if __name__ == "__main__":
    main()
