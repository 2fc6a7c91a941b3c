"""``causaltourney map``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from causaltourney.cli import options
from causaltourney.cli.console import emit, say, write_page
from causaltourney.errors import InputError

if TYPE_CHECKING:
    from causaltourney.analysis.maps.bins import Bins


def map_(
    folder: Annotated[Path, Argument(metavar="DIR", help="The folder that `run --out` wrote.")],
    by: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="A parameter of the scenario or of a strategy, or a property of the worlds. "
            "Give one or two; without any, the choices are listed.",
        ),
    ] = None,
    strategies: Annotated[
        list[str] | None,
        Option(
            "--strategy",
            metavar="NAME",
            help="Repeat to name those to compare. One that was swept stands at its best setting, "
            "judged on fresh trials; a full label names one setting. [default: all]",
        ),
    ] = None,
    where: Annotated[
        list[str] | None,
        Option(metavar="KEY=V1,V2", help="Keep these values of a parameter, or of scenario."),
    ] = None,
    bins: Annotated[
        list[str] | None,
        Option(
            metavar="[NAME=]N|EDGES",
            help="A property's number of bins, or their edges, as in 0,0.5,1. [default: 5]",
        ),
    ] = None,
    measure: Annotated[str, Option(metavar="NAME", help="score, accuracy or regret.")] = "score",
    difference: Annotated[
        bool, Option("--difference", help="Draw the first strategy's lead over the second.")
    ] = False,
    figure: Annotated[
        Path | None, Option(metavar="FILE", help="Also write the figure: .svg, .png or .pdf.")
    ] = None,
    labels: Annotated[
        list[str] | None,
        Option("--label", metavar="NAME=TEXT", help="The figure's text for a name. Repeatable."),
    ] = None,
    size: Annotated[str | None, Option(metavar="WxH", help="The figure's size in inches.")] = None,
    title: Annotated[str | None, Option(metavar="TEXT", help='Its title, or "" for none.')] = None,
    html: options.Html = None,
    format: options.Format = "table",
) -> None:
    """Show where each strategy of a saved run wins, by parameters or properties of the worlds."""
    from causaltourney.analysis.maps.winners import map_winners
    from causaltourney.formats.outputs import check_output
    from causaltourney.formats.writing import write_new
    from causaltourney.reports.figures.export import FORMATS
    from causaltourney.reports.maps import map_report

    kind = figure.suffix[1:].lower() if figure else FORMATS[0]
    if kind not in FORMATS:
        raise InputError(f"{figure}: a figure's name ends in .svg, .png or .pdf")
    for path in filter(None, (figure, html)):
        check_output(path)
    found = map_winners(
        folder,
        by or (),
        strategies or (),
        where=options.swept_settings(where, "--where"),
        bins=_bins(bins or []),
        measure=measure,
    )
    texts = dict(options.named_label(pair, found.strategies) for pair in labels or ())
    inches = options.figure_size(size) if size else None
    report = map_report(found, difference=difference, labels=texts, size=inches, title=title)
    emit(report, format)
    if figure:
        write_new(figure, *report.pictures[0].rendered(kind))
        say(f"Wrote {figure}")
    if html:
        write_page(report, html)


def _bins(texts: list[str]) -> Bins | dict[str, Bins]:
    """From ``N`` or ``E1,E2,...``, which need a ``NAME=`` in front if there are several."""
    found: dict[str, Bins] = {}
    for text in texts:
        name, _, numbers = text.rpartition("=")
        try:
            found[name] = [*map(float, numbers.split(","))] if "," in numbers else int(numbers)
        except ValueError:
            raise InputError(
                f"--bins needs a number, or edges as in 0,0.5,1, not {text!r}"
            ) from None
    if "" in found and len(texts) > 1:
        raise InputError("each of several --bins needs its property's name, as in best_lead=4")
    return found.get("", found)
