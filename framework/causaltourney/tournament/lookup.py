"""From the names, files and objects that users give to scenarios and strategies."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from causaltourney.contracts.catalog import from_file, installed, loaded, qualified_name
from causaltourney.contracts.scenario import Scenario, Worlds
from causaltourney.contracts.strategy import Strategy, Tag, strategy
from causaltourney.errors import InputError, at, unknown
from causaltourney.formats.network_scenario import network_scenario
from causaltourney.formats.networks import is_network_file, read_model
from causaltourney.model.network import Network
from causaltourney.problems.goal import Goal
from causaltourney.tournament.blocks import locate
from causaltourney.tournament.cells import Cell, one_cell
from causaltourney.tournament.score_sheets import SHEETS, read_score_sheet
from causaltourney.worlds.models import Model
from causaltourney.worlds.structural import StructuralWorld

ALL = "all"
ScenarioSource = str | os.PathLike[str] | Scenario
StrategySource = str | os.PathLike[str] | Strategy | Any


def listed(sources: Any) -> list[Any]:
    """One source or several, as a list."""
    several = isinstance(sources, Iterable) and not isinstance(sources, str)
    return list(sources) if several else [sources]


def find_scenarios(
    sources: ScenarioSource | Iterable[ScenarioSource],
    target: str | Goal | None = None,
    levers: Sequence[str] = (),
) -> list[Scenario]:
    """The scenarios that names, tags, ``all``, files and objects stand for."""
    sources = list(dict.fromkeys(listed(sources)))
    if (target or levers) and not any(map(is_network, sources)):
        raise InputError("a goal and --lever apply to network files; a scenario has its own")
    found: dict[str, Scenario] = {}
    for source in sources:
        for scenario in _scenarios(source, target, listed(levers)):
            other = found.setdefault(scenario.name, scenario)
            if other is not scenario and (other.origin != scenario.origin or not other.origin):
                origins = f"{other.origin or 'Python'} and {scenario.origin or 'Python'}"
                raise InputError(f"two scenarios are named {scenario.name!r}, from {origins}")
    if not found:
        raise InputError("name at least one scenario")
    return list(found.values())


def is_suite(source: ScenarioSource) -> bool:
    """Whether a source can only be ``all`` or a tag: it is no file, and no scenario's name."""
    if not isinstance(source, str) or Path(source).suffix or ":" in source or is_network(source):
        return False
    return source == ALL or all(entry.name != source for entry in installed().scenarios.entries)


def find_cell(
    source: ScenarioSource,
    settings: Mapping[str, object] | None = None,
    seed: int = 0,
    target: str | Goal | None = None,
    levers: Sequence[str] = (),
) -> Cell:
    """One cell of one scenario. A parameter that is not set takes its grid's last value."""
    scenario, *others = find_scenarios(source, target, levers)
    if others:
        raise InputError(f"{source} holds several scenarios; name one, as FILE:NAME if in a file")
    return one_cell(scenario, settings or {}, seed)


def find_world(
    source: ScenarioSource,
    settings: Mapping[str, object] | None = None,
    seed: int = 0,
    trial: int = 0,
    *,
    equations: bool = False,
) -> Worlds:
    """The network of one trial of a scenario, with its goal and its actions.

    With ``equations``, a world of equations will do too.
    """
    block, position = locate(cell := find_cell(source, settings, seed), trial)
    if equations and isinstance(block.world, StructuralWorld):
        return Worlds(block.world.alone(position), block.goal, block.actions)
    with at(f"scenario {cell.scenario.name}"):
        return block.alone(cell, position)


def find_network(
    source: ScenarioSource | Network,
    settings: Mapping[str, object] | None = None,
    seed: int = 0,
    trial: int = 0,
) -> Network:
    """The discrete network in a file, or the world of one trial of a scenario."""
    if not isinstance(model := find_model(source, settings, seed, trial), Network):
        name = source.name if isinstance(source, Scenario) else source
        raise InputError(f"{name}: this needs a discrete network, not equations")
    return model


def find_model(
    source: ScenarioSource | Model,
    settings: Mapping[str, object] | None = None,
    seed: int = 0,
    trial: int = 0,
) -> Model:
    """Like ``find_network``, but a world of equations will do too."""
    if isinstance(source, Model):
        return source
    if isinstance(source, Scenario) or not is_network(source):
        return cast(Model, find_world(source, settings, seed, trial, equations=True).network)
    if settings:
        raise InputError(f"{source} is a network, and has no parameters to set")
    return read_model(Path(source))


def find_strategies(
    sources: StrategySource | Iterable[StrategySource] = (), cells: Iterable[set[Tag]] = ()
) -> list[Strategy]:
    """The roster. The default strategies play if the sources are none, or only whole files.

    ``cells`` has the needs that each cell meets, such as a budget. A strategy with a need is among
    the defaults only if some cell meets it. If all cells ask which graph is true, no others are.
    """
    sources = listed(sources)
    roster = [found for source in sources for found in named_strategies(source)]
    if all(_is_path(source) and _suffix(source) in (".py", *SHEETS) for source in sources):
        met = list(cells) or [set()]
        left_out = set(Tag).difference({Tag.ESTIMATES}, *met)
        wanted = {Tag.NEEDS_HYPOTHESES}.intersection(*met)
        roster += [s for s in named_strategies(ALL) if wanted <= s.tags and not s.tags & left_out]
    distinct = {(s.origin, s.label, id(s.function)): s for s in roster}.values()
    places = {(s.origin, s.name) for s in distinct}
    names = Counter(name for _, name in places)
    return [replace(s, qualified=bool(s.origin) and names[s.name] > 1) for s in distinct]


def named_strategies(source: StrategySource) -> list[Strategy]:
    """The strategies that one name, ``all``, file, ``FILE:NAME``, function or object stands for."""
    if isinstance(source, Strategy):
        found = [source]
    elif callable(source):
        found = [strategy(source)]
    elif source == ALL:
        return [entry for entry in installed().strategies.entries if not entry.missing]
    elif _suffix(source) in SHEETS:
        found = [read_score_sheet(os.fspath(source))]
    else:
        found = _entries("strategies", os.fspath(source))
    for entry in found:
        if entry.missing:
            raise InputError(f"strategy {entry.name} needs more packages: {entry.missing}")
    return found


def find_strategy(source: StrategySource) -> Strategy:
    """Exactly one strategy."""
    first, *others = named_strategies(source)
    if others:
        raise InputError(f"{source} holds several strategies; name one, as {qualified_name(first)}")
    return first


def _scenarios(
    source: ScenarioSource, target: str | Goal | None, levers: Sequence[str]
) -> list[Scenario]:
    if isinstance(source, Scenario):
        return [source]
    text = os.fspath(source)
    if _suffix(text.removesuffix(".gz")) in (".csv", ".tsv") and is_table(text):
        raise InputError(f"{text}: a table is a scenario only with --randomized COL and a goal")
    if is_network(text):
        return [network_scenario(text, target, levers)]
    if _suffix(text) == ".toml":
        from causaltourney.formats.scenarios import read_scenario

        return [replace(read_scenario(text), origin=text, arguments=("--scenario", text))]
    entries = _suite(text) if is_suite(text) else _entries("scenarios", text)
    names = Counter(entry.name for entry in installed().scenarios.entries)
    scenarios = []
    for entry in entries:
        plain = names[entry.name] == 1 and _suffix(entry.origin) != ".py"
        words = ("--scenario", entry.name if plain else qualified_name(entry))
        built = loaded(entry)
        scenarios.append(replace(built, name=entry.name, origin=entry.origin, arguments=words))
    return scenarios


def _suite(tag: str) -> list[Any]:
    entries = installed().scenarios.entries
    if tag == ALL:
        return entries
    built = [replace(loaded(entry), name=entry.name, origin=entry.origin) for entry in entries]
    if members := [scenario for scenario in built if tag in scenario.tags]:
        return members
    names = {name for scenario in built for name in (scenario.name, *scenario.tags)}
    raise unknown("scenario", tag, sorted(names))


def _entries(registry: str, text: str) -> list[Any]:
    file, _, name = text.rpartition(":")
    if _suffix(file) == ".py":
        return [getattr(from_file(file), registry).get(name)]
    if _suffix(text) != ".py":
        if Path(text).suffix and os.path.isfile(text):
            kinds = {
                "scenarios": "end in .py or .toml, or hold a network in BIF, XMLBIF, NET or XDSL; "
                "a table needs --randomized COL",
                "strategies": f"end in {', '.join(['.py', *SHEETS])}",
            }
            raise InputError(f"{text}: {registry} come from files that {kinds[registry]}")
        return [getattr(installed(), registry).get(text)]
    found = getattr(from_file(text), registry)
    if not found.entries:
        raise InputError(f"{text} defines no {found.kind}; mark a function with @{found.kind}")
    return list(found.entries)


def _is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def is_table(source: str) -> bool:
    """Whether a source can only be a table: it is a file, and holds no scenario or network."""
    if _suffix(source) in (".py", ".toml") or _suffix(source.rpartition(":")[0]) == ".py":
        return False
    unpacked = source.removesuffix(".gz")
    return (bool(_suffix(source)) or os.path.isfile(source)) and not is_network(unpacked)


def is_network(source: Any) -> bool:
    """Whether a source is a network file."""
    return _is_path(source) and _suffix(source) not in (".py", ".toml") and is_network_file(source)


def _suffix(source: Any) -> str:
    return Path(source).suffix.lower()
