"""The random terms of structural equations. Every kind has mean 0 and variance 1."""

import math
from typing import Literal, get_args

import numpy as np

from causaltourney.arrays import Floats
from causaltourney.errors import unknown

Shock = Literal["normal", "uniform", "heavy"]
"""``heavy`` is Student's t with five degrees of freedom."""

UNIFORM_WIDTH = math.sqrt(12)
_FREEDOM = 5
_HEAVY_SCALE = math.sqrt((_FREEDOM - 2) / _FREEDOM)


def check_shock(kind: str) -> None:
    """Refuse a name that is no kind of shock."""
    if kind not in get_args(Shock):
        raise unknown("shock", kind, get_args(Shock))


def draw_shocks(kind: Shock, rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
    """Independent shocks."""
    if kind == "normal":
        return rng.standard_normal(shape)
    if kind == "heavy":
        return _HEAVY_SCALE * rng.standard_t(_FREEDOM, shape)
    return quantiles(kind, rng.random(shape))


def quantiles(kind: Shock, shares: Floats) -> Floats:
    """The shocks below which these shares of all shocks lie."""
    if kind == "uniform":
        return UNIFORM_WIDTH * (shares - 0.5)
    from scipy.special import ndtri, stdtrit

    found = ndtri(shares) if kind == "normal" else _HEAVY_SCALE * stdtrit(_FREEDOM, shares)
    return np.asarray(found)
