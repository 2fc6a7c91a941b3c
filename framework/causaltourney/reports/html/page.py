"""Web pages that are one file each, load nothing, and keep all users' text as text."""

from __future__ import annotations

import base64
import hashlib
import os
from dataclasses import replace
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from causaltourney.contracts.catalog import render
from causaltourney.contracts.report import Report
from causaltourney.formats.outputs import check_output
from causaltourney.formats.writing import write_new
from causaltourney.reports.html.inline import inline_figure
from causaltourney.reports.wrapping import tokens

if TYPE_CHECKING:
    from causaltourney.tournament.results import Results


def report_page(report: Report) -> str:
    """Any report as a whole page."""
    end, figures = len(report.sections) - report.appendices, map(inline_figure, report.pictures)
    body, appendix = (
        render(replace(report, sections=part), "html")
        for part in (report.sections[:end], report.sections[end:])
    )
    return _page(
        "report.html", title=report.title, body=body, figures=[*figures], appendix=appendix
    )


def results_page(results: Results) -> str:
    """A run's leaderboards, figures, scenarios and failures as a page."""
    from causaltourney.reports.html.content import results_content

    return _page("results.html", **results_content(results))


def write_results_page(results: Results, path: str | os.PathLike[str]) -> None:
    """Save a run's page as a new file."""
    check_output(path)
    write_new(path, results_page(results).encode(errors="replace"))


def _page(template: str, **content: Any) -> str:
    return _templates().get_template(template).render(content)


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("causaltourney.reports.html"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["tokens"] = tokens
    assets = files("causaltourney.reports.html") / "assets"
    style, script = (assets.joinpath(name).read_text("utf-8") for name in ("page.css", "page.js"))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    environment.globals.update(style=style, script=script, script_digest=digest)
    return environment
