"""The posterior over what each action achieves."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from causaltourney import Problem
from causaltourney.arrays import Bools, Floats, Ints
from causaltourney.model.actions import Changes

from .layout import Layout, known_actions
from .schedules import schedules_for

_AT_ONCE = 2**21
"""About how many numbers are held for the trials that are sampled together."""


@dataclass(frozen=True, eq=False)
class Draws:
    """Weighted draws of expected utilities less costs for some ``trials`` of a batch.

    ``values`` has axes (trials, draws, actions), and ``weights`` (trials, draws) sum to 1.
    ``noise`` (trials) is the posterior mean of the level of recording noise.
    """

    trials: Ints
    values: Floats
    weights: Floats
    noise: Floats

    def average(self, values: Floats) -> Floats:
        """The posterior mean of something with axes (trials, draws, actions)."""
        mean: Floats = np.einsum("td,tda->ta", self.weights, values)
        return mean

    @property
    def mean(self) -> Floats:
        """The posterior means, with axes (trials, actions)."""
        return self.average(self.values)

    @property
    def variance(self) -> Floats:
        """The posterior variances, with axes (trials, actions)."""
        return self.average((self.values - self.mean[:, None]) ** 2)


def posterior_draws(problem: Problem, effort: float, noisy: Bools) -> Iterator[Draws]:
    """Sample the posterior of a batched problem, given its rows so far, some trials at a time.

    Only the records of the trials that are marked ``noisy`` may be wrong.
    """
    from ._sampler import sample

    goal, knowledge, actions = problem.goal, problem.knowledge, known_actions(problem)
    places = {action: at for at, action in enumerate(actions)}
    offered = [places[action] for action in problem.actions]
    told = Changes.of(actions, problem.observed.variables)
    works = told.works[offered]
    seeds = problem.seeds + problem.spent.sum(axis=1).astype(np.uint64)
    ordered = (knowledge.possible & knowledge.possible.swapaxes(1, 2)).sum(axis=(1, 2)) == 0
    for group in _alike(np.c_[ordered, knowledge.confounded.reshape(problem.trials, -1)]):
        layout = Layout.of(problem, knowledge.trial(group[0]))
        rows = problem.data.patterns(incomplete=layout.sums_missing)
        schedules = schedules_for(layout, ordered[group[0]], effort)
        table, effects = np.zeros((layout.regimes, layout.recorded + 1)), layout.effects(problem)
        runs = layout.runs(problem, told, rows.columns.shape[-1])
        draws = int((schedules["pilot"] + schedules["sweeps"]).sum())
        each = draws * len(actions) + len(layout.sizes) ** 2 + rows.columns[0].size
        for trials in np.array_split(group, min(len(group), 1 + len(group) * each // _AT_ONCE)):
            values = np.zeros((len(trials), draws, len(actions) + 1))
            weights, noise = np.zeros(values.shape[:2]), noisy[trials].astype(float)
            columns = np.ascontiguousarray(rows.columns[trials])
            counts, taken = (np.ascontiguousarray(a[trials]) for a in (rows.weights, rows.taken))
            odds, least = layout.graph_prior(knowledge.take(trials))
            prior, out = (odds, np.ascontiguousarray(least)), (values, weights, noise)
            patterns = (columns, counts, taken)
            sample(runs, schedules, patterns, prior, seeds[trials], table, effects, out)
            values = works * values[..., offered] + (1 - works) * values[..., -1:]
            values = goal.net(values + goal.utility.constant, problem.actions)
            yield Draws(trials, values, weights, noise)


def _alike(arrays: Bools) -> list[Ints]:
    """The trials that have equal rows in ``arrays``."""
    if (arrays == arrays[0]).all():
        return [np.arange(len(arrays))]
    labels = np.unique(arrays, axis=0, return_inverse=True)[1].ravel()
    return [np.flatnonzero(labels == label) for label in range(labels.max() + 1)]
