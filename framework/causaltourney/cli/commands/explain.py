"""``causaltourney explain``."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from causaltourney.cli import options
from causaltourney.cli.console import emit, progress_bar
from causaltourney.cli.goal_options import with_goal
from causaltourney.cli.trial_options import with_trial

if TYPE_CHECKING:
    from causaltourney.problems.goal import Goal


@with_goal
@with_trial
def explain(
    strategy: Annotated[str, Argument(metavar="STRATEGY", help="A name, FILE.py or FILE.py:NAME.")],
    scenario: options.Scenario,
    settings: options.Settings = None,
    trials: options.Trials = None,
    large_sample: Annotated[
        int | None,
        Option(
            metavar="ROWS",
            help="The rows that stand for unlimited data. [default: 10^9, or what is affordable]",
        ),
    ] = None,
    seed: options.Seed = 0,
    goal: Goal | None = None,
    lever: options.Levers = None,
    jobs: options.Jobs = None,
    timeout: options.Timeout = 120,
    format: options.Format = "table",
) -> None:
    """Show why a strategy loses, and whether more data would help."""
    from causaltourney.analysis import explain as explaining
    from causaltourney.reports.explanations import explanation_report

    with progress_bar() as progress:
        explanation = explaining.explain(
            strategy,
            scenario,
            settings=options.single_settings(settings),
            trials=trials,
            large_sample=large_sample,
            seed=seed,
            target=goal,
            levers=lever or (),
            progress=progress,
            jobs=jobs,
            timeout=timeout,
        )
    emit(explanation_report(explanation), format)
    raise Exit(int(bool(explanation.failures)))
