"""Small problems to examine a strategy on, and ways to disguise them."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from causaltourney.arrays import Columns, Floats, Ints
from causaltourney.contracts.scenario import Draw, Worlds, scenario
from causaltourney.contracts.strategy import Tag
from causaltourney.model.actions import Action
from causaltourney.model.mechanisms import Table
from causaltourney.model.network import Network, Node
from causaltourney.model.variables import Setting, Variable
from causaltourney.problems.data import Data
from causaltourney.problems.goal import Goal
from causaltourney.problems.hypotheses import Hypotheses
from causaltourney.problems.inquiries import Question, Questions, WhichGraph
from causaltourney.problems.knowledge import Knowledge
from causaltourney.problems.problem import Laboratory, Problem
from causaltourney.tournament.blocks import Batch, Block
from causaltourney.tournament.cells import one_cell

TRIALS = 12
_BUDGET = 48
_PARENTS = {"H": (), "C1": ("H",), "C2": ("H",), "C3": ("H",), "E": ("C1", "C2", "C3"), "F": ("E",)}
_ALIASES = {"H": "rain", "C1": "wind", "C2": "salt", "C3": "tide", "E": "moss", "F": "ash"}
_NEW_COLUMNS = np.array([3, 5, 4, 1, 0, 2])


@scenario(name="probe")
def _probe(
    draw: Draw, states: int = 2, constant: Literal["none", "some", "all"] = "none"
) -> Worlds:
    nodes = []
    for name, parents in _PARENTS.items():
        table = draw.rng.dirichlet(np.ones(states), (draw.size, *[states] * len(parents)))
        if constant == "all" or (constant == "some" and name in ("C1", "C2")):
            table[...] = np.arange(states) == (name == "C2")
        nodes.append(Node(name, Table(table), parents, tuple(map(str, range(states)))))
    network, levers = Network(nodes), _PARENTS["E"]
    knowledge = Knowledge.from_edges(
        list(_PARENTS),
        "E",
        required=[*(("H", lever) for lever in levers), ("E", "F")],
        possible=[(lever, "E") for lever in levers],
    )
    actions = [Action.do(network[name].variable, states - 1) for name in (*levers, "F")]
    onsets = np.arange(len(nodes)) + 2 * draw.rng.random((draw.size, len(nodes)))
    return Worlds(network, Setting("E"), actions, knowledge, onsets)


@dataclass(frozen=True, eq=False)
class Probe:
    """The arrays behind a batch of problems. ``trials`` are the batch's trials that it holds."""

    batch: Batch
    trials: Ints
    needs: frozenset[Tag]
    disguise: Literal["none", "names", "columns", "actions"] = "none"

    @classmethod
    def of(cls, needs: frozenset[Tag], **settings: object) -> Probe:
        """The first half of a batch that meets some ``needs``, and has spare trials to swap in."""
        budget = _BUDGET * (Tag.NEEDS_BUDGET in needs)
        cell = one_cell(_probe, {"samples": 60, "budget": budget, **settings}, seed=0)
        batch = Batch(cell, Block(cell, 0, 2 * TRIALS), slice(0, 2 * TRIALS))
        return cls(batch, np.arange(TRIALS), needs)

    def among_others(self) -> Probe:
        """The first half of these trials, in a batch with different company."""
        return replace(self, trials=np.where(self.trials < TRIALS // 2, 0, TRIALS) + self.trials)

    def problem(self, seed: int = 0) -> Problem:
        """A fresh batched problem, with the strategy's own seeds drawn from ``seed``."""
        plain, columns, actions = self.batch.problem(str(seed)), self._columns, self._actions
        rename = _ALIASES.__getitem__ if self.disguise == "names" else str
        known = plain.data.variables
        variables = [Variable(rename(known[at].name), known[at].states) for at in columns]
        named = {variable.name: variable for variable in variables}
        told = self._told(plain.knowledge).take(self.trials)
        told = told.in_order([known[at].name for at in columns])
        plain_actions = (plain.actions[at] for at in actions)
        offered = [Action.do(named[rename(one.variable)], one.state) for one in plain_actions]
        return Problem(
            Data.from_rows(variables, plain.data.rows[self.trials][..., columns]),
            self._goal(replace(plain.target, variable=rename(plain.target.variable)), offered),
            offered,
            replace(told, names=tuple(named)),
            seeds=plain.seeds[self.trials],
            budget=plain.budget,
            laboratory=self._laboratory(),
        )

    def restored(self, scores: Floats) -> Floats:
        """Scores in the undisguised order of the actions."""
        return scores[:, np.argsort(self._actions)]

    @property
    def _columns(self) -> Ints:
        return _NEW_COLUMNS if self.disguise == "columns" else np.arange(len(_PARENTS))

    @property
    def _actions(self) -> Ints:
        return np.arange(len(self.batch.block.told))[:: -1 if self.disguise == "actions" else 1]

    def _told(self, knowledge: Knowledge) -> Knowledge:
        """With two networks for each trial, if they are needed."""
        if Tag.NEEDS_HYPOTHESES not in self.needs:
            return knowledge
        shape = (2 * TRIALS, 2, len(_PARENTS), len(_PARENTS))
        strengths = np.triu(np.where(np.random.default_rng(0).random(shape) < 0.3, 0.8, 0.0), 1)
        return replace(knowledge, hypotheses=Hypotheses(strengths, np.full(shape[:-1], 0.1)))

    def _goal(self, target: Setting, actions: list[Action]) -> Goal | Setting:
        if Tag.NEEDS_QUESTIONS in self.needs:
            return Questions([Question(target, action.settings) for action in actions])
        return WhichGraph() if Tag.NEEDS_HYPOTHESES in self.needs else target

    def _laboratory(self) -> Laboratory:
        def record(trials: Ints, actions: Ints, first: Ints, rows: int) -> Columns:
            plain = self.batch.laboratory(0)(
                self.trials[trials], self._actions[actions], first, rows
            )
            return plain[:, self._columns]

        return record
