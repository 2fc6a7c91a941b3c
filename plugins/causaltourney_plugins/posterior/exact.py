"""The posterior without sampling, where the rows are complete and the graphs are few.

Given a causal order and the world's style, each variable has its parents and its kind of mechanism
independently of the others (Buntine 1991). An action's value is linear in each table, so the
averaged tables give the averaged value.
"""

import itertools
import math
from collections import Counter

import numpy as np

from causaltourney import Network, Node, Table
from causaltourney.arrays import Bools, Floats, Ints, Seeds
from causaltourney.learning.subsets import subset_members
from causaltourney.model.graphs import reachable

from ._families import Rows, fit_family
from .networks import Fit, Sample, fit, node_of, stacked, stream_of
from .priors import KINDS, STYLES, crowd_prior
from .space import Space

_MOST_SETS = 300
_MOST_CELLS = 2**10
_MOST_REVERSIBLE = 3
_MOST_VARIABLES = 16
_NEGLIGIBLE = 1e-9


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


class _Choices:
    """One variable's choices, each a set of parents and a kind of mechanism, fitted to the rows."""

    def __init__(self, space: Space, rows: Rows, child: int, stream: Seeds) -> None:
        self.space, self.rows, self.child, self.stream = space, rows, child, stream
        free, wanted = space.open[child], space.chances[child, 0] > 0
        sets = np.tile(space.required[child], (2 ** free.sum(), 1))
        sets[:, free] = subset_members(int(free.sum()))
        self.sets, self.kinds = sets[sets.sum(axis=1) >= space.least[child]], wanted.nonzero()[0]
        fitted = [fit_family(rows, child, own, KINDS, wanted, 1, stream) for own in self.sets]
        self.scores = np.array([scores for scores, _, _ in fitted])[:, wanted]
        fits = [Fit(own, tables) for own, (_, tables, _) in zip(self.sets, fitted, strict=True)]
        self.means = stacked(space, child, space.possible[child], fits)
        self.means[np.isinf(self.scores.ravel())] = 0

    def weigh(self, allowed: Bools) -> tuple[Floats, Floats]:
        """In one order: the log evidence (styles), and the posterior (styles, choices)."""
        space, child = self.space, self.child
        free = space.open[child] & allowed
        odds = (space.odds[child] - np.log(space.directions[child]))[free]
        held = self.sets[:, free]
        prior = np.exp(crowd_prior(odds, held.sum(axis=1))[:, self.kinds] + (held @ odds)[:, None])
        fits = (self.sets <= allowed).all(axis=1)[:, None]
        prior, top = prior * fits, np.where(fits, self.scores, -np.inf).max()
        weights = prior / prior.sum(axis=0) * np.exp(np.minimum(self.scores - top, 0))
        weights = (space.chances[child][:, None, self.kinds] * weights).reshape(len(STYLES), -1)
        totals = weights.sum(axis=1)
        return top + np.log(totals), weights / totals[:, None]

    def node(self, allowed: Bools, posterior: Floats, styles: Ints, lots: Floats) -> Node:
        """The mean mechanism in each style, then one drawn in each of ``styles``, by its lot."""
        possible, fits = self.space.possible[self.child], []
        tables = np.tensordot(posterior, self.means, 1)
        picks = (posterior.cumsum(axis=1)[styles, :-1] < lots[:, None]).sum(axis=1)
        for pick, count in sorted(Counter(picks.tolist()).items()):
            parents, kind = self.sets[pick // len(self.kinds)], self.kinds[pick % len(self.kinds)]
            drawn = fit(self.rows, self.child, parents, kind, count, self.stream)
            fits.append(Fit(parents, drawn.tables[1:]))
        if fits:
            in_turn = stacked(self.space, self.child, possible, fits)[picks.argsort().argsort()]
            tables = np.concatenate([tables, in_turn])
        cut = [slice(None) if kept else 0 for kept in allowed[possible]]
        return node_of(self.space, self.child, allowed, Table(tables[:, *cut]))

    def likeliest(self, posterior: Floats) -> Bools:
        """The parents of the choice that has most of a ``posterior`` (choices)."""
        parents: Bools = self.sets[posterior.argmax() // len(self.kinds)]
        return parents


def exact_posterior(
    space: Space, rows: Rows, allowed: list[Bools], draws: int, rng: np.random.Generator
) -> tuple[list[Sample], Bools]:
    """A sample for each of the ``orders`` that matters, and the likeliest graph."""
    stream = stream_of(rng)
    choices = [_Choices(space, rows, child, stream) for child in range(len(space.sizes))]
    evidence, weighed = np.empty((len(allowed), len(STYLES))), []
    for order, edges in enumerate(allowed):
        logs, posteriors = zip(*(own.weigh(edges[own.child]) for own in choices), strict=True)
        evidence[order] = np.log(STYLES * space.directions[edges].prod()) + sum(logs)
        weighed.append(list(zip(choices, edges, posteriors, strict=True)))
    chances = np.exp(evidence - evidence.max())
    chances /= chances.sum()
    drawn, samples = rng.multinomial(draws, chances.ravel()).reshape(chances.shape), []
    for families, weights, counts in zip(weighed, chances, drawn, strict=True):
        styles = np.repeat(np.arange(len(STYLES)), counts)
        if len(styles) or weights.sum() > _NEGLIGIBLE:
            nodes = [
                own.node(parents, posterior, styles, rng.random(len(styles)))
                for own, parents, posterior in families
            ]
            samples.append(Sample(Network(nodes, check=False), np.append(weights, 0.0 * styles)))
    best, style = divmod(int(chances.argmax()), len(STYLES))
    return samples, np.array([own.likeliest(shares[style]) for own, _, shares in weighed[best]])
