"""Causes and effects of the target, with cues that may mix them up."""

from typing import Annotated

import numpy as np

from causaltourney import (
    Action,
    Draw,
    Ensemble,
    Knowledge,
    Network,
    Node,
    NoisyOr,
    Parameter,
    Table,
    Worlds,
    scenario,
)
from causaltourney.arrays import Bools
from causaltourney_scenarios._paper import EFFECT, MEDER, some_causes


@scenario(
    citation=f"{MEDER}; Lagnado & Sloman (2006)",
    tags=["observation"],
    grid={"role_error": (0.0, 0.2, 0.5), "samples": (100, 1000)},
    trials=400,
)
def fallible_cues(
    draw: Draw,
    levers: Annotated[int, Parameter("The variables besides E.", 2, 10)] = 3,
    role_error: Annotated[float, Parameter("The chance that a told role is wrong.", 0, 1)] = 0.2,
    onset_error: Annotated[
        float, Parameter("The chance that an onset is on the wrong side of E's.", 0, 1)
    ] = 0.2,
) -> Worlds:
    """Each lever is a cause or an effect of E, and what strategies are told of that may be wrong.

    The causes are a uniformly drawn subset that is not empty, and occur independently. Base rates
    and noisy-OR strengths are uniform on (0, 1), and leaks on (0, 0.2). There are two cues, which
    fail independently: each lever's role, and its onset, which is before E's for a cause.
    """
    names = [f"X{number}" for number in range(1, levers + 1)]
    causes = some_causes(draw, levers)
    patterns, members, counts = np.unique(causes, axis=0, return_inverse=True, return_counts=True)
    networks = [_network(draw, names, *group) for group in zip(patterns, counts, strict=True)]

    role, onset, delay = draw.rng.random((3, draw.size, levers))
    effects = np.pad(causes == (role < role_error), ((0, 0), (0, 1)))
    late = causes == (onset < onset_error)
    return Worlds(
        Ensemble(networks, members),
        EFFECT,
        [Action.do(name) for name in names],
        Knowledge.from_roles([*names, "E"], "E", effects),
        onsets=np.column_stack([late + delay, np.ones(draw.size)]),
    )


def _network(draw: Draw, names: list[str], causes: Bools, worlds: int) -> Network:
    def noisy_or(name: str, *parents: str) -> Node:
        strengths = draw.rng.random((worlds, len(parents)))
        return Node(name, NoisyOr(strengths, draw.rng.uniform(0, 0.2, worlds)), parents)

    nodes = [
        Node(name, Table.binary(draw.rng.random(worlds))) if cause else noisy_or(name, "E")
        for name, cause in zip(names, causes, strict=True)
    ]
    return Network([*nodes, noisy_or("E", *(names[at] for at in np.flatnonzero(causes)))])
