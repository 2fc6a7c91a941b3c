"""Charts, the parts that they share, and turning one into a figure or a file's bytes."""

from __future__ import annotations

import io
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from causaltourney.errors import InputError, at
from causaltourney.reports.escaping import one_line
from causaltourney.reports.wrapping import tokens, wrapped

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

BLUE, ORANGE, INK, SOFT, FAINT = "#0072b2", "#d55e00", "#1b1f24", "#555e68", "#c3c9d0"
COLOURS = (BLUE, ORANGE, "#009e73", "#cc79a7", "#e69f00", "#56b4e9", INK)
"""Okabe and Ito's palette for colour-blind readers. Each colour also has a marker of its own."""
MARKERS = "os^Dv<P"
WIDTH = 4.8
"""Inches. At this width, text is still legible when a phone scales the figure to fit."""
LINE = 0.19
"""The inches that a line of text takes."""
NAME_INCHES, _NAME_LETTERS = 2.2, 25
"""The room for a line of a name beside an axis, and about how many letters that holds."""
_SIDES = (1, 40)
_LEAST_AXES = (1, 0.4)
_LONGEST_TOKEN = 40
_MOST_LINES = 6
_KEY_HANDLE = 0.5
_UNDATED: dict[str, dict[str, None]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


class Cramped(InputError):
    """A figure is too small for its labels."""


@dataclass(frozen=True)
class Chart:
    """A figure that is yet to be drawn. ``name`` names its files, and ``size`` is in inches.

    A ``title`` takes the place of the one that ``draw`` gives to ``framed``; it may be empty.
    Unless its size is ``fixed``, it grows until its labels fit.
    """

    name: str
    caption: str
    size: tuple[float, float]
    draw: Callable[[Figure], None]
    title: str | None = None
    fixed: bool = False

    def adjusted(self, size: Sequence[float] | None, title: str | None) -> Chart:
        """The chart with a user's size and title, where they gave one."""
        least, most = _SIDES
        if size is not None and not (len(size) == 2 and all(least <= x <= most for x in size)):
            raise InputError(f"a size is a width and a height of {least} to {most} inches: {size}")
        width, height = self.size if size is None else size
        return replace(self, size=(width, height), title=title, fixed=size is not None)

    def figure(self) -> Figure:
        """The chart, drawn on a matplotlib figure that pyplot knows nothing of."""
        from causaltourney.reports.figures.canvas import Canvas, styled

        with styled(self.name), at(self.name):
            figure = Canvas(self.size)
            if self.title is not None:
                _add_title(figure, self.title)
            try:
                self.draw(figure)
            except Cramped:
                if self.fixed:
                    raise
                return replace(self, size=(1.2 * self.size[0], 1.2 * self.size[1])).figure()
        figure.allow_formulas_on_scales()
        return figure

    def rendered(self, *formats: str) -> list[bytes]:
        """The figure as ``svg``, ``png`` or ``pdf``, whatever the user's matplotlib settings."""
        from causaltourney.reports.figures.canvas import styled

        figure, files = self.figure(), [io.BytesIO() for _ in formats]
        with styled(self.name):
            for file, kind in zip(files, formats, strict=True):
                figure.savefig(file, format=kind, dpi=160, metadata=_UNDATED.get(kind))
        return [file.getvalue() for file in files]


def colour_and_marker(look: int) -> tuple[str, str]:
    """Those of the series with this number. Once the colours are used up, they shift markers."""
    turn, at = divmod(look, len(COLOURS))
    return COLOURS[at], MARKERS[(at + turn) % len(MARKERS)]


def short(text: str, most: int = 28) -> str:
    """A name on one line. A long one loses its middle, as variants differ at their ends."""
    line = one_line(text)
    return line if len(line) <= most else f"{line[: most // 2]}…{line[-((most - 1) // 2) :]}"


def folded(text: str, room: float, size: float = 10, bold: bool = False) -> str:
    """A name on lines of about ``room`` inches. Only an outsize token or text is cut."""
    whole = "".join(
        short(t, _LONGEST_TOKEN) + " " * t.endswith(" ") for t in tokens(one_line(text))
    )
    lines = wrapped(whole, room, lambda line: inches([line], size, bold))
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES - 2 : -1] = ["…"]
    return "\n".join(lines)


def inches(texts: Sequence[str], size: float = 10, bold: bool = False) -> float:
    """The width of the longest line of some texts."""
    from causaltourney.reports.figures.canvas import line_inches

    lines = (line for text in texts for line in text.split("\n"))
    return max((line_inches(line, size, bold) for line in lines), default=0)


def depth(texts: Sequence[str]) -> int:
    """The most lines that any of some texts has."""
    return 1 + max((text.count("\n") for text in texts), default=0)


def framed(
    figure: Figure, title: str, left: float, bottom: float, right: float = 0.2, top: float = 0.4
) -> Axes:
    """Axes under a title, with margins in inches. This is far quicker than a layout engine.

    ``top`` allows for one line of title, and moves with the lines that there are.
    """
    (width, height), given = figure.get_size_inches(), figure.findobj(_is_title)
    text = given[0].get_text() if given else _add_title(figure, title)  # type: ignore[attr-defined]
    top += LINE * (depth([text]) - 1) if text else -0.27
    spans = (width - left - right, height - bottom - top)
    if spans[0] < _LEAST_AXES[0] or spans[1] < _LEAST_AXES[1]:
        raise Cramped(
            f"{width:g} by {height:g} inches leave no room beside the labels; "
            "choose a larger size, fewer strategies or shorter labels"
        )
    return figure.add_axes((left / width, bottom / height, spans[0] / width, spans[1] / height))


def _add_title(figure: Figure, title: str) -> str:
    width, height = figure.get_size_inches()
    text = folded(title, width - 0.15, bold=True)
    figure.text(0.05 / width, 1 - 0.08 / height, text, va="top", weight="bold", label="title")
    return text


def _is_title(artist: Any) -> bool:
    return bool(artist.get_label() == "title")


def axes_inches(axes: Axes) -> tuple[float, float]:
    """The width and the height of some axes."""
    return axes.bbox.width / axes.figure.dpi, axes.bbox.height / axes.figure.dpi


def label_axes(axes: Axes, x: str = "", y: str = "") -> None:
    """Name axes whose limits are set. They make room for long names and for wide numbers."""
    (across, up), box = axes_inches(axes), axes.get_position()
    width, height = across / box.width, up / box.height
    x, y = folded(x, width - 0.3), folded(y, max(up, 1.5))
    axes.set_xlabel(x, loc="right" if inches([x]) > across else "center")
    axes.set_ylabel(y)
    numbers = [label.get_text() for label in axes.get_yticklabels()] if y else []
    left = max(box.x0, (room_for(numbers) + LINE * depth([y])) / width)
    bottom = box.y0 + LINE * (depth([x]) - 1) / height
    axes.set_position(box.from_extents(left, bottom, *box.max))


def room_for(names: Sequence[str]) -> float:
    """The inches that the longest line of some names needs beside an axis."""
    return 0.2 + inches(names)


def rows_size(names: Sequence[Sequence[str]]) -> tuple[float, float]:
    """A size for ``named_rows``, from the parts of each name. This needs no matplotlib."""
    rows = [[line for part in name for line in wrapped(part, _NAME_LETTERS)] for name in names]
    lines = min(max(map(len, rows)), _MOST_LINES * max(map(len, names)))
    return WIDTH, 1.1 + max((0.04 + 0.2 * lines) * len(rows), 0.7)


def named_rows(figure: Figure, title: str, names: Sequence[str], top: float = 0.4) -> Axes:
    """Axes with a row for each name, the first on top."""
    axes = framed(figure, title, room_for(names), 0.55, top=top)
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.5, -0.5)
    fit_rows(axes, names)
    axes.grid()
    return axes


def fit_rows(axes: Axes, names: Sequence[str]) -> None:
    """Refuse a height at which the rows' names would be printed over each other."""
    if (lacking := 0.12 * sum(depth([name]) for name in names) - axes_inches(axes)[1]) > 0:
        more = math.ceil(10 * lacking) / 10
        raise Cramped(f"its {len(names)} rows need {more:g} inches more in height")


def key_shape(names: Sequence[str], width: float) -> tuple[int, float]:
    """The columns of a key in small print that fit a width, and the inches that it is high."""
    widths = sorted((_KEY_HANDLE + inches([name], 9) for name in names), reverse=True)
    columns = sum(total <= width for total in accumulate(widths)) or 1
    rows = math.ceil(len(names) / columns)
    extra = sorted((depth([name]) - 1 for name in names), reverse=True)[:rows]
    return columns, LINE * rows + 0.15 * sum(extra) + 0.15


def add_key(figure: Figure, handles: Sequence[Any], names: Sequence[str], **place: Any) -> None:
    """A legend that also shows names with a leading underscore, which matplotlib would drop."""
    legend = figure.legend(handles, ["name"] * len(names), **place)
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set_text(name)
