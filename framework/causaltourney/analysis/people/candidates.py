"""The stimuli among which a design picks: a scenario's data sets, or a given list."""

from dataclasses import dataclass

import numpy as np

from causaltourney.arrays import Bools, Floats, Ints, distinct_rows
from causaltourney.errors import InputError, TooLarge
from causaltourney.formats.people.stimuli import MAX_OPTIONS, Stimuli, Task, choice_places
from causaltourney.formats.tables import Column, DataTable
from causaltourney.problems.inquiries import WhichGraph
from causaltourney.problems.knowledge import Knowledge
from causaltourney.tournament.blocks import Block, blocks_of, preview
from causaltourney.tournament.cells import Cell

MAX_ROWS, MAX_VARIABLES = 500, 30
_MOST_VALUES = 2**25


@dataclass(frozen=True, eq=False)
class Candidates:
    """Stimuli and, where it is known, each option's true value: (stimuli, options)."""

    stimuli: Stimuli
    truth: Floats | None

    @classmethod
    def listed(cls, stimuli: Stimuli) -> Candidates:
        """A given list. It knows its truth only if the goal is to learn a graph."""
        goals = [task.goal for task in stimuli.tasks if isinstance(task.goal, WhichGraph)]
        if not goals:
            return cls(stimuli, None)
        values = [
            g.worth(t.knowledge, t.actions) for g, t in zip(goals, stimuli.tasks, strict=True)
        ]
        return cls(stimuli, stimuli.gather(values))

    @classmethod
    def drawn(cls, cell: Cell, count: int) -> Candidates:
        """The data sets of a cell's first trials, without repeats."""
        sample = preview(cell)
        sample.check_feasible(cell)
        _check_size(cell, sample, count)
        cases, truth, told = [], [], []
        for block, played in blocks_of(cell, count, sample.world.block_size):
            own = slice(len(played))
            cases.append(np.concatenate([b.data.values for b in block.batches(cell, played)])[own])
            truth.append(block.truth[own])
            told.append(block.knowledge(cell.knowledge).take(own).spread(len(played)))
        variables, knowledge = sample.world.variables, Knowledge.joined(told)
        values = _rounded(np.concatenate(cases), [variable.numeric for variable in variables])
        places = choice_places(np.arange(count), len(sample.told))
        incomplete = sample.recorder(cell).incomplete
        task = Task(
            variables, sample.goal, sample.told, knowledge, values, places, incomplete=incomplete
        )
        shown = [values, *knowledge.arrays.values()]
        keys = np.hstack([part.reshape(count, -1) for part in shown], dtype=np.float32)
        everything = cls(numbered(cell.scenario.name, count, (task,)), np.concatenate(truth))
        return everything.take(np.sort(distinct_rows(keys.view(np.uint8))[0]))

    def take(self, positions: Ints) -> Candidates:
        """Some of them."""
        truth = None if self.truth is None else self.truth[positions]
        stimuli = self.stimuli.take(positions)
        return Candidates(stimuli, None if truth is None else truth[:, : stimuli.offered.shape[1]])

    def meeting(self, min_count: int, min_lead: float) -> Candidates:
        """Those that show each lever set and not set so often, and whose best option leads."""
        kept = np.ones(len(self.stimuli), bool)
        for task in self.stimuli.tasks:
            kept[task.stimuli[~_shows(task, min_count)]] = False
        if min_lead and self.truth is None:
            raise InputError("--min-lead needs the true values, which this list does not have")
        if self.truth is not None:
            second, first = np.sort(np.nan_to_num(self.truth, nan=-np.inf), axis=1)[:, -2:].T
            kept &= first - second >= min_lead
        if not kept.any():
            raise InputError(
                f"none of {len(kept):,} candidates meets --min-count {min_count} and --min-lead "
                f"{min_lead:g}; lower these, or raise samples"
            )
        return self if kept.all() else self.take(np.flatnonzero(kept))


def numbered(source: str, count: int, tasks: tuple[Task, ...]) -> Stimuli:
    """Stimuli named s01, s02 and so on."""
    names = tuple(f"s{n + 1:0{len(str(count))}}" for n in range(count))
    return Stimuli(DataTable(source, (Column("stimulus", np.arange(count), names),)), names, tasks)


def _check_size(cell: Cell, sample: Block, count: int) -> None:
    width, options = len(sample.world.variables), len(sample.told)
    if cell.budget:
        raise InputError("a stimulus is only looked at, so set budget=0")
    if options < 2:
        raise InputError(f"{cell.scenario.name} has one action here, so there is nothing to choose")
    if cell.samples > MAX_ROWS or width > MAX_VARIABLES or options > MAX_OPTIONS:
        raise TooLarge(
            f"a stimulus is limited to {MAX_ROWS} rows, {MAX_VARIABLES} variables and "
            f"{MAX_OPTIONS} options; {cell.scenario.name} has {cell.samples:,}, {width:,} and "
            f"{options:,}"
        )
    if count > (most := _MOST_VALUES // (width * (cell.samples + width))):
        raise TooLarge(f"with stimuli of this size, --candidates is limited to {most:,}")


def _rounded(values: Floats, numeric: list[bool]) -> Floats:
    """Numbers to about a hundredth of their spread, so that strategies see what people do."""
    for axis in np.flatnonzero(numeric):
        if spread := np.nanstd(values[..., axis]):
            values[..., axis] = values[..., axis].round(2 - round(np.log10(spread)))
    return values


def _shows(task: Task, least: int) -> Bools:
    """The trials that show each discrete lever so often in its state, and so often in another."""
    enough, names = np.ones(len(task.cases), bool), [variable.name for variable in task.variables]
    if not task.counted and task.cases.size:
        for setting in (s for action in task.actions for s in action.settings if s.dose is None):
            column = task.cases[..., names.index(setting.variable)]
            shown = (column == setting.state).sum(axis=1)
            enough &= np.minimum(shown, (~np.isnan(column)).sum(axis=1) - shown) >= least
    return enough
