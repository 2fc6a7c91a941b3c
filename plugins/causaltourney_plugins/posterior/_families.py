"""A variable with its parents: their counts, and the fit of each kind of mechanism to them."""

import math
from typing import NamedTuple

import numpy as np

from causaltourney.arrays import Array, Bools, Floats, Ints, Seeds
from causaltourney.kernels.counting import encode, renumber

from ._logistic import features_of, fit_logistic
from ._noisy_or import fill_noisy_or, fit_noisy_or
from ._routines import entry, inner, routine
from ._tables import dirichlet_score, fill_tables, learn_centre
from .priors import LOGISTIC, MAX_FEATURES, MAX_TABLE, NOISY_OR, ORDINAL, SHRUNK, TABLE


class Rows(NamedTuple):
    """Complete rows: ``states`` and ``weights`` (variables, rows), and ``sizes`` (variables).

    A weight counts the cases of a row in which the variable followed its own mechanism.
    """

    states: Array
    weights: Floats
    sizes: Ints


@routine
def members_of(marked: Bools) -> Ints:
    """The positions that are marked."""
    members, count = np.empty(len(marked), np.int64), 0
    for position in range(len(marked)):
        members[count] = position
        count += marked[position]
    return members[:count]


@inner
def table_rows(sizes: Ints, child: int, parents: Bools) -> int:
    """The rows of a family's table, or zero if it would be too large."""
    rows = 1
    for parent in range(len(parents)):
        if parents[parent]:
            rows = min(rows * sizes[parent], MAX_TABLE + 1)
    return rows if rows * sizes[child] <= MAX_TABLE else 0


@routine
def tally(rows: Rows, child: int, parents: Ints) -> tuple[Ints, Floats]:
    """The parents' settings (parents, seen) that occur, and the child's counts (seen, states)."""
    states, weights, sizes = rows
    codes, span = np.empty(states.shape[1], np.uint32), 1
    for row in range(len(codes)):
        codes[row] = 0
    for parent in parents:
        encode(codes, states[parent], sizes[parent])
        span *= sizes[parent]
        if span > 4 * len(codes):
            span = renumber(codes, span)
    counts, examples = np.empty((span, sizes[child])), np.empty(span, np.int64)
    for code in range(span):
        examples[code] = -1
        for state in range(sizes[child]):
            counts[code, state] = 0.0
    for row in range(len(codes)):
        if weights[child, row]:
            counts[codes[row], states[child, row]] += weights[child, row]
            examples[codes[row]] = row
    seen = 0
    for code in range(span):
        if examples[code] >= 0:
            examples[seen] = examples[code]
            for state in range(sizes[child]):
                counts[seen, state] = counts[code, state]
            seen += 1
    settings = np.empty((len(parents), seen), np.int64)
    for slot in range(len(parents)):
        for row in range(seen):
            settings[slot, row] = states[parents[slot], examples[row]]
    return settings, counts[:seen]


@routine
def _all_settings(sizes: Ints, rows: int) -> Ints:
    """The settings (parents, rows) of a table's rows."""
    settings, run = np.empty((len(sizes), rows), np.int64), rows
    for slot in range(len(sizes)):
        run, state, left = run // sizes[slot], 0, run // sizes[slot]
        for row in range(rows):
            settings[slot, row], left = state, left - 1
            if not left:
                state, left = state + 1 if state + 1 < sizes[slot] else 0, run
    return settings


@entry
def fit_family(
    rows: Rows, child: int, marked: Bools, kinds: Floats, wanted: Bools, copies: int, stream: Seeds
) -> tuple[Floats, Floats, Floats]:
    """A family's log marginal likelihood under each ``wanted`` kind, and minus infinity otherwise.

    Also ``copies`` of each wanted mechanism: its posterior mean, then draws. They are tables
    (wanted, copies, rows, states), with no rows if those would be too many, and the last noisy-OR's
    strengths (copies, parents + 1). ``kinds`` (kinds, 2) has each kind's form and level.
    """
    parents, states = members_of(marked), rows.sizes[child]
    settings, counts = tally(rows, child, parents)
    sizes, features = np.empty(len(parents), np.int64), 1
    for slot in range(len(parents)):
        sizes[slot] = rows.sizes[parents[slot]]
        features += features_of(sizes[slot])
    length = table_rows(rows.sizes, child, marked)
    listed, strengths = members_of(wanted), np.empty((copies, len(parents) + 1))
    fitted = np.empty((len(listed), copies, length, states))
    everywhere = _all_settings(sizes, length if copies else 0)
    scores, prior = np.empty(len(kinds)), np.empty(states)
    for kind in range(len(kinds)):
        scores[kind] = -math.inf
    for at in range(len(listed)):
        kind, tables = listed[at], fitted[at]
        form, level = kinds[kind, 0], kinds[kind, 1]
        if form != NOISY_OR and not length:
            continue
        if form == NOISY_OR:
            scores[kind] = fit_noisy_or(settings, counts, level > 0, strengths, stream)
            fill_noisy_or(everywhere, strengths, tables)
        elif form in (TABLE, SHRUNK):
            for state in range(states):
                prior[state] = level / states if form == SHRUNK else level
            cost = learn_centre(counts, prior) if form == SHRUNK else 0.0
            scores[kind] = dirichlet_score(counts, prior) - cost
            if copies:
                fill_tables(counts, _places(settings, sizes), prior, tables, stream)
        elif 0 < (features * (states - 1) if form == LOGISTIC else states - 1) <= MAX_FEATURES:
            scores[kind] = fit_logistic(
                settings, counts, sizes, form == ORDINAL, level, everywhere, tables, stream
            )
    return scores, fitted, strengths


@routine
def _places(settings: Ints, sizes: Ints) -> Ints:
    """The table's row for each of the ``settings`` (parents, rows)."""
    places = np.empty(settings.shape[1], np.int64)
    for row in range(len(places)):
        places[row] = 0
        for slot in range(len(sizes)):
            places[row] = places[row] * sizes[slot] + settings[slot, row]
    return places
