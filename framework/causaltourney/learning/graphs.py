"""From learned graphs to the effects of actions: fit each graph, then apply the do-calculus."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from causaltourney.arrays import (
    Array,
    Bools,
    Floats,
    Ints,
    compact,
    distinct_rows,
    trials_first,
    trials_last,
)
from causaltourney.errors import Declined, InputError
from causaltourney.learning.estimation import table_node
from causaltourney.learning.goals import goal_variables
from causaltourney.learning.linear_fits import linear_values
from causaltourney.learning.recorded import known_states
from causaltourney.model.actions import Action
from causaltourney.model.graphs import reachable, topological_order
from causaltourney.model.inference import do_values
from causaltourney.model.network import Network
from causaltourney.model.variables import Setting
from causaltourney.problems.data import Data
from causaltourney.problems.goal import Goal
from causaltourney.problems.knowledge import Knowledge

__all__ = ["Graphs", "graph_values"]

_LARGEST_FAMILY = 2**22
"""The most cells that the table of one variable and its parents may have."""
_SMALL_FRAME = 2**14
_SHARED_DENSITY = 2**17
_CHUNK_CELLS = 2**19


@dataclass(frozen=True, eq=False)
class Graphs:
    """One or more weighted graphs for each trial of a batch.

    ``edges`` has axes (graphs, parent, child). ``owners`` (graphs) gives each one's trial, in
    rising order. The ``weights`` (graphs) of a trial sum to 1.
    """

    edges: Bools
    owners: Ints
    weights: Floats

    @classmethod
    def of(cls, edges: Bools, counts: Ints | int = 1) -> Graphs:
        """Equally weighted graphs, of which each trial in turn has ``counts``."""
        counts = np.full(len(edges) // counts, counts) if isinstance(counts, int) else counts
        owners = np.repeat(np.arange(len(counts)), counts)
        return cls(edges, owners, 1 / counts[owners])

    @classmethod
    def joined(cls, trials: Sequence[Bools]) -> Graphs:
        """Equally weighted graphs, from those of each trial (graphs, parent, child)."""
        return cls.of(np.concatenate(trials), np.array([len(graphs) for graphs in trials]))

    @property
    def union(self) -> Bools:
        """The edges of any of a trial's graphs, so that a class has its undirected ones twice."""
        return np.logical_or.reduceat(self.edges, self._starts)

    @property
    def first(self) -> Bools:
        """The first graph of each trial, with axes (trials, parent, child)."""
        return self.edges[self._starts]

    def mean(self, values: Array) -> Floats:
        """From values with axes (graphs, actions), their weighted means (trials, actions)."""
        return np.add.reduceat(values * self.weights[:, None], self._starts)

    def towards(self, target: int | Sequence[int] | Bools) -> Graphs:
        """Only the edges that lead to some variables, given by position or marked.

        A trial's graphs that become equal are merged.
        """
        from causaltourney.kernels.graphs import keep_ancestors

        edges, wanted = np.array(self.edges, order="C"), np.zeros(self.edges.shape[1], dtype=bool)
        wanted[np.asarray(target)] = True
        keep_ancestors(edges, wanted)
        if len(self._starts) == len(edges):
            return Graphs(edges, self.owners, self.weights)
        trials = self.owners.astype(">u4").view(np.uint8).reshape(-1, 4)
        kept, which = distinct_rows(np.hstack([trials, _packed(edges)]))
        return Graphs(
            edges[kept], self.owners[kept], np.bincount(which, self.weights).astype(float)
        )

    @property
    def _starts(self) -> Ints:
        return np.searchsorted(self.owners, np.arange(self.owners[-1] + 1))


def graph_values(
    data: Data,
    graphs: Bools | Graphs,
    target: Goal | Setting,
    actions: Sequence[Action],
    pseudo_count: float = 0.0,
    within: Bools | None = None,
    *,
    ida: bool = False,
) -> Floats:
    """Expected utility less cost in each trial's graph, fitted to its data: (trials, actions).

    ``graphs`` are acyclic, with axes (trials, parent, child) in the order of the data's columns;
    or ``Graphs``, whose values are averaged. Tables are fitted as in ``fit``. Naming the edges
    that the graphs stay ``within`` (parent, child) saves time. Without a trial axis on the data,
    the graph and the result have none either.

    With any numeric variable, each variable is regressed on its parents. With ``ida``, the goal
    is regressed on each lever and the lever's parents instead.
    """
    check_told(actions)
    batch, goal = data.as_batch(), Goal.of(target).posed(data.variables, actions)
    if not isinstance(graphs, Graphs):
        graphs = Graphs.of(_checked(batch, np.asarray(graphs if data.batched else [graphs]) != 0))
    if data.numeric:
        linear = linear_values(batch, graphs.edges, graphs.owners, goal.utility, actions, ida)
        means = goal.net(graphs.mean(linear), actions)
        return means if data.batched else means[0]
    wanted, recorded = goal_variables(data, goal.variables), batch.as_recorded()
    graphs, sizes = graphs.towards(wanted), np.array(recorded.sizes)
    values = np.empty((len(graphs.edges), len(actions)))
    for frame, members in _frames(graphs, sizes, wanted, within):
        cells, names = family_cells(frame, sizes), needed_variables(data, frame, wanted, actions)
        if cells.max() > _LARGEST_FAMILY:
            raise Declined(f"{data.names[cells.argmax()]} has too many parents to fit a table")
        step = max(16, int(_CHUNK_CELLS // cells.sum()))
        for some in (members[at : at + step] for at in range(0, len(members), step)):
            trials, owners = np.unique(graphs.owners[some], return_inverse=True)
            part = recorded if len(trials) == batch.trials else recorded.take(trials)
            network = _fitted(data, part, names, frame, graphs.edges[some], owners, pseudo_count)
            values[some] = do_values(network, goal.utility, actions)
    means = goal.net(graphs.mean(values), actions)
    return means if data.batched else means[0]


def check_told(actions: Sequence[Action]) -> None:
    """Decline actions whose effect no graph over the data can give."""
    for action in actions:
        if action.uncertain:
            raise Declined(f"needs to know what each action sets, and is not told for {action}")
        if action.table is not None and action.table.probabilities.shape[:-1] != (1,):
            raise Declined(f"the table of {action} depends on a world that it has to learn")


def check_acyclic(names: Sequence[str], edges: Bools) -> None:
    """Refuse graphs (graphs, parent, child) of which one has a cycle."""
    for graph in edges[reachable(edges).diagonal(axis1=1, axis2=2).any(axis=1)]:
        parents = ([names[at] for at in np.flatnonzero(column).tolist()] for column in graph.T)
        topological_order(dict(zip(names, parents, strict=True)))  # Raises, and names the cycle.


def shared_edges(knowledge: Knowledge) -> Bools:
    """The edges (parent, child) that are possible in any trial of a batch."""
    edges: Bools = compact(knowledge.possible).max(axis=0)
    return edges


def family_cells(edges: Bools, sizes: Ints) -> Floats:
    """The cells of each variable's table in a graph, with axes (variables)."""
    cells: Floats = np.exp2(np.minimum(np.log2(sizes) @ edges, 100)).round() * sizes
    return cells


def needed_variables(
    data: Data, edges: Bools, wanted: Bools, actions: Sequence[Action]
) -> list[str]:
    """The variables that a network needs, given the ``edges`` that lead to the ``wanted`` ones.

    An action on several variables needs them all, whether or not they matter.
    """
    joint = {s.variable for a in actions if len(a.settings) > 1 for s in a.settings}
    leads = zip(data.names, edges.any(axis=1) | wanted, strict=True)
    return [name for name, on in leads if on or name in joint]


def _frames(
    graphs: Graphs, sizes: Ints, wanted: Bools, within: Bools | None
) -> Iterator[tuple[Bools, Ints]]:
    """Sets of edges, each with the graphs that lie within it and so share one pass of inference.

    A frame may have cycles: the product of its tables is still that of an acyclic graph in every
    world. A graph's frame depends on no other trial.
    """
    from causaltourney.kernels.graphs import density, keep_ancestors

    frame = ~np.eye(len(sizes), dtype=bool) if within is None else np.array(within, order="C")
    keep_ancestors(frame[None], wanted)
    if family_cells(frame, sizes).sum() <= _SMALL_FRAME and (
        density(frame, sizes, float(_SMALL_FRAME)) <= _SMALL_FRAME
    ):
        yield frame, np.arange(len(graphs.edges))
        return
    frames = graphs.edges.copy()
    for own in np.split(frames, graphs._starts[1:]):
        if len(own) > 1 and density(union := own.max(axis=0), sizes, 1e9) <= _SHARED_DENSITY:
            own[:] = union
    kept, which = distinct_rows(_packed(frames))
    for kind, index in enumerate(kept):
        yield frames[index], np.flatnonzero(which == kind)


def _fitted(
    data: Data,
    recorded: Data,
    names: list[str],
    frame: Bools,
    edges: Bools,
    owners: Ints,
    pseudo_count: float,
) -> Network:
    """One world for each graph, with the parents of ``frame`` and its owner's ``recorded`` rows.

    A parent that a graph lacks is summed out with its missing values, so it costs no rows.
    """
    from causaltourney.kernels.tables import fit_tables

    nodes, columns, held = [], data.names, np.ascontiguousarray(edges.T)
    for name in names:
        child = data.axis(name)
        above = frame[:, child].nonzero()[0]
        parents = tuple([columns[parent] for parent in above.tolist()])
        counts = recorded.family_counts(name, parents)[..., : data.sizes[child]]
        flat = np.array(trials_last(counts), order="C").reshape(-1, len(counts))
        shape = counts.shape[1:]
        table = fit_tables(flat, np.array(shape), owners, held[child, above], float(pseudo_count))
        table = trials_first(table.reshape(*shape, -1))
        if data.incomplete:
            table = table[known_states(data, *parents)]
        nodes.append(table_node(data, name, parents, table))
    return Network(nodes, check=False)


def _checked(data: Data, edges: Bools) -> Bools:
    names = data.names
    if edges.shape != (data.trials, len(names), len(names)):
        raise InputError(f"each trial needs a graph of {len(names)} × {len(names)} edges")
    check_acyclic(names, edges)
    return edges


def _packed(edges: Bools) -> Array:
    return np.packbits(edges.reshape(len(edges), -1), axis=1)
