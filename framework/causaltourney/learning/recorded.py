"""The data as it was recorded, in which a missing value is one more state, the last."""

import numpy as np

from causaltourney.arrays import Columns, Ints, read_only
from causaltourney.problems.data import Data
from causaltourney.problems.records import OBSERVED

__all__: list[str] = []


def known_states(data: Data, *variables: str) -> tuple[slice, ...]:
    """The index that drops the missing values from a recorded table (trials, *variables)."""
    return (slice(None), *[slice(data.sizes[data.axis(name)]) for name in variables])


def observed_rows(data: Data) -> tuple[Columns, Ints]:
    """Columns (trials, variables, rows) and weights (trials, rows), zero for experiments' rows."""
    rows = data.patterns(incomplete=True)
    weights = np.ascontiguousarray(rows.weights * (rows.taken == OBSERVED))
    return read_only(np.ascontiguousarray(rows.columns)), weights
