"""Any structural equations as worlds, with simulated truth."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from causaltourney.arrays import Bools, Floats, Ints, take
from causaltourney.errors import InputError, at, unknown
from causaltourney.model.equations import Equation
from causaltourney.model.graphs import topological_order
from causaltourney.model.shocks import UNIFORM_WIDTH
from causaltourney.worlds.structural import Forced, StructuralWorld, fault, unusable
from causaltourney.worlds.structure import Structure

_ROUNDING = 1e-6


class EquationWorld(StructuralWorld):
    """Worlds with one graph, whose numeric and discrete variables each follow an ``Equation``."""

    def __init__(self, equations: Iterable[Equation]) -> None:
        listed = sorted(equations, key=lambda equation: equation.hidden)
        self._equations = {equation.name: equation for equation in listed}
        if not 0 < len(listed) == len(self._equations):
            raise InputError("a world needs one equation for each variable")
        for equation in listed:
            for parent in sorted(set(equation.parents) - self._equations.keys()):
                with at(equation.name):
                    raise unknown("parent", parent, self._equations)
        self._order = topological_order({one.name: one.parents for one in listed})
        self._numbers = {one.name: one.by_world() for one in listed}
        sizes = {len(one) for numbers in self._numbers.values() for one in numbers}
        if len(sizes - {1}) > 1:
            raise InputError("each sd and parameter must be a number, or one for each world")
        self.size = max(sizes)
        self.variables = tuple(one.variable for one in listed if not one.hidden)
        self.hidden = tuple(one.variable for one in listed if one.hidden)
        self.shocks = tuple("uniform" if one.states else one.shock for one in listed)

    def solve(self, worlds: Ints, shocks: Floats, forced: Forced) -> Mapping[str, Floats]:
        columns: dict[str, Floats] = {}
        own = dict(zip(self.names, shocks, strict=True))
        for name in self._order:
            free = np.isnan(forced[name]) if name in forced else np.ones((1, 1), bool)
            if not free.any():
                columns[name] = forced[name]
                continue
            equation = self._equations[name]
            parents = {parent: columns[parent] for parent in equation.parents}
            with np.errstate(all="ignore"):
                column, faults = self._evaluate(equation, worlds, parents, own[name])
            for cause, where in faults.items():
                if where.any() and (where & free).any():
                    place = f"{equation.origin}: " if equation.origin else ""
                    raise fault(f"{place}{name} {cause}", where & free, worlds, parents)
            columns[name] = np.where(free, column, forced[name]) if name in forced else column
        return columns

    @cached_property
    def structure(self) -> Structure:
        equations = self._equations.values()
        edges = np.array([[name in child.parents for child in equations] for name in self.names])
        ranks = np.array([self._order.index(name) for name in self.names])
        hidden = np.array([equation.hidden for equation in equations])
        return Structure(self.names, hidden, edges[None], ranks[None])

    def mechanisms(self, world: int) -> list[tuple[str, tuple[str, ...], str]]:
        equations = self._equations.values()
        return [(one.name, tuple(one.parents), one.describe(world)) for one in equations]

    def _evaluate(
        self, equation: Equation, worlds: Ints, parents: Mapping[str, Floats], shock: Floats
    ) -> tuple[Floats, dict[str, Bools]]:
        """A variable's column, and where it has each kind of fault."""
        sd, *numbers = (take(one, worlds)[:, None] for one in self._numbers[equation.name])
        found: Any = equation.function
        if callable(found):
            found = found(*parents.values(), **dict(zip(equation.parameters, numbers, strict=True)))
        if not equation.states:
            column = np.asarray(found, float) + sd * shock
            return column, unusable(column)
        if not isinstance(found, list | tuple):
            found = [1 - np.asarray(found, float), found]
        if len(found) != len(equation.states):
            raise InputError(f"{equation.name} needs a list of {len(equation.states)} chances")
        chances = np.array(np.broadcast_arrays(*found, shock)[:-1], float)
        totals = chances.cumsum(axis=0)
        faults = {
            "has an undefined chance": np.isnan(chances).any(axis=0),
            "has a chance outside 0 to 1": (chances < -_ROUNDING).any(axis=0),
            "has chances that do not add up to 1": ~(np.abs(totals[-1] - 1) <= _ROUNDING),
        }
        return (totals[:-1] <= shock / UNIFORM_WIDTH + 0.5).sum(axis=0, dtype=float), faults
