"""Whether the records are noisy: a quick bound on the noise, and the evidence for a chain."""

import copy
import math

import numpy as np
from scipy.special import rel_entr

from causaltourney.arrays import Bools, Floats, Ints
from causaltourney.model.elimination import evaluate
from causaltourney.model.inference import product
from causaltourney.model.sampling import confusion

from ._families import Rows
from .cases import Cases
from .latent import LatentChain
from .networks import World, network_of
from .priors import MOST_NOISE, STYLES

_LEVELS = np.array([0.02, 0.04, 0.07, 0.1, 0.15, 0.2, 0.3, 0.4])
_RULED_OUT = 4.0
"""A loss of log likelihood that rules a level of noise out."""
_FEWEST_CASES = 50
"""Fewer cases than this cannot show that they are noisy."""
_FEWEST_IN_A_ROW = 20
"""A row of a table with fewer cases has too many empty cells by chance."""
_AT_ONCE = 256


def _cells(rows: Rows, child: int, parents: Bools) -> tuple[Ints, int]:
    """Each row's cell in a family's flat table, and the number of cells."""
    family = [*parents.nonzero()[0], child]
    shape = rows.sizes[family].tolist()
    return np.ravel_multi_index(tuple(rows.states[family]), shape), math.prod(shape)


def _uncaused(cases: Cases) -> bool:
    """Whether anything was recorded without any of its possible causes, as noise would have it."""
    possible, present = cases.space.possible, cases.guess > 0
    alone = present & cases.records.natural & ~(possible @ present)
    return bool(alone[possible.any(axis=1)].any())


def noise_ceiling(cases: Cases, parents: Bools) -> float:
    """The highest level of noise that the rows allow, or zero if that is negligible.

    With noise, every state is recorded now and then, whatever the records of the parents.
    """
    space, losses, rows = cases.space, np.zeros(len(_LEVELS)), cases.complete.rows
    if space.hidden.any() or cases.counts.sum() < _FEWEST_CASES or not _uncaused(cases):
        return 0.0
    for child in np.flatnonzero(space.tabled(parents) & (rows.sizes > 1)).tolist():
        cells, count = _cells(rows, child, parents[child])
        counts = np.bincount(cells, rows.weights[child], count).reshape(-1, rows.sizes[child])
        counts = counts[counts.sum(axis=1) >= _FEWEST_IN_A_ROW]
        totals = counts.sum(axis=1, keepdims=True)
        least = np.maximum(counts, _LEVELS[:, None, None] * totals / (rows.sizes[child] - 1))
        losses += (rel_entr(counts, least) + least - counts).sum(axis=(1, 2))
        if losses[0] > _RULED_OUT:
            return 0.0
    return float(_LEVELS[losses <= _RULED_OUT].max())


def log_evidence(chain: LatentChain) -> float:
    """The log marginal likelihood of the records near a chain's present world.

    That of the completed rows is known. It is corrected by how much likelier the records are than
    those rows, in the mean world (Cheeseman & Stutz 1996).
    """
    space, rows = chain.space, chain.rows
    chain = copy.copy(chain)
    chain.move(0)
    top = chain.scores.max(axis=1, keepdims=True)
    families = np.log(chain.prior.chances @ np.exp(chain.scores - top)[..., None])[..., 0] + top
    total = np.logaddexp.reduce(families.sum(axis=0) + np.log(STYLES))
    total += space.odds[chain.parents & space.open].sum()
    if not chain.noise and not chain.cases.unknown.any():
        return float(total)
    world = chain.world()
    for child, one in world.items():
        chances = one.tables[0].ravel()[_cells(rows, child, one.parents)[0]]
        total -= rows.weights[child] @ np.log(chances + 1e-300)
    total += chain.cases.counts @ np.log(record_chances(chain, world) + 1e-300)
    if chain.noise:
        values = chain.cases.counts.sum() * space.visible
        total += math.log(2 * math.pi * chain.noise * (1 - chain.noise) / values) / 2
        total -= math.log(MOST_NOISE)
    return float(total)


def record_chances(chain: LatentChain, world: World) -> Floats:
    """The chance of each of a chain's records in the mean of ``world``, given the actions."""
    space, (states, natural, known) = chain.space, chain.cases.records
    network = network_of(space, [world]).take(slice(1))
    names = [variable.name for variable in space.variables]
    plan, tables = product(network, (), include=names)
    chances = np.empty(states.shape[1])
    for start in range(0, len(chances), _AT_ONCE):
        part, factors = slice(start, start + _AT_ONCE), dict(tables)
        for at, (name, size) in enumerate(zip(names, space.sizes.tolist(), strict=True)):
            # The last row is for a missing value, which any state may give.
            shown = np.vstack([confusion(size, chain.noise).T, np.ones(size)])[states[at, part]]
            shown *= (known[at, part, None] < 0) | (known[at, part, None] == np.arange(size))
            table, spread = tables[name], (1,) * (tables[name].ndim - 2)
            if not natural[at, part].all():
                table = np.where(natural[at, part].reshape(-1, *spread, 1), table, 1)
            factors[name] = table * shown.reshape(-1, *spread, size)
        chances[part] = evaluate(plan, list(factors.values()))[0]
    return chances
