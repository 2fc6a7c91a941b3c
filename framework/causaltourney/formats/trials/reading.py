"""From a table to the rows of a trial, with no column but the arm, the baseline and the goal's."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from causaltourney.arrays import Floats
from causaltourney.errors import InputError
from causaltourney.formats.tables import DataTable
from causaltourney.formats.trials.prospects import prospects
from causaltourney.learning.doubly_robust.problems import scale_of
from causaltourney.model.actions import every_setting
from causaltourney.model.variables import MAX_STATES
from causaltourney.problems.goal import Goal
from causaltourney.problems.own_rows import OwnRows, goal_columns
from causaltourney.worlds.trial import RandomizedTrial

MAX_ARMS = 50
FEWEST_IN_AN_ARM = 20


def read_trial(
    table: DataTable, arm: str, goal: Goal, before: Sequence[str], numeric: Sequence[str]
) -> tuple[RandomizedTrial, Goal, list[str]]:
    """The trial, the goal as posed on it, and a sentence for each kind of row that is left out."""
    outcomes = goal_columns(table, goal)
    _check_roles(arm, before, outcomes)
    table, notes = _usable_rows(table, arm, outcomes)
    _check_columns(table, arm, [*before, *outcomes], numeric)
    rows = OwnRows(table, numeric, [*before, arm, *outcomes])
    if rows.data.numeric:  # Strategies for discrete data then decline, so no scale needs states.
        scales = [v.name for v in rows.data.variables[: len(before)] if scale_of(v) is not None]
        rows = OwnRows(table, [*numeric, *scales], [*before, arm, *outcomes])
    named = {variable.name: variable for variable in rows.data.variables}
    columns = {name: np.array(rows.data.column(name)) for name in named}
    goal = goal.renamed(rows.spelled).posed(rows.data.variables, every_setting([named[arm]]))
    utilities: Floats = goal.utility(columns.__getitem__)
    baseline, outlook = prospects([named[name] for name in before], columns, arm, utilities)
    after = tuple(named[name] for name in outcomes)
    return RandomizedTrial(baseline, named[arm], after, columns, outlook), goal, notes


def _check_roles(arm: str, before: Sequence[str], outcomes: Sequence[str]) -> None:
    if arm in outcomes:
        raise InputError(f"{arm} is the arm, so it cannot be in the goal; price arms with --cost")
    if arm in before:
        raise InputError(f"{arm} is the arm, so it cannot be in --before")
    for name in (name for name in before if name in outcomes):
        raise InputError(f"{name} is in the goal, so it cannot be in --before")


def _usable_rows(
    table: DataTable, arm: str, outcomes: Sequence[str]
) -> tuple[DataTable, list[str]]:
    """The rows that have an arm and all outcomes."""
    arms = table[arm].checked()
    if arms.distinct > MAX_ARMS or arms.distinct < 2:
        raise InputError(f"{arm} needs from 2 to {MAX_ARMS} arms, and has {arms.distinct:,}")
    unknown = np.any([table[name].checked().missing for name in outcomes], axis=0) & ~arms.missing
    kept, notes = ~arms.missing & ~unknown, []
    if arms.missing.any():
        notes.append(f"Rows without an arm are left out: {arms.missing.sum():,}.")
    if unknown.any():
        shares = np.bincount(arms.codes[unknown], minlength=arms.distinct) / np.bincount(
            arms.codes[~arms.missing], minlength=arms.distinct
        )
        notes.append(
            f"Rows without an outcome are left out: {unknown.sum():,}, or {shares.min():.0%} to "
            f"{shares.max():.0%} of an arm. The truth is that of the others, and is biased if the "
            "arm changes whose outcome is lost."
        )
    sizes = Counter(arms.codes[kept].tolist())
    for code, label in enumerate(arms.labels):
        if sizes[code] < FEWEST_IN_AN_ARM:
            cause = f"{arm}={label} has too few rows with an outcome"
            raise InputError(f"{cause}: {sizes[code]}, where an arm needs {FEWEST_IN_AN_ARM}")
    return (table if kept.all() else table.take(kept)), notes


def _check_columns(
    table: DataTable, arm: str, others: Sequence[str], numeric: Sequence[str]
) -> None:
    if arm in numeric:
        raise InputError(f"{arm} is the arm, so it cannot be in --numeric")
    for column in (table[name] for name in others):
        if column.missing.all():
            raise InputError(f"{column.name} has no value in the rows that are used")
        if not column.numeric and column.distinct >= MAX_STATES:
            limit = f"the limit is {MAX_STATES - 1}"
            raise InputError(f"{column.name} has {column.distinct:,} different labels; {limit}")
