"""Starting worker processes. Nothing here imports numpy, so that one can start very early."""

import contextlib
import os
import warnings
from collections.abc import Iterator
from typing import Any

from loky import ProcessPoolExecutor

from causaltourney.tournament import worker

_IDLE_SECONDS = 300
_ENVIRONMENT = {
    **{f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "NUMBA")},
    # loky would take a large import for a leak, and restart the worker after every task.
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e18",
}
_early: dict[object, Any] = {}
"""The pool that was started early, if it still waits, by what its process inherited."""

warnings.filterwarnings("ignore", "A worker stopped while some jobs", module="loky")


def new_pool() -> Any:
    """A pool of one process that has played nothing yet."""
    return _early.pop(_inherited(), None) or ProcessPoolExecutor(
        1,
        timeout=_IDLE_SECONDS,
        initializer=worker.start,
        initargs=(os.getpid(),),
        env=_ENVIRONMENT,
    )


@contextlib.contextmanager
def early_start() -> Iterator[None]:
    """Let the next worker do its imports now, while this process does its own and plans."""
    with contextlib.suppress(OSError, NotImplementedError):  # A run that needs it will say so.
        pool = new_pool()
        pool.submit(worker.prepare)
        _early[_inherited()] = pool
    try:
        yield
    finally:
        while _early:
            _early.popitem()[1].shutdown(kill_workers=True)


def _inherited() -> object:
    """A plugin may change these as it loads, and a worker must then start after that."""
    with contextlib.suppress(OSError):
        return os.getcwd(), frozenset(os.environ.items())
    return object()
