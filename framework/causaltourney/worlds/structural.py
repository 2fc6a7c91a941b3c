"""What all worlds of structural equations share: rows, experiments and truth, from ``solve``."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from causaltourney.arrays import Array, Bools, Floats, Ints, Seeds
from causaltourney.errors import Declined, InputError
from causaltourney.model.actions import Action
from causaltourney.model.shocks import Shock, draw_shocks, quantiles
from causaltourney.model.utility import Utility
from causaltourney.model.variables import Setting, Variable
from causaltourney.problems.problem import Laboratory
from causaltourney.worlds.counters import shares
from causaltourney.worlds.recording import Recorder
from causaltourney.worlds.simulation import MOST_ROWS, simulate
from causaltourney.worlds.survey import Survey
from causaltourney.worlds.world import Truth, World

LARGEST = 1e100
"""A value past this size counts as an overflow, as sums of its powers would be one."""
_SIMULATED_BLOCK = 20
_DOSES_TOGETHER = 32
_NATURAL_ROWS = 2**13

Forced = Mapping[str, Floats]
"""The values that actions impose, NaN where they impose none: (worlds or 1, rows or 1)."""
Settings = tuple[Setting, ...]


class Undefined(InputError):
    """An equation has no usable value in the ``world`` at some position of its batch."""

    def __init__(self, message: str, world: int = 0) -> None:
        super().__init__(message)
        self.world = world


class StructuralWorld(World):
    """Each variable is a function of its parents and of a shock of its own.

    ``shocks`` has the kind for each of ``names``. ``size`` is the number of different worlds, and
    is 1 if all trials share one.
    """

    shocks: tuple[Shock, ...]
    size: int

    @abstractmethod
    def solve(self, worlds: Ints, shocks: Floats, forced: Forced) -> Mapping[str, Floats]:
        """Each variable's values, given shocks with axes (names, worlds, rows).

        The worlds, the shocks and what is forced broadcast against each other.
        """

    def solve_each(
        self, world: int, shocks: Floats, imposed: Sequence[Forced], wanted: Sequence[str]
    ) -> Iterator[Mapping[str, Floats]]:
        """The ``wanted`` variables of one world under each intervention, given shocks (names,
        rows). Override it only to share work between them."""
        return (self.solve(np.array([world]), shocks[:, None], forced) for forced in imposed)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The recorded variables, then the hidden ones."""
        return tuple(variable.name for variable in (*self.variables, *self.hidden))

    @property
    def block_size(self) -> int:
        return super().block_size if self.size == 1 else _SIMULATED_BLOCK

    def footprint(self, samples: int, recorder: Recorder) -> int:
        return 40 * samples * len(self.names)

    def rows(
        self, worlds: Ints, count: int, rng: np.random.Generator, action: Action | None
    ) -> Mapping[str, Array]:
        shape, forced = (len(worlds), count), {}
        shocks = np.array([draw_shocks(kind, rng, shape) for kind in self.shocks])
        if action is not None:
            _check(action)
            works = rng.random(shape) < action.reliability
            for setting in action.settings:
                holds = works & (rng.random(shape) < action.strength)
                forced[setting.variable] = np.where(holds, setting.value, np.nan)
        solved = self.solve(worlds, shocks, forced)
        return {name: np.broadcast_to(column, shape) for name, column in solved.items()}

    def values(self, utility: Utility, actions: Sequence[Action]) -> Floats | Truth:
        found = [self.simulated(world, utility, actions) for world in range(self.size)]
        return Truth(*map(np.array, zip(*found, strict=True)))

    def natural(self, utility: Utility) -> Floats | None:
        rows = MOST_ROWS if self.size == 1 else _NATURAL_ROWS
        found = (self.simulated(world, utility, [Action("")], rows) for world in range(self.size))
        return np.concatenate([truth.values for truth in found])

    def survey(
        self, size: int, utility: Utility, settings: Sequence[Setting], levers: Sequence[Variable]
    ) -> Survey:
        return super().survey(self.size, utility, settings, levers)

    def laboratory(
        self, worlds: slice, actions: Sequence[Action], recorder: Recorder, seeds: Seeds
    ) -> Laboratory:
        if recorder.noise or recorder.incomplete:
            return super().laboratory(worlds, actions, recorder, seeds)
        levers = list(dict.fromkeys(s.variable for action in actions for s in action.settings))
        doses = np.full((len(levers), len(actions), 1), np.nan)
        for position, action in enumerate(actions):
            for setting in action.settings:
                doses[levers.index(setting.variable), position] = setting.value
        strengths, reliabilities = np.array([(a.strength, a.reliability) for a in actions]).T
        width = len(self.shocks)

        def record(trials: Ints, taken: Ints, first: Ints, count: int) -> Array:
            drawn = shares(seeds[trials], taken, first, count, width + 1 + len(levers))
            shocks = np.array(list(map(quantiles, self.shocks, drawn[:width], strict=True)))
            works = drawn[width] < reliabilities[taken, None]
            holds = works & (drawn[width + 1 :] < strengths[taken, None])
            forced = dict(zip(levers, np.where(holds, doses[:, taken], np.nan), strict=True))
            solved = self.solve(trials, shocks, forced)
            columns = np.stack([solved[variable.name] for variable in self.variables], axis=1)
            return columns if any(v.numeric for v in self.variables) else columns.astype(np.uint8)

        return record

    def alone(self, world: int) -> StructuralWorld:
        """One world, as a batch of one."""
        return self if self.size == 1 else _Alone(self, world)

    def simulated(
        self, world: int, utility: Utility, actions: Sequence[Action], rows: int | None = None
    ) -> Truth:
        """One world's values and their errors, each with the axis (actions)."""
        outcomes, chances = lotteries(actions)
        groups, imposed = zip(*_by_variables(outcomes), strict=True)

        def utilities(shocks: Floats) -> Floats:
            found = np.empty((len(outcomes), shocks.shape[1]))
            solutions = self.solve_each(world, shocks, imposed, utility.variables)
            for positions, solved in zip(groups, solutions, strict=True):
                found[positions] = _utility(utility, solved)
            return np.array([sum(p * found[k] for k, p in one.items()) for one in chances])

        return simulate(utilities, self.shocks, rows)


class _Alone(StructuralWorld):
    def __init__(self, batch: StructuralWorld, position: int) -> None:
        self._batch, self._position, self.size = batch, np.array([position]), 1
        self.variables, self.hidden, self.shocks = batch.variables, batch.hidden, batch.shocks

    def solve(self, worlds: Ints, shocks: Floats, forced: Forced) -> Mapping[str, Floats]:
        return self._batch.solve(self._position, shocks, forced)

    def solve_each(
        self, world: int, shocks: Floats, imposed: Sequence[Forced], wanted: Sequence[str]
    ) -> Iterator[Mapping[str, Floats]]:
        return self._batch.solve_each(int(self._position[0]), shocks, imposed, wanted)


def lotteries(actions: Sequence[Action]) -> tuple[list[Settings], list[dict[int, float]]]:
    """The perfect interventions that actions may turn out as, and each action's chances of them."""
    positions: dict[Settings, int] = {}
    chances: list[dict[int, float]] = [{} for _ in actions]
    for action, own in zip(actions, chances, strict=True):
        _check(action)
        try:
            for chance, settings in action.mixture():
                position = positions.setdefault(settings, len(positions))
                own[position] = own.get(position, 0) + chance
        except Declined as reason:
            raise InputError(str(reason)) from None
    return list(positions), chances


def unusable(column: Floats) -> dict[str, Bools]:
    """Where a column holds anything but numbers of a usable size, by the cause."""
    return {"is undefined": np.isnan(column), "overflows": np.abs(column) > LARGEST}


def fault(what: str, faulty: Array, worlds: Ints, parents: Mapping[str, Floats]) -> Undefined:
    """The error for the first faulty value, with its parents' values."""
    faulty, positions, *columns = np.broadcast_arrays(faulty, worlds[:, None], *parents.values())
    first = np.unravel_index(faulty.argmax(), faulty.shape)
    values = ", ".join(f"{name}={c[first]:.6g}" for name, c in zip(parents, columns, strict=True))
    return Undefined(f"{what} at {values}" if values else what, int(positions[first]))


def _check(action: Action) -> None:
    if not action.forces or action.reach is not None:
        raise InputError(
            f"action {action}: with equations, an action has a strength and a reliability, "
            "but is not additive and has no table or reach"
        )


def _by_variables(outcomes: Sequence[Settings]) -> list[tuple[list[int], Forced]]:
    """Interventions on the same variables are solved together, and share what they leave alone."""
    alike: dict[tuple[str, ...], list[int]] = {}
    for position, settings in enumerate(outcomes):
        alike.setdefault(tuple(setting.variable for setting in settings), []).append(position)
    groups: list[tuple[list[int], Forced]] = []
    for names, positions in alike.items():
        for start in range(0, len(positions), _DOSES_TOGETHER):
            some = positions[start : start + _DOSES_TOGETHER]
            doses = np.array([[setting.value for setting in outcomes[at]] for at in some], float)
            groups.append((some, dict(zip(names, doses.T[:, :, None], strict=True))))
    return groups


def _utility(utility: Utility, solved: Mapping[str, Floats]) -> Floats:
    columns = np.broadcast_arrays(*(solved[name] for name in utility.variables))
    return utility(dict(zip(utility.variables, columns, strict=True)).__getitem__)
