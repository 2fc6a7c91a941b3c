"""Correlated causes that add up on the scale of log-odds."""

from typing import Annotated

from causaltourney import Draw, Logistic, Network, Node, Parameter, Table, Worlds, scenario
from causaltourney_scenarios._paper import cause_names, cause_worlds


@scenario(
    citation="Cox (1958)",
    tags=["observation"],
    grid={"causes": (4, 8), "samples": (100, 1000)},
    trials=300,
)
def logistic_causes(
    draw: Draw,
    causes: Annotated[int, Parameter("The number of causes.", 2, 14)] = 4,
    spread: Annotated[float, Parameter("The standard deviation of a weight.", 0, 10)] = 1.0,
) -> Worlds:
    """Every cause moves E's log-odds up or down, so the world is neither sparse nor a noisy-OR.

    H occurs half the time. Its weight on each cause is normal with a standard deviation of 2, and
    the causes' weights on E are normal too. The biases centre each variable's log-odds on 0. A
    noisy-OR cannot express a cause that prevents, and a full table spreads the rows too thin.
    """
    names = cause_names(causes)
    links = draw.rng.normal(0, 2, (causes, draw.size, 1))
    weights = draw.rng.normal(0, spread, (draw.size, causes))
    nodes = [
        Node(name, Logistic(link, -link[:, 0] / 2), ("H",))
        for name, link in zip(names, links, strict=True)
    ]
    effect = Node("E", Logistic(weights, -weights.sum(axis=1) / 2), names)
    return cause_worlds(Network([Node("H", Table.binary(0.5)), *nodes, effect]))
