"""What is installed, as data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from causaltourney.contracts.catalog import from_file, installed, loaded, qualified_name
from causaltourney.contracts.parameters import Parameter, Value
from causaltourney.contracts.scenario import Scenario
from causaltourney.contracts.strategy import Strategy
from causaltourney.display import shown
from causaltourney.errors import InputError, unknown
from causaltourney.problems.goal import Goal
from causaltourney.tournament.blocks import preview
from causaltourney.tournament.cells import one_cell
from causaltourney.tournament.description import ScenarioNote
from causaltourney.tournament.lookup import find_scenarios


@dataclass(frozen=True)
class Listing:
    """A strategy, scenario or format. ``install`` is the command for what it still lacks."""

    kind: str
    name: str
    origin: str
    summary: str = ""
    tags: tuple[str, ...] = ()
    install: str | None = None


@shown("entry.name")
@dataclass(frozen=True)
class Profile:
    """All about a strategy or a scenario. ``grid`` has the values in place of defaults."""

    entry: Listing
    description: str
    citation: str
    parameters: Mapping[str, Parameter]
    grid: Mapping[str, Sequence[Value]] = field(default_factory=dict)
    graph: ScenarioNote | None = None


@shown()
class Listings(list[Listing]):
    """A list that shows as tables."""


@shown()
class Profiles(list[Profile]):
    """A list that shows as each entry's report."""


def available() -> Listings:
    """Every installed scenario, strategy and format."""
    catalog, entries = installed(), []
    for entry in catalog.scenarios.entries:
        try:
            scenario = loaded(entry)
            story, tags = scenario.story, scenario.tags
        except InputError as error:
            story, tags = f"Cannot be loaded: {error}", ()
        entries.append(Listing("scenario", entry.name, entry.origin, _summary(story), tags))
    entries += map(_listing, catalog.strategies.entries)
    entries += [Listing("format", entry.name, entry.origin) for entry in catalog.formats.entries]
    return Listings(sorted(entries, key=lambda entry: (entry.kind, entry.name)))


def profiles(
    name: str | Scenario | Strategy,
    settings: Mapping[str, object] | None = None,
    target: str | Goal | None = None,
) -> Profiles:
    """The strategies and scenarios that have this name, or that are in this file."""
    if isinstance(name, Scenario):
        return Profiles([_profile(name, settings or {})])
    if isinstance(name, Strategy):
        return Profiles([_strategy_profile(name)])
    file = Path(name).suffix.lower()
    catalog = from_file(name) if file == ".py" else installed()
    strategies, scenarios = (
        [entry for entry in entries if file == ".py" or name in (entry.name, qualified_name(entry))]
        for entries in (catalog.strategies.entries, catalog.scenarios.entries)
    )
    sources = [qualified_name(entry) for entry in scenarios]
    if not strategies and not sources:
        if not file:
            known = [*catalog.strategies.entries, *catalog.scenarios.entries]
            raise unknown("strategy or scenario", name, sorted(entry.name for entry in known))
        sources = [name]
    found = [_strategy_profile(entry) for entry in strategies if isinstance(entry, Strategy)]
    built = (scenario for source in sources for scenario in find_scenarios(source, target))
    return Profiles(found + [_profile(scenario, settings or {}) for scenario in built])


def _strategy_profile(entry: Strategy) -> Profile:
    grid = {name: [value] for name, value in entry.settings.items()}
    return Profile(_listing(entry), entry.description, entry.citation, entry.parameters, grid)


def _profile(scenario: Scenario, settings: Mapping[str, object]) -> Profile:
    entry = Listing(
        "scenario", scenario.name, scenario.origin, _summary(scenario.story), scenario.tags
    )
    graph = ScenarioNote.of(scenario, preview(one_cell(scenario, settings, seed=0)))
    parameters = scenario.all_parameters
    return Profile(entry, scenario.story, scenario.citation, parameters, scenario.grid, graph)


def _listing(entry: Strategy) -> Listing:
    summary, tags = _summary(entry.description), tuple(sorted(map(str, entry.tags)))
    return Listing("strategy", entry.name, entry.origin, summary, tags, entry.missing)


def _summary(description: str) -> str:
    return " ".join(description.partition("\n\n")[0].split())
