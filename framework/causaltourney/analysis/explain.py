"""Why a strategy loses: too little data, or a rule that no data would put right."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Unpack

import numpy as np

from causaltourney.analysis.large_samples import UNLIMITED, large_samples, with_samples
from causaltourney.analysis.mistakes import Mistake, mistake_kinds
from causaltourney.analysis.probing import (
    Lever,
    Runs,
    blocks,
    check_played,
    levers_of,
    plan_study,
    shares,
)
from causaltourney.arrays import Floats
from causaltourney.display import shown
from causaltourney.errors import InputError
from causaltourney.problems.goal import Goal
from causaltourney.tournament.blocks import preview
from causaltourney.tournament.cells import Cell
from causaltourney.tournament.execution import ExecutionOptions
from causaltourney.tournament.lookup import ScenarioSource, StrategySource
from causaltourney.tournament.ranking import Standing
from causaltourney.tournament.results import FailedTrials, Results
from causaltourney.tournament.runner import Progress
from causaltourney.tournament.statistics import Estimate, Moments

_WORST = 3


@dataclass(frozen=True)
class Stage:
    """The strategy at one sample size, with each kind of mistake's share of trials and regret.

    The shares add up to 1 less the accuracy, and the regrets to the regret.
    """

    samples: int
    standing: Standing
    mistakes: Mapping[Mistake, tuple[float, float]]


@dataclass(frozen=True)
class WorstWorld:
    """A trial with its ``regrets``, and its levers' shares of the choice, at each stage."""

    trial: int
    regrets: tuple[float, ...]
    levers: Sequence[Lever]
    replay: str | None


@shown("strategy", "cell.scenario.name", "trials")
@dataclass(frozen=True)
class Explanation:
    """A strategy on the same worlds at the cell's sample size and at a very large one.

    ``curable`` is the paired difference between the two ``stages``. If the strategy cannot play
    the large sample, there is one stage, and ``obstacle`` says why.
    """

    strategy: str
    cell: Cell
    goal: Goal
    trials: int
    stages: tuple[Stage, ...]
    curable: Estimate | None
    obstacle: str | None
    worst: tuple[WorstWorld, ...]
    failures: Sequence[FailedTrials]

    @property
    def target(self) -> str:
        """The goal's label."""
        return self.goal.label

    @property
    def regret(self) -> Estimate:
        """The regret at the cell's own sample size."""
        return self.stages[0].standing.regret

    @property
    def lasting(self) -> Estimate | None:
        """The regret that is left at the large sample."""
        return None if self.obstacle else self.stages[1].standing.regret


def explain(
    strategy: StrategySource,
    scenario: ScenarioSource,
    *,
    settings: Mapping[str, object] | None = None,
    trials: int | None = None,
    large_sample: int | None = None,
    seed: int = 0,
    target: str | Goal | None = None,
    levers: Sequence[str] = (),
    progress: Progress | None = None,
    **execution: Unpack[ExecutionOptions],
) -> Explanation:
    """Split a strategy's regret in one cell by its cure and by the kind of mistake.

    A parameter that is not set takes its grid's last value. ``large_sample`` is 10^9 rows by
    default, or fewer for a large network or a strategy that reads rows one by one.
    """
    cell, (entrant,) = plan_study(scenario, [strategy], settings, trials, seed, target, levers)
    if large_sample is not None and not cell.samples < large_sample <= UNLIMITED:
        span = f"over the cell's {cell.samples:,} rows, and at most {UNLIMITED:,}"
        raise InputError(f"the large sample must be {span}, not {large_sample:,}")
    study, own = Runs(progress, execution), None
    for way in large_samples(cell, entrant, trials, large_sample):
        if own is None or own.description.cells[0].trials != way.trials:
            own = study.play([cell], [entrant], way.trials)
            check_played(own)
        large = study.play([with_samples(cell, way.rows)], [way.entrant], way.trials)
        if not (obstacle := _obstacle(own, large)):
            break
    assert own is not None
    runs, label = [own] if obstacle else [own, large], entrant.label
    regrets = np.array([results.trials(0, label)["regret"] for results in runs])
    choices = np.array([shares(results, 0, label) for results in runs])
    mistakes = _mistakes(cell, own, choices, regrets)
    stages = (
        Stage(int(one.description.cells[0].params["samples"]), one.leaderboard[label], kinds)
        for one, kinds in zip(runs, mistakes, strict=True)
    )
    return Explanation(
        label,
        cell,
        preview(cell).goal,
        way.trials,
        tuple(stages),
        None if obstacle else _paired(regrets, own.tallies.most[0]),
        obstacle,
        _worst(cell, own, choices, regrets),
        own.failures,
    )


def _obstacle(own: Results, large: Results) -> str | None:
    """Why the large sample says nothing about the rule, if it does not."""
    row, rows = large.cells[0], f"with {large.description.cells[0].params['samples']:,} rows"
    if row.declined is not None:
        return f"{rows} it declined: {row.declined}"
    allowed = 2 * own.tallies.failures.sum() + row.trials / 100 * bool(own.failures)
    if large.tallies.failures.sum() > min(allowed, row.trials - 1):
        return f"{rows} it failed: {large.failures[0].message}"
    return None


def _paired(regrets: Floats, most: float) -> Estimate:
    """The mean of the first row less that of the second, from regrets with axes (2, trials)."""
    moments = Moments.over_cells(regrets[None], np.ones((1, regrets.shape[1])), [None])
    gap, error = (float(part[0, 1]) for part in moments.differences())
    return Estimate.around(gap, moments.critical * error, reach=most)


def _mistakes(
    cell: Cell, results: Results, choices: Floats, regrets: Floats
) -> list[dict[Mistake, tuple[float, float]]]:
    """From ``choices`` (stages, trials, actions) and ``regrets`` (stages, trials)."""
    totals = np.zeros((len(choices), 2, len(Mistake)))
    for block, played in blocks(cell, results):
        count, span = len(played), slice(block.start, block.start + len(played))
        kinds, costs = mistake_kinds(block)[:count].ravel(), block.regrets[:count]
        for total, chosen in zip(totals, np.nan_to_num(choices[:, span]), strict=True):
            for row, weights in zip(total, (costs > 0, costs), strict=True):
                row += np.bincount(kinds, (chosen * weights).ravel(), len(Mistake))
    lost = np.isnan(choices[:, :, 0]) * regrets
    totals[:, :, list(Mistake).index(Mistake.FAILED)] = np.array([lost > 0, lost]).sum(axis=2).T
    means = (totals / regrets.shape[1]).tolist()
    return [dict(zip(Mistake, zip(*mean, strict=True), strict=True)) for mean in means]


def _worst(
    cell: Cell, results: Results, choices: Floats, regrets: Floats
) -> tuple[WorstWorld, ...]:
    """The trials that cost most over all stages, so that lasting mistakes come first.

    Of trials that cost the same, as in a scenario with one world, the first stands for all.
    """
    costs, description, worst = regrets.sum(axis=0), results.description, []
    distinct = np.unique(costs, return_index=True)[1][::-1]
    for trial in distinct[costs[distinct] > 0][:_WORST].tolist():
        levers = levers_of(cell, trial, list(choices[:, trial]))
        replay = description.replay_command(description.cells[0], description.strategies[0], trial)
        worst.append(WorstWorld(trial, tuple(regrets[:, trial].tolist()), levers, replay))
    return tuple(worst)
