"""Charts, their common look, and turning one into a file's bytes."""

import io
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from causaltourney.reports.escaping import one_line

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
_LETTER = 0.08
"""The inches that a letter of a name takes, on average."""

_STYLE: dict[str, Any] = {
    "font.size": 10,
    "font.sans-serif": ["DejaVu Sans"],
    "text.parse_math": False,
    "text.color": INK,
    "axes.titlesize": 10,
    "axes.edgecolor": SOFT,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e8ebee",
    "figure.titlesize": 11,
    "figure.titleweight": "bold",
    "figure.labelsize": 10,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
}
_UNDATED: dict[str, dict[str, None]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


@dataclass(frozen=True)
class Chart:
    """A figure that is yet to be drawn. ``name`` names its files, and ``size`` is in inches."""

    name: str
    caption: str
    size: tuple[float, float]
    draw: Callable[["Figure"], None]

    def rendered(self, *formats: str) -> list[bytes]:
        """The figure as ``svg``, ``png`` or ``pdf``, whatever the user's matplotlib settings."""
        from matplotlib import style
        from matplotlib.figure import Figure

        files = [io.BytesIO() for _ in formats]
        settings = ["default", _STYLE, {"svg.hashsalt": self.name}]
        with style.context(settings), warnings.catch_warnings():  # type: ignore[arg-type]
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
            figure = Figure(self.size)
            self.draw(figure)
            for file, kind in zip(files, formats, strict=True):
                figure.savefig(file, format=kind, dpi=160, metadata=_UNDATED.get(kind))
        return [file.getvalue() for file in files]


def short(text: str, most: int = 28) -> str:
    """A name on one line. A long one loses its middle, as variants differ at their ends."""
    line = one_line(text)
    return line if len(line) <= most else f"{line[: most // 2]}…{line[-((most - 1) // 2) :]}"


def framed(
    figure: "Figure", title: str, left: float, bottom: float, right: float = 0.2, top: float = 0.4
) -> "Axes":
    """Axes under a title, with margins in inches. This is far quicker than a layout engine."""
    width, height = figure.get_size_inches()
    figure.text(0.05 / width, 1 - 0.08 / height, title, va="top", weight="bold")
    spans = (1 - (left + right) / width, 1 - (bottom + top) / height)
    return figure.add_axes((left / width, bottom / height, *spans))


def room_for(names: Sequence[str]) -> float:
    """The inches that the longest line of some names needs beside an axis."""
    return 0.3 + _LETTER * max(len(line) for name in names for line in name.split("\n"))


def named_rows(figure: "Figure", title: str, names: Sequence[str]) -> "Axes":
    """Axes with a row for each name, the first on top."""
    axes = framed(figure, title, room_for(names), 0.55)
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.grid()
    return axes


def add_key(figure: "Figure", handles: Sequence[Any], names: Sequence[str], **place: Any) -> None:
    """A legend that also shows names with a leading underscore, which matplotlib would drop."""
    legend = figure.legend(handles, ["name"] * len(names), **place)
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set_text(name)
