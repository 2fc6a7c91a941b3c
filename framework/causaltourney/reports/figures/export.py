"""Figures as SVG, PNG and PDF files."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from causaltourney.errors import InputError, unknown
from causaltourney.formats.outputs import check_folder, unused_path
from causaltourney.formats.writing import write_new

if TYPE_CHECKING:
    from causaltourney.reports.figures.chart import Chart
    from causaltourney.reports.view import Choices
    from causaltourney.tournament.results import Results

FORMATS = ("svg", "png", "pdf")
_LONGEST_STEM = 120


def check_figure_folder(folder: str | os.PathLike[str]) -> None:
    """Refuse a folder that cannot be written, or that holds figures already."""
    check_folder(folder)
    if any(next(Path(folder).glob(f"*.{kind}"), None) for kind in FORMATS):
        raise InputError(f"{folder} already holds figures; remove them or choose another folder")


def write_figures(
    results: Results,
    folder: str | os.PathLike[str],
    figures: str | Iterable[str] = (),
    *,
    details: bool = False,
    formats: str | Iterable[str] = FORMATS,
    size: tuple[float, float] | None = None,
    title: str | None = None,
    **choices: Unpack[Choices],
) -> list[Path]:
    """Write a run's figures, which are chosen as in ``plot``, and return the files.

    By default they are all those of a single scenario. Of several, they are the overall
    leaderboard and the grid of scenarios; ``details`` adds all others, and each scenario's.
    """
    from causaltourney.reports.figures.plotting import chosen_charts
    from causaltourney.reports.view import View
    from causaltourney.tournament.lookup import listed

    charts = chosen_charts(View.of(results, **choices), listed(figures), details)
    return write_charts([chart.adjusted(size, title) for chart in charts], folder, listed(formats))


def write_charts(
    charts: Iterable[Chart], folder: str | os.PathLike[str], formats: Sequence[str] = FORMATS
) -> list[Path]:
    """Write each chart in each format, named as any file system allows, and return the files.

    If one cannot be drawn, none is written.
    """
    check_figure_folder(folder)
    kinds, paths = list(dict.fromkeys(formats or FORMATS)), []
    for kind in set(kinds).difference(FORMATS):
        raise unknown("figure format", kind, FORMATS)
    for name, contents in [(chart.name, chart.rendered(*kinds)) for chart in charts]:
        stem = re.sub(r"[^a-z0-9]+", "-", name.lower())[-_LONGEST_STEM:].strip("-")
        first = unused_path(Path(folder, f"{stem or 'figure'}.{kinds[0]}"))
        for kind, content in zip(kinds, contents, strict=True):
            paths.append(first.with_suffix(f".{kind}"))
            write_new(paths[-1], content)
    return paths
