"""How long the chains run, and how they divide their time."""

from dataclasses import astuple, dataclass, fields, replace

import numpy as np

from ._state import Structs
from .layout import Layout

_NEVER = 10**9


@dataclass(frozen=True)
class Schedule:
    """One chain's schedule, in sweeps."""

    burn: int
    """The first sweeps, whose worlds are not used."""
    pilot: int
    """The next ones, which also estimate the evidence."""
    sweeps: int
    """The further ones, if the chain has all the evidence."""
    every: int
    """The sweeps for each visit to the graph, the style, the kinds and the tables."""
    moves: int
    """The most changes of the graph that a visit tries at each variable."""
    delay: int = 0
    """The sweeps before the first visit."""
    annealing: int = 0
    """The sweeps of burning in that flatten the likelihood."""
    cycle: int = _NEVER
    """The sweeps after which the chain burns in anew, to find another mode."""
    repeats: int = 1
    """The scans of each goal variable's noisy-OR in a sweep."""
    tables: bool = False
    """Whether mechanisms start as tables instead of noisy-ORs."""


def schedules_for(layout: Layout, ordered: bool, effort: float) -> Structs:
    """Schedules for the chain that trusts the records and, if the layout is small, for the other.

    Where no edge may run either way, the knowledge is ``ordered``, and graphs need little search.
    """
    size = min(len(layout.sizes), 8)
    noisy = Schedule(
        size + 2,
        3,
        320 // size,
        every=6,
        moves=3,
        delay=size + 1,
        annealing=size // 2 + 1,
        repeats=2,
    )
    if layout.hidden:
        first = noisy = Schedule(24, 6, 270, every=3, moves=4, delay=12, annealing=16, cycle=30)
    elif layout.small and ordered:
        first = Schedule(size, 4, 12 * size, every=3, moves=24, repeats=2, tables=True)
    elif layout.small:
        first = Schedule(12, 4, 120, every=1, moves=24, annealing=8, cycle=34, tables=True)
    elif ordered:
        first = Schedule(8, 4, 200, every=4, moves=60, annealing=4, tables=True)
    else:
        first = Schedule(12, 8, 60, every=1, moves=60, annealing=10, cycle=20, tables=True)
    schedules = [first, noisy] if layout.small else [first]
    rows = [astuple(replace(one, sweeps=round(one.sweeps * effort))) for one in schedules]
    return np.array(rows, [(field.name, np.int64) for field in fields(Schedule)])
