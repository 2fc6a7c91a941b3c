"""Exact probabilities of seeing and of doing. Every result has a leading axis of worlds."""

from collections.abc import Container, Iterable, Sequence

import numpy as np

from causaltourney.arrays import Floats, trials_first
from causaltourney.model.actions import Action
from causaltourney.model.elimination import Elimination, evaluate, plan_elimination
from causaltourney.model.graphs import ancestors
from causaltourney.model.network import Network
from causaltourney.model.surgery import CHOICE, augment
from causaltourney.model.utility import Term, Utility
from causaltourney.model.variables import Setting


def joint(network: Network, variables: Sequence[str], seen: Iterable[Setting] = ()) -> Floats:
    """P(variables, seen), with axes (worlds or 1, *variables). No variable may be in both."""
    plan, factors = product(network, seen, keep=variables)
    return evaluate(plan, list(factors.values()))[0]


def do_values(network: Network, target: Setting | Utility, actions: Sequence[Action]) -> Floats:
    """P(target | do(action)), or a utility's expectation, with axes (worlds or 1, actions).

    Actions that do more than push one variable become the states of an added root.
    """
    levers = {setting.variable for action in actions for setting in action.settings}
    natural, forced = doing(network, target, levers)
    values: dict[int, Floats] = {}
    for index, action in enumerate(actions):
        if not any(setting.variable in forced for setting in action.settings):
            values[index] = natural
        elif len(action.settings) == 1 and action.forces:
            values[index] = forced[action.variable][:, action.state]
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


def doing(
    network: Network, target: Setting | Utility, levers: Container[str]
) -> tuple[Floats, dict[str, Floats]]:
    """The expected utility if left alone, and after do(X = x) with axes (worlds or 1, states).

    Levers that are no ancestor of the utility are left out.
    """
    utility = Utility.of(target)
    natural = np.full(1, utility.constant)
    forced: dict[str, Floats] = {}
    for term in utility.terms:
        alone, own = _doing_term(network, term, levers)
        if len(utility.terms) == term.weight == 1 and not utility.constant:
            return alone, own
        for name in forced | own:
            so_far = forced.get(name, natural[:, None])
            forced[name] = so_far + term.weight * own.get(name, alone[:, None])
        natural = natural + term.weight * alone
    return natural, forced


def _doing_term(
    network: Network, term: Term, levers: Container[str]
) -> tuple[Floats, dict[str, Floats]]:
    """A product's expectation is linear in each table, so one backward pass gives its derivative
    by every entry. Its value after do(X = x) is the derivative at x, summed over X's parents."""
    seen = {factor.variable: factor.setting for factor in term.factors if factor.setting}
    plan, factors = product(network, seen.values(), include=term.variables)
    vectors = {f.variable: f.vector(network.sizes[f.variable]) for f in term.factors}
    for name in vectors.keys() - seen.keys():
        factors[name] = factors[name] * vectors[name]
    natural, gradients = evaluate(plan, list(factors.values()), derivatives=True)
    forced = {}
    for name, gradient in zip(factors, gradients, strict=True):
        if name in levers:
            slopes = by_state(gradient[..., None] if name in seen else gradient)
            forced[name] = slopes * vectors[name] if name in vectors else slopes
    return natural, forced


def by_state(family: Floats) -> Floats:
    """Sum (worlds, *parents, states) over the parents."""
    return np.asarray(np.add.reduce(family, axis=tuple(range(1, family.ndim - 1))))


def product(
    network: Network,
    seen: Iterable[Setting],
    keep: Sequence[str] = (),
    include: Iterable[str] = (),
) -> tuple[Elimination, dict[str, Floats]]:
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
