"""Reports as LaTeX. Tables have the rules of booktabs, or plain ones where that is not loaded."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, zip_longest

from causaltourney.contracts.report import Command, Report, Section, TextTable
from causaltourney.reports.escaping import latex_text, one_line
from causaltourney.reports.wrapping import wrapped

_ROWS_ON_A_PAGE = 40
_LETTERS_ON_A_LINE = 72
_SMALL_LETTERS_ON_A_LINE = 82
_PROSE = 30
"""The letters from which a column of words may be wrapped."""
_RULES = "".join(rf"\providecommand{{\{rule}rule}}{{\hline}}" for rule in ("top", "mid", "bottom"))
_PART_RULE = r"\ifdefined\cmidrule\else\def\cmidrule(#1){\cline}\fi"
_SMALL = r"\footnotesize\setlength{\tabcolsep}{4pt}"


def latex(report: Report) -> str:
    """The sections in order. Beside a table that has a label, all else is a comment."""
    tables = [part for part in report.sections if isinstance(part, TextTable)]
    if any(table.label for table in tables):
        return "\n".join(map(_for_a_paper, report.sections)) + "\n"
    return "\n\n".join([_RULES] * bool(tables) + list(map(_in_the_text, report.sections))) + "\n"


def _for_a_paper(part: Section) -> str:
    if not isinstance(part, TextTable):
        texts = (part.caption, part.line) if isinstance(part, Command) else (part,)
        return "\n".join(f"% {one_line(text)}" for text in texts)
    kinds = "".join("rl"[at in part.left] for at in range(len(part.columns)))
    wide = sum(_widths(part)) + 3 * len(kinds) > _LETTERS_ON_A_LINE
    heads = [rf"\caption{{{latex_text(part.title)}}}", rf"\label{{{part.label}}}"]
    lines = []
    for tabular in _tabulars(_names_wrapped(part), kinds):
        lines += [r"\begin{table}", r"\centering", *heads, r"\smallskip", _RULES, *[_SMALL] * wide]
        lines += [tabular, r"\end{table}"]
        heads = [rf"\caption{{Table~\ref{{{part.label}}}, continued.}}"]
    return "\n".join(lines)


def _names_wrapped(table: TextTable) -> TextTable:
    """The table with a further row for each line of a name that would make it too wide."""
    numbers = sum(width + 2 for at, width in enumerate(_widths(table)) if at not in table.left)
    room, rows = max(_SMALL_LETTERS_ON_A_LINE - numbers, _PROSE), []
    for row in table.rows:
        lines = (wrapped(cell, room) if at in table.left else [cell] for at, cell in enumerate(row))
        rows += [[line or "" for line in some] for some in zip_longest(*lines)]
    return replace(table, rows=rows)


def _in_the_text(part: Section) -> str:
    if isinstance(part, str):
        return latex_text(part)
    if isinstance(part, Command):
        return (
            rf"{{\raggedright {latex_text(part.caption)} \texttt{{{latex_text(part.line)}}}\par}}"
        )
    part = part.within(_SMALL_LETTERS_ON_A_LINE, gap=2)
    title = rf"\par\medskip\noindent\textbf{{{latex_text(part.title)}}}\par\nobreak"
    kinds, wide = _column_types(part)
    pieces = "\n\n".join(rf"\noindent{tabular}\medskip" for tabular in _tabulars(part, kinds))
    return f"{title}\n{{{_SMALL}\n{pieces}}}" if wide else f"{title}\n{pieces}"


def _tabulars(table: TextTable, kinds: str) -> list[str]:
    """The table, in pieces that each fit a page."""

    def line(cells: Sequence[str]) -> str:
        texts = (latex_text(c) if at in table.left else _numbers(c) for at, c in enumerate(cells))
        return " & ".join(texts) + r" \\"

    spans = _spans(table.columns)
    head = [*[_PART_RULE] * bool(spans), rf"\begin{{tabular}}{{{kinds}}}", r"\toprule", *spans]
    head += [line(_last_lines(table.columns)), r"\midrule"]
    starts = range(0, len(table.rows) or 1, _ROWS_ON_A_PAGE)
    bodies = (map(line, table.rows[start : start + _ROWS_ON_A_PAGE]) for start in starts)
    return ["\n".join([*head, *body, r"\bottomrule", r"\end{tabular}"]) for body in bodies]


def _spans(heads: Sequence[str]) -> list[str]:
    """A row of the upper lines that neighbouring heads share, and its rules; if there are any."""
    cells, rules, done = [], [], 0
    for text, some in groupby(head.rpartition("\n")[0].replace("\n", ", ") for head in heads):
        count = len(list(some))
        cells.append(rf"\multicolumn{{{count}}}{{c}}{{{latex_text(text)}}}")
        if text:
            rules.append(rf"\cmidrule(lr){{{done + 1}-{done + count}}}")
        done += count
    return [" & ".join(cells) + r" \\", " ".join(rules)] if rules else []


def _last_lines(heads: Sequence[str]) -> list[str]:
    return [head.rpartition("\n")[2] for head in heads]


def _widths(table: TextTable) -> list[int]:
    return replace(table, columns=_last_lines(table.columns)).widths


def _numbers(cell: str) -> str:
    """Negative numbers are set as formulas, which gives them a minus sign for their hyphen."""
    return re.sub(r"(^| |\{\[\})(-\d+(?:\.\d+)?)", r"\1$\2$", latex_text(cell))


def _column_types(table: TextTable) -> tuple[str, bool]:
    """The column types, and whether the table needs small print. Prose shares the room left."""
    widths = table.widths
    needed = sum(widths) + 3 * len(widths)
    wide = needed > _LETTERS_ON_A_LINE
    wordy = [at for at in table.left if any(row[at].count(" ") > 1 for row in table.rows)]
    prose = {at: widths[at] for at in wordy if wide and widths[at] >= _PROSE}
    room = max(1 - (needed - sum(prose.values())) / _LETTERS_ON_A_LINE, 0.4)
    kinds = (
        rf"p{{{room / len(prose):.2f}\linewidth}}" if at in prose else "rl"[at in table.left]
        for at in range(len(widths))
    )
    return "".join(kinds), wide
