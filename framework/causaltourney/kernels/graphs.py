"""The compiled loops that fit many graphs at once and price inference in them."""

import numpy as np

from causaltourney.arrays import Bools, Floats, Ints
from causaltourney.kernels.compiling import kernel

_DENSEST = 2.0**19


@kernel
def tables(counts: Ints, sizes: Ints, owners: Ints, held: Bools, pseudo_count: float) -> Floats:
    """A variable's fitted table in each graph, with axes (cells, graphs).

    ``counts`` has axes (cells, trials), over parents and a child with these ``sizes``. ``held``
    (parents, graphs) says which parents each graph has; its table is constant along the others.
    """
    cells, graphs, states = len(counts), len(owners), sizes[-1]
    table, total = np.empty((cells, graphs)), np.empty(graphs)
    for cell in range(cells):
        for graph in range(graphs):
            table[cell, graph] = counts[cell, owners[graph]]
    stride = cells
    for axis in range(len(sizes)):
        span, stride = stride, stride // sizes[axis]
        for outer in range(0, cells, span):
            for first in range(outer, outer + stride):
                total[:] = 0.0
                for cell in range(first, outer + span, stride):
                    row = table[cell]
                    for graph in range(graphs):
                        total[graph] += row[graph]
                for cell in range(first, outer + span, stride):
                    row = table[cell]
                    if axis < len(held):
                        has = held[axis]
                        for graph in range(graphs):
                            own, summed = row[graph], total[graph]
                            row[graph] = own if has[graph] else summed
                    else:
                        for graph in range(graphs):
                            seen = total[graph] + pseudo_count * states
                            share = (row[graph] + pseudo_count) / seen
                            row[graph] = share if seen > 0 else 1 / states
    return table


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
    linked, around = np.zeros((size, size), np.bool_), np.empty(size, np.int64)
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
                around[count] = other
                count += 1
        if not moral:
            total += cells[node]
            if total > limit:
                break
            cells[node] = np.inf
            for other in around[:count]:
                linked[other, node] = False
                cells[other] /= sizes[node]
        for one in around[:count]:
            for other in around[:count]:
                if one != other and not linked[one, other]:
                    linked[one, other] = True
                    cells[one] *= sizes[other]
    return total


@kernel
def thin(edges: Bools, strengths: Floats, sizes: Ints, target: int) -> None:
    """Remove the weakest edges that lead to ``target`` until inference is cheap, in place.

    An edge of infinite strength stays.
    """
    while True:
        leading = edges.copy()
        keep_ancestors(leading.reshape(1, *edges.shape), np.arange(len(edges)) == target)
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
