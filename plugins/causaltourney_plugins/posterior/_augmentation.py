"""The steps of a chain that redraws the world and the true values in turn."""

from typing import NamedTuple

import numpy as np

from causaltourney.arrays import Bools, Floats, Ints, Seeds
from causaltourney.kernels.random_numbers import gamma

from ._families import Rows, fit_family, table_rows
from ._graphs import Cache, GraphPrior, sweep
from ._imputation import Completion, Records, impute
from ._routines import entry, routine
from .priors import MOST_NOISE

_KINDS_EVERY = 4
"""The steps for each one that fits every kind of mechanism."""


class Position(NamedTuple):
    """Where a chain is, but for its graph, after so many ``steps``."""

    completion: Completion
    style: int
    kinds: Ints
    noise: float
    steps: int


@routine
def _rows(records: Records, completion: Completion, sizes: Ints) -> Rows:
    states, origins, counts = completion
    weights = np.empty(states.shape)
    for variable in range(len(sizes)):
        for row in range(len(counts)):
            weights[variable, row] = records.natural[variable, origins[row]] * counts[row]
    return Rows(states, weights, sizes)


@routine
def _mark(kinds: Ints, wanted: Bools) -> None:
    for child in range(len(kinds)):
        for kind in range(wanted.shape[1]):
            wanted[child, kind] = kind == kinds[child]


@routine
def _drawn_tables(
    rows: Rows, prior: GraphPrior, parents: Bools, wanted: Bools, stream: Seeds
) -> Floats:
    """A draw of each variable's ``wanted`` kind of mechanism, as flat tables end to end."""
    cells = 0
    for child in range(len(parents)):
        cells += table_rows(rows.sizes, child, parents[child]) * rows.sizes[child]
    flat, cells = np.empty(cells), 0
    for child in range(len(parents)):
        tables = fit_family(rows, child, parents[child], prior.kinds, wanted[child], 2, stream)[1]
        for row in range(tables.shape[2]):
            for state in range(tables.shape[3]):
                flat[cells], cells = tables[0, 1, row, state], cells + 1
    return flat


@entry
def advance(
    records: Records,
    sizes: Ints,
    prior: GraphPrior,
    every_kind: Bools,
    cache: Cache,
    parents: Bools,
    position: Position,
    given: Floats,
    steps: int,
    moves: int,
    room: int,
    stream: Seeds,
) -> tuple[Position, Rows]:
    """Take some ``steps``, each with so many ``moves`` on ``parents``, and give the last rows.

    If any flat tables are ``given``, the world stays at those and only the true values change.
    """
    completion, style, kinds, noise, done = position
    rows, present = _rows(records, completion, sizes), np.empty(every_kind.shape, np.bool_)
    for _ in range(steps):
        tables = given
        if not len(given):
            visits, done = done % _KINDS_EVERY == 0, done + 1
            if visits or moves:
                _mark(kinds, present)
                wanted = every_kind if visits else present
                style, kinds, _ = sweep(
                    rows, prior, wanted, cache, parents, style, moves, 1.0, stream
                )
            _mark(kinds, present)
            tables = _drawn_tables(rows, prior, parents, present, stream)
        completion, wrong, recorded = impute(
            records, completion, sizes, parents, tables, noise, room, stream
        )
        rows = _rows(records, completion, sizes)
        for place in range(len(cache.keys)):
            cache.keys[place] = 0
        if noise and not len(given):
            errors, others = gamma(stream, wrong + 1.0), gamma(stream, recorded - wrong + 1.0)
            if errors / (errors + others) < MOST_NOISE:
                noise = errors / (errors + others)
    return Position(completion, style, kinds, noise, done), rows
