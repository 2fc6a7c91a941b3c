"""What the studies of one strategy share: playing some cells, and reading their trials."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from causaltourney.arrays import Bools, Floats
from causaltourney.contracts.strategy import Strategy
from causaltourney.errors import InputError, TooLarge
from causaltourney.model.network import Network
from causaltourney.model.seeing import conditional
from causaltourney.model.variables import Setting
from causaltourney.tournament.blocks import Deal, Hand, preview
from causaltourney.tournament.cells import Cell
from causaltourney.tournament.execution import ExecutionOptions
from causaltourney.tournament.lookup import ScenarioSource, StrategySource, find_strategy
from causaltourney.tournament.plan import Settings, plan_cell
from causaltourney.tournament.results import Results
from causaltourney.tournament.runner import Progress, run
from causaltourney.tournament.score_sheets import ScoreSheet

MAX_CHOICES = 2 * 10**7
"""The most trials times actions in a study, which keeps every trial in memory."""


@dataclass(frozen=True)
class Lever:
    """An action in one world, with the target's chance on seeing its settings and on doing it.

    ``see`` is None if the settings never occur or are kept from strategies. ``chosen`` is the
    action's share of the choice, at each sample size or for each strategy of a study.
    """

    action: str
    see: float | None
    do: float
    chosen: tuple[float | None, ...]


@dataclass(frozen=True)
class Venue:
    """Where a study's runs are played, and who is told how they are going."""

    progress: Progress | None
    execution: ExecutionOptions

    def play(self, cells: Sequence[Cell], entrants: Sequence[Strategy], trials: int) -> Results:
        """Keep every trial of cells that differ only in their scenario."""
        return run(
            [cell.scenario for cell in cells],
            entrants,
            settings=cells[0].params,
            trials=trials,
            seed=cells[0].seed,
            keep_trials=True,
            progress=self.progress,
            **self.execution,
        )


def plan_study(
    scenario: ScenarioSource,
    strategies: Sequence[StrategySource],
    settings: Settings | None,
    trials: int | None,
    seed: int,
    target: str | None,
    levers: Sequence[str],
) -> tuple[Cell, list[Strategy]]:
    """One cell, and exactly one entrant for each of the sources."""
    roster = list(map(find_strategy, strategies))
    cell, entrants = plan_cell(scenario, roster, settings, seed, target, levers)
    if len(entrants) != len(roster):
        raise InputError("name different strategies, with one value for each parameter")
    for entrant in entrants:
        if isinstance(entrant, ScoreSheet):
            raise InputError(f"{entrant.origin} holds fixed scores, which cannot meet new data")
    most = MAX_CHOICES // len(preview(cell).told)
    if trials is not None and trials < 1:
        raise InputError(f"trials must be at least 1, not {trials}")
    if (trials or cell.scenario.trials) > most:
        raise TooLarge(f"with this many actions, --trials is limited to {most:,}")
    return cell, entrants


def check_played(results: Results, failing: bool = False) -> None:
    """Refuse to go on if a strategy crashed, declined or, unless ``failing``, always failed.

    A run soon gives up on a strategy that crashes, and a search would seek out its crashes.
    """
    for played in results.blocks[0]:
        for label, outcome in played.outcomes.items():
            for crash in (failure for failure in outcome.failures if failure.crash):
                raise InputError(f"{label} {crash.message} in trial {crash.start}; mend that first")
    for row in results.cells:
        if row.declined is not None:
            raise InputError(f"{row.strategy} declined {row.scenario}: {row.declined}")
    for failure in results.failures:
        if not failing and failure.count == results.description.cells[0].trials:
            hint = f"\nTo see the first: {failure.replay}" if failure.replay else ""
            raise InputError(f"{failure.strategy} failed in every trial: {failure.message}{hint}")


def deals(cell: Cell, results: Results, index: int = 0) -> Iterator[tuple[Deal, slice]]:
    """The deals behind a run of this cell, each with the trials that it holds."""
    note = results.description.cells[index]
    for block, start in enumerate(range(0, note.trials, note.block_size)):
        stop = min(start + note.block_size, note.trials)
        yield Deal(cell, block, note.block_size), slice(start, stop)


def shares(results: Results, cell: int, strategy: str) -> Floats:
    """Each action's share of the choice, with axes (trials, actions); NaN after a failure."""
    outcomes = (played.outcomes[strategy] for played in results.blocks[cell])
    return np.concatenate([one.shares for one in outcomes if one.shares is not None])


def unseen_levers(cell: Cell, results: Results, index: int) -> tuple[Bools, Bools]:
    """In the cell that is a run's ``index``, the actions (trials, actions) with a setting that
    the observed data never shows, and the trials in which that is so of every best action."""
    unseen, best = [], []
    for deal, trials in deals(cell, results, index):
        count = trials.stop - trials.start
        for span in (span for span in deal.batches(cell) if span.start < count):
            data = Hand(cell, deal, span).data.take(slice(count - span.start))
            never = np.zeros((data.trials, len(deal.told)), dtype=bool)
            for at, action in enumerate(deal.told):
                for setting in action.settings:
                    never[:, at] |= data.counts(setting.variable)[:, setting.state] == 0
            unseen.append(never)
            best.append((never | (deal.regrets[span][: data.trials] > 0)).all(axis=1))
    return np.concatenate(unseen), np.concatenate(best)


def levers_of(deal: Deal, position: int, chosen: Sequence[Floats], most: int = 6) -> list[Lever]:
    """The best action and the most chosen ones in one world, then the next best; best first.

    Each of ``chosen`` has axes (actions).
    """
    world, truth = deal.ensemble.world(position), deal.truth[position]
    interest = np.nansum(chosen, axis=0)
    interest[truth.argmax()] = np.inf
    shown = sorted(np.lexsort((-truth, -interest))[:most], key=lambda at: (-truth[at], at))
    return [
        Lever(
            deal.told[at].label,
            _seen(world, deal.worlds.target, deal.told[at].settings)
            if not deal.told[at].uncertain
            else None,
            float(truth[at]),
            tuple(None if np.isnan(column[at]) else float(column[at]) for column in chosen),
        )
        for at in shown
    ]


def _seen(world: Network, target: Setting, settings: Sequence[Setting]) -> float | None:
    try:
        return float(conditional(world, target, settings)[0])
    except InputError:
        return None
