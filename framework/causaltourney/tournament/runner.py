"""Running a tournament."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Unpack

from causaltourney.errors import InputError
from causaltourney.problems.goal import Goal
from causaltourney.tournament.execution import Execution, ExecutionOptions
from causaltourney.tournament.lookup import ScenarioSource, StrategySource
from causaltourney.tournament.plan import Plan, Settings, plan_run
from causaltourney.tournament.playing import play_jobs
from causaltourney.tournament.progress import Progress
from causaltourney.tournament.referee import Referee
from causaltourney.tournament.results import Results
from causaltourney.tournament.tallies import Tallies

__all__ = ["Progress", "run", "run_study"]


def run(
    scenarios: ScenarioSource | Iterable[ScenarioSource],
    strategies: StrategySource | Iterable[StrategySource] = (),
    *,
    settings: Settings | None = None,
    trials: int | None = None,
    seed: int = 0,
    target: str | Goal | None = None,
    levers: Sequence[str] = (),
    out: str | os.PathLike[str] | None = None,
    resume: bool = False,
    keep_trials: bool = False,
    progress: Progress | None = None,
    **execution: Unpack[ExecutionOptions],
) -> Results:
    """Play strategies against scenarios, each given as a name, ``"all"``, a file or an object.

    ``settings`` sets or sweeps parameters, and ``trials`` counts per cell. ``target``, an event or
    a ``Goal``, and ``levers`` apply to network files. ``out`` is a folder to save the run in, or to
    ``resume`` from. ``keep_trials`` keeps every trial in memory. See ``Execution`` for the rest.
    """
    how, progress = Execution(**execution), progress or Progress()
    plan = plan_run(scenarios, strategies, settings, trials, seed, target, levers, how.arguments)
    if out is not None:
        from causaltourney.tournament.saved.saving import play_saved

        return play_saved(plan, out, resume, how, progress, keep_trials)
    if resume:
        raise InputError("--resume needs --out, the folder of the run")
    referee = Referee(plan.cells, plan.entrants, keep_trials, surveys=keep_trials)
    return _play(plan, referee, how, progress)


def run_study(
    scenarios: ScenarioSource | Iterable[ScenarioSource],
    strategies: Iterable[StrategySource],
    *,
    settings: Settings | None = None,
    trials: int,
    seed: int,
    progress: Progress | None,
    **execution: Unpack[ExecutionOptions],
) -> Results:
    """A run within an analysis, which keeps every trial but has no use for worlds' properties."""
    plan = plan_run(scenarios, strategies, settings, trials, seed)
    referee = Referee(plan.cells, plan.entrants, keep=True)
    return _play(plan, referee, Execution(**execution), progress or Progress())


def _play(plan: Plan, referee: Referee, how: Execution, progress: Progress) -> Results:
    tallies, blocks = Tallies(plan.description), defaultdict(list)
    for job, played in play_jobs(referee, plan.jobs, how, progress):
        tallies.add(job.cell, played)
        if referee.keep:
            blocks[job.cell].append(played)
    return Results(plan.description, tallies, dict(blocks))
