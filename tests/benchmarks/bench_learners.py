"""Structure learners and causal estimators, against the faster of pyAgrum and pgmpy.

Each side goes from a trial's rows to P(target | do) for every action. All have their rows loaded
in their own form before the clock starts, and count them on the clock. The peers are asked only
about the target's ancestors.
"""

import itertools
import logging
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pyagrum as gum
from measuring import Row, cpu_seconds

from causaltourney import Data, Problem, find_strategy
from causaltourney.formats.network_scenario import network_scenario
from causaltourney.tournament.blocks import Batch, Block
from causaltourney.tournament.cells import one_cell
from causaltourney_scenarios.confounder import confounder

sys.path.append(str(Path(__file__).parents[1]))
from oracles import example_network


def ours(name, scenario, trials, settings):
    """Seconds for each trial of a batch of rows that nothing has counted yet."""
    cell, strategy, repeats = one_cell(scenario, settings, 0), find_strategy(name), 3
    given = Batch(cell, Block(cell, 0, trials), slice(0, trials)).problem(name)
    copies = (Data.from_rows(given.data.variables, given.data.rows) for _ in range(repeats + 1))
    problems = [Problem(data, given.goal, given.actions, given.knowledge) for data in copies]
    return cpu_seconds(lambda: strategy(problems.pop()), repeats) / trials, given


def by_pyagrum(problem, folder, trials, configure):
    template = gum.BayesNet()
    for variable in problem.data.variables:
        template.add(gum.LabelizedVariable(variable.name, "", list(variable.states)))
    files = [str(Path(folder) / f"{trial}.csv") for trial in range(trials)]
    for trial, file in enumerate(files):
        problem.data.trial(trial).to_pandas().to_csv(file, index=False)
    names, target = problem.data.names, problem.target

    def decide(learner):
        learner.setNumberOfThreads(1)
        for parent, child in np.argwhere(~problem.knowledge.possible[0]):
            if parent != child:
                learner.addForbiddenArc(names[parent], names[child])
        configure(learner)
        dag = learner.learnDAG()
        learner.useScoreLog2Likelihood()
        learner.useSmoothingPrior(1e-9)
        network = learner.learnParameters(dag, False)
        above = {network.variable(node).name() for node in network.ancestors(target.variable)}
        for lever in above & {action.variable for action in problem.actions}:
            cut = gum.BayesNet(network)
            for parent in list(cut.parents(lever)):
                cut.eraseArc(parent, cut.idFromName(lever))
            cut.cpt(lever).fillWith(1).normalize()
            gum.VariableElimination(cut).evidenceImpact(target.variable, [lever])

    loaded = [[gum.BNLearner(file, template) for file in files] for _ in range(3)]
    return cpu_seconds(lambda: list(map(decide, loaded.pop())), 2) / trials


def k2_climb(learner):
    learner.useGreedyHillClimbing()
    learner.useScoreK2()
    learner.setMaxIndegree(8)


def stable_pc(learner):
    learner.usePC()
    learner.useG2Test()
    learner.setPCAlpha(0.05)
    learner.setPCStable(True)
    learner.setPCMaxCondSetSize(3)


def by_pgmpy(problem, trials):
    """Adjustment in a known graph, which pyAgrum 3.3 does not offer."""
    from pgmpy.inference import CausalInference
    from pgmpy.models import DiscreteBayesianNetwork

    names, target = problem.data.names, problem.target.variable
    edges = [(names[a], names[b]) for a, b in np.argwhere(problem.knowledge.possible[0])]
    frames = [problem.data.trial(trial).to_pandas() for trial in range(trials)]

    def decide(frame):
        inference = CausalInference(DiscreteBayesianNetwork(edges).fit(frame))
        for action in problem.actions:
            inference.query([target], do={action.variable: "1"}, show_progress=False)

    return cpu_seconds(lambda: [decide(frame) for frame in frames], 2) / trials


def measure() -> list[Row]:
    """One row for each strategy and world. pgmpy's searches are far slower than pyAgrum's."""
    gum.setNumberOfThreads(1)
    logging.getLogger("pgmpy").setLevel(logging.ERROR)
    rows = []
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        alarm = network_scenario(example_network("alarm", folder), "BP=NORMAL")
        worlds = [(confounder, 1000, 20, {"knowledge": "roles"}), (alarm, 20, 4, {})]
        searches = [("bayesian", k2_climb), ("pc", stable_pc)]
        for (name, search), (scenario, batch, few, settings) in itertools.product(searches, worlds):
            seconds, problem = ours(name, scenario, batch, settings)
            theirs = by_pyagrum(problem, folder, few, search)
            rows.append(
                Row(f"`{name}` on {scenario.name}, per trial", seconds, "pyAgrum", theirs, 10)
            )
        seconds, problem = ours("backdoor", confounder, 1000, {})
        theirs = by_pgmpy(problem, 10)
        rows.append(Row("`backdoor` on confounder, per trial", seconds, "pgmpy", theirs, 10))
    return rows
