"""What a run consists of, as plain data that needs no plugin to be read."""

import json
import re
from dataclasses import dataclass, field, replace

import numpy as np

from causaltourney.contracts.parameters import Value, set_arguments
from causaltourney.contracts.scenario import Scenario
from causaltourney.contracts.strategy import Strategy
from causaltourney.problems.goal import PROBABILITY
from causaltourney.problems.knowledge import Knowledge
from causaltourney.shell import command_line
from causaltourney.tournament.blocks import Block
from causaltourney.worlds.structure import Structure

SETTING = "strategy."
"""In front of a strategy's parameter, this tells it from any other of that name."""


@dataclass(frozen=True)
class Edge:
    """An edge of a scenario's graph, which some worlds lack unless it is ``always`` there."""

    parent: str
    child: str
    always: bool


def structure_edges(structure: Structure) -> tuple[Edge, ...]:
    """The edges that any of a batch's worlds has."""
    names, always = structure.names, structure.edges.min(axis=0)
    pairs = np.argwhere(structure.edges.any(axis=0))
    return tuple(Edge(names[a], names[b], bool(always[a, b])) for a, b in pairs)


@dataclass(frozen=True)
class ScenarioNote:
    """A scenario, with the graph, target and actions of one of its cells.

    ``goal`` is in words, where it is more than to raise the chance of ``target``. ``outcomes`` are
    its variables. ``recording`` has a sentence for each way in which rows differ from the world.
    """

    name: str
    story: str
    citation: str
    origin: str
    arguments: tuple[str, ...]
    variables: tuple[str, ...]
    hidden: tuple[str, ...]
    edges: tuple[Edge, ...]
    target: str
    actions: tuple[str, ...]
    goal: str = ""
    unit: str = PROBABILITY
    outcomes: tuple[str, ...] = ()
    recording: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, scenario: Scenario, sample: Block) -> ScenarioNote:
        """Describe a scenario from a sample of its worlds.

        Where they offer no graph, the edges are those whose direction strategies are told.
        """
        world, goal, change = sample.world, sample.goal, sample.drawn.change
        recorded = [variable.name for variable in world.variables]
        names, edges = (*recorded, *(variable.name for variable in world.hidden)), []
        if structure := world.structure:
            names, edges = structure.names, [*structure_edges(structure)]
        elif isinstance(told := sample.drawn.knowledge, Knowledge):
            possible = told.possible.any(axis=0)
            pairs, always = np.argwhere(possible & ~possible.T), told.required.min(axis=0)
            edges = [Edge(names[a], names[b], bool(always[a, b])) for a, b in pairs]
        hidden = set(names) - set(recorded)
        return cls(
            scenario.name,
            scenario.story,
            scenario.citation,
            scenario.origin,
            scenario.arguments,
            names,
            tuple(name for name in names if name in hidden),
            tuple(edges),
            goal.label,
            tuple(action.label for action in sample.told),
            str(goal) if goal.simplest() is goal else "",
            goal.unit,
            goal.variables,
            (*sample.recording, *([str(change)] if change else [])),
            scenario.notes,
        )


@dataclass(frozen=True)
class CellNote:
    """A cell. Those with the same ``worlds`` key play on the same worlds."""

    scenario: str
    params: dict[str, Value]
    worlds: str
    block_size: int
    trials: int


@dataclass(frozen=True)
class StrategyNote:
    """An entrant. ``arguments`` are the command-line words that select it, if any do.

    ``name`` is its label without the settings, and ``params`` has all its parameters.
    """

    label: str
    description: str = ""
    citation: str = ""
    origin: str = ""
    arguments: tuple[str, ...] = ()
    name: str = ""
    params: dict[str, Value] = field(default_factory=dict, hash=False)

    @classmethod
    def of(cls, entrant: Strategy) -> StrategyNote:
        """Describe an entrant."""
        words = ["--strategy", entrant.source, *set_arguments(entrant.settings, f"{entrant.name}.")]
        arguments = tuple(words) if entrant.origin else ()
        about = entrant.description, entrant.citation, entrant.origin
        params = {key: one.default for key, one in entrant.parameters.items()}
        name = replace(entrant, settings={}, swept=()).label
        return cls(entrant.label, *about, arguments, name, params | dict(entrant.settings))

    def completed(self) -> StrategyNote:
        """With the name and the parameters that its label shows, if it was saved without them."""
        if self.name:
            return self
        if not (parts := re.fullmatch(r"(.+?)\[(\w+=.*)\]", self.label)):
            return replace(self, name=self.label)
        pairs = re.findall(r"(\w+)=(.*?)(?=,\w+=|$)", parts[2])
        return replace(self, name=parts[1], params={key: _value(text) for key, text in pairs})


def _value(text: str) -> Value:
    is_plain = re.fullmatch(r"true|false|-?(0|[1-9]\d*)(\.\d+)?(e[-+]\d+)?", text, re.ASCII)
    value: Value = json.loads(text) if is_plain else text
    return value


@dataclass(frozen=True)
class Description:
    """A run. ``command`` repeats it, unless it has parts that were given as Python objects."""

    seed: int
    scenarios: tuple[ScenarioNote, ...]
    cells: tuple[CellNote, ...]
    strategies: tuple[StrategyNote, ...]
    command: str | None

    def scenario(self, name: str) -> ScenarioNote:
        """The scenario with this name."""
        return next(note for note in self.scenarios if note.name == name)

    def variants(self) -> dict[str, dict[str, dict[str, Value]]]:
        """By a strategy's name, its entrants' labels with the parameters in which they differ."""
        named: dict[str, dict[str, dict[str, Value]]] = {}
        for note in self.strategies:
            named.setdefault(note.name or note.label, {})[note.label] = note.params
        for entrants in named.values():
            keys = sorted({key for params in entrants.values() for key in params})
            taken = {key: [one.get(key, "default") for one in entrants.values()] for key in keys}
            for at, label in enumerate(entrants):
                entrants[label] = {key: v[at] for key, v in taken.items() if len(set(v)) > 1}
        return named

    def replay_command(self, cell: CellNote, strategy: StrategyNote, trial: int) -> str | None:
        """The command that plays one trial again."""
        scenario = self.scenario(cell.scenario).arguments
        if not (scenario and strategy.arguments):
            return None
        settings = set_arguments(cell.params)
        place = ["--seed", str(self.seed), "--trial", str(trial)]
        words = ["causaltourney", "replay", *scenario, *strategy.arguments, *settings, *place]
        return command_line(words)
