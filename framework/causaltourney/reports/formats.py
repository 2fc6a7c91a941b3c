"""The built-in values of ``--format``. They reach the catalog through an entry point."""

import csv
import io
import json
from collections.abc import Callable, Sequence
from typing import Any

from causaltourney.contracts.report import Command, Format, Report, TextTable
from causaltourney.reports.escaping import html_text, latex_text, markdown_text, one_line

_ROWS_ON_A_PAGE = 40
_LETTERS_ON_A_LINE = 72
_SMALL_LETTERS_ON_A_LINE = 82
_PROSE = 30
"""The letters from which a column of words may be wrapped."""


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


def _latex(report: Report) -> str:
    def line(cells: Sequence[str]) -> str:
        return " & ".join(map(latex_text, cells)) + r" \\"

    def tabular(part: TextTable, kinds: str, start: int) -> str:
        head = [rf"\noindent\begin{{tabular}}{{{kinds}}}", r"\hline", line(part.columns)]
        body = map(line, part.rows[start : start + _ROWS_ON_A_PAGE])
        return "\n".join([*head, r"\hline", *body, r"\hline", r"\end{tabular}"])

    def table(part: TextTable) -> str:
        part = part.within(_SMALL_LETTERS_ON_A_LINE, gap=2)
        title = rf"\par\medskip\noindent\textbf{{{latex_text(part.title)}}}\par\nobreak"
        (kinds, wide), starts = _latex_columns(part), range(0, len(part.rows) or 1, _ROWS_ON_A_PAGE)
        pieces = "\n\n".join(tabular(part, kinds, start) for start in starts)
        small = r"\footnotesize\setlength{\tabcolsep}{4pt}"
        return f"{title}\n{{{small}\n{pieces}}}" if wide else f"{title}\n{pieces}"

    def command(part: Command) -> str:
        caption, words = latex_text(part.caption), latex_text(part.line)
        return rf"{{\raggedright {caption} \texttt{{{words}}}\par}}"

    return _joined(report, latex_text, table, command)


def _latex_columns(table: TextTable) -> tuple[str, bool]:
    """The column types, and whether the table needs small print. Prose shares the room left."""
    widths = table.widths
    needed = sum(widths) + 3 * len(widths)
    wide = needed > _LETTERS_ON_A_LINE
    prose = {at: widths[at] for at in table.left if wide and widths[at] >= _PROSE}
    room = max(1 - (needed - sum(prose.values())) / _LETTERS_ON_A_LINE, 0.4)
    kinds = (
        rf"p{{{room / len(prose):.2f}\linewidth}}" if at in prose else "rl"[at in table.left]
        for at in range(len(widths))
    )
    return "".join(kinds), wide


def _html(report: Report) -> str:
    def row(part: TextTable, tag: str, cells: Sequence[str]) -> str:
        sides = ("left" if at in part.left else "right" for at in range(len(cells)))
        pairs = zip(sides, map(html_text, cells), strict=True)
        return "".join(f'<{tag} style="text-align:{side}">{cell}</{tag}>' for side, cell in pairs)

    def table(part: TextTable) -> str:
        head = f"<thead><tr>{row(part, 'th', part.columns)}</tr></thead>"
        body = "".join(f"<tr>{row(part, 'td', cells)}</tr>" for cells in part.rows)
        caption = f"<caption>{html_text(part.title)}</caption>"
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
    Format("latex", _latex),
    Format("html", _html),
)
