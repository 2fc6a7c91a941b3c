"""Real networks: reading against pgmpy; effects and sampling against pyAgrum."""

import tempfile

import numpy as np
import pyagrum as gum
from measuring import Row, cpu_seconds
from pgmpy.readwrite import BIFReader

from causaltourney import Network, effects, read_network
from causaltourney.formats.networks import syntax
from causaltourney.model.elimination import plan_elimination
from causaltourney.model.graphs import ancestors
from causaltourney.model.sampling import sample_rows
from oracles import example_network

READ = ("alarm", "barley")
TARGETS = {"alarm": "BP=NORMAL", "andes": "SNode_151=false"}
SAMPLED = ("alarm",)
ROWS = 100_000


def reading(path):
    """Both readers build their grammar for each file."""

    def ours():
        syntax._parser.cache_clear()
        read_network(path)

    theirs = cpu_seconds(lambda: BIFReader(str(path)).get_model(), 1)
    return Row(f"Read {path.name}", cpu_seconds(ours), "pgmpy", theirs, 10)


def all_effects(path, target):
    """pyAgrum gets only the target's ancestors to cut; we start with no plan and no table."""
    network, model = read_network(path), gum.loadBN(str(path))
    name, state = target.split("=")
    levers = ancestors(network.parents, [name]) - {name}

    def ours():
        plan_elimination.cache_clear()
        return effects(Network(network.nodes.values(), check=False), target).do

    def theirs():
        values = {}
        for lever in levers:
            cut = gum.BayesNet(model)
            for parent in list(cut.parents(lever)):
                cut.eraseArc(parent, cut.idFromName(lever))
            cut.cpt(lever).fillWith(1).normalize()
            table = gum.VariableElimination(cut).evidenceImpact(name, [lever])
            for label in cut.variable(lever).labels():
                values[f"{lever}={label}"] = table[{name: state, lever: label}]
        return values

    found = ours()
    assert all(abs(found[label] - value) < 1e-6 for label, value in theirs().items())
    work = f"All do-values of {path.stem}, planning included"
    return Row(work, cpu_seconds(ours, 20), "pyAgrum, graph surgery", cpu_seconds(theirs), 20)


def sampling(path):
    network, model = read_network(path), gum.loadBN(str(path))
    generator = gum.BNDatabaseGenerator(model)  # It crashes unless the model is kept alive.
    ours = cpu_seconds(lambda: sample_rows(network, ROWS, np.random.default_rng(0)))
    theirs = cpu_seconds(lambda: generator.drawSamples(ROWS), 2)
    return Row(f"Sample {ROWS:,} rows of {path.stem}", ours, "pyAgrum", theirs, 20)


def measure() -> list[Row]:
    gum.setNumberOfThreads(1)
    with tempfile.TemporaryDirectory() as folder:
        return [
            *(reading(example_network(name, folder)) for name in READ),
            *(all_effects(example_network(name, folder), goal) for name, goal in TARGETS.items()),
            *(sampling(example_network(name, folder)) for name in SAMPLED),
        ]
