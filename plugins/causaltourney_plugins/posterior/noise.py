"""The posterior where the records may be noisy."""

import math

import numpy as np

from causaltourney import NoisyOr
from causaltourney.arrays import Bools, Floats
from causaltourney.errors import TooLarge

from ._graphs import BARRED
from ._imputation import Completion
from ._strengths import Mixture, draw_strengths
from .cases import Cases, merged_rows
from .evidence import log_evidence
from .latent import LatentChain, room_for
from .networks import Fit, World
from .priors import FORMS, NOISY_OR
from .space import Space

_BURN_IN, _PILOT, _THINNING = 12, 4, 3
_SCANS_A_DRAW, _FIRST_SCANS = 4, 8
_MANY_CASES, _MOST_PATIENCE = 1500, 8
_LEAST_EVIDENCE = -3.0
"""The log Bayes factor from which the records count as noisy. It is below zero, as a chain that
has only just burnt in understates it."""
_FAR_WORSE = 8.0
"""A kind of mechanism whose log marginal likelihood is so far below the best is ruled out."""


def noisy_chain(faithful: LatentChain, ceiling: float) -> LatentChain | None:
    """A chain that allows for noise and has burnt in, if it explains the records better."""
    cases, space, parents = faithful.cases, faithful.space, faithful.parents
    if not room_for(cases, noisy=True) or not space.tabled(parents).all():
        return None
    chain = LatentChain(cases, 0.8 * ceiling)
    # The goal's own mechanism is often the least certain, and would slow the others down.
    chain.parents, sinks = parents, space.goal & space.sinks
    rest = chain.without(sinks)
    rest.start(rest.parents, [_plain_table(space, *family) for family in enumerate(rest.parents)])
    # The more noise, the less the records say of the true values, and the shorter the steps.
    rest.run(_BURN_IN * max(_patience(cases), round(1 / (1 - 2 * rest.noise))))
    chain.completion, chain.noise, chain.style = rest.completion, rest.noise, rest.style
    tables = [one.tables[1] for one in rest.world().values()]
    parents = np.where(sinks[:, None], parents, rest.parents)
    for sink in np.flatnonzero(sinks).tolist():
        parents[sink], tables[sink] = _first_guess(chain, sink)
    chain.start(parents, tables, 2 * _patience(cases))
    chain.run(_PILOT)
    try:
        return chain if log_evidence(chain) - log_evidence(faithful) > _LEAST_EVIDENCE else None
    except TooLarge:
        return None


def _patience(cases: Cases) -> int:
    """How many times longer to burn in. With many cases, the chain's steps are short."""
    return min(math.isqrt(int(cases.counts.sum()) // _MANY_CASES) + 1, _MOST_PATIENCE)


def _plain_table(space: Space, child: int, parents: Bools) -> Floats:
    """One in which nothing happens without a cause, so that noise gets to explain the rest."""
    size = space.sizes[child]
    table = np.full((space.sizes[parents].prod(), size), 1 / size)
    if parents.any():
        table[0] = np.arange(size) == 0
    return table


def _first_guess(chain: LatentChain, child: int) -> tuple[Bools, Floats]:
    """The parents and the table that a variable without effects starts from.

    Where it can, that is a noisy-OR, which is quick to fit with the true values summed out.
    """
    space, parents = chain.space, np.zeros_like(chain.parents)
    if space.sizes[child] == 2 and space.possible[child].any():
        strengths = _strengths(chain, chain.cases, child, [chain.completion], chain.noise, 1)[0, 1]
        parents[child, space.possible[child]] = strengths[:-1] > 0
        if space.tabled(parents)[child]:
            noisy_or = NoisyOr(strengths[:-1][strengths[:-1] > 0], strengths[-1])
            shape = (*space.sizes[parents[child]].tolist(), 2)
            return parents[child], noisy_or.table(shape).reshape(-1, 2)
    return chain.parents[child], _plain_table(space, child, chain.parents[child])


def noisy_worlds(chain: LatentChain, draws: int) -> tuple[list[World], float]:
    """So many worlds from a chain, and their mean noise.

    A goal's noisy-OR that has no effects is drawn last, given what the other variables' records say
    of its causes over the whole chain. Its own records then have no say in those.
    """
    space, cases = chain.space, chain.cases
    chain.move(0)
    shortfall = chain.scores.max(axis=1) - chain.scores[:, FORMS == NOISY_OR].max(axis=1)
    last = space.goal & space.sinks & (shortfall < _FAR_WORSE)
    chain = chain.without(last)
    worlds, completions, levels = [], [], []
    for _ in range(draws):
        chain.run(1 if (last >= space.goal).all() else _THINNING)
        worlds.append(chain.world())
        completions.append(chain.completion)
        levels.append(chain.noise)
    noise = float(np.mean(levels))
    for child in np.flatnonzero(last).tolist():
        strengths = _strengths(chain, cases, child, completions, noise, draws * _SCANS_A_DRAW)
        runs = strengths.reshape(draws, _SCANS_A_DRAW, 2, -1)
        for world, run in zip(worlds, runs, strict=True):
            both = np.array([run[:, 0].mean(axis=0), run[-1, 1]])
            world[child] = Fit(space.possible[child], np.empty((2, 0, 2)), both)
    return worlds, noise


def _strengths(
    chain: LatentChain,
    cases: Cases,
    child: int,
    completions: list[Completion],
    noise: float,
    scans: int,
) -> Floats:
    """The scans of ``draw_strengths`` for a variable without effects, after it has burnt in."""
    space, style, first = chain.space, chain.style, _FIRST_SCANS * _patience(cases)
    tight, leaky = np.flatnonzero(FORMS == NOISY_OR)
    leak = math.log(space.chances[child, style, leaky] / space.chances[child, style, tight])
    crowds = space.crowds[child, :, leaky]
    lacking = space.least[child] - space.required[child].sum() - np.arange(len(crowds))
    odds = np.append(space.odds[child, space.possible[child]], leak)
    mixture, crowds = _mixture(cases, child, completions), crowds + BARRED * lacking.clip(0)
    return draw_strengths(mixture, odds, crowds, noise, first + scans, chain.stream)[first:]


def _mixture(cases: Cases, child: int, completions: list[Completion]) -> Mixture:
    """The true states of a variable's possible parents in each record, pooled over completions."""
    states, origins, counts = (
        np.concatenate(parts, axis=-1) for parts in zip(*completions, strict=True)
    )
    present, counts, origins = merged_rows(states[cases.space.possible[child]] > 0, counts, origins)
    shown, weights = cases.records.states[child], cases.rows.weights[child]
    return Mixture(
        np.ascontiguousarray(np.vstack([present, np.ones(len(counts))])),
        counts / cases.counts[origins] / len(completions),
        np.searchsorted(origins, np.arange(len(cases.counts) + 1)),
        weights * (shown == 1),
        weights * (shown == 0),
    )
