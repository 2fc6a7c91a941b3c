"""Drawing the true values behind records: noisy ones, missing ones and those of hidden causes.

Cases that agree in their record and their true values are held as one row with a count, so the cost
stops growing with the number of cases.
"""

import math
from typing import NamedTuple

import numpy as np

from causaltourney.arrays import Array, Bools, Floats, Ints, Seeds
from causaltourney.kernels.random_numbers import bits, draw, normal

from ._routines import entry, inner, routine

_TINY = 1e-30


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


@routine
def _strides(sizes: Ints, parents: Bools) -> tuple[Ints, Ints]:
    """How far a variable's state moves the cell of each family's table: (variable, family).

    Also where each table starts, if they lie end to end.
    """
    size = len(sizes)
    strides, starts, start = np.empty((size, size), np.int64), np.empty(size, np.int64), 0
    for child in range(size):
        stride = sizes[child]
        for parent in range(size - 1, -1, -1):
            strides[parent, child] = stride * parents[child, parent]
            stride *= sizes[parent] if parents[child, parent] else 1
        strides[child, child], starts[child], start = 1, start, start + stride
    return strides, starts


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

    No completion has more than ``room`` rows. Also returns how many values were then recorded
    wrongly, and how many were recorded at all.
    """
    size, used = before.states.shape
    strides, starts = _strides(sizes, parents)
    states, cells = np.empty((room, size), np.int64), np.empty((room, size), np.int64)
    origins, counts = np.empty(room, np.int64), np.empty(room, np.int64)
    keys, salts = np.empty(room, np.int64), np.empty(size + 1, np.int64)
    for variable in range(size + 1):
        salts[variable] = bits(np.uint64(0), variable)
    for row in range(used):
        origins[row], counts[row] = before.origins[row], before.counts[row]
        keys[row] = origins[row] * salts[size]
        for family in range(size):
            cells[row, family] = starts[family]
        for variable in range(size):
            state = states[row, variable] = before.states[variable, row]
            keys[row] += state * salts[variable]
            for family in range(size if state else 0):
                cells[row, family] += state * strides[variable, family]
    families, free, spare = np.empty(size, np.int64), np.empty(room, np.int64), 0
    live, slots, odds = np.empty(room, np.int64), np.empty(8 * room, np.int64), np.empty(256)
    leaves, slips, wrong, recorded = np.empty(size, np.bool_), np.empty(size), 0, 0
    for variable in range(size):
        leaves[variable], slips[variable] = True, noise / max(sizes[variable] - 1, 1)
        for child in range(size):
            leaves[variable] &= not parents[child, variable]
    # Variables without children come last, and are summed over until then.
    for turn in range(2 * size):
        variable = turn % size
        if leaves[variable] != (turn >= size):
            continue
        options, touched, salt = sizes[variable], 0, salts[variable]
        for family in range(size):
            families[touched] = family
            touched += strides[variable, family] > 0
        # Rows that differ only in this variable merge, found by a hash table.
        mask, rows = (1 << int(math.log2(used + 1) + 2)) - 1, 0
        for slot in range(mask + 1):
            slots[slot] = -1
        for row in range(used):
            if counts[row]:
                keys[row] -= states[row, variable] * salt
                slot = (keys[row] >> 24) & mask
                while slots[slot] >= 0 and keys[slots[slot]] != keys[row]:
                    slot = (slot + 1) & mask
                if slots[slot] < 0:
                    slots[slot], live[rows], rows = row, row, rows + 1
                else:
                    counts[slots[slot]] += counts[row]
                    counts[row], free[spare], spare = 0, row, spare + 1
        for row in live[:rows]:
            origin, old, left = origins[row], states[row, variable], counts[row]
            shown, total = records.states[variable, origin], 0.0
            seen = shown < options
            settled = records.known[variable, origin] >= 0 or (seen and (options < 2 or not noise))
            for state in range(options):
                odds[state] = 1.0
                if settled:
                    odds[state] = state == old
                else:
                    if seen:
                        odds[state] = 1 - noise if state == shown else slips[variable]
                    for at in range(touched):
                        family = families[at]
                        if not records.natural[family, origin]:
                            continue
                        cell = cells[row, family] + (state - old) * strides[variable, family]
                        if family == variable or not leaves[family]:
                            odds[state] *= tables[cell] + _TINY
                        elif records.states[family, origin] < sizes[family]:
                            chance = tables[
                                cell + records.states[family, origin] - states[row, family]
                            ]
                            odds[state] *= (
                                slips[family] * (1 - chance) + (1 - noise) * chance + _TINY
                            )
                total += odds[state]
            # The cases split among the states. The last to get any keeps the row.
            recorded += left * seen
            for state in range(options):
                last = state == options - 1 or odds[state] >= total
                cases = left if last else binomial(left, odds[state] / total, stream)
                left, total = left - cases, total - odds[state]
                if not cases:
                    continue
                new = row
                if left:
                    new = free[spare - 1] if spare else used
                    spare, used = max(spare - 1, 0), max(used, new + 1)
                    origins[new] = origin
                    for other in range(size):
                        states[new, other], cells[new, other] = (
                            states[row, other],
                            cells[row, other],
                        )
                for at in range(touched if state != old else 0):
                    cells[new, families[at]] += (state - old) * strides[variable, families[at]]
                states[new, variable], counts[new] = state, cases
                keys[new] = keys[row] + state * salt
                wrong += cases * (seen and state != shown)
                if not left:
                    break
    rows = used - spare
    after = Completion(
        np.empty((size, rows), np.uint8), np.empty(rows, np.int64), np.empty(rows, np.int64)
    )
    for row in range(used):
        if counts[row]:
            rows -= 1
            after.origins[rows], after.counts[rows] = origins[row], counts[row]
            for variable in range(size):
                after.states[variable, rows] = states[row, variable]
    return after, wrong, recorded
