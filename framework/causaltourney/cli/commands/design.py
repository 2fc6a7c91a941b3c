"""``causaltourney design``."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from causaltourney.cli import options, people_options
from causaltourney.cli.console import emit, progress_bar, write_page
from causaltourney.cli.goal_options import with_goal
from causaltourney.cli.publishing import check_outputs


@with_goal
def design(
    scenario: Annotated[
        str | None, Option(metavar="NAME|FILE", help="The scenario whose data sets are searched.")
    ] = None,
    among: Annotated[
        str | None, Option(metavar="FILE|DIR", help="Or a list of stimuli to pick from.")
    ] = None,
    strategies: people_options.Strategies = None,
    stimuli: Annotated[int, Option(metavar="N", help="How many to pick.")] = 20,
    out: Annotated[Path | None, Option(metavar="DIR", help="A new folder for the stimuli.")] = None,
    settings: options.Settings = None,
    defaults: people_options.Defaults = False,
    candidates: Annotated[int, Option(metavar="N", help="Data sets to search.")] = 5000,
    min_count: Annotated[
        int, Option(metavar="N", help="The least rows that show each lever set, and not set.")
    ] = 2,
    min_lead: Annotated[
        float, Option(metavar="X", help="The least lead of the best action, in the goal's unit.")
    ] = 0,
    balance: Annotated[bool, Option(help="Make each action the best equally often.")] = True,
    lapse: Annotated[
        float | None,
        Option(metavar="RATE", help="How often simulated participants guess. [default: 0.2]"),
    ] = None,
    beta: Annotated[
        float | None, Option(metavar="X", help="Or they choose by a softmax with this weight.")
    ] = None,
    sd: Annotated[
        float | None, Option(metavar="X", help="Or their ratings scatter so much. [default: 15]")
    ] = None,
    simulated: Annotated[
        int | None,
        Option(metavar="N", help="Simulated participants for each strategy. [default: 200, or 30]"),
    ] = None,
    goal: Any = None,
    lever: people_options.Levers = None,
    seed: options.Seed = 0,
    html: options.Html = None,
    format: options.Format = "table",
) -> None:
    """Find the stimuli that best tell some strategies apart, and size the study."""
    from causaltourney.analysis.people.designing import design
    from causaltourney.reports.people.designs import design_report

    check_outputs(html, None)
    with progress_bar("Designing") as progress:
        found = design(
            scenario,
            strategies or (),
            stimuli,
            among=among,
            out=out,
            settings=options.swept_settings(settings),
            defaults=defaults,
            candidates=candidates,
            min_count=min_count,
            min_lead=min_lead,
            balance=balance,
            lapse=lapse,
            beta=beta,
            sd=sd,
            simulated=simulated,
            target=goal,
            levers=lever or (),
            seed=seed,
            progress=progress,
        )
    emit(report := design_report(found), format)
    if html:
        write_page(report, html)
