"""Actions: what a decision maker can do to a world."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress, product

import numpy as np

from causaltourney.arrays import Floats, Ints, Selection, read_only, take
from causaltourney.display import shown
from causaltourney.errors import Declined, InputError
from causaltourney.model.mechanisms import Table
from causaltourney.model.variables import NUMERIC, Setting, Variable

_MOST_WEAK_SETTINGS = 10


@dataclass(frozen=True)
class Action:
    """An intervention on no variable, on one, or on several.

    The whole action works with probability ``reliability``, and otherwise changes nothing. If it
    works, each of its ``settings`` is imposed with probability ``strength``, like one more
    noisy-OR cause. With ``additive``, the strength is added to the state's probability instead,
    up to 1. With ``table``, over (*parents, states) or (states), that table replaces the mechanism
    of the one variable in ``settings``.

    ``reach``, with axes (worlds, settings), scales the strength of each setting in each world.
    The settings and the reach of an ``uncertain`` action are kept from strategies.
    """

    label: str
    settings: tuple[Setting, ...] = ()
    strength: float = 1.0
    reliability: float = 1.0
    additive: bool = False
    table: Table | None = field(default=None, compare=False)
    reach: Floats | None = field(default=None, compare=False)
    uncertain: bool = False

    def __post_init__(self) -> None:
        for name in ("strength", "reliability"):
            if not 0 <= getattr(self, name) <= 1:
                raise InputError(f"action {self}: its {name} must be between 0 and 1")
        if len({setting.variable for setting in self.settings}) < len(self.settings):
            raise InputError(f"action {self} sets one variable twice")
        if self.table is not None and (len(self.settings) != 1 or self.additive):
            raise InputError(f"action {self}: a table needs exactly one setting, not additive")
        if self.reach is not None and self.reach.shape[1:] != (len(self.settings),):
            raise InputError(f"action {self}: its reach needs the axes (worlds, settings)")

    def __str__(self) -> str:
        return self.label

    @classmethod
    def do(cls, variable: Variable | str, state: int = 1) -> Action:
        """The perfect intervention on one variable. A bare name means states ``0`` and ``1``."""
        named = Variable(variable) if isinstance(variable, str) else variable
        return cls(named.label(state), (Setting(named.name, state),))

    @classmethod
    def dose(cls, variable: str, dose: float) -> Action:
        """The perfect intervention on one numeric variable."""
        return cls(Variable(variable, NUMERIC).label(dose), (Setting(variable, 0, float(dose)),))

    @property
    def setting(self) -> Setting:
        """The only setting. Asking for it where there is not exactly one declines the cell."""
        if len(self.settings) != 1:
            raise Declined(f"needs actions on one known variable, and {self} is not one")
        return self.settings[0]

    @property
    def variable(self) -> str:
        """The name of the only variable that is set."""
        return self.setting.variable

    @property
    def state(self) -> int:
        """The index of the state that the only variable is set to. A dose declines the cell."""
        if self.setting.dose is not None:
            raise Declined(f"needs actions on discrete variables, and {self} is a dose")
        return self.setting.state

    @property
    def value(self) -> float:
        """The dose, or the index of the state, that the only variable is set to."""
        return self.setting.value

    @property
    def forces(self) -> bool:
        """Whether a setting, when it takes hold, overrides the variable's mechanism."""
        return not self.additive and self.table is None

    @property
    def fails_jointly(self) -> bool:
        """Whether several settings fail together, which no change to each mechanism can express."""
        return len(self.settings) > 1 and self.reliability < 1

    def hold(self) -> Floats:
        """The chance that each setting takes hold if the action works: (worlds or 1, settings)."""
        reach = np.ones((1, len(self.settings))) if self.reach is None else self.reach
        return reach if self.additive else reach * self.strength

    def mixture(self) -> Iterator[tuple[float, tuple[Setting, ...]]]:
        """The action, as told, as a lottery over perfect ones: each one's chance and settings."""
        count, strength = len(self.settings), self.strength
        if not self.forces:
            raise Declined(f"needs actions that override a mechanism, and {self} reshapes one")
        if strength < 1 and count > _MOST_WEAK_SETTINGS:
            raise Declined(f"{self} has more than {_MOST_WEAK_SETTINGS} settings that may fail")
        if self.reliability < 1:
            yield 1 - self.reliability, ()
        outcomes = (True, False) if strength < 1 else (True,)
        for held in product(outcomes, repeat=count):
            chance = self.reliability * strength ** sum(held) * (1 - strength) ** held.count(False)
            if chance:
                yield chance, tuple(compress(self.settings, held))

    def told(self) -> Action:
        """The action as the decision maker knows it."""
        if self.uncertain:
            return replace(self, settings=(), table=None, reach=None)
        table = self.table and Table(read_only(self.table.probabilities))
        return replace(self, table=table, reach=None)

    def take(self, worlds: Selection) -> Action:
        """The action in some of the worlds."""
        if self.reach is None and self.table is None:
            return self
        reach = None if self.reach is None else take(self.reach, worlds)
        return replace(self, reach=reach, table=self.table and self.table.take(worlds))


@dataclass(frozen=True, eq=False)
class Changes:
    """What some actions, as told, do to each variable's mechanism. Axes are (actions, variables).

    An action works with the chance ``works`` (actions), which is 1 unless it ``fails_jointly``.
    It then changes each variable independently, with the chance ``holds``. A change adds ``lifts``
    to the probability of the state in ``states``, if that is positive, and otherwise draws from
    ``outcomes`` (actions, variables, states). ``states`` is −1 where an action sets nothing.
    """

    works: Floats
    holds: Floats
    states: Ints
    lifts: Floats
    outcomes: Floats

    @classmethod
    def of(cls, actions: Sequence[Action], variables: Sequence[Variable]) -> Changes:
        """Settings of other variables are left out, and a table is averaged over its rows."""
        axes = {variable.name: axis for axis, variable in enumerate(variables)}
        shape = (len(actions), len(variables))
        works, holds, lifts = np.ones(len(actions)), np.zeros(shape), np.zeros(shape)
        states = np.full(shape, -1)
        outcomes = np.zeros((*shape, max(variable.size for variable in variables)))
        for index, action in enumerate(actions):
            hold = action.strength > 0 if action.additive else action.strength
            if action.fails_jointly:
                works[index] = action.reliability
            else:
                hold *= action.reliability
            for setting in action.settings:
                if setting.variable not in axes:
                    continue
                at = index, axes[setting.variable]
                holds[at], states[at] = hold, setting.state
                lifts[at] = action.additive * action.strength
                if action.table is None:
                    outcomes[at][setting.state] = 1
                else:
                    table = action.table.probabilities
                    outcomes[at][: table.shape[-1]] = table.reshape(-1, table.shape[-1]).mean(0)
        return cls(works, holds, states, lifts, outcomes)


@shown()
class Actions(tuple[Action, ...]):
    """A tuple that shows as a table."""


def every_setting(variables: Iterable[Variable]) -> Actions:
    """The perfect interventions on each state of each variable."""
    return Actions(Action.do(v, state) for v in variables for state in range(v.size))
