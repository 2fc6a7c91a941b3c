"""Seeing and doing in one world of equations."""

from collections.abc import Sequence

import numpy as np

from causaltourney.errors import InputError
from causaltourney.model.actions import Action
from causaltourney.model.utility import Utility
from causaltourney.model.variables import Setting
from causaltourney.worlds.linear import NO_SEEING, LinearWorld
from causaltourney.worlds.simulation import MOST_ROWS
from causaltourney.worlds.structural import StructuralWorld
from causaltourney.worlds.world import Truth


def doing(world: StructuralWorld, utility: Utility, actions: Sequence[Action]) -> Truth:
    """Values and errors with the axis (actions): exact, or simulated with all the rows allowed."""
    if isinstance(world, LinearWorld) and world.is_exact(utility):
        return Truth(Truth.of(world.values(utility, actions)).values[0], np.zeros(len(actions)))
    return world.simulated(0, utility, actions, MOST_ROWS)


def can_see(world: StructuralWorld, utility: Utility) -> bool:
    """Whether the utility's mean given an observation has a closed form."""
    return isinstance(world, LinearWorld) and world.is_gaussian and world.is_exact(utility)


def seeing(
    world: StructuralWorld, utility: Utility, see: Sequence[Setting], after: Action | None = None
) -> float:
    """The expected utility given what is seen, after any perfect action."""
    if not isinstance(world, LinearWorld):
        raise InputError(NO_SEEING)
    if after and (min(after.strength, after.reliability) < 1 or not after.forces):
        raise InputError("with equations, seeing can follow only an action that always works")
    return world.conditional(utility, see, after.settings if after else ()).item()
