"""From a problem to the chains that sample its worlds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from causaltourney import Action, Knowledge, Problem
from causaltourney.arrays import Floats, Ints
from causaltourney.model.actions import Changes

from ._state import (
    CHAIN,
    CHANGE,
    LOGS,
    MAX_FAMILY,
    MAX_TABLE,
    NODE,
    SCORE,
    TAKEN,
    Effects,
    Run,
    States,
    Structs,
)
from .priors import HIDDEN_ODDS, edge_odds, hidden_causes

MAX_CELLS = 2048
"""The most cells of the joint table, hidden causes included, times the actions that rows may come
from. Past this, noise and hidden causes are not summed over, and effects are simulated."""
MAX_RECORDED = 4 * MAX_CELLS
"""The same, where a value that may be missing counts as one more state. Past this, only complete
rows are used."""
_CASES = 256
_OVERRULED_ODDS = 3.0


@dataclass(frozen=True)
class Layout:
    """The variables of the worlds: those of the data, then a binary one for each hidden cause."""

    sizes: tuple[int, ...]
    recorded_sizes: tuple[int, ...]
    """The sizes, with one more for each variable whose missing values are summed over."""
    hidden: Sequence[Ints]
    """The possible children of each hidden cause."""
    regimes: int
    """The most actions, observing included, that a trial's rows can come from."""
    small: bool

    @classmethod
    def of(cls, problem: Problem, knowledge: Knowledge) -> "Layout":
        """The layout for trials whose pairs may be confounded as in this one's ``knowledge``."""
        sizes, data = problem.observed.sizes, problem.observed
        regimes = 1 + (len(problem.actions) if problem.budget else len(data.actions))
        room = MAX_CELLS // (regimes * math.prod(sizes))
        hidden = hidden_causes(knowledge.confounded) if room > 1 else []
        if hidden and 2 ** len(hidden) > room:
            hidden = [np.flatnonzero(knowledge.confounded.any(axis=0))]
        sizes = (*sizes, *[2] * len(hidden))
        incomplete = set(map(data.axis, data.incomplete))
        recorded_sizes = tuple(size + (axis in incomplete) for axis, size in enumerate(sizes))
        if not room or regimes * math.prod(recorded_sizes) > MAX_RECORDED:
            recorded_sizes = sizes
        return cls(sizes, recorded_sizes, hidden, regimes, room > 0)

    @property
    def visible(self) -> int:
        """The number of recorded variables."""
        return len(self.sizes) - len(self.hidden)

    @property
    def cells(self) -> int:
        """The cells of the joint table if it is small, else zero."""
        return math.prod(self.sizes) if self.small else 0

    @property
    def recorded(self) -> int:
        """The cells of the table of records if the joint table is small, else zero."""
        return math.prod(self.recorded_sizes) if self.small else 0

    @property
    def sums_missing(self) -> bool:
        """Whether rows with missing values are used."""
        return self.recorded_sizes != self.sizes

    def graph_prior(self, knowledge: Knowledge) -> tuple[Floats, Ints]:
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

    def runs(self, problem: Problem, told: Changes, rows: int) -> tuple[Run, Run]:
        """The two chains, with room for that many rows. A large layout has the first one twice.

        ``told`` is what the ``known_actions`` do.
        """
        first = self._run(problem, told, rows, latent=bool(self.hidden) or self.sums_missing)
        return first, self._run(problem, told, rows, latent=True) if self.small else first

    def effects(self, problem: Problem) -> Effects:
        """The goal's utility, and room to take its mean in."""
        utility, axis = problem.goal.utility, problem.observed.axis
        terms = np.cumsum([0, *(len(term.factors) for term in utility.terms)])
        factors = [factor for term in utility.terms for factor in term.factors]
        variables = np.array([axis(factor.variable) for factor in factors])
        weights = np.array([factor.vector(max(self.sizes)) for factor in factors])
        weights[terms[:-1]] *= [[term.weight] for term in utility.terms]
        cases, utilities = np.zeros((len(self.sizes), _CASES), np.uint8), np.zeros(0)
        if self.small:
            grid = self._grid()
            utilities = utility(lambda name: grid[axis(name)].astype(float)) - utility.constant
            cases, utilities = grid[:, utilities != 0].copy(), utilities[utilities != 0]
        scratch = np.zeros((2 * len(cases), cases.shape[1]))
        wanted = np.isin(np.arange(len(cases)), variables)
        edges = np.zeros((len(cases), len(cases)), bool)
        return Effects(cases, utilities, terms, variables, weights, wanted, edges, scratch)

    def _grid(self) -> States:
        cells = np.arange(self.cells)
        strides = self.cells // np.cumprod(self.sizes)
        return np.array(cells // strides[:, None] % np.array(self.sizes)[:, None], np.uint8)

    def _run(self, problem: Problem, told: Changes, rows: int, latent: bool) -> Run:
        variables = len(self.sizes)
        rows, records = self.regimes * self.cells or rows, self.regimes * self.recorded
        changes, outcomes = self._changes(known_actions(problem), told)
        chain = np.zeros(1, CHAIN)[0]
        chain["variables"], chain["visible"], chain["cells"] = variables, self.visible, self.cells
        chain["recorded"], chain["latent"] = self.recorded, latent
        doubtful = (changes["hold"] % 1 > 0) & ~changes["ignored"]
        chain["uncertain"] = changes["reach"].any()
        chain["partial"] = chain["uncertain"] or (self.regimes > 1 and doubtful.any())
        nodes = np.zeros(variables + 3, NODE)
        nodes["members"][:variables, 0] = range(variables)
        nodes["sizes"][:variables, 0] = self.sizes
        nodes["recorded"][:variables] = self.recorded_sizes
        nodes["in_goal"][list(map(problem.observed.axis, problem.goal.variables))] = True
        states = np.zeros((variables, rows), np.uint8)
        # An odd length keeps the rows of the scratch space from sharing cache lines.
        length = max(rows, records, MAX_TABLE, variables + 1, len(problem.goal.utility.terms)) + 72
        return Run(
            chain,
            nodes,
            np.zeros((variables, variables)),
            np.zeros((variables, variables), np.int64),
            changes,
            outcomes,
            np.tile(self._grid(), self.regimes) if latent else states,
            np.zeros((variables + 1, rows)),
            np.zeros((min(variables, MAX_FAMILY), rows), np.uint8),
            np.zeros((2 * variables + 1, records + 8)),
            np.zeros((LOGS + 1, length)),
            np.zeros((TAKEN + 1, length), np.int64),
            np.zeros(max(rows, _CASES), np.uint32),
            np.zeros(2 ** min(variables + 4, 17), SCORE),
        )

    def _changes(self, actions: Sequence[Action], told: Changes) -> tuple[Structs, Floats]:
        """``told`` as the compiled loops take it, and the distributions that actions impose."""
        changes = np.zeros((len(actions) + 1, len(self.sizes)), CHANGE)
        known, outcomes = changes[:-1, : self.visible], list(np.eye(max(self.sizes)))
        known["hold"], known["lift"] = told.holds, told.lifts
        known["outcome"] = np.maximum(told.states, 0)
        for index, action in enumerate(actions):
            if action.uncertain:
                known["reach"][index] = action.reliability * action.strength
            if action.fails_jointly or not action.forces:
                known["ignored"][index] = told.states[index] >= 0
            if action.table is not None:
                axis = told.states[index].argmax()
                known["outcome"][index, axis], row = len(outcomes), told.outcomes[index, axis]
                outcomes.append(np.pad(row, (0, max(self.sizes) - len(row))))
        return changes, np.array(outcomes)


def known_actions(problem: Problem) -> tuple[Action, ...]:
    """The actions behind the rows, in the data's order, then those that are only on offer."""
    tried = problem.actions if problem.budget else problem.observed.actions
    listed = set(tried)
    return (*tried, *(action for action in problem.actions if action not in listed))
