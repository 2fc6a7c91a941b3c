"""What is believed before any data: about graphs, hidden causes, mechanisms and records."""

import numpy as np

from causaltourney import Knowledge
from causaltourney.arrays import Bools, Floats, Ints

TABLE, SHRUNK, LOGISTIC, ORDINAL, NOISY_OR = range(5)
"""The forms of mechanism."""
MAX_TABLE = 2**14
"""The most cells of a table. Only a noisy-OR can have more parents than that allows."""
MAX_FEATURES = 40
"""The most free weights of a logistic mechanism."""

_KINDS = np.array(
    [
        # Form, level, CROWDED, CROWDING, then the odds in each style.
        [TABLE, 1.0, 0, 0, 1.5, 3, 20, 90, 10, 3],  # The level is each cell's pseudo-count.
        [TABLE, 0.25, 0, 0, 0.5, 1, 5, 4, 30, 1],
        [TABLE, 0.03, 0, 0, 1, 1, 10, 1, 20, 0.3],
        [SHRUNK, 1.0, 0, 0, 0.2, 0.5, 5, 1, 15, 1],  # The level is the weight of the rows' centre.
        [SHRUNK, 12.0, 0, 0, 0.2, 0.5, 5, 1, 5, 5],
        [LOGISTIC, 0.8, 0.7, 3.5, 0.3, 1, 15, 2, 3, 55],  # The level is the spread of the weights.
        [LOGISTIC, 2.2, 0.2, 2, 0.3, 1, 15, 2, 10, 35],
        [ORDINAL, 8.0, 0, 0, 0.2, 0.5, 5, 1, 10, 10],
        [NOISY_OR, 0, 0.25, 1.2, 92, 9, 10, 0.5, 3, 0.3],  # The level says whether it has a leak.
        [NOISY_OR, 1, 0.25, 1.2, 4, 83, 15, 2, 4, 1],
    ]
)
KINDS = np.ascontiguousarray(_KINDS[:, :2])
"""Each kind of mechanism's form and level."""
FORMS = KINDS[:, 0]
CROWDED, CROWDING = _KINDS[:, 2], _KINDS[:, 3]
"""Causes that add up often come in crowds. With the first chance, each open edge into a kind of
mechanism has its log odds raised by the second number."""
STYLES = np.array([0.25, 0.2, 0.15, 0.12, 0.13, 0.15])
"""A world has one style, so that its well-observed mechanisms say what the others are like.

These are the chances of: nothing happens without a cause; causes add to a background; anything
goes; arbitrary tables; nearly deterministic tables; effects add up in log odds.
"""
_ROOT_ODDS = np.pad([94, 5, 1], (0, len(KINDS) - 3))
"""A variable that can have no parent is one of the tables."""

MOST_NOISE = 0.5
"""Records are faithful, or have a level of noise that is uniform up to this."""
EXPECTED_PARENTS = 3
"""An open edge is as likely as not, unless that would give a variable more parents than this."""
ADJUSTED_ODDS, MOST_ADJUSTED = 5.0, 12
"""In a study of one lever, it and its baseline were recorded because they bear on the goal. This
adds to the log odds of those edges, unless there are too many."""
HIDDEN_ODDS = 1.0
"""The log odds that a hidden cause acts on a variable that it may act on."""
SURE_HITS = 0.5
"""The chance that an uncertain action, if it sets a variable at all, does so every time."""
TRUST_IN_ONSETS = 0.8
"""The chance that an edge that may run either way runs from the earlier onset to the later."""


def kind_chances(sizes: Ints, possible: Bools) -> Floats:
    """The chance of each kind of mechanism, with axes (variables, styles, kinds).

    ``possible`` (child, parent) marks the edges that may be there.
    """
    graded = (sizes > 2) | (possible @ (sizes > 2))
    fits = ((sizes == 2)[:, None] | (FORMS != NOISY_OR)) & (graded[:, None] | (FORMS != ORDINAL))
    odds = np.where(
        possible.max(axis=1)[:, None, None], _KINDS[:, 4:].T * fits[:, None], _ROOT_ODDS
    )
    chances: Floats = np.ascontiguousarray(odds / odds.sum(axis=2, keepdims=True))
    return chances


def crowd_prior(odds: Floats, counts: Ints) -> Floats:
    """What ``CROWDED`` adds to the log prior of some ``counts`` of parents: (counts, kinds).

    ``odds`` are the log odds of the variable's open edges.
    """
    norm = np.log1p(np.expm1(CROWDING) / (1 + np.exp(-odds[:, None]))).sum(axis=0)
    gains: Floats = np.log(1 - CROWDED + CROWDED * np.exp(counts[:, None] * CROWDING - norm))
    return gains


def directions(knowledge: Knowledge) -> Floats:
    """The chance that an edge (parent, child) is the way that its pair may be joined."""
    forward = np.full(knowledge.possible.shape, 0.5)
    if knowledge.onsets is not None:
        lead = np.nan_to_num(knowledge.onsets - knowledge.onsets[:, None])
        forward += np.sign(lead) * (TRUST_IN_ONSETS - 0.5)
    return np.where(knowledge.possible & knowledge.possible.T, forward, 1)


def edge_odds(knowledge: Knowledge) -> Floats:
    """The log odds of each edge, with axes (parent, child). Infinite where it is known."""
    free = knowledge.possible & ~knowledge.required
    share = free * directions(knowledge)
    others = share.sum(axis=0) - EXPECTED_PARENTS
    odds = share * EXPECTED_PARENTS / np.maximum(others, EXPECTED_PARENTS)
    logs = np.log(odds, out=np.full(odds.shape, -np.inf), where=free)
    return np.where(knowledge.required, np.inf, logs)


def studied(knowledge: Knowledge, levers: Bools) -> Bools:
    """A sole lever and what is known to come before it; nothing if it is not such a study."""
    if levers.sum() != 1:
        return np.zeros_like(levers)
    possible, lever = knowledge.possible, levers.argmax()
    before = possible[:, lever] & ~possible[lever]
    marked: Bools = (before | levers) & (0 < before.sum() < MOST_ADJUSTED)
    return marked


def hidden_causes(confounded: Bools) -> list[Ints]:
    """The children of hidden causes that cover every pair in ``confounded``: maximal cliques."""
    uncovered, cliques = confounded.copy(), []
    while uncovered.any():
        members = list(np.argwhere(uncovered)[0])
        while (shared := confounded[members].all(axis=0)).any():
            members.append(shared.argmax())
        uncovered[np.ix_(members, members)] = False
        cliques.append(np.array(members))
    return cliques
