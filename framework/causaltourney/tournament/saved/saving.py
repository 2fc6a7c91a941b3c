"""Playing a plan into a folder: only what the folder does not hold yet."""

import os
import time
from dataclasses import replace
from pathlib import Path

from causaltourney.errors import at
from causaltourney.tournament.execution import Execution
from causaltourney.tournament.jobs import Job
from causaltourney.tournament.outcomes import Played
from causaltourney.tournament.plan import Plan
from causaltourney.tournament.playing import play_jobs
from causaltourney.tournament.progress import Progress
from causaltourney.tournament.referee import Referee
from causaltourney.tournament.results import Results
from causaltourney.tournament.saved.folder import Folder
from causaltourney.tournament.saved.loading import read_results
from causaltourney.tournament.saved.manifest import Manifest
from causaltourney.tournament.saved.missing import missing_jobs
from causaltourney.tournament.saved.verification import verify

_WRITING_SHARE = 0.05
"""The most of a run's time that goes into saving blocks that are not finished."""


def play_saved(
    plan: Plan,
    out: str | os.PathLike[str],
    resume: bool,
    execution: Execution,
    progress: Progress,
    keep: bool,
) -> Results:
    """The results of the plan's cells, for its strategies and for those saved before."""
    folder, manifest = Folder(Path(out)), Manifest.of(plan)
    with folder.claimed(resume) as earlier:
        if earlier:
            with at(f"cannot resume {out}"):
                manifest = earlier.extended(manifest)
                verify(plan, folder, earlier.description, execution, progress)
        folder.write_manifest(manifest)
        numbers = [manifest.position(cell) or 0 for cell in plan.description.cells]
        jobs = list(missing_jobs(plan, folder, numbers, execution.limits))
        referee = Referee(plan.cells, plan.entrants, keep=True, saved=True, surveys=True)
        writer = _Writer(plan, folder, numbers)
        for job, played in play_jobs(referee, lambda: iter(jobs), execution, progress, writer.part):
            writer.whole(job, played)
        wanted = {n: cell.trials for n, cell in zip(numbers, plan.description.cells, strict=True)}
        everyone = len(manifest.description.strategies) == len(plan.entrants)
        command = plan.description.command if everyone else None
        return read_results(folder, replace(manifest.description, command=command), wanted, keep)


class _Writer:
    """Adds each job's trials to what its block held before the job."""

    def __init__(self, plan: Plan, folder: Folder, numbers: list[int]) -> None:
        self._plan, self._folder, self._numbers = plan, folder, numbers
        self._job: Job | None = None
        self._before: Played | None = None
        self._next_part = 0.0

    def part(self, job: Job, played: Played) -> None:
        """Save the first trials of a job, if enough time has passed since the last write."""
        if time.monotonic() >= self._next_part:
            # A strategy may have declined at a later trial than these.
            outcomes = {k: one for k, one in played.outcomes.items() if one.declined is None}
            self.whole(job, replace(played, outcomes=outcomes))

    def whole(self, job: Job, played: Played) -> None:
        """Save a job."""
        began, folder, cell = time.monotonic(), self._folder, self._numbers[job.cell]
        if job is not self._job:
            held = folder.contents(cell, job.block).strategies
            self._job, self._before = job, folder.read_block(cell, job.block) if held else None
        merged = self._before.merged(played) if self._before else played
        folder.write_block(cell, job.block, self._plan.cells[job.cell].scenario.name, merged)
        self._next_part = began + (time.monotonic() - began) / _WRITING_SHARE
