"""From a table and a question to a study: which rows count, and what role each column has."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from causaltourney.analysis.advice import frequencies
from causaltourney.analysis.advice.codes import holds_codes, is_identifier
from causaltourney.analysis.advice.columns import covariate_of
from causaltourney.analysis.advice.experiments import find_experiment, read_experiment
from causaltourney.analysis.advice.subtotals import find_subtotals
from causaltourney.arrays import Bools, Floats
from causaltourney.errors import InputError, TooLarge
from causaltourney.formats.tables import Column, DataTable
from causaltourney.formats.tables.table import position
from causaltourney.learning.doubly_robust.adjustment import Rows
from causaltourney.learning.doubly_robust.covariates import Covariate

MAX_LEVER_VALUES = 50
MAX_ACTIONS = 400
_MOST_NUMBERS = 20


@dataclass(frozen=True)
class Request:
    """What the user typed. The fields are the arguments of ``advise``; ``drawn`` has the names in
    the graph."""

    target: str
    levers: Sequence[str]
    before: Sequence[str] = ()
    after: Sequence[str] = ()
    ignore: Sequence[str] = ()
    count: Sequence[str] = ()
    experiment: str | None = None
    drawn: Sequence[str] = ()
    labels: Sequence[str] = ()
    numbers: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Study:
    """Weighted rows of the columns in use, with every name as the table spells it.

    ``levers`` gives the states on offer. ``set_aside`` gives the reason for each column left out.
    ``experiment`` names the variable that was set in each row, and is missing where none was.
    The ``quantities`` are, by the user's word, no codes.
    """

    table: DataTable
    weights: Floats
    target: str
    target_state: int
    levers: Mapping[str, tuple[int, ...]]
    before: tuple[str, ...]
    after: tuple[str, ...]
    unclassified: tuple[str, ...]
    set_aside: Mapping[str, str]
    experiment: Column | None
    quantities: Sequence[str] = ()
    _covariates: dict[str, Covariate] = field(default_factory=dict)

    def label(self, name: str, state: int) -> str:
        """The text ``COLUMN=VALUE``."""
        return f"{name}={self.table[name].labels[state]}"

    def covariate(self, name: str) -> Covariate:
        """A column, ready to be adjusted for."""
        if name not in self._covariates:
            column = self.table[name]
            covariate = covariate_of(column, self.weights)
            if covariate.centres is not None and self._holds_codes(column):
                covariate = covariate.as_labels(column.codes, column.distinct, self.weights)
            self._covariates[name] = covariate
        return self._covariates[name]

    def complete(self, names: Sequence[str]) -> Bools:
        """The rows that have a value in all of some columns."""
        complete = np.ones(len(self.weights), dtype=bool)
        for covariate in map(self.covariate, names):
            if covariate.shares[-1]:
                complete &= ~covariate.missing
        return complete

    def under(self, name: str | None) -> Bools:
        """The rows in which one variable was set, or for None those merely observed."""
        if self.experiment is None or (name is not None and name not in self.experiment.labels):
            return np.full(len(self.weights), name is None)
        state = -1 if name is None else self.experiment.labels.index(name)
        return np.asarray(self.experiment.codes == state)

    def rows(self, lever: str | None) -> Rows:
        """All rows, with a lever's states as their arms; for None, all are in arm 0."""
        known = self._rows.arms == 0
        return (
            replace(self._rows, arms=np.where(known, self.table[lever].codes, -1))
            if lever
            else self._rows
        )

    def _holds_codes(self, column: Column) -> bool:
        asked = column.name in (self.target, *self.levers)
        if asked or position(column.name, self.quantities) is not None:
            return False
        outcome = np.where(self._rows.arms == 0, self._rows.success, -1)
        levers = [self.table[name].codes for name in self.levers]
        return holds_codes(column, outcome, levers, self.weights)

    @cached_property
    def _rows(self) -> Rows:
        outcome = self.table[self.target]
        return Rows.of(
            self.weights, outcome.codes == self.target_state, -outcome.missing.astype(np.int8)
        )


def prepare_study(table: DataTable, request: Request) -> Study:
    """Check a question against a table, and settle the role of every column."""
    target, wanted = _target(table, request)
    levers = [split_setting(table, text) for text in request.levers]
    roles = _roles(table, request, target, [name for name, _ in levers])
    drawn = [table.names[at] for n in request.drawn if (at := position(n, table.names)) is not None]
    named = {*roles, *drawn}
    aside = {name: "ignored" for name, role in roles.items() if role == "--ignore"}
    free = [column for column in table.columns if column.name not in named]
    marks = table[request.experiment] if request.experiment else find_experiment(table, free)
    if marks is not None:
        marked = read_experiment(table, marks)
        table = replace(table, columns=tuple(marked if c is marks else c for c in table.columns))
        free = [column for column in free if column is not marks]
    aside |= {column.name: "identifier" for column in free if is_identifier(column)}
    if request.count:
        table, weights = _weigh(table, request, target, named, aside)
    else:
        doubtful = [c for c in free if c.name not in aside] + [table[target]] * (
            table[target].distinct > 2
        )
        sure = [table[name] for name in named if name not in aside and table[name] not in doubtful]
        frequencies.check_no_counts(table, doubtful, sure)
        weights = np.ones(len(table))
    for column in table.columns:
        essential = roles.get(column.name) in ("--target", "--lever") or column.name in drawn
        essential |= marks is not None and column.name == marks.name
        if not essential and column.coded and column.distinct < 2:
            if not column.distinct and roles.get(column.name) == "--before":
                raise InputError(f"{column.name} has no values, so it cannot be adjusted for")
            aside.setdefault(column.name, "constant" if column.distinct else "empty")
    table = replace(table, columns=tuple(c for c in table.columns if c.name not in aside))
    before, after = (
        tuple(dict.fromkeys(table[n].name for n in names if position(n, table.names) is not None))
        for names in (request.before, request.after)
    )
    table = _checked(table, [target, *(name for name, _ in levers)], [*before, *drawn])
    table, weights = frequencies.merge_equal_rows(table, weights)
    state = _target_state(table[target], wanted)
    unclassified = tuple(c.name for c in free if c.name in table.names)
    experiment = None if marks is None else table[marks.name]
    offered = _offered(table, levers)
    return Study(
        table,
        weights,
        target,
        state,
        offered,
        before,
        after,
        unclassified,
        aside,
        experiment,
        request.numbers,
    )


def split_setting(table: DataTable, text: str) -> tuple[str, str | None]:
    """The column and, if given, the value in ``COLUMN`` or ``COLUMN=VALUE``."""
    for at in [len(text), *(at for at, sign in enumerate(text) if sign == "=")]:
        if (index := position(text[:at], table.names)) is not None:
            return table.names[index], text[at + 1 :].strip() if at < len(text) else None
    return table[text.partition("=")[0]].name, None


def _target(table: DataTable, request: Request) -> tuple[str, str | None]:
    """With a count for each outcome, the target is one of those columns, under a new name."""
    if len(request.count) < 2:
        return split_setting(table, request.target)
    name, _, value = request.target.rpartition("=")
    if position(value, request.count) is None or position(name, table.names) is not None:
        raise InputError(
            "with several --count columns, the target is one of them: "
            f"write --target outcome={request.count[0]}"
        )
    return name.strip() or "outcome", value


def _roles(table: DataTable, request: Request, target: str, levers: list[str]) -> dict[str, str]:
    """The option that names each column. Only a lever may be named by a second, to order it."""
    if not levers:
        raise InputError("name at least one lever: the column that you could set")
    options = {
        "--lever": levers,
        "--before": request.before,
        "--after": request.after,
        "--ignore": request.ignore,
        "--count": request.count,
        "--experiment": [request.experiment] if request.experiment else [],
    }
    given: dict[str, list[str]] = {target: ["--target"]}
    for option, names in options.items():
        for name in dict.fromkeys(table[name].name for name in names):
            given.setdefault(name, []).append(option)
    for name, used in given.items():
        if len(used) > 1 and used not in (["--lever", "--before"], ["--lever", "--after"]):
            raise InputError(f"{name} cannot be given to both {used[-2]} and {used[-1]}")
    return {name: used[0] for name, used in given.items()}


def _checked(table: DataTable, chosen: Sequence[str], used: Sequence[str]) -> DataTable:
    """Stop at any doubt about the columns whose values are ``chosen`` between, and at a grave one
    about those ``used`` otherwise. The other doubts become notes."""
    for name in table.names:
        if name in chosen or name in used:
            table[name].checked(labels=name in chosen)
    notes = [
        f"Row {doubt.cell.removeprefix(f'{table.source}: row ')}, which may be {doubt.readings}; "
        "the first is taken."
        for column in table.columns
        for doubt in column.doubts
    ]
    return replace(table, notes=(*table.notes, *notes))


def _weigh(
    table: DataTable, request: Request, target: str, named: set[str], aside: dict[str, str]
) -> tuple[DataTable, Floats]:
    """The rows of a frequency table that stand for cases, and their counts."""
    names = list(dict.fromkeys(table[name].name for name in request.count))
    counts = frequencies.read_counts(table, names)
    free = [c for c in table.columns if c.name not in named and c.name not in aside]
    aside |= {c.name: "follows from the counts" for c in free if frequencies.is_derived(c, counts)}
    columns = tuple(c for c in table.columns if c.name not in names and c.name not in aside)
    table = replace(table, columns=columns)
    exempt = [name for name in table.names if position(name, request.labels) is not None]
    totals, labels = find_subtotals(table, counts, exempt)
    notes = [f"Rows that only add up others are left out: {', '.join(labels)}."] if labels else []
    table = replace(table, notes=(*table.notes, *notes))
    counts[totals] = 0
    if len(names) > 1:
        table = frequencies.stack_outcomes(table, target, names)
    weights = counts.ravel()
    return table.take(weights > 0), weights[weights > 0]


def _target_state(outcome: Column, value: str | None) -> int:
    if outcome.distinct < 2:
        found = f"is always {outcome.labels[0]}" if outcome.distinct else "has no values"
        raise InputError(f"the target {outcome.name} {found}, so no action can be seen to matter")
    if outcome.numeric and outcome.distinct > _MOST_NUMBERS:
        raise InputError(
            f"the target {outcome.name} has {outcome.distinct:,} different numbers; "
            "add a column that says whether each row reached the goal"
        )
    if value is None:
        choices = " or ".join(f"{outcome.name}={label}" for label in outcome.labels[:4])
        raise InputError(f"say which value is the goal: --target {choices}")
    return outcome.state(value)


def _offered(table: DataTable, levers: list[tuple[str, str | None]]) -> dict[str, tuple[int, ...]]:
    offered: dict[str, set[int]] = {}
    for name, value in levers:
        column = table[name]
        if column.distinct < 2:
            found = f"is always {column.labels[0]}" if column.distinct else "has no values"
            raise InputError(f"the lever {name} {found}, so there is nothing to compare")
        if column.distinct > (most := _MOST_NUMBERS if column.numeric else MAX_LEVER_VALUES):
            raise TooLarge(
                f"the lever {name} has {column.distinct:,} different values, and the limit is "
                f"{most}; group them into the settings that you could choose between"
            )
        states = range(column.distinct) if value is None else [column.state(value)]
        offered.setdefault(name, set()).update(states)
    if (actions := sum(map(len, offered.values()))) > MAX_ACTIONS:
        raise TooLarge(f"the levers have {actions:,} values in all; the limit is {MAX_ACTIONS}")
    if actions < 2:
        raise InputError(
            f"one action leaves no choice; write --lever {levers[0][0]} for all its values"
        )
    return {name: tuple(sorted(states)) for name, states in offered.items()}
