"""The tables of a run's page: text, with what the page sorts, shades and draws it by."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from causaltourney.reports.figures.matrices import verdicts
from causaltourney.reports.intervals import measure_digits
from causaltourney.tournament.numbers import MISSING, fixed, interval, with_interval
from causaltourney.tournament.ranking import Leaderboard, Standing
from causaltourney.tournament.standings import RANKS, UNINFORMED, Measure, columns
from causaltourney.tournament.statistics import Estimate

_SIGNS = {1: ("▲", "better"), -1: ("▼", "worse"), 0: ("", "tied")}
_SHADES = 5


@dataclass(frozen=True)
class Entry:
    """A cell's text, the number that it sorts by, its CSS class, and what hovering over it shows.

    ``bar`` places an interval's low end, its value and its high end between 0 and 100.
    """

    text: str
    key: float | None = None
    look: str = ""
    hint: str = ""
    bar: tuple[float, ...] = ()


@dataclass(frozen=True)
class Grid:
    """A row for each strategy. ``upright`` turns the heads of many columns on their side.

    ``marks`` follow some strategies' names.
    """

    columns: Sequence[str]
    rows: Mapping[str, Sequence[Entry]]
    sortable: bool = True
    upright: bool = False
    marks: Mapping[str, str] = field(default_factory=dict)


def leaderboard_grid(board: Leaderboard) -> Grid:
    """The printed leaderboard, with each score's interval drawn too."""
    floor = max(-100.0, min([0.0, *(s.score.value - 2 for s in board.standings if s.score)]))
    shown = [*RANKS, *columns(board)]

    def entry(column: Measure, one: Standing) -> Entry:
        bar = _bar(one.score, floor) if column.head == "Score" else ()
        key = column.key(one)
        return Entry(column.text(one), None if key is None or math.isnan(key) else key, bar=bar)

    rows = {one.strategy: [entry(column, one) for column in shown] for one in board.standings}
    marks = dict.fromkeys(board.uninformed, f"\N{NO-BREAK SPACE}{UNINFORMED}")
    return Grid([column.head for column in shown], rows, marks=marks)


def head_to_head_grid(board: Leaderboard) -> Grid:
    """The row's lead over the column."""
    names, signs = [standing.strategy for standing in board.standings], verdicts(board)
    digits = measure_digits(board.measure)

    def entry(row: int, column: int) -> Entry:
        mark, look = _SIGNS[signs[row, column]]
        hint = interval(board.difference(row, column), digits)
        return Entry(mark + fixed(board.lead[row, column], digits), look=look, hint=hint)

    rows = {
        name: [entry(row, column) if row != column else Entry("") for column in range(len(names))]
        for row, name in enumerate(names)
    }
    return Grid(names, rows, sortable=False, upright=len(names) > 6)


def score_grid(
    heads: Sequence[str], scores: Mapping[str, Sequence[Estimate | None]], upright: bool = False
) -> Grid:
    """Scores, shaded from a guess to the best."""

    def entry(score: Estimate | None) -> Entry:
        if score is None:
            return Entry(MISSING)
        shade = min(int(score.value * _SHADES / 100), _SHADES - 1)
        look = "worse" if score.high < 0 else f"shade{max(shade, 0)}"
        return Entry(fixed(score.value, 1), score.value, look, with_interval(score, 1))

    rows = {label: list(map(entry, row)) for label, row in scores.items()}
    return Grid(heads, rows, upright=upright)


def _bar(score: Estimate | None, floor: float) -> tuple[float, ...]:
    if score is None:
        return ()
    ends = (score.value if math.isnan(x) else x for x in (score.low, score.value, score.high))
    return tuple(round(100 * max(x - floor, 0) / (100 - floor), 1) for x in ends)
