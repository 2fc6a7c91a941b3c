"""Leaderboards: strategies summarised and ranked over some cells."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from causaltourney.arrays import Bools, Floats, ratio
from causaltourney.display import shown
from causaltourney.problems.goal import PROBABILITY
from causaltourney.tournament.description import Description
from causaltourney.tournament.outcomes import IGNORED_KNOWLEDGE, NOT_PLAYED, NUMBERS_READ
from causaltourney.tournament.statistics import LEVEL, Estimate, Moments
from causaltourney.tournament.tallies import Tallies


@shown("strategy", "rank")
@dataclass(frozen=True)
class Standing:
    """A strategy's line on a leaderboard. Only its three ranks depend on who else plays.

    ``rank`` is its place by score, and the paired tests allow any from ``rank_low`` to
    ``rank_high``. ``score`` is None where all actions are equally good, and ``regret`` is NaN over
    scenarios whose goals have different units. It counts as a guess in
    the cells that are not among its ``cells_played``. Its time and the ``numbers_read`` from the
    data for a decision are means over those that are, and None if they are not known.
    """

    rank: int
    rank_low: int
    rank_high: int
    strategy: str
    score: Estimate | None
    accuracy: Estimate
    regret: Estimate
    cells_played: int
    failures: int
    seconds_per_decision: float | None
    numbers_read: float | None
    ignored_knowledge: bool
    """Whether it was told something of the graph, and decided without asking for it."""


@shown("standings", "cells")
@dataclass(frozen=True, eq=False)
class Leaderboard:
    """Standings over some ``cells``, best first.

    ``unranked`` has the strategies whose trials a saved run lacks. With axes (standings,
    standings), ``lead`` is how much better the row is than the column in the ``measure`` that
    ranks follow, ``margin`` is the reach of that difference's 95% interval, and ``p_value`` is
    its paired test after Holm's correction. No lead can exceed ``widest``.
    """

    standings: tuple[Standing, ...]
    cells: tuple[int, ...]
    unranked: dict[str, str]
    measure: str
    lead: Floats
    margin: Floats
    p_value: Floats
    widest: float = 0.0

    def __getitem__(self, strategy: str) -> Standing:
        return {standing.strategy: standing for standing in self.standings}[strategy]

    @property
    def labels(self) -> list[str]:
        """Every strategy: best first, and then those that are not ranked."""
        return [*(standing.strategy for standing in self.standings), *self.unranked]

    @property
    def has_regrets(self) -> bool:
        """Whether its cells share a unit, so that regret has a mean."""
        return not any(np.isnan(standing.regret.value) for standing in self.standings)

    @property
    def uninformed(self) -> list[str]:
        """The strategies that did not use the knowledge which a rival used."""
        players = [
            one for one in self.standings if one.cells_played and one.numbers_read is not None
        ]
        ignoring = [one.strategy for one in players if one.ignored_knowledge]
        return ignoring if len(ignoring) < len(players) else []

    def difference(self, row: int, column: int) -> Estimate:
        """One lead, with its interval."""
        at = row, column
        return Estimate.around(float(self.lead[at]), float(self.margin[at]), self.widest)

    def scores(self) -> dict[str, Estimate | None]:
        """The scores of the strategies that played any of the cells."""
        return {one.strategy: one.score for one in self.standings if one.cells_played}


@dataclass(frozen=True, eq=False)
class _Loss:
    """The strategies' mean losses, with a ``large`` mistake's and the ``most`` that any costs."""

    moments: Moments
    large: float
    most: float

    @classmethod
    def average(cls, parts: Sequence[_Loss]) -> _Loss:
        large, most = np.mean([(part.large, part.most) for part in parts], axis=0).tolist()
        return cls(Moments.average([part.moments for part in parts]), large, most)

    def estimate(self, strategy: int) -> Estimate:
        return self.moments.positive(strategy, self.large, self.most)


def rank(
    description: Description,
    tallies: Tallies,
    cells: Sequence[int],
    strategies: Sequence[int],
    measure: str | None = None,
) -> Leaderboard:
    """Rank by a ``measure``: by default regret within one scenario, and score across several."""
    cells = [cell for cell in cells if not np.isnan(tallies.worst[cell])]
    lacking = [
        s for s in strategies if any(tallies.declined.get((c, s)) == NOT_PLAYED for c in cells)
    ]
    unranked = {tallies.labels[strategy]: NOT_PLAYED for strategy in lacking}
    ranked = [strategy for strategy in strategies if strategy not in lacking]
    if not (ranked and cells):
        nothing = np.zeros((0, 0))
        return Leaderboard((), (), unranked, "regret", nothing, nothing, nothing)
    scenarios: dict[str, list[int]] = {}
    for cell in cells:
        scenarios.setdefault(description.cells[cell].scenario, []).append(cell)
    accuracies, regrets, ratios, guessing = zip(
        *(_scenario(description, tallies, some, ranked) for some in scenarios.values()), strict=True
    )
    accuracy, regret = Moments.average(accuracies), _Loss.average(regrets)
    relative = _Loss.average(list(filter(None, ratios))) if any(ratios) else None
    if measure == "accuracy":
        loss, scale = _Loss(replace(accuracy, means=1 - accuracy.means), 1, 1), 1
    elif relative and (measure == "score" or len(scenarios) > 1):
        measure, loss, scale = "score", relative, 100
    else:
        measure, loss, scale = "regret", regret, 1
    # Within one scenario, scores differ just where regrets do.
    tested = regret if measure == "score" and len(scenarios) == 1 else loss
    (gaps, errors), p_value = loss.moments.differences(), tested.moments.p_values()
    units = {description.scenario(name).unit for name in scenarios}
    comparable = len(scenarios) == 1 or units == {PROBABILITY}
    behind, clearly_behind = gaps > 0, (gaps > 0) & (p_value < LEVEL)

    def standing(at: int) -> Standing:
        strategy = ranked[at]
        played = [cell for cell in cells if (cell, strategy) not in tallies.declined]
        score = _score(relative.estimate(at)) if relative else None
        if score and all(only[at] for only in guessing):
            score = Estimate(0.0, 0.0, 0.0)
        return Standing(
            1 + int(behind[at].sum()),
            1 + int(clearly_behind[at].sum()),
            len(ranked) - int(clearly_behind[:, at].sum()),
            tallies.labels[strategy],
            score,
            accuracy.share(at),
            regret.estimate(at) if comparable else Estimate(np.nan, np.nan, np.nan),
            len(played),
            int(tallies.failures[played, strategy].sum()),
            *_costs(tallies, played, strategy),
            any(IGNORED_KNOWLEDGE in tallies.diagnostics[c, strategy].values() for c in played),
        )

    standings = list(map(standing, range(len(ranked))))
    order = sorted(range(len(ranked)), key=lambda at: (standings[at].rank, standings[at].strategy))
    pairs = np.ix_(order, order)
    return Leaderboard(
        tuple(standings[at] for at in order),
        tuple(cells),
        unranked,
        measure,
        0.0 - scale * gaps[pairs],
        scale * loss.moments.critical * errors[pairs],
        p_value[pairs],
        scale * loss.most,
    )


def _scenario(
    description: Description, tallies: Tallies, cells: list[int], strategies: list[int]
) -> tuple[Moments, _Loss, _Loss | None, Bools]:
    """Accuracy, regret, regret as a share of a guess's if that has any, and who only guessed."""
    trials, worlds = tallies.trials[cells], [description.cells[cell].worlds for cell in cells]
    declined = np.array([[[(c, s) in tallies.declined] for s in strategies] for c in cells])
    at, guess = np.ix_(cells, strategies), tallies.guess_regret[cells, None]
    regret = np.where(declined, guess, tallies.regret[at])
    accuracy = np.where(declined, tallies.guess_accuracy[cells, None], tallies.accuracy[at])
    both = Moments.over_cells(np.concatenate([regret, guess], axis=1), trials, worlds)
    # The worst action's regret, in a world picked in proportion to it.
    large = float(ratio(tallies.worst_squares[cells].sum(), tallies.worst[cells].sum(), 0))
    absolute, relative = _Loss(both.without_last(), large, tallies.most[cells].mean()), None
    if (baseline := both.means[-1]) > 0:
        relative = _Loss(both.over_last(), large / baseline, tallies.most_ratio[cells].max())
    guessing = (regret == guess).all(axis=(0, 2))
    return Moments.over_cells(accuracy, trials, worlds), absolute, relative, guessing


def _costs(tallies: Tallies, cells: list[int], strategy: int) -> tuple[float | None, float | None]:
    """The seconds and the numbers read for a decision, in cells that a strategy played."""
    if not cells:
        return None, None
    seconds = float(tallies.seconds[cells, strategy].sum() / tallies.trials[cells].sum())
    means = (tallies.diagnostics[cell, strategy].values() for cell in cells)
    read = [mean[NUMBERS_READ] for mean in means if NUMBERS_READ in mean]
    return seconds, sum(read) / len(read) if len(read) == len(cells) else None


def _score(relative: Estimate) -> Estimate:
    """From regret as a share of a guess's regret."""
    return Estimate(*(100 * (1 - x) for x in (relative.value, relative.high, relative.low)))
