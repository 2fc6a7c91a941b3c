"""The built-in values of ``--format``. They reach the catalog through an entry point."""

import csv
import io
import json
from collections.abc import Callable, Sequence
from typing import Any

from causaltourney.contracts.report import Command, Format, Report, TextTable
from causaltourney.reports.escaping import html_text, markdown_text, one_line
from causaltourney.reports.latex import latex

_PROSE_EMS = 8


def spreadsheet_text(value: Any) -> Any:
    """A cell that no spreadsheet reads as a formula."""
    formula = isinstance(value, str) and (
        value.startswith(("\t", "\r")) or value.lstrip().startswith(tuple("=+-@"))
    )
    return f"'{value}" if formula else value


def _table(report: Report) -> str:
    from causaltourney.reports.terminal import terminal_text

    return terminal_text(report)


def _json(report: Report) -> str:
    return json.dumps(report.data, indent=2, allow_nan=False) + "\n"


def _csv(report: Report) -> str:
    columns = list(dict.fromkeys(column for record in report.records for column in record))
    rows = ([record.get(column) for column in columns] for record in report.records)
    return _csv_line(columns) + "".join(map(_csv_line, rows))


def _csv_line(row: Sequence[Any]) -> str:
    # The writer quotes only the line ends that it uses itself, so it is given both.
    text = io.StringIO()
    csv.writer(text, lineterminator="\r\n").writerow(map(spreadsheet_text, row))
    return text.getvalue().removesuffix("\r\n") + "\n"


def _markdown(report: Report) -> str:
    def table(part: TextTable) -> str:
        rule = [":--" if at in part.left else "--:" for at in range(len(part.columns))]
        head, *body = (map(markdown_text, row) for row in (part.columns, *part.rows))
        title = f"**{markdown_text(part.title)}**\n\n" if part.title.strip() else ""
        return title + "\n".join(f"| {' | '.join(row)} |" for row in (head, rule, *body))

    def command(part: Command) -> str:
        lines = (f"    {one_line(line)}" for line in part.line.split("\n"))
        return "\n".join([markdown_text(part.caption), "", *lines])

    return _joined(report, markdown_text, table, command)


def _html(report: Report) -> str:
    def row(part: TextTable, tag: str, cells: Sequence[str]) -> str:
        def cell(text: str, words: bool) -> str:
            prose = text.count(" ") > 1 and (words or tag == "th")
            wrapping = f"min-width:{_PROSE_EMS * words}em" if prose else "white-space:pre"
            style = f"text-align:{'left' if words else 'right'};{wrapping}"
            return f'<{tag} style="{style}">{html_text(text)}</{tag}>'

        return "".join(cell(text, at in part.left) for at, text in enumerate(cells))

    def table(part: TextTable) -> str:
        head = f"<thead><tr>{row(part, 'th', part.columns)}</tr></thead>"
        body = "".join(f"<tr>{row(part, 'td', cells)}</tr>" for cells in part.rows)
        style = "caption-side:top;text-align:left;font-weight:600"
        caption = f'<caption style="{style}">{html_text(part.title)}</caption>'
        return f"<table>{caption}{head}<tbody>{body}</tbody></table>"

    def text(plain: str) -> str:
        return f"<p>{html_text(plain)}</p>"

    def command(part: Command) -> str:
        return f"{text(part.caption)}<pre><code>{html_text(part.line)}</code></pre>"

    return _joined(report, text, table, command)


def _joined(
    report: Report,
    text: Callable[[str], str],
    table: Callable[[TextTable], str],
    command: Callable[[Command], str],
) -> str:
    parts = [
        table(part)
        if isinstance(part, TextTable)
        else command(part)
        if isinstance(part, Command)
        else text(part)
        for part in report.sections
    ]
    return "\n\n".join(parts) + "\n"


TABLE, JSON, CSV = Format("table", _table), Format("json", _json), Format("csv", _csv)
MARKDOWN, LATEX, HTML = (
    Format("markdown", _markdown),
    Format("latex", latex),
    Format("html", _html),
)
