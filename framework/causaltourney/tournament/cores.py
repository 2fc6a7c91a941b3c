"""Playing on this machine's cores. Workers start only when there is enough for them to do."""

import contextlib
import queue
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import partial

from loky import cpu_count

from causaltourney.contracts.catalog import installed
from causaltourney.contracts.portable import pickled
from causaltourney.contracts.strategy import Strategy
from causaltourney.kernels.clock import COMPILING
from causaltourney.tournament.execution import Execution
from causaltourney.tournament.jobs import IDLE, Job
from causaltourney.tournament.outcomes import Played
from causaltourney.tournament.progress import Progress
from causaltourney.tournament.referee import Referee
from causaltourney.tournament.supervisor import Crash, Supervisor

_WORTH_SHARING_SECONDS = 1.5
_TASKS_AHEAD = 8
_MOST_COMPILERS = 4
_TRIALS_TO_COMPILE = 2
_Task = Future[tuple[list[Played], float]]


class Cores:
    """Gives each task to a free worker. While the first compiles, others compile ahead of it."""

    def __init__(self, referee: Referee, execution: Execution, progress: Progress) -> None:
        self._entrants, self._progress = referee.entrants, progress
        self._new_supervisor = partial(Supervisor, pickled(referee), execution.limits)
        self.workers, self._eager = execution.jobs or cpu_count(), execution.jobs is not None
        self._supervisors: list[Supervisor] = []
        self._free: queue.LifoQueue[Supervisor] = queue.LifoQueue()
        self._threads = ThreadPoolExecutor(self.workers)
        self._latest: tuple[Job, _Task] | None = None
        self._compiling: list[str] = []
        self._has_compiled = self._has_results = False

    def submit(self, jobs: list[Job]) -> _Task:
        """Start a task."""
        task = self._threads.submit(self._play, jobs)
        self._latest = jobs[0], task
        import scipy.special  # noqa: F401 - the ranking needs it; load it while the worker starts

        return task

    def capacity(self, expected_seconds: float) -> int:
        """How many tasks to keep going. It is asked several times a second."""
        self._tell_what_compiles()
        if self._compiling and len(self._supervisors) == 1 and self._latest:
            self._compile_ahead(*self._latest)
        # A further worker would only wait for the same kernels.
        waiting = any(supervisor.paused for supervisor in self._supervisors)
        shared = self._eager or (expected_seconds > _WORTH_SHARING_SECONDS and not waiting)
        while len(self._supervisors) < (self.workers if shared else 1):
            self._free.put(self._add_supervisor())
        if len(self._supervisors) < self.workers:
            return 1
        # The first job may come back in parts, which should not queue behind later jobs.
        return self.workers * (_TASKS_AHEAD if self._has_results else 1)

    def close(self) -> None:
        """End the workers."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        for supervisor in self._supervisors:
            supervisor.close()
        self._threads.shutdown()

    def _add_supervisor(self) -> Supervisor:
        self._supervisors.append(self._new_supervisor())
        return self._supervisors[-1]

    def _play(self, jobs: list[Job]) -> tuple[list[Played], float]:
        supervisor = self._free.get()
        try:
            return supervisor.play(jobs)
        finally:
            self._has_results = True
            self._free.put(supervisor)

    def _tell_what_compiles(self) -> None:
        entrants = {supervisor.compiling for supervisor in self._supervisors}
        names = [one.name for at, one in enumerate(self._entrants) if at in entrants]
        names += ["the worlds"] * (IDLE in entrants)
        if names and not self._has_compiled:
            self._has_compiled = True
            self._progress.say(COMPILING)
        if names != self._compiling:
            self._compiling = names
            self._progress.compiling(names)

    def _compile_ahead(self, job: Job, task: _Task) -> None:
        """Have spare cores try a job's last entrants, so that their kernels are on disk in time."""
        brief = replace(job, trials=min(job.trials, _TRIALS_TO_COMPILE), spans={})
        entrants = [at for at in job.entrants if _is_installed(self._entrants[at])]

        def try_entrants(supervisor: Supervisor) -> None:
            try:
                while not task.done():
                    with contextlib.suppress(Crash):  # It will crash again when it counts.
                        supervisor.attempt([replace(brief, entrants=(entrants.pop(),))])
            except IndexError:
                return
            finally:
                self._free.put(supervisor)

        for _ in range(min(self.workers, _MOST_COMPILERS, len(entrants)) - 1):
            self._threads.submit(try_entrants, self._add_supervisor())


def _is_installed(strategy: Strategy) -> bool:
    return any(strategy.function is one.function for one in installed().strategies.entries)
