"""Probability tables, in the forms that a file can give them."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import cast

import numpy as np

from causaltourney.arrays import Floats
from causaltourney.errors import InputError, at
from causaltourney.formats.scenarios.document import Each, Number, Row, Rows, below
from causaltourney.formats.scenarios.formulas import Numbers, by_name, chances
from causaltourney.formats.scenarios.priors import dirichlet
from causaltourney.model.mechanisms import Table
from causaltourney.model.variables import Variable

_MOST_MISSING = 1_000
"""Beyond so many missing rows, they are counted instead of named."""
_BACKWARDS = {("yes", "no"), ("true", "false"), ("present", "absent"), ("on", "off"), ("1", "0")}


def is_backwards(variable: Variable) -> bool:
    """Whether the first state, which counts as absence, is named as if it were presence."""
    return tuple(state.casefold() for state in variable.states) in _BACKWARDS


def check_polarity(key: str, variable: Variable) -> None:
    """Refuse a variable whose states would be read the other way round than they are meant."""
    if is_backwards(variable):
        raise InputError(
            f"{key}: the first state counts as absent, but that of {variable.name} is "
            f"{variable.states[0]!r}; list its states the other way round, or give a table"
        )


def binary_table(
    numbers: Numbers, key: str, given: Each, parents: Sequence[Variable], child: Variable
) -> Table:
    """A table from the chance of the second state: one for all rows, or one for each."""
    if child.size != 2:
        raise InputError(f"{key}: it needs two states, not {child.size}; give a table")
    check_polarity(key, child)
    sizes = [parent.size for parent in parents]
    numbers.reserve(key, 2 * math.prod(sizes), drawn=False)
    if isinstance(given, list | dict):
        values = _values(numbers, key, _in_order(key, given, parents))
    else:
        values = numbers.repeated(key, given, math.prod(sizes))
    return Table.binary(chances(key, values).reshape(-1, *sizes))


def full_table(
    numbers: Numbers, key: str, given: Rows, parents: Sequence[Variable], child: Variable
) -> Table:
    """A table from a prior for all rows, or from a row for each case of the parents."""
    sizes = [parent.size for parent in parents]
    numbers.reserve(key, child.size * math.prod(sizes), drawn=False)
    if isinstance(given, str):
        table = _drawn_rows(numbers, key, given, math.prod(sizes), child.size)
    else:
        listed = [given] if is_one_row(given) else given
        rows = _in_order(key, cast(list[Row] | dict[str, Row], listed), parents)
        table = stacked_rows(numbers, key, rows, child.size)
    return Table(table.reshape(-1, *sizes, child.size))


def is_one_row(given: Rows) -> bool:
    """Whether a table is given as a plain list of numbers."""
    return isinstance(given, list) and not any(
        isinstance(member, list) or str(member).lstrip().startswith("dirichlet") for member in given
    )


def stacked_rows(numbers: Numbers, key: str, rows: Sequence[Row], states: int) -> Floats:
    """Distributions, with axes (worlds or 1, rows, states). Rounded ones are scaled to sum to 1."""
    parts = []
    for index, row in enumerate(rows):
        place = below(key, index) if len(rows) > 1 else key
        if isinstance(row, str):
            parts.append(_drawn_rows(numbers, place, row, 1, states)[:, 0])
        elif len(row) != states:
            raise InputError(f"{place}: expected {states} numbers, one a state, not {len(row)}")
        else:
            parts.append(_values(numbers, place, row))
    if any(len(part) > 1 for part in parts):
        numbers.reserve(key, states * sum(len(part) == 1 for part in parts), drawn=True)
        parts = list(np.broadcast_arrays(*parts))
    table = np.stack(parts, axis=1)
    with at(key):
        return np.asarray(Table.of(chances("each entry", table)).probabilities[0])


def _values(numbers: Numbers, key: str, given: Sequence[Number]) -> Floats:
    """Axes (worlds or 1, numbers)."""
    if all(isinstance(number, float) and math.isfinite(number) for number in given):
        return np.array([given])
    return numbers.listed([below(key, index) for index in range(len(given))], given)


def _drawn_rows(numbers: Numbers, key: str, prior: str, rows: int, states: int) -> Floats:
    counts = numbers.arguments(key, prior, "dirichlet")
    if counts is None:
        raise InputError(f"{key}: expected a list of numbers or dirichlet(...), not {prior!r}")
    numbers.reserve(key, rows * states, drawn=True)
    with at(key):
        return dirichlet(numbers.stream(key), (numbers.worlds, rows), counts, states)


def _in_order[Member](
    key: str, given: list[Member] | Mapping[str, Member], parents: Sequence[Variable]
) -> list[Member]:
    """A member for each case of the parents, the last parent changing fastest."""
    cases = math.prod(parent.size for parent in parents)
    if isinstance(given, list) and len(given) == cases:
        return given
    if isinstance(given, list) or cases > len(given) + _MOST_MISSING:
        raise InputError(
            f"{key}: expected {cases:,}, one for each case of the parents, not {len(given):,}"
        )
    combinations = itertools.product(*(parent.states for parent in parents))
    labels = [_tidy(",".join(states)) for states in combinations]
    named = {_tidy(label): member for label, member in given.items()}
    if len(named) < len(given):
        raise InputError(f"{key}: it lists one case twice")
    if len(set(labels)) < cases:
        raise InputError(f"{key}: commas in the states make the labels ambiguous; give a list")
    return by_name(key, named, labels)


def _tidy(label: str) -> str:
    return ", ".join(part.strip() for part in label.split(","))
