"""Causal powers of pairs of causes, which may interact."""

from collections.abc import Iterator

import numpy as np

from causaltourney import Data, Problem, strategy
from causaltourney.arrays import Floats, Ints, ratio
from causaltourney.learning.contingency import among_causes, contingency, lever_axes
from causaltourney.learning.elemental import conjunctive_power, phi, power, under_powers
from causaltourney_plugins._aims import Aim, prevents


@strategy(batched=True, citation="Novick & Cheng (2004)")
def interactive_power(problem: Problem, aim: Aim = "auto") -> Floats:
    """Judge each cause beside its strongest rival, by their simple and conjunctive powers.

    A simple power is measured where the other cause is absent. The conjunctive power is whatever
    the two do together beyond that. The score is the effect's probability under these powers, with
    the cause present and the rival at its base rate. A power that cannot be measured counts as 0.
    To prevent an outcome, the powers are those on that outcome, and the score is P(it fails).
    """
    a, b, c, d = contingency(problem)
    total, count = np.zeros((2, *a.shape))
    preventive, data = prevents(problem, aim), problem.data
    strengths = among_causes(problem, np.abs(phi(a, b, c, d)))
    for rival, causes, trials in _rivals(problem, strengths):
        hits, rows = _beside(problem, data.take(trials), causes, rival)
        chance = _chance(rows - hits if preventive else hits, rows)
        total[trials[:, None], causes] += 1 - chance if preventive else chance
        count[trials[:, None], causes] += 1
    return among_causes(problem, np.where(count > 0, ratio(total, count), ratio(a, a + b)))


def _chance(hits: Floats, rows: Floats) -> Floats:
    """The outcome's probability with the cause present, from counts as ``_beside`` gives them."""
    (neither, rival_only), (cause_only, both) = ratio(hits, rows)
    background = np.nan_to_num(neither)
    own, other = (np.nan_to_num(power(seen, background)) for seen in (cause_only, rival_only))
    alone, beside = under_powers(background, own), under_powers(background, other)
    joint = np.nan_to_num(conjunctive_power(background, alone, beside, both))
    together = under_powers(under_powers(background, own, other), joint)
    rate = ratio(rows[:, 1].sum(axis=0), rows.sum(axis=(0, 1)), undefined=0)
    return (1 - rate) * alone + rate * together


def _rivals(problem: Problem, strengths: Floats) -> Iterator[tuple[int, list[int], Ints]]:
    """An action, the actions for which it is the strongest on another variable, and the trials."""
    axes = np.array(lever_axes(problem))
    leading = axes == axes[np.nan_to_num(strengths, nan=-1).argmax(axis=1), None]
    first = np.fmax.reduce(strengths, axis=1, keepdims=True)
    second = np.fmax.reduce(np.where(leading, np.nan, strengths), axis=1, keepdims=True)
    bar = np.where(leading, second, first) - 1e-12
    for rival in np.flatnonzero((strengths >= np.fmin(first, second) - 1e-12).any(axis=0)):
        opposed = (strengths[:, rival, None] >= bar) & (axes != axes[rival])
        left = opposed.any(axis=1)
        while left.any():
            causes = opposed[left.argmax()]
            alike = (opposed == causes).all(axis=1)
            yield int(rival), np.flatnonzero(causes).tolist(), np.flatnonzero(alike)
            left &= ~alike


def _beside(problem: Problem, data: Data, causes: list[int], rival: int) -> Floats:
    """Rows with the target, then all rows, by (cause present, rival present, trials, causes)."""
    second, target = problem.actions[rival], problem.target
    cells = np.empty((2, 2, 2, data.trials, len(causes)))
    for position, first in enumerate(problem.actions[index] for index in causes):
        counts = data.counts(first.variable, second.variable, target.variable)
        for kind, table in enumerate((counts[..., target.state], counts.sum(axis=3))):
            for present, margin in enumerate((table.sum(axis=1), table[:, first.state])):
                cells[kind, present, :, :, position] = margin.sum(axis=1), margin[:, second.state]
    # So far, index 0 has counted every state, and not just the absent ones.
    cells[:, 0] -= cells[:, 1]
    cells[:, :, 0] -= cells[:, :, 1]
    return cells
