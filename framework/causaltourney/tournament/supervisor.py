"""One worker process, watched from outside, so that a strategy can cost only itself."""

import contextlib
import mmap
import os
import sys
import tempfile
import time
from concurrent.futures import BrokenExecutor, Future, wait
from dataclasses import dataclass, replace
from typing import Any, cast

import psutil

from causaltourney.errors import InputError
from causaltourney.tournament import worker
from causaltourney.tournament.jobs import Job
from causaltourney.tournament.limits import KILLED, Limits
from causaltourney.tournament.outcomes import Failure, Played
from causaltourney.tournament.processes import new_pool
from causaltourney.tournament.worker import Setup, Slot

_POLL_SECONDS = 0.05


@dataclass
class Crash(Exception):
    """A worker was lost in one of a task's jobs, while calling an entrant or, with -1, none."""

    job: int
    entrant: int
    failure: Failure
    inherited: bool
    """Whether the cause may be memory that an earlier strategy kept."""

    def of_the_scenario(self) -> InputError:
        """The error for a crash that no strategy caused."""
        cause = f"{self.failure.message}, outside any strategy"
        return InputError(f"a worker {cause}; check the scenario")


class Supervisor:
    """Plays jobs in a worker process, which it replaces whenever a strategy brings it down."""

    def __init__(self, referee: bytes, limits: Limits) -> None:
        self._limits = limits
        self._pool: Any = None
        self._closed = False
        self._served: set[int] = set()
        try:
            descriptor, self._path = tempfile.mkstemp(prefix="causaltourney-")
        except OSError:
            advice = "set TMPDIR to one, or add --jobs 0"
            raise InputError(f"workers need a folder for temporary files; {advice}") from None
        with open(descriptor, "wb") as file:
            file.write(bytes(8 * len(Slot)))
        self._pulse = worker.open_pulse(self._path)
        self._setup = Setup(referee, self._path, list(sys.path))

    @property
    def compiling(self) -> int | None:
        """The entrant for which the worker is compiling a kernel, or ``IDLE`` for the worlds."""
        return self._pulse[Slot.CALLER] - 1 if self._pulse[Slot.COMPILING] else None

    @property
    def paused(self) -> bool:
        """Whether the worker is compiling or loading a kernel right now."""
        return bool(self._pulse[Slot.PAUSED])

    def play(self, jobs: list[Job]) -> tuple[list[Played], float]:
        """The jobs' results, and the seconds that the worker took."""
        began = time.perf_counter()
        try:
            return self.attempt(jobs)
        except Crash as crash:
            guilty, known = jobs[crash.job], [crash]
        results, crashes = [], {job.cell: dict(job.crashes) for job in jobs}
        for job in jobs:
            first = known if job is guilty else []
            parts = [self._play_alone(job, e, crashes[job.cell], first) for e in job.entrants]
            parts = parts or [self._play_worlds(job)]
            outcomes = {label: one for part in parts for label, one in part.outcomes.items()}
            results.append(replace(parts[0], outcomes=outcomes))
        return results, time.perf_counter() - began

    def close(self) -> None:
        """End the worker, from any thread."""
        self._closed = True
        self._stop()
        # Windows deletes no file that is still mapped.
        with contextlib.suppress(OSError, ValueError):
            mapped = cast(mmap.mmap, self._pulse.obj)
            self._pulse.release()
            mapped.close()
            os.unlink(self._path)

    def _play_alone(
        self, job: Job, entrant: int, crashes: dict[int, tuple[Failure, ...]], known: list[Crash]
    ) -> Played:
        """Play one entrant, again after each crash, with the trials that crashed left out."""
        news = [crash for crash in known if crash.entrant == entrant]
        while True:
            blamed = tuple(crash.failure for crash in news if not crash.inherited)
            crashes[entrant] = crashes.get(entrant, ()) + blamed
            try:
                alone = replace(job, entrants=(entrant,), crashes=crashes)
                return cast(Played, self.attempt([alone])[0][0])
            except Crash as crash:
                if crash.entrant != entrant and not crash.inherited:
                    raise crash.of_the_scenario() from None
                news = [crash]

    def _play_worlds(self, job: Job) -> Played:
        """Play a job that has no entrants."""
        try:
            return cast(Played, self.attempt([job])[0][0])
        except Crash as crash:
            raise crash.of_the_scenario() from None

    def attempt(self, jobs: list[Job]) -> tuple[list[Any], float]:
        """What the referee makes of each job, and the seconds taken; or ``Crash``."""
        if self._closed:
            raise RuntimeError("the run has ended")
        setup = None if self._pool else self._setup
        if self._pool is None:
            self._served = set()
            for slot in (Slot.CALLER, Slot.PAUSED, Slot.COMPILING, Slot.JOB):
                self._pulse[slot] = 0
            self._pool = new_pool()
        self._served.update(entrant for job in jobs for entrant in job.entrants)
        pool, result = self._pool, None
        try:
            while result is None:
                result = self._watch(pool.submit(worker.play, setup, jobs))
                setup = self._setup
        except BrokenExecutor:
            raise self._crash(KILLED) from None
        return result

    def _watch(self, future: Future[Any]) -> tuple[list[Played], float] | None:
        pulse, limits = self._pulse, self._limits
        beat, spent, checked = -1, 0.0, time.monotonic()
        while not wait([future], _POLL_SECONDS).done:
            if self._closed:
                self._stop()
                raise RuntimeError("the run has ended")
            elapsed, checked = min(time.monotonic() - checked, 1.0), time.monotonic()
            if pulse[Slot.BEAT] != beat:
                beat, spent = pulse[Slot.BEAT], 0.0
            elif pulse[Slot.CALLER] and not pulse[Slot.PAUSED]:
                spent += elapsed
            if spent > limits.timeout:
                raise self._crash(limits.too_slow)
            if self._resident() > limits.memory * 2**30:
                raise self._crash(limits.too_large, inherited=len(self._served) > 1)
        result: tuple[list[Played], float] | None = future.result()
        return result

    def _resident(self) -> int:
        try:
            process = self._pulse[Slot.PROCESS]
            return int(psutil.Process(process).memory_info().rss) if process else 0
        except psutil.Error:
            return 0

    def _crash(self, message: str, inherited: bool = False) -> Crash:
        pulse = self._pulse.tolist()
        self._stop()
        failure = Failure(pulse[Slot.START], pulse[Slot.STOP], message, crash=True)
        return Crash(pulse[Slot.JOB], pulse[Slot.CALLER] - 1, failure, inherited)

    def _stop(self) -> None:
        pool, self._pool = self._pool, None
        if pool is not None:
            pool.shutdown(kill_workers=True)
            self._pulse[Slot.PROCESS] = 0
