"""What a run consists of, as plain data that needs no plugin to be read."""

from dataclasses import dataclass

import numpy as np

from causaltourney.contracts.parameters import Value, set_arguments
from causaltourney.contracts.scenario import Scenario
from causaltourney.contracts.strategy import Strategy
from causaltourney.shell import command_line
from causaltourney.tournament.blocks import Deal
from causaltourney.tournament.score_sheets import ScoreSheet


@dataclass(frozen=True)
class Edge:
    """An edge of a scenario's graph, which some worlds lack unless it is ``always`` there."""

    parent: str
    child: str
    always: bool


@dataclass(frozen=True)
class ScenarioNote:
    """A scenario, with the graph, target and actions of one of its cells."""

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

    @classmethod
    def of(cls, scenario: Scenario, sample: Deal) -> "ScenarioNote":
        """Describe a scenario from a sample of its worlds."""
        networks = [network for network, _ in sample.ensemble.groups]
        seen: dict[tuple[str, str], list[bool]] = {}
        for network in networks:
            names = list(network.nodes)
            for parent, child in np.argwhere(network.edges.any(axis=0)):
                always = bool(network.edges[:, parent, child].all())
                seen.setdefault((names[parent], names[child]), []).append(always)
        nodes = {name: node for network in networks for name, node in network.nodes.items()}
        return cls(
            scenario.name,
            scenario.story,
            scenario.citation,
            scenario.origin,
            scenario.arguments,
            tuple(nodes),
            tuple(name for name, node in nodes.items() if node.hidden),
            tuple(Edge(*pair, sum(always) == len(networks)) for pair, always in seen.items()),
            networks[0].label(sample.worlds.target),
            tuple(action.label for action in sample.told),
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
    """An entrant. ``arguments`` are the command-line words that select it, if any do."""

    label: str
    description: str = ""
    citation: str = ""
    origin: str = ""
    arguments: tuple[str, ...] = ()

    @classmethod
    def of(cls, entrant: Strategy) -> "StrategyNote":
        """Describe an entrant."""
        qualify = entrant.qualified or entrant.origin.lower().endswith(".py")
        words = ["--strategy", f"{entrant.origin}:{entrant.name}" if qualify else entrant.name]
        words = ["--strategy", entrant.origin] if isinstance(entrant, ScoreSheet) else words
        words += set_arguments(entrant.settings, f"{entrant.name}.")
        arguments = tuple(words) if entrant.origin else ()
        return cls(entrant.label, entrant.description, entrant.citation, entrant.origin, arguments)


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

    def replay_command(self, cell: CellNote, strategy: StrategyNote, trial: int) -> str | None:
        """The command that plays one trial again."""
        scenario = self.scenario(cell.scenario).arguments
        if not (scenario and strategy.arguments):
            return None
        settings = set_arguments(cell.params)
        place = ["--seed", str(self.seed), "--trial", str(trial)]
        words = ["causaltourney", "replay", *scenario, *strategy.arguments, *settings, *place]
        return command_line(words)
