"""A validated file as a scenario's function. It pickles, and needs no pydantic to run."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from causaltourney.contracts.parameters import Value
from causaltourney.contracts.scenario import Draw, Worlds
from causaltourney.errors import InputError, TooLarge, at
from causaltourney.formats.scenarios.decisions import Stage
from causaltourney.formats.scenarios.document import Document
from causaltourney.formats.scenarios.formulas import Numbers
from causaltourney.formats.scenarios.unrolling import MAX_STEPS, Timeline
from causaltourney.model.network import Node


@dataclass(frozen=True, eq=False)
class Blueprint:
    """The ``document`` of the file at ``path``, and the nodes of the network file that it names."""

    path: str
    document: Document
    base: Mapping[str, Node]

    def __call__(self, draw: Draw, /, **parameters: Value) -> Worlds:
        document = self.document
        with at(self.path):
            numbers = Numbers(draw, parameters, document.draws)
            timeline = Timeline(document.variables, self.base, self._steps(numbers))
            stage = Stage(timeline.network(numbers), timeline, numbers)
            target = stage.target(document.target)
            actions = stage.actions(document.actions, target)
            onsets = stage.onsets(document.onsets)
            if isinstance(document.knowledge, str):
                return Worlds(stage.network, target, actions, document.knowledge, onsets)
            knowledge = replace(stage.knowledge(document.knowledge, target), onsets=onsets)
            return Worlds(stage.network, target, actions, knowledge, onsets)

    def _steps(self, numbers: Numbers) -> int:
        if self.document.steps is None:
            return 0
        steps = numbers.fixed("steps", self.document.steps)
        if steps > MAX_STEPS:
            raise TooLarge(f"steps: the limit is {MAX_STEPS:,}")
        if steps < 1 or steps % 1:
            raise InputError(f"steps: expected a whole number of 1 or more, not {steps:g}")
        return int(steps)
