"""One variable's structural equation."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from causaltourney.arrays import Floats
from causaltourney.errors import InputError, at
from causaltourney.model.shocks import Shock, check_shock
from causaltourney.model.variables import MAX_STATES, NUMERIC, Variable


@dataclass(frozen=True, eq=False)
class Equation:
    """A numeric variable is ``function`` of its ``parents``, plus a ``shock`` with this ``sd``.

    The function gets an array for each parent, in order, which for a discrete parent holds the
    indices of its states. It gets ``parameters`` by name. Those and ``sd`` are a number, or one
    number for each world. A number in place of the function is a constant.

    With ``states``, the function gives a list of each state's chance, or for two states the
    chance of the second. ``formula`` is the function in words, and ``origin`` where it was stated.
    """

    name: str
    function: Callable[..., Any] | float | Sequence[float] = 0.0
    parents: Sequence[str] = ()
    _: KW_ONLY
    sd: ArrayLike = 1.0
    shock: Shock = "normal"
    states: Sequence[str] = NUMERIC
    hidden: bool = False
    parameters: Mapping[str, ArrayLike] = field(default_factory=dict)
    formula: str = ""
    origin: str = ""

    def __post_init__(self) -> None:
        with at(self.name):
            check_shock(self.shock)
            if isinstance(self.parents, str) or len(set(self.parents)) < len(self.parents):
                raise InputError("its parents must be a list of different names")
            if not len(set(self.states)) == len(self.states) <= MAX_STATES:
                raise InputError(f"its states must differ, and are limited to {MAX_STATES}")
            if not all(one.ndim == 1 and np.isfinite(one).all() for one in self.by_world()):
                raise InputError("its sd and parameters must be a number, or one for each world")
            if np.asarray(self.sd).min() < 0:
                raise InputError("its sd must be 0 or more")

    @property
    def variable(self) -> Variable:
        """Its name and states."""
        return Variable(self.name, tuple(self.states))

    def by_world(self) -> list[Floats]:
        """The ``sd`` and then the ``parameters``, each with the axis (worlds or 1)."""
        return [np.array(one, float, ndmin=1) for one in (self.sd, *self.parameters.values())]

    def describe(self, world: int) -> str:
        """The equation of one world, in words."""
        sd, *values = (one[world % len(one)] for one in self.by_world())
        stated = "a function" if callable(self.function) else str(self.function)
        rule = self.formula or stated
        if self.states:
            rule = f"P({self.states[1]}) {rule}" if len(self.states) == 2 else f"chances {rule}"
        elif sd:
            rule += f" + {sd:.3g} × {self.shock} shock"
        named = zip(self.parameters, values, strict=True)
        shown = (f"{name}={value:.3g}" for name, value in named if name in (self.formula or name))
        return ", ".join([rule, *shown])
