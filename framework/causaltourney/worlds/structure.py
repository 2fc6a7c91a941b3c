"""A world's causal graph, and the levels of knowledge that follow from it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from causaltourney.arrays import Array, Bools, Ints
from causaltourney.errors import InputError
from causaltourney.model.graphs import project, reachable
from causaltourney.problems.knowledge import Knowledge, Level


@dataclass(frozen=True, eq=False)
class Structure:
    """The graphs of a batch of worlds, over all ``names``, of which some are ``hidden``.

    ``edges`` has axes (worlds or 1, parent, child). ``ranks`` (worlds or 1, names) is each
    variable's place in a causal order. The recorded variables come in the order of the data.
    """

    names: tuple[str, ...]
    hidden: Bools
    edges: Bools
    ranks: Ints

    @cached_property
    def projection(self) -> tuple[Bools, Bools]:
        """Among recorded variables: the edges, and the pairs that share a hidden cause."""
        return project(self.edges, self.hidden)

    def knowledge(self, level: Level, goal: Sequence[str], marks: Collection[str]) -> Knowledge:
        """Batched knowledge of the given level that is true of each world.

        Below ``graph``, any pair may be confounded if a variable is hidden, unless it is one of
        the ``marks`` that a recording reads, and has no effects.
        """
        names = [name for name, hidden in zip(self.names, self.hidden, strict=True) if not hidden]
        idle = np.isin(self.names, list(marks)) & ~self.edges.any(axis=(0, 2)) if marks else False
        doubt = bool((self.hidden > idle).any())
        if level == "none":
            return Knowledge.from_ranks(names, goal, np.zeros(len(names)), doubt)
        if level == "order":
            return Knowledge.from_ranks(names, goal, _shared(self.ranks[:, ~self.hidden]), doubt)
        edges, confounded = map(_shared, self.projection)
        if level == "roles":
            paths, wanted = reachable(edges), np.isin(names, goal)
            before, after = paths[:, :, wanted].any(axis=2), paths[:, wanted].any(axis=1)
            # What lies between two variables of a goal has the same rank as they have.
            ranks = np.where(wanted | (before & after), 1, 2 * after)
            return Knowledge.from_ranks(names, goal, ranks, doubt)
        if len(edges) > 1 or len(confounded) > 1:
            raise InputError(
                "knowledge=graph needs a fixed structure, but these worlds differ in theirs"
            )
        return Knowledge.of(names, goal, edges, edges, 0, confounded)


def _shared(values: Array) -> Array:
    return values[:1] if (values == values[:1]).all() else values
