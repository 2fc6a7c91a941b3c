"""Curves with bands, over the values of a parameter."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from causaltourney.arrays import Floats
from causaltourney.contracts.parameters import Value, show
from causaltourney.reports.figures.chart import (
    COLOURS,
    FAINT,
    INK,
    axes_inches,
    colour_and_marker,
    folded,
    inches,
)
from causaltourney.tournament.statistics import Estimate

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D

_LOG_RANGE = 20
_TICK_GAP = 0.13
_MOST_MARKERS = 10
_DASHES = ("-", "--", ":", "-.")


def parameter_axis(
    axes: Axes, values: Sequence[Value], label: Callable[[str], str] = str
) -> Floats:
    """Lay a parameter's values along the x axis, on a log scale if they span much. Their places.

    ``label`` gives the text for a value that is no number.
    """
    across = axes_inches(axes)[0]
    if not is_numeric(values):
        places = np.arange(len(values), dtype=float)
        names = [folded(label(show(value)), across / len(values)) for value in values]
        size = 10 if inches(names) < across / len(values) else 8
        step = math.ceil(inches(names, size) * len(values) / across) or 1
        axes.set_xticks(places[::step], names[::step], size=size)
        axes.set_xlim(-0.5, len(values) - 0.5)
        return places
    numbers = np.array(values, float)
    if 0 < _LOG_RANGE * numbers.min() <= numbers.max():
        axes.set_xscale("log")
        axes.set_xticks([], minor=True)
    places = _along(axes, numbers)
    ticks: list[int] = []
    names = [f"{number:,.6g}" for number in numbers]
    gap = max(_TICK_GAP, (inches(names) + 0.05) / across) * np.ptp(places)
    for at in sorted(range(len(values)), key=lambda at: _roundness(numbers[at])):
        if all(abs(places[at] - places[other]) > gap for other in ticks):
            ticks.append(at)
    axes.set_xticks(numbers[ticks], [names[at] for at in ticks])
    return numbers


def is_numeric(values: Sequence[Value]) -> bool:
    """Whether the values lie on a line, so that a curve may join them."""
    return not any(isinstance(value, bool | str) for value in values)


def draw_curve(
    axes: Axes,
    places: Floats,
    estimates: Sequence[Estimate | None],
    look: int | None,
    *,
    scale: float = 1,
    joined: bool = True,
    tag: str = "",
) -> Line2D:
    """One series with its 95% band, in the colour and marker numbered ``look``.

    Once the colours are used up, they return with other markers and dashes. Without a look it is a
    grey line in the background, whose band only a page's script shows. ``tag`` lets that find it.
    """
    order = np.argsort(places)
    rows = [(e.value, e.low, e.high) if e else (np.nan,) * 3 for e in estimates]
    x, (value, low, high) = places[order], scale * np.array(rows)[order].T
    (turn, at), shown = divmod(look or 0, len(COLOURS)), look is not None
    colour, marker = (INK, "") if look is None else colour_and_marker(look)
    band = {"color": colour, "gid": tag and f"band {tag}", "zorder": 2}
    if joined:
        axes.fill_between(x, low, high, alpha=0.16 * shown, linewidth=0, **band)  # type: ignore[arg-type]
    else:
        axes.vlines(x, low, high, alpha=0.5 * shown, linewidth=3, **band)  # type: ignore[arg-type]
    lone = not joined or np.isfinite(value).sum() == 1
    (line,) = axes.plot(
        x,
        value,
        color=colour if shown else FAINT,
        linestyle=_DASHES[turn % len(_DASHES)] if joined else "none",
        linewidth=1.6 if shown else 0.8,
        marker=marker if shown else "." * int(lone),
        markersize=4.5,
        markevery=None if lone else _marked(_along(axes, x)),
        zorder=4 - at / 10 if shown else 1.5,
        gid=tag and f"{'line' if shown else 'line faint'} {tag}",
    )
    return line


def _along(axes: Axes, numbers: Floats) -> Floats:
    """Numbers as far apart as the x axis draws them."""
    return np.log10(numbers) if axes.get_xscale() == "log" else numbers


def _marked(places: Floats) -> list[int]:
    """The points that get a marker: all of a few, or some that are evenly spread."""
    if len(places) <= _MOST_MARKERS:
        return list(range(len(places)))
    wanted = np.linspace(places[0], places[-1], _MOST_MARKERS // 2)
    return sorted({int(np.abs(places - place).argmin()) for place in wanted})


def _roundness(number: float) -> tuple[int, int]:
    """Lower for the numbers that make better ticks."""
    digits = f"{abs(number):.6e}"[:8].replace(".", "").rstrip("0")
    return len(digits), "13524".find(digits[:1]) % 6
