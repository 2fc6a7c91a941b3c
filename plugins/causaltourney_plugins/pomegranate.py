"""Structures learned by the pomegranate library, then fitted and scored by exact inference.

The library breaks ties between graphs by the order of the columns, so it gets them shuffled. It
cannot require an edge, so the required ones are added afterwards.
"""

from typing import Any

import numpy as np

from causaltourney import Decision, Declined, Problem, Tag, strategy
from causaltourney.arrays import Array, Bools, Ints
from causaltourney.learning.goals import goal_variables
from causaltourney.learning.graphs import check_told, graph_values
from causaltourney.learning.recorded import observed_rows
from causaltourney.model.graphs import reachable

_MOST_EXACT = 9
_REQUIRES = {"pomegranate": 'pip install ".[pomegranate]"'}
_TAGS = [Tag.SLOW, Tag.ESTIMATES]
_TRACE = 1e-6
"""In place of a count of zero, whose logarithm would silently spoil the library's scores."""


@strategy(citation="Schreiber (2018); Yuan, Malone & Wu (2011)", tags=_TAGS, requires=_REQUIRES)
def pomegranate_exact(problem: Problem) -> Decision:
    """Let pomegranate find the graph of minimum description length, and apply the do-calculus."""
    knowledge = problem.knowledge
    wanted = np.ones_like(knowledge.causes)
    if len(wanted) > _MOST_EXACT:
        wanted = knowledge.causes | goal_variables(problem.data, problem.goal)
    if wanted.sum() > _MOST_EXACT:
        raise Declined(f"its exact search takes at most {_MOST_EXACT - 1} potential causes")
    columns, rows, weights = _rows(problem, wanted)
    barred = ~knowledge.possible[np.ix_(columns, columns)].T
    excluded = [tuple(np.flatnonzero(parents).tolist()) for parents in barred]
    options = {"algorithm": "exact", "exclude_parents": excluded}
    return _decide(problem, _learn(problem, columns, rows, weights, **options))


@strategy(citation="Schreiber (2018); Chow & Liu (1968)", tags=_TAGS, requires=_REQUIRES)
def pomegranate_chow_liu(problem: Problem) -> Decision:
    """Let pomegranate find the tree of greatest mutual information, and apply the do-calculus.

    Edges point away from a random root, unless the knowledge turns them round or rules them out.
    """
    possible = problem.knowledge.possible
    columns, rows, weights = _rows(problem, np.ones(len(possible), dtype=bool))
    # The library gives all columns as many states as the widest, and fails on those never seen.
    states = np.arange(rows.max(initial=0) + 1)
    rows = np.vstack([rows, np.tile(states[:, None], len(columns))])
    weights = np.concatenate([weights, np.full(len(states), _TRACE)])
    tree = _learn(problem, columns, rows, weights, algorithm="chow-liu")
    return _decide(problem, possible & (tree | (tree & ~possible).T))


def _rows(problem: Problem, wanted: Bools) -> tuple[Ints, Ints, Array]:
    """The wanted columns that vary, shuffled; the observed rows complete in them; their counts."""
    check_told(problem.actions)
    (states,), (weights,) = observed_rows(problem.data)
    kept = (weights > 0) & (problem.data.sizes > states.T)[:, wanted].all(axis=1)
    rows = states.T[kept].astype(np.int64)
    columns = problem.rng.permutation(np.flatnonzero(wanted & (rows != rows[:1]).any(axis=0)))
    return columns, rows[:, columns], weights[kept]


def _learn(problem: Problem, columns: Ints, rows: Ints, weights: Array, **options: Any) -> Bools:
    """The library's graph, with axes (parent, child) over all the data's columns."""
    import torch
    from pomegranate.bayesian_network import _learn_structure

    edges = np.zeros_like(problem.knowledge.possible)
    if len(columns) > 1:
        # This is the first step of BayesianNetwork.fit, without the far slower fitting of tables.
        counts = torch.tensor(weights, dtype=torch.float32)
        structure = _learn_structure(torch.tensor(rows), counts, pseudocount=_TRACE, **options)
        for child, parents in zip(columns, structure, strict=True):
            edges[columns[list(parents)], child] = True
    return edges


def _decide(problem: Problem, learned: Bools) -> Decision:
    """Add the required edges, drop learned ones that then lie on a cycle, and score the actions."""
    required = problem.knowledge.required
    graph = required | (learned & ~reachable(required | learned).T)
    values = graph_values(problem.data, graph, problem.goal, problem.actions)
    return Decision(values, values, diagnostics={"graph": graph})
