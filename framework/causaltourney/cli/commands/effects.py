"""``causaltourney effects``."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from causaltourney.cli import options, world_options
from causaltourney.cli.console import emit
from causaltourney.cli.goal_options import with_goal

if TYPE_CHECKING:
    from causaltourney.problems.goal import Goal


@with_goal
def effects(
    network: world_options.World,
    goal: Goal | None = None,
    lever: options.Levers = None,
    do_only: Annotated[
        bool, Option("--do-only", help="Leave out seeing, which costs more in a dense network.")
    ] = False,
    settings: options.Settings = None,
    seed: options.Seed = 0,
    trial: world_options.Trial = 0,
    format: options.Format = "table",
) -> None:
    """Show seeing beside doing for every state, best action first.

    Without a goal, a scenario's own goal and actions are shown.
    """
    from causaltourney.analysis.effects import effects
    from causaltourney.reports.queries import effects_report, world_name
    from causaltourney.tournament.lookup import find_model, find_world, is_network

    where = (network, options.single_settings(settings), seed, trial)
    world = find_model(*where) if is_network(network) else find_world(*where, equations=True)
    result = effects(world, goal, lever or ())
    emit(effects_report(result, world_name(*where), see=not do_only), format)
