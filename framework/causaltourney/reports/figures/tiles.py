"""The sides and the tiles of a map."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from causaltourney.analysis.maps.axes import Axis, Bin
from causaltourney.arrays import Floats
from causaltourney.reports.figures.chart import LINE, Cramped, depth, folded, inches

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.collections import QuadMesh

_CLOSEST = 0.13
"""The least inches from one line of small print to the next."""


class Side:
    """An axis whose levels are a step apart. Adjoining bins are named by their edges."""

    def __init__(self, axis: Axis) -> None:
        self.size = len(axis.levels)
        bins = [level for level in axis.levels if isinstance(level, Bin) and level.low < level.high]
        edges = sorted({edge for one in bins for edge in (one.low, one.high)})
        adjoining = len(edges) - 1 == len(bins) == self.size
        names = [f"{edge:z.6g}" for edge in edges] if adjoining else axis.labels
        self.names = [folded(name, 1.7, 9) for name in names]
        self._ticks = np.arange(len(names)) - 0.5 * adjoining
        self._room = _CLOSEST * depth(self.names) * self.size
        self.shortest = self._room * any(isinstance(level, str) for level in axis.levels)
        """The inches that it needs: a number can be read between two others, but no word."""

    def foot(self, length: float) -> tuple[float, int]:
        """The inches that the names take below a side so long, and their angle."""
        if (widest := inches(self.names, 9)) < length / self.size - 0.04:
            return LINE * depth(self.names), 0
        return widest, 90

    def name(self, set_ticks: Callable[..., Any], length: float, angle: int = 0) -> None:
        """Name each level, or every few numbers if they are closer than lines of text."""
        if length < self.shortest:
            raise Cramped(f"its {self.size} names need {self.shortest - length:.1f} inches more")
        step = math.ceil(self._room / length)
        set_ticks(self._ticks[::step], self.names[::step], size=9, rotation=angle)


def draw_tiles(axes: Axes, tiles: Floats, **style: Any) -> QuadMesh:
    """``tiles`` has the axes (across, up), and may have one for a colour."""
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    edges = (np.arange(size + 1) - 0.5 for size in tiles.shape[:2])
    return axes.pcolormesh(*edges, tiles.swapaxes(0, 1), edgecolors="white", linewidth=0.6, **style)
