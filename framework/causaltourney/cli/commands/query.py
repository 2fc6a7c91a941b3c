"""``causaltourney query``."""

from typing import Annotated

from typer import Option

from causaltourney.cli import options, world_options
from causaltourney.cli.console import emit


def query(
    network: world_options.World,
    target: Annotated[
        list[str] | None,
        Option(metavar="EVENT", help="The event whose chance is wanted. Repeats are as in a goal."),
    ] = None,
    mean: Annotated[
        str | None, Option(metavar="VAR", help="Or the variable of numbers whose mean is wanted.")
    ] = None,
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
    """Compute one probability or mean under any mix of seeing and doing."""
    from causaltourney.analysis.query import counterfactual as would_have
    from causaltourney.analysis.query import expectation, read_action
    from causaltourney.analysis.questions import read_settings, variable_named
    from causaltourney.errors import InputError
    from causaltourney.model.events import read_amount
    from causaltourney.model.utility import Utility
    from causaltourney.problems.goal import Goal
    from causaltourney.reports.queries import query_report, world_name
    from causaltourney.tournament.lookup import find_model
    from causaltourney.worlds.models import all_variables

    if bool(target) == bool(mean):
        raise InputError("a query needs either --target EVENT or --mean VAR")
    if counterfactual and mean:
        raise InputError("a counterfactual is about a --target, not a --mean")
    where = (network, options.single_settings(settings), seed, trial)
    world, seen = find_model(*where), see or []
    rows = [row.replace(",", " ").split() for row in table] if table else None
    action = read_action(world, do or (), strength, reliability, additive, rows)
    if mean:
        label, utility = mean, Utility((read_amount(variable_named(world, mean)),))
    else:
        goal = Goal(target or ()).posed(all_variables(world))
        label, utility = goal.label, goal.utility
    if counterfactual:
        value, error = would_have(world, target or (), seen, action), 0.0
    else:
        value, error = expectation(world, utility, read_settings(world, seen), action)
    question = label, seen, action, counterfactual, world_name(*where)
    emit(query_report(value, *question, mean=bool(mean), error=error), format)
