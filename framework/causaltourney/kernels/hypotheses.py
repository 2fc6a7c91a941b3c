"""The compiled loops that weigh every graph. ``GraphSpace`` describes the layout."""

import math

import numpy as np

from causaltourney.arrays import Bools, Floats, Ints
from causaltourney.kernels.compiling import kernel
from causaltourney.kernels.scores import log_likelihood

Layout = tuple[Ints, Ints, Ints, Ints]
Forced = tuple[Ints, Floats]
_NEGLIGIBLE = 1e-3
"""The share of the posterior that the least likely graphs, which are skipped, may hold in all."""
_CERTAIN = 1 - 1e-10


@kernel
def score_families(
    counts: Ints, layout: Layout, forced: Forced, unknown: Ints, prior_rows: float
) -> Floats:
    """Log marginal likelihoods (trials, families), from counts (trials, actions + 1, cells)."""
    scores, slots = np.empty((len(counts), len(layout[0]))), layout[2][-1]
    tallies = np.empty((counts.shape[1], slots))
    room = (np.empty((2, slots)), np.empty(1 << len(unknown)))
    for trial in range(len(counts)):
        _tally(counts[trial], layout[3], tallies)
        for at in range(scores.shape[1]):
            scores[trial, at] = _score(tallies, layout, at, forced, unknown, prior_rows, room)
    return scores


@kernel
def weigh(
    counts: Ints,
    layout: Layout,
    forced: Forced,
    unknown: Ints,
    prior_rows: float,
    candidates: Ints,
    scores: Floats,
    wanted: Bools,
) -> tuple[Floats, Floats, Floats, Floats]:
    """For each trial: the actions' values and gains, and the chances of families and of hits.

    ``candidates`` (trials or 1, graphs, variables) are weighed by their families' ``scores``.
    """
    children, slots = layout[0], layout[2][-1]
    trials, actions, width = len(counts), len(forced[0]), candidates.shape[2]
    values, gains = np.zeros((trials, actions)), np.zeros((trials, actions))
    chances, hits = np.zeros((trials, len(children))), np.zeros((trials, actions, width))
    tallies, tables = np.empty((actions + 1, slots)), np.empty((actions, slots))
    room = (np.empty((2, slots)), np.empty(1 << len(unknown)))
    weights, struck = np.empty(candidates.shape[1]), np.empty(actions)
    for trial in range(trials):
        graphs = candidates[trial % len(candidates)]
        _tally(counts[trial], layout[3], tallies)
        _posterior(scores[trial], graphs, weights, chances[trial])
        for family in range(len(children)):
            if chances[trial, family]:
                _score(tallies, layout, family, forced, unknown, prior_rows, room)
                _fit(tallies, layout, family, forced, unknown, prior_rows, room, tables, struck)
                for action in range(actions):
                    hits[trial, action, children[family]] += chances[trial, family] * struck[action]
        for action in range(actions):
            value, gain = _predict(tables[action], layout, graphs, weights, chances[trial], wanted)
            values[trial, action], gains[trial, action] = value, gain
    return values, gains, chances, hits


@kernel
def _tally(counts: Ints, slots: Ints, tallies: Floats) -> None:
    """Sum each action's joint counts into the tables of all families."""
    tallies[:] = 0.0
    for source in range(len(counts)):
        for cell in range(counts.shape[1]):
            for family in range(len(slots) if counts[source, cell] else 0):
                tallies[source, np.uint64(slots[family, cell])] += counts[source, cell]


@kernel
def _score(
    tallies: Floats,
    layout: Layout,
    family: int,
    forced: Forced,
    unknown: Ints,
    prior_rows: float,
    room: tuple[Floats, Floats],
) -> float:
    """A family's log marginal likelihood, summed over the sets of unknown actions that hit it.

    Leaves the probability of each such set in ``room[1]``.
    """
    imposed, pooled, sets = forced[0], room[0][0], room[1]
    child, size = layout[0][family], layout[1][family]
    start, stop = layout[2][family], layout[2][family + 1]
    prior = prior_rows / (stop - start)
    own = np.empty(len(unknown))
    for rank in range(len(unknown)):
        odds = -math.log(max(imposed.shape[1] - 1, 1))
        own[rank] = odds + log_likelihood(tallies[unknown[rank]], start, stop, size, prior)
    for subset in range(len(sets)):
        _pool(tallies, start, stop, imposed[:, child], unknown, subset, pooled)
        sets[subset] = log_likelihood(pooled, start, stop, size, prior)
        for rank in range(len(unknown)):
            sets[subset] += own[rank] * (subset >> rank & 1)
    return _normalise(sets)


@kernel
def _fit(
    tallies: Floats,
    layout: Layout,
    family: int,
    forced: Forced,
    unknown: Ints,
    prior_rows: float,
    room: tuple[Floats, Floats],
    tables: Floats,
    struck: Floats,
) -> None:
    """After ``_score``: the family's mean table under each action, and the chance of each hit."""
    (imposed, holds), (scratch, sets) = forced, room
    child, size = layout[0][family], layout[1][family]
    start, stop, actions = layout[2][family], layout[2][family + 1], len(holds)
    pooled, fitted, prior = scratch[0], scratch[1], prior_rows / (stop - start)
    tables[:, start:stop], struck[:] = 0.0, 0.0
    for subset in range(len(sets)):
        if sets[subset] < 1e-9:
            continue
        _pool(tallies, start, stop, imposed[:, child], unknown, subset, pooled)
        _mean(pooled, start, stop, size, prior, fitted)
        rank = 0
        for action in range(actions):
            table = fitted
            if rank < len(unknown) and unknown[rank] == action:
                if subset >> rank & 1:
                    table, struck[action] = pooled, struck[action] + sets[subset]
                    _mean(tallies[action], start, stop, size, prior, table)
                rank += 1
            for slot in range(start, stop):
                tables[action, slot] += sets[subset] * table[slot]
    for action in range(actions):
        if imposed[action, child] >= 0:
            struck[action] = 1.0
            for slot in range(start, stop):
                tables[action, slot] *= 1 - holds[action, child]
            for slot in range(start + imposed[action, child], stop, size):
                tables[action, slot] += holds[action, child]


@kernel
def _pool(
    tallies: Floats, start: int, stop: int, imposed: Ints, unknown: Ints, subset: int, out: Floats
) -> None:
    """The counts from the rows that show a variable's own mechanism, if ``subset`` hits it."""
    out[start:stop], rank = 0.0, 0
    for source in range(len(tallies)):
        natural = source == len(imposed) or imposed[source] < 0
        if rank < len(unknown) and unknown[rank] == source:
            natural, rank = subset >> rank & 1 == 0, rank + 1
        for slot in range(np.uint64(start), np.uint64(stop if natural else start)):
            out[slot] += tallies[source, slot]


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
        for variable in range(graphs.shape[1] if weights[graph] else 0):
            chances[graphs[graph, variable]] += weights[graph]


@kernel
def _predict(
    table: Floats, layout: Layout, graphs: Ints, weights: Floats, chances: Floats, wanted: Bools
) -> tuple[float, float]:
    """Under one action's tables: P(target), and what a row tells about the graph.

    The gain is the entropy of the graphs' mixture less their mean entropy. Families that all
    graphs share cancel from the logarithms, and are multiplied in once.
    """
    starts, slots, cells = layout[2], layout[3], len(wanted)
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
            for cell in range(0 if chances[family] > _CERTAIN else cells):
                product[cell] *= table[np.uint64(slots[family, cell])]
                log_product[cell] += logs[np.uint64(slots[family, cell])]
        for cell in range(cells):
            mixture[cell] += product[cell]
            gain += shared[cell] * product[cell] * log_product[cell]
    for cell in range(cells):
        if mixture[cell] * shared[cell]:
            value += shared[cell] * mixture[cell] * wanted[cell]
            gain -= shared[cell] * mixture[cell] * math.log(mixture[cell])
    return value, gain
