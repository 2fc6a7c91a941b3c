"""Searching a scenario for a world in which a strategy does badly."""

import os
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Unpack

import numpy as np

from causaltourney.analysis.compare import compare
from causaltourney.analysis.explain import Explanation, explain
from causaltourney.analysis.probing import (
    Lever,
    Runs,
    check_played,
    levers_of,
    plan_study,
    shares,
    unseen_levers,
)
from causaltourney.analysis.worst_world import Criterion, worlds_differ, worst_world
from causaltourney.contracts.scenario import Scenario, Worlds
from causaltourney.display import shown
from causaltourney.errors import InputError
from causaltourney.formats.outputs import check_output
from causaltourney.formats.scenarios import read_scenario, write_scenario
from causaltourney.model.network import Network
from causaltourney.problems.goal import Goal
from causaltourney.shell import command_line
from causaltourney.tournament.blocks import preview
from causaltourney.tournament.cells import Cell, one_cell
from causaltourney.tournament.execution import ExecutionOptions
from causaltourney.tournament.lookup import ScenarioSource, StrategySource, find_world
from causaltourney.tournament.results import Results
from causaltourney.tournament.runner import Progress
from causaltourney.tournament.statistics import Estimate

_CONFIRMING_TRIALS = 1000


@shown("strategy", "cell.scenario.name", "confirmed")
@dataclass(frozen=True)
class Challenge:
    """The worst of ``searched`` worlds of a cell, which is that of its trial number ``trial``.

    ``scenario`` holds that world alone, and ``results`` are of trials in it that took no part in
    the search. ``loss`` is the strategy's regret there, less that of ``against`` if there is one.
    ``unseen`` is the share of those trials whose data never shows the best action's setting, and
    ``explanation`` says what kind of mistake it makes and whether more data would cure it.
    ``command`` repeats those trials from the file at ``path``, if one was written.
    """

    strategy: str
    against: str | None
    cell: Cell
    searched: int
    trial: int
    scenario: Scenario
    results: Results
    loss: Estimate
    levers: Sequence[Lever]
    unseen: float
    explanation: Explanation | None
    path: Path | None = None
    command: str | None = None

    @property
    def goal(self) -> Goal:
        """What the strategies pursue."""
        return preview(self.cell).goal

    @property
    def confirmed(self) -> bool:
        """Whether the fresh trials show a loss beyond doubt."""
        return self.loss.low > 0

    @property
    def wrong(self) -> float:
        """The share of the fresh trials in which the strategy misses the best action."""
        return 1 - self.results.leaderboard[self.strategy].accuracy.value


def challenge(
    strategy: StrategySource,
    scenario: ScenarioSource,
    *,
    against: StrategySource | None = None,
    on_average: bool = False,
    allow_unseen: bool = False,
    out: str | os.PathLike[str] | None = None,
    settings: Mapping[str, object] | None = None,
    trials: int | None = None,
    seed: int = 0,
    target: str | Goal | None = None,
    levers: Sequence[str] = (),
    progress: Progress | None = None,
    **execution: Unpack[ExecutionOptions],
) -> Challenge:
    """Find the world, among those of ``trials`` trials, in which a strategy does worst.

    The loss is its regret, less that of the strategy ``against``. The worst world has a loss that
    is both large and dependable; with ``on_average``, only its mean counts. A loss in data that
    never shows the best lever, or the chosen one, counts only with ``allow_unseen`` or where there
    is no other. If fresh data confirms the loss, the world is saved as the scenario file ``out``.
    """
    if out is not None:
        if Path(out).suffix.lower() != ".toml":
            raise InputError(f"{out}: the name of a scenario file ends in .toml")
        check_output(out)
    sources = [strategy] if against is None else [strategy, against]
    cell, entrants = plan_study(scenario, sources, settings, trials, seed, target, levers)
    runs, labels = Runs(progress, execution), [entrant.label for entrant in entrants]
    find_world(cell.scenario, cell.params, seed)  # Refuses worlds that no file can hold.
    searched = (trials or cell.scenario.trials) if worlds_differ(cell) else 1
    trial, world = worst_world(runs, cell, entrants, searched, Criterion(on_average, allow_unseen))
    story = (
        f"The world of trial {trial} of {cell.scenario.name} with seed {seed}: "
        f"the worst of {searched:,} for {' against '.join(labels)}."
    )
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, Path(out or "challenge.toml").name)
        _save(draft, world, cell, story)
        found = one_cell(read_scenario(draft), {}, seed)
    results = runs.play([found], entrants, _CONFIRMING_TRIALS)
    check_played(results, failing=True)
    loss = results.leaderboard[labels[0]].regret
    if against is not None:
        loss = compare(results, labels[1], labels[0]).overall.lead
    chosen = [np.nan_to_num(shares(results, 0, label)).mean(axis=0) for label in labels]
    rival, shown = None if against is None else labels[1], levers_of(found, 0, chosen)
    unseen, why = float(unseen_levers(found, results, 0)[1].mean()), None
    if not results.failures:
        why = explain(entrants[0], found.scenario, seed=seed, progress=progress, **execution)
    outcome = Challenge(
        labels[0], rival, cell, searched, trial, found.scenario, results, loss, shown, unseen, why
    )
    if out is None or not outcome.confirmed:
        return outcome
    _save(out, world, cell, story)
    return replace(outcome, path=Path(out), command=_command(out, results))


def _save(path: str | os.PathLike[str], world: Worlds, cell: Cell, story: str) -> None:
    assert isinstance(world.network, Network)
    grid = {name: [value] for name, value in cell.common_params.items() if name != "knowledge"}
    parts = (world.network, world.target, world.actions, world.knowledge)
    write_scenario(
        path, *parts, story=story, grid=grid, recording=world.recording, change=world.change
    )


def _command(path: str | os.PathLike[str], results: Results) -> str | None:
    roster = [note.arguments for note in results.description.strategies]
    words = ["causaltourney", "run", "--scenario", os.fspath(path), *sum(roster, ())]
    rest = ["--trials", str(_CONFIRMING_TRIALS), "--seed", str(results.description.seed)]
    return command_line([*words, *rest]) if all(roster) else None
