"""Reports as LaTeX. Tables have the rules of booktabs, or plain ones where that is not loaded."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import batched, groupby, zip_longest

from causaltourney.contracts.report import Command, Report, Section, TextTable
from causaltourney.reports.escaping import latex_text, one_line
from causaltourney.reports.wrapping import wrapped

_ROWS_ON_A_PAGE, _ROWS_OF_A_HEAD = 40, 4
_EMS_OF_A_LETTER = 0.48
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
    pieces = [rows for some in _side_by_side(part) for rows in _pages(_names_wrapped(some))]
    letters = max(sum(widths) + 3 * len(widths) for widths in map(_widths, pieces))
    small = rf"\ifdim\linewidth<{_EMS_OF_A_LETTER * letters:.0f}em{_SMALL}\fi"
    heads = [rf"\caption{{{latex_text(part.title)}}}", rf"\label{{{part.label}}}"]
    lines, stacked = [], max(1, _ROWS_ON_A_PAGE // (len(pieces[0].rows) + _ROWS_OF_A_HEAD))
    for some in batched(pieces, stacked, strict=False):
        tabulars = "\n\\par\\medskip\n".join(map(_tabular, some))
        lines += [r"\begin{table}", r"\centering", *heads, r"\smallskip", _RULES, small]
        lines += [tabulars, r"\end{table}"]
        heads = [rf"\caption{{Table~\ref{{{part.label}}}, continued.}}"]
    return "\n".join(lines)


def _side_by_side(table: TextTable) -> Iterator[TextTable]:
    """The table, cut between the columns of a sweep that is too wide. Each part has the names."""
    widths, kept = _widths(table), list[int]()
    for at, head in enumerate(table.columns):
        full = sum(widths[one] + 2 for one in (*kept, at)) > _SMALL_LETTERS_ON_A_LINE
        if full and "\n" in head and len(kept) > len(table.left):
            yield table.only(kept)
            kept = [one for one in kept if one in table.left]
        kept.append(at)
    yield table.only(kept)


def _pages(table: TextTable) -> list[TextTable]:
    """The table, in pieces that are each no longer than a page."""
    pages = batched(table.rows, _ROWS_ON_A_PAGE, strict=False)
    return [replace(table, rows=rows) for rows in pages] or [table]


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
    pieces = "\n\n".join(rf"\noindent{_tabular(page, kinds)}\medskip" for page in _pages(part))
    return f"{title}\n{{{_SMALL}\n{pieces}}}" if wide else f"{title}\n{pieces}"


def _tabular(table: TextTable, kinds: str = "") -> str:
    def line(cells: Sequence[str]) -> str:
        texts = (latex_text(c) if at in table.left else _numbers(c) for at, c in enumerate(cells))
        return " & ".join(texts) + r" \\"

    kinds = kinds or "".join("rl"[at in table.left] for at in range(len(table.columns)))
    spans = _spans(table.columns)
    lines = [*[_PART_RULE] * bool(spans), rf"\begin{{tabular}}{{{kinds}}}", r"\toprule", *spans]
    lines += [line(_last_lines(table.columns)), r"\midrule", *map(line, table.rows)]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}"])


def _spans(heads: Sequence[str]) -> list[str]:
    """A row of the upper lines that neighbouring heads share, and its rules; if there are any."""
    cells, rules, done = [], [], 0
    for text, some in groupby(head.rpartition("\n")[0].replace("\n", " by ") for head in heads):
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
