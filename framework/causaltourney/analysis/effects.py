"""Seeing beside doing, for every state of every variable."""

import math
from dataclasses import dataclass, field
from functools import cached_property

from causaltourney.analysis.questions import Source, one_world, read_setting
from causaltourney.model.inference import doing
from causaltourney.model.network import Network
from causaltourney.model.seeing import seeing
from causaltourney.model.variables import Setting

_TIE_DIGITS = 12


@dataclass(frozen=True)
class Effects:
    """The chance of ``target``: left alone (``baseline``), and by ``VARIABLE=STATE``.

    ``do`` is the chance after setting each state, the best action first. Equally good actions
    keep the network's order.
    """

    target: str
    baseline: float
    do: dict[str, float]
    network: Network = field(repr=False, compare=False)

    @cached_property
    def see(self) -> dict[str, float | None]:
        """The chance after seeing each state, computed on first use; ``None`` if impossible."""
        found = {}
        for name, values in seeing(self.network, self.network.setting(self.target)).items():
            for state, value in zip(self.network[name].states, values[0].tolist(), strict=True):
                found[f"{name}={state}"] = None if math.isnan(value) else min(value, 1.0)
        return {label: found[label] for label in self.do}


def effects(network: Source, target: str | Setting) -> Effects:
    """P(target | do(X = x)) and P(target | X = x), for each state x of each other variable X."""
    world = one_world(network)
    goal = read_setting(world, target)
    natural, forced = doing(world, goal, world.nodes)
    baseline = min(natural.item(), 1.0)
    values = []
    for name, node in world.nodes.items():
        if name != goal.variable:
            chances = forced[name][0].tolist() if name in forced else [baseline] * len(node.states)
            for state, chance in zip(node.states, chances, strict=True):
                values.append((f"{name}={state}", min(chance, 1.0)))
    values.sort(key=lambda pair: -round(pair[1], _TIE_DIGITS))
    return Effects(world.label(goal), baseline, dict(values), world)
