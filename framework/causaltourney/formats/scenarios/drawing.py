"""A validated file as a scenario's function. It pickles, and needs no pydantic to run."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from causaltourney.contracts.parameters import Value
from causaltourney.contracts.scenario import Draw, Worlds
from causaltourney.errors import InputError, TooLarge, at
from causaltourney.formats.scenarios.decisions import Question
from causaltourney.formats.scenarios.document import ChangeEntry, Document
from causaltourney.formats.scenarios.equations import equation_world, states_equations
from causaltourney.formats.scenarios.formulas import Numbers
from causaltourney.formats.scenarios.unrolling import MAX_STEPS, Timeline
from causaltourney.model.network import Network, Node
from causaltourney.worlds.change import Change
from causaltourney.worlds.structural import StructuralWorld


@dataclass(frozen=True, eq=False)
class FileFunction:
    """The ``document`` of the file at ``path``, and the nodes of the network file that it names."""

    path: str
    document: Document
    base: Mapping[str, Node]

    def __call__(self, draw: Draw, /, **parameters: Value) -> Worlds:
        document = self.document
        with at(self.path):
            numbers = Numbers(draw, parameters, document.draws)
            timeline = Timeline(document.variables, self.base, self._steps(numbers))
            question = Question(self._world(timeline, numbers), timeline, numbers)
            goal = question.goal(document)
            actions = question.actions(document.actions, goal)
            goal = question.priced(goal, document, actions)
            knowledge, onsets = document.knowledge, question.onsets(document.onsets)
            return Worlds(
                question.world,
                goal.simplest(),
                actions,
                knowledge
                if isinstance(knowledge, str)
                else replace(question.knowledge(knowledge, goal), onsets=onsets),
                onsets,
                numbers.properties(document.properties or {}),
                recording=question.recording(document.recording),
                change=self._change(document.change, timeline, numbers)
                if document.change
                else None,
            )

    def _steps(self, numbers: Numbers) -> int:
        if self.document.steps is None:
            return 0
        steps = numbers.fixed("steps", self.document.steps)
        if steps > MAX_STEPS:
            raise TooLarge(f"steps: the limit is {MAX_STEPS:,}")
        if steps < 1 or steps % 1:
            raise InputError(f"steps: expected a whole number of 1 or more, not {steps:g}")
        return int(steps)

    def _world(self, timeline: Timeline, numbers: Numbers) -> Network | StructuralWorld:
        if states_equations(timeline):
            return equation_world(timeline, numbers, self.path)
        return timeline.network(numbers)

    def _change(self, entry: ChangeEntry, timeline: Timeline, numbers: Numbers) -> Change:
        before = self._world(timeline.before(entry.before), numbers)
        start = numbers.fixed("change.start", entry.start)
        end = None if entry.end is None else numbers.fixed("change.end", entry.end)
        with at("change"):
            return Change(before, start, end)
