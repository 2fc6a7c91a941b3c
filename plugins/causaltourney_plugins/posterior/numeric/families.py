"""The posterior weight of every set of candidate terms in each variable's equation."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import gammaln

from causaltourney import Problem
from causaltourney.arrays import Bools, Floats
from causaltourney.learning.subsets import subset_members
from causaltourney.model.graphs import reachable

from .basis import Basis
from .sample import is_lever
from .screening import RIDGE, Candidates, screen

_MOST_OPTIONAL = 11
_FEWEST_OPTIONAL = 8
_EXPECTED_PARENTS = 4.0
_EFFECT_OF_GOAL = 1 / 3
"""Scales the prior odds of an edge out of the goal, which is more often an outcome than a cause."""
_FREEDOM = 4
"""The degrees of freedom in the prior of a shock's variance, with one more for each line."""
_CURVED_SHARES = np.array([0.0, 0.1, 0.6])
_CURVED_PRIOR = np.array([0.5, 0.2, 0.3])
_STRONG_GAIN = 3.0
_FAINTEST_CURVE = -3.0
_NEGLIGIBLE_SHARE = 0.02
FORBIDDEN = 1e6


@dataclass(frozen=True, eq=False)
class Family:
    """Sets of a child's candidate terms: their ``members`` (sets, terms), the ``parents`` (sets,
    variables) that those read, and their log posterior ``scores``, up to a constant."""

    candidates: Candidates
    members: Bools
    parents: Bools
    scores: Floats


def weigh_families(problem: Problem, basis: Basis) -> list[Family]:
    """The families of the variables that an action may move. No other needs an equation."""
    sample, knowledge, size = basis.sample, problem.knowledge, basis.size
    among = np.ix_(sample.axes, sample.axes)
    possible, required = knowledge.possible[among], knowledge.required[among]
    paths, levers = reachable(possible), is_lever(problem)[sample.axes]
    goal = np.isin(list(sample.positions), problem.goal.variables)
    if levers.sum() == 1:
        # With one lever, leaving out a weak confounder costs more than keeping an idle one.
        earlier = (paths[:, levers][:, 0] | levers) & ~(paths & paths.T & levers).any(axis=1)
        required |= possible & np.outer(earlier, goal)
    possible, required, later = (edges[basis.owners] for edges in (possible, required, paths.T))
    required &= basis.main[:, None]
    screened = []
    for child in np.flatnonzero(paths[levers].any(axis=0)).tolist():
        screened.append(screen(basis, child, *(e[:, child] for e in (possible, required, later))))
    share, families = _curved_share(basis, screened), []
    wanted = basis.main | basis.curves & (share > _NEGLIGIBLE_SHARE)
    rivals = (knowledge.possible > knowledge.required).sum(axis=0)
    for found in screened:
        child, axis = found.child, sample.axes[found.child]
        found, optional = _shortlist(basis, found, wanted, required[:, child], later[:, child])
        members, scores = subset_scores(basis, found, optional)
        parents = members @ np.eye(size)[found.terms % size] > 0
        counts = parents.sum(axis=1)
        scores += counts * np.log(_EXPECTED_PARENTS / max(rivals[axis], _EXPECTED_PARENTS))
        scores -= FORBIDDEN * np.maximum(knowledge.min_parents[axis] - counts, 0)
        scores += members @ (basis.curves[found.terms] * np.log(share + 1e-9))
        scores += (parents @ goal) * np.log(_EFFECT_OF_GOAL)
        families.append(Family(found, members, parents, scores - scores.max()))
    return families


def _curved_share(basis: Basis, screened: list[Candidates]) -> float:
    """The posterior mean of the share of edges that are curved, which is 0 in a linear world."""
    size, shares = basis.size, _CURVED_SHARES[:, None]
    gains = [one.gains[term + size] for one in screened for term in one.terms if term < size]
    factors = np.exp([min(gain, 100) for gain in gains if gain > -np.inf])
    log_chances = np.log(_CURVED_PRIOR) + np.log(1 - shares + shares * factors).sum(axis=1)
    chances = np.exp(log_chances - log_chances.max())
    return float(chances @ _CURVED_SHARES / chances.sum())


def _shortlist(
    basis: Basis, found: Candidates, wanted: Bools, required: Bools, later: Bools
) -> tuple[Candidates, Bools]:
    """Few enough terms to weigh every subset, and which of them are optional.

    The terms found are joined by those that came closest, in the end or at any time. Of too many,
    the first are fixed unless their variable may come ``later`` than the child, and the last are
    dropped.
    """
    terms = found.terms[wanted[found.terms]]
    optional = ~required[terms]
    safe = np.flatnonzero(optional & ~later[terms] & (found.gains[terms] > _STRONG_GAIN))
    optional[safe[: max(optional.sum() - _MOST_OPTIONAL, 0)]] = False
    spare = wanted & (found.peaks > np.where(basis.curves, _FAINTEST_CURVE, -np.inf))
    spare[terms] = False
    others = np.flatnonzero(spare)
    ranks = np.argsort([-found.peaks[others], -found.gains[others]]).argsort().min(axis=0)
    others = others[ranks.argsort()[: max(_FEWEST_OPTIONAL - optional.sum(), 2)]]
    optional = np.concatenate([optional, np.ones(len(others), bool)])
    kept = ~optional | (optional.cumsum() <= _MOST_OPTIONAL)
    return replace(found, terms=np.concatenate([terms, others])[kept]), optional[kept]


def subset_scores(basis: Basis, found: Candidates, optional: Bools) -> tuple[Bools, Floats]:
    """Every choice of the optional terms (sets, terms), and its log marginal likelihood.

    Among lines this is the BGe score (Geiger & Heckerman 2002), on which equivalent graphs tie.
    Each step partials one term out of the later ones, and doubles the sets if it is optional.
    """
    order = np.lexsort((found.terms < basis.size, optional))
    blocks = [basis.columns[term] for term in found.terms[order]]
    columns = np.concatenate([*blocks, found.responses])
    widths, responses = list(map(len, blocks)), len(found.responses)
    # In these units, every coefficient has the prior variance 1.
    units = np.sqrt(found.variances[basis.terms[columns]])
    units[len(columns) - responses :] = RIDGE**-0.5
    partial = found.scatter[columns][:, columns] * units * units[:, None] + np.eye(len(units))
    partial, volumes = partial[None], np.zeros(1)
    for width, doubles in zip(widths, optional[order], strict=True):
        own, shared = partial[:, :width, :width], partial[:, :width, width:]
        later = partial[:, width:, width:]
        if width == 1:
            volume, explained = np.log(own[:, 0, 0]), shared.swapaxes(1, 2) * (shared / own)
        else:
            volume = np.linalg.slogdet(own)[1]
            explained = shared.swapaxes(1, 2) @ np.linalg.solve(own, shared)
        partial = np.concatenate([later] * int(doubles) + [later - explained])
        volumes = np.concatenate([volumes] * int(doubles) + [volumes + volume])
    members = np.ones((len(volumes), len(order)), bool)
    members[:, order[optional[order]]] = subset_members(int(optional.sum()))
    freedom = _FREEDOM + members @ ((found.terms < basis.size) * 1.0)
    constant = gammaln((found.rows - 1 + freedom) / 2) - gammaln(freedom / 2)
    left = np.log(np.maximum(partial.diagonal(axis1=1, axis2=2), 1)).sum(axis=1)
    return members, responses * (constant - volumes / 2) - (found.rows - 1 + freedom) / 2 * left
