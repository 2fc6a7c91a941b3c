"""Playing a cell's worlds again with as much data as can be had."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

from causaltourney.contracts.scenario import COMMON
from causaltourney.contracts.strategy import Decision, Strategy
from causaltourney.problems.problem import Problem
from causaltourney.problems.records import MAX_ROW_VALUES
from causaltourney.tournament.blocks import preview
from causaltourney.tournament.cells import Cell

UNLIMITED = int(COMMON["samples"].high)
"""The rows that stand for an infinite sample."""
_MOST_COUNTS = 2**14
_ROW_TRIALS = 500
_ROW_VALUES = 10**9
_MOST_ROWS = 10**5


@dataclass(frozen=True)
class LargeSample:
    """A way to play with much data: the rows, the trials, and the entrant to play it with."""

    rows: int
    trials: int
    entrant: Strategy


def large_samples(
    cell: Cell, entrant: Strategy, trials: int | None, rows: int | None
) -> Iterator[LargeSample]:
    """The ways to try, largest first; only ``rows`` if that is given.

    Counts of a small network cost the same at any sample size, so a strategy is first offered
    those alone. Rows cost time, so fewer are drawn, in fewer trials unless ``trials`` is given.
    """
    sample, own = preview(cell), trials or cell.scenario.trials
    width, fewer = len(sample.world.variables), trials or min(own, _ROW_TRIALS)
    if rows is None and (supply := sample.drawn.most_samples):
        rows = min(supply, 10 * max(cell.samples, 1_000))
    counts = 0 < sample.table_cells(with_samples(cell, UNLIMITED)) <= _MOST_COUNTS
    if rows is not None and rows * width <= MAX_ROW_VALUES:
        yield LargeSample(rows, own if counts else fewer, entrant)
        return
    if counts or rows:
        counts_only = replace(entrant, function=partial(_without_rows, entrant))
        yield LargeSample(rows or UNLIMITED, own, counts_only)
    if rows is None:
        affordable = int(float(f"{min(_ROW_VALUES / fewer / width, _MOST_ROWS):.1g}"))
        possible = min(max(affordable, 10 * cell.samples), MAX_ROW_VALUES // width - cell.budget)
        yield LargeSample(max(possible, cell.samples), fewer, entrant)


def with_samples(cell: Cell, samples: int) -> Cell:
    """The cell with the same worlds and another sample size."""
    return replace(cell, params={**cell.params, "samples": samples})


def _without_rows(entrant: Strategy, problem: Problem, /, **_: object) -> Decision:
    """The entrant's decision; but it declines, where it would have filled the memory with rows."""
    problem.observed = problem.observed.without_order("it reads rows one by one")
    return entrant.decide(problem)
