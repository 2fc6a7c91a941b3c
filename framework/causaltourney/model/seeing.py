"""Conditioning, and a target's chance for every state of every variable at once.

Every result has a leading axis of worlds.
"""

import math
from collections.abc import Sequence

import numpy as np

from causaltourney.arrays import Floats, ratio
from causaltourney.errors import InputError, TooLarge
from causaltourney.model.elimination import Elimination, evaluate
from causaltourney.model.inference import by_state, product
from causaltourney.model.network import Network
from causaltourney.model.utility import Term, Utility
from causaltourney.model.variables import Setting

_WORTH_SPLITTING = 2_000_000
_CELLS_TOGETHER = 2**18

_Pass = tuple[Elimination, dict[str, Floats]]


class ImpossibleEvidence(InputError):
    """What was seen has probability zero."""


def conditional(
    network: Network, target: Setting | Utility, seen: Sequence[Setting] = ()
) -> Floats:
    """P(target | seen), or a utility's expectation, with axes (worlds or 1)."""
    states = {setting.variable: setting.state for setting in seen}

    def distribution(*names: str) -> Floats:
        free = [name for name in names if name not in states]
        plan, factors = product(network, seen, keep=free)
        weights = evaluate(plan, list(factors.values()), rescale=True)[0]
        if len(states) < len(set(seen)) or not weights.reshape(len(weights), -1).any(axis=1).all():
            listed = ", ".join(map(network.label, seen[:8])) + (", ..." if len(seen) > 8 else "")
            raise ImpossibleEvidence(f"impossible evidence: the probability of {listed} is 0")
        table = np.zeros((len(weights), *(network.sizes[name] for name in names)))
        table[:, *(states.get(name, slice(None)) for name in names)] = weights
        return table

    return Utility.of(target).expected(distribution)


def seeing(network: Network, target: Setting | Utility) -> dict[str, Floats]:
    """The expected utility given X = x, with axes (worlds or 1, states), for each X.

    It is NaN if x never occurs. A table times the derivative by it is the distribution of its
    family. So one sweep gives P(X = x) for all X, and one with a term's factors multiplied in
    gives that term's share of it.
    """
    utility = Utility.of(target)
    parents = {parent for above in network.parents.values() for parent in above}
    leaves = [name for name in network.nodes if name not in parents]
    found: dict[str, Floats] = {}
    for plan, factors in _passes(network, utility, leaves, _plan(network, utility, leaves)):
        names = [name for name in factors if name in network.nodes and name not in found]
        chances = _margins(plan, factors, names)
        found |= dict.fromkeys(names, np.full(1, utility.constant))
        for term in utility.terms:
            weighted = dict(factors)
            for factor in term.factors:
                table = factors[factor.variable]
                weighted[factor.variable] = table * factor.vector(table.shape[-1])
            for name, share in _margins(plan, weighted, names).items():
                found[name] = found[name] + term.weight * ratio(share, chances[name])
    return found


def weighted_margins(
    network: Network, terms: Sequence[Term], names: Sequence[str], most_products: int
) -> Floats:
    """The mean of each term times the indicator of each state of each named variable.

    The axes are (worlds or 1, terms, states of all names). Each term takes one sweep, and those of
    a small batch are made together, as further worlds.
    """
    needed = [*names, *(name for term in terms for name in term.variables)]
    (plan, factors), worlds = product(network, (), include=needed), network.worlds
    if plan.products * len(terms) * worlds > most_products:
        raise TooLarge(f"these margins need more than {most_products:,} multiplications")
    step, found = max(1, _CELLS_TOGETHER // (int(plan.offsets[plan.inputs]) * worlds)), []
    for some in (terms[start : start + step] for start in range(0, len(terms), step)):
        vectors = {name: np.ones((len(some), table.shape[-1])) for name, table in factors.items()}
        for position, term in enumerate(some):
            for factor in term.factors:
                vectors[factor.variable][position] = factor.vector(network.sizes[factor.variable])
        weighted = {}
        for name, table in factors.items():
            vector = vectors[name].reshape(len(some), *[1] * (table.ndim - 1), -1)
            whole = np.broadcast_to(table, (worlds, *table.shape[1:]))
            weighted[name] = (vector * whole).reshape(-1, *table.shape[1:])
        margins = np.concatenate([*_margins(plan, weighted, list(names)).values()], axis=1)
        found.append(margins.reshape(len(some), worlds, -1))
    weights = np.array([term.weight for term in terms])
    return np.asarray(np.concatenate(found).swapaxes(0, 1) * weights[:, None])


def _margins(plan: Elimination, factors: dict[str, Floats], names: list[str]) -> dict[str, Floats]:
    gradients = evaluate(plan, list(factors.values()), derivatives=True)[1]
    slopes = dict(zip(factors, gradients, strict=True))
    return {name: by_state(slopes[name] * factors[name]) for name in names}


def _passes(
    network: Network, target: Utility, leaves: list[str], whole: _Pass | TooLarge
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


def _plan(network: Network, target: Utility, leaves: list[str]) -> _Pass | TooLarge:
    try:
        return product(network, (), include=[*target.variables, *leaves])
    except TooLarge as refusal:
        return refusal


def _cost(planned: _Pass | TooLarge) -> float:
    return math.inf if isinstance(planned, TooLarge) else planned[0].products
