"""Playing on a Dask cluster. Each Dask thread keeps a watched worker process of its own."""

import contextlib
import multiprocessing
import threading
import uuid
from typing import Any

from causaltourney.errors import InputError
from causaltourney.tournament.execution import Execution
from causaltourney.tournament.jobs import Job
from causaltourney.tournament.limits import Limits
from causaltourney.tournament.outcomes import Played
from causaltourney.tournament.supervisor import Supervisor

_CONNECT_SECONDS = 10
_supervisors: dict[tuple[str, int], Supervisor] = {}
_ended: set[str] = set()


class Cluster:
    """Submits tasks to a scheduler. Dask plays a lost worker's tasks again elsewhere."""

    def __init__(self, referee: bytes, execution: Execution) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError('--scheduler needs Dask; in a clone: pip install ".[dask]"') from None
        try:
            self._client = Client(
                execution.scheduler, timeout=_CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError, TypeError) as error:
            raise InputError(f"no Dask scheduler at {execution.scheduler}: {error}") from None
        self._run, self._limits = uuid.uuid4().hex, execution.limits
        self.workers = sum(self._client.nthreads().values())
        if not self.workers:
            self._client.close()
            raise InputError(f"the Dask scheduler at {execution.scheduler} has no workers")
        self._referee = self._client.submit(bytes, referee, pure=False)

    def submit(self, jobs: list[Job]) -> Any:
        """Start a task."""
        return self._client.submit(_play, self._run, self._referee, self._limits, jobs, pure=False)

    def capacity(self, expected_seconds: float) -> int:
        """Enough tasks to keep every thread of the cluster busy."""
        return int(4 * self.workers)

    def close(self) -> None:
        """End this run's worker processes, and leave the cluster as it was."""
        with contextlib.suppress(OSError):
            self._client.run(_release, self._run, on_error="ignore")
        self._client.close()


def _play(run: str, referee: bytes, limits: Limits, jobs: list[Job]) -> tuple[list[Played], float]:
    if run in _ended:
        return [], 0.0
    # Dask starts its workers as daemons, which may not have children. Ours end with their parent.
    multiprocessing.current_process().daemon = False
    key = run, threading.get_ident()
    if key not in _supervisors:
        _supervisors[key] = Supervisor(referee, limits)
    return _supervisors[key].play(jobs)


def _release(run: str) -> None:
    _ended.add(run)
    for key in [key for key in _supervisors if key[0] == run]:
        _supervisors.pop(key).close()
