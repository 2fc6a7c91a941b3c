"""A random graph with linear equations, new in every trial."""

from typing import Annotated, Literal

import numpy as np

from causaltourney import Action, Draw, Goal, LinearWorld, Parameter, Worlds, scenario
from causaltourney.arrays import Floats
from causaltourney_scenarios._graphs import Degree, Family, Shocks, ordered_weights, shuffled


@scenario(
    citation="Ormaniec, Sussex, Lorch, Schölkopf & Krause (2025)",
    tags=["numeric"],
    grid={"samples": (100, 1000)},
)
def linear_gaussian(
    draw: Draw,
    size: Annotated[int, Parameter("The variables, with the target and the hidden.", 2, 200)] = 10,
    degree: Degree = 2.0,
    graph: Family = "uniform",
    shocks: Shocks = "normal",
    hidden: Annotated[float, Parameter("The share of variables that is hidden.", 0, 0.9)] = 0.0,
    scaling: Annotated[
        Literal["internal", "final", "raw"], Parameter("When the variables are standardised.")
    ] = "internal",
) -> Worlds:
    """Every trial has a random linear model, and the goal is to raise the mean of Y.

    Y comes last in the causal order, and the other columns are shuffled. Weights have either sign
    and a size from 0.5 to 2, and shocks have variance 1. An action sets a variable to −2 or 2.

    With internal scaling, each variable is standardised before its children read it, so that
    neither variances nor R² give the order away. Final scaling standardises the finished model,
    which leaves the clue of R². Raw worlds leave both (Reisach et al. 2021, 2023).
    """
    unseen = [f"U{number + 1}" for number in range(min(round(hidden * size), size - 2))]
    levers = [f"X{number}" for number in range(1, size - len(unseen))]
    weights = ordered_weights(draw.rng, draw.size, size, degree, graph)
    weights, scales = _scaled(weights, scaling)
    weights, ranks = shuffled(draw.rng, weights)
    scales, order = np.take_along_axis(scales, ranks, axis=1), np.argsort(ranks, axis=1)
    world = LinearWorld([*levers, *unseen, "Y"], weights, 0.0, scales, shocks, unseen, order)
    actions = [Action.dose(lever, dose) for lever in levers for dose in (-2, 2)]
    return Worlds(world, Goal(maximize="Y"), actions, "none")


def _scaled(weights: Floats, scaling: str) -> tuple[Floats, Floats]:
    """The weights and the shocks' scales, for variables that are in causal order."""
    deviations, loadings = np.ones(weights.shape[:2]), np.zeros(weights.shape)
    if scaling == "raw":
        return weights, deviations
    for child in range(weights.shape[1]):
        own = (weights[:, None, :child, child] @ loadings[:, :child])[:, 0]
        own[:, child] = 1
        deviations[:, child] = np.linalg.norm(own, axis=1)
        loadings[:, child] = own / deviations[:, child, None] if scaling == "internal" else own
    if scaling == "final":
        weights = weights * deviations[:, :, None]
    return weights / deviations[:, None], 1 / deviations
