"""``causaltourney export``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from causaltourney.cli import options
from causaltourney.cli.console import say
from causaltourney.cli.goal_options import with_goal
from causaltourney.cli.trial_options import with_trial

if TYPE_CHECKING:
    from causaltourney.problems.goal import Goal


@with_goal
@with_trial
def export(
    scenario: options.Scenario,
    out: Annotated[Path, Option(metavar="DIR", help="A new folder for the tables.")],
    settings: options.Settings = None,
    trials: options.Trials = None,
    seed: options.Seed = 0,
    goal: Goal | None = None,
    lever: options.Levers = None,
) -> None:
    """Write one cell's data and actions, and apart its truth, as CSV for another language."""
    from causaltourney.contracts.parameters import set_arguments
    from causaltourney.reports import export as exporting
    from causaltourney.shell import command_line

    cell = exporting.export(
        scenario,
        out,
        settings=options.single_settings(settings),
        trials=trials,
        seed=seed,
        target=goal,
        levers=lever or (),
    )
    scores = str(out / "scores.csv")
    words = ["causaltourney", "run", *cell.scenario.arguments, *set_arguments(cell.params)]
    words += ["--trials", str(trials or cell.scenario.trials), "--seed", str(seed)]
    say(f"Fill in the score column of {scores}, then rank it with:")
    say(f"  {command_line([*words, '--strategy', scores])}")
