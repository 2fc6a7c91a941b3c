"""The rows in their order, for strategies that learn as they go."""

from collections.abc import Iterator

from causaltourney import Data, Declined

MAX_ROWS = 100_000
_VALUES_AT_ONCE = 2**25


def in_parts(data: Data) -> Iterator[tuple[slice, Data]]:
    """Runs of a batch's trials, each few enough to list as rows, with their data."""
    if data.samples > MAX_ROWS:
        raise Declined(f"learns row by row, from at most {MAX_ROWS:,} rows")
    step = max(1, _VALUES_AT_ONCE // (1 + data.samples * len(data.names)))
    for some in (slice(start, start + step) for start in range(0, data.trials, step)):
        yield some, data if step >= data.trials else data.take(some)
