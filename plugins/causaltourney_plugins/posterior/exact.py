"""The posterior without sampling, where the rows are complete and the graphs are few.

Given a causal order and the world's style, each variable has its parents and its kind of mechanism
independently of the others (Buntine 1991). An action's value is linear in each table, so the
averaged tables give the averaged value.
"""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from causaltourney import Network, Table
from causaltourney.arrays import Bools, Floats, Seeds
from causaltourney.learning.subsets import subset_members
from causaltourney.model.graphs import reachable

from ._families import Rows, fit_family
from .networks import Fit, Sample, fit, node_of, stacked
from .priors import KINDS, STYLES, crowd_prior
from .space import Space

_MOST_SETS = 300
_MOST_CELLS = 2**10
_MOST_REVERSIBLE = 3
_MOST_VARIABLES = 16
_NEGLIGIBLE = 1e-5


def orders(space: Space) -> list[Bools]:
    """The edges (child, parent) that each causal order allows; none if an exact sum is too long."""
    possible = space.possible
    reversible = np.argwhere(np.triu(possible & possible.T))
    cells = possible @ np.log(space.sizes) + np.log(space.sizes)
    if (
        len(possible) > _MOST_VARIABLES
        or len(reversible) > _MOST_REVERSIBLE
        or cells.max() > math.log(_MOST_CELLS + 0.5)
        or (2.0 ** space.open.sum(axis=1)).sum() > _MOST_SETS
        # With an edge that runs only one way on a cycle, some graphs would fit no order.
        or (reachable(possible).T & possible & ~possible.T).any()
    ):
        return []
    found = []
    for ends in itertools.product(*[(pair, pair[::-1]) for pair in reversible.tolist()]):
        allowed = possible.copy()
        for child, parent in ends:
            allowed[child, parent] = False
        if not ends or not (allowed & reachable(allowed).T).any():
            found.append(allowed)
    return [one for one in found if (one.sum(axis=1) >= space.least).all()]


@dataclass(frozen=True, eq=False)
class _Choices:
    """One variable's choices of parents (sets, variables), and what the rows say of them."""

    sets: Bools
    scores: Floats
    """Log marginal likelihoods (sets, kinds)."""
    means: Floats
    """Posterior mean tables (sets, kinds, *possible parents, states)."""

    @classmethod
    def of(cls, space: Space, rows: Rows, child: int, stream: Seeds) -> "_Choices":
        free = space.open[child]
        sets = np.tile(space.required[child], (2 ** free.sum(), 1))
        sets[:, free] = subset_members(int(free.sum()))
        sets, wanted = sets[sets.sum(axis=1) >= space.least[child]], space.chances[child, 0] > 0
        fitted = [fit_family(rows, child, parents, KINDS, wanted, 1, stream) for parents in sets]
        fits = [Fit(parents, one[1]) for parents, one in zip(sets, fitted, strict=True)]
        means = stacked(space, child, space.possible[child], fits)
        scores = np.array([one[0] for one in fitted])[:, wanted]
        return cls(sets, scores, np.where(np.isfinite(scores.ravel()), means.T, 0).T)

    def weights(self, space: Space, child: int, allowed: Bools) -> Floats:
        """Prior times likelihood (styles, sets, kinds) in one order, up to the same factor."""
        odds = np.where(space.open[child], space.odds[child] - np.log(space.directions[child]), 0)
        free, kinds = space.open[child], space.chances[child, 0] > 0
        crowds = crowd_prior(odds[free & allowed], self.sets @ (free * 1))[:, kinds]
        prior = np.exp(crowds + (self.sets @ odds)[:, None])
        prior[(self.sets > allowed).any(axis=1)] = 0
        prior = space.chances[child][:, None, kinds] * prior / prior.sum(axis=0)
        with np.errstate(divide="ignore"):
            logs: Floats = np.log(prior) + self.scores
        return logs


def exact_posterior(
    space: Space, rows: Rows, allowed: list[Bools], draws: int, rng: np.random.Generator
) -> tuple[list[Sample], Bools]:
    """A sample for each of the ``orders`` that matters, and the likeliest parents in the best."""
    stream = rng.integers(2**63, size=1).astype(np.uint64)
    choices = [_Choices.of(space, rows, child, stream) for child in range(len(space.sizes))]
    evidence, shares = np.empty((len(allowed), len(STYLES))), []
    for order, edges in enumerate(allowed):
        evidence[order] = np.log(STYLES * space.directions[edges].prod())
        shares.append([])
        for child, own in enumerate(choices):
            logs = own.weights(space, child, edges[child]).reshape(len(STYLES), -1)
            weights = np.exp(logs - (top := logs.max()))
            evidence[order] += top + np.log(totals := weights.sum(axis=1))
            shares[-1].append(weights / totals[:, None])
    posterior = np.exp(evidence - evidence.max())
    posterior /= posterior.sum()
    drawn = rng.multinomial(draws, posterior.ravel()).reshape(posterior.shape)
    samples = []
    for order in np.flatnonzero((posterior.sum(axis=1) > _NEGLIGIBLE) | drawn.any(axis=1)):
        styles, nodes = np.repeat(np.arange(len(STYLES)), drawn[order]), []
        for child, (own, share) in enumerate(zip(choices, shares[order], strict=True)):
            tables = (share @ own.means.reshape(len(own.means), -1)).reshape(
                -1, *own.means.shape[1:]
            )
            if len(styles):
                picks = (share.cumsum(axis=1)[styles, :-1] < rng.random((len(styles), 1))).sum(
                    axis=1
                )
                kinds, fits = np.flatnonzero(space.chances[child, 0]), []
                for pick, count in zip(*np.unique(picks, return_counts=True), strict=True):
                    parents, kind = own.sets[pick // len(kinds)], kinds[pick % len(kinds)]
                    fits.append(
                        Fit(parents, fit(rows, child, parents, kind, count, stream).tables[1:])
                    )
                drawn_tables = stacked(space, child, space.possible[child], fits)
                tables = np.concatenate([tables, drawn_tables[picks.argsort().argsort()]])
            parents = allowed[order][child]
            cut = [slice(None) if kept else 0 for kept in parents[space.possible[child]]]
            nodes.append(node_of(space, child, parents, Table(tables[:, *cut])))
        weights = np.concatenate([posterior[order], np.zeros(len(styles))])
        samples.append(Sample(Network(nodes, check=False), weights))
    order, style = np.unravel_index(posterior.argmax(), posterior.shape)
    best = [
        own.sets[share[style].argmax() // own.scores.shape[1]]
        for own, share in zip(choices, shares[order], strict=True)
    ]
    return samples, np.array(best)
