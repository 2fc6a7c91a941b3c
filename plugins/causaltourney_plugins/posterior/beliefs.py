"""What each action is believed to achieve, in each trial of a problem."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from causaltourney import Action, Node, Problem, Table
from causaltourney.arrays import Array, Bools, Floats, Ints
from causaltourney.learning.goals import goal_variables

from .cases import Cases, distinct_rows
from .networks import Sample
from .relevance import proposals, relevant
from .sampling import sample_posterior
from .space import Space
from .targets import Targets, natural_chances

_UNTOUCHED = 0.9
"""An uncertain action's rows show a mechanism if it leaves it alone with more than this chance."""


@dataclass(frozen=True, eq=False)
class Belief:
    """Expected utilities less costs: their posterior ``mean``, and ``draws`` (draws, actions).

    ``noise`` is the posterior mean of the level of recording noise.
    """

    mean: Floats
    draws: Floats
    noise: float

    @property
    def deviation(self) -> Floats:
        """The posterior standard deviations."""
        deviation: Floats = np.sqrt(((self.draws - self.mean) ** 2).mean(axis=0))
        return deviation


def beliefs(problem: Problem, effort: float, noisy: Bools) -> Iterator[Belief]:
    """Each trial's belief given its rows so far. Only ``noisy`` trials' records may be wrong."""
    reader, rows = _Reader(problem), problem.data.patterns(incomplete=True)
    spent = problem.spent.sum(axis=1)
    for trial, seed in enumerate(problem.seeds):
        rng = np.random.default_rng([int(seed), spent[trial]])
        own = rows.columns[trial], rows.weights[trial], rows.taken[trial]
        yield reader.belief(trial, *own, effort, bool(noisy[trial]), rng)


class _Reader:
    """What all trials of a problem share."""

    def __init__(self, problem: Problem) -> None:
        data = problem.data
        self.goal, self.knowledge, self.variables = problem.goal, problem.knowledge, data.variables
        self.sizes, self.wanted = np.array(data.sizes), goal_variables(data, problem.goal.variables)
        self.incomplete, self.tried = bool(data.incomplete), data.actions
        self.actions = [_without_parents(action) for action in problem.actions]
        self.natural = data.natural().T
        self.forced = np.full(self.natural.shape, -1)
        for index, action in enumerate(data.actions):
            if action.forces and action.strength == action.reliability == 1:
                for setting in action.settings:
                    if setting.variable in data.names:
                        self.forced[data.axis(setting.variable), index] = setting.state
        # An action that does more than push one variable needs a node for each that it sets.
        involved = {
            setting.variable
            for action in self.actions
            if len(action.settings) > 1
            for setting in action.settings
        }
        self.idle = [
            Node(one.name, Table(np.full((1, one.size), 1 / one.size)), (), one.states)
            for one in data.variables
            if one.name in involved
        ]

    def belief(
        self,
        trial: int,
        columns: Array,
        weights: Ints,
        taken: Ints,
        effort: float,
        noisy: bool,
        rng: np.random.Generator,
    ) -> Belief:
        knowledge = self.knowledge.trial(trial)
        # The goal's effects matter only where they hint at values that are missing.
        useful = knowledge.causes | self.wanted | self.incomplete
        columns, weights = np.array(columns), np.array(weights)
        kept, core = relevant(knowledge, self.wanted, self.sizes, columns, weights, useful)
        space = Space.of(self.variables, self.wanted, knowledge, kept, core)
        columns, counts, taken = distinct_rows(columns[kept], weights, taken)
        natural, forced = self.natural[kept], self.forced[kept]
        cases = Cases.of(space, columns, counts, taken, natural, forced)
        rates = proposals(space.open, space.goal, space.sizes, cases.guess, cases.counts)
        samples, noise = sample_posterior(cases, rates, effort, noisy, rng)
        targets = self._targets(space, samples, cases)
        if any(action.uncertain for action in self.tried):
            for index, action in enumerate(self.tried):
                if action in targets:
                    natural[:, index] = targets[action].chances[:, 0] > _UNTOUCHED
            cases = Cases.of(space, columns, counts, taken, natural, forced)
            samples, noise = sample_posterior(cases, rates, effort, noisy, rng)
        values = np.concatenate([self._values(space, sample, targets, rng) for sample in samples])
        shares = np.concatenate([sample.weights for sample in samples])
        return Belief(shares @ values / shares.sum(), values[shares == 0], noise)

    def _targets(self, space: Space, samples: list[Sample], cases: Cases) -> dict[Action, Targets]:
        """What each uncertain action does."""
        found = {}
        for action in {action: None for action in (*self.actions, *self.tried) if action.uncertain}:
            index = self.tried.index(action) if action in self.tried else len(self.tried)
            own = cases.take((cases.taken == index) & ~cases.unknown[: space.visible].any(axis=0))
            found[action] = Targets.of(action, space, own, natural_chances(space, samples, own))
        return found

    def _values(
        self, space: Space, sample: Sample, targets: dict[Action, Targets], rng: np.random.Generator
    ) -> Floats:
        """Each action's value (worlds, actions) in a sample's worlds."""
        network, actions = sample.network, self.actions
        if targets:
            actions = [
                targets[a].as_known(space, sample, rng) if a.uncertain else a for a in actions
            ]
        if absent := [node for node in self.idle if node.name not in network.nodes]:
            network = network.replace(*absent)
        return self.goal.values(network, actions)


def _without_parents(action: Action) -> Action:
    """An action's table is over parents that are not known, so it counts as its mean row."""
    if action.table is None:
        return action
    rows = action.table.probabilities.reshape(-1, action.table.probabilities.shape[-1])
    return replace(action, table=Table(rows.mean(axis=0)[None]))
