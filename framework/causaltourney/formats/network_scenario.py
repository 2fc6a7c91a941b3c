"""A network file as a scenario with one fixed world."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from causaltourney.contracts.scenario import Draw, Scenario, Worlds
from causaltourney.errors import InputError
from causaltourney.formats.networks import read_network
from causaltourney.problems.goal import Goal
from causaltourney.problems.levers import lever_actions


@dataclass(frozen=True)
class _Fixed:
    worlds: Worlds

    def __call__(self, draw: Draw) -> Worlds:
        return self.worlds


def network_scenario(path: str | Path, target: str | None, levers: Sequence[str] = ()) -> Scenario:
    """The scenario of reaching ``target`` in a network. By default all else is a lever."""
    network = read_network(path)
    if target is None:
        raise InputError(f"{path}: a network needs a target; add --target VARIABLE=STATE")
    try:
        goal = network.setting(target)
        named = levers or [name for name in network.nodes if name != goal.variable]
        offered = [
            a
            for lever in named
            for a in lever_actions(lever, network.observed, Goal(goal).posed(network.variables))
        ]
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    actions = tuple(dict.fromkeys(offered))
    content = Path(path).read_bytes() + repr((goal, actions)).encode()
    words = [word for lever in levers for word in ("--lever", lever)]
    return Scenario(
        Path(path).stem,
        _Fixed(Worlds(network, goal, actions)),
        f"Bring about {network.label(goal)} in the network of {Path(path).name}.",
        trials=100,
        origin=str(path),
        arguments=("--scenario", str(path), "--target", network.label(goal), *words),
        digest=hashlib.sha256(content).hexdigest(),
    )
