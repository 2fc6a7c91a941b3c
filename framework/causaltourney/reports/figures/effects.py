"""Seeing beside doing, as a picture."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from causaltourney.analysis.effects import Effects
from causaltourney.reports.figures.chart import (
    BLUE,
    FAINT,
    NAME_INCHES,
    ORANGE,
    SOFT,
    Chart,
    add_key,
    folded,
    label_axes,
    named_rows,
    rows_size,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_ROWS = 20


def effects_chart(effects: Effects, see: Mapping[str, float | None]) -> Chart:
    """The best actions' values, with any value of seeing their settings."""
    labels = list(effects.do)[:_MOST_ROWS]

    def draw(figure: Figure) -> None:
        axes = named_rows(figure, "", [folded(label, NAME_INCHES) for label in labels], top=0.6)
        done, seen = (np.array([*map(one.get, labels)], float) for one in (effects.do, see))
        rows = range(len(labels))
        axes.hlines(rows, done, seen, color=FAINT)
        marks = {
            "If done": axes.plot(done, rows, "o", color=BLUE, markersize=5)[0],
            "If seen": axes.plot(seen, rows, "D", color=ORANGE, fillstyle="none")[0],
            "Left alone": axes.axvline(effects.baseline, color=SOFT, linewidth=1, linestyle=":"),
        }
        names = [name for name in marks if see or name != "If seen"]
        place = {"loc": "upper right", "borderaxespad": 0.2, "columnspacing": 1}
        add_key(figure, [marks[name] for name in names], names, ncols=3, **place)
        label_axes(axes, effects.goal.quantity[0].upper() + effects.goal.quantity[1:])
        axes.locator_params("x", nbins=5)

    caption = "Seeing beside doing" if see else "Doing"
    caption += f", for the best {len(labels)} actions" * (len(labels) < len(effects.do))
    return Chart("effects", f"{caption}.", rows_size([[label] for label in labels]), draw)
