"""Reports on what is installed: ``list`` and ``show``."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

from causaltourney.contracts.parameters import Parameter, show
from causaltourney.contracts.report import Command, Report, Section, TextTable
from causaltourney.reports.figures.graphs import graph_chart
from causaltourney.tournament.cells import Cell
from causaltourney.tournament.description import ScenarioNote
from causaltourney.tournament.listing import Listing, Profile, profiles

_MOST_NAMES = 12


def listing_report(listing: list[Listing]) -> Report:
    """A table for each kind of entry."""
    sections: list[Section] = []
    data: dict[str, Any] = {}
    for kind, plural in (
        ("scenario", "scenarios"),
        ("strategy", "strategies"),
        ("format", "formats"),
    ):
        entries = [entry for entry in listing if entry.kind == kind]
        rows = [(entry.name, entry.origin, _remark(entry)) for entry in entries]
        sections.append(
            TextTable(plural.capitalize(), ("Name", "From", "About"), rows, left=(0, 1, 2))
        )
        data[plural] = [asdict(entry) for entry in entries]
    records = [asdict(entry) | {"tags": ", ".join(entry.tags)} for entry in listing]
    return Report("Installed plugins", sections, data, records)


def profiles_report(profiles: list[Profile]) -> Report:
    """Each profile's description and parameters, and a scenario's graph."""
    sections: list[Section] = []
    for profile in profiles:
        entry = profile.entry
        sections.append(f"{entry.name}: a {entry.kind} from {entry.origin or 'Python'}\n")
        sections += [f"{' '.join(part.split())}\n" for part in profile.description.split("\n\n")]
        sections += [f"Source: {profile.citation}"] * bool(profile.citation)
        sections += [f"Tags: {', '.join(entry.tags)}"] * bool(entry.tags)
        sections += [Command("To install what it needs:", entry.install)] if entry.install else []
        sections += _graph_sections(profile.graph) if profile.graph else []
        if profile.parameters:
            rows = [tuple(row.values()) for row in _parameters(profile.parameters, profile.grid)]
            sections.append(
                TextTable("Parameters", ("Name", "Default", "Meaning"), rows, (0, 1, 2))
            )
    data: list[dict[str, Any]] = [
        asdict(profile.entry)
        | {"description": profile.description, "citation": profile.citation}
        | {"parameters": _parameters(profile.parameters, profile.grid)}
        | {"graph": profile.graph and asdict(profile.graph)}
        for profile in profiles
    ]
    records = [{"of": one["name"], **row} for one in data for row in one["parameters"] or [{}]]
    graphs = [graph_chart(profile.graph) for profile in profiles if profile.graph]
    after = int(bool(profiles[-1].parameters))  # The graph goes ahead of that long table.
    return Report(profiles[0].entry.name, sections, {"entries": data}, records, graphs, after)


def cell_report(cell: Cell) -> Report:
    """A scenario, with one cell's values."""
    (profile,) = profiles(cell.scenario, cell.params)
    return profiles_report([replace(profile, grid={k: [v] for k, v in cell.params.items()})])


def _remark(entry: Listing) -> str:
    tags = f" ({', '.join(entry.tags)})" if entry.tags else ""
    return entry.summary + tags + (f" Install with: {entry.install}" if entry.install else "")


def first_names(names: Sequence[str]) -> str:
    """Some names with commas, and how many more there are."""
    more = len(names) - _MOST_NAMES
    return ", ".join(names[:_MOST_NAMES]) + f" and {more} more" * (more > 0)


def causes_sections(
    note: ScenarioNote, title: str, states: Mapping[str, str] | None = None
) -> Iterator[Section]:
    """A graph as a table, with each variable's ``states`` if they are given."""
    parents: dict[str, list[str]] = {name: [] for name in note.variables}
    for edge in note.edges:
        parents[edge.child].append(edge.parent + "?" * (not edge.always))
    heads = ["Variable", "Direct causes", *["States"] * bool(states)]
    rows = [
        [name + " (hidden)" * (name in note.hidden), ", ".join(above) or "-"]
        + ([states.get(name, "-")] if states else [])
        for name, above in parents.items()
    ]
    yield TextTable(title, heads, rows, left=range(len(heads)))
    if not all(edge.always for edge in note.edges):
        yield "A ? marks a cause that acts in only some worlds."


def _graph_sections(note: ScenarioNote) -> Iterator[Section]:
    yield from causes_sections(note, "Graph")
    yield from note.recording
    aim = f"Goal: {note.goal}" if note.goal else f"Target: {note.target}"
    yield f"{aim}. Actions: {first_names(note.actions)}."


def _parameters(
    parameters: Mapping[str, Parameter], grid: Mapping[str, Any]
) -> list[dict[str, str]]:
    return [
        {
            "name": name,
            "default": ", ".join(map(show, grid.get(name, [parameter.default]))),
            "meaning": f"{parameter.doc} ({parameter.domain})".strip(),
        }
        for name, parameter in parameters.items()
    ]
