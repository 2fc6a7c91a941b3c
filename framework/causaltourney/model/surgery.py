"""What actions do to a network, expressed as extra nodes.

The root ``CHOICE`` names the action taken: state 0 is none, and state ``i + 1`` is action ``i``.
It feeds, through the action's success, a switch for each variable that some action touches. The
switch selects between the variable's natural value and each way of changing it.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from causaltourney.arrays import Floats, ratio
from causaltourney.errors import InputError
from causaltourney.model.actions import Action
from causaltourney.model.mechanisms import Table
from causaltourney.model.network import Network, Node, auxiliary

CHOICE = auxiliary("", "choice")
_SUCCESS = auxiliary("", "success")

_Touch = tuple[int, Action, int]
"""A state of ``CHOICE``, its action, and the position of one of that action's settings."""


def augment(network: Network, actions: Sequence[Action]) -> Network:
    """The network with hidden intervention nodes. Its ``CHOICE`` is to do nothing."""
    choices = _labels(len(actions) + 1)
    nodes = [Node(CHOICE, Table(np.eye(1, len(choices))), (), choices, hidden=True)]
    reliability = np.array([1.0, *(action.reliability for action in actions)])
    if (reliability < 1).any():
        success = np.diag(reliability)
        success[:, 0] += 1 - reliability
        nodes.append(Node(_SUCCESS, Table(success[None]), (CHOICE,), choices, hidden=True))
    source = nodes[-1]
    touches: dict[str, list[_Touch]] = {}
    for choice, action in enumerate(actions, start=1):
        for position, setting in enumerate(action.settings):
            touches.setdefault(setting.variable, []).append((choice, action, position))
    for name, touched in touches.items():
        nodes += _switched(network, network[name], touched, source)
    return network.replace(*nodes)


def intervene(network: Network, action: Action) -> Network:
    """The network after an action. A perfect one cuts the edges into the variables it sets."""
    if action.forces and action.reliability == 1 and (action.hold() == 1).all():
        cut = []
        for setting in action.settings:
            node = network[setting.variable]
            fixed = Table(np.eye(1, len(node.states), setting.state))
            cut.append(replace(node, mechanism=fixed, parents=()))
        return network.replace(*cut)
    augmented = augment(network, [action])
    return augmented.replace(replace(augmented[CHOICE], mechanism=Table.binary(1.0)))


def _switched(network: Network, node: Node, touches: list[_Touch], source: Node) -> list[Node]:
    """A variable's natural value, its switch, and the variable itself."""
    size = len(node.states)
    reshaped = [touch for touch in touches if not touch[1].forces]
    parents = node.parents if reshaped else ()
    spread = (1,) * len(parents)
    # Each outcome has the axes (worlds, *parents, natural value, value).
    outcomes = [np.eye(size).reshape(1, *spread, size, size)]
    outcomes += [row.reshape(1, *spread, 1, size) for row in np.eye(size)]
    holds = [action.hold()[:, position] for _, action, position in touches]
    switch = np.zeros((max(map(len, holds)), len(source.states), 1 + size + len(reshaped)))
    for (choice, action, position), hold in zip(touches, holds, strict=True):
        state = action.settings[position].state
        if action.forces:
            switch[:, choice, 1 + state] = hold
        else:
            switch[:, choice, len(outcomes)] = hold
            outcomes.append(_reshaped(network, node, action, state)[..., None, :])
    switch[:, :, 0] = 1 - switch.sum(axis=-1)
    family = (1, *(network.sizes[parent] for parent in parents), size, size)
    shape = np.broadcast_shapes(family, *(outcome.shape for outcome in outcomes))
    table = np.stack([np.broadcast_to(outcome, shape) for outcome in outcomes], axis=1)
    natural = replace(node, name=auxiliary(node.name, "natural"), hidden=True)
    name = auxiliary(node.name, "switch")
    return [
        natural,
        Node(name, Table(switch), (source.name,), _labels(len(outcomes)), hidden=True),
        replace(node, mechanism=Table(table), parents=(name, *parents, natural.name)),
    ]


def _reshaped(network: Network, node: Node, action: Action, state: int) -> Floats:
    """The table that an additive action, or one with its own table, gives to a variable."""
    shape = network.shape(node.name)
    if action.table is not None:
        own = action.table.probabilities
        if own.shape[1:] not in (shape, shape[-1:]):
            raise InputError(f"action {action}: its table needs the shape {shape} or {shape[-1:]}")
        return own.reshape(len(own), *(1,) * (len(shape) + 1 - own.ndim), *own.shape[1:])
    table = network.table(node.name)
    before = table[..., state]
    after = np.minimum(before + action.strength, 1)
    raised = table * ratio(1 - after, 1 - before, undefined=0)[..., None]
    raised[..., state] = after
    return raised


def _labels(count: int) -> tuple[str, ...]:
    return tuple(map(str, range(count)))
