"""Exact probabilities of seeing and of doing. Every result has a leading axis of worlds."""

from collections.abc import Iterable, Sequence

import numpy as np

from causaltourney.arrays import Floats, trials_first
from causaltourney.model.actions import Action
from causaltourney.model.elimination import Plan, evaluate, plan_elimination
from causaltourney.model.graphs import ancestors
from causaltourney.model.network import Network
from causaltourney.model.surgery import CHOICE, augment
from causaltourney.model.variables import Setting


def joint(network: Network, variables: Sequence[str], seen: Iterable[Setting] = ()) -> Floats:
    """P(variables, seen), with axes (worlds or 1, *variables). No variable may be in both."""
    plan, factors = product(network, seen, keep=variables)
    return evaluate(plan, list(factors.values()))[0]


def do_values(network: Network, target: Setting, actions: Sequence[Action]) -> Floats:
    """P(target | do(action)), with axes (worlds or 1, actions).

    P(target) is linear in each table, so one backward pass gives its derivative by every entry,
    and P(target | do(X = x)) is the derivative at x summed over the states of X's parents.
    Actions that do more than push one variable become the states of an added root.
    """
    plan, factors = product(network, [target])
    natural, gradients = evaluate(plan, list(factors.values()), derivatives=True)
    derivative = dict(zip(factors, gradients, strict=True))
    forced: dict[str, Floats] = {}
    values: dict[int, Floats] = {}
    for index, action in enumerate(actions):
        if not any(setting.variable in derivative for setting in action.settings):
            values[index] = natural
        elif len(action.settings) == 1 and action.forces and action.variable != target.variable:
            name = action.variable
            if name not in forced:
                forced[name] = by_state(derivative[name])
            values[index] = forced[name][:, action.state]
            if action.reach is not None or action.strength * action.reliability < 1:
                holds = action.reliability * action.hold()[:, 0]
                values[index] = holds * values[index] + (1 - holds) * natural
    if others := [index for index in range(len(actions)) if index not in values]:
        choices = [Action("", (Setting(CHOICE, 1 + rank),)) for rank in range(len(others))]
        augmented = augment(network, [actions[index] for index in others])
        values.update(zip(others, do_values(augmented, target, choices).T, strict=True))
    result = np.empty((len(actions), max(map(len, values.values()), default=1)))
    for index, value in values.items():
        result[index] = value
    return trials_first(result)


def by_state(family: Floats) -> Floats:
    """Sum (worlds, *parents, states) over the parents."""
    return np.asarray(np.add.reduce(family, axis=tuple(range(1, family.ndim - 1))))


def product(
    network: Network,
    seen: Iterable[Setting],
    keep: Sequence[str] = (),
    include: Iterable[str] = (),
) -> tuple[Plan, dict[str, Floats]]:
    """The plan and the factors, by variable, of P(keep, seen).

    Only ancestors of the variables in ``seen``, ``keep`` and ``include`` take part. A factor is a
    variable's table without the axes of seen variables. Raises ``TooLarge`` before any table is
    built if the network is too dense.
    """
    network = network.narrowed
    states = {setting.variable: setting.state for setting in seen}
    needed = ancestors(network.parents, [network[name].name for name in (*states, *keep, *include)])
    number = {name: index for index, name in enumerate(n for n in network.nodes if n in needed)}
    families = {name: (*network.parents[name], name) for name in number}
    plan = plan_elimination(
        tuple([tuple([number[v] for v in vs if v not in states]) for vs in families.values()]),
        tuple([network.sizes[name] for name in number]),
        tuple([number[name] for name in keep]),
    )
    factors = {name: network.table(name) for name in number}
    for name, family in families.items():
        if not states.keys().isdisjoint(family):
            index = tuple(states.get(variable, slice(None)) for variable in family)
            factors[name] = factors[name][(slice(None), *index)]
    return plan, factors
