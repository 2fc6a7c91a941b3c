"""Goals and events, read against a table's columns."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from causaltourney.arrays import Bools, Floats
from causaltourney.errors import InputError
from causaltourney.formats.tables import Column, DataTable
from causaltourney.formats.tables.table import position
from causaltourney.model.variables import MAX_STATES, NUMERIC, Variable, read_number
from causaltourney.problems.goal import Goal
from causaltourney.problems.own_rows import column_named, goal_columns, spelled


@dataclass(frozen=True, eq=False)
class Outcome:
    """A posed ``goal``, and the ``variables`` that it reads, with their ``columns``."""

    goal: Goal
    variables: tuple[Variable, ...]
    columns: dict[str, Floats]

    @classmethod
    def of(cls, table: DataTable, goal: Goal) -> Outcome:
        """The goal in a table."""
        texts = goal.texts
        variables = tuple(_variable(table[name], texts) for name in goal_columns(table, goal))
        columns = {v.name: values_of(table[v.name], v) for v in variables}
        named = {variable.name: variable for variable in variables}
        return cls(
            goal.renamed(lambda text: spelled(text, table, named)).posed(variables),
            variables,
            columns,
        )

    @classmethod
    def amount(cls, values: Floats) -> Outcome:
        """The mean of some numbers, under a name that no column has."""
        variable = Variable("\0amount", NUMERIC)
        return cls(
            Goal(maximize=variable.name).posed([variable]), (variable,), {variable.name: values}
        )

    @property
    def utilities(self) -> Floats:
        """What each row's outcome is worth; NaN where it is missing."""
        return self.goal.utility(self.columns.__getitem__)


def values_of(column: Column, variable: Variable) -> Floats:
    """Each row's number, or the index of its state; NaN where it is missing."""
    if variable.numeric and column.numeric:
        return column.numbers
    return np.where(column.missing, np.nan, column.codes)


def conditions(table: DataTable, events: Sequence[str]) -> tuple[str, dict[str, Bools]]:
    """Some events in words, and for each column the rows that meet what they ask of it."""
    outcome = Outcome.of(table, Goal(events))
    (term,) = outcome.goal.utility.terms
    met = {f.variable: f(outcome.columns[f.variable]) == 1 for f in term.factors}
    return outcome.goal.label, met


def counted_goal(table: DataTable, goal: Goal, counts: Sequence[str]) -> tuple[str, Goal]:
    """With a count for each outcome, those columns become the values of a new one. This gives its
    name, and the goal in those terms."""
    texts = goal.texts
    bare = [text for text in texts if position(text, counts) is not None]
    name = next((column_named(text) for text in texts if text not in bare), "") or "outcome"
    if name in table:
        raise InputError(
            "with several --count columns, the target is one of them: "
            f"write --target outcome={counts[0]}"
        )
    return name, goal.renamed(lambda text: f"{name}={text}" if text in bare else text)


def check_outcome(table: DataTable, goal: Goal) -> None:
    """Refuse a goal that names no value, or whose columns cannot tell one action from another."""
    for column in map(table.__getitem__, goal_columns(table, goal)):
        if column.coded and column.distinct < 2:
            found = f"is always {column.labels[0]}" if column.distinct else "has no values"
            raise InputError(
                f"the target {column.name} {found}, so no action can be seen to matter"
            )
        if any(position(text, [column.name]) == 0 for text in goal.stated().get("target", ())):
            choices = " or ".join(f"{column.name}={label}" for label in column.labels[:4])
            choices = f"{column.name}>N" if column.numeric and column.distinct > 4 else choices
            mean = f", or --maximize {column.name} for its mean" * column.numeric
            raise InputError(f"say which value is the goal: --target {choices}{mean}")


def _variable(column: Column, texts: Sequence[str]) -> Variable:
    """Numbers are states if the goal names one, or if they are just 0 and 1."""
    asked = [t for t in texts if position(column_named(t), [column.name]) == 0] or texts
    named = any("=" in text.replace(">=", "").replace("<=", "") for text in asked)
    column.checked(labels=named or not column.numeric)
    if column.numeric and np.isinf(column.numbers).any():
        row = np.isinf(column.numbers).argmax() + 1
        raise InputError(f"data row {row:,} of {column.name} is infinite, so it has no mean")
    few = column.coded and column.distinct <= 2 and {*map(read_number, column.labels)} <= {0, 1}
    if column.numeric and not few and not (named and column.distinct < MAX_STATES):
        return Variable(column.name, NUMERIC)
    if column.distinct >= MAX_STATES:
        raise InputError(
            f"{column.name} has {column.distinct:,} labels; the limit is {MAX_STATES - 1}"
        )
    return Variable(column.name, column.labels)
