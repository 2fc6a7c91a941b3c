"""A network file as a scenario with one fixed world."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from causaltourney.contracts.scenario import Draw, Scenario, Worlds
from causaltourney.errors import InputError, at
from causaltourney.formats.networks import read_model
from causaltourney.problems.goal import NO_GOAL, Goal
from causaltourney.problems.levers import offered_actions
from causaltourney.worlds.models import all_variables, doses_of, recorded_variables


@dataclass(frozen=True)
class _Fixed:
    worlds: Worlds

    def __call__(self, draw: Draw) -> Worlds:
        return self.worlds


def network_scenario(
    path: str | Path, target: str | Goal | None, levers: Sequence[str] = ()
) -> Scenario:
    """The scenario of pursuing a goal in a network. By default all else is a lever."""
    network = read_model(path)
    with at(path):
        if target is None:
            raise InputError(NO_GOAL)
        goal = Goal.of(target).posed(all_variables(network))
        actions = tuple(
            offered_actions(levers, recorded_variables(network), goal, doses_of(network))
        )
        goal = goal.posed(all_variables(network), actions)
    content = Path(path).read_bytes() + repr((goal.simplest(), actions)).encode()
    words = [word for lever in levers for word in ("--lever", lever)]
    return Scenario(
        Path(path).stem,
        _Fixed(Worlds(network, goal, actions)),
        f"In the network of {Path(path).name}, {goal}.",
        trials=100,
        origin=str(path),
        arguments=("--scenario", str(path), *goal.arguments, *words),
        digest=hashlib.sha256(content).hexdigest(),
    )
