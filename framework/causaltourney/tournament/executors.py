"""Where jobs are played: in this process, on this machine's cores, or on a Dask cluster."""

import contextlib
import queue
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from itertools import islice
from typing import Any, Protocol

from causaltourney.contracts.portable import pickled
from causaltourney.tournament.execution import Execution
from causaltourney.tournament.jobs import Job
from causaltourney.tournament.outcomes import Played
from causaltourney.tournament.referee import Referee

_TASK_SECONDS = 0.15
_MOST_IN_A_TASK = 32
_WORTH_SHARING_SECONDS = 1.5


class Executor(Protocol):
    """Takes tasks, which are lists of jobs. A task's future gives its results and its seconds."""

    def submit(self, jobs: list[Job]) -> Any:
        """Start a task."""

    def capacity(self, expected_seconds: float) -> int:
        """How many tasks to keep going, given the work that is thought to be left."""


class _Here:
    def __init__(self, referee: Referee) -> None:
        self._referee = referee

    def submit(self, jobs: list[Job]) -> Future[tuple[list[Played], float]]:
        future: Future[tuple[list[Played], float]] = Future()
        future.set_result(([self._referee.play(job) for job in jobs], _TASK_SECONDS * len(jobs)))
        return future

    def capacity(self, expected_seconds: float) -> int:
        return 1


class _Cores:
    def __init__(self, referee: bytes, execution: Execution, notify: Callable[[str], None]) -> None:
        from loky import cpu_count

        from causaltourney.tournament.supervisor import Supervisor

        self._new_supervisor = partial(Supervisor, referee, execution.limits)
        self._most, self._eager = execution.jobs or cpu_count(), execution.jobs is not None
        self._supervisors: list[Supervisor] = []
        self._free: queue.LifoQueue[Supervisor] = queue.LifoQueue()
        self._threads = ThreadPoolExecutor(self._most)
        self._notify, self._notified = notify, False

    def submit(self, jobs: list[Job]) -> Future[tuple[list[Played], float]]:
        future = self._threads.submit(self._play, jobs)
        import scipy.special  # noqa: F401 - the ranking needs it; load it while the worker starts

        return future

    def capacity(self, expected_seconds: float) -> int:
        compiling = any(supervisor.compiling for supervisor in self._supervisors)
        if compiling and not self._notified:
            self._notified = True
            self._notify("Compiling numerical routines, once after an install: up to a minute.")
        # A second worker would only compile the same kernels again.
        waiting = any(supervisor.paused for supervisor in self._supervisors)
        shared = self._eager or (expected_seconds > _WORTH_SHARING_SECONDS and not waiting)
        while len(self._supervisors) < (self._most if shared else 1):
            self._supervisors.append(self._new_supervisor())
            self._free.put(self._supervisors[-1])
        return 1 if len(self._supervisors) < self._most else 8 * len(self._supervisors)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for supervisor in self._supervisors:
            supervisor.close()
        self._threads.shutdown()

    def _play(self, jobs: list[Job]) -> tuple[list[Played], float]:
        supervisor = self._free.get()
        try:
            return supervisor.play(jobs)
        finally:
            self._free.put(supervisor)


@contextlib.contextmanager
def executor(
    referee: Referee, execution: Execution, notify: Callable[[str], None]
) -> Iterator[Executor]:
    """The executor that ``execution`` asks for. No worker outlives the block."""
    if execution.scheduler is not None:
        from causaltourney.tournament.cluster import Cluster

        with contextlib.closing(Cluster(pickled(referee), execution)) as cluster:
            yield cluster
    elif execution.jobs == 0:
        yield _Here(referee)
    else:
        with contextlib.closing(_Cores(pickled(referee), execution, notify)) as cores:
            yield cores


def in_order(
    pool: Executor, jobs: Iterator[Job], count: int, per_job: float = 0.0
) -> Iterator[tuple[Job, Played]]:
    """Play ``count`` jobs, a few tasks ahead, and yield them in their own order.

    Jobs are taken from ``jobs`` as late as possible. ``per_job`` is the seconds that one is
    expected to take, if that is known.
    """
    pending: deque[tuple[list[Job], Any]] = deque()
    waiting_since = time.monotonic()
    while True:
        waited = time.monotonic() - waiting_since
        while len(pending) < pool.capacity(max(per_job * count, waited - 1)):
            length = int(_TASK_SECONDS / per_job) if per_job else 1
            task = list(islice(jobs, max(1, min(length, _MOST_IN_A_TASK, count // 8))))
            if not task:
                break
            pending.append((task, pool.submit(task)))
        if not pending:
            return
        task, future = pending[0]
        try:
            results, seconds = future.result(0.25)
        except TimeoutError:
            continue
        pending.popleft()
        count, per_job, waiting_since = count - len(task), seconds / len(task), time.monotonic()
        yield from zip(task, results, strict=True)
