"""Jobs: the units of work that are sent to workers."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from causaltourney.tournament.outcomes import Failure

IDLE = -1
Pulse = Callable[[int, int, int], None]
"""Told the entrant, or ``IDLE``, and the range of trials, whenever a call begins or ends."""


@dataclass(frozen=True)
class Job:
    """The first ``trials`` trials of a block of ``size``, for some entrants.

    By entrant, ``spans`` narrows the positions to play; ``crashes`` and ``declined`` are what is
    known of the cell so far. An entrant that has taken ``patience`` seconds is not called again,
    nor is any once all together have taken several times that. An outcome's span says how far
    its entrant came.
    """

    cell: int
    block: int
    size: int
    trials: int
    entrants: tuple[int, ...]
    spans: Mapping[int, range] = field(default_factory=dict)
    crashes: Mapping[int, tuple[Failure, ...]] = field(default_factory=dict)
    declined: Mapping[int, str] = field(default_factory=dict)
    patience: float = math.inf

    def span(self, entrant: int) -> range:
        """The positions in the block that an entrant is to play."""
        return self.spans.get(entrant, range(self.trials))
