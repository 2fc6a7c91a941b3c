"""Reports for a terminal, in which no text is ever read as markup or as a control code."""

import re
from collections.abc import Iterable

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from causaltourney.contracts.report import Command, Report, TextTable
from causaltourney.reports.wrapping import wrapped

_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Text with its control characters, other than line ends, spelled out."""
    return _CONTROLS.sub(lambda match: repr(match[0])[1:-1], text)


def terminal_text(report: Report) -> str:
    """The report's sections, in colour if stdout is a terminal, and as wide as that is."""
    console = Console(highlight=False, markup=False, emoji=False, force_jupyter=False)
    with console.capture() as captured:
        previous = None
        for section in report.sections:
            if previous is not None and (
                isinstance(section, TextTable) or not isinstance(previous, str)
            ):
                console.print()
            if isinstance(section, TextTable):
                if section.title:
                    console.print(Text(printable(section.title), style="bold"))
                console.print(_table(section, console.width), crop=False)
            elif isinstance(section, Command):
                console.print(Text(printable(section.caption)))
                console.print(Text(f"  {printable(section.line)}", style="cyan"), soft_wrap=True)
            else:
                console.print(Text(printable(section)))
            previous = section
    return "".join(f"{line.rstrip()}\n" for line in captured.get().splitlines())


def _table(table: TextTable, room: int) -> RichTable:
    table = table.within(room, gap=1)
    cells = [[*map(printable, column)] for column in zip(table.columns, *table.rows, strict=True)]
    widths = [_widest(line for cell in column for line in cell.split("\n")) for column in cells]
    gap = int(sum(widths) + 2 * (len(widths) - 1) <= room or len(table.left) > 1)
    gaps = (1 + gap) * (len(widths) - 1)
    least = {
        at: _widest(word for cell in cells[at] for word in wrapped(cell, 0)) for at in table.left
    }
    while sum(widths) + gaps > room and (loose := [a for a in least if widths[a] > least[a]]):
        widths[max(loose, key=widths.__getitem__)] -= 1
    drawn = RichTable(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 0, 0, gap), pad_edge=False)
    if sum(widths) + gaps > room:
        drawn.width = sum(widths) + gaps
    heads, *rows = (
        [Text("\n".join(wrapped(c, width, cell_len))) for c, width in zip(row, widths, strict=True)]
        for row in zip(*cells, strict=True)
    )
    for at, head in enumerate(heads):
        drawn.add_column(head, justify="left" if at in table.left else "right", no_wrap=True)
    for row in rows:
        drawn.add_row(*row)
    return drawn


def _widest(lines: Iterable[str]) -> int:
    return max(map(cell_len, lines))
