"""Where jobs are played: in this process, on this machine's cores, or on a Dask cluster."""

import contextlib
import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future
from itertools import islice
from typing import Any, Protocol

from causaltourney.contracts.portable import pickled
from causaltourney.tournament.execution import Execution
from causaltourney.tournament.jobs import Job
from causaltourney.tournament.outcomes import Played
from causaltourney.tournament.progress import Progress
from causaltourney.tournament.referee import Referee

_TASK_SECONDS = 0.15
_MOST_IN_A_TASK = 32


class Executor(Protocol):
    """Takes tasks, which are lists of jobs. A task's future gives its results and its seconds."""

    workers: int
    """The most tasks that it plays at once."""

    def submit(self, jobs: list[Job]) -> Any:
        """Start a task."""

    def capacity(self, expected_seconds: float) -> int:
        """How many tasks to keep going, given the work that is thought to be left."""


class _Here:
    workers = 1

    def __init__(self, referee: Referee) -> None:
        self._referee = referee

    def submit(self, jobs: list[Job]) -> Future[tuple[list[Played], float]]:
        future: Future[tuple[list[Played], float]] = Future()
        future.set_result(([self._referee.play(job) for job in jobs], _TASK_SECONDS * len(jobs)))
        return future

    def capacity(self, expected_seconds: float) -> int:
        return 1


@contextlib.contextmanager
def executor(referee: Referee, execution: Execution, progress: Progress) -> Iterator[Executor]:
    """The executor that ``execution`` asks for. No worker outlives the block."""
    if execution.scheduler is not None:
        from causaltourney.tournament.cluster import Cluster

        with contextlib.closing(Cluster(pickled(referee), execution)) as cluster:
            yield cluster
    elif execution.jobs == 0:
        yield _Here(referee)
    else:
        from causaltourney.tournament.cores import Cores

        with contextlib.closing(Cores(referee, execution, progress)) as cores:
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
