"""Which one experiment to run, to learn which of some graphs is true."""

import numpy as np

from causaltourney import Declined, Hypotheses, Problem, Tag, WhichGraph, strategy
from causaltourney.arrays import Floats, ratio
from causaltourney.learning.contingency import lever_axes
from causaltourney.model.graphs import reachable

COENEN = "Coenen, Rehder & Gureckis (2015)"


@strategy(batched=True, citation=f"Steyvers et al. (2003); {COENEN}", tags=[Tag.NEEDS_HYPOTHESES])
def expected_information(problem: Problem) -> Floats:
    """Take the action whose outcome is expected to tell most about which graph is true.

    The score is the mutual information between the two, as a share of its sum over the actions.
    """
    _hypotheses(problem)
    return _shares(WhichGraph("information").worth(problem.knowledge, problem.actions))


@strategy(batched=True, citation=COENEN, tags=[Tag.NEEDS_HYPOTHESES])
def positive_test(problem: Problem) -> Floats:
    """Set the variable that would put the most edges of one graph to work, if that graph were true.

    In each graph, count the share of edges that leave the variable or its descendants. The score
    is the largest of these shares, as a share of its sum over the actions.
    """
    edges = _hypotheses(problem).edges
    reached = reachable(edges) | np.eye(edges.shape[-1], dtype=bool)
    leaving = (reached * edges.sum(axis=-1)[..., None, :]).sum(axis=-1)
    centrality = ratio(leaving, edges.sum(axis=(-2, -1))[..., None], undefined=0).max(axis=1)
    return _shares(centrality[:, lever_axes(problem)])


def _hypotheses(problem: Problem) -> Hypotheses:
    if not isinstance(problem.goal, WhichGraph) or problem.knowledge.hypotheses is None:
        raise Declined("needs some graphs, and the goal of learning which is true")
    return problem.knowledge.hypotheses


def _shares(scores: Floats) -> Floats:
    scores = scores.round(14)  # Where no action tells anything, rounding errors must not decide.
    return ratio(scores, scores.sum(axis=1, keepdims=True), undefined=1 / scores.shape[1])
