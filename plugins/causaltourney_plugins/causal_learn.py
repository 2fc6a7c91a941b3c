"""Structures learned by the causal-learn library, with its own defaults.

The library breaks ties by the order of the columns, so it gets them shuffled. The knowledge is
applied to what it returns: edges are turned round or dropped, and the required ones are added.
"""

import contextlib
import io
from collections.abc import Callable
from typing import Annotated, Any

import numpy as np

from causaltourney import Decision, Parameter, Problem, Tag, strategy
from causaltourney.arrays import Array, Bools, Floats, Ints
from causaltourney.learning.classes import class_graphs, marked_edges
from causaltourney.learning.correlations import check_linear
from causaltourney.learning.graphs import check_told, graph_values
from causaltourney.problems.records import OBSERVED

_OPTIONS: dict[str, Any] = {
    "tags": [Tag.SLOW, Tag.ESTIMATES],
    "requires": {"causallearn": 'pip install ".[causal-learn]"'},
}
_SPARE_ROWS = 3
"""Fisher's z needs so many more rows than columns."""
_COLLINEAR = 1e-9
_Alpha = Annotated[float, Parameter("The level of the independence tests.", 1e-9, 0.99)]


@strategy(citation="Zheng et al. (2024); Spirtes, Glymour & Scheines (2000)", **_OPTIONS)
def causal_learn_pc(problem: Problem, alpha: _Alpha = 0.05) -> Decision:
    """Let causal-learn's PC find a class of graphs, and average over it as ``pc`` does."""
    from causallearn.search.ConstraintBased.PC import pc

    def learn(rows: Array) -> Bools:
        return marked_edges(pc(rows, alpha, _test(problem), show_progress=False).G.graph)

    return _decide(problem, learn, ida=True)


@strategy(citation="Zheng et al. (2024); Chickering (2002)", **_OPTIONS)
def causal_learn_ges(problem: Problem) -> Decision:
    """Let causal-learn's GES find a class by BIC or BDeu, and average over it as ``pc`` does."""
    from causallearn.search.ScoreBased.GES import ges

    score = "local_score_BIC" if problem.data.numeric else "local_score_BDeu"
    return _decide(problem, lambda rows: marked_edges(ges(rows, score)["G"].graph), ida=True)


@strategy(citation="Zheng et al. (2024); Spirtes, Meek & Richardson (1995)", **_OPTIONS)
def causal_learn_fci(problem: Problem, alpha: _Alpha = 0.05) -> Decision:
    """Let causal-learn's FCI find a PAG, and average over the graphs of the edges that may cause.

    A bidirected edge is dropped, and no effect is adjusted for the hidden cause behind it.
    """
    from causallearn.search.ConstraintBased.FCI import fci

    def learn(rows: Array) -> Bools:
        with contextlib.redirect_stdout(io.StringIO()):  # It prints edges whatever it is told.
            return marked_edges(fci(rows, _test(problem), alpha, show_progress=False)[0].graph)

    return _decide(problem, learn, ida=False)


@strategy(
    citation="Zheng et al. (2024); Shimizu et al. (2011)",
    tags=[*_OPTIONS["tags"], Tag.NEEDS_NUMBERS],
    requires=_OPTIONS["requires"],
)
def causal_learn_lingam(problem: Problem) -> Decision:
    """Let causal-learn's DirectLiNGAM find a graph, which needs shocks that are not normal."""
    from causallearn.search.FCMBased.lingam import DirectLiNGAM

    return _decide(problem, lambda rows: DirectLiNGAM().fit(rows).adjacency_matrix_.T != 0, False)


def _test(problem: Problem) -> str:
    return "fisherz" if problem.data.numeric else "chisq"


def _decide(problem: Problem, learn: Callable[[Array], Bools], ida: bool) -> Decision:
    data, goal, actions = problem.data, problem.goal, problem.actions
    check_told(actions)
    if data.numeric:
        check_linear(data, goal.utility, actions)
    possible, required = problem.knowledge.possible, problem.knowledge.required
    learned, (columns, rows) = np.zeros_like(possible), _rows(problem)
    if len(columns) > 1:
        learned[np.ix_(columns, columns)] = learn(rows)
    edges = required | (possible & (learned | (learned & ~possible).T))
    graphs = class_graphs(edges[None], problem.seeds, problem.as_batch().knowledge)
    values = graph_values(data, graphs, goal, actions, ida=ida)
    return Decision(values, values, diagnostics={"graph": edges})


def _rows(problem: Problem) -> tuple[Ints, Array]:
    """The columns that the library can take, shuffled, and the complete observed rows of them."""
    recorded = problem.data.measurements(*problem.data.names)
    rows = np.repeat(recorded.columns[0].T, (recorded.weights * (recorded.taken == OBSERVED))[0], 0)
    rows = rows[~np.isnan(rows).any(axis=1)]
    columns = problem.rng.permutation(np.flatnonzero((rows != rows[:1]).any(axis=0)))
    rows = rows[:, columns]
    if not problem.data.numeric or not len(columns):
        return columns, rows.astype(np.int64)
    rows = (rows - rows.mean(axis=0)) / rows.std(axis=0)
    kept = _independent(rows.T @ rows / len(rows))[: max(len(rows) - _SPARE_ROWS, 0)]
    return columns[kept], rows[:, kept]


def _independent(correlation: Floats) -> list[int]:
    """The columns that are no linear function of earlier ones."""
    kept = []
    for at in range(len(correlation)):
        if (left := correlation[at, at]) > _COLLINEAR:
            kept.append(at)
            correlation = correlation - np.outer(correlation[at], correlation[at]) / left
    return kept
