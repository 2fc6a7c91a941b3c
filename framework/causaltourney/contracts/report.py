"""What commands print, apart from the format that they print it in."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from causaltourney.contracts.parameters import name_of
from causaltourney.display import shown


@dataclass(frozen=True)
class TextTable:
    """Rows of plain text. The columns whose positions are in ``left`` hold words, not numbers.

    A format that is short of room may leave out the ``optional`` columns, the first ones first.
    LaTeX sets a table that has a ``label`` whole, as a float whose caption is the title. Of
    a head with several lines, it sets all but the last once, over the columns that share them.
    """

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    left: Sequence[int] = (0,)
    optional: Sequence[int] = ()
    label: str = ""

    @property
    def widths(self) -> list[int]:
        """The letters in each column's longest cell."""
        return [max(map(len, cells)) for cells in zip(self.columns, *self.rows, strict=True)]

    def within(self, room: int, gap: int) -> TextTable:
        """The table with the optional columns that fit ``room`` letters, ``gap`` letters apart."""
        widths, kept = self.widths, list(range(len(self.columns)))
        for position in self.optional:
            if sum(widths[at] + gap for at in kept) - gap > room:
                kept.remove(position)
        return self.only(kept)

    def only(self, kept: Sequence[int]) -> TextTable:
        """The table with the columns at these positions."""
        columns, *rows = ([row[at] for at in kept] for row in (self.columns, *self.rows))
        left = [kept.index(at) for at in self.left if at in kept]
        return TextTable(self.title, columns, rows, left)


@dataclass(frozen=True)
class Command:
    """A line to paste into a shell, which no format wraps."""

    caption: str
    line: str


class Picture(Protocol):
    """A figure that is drawn only if a page shows it."""

    @property
    def caption(self) -> str:
        """What it shows, in a sentence."""

    def rendered(self, *formats: str) -> list[bytes]:
        """The figure as ``svg``, ``png`` or ``pdf``."""


Section = TextTable | Command | str


@shown("title", "sections")
@dataclass(frozen=True)
class Report:
    """One result for three kinds of reader. All text is plain; each format escapes it.

    ``sections`` are for people, ``data`` is unrounded JSON, and ``records`` are unrounded flat
    rows for a spreadsheet. A whole web page also shows the ``pictures``, ahead of the last
    ``appendices`` of its sections.
    """

    title: str
    sections: Sequence[Section]
    data: Mapping[str, Any]
    records: Sequence[Mapping[str, Any]]
    pictures: Sequence[Picture] = ()
    appendices: int = 0


@dataclass(frozen=True)
class Format:
    """A value of ``--format``. ``origin`` is the distribution that it came from."""

    name: str
    render: Callable[[Report], str]
    origin: str = ""


def report_format(render: Callable[[Report], str]) -> Format:
    """Make a format of a function from a ``Report`` to text. Its name is the function's."""
    return Format(name_of(render), render)
