"""What runs inside a worker process. Its pulse, in a shared file, says which call it is in."""

import ctypes
import gc
import mmap
import os
import pickle
import signal
import sys
import threading
import time
from dataclasses import dataclass
from enum import IntEnum
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from causaltourney.tournament.jobs import Job
    from causaltourney.tournament.outcomes import Played
    from causaltourney.tournament.referee import Referee

_SET_PARENT_DEATH_SIGNAL = 1


class Slot(IntEnum):
    """The 64-bit numbers of a pulse. ``BEAT`` changes with every call."""

    BEAT = 0
    CALLER = 1
    START = 2
    STOP = 3
    JOB = 4
    PAUSED = 5
    COMPILING = 6
    PROCESS = 7


def open_pulse(path: str) -> memoryview[int]:
    """The numbers in a pulse file, shared with all who open it."""
    with open(path, "r+b") as file:
        return memoryview(mmap.mmap(file.fileno(), 0)).cast("q")


class Setup(NamedTuple):
    """What a worker is sent once: the pickled referee, its pulse file, and the parent's path."""

    referee: bytes
    pulse: str
    import_path: list[str]


@dataclass
class _Process:
    stderr: int
    playing: tuple[Referee, memoryview[int]] | None = None


_process: _Process


def start(parent: int) -> None:
    """Take stdin and stdout out of strategies' reach, and arrange to end with the parent."""
    global _process
    _process = _Process(os.dup(2))
    gc.disable()  # Until the imports are done: they make many objects and little garbage.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)
    threading.Thread(target=_follow, args=(parent,), daemon=True).start()


def prepare() -> None:
    """Do the imports that every run needs."""
    import causaltourney.tournament.referee  # noqa: F401
    from causaltourney.kernels.compiling import warm_up

    warm_up()


def play(setup: Setup | None, jobs: list[Job]) -> tuple[list[Played], float] | None:
    """Play jobs, and return them with the seconds taken; None if the setup has yet to be sent."""
    from causaltourney.kernels import clock

    if setup is not None:
        _process.playing = _set_up(setup)
    if _process.playing is None:
        return None
    referee, pulse = _process.playing

    def beat(entrant: int, start: int, stop: int) -> None:
        if pulse[1] != entrant + 1:  # The last caller may have closed them.
            os.dup2(_process.stderr, 1)
            os.dup2(_process.stderr, 2)
        pulse[0], pulse[1], pulse[2], pulse[3] = pulse[0] + 1, entrant + 1, start, stop

    began, results = clock.now(), []
    for position, job in enumerate(jobs):
        pulse[Slot.JOB] = position
        results.append(referee.play(job, beat))
    return results, clock.now() - began


def _set_up(setup: Setup) -> tuple[Referee, memoryview[int]]:
    from causaltourney.kernels import clock

    def pause(paused: bool) -> None:
        pulse[Slot.PAUSED], pulse[Slot.COMPILING] = paused, 0

    pulse = open_pulse(setup.pulse)
    pulse[Slot.PROCESS], sys.path[:] = os.getpid(), setup.import_path
    referee = pickle.loads(setup.referee)
    clock.observe(pause, lambda: pulse.__setitem__(Slot.COMPILING, 1))
    prepare()
    gc.freeze()
    gc.enable()
    return referee, pulse


def _follow(parent: int) -> None:
    import psutil

    try:
        psutil.Process(parent).wait()
    finally:
        time.sleep(0.1)
        os._exit(1)
