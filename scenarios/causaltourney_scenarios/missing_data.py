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
    """Some outcomes are never recorded, and the reason decides what can be learned.

    Two remedies are independent, and the frail seldom reach E. If people drop out by chance, E's
    rate among the rest is right. If the frail who take one remedy drop out, that flatters it,
    until frailty is adjusted for. If its failures drop out, adjusting is no cure. Which remedy
    loses people is drawn for each world. By chance, a quarter as many leave as the dropout says.
    """
    size, rng = draw.size, draw.rng
    rates = rng.uniform(0.3, 0.6, (3, size))
    strengths = np.column_stack([rng.uniform(0, 0.7, (size, 2)), rng.uniform(0.7, 0.9, size)])
    parents = ("C1", "C2", "Frail")
    nodes = [Node(name, Table.binary(rate)) for name, rate in zip(parents, rates, strict=True)]
    nodes.append(Node("E", NoisyOr(strengths, 0.1, preventive=(2,)), parents))
    first, second, frail, effect = np.indices((2, 2, 2, 2))
    takes = np.where(rng.random((size, 1, 1, 1, 1)) < 0.5, first, second)
    leaves = {"observed": takes * frail, "value": takes * (1 - effect)}
    chances = Table.binary(dropout * leaves.get(reason, np.full(takes.shape, 0.25)))
    nodes.append(Node("Dropout", chances, (*parents, "E"), hidden=True))
    actions = [Action.do("C1"), Action.do("C2")]
    return Worlds(Network(nodes), EFFECT, actions, recording=Recording({"E": "Dropout=1"}))
