"""Slow, plain implementations that share no logic with the engine."""

import gzip
import importlib.util
import itertools
from pathlib import Path

import numpy as np

from causaltourney.model.mechanisms import Table
from causaltourney.model.network import Network, Node

SHARED = Path(__file__).parents[2] / "shared"
"""Optional reference material beside the checkout. No test may need it to pass."""


def random_network(rng, size=5, worlds=1, most_states=3, density=0.5, labels="abcdef"):
    """A network of tables, some with exact zeros, whose nodes are listed in a shuffled order."""
    nodes = []
    for index in range(size):
        parents = [node for node in nodes if rng.random() < density]
        rng.shuffle(parents)
        states = tuple(labels[: rng.integers(2, most_states + 1)])
        shape = (worlds, *(len(parent.states) for parent in parents))
        table = rng.dirichlet(np.ones(len(states)), shape)
        table[(table < 0.05) & (table < table.max(axis=-1, keepdims=True))] = 0
        table /= table.sum(axis=-1, keepdims=True)
        nodes.append(Node(f"V{index}", Table(table), tuple(p.name for p in parents), states))
    rng.shuffle(nodes)
    return Network(nodes)


def random_goal(rng, network, kind):
    """The arguments of one of five kinds of goal on states 1, 2 and perhaps 7; the amount that it
    reports, as a function of an assignment; and whether more (1) or less (-1) is better."""
    x, y, z = map(str, rng.choice(list(network.nodes), 3, replace=False))
    a, b, c = rng.normal(0, 5, 3).tolist()
    return [
        ({"target": f"{x}>1"}, lambda at: at[x] > 0, 1),
        ({"minimize": x}, lambda at: (1, 2, 7)[at[x]], -1),
        ({"minimize": f"{x}=2"}, lambda at: at[x] == 1, -1),
        ({"minimize": [f"{x}!=2", f"{y}<2"]}, lambda at: at[x] != 1 and at[y] == 0, -1),
        (
            {"utility": {f"{x}=1": a, f"{x}>=2 & {y}=2": b, f"{z}!=1": c, f"{z}=2": a}},
            lambda at: (
                a * (at[x] == 0)
                + b * (at[x] > 0 and at[y] == 1)
                + c * (at[z] > 0)
                + a * (at[z] == 1)
            ),
            1,
        ),
    ][kind % 5]


def enumerate_joint(network, world=0, tables=None):
    """Every assignment, as a dict, with its probability. ``tables`` overrides some variables'."""
    names = list(network.nodes)
    own = {name: network.table(name) for name in names}
    tables = {name: table[world % len(table)] for name, table in own.items()} | (tables or {})
    for states in itertools.product(*(range(network.sizes[name]) for name in names)):
        at = dict(zip(names, states, strict=True))
        weight = 1.0
        for name in names:
            weight *= tables[name][(*(at[parent] for parent in network.parents[name]), at[name])]
        yield at, weight


def enumerate_do(network, target, action, world=0):
    """P(target | do(action)), from the definitions of each kind of action.

    A ``target`` that is a function of an assignment gives its expectation.
    """
    worth = target if callable(target) else lambda at: at[target.variable] == target.state

    def chance(tables):
        cases = enumerate_joint(network, world, tables)
        return sum(weight * worth(at) for at, weight in cases)

    changed = {}
    for position, setting in enumerate(action.settings):
        tables = network.table(setting.variable)
        old = tables[world % len(tables)]
        new = np.zeros_like(old)
        hold = 1.0 if action.reach is None else action.reach[world, position]
        if action.additive:
            for row in np.ndindex(old.shape[:-1]):
                raised = min(1.0, old[row][setting.state] + action.strength)
                rest = 1 - old[row][setting.state]
                new[row] = old[row] * ((1 - raised) / rest if rest > 0 else 0)
                new[row][setting.state] = raised
        else:
            hold *= action.strength
            if action.table is None:
                new[..., setting.state] = 1
            else:
                new[...] = action.table.probabilities[0]
        changed[setting.variable] = hold * new + (1 - hold) * old
    return action.reliability * chance(changed) + (1 - action.reliability) * chance({})


def example_models():
    """The folder of gzipped BIF networks that ships with pgmpy."""
    package = importlib.util.find_spec("pgmpy").submodule_search_locations[0]
    return Path(package) / "utils" / "example_models"


def example_network(name, folder):
    """Unpack one of pgmpy's networks into ``folder`` and return the file's path."""
    path = Path(folder) / f"{name}.bif"
    path.write_bytes(gzip.decompress((example_models() / f"{name}.bif.gz").read_bytes()))
    return path


def numbers(data):
    """A run's JSON without what may differ between equal runs: times and command lines."""
    if isinstance(data, dict):
        varying = ("seconds_per_decision", "command", "replay")
        return {key: numbers(value) for key, value in data.items() if key not in varying}
    return [numbers(item) for item in data] if isinstance(data, list) else data
