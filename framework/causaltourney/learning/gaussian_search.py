"""Searching for the graphs of a linear-Gaussian model, by BIC."""

import numpy as np

from causaltourney.arrays import Bools, Floats, Ints, Seeds
from causaltourney.learning.correlations import Moments, check_linear, family_moments
from causaltourney.learning.graphs import Graphs
from causaltourney.learning.search import (
    WARM_UP,
    Search,
    as_edges,
    best_graphs,
    contradiction,
    reversible,
)
from causaltourney.problems.data import Data
from causaltourney.problems.knowledge import Knowledge

__all__ = ["gaussian_graphs"]

_MOST_EXHAUSTIVE = 14
_CHUNK_SCORES = 2**19
_RESTARTS = 20
_OVERFITTING = 1e6
"""The penalty for each parent beyond half the rows. So many would fit almost anything."""


def gaussian_graphs(search: Search, data: Data, knowledge: Knowledge, seeds: Seeds) -> Graphs:
    """Like ``search.graphs``, for numeric and two-state variables. The score is always BIC.

    In the posterior, each number of parents is equally likely at first (Friedman & Koller 2003).
    """
    check_linear(data)
    moments, groups = family_moments(data)
    knowledge, size = knowledge.spread(data.trials), len(groups)
    rows = moments.rows[groups].T
    penalties = _penalties(rows, knowledge, search.posterior)
    if size > _MOST_EXHAUSTIVE:
        return Graphs.joined(
            [
                _climb(search, moments, groups, trial, penalties[trial], knowledge, seed)
                for trial, seed in enumerate(seeds)
            ]
        )
    subsets = np.arange(1 << size)
    sets = [subsets[subsets >> child & 1 == 0] for child in range(size)]
    step, found = max(1, _CHUNK_SCORES // (size * len(sets[0]))), []
    for some in (slice(at, at + step) for at in range(0, data.trials, step)):
        determinants = [_log_determinants(matrices) for matrices in moments.correlation[:, some]]
        scores = []
        for child, parents in enumerate(sets):
            table = determinants[groups[child]]
            unexplained = table[parents | 1 << child] - table[parents]
            penalty = penalties[some, child].T[np.bitwise_count(parents)]
            scores.append(-rows[some, child] / 2 * unexplained - penalty)
        unit = 1.0 if search.posterior else _tie_width(rows[some].max(axis=1))
        scaled, told = (np.vstack(scores) / unit).T, knowledge.take(some)
        found.append(best_graphs(sets, scaled, seeds[some], search.most, search.posterior, told))
    choices, counts = map(np.concatenate, zip(*found, strict=True))
    return Graphs.of(as_edges(choices), counts)


def _tie_width(rows: Floats) -> Floats:
    return 1e-3 + 1e-11 * rows


def _penalties(rows: Floats, knowledge: Knowledge, posterior: bool) -> Floats:
    """What a number of parents takes off the log-likelihood: (trials, child, parents)."""
    parents, rows = np.arange(rows.shape[1]), rows[..., None]
    penalties: Floats = parents / 2 * np.log(np.maximum(rows, 2))
    penalties += _OVERFITTING * np.maximum(parents - np.maximum(rows - 1, 0) // 2, 0)
    if posterior:
        # The log of the number of ways to choose so many parents, beside the required ones.
        log_factorial = np.cumsum(np.log(np.maximum(parents, 1)))
        fixed = knowledge.required.sum(axis=1)[..., None]
        free = knowledge.possible.sum(axis=1)[..., None] - fixed
        chosen = np.clip(parents - fixed, 0, free)
        penalties += log_factorial[free] - log_factorial[chosen] - log_factorial[free - chosen]
    return penalties


def _log_determinants(correlation: Floats) -> Floats:
    """Those of every subset of the variables, with axes (subsets, trials).

    Each step doubles the subsets, by partialling one more variable out of the later ones.
    """
    from causaltourney.kernels.least_squares import RIDGE

    partial = correlation.transpose(1, 2, 0)[None]
    found = np.zeros((1, len(correlation)))
    for _ in range(correlation.shape[1]):
        variance, shared = np.maximum(partial[:, 0, 0], RIDGE), partial[:, 0, 1:]
        found = np.concatenate([found, found + np.log(variance)])
        later = partial[:, 1:, 1:]
        explained = shared[:, :, None] * (shared / variance[:, None])[:, None]
        partial = np.concatenate([later, later - explained])
    return found


def _climb(
    search: Search,
    moments: Moments,
    groups: Ints,
    trial: int,
    penalties: Floats,
    knowledge: Knowledge,
    seed: np.uint64,
) -> Bools:
    """One trial's graphs. Its variables are shuffled, so that their order breaks no tie."""
    from causaltourney.kernels import climbing, equivalence, gaussian_gains
    from causaltourney.kernels.graphs import sinks_first
    from causaltourney.kernels.random_numbers import shuffle

    shuffle(order := np.arange(len(groups)), stream := np.array([seed]))
    told, groups = knowledge.trial(trial), groups[order]
    possible, required = (edges[order].take(order, 1) for edges in (told.possible, told.required))
    least, rows = told.min_parents[order], moments.rows[groups, trial]
    correlation = moments.correlation[:, trial].take(order, 1).take(order, 2)
    sample = gaussian_gains.Sample(correlation, groups, rows)
    objective = gaussian_gains.Objective(
        possible, required, least, search.max_parents, penalties[order]
    )
    current = climbing.ScoredGraph(required.copy(), required.copy(), np.empty(required.shape))
    free = reversible(possible, required, least) & (groups[:, None] == groups)
    tie = float(_tie_width(rows).max())
    climbing.climb(sample, objective, current, tie)
    if len(sinks_first(required)) < len(order) or (current.edges.sum(axis=0) < least).any():
        raise contradiction()
    for _ in range(_RESTARTS):
        # An equivalent graph fits as well, and may have a better neighbour.
        equivalence.draw_member(current.edges, free, stream)
        climbing.climb(sample, objective, current, tie)
    graphs = np.tile(current.edges, (search.most, 1, 1))
    if search.posterior:
        for sweep in range(-WARM_UP, search.most):
            climbing.gibbs_sweep(sample, objective, current, stream)
            graphs[max(sweep, 0)] = current.edges
    else:
        graphs = graphs[: equivalence.list_or_draw(graphs, free, stream)]
    back = np.argsort(order)
    return graphs[:, back].take(back, 2)
