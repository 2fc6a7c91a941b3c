"""The posterior weight of every set of candidate terms in each variable's equation."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import gammaln

from causaltourney import Problem
from causaltourney.arrays import Bools, Floats, Ints
from causaltourney.learning.subsets import subset_members
from causaltourney.model.graphs import reachable

from .design import Design
from .screening import RIDGE, Candidates, screen

_MOST_OPTIONAL = 11
_FEWEST_OPTIONAL = 7
_EXPECTED_PARENTS = 2.0
_FREEDOM = 3
"""The degrees of freedom in the prior of a shock's variance, with one more for each line."""
_CURVED_SHARES = np.array([0.0, 0.1, 0.6])
_CURVED_PRIOR = np.array([0.5, 0.2, 0.3])
_CHOICE_OF_AMPLITUDE = 1.0
"""What the best amplitude's log Bayes factor exceeds that of an average over amplitudes by."""
_NEGLIGIBLE_SHARE = 0.02
_FORBIDDEN = 1e6


@dataclass(frozen=True, eq=False)
class Family:
    """Sets of a child's candidate terms: their ``members`` (sets, terms) and log ``scores``."""

    candidates: Candidates
    members: Bools
    scores: Floats

    def parents(self, size: int) -> Bools:
        """The variables that each set reads, with axes (sets, variables)."""
        return np.asarray(self.members @ np.eye(size)[self.candidates.terms % size] > 0)


def weigh_families(problem: Problem, design: Design) -> list[Family]:
    """The families of the variables that an action may move. No other needs an equation."""
    sample, knowledge, size = design.sample, problem.knowledge, design.size
    among = np.ix_(sample.axes, sample.axes)
    possible, required = knowledge.possible[among], knowledge.required[among]
    paths, names = reachable(possible), list(sample.positions)
    levers = np.isin(names, [s.variable for action in problem.actions for s in action.settings])
    if levers.sum() == 1:
        # With one lever, leaving out a weak confounder costs more than keeping an idle one.
        earlier = (paths[:, levers][:, 0] | levers) & ~(paths & paths.T & levers).any(axis=1)
        required |= possible & np.outer(earlier, np.isin(names, problem.goal.variables))
    main = np.concatenate([design.states <= 2, design.states > 2]) & design.offered
    curves = design.offered & ~main
    screened = {}
    for child in np.flatnonzero(paths[levers].any(axis=0)).tolist():
        allowed = np.tile(possible[:, child], 2) & design.offered
        if design.states[child]:
            # A curve fits states better than a line does, whichever way the edge points.
            allowed &= main | ~np.tile(paths[child], 2)
        screened[child] = screen(design, child, allowed, np.tile(required[:, child], 2) & main)
    share, families = _curved_share(list(screened.values()), curves), []
    for child, found in screened.items():
        axis, fixed = sample.axes[child], np.tile(required[:, child], 2) & main
        wanted = design.offered if share > _NEGLIGIBLE_SHARE else main
        found, optional = _shortlist(found, wanted, main, fixed, np.tile(paths[child], 2))
        family = Family(found, *subset_scores(design, found, optional))
        parents = family.parents(size).sum(axis=1)
        rivals = max((knowledge.possible[:, axis] > knowledge.required[:, axis]).sum(), 1)
        prior = parents * np.log(min(_EXPECTED_PARENTS / rivals, 1))
        prior -= _FORBIDDEN * np.maximum(knowledge.min_parents[axis] - parents, 0)
        curved = family.members @ (curves[found.terms] * 1.0)
        prior += curved * (np.log(max(share, 1e-9) / (1 - share)) - _CHOICE_OF_AMPLITUDE)
        families.append(replace(family, scores=family.scores + prior))
    return families


def _curved_share(screened: list[Candidates], curves: Bools) -> float:
    """The posterior mean of the share of edges that are curved, which is 0 in a linear world."""
    size, shares = len(curves) // 2, _CURVED_SHARES[:, None]
    log_chances = np.log(_CURVED_PRIOR)
    for found in screened:
        tables = np.unique(found.terms % size) + size
        gains = found.gains[tables[curves[tables]]] - _CHOICE_OF_AMPLITUDE
        factors = np.exp(np.minimum(gains[gains > -np.inf], 100))
        log_chances += np.log(1 - shares + shares * factors).sum(axis=1)
    chances = np.exp(log_chances - log_chances.max())
    return float(chances @ _CURVED_SHARES / chances.sum())


def _shortlist(
    found: Candidates, wanted: Bools, main: Bools, fixed: Bools, later: Bools
) -> tuple[Candidates, Bools]:
    """Few enough terms to weigh every subset, and which of them are optional.

    Of too many, the first are fixed unless their variable may come ``later`` than the child, and
    the last are dropped. Too few are joined by the lines that correlate most with the child.
    """
    terms, variances = found.terms[wanted[found.terms]], found.variances[wanted[found.terms]]
    optional = ~fixed[terms]
    safe = np.flatnonzero(optional & ~later[terms] & (found.gains[terms] > 3))
    optional[safe[: max(optional.sum() - _MOST_OPTIONAL, 0)]] = False
    kept = ~optional | (optional.cumsum() <= _MOST_OPTIONAL)
    spare = (main & (found.gains > -np.inf))[: len(main) // 2]
    spare[terms[terms < len(spare)]] = False
    lines = np.flatnonzero(spare)
    strengths = np.abs(found.scatter[found.responses][:, lines]).sum(axis=0)
    lines = lines[np.argsort(-strengths)[: max(_FEWEST_OPTIONAL - optional.sum(), 2)]]
    return replace(
        found,
        terms=np.concatenate([terms[kept], lines]),
        variances=np.concatenate([variances[kept], np.full(len(lines), 1 / RIDGE)]),
    ), np.concatenate([optional[kept], np.ones(len(lines), bool)])


def subset_scores(design: Design, found: Candidates, optional: Bools) -> tuple[Bools, Floats]:
    """Every choice of the optional terms (sets, terms), and its log marginal likelihood.

    Among lines this is the BGe score (Geiger & Heckerman 2002), on which equivalent graphs tie.
    Each step partials one term out of the later ones, and doubles the sets if it is optional.
    """
    order = np.lexsort((found.terms < design.size, optional))
    blocks = [design.columns[term] for term in found.terms[order]]
    columns = np.concatenate([*blocks, found.responses])
    widths, responses = list(map(len, blocks)), len(found.responses)
    # In these units, every coefficient has the prior variance 1.
    units = np.sqrt(np.repeat([*found.variances[order], 1 / RIDGE], [*widths, responses]))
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
    freedom = _FREEDOM + members @ ((found.terms < design.size) * 1.0)
    constant = gammaln((found.rows + freedom) / 2) - gammaln(freedom / 2)
    left = np.log(np.maximum(partial.diagonal(axis1=1, axis2=2), 1)).sum(axis=1)
    return members, responses * (constant - volumes / 2) - (found.rows + freedom) / 2 * left
