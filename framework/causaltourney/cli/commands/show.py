"""``causaltourney show``."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument

from causaltourney.cli import options
from causaltourney.cli.console import emit
from causaltourney.cli.goal_options import with_goal
from causaltourney.cli.trial_options import with_trial

if TYPE_CHECKING:
    from causaltourney.problems.goal import Goal


@with_goal
@with_trial
def show(
    name: Annotated[str, Argument(metavar="NAME|FILE", help="A scenario, a strategy or a file.")],
    settings: options.Settings = None,
    goal: Goal | None = None,
    format: options.Format = "table",
) -> None:
    """Show a scenario's graph and parameters, or a strategy's rule and source."""
    from causaltourney.reports.catalog import profiles_report
    from causaltourney.tournament.listing import profiles

    emit(profiles_report(profiles(name, options.single_settings(settings), goal)), format)
