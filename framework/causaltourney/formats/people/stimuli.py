"""Stimuli: what people are shown, as problems that any strategy can be given."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np

from causaltourney.arrays import Array, Bools, Floats, Ints, Seeds
from causaltourney.display import shown
from causaltourney.formats.tables import DataTable
from causaltourney.model.actions import Action
from causaltourney.model.variables import Setting, Variable
from causaltourney.problems.data import Data
from causaltourney.problems.goal import Goal
from causaltourney.problems.inquiries import Questions, Strength
from causaltourney.problems.knowledge import Knowledge
from causaltourney.problems.records import Counted

MAX_STIMULI = 20_000
MAX_OPTIONS = 50


@dataclass(frozen=True, eq=False)
class Task:
    """Stimuli that a strategy meets as one batch of trials.

    ``cases`` has the axes (trials, rows, variables) or, if it is ``counted`` and so has no order,
    (trials, *variables). ``stimuli`` (trials, actions) says which stimulus each score belongs to,
    or is −1. The actions are a stimulus's options, unless they stand for ``Questions``.
    """

    variables: tuple[Variable, ...]
    goal: Goal
    actions: tuple[Action, ...]
    knowledge: Knowledge
    cases: Array
    stimuli: Ints
    counted: bool = False
    incomplete: tuple[str, ...] = ()

    @property
    def options(self) -> Ints:
        """The option that each action's score belongs to."""
        return np.arange(len(self.actions)) * (not isinstance(self.goal, Questions))

    @property
    def judgements(self) -> tuple[float, float, float]:
        """The lowest judgement that can be given, the one that says nothing, and the highest."""
        if isinstance(self.goal, Strength):
            framing = self.goal.framing
            return -float(framing != "generative"), 0, float(framing != "preventive")
        return 0, 0.5, 1

    def data(self, trials: Ints, seeds: Seeds) -> Data:
        """Some trials' data. Cases without an order get one from their seed."""
        if self.counted:
            return Data(self.variables, [Counted(self.cases[trials], seeds)])
        return Data.from_rows(self.variables, self.cases[trials], incomplete=self.incomplete)

    def take(self, trials: Ints) -> Task:
        """Some of the trials."""
        told = self.knowledge.take(trials)
        return replace(self, knowledge=told, cases=self.cases[trials], stimuli=self.stimuli[trials])


@shown("table.source", "names")
@dataclass(frozen=True, eq=False)
class Stimuli:
    """A ``table`` with a row for each stimulus, and the ``tasks`` that pose them."""

    table: DataTable
    names: tuple[str, ...]
    tasks: tuple[Task, ...]

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def task_of(self) -> list[Task]:
        """Each stimulus's task."""
        found = {at: task for task in self.tasks for at in task.stimuli.ravel().tolist()}
        return [found[at] for at in range(len(self))]

    @cached_property
    def offered(self) -> Bools:
        """Which options there are, with axes (stimuli, options). A rating has one."""
        counts = np.array([task.options[-1] + 1 for task in self.task_of])
        return np.asarray(np.arange(counts.max()) < counts[:, None])

    @property
    def rated(self) -> bool:
        """Whether they ask for a rating, and not for a choice."""
        return bool(self.offered.shape[1] == 1)

    def options(self, stimulus: int) -> list[str]:
        """The labels of a stimulus's options."""
        return [] if self.rated else [action.label for action in self.task_of[stimulus].actions]

    def gather(self, scores: Sequence[Floats]) -> Floats:
        """From each task's (..., trials, actions) to (..., stimuli, options), NaN for no option."""
        found = np.full((*scores[0].shape[:-2], len(self) + 1, self.offered.shape[1]), np.nan)
        for task, own in zip(self.tasks, scores, strict=True):
            found[..., task.stimuli, task.options] = own
        return found[..., :-1, :]

    def take(self, positions: Ints) -> Stimuli:
        """Some of the stimuli, each once, in a new order."""
        moved = np.full(len(self) + 1, -1)
        moved[positions] = np.arange(len(positions))
        tasks = []
        for task in (replace(old, stimuli=moved[old.stimuli]) for old in self.tasks):
            last = task.stimuli.max(axis=1)
            if len(kept := np.flatnonzero(last >= 0)):
                tasks.append(task.take(kept[last[kept].argsort()]))
        names = tuple(self.names[at] for at in positions)
        return Stimuli(self.table.take(positions), names, tuple(tasks))

    def one_way(self) -> Stimuli:
        """The stimuli for a scale without negative ratings, if their table leaves that open."""
        if "framing" in self.table or not isinstance(goal := self.tasks[0].goal, Strength):
            return self
        generative = Strength(cast(Setting, goal.target), "generative")
        return replace(self, tasks=tuple(replace(task, goal=generative) for task in self.tasks))


def choice_places(stimuli: Sequence[int] | Ints, actions: int) -> Ints:
    """``Task.stimuli`` where each trial is one stimulus."""
    return np.repeat(np.array(stimuli)[:, None], actions, axis=1)
