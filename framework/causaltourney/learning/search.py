"""Searching for the graphs that score best, among those that the knowledge allows."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from causaltourney.arrays import Bools, Floats, Ints, Seeds
from causaltourney.errors import Declined, InputError
from causaltourney.learning.goals import goal_variables
from causaltourney.learning.graphs import Graphs
from causaltourney.learning.scores import Score, tie_widths
from causaltourney.learning.subsets import subset_cells, subset_members, term_lookup
from causaltourney.problems.data import Data
from causaltourney.problems.goal import Goal
from causaltourney.problems.knowledge import Knowledge

__all__ = ["Search"]

EXHAUSTIVE_CELLS = 2**18
"""Search is exhaustive if the tables of all parent sets have at most this many cells together."""
_MOST_EXHAUSTIVE = 11
_MOST_STEPS = 50_000
_MOST_INDICATORS = 2**30
WARM_UP = 2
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

    def graphs(
        self, data: Data, knowledge: Knowledge, target: Goal | str | Sequence[str], seeds: Seeds
    ) -> Graphs:
        """The graphs of each trial of a batch. ``seeds`` (trials) break ties.

        Few variables are searched exhaustively, on the rows that lack no value. Otherwise the
        search climbs from the required edges, judging each move on the rows that are complete in
        its variables, and drops the weakest edges until inference on ``target`` is cheap.
        """
        sizes, wanted = data.sizes, goal_variables(data, target)
        if len(sizes) <= _MOST_EXHAUSTIVE:
            families = ((*sizes[:at], *sizes[at + 1 :], size) for at, size in enumerate(sizes))
            if sum(subset_cells(shape, len(sizes) - 1) for shape in families) <= EXHAUSTIVE_CELLS:
                return self._exhaust(data, knowledge, seeds)
        found = [
            self._climb(data.trial(trial), knowledge.trial(trial), wanted, seed)
            for trial, seed in enumerate(seeds)
        ]
        return Graphs.joined(found)

    def _exhaust(self, data: Data, knowledge: Knowledge, seeds: Seeds) -> Graphs:
        names, scores, sets = data.names, [], []
        bits = 1 << np.arange(len(names))
        possible, required = knowledge.possible.max(axis=0), knowledge.required.min(axis=0)
        for child, name in enumerate(names):
            fixed, free = candidates(possible[:, child], required[:, child])
            counts = _complete_counts(data, name, [names[parent] for parent in fixed + free])
            scores.append(self.score.subsets(counts, len(free)))
            sets.append(subset_members(len(free)) @ bits[free] + bits[fixed].sum())
        unit = 1.0 if self.posterior else tie_widths(data)[:, None]
        parents, counts = best_graphs(
            sets, np.hstack(scores) / unit, seeds, self.most, self.posterior, knowledge
        )
        return Graphs.of(as_edges(parents), counts)

    def _climb(self, data: Data, knowledge: Knowledge, wanted: Bools, seed: np.uint64) -> Bools:
        """One trial's graphs. Its variables are shuffled, so that their order breaks no tie."""
        from causaltourney.kernels import climbing, discrete_gains, equivalence
        from causaltourney.kernels.graphs import sinks_first, thin
        from causaltourney.kernels.random_numbers import shuffle

        shuffle(order := np.arange(len(data.names)), stream := np.array([seed]))
        sizes, patterns, natural = (
            np.array(data.sizes)[order],
            data.patterns(incomplete=True),
            data.natural(),
        )
        columns, offsets = patterns.columns[0][order], np.cumsum([1, *sizes])
        if columns.shape[1] * offsets[-1] > _MOST_INDICATORS:
            raise Declined(
                f"searches at most {_MOST_INDICATORS // offsets[-1]:,} rows of this width"
            )
        whole = np.int32 if patterns.weights.sum() < 2**31 else np.int64
        weights = natural.T[order].take(patterns.taken[0], 1) * patterns.weights[0].astype(whole)
        recorded, indicators = (
            np.array(data.recorded_sizes)[order],
            discrete_gains.indicators(columns, offsets),
        )
        sample = discrete_gains.Sample(
            columns, weights, sizes, recorded, bool(data.incomplete), indicators, offsets
        )
        possible, required = (
            edges[order].take(order, 1) for edges in (knowledge.possible, knowledge.required)
        )
        flat, (known, kinds) = float(self.score.kind == "k2"), np.unique(sizes, return_inverse=True)
        spread = float(self.score.equivalent_samples * (self.score.kind == "bdeu"))
        lookups = np.stack([term_lookup(flat, int(size)) for size in known])
        least = knowledge.min_parents[order]
        penalties = np.log(np.maximum(possible.sum(axis=0) / _EXPECTED_PARENTS, 1)) * self.posterior
        objective = discrete_gains.Objective(
            possible, required, least, self.max_parents, flat, spread, lookups, kinds, penalties
        )
        current = climbing.ScoredGraph(required.copy(), required.copy(), np.empty(required.shape))
        climbing.climb(sample, objective, current, tie_widths(data)[0])
        if len(sinks_first(required)) < len(order) or (current.edges.sum(axis=0) < least).any():
            raise contradiction()

        def thinned() -> Bools:
            edges = current.edges.copy()
            thin(edges, -current.gains, sizes, wanted[order])
            return edges

        graphs = np.empty((self.most, *required.shape), dtype=bool)
        if self.posterior:
            for sweep in range(-WARM_UP, self.most):
                climbing.gibbs_sweep(sample, objective, current, stream)
                graphs[max(sweep, 0)] = thinned()
        else:
            # BDeu and BIC tie on equivalent graphs, where both ends of an edge have the same rows.
            kind = np.unique(weights, axis=0, return_inverse=True)[1] if data.actions else sizes * 0
            free = reversible(possible, required, least) & (kind[:, None] == kind) & (flat == 0)
            graphs[:] = thinned()
            graphs = graphs[: equivalence.list_or_draw(graphs, free, stream)]
        back = np.argsort(order)
        return graphs[:, back].take(back, 2)


def best_graphs(
    sets: Sequence[Ints],
    scores: Floats,
    seeds: Seeds,
    most: int,
    posterior: bool,
    knowledge: Knowledge | None = None,
    steps: int = _MOST_STEPS,
) -> tuple[Ints, Ints]:
    """Up to ``most`` best acyclic graphs of each trial, or draws from their ``posterior``.

    ``sets`` holds each variable's choices of parents, with a bit for each parent, and ``scores``
    (trials, choices) has them end to end. Scores within 1 tie. Returns the choices made, with axes
    (graphs, variables), and how many graphs each trial has.
    """
    from causaltourney.kernels.exhaustive import search_graphs

    bits, limits = 1 << np.arange(len(sets)), np.zeros((len(seeds), 3, len(sets)), np.int64)
    if knowledge is None:
        limits[:, 0] = bits.sum()
    else:
        limits[:, 0], limits[:, 1] = bits @ knowledge.possible, bits @ knowledge.required
        limits[:, 2] = knowledge.min_parents
    scores, starts = np.ascontiguousarray(scores), np.cumsum([0, *map(len, sets)])
    parents, counts = search_graphs(
        scores, np.concatenate(sets), starts, limits, np.array(seeds), most, posterior, steps
    )
    if not counts.all():
        raise contradiction()
    return parents, counts


def as_edges(parents: Ints) -> Bools:
    """From the choices of ``best_graphs``, edges with axes (graphs, parent, child)."""
    count, size = parents.shape
    edges = np.empty((count, size, size), dtype=bool)
    for parent in range(size):
        edges[:, parent] = parents & 1 << parent
    return edges


def candidates(possible: Bools, required: Bools) -> tuple[list[int], list[int]]:
    """The positions of a variable's required parents, and of its other possible ones."""
    return required.nonzero()[0].tolist(), (possible > required).nonzero()[0].tolist()


def _complete_counts(data: Data, child: str, parents: list[str]) -> Ints:
    """A family's counts in the rows that lack no value, so that all families' scores compare."""
    others = [name for name in data.incomplete if name != child and name not in parents]
    counts = data.family_counts(child, others + parents)
    return counts.sum(axis=tuple(range(1, 1 + len(others)))) if others else counts


def reversible(possible: Bools, required: Bools, min_parents: Ints) -> Bools:
    """The edges, with axes (..., parent, child), that the knowledge lets point either way."""
    free = possible & ~required & (min_parents == 0)[..., None, :]
    both: Bools = free & free.swapaxes(-1, -2)
    return both


def contradiction() -> InputError:
    """The error for knowledge that no graph satisfies."""
    return InputError("no acyclic graph has the required edges and the least numbers of parents")
