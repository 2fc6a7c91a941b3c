"""Outcomes that go missing, for each of the three kinds of reason."""

from typing import Annotated, Literal

import numpy as np

from causaltourney import (
    Action,
    Draw,
    Network,
    Node,
    NoisyOr,
    Parameter,
    Recording,
    Table,
    Worlds,
    scenario,
)
from causaltourney_scenarios._paper import EFFECT


@scenario(
    citation="Rubin (1976)",
    tags=["observation"],
    grid={"reason": ("chance", "observed", "value"), "samples": (200, 10000)},
    trials=500,
)
def missing_data(
    draw: Draw,
    reason: Annotated[
        Literal["chance", "observed", "value"],
        Parameter("What a loss depends on: nothing, the recorded Frail, or the lost value itself."),
    ] = "observed",
    dropout: Annotated[float, Parameter("The chance of a loss, given its reason.", 0, 1)] = 0.9,
) -> Worlds:
    """Some who take one of two remedies drop out, and why they do decides what can be learned.

    The remedies are independent, the frail seldom reach E, and the remedy with dropouts is drawn
    for each world. If they leave by chance, E's rate among the rest is right. If the frail leave,
    it flatters the remedy, until frailty is adjusted for. If the failures leave, that is no cure.
    """
    size, rng = draw.size, draw.rng
    rates = rng.uniform(0.3, 0.6, (3, size))
    strengths = np.column_stack([rng.uniform(0, 0.7, (size, 2)), rng.uniform(0.7, 0.9, size)])
    parents = ("C1", "C2", "Frail")
    nodes = [Node(name, Table.binary(rate)) for name, rate in zip(parents, rates, strict=True)]
    nodes.append(Node("E", NoisyOr(strengths, 0.1, preventive=(2,)), parents))
    first, second, frail, effect = np.indices((2, 2, 2, 2))
    takes = np.where(rng.random((size, 1, 1, 1, 1)) < 0.5, first, second)
    leaves = {"chance": 0.5, "observed": frail, "value": 1 - effect}[reason]
    chances = Table.binary(dropout * takes * leaves)
    nodes.append(Node("Dropout", chances, (*parents, "E"), hidden=True))
    actions = [Action.do("C1"), Action.do("C2")]
    return Worlds(Network(nodes), EFFECT, actions, recording=Recording({"E": "Dropout=1"}))
