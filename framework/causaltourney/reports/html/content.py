"""What the template of a run's page is given."""

from collections.abc import Iterable
from importlib.metadata import version
from typing import Any

from markupsafe import Markup

from causaltourney.contracts.catalog import render
from causaltourney.contracts.parameters import show
from causaltourney.contracts.report import Report, Section
from causaltourney.reports.figures.graphs import graph_chart
from causaltourney.reports.figures.scopes import page_charts, scopes, strategy_tags
from causaltourney.reports.html.grids import Grid, head_to_head_grid, leaderboard_grid, score_grid
from causaltourney.reports.html.inline import inline_figure
from causaltourney.reports.view import SCENARIO, View
from causaltourney.tournament.description import ScenarioNote
from causaltourney.tournament.leaderboards import board_sections, failure_sections
from causaltourney.tournament.numbers import counted
from causaltourney.tournament.results import Results
from causaltourney.tournament.standings import LEGEND

_MOST_IN_TITLE = 3
_MOST_LISTED = 20


def results_content(results: Results) -> dict[str, Any]:
    """The variables of the template ``results.html``."""
    description, parts = results.description, scopes(View.of(results, measure="score"))
    names = [note.name for note in description.scenarios]
    where = ", ".join(names) if len(names) <= _MOST_IN_TITLE else f"{len(names)} scenarios"
    trials = counted(sum(cell.trials for cell in description.cells), "trial")
    return {
        "title": f"Tournament on {where}",
        "summary": f"{trials} in {counted(len(description.cells), 'cell')}.",
        "notes": results.notes,
        "legend": LEGEND,
        "description": description,
        "tags": strategy_tags(results),
        "scopes": list(map(_scope, parts)),
        "by_scenario": _grid(parts[0], SCENARIO) if len(parts) > 1 else None,
        "failures": _fragment(failure_sections(results)),
        "version": version("causaltourney"),
    }


def _scope(scope: View) -> dict[str, Any]:
    results, board = scope.results, scope.board
    note = results.description.scenario(scope.scenario) if scope.scenario else None
    _, *remarks = board_sections(results, scope.name, board)
    return {
        "name": scope.name,
        "note": note,
        "winners": [standing.strategy for standing in board.standings if standing.rank_low == 1],
        "leaderboard": leaderboard_grid(board),
        "remarks": _fragment(remarks),
        "measure": board.measure,
        "head_to_head": head_to_head_grid(board) if len(board.standings) > 1 else None,
        "figures": list(map(inline_figure, page_charts(scope))),
        "sweeps": {name: _grid(scope, name) for name in scope.parts} if note else {},
        "graph": note and inline_figure(graph_chart(note)),
        "facts": note and _facts(results, scope, note),
    }


def _facts(results: Results, scope: View, note: ScenarioNote) -> dict[str, str]:
    first, swept = results.description.cells[scope.cells[0]], results.swept(scope.name)
    taken = {name: swept.get(name, [value]) for name, value in first.params.items()}
    trials = sorted({results.description.cells[cell].trials for cell in scope.cells})
    return {
        "Actions": _listed(list(note.actions)),
        **{name: _listed(list(map(show, values))) for name, values in taken.items()},
        "Trials in a cell": " or ".join(f"{count:,}" for count in trials),
        **({"Source": note.citation} if note.citation else {}),
    }


def _listed(words: list[str]) -> str:
    more = len(words) - _MOST_LISTED
    return ", ".join(words[:_MOST_LISTED]) + f" and {more:,} more" * (more > 0)


def _grid(scope: View, name: str) -> Grid:
    heads = list(map(show, scope.parts[name]))
    return score_grid(heads, scope.by(name), upright=not scope.scenario and len(heads) > 5)


def _fragment(sections: Iterable[Section]) -> Markup:
    return Markup(render(Report("", list(sections), {}, []), "html").strip())
