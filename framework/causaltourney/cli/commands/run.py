"""``causaltourney run``."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from causaltourney.cli import options
from causaltourney.cli.console import progress_bar, say
from causaltourney.cli.goal_options import with_goal
from causaltourney.cli.publishing import check_outputs, publish
from causaltourney.cli.trial_options import with_trial

if TYPE_CHECKING:
    from causaltourney.problems.goal import Goal


@with_goal
@with_trial
def run(
    scenario: Annotated[
        list[str],
        Option(
            metavar="NAME|SUITE|FILE",
            help="Repeatable. Suites: paper, observation, experiments, numeric, all, and plugins'.",
        ),
    ],
    strategy: options.Strategies = None,
    settings: Annotated[
        list[str] | None,
        Option(
            "--set",
            metavar="KEY=V1,V2",
            help="Set or sweep a parameter, or STRATEGY.KEY; `show NAME` lists them. Repeatable.",
        ),
    ] = None,
    trials: options.Trials = None,
    seed: options.Seed = 0,
    goal: Goal | None = None,
    lever: options.Levers = None,
    jobs: options.Jobs = None,
    timeout: options.Timeout = 120,
    memory: Annotated[float, Option(metavar="GB", help="The limit on one worker's memory.")] = 4,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Play on this Dask scheduler's cluster.")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Save every trial in this folder.")
    ] = None,
    resume: Annotated[
        bool, Option("--resume", help="Add to the run in --out, playing only what is missing.")
    ] = False,
    details: options.Details = False,
    html: options.Html = None,
    figures: options.Figures = None,
    format: options.Format = "table",
) -> None:
    """Play strategies against scenarios and print the leaderboard."""
    from causaltourney.tournament import runner

    check_outputs(html, figures)
    with progress_bar() as progress:
        results = runner.run(
            scenario,
            strategy or (),
            settings=options.swept_settings(settings),
            trials=trials,
            seed=seed,
            target=goal,
            levers=lever or (),
            out=out,
            resume=resume,
            progress=replace(progress, interim=say),
            jobs=jobs,
            timeout=timeout,
            memory=memory,
            scheduler=scheduler,
        )
    publish(results, format, details, html, figures)
    raise Exit(int(bool(results.failures)))
