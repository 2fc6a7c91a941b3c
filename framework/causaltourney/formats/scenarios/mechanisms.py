"""From a variable's entry to its mechanism."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from causaltourney.arrays import Bools, Floats
from causaltourney.errors import InputError, at, unknown
from causaltourney.formats.scenarios.document import VariableEntry
from causaltourney.formats.scenarios.formulas import Numbers, chances
from causaltourney.formats.scenarios.priors import sparse_strong
from causaltourney.formats.scenarios.tables import (
    binary_table,
    check_polarity,
    full_table,
    stacked_rows,
)
from causaltourney.model.mechanisms import Gate, Logistic, Mechanism, NoisyOr, Shape, Table
from causaltourney.model.noisy_max import NoisyMax
from causaltourney.model.variables import Variable

_KEYS = {
    "table": ("p", "table", "present"),
    "noisy-or": ("strengths", "leak", "preventive", "present"),
    "noisy-and-not": ("strengths", "leak", "preventive", "present"),
    "logistic": ("weights", "bias", "present"),
    "and": ("present",),
    "or": ("present",),
    "xor": ("present",),
    "noisy-max": ("proposals",),
}


def mechanism_keys(entry: VariableEntry) -> list[str]:
    """The keys of an entry that describe a mechanism."""
    keys = dict.fromkeys(key for some in _KEYS.values() for key in some)
    return [key for key in keys if getattr(entry, key) is not None]


def build_mechanism(
    numbers: Numbers, key: str, entry: VariableEntry, parents: Sequence[Variable], child: Variable
) -> Mechanism:
    """The mechanism in every world. ``parents`` are named as the entry names them."""
    kind = entry.mechanism or "table"
    for stray in mechanism_keys(entry):
        if stray not in _KEYS[kind]:
            home = next(other for other, keys in _KEYS.items() if stray in keys)
            raise InputError(f'{key}.{stray}: it goes with mechanism = "{home}", not "{kind}"')
    names = [parent.name for parent in parents]
    present = _present(numbers, f"{key}.present", entry, names)
    if kind == "table":
        return _table(numbers, key, entry, parents, child, present)
    if kind == "noisy-max":
        rows = sum(parent.size for parent in parents) + 1
        if entry.proposals is None or len(entry.proposals) != rows:
            raise InputError(f"{key}.proposals: expected {rows} rows")
        return NoisyMax(stacked_rows(numbers, f"{key}.proposals", entry.proposals, child.size))
    if child.size != 2:
        raise InputError(f"{key}.states: {kind} needs two states, not {child.size}")
    for variable in (child, *parents):
        check_polarity(f"{key}.mechanism", variable)
    if kind == "and" or kind == "or" or kind == "xor":
        return Gate(kind, None if entry.present is None else present)
    if kind == "logistic":
        weights = numbers.each(f"{key}.weights", entry.weights, names)
        bias = numbers.repeated(f"{key}.bias", entry.bias or 0.0)[:, 0]
        logistic = Logistic(weights * present, bias)
        cases = math.prod(parent.size for parent in parents)
        numbers.reserve(f"{key}.parents", cases * max(len(parents), 2), drawn=False)
        numbers.reserve(f"{key}.parents", cases * (logistic.worlds > 1), drawn=True)
        return logistic
    return _noisy_or(numbers, key, entry, names, present)


def restricted(mechanism: Mechanism, shape: Shape, kept: list[int]) -> Mechanism:
    """The mechanism with only the parents at some positions; the other edges are absent."""
    match mechanism:
        case _ if len(kept) == len(shape) - 1:
            return mechanism
        case NoisyOr():
            preventive = tuple(new for new, old in enumerate(kept) if old in mechanism.preventive)
            return NoisyOr(mechanism.strengths[:, kept], mechanism.leak, preventive)
        case Logistic():
            return replace(mechanism, weights=mechanism.weights[:, kept])
        case Gate():
            return replace(mechanism, inputs=mechanism.influence(shape)[:, kept])
        case NoisyMax():
            rows = mechanism.by_parent(shape)
            return NoisyMax(np.hstack([*(rows[old] for old in kept), mechanism.start()[:, None]]))
    index = [slice(None) if parent in kept else 0 for parent in range(len(shape) - 1)]
    return Table(mechanism.table(shape)[:, *index])


def _present(numbers: Numbers, key: str, entry: VariableEntry, names: list[str]) -> Bools:
    """Which edges each world has, with axes (worlds or 1, parents)."""
    if entry.present is None:
        return np.ones((1, len(names)), dtype=bool)
    chance = chances(key, numbers.each(key, entry.present, names, default=1.0))
    if np.isin(chance, (0, 1)).all():
        return chance > 0
    return numbers.each(f"{key}.edge", "uniform(0, 1)", names) < chance


def _table(
    numbers: Numbers,
    key: str,
    entry: VariableEntry,
    parents: Sequence[Variable],
    child: Variable,
    present: Bools,
) -> Table:
    if entry.p is not None and entry.table is None:
        table = binary_table(numbers, f"{key}.p", entry.p, parents, child).probabilities
    elif entry.table is not None and entry.p is None:
        table = full_table(numbers, f"{key}.table", entry.table, parents, child).probabilities
    else:
        raise InputError(f"{key}: it needs one of p, table, or a mechanism other than a table")
    if len(present) > len(table):
        numbers.reserve(f"{key}.present", table.size, drawn=True)
    for parent in np.flatnonzero(~present.all(axis=0)):
        acts = present[:, parent].reshape(-1, *(1,) * (table.ndim - 1))
        table = np.where(acts, table, table.take([0], axis=parent + 1))
    return Table(table)


def _noisy_or(
    numbers: Numbers, key: str, entry: VariableEntry, names: list[str], present: Bools
) -> NoisyOr:
    blocking = names if entry.mechanism == "noisy-and-not" else []
    blocking = blocking if entry.preventive is None else entry.preventive
    for name in set(blocking) - set(names):
        raise InputError(f"{key}.preventive: {unknown('parent', name, names)}")
    place = f"{key}.strengths"
    leak: Floats = numbers.repeated(f"{key}.leak", entry.leak or 0.0)[:, 0]
    arguments = numbers.arguments(place, entry.strengths, "sparse_strong")
    if arguments is None:
        strengths = numbers.each(place, entry.strengths, names)
    else:
        # The rivals go by name, and the background is one of them unless it has a leak of its own.
        rivals = [name in blocking for name in sorted(names)] + [False] * (entry.leak is None)
        numbers.reserve(place, len(rivals), drawn=True)
        with at(place):
            drawn = sparse_strong(
                numbers.stream(place), numbers.worlds, arguments, np.array(rivals, dtype=bool)
            )
        strengths = drawn[:, np.argsort(np.argsort(names))]
        leak = drawn[:, -1] if entry.leak is None else leak
    preventive = tuple(map(names.index, dict.fromkeys(blocking)))
    return NoisyOr(chances(place, strengths) * present, chances(f"{key}.leak", leak), preventive)
