"""Printing a tournament's results, and writing its page and figures."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from causaltourney.cli.console import emit, say

if TYPE_CHECKING:
    from causaltourney.reports.view import Choices
    from causaltourney.tournament.results import Results


def check_outputs(html: Path | None, figures: Path | None) -> None:
    """Refuse, before any work, a page or figures that could not be written."""
    from causaltourney.formats.outputs import check_output
    from causaltourney.reports.figures.export import check_figure_folder

    if html:
        check_output(html)
    if figures:
        check_figure_folder(figures)


def publish(
    results: Results,
    format: str,
    details: bool,
    html: Path | None,
    figures: Path | None,
    choices: Choices | None = None,
    table: Mapping[str, Any] | None = None,
    drawing: Mapping[str, Any] | None = None,
) -> None:
    """Print the leaderboards, then write whatever else was asked for.

    ``table`` and ``drawing`` are further arguments of ``leaderboard_table`` and ``write_figures``.
    One table is printed if anything is chosen for it, and in LaTeX without ``details``.
    """
    from causaltourney.tournament.leaderboards import results_report
    from causaltourney.tournament.numbers import counted

    choices = choices or {}
    if table or any(choices.values()) or (format == "latex" and not details):
        from causaltourney.reports.tables import leaderboard_table

        emit(leaderboard_table(results, **(table or {}), **choices), format)
    else:
        emit(results_report(results, brief=format == "table" and not details), format)
    if figures:
        from causaltourney.reports.figures.export import write_figures

        paths = write_figures(results, figures, details=details, **(drawing or {}), **choices)
        say(f"Wrote {counted(len(paths), 'file')} to {figures}")
        chosen = details or choices.get("scenario") or "figures" in (drawing or {})
        if len(results.description.scenarios) > 1 and not chosen:
            say("Add --details for each scenario's own figures.")
    if html:
        from causaltourney.reports.html.page import write_results_page

        write_results_page(results, html)
        say(f"Wrote {html}")
