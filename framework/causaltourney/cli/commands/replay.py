"""``causaltourney replay``."""

import sys
import traceback
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from causaltourney.cli import options
from causaltourney.cli.console import emit
from causaltourney.cli.goal_options import with_goal
from causaltourney.cli.trial_options import with_trial

if TYPE_CHECKING:
    from causaltourney.problems.goal import Goal


@with_goal
@with_trial
def replay(
    scenario: options.Scenario,
    strategy: options.Strategies = None,
    trial: Annotated[int, Option(metavar="N", help="The trial's number, from 0.")] = 0,
    settings: options.Settings = None,
    seed: options.Seed = 0,
    goal: Goal | None = None,
    lever: options.Levers = None,
    pdb: Annotated[bool, Option("--pdb", help="Open the debugger at an exception.")] = False,
    format: options.Format = "table",
) -> None:
    """Play one trial again, and show its world, data, scores and truth."""
    from causaltourney.analysis import replay as replaying
    from causaltourney.reports.replays import replay_report

    played = replaying.replay(
        scenario,
        strategy or (),
        trial=trial,
        settings=options.single_settings(settings),
        seed=seed,
        target=goal,
        levers=lever or (),
        on_error=_debug if pdb else traceback.print_exception,
    )
    emit(replay_report(played), format)
    raise Exit(int(any(attempt.error for attempt in played.attempts)))


def _debug(error: BaseException) -> None:
    import contextlib
    import pdb

    traceback.print_exception(error)
    with contextlib.redirect_stdout(sys.stderr):
        pdb.post_mortem(error.__traceback__)
