"""The compiled loops over one graph (parent, child): its ancestors, paths and density."""

import numpy as np

from causaltourney.arrays import Bools, Floats, Ints
from causaltourney.kernels.compiling import kernel

_DENSEST = 2.0**19


@kernel
def list_ancestors(edges: Bools, wanted: Bools, order: Ints, cursors: Ints) -> int:
    """Put the ``wanted`` variables and their ancestors first in ``order``, and return how many.

    Without a cycle, each comes after its parents. ``order`` and ``cursors`` need an entry for each
    variable, and ``cursors`` ends negative for those not listed. Allocates nothing.
    """
    size, listed = len(edges), 0
    for variable in range(size):
        cursors[variable] = -1
    for start in range(size):
        if not wanted[start] or cursors[start] >= 0:
            continue
        # A depth-first search, whose stack grows down from the end of ``order``.
        top = size - 1
        order[top], cursors[start] = start, 0
        while top < size:
            child = order[top]
            parent = cursors[child]
            while parent < size and not (edges[parent, child] and cursors[parent] < 0):
                parent += 1
            cursors[child] = parent
            if parent < size:
                top -= 1
                order[top], cursors[parent] = parent, 0
            else:
                order[listed] = child
                listed, top = listed + 1, top + 1
    return listed


@kernel
def keep_ancestors(graphs: Bools, wanted: Bools) -> None:
    """Remove, in place, each edge (graphs, parent, child) that leads to no ``wanted`` variable."""
    size = len(wanted)
    order, cursors = np.empty(size, np.int64), np.empty(size, np.int64)
    for edges in graphs:
        list_ancestors(edges, wanted, order, cursors)
        for parent in range(size):
            for child in range(size):
                edges[parent, child] &= cursors[child] >= 0


@kernel
def density(edges: Bools, sizes: Ints, limit: float) -> float:
    """The cells of the cliques in a greedy triangulation, counted until they pass ``limit``."""
    size = len(edges)
    linked, neighbours = np.zeros((size, size), np.bool_), np.empty(size, np.int64)
    cells, total = np.empty(size), 0.0
    for node in range(size):
        cells[node] = sizes[node]
    for step in range(2 * size):
        # The first pass joins each family, and the second the neighbours of the cheapest node.
        moral = step < size
        node = step if moral else int(np.argmin(cells))
        count = 0
        for other in range(size):
            if (edges[other, node] or other == node) if moral else linked[node, other]:
                neighbours[count] = other
                count += 1
        if not moral:
            total += cells[node]
            if total > limit:
                break
            cells[node] = np.inf
            for other in neighbours[:count]:
                linked[other, node] = False
                cells[other] /= sizes[node]
        for one in neighbours[:count]:
            for other in neighbours[:count]:
                if one != other and not linked[one, other]:
                    linked[one, other] = True
                    cells[one] *= sizes[other]
    return total


@kernel
def thin(edges: Bools, strengths: Floats, sizes: Ints, wanted: Bools) -> None:
    """Remove the weakest edges that lead to ``wanted`` variables until inference is cheap.

    It works in place. An edge of infinite strength stays.
    """
    while True:
        leading = edges.copy()
        keep_ancestors(leading.reshape(1, *edges.shape), wanted)
        if density(leading, sizes, _DENSEST) <= _DENSEST:
            return
        cells, weights, count = np.empty(edges.size, np.int64), np.empty(edges.size), 0
        for cell in range(edges.size):
            if leading.flat[cell] and strengths.flat[cell] < np.inf:
                cells[count], weights[count] = cell, strengths.flat[cell]
                count += 1
        if count == 0:
            return
        for _ in range(1 + count // 12):
            weakest = np.argmin(weights[:count])
            edges.flat[cells[weakest]], weights[weakest] = False, np.inf


@kernel
def sinks_first(edges: Bools) -> Ints:
    """The variables, each after its children. Those on or above a cycle are missing."""
    size, count, at = len(edges), 0, 0
    waiting, queue = np.zeros(size, np.int64), np.empty(size, np.int64)
    for parent in range(size):
        children = 0
        for child in range(size):
            children += edges[parent, child]
        waiting[parent] = children
        if children == 0:
            queue[count], count = parent, count + 1
    while at < count:
        for parent in range(size):
            if edges[parent, queue[at]]:
                waiting[parent] -= 1
                if waiting[parent] == 0:
                    queue[count], count = parent, count + 1
        at += 1
    return queue[:count]


@kernel
def find_paths(edges: Bools, paths: Bools) -> None:
    """Mark the pairs that a directed path joins, each variable's from its children's."""
    paths[:] = False
    for parent in sinks_first(edges):
        _paths_from(edges, paths, parent)


@kernel
def remove_paths(edges: Bools, paths: Bools, parent: int) -> None:
    """Mend the paths after ``parent`` has lost an edge. Only it and its ancestors can lose any."""
    starts, descendants, count = np.empty(len(edges), np.int64), np.empty(len(edges), np.int64), 0
    for start in range(len(edges)):
        if start == parent or paths[start, parent]:
            # A child has fewer descendants than its parent, so this order puts it first.
            row, reached, at = paths[start], 0, count
            for end in range(len(edges)):
                reached += row[end]
            while at and descendants[at - 1] > reached:
                starts[at], descendants[at], at = starts[at - 1], descendants[at - 1], at - 1
            starts[at], descendants[at], count = start, reached, count + 1
    for start in starts[:count]:
        _paths_from(edges, paths, start)


@kernel
def _paths_from(edges: Bools, paths: Bools, parent: int) -> None:
    row = paths[parent]
    row[:] = False
    for child in range(len(edges)):
        if edges[parent, child] and not row[child]:
            below, row[child] = paths[child], True
            for end in range(len(edges)):
                row[end] |= below[end]


@kernel
def add_paths(paths: Bools, parent: int, child: int) -> None:
    """Mark the paths that a new edge opens."""
    below = paths[child]
    for start in range(len(paths)):
        if (start == parent or paths[start, parent]) and not paths[start, child]:
            row = paths[start]
            for end in range(len(paths)):
                row[end] |= below[end]
            row[child] = True


@kernel
def has_indirect_path(edges: Bools, paths: Bools, parent: int, child: int) -> bool:
    """Whether a longer path runs beside an edge, so that reversing it would close a cycle."""
    for other in range(len(edges)):  # noqa: SIM110
        if edges[other, child] and paths[parent, other]:
            return True
    return False
