"""``causaltourney reproduce``: Meder et al. (2010), computed afresh.

Every run imports this module, so its annotations stay unevaluated until the command line is built.
"""

from pathlib import Path
from typing import Annotated, Any

from causaltourney import Report, Subcommand, hookimpl, render


@hookimpl
def causaltourney_commands() -> list[Subcommand]:
    """Offer the command."""
    return [Subcommand("reproduce", _command)]


def _option(name: str, metavar: str | None, meaning: str) -> Any:
    from typer import Option

    return Option(name, metavar=metavar, help=meaning)


def _command(
    quick: Annotated[bool, _option("--quick", None, "A taste: fewer trials and cells.")] = False,
    figures: Annotated[
        Path | None,
        _option("--figures", "DIR", "[default: paper-figures, numbered if that exists]"),
    ] = None,
    seed: Annotated[int, _option("--seed", "N", "The same seed gives the same numbers.")] = 0,
    jobs: Annotated[int | None, _option("--jobs", "N", "Workers. [default: all cores]")] = None,
    format: Annotated[str, _option("--format", "FORMAT", "As for `run`.")] = "table",
) -> None:
    """Rerun the studies of Meder et al. (2010), draw their figures and test their claims."""
    from causaltourney.reporting import emit, progress_bar, say, unused_path
    from causaltourney_scenarios.reproduce.reproduction import reproduce

    render(Report("", [], {}, []), format)  # Refuses an unknown format before the long work.
    folder = figures or unused_path("paper-figures")
    with progress_bar() as progress:
        done = reproduce(quick=quick, figures=folder, seed=seed, progress=progress, jobs=jobs)
    emit(done.report(), format)
    say(f"Wrote {len(done.figures)} files to {folder}")
