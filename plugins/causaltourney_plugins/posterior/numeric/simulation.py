"""What interventions would have made of the recorded rows, under draws of the equations.

A row keeps its own shocks, and whatever an intervention does not reach. So no shock needs a
distribution, and no variable that comes before all levers needs an equation.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from causaltourney.arrays import Bools, Floats, Ints
from causaltourney.model.graphs import reachable
from causaltourney.model.utility import Utility

from .basis import Basis
from .equations import DrawnEquation


def utility_changes(
    basis: Basis,
    equations: Sequence[DrawnEquation],
    edges: Bools,
    utility: Utility,
    doses: Floats,
    rows: Ints,
    lots: Floats,
) -> Floats:
    """How much each intervention raises the utility of some rows: (draws, interventions, rows).

    ``edges`` has axes (draws, parent, child). ``doses`` (interventions, variables) is NaN where a
    variable is not set. ``rows`` is (draws, rows), and ``lots`` (variables, draws, rows) uniform.
    """
    positions, forced = basis.sample.positions, ~np.isnan(doses)
    paths = reachable(edges)
    moved, depths = ((forced * 1.0) @ paths > 0) | forced, paths.sum(axis=1)
    before = basis.sample.values[:, rows]
    after = np.where(forced.T[:, None, :, None], doses.T[:, None, :, None], before[:, :, None])
    # For a term of one discrete variable, chances say more exactly than drawn states what changes.
    smooth = {
        positions[term.variables[0]]: term
        for term in utility.terms
        if len(term.factors) == 1 and term.factors[0].weights
    }
    changes = np.zeros(after.shape[1:])
    # A variable has more ancestors than any of its parents, so this visits parents first.
    for depth in np.unique(depths[depths > 0]):
        for equation in equations:
            child = equation.child
            due = (depths[:, child, None] == depth) & moved[:, :, child] & ~forced[:, child]
            if not due.any():
                continue
            draw, act = np.nonzero(due)
            shift = np.zeros((len(draw), rows.shape[1], equation.intercepts.shape[1]))
            for parent in np.flatnonzero(edges[draw, :, child].any(axis=0)).tolist():
                at = np.flatnonzero(edges[draw, parent, child] & moved[draw, act, parent])
                both = np.stack([after[parent, draw[at], act[at]], before[parent, draw[at]]])
                new, old = _part(basis, equation, parent, draw[at], both)
                shift[at] += new - old
            if not basis.states[child]:
                after[child, draw, act] += shift[..., 0]
                continue
            logits = equation.intercepts[:, None] + sum(
                _part(basis, equation, parent, np.arange(len(rows)), before[parent])
                for parent in np.flatnonzero(edges[:, :, child].any(axis=0)).tolist()
            )
            old, new = _chances(logits)[draw], _chances(logits[draw] + shift)
            states = _new_states(before[child, draw], old, new, lots[child, draw])
            after[child, draw, act] = states
            if term := smooth.get(child):
                worth = term.weight * term.factors[0].vector(old.shape[2])
                drawn = worth[states] - worth[before[child, draw].astype(np.int64)]
                changes[draw, act] += (new - old) @ worth - drawn
    changes += utility(lambda name: after[positions[name]])
    return changes - utility(lambda name: before[positions[name]])[:, None]


def _part(
    basis: Basis, equation: DrawnEquation, parent: int, draws: Ints, values: Floats
) -> Floats:
    """What a parent adds to the outputs of some draws, at ``values`` (..., draws, rows)."""
    terms = basis.terms[equation.columns]
    slopes = equation.coefficients[:, :, terms == parent].sum(axis=2) * basis.scale[parent]
    total = (values - basis.mean[parent])[..., None] * slopes[draws, None]
    if (own := terms == basis.size + parent).any():
        tables = basis.tables[parent] @ equation.coefficients[:, :, own].swapaxes(1, 2)
        total += tables[draws[:, None], basis.cells(parent, values)]
    return np.asarray(total)


def _new_states(states: Floats, old: Floats, new: Floats, lots: Floats) -> Ints:
    """The states under ``new`` chances, of shocks that gave ``states`` under the ``old`` ones."""
    steps = np.arange(old.shape[-1]) - states[..., None]
    shocks = (old * ((steps < 0) + (steps == 0) * lots[..., None])).sum(axis=-1, keepdims=True)
    return np.asarray((new.cumsum(axis=-1)[..., :-1] < shocks).sum(axis=-1))


def _chances(logits: Floats) -> Floats:
    chances = expit(logits.clip(-30, 30))
    if logits.shape[-1] == 1:
        return np.concatenate([1 - chances, chances], axis=-1)
    return np.asarray(chances / chances.sum(axis=-1, keepdims=True))
