"""What each action is believed to achieve, in each trial of a problem."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from causaltourney import (
    Action,
    Goal,
    Knowledge,
    Network,
    Node,
    Problem,
    Table,
    intervene,
    sample_rows,
)
from causaltourney.arrays import Bools, Floats, Ints
from causaltourney.errors import TooLarge
from causaltourney.learning.goals import goal_variables

from .cases import Cases, merged_rows
from .exact import batch_size
from .networks import Sample
from .relevance import CORE, relevant, without_idle_confounders
from .sampling import sample_posterior
from .space import Space
from .targets import Targets, natural_chances

_SIMULATED_ROWS = 2000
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


def beliefs(problem: Problem, effort: float, noisy: Bools) -> Iterator[tuple[int, Belief]]:
    """Each trial with its belief, given its rows so far. Only ``noisy`` ones' records may err."""
    reader = _Reader(problem)
    for knowledge, trials in problem.knowledge.groups():
        step = 1
        if len(trials) > 1 and reader.shares_space(knowledge):
            step = math.ceil(batch_size(reader.space(trials[0])[0]) / max(effort, 1))
        for start in range(0, len(trials), step):
            yield from reader.beliefs(trials[start : start + step].tolist(), effort, noisy)


class _Reader:
    """What all trials of a problem share."""

    def __init__(self, problem: Problem) -> None:
        data = problem.data
        self.goal, self.knowledge, self.variables = problem.goal, problem.knowledge, data.variables
        self.sizes, self.wanted = np.array(data.sizes), goal_variables(data, problem.goal.variables)
        self.incomplete, self.tried = bool(data.incomplete), data.actions
        self.actions = [_without_parents(action) for action in problem.actions]
        self.uncertain = [a for a in dict.fromkeys((*self.actions, *self.tried)) if a.uncertain]
        named = {one.variable for action in (*self.actions, *self.tried) for one in action.settings}
        self.levers = np.array([name in named or bool(self.uncertain) for name in data.names])
        self.rows, self.seeds = data.patterns(incomplete=True), problem.seeds.tolist()
        self.spent = problem.spent.sum(axis=1).tolist()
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

    def shares_space(self, knowledge: Knowledge) -> bool:
        """Whether trials with these constraints on graphs can be worked out together."""
        own_parts = knowledge.onsets is not None or self._useful(knowledge).sum() > CORE
        return not own_parts and not self.uncertain

    def space(self, trial: int) -> tuple[Space, Ints]:
        """A trial's space, and the positions of its variables in the data."""
        knowledge = without_idle_confounders(self.knowledge.trial(trial), self.levers)
        rows = np.array(self.rows.columns[trial]), np.array(self.rows.weights[trial])
        kept, core = relevant(knowledge, self.wanted, self.sizes, *rows, self._useful(knowledge))
        return Space.of(self.variables, self.wanted, self.levers, knowledge, kept, core), kept

    def beliefs(
        self, trials: list[int], effort: float, noisy: Bools
    ) -> Iterator[tuple[int, Belief]]:
        """Of one trial, or of several that share a space."""
        space, kept = self.space(trials[0])
        natural = self.natural[kept]
        batch = [self._cases(trial, space, kept, natural) for trial in trials]
        samples, noise = sample_posterior(batch, effort, noisy[trials])
        targets = self._targets(space, samples, batch[0])
        if any(action.uncertain for action in self.tried):
            # Now that it is known what they leave alone, their rows show those mechanisms too.
            for index, action in enumerate(self.tried):
                if action in targets:
                    natural[:, index] = targets[action].chances[:, 0] > _UNTOUCHED
            batch = [self._cases(trials[0], space, kept, natural)]
            samples, noise = sample_posterior(batch, effort, noisy[trials])
        values = np.concatenate([self._values(batch[0], sample, targets) for sample in samples])
        weights = np.concatenate([sample.weights for sample in samples])
        owners = np.concatenate([sample.trials for sample in samples])
        for trial, level in zip(trials, noise.tolist(), strict=True):
            own, shares = values[owners == trial], weights[owners == trial]
            yield trial, Belief(shares @ own / shares.sum(), own[shares == 0], level)

    def _useful(self, knowledge: Knowledge) -> Bools:
        """The goal's effects matter only where they hint at values that are missing."""
        return knowledge.causes | self.wanted | self.incomplete

    def _cases(self, trial: int, space: Space, kept: Ints, natural: Bools) -> Cases:
        rows, rng = self.rows, np.random.default_rng([self.seeds[trial], self.spent[trial]])
        own = merged_rows(rows.columns[trial, kept], rows.weights[trial], rows.taken[trial])
        return Cases.of(space, own, natural, self.forced[kept], trial, rng)

    def _targets(self, space: Space, samples: list[Sample], cases: Cases) -> dict[Action, Targets]:
        """What each uncertain action does."""
        found = {}
        for action in self.uncertain:
            index = self.tried.index(action) if action in self.tried else len(self.tried)
            own = cases.take(cases.taken == index).complete
            found[action] = Targets.of(action, space, own, natural_chances(space, samples, own))
        return found

    def _values(self, cases: Cases, sample: Sample, targets: dict[Action, Targets]) -> Floats:
        """Each action's value (worlds, actions) in a sample's worlds."""
        network, actions = sample.network, self.actions
        if targets:
            actions = [
                targets[a].as_known(cases.space, sample, cases.rng) if a.uncertain else a
                for a in actions
            ]
        if absent := [node for node in self.idle if node.name not in network.nodes]:
            network = network.replace(*absent)
        try:
            return self.goal.values(network, actions)
        except TooLarge:
            seed = cases.rng.integers(2**63)
            means = [_simulated(network, self.goal, action, int(seed)) for action in actions]
            return self.goal.net(np.column_stack(means), actions)


def _simulated(network: Network, goal: Goal, action: Action, seed: int) -> Floats:
    """The mean utility (worlds) of rows drawn under an action, where inference is too dear."""
    if any(setting.variable in network.nodes for setting in action.settings):
        changed = intervene(network, action)
    else:
        changed = network
    rows = sample_rows(changed, _SIMULATED_ROWS, np.random.default_rng(seed)).astype(float)
    names = [variable.name for variable in changed.observed]
    means = goal.utility(lambda name: rows[..., names.index(name)]).mean(axis=-1)
    return np.broadcast_to(means, network.worlds)


def _without_parents(action: Action) -> Action:
    """An action's table is over parents that are not known, so it counts as its mean row."""
    if action.table is None:
        return action
    rows = action.table.probabilities.reshape(-1, action.table.probabilities.shape[-1])
    return replace(action, table=Table(rows.mean(axis=0)[None]))
