"""The user's own table as the data and the knowledge of a problem."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from causaltourney.arrays import Array
from causaltourney.errors import InputError, unknown
from causaltourney.formats.tables import Column, DataTable, read_table
from causaltourney.model.events import AND
from causaltourney.model.variables import BINARY, MAX_STATES, NUMERIC, Variable
from causaltourney.problems.data import Data
from causaltourney.problems.goal import Goal
from causaltourney.problems.knowledge import GoalNames, Knowledge
from causaltourney.problems.levers import usual_doses

_RELATION = re.compile(r"(.*?)(?:(!=|=|[<>]=?)(.*))?$", re.DOTALL)
_TRUTHS = {"0": 0, "1": 1, "false": 0, "true": 1}
_MOST_LEVELS = 20


class OwnRows:
    """A table as ``data``, with a variable for each column, or for those named in ``only``.

    See ``read_table`` for the options.
    """

    def __init__(
        self, source: Any, numeric: Sequence[str], only: Sequence[str] = (), **options: Any
    ) -> None:
        self._table = read_table(source, **options)
        self._numeric = {
            self._table[name].name for name in ([numeric] if isinstance(numeric, str) else numeric)
        }
        columns = [self._table[name] for name in only] or self._table.columns
        variables, states = zip(*map(self._variable, columns), strict=True)
        self.data = Data.from_rows(variables, np.stack(states, axis=1))

    def spelled(self, text: str) -> str:
        """A name or an event as the variables spell it, if it is another spelling."""
        return spelled(text, self._table, {v.name: v for v in self.data.variables})

    def doses(self, name: str) -> list[float]:
        """A numeric column's mean, less and plus two standard deviations."""
        _, (mean,), _ = found = self.data.moments(name)
        return usual_doses(mean, np.sqrt(found.covariance.item()))

    def _variable(self, column: Column) -> tuple[Variable, Array]:
        """True and false are 1 and 0. Such a column has both states even if one never occurs."""
        missing = column.checked().missing
        if column.name in self._numeric or _is_measured(column):
            return Variable(column.name, NUMERIC), column.numbers
        truths = [_TRUTHS.get(label.casefold()) for label in column.labels]
        if None not in truths and len(set(truths)) == len(truths):
            variable, states = Variable(column.name, BINARY), np.array(truths or [0])[column.codes]
        else:
            variable, states = Variable(column.name, column.labels), column.codes
        return variable, np.where(missing, np.nan, states) if missing.any() else states


def _is_measured(column: Column) -> bool:
    """Whether it has too many numbers to be states, or many that are not whole."""
    if not column.numeric or column.distinct <= _MOST_LEVELS:
        return False
    return column.distinct > MAX_STATES or bool((column.numbers % 1 > 0).any())


def spelled(text: str, table: DataTable, variables: Mapping[str, Variable]) -> str:
    """A name or an event as a table's variables spell it, if it is another spelling."""
    name, relation, value = _RELATION.match(text).groups("")  # type: ignore[union-attr]
    try:
        column = table[name.strip()]
        states = variables[column.name].states if column.name in variables else column.labels
        if relation not in ("=", "!=") or not states:
            return column.name + relation + value
        label = column.labels[column.state(value.strip())]
    except InputError:
        return text
    return f"{column.name}{relation}{label if label in states else _TRUTHS[label.casefold()]}"


def goal_columns(table: DataTable, goal: Goal) -> list[str]:
    """The columns that a goal's events and amounts name."""
    names = []
    for text in goal.texts:
        first, *others = [text] if text in table else map(column_named, text.split(AND))
        if first not in table:  # The name may itself hold a sign.
            first = max((n for n in table.names if text.startswith(n)), key=len, default=first)
            first = first if text[len(first) :].lstrip()[:1] in "=!<>" else column_named(text)
        names += [first, *(name for name in others if name in table)]
    return list(dict.fromkeys(table[name].name for name in names))


def column_named(text: str) -> str:
    """The name that an event such as ``NAME>3`` begins with."""
    return re.split(r"!=|[=<>]", text)[0].strip()


def knowledge_of(
    data: Data, target: GoalNames, effects: Sequence[str], knowledge: Knowledge | str
) -> Knowledge:
    """Batched knowledge of one data set."""
    positions = np.arange(len(data.names))
    if knowledge == "roles":
        after = np.isin(positions, [data.axis(name) for name in effects])
        return Knowledge.from_roles(data.names, target, after)
    if effects:
        raise InputError("give either effects or knowledge, since knowledge says what follows what")
    if isinstance(knowledge, Knowledge):
        told = knowledge.in_order(data.names)
        if (trials := len(told.possible)) > 1:
            raise InputError(f"the knowledge is of {trials} trials; pick one with .trial(index)")
        return told
    if knowledge not in ("none", "order"):
        raise unknown("knowledge", knowledge, ["none", "roles", "order"])
    return Knowledge.from_ranks(data.names, target, positions * (knowledge == "order"))
