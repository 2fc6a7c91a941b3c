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
from typing import TYPE_CHECKING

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


def open_pulse(path: str) -> "memoryview[int]":
    """The numbers in a pulse file, shared with all who open it."""
    with open(path, "r+b") as file:
        return memoryview(mmap.mmap(file.fileno(), 0)).cast("q")


@dataclass
class _Process:
    pulse: "memoryview[int]"
    stderr: int
    referee: "Referee | None" = None


_process: _Process


def start(path: str, parent: int) -> None:
    """Take stdin and stdout out of strategies' reach, and arrange to end with the parent."""
    global _process
    _process = _Process(open_pulse(path), os.dup(2))
    _process.pulse[Slot.PROCESS] = os.getpid()
    gc.disable()  # Until the imports are done: they make many objects and little garbage.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)
    threading.Thread(target=_follow, args=(parent,), daemon=True).start()


def play(referee: bytes | None, jobs: "list[Job]") -> "tuple[list[Played], float] | None":
    """Play jobs, and return them with the seconds taken; None if the referee has yet to be sent."""
    from causaltourney.kernels import clock

    pulse = _process.pulse

    def beat(entrant: int, start: int, stop: int) -> None:
        if pulse[1] != entrant + 1:  # The last caller may have closed them.
            os.dup2(_process.stderr, 1)
            os.dup2(_process.stderr, 2)
        pulse[0], pulse[1], pulse[2], pulse[3] = pulse[0] + 1, entrant + 1, start, stop

    def pause(paused: bool) -> None:
        pulse[Slot.PAUSED], pulse[Slot.COMPILING] = paused, 0

    if referee is not None:
        _process.referee = pickle.loads(referee)
        clock.observe(pause, lambda: pulse.__setitem__(Slot.COMPILING, 1))
        from causaltourney.kernels.compiling import warm_up

        warm_up()
        gc.freeze()
        gc.enable()
    if _process.referee is None:
        return None
    began, results = clock.now(), []
    for position, job in enumerate(jobs):
        pulse[Slot.JOB] = position
        results.append(_process.referee.play(job, beat))
    return results, clock.now() - began


def _follow(parent: int) -> None:
    import psutil

    try:
        psutil.Process(parent).wait()
    finally:
        time.sleep(0.1)
        os._exit(1)
