"""A block's worlds and truth, and the batches of data that strategies see."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast, get_args

import numpy as np

from causaltourney.arrays import Array, Bools, Floats, Ints, Seeds
from causaltourney.contracts.catalog import scenario_code
from causaltourney.contracts.scenario import Draw, Worlds
from causaltourney.errors import InputError, TooLarge, unknown
from causaltourney.problems.data import Data
from causaltourney.problems.goal import Goal
from causaltourney.problems.inquiries import WhichGraph
from causaltourney.problems.knowledge import Knowledge, Level
from causaltourney.problems.meter import Meter
from causaltourney.problems.problem import Laboratory, Problem
from causaltourney.problems.records import MAX_ROW_VALUES
from causaltourney.tournament.cells import Cell, trial_seeds
from causaltourney.tournament.outcomes import TRUTH_ERROR, Baselines
from causaltourney.tournament.scoring import action_regrets, choice_shares, judge
from causaltourney.worlds.networks import as_world
from causaltourney.worlds.recording import Recorder
from causaltourney.worlds.structural import Undefined
from causaltourney.worlds.world import Truth

MAX_ACTIONS = 10_000
_PREVIEW = 20
_BATCH_BYTES = 2**25
_MOST_BYTES = 2**30


class Block:
    """The worlds of ``size`` trials of a cell, and all that follows from them alone.

    ``drawn`` is the scenario's answer. ``actions`` are as they really are, and ``told`` as
    strategies know them.
    """

    def __init__(self, cell: Cell, number: int, size: int) -> None:
        self.number, self.size, self.start = number, size, number * size
        self._name, self._streams = cell.scenario.name, (cell.seed, cell.worlds_key, number, size)
        self._seeds: dict[tuple[str, ...], Seeds] = {}
        self._knowledge: dict[str, Knowledge] = {}
        with scenario_code(self._name):
            draw = Draw(cell.generator(number, "worlds"), size, self.start)
            self.drawn = drawn = cell.scenario.function(draw, **cell.world_params)
            if not isinstance(drawn, Worlds):
                raise InputError(f"it must return Worlds, not {type(drawn).__name__}")
            self.world = world = as_world(drawn.network, size)
            self.earlier = drawn.change and as_world(drawn.change.before, size)
            self.actions = tuple(drawn.actions)
            self.told = tuple(action.told() for action in self.actions)
            self.goal = Goal.of(drawn.target).posed((*world.variables, *world.hidden), self.actions)
            self._recorder = drawn.recording.recorder(world.variables, world.hidden)
            self._check()

    @cached_property
    def truth(self) -> Floats:
        """Each action's expected utility less its cost, with axes (worlds, actions)."""
        return self._spread(self.goal.net(self._truth.values, self.actions))

    @cached_property
    def diagnostics(self) -> dict[str, Floats]:
        """The scenario's numbers for each world, with the truth's largest standard error if any."""
        found = {name: np.asarray(values, float) for name, values in self.drawn.diagnostics.items()}
        if self._truth.errors.any():
            found[TRUTH_ERROR] = self._spread(self._truth.errors).max(axis=1)
        return found

    @cached_property
    def graph(self) -> Bools | None:
        """The true edges among recorded variables, with axes (worlds, parent, child)."""
        structure = self.world.structure
        return None if structure is None else self._spread(structure.projection[0])

    @cached_property
    def regrets(self) -> Floats:
        """How far each action falls short of the best, with axes (worlds, actions)."""
        return action_regrets(self.truth)

    @cached_property
    def baselines(self) -> Baselines:
        """How a guess and the worst action fare in each world."""
        accuracy, regret = judge(choice_shares(np.zeros_like(self.regrets)), self.regrets)
        return Baselines(accuracy, regret, self.regrets.max(axis=1))

    @property
    def recording(self) -> list[str]:
        """The scenario's recording, in sentences."""
        return self._recorder.sentences((*self.world.variables, *self.world.hidden))

    @contextmanager
    def world_code(self) -> Iterator[None]:
        """Run the worlds' own code. An equation's fault is told with the trial of its world."""
        with scenario_code(self._name):
            try:
                yield
            except Undefined as error:
                played = self.size != _PREVIEW or self.size == self.world.block_size
                trial = f"the world of trial {self.start + error.world}"
                raise InputError(f"{error}, in {trial if played else 'a sample world'}") from None

    def seeds(self, *purpose: str) -> Seeds:
        """A seed for each world."""
        if purpose not in self._seeds:
            self._seeds[purpose] = trial_seeds(*self._streams, *purpose)
        return self._seeds[purpose]

    def knowledge(self, level: str) -> Knowledge:
        """What strategies are told at a level, or at the scenario's own."""
        if level not in self._knowledge:
            told = self.drawn.knowledge if level == "own" else cast(Level, level)
            with scenario_code(self._name):
                if isinstance(told, str):
                    told = self._true_knowledge(told)
                if self.drawn.onsets is not None and level != "none":
                    told = replace(told, onsets=self.drawn.onsets)
                self._knowledge[level] = told.spread(self.size)
        return self._knowledge[level]

    def recorder(self, cell: Cell) -> Recorder:
        """What happens to the rows in a cell."""
        if (self._recorder.noise, self._recorder.missing) != (cell.noise, cell.missing):
            self._recorder = replace(self._recorder, noise=cell.noise, missing=cell.missing)
        return self._recorder

    def table_cells(self, cell: Cell) -> int:
        """The size of the table in which a cell's data is drawn, or zero if it is drawn as rows."""
        return 0 if self.earlier else self.world.table_cells(cell.samples, self.recorder(cell))

    def check_feasible(self, cell: Cell) -> None:
        """Refuse, before any work, a cell that cannot be played."""
        self.knowledge(cell.knowledge)
        with scenario_code(self._name):
            if (supply := self.drawn.most_samples) is not None and cell.samples > supply:
                raise TooLarge(f"it can supply samples={supply} at most, not {cell.samples}")
            if "truth" not in vars(self) and not isinstance(self.goal, WhichGraph):
                self.world.check(self.goal.utility)
            most = MAX_ROW_VALUES // (width := len(self.world.variables))
            if not self.table_cells(cell) and cell.samples:
                most = min(most, _MOST_BYTES * cell.samples // self._footprint(cell))
            if cell.budget + (0 if self.table_cells(cell) else cell.samples) > most:
                raise TooLarge(f"rows of {width} variables are limited to {most:,}")

    def batches(self, cell: Cell, trials: range, forgets: bool = False) -> Iterator[Batch]:
        """The batches that hold some of the block's trials, given by their positions.

        Those for a strategy that ``forgets`` hold no rows, and are bounded by the time of a call.
        """
        width, numeric = len(self.world.variables), any(v.numeric for v in self.world.variables)
        each = self._footprint(cell) + cell.budget * (width * (8 if numeric else 1) + 16) + width**2
        if forgets:
            cell = replace(cell, params={**cell.params, "samples": 0})
            each = self._footprint(cell) + cell.budget * (len(self.actions) + width) // 8 + width**2
        step = max(1, _BATCH_BYTES // each)
        for start in range(trials.start // step * step, trials.stop, step):
            yield Batch(cell, self, slice(start, min(start + step, self.size)), forgets)

    def alone(self, cell: Cell, position: int) -> Worlds:
        """One world of networks, with what strategies are told of it in a cell."""
        at, change = np.array([position]), self.drawn.change
        if change and self.earlier:
            change = replace(change, before=self.earlier.network(position))
        return Worlds(
            self.world.network(position),
            self.goal,
            [action.take(at) for action in self.actions],
            self.knowledge(cell.knowledge).take(at),
            recording=self.drawn.recording,
            change=change,
        )

    @cached_property
    def _truth(self) -> Truth:
        with self.world_code():
            if isinstance(self.goal, WhichGraph):
                return Truth.of(self.goal.worth(self.drawn.knowledge, self.actions))
            truth = Truth.of(self.world.values(self.goal.utility, self.actions))
            shapes = (1, len(self.actions)), (self.size, len(self.actions))
            if np.shape(truth.values) not in shapes or not np.isfinite(truth.values).all():
                raise InputError("its values must be finite, with the axes (worlds or 1, actions)")
            return truth

    def _footprint(self, cell: Cell) -> int:
        blending = 32 * cell.samples * len(self.world.variables) if self.earlier else 0
        return self.world.footprint(cell.samples, self.recorder(cell)) + blending

    def _spread(self, values: Array) -> Array:
        shape = (self.size, *values.shape[1:])
        return values if values.shape == shape else np.broadcast_to(values, shape)

    def _true_knowledge(self, level: Level) -> Knowledge:
        structure, goal = self.world.structure, self.goal.variables
        if structure is not None:
            return structure.knowledge(level, goal, self._recorder.marks)
        if level != "none":
            raise InputError(f"its worlds offer no graph, so its knowledge is none, not {level}")
        names = [variable.name for variable in self.world.variables]
        return Knowledge.from_ranks(names, goal, np.zeros(len(names)), bool(self.world.hidden))

    def _check(self) -> None:
        world, knowledge, labels = self.world, self.drawn.knowledge, {a.label for a in self.actions}
        if not 0 < len(labels) == len(self.actions) <= MAX_ACTIONS:
            raise InputError(f"it needs from 1 to {MAX_ACTIONS:,} actions, with different labels")
        known = {variable.name: variable for variable in (*world.variables, *world.hidden)}
        for setting in (setting for action in self.actions for setting in action.settings):
            if setting.variable not in known:
                raise unknown("variable", setting.variable, known)
            known[setting.variable].check(setting)
        names = tuple(variable.name for variable in world.variables)
        named = {*self.goal.variables, *(s.variable for a in self.told for s in a.settings)}
        for name in sorted(named - set(names)):
            raise InputError(f"{name} is hidden, so it is no target and no known lever")
        if self.earlier and self.earlier.variables != world.variables:
            raise InputError("its worlds must record the same variables before and after a change")
        if isinstance(knowledge, Knowledge):
            if knowledge.names != names:
                listed = ", ".join(names)
                raise InputError(f"its knowledge must list the observed variables: {listed}")
        elif knowledge not in get_args(Level):
            levels = ", ".join(get_args(Level))
            raise InputError(f"its knowledge must be Knowledge or one of {levels}")
        for name, values in self.drawn.diagnostics.items():
            if np.shape(values) != (self.size,):
                raise InputError(f"its diagnostic {name} needs one number for each world")


@dataclass(frozen=True, eq=False)
class Batch:
    """The trials of a block whose data is held at one time. ``span`` is their positions in it."""

    cell: Cell
    block: Block
    span: slice
    forgets: bool = False

    @property
    def size(self) -> int:
        """The number of trials."""
        return int(self.span.stop - self.span.start)

    @cached_property
    def data(self) -> Data:
        """The observed rows."""
        cell, block = self.cell, self.block
        rng = cell.generator(block.number, "data", cell.samples, cell.noise, self.span.start)
        request = (self.span, cell.samples, block.recorder(cell), rng)
        with block.world_code():
            data = block.world.observe(*request)
            if block.drawn.change and block.earlier:
                return block.drawn.change.blend(block.earlier.observe(*request), data, rng)
            return data

    def prepare(self) -> None:
        """Do the work that all strategies share, so that it is on no strategy's clock."""
        self.data  # noqa: B018
        if self.cell.budget:
            self._laboratory  # noqa: B018

    def problem(
        self, strategy: str, start: int = 0, stop: int | None = None, meter: Meter | None = None
    ) -> Problem:
        """A fresh batched problem for the named strategy, over some trials of this batch.

        Its data has counted nothing yet, so no strategy gains time from another's requests.
        """
        stop = self.size if stop is None else stop
        span = slice(self.span.start + start, self.span.start + stop)
        data = self.data.take(slice(start, stop))
        return Problem(
            data.metered(meter) if meter else data,
            self.block.goal,
            self.block.told,
            self.block.knowledge(self.cell.knowledge).take(span),
            seeds=self.block.seeds("strategy", strategy)[span],
            budget=self.cell.budget,
            laboratory=self.laboratory(span.start) if self.cell.budget else None,
            forgets=self.forgets,
        )

    def laboratory(self, offset: int) -> Laboratory:
        """Experiments for the block's trials from ``offset`` on, without a way to their worlds."""

        def record(trials: Ints, actions: Ints, first: Ints, rows: int) -> Array:
            try:
                return self._laboratory(trials + offset, actions, first, rows)
            except Undefined:
                with self.block.world_code():
                    raise

        return record

    @cached_property
    def _laboratory(self) -> Laboratory:
        block, recorder = self.block, self.block.recorder(self.cell)
        with scenario_code(self.cell.scenario.name):
            seeds = block.seeds("experiments")
            return block.world.laboratory(self.span, block.actions, recorder, seeds)


def preview(cell: Cell) -> Block:
    """A few worlds, to describe and to check a cell by. They belong to no trial."""
    return Block(cell, 0, _PREVIEW)


def locate(cell: Cell, trial: int) -> tuple[Block, int]:
    """The block that holds a trial of a run, and the trial's position in it."""
    if not 0 <= trial < 2**40:
        raise InputError(f"trials are numbered from 0 to 2^40, not {trial}")
    sample = preview(cell)
    sample.check_feasible(cell)
    number, position = divmod(trial, size := sample.world.block_size)
    return Block(cell, number, size), position


def blocks_of(cell: Cell, trials: int, size: int) -> Iterator[tuple[Block, range]]:
    """The blocks of ``size`` behind a cell's first trials, each with the positions that count."""
    for number, start in enumerate(range(0, trials, size)):
        yield Block(cell, number, size), range(min(size, trials - start))
