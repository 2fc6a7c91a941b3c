"""Conditioning, and a target's chance for every state of every variable at once.

Every result has a leading axis of worlds.
"""

import math
from collections.abc import Sequence

import numpy as np

from causaltourney.arrays import Floats, ratio
from causaltourney.errors import InputError, TooLarge
from causaltourney.model.elimination import Plan, evaluate
from causaltourney.model.inference import by_state, product
from causaltourney.model.network import Network
from causaltourney.model.variables import Setting

_WORTH_SPLITTING = 2_000_000

_Pass = tuple[Plan, dict[str, Floats]]


class ImpossibleEvidence(InputError):
    """What was seen has probability zero."""


def conditional(network: Network, target: Setting, seen: Sequence[Setting] = ()) -> Floats:
    """P(target | seen), with axes (worlds or 1)."""
    states = {setting.variable: setting.state for setting in seen}
    known = target.variable in states
    plan, factors = product(network, seen, keep=[] if known else [target.variable])
    weights = evaluate(plan, list(factors.values()), rescale=True)[0]
    total = weights if known else weights.sum(axis=1)
    if len(states) < len(set(seen)) or (total == 0).any():
        listed = ", ".join(map(network.label, seen[:8])) + (", ..." if len(seen) > 8 else "")
        raise ImpossibleEvidence(f"impossible evidence: the probability of {listed} is 0")
    if known:
        return np.full(len(total), float(states[target.variable] == target.state))
    return np.asarray(weights[:, target.state] / total)


def doing(network: Network, target: Setting) -> tuple[Floats, dict[str, Floats]]:
    """P(target), and P(target | do(X = x)) with axes (worlds or 1, states) for each ancestor X.

    These are the values of ``do_values`` for every setting, without an ``Action`` for each.
    """
    plan, factors = product(network, [target])
    natural, gradients = evaluate(plan, list(factors.values()), derivatives=True)
    return natural, {
        name: by_state(gradient)
        for name, gradient in zip(factors, gradients, strict=True)
        if name != target.variable and name in network.nodes
    }


def seeing(network: Network, target: Setting) -> dict[str, Floats]:
    """P(target | X = x) with axes (worlds or 1, states) for each X; NaN if x never occurs.

    A table times the derivative by it is the distribution of its family. So one sweep gives
    P(X = x) for all X, and one with the target's other states struck out gives P(X = x, target).
    """
    parents = {parent for above in network.parents.values() for parent in above}
    leaves = [name for name in network.nodes if name not in parents]
    mask = np.eye(1, network.sizes[target.variable], target.state)[0]
    found: dict[str, Floats] = {}
    for plan, factors in _passes(network, target, leaves, _plan(network, target, leaves)):
        struck = factors | {target.variable: factors[target.variable] * mask}
        alone = evaluate(plan, list(factors.values()), derivatives=True)[1]
        both = evaluate(plan, list(struck.values()), derivatives=True)[1]
        for name, without, with_target in zip(factors, alone, both, strict=True):
            if name in network.nodes and name not in found:
                together = by_state(with_target * struck[name])
                found[name] = ratio(together, by_state(without * factors[name]))
    return found


def _passes(
    network: Network, target: Setting, leaves: list[str], whole: _Pass | TooLarge
) -> list[_Pass]:
    """Products that cover the ancestors of ``leaves``: one, or several if that is cheaper.

    Each childless variable joins its parents in the graph that elimination works on, so a part
    of a network can be far sparser than the whole.
    """
    if len(leaves) > 1 and _cost(whole) > _WORTH_SPLITTING:
        halves = leaves[: len(leaves) // 2], leaves[len(leaves) // 2 :]
        parts = [_plan(network, target, half) for half in halves]
        if 2 * min(map(_cost, parts)) <= _cost(whole) and max(map(_cost, parts)) <= _cost(whole):
            pairs = zip(halves, parts, strict=True)
            split = [each for pair in pairs for each in _passes(network, target, *pair)]
            if sum(map(_cost, split)) < _cost(whole):
                return split
    if isinstance(whole, TooLarge):
        raise TooLarge(f"seeing {leaves[0]}: {whole}")
    return [whole]


def _plan(network: Network, target: Setting, leaves: list[str]) -> _Pass | TooLarge:
    try:
        return product(network, (), include=[target.variable, *leaves])
    except TooLarge as refusal:
        return refusal


def _cost(planned: _Pass | TooLarge) -> float:
    return math.inf if isinstance(planned, TooLarge) else planned[0].products
