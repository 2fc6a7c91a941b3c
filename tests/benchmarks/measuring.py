"""What the benchmarks share: clocks, and the row that each comparison fills."""

import os
import resource
import subprocess
import sys
import time
from dataclasses import dataclass

ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")}


@dataclass(frozen=True)
class Row:
    """One piece of work, done by us and by a baseline. Lower is better for both."""

    work: str
    ours: float
    baseline: str
    theirs: float
    target: float | None = None
    """The least acceptable ``theirs / ours``."""
    unit: str = "s"


@dataclass(frozen=True)
class Usage:
    """What a command cost, its workers included. ``memory`` is its largest process, in MB."""

    cpu: float
    wall: float
    memory: float
    output: str


def cpu_seconds(work, repeats=3):
    """The least CPU time of ``work()`` over some repeats, after one call to warm up."""
    work()
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def python(*arguments, **variables):
    """Run this Python with some arguments, and environment variables, on one thread a process."""
    command = [sys.executable, __file__, sys.executable, *map(str, arguments)]
    output = subprocess.check_output(command, env=os.environ | ONE_THREAD | variables, text=True)
    output, _, usage = output.rpartition("\0")
    return Usage(*map(float, usage.split()), output)


def cli(*arguments, **variables):
    """Run ``causaltourney`` with some arguments."""
    return python("-m", "causaltourney", *arguments, **variables)


def importing():
    """The baseline of start-up: its name, and its wall time."""
    code = "import numpy, scipy.special, rich, typer"
    return code.replace("import", "importing"), min(python("-c", code).wall for _ in range(5))


if __name__ == "__main__":
    # A child's peak memory starts from its parent's, so commands start from this small process.
    began = time.perf_counter()
    subprocess.run(sys.argv[1:], check=True)
    used, wall = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter() - began
    print(f"\0{used.ru_utime + used.ru_stime} {wall} {used.ru_maxrss / 1024}", end="")
