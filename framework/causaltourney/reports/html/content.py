"""What the template of a run's page is given."""

from collections.abc import Iterable
from importlib.metadata import version
from typing import Any

from markupsafe import Markup

from causaltourney.contracts.catalog import render
from causaltourney.contracts.parameters import show
from causaltourney.contracts.report import Report, Section
from causaltourney.reports.figures.scopes import Scope, scopes, strategy_tags
from causaltourney.reports.html.grids import Grid, head_to_head_grid, leaderboard_grid, score_grid
from causaltourney.reports.html.inline import inline_figure
from causaltourney.tournament.leaderboards import board_sections, failure_sections
from causaltourney.tournament.numbers import counted
from causaltourney.tournament.results import Results
from causaltourney.tournament.standings import LEGEND

_MOST_IN_TITLE = 3
_MOST_LISTED = 20


def results_content(results: Results) -> dict[str, Any]:
    """The variables of the template ``results.html``."""
    description, parts = results.description, scopes(results)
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
        "scopes": [_scope(results, scope) for scope in parts],
        "by_scenario": _by_scenario(parts) if len(parts) > 1 else None,
        "failures": _fragment(failure_sections(results)),
        "version": version("causaltourney"),
    }


def _scope(results: Results, scope: Scope) -> dict[str, Any]:
    board, note = scope.board, scope.note
    _, *remarks = board_sections(results, scope.name, board)
    return {
        "name": scope.name,
        "note": note,
        "winners": [standing.strategy for standing in board.standings if standing.rank_low == 1],
        "leaderboard": leaderboard_grid(board),
        "remarks": _fragment(remarks),
        "measure": board.measure,
        "head_to_head": head_to_head_grid(board) if len(board.standings) > 1 else None,
        "figures": list(map(inline_figure, scope.charts)),
        "sweeps": {
            s.parameter: score_grid(list(map(show, s.values)), s.scores) for s in scope.sweeps
        },
        "graph": scope.graph and inline_figure(scope.graph),
        "facts": _facts(results, scope),
    }


def _facts(results: Results, scope: Scope) -> dict[str, str]:
    if scope.note is None:
        return {}
    first, swept = results.description.cells[scope.cells[0]], results.swept(scope.name)
    taken = {name: swept.get(name, [value]) for name, value in first.params.items()}
    trials = sorted({results.description.cells[cell].trials for cell in scope.cells})
    return {
        "Actions": _listed(list(scope.note.actions)),
        **{name: _listed(list(map(show, values))) for name, values in taken.items()},
        "Trials in a cell": " or ".join(f"{count:,}" for count in trials),
        **({"Source": scope.note.citation} if scope.note.citation else {}),
    }


def _listed(words: list[str]) -> str:
    more = len(words) - _MOST_LISTED
    return ", ".join(words[:_MOST_LISTED]) + f" and {more:,} more" * (more > 0)


def _by_scenario(parts: list[Scope]) -> Grid:
    overall, *each = parts
    scored = [part.board.scores() for part in each]
    scores = {label: [column.get(label) for column in scored] for label in overall.board.labels}
    return score_grid([part.name for part in each], scores, upright=len(each) > 5)


def _fragment(sections: Iterable[Section]) -> Markup:
    return Markup(render(Report("", list(sections), {}, []), "html").strip())
