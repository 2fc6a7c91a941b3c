"""Seeing beside doing, for every state of every variable or for a scenario's own actions."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from causaltourney.analysis.questions import Source, one_world
from causaltourney.arrays import Floats
from causaltourney.contracts.scenario import Worlds
from causaltourney.errors import InputError
from causaltourney.model.actions import Action
from causaltourney.model.events import Events
from causaltourney.model.inference import do_values
from causaltourney.model.network import Network
from causaltourney.model.seeing import ImpossibleEvidence, conditional, seeing
from causaltourney.problems.goal import NO_GOAL, Goal
from causaltourney.problems.levers import NOTHING, offered_actions
from causaltourney.tournament.lookup import find_world, is_network

_TIE_DIGITS = 12


@dataclass(frozen=True)
class Effects:
    """The ``goal``'s quantity in the user's own sign: left alone (``baseline``), and by action.

    ``do`` is its value after each action, net of costs, the best action first. Equally good
    actions keep their order.
    """

    goal: Goal
    baseline: float
    do: dict[str, float]
    network: Network = field(repr=False, compare=False)
    actions: Sequence[Action] = field(repr=False, compare=False)

    @property
    def target(self) -> str:
        """The goal's label."""
        return self.goal.label

    @cached_property
    def see(self) -> dict[str, float | None]:
        """The same after seeing each action's settings, on first use; ``None`` if impossible."""
        utility, values = self.goal.utility, []
        by_state = {name: one[0].tolist() for name, one in seeing(self.network, utility).items()}
        for action in self.actions:
            if len(action.settings) == 1:
                values.append(by_state[action.variable][action.state])
                continue
            try:
                values.append(conditional(self.network, utility, action.settings).item())
            except ImpossibleEvidence:
                values.append(math.nan)
        reported = self.goal.reported(_net(self.goal, np.array(values), self.actions)).tolist()
        found = dict(zip(map(str, self.actions), reported, strict=True))
        return {label: None if math.isnan(found[label]) else found[label] for label in self.do}


def effects(
    network: Source | Worlds, target: Goal | Events | None = None, levers: Sequence[str] = ()
) -> Effects:
    """A goal's quantity after doing and after seeing each state of each other variable.

    ``levers`` names the variables or states instead. Without a ``target``, a scenario's own goal
    and actions apply.
    """
    if target is None and not isinstance(network, Worlds):
        if isinstance(network, Network) or is_network(network):
            raise InputError(NO_GOAL)
        network = find_world(network)
    drawn = network if isinstance(network, Worlds) else None
    world = one_world(network.network if isinstance(network, Worlds) else network)
    own = drawn if target is None else None
    goal = Goal.of(own.target if own else target or ()).posed(world.variables)
    actions = own.actions if own and not levers else offered_actions(levers, world.variables, goal)
    goal = goal.posed(world.variables, actions)
    values = do_values(world, goal.utility, [*actions, Action(NOTHING)])[0]
    net = _net(goal, values[:-1], actions)
    order = np.argsort(-np.round(net / np.abs(net).max(initial=1), _TIE_DIGITS), kind="stable")
    do = dict(
        zip((actions[at].label for at in order), goal.reported(net[order]).tolist(), strict=True)
    )
    return Effects(
        goal, goal.reported(np.clip(values[-1], *goal.bounds)).item(), do, world, actions
    )


def _net(goal: Goal, utilities: Floats, actions: Sequence[Action]) -> Floats:
    """Rounding must not take a probability past 1."""
    return goal.net(np.clip(utilities, *goal.bounds), actions)
