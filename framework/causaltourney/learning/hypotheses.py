"""The posterior over the graphs of a small world, and over what each action hits.

Only the goal's variables and their potential causes take part, with the rows that are complete in
them, and tables have the BDeu prior. Where the graphs that the knowledge allows can be listed, they
are equally likely beforehand, so Markov-equivalent ones tie on observations. Otherwise some are
drawn, under a prior that is uniform over causal orders. An action that is not understood gives each
variable that it hits a table of its own (Eaton & Murphy 2007), and is expected to hit one variable.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from causaltourney.arrays import Floats, Ints
from causaltourney.errors import TooLarge
from causaltourney.learning.goals import goal_variables
from causaltourney.learning.graph_space import graph_space
from causaltourney.model.actions import Action, Changes
from causaltourney.problems.data import Data
from causaltourney.problems.problem import Problem

__all__ = ["beliefs"]

_MOST_CELLS = 512
"""The most combinations of states that the variables that take part may have."""
_MOST_WORK = 2**21
"""The most cells of all tables, times the actions plus the sets of actions not understood."""
_DRAWS = 48
"""The graphs drawn for each trial, where they are too many to list."""
_AT_ONCE = 2**22


@dataclass(frozen=True, eq=False)
class GraphBeliefs:
    """Posterior means, each with a leading trial axis.

    ``values`` (actions) is the expected utility less the cost. ``gains`` (actions) is the mutual
    information, in nats, between the graph and one more complete row. ``edges`` (parent, child) and
    ``hits`` (actions, variables) are probabilities, and NaN for a variable that cannot bear on the
    goal.
    """

    values: Floats
    gains: Floats
    edges: Floats
    hits: Floats


def is_understood(action: Action) -> bool:
    """Whether an action is known to override some variables, each with an independent chance."""
    return action.forces and not action.fails_jointly and not action.uncertain


def beliefs(problem: Problem, prior_rows: float = 4.0, trust: bool = True) -> GraphBeliefs:
    """What the rows so far imply, for a batched problem. Raises ``TooLarge`` past the limits.

    ``prior_rows`` is BDeu's equivalent sample size. Without ``trust``, no action is understood.
    """
    from causaltourney.kernels.hypotheses import score_families, weigh_graphs

    data, actions, goal = problem.data, problem.actions, problem.goal
    width, prior_rows = len(data.names), float(prior_rows)
    wanted = goal_variables(data, goal.variables)
    values, gains = np.empty((2, data.trials, len(actions)))
    edges = np.full((data.trials, width, width), np.nan)
    hits = np.full((data.trials, len(actions), width), np.nan)
    unknown = np.flatnonzero([not (trust and is_understood(action)) for action in actions])
    for knowledge, trials in problem.knowledge.groups():
        kept = np.flatnonzero(knowledge.causes | wanted)
        names, sizes = [data.names[at] for at in kept], tuple(data.sizes[at] for at in kept)
        if math.prod(sizes) > _MOST_CELLS:
            raise TooLarge(f"the target and its causes have over {_MOST_CELLS:,} joint states")
        space, cells = graph_space(sizes, knowledge, kept), math.prod(sizes)
        if space.slots * (len(actions) + 2 ** len(unknown)) > _MOST_WORK:
            raise TooLarge("there are too many tables and actions to weigh them all")
        utilities = goal.utility(
            dict(zip(names, space.states.astype(float), strict=True)).__getitem__
        )
        changes = Changes.of(actions, [data.variables[at] for at in kept])
        changes.states[unknown] = -1
        forced = (changes.states, changes.holds)
        step = max(1, _AT_ONCE // (cells * (len(actions) + 1) + len(space.edges)))
        for some in np.split(trials, range(step, len(trials), step)):
            part = data if len(some) == data.trials else data.take(some)
            evidence = (_by_action(part, actions, names), space.layout, forced, unknown, prior_rows)
            scores = score_families(*evidence)
            graphs = space.graphs[None]
            if not graphs.size:
                # A draw already reflects its score, so all draws weigh the same.
                graphs, scores = space.draw(scores, problem.seeds[some], _DRAWS), 0 * scores
            values[some], gains[some], families, hit = weigh_graphs(
                *evidence, graphs, scores, utilities
            )
            edges[np.ix_(some, kept, kept)] = np.einsum("tf,fpc->tpc", families, space.edges)
            hits[np.ix_(some, np.arange(len(actions)), kept)] = hit
    return GraphBeliefs(goal.net(values, actions), gains, edges, hits)


def _by_action(data: Data, actions: Sequence[Action], names: list[str]) -> Ints:
    """Joint counts with axes (trials, actions + 1, cells); the observed rows come last."""
    observed = data.counts_under(None, *names).reshape(data.trials, -1)
    counts = np.zeros((data.trials, len(actions) + 1, observed.shape[1]), np.int64)
    counts[:, -1] = observed
    for action in data.actions:
        counts[:, actions.index(action)] = data.counts_under(action, *names).reshape(observed.shape)
    return counts
