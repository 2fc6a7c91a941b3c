"""A batch of worlds that need not share one graph."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from causaltourney.arrays import Array, Ints, Selection
from causaltourney.display import shown
from causaltourney.errors import InputError
from causaltourney.model.network import Network
from causaltourney.model.variables import Variable


@shown("networks", "members", prints=False)
@dataclass(frozen=True, eq=False)
class Ensemble:
    """Networks over the same observed variables, and the one that each world belongs to.

    The worlds whose entry in ``members`` is ``i`` are, in order, the worlds of ``networks[i]``.
    If that network is a batch of one, they are all that world.
    """

    networks: Sequence[Network]
    members: Ints

    @classmethod
    def of(cls, source: Network | Ensemble, worlds: int) -> Ensemble:
        """``source`` as an ensemble of exactly ``worlds`` worlds."""
        whole = cls([source], np.zeros(worlds, np.int64)) if isinstance(source, Network) else source
        if len(whole) != worlds:
            raise InputError(f"expected {worlds} worlds, got {len(whole)}")
        for network, members in whole.groups:
            if network.worlds not in (1, len(members)):
                raise InputError(f"expected {len(members)} worlds, got {network.worlds}")
            if network.observed != whole.observed:
                raise InputError("all worlds must list the same observed variables in one order")
        return whole

    def __len__(self) -> int:
        return len(self.members)

    @property
    def observed(self) -> tuple[Variable, ...]:
        """The variables that data records."""
        return self.networks[0].observed

    @cached_property
    def groups(self) -> list[tuple[Network, Ints]]:
        """Each network that has worlds, with their positions in the batch."""
        order = np.argsort(self.members, kind="stable")
        used, starts = np.unique(self.members[order], return_index=True)
        parts = np.split(order, starts[1:])
        return [(self.networks[index], part) for index, part in zip(used, parts, strict=True)]

    def map(self, function: Callable[[Network, Ints], Array]) -> Array:
        """Join ``function(network, positions)`` over the groups, along a leading world axis."""
        results = [function(network, positions) for network, positions in self.groups]
        shape = (len(self), *results[0].shape[1:])
        if len(results) == 1:
            return results[0] if results[0].shape == shape else np.broadcast_to(results[0], shape)
        joined = np.empty(shape, results[0].dtype)
        for (_, positions), result in zip(self.groups, results, strict=True):
            joined[positions] = result
        return joined

    def take(self, worlds: Selection) -> Ensemble:
        """Some of the worlds."""
        if isinstance(worlds, slice) and worlds.indices(len(self)) == (0, len(self), 1):
            return self
        chosen = Ensemble(self.networks, self.members[worlds])
        rank = np.empty(len(self), np.int64)
        for _, positions in self.groups:
            rank[positions] = np.arange(len(positions))
        rank = rank[worlds]
        networks = [network.take(rank[positions]) for network, positions in chosen.groups]
        return Ensemble(networks, np.unique(chosen.members, return_inverse=True)[1])

    def world(self, index: int) -> Network:
        """One world, as a batch of one."""
        return self.take(np.array([index])).networks[0]
