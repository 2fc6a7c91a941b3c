"""Constraint-based structure learning: the PC algorithm."""

from collections.abc import Sequence

import numpy as np

from causaltourney.arrays import Seeds
from causaltourney.learning.correlations import check_linear, observed_moments
from causaltourney.learning.goals import goal_variables
from causaltourney.learning.graphs import Graphs
from causaltourney.learning.independence import Statistic
from causaltourney.learning.recorded import observed_rows
from causaltourney.learning.search import reversible
from causaltourney.model.graphs import reachable
from causaltourney.problems.data import Data
from causaltourney.problems.goal import Goal
from causaltourney.problems.knowledge import Knowledge

__all__ = ["pc_graphs"]

_NEVER_THINNED = 6
"""Graphs of so few variables keep all their edges."""


def pc_graphs(
    data: Data,
    knowledge: Knowledge,
    target: Goal | str | Sequence[str],
    seeds: Seeds,
    alpha: float = 0.05,
    depth: int = 3,
    statistic: Statistic = "g",
    most: int = 24,
) -> Graphs:
    """The equivalence class that PC finds in the observed rows of each trial of a batch.

    An edge goes if its ends test independent at level ``alpha``, given up to ``depth`` of the
    possible parents of either. The set that separates best decides the colliders. A class of
    more than ``most`` graphs, or one whose colliders conflict, is sampled with ``seeds`` (trials).
    The weakest edges are dropped until inference on ``target`` is cheap. Each test uses the
    rows that are complete in its own variables. With any numeric variable, the test is Fisher's z
    on ``observed_moments``, and no edge is dropped.
    """
    from causaltourney.kernels.graphs import thin
    from causaltourney.kernels.pc import learn
    from causaltourney.kernels.pc_tests import Correlations, Rows
    from causaltourney.kernels.skeleton import PcOptions

    bounds = (knowledge.possible, knowledge.required, knowledge.min_parents)
    some = knowledge if any(a.strides[0] for a in bounds) else knowledge.take(slice(1))
    possible, required = some.possible, some.required
    free = reversible(possible, required, some.min_parents)
    # A pair that cannot be joined is still tested if it may meet at a collider of unknown edges.
    meet = possible | (free.astype(np.float32) @ possible.swapaxes(1, 2).astype(np.float32) > 0)
    meet = (meet | meet.swapaxes(1, 2)) & ~np.eye(len(data.names), dtype=bool)
    before = reachable(possible)
    tested = meet & ~required & ~required.swapaxes(1, 2) & (before | ~before.swapaxes(1, 2))
    told = np.empty((data.trials, 4, *possible.shape[1:]), dtype=bool)
    told[:] = np.stack([possible, required, free, tested], axis=1)
    batch: Correlations | Rows
    if data.numeric:
        check_linear(data)
        moments = observed_moments(data)
        batch = Correlations(moments.correlation, moments.rows)
    else:
        sizes = np.array(data.sizes)
        batch = Rows(*observed_rows(data), sizes, statistic != "g")
    wanted = goal_variables(data, target)
    options = PcOptions(float(alpha), depth, most)
    least = np.array(knowledge.min_parents, order="C")
    edges, counts, strengths = learn(batch, told, least, options, np.array(seeds))
    graphs = Graphs.of(edges, counts)
    if not data.numeric and len(data.names) > _NEVER_THINNED:
        for graph, trial in zip(graphs.edges, graphs.owners.tolist(), strict=True):
            thin(graph, strengths[trial], sizes, wanted)
    return graphs
