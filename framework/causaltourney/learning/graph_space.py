"""The families and the graphs that knowledge allows over a few variables."""

import itertools
import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from causaltourney.arrays import Bools, Floats, Ints, Seeds
from causaltourney.errors import TooLarge
from causaltourney.learning.search import best_graphs, candidates
from causaltourney.learning.subsets import subset_members
from causaltourney.problems.knowledge import Knowledge

__all__: list[str] = []

_MOST_VARIABLES = 12
_MOST_OPTIONAL = 4
"""Where graphs are too many to list, the most parents of a variable beyond the required ones."""
_LISTED_CELLS = 2**23
_NO_LIMIT = 2**62

_Bounds = tuple[tuple[tuple[int, ...], tuple[int, ...], int], ...]
"""Each variable's required parents, its optional ones, and how many of those it needs."""


@dataclass(frozen=True, eq=False)
class GraphSpace:
    """Families, which are variables with one set of parents each, and the graphs made of them.

    ``graphs`` (graphs, variables) holds families, and is empty if they are too many to list.
    ``sets`` holds each variable's sets of parents as bits, in the order of the families.
    ``edges`` has axes (families, parent, child), and ``states`` (variables, cells) lists the joint
    states. All tables lie end to end in slots. ``layout`` is each family's variable, that
    variable's size, the family's first slot, and the slot of each cell (families, cells).
    """

    graphs: Ints
    sets: list[Ints]
    edges: Bools
    states: Ints
    layout: tuple[Ints, Ints, Ints, Ints]

    @property
    def slots(self) -> int:
        """The cells of all tables together."""
        return int(self.layout[2][-1])

    def draw(self, scores: Floats, seeds: Seeds, count: int) -> Ints:
        """Graphs (trials, count, variables) from the posterior, given scores (trials, families)."""
        drawn, _ = best_graphs(self.sets, scores, seeds, count, posterior=True)
        return _as_families(self.sets, drawn).reshape(len(seeds), count, -1)


def graph_space(sizes: tuple[int, ...], knowledge: Knowledge, kept: Ints) -> GraphSpace:
    """The space over the variables at the positions ``kept``, from one trial's knowledge."""
    if len(kept) > _MOST_VARIABLES:
        raise TooLarge(f"graphs are weighed over at most {_MOST_VARIABLES} variables")
    required, possible = (a[np.ix_(kept, kept)].T for a in (knowledge.required, knowledge.possible))
    needed = np.maximum(knowledge.min_parents[kept] - required.sum(axis=1), 0).tolist()
    bounds = tuple(
        (tuple(fixed), tuple(free), least)
        for (fixed, free), least in zip(
            map(candidates, possible, required, strict=True), needed, strict=True
        )
    )
    return _space(sizes, bounds)


@lru_cache(maxsize=8)
def _space(sizes: tuple[int, ...], bounds: _Bounds) -> GraphSpace:
    states = np.indices(sizes).reshape(len(sizes), -1)
    families, sets = _families(bounds, len(sizes))
    if (choices := math.prod(map(len, sets))) * states.shape[1] <= _LISTED_CELLS:
        # With equal scores, every acyclic graph is one of the best.
        scores, seed = np.zeros((1, len(families))), np.zeros(1, np.uint64)
        listed, _ = best_graphs(sets, scores, seed, choices, posterior=False, steps=_NO_LIMIT)
        graphs = _as_families(sets, listed)
    else:
        families, sets = _families(bounds, _MOST_OPTIONAL)
        graphs = np.zeros((0, len(sizes)), np.int64)
    shapes = [[sizes[variable] for variable in family] for family in families]
    starts = np.cumsum([0, *map(math.prod, shapes)])
    slots = np.empty((len(families), states.shape[1]), np.int64)
    for row, family, shape, start in zip(slots, families, shapes, starts[:-1], strict=True):
        row[:] = start + np.ravel_multi_index(states[family], shape)
    children = np.array([family[-1] for family in families])
    edges = np.zeros((len(families), len(sizes), len(sizes)), dtype=bool)
    edges[np.arange(len(families)), :, children] = subset_members(len(sizes))[np.concatenate(sets)]
    layout = (children, np.array(sizes)[children], starts, slots)
    return GraphSpace(graphs, sets, edges, states, layout)


def _families(bounds: _Bounds, most: int) -> tuple[list[list[int]], list[Ints]]:
    """Each family as its parents and then its child; and each variable's sets of parents."""
    families, sets = [], []
    for child, (required, optional, least) in enumerate(bounds):
        choices = [
            [*required, *chosen]
            for count in range(least, max(least, most) + 1)
            for chosen in itertools.combinations(optional, count)
        ]
        families += [[*parents, child] for parents in choices]
        sets.append(np.array([sum(1 << p for p in parents) for parents in choices], np.int64))
    return families, sets


def _as_families(sets: list[Ints], graphs: Ints) -> Ints:
    """From graphs (graphs, variables) that hold sets of parents, to those that hold families."""
    families, first = np.zeros((len(sets), 2 ** len(sets)), np.int64), 0
    for child, own in enumerate(sets):
        families[child, own] = np.arange(first, first + len(own))
        first += len(own)
    return families[np.arange(len(sets)), graphs]
