"""``causaltourney challenge``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from causaltourney.cli import options
from causaltourney.cli.console import emit, progress_bar
from causaltourney.cli.goal_options import with_goal

if TYPE_CHECKING:
    from causaltourney.problems.goal import Goal


@with_goal
def challenge(
    strategy: Annotated[str, Argument(metavar="STRATEGY", help="A name, FILE.py or FILE.py:NAME.")],
    scenario: options.Scenario,
    against: Annotated[
        str | None, Option(metavar="OTHER", help="Seek the widest gap to this strategy instead.")
    ] = None,
    on_average: Annotated[
        bool,
        Option("--on-average", help="Seek the largest mean loss, not the most dependable one."),
    ] = False,
    allow_unseen: Annotated[
        bool,
        Option("--allow-unseen", help="Also seek losses that come from a lever not in the data."),
    ] = False,
    out: Annotated[
        Path | None,
        Option(
            metavar="FILE.toml",
            help="The new scenario file. [default: challenge.toml, numbered if that exists]",
        ),
    ] = None,
    settings: options.Settings = None,
    trials: Annotated[
        int | None, Option(metavar="N", help="Worlds to search. [default: the scenario's trials]")
    ] = None,
    seed: options.Seed = 0,
    goal: Goal | None = None,
    lever: options.Levers = None,
    jobs: options.Jobs = None,
    timeout: options.Timeout = 120,
    format: options.Format = "table",
) -> None:
    """Find a world in which a strategy does worst, and save it as a scenario."""
    from causaltourney.analysis import challenge as challenging
    from causaltourney.formats.outputs import unused_path
    from causaltourney.reports.challenges import challenge_report

    with progress_bar("Searching") as progress:
        found = challenging.challenge(
            strategy,
            scenario,
            against=against,
            on_average=on_average,
            allow_unseen=allow_unseen,
            out=out or unused_path("challenge.toml"),
            settings=options.single_settings(settings),
            trials=trials,
            seed=seed,
            target=goal,
            levers=lever or (),
            progress=progress,
            jobs=jobs,
            timeout=timeout,
        )
    emit(challenge_report(found), format)
    raise Exit(int(bool(found.results.failures)))
