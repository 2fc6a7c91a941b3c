"""Reports on what a tournament is made of: worlds, tables, data and problems."""

from dataclasses import asdict, replace

import numpy as np

from causaltourney.contracts.report import Report, Section, TextTable
from causaltourney.formats.tables.table import DataTable
from causaltourney.model.actions import Actions
from causaltourney.model.ensemble import Ensemble
from causaltourney.model.network import Network
from causaltourney.problems.data import Data
from causaltourney.problems.problem import Problem
from causaltourney.reports.catalog import causes_sections, first_names
from causaltourney.reports.exported import Export
from causaltourney.reports.figures.graphs import graph_chart
from causaltourney.reports.knowledge import hypotheses_tables
from causaltourney.reports.replays import data_table
from causaltourney.tournament.description import ScenarioNote, structure_edges
from causaltourney.tournament.numbers import MISSING, counted
from causaltourney.worlds.networks import NetworkWorld
from causaltourney.worlds.world import World

_FIRST_ROWS, _FIRST_COLUMNS = 8, 20
_MOST_PAIRS = 2**26
"""The pairs of variables, over all worlds, among which edges are looked for."""


def world_report(source: Network | Ensemble | World) -> Report:
    """The variables of a world or a batch of worlds, with their states and their graph."""
    if isinstance(source, Network):
        source = Ensemble.of(source, source.worlds)
    if isinstance(source, Ensemble):
        pairs = len(source.networks[0].nodes) ** 2
        source = NetworkWorld(source.take(slice(max(1, _MOST_PAIRS // pairs))))
    variables, structure = (*source.variables, *source.hidden), source.structure
    names = structure.names if structure else tuple(variable.name for variable in variables)
    edges = structure_edges(structure) if structure else ()
    hidden = tuple(sorted(set(names) - {variable.name for variable in source.variables}))
    note = ScenarioNote("", "", "", "", (), names, hidden, edges, "", ())
    states = {one.name: first_names(one.states) or "a number" for one in variables}
    records = [{"variable": name, "states": text} for name, text in states.items()]
    title = f"{counted(len(names), 'variable')} and {counted(len(edges), 'edge')}"
    if not structure:
        table = TextTable("Variables", ("Variable", "States"), list(states.items()), (0, 1))
        return Report("Variables", [table], {"variables": records}, records)
    sections = list(causes_sections(note, title, states))
    data = {"variables": records, "edges": list(map(asdict, edges))}
    return Report(title, sections, data, records, [graph_chart(note, "")], len(sections))


def actions_report(actions: Actions) -> Report:
    """Each action's label, after its position among the scores."""
    rows = [(str(at), action.label) for at, action in enumerate(actions)]
    records = [{"action": action.label} for action in actions]
    table = TextTable(counted(len(actions), "action"), ("Position", "Action"), rows, left=(1,))
    return Report(table.title, [table], {"actions": records}, records)


def table_report(table: DataTable) -> Report:
    """A table's first rows, and what its reader guessed."""
    first = np.arange(min(len(table), _FIRST_ROWS))
    cells = {one.name: one.take(first).texts() for one in table.columns[:_FIRST_COLUMNS]}
    rows = list(zip(*cells.values(), strict=True))
    title = f"{table.source}: {counted(len(table), 'row')}, {counted(len(table.columns), 'column')}"
    texts = [[MISSING if cell is None else cell for cell in row] for row in rows]
    sections: list[Section] = [TextTable(title, list(cells), texts, left=()), *table.notes]
    if len(rows) < len(table) or len(cells) < len(table.columns):
        sections.insert(1, f"These are the first {len(rows)} rows of {len(cells)} columns.")
    records = [dict(zip(cells, row, strict=True)) for row in rows]
    return Report(title, sections, {"rows": len(table), "first": records}, records)


def data_report(data: Data) -> Report:
    """The commonest rows of a data set, or of a batch's first."""
    table = data_table(data.trial(0) if data.batched else data)
    records = [dict(zip(table.columns, row, strict=True)) for row in table.rows]
    batch = [f"This is the first of {counted(data.trials, 'trial')}."] * data.batched
    return Report(table.title, [table, *batch], {"data": records}, records)


def problem_report(problem: Problem) -> Report:
    """The goal, the actions and the observed rows."""
    report, actions = data_report(problem.observed), first_names(list(map(str, problem.actions)))
    question = f"The goal is to {problem.goal}. Actions: {actions}."
    told = problem.knowledge.trial(0) if problem.batched else problem.knowledge
    return replace(report, sections=[question, *hypotheses_tables(told), *report.sections])


def export_report(export: Export) -> Report:
    """The first trial of an export."""
    report = problem_report(export.problem(0))
    place = f"This is the first of {counted(len(export), 'exported trial')}."
    return replace(report, sections=[*report.sections, place])
