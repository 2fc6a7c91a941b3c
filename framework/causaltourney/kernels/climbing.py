"""The compiled local search over graphs, for one data set: add, remove or reverse an edge."""

import math
from typing import NamedTuple

import numpy as np

from causaltourney.arrays import Bools, Floats, Seeds
from causaltourney.kernels import discrete_gains as discrete
from causaltourney.kernels import gaussian_gains as gaussian
from causaltourney.kernels.compiling import by_type, kernel
from causaltourney.kernels.graphs import add_paths, find_paths, has_indirect_path, remove_paths
from causaltourney.kernels.random_numbers import pick

_MOST_CHANGES = 8
"""How often a climb may change one edge if values are missing, as its moves can then go round."""
(_NONE,) = np.array([-1])
"""A plain literal would have each callee compiled once more."""

_Sample = discrete.Sample | gaussian.Sample
_Objective = discrete.Objective | gaussian.Objective
_update_gains = by_type(
    {discrete.Sample: discrete.update_gains, gaussian.Sample: gaussian.update_gains}
)
_reversal_gain = by_type(
    {discrete.Sample: discrete.reversal_gain, gaussian.Sample: gaussian.reversal_gain}
)


class ScoredGraph(NamedTuple):
    """A graph, its directed paths, and the gain from switching each edge: (parent, child)."""

    edges: Bools
    paths: Bools
    gains: Floats


@kernel
def climb(sample: _Sample, objective: _Objective, graph: ScoredGraph, tie: float) -> None:
    """Make the best move until none gains more than ``tie``. Of tied moves, the first is made."""
    edges, paths, gains = graph
    changes = np.zeros(edges.shape, np.int64)
    # With missing values a reversal needs counts of its own. They hold until a family changes.
    reversals, known = np.empty(edges.shape), np.zeros(edges.shape, np.bool_)
    find_paths(edges, paths)
    for child in range(len(edges)):
        _update_gains(sample, objective, edges, gains, child)
    while True:
        best, tail, head, reverse = 0.0, _NONE, _NONE, False
        for parent in range(len(edges)):
            for child in range(len(edges)):
                gain = gains[parent, child]
                if sample.incomplete and changes[parent, child] >= _MOST_CHANGES:
                    continue
                if gain > best + tie and not paths[child, parent]:
                    best, tail, head, reverse = gain, parent, child, False
                if edges[parent, child]:
                    gain += gains[child, parent]
                    if sample.incomplete:
                        if not known[parent, child]:
                            gain = _reversal_gain(sample, objective, edges, gains, parent, child)
                            reversals[parent, child], known[parent, child] = gain, True
                        gain = reversals[parent, child]
                    if gain > best + tie and not has_indirect_path(edges, paths, parent, child):
                        best, tail, head, reverse = gain, parent, child, True
        if tail < 0:
            return
        changes[tail, head] += 1
        for changed in (head, tail if reverse else head):
            known[changed, :] = known[:, changed] = False
        _switch(sample, objective, graph, tail, head)
        if reverse:
            _switch(sample, objective, graph, head, tail)


@kernel
def gibbs_sweep(sample: _Sample, objective: _Objective, graph: ScoredGraph, stream: Seeds) -> None:
    """Redraw each pair in turn: joined one way, the other way or not at all."""
    edges, paths, gains = graph
    weights = np.empty(3)
    for one in range(len(edges)):
        for other in range(one):
            a, b = (other, one) if edges[other, one] else (one, other)
            # The choices: stay, switch a → b, or have b → a in place of whatever there is.
            first = -np.inf if paths[b, a] else gains[a, b]
            if not edges[a, b]:
                second = -np.inf if paths[a, b] else gains[b, a]
            elif has_indirect_path(edges, paths, a, b):
                second = -np.inf
            elif sample.incomplete:
                second = _reversal_gain(sample, objective, edges, gains, a, b)
            else:
                second = gains[b, a] + gains[a, b]
            top = max(0.0, first, second)
            if max(first, second) > -20:
                weights[0], weights[1] = math.exp(-top), math.exp(first - top)
                weights[2] = math.exp(second - top)
                choice = pick(weights, stream)
                if choice == 1 or (choice == 2 and edges[a, b]):
                    _switch(sample, objective, graph, a, b)
                if choice == 2:
                    _switch(sample, objective, graph, b, a)


@kernel
def _switch(
    sample: _Sample, objective: _Objective, graph: ScoredGraph, parent: int, child: int
) -> None:
    edges, paths, gains = graph
    edges[parent, child] = not edges[parent, child]
    if edges[parent, child]:
        add_paths(paths, parent, child)
    elif not has_indirect_path(edges, paths, parent, child):
        remove_paths(edges, paths, parent)
    _update_gains(sample, objective, edges, gains, child)
