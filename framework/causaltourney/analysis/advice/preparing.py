"""From a table and a question to a study: which rows count, and what role each column has."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from causaltourney.analysis.advice import frequencies, sampling
from causaltourney.analysis.advice.codes import is_identifier
from causaltourney.analysis.advice.experiments import find_experiment, read_experiment
from causaltourney.analysis.advice.levers import offered_levers
from causaltourney.analysis.advice.outcomes import Outcome, check_outcome, conditions, counted_goal
from causaltourney.analysis.advice.request import Request, split_setting
from causaltourney.analysis.advice.study import SEVERAL, Study
from causaltourney.analysis.advice.subtotals import find_subtotals
from causaltourney.arrays import Bools, Floats
from causaltourney.errors import InputError, at
from causaltourney.formats.tables import Column, DataTable
from causaltourney.learning.doubly_robust.rows import Design
from causaltourney.problems.goal import Goal
from causaltourney.problems.own_rows import goal_columns


def prepare_study(table: DataTable, request: Request, seed: int) -> Study:
    """Check a question against a table, and settle the role of every column."""
    request = request.spelled(table)
    if len(request.count) > 1:
        stacked, goal = counted_goal(table, request.goal, request.count)
        request, outcomes = replace(request, goal=goal), [stacked]
    else:
        outcomes = goal_columns(table, request.goal)
    levers = list(dict.fromkeys(split_setting(table, text)[0] for text in request.levers))
    roles = request.roles(outcomes, levers)
    selecting = goal_columns(table, Goal(request.among)) if request.among else []
    _check_among(request, selecting, roles)
    implied = [name for name in selecting if name not in roles and name not in request.drawn]
    free = [c for c in table.columns if c.name not in {*roles, *request.drawn, *implied}]
    marks = table[request.experiment] if request.experiment else find_experiment(table, free)
    if marks is not None:
        marked = read_experiment(table, marks)
        table = replace(table, columns=tuple(marked if c is marks else c for c in table.columns))
        free = [column for column in free if column is not marks]
    aside = _set_aside(request, roles, free, levers)
    table, request = _with_clusters(table, request, free, levers, aside)
    free = [column for column in free if column.name not in aside]
    if request.count:
        table, counts = _counted(table, request, outcomes[0], free, aside)
    else:
        frequencies.check_no_counts(table, free, outcomes, levers, [*roles, *request.drawn], aside)
        counts = np.ones(len(table))
    rows_read = int(counts.sum())
    table, counts, among, targeted = _selected(table, counts, request, levers, marks is not None)
    design = Design(
        sampling.read_weights(table, request.weight) if request.weight else None,
        sampling.clusters_of(table[request.cluster]) if request.cluster else None,
        targeted,
    )
    essential = {*outcomes, *levers, *request.drawn, request.instrument, marks and marks.name}
    for column in (c for c in table.columns if c.name not in essential):
        if roles.get(column.name) == "--before" and column.missing.all():
            raise InputError(f"{column.name} has no values, so it cannot be adjusted for")
        if column.coded and column.distinct < 2:
            aside.setdefault(column.name, "constant" if column.distinct else "empty")
    table = replace(table, columns=tuple(c for c in table.columns if c.name not in aside))
    before = tuple(name for name in (*request.before, *implied) if name in table.names)
    check_outcome(table, request.goal)
    table = _checked(table, [*before, *request.drawn, *levers, request.instrument or ""])
    if design.weights is None and design.clusters is None:
        examples, counts = frequencies.merge_equal_rows(table, counts)
        if examples is not None:
            table, design = table.take(examples), Design(targeted=targeted[examples])
    with at(table.source):
        outcome = Outcome.of(table, request.goal)
        offered, baseline = offered_levers(table, request, outcome.goal, counts)
        actions = [action for lever in offered.values() for action in lever.actions]
        outcome = replace(outcome, goal=outcome.goal.posed(outcome.variables, actions))
        utilities = outcome.utilities
        if np.isnan(utilities).all() or np.nanmin(utilities) == np.nanmax(utilities):
            raise InputError(
                f"no two rows differ in {outcome.goal.label}, so no action can be seen to matter"
            )
    if len(outcomes) > 1:
        table = replace(table, columns=(*table.columns, Column(SEVERAL, utilities)))
    return Study(
        table=table,
        counts=counts,
        design=design,
        request=request,
        outcome=outcome,
        target=SEVERAL if len(outcomes) > 1 else outcomes[0],
        levers=offered,
        baseline=baseline,
        before=before,
        after=tuple(name for name in request.after if name in table.names),
        unclassified=tuple(column.name for column in free if column.name in table.names),
        set_aside=aside,
        experiment=None if marks is None else table[marks.name],
        among=among,
        subgroup=tuple(name for name in selecting if name not in levers),
        rows_read=rows_read,
        seed=seed,
    )


def _check_among(request: Request, names: Sequence[str], roles: Mapping[str, str]) -> None:
    for name in names:
        if roles.get(name) in (request.goal.arguments[0], "--after", "--count"):
            raise InputError(
                f"--among cannot use {name}: it follows the levers, so it would bias their effects"
            )


def _set_aside(
    request: Request, roles: Mapping[str, str], free: Sequence[Column], levers: Sequence[str]
) -> dict[str, str]:
    """The columns that are neither adjusted for nor tried both ways, each with the reason."""
    reasons = {"--ignore": "ignored", "--cluster": "clusters", "--weight": "weights"}
    aside = {name: reasons[role] for name, role in roles.items() if role in reasons}
    aside = {n: why for n, why in aside.items() if why == "ignored" or n not in request.drawn}
    assigned = set(request.randomized) >= set(
        [request.instrument] if request.instrument else levers
    )
    if request.ignore_rest or assigned:
        return aside | {column.name: "ignored" for column in free}
    return aside | {column.name: "identifier" for column in free if is_identifier(column)}


def _with_clusters(
    table: DataTable,
    request: Request,
    free: Sequence[Column],
    levers: Sequence[str],
    aside: dict[str, str],
) -> tuple[DataTable, Request]:
    """The request with the clusters that the table shows, unless it names some."""
    if request.cluster:
        sampling.check_clusters(table, request.cluster)
        return table, request
    assigned = [table[name] for name in ([request.instrument] if request.instrument else levers)]
    candidates = [*free, *map(table.__getitem__, request.ignore)]
    if (found := sampling.find_clusters(candidates, assigned)) is not None:
        if sampling.names_units(found):
            aside[found.name] = "clusters"
        note = f"All rows of one {found.name} were treated alike, so they count as one cluster."
    elif (found := sampling.find_repeated_units(candidates)) is not None:
        # The levers vary within a unit, so it may be a confounder too, and is not set aside.
        note = f"The rows of one {found.name} may be alike, so they count as one cluster."
    else:
        return table, request
    return replace(table, notes=(*table.notes, note)), replace(request, cluster=found.name)


def _selected(
    table: DataTable, counts: Floats, request: Request, levers: Sequence[str], experiments: bool
) -> tuple[DataTable, Floats, str | None, Bools]:
    """The rows of the subgroup that weigh anything, the subgroup in words, and the rows that the
    answer is for. A condition on the lever leaves the other rows in, for comparison."""
    with at("--among"):
        among, met = conditions(table, request.among) if request.among else (None, {})
    everyone = np.ones(len(table), dtype=bool)
    if met.keys() & levers and (len(levers) > 1 or experiments or request.instrument):
        raise InputError(
            "--among can name a lever only if it is the one lever, and merely observed"
        )
    targeted = met.pop(levers[0], everyone)
    kept = np.all([everyone, *met.values()], axis=0)
    if request.weight:
        kept &= sampling.read_weights(table, request.weight) > 0
    if not (kept & targeted).any():
        cause = f"has {among}" if among else "has a weight above 0"
        raise InputError(f"{table.source}: no row {cause}")
    return (table if kept.all() else table.take(kept)), counts[kept], among, targeted[kept]


def _checked(table: DataTable, used: Sequence[str]) -> DataTable:
    """Stop at a grave doubt about a column that is ``used``. The other doubts become notes, unless
    they bear on the values that the goal or a lever names, which stop later."""
    for name in set(used) & set(table.names):
        table[name].checked(labels=False)
    notes = [
        f"Row {doubt.cell.removeprefix(f'{table.source}: row ')}, which may be {doubt.readings}; "
        "the first is taken."
        for column in table.columns
        for doubt in column.doubts
    ]
    return replace(table, notes=(*table.notes, *notes))


def _counted(
    table: DataTable, request: Request, outcome: str, free: Sequence[Column], aside: dict[str, str]
) -> tuple[DataTable, Floats]:
    """The rows of a frequency table that stand for cases, and their counts."""
    counts = frequencies.read_counts(table, request.count)
    aside |= {c.name: "follows from the counts" for c in free if frequencies.is_derived(c, counts)}
    kept = tuple(c for c in table.columns if c.name not in request.count)
    telling = tuple(c for c in kept if c.name not in aside or c.name == request.cluster)
    totals, labels = find_subtotals(replace(table, columns=telling), counts, request.labels)
    notes = [f"Rows that only add up others are left out: {', '.join(labels)}."] if labels else []
    table = replace(table, columns=kept, notes=(*table.notes, *notes))
    counts[totals] = 0
    if len(request.count) > 1:
        table = frequencies.stack_outcomes(table, outcome, request.count)
    return table.take(counts.ravel() > 0), counts[counts > 0]
