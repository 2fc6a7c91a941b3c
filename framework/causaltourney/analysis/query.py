"""One probability or mean: after seeing, after doing, or had things been done differently."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from causaltourney.analysis import numeric
from causaltourney.analysis.questions import (
    Settings,
    Source,
    one_world,
    read_settings,
    variable_named,
)
from causaltourney.errors import InputError, at
from causaltourney.model.actions import Action
from causaltourney.model.counterfactuals import counterfactual_chance
from causaltourney.model.events import Events, read_amount, read_event
from causaltourney.model.mechanisms import Table
from causaltourney.model.network import Network
from causaltourney.model.seeing import ImpossibleEvidence, conditional
from causaltourney.model.surgery import intervene
from causaltourney.model.utility import Utility
from causaltourney.model.variables import Setting
from causaltourney.worlds.models import Model, all_variables


def query(
    network: Source,
    target: Events,
    see: Settings = (),
    do: Settings | Action = (),
    *,
    strength: float = 1.0,
    reliability: float = 1.0,
    additive: bool = False,
    table: ArrayLike | None = None,
) -> float:
    """P(target | do, see): the action comes first, and ``see`` is observed after it.

    All of ``do`` is one action. It works with probability ``reliability``, and each of its
    settings then takes hold with probability ``strength``; with ``additive``, the strength is
    added to the state's probability instead. With ``table``, ``do`` names one variable, which gets
    those probabilities: one row, or a row for each combination of its parents' states.
    """
    world = one_world(network)
    utility, seen = Utility((read_event(target, all_variables(world)),)), read_settings(world, see)
    action = read_action(world, do, strength, reliability, additive, table)
    return expectation(world, utility, seen, action)[0]


def query_mean(
    network: Source, variable: str, see: Settings = (), do: Settings | Action = ()
) -> float:
    """E[variable | do, see], for a numeric variable or one whose states are numbers."""
    world = one_world(network)
    utility = Utility((read_amount(variable_named(world, variable)),))
    return expectation(world, utility, read_settings(world, see), read_action(world, do))[0]


def expectation(
    world: Model, utility: Utility, seen: Sequence[Setting], action: Action
) -> tuple[float, float]:
    """A utility's mean after an action and then an observation, and its standard error."""
    if not isinstance(world, Network):
        if seen:
            return numeric.seeing(world, utility, seen, action), 0.0
        values, errors = numeric.doing(world, utility, [action])
        return values.item(), errors.item()
    try:
        return float(conditional(intervene(world, action), utility, seen)[0]), 0.0
    except ImpossibleEvidence as error:
        if not action.settings:
            raise
        raise ImpossibleEvidence(
            f"{error} after do({action}); if it was seen without the action, ask a counterfactual"
        ) from None


def counterfactual(
    network: Source,
    target: Events,
    see: Settings = (),
    do: Settings | Action = (),
    *,
    strength: float = 1.0,
    reliability: float = 1.0,
    additive: bool = False,
    table: ArrayLike | None = None,
) -> float:
    """Given that ``see`` happened, the chance that ``target`` would have if ``do`` had been done.

    The action is described as in ``query``. Raises ``Undetermined``, an ``InputError``, if the
    network's mechanisms allow more than one answer.
    """
    if not isinstance(world := one_world(network), Network):
        raise InputError("a counterfactual needs a discrete network, not equations")
    event, seen = read_event(target, world.variables), read_settings(world, see)
    action = read_action(world, do, strength, reliability, additive, table)
    if len(event.factors) > 1 or (goal := event.factors[0].setting) is None:
        raise InputError("the target of a counterfactual is one state of one variable")
    return float(counterfactual_chance(world, goal, seen, action)[0])


def read_action(
    network: Model,
    do: Settings | Action,
    strength: float = 1.0,
    reliability: float = 1.0,
    additive: bool = False,
    table: ArrayLike | None = None,
) -> Action:
    """The action that the arguments of ``query`` describe."""
    imperfect = strength != 1 or reliability != 1 or additive or table is not None
    if isinstance(do, Action):
        if imperfect:
            raise InputError("an Action has its own strength, reliability and table")
        if any(len(batch) > 1 for batch in (do.hold(), do.table.probabilities if do.table else ())):
            raise InputError(f"action {do} is for several worlds; pick one with take")
        read_settings(network, do.settings)
        return do
    if table is not None:
        if not isinstance(network, Network):
            raise InputError("an action with a table needs a discrete network, not equations")
        name = _only_variable(network, do)
        own = _own_table(network, name, table)
        return Action(name, (Setting(name, 0),), strength, reliability, additive, own)
    settings = read_settings(network, do)
    if imperfect and not settings:
        raise InputError("strength, reliability and additive describe an action, but none is given")
    label = ", ".join(variable_named(network, s.variable).label(s.value) for s in settings)
    return Action(label, settings, strength, reliability, additive)


def _only_variable(network: Network, do: Settings) -> str:
    names = list(do) if isinstance(do, list | tuple) else [do]
    name = names[0] if len(names) == 1 else None
    if not isinstance(name, str) or ("=" in name and name not in network.nodes):
        raise InputError("with a table, do names exactly one variable, without a state")
    return network[name].name


def _own_table(network: Network, name: str, table: ArrayLike) -> Table:
    *above, size = shape = network.shape(name)
    try:
        rows = np.array(table, dtype=float, ndmin=2)
    except TypeError, ValueError:
        raise InputError(f"the table for {name} must be rows of {size} numbers") from None
    if rows.shape not in ((1, size), (math.prod(above), size), shape):
        each = f", or {math.prod(above)} rows for {', '.join(network.parents[name])}" * bool(above)
        raise InputError(f"the table for {name} needs one row of {size} probabilities{each}")
    with at(f"action on {name}"):
        return Table.of(rows.reshape(-1 if rows.size == size else shape))
