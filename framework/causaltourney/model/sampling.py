"""Drawing data from networks, as rows or directly as counts.

Recording noise moves a value, with the given probability, to another state chosen uniformly.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from causaltourney.arrays import Floats, Ints, Seeds, read_only, trials_first, trials_last
from causaltourney.model.inference import joint
from causaltourney.model.network import Network
from causaltourney.model.surgery import CHOICE


def confusion(size: int, noise: float) -> Floats:
    """The chance of each recorded state, with axes (true state, recorded state)."""
    if size == 1:
        return np.ones((1, 1))
    return np.where(np.eye(size, dtype=bool), 1 - noise, noise / (size - 1))


def recorded_joint(network: Network, noise: float = 0.0) -> Floats:
    """The distribution of one recorded row, with axes (worlds or 1, *observed variables)."""
    table = joint(network, [variable.name for variable in network.observed])
    cells, before = trials_last(table), 1
    for size in table.shape[1:]:
        if noise and size > 1:
            cells = confusion(size, noise) @ cells.reshape(before, size, -1)
        before *= size
    return trials_first(cells.reshape(*table.shape[1:], len(table)))


def sample_counts(table: Floats, samples: int, rng: np.random.Generator) -> Ints:
    """How often each cell of ``table``, with axes (trials, *variables), occurs in the samples."""
    from causaltourney.kernels.multinomial import multinomial

    flat, seed = read_only(np.ascontiguousarray(table)), np.uint64(rng.bit_generator.random_raw())
    counts = multinomial(flat.reshape(len(table), -1), samples, rng, seed)
    return trials_first(counts.reshape(*table.shape[1:], len(table)))


class RowSampler:
    """Forward sampling from a network. A row depends only on its seed and its number.

    ``columns`` names the variables to record; by default, the observed ones.
    """

    def __init__(self, network: Network, noise: float = 0.0, columns: Sequence[str] = ()) -> None:
        narrow = network.narrowed
        position = {name: index for index, name in enumerate(narrow.order)}
        tables = [narrow.table(name) for name in narrow.order]
        parents = [[position[parent] for parent in narrow.parents[name]] for name in narrow.order]
        self._noise = float(noise)
        self._choice = position.get(CHOICE, -1)
        self._columns = np.array(
            [position[name] for name in columns or [v.name for v in network.observed]]
        )
        self._thresholds = np.concatenate([_thresholds(table).ravel() for table in tables])
        self._layout = (
            np.array([table.shape[-1] for table in tables]),
            np.array([parent for above in parents for parent in above], np.int64),
            np.cumsum([0, *map(len, parents)]),
            np.cumsum([0, *(table[..., 1:].size for table in tables)]),
            np.array([table[0, ..., 1:].size if len(table) > 1 else 0 for table in tables]),
        )

    def draw(
        self,
        seeds: Seeds,
        rows: int,
        worlds: Ints | None = None,
        first: Ints | None = None,
        choices: Ints | None = None,
    ) -> NDArray[np.uint8]:
        """States with axes (trials, observed variables, rows), one trial for each seed.

        For each trial, ``worlds`` gives its world (by default its own position), ``first`` the
        number of its first row, and ``choices`` the state of an augmented network's ``CHOICE``.
        """
        from causaltourney.kernels.forward_sampling import forward

        trials = np.zeros((3, len(seeds)), np.int64)
        trials[0] = np.arange(len(seeds)) if worlds is None else worlds
        trials[1] = 0 if first is None else first
        trials[2] = 0 if choices is None else choices
        out = np.empty((len(seeds), len(self._columns), rows), np.uint8)
        nodes = (self._layout, self._thresholds, self._columns, self._choice)
        forward(*nodes, self._noise, np.array(seeds), trials, out)
        return out


def sample_rows(
    network: Network, samples: int, rng: np.random.Generator, noise: float = 0.0
) -> NDArray[np.uint8]:
    """State indices with axes (worlds, samples, observed variables)."""
    seeds = rng.integers(2**64, size=network.worlds, dtype=np.uint64)
    return RowSampler(network, noise).draw(seeds, samples).swapaxes(1, 2)


def _thresholds(table: Floats) -> Floats:
    """Cumulative probabilities without the last, scaled so that impossible states never occur."""
    cumulative = np.cumsum(table, axis=-1)
    return cumulative[..., :-1] / cumulative[..., -1:]
