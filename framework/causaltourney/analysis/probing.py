"""What the studies of one strategy share: playing some cells, and reading their trials."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from causaltourney.arrays import Bools, Floats
from causaltourney.contracts.strategy import Strategy
from causaltourney.errors import InputError, TooLarge
from causaltourney.problems.goal import Goal
from causaltourney.tournament.blocks import Block, blocks_of, locate, preview
from causaltourney.tournament.cells import Cell
from causaltourney.tournament.execution import ExecutionOptions
from causaltourney.tournament.lookup import ScenarioSource, StrategySource, find_strategy
from causaltourney.tournament.plan import Settings, plan_cell
from causaltourney.tournament.results import Results
from causaltourney.tournament.runner import Progress, run

MAX_CHOICES = 2 * 10**7
"""The most trials times actions in a study, which keeps every trial in memory."""


@dataclass(frozen=True)
class Lever:
    """An action in one world, with the goal's quantity on seeing its settings and on doing it.

    ``see`` is None if the settings never occur or are kept from strategies. ``chosen`` is the
    action's share of the choice, at each sample size or for each strategy of a study.
    """

    action: str
    see: float | None
    do: float
    chosen: tuple[float | None, ...]


@dataclass(frozen=True)
class Runs:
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
    target: str | Goal | None,
    levers: Sequence[str],
) -> tuple[Cell, list[Strategy]]:
    """One cell, and exactly one entrant for each of the sources."""
    roster = list(map(find_strategy, strategies))
    cell, entrants = plan_cell(scenario, roster, settings, seed, target, levers)
    if len(entrants) != len(roster):
        raise InputError("name different strategies, with one value for each parameter")
    for entrant in entrants:
        if not entrant.reads_data:
            raise InputError(f"{entrant.origin} holds fixed scores, which cannot meet new data")
    preview(cell).goal.check_outcome("the study of a strategy's losses")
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


def blocks(cell: Cell, results: Results, index: int = 0) -> Iterator[tuple[Block, range]]:
    """The blocks behind a run of this cell, each with the positions that were played."""
    note = results.description.cells[index]
    return blocks_of(cell, note.trials, note.block_size)


def shares(results: Results, cell: int, strategy: str) -> Floats:
    """Each action's share of the choice, with axes (trials, actions); NaN after a failure."""
    outcomes = (played.outcomes[strategy] for played in results.blocks[cell])
    return np.concatenate([one.shares for one in outcomes if one.shares is not None])


def unseen_levers(cell: Cell, results: Results, index: int) -> tuple[Bools, Bools]:
    """In the cell that is a run's ``index``, the actions (trials, actions) with a setting that
    the observed data never shows, and the trials in which that is so of every best action."""
    unseen, best = [], []
    for block, played in blocks(cell, results, index):
        for batch in block.batches(cell, played):
            data = batch.data.take(slice(played.stop - batch.span.start))
            never = np.zeros((data.trials, len(block.told)), dtype=bool)
            for at, action in enumerate(block.told):
                for setting in (one for one in action.settings if one.dose is None):
                    never[:, at] |= data.counts(setting.variable)[:, setting.state] == 0
            unseen.append(never)
            best.append((never | (block.regrets[batch.span][: data.trials] > 0)).all(axis=1))
    return np.concatenate(unseen), np.concatenate(best)


def levers_of(cell: Cell, trial: int, chosen: Sequence[Floats], most: int = 6) -> list[Lever]:
    """The best action and the most chosen ones in a trial's world, then the next best; best first.

    Each of ``chosen`` has axes (actions).
    """
    block, position = locate(cell, trial)
    goal, truth = block.goal, block.truth[position]
    interest = np.nansum(chosen, axis=0)
    interest[truth.argmax()] = np.inf
    levers = []
    for at in sorted(np.lexsort((-truth, -interest))[:most], key=lambda at: (-truth[at], at)):
        action, seen = block.told[at], None
        if not action.uncertain:
            seen = block.world.seen(position, goal.utility, action.settings, block.recorder(cell))
        if seen is not None:
            seen = goal.reported(goal.net(np.array([seen]), [action])).item()
        picks = tuple(None if np.isnan(column[at]) else float(column[at]) for column in chosen)
        levers.append(Lever(action.label, seen, float(goal.reported(truth)[at]), picks))
    return levers
