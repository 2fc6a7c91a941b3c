"""Drawing a set of terms for every equation, such that together they form no cycle."""

import numpy as np

from causaltourney.arrays import Floats, Ints
from causaltourney.learning.search import best_graphs, contradiction
from causaltourney.learning.subsets import subset_members
from causaltourney.model.graphs import reachable

from .families import Family

_MOST_EXACT = 13
_COOLING = np.concatenate([np.geomspace(0.01, 1, 16), np.ones(4)])
"""The power of the posterior in each sweep of the sampler of orders."""
_IMPOSSIBLE = -1e10
_NEGLIGIBLE = 12.0


def draw_sets(
    families: list[Family], size: int, count: int, rng: np.random.Generator
) -> list[Ints]:
    """For each family, its set in each of ``count`` graphs from the posterior.

    Only edges that could close a cycle tie the families together. Where few variables have such
    edges, the draws are exact (Koivisto & Sood 2004).
    """
    children = np.array([family.candidates.child for family in families], np.int64)
    edges = np.zeros((size, size), bool)
    for family, child in zip(families, children, strict=True):
        edges[family.candidates.terms % size, child] = True
    edges = (edges & reachable(edges).T)[np.ix_(children, children)]
    tied = np.flatnonzero(edges.any(axis=0))
    rivals = [np.flatnonzero(marks) for marks in edges[tied].T]
    codes, tables = [], []
    for family, own in zip(families, rivals, strict=True):
        codes.append(family.parents[:, children[tied[own]]] @ (1 << np.arange(len(own))))
        tables.append(np.full(1 << len(own), _IMPOSSIBLE))
        np.logaddexp.at(tables[-1], codes[-1], family.scores)
    chosen = np.zeros((len(families), count), np.int64)
    if len(tied):
        choose = exact_parents if len(tied) <= _MOST_EXACT else annealed_parents
        chosen[tied] = choose([rivals[at] for at in tied], [tables[at] for at in tied], count, rng)
    drawn = []
    for family, code, table, choice in zip(families, codes, tables, chosen, strict=True):
        # In this order, the sets of each choice of tied parents have chances that add up to 1.
        order = code.argsort(kind="stable")
        bounds = np.exp(family.scores - table[code])[order].cumsum()
        first, end = np.searchsorted(code[order], [choice, choice + 1])
        marks = bounds[end - 1] - (rng.permutation(count) + rng.random()) / count
        drawn.append(order[np.searchsorted(bounds, marks).clip(first, end - 1)])
    return drawn


def exact_parents(
    rivals: list[Ints], tables: list[Floats], count: int, rng: np.random.Generator
) -> list[Ints]:
    """Each variable's parents in some graphs, as a bit for each of its ``rivals``.

    ``tables`` holds each variable's log weights of all such choices.
    """
    sets = [subset_members(len(own)) @ (1 << own) for own in rivals]
    seed = rng.bit_generator.random_raw(1)
    graphs, _ = best_graphs(sets, np.concatenate(tables)[None], seed, count, posterior=True)
    return [np.searchsorted(own, drawn) for own, drawn in zip(sets, graphs.T, strict=True)]


def annealed_parents(
    rivals: list[Ints], tables: list[Floats], count: int, rng: np.random.Generator
) -> list[Ints]:
    """The same, through causal orders (Friedman & Koller 2003), each the end of a Gibbs chain.

    An order is a time from 0 to 1 for each variable. The chains cool side by side, and the better
    ones replace the worse (Del Moral, Doucet & Jasra 2006).
    """
    size, chains = len(rivals), np.arange(count)
    bits = np.zeros((size, size), np.int64)
    for child, own in enumerate(rivals):
        bits[own, child] = 1 << np.arange(len(own))
    within = np.concatenate([_subset_sums(table) for table in tables])
    starts = np.cumsum([0, *map(len, tables)])[:-1]
    neighbours = [np.flatnonzero(marks) for marks in bits + bits.T]
    # The chains start in orders that have every required parent before its child.
    required = within[starts + bits.sum(axis=0) - bits] < _IMPOSSIBLE / 2
    depths = reachable(required).sum(axis=0)
    times = (depths + rng.random((count, size))) / (depths.max() + 1)
    # Where in `within` each variable's score is, given the rivals that come before it.
    slots = starts + ((times[:, :, None] < times[:, None]) * bits).sum(axis=1)
    for power, rise in zip(_COOLING, np.diff(_COOLING, append=1), strict=True):
        for moved, around in enumerate(neighbours):
            near = around[times[:, around].argsort(axis=1)]
            at, bit = (chains[:, None], near), bits[moved, near]
            without = slots[at] - ((slots[at] - starts[near]) & bit)
            # In gap g, the variable follows the first g of its neighbours.
            own, lost = np.zeros((count, near.shape[1] + 1), np.int64), np.zeros((count, 1))
            own[:, 1:] = bits[near, moved].cumsum(axis=1)
            lost = np.hstack([lost, (within[without + bit] - within[without]).cumsum(axis=1)])
            ends = np.hstack([np.zeros((count, 1)), times[at], np.ones((count, 1))])
            lengths = ends[:, 1:] - ends[:, :-1]
            scores = power * (within[starts[moved] + own] - lost) + np.log(lengths + 1e-300)
            gap = _pick(scores, rng.random(count))
            times[:, moved] = ends[chains, gap] + rng.random(count) * lengths[chains, gap]
            slots[:, moved] = starts[moved] + own[chains, gap]
            slots[at] = without + bit * (np.arange(near.shape[1]) >= gap[:, None])
        survivors = _pick(rise * within[slots].sum(axis=1)[None], (chains + rng.random()) / count)
        times, slots = times[survivors], slots[survivors]
    if within[slots].min() < _IMPOSSIBLE / 2:
        raise contradiction()
    chosen = []
    for table, earlier in zip(tables, (slots - starts).T, strict=True):
        sets = np.flatnonzero(table > _subset_sums(table) - _NEGLIGIBLE)
        scores = np.where(sets & ~earlier[:, None], -np.inf, table[sets])
        chosen.append(sets[_pick(scores, rng.random(count))])
    return chosen


def _subset_sums(table: Floats) -> Floats:
    """For each set, the log of the total weight of its subsets."""
    sums = table.copy()
    for bit in range(len(table).bit_length() - 1):
        pairs = sums.reshape(-1, 2, 1 << bit)
        pairs[:, 1] = np.logaddexp(pairs[:, 0], pairs[:, 1])
    return sums


def _pick(scores: Floats, shares: Floats) -> Ints:
    """For each of some uniform ``shares``, an option by its log weight: (shares or 1, options)."""
    bounds = np.exp(scores - scores.max(axis=1, keepdims=True)).cumsum(axis=1)
    return np.asarray((bounds <= shares[:, None] * bounds[:, -1:]).sum(axis=1))
