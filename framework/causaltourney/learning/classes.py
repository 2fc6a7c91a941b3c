"""Equivalence classes that other learners have found."""

import numpy as np

from causaltourney.arrays import Array, Bools, Seeds
from causaltourney.learning.graphs import Graphs
from causaltourney.problems.knowledge import Knowledge

__all__ = ["class_graphs", "marked_edges"]

TAIL, ARROW, CIRCLE = -1, 1, 2
"""causal-learn's marks for the ends of an edge."""


def marked_edges(marks: Array) -> Bools:
    """The directions (parent, child) that a CPDAG or PAG leaves open, by the mark at each parent.

    No edge leaves an arrowhead, so a bidirected edge goes. A circle is a tail, unless it faces one.
    """
    edges: Bools = (marks == TAIL) | ((marks == CIRCLE) & (marks.T != TAIL))
    return edges


def class_graphs(
    edges: Bools, seeds: Seeds, knowledge: Knowledge | None = None, most: int = 24
) -> Graphs:
    """The members of each trial's class, given as ``edges`` (trials, parent, child).

    An undirected edge is listed both ways. As in ``pc_graphs``, a class of more than ``most``
    graphs is sampled. So is one with a cycle, or that cannot avoid a new collider: each draw goes
    against few of its arrows, and against none of the batched ``knowledge``.
    """
    from causaltourney.kernels.pc import FORBIDDEN, class_members

    size, members = edges.shape[1], []
    for trial, given in enumerate(np.ascontiguousarray(edges & ~np.eye(size, dtype=bool))):
        adjacent, arrows = given | given.T, (given & ~given.T).astype(np.int64)
        if knowledge is not None:
            told = knowledge.trial(trial)
            arrows[adjacent & ~told.possible.T] = FORBIDDEN
            arrows[told.required] = FORBIDDEN * size
        out, stream = np.empty((most, size, size), dtype=bool), np.array([seeds[trial]])
        members.append(out[: class_members(adjacent, arrows, given & given.T, out, stream)])
    return Graphs.joined(members)
