"""The compiled loops that weigh every graph. ``GraphSpace`` describes the layout."""

import math

import numpy as np

from causaltourney.arrays import Floats, Ints
from causaltourney.kernels.compiling import kernel
from causaltourney.kernels.scores import log_likelihood

_Layout = tuple[Ints, Ints, Ints, Ints]
_Forced = tuple[Ints, Floats]
_NEGLIGIBLE = 1e-3
"""The share of the posterior that the least likely graphs, which are skipped, may hold in all."""
_CERTAIN = 1 - 1e-10


@kernel
def score_families(
    counts: Ints, layout: _Layout, forced: _Forced, unknown: Ints, prior_rows: float
) -> Floats:
    """Log marginal likelihoods (trials, families), from counts (trials, actions + 1, cells)."""
    scores, slots = np.empty((len(counts), len(layout[0]))), layout[2][-1]
    family_counts = np.empty((counts.shape[1], slots))
    scratch = (np.empty((2, slots)), np.empty(1 << len(unknown)))
    for trial in range(len(counts)):
        _sum_families(counts[trial], layout[3], family_counts)
        for at in range(scores.shape[1]):
            scores[trial, at] = _score(
                family_counts, layout, at, forced, unknown, prior_rows, scratch
            )
    return scores


@kernel
def weigh_graphs(
    counts: Ints,
    layout: _Layout,
    forced: _Forced,
    unknown: Ints,
    prior_rows: float,
    candidates: Ints,
    scores: Floats,
    utilities: Floats,
) -> tuple[Floats, Floats, Floats, Floats]:
    """For each trial: the actions' values and gains, and the chances of families and of hits.

    ``candidates`` (trials or 1, graphs, variables) are weighed by their families' ``scores``.
    ``utilities`` has one for each joint state.
    """
    children, slots = layout[0], layout[2][-1]
    trials, actions, width = len(counts), len(forced[0]), candidates.shape[2]
    values, gains = np.zeros((trials, actions)), np.zeros((trials, actions))
    chances, hits = np.zeros((trials, len(children))), np.zeros((trials, actions, width))
    family_counts, tables = np.empty((actions + 1, slots)), np.empty((actions, slots))
    scratch = (np.empty((2, slots)), np.empty(1 << len(unknown)))
    weights, hit_chances = np.empty(candidates.shape[1]), np.empty(actions)
    for trial in range(trials):
        graphs = candidates[trial % len(candidates)]
        _sum_families(counts[trial], layout[3], family_counts)
        _posterior(scores[trial], graphs, weights, chances[trial])
        for family in range(len(children)):
            if chances[trial, family]:
                _score(family_counts, layout, family, forced, unknown, prior_rows, scratch)
                _fit(
                    family_counts,
                    layout,
                    family,
                    forced,
                    unknown,
                    prior_rows,
                    scratch,
                    tables,
                    hit_chances,
                )
                for action in range(actions):
                    hits[trial, action, children[family]] += (
                        chances[trial, family] * hit_chances[action]
                    )
        for action in range(actions):
            value, gain = _predict(
                tables[action], layout, graphs, weights, chances[trial], utilities
            )
            values[trial, action], gains[trial, action] = value, gain
    return values, gains, chances, hits


@kernel
def _sum_families(counts: Ints, slots: Ints, family_counts: Floats) -> None:
    """Sum each action's joint counts into the tables of all families."""
    family_counts[:] = 0.0
    for source in range(len(counts)):
        for cell in range(counts.shape[1]):
            if counts[source, cell]:
                for family in range(len(slots)):
                    family_counts[source, np.uint64(slots[family, cell])] += counts[source, cell]


@kernel
def _score(
    family_counts: Floats,
    layout: _Layout,
    family: int,
    forced: _Forced,
    unknown: Ints,
    prior_rows: float,
    scratch: tuple[Floats, Floats],
) -> float:
    """A family's log marginal likelihood, summed over the sets of unknown actions that hit it.

    Leaves the probability of each such set in ``scratch[1]``.
    """
    imposed, pooled, sets = forced[0], scratch[0][0], scratch[1]
    child, size = layout[0][family], layout[1][family]
    start, stop = layout[2][family], layout[2][family + 1]
    prior = prior_rows / (stop - start)
    own = np.empty(len(unknown))
    for rank in range(len(unknown)):
        odds = -math.log(max(imposed.shape[1] - 1, 1))
        own[rank] = odds + log_likelihood(family_counts[unknown[rank]], start, stop, size, prior)
    for subset in range(len(sets)):
        _pool(family_counts, start, stop, imposed[:, child], unknown, subset, pooled)
        sets[subset] = log_likelihood(pooled, start, stop, size, prior)
        for rank in range(len(unknown)):
            sets[subset] += own[rank] * (subset >> rank & 1)
    return _normalise(sets)


@kernel
def _fit(
    family_counts: Floats,
    layout: _Layout,
    family: int,
    forced: _Forced,
    unknown: Ints,
    prior_rows: float,
    scratch: tuple[Floats, Floats],
    tables: Floats,
    hit_chances: Floats,
) -> None:
    """After ``_score``: the family's mean table under each action, and the chance of each hit."""
    (imposed, holds), (two_tables, sets) = forced, scratch
    child, size = layout[0][family], layout[1][family]
    start, stop, actions = layout[2][family], layout[2][family + 1], len(holds)
    pooled, fitted, prior = two_tables[0], two_tables[1], prior_rows / (stop - start)
    tables[:, start:stop], hit_chances[:] = 0.0, 0.0
    for subset in range(len(sets)):
        if sets[subset] < 1e-9:
            continue
        _pool(family_counts, start, stop, imposed[:, child], unknown, subset, pooled)
        _mean(pooled, start, stop, size, prior, fitted)
        rank = 0
        for action in range(actions):
            table = fitted
            if rank < len(unknown) and unknown[rank] == action:
                if subset >> rank & 1:
                    table, hit_chances[action] = pooled, hit_chances[action] + sets[subset]
                    _mean(family_counts[action], start, stop, size, prior, table)
                rank += 1
            for slot in range(start, stop):
                tables[action, slot] += sets[subset] * table[slot]
    for action in range(actions):
        if imposed[action, child] >= 0:
            hit_chances[action] = 1.0
            for slot in range(start, stop):
                tables[action, slot] *= 1 - holds[action, child]
            for slot in range(start + imposed[action, child], stop, size):
                tables[action, slot] += holds[action, child]


@kernel
def _pool(
    family_counts: Floats,
    start: int,
    stop: int,
    imposed: Ints,
    unknown: Ints,
    subset: int,
    out: Floats,
) -> None:
    """The counts from the rows that show a variable's own mechanism, if ``subset`` hits it."""
    out[start:stop], rank = 0.0, 0
    for source in range(len(family_counts)):
        natural = source == len(imposed) or imposed[source] < 0
        if rank < len(unknown) and unknown[rank] == source:
            natural, rank = subset >> rank & 1 == 0, rank + 1
        if natural:
            for slot in range(np.uint64(start), np.uint64(stop)):
                out[slot] += family_counts[source, slot]


@kernel
def _mean(counts: Floats, start: int, stop: int, size: int, prior: float, out: Floats) -> None:
    for row in range(start, stop, size):
        total = prior * size
        for slot in range(row, row + size):
            total += counts[slot]
        for slot in range(row, row + size):
            out[slot] = (counts[slot] + prior) / total


@kernel
def _normalise(logs: Floats) -> float:
    """Turn log weights into probabilities, and return the log of their sum."""
    top, total = -math.inf, 0.0
    for value in logs:
        top = max(top, value)
    for index in range(len(logs)):
        logs[index] = math.exp(logs[index] - top) if logs[index] > top - 40 else 0.0
        total += logs[index]
    for index in range(len(logs)):
        logs[index] /= total
    return top + math.log(total)


@kernel
def _posterior(scores: Floats, graphs: Ints, weights: Floats, chances: Floats) -> None:
    """Fill in the probability of each graph, and of each family."""
    for graph in range(len(graphs)):
        weights[graph] = 0.0
        for variable in range(graphs.shape[1]):
            weights[graph] += scores[graphs[graph, variable]]
    _normalise(weights)
    kept = 0.0
    for graph in range(len(graphs)):
        weights[graph] *= weights[graph] * len(graphs) > _NEGLIGIBLE
        kept += weights[graph]
    for graph in range(len(graphs)):
        weights[graph] /= kept
        if weights[graph]:
            for variable in range(graphs.shape[1]):
                chances[graphs[graph, variable]] += weights[graph]


@kernel
def _predict(
    table: Floats,
    layout: _Layout,
    graphs: Ints,
    weights: Floats,
    chances: Floats,
    utilities: Floats,
) -> tuple[float, float]:
    """Under one action's tables: the expected utility, and what a row tells about the graph.

    The gain is the entropy of the graphs' mixture less their mean entropy. Families that all
    graphs share cancel from the logarithms, and are multiplied in once.
    """
    starts, slots, cells = layout[2], layout[3], len(utilities)
    shared, mixture, logs = np.ones(cells), np.zeros(cells), np.empty(len(table))
    for family in range(len(chances)):
        if chances[family] > _CERTAIN:
            for cell in range(cells):
                shared[cell] *= table[np.uint64(slots[family, cell])]
        elif chances[family]:
            for slot in range(starts[family], starts[family + 1]):
                logs[slot] = math.log(table[slot]) if table[slot] else 0.0
    product, log_product, value, gain = np.empty(cells), np.empty(cells), 0.0, 0.0
    for graph in range(len(graphs)):
        if not weights[graph]:
            continue
        product[:], log_product[:] = weights[graph], 0.0
        for family in graphs[graph]:
            if chances[family] > _CERTAIN:
                continue
            for cell in range(cells):
                product[cell] *= table[np.uint64(slots[family, cell])]
                log_product[cell] += logs[np.uint64(slots[family, cell])]
        for cell in range(cells):
            mixture[cell] += product[cell]
            gain += shared[cell] * product[cell] * log_product[cell]
    for cell in range(cells):
        if mixture[cell] * shared[cell]:
            value += shared[cell] * mixture[cell] * utilities[cell]
            gain -= shared[cell] * mixture[cell] * math.log(mixture[cell])
    return value, gain
