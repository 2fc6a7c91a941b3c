"""The variables to adjust for, so that no back door from a lever to some outcomes stays open.

``edges`` and their directed ``paths`` have axes (..., parent, child), and ``outcomes`` marks some
variables. A set holds the outcomes that do not follow the lever, as it cannot change them.
"""

from collections.abc import Container
from itertools import compress

import numpy as np

from causaltourney.arrays import Bools, Ints
from causaltourney.model.graphs import Parents, ancestors, reachable, topological_order
from causaltourney.model.separation import separator

__all__: list[str] = []

_FEW_STRATA = 32


def ancestral_set(paths: Bools, lever: int, outcomes: Bools) -> Bools:
    """The outcomes' ancestors that do not follow the lever.

    If any set of observed variables will do, so will the observed ones of these (van der Zander,
    Liśkiewicz & Textor 2014).
    """
    members: Bools = (paths @ outcomes | outcomes) & ~paths[..., lever, :]
    members[..., lever] = False
    return members


def efficient_set(edges: Bools, paths: Bools, sizes: Ints, lever: int, outcomes: Bools) -> Bools:
    """Where no cause is hidden: the other parents of the outcomes and of the mediators.

    They give the least error (Henckel, Perković & Maathuis 2022). Where they make many strata,
    the lever's parents stand in.
    """
    follows, parents = paths[..., lever, :], edges[..., lever]
    mediators = follows & (paths @ outcomes | outcomes)
    optimal = (edges @ mediators[..., None])[..., 0] & ~follows
    optimal[..., lever] = False
    logs = np.log(sizes)
    too_many = optimal @ logs > np.maximum(parents @ logs, np.log(_FEW_STRATA)) + 1e-9
    members: Bools = np.where(too_many[..., None], parents, optimal) | (outcomes & ~follows)
    return members


def minimal_set(
    parents: Parents, lever: str, outcome: str, hidden: Container[str]
) -> list[str] | None:
    """For a cause of the outcome: a set with nothing to spare, in a causal order, if one exists.

    Early variables are dropped first, as those near the outcome give less error.
    """
    relevant = ancestors(parents, [outcome])
    order = [name for name in topological_order(parents) if name in relevant]
    places = {name: place for place, name in enumerate(order)}
    edges = np.zeros((len(order), len(order)), dtype=bool)
    for name, place in places.items():
        edges[[places[parent] for parent in parents[name]], place] = True
    outcomes = np.arange(len(order)) == places[outcome]
    members = ancestral_set(reachable(edges), places[lever], outcomes)
    candidates = [name for name in compress(order, members) if name not in hidden]
    candidates.sort(key=lambda name: name in parents[outcome])
    cut = {name: [parent for parent in parents[name] if parent != lever] for name in order}
    chosen = separator(cut, lever, outcome, candidates)
    return None if chosen is None else sorted(chosen, key=order.index)
