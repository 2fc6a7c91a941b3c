"""The posterior over worlds: summed exactly where that is possible, and else sampled."""

from collections.abc import Sequence

import numpy as np

from causaltourney.arrays import Bools, Floats

from .cases import Cases
from .chain import Chain
from .evidence import noise_ceiling
from .exact import ExactPosterior, orders
from .latent import LatentChain, room_for
from .networks import Sample, World, samples_of
from .noise import noisy_chain, noisy_worlds

DRAWS = 24
"""The worlds that are drawn at an effort of 1."""
_FEWEST_DRAWS = 4
_BURN_IN, _THINNING, _DRAWS_A_START = 12, 3, 6


def sample_posterior(
    batch: Sequence[Cases], effort: float, noisy: Bools
) -> tuple[list[Sample], Floats]:
    """Worlds for some trials that share a space, and each trial's mean level of noise.

    That is zero unless the trial's records may be ``noisy``.
    """
    draws, allowed = max(round(DRAWS * effort), _FEWEST_DRAWS), orders(batch[0].space)
    latent = [cases.unknown.any() and room_for(cases, noisy=False) > 0 for cases in batch]
    # If there is no room to draw them, hidden causes never leave their first state.
    batch = [cases if drawn else cases.complete for cases, drawn in zip(batch, latent, strict=True)]
    summed = [at for at, drawn in enumerate(latent) if allowed and not drawn]
    exact = ExactPosterior([batch[at] for at in summed], allowed) if summed else None
    samples, noise = [], np.zeros(len(batch))
    for at, cases in enumerate(batch):
        worlds: list[World] = []
        faithful = None
        if exact and not latent[at]:
            parents = exact.likeliest(summed.index(at))
        elif latent[at]:
            faithful = LatentChain(cases)
            worlds, parents = _latent_worlds(faithful, draws), faithful.parents
        else:
            chain = Chain(cases)
            worlds, parents = chain.worlds(draws), chain.parents
        if noisy[at] and (ceiling := noise_ceiling(cases, parents)):
            faithful = faithful or LatentChain(cases)
            faithful.parents = parents
            if rival := noisy_chain(faithful, ceiling):
                worlds, noise[at] = noisy_worlds(rival, draws)
        if worlds:
            samples += samples_of(cases, worlds)
    if exact and not noise[summed].all():
        samples += exact.samples(np.flatnonzero(noise[summed] == 0), draws)
    return samples, noise


def _latent_worlds(chain: LatentChain, draws: int) -> list[World]:
    """Worlds from a faithful chain. Hidden causes leave many modes, so it then starts anew."""
    space, worlds = chain.space, []
    parents, hidden = space.required | (space.open & space.hidden), space.hidden.any()
    if not space.tabled(parents).all():
        parents = space.required
    for draw in range(draws):
        if draw == 0 or (hidden and draw % _DRAWS_A_START == 0):
            tables = [
                chain.cases.rng.dirichlet(np.full(size, 3.0), space.sizes[above].prod())
                for size, above in zip(space.sizes, parents, strict=True)
            ]
            chain.start(parents, tables)
            chain.run(_BURN_IN, moves=not hidden)
            chain.run(_BURN_IN)
        chain.run(_THINNING)
        worlds.append(chain.world())
    return worlds
