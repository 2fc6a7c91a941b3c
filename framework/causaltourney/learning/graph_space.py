"""The families and the graphs that knowledge allows over a few variables."""

import itertools
import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from causaltourney.arrays import Bools, Floats, Ints, Seeds
from causaltourney.errors import TooLarge
from causaltourney.learning.search import contradiction
from causaltourney.model.graphs import reachable
from causaltourney.problems.knowledge import Knowledge

MAX_VARIABLES = 12
MAX_OPTIONAL = 4
"""Where graphs are too many to list, the most parents of a variable beyond the required ones."""
_LISTED_CELLS = 2**23

_Bounds = tuple[tuple[tuple[int, ...], tuple[int, ...], int], ...]
"""Each variable's required parents, its optional ones, and how many of those it needs."""


@dataclass(frozen=True, eq=False)
class GraphSpace:
    """Families, which are variables with one set of parents each, and the graphs made of them.

    ``graphs`` (graphs, variables) holds families, and is empty if they are too many to list.
    ``edges`` has axes (families, parent, child), and ``states`` (variables, cells) lists the joint
    states. All tables lie end to end in slots. ``layout`` is each family's variable, that
    variable's size, the family's first slot, and the slot of each cell (families, cells).
    """

    graphs: Ints
    edges: Bools
    states: Ints
    layout: tuple[Ints, Ints, Ints, Ints]

    @property
    def slots(self) -> int:
        """The cells of all tables together."""
        return int(self.layout[2][-1])

    def draw(self, scores: Floats, seeds: Seeds, count: int) -> Ints:
        """Graphs (trials, count, variables) from the posterior, given scores (trials, families)."""
        from causaltourney.kernels.exhaustive import search

        children, variables = self.layout[0], np.arange(len(self.states))
        parents = self.edges.any(axis=2) @ (1 << variables)
        starts = np.searchsorted(children, np.arange(len(variables) + 1))
        limits = np.zeros((len(seeds), 3, len(variables)), np.int64)
        limits[:, 0] = 2 ** len(variables) - 1
        drawn, found = search(scores, parents, starts, limits, np.array(seeds), count, True)
        if not found.all():
            raise contradiction()
        families = np.zeros((len(variables), 2 ** len(variables)), np.int64)
        families[children, parents] = np.arange(len(children))
        graphs: Ints = families[variables, drawn].reshape(len(seeds), count, -1)
        return graphs


def graph_space(sizes: tuple[int, ...], knowledge: Knowledge, kept: Ints) -> GraphSpace:
    """The space over the variables at the positions ``kept``, from one trial's knowledge."""
    if len(kept) > MAX_VARIABLES:
        raise TooLarge(f"graphs are weighed over at most {MAX_VARIABLES} variables")
    required, possible = (a[np.ix_(kept, kept)].T for a in (knowledge.required, knowledge.possible))
    needed = np.maximum(knowledge.min_parents[kept] - required.sum(axis=1), 0).tolist()
    bounds = tuple(
        (tuple(np.flatnonzero(must).tolist()), tuple(np.flatnonzero(may & ~must).tolist()), least)
        for must, may, least in zip(required, possible, needed, strict=True)
    )
    return _space(sizes, bounds)


@lru_cache(maxsize=8)
def _space(sizes: tuple[int, ...], bounds: _Bounds) -> GraphSpace:
    states = np.indices(sizes).reshape(len(sizes), -1)
    families, edges = _families(bounds, len(sizes))
    graphs = _listed(families, edges, states.shape[1])
    if not len(graphs):
        families, edges = _families(bounds, MAX_OPTIONAL)
    shapes = [[sizes[variable] for variable in family] for family in families]
    starts = np.cumsum([0, *map(math.prod, shapes)])
    slots = np.empty((len(families), states.shape[1]), np.int64)
    for row, family, shape, start in zip(slots, families, shapes, starts[:-1], strict=True):
        row[:] = start + np.ravel_multi_index(states[family], shape)
    children = np.array([family[-1] for family in families])
    return GraphSpace(graphs, edges, states, (children, np.array(sizes)[children], starts, slots))


def _families(bounds: _Bounds, most: int) -> tuple[list[list[int]], Bools]:
    """Each family as its parents and then its child; and as edges."""
    families = [
        [*required, *chosen, child]
        for child, (required, optional, least) in enumerate(bounds)
        for count in range(least, max(least, most) + 1)
        for chosen in itertools.combinations(optional, count)
    ]
    edges = np.zeros((len(families), len(bounds), len(bounds)), dtype=bool)
    for marks, family in zip(edges, families, strict=True):
        marks[family[:-1], family[-1]] = True
    return families, edges


def _listed(families: list[list[int]], edges: Bools, cells: int) -> Ints:
    """Every acyclic choice of a family for each variable; none if there are too many."""
    width, children = edges.shape[1], np.array([family[-1] for family in families])
    if math.prod(np.bincount(children).tolist()) * cells > _LISTED_CELLS:
        return np.zeros((0, width), np.int64)
    graphs, joined = np.zeros((1, 0), np.int64), np.zeros((1, width, width), dtype=bool)
    for child in range(width):
        own = np.flatnonzero(children == child)
        graphs = np.column_stack([graphs.repeat(len(own), axis=0), np.tile(own, len(graphs))])
        joined = (joined[:, None] | edges[own]).reshape(-1, width, width)
        acyclic = ~reachable(joined, range(child))[:, child, child]
        graphs, joined = graphs[acyclic], joined[acyclic]
    if not len(graphs):
        raise contradiction()
    return np.ascontiguousarray(graphs)
