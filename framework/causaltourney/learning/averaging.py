"""The effects of actions, averaged over the graphs that a search finds."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from causaltourney.arrays import Bools, Floats, Ints, Seeds
from causaltourney.learning.correlations import check_linear
from causaltourney.learning.estimation import conditional, table_node
from causaltourney.learning.gaussian_search import gaussian_graphs
from causaltourney.learning.graphs import check_told, graph_values, shared_edges
from causaltourney.learning.recorded import known_states
from causaltourney.learning.scores import tie_widths
from causaltourney.learning.search import EXHAUSTIVE_CELLS, Search, candidates, contradiction
from causaltourney.learning.subsets import averaged_table, subset_cells, subset_members
from causaltourney.model.actions import Action
from causaltourney.model.network import Network
from causaltourney.problems.data import Data
from causaltourney.problems.goal import Goal
from causaltourney.problems.knowledge import Knowledge
from causaltourney.problems.problem import Problem

__all__ = ["learned_values"]

_SHARED_DENSITY = 2.0**18


def learned_values(
    problem: Problem, search: Search, pseudo_count: float = 0.0
) -> tuple[Floats, Bools]:
    """Expected utility less cost (trials, actions), and one graph of each trial (parent, child).

    Where the possible edges form no cycle, each variable picks its parents on its own. If they are
    few, the average is then exact, however many graphs it covers. With any numeric variable, it
    is over ``gaussian_graphs``, and graphs that tie are given as their union.
    """
    data, knowledge, seeds = problem.data, problem.knowledge, problem.seeds
    goal, actions, size = problem.goal, problem.actions, len(data.names)
    check_told(actions)
    if data.numeric:
        check_linear(data, goal.utility, actions)
        graphs = gaussian_graphs(search, data, knowledge, seeds)
        shown = graphs.first if search.posterior else graphs.union
        return graph_values(data, graphs, goal, actions), shown
    values, graph = np.empty((data.trials, len(actions))), np.empty((data.trials, size, size), bool)
    rest = np.ones(data.trials, dtype=bool)
    for told, trials in _ordered(knowledge, data.recorded_sizes):
        if len(trials) == data.trials:
            return _in_closed_form(data, told, goal, actions, seeds, search, pseudo_count)
        values[trials], graph[trials] = _in_closed_form(
            data.take(trials), told, goal, actions, seeds[trials], search, pseudo_count
        )
        rest[trials] = False
    if len(trials := np.flatnonzero(rest)):
        if len(trials) < data.trials:
            data, knowledge, seeds = data.take(trials), knowledge.take(trials), seeds[trials]
        graphs = search.graphs(data, knowledge, goal.variables, seeds)
        within = shared_edges(problem.knowledge)
        values[trials] = graph_values(data, graphs, goal, actions, pseudo_count, within)
        graph[trials] = graphs.first
    return values, graph


def _ordered(knowledge: Knowledge, sizes: tuple[int, ...]) -> list[tuple[Knowledge, Ints]]:
    """Each kind of knowledge in the batch that leaves no cycle and few parents, with its trials."""
    return [
        (told, trials)
        for told, trials in knowledge.groups()
        if _is_small(told.possible.tobytes(), told.required.tobytes(), sizes)
    ]


@lru_cache(maxsize=64)
def _is_small(possible_edges: bytes, required_edges: bytes, sizes: tuple[int, ...]) -> bool:
    from causaltourney.kernels.graphs import density, sinks_first

    possible, required = (
        np.frombuffer(edges, bool).reshape(len(sizes), -1).copy()
        for edges in (possible_edges, required_edges)
    )
    if len(sinks_first(possible)) < len(sizes):
        return False
    cells = 0
    for child, size in enumerate(sizes):
        fixed, free = candidates(possible[:, child], required[:, child])
        rows = math.prod([sizes[parent] for parent in fixed])
        cells += subset_cells((rows, *(sizes[parent] for parent in free), size), len(free))
    return cells <= EXHAUSTIVE_CELLS and (
        density(possible, np.array(sizes), _SHARED_DENSITY) <= _SHARED_DENSITY
    )


def _in_closed_form(
    data: Data,
    told: Knowledge,
    goal: Goal,
    actions: Sequence[Action],
    seeds: Seeds,
    search: Search,
    pseudo_count: float,
) -> tuple[Floats, Bools]:
    """A value is linear in each table, so averaged tables give the average over graphs.

    Sets of parents are compared on the rows that are complete in all of a variable's candidates.
    Each is then fitted to the rows that are complete in its own members.
    """
    from causaltourney.kernels.subsets import weigh_subsets

    names, nodes, recorded = data.names, [], data.as_recorded()
    graph = np.empty((len(names), len(names), data.trials), dtype=bool)
    graph[:] = told.required[..., None]
    for child, name in enumerate(names):
        fixed, free = candidates(told.possible[:, child], told.required[:, child])
        if len(fixed) + len(free) < told.min_parents[child]:
            raise contradiction()
        parents = tuple([names[parent] for parent in fixed + free])
        counts = recorded.family_counts(name, parents)[..., : data.sizes[child]]
        known = known_states(data, *parents)
        if free:
            held, weights = (
                subset_members(len(free)),
                search.score.subsets(counts[known], len(free)).T,
            )
            weights[held.sum(axis=1) + len(fixed) < told.min_parents[child]] = -np.inf
            streams = seeds + np.uint64(child)
            best = weigh_subsets(weights, tie_widths(data), search.posterior, streams)
            table = averaged_table(counts, len(free), weights.T, pseudo_count)
            graph[free, child] = (held.T > 0).take(best, axis=1)
        else:
            table = conditional(counts, pseudo_count)
        nodes.append(table_node(data, name, parents, table[known]))
    return goal.values(Network(nodes, check=False), actions), graph.transpose(2, 0, 1)
