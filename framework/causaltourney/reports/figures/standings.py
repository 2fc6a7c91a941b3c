"""Figures of one leaderboard: its intervals, and what each place costs in reading."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from causaltourney.arrays import Floats
from causaltourney.reports.figures.chart import (
    BLUE,
    FAINT,
    INK,
    LINE,
    NAME_INCHES,
    SOFT,
    WIDTH,
    Chart,
    add_key,
    axes_inches,
    depth,
    fit_rows,
    folded,
    framed,
    inches,
    label_axes,
    named_rows,
    rows_size,
)
from causaltourney.reports.view import LOSSES, MEASURES, View
from causaltourney.tournament.numbers import amount
from causaltourney.tournament.ranking import Leaderboard, Standing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_NOTHING = 0.1
"""Where a log scale shows that nothing was read."""


def leaderboard_chart(view: View) -> Chart | None:
    """Each strategy's measure with its interval, the best on top."""
    found, sign = view.estimates(view.board), 1 if view.measure in LOSSES else -1
    if not found:
        return None
    order, scored = sorted(found, key=lambda one: sign * found[one].value), view.measure == "score"
    value, low, high = np.array([tuple(vars(found[one]).values()) for one in order]).T
    hollow = np.isin(order, list(view.incomplete))

    def draw(figure: Figure) -> None:
        room = min(NAME_INCHES, 0.46 * figure.get_figwidth())
        names = [folded(view.label(one), room) for one in order]
        top = 0.4 + LINE * bool(hollow.any())
        axes = named_rows(figure, f"{view.heading}: leaderboard", names, top)
        axes.hlines(range(len(order)), low, high, color=BLUE, linewidth=2)
        axes.plot(value, range(len(order)), "o", color=BLUE, markersize=4)
        if hollow.any():
            rings = axes.plot(value[hollow], np.flatnonzero(hollow), "o", color=BLUE, mfc="white")
            corner = 1, axes.get_position().y1
            place = {"loc": "lower right", "bbox_to_anchor": corner, "borderaxespad": 0}
            add_key(figure, rings, ["Declined cells count as guesses"], fontsize=9, **place)
        explained = scored and view.measure not in view.labels
        label_axes(axes, view.axis + " (0 is a guess, 100 the best)" * explained)
        axes.locator_params("x", nbins=max(2, int(axes_inches(axes)[0] / 0.6)))

    width, height = rows_size([[view.label(one)] for one in order])
    size = width, height + LINE * bool(hollow.any())
    chosen = f"-{view.measure}" * (bool(view.measures) and not scored)
    return Chart(f"{view.name}{chosen}-leaderboard", "With 95% intervals.", size, draw)


def _loss(board: Leaderboard, standing: Standing) -> tuple[float, ...]:
    """Regret with its interval. Over goals of different units, as a share of a guess's."""
    if board.has_regrets:
        return tuple(vars(standing.regret).values())
    score = standing.score
    return tuple(1 - x / 100 for x in (score.value, score.high, score.low)) if score else ()


def frugality_chart(view: View, tags: Mapping[str, str]) -> Chart | None:
    """Regret against the numbers read, with the names in a column so that none overlap."""
    board = view.board
    losses = {s.strategy: _loss(board, s) for s in board.standings if s.numbers_read is not None}
    known = [standing for standing in board.standings if losses.get(standing.strategy)]
    standings = sorted(known, key=lambda standing: -losses[standing.strategy][0])
    if not standings:
        return None
    regret, low, high = np.array([losses[standing.strategy] for standing in standings]).T
    loss = view.measure if view.measure in LOSSES else "regret"
    measure = view.labels.get(loss, MEASURES[loss]) + " / a guess's" * (not board.has_regrets)
    reads = np.log10([max(standing.numbers_read or 0, _NOTHING) for standing in standings])
    beaten = (reads[:, None] >= reads) & (regret[:, None] >= regret)
    beaten = (beaten & ~beaten.T).any(axis=1)
    names = [folded(view.label(standing.strategy), 1.6, 9) for standing in standings]
    lines = np.array([depth([name]) + 0.4 * ("\n" in name) for name in names])

    def draw(figure: Figure) -> None:
        title = f"{view.heading}: {view.label(loss)} against reading"
        axes = framed(figure, title, 0.65, 0.55, right=0.25 + inches(names, 9))
        axes.set_ylim(0, top := 1.08 * float(np.fmax(high, regret).max()) or 1)
        label_axes(axes, "Numbers read", measure)
        fit_rows(axes, names)
        across, height = axes_inches(axes)
        first, last = np.floor(reads.min()), np.ceil(reads.max() + 0.1)
        powers = np.arange(first, last + 1, np.ceil((last - first) * 0.5 / across))
        axes.set_xticks(powers, [amount(10**power).replace(".0", "") for power in powers])
        axes.set_xlim(first - 0.2, last)
        axes.plot(reads[~beaten], regret[~beaten], color=BLUE, linewidth=1, drawstyle="steps-post")
        axes.vlines(reads, low, high, color=SOFT, linewidth=1)
        levels = top * _apart(regret / top, lines * min(0.8 * LINE / height, 1 / lines.sum()))
        edge = last + (last - first) * 0.08 / across
        for at, standing in enumerate(standings):
            colour, tag = INK if beaten[at] else BLUE, tags[standing.strategy]
            leader = [reads[at], last, edge], [regret[at], levels[at], levels[at]]
            axes.plot(*leader, color=FAINT, linewidth=0.6, clip_on=False, gid=f"line faint {tag}")
            axes.plot(
                reads[at],
                regret[at],
                "o" if beaten[at] else "D",
                color=colour,
                markersize=4.5,
                clip_on=False,
                zorder=3,
                gid=f"line {tag}",
            )
            look = {"va": "center", "size": 9, "color": colour}
            axes.text(edge, levels[at], names[at], look, gid=f"name {tag}")

    caption = (
        "Mean regret against the numbers read from the data for a decision, on a log scale. "
        "Diamonds mark the strategies that none beats without reading more."
    )
    size = WIDTH, 0.95 + max(2.3, 0.85 * LINE * lines.sum())
    return Chart(f"{view.name}-regret-against-reading", caption, size, draw)


def _apart(heights: Floats, sizes: Floats) -> Floats:
    """Falling heights from 1 to 0, moved until things of these sizes, centred on them, fit."""
    above, below = (np.cumsum(some) - some / 2 for some in (sizes, sizes[::-1]))
    raised = np.maximum.accumulate(np.maximum(heights[::-1] - below, 0)) + below
    return np.asarray(np.minimum(raised[::-1], 1 - above))
