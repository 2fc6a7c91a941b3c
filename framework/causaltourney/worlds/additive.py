"""Worlds in which each variable is a weighted sum, and each world has its own causal order."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from causaltourney.arrays import Floats, Ints
from causaltourney.errors import InputError, unknown
from causaltourney.model.graphs import ancestors
from causaltourney.model.linear import causal_order
from causaltourney.model.shocks import Shock, check_shock
from causaltourney.model.variables import NUMERIC, Variable
from causaltourney.worlds.structural import LARGEST, Forced, StructuralWorld, Undefined
from causaltourney.worlds.structure import Structure


class AdditiveWorld(StructuralWorld):
    """A variable is its intercept, plus its parents' weighted ``signal``, plus a scaled shock.

    ``weights`` has axes (worlds, parent, child), and ``intercepts`` and ``scales`` have (worlds,
    names). Any may leave out the worlds. ``order`` (worlds, places) lists the variables' positions
    in a causal order; by default one is found.
    """

    def __init__(
        self,
        names: Sequence[str],
        weights: ArrayLike,
        intercepts: ArrayLike = 0.0,
        scales: ArrayLike = 1.0,
        shocks: Shock | Sequence[Shock] = "normal",
        hidden: Collection[str] = (),
        order: Ints | None = None,
    ) -> None:
        kinds = [shocks] * len(names) if isinstance(shocks, str) else list(shocks)
        for kind in set(kinds):
            check_shock(kind)
        for name in sorted(set(hidden) - set(names)):
            raise unknown("variable", name, names)
        if not len(names) == len(set(names)) == len(kinds):
            raise InputError("each variable needs a name of its own, and one kind of shock")
        weights, intercepts, scales = _batched(len(names), weights, intercepts, scales)
        axes = np.argsort([name in hidden for name in names], kind="stable")
        self.variables = tuple(Variable(name, NUMERIC) for name in names if name not in hidden)
        self.hidden = tuple(Variable(name, NUMERIC) for name in names if name in hidden)
        self.size, self.shocks = len(weights), tuple(kinds[axis] for axis in axes)
        self.weights = np.ascontiguousarray(weights[:, axes[:, None], axes])
        self.intercepts, self.scales = intercepts[:, axes], scales[:, axes]
        order = causal_order(self.weights) if order is None else np.argsort(axes)[order]
        self.order = np.broadcast_to(order, self.scales.shape)
        ranks = self.structure.ranks
        if (self.structure.edges & (ranks[:, :, None] >= ranks[:, None])).any():
            raise InputError("the order must put every parent before its children")

    def signal(self, worlds: Ints, variables: Ints, values: Floats) -> Floats:
        """What a variable of each world passes to its children, given its values (worlds, rows)."""
        return values

    @cached_property
    def structure(self) -> Structure:
        hidden = np.arange(len(self.names)) >= len(self.variables)
        return Structure(self.names, hidden, self.weights != 0, np.argsort(self.order, axis=1))

    def solve(self, worlds: Ints, shocks: Floats, forced: Forced) -> Mapping[str, Floats]:
        shape = np.broadcast_shapes(
            (len(worlds), 1), shocks.shape[1:], *(doses.shape for doses in forced.values())
        )
        at, each = np.broadcast_to(worlds % self.size, shape[:1]), np.arange(shape[0])
        shocks = np.broadcast_to(shocks, (len(shocks), *shape))
        values, order = np.full(shocks.shape, np.nan), self.order[at]
        signals = np.empty((shape[0], len(shocks), shape[1]))
        for name, doses in forced.items():
            values[self.names.index(name)] = doses
        with np.errstate(all="ignore"):
            for place, child in enumerate(order.T):
                weights = self.weights[at[:, None], order[:, :place], child[:, None]]
                column = (weights[:, None] @ signals[:, :place])[:, 0]
                column += self.intercepts[at, child, None]
                column += self.scales[at, child, None] * shocks[child, each]
                if forced:
                    column = np.where(np.isnan(doses := values[child, each]), column, doses)
                values[child, each], signals[:, place] = column, self.signal(at, child, column)
        self.check_sizes(values, at)
        return dict(zip(self.names, values, strict=True))

    def solve_each(
        self, world: int, shocks: Floats, imposed: Sequence[Forced], wanted: Sequence[str]
    ) -> Iterator[Mapping[str, Floats]]:
        """Solve the world once, and then only the paths from what is forced to what is wanted."""
        at, names = np.array([world % self.size]), self.names
        natural, weights = self.solve(at, shocks[:, None], {}), self.weights[at[0]]
        parents = {
            name: [names[p] for p in weights[:, i].nonzero()[0]] for i, name in enumerate(names)
        }
        leading = ancestors(parents, wanted)
        order = [child for child in self.order[at[0]].tolist() if names[child] in leading]

        def signal(variable: int, values: Floats) -> Floats:
            return self.signal(at.repeat(len(values)), np.full(len(values), variable), values)

        signals = {child: signal(child, natural[names[child]]) for child in order}
        for forced in imposed:
            solved = dict(natural)
            changed: dict[int, Floats] = {}
            for child in order:
                name, above = names[child], weights[:, child].nonzero()[0].tolist()
                if name not in forced and changed.keys().isdisjoint(above):
                    continue
                with np.errstate(all="ignore"):
                    column = self.intercepts[at, child] + self.scales[at, child] * shocks[child]
                    for parent in above:
                        passed = changed.get(parent, signals[parent])
                        column = column + weights[parent, child] * passed
                    if name in forced:
                        column = np.where(np.isnan(forced[name]), column, forced[name])
                    if not (np.abs(column) <= LARGEST).all():
                        raise Undefined(f"{name} overflows", int(at[0]))
                    solved[name], changed[child] = column, signal(child, column)
            yield solved

    def check_sizes(self, values: Floats, worlds: Ints) -> None:
        """Refuse values (names, worlds, rows) that overflow, by the first variable that does."""
        usable = np.asarray((np.abs(values) <= LARGEST).all(axis=2))
        if not usable.all():
            position = usable.all(axis=0).argmin()
            world = int(worlds[position])
            first = next(axis for axis in self.order[world] if not usable[axis, position])
            raise Undefined(f"{self.names[first]} overflows", world)

    def mechanisms(self, world: int) -> list[tuple[str, tuple[str, ...], str]]:
        at, found = world % self.size, []
        for child, name in enumerate(self.names):
            above = np.flatnonzero(self.weights[at, :, child]).tolist()
            terms = [f"{self.weights[at, p, child]:.3g} {self.signal_label(at, p)}" for p in above]
            if intercept := self.intercepts[at, child]:
                terms.insert(0, f"{intercept:.3g}")
            terms.append(f"{self.scales[at, child]:.3g} × {self.shocks[child]} shock")
            rule = " + ".join(terms).replace("+ -", "- ")
            found.append((name, tuple(self.names[parent] for parent in above), rule))
        return found

    def signal_label(self, world: int, variable: int) -> str:
        """A variable's ``signal`` as a formula."""
        return self.names[variable]


def _batched(
    size: int, weights: ArrayLike, intercepts: ArrayLike, scales: ArrayLike
) -> tuple[Floats, Floats, Floats]:
    try:
        square = np.array(weights, float, ndmin=3)
        rows = [np.array(given, float, ndmin=2) for given in (intercepts, scales)]
        worlds = max(len(part) for part in (square, *rows))
        first, second = (np.broadcast_to(part, (worlds, size)) for part in rows)
        square = np.broadcast_to(square.reshape(len(square), size, size), (worlds, size, size))
    except ValueError:
        raise InputError(
            f"weights need the axes (worlds, {size}, {size}), and intercepts and scales "
            f"(worlds, {size})"
        ) from None
    if not all(np.isfinite(part).all() for part in (square, first, second)) or (second < 0).any():
        raise InputError("weights, intercepts and scales must be finite, and scales not negative")
    return square, first, second
