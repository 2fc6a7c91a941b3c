"""The variables to adjust for, so that no back door from a lever to some outcomes stays open.

Where no cause is hidden, ``kernels.adjustment.efficient_sets`` gives those of least error.
"""

from collections.abc import Container
from itertools import compress

import numpy as np

from causaltourney.arrays import Bools
from causaltourney.model.graphs import Parents, ancestors, reachable, topological_order
from causaltourney.model.separation import separator

__all__: list[str] = []


def ancestral_set(paths: Bools, lever: int, outcomes: Bools) -> Bools:
    """The outcomes' ancestors that do not follow the lever, given ``paths`` (..., from, to).

    If any set of observed variables will do, so will the observed ones of these (van der Zander,
    Liśkiewicz & Textor 2014). An outcome that does not follow the lever is among them.
    """
    members: Bools = (paths @ outcomes | outcomes) & ~paths[..., lever, :]
    members[..., lever] = False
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
