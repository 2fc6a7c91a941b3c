"""Figures of advice: a forest plot, dose-response curves, balance and overlap."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from causaltourney.analysis.advice.answer import Advice, Propensities
from causaltourney.reports.figures.chart import (
    BLUE,
    FAINT,
    NAME_INCHES,
    ORANGE,
    SOFT,
    WIDTH,
    Chart,
    add_key,
    folded,
    framed,
    label_axes,
    named_rows,
    rows_size,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_ROWS = 25
_BALANCED = 0.1


def advice_charts(advice: Advice) -> Iterator[Chart]:
    """The charts that an answer has something for."""
    if advice.contrasts:
        yield _forest(advice)
    for lever in advice.levers:
        curve = [
            (e.dose, e.estimate, e.low, e.high, np.nan if e.see is None else e.see)
            for e in advice.effects.values()
            if e.lever == lever and e.dose is not None and e.estimate is not None
        ]
        if len(curve) > 1:
            yield _dose_response(advice, lever, sorted(curve))
    if advice.balance:
        yield _balance(advice)
    if advice.propensities:
        yield _overlap(advice.propensities)


def _forest(advice: Advice) -> Chart:
    shown = advice.contrasts[:_MOST_ROWS]
    rows = [(one, "", BLUE) for one in shown]
    for one in advice.overlap.contrasts[:_MOST_ROWS] if advice.overlap else ():
        rows.append((one, "where rows overlap", ORANGE))
    lines = [[one.action, f"against {one.versus}", *filter(None, [why])] for one, why, _ in rows]

    def draw(figure: Figure) -> None:
        names = ["\n".join(folded(line, NAME_INCHES) for line in some) for some in lines]
        axes = named_rows(figure, "Differences between actions", names)
        axes.axvline(0, color=SOFT, linewidth=1)
        for place, (one, _, colour) in enumerate(rows):
            axes.hlines(place, one.low, one.high, color=colour, linewidth=2)
            axes.plot(one.difference, place, "s", color=colour, markersize=5)
        label_axes(axes, f"Difference in {advice.quantity}")
        axes.locator_params("x", nbins=5)

    size = rows_size(lines)
    return Chart("forest", "Each difference, with its 95% interval.", size, draw)


def _dose_response(advice: Advice, lever: str, curve: Sequence[tuple[float, ...]]) -> Chart:
    def draw(figure: Figure) -> None:
        axes = framed(figure, f"Response to {lever}", 0.85, 0.55, top=0.65)
        doses, values, low, high, seen = np.array(curve).T
        axes.fill_between(doses, low, high, color=BLUE, alpha=0.2, linewidth=0)
        lines = axes.plot(doses, values, "o-", color=BLUE, markersize=4)
        lines += axes.plot(doses, seen, "--", color=ORANGE)
        _key_above(figure, lines, ["If done", "If seen"])
        label_axes(axes, lever, advice.quantity)
        axes.grid()

    caption = "The value at each dose, with a band of 95% intervals, beside the raw means."
    return Chart(f"doses-{lever}", caption, (WIDTH, 3.4), draw)


def _balance(advice: Advice) -> Chart:
    shown = sorted(advice.balance, key=lambda one: -max(one.before, one.after))[:_MOST_ROWS]
    several = len({one.lever for one in shown}) > 1
    names = [f"{one.lever}: " * several + one.column for one in shown]

    def draw(figure: Figure) -> None:
        axes = named_rows(figure, "Balance", [folded(name, NAME_INCHES) for name in names])
        before, after = np.array([(one.before, one.after) for one in shown]).T
        places = range(len(shown))
        axes.axvline(_BALANCED, color=SOFT, linewidth=1, linestyle=":")
        axes.hlines(places, after, before, color=FAINT)
        marks = axes.plot(before, places, "o", color=ORANGE, fillstyle="none", clip_on=False)
        marks += axes.plot(after, places, "o", color=BLUE, clip_on=False)
        add_key(figure, marks, ["Before", "After"], loc="upper right", ncols=2, borderaxespad=0.2)
        axes.set_xlim(left=0)
        label_axes(axes, "Imbalance in SDs")

    caption = (
        "The largest imbalances, before and after adjustment. Under 0.1 is usually called good."
    )
    return Chart("balance", caption, rows_size([[name] for name in names]), draw)


def _overlap(found: Propensities) -> Chart:
    def draw(figure: Figure) -> None:
        axes = framed(figure, "Overlap", 0.75, 0.55, top=0.65)
        edges = np.linspace(0, 1, len(found.shown) + 1)
        steps = [
            axes.stairs(found.shown, edges, fill=True, color=BLUE, alpha=0.5),
            axes.stairs(found.others, edges, color=ORANGE, linewidth=2),
        ]
        _key_above(figure, steps, ["Rows that show it", "Other rows"])
        label_axes(axes, f"Propensity of {found.action}", "Share of the rows")

    caption = "How likely the best action was, in the rows that show it and in the others."
    return Chart("overlap", caption, (WIDTH, 2.8), draw)


def _key_above(figure: Figure, handles: Sequence[Any], names: Sequence[str]) -> None:
    corner = figure.axes[0].get_position().max
    add_key(figure, handles, names, loc="lower right", ncols=2, bbox_to_anchor=tuple(corner))
