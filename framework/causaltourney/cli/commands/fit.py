"""``causaltourney fit``."""

from typing import Annotated, Any

from typer import Argument

from causaltourney.cli import options, people_options
from causaltourney.cli.console import emit, progress_bar, write_page
from causaltourney.cli.goal_options import with_goal
from causaltourney.cli.options import option
from causaltourney.cli.publishing import check_outputs
from causaltourney.cli.table_options import with_reading


@with_goal
@with_reading
def fit(
    responses: Annotated[
        list[str], Argument(metavar="RESPONSES...", help="Tables of answers, or a folder of them.")
    ],
    stimuli: Annotated[str, option("--stimuli", "FILE|DIR", "A table, or a folder from design.")],
    strategies: people_options.Strategies = None,
    response: Annotated[
        str | None,
        option("--response", "KIND", "softmax, lapse or rating. [default: softmax, or rating]"),
    ] = None,
    scale: Annotated[
        str | None,
        option("--scale", "LOW..HIGH|fitted", "The ratings' scale. [default: 0 or -100 to 100]"),
    ] = None,
    mixtures: Annotated[
        list[str] | None, option("--mixture", "A+B", "Also fit a mixture of two. Repeatable.")
    ] = None,
    per: Annotated[
        str | None,
        option("--per", "person|group", "Whose parameters are fitted. [default: person]"),
    ] = None,
    settings: options.Settings = None,
    defaults: people_options.Defaults = False,
    folds: Annotated[int, option("--folds", "N", "Folds of cross-validation; 0 for none.")] = 5,
    scenario: Annotated[
        str | None,
        option("--scenario", "NAME|FILE", "Also score the strategies in this tournament."),
    ] = None,
    trials: options.Trials = None,
    participant: Annotated[
        str | None, option("--participant", "COL", "Who answered. [default: participant]")
    ] = None,
    stimulus: Annotated[
        str | None, option("--stimulus", "COL", "What was shown. [default: stimulus]")
    ] = None,
    answer: Annotated[
        str | None, option("--answer", "COL", "What was answered. [default: response]")
    ] = None,
    keys: Annotated[
        list[str] | None,
        option("--options", "KEYS", "The answers that stand for the options, as f,j."),
    ] = None,
    where: Annotated[
        list[str] | None,
        option("--where", "COL=VALUE", "Keep such answers or stimuli; or COL!=VALUE. Repeatable."),
    ] = None,
    reading: Any = None,
    goal: Any = None,
    lever: people_options.Levers = None,
    seed: options.Seed = 0,
    html: options.Html = None,
    format: options.Format = "table",
) -> None:
    """Fit strategies to people's answers, and compare them as models."""
    from causaltourney.analysis.people.fitting import fit
    from causaltourney.reports.people.fits import fit_report

    check_outputs(html, None)
    with progress_bar("Fitting") as progress:
        found = fit(
            responses,
            stimuli,
            strategies or (),
            response=response,
            scale=scale,
            mixtures=mixtures or (),
            per=per,
            defaults=defaults,
            settings=options.swept_settings(settings),
            folds=folds,
            scenario=scenario,
            trials=trials,
            participant=participant,
            stimulus=stimulus,
            answer=answer,
            options=keys or (),
            where=where or (),
            target=goal,
            levers=lever or (),
            seed=seed,
            progress=progress,
            **reading,
        )
    emit(fit_report(found, brief=format == "table"), format)
    if html:
        write_page(fit_report(found), html)
