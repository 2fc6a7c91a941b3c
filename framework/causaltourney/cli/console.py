"""Results go to stdout; progress and messages go to stderr."""

from __future__ import annotations

import contextlib
import io
import sys
from collections.abc import Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from causaltourney.kernels import clock

if TYPE_CHECKING:
    from causaltourney.contracts.report import Report
    from causaltourney.tournament.progress import Progress


def say(message: str) -> None:
    """Tell the user something that is no result."""
    from causaltourney.reports.terminal import printable

    print(printable(message), file=sys.stderr)


def announce_compiling() -> None:
    """Tell a terminal, once, if this process has to compile."""
    if sys.stderr.isatty():
        clock.observe(lambda paused: None, cache(partial(say, clock.COMPILING)))


def emit(report: Report, format: str) -> None:
    """Print a result; into a file or a pipe, as UTF-8."""
    from causaltourney.contracts.catalog import render

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="replace")
    sys.stdout.write(render(report, format))


@contextlib.contextmanager
def progress_bar(label: str = "Playing") -> Iterator[Progress]:
    """A listener for ``run`` that draws a bar if stderr is a terminal."""
    from causaltourney.tournament.progress import Progress

    if not sys.stderr.isatty():
        yield Progress(say=say)
        return
    from rich import progress
    from rich.console import Console
    from rich.markup import escape

    from causaltourney.reports.terminal import printable

    columns = (*progress.Progress.get_default_columns(), progress.MofNCompleteColumn())
    console = Console(stderr=True)
    with progress.Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(label, total=None)

        def advance(done: int, total: int) -> None:
            bar.update(task, completed=done, total=total)

        def compiling(names: Sequence[str]) -> None:
            text = f"Compiling {', '.join(names)}" if names else label
            bar.update(task, description=escape(printable(text)))

        yield Progress(advance, say, compiling)


def write_page(report: Report, path: Path) -> None:
    """Save a report as a new web page, and say so."""
    from causaltourney.formats.writing import write_new
    from causaltourney.reports.html.page import report_page

    write_new(path, report_page(report))
    say(f"Wrote {path}")
