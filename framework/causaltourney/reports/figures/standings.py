"""Figures of one leaderboard: its intervals, its pairs, and what each place costs in reading."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from causaltourney.arrays import Floats, Ints
from causaltourney.reports.figures.chart import (
    BLUE,
    FAINT,
    INK,
    LINE,
    ORANGE,
    SOFT,
    WIDTH,
    Chart,
    framed,
    named_rows,
    room_for,
    short,
)
from causaltourney.reports.intervals import measure_digits
from causaltourney.tournament.numbers import amount, fixed
from causaltourney.tournament.ranking import Leaderboard, Standing
from causaltourney.tournament.statistics import LEVEL

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_WITH_NUMBERS = 12
_NOTHING = 0.1
"""Where a log scale shows that nothing was read."""


def verdicts(board: Leaderboard) -> Ints:
    """1 where the row is significantly better than the column, -1 where it is worse, else 0."""
    return np.asarray(np.sign(board.lead) * (board.p_value < LEVEL), np.int64)


def leaderboard_chart(board: Leaderboard, scope: str) -> Chart:
    """Each strategy's score with its interval, or its regret where there is no score."""
    scored = all(standing.score for standing in board.standings)
    estimates = [standing.score or standing.regret for standing in board.standings]
    names, left = _names(board)

    def draw(figure: "Figure") -> None:
        axes, rows = named_rows(figure, f"{short(scope)}: leaderboard", names), range(len(names))
        value, low, high = np.array([(e.value, e.low, e.high) for e in estimates]).T
        axes.hlines(rows, low, high, color=BLUE, linewidth=2)
        axes.plot(value, rows, "o", color=BLUE, markersize=4)
        axes.set_xlabel("Score (0 is a guess, 100 the best)" if scored else "Regret")

    size = (left + 3.6, 1 + 0.24 * max(len(names), 2))
    return Chart(f"{scope}-leaderboard", "The leaderboard, with 95% intervals.", size, draw)


def head_to_head_chart(board: Leaderboard, scope: str) -> Chart:
    """The row's lead over the column, coloured and marked where it is significant."""
    (names, margin), signs = _names(board), verdicts(board)
    numbers = len(names) <= _MOST_WITH_NUMBERS
    across, down = (0.75, 0.34) if numbers else (0.22, 0.22)
    right = max(0.2, 5 - margin - across * len(names))

    def draw(figure: "Figure") -> None:
        from matplotlib.colors import ListedColormap

        title = f"{short(scope)}: the row's lead in {board.measure}"
        axes = framed(figure, title, margin, margin, right, top=0.55)
        edges, rows = np.arange(len(names) + 1) - 0.5, range(len(names))
        tints = ListedColormap(["#fbdcc4", "#f3f5f7", "#c9e3f5"])
        axes.pcolormesh(edges, edges, signs, cmap=tints, vmin=-1, vmax=1, edgecolors="white")
        for sign, marker, colour in ((1, "^", BLUE), (-1, "v", ORANGE)):
            row, column = np.nonzero(signs == sign)
            axes.plot(column - 0.4 * numbers, row, marker, color=colour, markersize=5)
        for row, column in np.argwhere(~np.eye(len(names), dtype=bool) & numbers):
            lead = fixed(board.lead[row, column], measure_digits(board.measure))
            axes.text(column + 0.45, row, lead, ha="right", va="center", size=9)
        axes.set_xticks(rows, names, rotation=90)
        axes.set_yticks(rows, names)
        axes.invert_yaxis()
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
        key, (width, height) = "▲ better   ▼ worse   unmarked: tied", figure.get_size_inches()
        figure.text(0.05 / width, 1 - 0.28 / height, key, va="top", size=9, color=SOFT)

    size = (margin + across * len(names) + right, margin + down * len(names) + 0.55)
    return Chart(f"{scope}-head-to-head", "Every pair, compared trial by trial.", size, draw)


def _loss(board: Leaderboard, standing: Standing) -> tuple[float, ...]:
    """Regret with its interval. Over goals of different units, as a share of a guess's."""
    if board.has_regrets:
        return tuple(vars(standing.regret).values())
    score = standing.score
    return tuple(1 - x / 100 for x in (score.value, score.high, score.low)) if score else ()


def frugality_chart(board: Leaderboard, scope: str, tags: Mapping[str, str]) -> Chart | None:
    """Regret against the numbers read, with the names in a column so that none overlap."""
    losses = {s.strategy: _loss(board, s) for s in board.standings if s.numbers_read is not None}
    known = [standing for standing in board.standings if losses.get(standing.strategy)]
    standings = sorted(known, key=lambda standing: -losses[standing.strategy][0])
    if not standings:
        return None
    regret, low, high = np.array([losses[standing.strategy] for standing in standings]).T
    measure = "Regret" if board.has_regrets else "Regret, as a share of a guess's"
    reads = np.log10([max(standing.numbers_read or 0, _NOTHING) for standing in standings])
    beaten = (reads[:, None] >= reads) & (regret[:, None] >= regret)
    beaten = (beaten & ~beaten.T).any(axis=1)
    height = max(2.3, 0.85 * LINE * len(standings))

    def draw(figure: "Figure") -> None:
        axes = framed(figure, f"{short(scope)}: regret against reading", 0.76, 0.55, right=1.75)
        first, last = np.floor(reads.min()), np.ceil(reads.max() + 0.1)
        powers = np.arange(first, last + 1, np.ceil((last - first) / 5))
        axes.set_xticks(powers, [amount(10**power).replace(".0", "") for power in powers])
        top = 1.08 * float(np.fmax(high, regret).max()) or 1
        axes.set(xlim=(first - 0.2, last), ylim=(0, top), xlabel="Numbers read", ylabel=measure)
        axes.plot(reads[~beaten], regret[~beaten], color=BLUE, linewidth=1, drawstyle="steps-post")
        axes.vlines(reads, low, high, color=SOFT, linewidth=1)
        levels, edge = top * _apart(regret / top, 0.8 * LINE / height), last + (last - first) / 30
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
            name = short(standing.strategy, 23)
            axes.text(edge, levels[at], name, va="center", size=9, color=colour, gid=f"name {tag}")

    caption = (
        "Mean regret against the numbers read from the data for a decision, on a log scale. "
        "Diamonds mark the strategies that none beats without reading more."
    )
    return Chart(f"{scope}-regret-against-reading", caption, (WIDTH, height + 0.95), draw)


def _names(board: Leaderboard) -> tuple[list[str], float]:
    """The strategies' names, and the inches that they need."""
    names = [short(standing.strategy, 36) for standing in board.standings]
    return names, room_for(names)


def _apart(heights: Floats, gap: float) -> Floats:
    """Falling heights from 1 to 0, moved until they are at least ``gap`` apart."""
    steps = gap * np.arange(len(heights))
    raised = np.maximum.accumulate(np.maximum(heights[::-1], gap / 2) - steps) + steps
    return np.asarray(np.minimum(raised[::-1], 1 - steps))
