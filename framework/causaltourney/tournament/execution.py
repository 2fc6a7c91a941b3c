"""The options that say where a run is played, and within what limits."""

from dataclasses import dataclass
from typing import TypedDict

from causaltourney.contracts.parameters import show
from causaltourney.errors import InputError
from causaltourney.tournament.limits import Limits

MAX_JOBS = 1024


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
