"""Mechanisms that are full tables."""

import math

import numpy as np

from causaltourney.arrays import Floats
from causaltourney.kernels.counting import accumulate, encode
from causaltourney.kernels.random_numbers import (
    draw,
    gamma,
    integer,
)
from causaltourney.kernels.scores import log_likelihood

from ._families import encode_parents, table_cells
from ._lines import redraw
from ._recording import move_along_line, project
from ._routines import borrowed, inlined, routine
from ._state import CHANCE, TALLY, TINY, Run, Struct
from ._steps import log_add
from .priors import CERTAINTIES, CONCENTRATIONS, NOISY_OR

_LOG_CERTAIN = np.log(np.maximum(CERTAINTIES, 1e-300))
_LOG_UNCERTAIN = np.log1p(-CERTAINTIES)
_PAIRS = 6
_log_likelihood = borrowed(log_likelihood)


@inlined
def tally(run: Run, node: Struct) -> int:
    """Count the family's completed rows into TALLY, and return its cells; zero if too many."""
    cells, child, work = table_cells(node), node.members[0], run.work
    if cells:
        codes = run.codes[: run.chain.rows]
        encode_parents(node, run.states, codes)
        encode(codes, run.states[child], node.sizes[0])
        for cell in range(cells):
            work[TALLY, cell] = 0.0
        accumulate(work[TALLY], codes, run.counts[child])
    return cells


@routine
def _row(work: Floats, start: int, size: int, kind: int) -> tuple[float, float]:
    """A row's log marginal likelihood, and the part of it that comes from being certain."""
    total = most = 0.0
    for cell in range(start, start + size):
        total, most = total + work[TALLY, cell], max(most, work[TALLY, cell])
    if total == 0:
        return 0.0, _LOG_CERTAIN[kind]
    dirichlet = _log_likelihood(work[TALLY], start, start + size, size, CONCENTRATIONS[kind])
    dirichlet += _LOG_UNCERTAIN[kind]
    if most < total or not CERTAINTIES[kind]:
        return dirichlet, -math.inf
    certain = _LOG_CERTAIN[kind] - math.log(size)
    return log_add(dirichlet, certain), certain


@routine
def score_tables(run: Run, node: Struct, score: Struct) -> None:
    """The family's log marginal likelihood under each kind of table."""
    cells, size, work = tally(run, node), node.sizes[0], run.work
    for kind in range(NOISY_OR):
        total = 0.0 if cells else -math.inf
        for start in range(0, cells, size):
            total += _row(work, start, size, kind)[0]
        score.tables[kind] = total


@routine
def draw_table(run: Run, node: Struct) -> float:
    """Draw the table given the completed rows, and return Occam's factor as a logarithm."""
    chain, size, work, occam = run.chain, node.sizes[0], run.work, 0.0
    for start in range(0, tally(run, node), size):
        whole, certain = _row(work, start, size, node.kind)
        sure, total = -1, 0.0
        if CERTAINTIES[node.kind] and draw(chain.stream) < math.exp(certain - whole):
            sure = start + integer(chain.stream, size)
            for cell in range(start, start + size):
                if work[TALLY, cell]:
                    sure = cell
        for cell in range(start, start + size):
            if sure < 0:
                node.table[cell] = (
                    gamma(chain.stream, work[TALLY, cell] + CONCENTRATIONS[node.kind]) + TINY
                )
            else:
                node.table[cell] = cell == sure
            total += node.table[cell]
        occam += whole
        for cell in range(start, start + size):
            node.table[cell] /= total
            if work[TALLY, cell]:
                occam -= work[TALLY, cell] * math.log(node.table[cell])
    return occam


@routine
def redraw_entries(run: Run, node: Struct) -> None:
    """In a latent chain, redraw how some pairs of a flat table's entries share their sum."""
    chain, size, child, work = run.chain, node.sizes[0], node.members[0], run.work
    configurations = table_cells(node) // size
    encode_parents(node, run.states, run.codes[: chain.rows])
    first = integer(chain.stream, configurations)
    for turn in range(min(configurations * (size - 1), _PAIRS)):
        start = (first + turn) % configurations * size
        gains = integer(chain.stream, size)
        loses = (gains + 1 + integer(chain.stream, size - 1)) % size
        mass = node.table[start + gains] + node.table[start + loses]
        for row in range(chain.rows):
            state = run.states[child, row]
            slope = mass if state == gains else -mass if state == loses else 0.0
            work[CHANCE, row] = slope if run.codes[row] * size == start else 0.0
        old = max(node.table[start + gains] / mass, TINY)
        new = redraw(chain, work, project(run, old), old)[0]
        move_along_line(run, new)
        node.table[start + gains], node.table[start + loses] = mass * new, mass * (1 - new)
