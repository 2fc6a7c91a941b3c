"""One trial's rows, as the distinct records and what actions did to them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from causaltourney.arrays import Array, Bools, Floats, Ints, Seeds

from ._families import Rows
from ._imputation import Records
from .relevance import proposals
from .space import Space


@dataclass(frozen=True, eq=False)
class Cases:
    """``records`` with their ``counts``, and the action ``taken`` in each, or -1.

    The trial has its own random numbers: ``rng``, and ``stream`` for compiled loops.
    """

    records: Records
    counts: Ints
    taken: Ints
    space: Space
    trial: int
    rng: np.random.Generator
    stream: Seeds

    @classmethod
    def of(
        cls,
        space: Space,
        rows: tuple[Array, Ints, Ints],
        natural: Bools,
        forced: Ints,
        trial: int,
        rng: np.random.Generator,
    ) -> Cases:
        """From ``merged_rows`` of the visible variables, in which a missing state is the size.

        ``natural`` says whether an action leaves a variable alone, and ``forced`` which state it
        surely sets, or -1. Their axes are (visible variables, actions + 1).
        """
        columns, counts, taken = rows
        shape, visible = (len(space.sizes), len(counts)), slice(space.visible)
        states, own, set_to = np.full(shape, 2), np.ones(shape, bool), np.full(shape, -1)
        states[visible], own[visible] = columns, natural[:, taken]
        set_to[visible], missing = forced[:, taken], states == space.sizes[:, None]
        # What has no effects and was not recorded says nothing, so it need not be drawn.
        idle = missing & space.sinks[:, None]
        records = Records(states, own & ~idle, np.where(idle, 0, set_to))
        stream = rng.bit_generator.random_raw(1)
        cases, blank = cls(records, counts, taken, space, trial, rng, stream), missing.all(axis=0)
        return cases.take(~blank) if blank.any() else cases

    @cached_property
    def unknown(self) -> Bools:
        """The values (variables, records) that are open even if the records are faithful."""
        states, _, known = self.records
        unknown: Bools = (states == self.space.sizes[:, None]) & (known < 0)
        return unknown

    @cached_property
    def guess(self) -> Array:
        """True states (variables, records) that agree with the records as far as may be."""
        states, _, known = self.records
        return np.where(known >= 0, known, states % self.space.sizes[:, None]).astype(np.uint8)

    @cached_property
    def rows(self) -> Rows:
        """The records at face value."""
        return Rows(self.guess, self.records.natural * self.counts.astype(float), self.space.sizes)

    @property
    def complete(self) -> Cases:
        """The records that lack no value but those of hidden causes."""
        lacking = self.unknown[: self.space.visible]
        return self.take(~lacking.max(axis=0)) if lacking.any() else self

    @cached_property
    def proposals(self) -> Floats:
        """How often a chain proposes each edge (child, parent)."""
        space = self.space
        return proposals(space.open, space.goal, space.sizes, self.guess, self.counts)

    def without(self, sinks: Bools) -> Cases:
        """As if some variables that have no children had not been recorded."""
        (states, natural, known), gone = self.records, sinks[:, None]
        states = np.where(gone, self.space.sizes[:, None], states)
        return replace(self, records=Records(states, natural & ~gone, np.where(gone, 0, known)))

    def take(self, kept: Bools) -> Cases:
        """Some of the records."""
        records = Records(*(part.compress(kept, axis=1) for part in self.records))
        return replace(self, records=records, counts=self.counts[kept], taken=self.taken[kept])


def merged_rows(columns: Array, weights: Ints, taken: Ints) -> tuple[Array, Ints, Ints]:
    """Merge equal rows (variables, rows), drop empty ones, and sort the rest."""
    used = np.flatnonzero(weights)
    if not len(used):
        return columns[:, used], weights[used], taken[used]
    order = used[np.lexsort((*columns[:, used], taken[used]))]
    columns, taken = columns[:, order], taken[order]
    differs = (columns[:, 1:] != columns[:, :-1]).any(axis=0) | (taken[1:] != taken[:-1])
    firsts = np.flatnonzero(np.concatenate([[True], differs]))
    return columns[:, firsts], np.add.reduceat(weights[order], firsts), taken[firsts]
