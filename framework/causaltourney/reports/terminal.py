"""Reports for a terminal, in which no text is ever read as markup or as a control code."""

import re

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from causaltourney.contracts.report import Command, Report, TextTable

_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_NARROWEST_NAME = 8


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
    widths = table.widths
    gap = int(sum(widths) + 2 * (len(widths) - 1) <= room or len(table.left) > 1)
    drawn = RichTable(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 0, 0, gap), pad_edge=False)
    least = [min(w, _NARROWEST_NAME) if at in table.left else w for at, w in enumerate(widths)]
    if (needed := sum(least) + (1 + gap) * (len(widths) - 1)) > room:
        drawn.width = needed
    for position, column in enumerate(table.columns):
        words = position in table.left
        drawn.add_column(
            Text(printable(column)),
            justify="left" if words else "right",
            no_wrap=not words,
            overflow="fold",
            min_width=least[position],
        )
    for row in table.rows:
        drawn.add_row(*(Text(printable(cell)) for cell in row))
    return drawn
