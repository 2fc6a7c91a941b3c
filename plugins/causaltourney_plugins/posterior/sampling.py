"""One trial's posterior over worlds: summed exactly where that is possible, and else sampled."""

import numpy as np

from causaltourney.arrays import Floats

from .cases import Cases
from .chain import Chain
from .exact import exact_posterior, orders
from .latent import LatentChain, room_for
from .networks import Sample, World, samples_of, stream_of
from .noise import noisy_chain, noisy_worlds

DRAWS = 24
"""The worlds that are drawn at an effort of 1."""
_FEWEST_DRAWS = 4
_BURN_IN, _THINNING, _DRAWS_A_START = 12, 3, 6
_FEWEST_CASES = 50
"""Fewer cases than this cannot show that they are noisy."""


def sample_posterior(
    cases: Cases, proposals: Floats, effort: float, noisy: bool, rng: np.random.Generator
) -> tuple[list[Sample], float]:
    """Worlds from the posterior, and the mean level of noise, which is zero unless ``noisy``."""
    space, draws = cases.space, max(round(DRAWS * effort), _FEWEST_DRAWS)
    stream = stream_of(rng)
    if cases.unknown.any() and room_for(cases, noisy=False):
        chain = LatentChain(cases, proposals, stream)
        samples = samples_of(space, _latent_worlds(chain, draws, rng))
    else:
        # If there is no room to draw them, hidden causes never leave their first state.
        cases = cases.complete
        chain = LatentChain(cases, proposals, stream)
        if not space.hidden.any() and (allowed := orders(space)):
            samples, chain.parents = exact_posterior(space, cases.rows(), allowed, draws, rng)
        else:
            plain = Chain(space, cases.rows(), proposals, stream)
            samples, chain.parents = samples_of(space, plain.worlds(draws)), plain.parents
    noisy = noisy and cases.counts.sum() >= _FEWEST_CASES and not space.hidden.any()
    if noisy and (rival := noisy_chain(chain)):
        worlds, noise = noisy_worlds(rival, draws)
        return samples_of(space, worlds), noise
    return samples, 0.0


def _latent_worlds(chain: LatentChain, draws: int, rng: np.random.Generator) -> list[World]:
    """Worlds from a faithful chain. Hidden causes leave many modes, so it then starts anew."""
    space, worlds = chain.space, []
    parents, hidden = space.required | (space.open & space.hidden), space.hidden.any()
    if not space.tabled(parents).all():
        parents = space.required
    for draw in range(draws):
        if draw == 0 or (hidden and draw % _DRAWS_A_START == 0):
            tables = [
                rng.dirichlet(np.full(size, 3.0), space.sizes[above].prod())
                for size, above in zip(space.sizes, parents, strict=True)
            ]
            chain.start(parents, tables)
            chain.run(_BURN_IN, moves=not hidden)
            chain.run(_BURN_IN)
        worlds.append(chain.run(_THINNING))
    return worlds
