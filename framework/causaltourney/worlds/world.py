"""The protocol through which the referee and the analyses know any kind of world."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from causaltourney.arrays import Array, Floats, Ints, Seeds
from causaltourney.display import shown
from causaltourney.errors import InputError
from causaltourney.model.actions import Action
from causaltourney.model.network import Network
from causaltourney.model.utility import Utility
from causaltourney.model.variables import Setting, Variable
from causaltourney.problems.data import Data
from causaltourney.problems.problem import Laboratory
from causaltourney.problems.records import Listed
from causaltourney.worlds.recording import Recorder
from causaltourney.worlds.structure import Structure
from causaltourney.worlds.survey import Survey, from_rows

_PAGE = 64
"""The experimental rows that are drawn together, from one stream."""
_KEPT_VALUES = 2**23
_PILOT_ROWS = 2_000


class Truth(NamedTuple):
    """Values that are not exact, and their standard errors. Both have axes (worlds, actions)."""

    values: Floats
    errors: Floats

    @classmethod
    def of(cls, found: Floats | Truth) -> Truth:
        """What ``World.values`` gave, where a plain array has no error."""
        return found if isinstance(found, Truth) else cls(found, np.zeros((1, 1)))


@shown("variables", prints=False)
class World(ABC):
    """A batch of worlds, one for each trial of a draw.

    A new kind needs its recorded ``variables``, ``rows`` and ``values``. All else has a default.
    """

    variables: tuple[Variable, ...]
    hidden: tuple[Variable, ...] = ()
    """Variables that are not recorded, but that a ``Recording`` or an action may name."""

    @abstractmethod
    def rows(
        self, worlds: Ints, count: int, rng: np.random.Generator, action: Action | None
    ) -> Mapping[str, Array]:
        """Each variable's values, with axes (worlds, count), under an action or left alone."""

    @abstractmethod
    def values(self, utility: Utility, actions: Sequence[Action]) -> Floats | Truth:
        """The expected utility after each action, with axes (worlds or 1, actions)."""

    @property
    def structure(self) -> Structure | None:
        """The causal graph, if there is one. Levels of knowledge are read from it."""
        return None

    @property
    def block_size(self) -> int:
        """The trials that are drawn together: a divisor of 1,000."""
        width = len(self.variables)
        return 20 if width > 20 else 100 if width > 10 else 1000

    def check(self, utility: Utility) -> None:  # noqa: B027
        """Refuse, without much work, a question that would turn out too large."""

    def table_cells(self, samples: int, recorder: Recorder) -> int:
        """The numbers in the summary as which a data set is drawn; zero if it is drawn as rows."""
        return 0

    def footprint(self, samples: int, recorder: Recorder) -> int:
        """About how many bytes one data set takes while it is drawn."""
        return 16 * samples * (len(self.variables) + len(self.hidden))

    def deviations(self, worlds: Ints) -> Floats:
        """The standard deviations that scale a numeric variable's noise: (worlds, variables)."""
        found = np.empty((len(worlds), len(self.variables)))
        for row, world in zip(found, worlds, strict=True):
            pilot = self.rows(np.array([world]), _PILOT_ROWS, np.random.default_rng(0), None)
            row[:] = [np.std(pilot[variable.name]) for variable in self.variables]
        return found

    def observe(
        self, worlds: slice, samples: int, recorder: Recorder, rng: np.random.Generator
    ) -> Data:
        """One data set from each of some worlds."""
        numbers = np.arange(worlds.start, worlds.stop)

        def draw(some: Ints, count: int) -> Mapping[str, Array]:
            return self.rows(numbers[some], count, rng, None)

        true = recorder.selected(draw, len(numbers), samples)
        rows = recorder.recorded(true, rng, lambda: self.deviations(numbers))
        return Data.from_rows(self.variables, rows, incomplete=recorder.incomplete)

    def laboratory(
        self, worlds: slice, actions: Sequence[Action], recorder: Recorder, seeds: Seeds
    ) -> Laboratory:
        """Experiments on some worlds. Row k of a world under an action is always the same."""

        deviations = cache(lambda world: self.deviations(np.array([world])))

        @lru_cache(maxsize=_KEPT_VALUES // (_PAGE * len(self.variables)))
        def page(world: int, action: int, number: int) -> Floats:
            rng, at = np.random.default_rng([seeds[world], action, number]), np.array([world])
            true = self.rows(at, _PAGE, rng, actions[action].take(at))
            return np.asarray(recorder.recorded(true, rng, lambda: deviations(world))[0])

        def record(trials: Ints, taken: Ints, first: Ints, count: int) -> Array:
            rows = np.empty((len(trials), count, len(self.variables)))
            for some, world, action, start in zip(
                rows, trials.tolist(), taken.tolist(), first.tolist(), strict=True
            ):
                numbers = range(start // _PAGE, (start + max(count, 1) - 1) // _PAGE + 1)
                pages = np.concatenate([page(world, action, number) for number in numbers])
                some[:] = pages[start % _PAGE :][:count]
            return Listed.of(self.variables, rows, recorder.incomplete).patterns().columns

        return record

    def natural(self, utility: Utility) -> Floats | None:
        """The expected utility if nothing is done, with axes (worlds or 1), if that is known."""
        return None

    def survey(
        self, size: int, utility: Utility, settings: Sequence[Setting], levers: Sequence[Variable]
    ) -> Survey:
        """How the batch's ``size`` worlds look when left alone. By default, estimated from rows."""
        rng = np.random.default_rng(0)
        return from_rows(
            lambda worlds, count: self.rows(worlds, count, rng, None),
            size,
            utility,
            settings,
            levers,
        )

    def seen(
        self, world: int, utility: Utility, settings: Sequence[Setting], recorder: Recorder
    ) -> float | None:
        """The mean utility of the recorded rows that show some settings, if that is known."""
        return None

    def mechanisms(self, world: int) -> list[tuple[str, tuple[str, ...], str]]:
        """Each variable's name and parents, and its mechanism in words."""
        return []

    def network(self, world: int) -> Network:
        """One world as a network, for the questions that only a network can answer."""
        raise InputError("this needs a discrete network, and the scenario's worlds are not one")
