"""The parts that the worlds of Meder et al. (2010) have in common."""

from typing import Annotated

import numpy as np

from causaltourney import (
    Action,
    Draw,
    Knowledge,
    Network,
    Node,
    NoisyOr,
    Parameter,
    Setting,
    Table,
    Worlds,
)
from causaltourney.arrays import Bools, Floats

MEDER = "Meder, Gerstenberg, Hagmayer & Waldmann (2010)"
EFFECT = Setting("E")
Causes = Annotated[int, Parameter("The number of potential causes.", 2, 100)]


def cause_names(count: int) -> tuple[str, ...]:
    """``C1`` to ``Cn``."""
    return tuple(f"C{number}" for number in range(1, count + 1))


def some_causes(draw: Draw, count: int) -> Bools:
    """A uniformly drawn subset, not empty, with axes (worlds, causes)."""
    chosen = np.zeros((draw.size, count), dtype=bool)
    while (empty := ~chosen.any(axis=1)).any():
        chosen[empty] = draw.rng.random((empty.sum(), count)) < 0.5
    return chosen


def common_cause_network(
    rate: Floats, links: Floats, strengths: Floats, base_rates: Floats | None = None
) -> Network:
    """H → causes → E, by noisy-OR. ``rate`` has axes (worlds); the others (worlds, causes)."""
    names = cause_names(links.shape[1])
    leaks = np.zeros_like(links) if base_rates is None else base_rates
    causes = [
        Node(name, NoisyOr(links[:, at, None], leaks[:, at]), ("H",))
        for at, name in enumerate(names)
    ]
    return Network([Node("H", Table.binary(rate)), *causes, Node("E", NoisyOr(strengths), names)])


def cause_worlds(network: Network, diagnostics: dict[str, Floats] | None = None) -> Worlds:
    """Bring about E by setting one potential cause. All edges are known but which of them act."""
    causes = network.parents["E"]
    knowledge = Knowledge.from_edges(
        [variable.name for variable in network.observed],
        "E",
        required=[(parent, cause) for cause in causes for parent in network.parents[cause]],
        possible=[(cause, "E") for cause in causes],
        min_parents={"E": 1},
    )
    actions = [Action.do(cause) for cause in causes]
    return Worlds(network, EFFECT, actions, knowledge, diagnostics=diagnostics or {})
