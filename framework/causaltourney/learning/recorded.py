"""The data as it was recorded, in which a missing value is one more state, the last."""

import numpy as np

from causaltourney.arrays import Columns, Ints, read_only
from causaltourney.model.variables import Variable
from causaltourney.problems.data import Data
from causaltourney.problems.records import OBSERVED, Listed

__all__: list[str] = []


def recorded_sizes(data: Data) -> tuple[int, ...]:
    """The number of states of each variable, and one more if its values may be missing."""
    if not data.incomplete:
        return data.sizes
    return tuple(v.size + (v.name in data.incomplete) for v in data.variables)


def as_recorded(data: Data) -> Data:
    """A batch with those states. Its counts keep every row, so their margins agree."""
    if not data.incomplete:
        return data
    sizes = recorded_sizes(data)
    variables = [
        Variable(name, tuple(map(str, range(size))))
        for name, size in zip(data.names, sizes, strict=True)
    ]
    return Data(variables, [Listed(sizes, data.patterns(incomplete=True))], data.actions)


def known_states(data: Data, *variables: str) -> tuple[slice, ...]:
    """The index that drops the missing values from a recorded table (trials, *variables)."""
    return (slice(None), *[slice(data.sizes[data.axis(name)]) for name in variables])


def observed_rows(data: Data) -> tuple[Columns, Ints]:
    """Columns (trials, variables, rows) and weights (trials, rows), zero for experiments' rows."""
    rows = data.patterns(incomplete=True)
    weights = np.ascontiguousarray(rows.weights * (rows.taken == OBSERVED))
    return read_only(np.ascontiguousarray(rows.columns)), weights
