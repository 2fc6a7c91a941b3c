"""How the strategies fare as one parameter of a scenario changes."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from causaltourney.reports.figures.chart import (
    COLOURS,
    WIDTH,
    Chart,
    add_key,
    folded,
    framed,
    key_shape,
    label_axes,
)
from causaltourney.reports.figures.curves import draw_curve, is_numeric, parameter_axis
from causaltourney.reports.view import LOSSES, View
from causaltourney.tournament.statistics import Estimate

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LEADERS = 5
"""How many strategies get a colour for their place where there are not enough colours for all."""
_LOWEST_SCORE = -100


def looks(view: View, best_first: Sequence[str]) -> dict[str, int]:
    """The strategies that stand out: the best, and all that the user named.

    Where it can, each keeps its look in all figures. Those chosen for a figure keep their order.
    """
    overall = list(view.strategies) or view.results.leaderboard.labels
    if len(overall) <= len(COLOURS) or view.named.issuperset(overall):
        return {label: at for at, label in enumerate(overall) if label in best_first}
    leaders = best_first if len(best_first) < len(COLOURS) else best_first[:_LEADERS]
    shown = [label for label in best_first if label in leaders or label in view.named]
    own = {label: at for at, label in enumerate(overall[:_LEADERS]) if label in shown}
    free = [*reversed(range(len(COLOURS))), *range(len(COLOURS), len(overall))]
    spare = (look for look in free if look not in own.values())
    rest = sorted(
        set(shown) - set(own), key=lambda one: (one not in view.named, overall.index(one))
    )
    own |= dict(zip(rest, spare, strict=False))
    return {label: own[label] for label in shown}


def sweep_chart(view: View, parameter: str, tags: Mapping[str, str]) -> Chart | None:
    """Some strategies in colour with their bands, and any others in grey behind them."""
    values, rows = list(view.parts[parameter]), view.by(parameter)
    if not rows:
        return None
    shown, joined = looks(view, list(rows)), is_numeric(values)
    others = len(rows) - len(shown)
    names = [folded(view.label(label), 1.9, 9) for label in shown]
    names += [f"{others} other{'s' * (others > 1)}"] * bool(others)
    what = f"{view.label(view.measure)} by {view.label(parameter)}"

    def draw(figure: Figure) -> None:
        columns, key = key_shape(names, figure.get_figwidth())
        axes = framed(figure, f"{view.heading}: {what}", 0.65, key + 0.45)
        places, lines = parameter_axis(axes, values, view.label), {}
        shifts = np.linspace(-0.35, 0.35, len(rows) + 2)[1:-1] * (not joined)
        for shift, (label, row) in zip(shifts, rows.items(), strict=True):
            look, tag = shown.get(label), tags[label]
            lines[label] = draw_curve(axes, places + shift, row, look, joined=joined, tag=tag)
            lines[label].set_label(view.label(label))
        axes.set_ylim(_limits(rows, shown, view.measure))
        label_axes(axes, view.label(parameter), view.axis)
        axes.grid(axis="y")
        handles = [lines.pop(label) for label in shown] + list(lines.values())[:1]
        place = {"loc": "lower center", "borderaxespad": 0, "columnspacing": 1}
        add_key(figure, handles, names, ncols=columns, fontsize=9, **place)

    pooled = ", over all values of the other parameters" * (len(view.parts) > 1)
    caption = f"{what[:1].upper()}{what[1:]}, with 95% intervals{pooled}."
    name = f"{view.name}-{view.measure}-by-{parameter}"
    return Chart(name, caption, (WIDTH, 3.1 + key_shape(names, WIDTH)[1]), draw)


def _limits(
    rows: Mapping[str, Sequence[Estimate | None]], shown: Mapping[str, int], measure: str
) -> tuple[float, float]:
    """Room for the shown bands, and for the other lines unless they are far worse than a guess."""
    heights: list[float] = [0] if measure in LOSSES else []
    for label, row in rows.items():
        for one in filter(None, row):
            band = np.maximum([one.low, one.high], min(one.value, _LOWEST_SCORE))
            heights += [one.value, *band] if label in shown else [max(one.value, _LOWEST_SCORE)]
    low, high = float(np.nanmin(heights)), float(np.nanmax(heights))
    slack = max(0.05 * (high - low), 0 if measure in LOSSES else 1) or 0.01
    return low - slack, high + slack
