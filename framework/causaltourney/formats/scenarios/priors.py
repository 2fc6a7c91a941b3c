"""The distributions that a formula can draw from."""

from collections.abc import Callable

import numpy as np

from causaltourney.arrays import Bools, Floats
from causaltourney.errors import InputError

Size = tuple[int, ...]


def _uniform(rng: np.random.Generator, size: Size, low: Floats, high: Floats) -> Floats:
    _require(low <= high, "uniform(low, high) needs low to be at most high")
    return low + (high - low) * rng.random(size)


def _beta(rng: np.random.Generator, size: Size, a: Floats, b: Floats) -> Floats:
    _require((a > 0) & (b > 0), "beta(a, b) needs a and b above 0")
    return rng.beta(a, b, size)


def _normal(rng: np.random.Generator, size: Size, mean: Floats, deviation: Floats) -> Floats:
    _require(deviation >= 0, "normal(mean, sd) needs an sd of 0 or more")
    return mean + deviation * rng.standard_normal(size)


def _bernoulli(rng: np.random.Generator, size: Size, chance: Floats) -> Floats:
    _require((chance >= 0) & (chance <= 1), "bernoulli(p) needs p between 0 and 1")
    return (rng.random(size) < chance).astype(float)


PRIORS: dict[str, tuple[int, Callable[..., Floats]]] = {
    "uniform": (2, _uniform),
    "beta": (2, _beta),
    "normal": (2, _normal),
    "bernoulli": (1, _bernoulli),
}
"""The priors of single numbers, each with its number of arguments."""


def dirichlet(rng: np.random.Generator, size: Size, counts: list[float], states: int) -> Floats:
    """Rows with axes (*size, states), from one pseudo-count for all states or one for each."""
    _require(
        len(counts) in (1, states) and min(counts) > 0,
        f"dirichlet needs one number above 0, or one for each of the {states} states",
    )
    return rng.dirichlet(np.broadcast_to(counts, states), size)


def sparse_strong(
    rng: np.random.Generator, worlds: int, arguments: list[float], preventive: Bools
) -> Floats:
    """Strengths with axes (worlds, causes) from the prior of Lu et al. (2008).

    One generative cause is strong, with density exp(-alpha (1 - w)), and the others are weak, with
    density exp(-alpha w). Of the preventive causes, one or none is strong.
    """
    _require(
        len(arguments) == 1 and arguments[0] >= 0, "sparse_strong(alpha) needs alpha of 0 or more"
    )
    alpha, weak = arguments[0], rng.random((worlds, len(preventive)))
    if alpha > 1e-9:
        weak = -np.log1p(weak * np.expm1(-alpha)) / alpha
    strong = np.zeros(weak.shape, dtype=bool)
    for rivals, none in ((~preventive, 0), (preventive, 1)):
        if count := int(rivals.sum()):
            strong[:, rivals] = rng.integers(count + none, size=(worlds, 1)) == np.arange(count)
    return np.where(strong, 1 - weak, weak)


def _require(condition: Bools | bool, message: str) -> None:
    if not np.all(condition):
        raise InputError(message)
