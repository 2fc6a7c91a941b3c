"""Drawing a block's worlds and truth, and dealing the problems that strategies see."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast, get_args

import numpy as np

from causaltourney.arrays import Bools, Columns, Floats, Ints, Seeds
from causaltourney.contracts.catalog import scenario_code
from causaltourney.contracts.scenario import Draw, Worlds
from causaltourney.errors import InputError, TooLarge
from causaltourney.model.actions import Action
from causaltourney.model.ensemble import Ensemble
from causaltourney.model.inference import do_values, product
from causaltourney.model.network import Network
from causaltourney.model.sampling import RowSampler, recorded_joint, sample_counts
from causaltourney.model.surgery import augment
from causaltourney.problems.data import Data
from causaltourney.problems.knowledge import Knowledge, Level, true_knowledge
from causaltourney.problems.meter import Meter
from causaltourney.problems.problem import Laboratory, Problem
from causaltourney.problems.records import MAX_ROW_VALUES, Counted, Listed, Patterns, Record
from causaltourney.tournament.cells import Cell, trial_seeds
from causaltourney.tournament.outcomes import Baselines
from causaltourney.tournament.scoring import action_regrets, choice_shares, judge

MAX_ACTIONS = 10_000
_PREVIEW = 20
_BATCH_BYTES = 2**25


class Deal:
    """Some worlds of a cell, and all that follows from them alone."""

    def __init__(self, cell: Cell, block: int, size: int) -> None:
        self.block, self.size, self.start = block, size, block * size
        self._name, self._streams = cell.scenario.name, (cell.seed, cell.worlds_key, block, size)
        self._seeds: dict[tuple[str, ...], Seeds] = {}
        self._knowledge: dict[str, Knowledge] = {}
        self._joint: dict[tuple[float, int, int], Floats] = {}
        with scenario_code(self._name):
            draw = Draw(cell.generator(block, "worlds"), size, self.start)
            self.worlds = cell.scenario.function(draw, **cell.world_params)
            if not isinstance(self.worlds, Worlds):
                raise InputError(f"it must return Worlds, not {type(self.worlds).__name__}")
            self.ensemble = Ensemble.of(self.worlds.network, size)
            self.told = tuple(action.told() for action in self.worlds.actions)
            _check(self.worlds, self.ensemble)

    @cached_property
    def truth(self) -> Floats:
        """P(target | do(action)), with axes (worlds, actions)."""
        with scenario_code(self._name):
            return self.ensemble.map(
                lambda network, at: do_values(network, self.worlds.target, self.actions(at))
            )

    @cached_property
    def graph(self) -> Bools:
        """The true edges among observed variables, with axes (worlds, parent, child)."""
        return self.ensemble.map(lambda network, _: network.projection[0])

    @cached_property
    def regrets(self) -> Floats:
        """How far each action falls short of the best, with axes (worlds, actions)."""
        return action_regrets(self.truth)

    @cached_property
    def baselines(self) -> Baselines:
        """How a guess and the worst action fare in each world."""
        accuracy, regret = judge(choice_shares(np.zeros_like(self.regrets)), self.regrets)
        return Baselines(accuracy, regret, self.regrets.max(axis=1))

    def seeds(self, *purpose: str) -> Seeds:
        """A seed for each world."""
        if purpose not in self._seeds:
            self._seeds[purpose] = trial_seeds(*self._streams, *purpose)
        return self._seeds[purpose]

    def actions(self, worlds: Ints) -> list[Action]:
        """The actions as they really are in some of the worlds."""
        return [action.take(worlds) for action in self.worlds.actions]

    def knowledge(self, level: str) -> Knowledge:
        """What strategies are told at a level, or at the scenario's own."""
        if level not in self._knowledge:
            told = self.worlds.knowledge if level == "own" else cast(Level, level)
            with scenario_code(self._name):
                if isinstance(told, str):
                    told = true_knowledge(told, self.ensemble, self.worlds.target.variable)
                if self.worlds.onsets is not None and level != "none":
                    told = replace(told, onsets=self.worlds.onsets)
                self._knowledge[level] = told.spread(self.size)
        return self._knowledge[level]

    def joint(self, noise: float, span: slice) -> Floats:
        """The distribution of a recorded row, with axes (worlds, *variables)."""
        key = (noise, span.start, span.stop)
        if key not in self._joint:
            worlds = self.ensemble.take(span)
            table = worlds.map(lambda network, _: recorded_joint(network, noise))
            self._joint = {key: np.ascontiguousarray(table)}
        return self._joint[key]

    def check_feasible(self, cell: Cell) -> None:
        """Refuse, before any work, a cell that cannot be played."""
        self.knowledge(str(cell.params["knowledge"]))
        with scenario_code(self._name):
            if "truth" not in vars(self):
                product(self.ensemble.networks[0], [self.worlds.target])
            width = len(self.ensemble.observed)
            if (cell.budget + (0 if self.counts(cell) else cell.samples)) * width > MAX_ROW_VALUES:
                raise TooLarge(
                    f"rows of {width} variables are limited to {MAX_ROW_VALUES // width:,}"
                )

    def counts(self, cell: Cell) -> int:
        """The cells of the joint table if data is drawn as counts, which is cheaper; else zero."""
        cells = math.prod(variable.size for variable in self.ensemble.observed)
        worthwhile = min(2**20, max(256, cell.samples * len(self.ensemble.observed) // 8))
        return cells if cells <= worthwhile else 0

    def batches(self, cell: Cell) -> list[slice]:
        """The runs of trials whose data is held at one time."""
        width = len(self.ensemble.observed)
        footprint = 32 * self.counts(cell) or cell.samples * width
        step = max(1, _BATCH_BYTES // (footprint + cell.budget * (width + 16) + width**2))
        return [slice(at, min(at + step, self.size)) for at in range(0, self.size, step)]


@dataclass(frozen=True, eq=False)
class Hand:
    """The data of one batch of a deal, in one cell. ``span`` is its trials within the block."""

    cell: Cell
    deal: Deal
    span: slice

    @property
    def size(self) -> int:
        """The number of trials."""
        return int(self.span.stop - self.span.start)

    @cached_property
    def data(self) -> Data:
        """The observed rows."""
        cell, variables = self.cell, self.deal.ensemble.observed
        rng = cell.generator(self.deal.block, "data", cell.samples, cell.noise, self.span.start)
        seeds = rng.bit_generator.random_raw(self.size)
        record: Record
        if self.deal.counts(cell):
            table = self.deal.joint(cell.noise, self.span)
            record = Counted(sample_counts(table, cell.samples, rng), seeds)
        else:
            columns = self.deal.ensemble.take(self.span).map(
                lambda network, at: RowSampler(network, cell.noise).draw(seeds[at], cell.samples)
            )
            record = Listed(tuple(variable.size for variable in variables), Patterns.of(columns))
        return Data(variables, [record])

    def prepare(self) -> None:
        """Do the work that all strategies share, so that it is on no strategy's clock."""
        self.data  # noqa: B018
        if self.cell.budget:
            self._bench  # noqa: B018

    def problem(
        self, strategy: str, start: int = 0, stop: int | None = None, meter: Meter | None = None
    ) -> Problem:
        """A fresh batched problem for the named strategy, over some trials of this hand.

        Its data has counted nothing yet, so no strategy gains time from another's requests.
        """
        stop = self.size if stop is None else stop
        span = slice(self.span.start + start, self.span.start + stop)
        data = self.data.take(slice(start, stop))
        return Problem(
            data.metered(meter) if meter else data,
            self.deal.worlds.target,
            self.deal.told,
            self.deal.knowledge(str(self.cell.params["knowledge"])).take(span),
            seeds=self.deal.seeds("strategy", strategy)[span],
            budget=self.cell.budget,
            laboratory=self.laboratory(span.start) if self.cell.budget else None,
        )

    def laboratory(self, offset: int) -> Laboratory:
        """Experiments for the block's trials from ``offset`` on, without a way to their worlds."""

        def record(trials: Ints, actions: Ints, first: Ints, rows: int) -> Columns:
            return self._bench.record(trials + offset, actions, first, rows)

        return record

    @cached_property
    def _bench(self) -> "_Bench":
        return _Bench(self.deal, self.span, self.cell.noise)


class _Bench:
    """Experiments on a deal's worlds. Row k of a trial under an action is always the same."""

    def __init__(self, deal: Deal, span: slice, noise: float) -> None:
        self._deal, self._seeds = deal, deal.seeds("experiments")
        self._samplers: dict[int, RowSampler] = {}
        self._group, self._rank = np.empty((2, deal.size), np.int64)
        for group, (_, at) in enumerate(deal.ensemble.groups):
            self._group[at], self._rank[at] = group, np.arange(len(at))
        for group in np.unique(self._group[span]).tolist():
            network, at = deal.ensemble.groups[group]
            self._samplers[group] = RowSampler(augment(network, deal.actions(at)), noise)

    def record(self, trials: Ints, actions: Ints, first: Ints, rows: int) -> Columns:
        columns = np.empty((len(trials), len(self._deal.ensemble.observed), rows), np.uint8)
        groups = self._group[trials]
        for group in np.unique(groups).tolist():
            some = np.flatnonzero(groups == group)
            seeds, worlds = self._seeds[trials[some]], self._rank[trials[some]]
            draw = self._samplers[group].draw
            columns[some] = draw(seeds, rows, worlds, first[some], actions[some] + 1)
        return columns


def preview(cell: Cell) -> Deal:
    """A few worlds, to describe and to check a cell by. They belong to no trial."""
    return Deal(cell, 0, _PREVIEW)


def block_size(sample: Deal) -> int:
    """The trials in a block: fewer where worlds are large or each has a graph of its own."""
    width = len(sample.ensemble.observed)
    if width > 20:
        return 20
    return 100 if width > 10 or len(sample.ensemble.networks) > _PREVIEW // 2 else 1000


def deal_trial(cell: Cell, trial: int) -> tuple[Deal, int]:
    """The deal that holds a trial of a run, and the trial's position in it."""
    if not 0 <= trial < 2**40:
        raise InputError(f"trials are numbered from 0 to 2^40, not {trial}")
    sample = preview(cell)
    sample.check_feasible(cell)
    block, position = divmod(trial, size := block_size(sample))
    return Deal(cell, block, size), position


def _check(worlds: Worlds, ensemble: Ensemble) -> None:
    network: Network = ensemble.networks[0]
    labels = [action.label for action in worlds.actions]
    if not 0 < len(labels) <= MAX_ACTIONS or len(set(labels)) < len(labels):
        raise InputError(f"it needs from 1 to {MAX_ACTIONS:,} actions, with different labels")
    for setting in [worlds.target, *(s for action in worlds.actions for s in action.settings)]:
        if not 0 <= setting.state < len(network[setting.variable].states):
            raise InputError(f"{setting.variable} has no state with the index {setting.state}")
    for setting in [worlds.target, *(s for a in worlds.actions for s in a.told().settings)]:
        if network[setting.variable].hidden:
            raise InputError(f"{setting.variable} is hidden, so it is no target and no known lever")
    names = tuple(variable.name for variable in ensemble.observed)
    if isinstance(worlds.knowledge, Knowledge):
        if worlds.knowledge.names != names:
            raise InputError(f"its knowledge must list the observed variables: {', '.join(names)}")
    elif worlds.knowledge not in get_args(Level):
        raise InputError(f"its knowledge must be Knowledge or one of {', '.join(get_args(Level))}")
    for name, values in worlds.diagnostics.items():
        if np.shape(values) != (len(ensemble),):
            raise InputError(f"its diagnostic {name} needs one number for each world")
