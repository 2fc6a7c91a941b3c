"""Where jobs are played: in this process, on this machine's cores, or on a Dask cluster."""

import contextlib
import queue
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any, Protocol, TypedDict

from causaltourney.contracts.parameters import show
from causaltourney.contracts.portable import pickled
from causaltourney.errors import InputError
from causaltourney.tournament.jobs import Job
from causaltourney.tournament.limits import Limits
from causaltourney.tournament.outcomes import Played
from causaltourney.tournament.referee import Referee

MAX_JOBS = 1024
_TASK_SECONDS = 0.15
_MOST_IN_A_TASK = 32
_WORTH_SHARING_SECONDS = 1.5


@dataclass(frozen=True)
class Execution:
    """How a run is played. None of this changes the numbers of a strategy that works.

    ``jobs`` is the number of worker processes: by default all cores, if the work is long enough.
    With 0, strategies play in this process, and nothing enforces ``timeout``, the seconds for one
    call of a strategy, or ``memory``, the gigabytes for one worker. ``scheduler`` is the address
    of a Dask scheduler to play on instead.
    """

    jobs: int | None = None
    timeout: float = 120.0
    memory: float = 4.0
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None and not 0 <= self.jobs <= MAX_JOBS:
            raise InputError(f"jobs must be from 0 to {MAX_JOBS}, not {self.jobs}")
        if not self.timeout > 0:
            raise InputError(f"the timeout must be more than 0 seconds, not {self.timeout:g}")
        if not self.memory >= 0.5:
            raise InputError(f"the memory limit must be at least 0.5 GB, not {self.memory:g}")

    @property
    def limits(self) -> Limits:
        """The limits on a strategy."""
        return Limits(self.timeout, self.memory)

    @property
    def arguments(self) -> list[str]:
        """The command-line words for the limits that are off their defaults. A repeat needs them,
        since they settle which trials fail."""
        words = []
        for name in ("timeout", "memory"):
            if (value := getattr(self, name)) != getattr(Execution, name):
                words += [f"--{name}", show(value)]
        return words


class ExecutionOptions(TypedDict, total=False):
    """The fields of ``Execution``, as keyword arguments."""

    jobs: int | None
    timeout: float
    memory: float
    scheduler: str | None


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

        from causaltourney.tournament.supervisor import Seat

        self._new_seat = partial(Seat, referee, execution.limits)
        self._most, self._eager = execution.jobs or cpu_count(), execution.jobs is not None
        self._seats: list[Seat] = []
        self._free: queue.LifoQueue[Seat] = queue.LifoQueue()
        self._threads = ThreadPoolExecutor(self._most)
        self._notify, self._notified = notify, False

    def submit(self, jobs: list[Job]) -> Future[tuple[list[Played], float]]:
        future = self._threads.submit(self._play, jobs)
        import scipy.special  # noqa: F401 - the ranking needs it; load it while the worker starts

        return future

    def capacity(self, expected_seconds: float) -> int:
        compiling = any(seat.compiling for seat in self._seats)
        if compiling and not self._notified:
            self._notified = True
            self._notify("Compiling numerical routines, once after an install: up to a minute.")
        # A second worker would only compile the same kernels again.
        waiting = any(seat.paused for seat in self._seats)
        shared = self._eager or (expected_seconds > _WORTH_SHARING_SECONDS and not waiting)
        while len(self._seats) < (self._most if shared else 1):
            self._seats.append(self._new_seat())
            self._free.put(self._seats[-1])
        return 1 if len(self._seats) < self._most else 8 * len(self._seats)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for seat in self._seats:
            seat.close()
        self._threads.shutdown()

    def _play(self, jobs: list[Job]) -> tuple[list[Played], float]:
        seat = self._free.get()
        try:
            return seat.play(jobs)
        finally:
            self._free.put(seat)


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
