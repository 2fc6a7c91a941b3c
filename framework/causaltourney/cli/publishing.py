"""Printing a tournament's results, and writing its page and figures."""

from pathlib import Path
from typing import TYPE_CHECKING

from causaltourney.cli.console import emit, say

if TYPE_CHECKING:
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
    results: "Results", format: str, details: bool, html: Path | None, figures: Path | None
) -> None:
    """Print the leaderboards, then write whatever else was asked for."""
    from causaltourney.tournament.leaderboards import results_report

    emit(results_report(results, brief=format == "table" and not details), format)
    if html:
        from causaltourney.reports.html.page import write_results_page

        write_results_page(results, html)
        say(f"Wrote {html}")
    if figures:
        from causaltourney.reports.figures.export import write_figures

        say(f"Wrote {len(write_figures(results, figures))} files to {figures}")
