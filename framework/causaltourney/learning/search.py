"""Searching for the graphs that score best, among those that the knowledge allows."""

from dataclasses import dataclass, field

import numpy as np

from causaltourney.arrays import Bools, Ints, Seeds
from causaltourney.errors import Declined, InputError
from causaltourney.learning.graphs import Graphs
from causaltourney.learning.scores import Score, tie_widths
from causaltourney.learning.subsets import subset_cells, term_lookup
from causaltourney.problems.data import Data
from causaltourney.problems.knowledge import Knowledge

EXHAUSTIVE_CELLS = 2**18
"""Search is exhaustive if the tables of all parent sets have at most this many cells together."""
_MOST_EXHAUSTIVE = 11
_MOST_MARKS = 2**30
_WARM_UP = 2
_EXPECTED_PARENTS = 4


@dataclass(frozen=True)
class Search:
    """A ``score``, and how to search by it.

    It finds the tied best graphs, or with ``posterior`` a sample of graphs. ``most`` bounds their
    number for each trial. ``max_parents`` binds only where the space is too large to exhaust.
    There, too, the prior odds of an edge are at most 4 to the number of its child's candidates.
    """

    score: Score = field(default_factory=Score)
    posterior: bool = False
    most: int = 16
    max_parents: int = 8

    def graphs(self, data: Data, knowledge: Knowledge, target: str, seeds: Seeds) -> Graphs:
        """The graphs of each trial of a batch. ``seeds`` (trials) break ties.

        Few variables are searched exhaustively. Otherwise the search climbs from the required
        edges, and drops the weakest edges until inference on ``target`` is cheap.
        """
        sizes = data.sizes
        if len(sizes) <= _MOST_EXHAUSTIVE:
            families = ((*sizes[:at], *sizes[at + 1 :], size) for at, size in enumerate(sizes))
            if sum(subset_cells(shape, len(sizes) - 1) for shape in families) <= EXHAUSTIVE_CELLS:
                return self._exhaust(data, knowledge, seeds)
        found = [
            self._climb(data.trial(trial), knowledge.trial(trial), data.axis(target), seed)
            for trial, seed in enumerate(seeds)
        ]
        return Graphs.of(np.concatenate(found), np.array([len(graphs) for graphs in found]))

    def _exhaust(self, data: Data, knowledge: Knowledge, seeds: Seeds) -> Graphs:
        from causaltourney.kernels.exhaustive import search

        bits, scores, sets = 1 << np.arange(len(data.names)), [], []
        possible, required = knowledge.possible.max(axis=0), knowledge.required.min(axis=0)
        for child, name in enumerate(data.names):
            counts, fixed, free = family(data, name, possible[:, child], required[:, child])
            scores.append(self.score.subsets(counts, len(free)))
            sets.append(subset_members(len(free)) @ bits[free] + bits[fixed].sum())
        limits = np.empty((data.trials, 3, len(bits)), np.int64)
        limits[:, 0], limits[:, 1] = bits @ knowledge.possible, bits @ knowledge.required
        limits[:, 2] = knowledge.min_parents
        unit = 1.0 if self.posterior else tie_widths(data)[:, None]
        parents, counts = search(
            np.ascontiguousarray(np.hstack(scores) / unit),
            np.concatenate(sets),
            np.cumsum([0, *map(len, sets)]),
            limits,
            np.array(seeds),
            self.most,
            self.posterior,
        )
        if not counts.all():
            raise contradiction()
        edges = np.empty((len(parents), len(bits), len(bits)), dtype=bool)
        for parent, bit in enumerate(bits):
            edges[:, parent] = parents & bit
        return Graphs.of(edges, counts)

    def _climb(self, data: Data, knowledge: Knowledge, target: int, seed: np.uint64) -> Bools:
        """One trial's graphs. Its variables are shuffled, so that their order breaks no tie."""
        from causaltourney.kernels import climbing, equivalence
        from causaltourney.kernels.graphs import sinks_first, thin
        from causaltourney.kernels.random_numbers import shuffle

        shuffle(order := np.arange(len(data.names)), stream := np.array([seed]))
        sizes, patterns, natural = np.array(data.sizes)[order], data.patterns(), data.natural()
        columns, lanes = patterns.columns[0][order], np.cumsum([1, *sizes])
        if columns.shape[1] * lanes[-1] > _MOST_MARKS:
            raise Declined(f"searches at most {_MOST_MARKS // lanes[-1]:,} rows of this width")
        whole = np.int32 if patterns.weights.sum() < 2**31 else np.int64
        weights = natural.T[order].take(patterns.taken[0], 1) * patterns.weights[0].astype(whole)
        rows = climbing.Rows(columns, weights, sizes, climbing.mark(columns, lanes), lanes)
        possible, required = (
            edges[order].take(order, 1) for edges in (knowledge.possible, knowledge.required)
        )
        flat, (known, kinds) = float(self.score.kind == "k2"), np.unique(sizes, return_inverse=True)
        spread = float(self.score.equivalent_samples * (self.score.kind == "bdeu"))
        lookups = np.stack([term_lookup(flat, int(size)) for size in known])
        least = knowledge.min_parents[order]
        tolls = np.log(np.maximum(possible.sum(axis=0) / _EXPECTED_PARENTS, 1)) * self.posterior
        rules = climbing.Rules(
            possible, required, least, self.max_parents, flat, spread, lookups, kinds, tolls
        )
        state = climbing.State(required.copy(), required.copy(), np.empty(required.shape))
        climbing.climb(rows, rules, state, tie_widths(data)[0])
        if len(sinks_first(required)) < len(order) or (state.edges.sum(axis=0) < least).any():
            raise contradiction()

        def thinned() -> Bools:
            edges = state.edges.copy()
            thin(edges, -state.gains, sizes, int(np.argmax(order == target)))
            return edges

        graphs = np.empty((self.most, *required.shape), dtype=bool)
        if self.posterior:
            for sweep in range(-_WARM_UP, self.most):
                climbing.wander(rows, rules, state, stream)
                graphs[max(sweep, 0)] = thinned()
        else:
            # BDeu and BIC tie on equivalent graphs, where both ends of an edge have the same rows.
            kind = np.unique(weights, axis=0, return_inverse=True)[1] if data.actions else sizes * 0
            free = reversible(possible, required, least) & (kind[:, None] == kind) & (flat == 0)
            graphs[:] = thinned()
            if listed := equivalence.list_class(graphs, free):
                graphs = graphs[:listed]
            else:
                for graph in graphs:
                    equivalence.stir(graph, free, stream)
        back = np.argsort(order)
        return graphs[:, back].take(back, 2)


def family(data: Data, child: str, possible: Bools, required: Bools) -> tuple[Ints, Ints, Ints]:
    """Counts with axes (trials, *required parents, *other possible ones, child), and their axes."""
    fixed, free, names = required.nonzero()[0], (possible > required).nonzero()[0], data.names
    parents = [names[parent] for parent in fixed.tolist() + free.tolist()]
    return data.family_counts(child, parents), fixed, free


def subset_members(candidates: int) -> Ints:
    """1 where a subset holds a candidate, with axes (subsets, candidates)."""
    return np.arange(2**candidates)[:, None] >> np.arange(candidates) & 1


def reversible(possible: Bools, required: Bools, min_parents: Ints) -> Bools:
    """The edges, with axes (..., parent, child), that the knowledge lets point either way."""
    free = possible & ~required & (min_parents == 0)[..., None, :]
    both: Bools = free & free.swapaxes(-1, -2)
    return both


def contradiction() -> InputError:
    """The error for knowledge that no graph satisfies."""
    return InputError("no acyclic graph has the required edges and the least numbers of parents")
