"""The part of a large graph that can matter to the goal, and the edges that are worth proposing."""

from dataclasses import replace

import numpy as np

from causaltourney import Knowledge
from causaltourney.arrays import Array, Bools, Floats, Ints
from causaltourney.model.graphs import reachable

from ._associations import associations
from .priors import hidden_causes

CORE = 12
"""The most variables whose parents are searched for."""
_MOST_CANDIDATES = 128
"""The most further variables that may be parents of the goal's."""
_FEW = 8
"""Among no more variables than this, all edges are proposed equally often."""
_GOAL_SHARE = 0.3


def without_idle_confounders(knowledge: Knowledge, levers: Bools) -> Knowledge:
    """Drop each hidden cause for which its children can stand in, as with a trial's baseline.

    That is so if they share no other, if actions move one of them at most, and if the rest and
    their possible causes may cause them all. The rest, of which only the joint distribution
    matters, then get an order.
    """
    if not knowledge.confounded.any():
        return knowledge
    moved = levers | (levers @ reachable(knowledge.possible))
    leads = knowledge.possible | np.eye(len(levers), dtype=bool)
    possible, confounded = knowledge.possible.copy(), knowledge.confounded.copy()
    for children in hidden_causes(knowledge.confounded):
        rest, others = children[~moved[children]], len(children) - 1
        alone = (knowledge.confounded[children].sum(axis=1) == others).all()
        if alone and len(rest) >= others and leads[leads[:, rest].any(axis=1)][:, children].all():
            possible[np.ix_(rest, rest)] = rest[:, None] < rest
            confounded[children] = False
    return replace(knowledge, possible=possible, confounded=confounded)


def relevant(
    knowledge: Knowledge, goal: Bools, sizes: Ints, columns: Array, counts: Ints, useful: Bools
) -> tuple[Ints, Bools]:
    """The positions of the ``useful`` variables to keep, and which of those form the core.

    The core grows from the goal along the strongest chains of dependence. The goal's likeliest
    parents are kept too, and so are the required parents of whatever is kept.
    """
    if useful.sum() <= CORE:
        return np.flatnonzero(useful), np.ones(useful.sum(), bool)
    core, closeness = np.zeros(len(goal), bool), goal * 1.0
    direct = np.zeros(len(goal))
    for _ in range(max(CORE, int(goal.sum()))):
        nearest = int(np.where(useful & ~core, closeness, -1).argmax())
        core[nearest] = True
        links = associations(columns, counts, sizes, nearest) + 1e-9
        links = np.where(knowledge.required[:, nearest], 0.9, links)
        links *= knowledge.possible[:, nearest]
        closeness = np.maximum(closeness, closeness[nearest] * links)
        direct = np.maximum(direct, links * goal[nearest])
    kept = core.copy()
    likeliest = np.argsort(-direct, kind="stable")[:_MOST_CANDIDATES]
    kept[likeliest[direct[likeliest] > 0]] = True
    while (needed := knowledge.required[:, kept].any(axis=1) & ~kept).any():
        kept |= needed
    return np.flatnonzero(kept), core[kept]


def proposals(open_edges: Bools, goal: Bools, sizes: Ints, columns: Array, counts: Ints) -> Floats:
    """How often to propose each edge (child, parent): the more, the more its ends go together."""
    rates = open_edges.astype(float)
    if len(sizes) <= _FEW:
        return rates
    for child in np.flatnonzero(open_edges.any(axis=1)):
        candidates = np.flatnonzero(open_edges[child])
        links = associations(columns, counts, sizes, int(child))[candidates]
        ranked = candidates[np.argsort(-links, kind="stable")]
        rates[child, ranked] = (2.0 + np.arange(len(ranked))) ** (-0.5 if goal[child] else -1)
    if (own := rates[goal].sum()) and own < _GOAL_SHARE * rates.sum():
        rates[goal] *= _GOAL_SHARE / (1 - _GOAL_SHARE) * rates[~goal].sum() / own
    return rates
