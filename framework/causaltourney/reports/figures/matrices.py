"""Figures that are grids: each strategy against each other, and in each scenario."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from causaltourney.arrays import Ints
from causaltourney.reports.figures.chart import (
    BLUE,
    LINE,
    NAME_INCHES,
    ORANGE,
    SOFT,
    WIDTH,
    Chart,
    Cramped,
    depth,
    fit_rows,
    folded,
    framed,
    inches,
    room_for,
)
from causaltourney.reports.intervals import measure_digits
from causaltourney.reports.view import LOSSES, SCENARIO, View
from causaltourney.tournament.numbers import fixed
from causaltourney.tournament.ranking import Leaderboard
from causaltourney.tournament.statistics import LEVEL

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_WITH_NUMBERS = 12
_TOP = 0.55


def verdicts(board: Leaderboard) -> Ints:
    """1 where the row is significantly better than the column, -1 where it is worse, else 0."""
    return np.asarray(np.sign(board.lead) * (board.p_value < LEVEL), np.int64)


def head_to_head_chart(view: View) -> Chart | None:
    """The row's lead over the column, coloured and marked where it is significant."""
    board, signs = view.board, verdicts(view.board)
    names = [folded(view.label(one.strategy), NAME_INCHES) for one in board.standings]
    if len(names) < 2:
        return None

    def draw(figure: Figure) -> None:
        from matplotlib.colors import ListedColormap

        title = f"{view.heading}: the row's lead in {view.label(board.measure)}"
        axes, across = _grid(figure, title, "▲ better   ▼ worse   unmarked: tied", names, names)
        tints, numbers = ListedColormap(["#fbdcc4", "#f3f5f7", "#c9e3f5"]), across > 0.65
        edges = np.arange(len(names) + 1) - 0.5
        axes.pcolormesh(edges, edges, signs, cmap=tints, vmin=-1, vmax=1, edgecolors="white")
        for sign, marker, colour in ((1, "^", BLUE), (-1, "v", ORANGE)):
            row, column = np.nonzero(signs == sign)
            axes.plot(column - 0.4 * numbers, row, marker, color=colour, markersize=5)
        for row, column in np.argwhere(~np.eye(len(names), dtype=bool) & numbers):
            lead = _number(board.lead.item(row, column), measure_digits(board.measure))
            axes.text(column + 0.45, row, lead, ha="right", va="center", size=9)

    size = _size(names, names, 0.75 if len(names) <= _MOST_WITH_NUMBERS else 0.22)
    return Chart(f"{view.name}-head-to-head", "Every pair, compared trial by trial.", size, draw)


def scenarios_chart(view: View) -> Chart | None:
    """Each strategy's measure in each scenario, the bluer the better."""
    found, loss = view.by(SCENARIO), view.measure in LOSSES
    if not found:
        return None
    values = np.array([[one.value if one else np.nan for one in row] for row in found.values()]).T
    shades = 1 - values / (np.nanmax(values) or 1) if loss else values / 100
    rows, columns = (
        [folded(view.label(str(name)), NAME_INCHES) for name in names]
        for names in (view.parts[SCENARIO], found)
    )
    what = f"{view.label(view.measure)} by scenario"
    texts = {at: _number(x, 3 * loss) for at, x in np.ndenumerate(values) if not np.isnan(x)}
    widest = inches(list(texts.values()), 9)

    def draw(figure: Figure) -> None:
        from matplotlib.colors import LinearSegmentedColormap

        key = "The bluer, the better" + "; blank: not played" * bool(np.isnan(values).any())
        axes, across = _grid(figure, f"{view.heading}: {what}", key, rows, columns)
        tints = LinearSegmentedColormap.from_list("", ["#f5b183", "#f3f5f7", "#62abdc"])
        edges = (np.arange(len(names) + 1) - 0.5 for names in (columns, rows))
        axes.pcolormesh(*edges, shades, cmap=tints, vmin=-1, vmax=1, edgecolors="white")
        if across > widest:
            for (row, column), text in texts.items():
                axes.text(column, row, text, ha="center", va="center", size=9)

    size = _size(rows, columns, widest + 0.1)
    return Chart(f"{view.name}-{view.measure}-by-scenario", f"The {what}.", size, draw)


def _number(value: float, digits: int) -> str:
    """With the minus sign that axes have."""
    return fixed(value, digits).replace("-", "−")


def _size(rows: Sequence[str], columns: Sequence[str], across: float) -> tuple[float, float]:
    across, down = max(across, LINE * depth(columns)), 0.05 + LINE * depth(rows)
    width = max(WIDTH, room_for(rows) + across * len(columns) + 0.2)
    foot = _foot(columns, (width - room_for(rows) - 0.2) / len(columns))[0]
    return width, foot + down * max(len(rows), 3) + _TOP


def _foot(columns: Sequence[str], across: float) -> tuple[float, int]:
    """The inches that the columns' names take, and their angle: level, if they fit."""
    level = inches(columns) < across - 0.1
    return (0.15 + LINE * depth(columns), 0) if level else (room_for(columns), 90)


def _grid(
    figure: Figure, title: str, key: str, rows: Sequence[str], columns: Sequence[str]
) -> tuple[Axes, float]:
    """Axes with named rows and columns under a key, and the inches across a column."""
    width, height = figure.get_size_inches()
    across = (width - room_for(rows) - 0.2) / len(columns)
    foot, angle = _foot(columns, across)
    axes = framed(figure, title, room_for(rows), foot, top=_TOP)
    fit_rows(axes, rows)
    if across < 0.12 * depth(columns):
        raise Cramped(f"its {len(columns)} columns need more than {width:g} inches")
    axes.set_xticks(range(len(columns)), columns, rotation=angle)
    axes.set_yticks(range(len(rows)), rows)
    axes.set(xlim=(-0.5, len(columns) - 0.5), ylim=(len(rows) - 0.5, -0.5))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    figure.text(0.05 / width, axes.get_position().y1 + 0.1 / height, key, size=9, color=SOFT)
    return axes, across
