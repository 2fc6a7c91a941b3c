"""What the decision maker is told about the causal structure."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from causaltourney.arrays import Array, Bools, Floats, Ints, Selection, compact, read_only, take
from causaltourney.display import shown
from causaltourney.errors import InputError, unknown
from causaltourney.problems.hypotheses import Hypotheses

Level = Literal["none", "roles", "order", "graph"]
Edges = Iterable[tuple[str, str]]
GoalNames = str | Sequence[str]
"""The target's variable, or all the variables of a goal."""


@shown("names")
@dataclass(frozen=True, eq=False)
class Knowledge:
    """Arrays over the observed variables, in the order of ``names``. A batch adds a trial axis.

    ``causes`` (variables) marks those that may be causes of the goal. ``possible`` and
    ``required`` (parent, child) bound the edges. ``min_parents`` (variables) is the least number
    of parents. ``confounded`` (variables, variables) marks the pairs that may share a hidden
    cause. ``onsets`` (variables), if given, says when each was seen to change, and may mislead.
    ``hypotheses``, if given, are whole networks, one of which is true.
    """

    names: tuple[str, ...]
    causes: Bools
    possible: Bools
    required: Bools
    min_parents: Ints
    confounded: Bools
    onsets: Floats | None = None
    hypotheses: Hypotheses | None = None

    @classmethod
    def of(
        cls,
        names: Sequence[str],
        target: GoalNames,
        possible: Bools,
        required: Bools | bool = False,
        min_parents: Ints | int = 0,
        confounded: Bools | bool = False,
    ) -> Knowledge:
        """Batched knowledge from arrays, each with or without a leading trial axis."""
        others = ~np.eye(len(names), dtype=bool)[None]
        needed = others & required
        allowed = others & (possible | needed) & ~needed.swapaxes(1, 2)
        wanted = _marked(names, target)
        causes = allowed[:, :, wanted].max(axis=2)
        while not np.array_equal(wider := causes | (allowed & causes[:, None]).any(axis=2), causes):
            causes = wider
        least = np.zeros((1, len(names)), np.int64) + min_parents
        # Of several variables in a goal, each is a way to change the utility.
        causes = causes | wanted if wanted.sum() > 1 else causes & ~wanted
        return cls(tuple(names), causes, allowed, needed, least, others & confounded)

    @classmethod
    def from_edges(
        cls,
        names: Sequence[str],
        target: GoalNames,
        *,
        required: Edges = (),
        possible: Edges = (),
        confounded: Edges = (),
        min_parents: Mapping[str, int] | None = None,
    ) -> Knowledge:
        """Batched knowledge that all trials share, from (parent, child) pairs."""

        def position(name: str) -> int:
            if name not in names:
                raise unknown("variable", name, names)
            return names.index(name)

        def marked(pairs: Edges) -> Bools:
            marks = np.zeros((len(names), len(names)), dtype=bool)
            for first, second in pairs:
                marks[position(first), position(second)] = True
            return marks

        least = np.zeros(len(names), np.int64)
        for name, count in (min_parents or {}).items():
            least[position(name)] = count
        shared = marked(confounded)
        return cls.of(names, target, marked(possible), marked(required), least, shared | shared.T)

    @classmethod
    def from_ranks(
        cls, names: Sequence[str], target: GoalNames, ranks: Array, confounded: Bools | bool = False
    ) -> Knowledge:
        """Batched knowledge that no edge runs from a higher rank to a lower one."""
        return cls.of(names, target, ranks[..., None] <= ranks[..., None, :], False, 0, confounded)

    @classmethod
    def from_roles(
        cls,
        names: Sequence[str],
        target: GoalNames,
        effects: Bools,
        confounded: Bools | bool = False,
    ) -> Knowledge:
        """Batched knowledge that ``effects`` marks the target's effects; the rest may be causes."""
        ranks = np.where(_marked(names, target), 1, 2 * effects)
        return cls.from_ranks(names, target, ranks, confounded)

    @classmethod
    def joined(cls, parts: Sequence[Knowledge]) -> Knowledge:
        """The trials of some batches, each ``spread``, one after the other."""
        joined = map(np.concatenate, zip(*(part.arrays.values() for part in parts), strict=True))
        return parts[0]._map(lambda _: next(joined))

    @property
    def arrays(self) -> dict[str, Array]:
        """Every array that it holds, its hypotheses' too, by name."""
        held = vars(self) | (vars(self.hypotheses) if self.hypotheses else {})
        return {name: one for name, one in held.items() if isinstance(one, np.ndarray)}

    @property
    def informative(self) -> bool:
        """Whether it rules any edge in or out, or gives onsets."""
        possible, size = compact(self.possible), len(self.names)
        return self.onsets is not None or bool(possible.sum() < possible.size * (size - 1) / size)

    def may_cause(self, variable: str) -> Bools:
        """Whether a variable may be a cause of the target."""
        return self.causes[..., self.names.index(variable)]

    def spread(self, trials: int) -> Knowledge:
        """Batched knowledge, read-only, with every trial axis at its full length."""

        def spread(array: Array) -> Array:
            if len(array) == trials and not array.flags.writeable:
                return array
            return np.broadcast_to(read_only(array), (trials, *array.shape[1:]))

        return self._map(spread)

    def take(self, trials: Selection) -> Knowledge:
        """Some trials of a batch."""
        return self._map(lambda array: take(array, trials))

    def trial(self, index: int) -> Knowledge:
        """One trial of a batch, without the trial axis."""
        return self._map(lambda array: array[index % len(array)])

    def in_order(self, names: Sequence[str]) -> Knowledge:
        """The same knowledge, batched, with its variables in the order of ``names``."""
        if sorted(names) != sorted(self.names):
            raise InputError(f"the knowledge is of {', '.join(self.names)}, not {', '.join(names)}")
        order = np.array([self.names.index(name) for name in names])
        batch = self if self.causes.ndim == 2 else self._map(lambda array: array[None])
        moved = replace(batch, hypotheses=None)._map(
            lambda a: a[:, order] if a.ndim == 2 else a[:, order[:, None], order]
        )
        if told := batch.hypotheses:
            told = Hypotheses(
                told.strengths[..., order[:, None], order], told.backgrounds[..., order]
            )
        return replace(moved, names=tuple(names), hypotheses=told)

    def groups(self) -> list[tuple[Knowledge, Ints]]:
        """The distinct constraints on graphs in a batch, each with the trials that have it."""
        arrays = (self.possible, self.required, self.min_parents, self.confounded)
        varying = [a.reshape(len(a), -1) for a in arrays if len(a) > 1 and a.strides[0]]
        if not varying:
            return [(self.trial(0), np.arange(len(self.possible)))]
        trials: dict[bytes, list[int]] = {}
        for index in range(len(varying[0])):
            trials.setdefault(b"".join(a[index].tobytes() for a in varying), []).append(index)
        return [(self.trial(members[0]), np.array(members)) for members in trials.values()]

    def _map(self, change: Callable[[Array], Array]) -> Knowledge:
        arrays = (self.causes, self.possible, self.required, self.min_parents, self.confounded)
        causes, possible, required, least, confounded = map(change, arrays)
        onsets = None if self.onsets is None else change(self.onsets)
        told = self.hypotheses and self.hypotheses.map(change)
        return Knowledge(self.names, causes, possible, required, least, confounded, onsets, told)


def _marked(names: Sequence[str], target: GoalNames) -> Bools:
    wanted = [target] if isinstance(target, str) else target
    for name in set(wanted) - set(names):
        raise unknown("variable", name, names)
    return np.array([name in wanted for name in names])
