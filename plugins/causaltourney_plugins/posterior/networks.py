"""From fitted families to the framework's networks, which hold many worlds each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from causaltourney import Network, Node, NoisyOr, Table
from causaltourney.arrays import Bools, Floats, Ints, Seeds
from causaltourney.kernels.graphs import density, sinks_first

from ._families import Rows, fit_family
from .cases import Cases
from .priors import FORMS, KINDS, NOISY_OR
from .space import Space

_WIDE = 6
"""A noisy-OR with more parents than this is not written out as a table."""
_SHARED_DENSITY = 2.0**11
"""Worlds share a network as long as its cliques have no more cells than this."""
_ONLY = np.eye(len(KINDS), dtype=bool)


class Fit(NamedTuple):
    """Some copies of one variable's mechanism, given its ``parents`` (variables).

    ``tables`` has axes (copies, rows, states). A noisy-OR also has ``strengths`` (copies,
    parents + 1), whose last column is the leak, and then needs no rows in its tables.
    """

    parents: Bools
    tables: Floats
    strengths: Floats | None = None

    @property
    def wide(self) -> bool:
        """Whether it is a noisy-OR that is better not written out as a table."""
        strengths = self.strengths
        return strengths is not None and (strengths.shape[1] > _WIDE + 1 or not self.tables.size)


World = dict[int, Fit]
"""The fits of some variables, by their positions. Each has a mean and a draw."""


class Sample(NamedTuple):
    """Worlds from the posterior, with their ``weights`` (worlds).

    A world that has a weight holds mechanisms' posterior means, given the rest. The weighted sum
    of such worlds' values is the estimate. Those of weight zero are draws, which show its error.
    ``trials`` (worlds) says whose each world is.
    """

    network: Network
    weights: Floats
    trials: Ints


def fit(rows: Rows, child: int, parents: Bools, kind: int, draws: int, stream: Seeds) -> Fit:
    """One kind of mechanism's posterior mean, followed by some ``draws``."""
    _, tables, strengths = fit_family(rows, child, parents, KINDS, _ONLY[kind], 1 + draws, stream)
    return Fit(parents, tables[0], strengths if FORMS[kind] == NOISY_OR else None)


def stacked(space: Space, child: int, parents: Bools, fits: Sequence[Fit]) -> Floats:
    """The tables of all ``fits`` as tables over ``parents``, which include each one's own."""
    members, states = np.flatnonzero(parents), int(space.sizes[child])
    sizes = space.sizes[members]
    whole = np.empty((sum(len(one.tables) for one in fits), *sizes.tolist(), states))
    shapes, start = np.where(np.array([one.parents for one in fits])[:, members], sizes, 1), 0
    for one, shape in zip(fits, shapes.tolist(), strict=True):
        whole[start : start + len(one.tables)] = one.tables.reshape(-1, *shape, states)
        start += len(one.tables)
    return whole


def node_of(space: Space, child: int, parents: Bools, mechanism: Table | NoisyOr) -> Node:
    """A variable of the space as a node."""
    variable = space.variables[child]
    names = [space.variables[at].name for at in parents.nonzero()[0]]
    return Node(variable.name, mechanism, tuple(names), variable.states, child >= space.visible)


def network_of(space: Space, worlds: Sequence[World]) -> Network:
    """All copies of some worlds, in one network that has the edges of all.

    A world may leave out the variables that do not lead to the goal.
    """
    nodes, copies = [], len(next(iter(worlds[0].values())).tables)
    for child in sorted(set().union(*worlds)):
        size = space.sizes[child]
        idle = Fit(np.zeros(len(space.sizes), bool), np.full((copies, 1, size), 1 / size))
        fits = [world.get(child, idle) for world in worlds]
        parents: Bools = np.max([one.parents for one in fits], axis=0)
        if any(one.wide for one in fits):
            strengths = np.zeros((len(fits), copies, len(parents) + 1))
            for own, one in zip(strengths, fits, strict=True):
                own[:, np.append(one.parents, True)] = one.strengths
            flat = strengths.reshape(len(fits) * copies, -1)
            wide = NoisyOr(flat[:, :-1][:, parents], flat[:, -1])
            nodes.append(node_of(space, child, parents, wide))
        else:
            tables = stacked(space, child, parents, fits)
            nodes.append(node_of(space, child, parents, Table(tables)))
    return Network(nodes, check=False)


class _Group:
    """Worlds that share a network, with all their ``edges`` (parent, child) among ``used``."""

    def __init__(self, world: World, used: list[int]) -> None:
        self.worlds, self.edges = [world], np.zeros((len(used),) * 2, bool)
        self.wide = np.array([child in world and world[child].wide for child in used])
        for at, child in enumerate(used):
            if child in world:
                self.edges[:, at] = world[child].parents[used]

    def takes(self, other: _Group, sizes: Ints) -> bool:
        """Take in another group, unless inference would then be dear or meet a cycle."""
        edges = self.edges | other.edges
        if (self.wide != other.wide).any() or len(sinks_first(edges)) < len(edges):
            return False
        grows = (edges > self.edges).any()
        if grows and density(edges & ~self.wide, sizes, _SHARED_DENSITY) > _SHARED_DENSITY:
            return False
        self.worlds, self.edges = self.worlds + other.worlds, edges
        return True


def samples_of(cases: Cases, worlds: Sequence[World]) -> list[Sample]:
    """Equally likely worlds, in as few networks as keep inference cheap."""
    space, used = cases.space, sorted(set().union(*worlds))
    groups: list[_Group] = []
    for new in (_Group(world, used) for world in worlds):
        if not any(group.takes(new, space.sizes[used]) for group in groups[:-4:-1]):
            groups.append(new)
    samples = []
    for group in groups:
        weights = np.tile([1 / len(worlds), 0], len(group.worlds))
        trials = np.full(len(weights), cases.trial)
        samples.append(Sample(network_of(space, group.worlds), weights, trials))
    return samples
