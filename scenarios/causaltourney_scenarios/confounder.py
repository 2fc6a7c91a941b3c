"""Two causes with a common cause: Figure 3b and Study 2 of Meder et al. (2010)."""

from dataclasses import replace
from typing import Annotated

import numpy as np

from causaltourney import Action, Draw, Parameter, Worlds, scenario
from causaltourney.arrays import Floats, ratio
from causaltourney_scenarios._paper import MEDER, cause_worlds, common_cause_network

_GRID = (10,) * 5
_STRIDE = 61_803
"""Coprime to the grid's size, so 100,000 trials visit each world once and fewer are spread out."""


@scenario(citation=MEDER, tags=["paper", "observation"], trials=5000)
def confounder(
    draw: Draw,
    full_grid: Annotated[
        bool, Parameter("Walk Study 2's grid of 0.1, 0.2, ... 1; 100,000 trials cover it once.")
    ] = False,
    h_lever: Annotated[bool, Parameter("Offer H as a lever too.")] = False,
    base_rates: Annotated[bool, Parameter("Let the causes also occur without H.")] = False,
) -> Worlds:
    """Two causes of E share a cause H, so the weaker can borrow the stronger's credit.

    P(H), both links from H and both strengths are uniform on (0, 1). A cause never occurs without
    H, nor E without a cause.
    """
    if full_grid:
        cells = (draw.start + np.arange(draw.size)) * _STRIDE % np.prod(_GRID)
        values = (np.column_stack(np.unravel_index(cells, _GRID)) + 1) / 10
    else:
        values = draw.rng.random((draw.size, 5))
    rate, links, strengths = values[:, 0], values[:, 1:3], values[:, 3:]
    leaks = draw.rng.random((draw.size, 2)) * base_rates
    network = common_cause_network(rate, links, strengths, leaks)
    worlds = cause_worlds(network, {"cause_correlation": _correlation(rate, links, leaks)})
    return replace(worlds, actions=[*worlds.actions, Action.do("H")]) if h_lever else worlds


def _correlation(rate: Floats, links: Floats, leaks: Floats) -> Floats:
    """Phi between the two causes, which are independent given H. Zero if one is constant."""
    lifts = links * (1 - leaks)
    means = leaks + rate[:, None] * lifts
    covariance = rate * (1 - rate) * lifts.prod(axis=1)
    return ratio(covariance, np.sqrt((means * (1 - means)).prod(axis=1)), undefined=0)
