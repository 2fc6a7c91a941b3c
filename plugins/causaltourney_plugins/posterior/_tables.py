"""Mechanisms that are full tables, with a Dirichlet prior on each row."""

import math

import numpy as np

from causaltourney.arrays import Floats, Ints, Seeds
from causaltourney.kernels.random_numbers import gamma

from ._routines import inner, routine

_TINY = 1e-100
_FEW = 12


@routine
def dirichlet_score(counts: Floats, prior: Floats) -> float:
    """The log marginal likelihood of counts (rows, states), with pseudo-counts (states)."""
    score, product, strength = 0.0, 1.0, 0.0
    for pseudo_count in prior:
        strength += pseudo_count
    empty_row, empty_cells = math.lgamma(strength), np.empty(len(prior))
    for state in range(len(prior)):
        alike = state > 0 and prior[state] == prior[0]
        empty_cells[state] = empty_cells[0] if alike else math.lgamma(prior[state])
    for row in range(len(counts)):
        total = 0.0
        for state in range(len(prior)):
            total += counts[row, state]
        if total > _FEW:
            score += empty_row - math.lgamma(strength + total)
            for state in range(len(prior)):
                if counts[row, state]:
                    score += math.lgamma(prior[state] + counts[row, state]) - empty_cells[state]
            continue
        # A few cases are quicker to predict one after the other.
        seen = 0
        for state in range(len(prior)):
            for earlier in range(int(counts[row, state])):
                product, seen = product * (prior[state] + earlier) / (strength + seen), seen + 1
        if product < _TINY:
            score, product = score + math.log(product), 1.0
    return score + math.log(product)


@routine
def learn_centre(counts: Floats, prior: Floats) -> float:
    """Move ``prior`` to the distribution that the rows share, and return the log cost of that.

    Its sum stays. The centre has a flat prior, and a row's cases count towards it only as often as
    they would open a table in a Chinese restaurant (Teh, Jordan, Beal & Blei 2006).
    """
    states = len(prior)
    strength, votes, total = prior[0] * states, np.empty(states), 0.0
    for _ in range(2):
        total = 0.0
        for state in range(states):
            weight, votes[state] = prior[state], 0.0
            for row in range(len(counts)):
                count = counts[row, state]
                votes[state] += min(count, 1.0)
                if count > 1:
                    votes[state] += weight * math.log((weight + count - 0.5) / (weight + 0.5))
            total += votes[state]
        for state in range(states):
            prior[state] = strength * (votes[state] + 1) / (total + states)
    cost = math.lgamma(states + total) - math.lgamma(float(states))
    for state in range(states):
        cost += votes[state] * math.log(prior[state] / strength) - math.lgamma(1 + votes[state])
    return cost


@inner
def fill_tables(counts: Floats, places: Ints, prior: Floats, tables: Floats, stream: Seeds) -> None:
    """Fill ``tables`` (copies, rows, states) with the posterior mean, then with draws.

    ``places`` gives the table's row for each row of ``counts``.
    """
    for copy in range(len(tables)):
        for row in range(tables.shape[1]):
            for state in range(len(prior)):
                tables[copy, row, state] = prior[state]
        for seen in range(len(counts)):
            for state in range(len(prior)):
                tables[copy, places[seen], state] += counts[seen, state]
        for row in range(tables.shape[1]):
            total = 0.0
            for state in range(len(prior)):
                if copy:
                    tables[copy, row, state] = gamma(stream, tables[copy, row, state]) + _TINY
                total += tables[copy, row, state]
            for state in range(len(prior)):
                tables[copy, row, state] /= total
