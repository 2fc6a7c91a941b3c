"""How a variable depends on its parents. Every array has a leading axis of worlds."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from functools import reduce
from typing import Literal, Self

import numpy as np

from causaltourney.arrays import (
    Array,
    Bools,
    Floats,
    Selection,
    take,
    trials_first,
    trials_last,
)
from causaltourney.errors import InputError

Shape = tuple[int, ...]
"""The number of states of each parent, then of the variable itself."""

ROUNDING = 0.0005
"""How far an entry of a table may be from its true value: three digits are enough."""


@dataclass(frozen=True, eq=False)
class Mechanism(ABC):
    """The conditional distribution of one variable, in each world of a batch."""

    @abstractmethod
    def table(self, shape: Shape) -> Floats:
        """P(variable | parents), with axes (worlds, *parents, states)."""

    @abstractmethod
    def check(self, shape: Shape) -> None:
        """Raise ``InputError`` unless this is a valid mechanism for a family of that shape."""

    def influence(self, shape: Shape) -> Bools:
        """Which parents make a difference, with axes (worlds, parents)."""
        table = self.table(shape)
        matters = np.empty((len(table), len(shape) - 1), dtype=bool)
        for parent in range(len(shape) - 1):
            differs = table != table.take([0], axis=parent + 1)
            matters[:, parent] = differs.reshape(len(table), -1).any(axis=1)
        return matters

    @property
    def worlds(self) -> int:
        """The number of worlds; one if all share this mechanism."""
        return max(map(len, self._arrays().values()), default=1)

    def take(self, worlds: Selection) -> Self:
        """The mechanism in some of the worlds."""
        return replace(self, **{name: take(a, worlds) for name, a in self._arrays().items()})

    def _arrays(self) -> dict[str, Array]:
        values = ((field.name, getattr(self, field.name)) for field in fields(self))
        return {name: value for name, value in values if isinstance(value, np.ndarray)}

    def _batch(self, name: str, axes: int, dtype: type = float) -> None:
        """Turn a field into an array with ``axes`` axes, adding the worlds' if it is missing."""
        value: Array = np.array(getattr(self, name), dtype=dtype, ndmin=axes, copy=None)
        object.__setattr__(self, name, value)


@dataclass(frozen=True, eq=False)
class Table(Mechanism):
    """Any distribution. ``probabilities`` has axes (worlds, *parents, states)."""

    probabilities: Floats

    @classmethod
    def of(cls, rows: np.typing.ArrayLike) -> Table:
        """One world's table, with axes (*parents, states). Rounded rows are scaled to sum to 1."""
        table = np.asarray(rows, dtype=float)[None]
        _check_rows(table, ROUNDING * table.shape[-1] + 1e-9)
        total = table.sum(axis=-1, keepdims=True)
        return cls(np.where(np.abs(total - 1) < 1e-12, table, table / total))

    @classmethod
    def binary(cls, present: np.typing.ArrayLike) -> Table:
        """A two-state variable, from P(state 1) with axes (worlds, *parents)."""
        on = np.array(present, dtype=float, ndmin=1)
        return cls(np.array([1 - on.T, on.T]).T)

    def table(self, shape: Shape) -> Floats:
        return self.probabilities

    def check(self, shape: Shape) -> None:
        if self.probabilities.shape[1:] != shape:
            found = self.probabilities.shape[1:]
            raise InputError(f"its table has shape {found}, but parents and states need {shape}")
        _check_rows(self.probabilities, 1e-6)


@dataclass(frozen=True, eq=False)
class Logistic(Mechanism):
    """Log-odds of state 1 are ``bias`` (worlds) plus ``weights`` (worlds, parents) times states."""

    weights: Floats
    bias: Floats | float = 0.0

    def __post_init__(self) -> None:
        self._batch("weights", 2)
        self._batch("bias", 1)

    def table(self, shape: Shape) -> Floats:
        states = np.indices(shape[:-1]).reshape(len(shape) - 1, math.prod(shape[:-1]))
        log_odds = np.asarray(self.bias)[:, None] + (self.weights[:, :, None] * states).sum(axis=1)
        on = 0.5 + 0.5 * np.tanh(log_odds / 2)
        return Table.binary(on.reshape(-1, *shape[:-1])).probabilities

    def check(self, shape: Shape) -> None:
        _check_binary(shape, self.weights, "weights")
        if not (np.isfinite(self.weights).all() and np.isfinite(self.bias).all()):
            raise InputError("its weights and bias must be finite")


@dataclass(frozen=True, eq=False)
class Fold(Mechanism):
    """A mechanism that takes in its parents one at a time, and so needs no full table."""

    @abstractmethod
    def start(self) -> Floats:
        """The distribution before any parent has acted, with axes (worlds, states)."""

    @abstractmethod
    def links(self, shape: Shape) -> Iterator[tuple[int, Floats]]:
        """Each parent's position, with a table whose axes are (worlds, before, parent, after)."""

    def table(self, shape: Shape) -> Floats:
        table, order = np.ascontiguousarray(self.start().T), []
        for parent, link in self.links(shape):
            steps = np.ascontiguousarray(trials_last(link))
            table = reduce(
                np.add, (table[..., at, None, None, :] * step for at, step in enumerate(steps))
            )
            order.append(parent)
        return table.transpose(-1, *np.argsort(order), -2)


@dataclass(frozen=True, eq=False)
class NoisyOr(Fold):
    """Each parent that is present (not in state 0) brings the variable about independently.

    ``strengths`` has axes (worlds, parents) and ``leak`` (worlds). A parent whose position is in
    ``preventive`` blocks the variable instead, which is the noisy-AND-NOT.
    """

    strengths: Floats
    leak: Floats | float = 0.0
    preventive: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        self._batch("strengths", 2)
        self._batch("leak", 1)

    def start(self) -> Floats:
        return Table.binary(self.leak).probabilities

    def links(self, shape: Shape) -> Iterator[tuple[int, Floats]]:
        for parent in sorted(range(len(shape) - 1), key=self.preventive.__contains__):
            acts = (np.arange(shape[parent]) > 0)[:, None] * self.strengths[:, parent]
            if parent in self.preventive:
                on = [np.zeros_like(acts), 1 - acts]
            else:
                on = [acts, np.ones_like(acts)]
            yield parent, Table.binary(trials_first(np.array(on))).probabilities

    def influence(self, shape: Shape) -> Bools:
        return self.strengths > 0

    def check(self, shape: Shape) -> None:
        _check_binary(shape, self.strengths, "strengths")
        for name, values in self._arrays().items():
            if not ((values >= 0) & (values <= 1)).all():
                raise InputError(f"its {name} must be between 0 and 1")


@dataclass(frozen=True, eq=False)
class Gate(Fold):
    """The AND, OR or XOR of the parents that are present (not in state 0).

    ``inputs``, with axes (worlds, parents), says which parents are wired in; by default all are.
    """

    kind: Literal["and", "or", "xor"]
    inputs: Bools | None = None

    def start(self) -> Floats:
        return Table.binary(float(self.kind == "and")).probabilities

    def links(self, shape: Shape) -> Iterator[tuple[int, Floats]]:
        combine = {"and": np.logical_and, "or": np.logical_or, "xor": np.logical_xor}[self.kind]
        before = np.array([[False], [True]])
        for parent, wired in enumerate(self.influence(shape).T):
            after = combine(before, np.arange(shape[parent]) > 0)
            yield parent, Table.binary(np.where(wired[:, None, None], after, before)).probabilities

    def influence(self, shape: Shape) -> Bools:
        return np.ones((1, len(shape) - 1), dtype=bool) if self.inputs is None else self.inputs

    def check(self, shape: Shape) -> None:
        _check_binary(shape, self.influence(shape), "inputs")


def _check_binary(shape: Shape, per_parent: Array, name: str) -> None:
    if shape[-1] != 2:
        raise InputError(f"its mechanism needs two states, not {shape[-1]}")
    if per_parent.ndim != 2 or per_parent.shape[1] != len(shape) - 1:
        raise InputError(f"it has {len(shape) - 1} parents but {per_parent.shape[-1]} {name}")


def _check_rows(table: Floats, tolerance: float) -> None:
    valid = np.abs(table.sum(axis=-1) - 1) <= tolerance
    if valid.all() and (table.size == 0 or table.min() >= 0):
        return
    first = int(np.argmin(valid & (table >= 0).all(axis=-1)))
    row = table.reshape(-1, table.shape[-1])[first]
    number = first % math.prod(table.shape[1:-1]) + 1
    shown = ", ".join(f"{value:g}" for value in row[:8])
    cause = "has a negative entry" if (row < 0).any() else f"sums to {row.sum():g}, not 1"
    raise InputError(f"row {number} of its table ({shown}) {cause}")
