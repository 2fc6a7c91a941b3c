"""Seeing beside doing, for every state of every variable or for a scenario's own actions."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from causaltourney.analysis import numeric
from causaltourney.analysis.questions import Source, one_world
from causaltourney.arrays import Floats
from causaltourney.contracts.scenario import Worlds
from causaltourney.display import shown
from causaltourney.errors import InputError
from causaltourney.model.actions import Action
from causaltourney.model.ensemble import Ensemble
from causaltourney.model.events import Events
from causaltourney.model.inference import do_values
from causaltourney.model.network import Network
from causaltourney.model.seeing import ImpossibleEvidence, conditional, seeing
from causaltourney.model.utility import Utility
from causaltourney.problems.goal import NO_GOAL, Goal
from causaltourney.problems.levers import NOTHING, offered_actions
from causaltourney.tournament.lookup import find_world, is_network
from causaltourney.worlds.models import Model, all_variables, doses_of
from causaltourney.worlds.world import World

_TIE_DIGITS = 12


@shown("target", "baseline", "actions")
@dataclass(frozen=True)
class Effects:
    """The ``goal``'s quantity in the user's own sign: left alone (``baseline``), and by action.

    ``do`` is its value after each action, net of costs, the best action first. Equally good
    actions keep their order. ``error`` is the largest standard error, if values are simulated.
    """

    goal: Goal
    baseline: float
    do: dict[str, float]
    network: Model = field(repr=False, compare=False)
    actions: Sequence[Action] = field(repr=False, compare=False)
    error: float = field(default=0.0, repr=False)

    @property
    def target(self) -> str:
        """The goal's label."""
        return self.goal.label

    @property
    def can_see(self) -> bool:
        """Whether ``see`` has an answer. With equations, only linear Gaussian ones do."""
        world = self.network
        return isinstance(world, Network) or numeric.can_see(world, self.goal.utility)

    @cached_property
    def see(self) -> dict[str, float | None]:
        """The same after seeing each action's settings, on first use; ``None`` if impossible."""
        values = _seen(self.network, self.goal.utility, self.actions)
        reported = self.goal.reported(_net(self.goal, np.array(values), self.actions)).tolist()
        found = dict(zip(map(str, self.actions), reported, strict=True))
        return {label: None if math.isnan(found[label]) else found[label] for label in self.do}


def effects(
    network: Source | Worlds, target: Goal | Events | None = None, levers: Sequence[str] = ()
) -> Effects:
    """A goal's quantity after doing and after seeing each state of each other variable.

    ``levers`` names the variables or states instead. Without a ``target``, a scenario's own goal
    and actions apply. Its actions also do if its equations are not linear.
    """
    if not (isinstance(network, Worlds | Model | Ensemble | World) or is_network(network)):
        network = find_world(network, equations=True)
    drawn = network if isinstance(network, Worlds) else None
    if target is None and drawn is None:
        raise InputError(NO_GOAL)
    world = one_world(network.network if isinstance(network, Worlds) else network)
    own = drawn if target is None else None
    variables = all_variables(world)
    goal = Goal.of(own.target if own else target or ()).posed(variables)
    goal.check_outcome("effects")
    lacks_doses = not isinstance(world, Network) and doses_of(world) is None
    if drawn and (own or lacks_doses) and not levers:
        actions = drawn.actions
    else:
        actions = offered_actions(levers, variables, goal, doses_of(world))
    goal, asked = goal.posed(variables, actions), [*actions, Action(NOTHING)]
    if isinstance(world, Network):
        values, errors = do_values(world, goal.utility, asked)[0], np.zeros(1)
    else:
        values, errors = numeric.doing(world, goal.utility, asked)
    net = _net(goal, values[:-1], actions)
    order = np.argsort(-np.round(net / np.abs(net).max(initial=1), _TIE_DIGITS), kind="stable")
    do = dict(
        zip((actions[at].label for at in order), goal.reported(net[order]).tolist(), strict=True)
    )
    baseline = goal.reported(np.clip(values[-1], *goal.bounds)).item()
    return Effects(goal, baseline, do, world, actions, errors.max().item())


def _seen(world: Model, utility: Utility, actions: Sequence[Action]) -> list[float]:
    """The expected utility after seeing each action's settings; NaN if that is impossible."""
    by_state, values = seeing(world, utility) if isinstance(world, Network) else {}, []
    for action in actions:
        try:
            if not isinstance(world, Network):
                values.append(numeric.seeing(world, utility, action.settings))
            elif len(action.settings) == 1:
                values.append(by_state[action.variable][0, action.state].item())
            else:
                values.append(conditional(world, utility, action.settings).item())
        except ImpossibleEvidence:
            values.append(math.nan)
    return values


def _net(goal: Goal, utilities: Floats, actions: Sequence[Action]) -> Floats:
    """Rounding must not take a probability past 1."""
    return goal.net(np.clip(utilities, *goal.bounds), actions)
