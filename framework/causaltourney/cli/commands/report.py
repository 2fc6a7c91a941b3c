"""``causaltourney report``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from causaltourney.cli import options
from causaltourney.cli.options import option
from causaltourney.cli.publishing import check_outputs, publish
from causaltourney.errors import InputError

if TYPE_CHECKING:
    from causaltourney.reports.view import Choices

_Many = list[str] | None


def report(
    folder: Annotated[Path, Argument(metavar="DIR", help="The folder that `run --out` wrote.")],
    details: options.Details = False,
    html: options.Html = None,
    figures: options.Figures = None,
    format: options.Format = "table",
    strategies: Annotated[_Many, option("--strategy", "NAME", "Show it. Repeatable.")] = None,
    scenario: Annotated[str | None, option("--scenario", "NAME", "Show only this one.")] = None,
    where: Annotated[_Many, option("--where", "KEY=VALUE", "Show only these cells.")] = None,
    measures: Annotated[
        _Many, option("--measure", "NAME", "score, accuracy, regret or error. Repeatable.")
    ] = None,
    labels: Annotated[
        _Many, option("--label", "NAME=TEXT", "Print this text for a name. Repeatable.")
    ] = None,
    columns: Annotated[
        _Many, option("--columns", "A,B", "The table's, such as rank,score,samples.")
    ] = None,
    caption: Annotated[str | None, option("--caption", "TEXT", "The table's caption.")] = None,
    table_label: Annotated[
        str | None, option("--table-label", "KEY", "The table's label in LaTeX.")
    ] = None,
    kinds: Annotated[
        _Many, option("--figure", "NAME", "Draw only this: leaderboard, samples, ... Repeatable.")
    ] = None,
    formats: Annotated[
        _Many, option("--figure-format", "pdf|svg|png", "Write only this kind. Repeatable.")
    ] = None,
    size: Annotated[
        str | None, option("--size", "WxH", "The figures' size in inches, such as 3.3x2.5.")
    ] = None,
    title: Annotated[
        str | None, option("--title", "TEXT", 'The figures\' title, or "" for none.')
    ] = None,
) -> None:
    """Print a saved run again, or make its figures and tables. It needs none of its plugins."""
    from causaltourney.reports.view import nameable
    from causaltourney.tournament.saved.loading import load_run

    drawing = {
        "figures": kinds,
        "formats": formats,
        "size": size and options.figure_size(size),
        "title": title,
    }
    drawing = {key: value for key, value in drawing.items() if value is not None}
    if drawing and not figures:
        raise InputError("--figure, --figure-format, --size and --title need --figures DIR")
    check_outputs(html, figures)
    results = load_run(folder)
    choices: Choices = {
        "strategies": strategies or (),
        "scenario": scenario,
        "where": options.single_settings(where, "--where"),
        "measure": measures or (),
        "labels": dict(options.named_label(pair, nameable(results)) for pair in labels or ()),
    }
    keys = [key.strip() for some in columns or () for key in some.split(",")]
    table = {"columns": keys or None, "caption": caption, "table_label": table_label}
    table = {key: value for key, value in table.items() if value is not None}
    publish(results, format, details, html, figures, choices, table, drawing)
