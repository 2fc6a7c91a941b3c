"""The ``causaltourney`` program."""

import atexit
import contextlib
import gc
import importlib
import inspect
import os
import pkgutil
import re
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from causaltourney.cli import commands
from causaltourney.cli.console import announce_compiling, say
from causaltourney.errors import InputError

BAD_INPUT = 2
INTERRUPTED = 130
JOBS = {
    "Rank a strategy, in simulated worlds or on a real trial": (
        "run",
        "report",
        "list",
        "show",
        "reproduce",
    ),
    "Find out where and why it wins": ("compare", "map", "explain", "challenge", "replay"),
    "Write your own": ("new", "check", "export"),
    "Fit strategies to people": ("design", "fit"),
    "Advise on a table, or query a network": ("advise", "effects", "query"),
}
"""The headings of ``--help``, and their commands. All others are listed as plugins'."""


class _ByJob(TyperGroup):
    """Lists commands under their jobs. typer's own panels need rich, which is slow to import."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        shown = dict(self.commands)
        width = max(map(len, shown))
        for job, names in (*JOBS.items(), ("From plugins", tuple(shown))):
            if rows := [
                (n.ljust(width), shown.pop(n).short_help or "") for n in names if n in shown
            ]:
                with formatter.section(job):
                    formatter.write_dl(rows)


def build_app(wanted: str = "") -> typer.Typer:
    """The built-in commands and those that plugins add, or only the ``wanted`` one of them."""
    from causaltourney.contracts.catalog import installed

    app = typer.Typer(
        cls=_ByJob, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
    )
    app.callback()(_root)
    functions = {}
    for found in pkgutil.iter_modules(commands.__path__):
        module = importlib.import_module(f"{commands.__name__}.{found.name}")
        functions[found.name.rstrip("_")] = getattr(module, found.name)
    for warning in installed().warnings:
        say(f"warning: {warning}")
    for command in installed().commands.entries:
        if functions.setdefault(command.name, command.function) is not command.function:
            say(f"warning: {command.origin} offers the command {command.name}, which is taken")
    for name in [wanted] if wanted in functions else sorted(functions):
        function = functions[name]
        summary = (inspect.getdoc(function) or "").partition("\n\n")[0]
        app.command(name, short_help=summary)(function)
    return app


def main() -> None:
    """Run the command line. Bad input ends it with a short message and status 2."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    atexit.register(gc.freeze)  # Spares the exit a last sweep over every imported module.
    announce_compiling()
    try:
        with _early_worker(sys.argv[1:]):
            build_app("".join(sys.argv[1:2]))(prog_name="causaltourney", windows_expand_args=False)
    except InputError as error:
        say(f"error: {error}")
        sys.exit(BAD_INPUT)
    except KeyboardInterrupt:  # While plugins load. Later, typer does the same.
        sys.exit(INTERRUPTED)


def _early_worker(words: list[str]) -> contextlib.AbstractContextManager[None]:
    """Start a run's first worker before the options are parsed. A wrong guess costs only time."""
    if words[:1] != ["run"] or re.search(r"--help|--scheduler|--jobs[ =]0", " ".join(words)):
        return contextlib.nullcontext()
    from causaltourney.tournament.processes import early_start

    return early_start()


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"causaltourney {version('causaltourney')}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Tournaments of strategies that choose an intervention from data.

    Start with: causaltourney run --scenario confounder
    """
