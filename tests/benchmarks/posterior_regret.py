"""The regret of ``posterior`` and its rivals, on the worlds it was tuned on and on held-out ones.

    python tests/benchmarks/posterior_regret.py networks|scenarios tuning|held-out

The halves were fixed before any tuning. Networks are scored in points: 100 times the regret, over
that of a guess.
"""

import sys
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).parents[1]))

from causaltourney import read_network
from causaltourney.model.graphs import ancestors

_BNLEARN = [
    "alarm",
    "andes",
    "asia",
    "barley",
    "cancer",
    "child",
    "diabetes",
    "earthquake",
    "hailfinder",
    "hepar2",
    "insurance",
    "link",
    "mildew",
    "munin",
    "munin1",
    "munin2",
    "munin3",
    "munin4",
    "pathfinder",
    "pigs",
    "sachs",
    "survey",
    "water",
    "win95pts",
]
NETWORKS = {"tuning": _BNLEARN[::2], "held-out": _BNLEARN[1::2]}
SCENARIOS = {
    "tuning": [
        "correlated-causes",
        "noisy-data",
        "confounder",
        "interactions",
        "antibiotics",
        "simpson",
        "front-door",
        "gas-pedal",
        "hidden-confounder",
        "light-switch",
        "logistic-causes",
        "wine-insomnia",
        "changing-world",
        "selection-bias",
        "random-dag",
        "missing-data",
    ],
    "held-out": [
        "independent-causes",
        "chains",
        "reverse-cause",
        "fallible-cues",
        "imperfect-interventions",
        "sparse-strong",
        "pirates",
        "feedback",
        "side-effects",
    ],
}
TARGETS = {"tuning": slice(0, 4), "held-out": slice(4, 8)}
"""Of each network's random targets. The tuning networks have held-out targets too."""


def random_targets(path):
    """Eight events, each of a variable with at least two ancestors."""
    network, rng = read_network(path), np.random.default_rng(0)
    names = [name for name in network.nodes if len(ancestors(network.parents, [name])) > 2]
    chosen = [network[name] for name in rng.choice(names, 8, replace=len(names) < 8)]
    return [f"{node.name}={rng.choice(node.states)}" for node in chosen]
