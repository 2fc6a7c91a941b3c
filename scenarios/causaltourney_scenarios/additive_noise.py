"""A random graph with curved mechanisms and additive shocks, new in every trial."""

from typing import Annotated

import numpy as np

from causaltourney import Action, Draw, Goal, Parameter, Worlds, scenario
from causaltourney.arrays import Floats, Ints
from causaltourney.model.shocks import Shock, draw_shocks
from causaltourney.worlds.additive import AdditiveWorld
from causaltourney_scenarios._graphs import Degree, Family, Shocks, ordered_weights, shuffled

_SHOCK_SD = 0.5
_PILOT_ROWS = 1000


class _Waves(AdditiveWorld):
    """A variable passes on a sine of itself. ``waves`` holds each one's frequency and phase."""

    waves: Floats

    def signal(self, worlds: Ints, variables: Ints, values: Floats) -> Floats:
        return _wave(self.waves[worlds, variables], values)

    def signal_label(self, world: int, variable: int) -> str:
        frequency, phase = self.waves[world, variable]
        return f"sin({frequency:.3g} {self.names[variable]} + {phase:.3g})"


@scenario(
    citation="Hoyer, Janzing, Mooij, Peters & Schölkopf (2009)",
    tags=["numeric"],
    grid={"samples": (100, 1000)},
    trials=200,
)
def additive_noise(
    draw: Draw,
    size: Annotated[int, Parameter("The variables, with the target.", 2, 30)] = 5,
    degree: Degree = 2.0,
    graph: Family = "uniform",
    shocks: Shocks = "normal",
) -> Worlds:
    """Every trial has a random graph with curved mechanisms, and the goal is to raise mean Y.

    A variable is a weighted sum of a sine wave of each parent, plus a shock, and is standardised
    before its children read it. Y comes last, and the other columns are shuffled. An action sets a
    variable to a whole number from −2 to 2. The best dose is often inside that range, where no
    straight line points.
    """
    rng, levers = draw.rng, [f"X{number}" for number in range(1, size)]
    weights = ordered_weights(rng, draw.size, size, degree, graph)
    waves = rng.uniform((0.5, 0), (2, 2 * np.pi), (draw.size, size, 2))
    means, deviations = _moments(weights, waves, shocks, rng)
    weights, ranks = shuffled(rng, weights / deviations[:, None])
    moved = np.arange(draw.size)[:, None], ranks
    intercepts, scales = (-means / deviations)[moved], _SHOCK_SD / deviations[moved]
    world = _Waves([*levers, "Y"], weights, intercepts, scales, shocks)
    world.waves = waves[moved]
    actions = [Action.dose(lever, dose) for lever in levers for dose in range(-2, 3)]
    return Worlds(world, Goal(maximize="Y"), actions, "none")


def _wave(waves: Floats, values: Floats) -> Floats:
    return np.sin(waves[:, :1] * values + waves[:, 1:])


def _moments(
    weights: Floats, waves: Floats, shocks: Shock, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """The means and SDs, from pilot rows, of variables in causal order before each is scaled."""
    worlds, size, _ = weights.shape
    means, deviations = np.empty((2, worlds, size, 1))
    signals = np.empty((worlds, size, _PILOT_ROWS))
    for child in range(size):
        total = (weights[:, None, :child, child] @ signals[:, :child])[:, 0]
        means[:, child, 0] = total.mean(axis=1)
        deviations[:, child, 0] = np.hypot(total.std(axis=1), _SHOCK_SD)
        total += _SHOCK_SD * draw_shocks(shocks, rng, total.shape)
        signals[:, child] = _wave(waves[:, child], (total - means[:, child]) / deviations[:, child])
    return means[..., 0], deviations[..., 0]
