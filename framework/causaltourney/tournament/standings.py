"""The columns of a leaderboard, for the printed tables and for the page alike."""

from collections.abc import Callable
from dataclasses import dataclass

from causaltourney.contracts.report import TextTable
from causaltourney.tournament.numbers import MISSING, amount, duration, fixed, interval
from causaltourney.tournament.ranking import Leaderboard, Standing

UNINFORMED = "†"
LEGEND = (
    "Score: 100 always picks a best action, 0 is a guess. Range: the ranks that paired tests "
    "allow. Read: the numbers read from the data for a decision."
)


@dataclass(frozen=True)
class Measure:
    """A head, and a standing's text and the number that it sorts by.

    Where room is short, the column with the highest ``spare`` above 0 is left out first.
    """

    head: str
    text: Callable[[Standing], str]
    key: Callable[[Standing], float | None] = lambda standing: None
    spare: int = 0


def columns(board: Leaderboard) -> list[Measure]:
    """The columns after the strategy's name. Those of failures and cells come only if they tell."""
    cells = len(board.cells)
    failed = Measure("Failed", lambda s: f"{s.failures:,}", lambda s: s.failures)
    played = Measure("Cells", lambda s: f"{s.cells_played}/{cells}", lambda s: s.cells_played)
    regret = [
        Measure("Regret", lambda s: fixed(s.regret.value, 4), lambda s: s.regret.value),
        Measure("95% CI", lambda s: interval(s.regret, 4), lambda s: s.regret.low, spare=4),
    ]
    return [
        Measure("Score", lambda s: fixed(_score(s), 1), _score),
        Measure(
            "95% CI", lambda s: interval(s.score, 1), lambda s: s.score.low if s.score else None
        ),
        Measure("Accuracy", _accuracy, lambda s: s.accuracy.value, spare=1),
        Measure(
            "95% CI", lambda s: interval(s.accuracy, 1, 100), lambda s: s.accuracy.low, spare=5
        ),
        *regret * board.has_regrets,
        *[played] * (cells > 1 or not all(s.cells_played for s in board.standings)),
        *[failed] * any(s.failures for s in board.standings),
        Measure("Read", lambda s: amount(s.numbers_read), lambda s: s.numbers_read, spare=2),
        Measure("Time", lambda s: duration(s.seconds_per_decision), _seconds, spare=3),
    ]


RANKS = [
    Measure("Rank", lambda s: str(s.rank), lambda s: s.rank),
    Measure(
        "Range",
        lambda s: "–".join(map(str, sorted({s.rank_low, s.rank_high}))),
        lambda s: s.rank_low,
    ),
]


def standings_table(title: str, board: Leaderboard) -> TextTable:
    """A leaderboard as a table."""
    marks = dict.fromkeys(board.uninformed, f" {UNINFORMED}")
    name = Measure("Strategy", lambda s: s.strategy + marks.get(s.strategy, ""))
    shown = [*RANKS, name, *columns(board)]
    rows = [[column.text(standing) for column in shown] for standing in board.standings]
    spare = sorted((at for at, c in enumerate(shown) if c.spare), key=lambda at: -shown[at].spare)
    return TextTable(title, [column.head for column in shown], rows, (len(RANKS),), spare)


def _score(standing: Standing) -> float | None:
    return standing.score.value if standing.score else None


def _accuracy(standing: Standing) -> str:
    text = fixed(standing.accuracy.value, 1, 100)
    return text if text == MISSING else f"{text}%"


def _seconds(standing: Standing) -> float | None:
    return standing.seconds_per_decision
