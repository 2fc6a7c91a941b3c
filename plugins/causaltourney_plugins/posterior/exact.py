"""The posterior without sampling, where the rows are complete and the graphs are few.

Given a causal order and the world's style, each variable has its parents and its kind of mechanism
independently of the others (Buntine 1991). An action's value is linear in each table, so the
averaged tables give the averaged value. Arrays have a leading axis of trials.
"""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from causaltourney import Network, Table
from causaltourney.arrays import Bools, Floats, Ints
from causaltourney.learning.subsets import subset_members
from causaltourney.model.graphs import reachable

from ._families import fit_family
from .cases import Cases
from .networks import Sample, fit, node_of
from .priors import KINDS, STYLES, crowd_prior
from .space import Space

_MOST_SETS = 300
_MOST_CELLS = 2**10
_MOST_REVERSIBLE = 3
_MOST_VARIABLES = 16
_MOST_TRIALS, _BATCH_CELLS = 32, 2**15
_NEGLIGIBLE = 1e-9


def orders(space: Space) -> list[Bools]:
    """The edges (child, parent) that each causal order allows; none if an exact sum is too long."""
    possible = space.possible
    reversible = np.argwhere(np.triu(possible & possible.T))
    cells = possible @ np.log(space.sizes) + np.log(space.sizes)
    if (
        space.hidden.any()
        or len(possible) > _MOST_VARIABLES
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


def batch_size(space: Space) -> int:
    """How many trials to sum over together. One if no sum is exact, as chains gain nothing."""
    if not orders(space):
        return 1
    cells = np.where(space.possible, space.sizes + space.open, 1).prod(axis=1) @ space.sizes
    return int(np.clip(_BATCH_CELLS // cells, 1, _MOST_TRIALS))


class _Choices:
    """One variable's choices, each a set of parents and a kind of mechanism, fitted to the rows."""

    def __init__(self, batch: Sequence[Cases], child: int) -> None:
        space = self.space = batch[0].space
        self.batch, self.child = batch, child
        free, wanted = space.open[child], space.chances[child, 0] > 0
        sets = np.tile(space.required[child], (2 ** free.sum(), 1))
        sets[:, free] = subset_members(int(free.sum()))
        self.sets, self.kinds = sets[sets.sum(axis=1) >= space.least[child]], wanted.nonzero()[0]
        self.scores = np.empty((len(batch), len(self.sets), len(self.kinds)))
        self.means = []
        """For each set, the posterior mean tables (trials, kinds, cells)."""
        for at, parents in enumerate(self.sets):
            fits = [fit_family(c.rows, child, parents, KINDS, wanted, 1, c.stream) for c in batch]
            self.scores[:, at] = np.array([scores for scores, _, _ in fits])[:, wanted]
            means = np.array([tables for _, tables, _ in fits]).reshape(
                *self.scores[:, 0].shape, -1
            )
            means[np.isinf(self.scores[:, at])] = 0
            self.means.append(means)

    def weigh(self, allowed: Bools) -> tuple[Floats, Floats]:
        """In one order: log evidence (trials, styles), posterior (trials, styles, sets, kinds)."""
        space, child = self.space, self.child
        free = space.open[child] & allowed
        odds = (space.odds[child] - np.log(space.directions[child]))[free]
        held, fits = self.sets[:, free], (self.sets <= allowed).all(axis=1)[:, None]
        prior = np.exp(crowd_prior(odds, held.sum(axis=1))[:, self.kinds] + (held @ odds)[:, None])
        prior = space.chances[child][:, None, self.kinds] * (prior * fits / (prior * fits).sum(0))
        scores = np.where(fits, self.scores, -np.inf)
        top = scores.max(axis=(1, 2), keepdims=True)
        weights = prior * np.exp(scores - top)[:, None]
        totals = weights.sum(axis=(2, 3))
        return top[:, 0] + np.log(totals), weights / totals[..., None, None]

    def averaged(self, allowed: Bools, posterior: Floats, trials: Ints) -> Floats:
        """Some trials' mean tables in each style: (trials * styles, *allowed parents, states)."""
        tables = np.zeros((len(trials) * len(STYLES), *self._shape(allowed, allowed)))
        for at in np.flatnonzero((self.sets <= allowed).all(axis=1)):
            mean = posterior[trials, :, at] @ self.means[at][trials]
            tables += mean.reshape(-1, *self._shape(self.sets[at], allowed))
        return tables

    def drawn(
        self, allowed: Bools, posterior: Floats, trials: Ints, styles: Ints, lots: Floats
    ) -> Floats:
        """A table for each of some trials and styles. Its lot picks its parents and its kind."""
        choices = posterior[0, 0].size
        bounds = posterior.reshape(-1, len(STYLES), choices).cumsum(axis=2)[trials, styles]
        picks = (bounds < lots[:, None] * bounds[:, -1:]).sum(axis=1)
        shapes = [(-1, *self._shape(parents, allowed)) for parents in self.sets]
        tables, start = np.empty((len(trials), *self._shape(allowed, allowed))), 0
        # Draws that share a trial and a choice come from one fit.
        keys, counts = np.unique(trials * choices + picks, return_counts=True)
        for key, count in zip(keys.tolist(), counts.tolist(), strict=True):
            cases, (at, kind) = self.batch[key // choices], divmod(key % choices, len(self.kinds))
            own = fit(cases.rows, self.child, self.sets[at], self.kinds[kind], count, cases.stream)
            tables[start : start + count] = own.tables[1:].reshape(shapes[at])
            start += count
        in_turn: Floats = tables[(trials * choices + picks).argsort(kind="stable").argsort()]
        return in_turn

    def _shape(self, parents: Bools, allowed: Bools) -> tuple[int, ...]:
        """Of a table over ``parents``, with an axis of length 1 for each other ``allowed`` one."""
        sizes = self.space.sizes
        return (*np.where(parents, sizes, 1)[allowed].tolist(), int(sizes[self.child]))


class ExactPosterior:
    """Of several trials that share a space, whose causal orders are ``allowed``."""

    def __init__(self, batch: Sequence[Cases], allowed: list[Bools]) -> None:
        self.batch, self.space, self.allowed = batch, batch[0].space, allowed
        self.choices = [_Choices(batch, child) for child in range(len(self.space.sizes))]
        self.posteriors = []
        """For each order and variable, with axes (trials, styles, sets, kinds)."""
        evidence = np.empty((len(batch), len(allowed), len(STYLES)))
        for order, edges in enumerate(allowed):
            logs, shares = zip(*(own.weigh(edges[own.child]) for own in self.choices), strict=True)
            evidence[:, order] = np.log(STYLES * self.space.directions[edges].prod()) + sum(logs)
            self.posteriors.append(shares)
        # None is quite zero, since that weight marks a draw.
        chances = np.exp(evidence - evidence.max(axis=(1, 2), keepdims=True)) + 1e-200
        self.chances = chances / chances.sum(axis=(1, 2), keepdims=True)
        """With axes (trials, orders, styles)."""

    def likeliest(self, trial: int) -> Bools:
        """A trial's likeliest parents (child, parent), in its likeliest order and style."""
        order, style = divmod(int(self.chances[trial].argmax()), len(STYLES))
        families = zip(self.choices, self.posteriors[order], strict=True)
        return np.array([own.sets[p[trial, style].sum(axis=1).argmax()] for own, p in families])

    def samples(self, trials: Ints, draws: int) -> list[Sample]:
        """For each order that matters: some trials' mean world in each style, and their draws."""
        shape = (draws, 1 + len(self.choices))
        lots = np.array([self.batch[trial].rng.random(shape) for trial in trials])
        bounds = self.chances[trials].reshape(len(trials), 1, -1).cumsum(axis=2)[..., :-1]
        picked, styles = np.divmod((bounds < lots[..., :1]).sum(axis=2), len(STYLES))
        samples, numbers = [], np.array([cases.trial for cases in self.batch])
        for order, edges in enumerate(self.allowed):
            kept, here = (
                trials[self.chances[trials, order].sum(axis=1) > _NEGLIGIBLE],
                picked == order,
            )
            owners, nodes = trials[here.nonzero()[0]], []
            if not len(kept) + len(owners):
                continue
            for own, posterior in zip(self.choices, self.posteriors[order], strict=True):
                parents, own_lots = edges[own.child], lots[here, 1 + own.child]
                means = own.averaged(parents, posterior, kept)
                drawn = own.drawn(parents, posterior, owners, styles[here], own_lots)
                table = Table(np.concatenate([means, drawn]))
                nodes.append(node_of(self.space, own.child, parents, table))
            weights = np.append(self.chances[kept, order], np.zeros(len(owners)))
            owners = numbers[np.append(kept.repeat(len(STYLES)), owners)]
            samples.append(Sample(Network(nodes, check=False), weights, owners))
        return samples
