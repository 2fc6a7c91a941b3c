"""What is believed before any data: about graphs, hidden causes, mechanisms and records."""

import numpy as np

from causaltourney import Knowledge
from causaltourney.arrays import Bools, Floats, Ints

FLAT, SHARP, CERTAIN, NOISY_OR = range(4)
"""The kinds of mechanism: three priors on full tables, and the noisy-OR with preventers."""
CONCENTRATIONS = np.array([1.0, 0.25, 1.0])
"""Each kind of table's Dirichlet pseudo-count. Multiples of 1/4 are the fastest."""
CERTAINTIES = np.array([0.0, 0.15, 0.95])
"""The chance that a row of each kind of table holds exact zeros and a one."""

_STYLES = np.array(
    [
        # weight, flat, sharp, certain, noisy-OR, a noisy-OR leaks, a noisy-OR's parent prevents
        [0.30, 0.015, 0.005, 0.01, 0.97, 0.05, 0.02],  # nothing happens without a cause
        [0.25, 0.03, 0.01, 0.01, 0.95, 0.90, 0.04],  # causes add to a background
        [0.20, 0.25, 0.05, 0.10, 0.60, 0.70, 0.35],  # anything goes
        [0.15, 0.90, 0.04, 0.01, 0.05, 0.90, 0.40],  # arbitrary tables
        [0.10, 0.15, 0.55, 0.20, 0.10, 0.60, 0.30],  # nearly deterministic tables
    ]
)
STYLES = len(_STYLES)
"""A world has one style, so that its well-observed mechanisms say what the others are like."""
PLAIN, MIXED = 0, 2
LOG_STYLE = np.log(_STYLES[:, 0])
LOG_KIND = np.log(np.vstack([_STYLES[:, 1:5], [0.94, 0.05, 0.01, 1e-300]]))
"""Axes (styles + 1, kinds). The last row is for variables that can have no parent."""
LOG_LEAK = np.log(np.column_stack([1 - _STYLES[:, 5], _STYLES[:, 5]]))
"""Axes (styles, without or with a leak)."""
LOG_SIGN = np.log(np.column_stack([_STYLES[:, 6], 1 - _STYLES[:, 6]]))
"""Axes (styles, preventive or generative)."""

MOST_NOISE = 0.5
"""Records are faithful, or as likely have a level of noise that is uniform up to this."""
EXPECTED_PARENTS = 3
"""An open edge is as likely as not, unless that would give a variable more parents than this."""
HIDDEN_ODDS = 1.0
"""The log odds that a hidden cause acts on a variable that it may act on."""
SURE_HITS = 0.5
"""The chance that an uncertain action, if it sets a variable at all, does so every time."""
TRUST_IN_ONSETS = 0.8
"""The chance that an edge that may run either way runs from the earlier onset to the later."""


def edge_odds(knowledge: Knowledge) -> Floats:
    """The log odds of each edge, with axes (parent, child). Infinite where it is known."""
    free = knowledge.possible & ~knowledge.required
    forward = np.full(free.shape, 0.5)
    if knowledge.onsets is not None:
        lead = np.nan_to_num(knowledge.onsets[..., None, :] - knowledge.onsets[..., :, None])
        forward += np.sign(lead) * (TRUST_IN_ONSETS - 0.5)
    share = free * np.where(free.swapaxes(-1, -2), forward, 1)
    others = share.sum(axis=-2, keepdims=True) - EXPECTED_PARENTS
    odds = share * EXPECTED_PARENTS / np.maximum(others, EXPECTED_PARENTS)
    logs = np.log(odds, out=np.full(odds.shape, -np.inf), where=free)
    return np.where(knowledge.required, np.inf, logs)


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
