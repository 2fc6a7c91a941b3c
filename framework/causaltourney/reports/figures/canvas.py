"""matplotlib's figure, in the charts' common look. Importing this imports matplotlib."""

import contextlib
import io
import warnings
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from matplotlib import rc_context, style
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.ticker import ScalarFormatter

from causaltourney.reports.figures.chart import INK, SOFT

_SAVING: dict[str, Any] = {"svg.fonttype": "none", "pdf.fonttype": 42}
_STYLE: dict[str, Any] = {
    "font.size": 10,
    "font.sans-serif": ["DejaVu Sans"],
    "text.color": INK,
    "text.parse_math": False,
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
    "legend.handletextpad": 0.4,
}


class Canvas(Figure):
    """A figure that shows in a notebook without pyplot, and whose files keep text as text."""

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with rc_context(_SAVING):  # type: ignore[arg-type]
            super().savefig(*arguments, **options)

    def allow_formulas_on_scales(self) -> None:
        """Let a user choose a log scale, whose numbers are formulas. Names stay plain text."""
        for axis in (one for axes in self.axes for one in (axes.xaxis, axes.yaxis)):
            if isinstance(axis.get_major_formatter(), ScalarFormatter):
                for tick in (*axis.majorTicks, *axis.minorTicks):
                    tick.label1.set_parse_math(True)

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        self.savefig(file := io.BytesIO(), format="png", dpi=200)
        return file.getvalue(), {"width": round(100 * self.get_figwidth())}


@contextlib.contextmanager
def styled(salt: str) -> Iterator[None]:
    """Draw in the common look, whatever the user's settings. The salt makes SVG repeatable."""
    settings = ["default", _STYLE, _SAVING, {"svg.hashsalt": salt}]
    with style.context(settings), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
        yield


@lru_cache(maxsize=4096)
def line_inches(line: str, size: float, bold: bool) -> float:
    """How wide a line of text is drawn, with the little that fitting it to pixels may add."""
    font = FontProperties(family=["DejaVu Sans"], size=size, weight="bold" if bold else "normal")
    with warnings.catch_warnings(action="ignore"):
        return text_to_path.get_text_width_height_descent(line, font, ismath=False)[0] / 72 * 1.04
