"""Finding plugins, through entry points and in files."""

import contextlib
import importlib
import pkgutil
import sys
import traceback
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import Any

import pluggy

from causaltourney.contracts import hooks
from causaltourney.contracts.parameters import name_of
from causaltourney.contracts.portable import import_file
from causaltourney.contracts.printing import printing_to_stderr
from causaltourney.contracts.report import Format, Report
from causaltourney.contracts.scenario import Scenario
from causaltourney.contracts.strategy import Strategy
from causaltourney.errors import InputError, at, unknown


@dataclass
class Registry[Entry: Strategy | Scenario | hooks.Deferred | Format | hooks.Subcommand]:
    """The entries of one kind. Where names clash, ``ORIGIN:NAME`` picks one."""

    kind: str
    types: tuple[type, ...]
    hook: str
    entries: list[Entry] = field(default_factory=list)

    def get(self, name: str) -> Entry:
        """The one entry with this name or, failing that, whose function has it."""
        found = [entry for entry in self.entries if name in (entry.name, qualified_name(entry))]
        found = found or [entry for entry in self.entries if _has_function(entry, name)]
        if not found:
            raise unknown(self.kind, name, sorted(entry.name for entry in self.entries))
        if len(found) > 1:
            raise InputError(self._clash(found))
        return found[0]

    def clashes(self) -> list[str]:
        """A message for each name that several entries have."""
        named: dict[str, list[Entry]] = {}
        for entry in self.entries:
            named.setdefault(entry.name, []).append(entry)
        return [self._clash(entries) for entries in named.values() if len(entries) > 1]

    def _clash(self, entries: list[Entry]) -> str:
        origins = " and ".join(entry.origin for entry in entries)
        choices = " or ".join(map(qualified_name, entries))
        return f"{self.kind} {entries[0].name!r} comes from {origins}; name it as {choices}"


class Catalog:
    """Everything that some plugins offer. ``faults`` describes those that failed to load.

    ``versions`` has the version of each distribution that they came from.
    """

    def __init__(self) -> None:
        self.strategies = Registry[Strategy]("strategy", (Strategy,), "causaltourney_strategies")
        self.scenarios = Registry[Scenario | hooks.Deferred](
            "scenario", (Scenario, hooks.Deferred), "causaltourney_scenarios"
        )
        self.formats = Registry[Format]("format", (Format,), "causaltourney_formats")
        self.commands = Registry[hooks.Subcommand](
            "command", (hooks.Subcommand,), "causaltourney_commands"
        )
        self.faults: list[str] = []
        self.versions: dict[str, str] = {}
        self._registries: list[Registry[Any]] = [self.strategies, self.scenarios]
        self._registries += [self.formats, self.commands]
        self._seen: dict[int, object] = {}

    @property
    def warnings(self) -> list[str]:
        """The faults, and all name clashes."""
        return self.faults + [
            clash for registry in self._registries for clash in registry.clashes()
        ]

    def add(self, plugin: Any, origin: str) -> None:
        """Take in a plugin: what it defines with the decorators, and what its hooks return."""
        manager = pluggy.PluginManager(hooks.GROUP)
        manager.add_hookspecs(hooks)
        manager.register(plugin, getattr(plugin, "__name__", origin))
        manager.check_pending()
        members = _defined_in(plugin) if isinstance(plugin, ModuleType) else [plugin]
        for registry in self._registries:
            offered = [member for member in members if isinstance(member, registry.types)]
            offered += [entry for some in getattr(manager.hook, registry.hook)() for entry in some]
            for entry in offered:
                if not isinstance(entry, registry.types):
                    raise TypeError(
                        f"{registry.hook} returned {entry!r:.40}, not a {registry.kind}"
                    )
                if id(entry) not in self._seen:
                    self._seen[id(entry)] = entry
                    registry.entries.append(replace(entry, origin=origin))  # type: ignore[type-var]

    @contextlib.contextmanager
    def loading(self, what: str) -> Iterator[None]:
        """Record, instead of raising, whatever goes wrong while a plugin's code runs."""
        try:
            with printing_to_stderr():
                yield
        except (Exception, SystemExit) as error:
            self.faults.append(f"{what} failed to load: {describe(error)}")


@cache
def installed() -> Catalog:
    """What the entry points offer. One that names a package offers each of its public modules."""
    catalog = Catalog()
    for point in sorted(entry_points(group=hooks.GROUP), key=lambda point: point.value):
        origin = point.dist.name if point.dist else point.name
        catalog.versions[origin] = point.dist.version if point.dist else ""
        with catalog.loading(f"plugin {point.value} of {origin}"):
            plugin = point.load()
            for module in pkgutil.iter_modules(getattr(plugin, "__path__", [])):
                if not module.name.startswith("_"):
                    name = f"{plugin.__name__}.{module.name}"
                    with catalog.loading(f"plugin {name} of {origin}"):
                        catalog.add(importlib.import_module(name), origin)
            catalog.add(plugin, origin)
    return catalog


def render(report: Report, format: str = "table") -> str:
    """A report as text, in a built-in format or a plugin's."""
    return installed().formats.get(format).render(report)


def from_file(path: str) -> Catalog:
    """What a Python file offers."""
    if not Path(path).is_file():
        raise InputError(f"{path}: no such file")
    catalog = Catalog()
    with catalog.loading(path):
        catalog.add(import_file(path), path)
    for warning in catalog.warnings:
        raise InputError(warning)
    return catalog


def qualified_name(entry: Any) -> str:
    """``ORIGIN:NAME``."""
    return f"{entry.origin}:{entry.name}"


def describe(error: BaseException) -> str:
    """An exception in one line, with the place in the plugin's own code where it arose."""
    text = " ".join(f"{type(error).__name__}: {error}".split())[:300].removesuffix(":")
    libraries = ("causaltourney", "numpy", "scipy", "numba", "pandas", "pluggy", "importlib")
    places = [
        f" ({Path(frame.f_code.co_filename).name}, line {line})"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__", "").partition(".")[0] not in (*libraries, "contextlib")
    ]
    return text + (places[-1] if places else "")


@contextlib.contextmanager
def scenario_code(name: str) -> Iterator[None]:
    """Run a scenario's own code. Whatever stops it, even ``sys.exit``, is bad input by its name."""
    try:
        with at(f"scenario {name}"), printing_to_stderr():
            yield
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(f"scenario {name}: {describe(error)}") from error


def loaded(entry: Scenario | hooks.Deferred) -> Scenario:
    """The scenario that an entry stands for."""
    if isinstance(entry, Scenario):
        return entry
    with scenario_code(entry.name):
        return entry.load()


def _has_function(entry: Any, name: str) -> bool:
    function = getattr(entry, "function", None)
    return function is not None and name_of(function) == name.strip("_").replace("_", "-")


def _defined_in(module: ModuleType) -> list[object]:
    """A module's members, less the strategies and scenarios that it takes from other packages."""

    def borrowed(member: Strategy | Scenario) -> bool:
        home = sys.modules.get(getattr(member.function, "__module__", ""), module)
        foreign = home.__name__.partition(".")[0] != module.__name__.partition(".")[0]
        return bool(member.origin) or (foreign and any(member is x for x in vars(home).values()))

    return [
        member
        for name, member in vars(module).items()
        if not name.startswith("_")
        and not (isinstance(member, Strategy | Scenario) and borrowed(member))
    ]
