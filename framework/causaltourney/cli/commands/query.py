"""``causaltourney query``."""

from typing import Annotated

from typer import Option

from causaltourney.cli import options, world_options
from causaltourney.cli.console import emit


def query(
    network: world_options.World,
    target: Annotated[
        list[str],
        Option(metavar="EVENT", help="The event whose chance is wanted. Repeats are as in a goal."),
    ],
    see: Annotated[
        list[str] | None,
        Option(metavar="VAR=STATE", help="What is observed, after any action. Repeatable."),
    ] = None,
    do: Annotated[
        list[str] | None,
        Option(metavar="VAR=STATE", help="What is set. Repeat for a joint action."),
    ] = None,
    counterfactual: Annotated[
        bool,
        Option(
            "--counterfactual", help="--see is what happened, and --do what might have been done."
        ),
    ] = False,
    strength: Annotated[
        float, Option(metavar="P", help="The chance that each setting takes hold.")
    ] = 1.0,
    reliability: Annotated[
        float, Option(metavar="P", help="The chance that the action works at all.")
    ] = 1.0,
    additive: Annotated[
        bool, Option("--additive", help="Add the strength to the state's probability instead.")
    ] = False,
    table: Annotated[
        list[str] | None,
        Option(
            metavar="P1,P2,...",
            help="With --do VAR: its new probabilities. Give one row, or repeat for each "
            "combination of its parents' states, the last parent varying fastest.",
        ),
    ] = None,
    settings: options.Settings = None,
    seed: options.Seed = 0,
    trial: world_options.Trial = 0,
    format: options.Format = "table",
) -> None:
    """Compute one probability under any mix of seeing and doing."""
    from causaltourney.analysis import query as questions
    from causaltourney.problems.goal import Goal
    from causaltourney.reports.queries import query_report, world_name
    from causaltourney.tournament.lookup import find_network

    where = (network, options.single_settings(settings), seed, trial)
    world, seen = find_network(*where), see or []
    rows = [row.replace(",", " ").split() for row in table] if table else None
    action = questions.read_action(world, do or (), strength, reliability, additive, rows)
    ask = questions.counterfactual if counterfactual else questions.query
    probability = ask(world, target, seen, action)
    emit(
        query_report(
            probability,
            Goal(target).posed(world.variables).label,
            seen,
            action,
            counterfactual,
            world_name(*where),
        ),
        format,
    )
