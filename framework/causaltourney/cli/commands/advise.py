"""``causaltourney advise``."""

from typing import Annotated, Any

from typer import Argument, Exit, Option

from causaltourney.cli import options
from causaltourney.cli.console import emit, progress_bar, write_page
from causaltourney.cli.goal_options import with_goal
from causaltourney.cli.publishing import check_outputs
from causaltourney.cli.table_options import PANEL, with_reading
from causaltourney.errors import InputError

_ROLES, _DESIGN = "What comes when", "The study's design"


def _repeated(flag: str, help: str, panel: str | None, metavar: str = "COLS") -> Any:
    return Option(flag, metavar=metavar, help=f"{help} Repeatable.", rich_help_panel=panel)


def _single(help: str, panel: str | None, metavar: str = "COL") -> Any:
    return Option(metavar=metavar, help=help, rich_help_panel=panel)


@with_goal
@with_reading
def advise(
    table: Annotated[
        str, Argument(metavar="TABLE", help="CSV or such, a spreadsheet, Parquet, Stata or SPSS.")
    ],
    goal: Any = None,
    levers: Annotated[
        list[str] | None,
        _repeated("--lever", "What may be set; doses as COL=0..10:5.", None, "COL[=VALUE]"),
    ] = None,
    baseline: Annotated[
        str | None, _single("The action that the others are compared with.", None, "ACTION")
    ] = None,
    among: Annotated[
        list[str] | None,
        _repeated("--among", "Answer for a subgroup, or for the treated.", None, "EVENT"),
    ] = None,
    before: Annotated[
        list[str] | None,
        _repeated("--before", "Columns that are settled before the levers, with commas.", _ROLES),
    ] = None,
    after: Annotated[
        list[str] | None, _repeated("--after", "Columns that are settled after them.", _ROLES)
    ] = None,
    ignore: Annotated[
        list[str] | None, _repeated("--ignore", "Columns to leave out.", _ROLES)
    ] = None,
    ignore_rest: Annotated[
        bool,
        Option(
            "--ignore-rest", help="Leave out all columns without a role.", rich_help_panel=_ROLES
        ),
    ] = False,
    graph: Annotated[
        str | None,
        _single("Edges such as A -> B; dagitty, DOT or Tetrad; a network.", _ROLES, "FILE"),
    ] = None,
    randomized: Annotated[
        list[str] | None,
        _repeated("--randomized", "A lever that was assigned at random.", _DESIGN, "COL"),
    ] = None,
    cluster: Annotated[
        str | None, _single("Rows that share this are not independent.", _DESIGN)
    ] = None,
    weight: Annotated[str | None, _single("Sampling weights.", _DESIGN)] = None,
    instrument: Annotated[
        str | None, _single("What moves the lever, and the outcome only through it.", _DESIGN)
    ] = None,
    experiment: Annotated[
        str | None, _single("The column with the name or position of the variable set.", _DESIGN)
    ] = None,
    count: Annotated[
        list[str] | None,
        _repeated("--count", "The counts of a frequency table, or of each outcome.", PANEL),
    ] = None,
    reading: Any = None,
    strategies: options.Strategies = None,
    trials: Annotated[
        int | None,
        Option(metavar="N", help="Worlds in the tournament; 0 for none. [default: 50 to 200]"),
    ] = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    timeout: options.Timeout = 10,
    html: options.Html = None,
    format: options.Format = "table",
) -> None:
    """Say which lever to pull, from your own table, and how far to trust it."""
    from causaltourney.analysis.advice.advising import advise
    from causaltourney.reports.advice.report import advice_report

    if goal is None:
        raise InputError("name a goal: --target EVENT, --maximize, --minimize or --utility")
    check_outputs(html, None)
    with progress_bar("Advising") as progress:
        advice = advise(
            table,
            goal,
            levers or (),
            before=before or (),
            after=after or (),
            ignore=ignore or (),
            ignore_rest=ignore_rest,
            graph=graph,
            baseline=baseline,
            among=among or (),
            randomized=randomized or (),
            cluster=cluster,
            weight=weight,
            instrument=instrument,
            count=count or (),
            experiment=experiment,
            strategies=strategies or (),
            trials=trials,
            seed=seed,
            progress=progress,
            jobs=jobs,
            timeout=timeout,
            **reading,
        )
    emit(advice_report(advice, brief=format == "table"), format)
    if html:
        write_page(advice_report(advice, brief=False), html)
    opinions = advice.tournament.opinions if advice.tournament else ()
    raise Exit(int(any(opinion.failed for opinion in opinions)))
