"""From a problem to the chains that sample its worlds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from causaltourney import Action, Knowledge, Problem
from causaltourney.arrays import Floats, Ints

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
    codes: tuple[int, ...]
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
        codes = tuple(size + (axis in incomplete) for axis, size in enumerate(sizes))
        if not room or regimes * math.prod(codes) > MAX_RECORDED:
            codes = sizes
        return cls(sizes, codes, hidden, regimes, room > 0)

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
        return math.prod(self.codes) if self.small else 0

    @property
    def sums_missing(self) -> bool:
        """Whether rows with missing values are used."""
        return self.codes != self.sizes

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

    def runs(self, problem: Problem, rows: int) -> tuple[Run, Run]:
        """The two chains, with room for that many rows. A large layout has the first one twice."""
        first = self._run(problem, rows, latent=bool(self.hidden) or self.sums_missing)
        return first, self._run(problem, rows, latent=True) if self.small else first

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
        return Effects(cases, utilities, terms, variables, weights, scratch)

    def _grid(self) -> States:
        cells = np.arange(self.cells)
        strides = self.cells // np.cumprod(self.sizes)
        return np.array(cells // strides[:, None] % np.array(self.sizes)[:, None], np.uint8)

    def _run(self, problem: Problem, rows: int, latent: bool) -> Run:
        variables = len(self.sizes)
        rows, records = self.regimes * self.cells or rows, self.regimes * self.recorded
        changes, outcomes = self._changes(problem)
        chain = np.zeros(1, CHAIN)[0]
        chain["variables"], chain["visible"], chain["cells"] = variables, self.visible, self.cells
        chain["recorded"], chain["latent"] = self.recorded, latent
        doubtful = (changes["hold"] % 1 > 0) & ~changes["ignored"]
        chain["uncertain"] = changes["reach"].any()
        chain["partial"] = chain["uncertain"] or (self.regimes > 1 and doubtful.any())
        nodes = np.zeros(variables + 3, NODE)
        nodes["members"][:variables, 0] = range(variables)
        nodes["sizes"][:variables, 0], nodes["codes"][:variables] = self.sizes, self.codes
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
            np.zeros(2 ** min(variables + 4, 17), SCORE),
        )

    def _changes(self, problem: Problem) -> tuple[Structs, Floats]:
        """What each action does to each variable, and the distributions that they impose."""
        actions = known_actions(problem)
        changes = np.zeros((len(actions) + 1, len(self.sizes)), CHANGE)
        outcomes = list(np.eye(max(self.sizes)))
        for row, action in zip(changes, actions, strict=False):
            works = 1 if fails_jointly(action) else action.reliability
            if action.uncertain:
                row["reach"][: self.visible] = works * action.strength
            for setting in action.settings:
                change = row[problem.observed.axis(setting.variable)]
                change["hold"] = works * (1 if action.additive else action.strength)
                change["outcome"], change["increase"] = (
                    setting.state,
                    action.additive * action.strength,
                )
                change["hold"] *= action.strength > 0
                change["ignored"] = fails_jointly(action) or not action.forces
                if action.table is not None:
                    table = action.table.probabilities
                    mean = table.reshape(-1, table.shape[-1]).mean(axis=0)
                    change["outcome"] = len(outcomes)
                    outcomes.append(np.pad(mean, (0, max(self.sizes) - len(mean))))
        return changes, np.array(outcomes)


def known_actions(problem: Problem) -> tuple[Action, ...]:
    """The actions behind the rows, in the data's order, then those that are only on offer."""
    tried = problem.actions if problem.budget else problem.observed.actions
    listed = set(tried)
    return (*tried, *(action for action in problem.actions if action not in listed))


def fails_jointly(action: Action) -> bool:
    """Whether several settings fail together, which no change to single mechanisms can express."""
    return len(action.settings) > 1 and action.reliability < 1
