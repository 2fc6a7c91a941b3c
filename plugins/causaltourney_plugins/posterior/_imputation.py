"""Drawing the true values behind records: noisy ones, missing ones and those of hidden causes.

Cases that agree in their record and their true values are held as one row with a count, so the cost
stops growing with the number of cases.
"""

import math
from typing import NamedTuple

import numpy as np

from causaltourney.arrays import Array, Bools, Floats, Ints, Seeds
from causaltourney.kernels.random_numbers import bits, draw, normal
from causaltourney.model.variables import MAX_STATES

from ._routines import entry, inner, routine

_TINY = 1e-30
_NO_ROOM = "the true values need more rows than were set aside"


class Records(NamedTuple):
    """The distinct records, with axes (variables, records).

    A missing state is the variable's size. A variable that an action touched is not ``natural``.
    ``known`` is the state that an action surely set, or -1.
    """

    states: Ints
    natural: Bools
    known: Ints


class Completion(NamedTuple):
    """True ``states`` (variables, rows), each row's record, and its number of cases."""

    states: Array
    origins: Ints
    counts: Ints


@inner
def binomial(count: int, share: float, stream: Seeds) -> int:
    """By inversion, or by the normal approximation where both outcomes expect over 30."""
    if count == 1:
        return int(draw(stream) < share)
    rare, hits = min(share, 1 - share), 0
    if count * rare > 30:
        spread = math.sqrt(count * rare * (1 - rare))
        hits = min(max(int(count * rare + spread * normal(stream) + 0.5), 0), count)
    elif rare > 0:
        mass, odds = (1 - rare) ** count, rare / (1 - rare)
        left = draw(stream) - mass
        while left > 0 and hits < count and mass > 0:
            mass *= odds * (count - hits) / (hits + 1)
            hits, left = hits + 1, left - mass
    return count - hits if share > 0.5 else hits


class _World(NamedTuple):
    """Flat ``tables`` that lie end to end from ``starts`` (variables), and the level of noise.

    ``strides`` (variable, family) says how far a variable's state moves a family's cell, and
    ``leaves`` marks the variables that have no children.
    """

    sizes: Ints
    tables: Floats
    starts: Ints
    strides: Ints
    leaves: Bools
    noise: float


class _Draft(NamedTuple):
    """A completion while it changes. A row without cases is free.

    ``states`` and their ``cells`` in the world's tables have axes (rows, variables). A row's key
    is a hash: its record and its states, each times its own of the ``salts``.
    """

    states: Ints
    cells: Ints
    origins: Ints
    counts: Ints
    keys: Ints
    salts: Ints


@routine
def _world(sizes: Ints, parents: Bools, tables: Floats, noise: float) -> _World:
    size, start = len(sizes), 0
    strides, starts = np.empty((size, size), np.int64), np.empty(size, np.int64)
    leaves = np.empty(size, np.bool_)
    for child in range(size):
        stride, leaves[child] = sizes[child], True
        for other in range(size - 1, -1, -1):
            strides[other, child] = stride * parents[child, other]
            stride *= sizes[other] if parents[child, other] else 1
            leaves[child] &= not parents[other, child]
        strides[child, child], starts[child], start = 1, start, start + stride
    return _World(sizes, tables, starts, strides, leaves, noise)


@routine
def _draft(before: Completion, world: _World, room: int) -> _Draft:
    size, used = before.states.shape
    states, cells = np.empty((room, size), np.int64), np.empty((room, size), np.int64)
    origins, counts = np.empty(room, np.int64), np.empty(room, np.int64)
    keys, salts = np.empty(room, np.int64), np.empty(size + 1, np.int64)
    for variable in range(size + 1):
        salts[variable] = bits(np.uint64(0), variable)
    for row in range(used):
        origins[row], counts[row] = before.origins[row], before.counts[row]
        keys[row] = origins[row] * salts[size]
        for family in range(size):
            cells[row, family] = world.starts[family]
        for variable in range(size):
            state = states[row, variable] = before.states[variable, row]
            keys[row] += state * salts[variable]
            if state:
                for family in range(size):
                    cells[row, family] += state * world.strides[variable, family]
    return _Draft(states, cells, origins, counts, keys, salts)


@inner
def _merge(draft: _Draft, used: int, variable: int, slots: Ints, listed: Ints) -> int:
    """Merge the rows that differ only in a variable, whose state then leaves their keys.

    Returns how many rows still have cases. Of the ``used`` rows, they are ``listed`` first and
    the free ones last. ``slots`` is room for a hash table.
    """
    keys, counts = draft.keys, draft.counts
    mask, live, free = (1 << int(math.log2(used + 1) + 2)) - 1, 0, used
    for slot in range(mask + 1):
        slots[slot] = -1
    for row in range(used):
        if counts[row]:
            keys[row] -= draft.states[row, variable] * draft.salts[variable]
            slot = (keys[row] >> 24) & mask
            while slots[slot] >= 0 and keys[slots[slot]] != keys[row]:
                slot = (slot + 1) & mask
            if slots[slot] < 0:
                slots[slot], listed[live], live = row, row, live + 1
                continue
            counts[slots[slot]] += counts[row]
        counts[row], listed[free - 1], free = 0, row, free - 1
    return live


@inner
def _odds(
    records: Records,
    world: _World,
    draft: _Draft,
    row: int,
    variable: int,
    state: int,
    families: Ints,
) -> float:
    """Of a variable's true state in a row, given the rest. It is a member of ``families``."""
    origin, old, sizes = draft.origins[row], draft.states[row, variable], world.sizes
    shown, noise, odds = records.states[variable, origin], world.noise, 1.0
    seen = shown < sizes[variable]
    if records.known[variable, origin] >= 0 or (seen and (sizes[variable] < 2 or not noise)):
        return 1.0 if state == old else 0.0
    if seen:
        odds = 1 - noise if state == shown else noise / (sizes[variable] - 1)
    for family in families:
        if not records.natural[family, origin]:
            continue
        cell = draft.cells[row, family] + (state - old) * world.strides[variable, family]
        if family == variable or not world.leaves[family]:
            odds *= world.tables[cell] + _TINY
        elif records.states[family, origin] < sizes[family]:
            # A leaf's true state is summed over, which leaves the chance of its record.
            chance = world.tables[cell + records.states[family, origin] - draft.states[row, family]]
            odds *= noise / max(sizes[family] - 1, 1) * (1 - chance) + (1 - noise) * chance + _TINY
    return odds


@inner
def _copy_row(draft: _Draft, row: int, new: int) -> None:
    draft.origins[new], draft.keys[new] = draft.origins[row], draft.keys[row]
    for variable in range(draft.states.shape[1]):
        draft.states[new, variable] = draft.states[row, variable]
        draft.cells[new, variable] = draft.cells[row, variable]


@routine
def _finished(draft: _Draft, used: int) -> Completion:
    size, rows = draft.states.shape[1], 0
    for row in range(used):
        rows += draft.counts[row] > 0
    states = np.empty((size, rows), np.uint8)
    origins, counts = np.empty(rows, np.int64), np.empty(rows, np.int64)
    for row in range(used):
        if draft.counts[row]:
            rows -= 1
            origins[rows], counts[rows] = draft.origins[row], draft.counts[row]
            for variable in range(size):
                states[variable, rows] = draft.states[row, variable]
    return Completion(states, origins, counts)


@entry
def impute(
    records: Records,
    before: Completion,
    sizes: Ints,
    parents: Bools,
    tables: Floats,
    noise: float,
    room: int,
    stream: Seeds,
) -> tuple[Completion, int, int]:
    """One Gibbs scan over the variables, given a world whose flat ``tables`` lie end to end.

    No completion may need more than ``room`` rows. Also returns how many values were then recorded
    wrongly, and how many were recorded at all.
    """
    size, used = before.states.shape
    if used > room:
        raise ValueError(_NO_ROOM)
    world = _world(sizes, parents, tables, noise)
    draft, wrong, recorded = _draft(before, world, room), 0, 0
    listed, slots = np.empty(room, np.int64), np.empty(8 * room, np.int64)
    odds, touched = np.empty(MAX_STATES), np.empty(size, np.int64)
    # The leaves come last, as they are summed over until then.
    for turn in range(2 * size):
        variable, count = turn % size, 0
        if world.leaves[variable] != (turn >= size):
            continue
        for family in range(size):
            if world.strides[variable, family]:
                touched[count], count = family, count + 1
        families, options = touched[:count], sizes[variable]
        live = _merge(draft, used, variable, slots, listed)
        free = used - live
        for row in listed[:live]:
            old, left, total = draft.states[row, variable], draft.counts[row], 0.0
            shown = records.states[variable, draft.origins[row]]
            recorded += left * (shown < options)
            for state in range(options):
                odds[state] = _odds(records, world, draft, row, variable, state, families)
                total += odds[state]
            # The cases split among the states. The last to get any keeps the row.
            for state in range(options):
                last = state == options - 1 or odds[state] >= total
                cases = left if last else binomial(left, odds[state] / total, stream)
                left, total, new = left - cases, total - odds[state], row
                if not cases:
                    continue
                if left:
                    if free:
                        new, free = listed[live + free - 1], free - 1
                    elif used < room:
                        new, used = used, used + 1
                    else:
                        raise ValueError(_NO_ROOM)
                    _copy_row(draft, row, new)
                if state != old:
                    for family in families:
                        draft.cells[new, family] += (state - old) * world.strides[variable, family]
                draft.states[new, variable], draft.counts[new] = state, cases
                draft.keys[new] += state * draft.salts[variable]
                wrong += cases * (shown < options and state != shown)
                if not left:
                    break
    return _finished(draft, used), wrong, recorded
