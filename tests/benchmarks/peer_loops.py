"""The Bayesian strategy of ``numpy_loop``, with a peer library doing the learning.

Worlds, rows and the truth still come from numpy, which flatters each library.
"""

import logging

import numpy as np
import pandas as pd
from numpy_loop import parent_sets


def frame_and_causes(rows):
    causes = [f"C{index}" for index in range(rows.shape[1] - 2)]
    return pd.DataFrame(rows, columns=["H", *causes, "E"]), causes


def best_parents(causes, score):
    return max(([causes[at] for at in some] for some in parent_sets(len(causes))), key=score)


def with_pyagrum(rows):
    import pyagrum as gum

    frame, causes = frame_and_causes(rows)
    model = gum.fastBN(";".join([*(f"H->{cause}" for cause in causes), "E"]))
    learner = gum.BNLearner(frame, model)
    learner.setNumberOfThreads(1)
    learner.useScoreK2()
    for parent in best_parents(causes, lambda parents: learner.score("E", parents)):
        model.addArc(parent, "E")
    learner.useScoreLog2Likelihood()
    learner.useSmoothingPrior(1e-9)
    fitted, effects = learner.learnParameters(model.dag(), False), []
    for cause in causes:
        cut = gum.BayesNet(fitted)
        cut.eraseArc("H", cause)
        cut.cpt(cause).fillWith([0, 1])
        effects.append(gum.VariableElimination(cut).posterior("E")[1])
    return np.array(effects)


def with_pgmpy(rows):
    from pgmpy.inference import VariableElimination
    from pgmpy.models import DiscreteBayesianNetwork
    from pgmpy.parameter_estimator import DiscreteMLE
    from pgmpy.structure_score import K2

    logging.getLogger("pgmpy").setLevel(logging.ERROR)
    frame, causes = frame_and_causes(rows)
    states = {name: [0, 1] for name in frame}
    score = K2(frame, state_names=states)
    parents = best_parents(causes, lambda some: score.local_score("E", tuple(some)))
    edges = [*(("H", cause) for cause in causes), *((parent, "E") for parent in parents)]
    fitted, effects = DiscreteBayesianNetwork(edges).fit(frame, DiscreteMLE(state_names=states)), []
    for cause in causes:
        cut = fitted.do([cause])
        cut.get_cpds(cause).values[:] = [0, 1]
        effects.append(VariableElimination(cut).query(["E"], show_progress=False).values[1])
    return np.array(effects)
