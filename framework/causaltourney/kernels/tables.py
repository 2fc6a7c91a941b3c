"""The compiled loops that fit a variable's table to counts, for many sets of parents at once."""

import numpy as np

from causaltourney.arrays import Bools, Floats, Ints
from causaltourney.kernels.compiling import kernel


@kernel
def fit_tables(counts: Ints, sizes: Ints, owners: Ints, held: Bools, pseudo_count: float) -> Floats:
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
def average_tables(
    counts: Floats, sizes: Ints, states: int, priors: Floats, weights: Floats
) -> Floats:
    """The mean of the subsets' tables by ``weights`` (subsets, trials), shaped as the counts.

    ``counts`` has axes (trials, cells), and ``sizes`` are the candidates'.
    """
    trials, cells = counts.shape
    result, table, places = np.zeros((trials, cells)), np.empty(cells), np.empty(cells, np.uint32)
    for subset in range(len(priors)):
        # places[cell] is the cell of the subset's own table that a cell of the full one falls in.
        done = length = states
        for state in range(states):
            places[state] = state
        for axis in range(len(sizes) - 1, -2, -1):
            size = sizes[axis] if axis >= 0 else cells // done
            held = subset >> axis & 1 if axis >= 0 else 1
            for cell in range(done, done * size):
                places[cell] = places[cell - done] + length * held
            done, length = done * size, length * size if held else length
        for trial in range(trials):
            weight = weights[subset, trial]
            if weight > 0:
                for cell in range(length):
                    table[cell] = priors[subset]
                for cell in range(cells):
                    table[places[cell]] += counts[trial, cell]
                for row in range(np.uint64(0), np.uint64(length), np.uint64(states)):
                    total = 0.0
                    for cell in range(row, row + np.uint64(states)):
                        total += table[cell]
                    scale = weight / total
                    for cell in range(row, row + np.uint64(states)):
                        table[cell] = table[cell] * scale if total > 0 else weight / states
                for cell in range(cells):
                    result[trial, cell] += table[places[cell]]
    return result
