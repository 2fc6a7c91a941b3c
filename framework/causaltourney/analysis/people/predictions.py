"""A strategy's scores on some stimuli, at any setting of its parameters."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np

from causaltourney.arrays import Floats, Seeds
from causaltourney.contracts.catalog import describe
from causaltourney.contracts.parameters import Value
from causaltourney.contracts.strategy import Strategy
from causaltourney.errors import Declined, InputError
from causaltourney.formats.people.stimuli import Stimuli, Task
from causaltourney.problems.data import Data
from causaltourney.problems.knowledge import Knowledge
from causaltourney.problems.problem import Problem
from causaltourney.tournament.turns import contained

DRAWS = 200
_MOST_SCORES = 2**22
"""Fewer draws are made where they would come to more scores than this."""
_AT_ONCE = 2**21
_PROBE = 4, 64
"""The draws and the trials with which to find out whether a strategy samples."""
_Batch = tuple[Data, Knowledge, Seeds]


class Predictor:
    """A strategy that samples, or learns from cases without an order, is run ``draws`` times. Each
    draw keeps its seeds at every setting, so the likelihood is a fixed function of the setting."""

    def __init__(self, strategy: Strategy, stimuli: Stimuli, seed: int, draws: int = DRAWS) -> None:
        self.strategy, self.stimuli, self._seed = strategy, stimuli, seed
        self._most = max(1, min(draws, _MOST_SCORES // stimuli.offered.size))
        self._batches: dict[tuple[Task, int], list[_Batch]] = {}

    def scores(self, settings: Mapping[str, Value]) -> Floats:
        """Scores with axes (draws, stimuli, options)."""
        strategy = replace(self.strategy, settings={**self.strategy.settings, **settings})
        found = [self._play(strategy, task, self.draws) for task in self.stimuli.tasks]
        return self.stimuli.gather(found)

    @cached_property
    def draws(self) -> int:
        """One, unless the scores depend on chance."""
        draws, trials = _PROBE
        for task in self.stimuli.tasks:
            few = task.take(np.arange(min(len(task.cases), trials)))
            scores = self._play(self.strategy, few, draws)
            if not np.allclose(scores, scores[0], 1e-10, 1e-14, equal_nan=True):
                return self._most
        return 1

    def _play(self, strategy: Strategy, task: Task, draws: int) -> Floats:
        """Scores with axes (draws, trials, actions)."""
        if (task, draws) not in self._batches:
            self._batches[task, draws] = self._cases(task, draws)
        parts = []
        for data, knowledge, seeds in self._batches[task, draws]:
            problem = Problem(data, task.goal, task.actions, knowledge, seeds=seeds)
            try:
                with contained():
                    parts.append(strategy.decide(problem).scores)
            except Declined:
                raise
            except (Exception, SystemExit) as error:
                raise InputError(f"{strategy.label} failed: {describe(error)}") from error
        return np.concatenate(parts).reshape(draws, len(task.cases), -1)

    def _cases(self, task: Task, draws: int) -> list[_Batch]:
        trials = np.tile(np.arange(len(task.cases)), draws)
        seeds: Seeds = np.random.PCG64(self._seed).random_raw(len(trials))
        values = task.cases[0].sum() * len(task.variables) if task.counted else task.cases[0].size
        step = max(1, _AT_ONCE // (int(values) + len(task.variables) ** 2))
        spans = (slice(start, start + step) for start in range(0, len(trials), step))
        return [
            (
                task.data(trials[s], seeds[s]),
                task.knowledge.take(trials[s]).spread(len(trials[s])),
                seeds[s],
            )
            for s in spans
        ]
