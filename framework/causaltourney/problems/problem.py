"""The problem that a strategy is given."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal

import numpy as np

from causaltourney.arrays import Array, Ints, Seeds, read_only
from causaltourney.display import shown
from causaltourney.errors import Declined, InputError
from causaltourney.model.actions import Action
from causaltourney.model.variables import Setting
from causaltourney.problems.data import Data
from causaltourney.problems.goal import Goal
from causaltourney.problems.knowledge import Knowledge
from causaltourney.problems.levers import offered_actions
from causaltourney.problems.records import Patterns

Laboratory = Callable[[Ints, Ints, Ints, int], Array]
"""From trials, their actions, the numbers of their first rows, and a length, to recorded rows."""


class BudgetExceeded(Exception):
    """A strategy asked for more experimental rows than it had left."""


@shown("goal", "actions", "budget", prints=False)
class Problem:
    """Data, a goal, the actions on offer and what the decision maker is told.

    The problem is batched if its data is. ``knowledge`` is given batched, and defaults to none.
    ``seeds`` has one entry for each trial. If it ``forgets``, it keeps no rows and has no ``data``.
    """

    __slots__ = (
        "_asked",
        "_first",
        "_forgets",
        "_knowledge",
        "_laboratory",
        "_news",
        "_rng",
        "_seeds",
        "_spent",
        "actions",
        "budget",
        "goal",
        "observed",
    )

    def __init__(
        self,
        data: Data,
        target: Goal | Setting,
        actions: Iterable[Action],
        knowledge: Knowledge | None = None,
        *,
        seeds: Seeds | None = None,
        budget: int = 0,
        laboratory: Laboratory | None = None,
        forgets: bool = False,
    ) -> None:
        self.observed, self.actions, self.budget = data, tuple(actions), budget
        self.goal = Goal.of(target).posed(data.variables, self.actions)
        if knowledge is None:
            knowledge = Knowledge.from_ranks(
                data.names, self.goal.variables, np.zeros(len(data.names))
            )
        self._knowledge = knowledge.spread(data.trials)
        self._seeds = read_only(
            np.random.PCG64(0).random_raw(data.trials) if seeds is None else seeds
        )
        self._spent = np.zeros((data.trials, len(self.actions)), np.int64)
        self._laboratory, self._first, self._forgets = laboratory, 0, forgets
        self._news: list[Patterns] = []
        self._asked: set[str] = set()
        self._rng: list[np.random.Generator] = []

    @classmethod
    def from_rows(
        cls,
        columns: Any,
        target: str | Goal,
        levers: Sequence[str] = (),
        effects: Sequence[str] = (),
        knowledge: Knowledge | Literal["none", "roles", "order"] = "roles",
        numeric: Sequence[str] = (),
        **options: Any,
    ) -> Problem:
        """A problem from a file, a data frame or a mapping of columns, in the rows' own order.

        ``target`` is an event or a ``Goal``. A lever is ``NAME=VALUE``, or ``NAME`` for all its
        values; by default every other column is one.
        ``effects`` names the columns that follow the target.
        In its place, ``knowledge`` may be ``Knowledge`` of the columns, ``"order"`` if they are in
        a causal order, or ``"none"``.

        A column of numbers is a numeric variable if it is named in ``numeric``, or has too many
        values for states. Its name as a lever is its mean ± 2 standard deviations. The
        ``options`` are those of ``read_table``.
        """
        from causaltourney.problems.own_rows import OwnRows, knowledge_of

        rows = OwnRows(columns, numeric, **options)
        data = rows.data
        goal = Goal.of(target).renamed(rows.spelled).posed(data.variables)
        actions = offered_actions(list(map(rows.spelled, levers)), data.variables, goal, rows.doses)
        after = list(map(rows.spelled, effects))
        return cls(data, goal, actions, knowledge_of(data, goal.variables, after, knowledge))

    @property
    def target(self) -> Setting:
        """The state to bring about. Asking for it where the goal is any other declines the cell."""
        if (target := self.goal.target) is None:
            raise Declined(f"needs one state as its target, and the goal is to {self.goal}")
        return target

    @property
    def batched(self) -> bool:
        """Whether arrays have a leading trial axis."""
        return self.observed.batched

    @property
    def trials(self) -> int:
        """The number of trials; one unless the problem is batched."""
        return self.observed.trials

    @property
    def data(self) -> Data:
        """All rows so far: ``observed``, then those of the experiments."""
        if self._forgets:
            raise Declined("reads problem.data, but with forgets=True a run keeps no rows for it")
        if self._news:
            self._news[:] = [Patterns.join(self._news)]
            return self.observed.extended(self._news[0], self.actions)
        return self.observed

    @property
    def knowledge(self) -> Knowledge:
        """What the decision maker is told about the structure."""
        self._asked.add("knowledge")
        if not self.batched:
            return self._knowledge.trial(self._first)
        if len(self._seeds) == self.trials:
            return self._knowledge
        return self._knowledge.take(self._span).spread(self.trials)

    @property
    def uses_knowledge(self) -> bool:
        """Whether ``knowledge`` has been asked for, in any trial of the batch."""
        return bool(self._asked)

    @property
    def rng(self) -> np.random.Generator:
        """The strategy's own generator."""
        if not self._rng:
            self._rng.append(np.random.default_rng(int(self._seeds[self._first])))
        return self._rng[0]

    @property
    def uses_rng(self) -> bool:
        """Whether ``rng`` has been asked for."""
        return bool(self._rng)

    @property
    def seeds(self) -> Seeds:
        """A seed for each trial, for random numbers that must not depend on the batch."""
        return self._seeds[self._span]

    @property
    def spent(self) -> Ints:
        """The experimental rows so far under each action, with axes (actions)."""
        return read_only(self._spent[self._span if self.batched else self._first].copy())

    def experiment(self, action: Action | int | Ints, rows: int | Ints = 1) -> Data:
        """Take an action, or the one with that index, ``rows`` times, and return the new rows.

        In a batch, both may be arrays with an entry for each trial. The rows also join ``data``.
        """
        index = self.actions.index(action) if isinstance(action, Action) else action
        chosen, wanted = (np.broadcast_to(part, self.trials) for part in (index, rows))
        if chosen.dtype.kind not in "iu" or chosen.min() < 0 or chosen.max() >= len(self.actions):
            raise InputError("an experiment needs one of problem.actions, or its index")
        if wanted.dtype.kind not in "iu" or wanted.min() < 0:
            raise InputError("an experiment needs a whole number of rows, zero or more")
        trials = np.arange(self._first, self._first + self.trials)
        most, total = int(wanted.max()), int((self._spent[self._span].sum(axis=1) + wanted).max())
        if total > self.budget:
            raise BudgetExceeded(f"asked for {total} rows in all, but the budget is {self.budget}")
        if self._laboratory is None:
            kind = float if self.observed.numeric else np.uint8
            columns = np.zeros((self.trials, len(self.observed.variables), 0), kind)
        else:
            columns = self._laboratory(trials, chosen, self._spent[trials, chosen], most)
        self._spent[trials, chosen] += wanted
        weights = 1 if wanted.min() == most else (np.arange(most) < wanted[:, None]) * 1
        new = Patterns.of(columns, weights, chosen[:, None].copy())
        if not self._forgets:
            self._news.append(new)
        data = self.observed.alike(new, self.actions)
        return data if self.batched else data.trial(0)

    def trial(self, index: int) -> Problem:
        """One trial of a batch, without the trial axis. It draws on the same budget."""
        data = self.observed if self._forgets else self.data
        view = self._view(data.trial(index), self._first + index)
        view._news, view._rng = [], []
        return view

    def as_batch(self) -> Problem:
        """This problem with a trial axis: a batch of one if it had none."""
        return self if self.batched else self._view(self.observed.as_batch(), self._first)

    @property
    def _span(self) -> slice:
        return slice(self._first, self._first + self.trials)

    def _view(self, observed: Data, first: int) -> Problem:
        view = object.__new__(Problem)
        view.observed, view._first, view.goal = observed, first, self.goal
        view.actions, view.budget, view._laboratory = self.actions, self.budget, self._laboratory
        view._knowledge, view._seeds, view._spent = self._knowledge, self._seeds, self._spent
        view._news, view._rng, view._asked = self._news, self._rng, self._asked
        view._forgets = self._forgets
        return view
