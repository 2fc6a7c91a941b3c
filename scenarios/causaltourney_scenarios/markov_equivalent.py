"""A chain against a common cause: two structures that only an experiment can separate."""

import numpy as np

from causaltourney import Action, Draw, Ensemble, Network, Node, Table, Worlds, scenario
from causaltourney.arrays import Floats
from causaltourney_scenarios._paper import EFFECT

_NAMES = ("A", "B", "E")


@scenario(
    citation="Steyvers, Tenenbaum, Wagenmakers & Blum (2003)",
    tags=["experiments"],
    grid={"budget": (0, 20, 100)},
    trials=500,
)
def markov_equivalent(draw: Draw) -> Worlds:
    """E lies between A and B. Either of them may be its cause, and observation cannot say which.

    The worlds are the chains A → E → B and B → E → A, each 40% of the time, and otherwise the
    common cause A ← E → B, in which no action helps. The joint distribution is drawn first, and
    the structure independently of it: P(E) is uniform on (0.3, 0.7), and A and B each occur with a
    probability uniform on (0.6, 0.9) with E and on (0.1, 0.4) without. So the best that
    observation allows is to set the one that predicts E better, which is right in half the chains.
    """
    rate = draw.rng.uniform(0.3, 0.7, draw.size)
    links = draw.rng.uniform((0.1, 0.6), (0.4, 0.9), (2, draw.size, 2))
    members = draw.rng.choice(3, draw.size, p=(0.4, 0.4, 0.2))
    networks = [
        _rooted(root, rate[members == index], links[:, members == index])
        for index, root in enumerate(_NAMES)
        if index in members
    ]
    ensemble = Ensemble(networks, np.unique(members, return_inverse=True)[1])
    return Worlds(ensemble, EFFECT, [Action.do("A"), Action.do("B")], "none")


def _rooted(root: str, rate: Floats, links: Floats) -> Network:
    """The tree A − E − B with its edges pointing away from ``root``.

    ``rate`` (worlds) is P(E), and ``links`` (A or B, worlds, E) is P(A | E), then P(B | E).
    """
    nodes = {"E": Node("E", Table.binary(rate))}
    for name, link in zip("AB", links, strict=True):
        nodes[name] = Node(name, Table.binary(link), ("E",))
        if name == root:
            pair = Table.binary(rate).probabilities[:, :, None] * Table.binary(link).probabilities
            margin = pair.sum(axis=1)
            nodes[name] = Node(name, Table(margin))
            nodes["E"] = Node("E", Table.binary(pair[:, 1] / margin), (name,))
    return Network(nodes[name] for name in _NAMES)
