"""From a problem to the chains that sample its worlds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from causaltourney import Action, Knowledge, Problem
from causaltourney.arrays import Floats, Ints

from ._state import (
    CHAIN,
    LOGS,
    MAX_FAMILY,
    MAX_TABLE,
    NODE,
    PUSH,
    SCORE,
    TAKEN,
    Records,
    Run,
    States,
)
from .priors import HIDDEN_ODDS, edge_odds, hidden_causes

MAX_CELLS = 2048
"""The most cells of the joint table, hidden causes included, times the actions that rows may come
from. Past this, noise and hidden causes are not summed over, and effects are simulated."""
_CASES = 256
_OVERRULED_ODDS = 3.0


@dataclass(frozen=True)
class Frame:
    """The variables of the worlds: those of the data, then a binary one for each hidden cause."""

    sizes: tuple[int, ...]
    hidden: Sequence[Ints]
    """The possible children of each hidden cause."""
    regimes: int
    """The most actions, observing included, that a trial's rows can come from."""
    small: bool

    @classmethod
    def of(cls, problem: Problem, knowledge: Knowledge) -> "Frame":
        """The frame for trials whose pairs may be confounded as in this one's ``knowledge``."""
        sizes, data = problem.observed.sizes, problem.observed
        regimes = 1 + (len(problem.actions) if problem.budget else len(data.actions))
        room = MAX_CELLS // (regimes * math.prod(sizes))
        hidden = hidden_causes(knowledge.confounded) if room > 1 else []
        if 2 ** len(hidden) > room:
            hidden = [np.flatnonzero(knowledge.confounded.any(axis=0))][: len(hidden)]
        return cls((*sizes, *[2] * len(hidden)), hidden, regimes, room > 0)

    @property
    def visible(self) -> int:
        """The number of recorded variables."""
        return len(self.sizes) - len(self.hidden)

    @property
    def cells(self) -> int:
        """The cells of the joint table if it is small, else zero."""
        return math.prod(self.sizes) if self.small else 0

    def rules(self, knowledge: Knowledge) -> tuple[Floats, Ints]:
        """The edges' log odds (trials, parent, child), and the least parents (trials, variables).

        Required edges that would overfill a family become merely likely.
        """
        visible, sizes = self.visible, np.array(self.sizes[: self.visible])
        cells = np.log(sizes) @ knowledge.required + np.log(sizes) + len(self.hidden) * np.log(2)
        members = knowledge.required.sum(axis=1) + 1 + len(self.hidden)
        overfull = (members > MAX_FAMILY) | (sizes != 2) & (cells > np.log(MAX_TABLE + 0.5))
        odds = np.full((len(cells), *[len(self.sizes)] * 2), -np.inf)
        odds[:, :visible, :visible] = np.where(
            knowledge.required & overfull[:, None], _OVERRULED_ODDS, edge_odds(knowledge)
        )
        for cause, children in enumerate(self.hidden, start=visible):
            odds[:, cause, children] = HIDDEN_ODDS
        return odds, np.pad(knowledge.min_parents, ((0, 0), (0, len(self.hidden))))

    def runs(self, problem: Problem, rows: int) -> tuple[Run, Run]:
        """The two chains, with room for that many rows. A large frame has the first one twice."""
        first = self._run(problem, rows, latent=bool(self.hidden))
        return first, self._run(problem, rows, latent=True) if self.small else first

    def space(self, problem: Problem) -> tuple[Floats, States, Floats]:
        """Room to count rows in, the cases that effects are taken over, and room to do that in."""
        cases = np.zeros((len(self.sizes), _CASES), np.uint8)
        if self.small:
            grid, target = self._grid(), problem.target
            cases = grid[:, grid[problem.observed.axis(target.variable)] == target.state].copy()
        scratch = np.zeros((2 * len(cases), cases.shape[1]))
        return np.zeros((self.regimes, self.cells + 1)), cases, scratch

    def _grid(self) -> States:
        cells = np.arange(self.cells)
        strides = self.cells // np.cumprod(self.sizes)
        return np.array(cells // strides[:, None] % np.array(self.sizes)[:, None], np.uint8)

    def _run(self, problem: Problem, rows: int, latent: bool) -> Run:
        variables = len(self.sizes)
        rows = self.regimes * self.cells or rows
        pushes, outcomes = self._pushes(problem)
        chain = np.zeros(1, CHAIN)[0]
        chain["variables"], chain["visible"], chain["cells"] = variables, self.visible, self.cells
        chain["target"] = problem.observed.axis(problem.target.variable)
        chain["goal"], chain["latent"] = problem.target.state, latent
        doubtful = (pushes["hold"] % 1 > 0) & ~pushes["vague"]
        chain["uncertain"] = pushes["reach"].any()
        chain["partial"] = chain["uncertain"] or (self.regimes > 1 and doubtful.any())
        nodes = np.zeros(variables + 3, NODE)
        nodes["members"][:variables, 0], nodes["sizes"][:variables, 0] = (
            range(variables),
            self.sizes,
        )
        states = np.zeros((variables, rows), np.uint8)
        # An odd length keeps the rows of the scratch space from sharing cache lines.
        length = max(rows, MAX_TABLE, variables + 1) + 72
        return Run(
            chain,
            nodes,
            np.zeros((variables, variables)),
            np.zeros((variables, variables), np.int64),
            pushes,
            outcomes,
            np.tile(self._grid(), self.regimes) if latent else states,
            np.zeros((variables + 1, rows)),
            np.zeros((min(variables, MAX_FAMILY), rows), np.uint8),
            np.zeros((2 * variables + 1, (rows + 8) * self.small)),
            np.zeros((LOGS + 1, length)),
            np.zeros((TAKEN + 1, length), np.int64),
            np.zeros(2 ** min(variables + 4, 17), SCORE),
        )

    def _pushes(self, problem: Problem) -> tuple[Records, Floats]:
        """What each action does to each variable, and the distributions that they aim at."""
        actions = known_actions(problem)
        pushes = np.zeros((len(actions) + 1, len(self.sizes)), PUSH)
        outcomes = list(np.eye(max(self.sizes)))
        for row, action in zip(pushes, actions, strict=False):
            works = 1 if is_gamble(action) else action.reliability
            if action.uncertain:
                row["reach"][: self.visible] = works * action.strength
            for setting in action.settings:
                push = row[problem.observed.axis(setting.variable)]
                push["hold"] = works * (1 if action.additive else action.strength)
                push["aim"], push["lift"] = setting.state, action.additive * action.strength
                push["hold"] *= action.strength > 0
                push["vague"] = is_gamble(action) or not action.forces
                if action.table is not None:
                    table = action.table.probabilities
                    mean = table.reshape(-1, table.shape[-1]).mean(axis=0)
                    push["aim"] = len(outcomes)
                    outcomes.append(np.pad(mean, (0, max(self.sizes) - len(mean))))
        return pushes, np.array(outcomes)


def known_actions(problem: Problem) -> tuple[Action, ...]:
    """The actions behind the rows, in the data's order, then those that are only on offer."""
    tried = problem.actions if problem.budget else problem.observed.actions
    listed = set(tried)
    return (*tried, *(action for action in problem.actions if action not in listed))


def is_gamble(action: Action) -> bool:
    """Whether several settings fail together, which no change to single mechanisms can express."""
    return len(action.settings) > 1 and action.reliability < 1
