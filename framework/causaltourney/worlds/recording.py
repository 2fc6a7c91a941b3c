"""What happens between a world and its rows: noise, missing values and selection."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

import numpy as np

from causaltourney.arrays import Array, Bools, Floats, Ints
from causaltourney.errors import InputError, at, unknown
from causaltourney.model.events import Events, event_label, read_event
from causaltourney.model.mechanisms import Gate, Table
from causaltourney.model.network import Network, Node, auxiliary
from causaltourney.model.sampling import confusion
from causaltourney.model.utility import Term
from causaltourney.model.variables import Setting, Variable
from causaltourney.problems.records import recorded_size

RAREST_SELECTION = 1_000
"""Where rows are drawn one by one, selection must keep at least one in so many."""
SELECTED = Setting(auxiliary("", "selected"))
_FEWEST_DRAWN = 256

TrueValues = Mapping[str, Array]
"""Each variable's true values, with axes (worlds, rows)."""


@dataclass(frozen=True)
class Recording:
    """How the rows come to differ from their world, beside ``noise`` and ``missing``.

    A variable's value is lost where its event in ``missing_if`` holds. Only rows in which the
    event ``selection`` holds are observed; experiments keep all of theirs. Events are of the true
    values, and may name hidden variables, which is how a loss becomes a matter of chance.
    """

    missing_if: Mapping[str, Events] = field(default_factory=dict)
    selection: Events = ()

    def recorder(self, variables: Sequence[Variable], hidden: Sequence[Variable]) -> Recorder:
        """This recording, read against the recorded and the hidden variables of some worlds."""
        names, known, losses = [variable.name for variable in variables], [*variables, *hidden], {}
        for name, event in self.missing_if.items():
            with at(f"missing_if.{name}"):
                if name not in names:
                    raise unknown("recorded variable", name, names)
                losses[name] = read_event(event, known)
        with at("selection"):
            selection = read_event(self.selection, known) if self.selection else None
        return Recorder(tuple(variables), losses, selection)


@dataclass(frozen=True, eq=False)
class Recorder:
    """A ``Recording`` at work, with the chances that any value is wrong and that it is missing."""

    variables: tuple[Variable, ...]
    losses: Mapping[str, Term]
    selection: Term | None
    noise: float = 0.0
    missing: float = 0.0

    @cached_property
    def incomplete(self) -> tuple[str, ...]:
        """The names of the variables whose values may be missing."""
        return tuple(v.name for v in self.variables if self.missing or v.name in self.losses)

    @cached_property
    def sizes(self) -> tuple[int, ...]:
        """Each variable's states as recorded."""
        return tuple(recorded_size(v, v.name in self.incomplete) for v in self.variables)

    @property
    def loses_nothing(self) -> bool:
        """Whether every value of every row is recorded, if perhaps wrongly."""
        return not self.incomplete and self.selection is None

    @property
    def marks(self) -> set[str]:
        """The variables that its events read."""
        events = [*self.losses.values(), *filter(None, [self.selection])]
        return {name for event in events for name in event.variables}

    def sentences(self, variables: Sequence[Variable]) -> list[str]:
        """What its events do, given the variables that they read."""
        losses = self.losses.items()
        said = [f"{name} is missing where {event_label(e, variables)}." for name, e in losses]
        if self.selection:
            said.append(f"Only rows with {event_label(self.selection, variables)} are observed.")
        return said

    def selected(
        self, draw: Callable[[Ints, int], TrueValues], worlds: int, samples: int
    ) -> TrueValues:
        """Each world's first rows that pass. ``draw(worlds, count)`` is called until enough do."""
        if self.selection is None or not samples:
            return draw(np.arange(worlds), samples)
        rows: dict[str, Array] = defaultdict(lambda: np.empty((worlds, samples)))
        filled = np.zeros(worlds, np.int64)
        for _ in range(RAREST_SELECTION):
            if not len(short := np.flatnonzero(filled < samples)):
                return rows
            true = draw(short, max(samples, _FEWEST_DRAWN))
            kept = _holds(self.selection, true)
            places = filled[short, None] + kept.cumsum(axis=1) - 1
            world, row = np.nonzero(kept & (places < samples))
            for name, values in true.items():
                rows[name][short[world], places[world, row]] = values[world, row]
            filled[short] = places[:, -1] + 1
        raise InputError(f"its selection keeps fewer than one row in {RAREST_SELECTION:,}")

    def recorded(
        self, true: TrueValues, rng: np.random.Generator, deviations: Callable[[], Floats]
    ) -> Floats:
        """Rows with axes (worlds, rows, variables), after noise, and with NaN for what is lost.

        A numeric variable's noise is normal, with ``noise`` times the variable's own standard
        deviation, which ``deviations`` gives with axes (worlds, variables).
        """
        columns, scales = [], cache(deviations)
        for axis, variable in enumerate(self.variables):
            column = np.array(true[variable.name], float)
            if self.noise and variable.numeric:
                column += self.noise * scales()[:, axis, None] * rng.standard_normal(column.shape)
            elif self.noise and variable.size > 1:
                shifts = rng.integers(1, variable.size, column.shape)
                column = (column + shifts * (rng.random(column.shape) < self.noise)) % variable.size
            if self.missing:
                column[rng.random(column.shape) < self.missing] = np.nan
            if variable.name in self.losses:
                column[_holds(self.losses[variable.name], true)] = np.nan
            columns.append(column)
        return np.moveaxis(np.array(columns), 0, -1)

    def as_nodes(self, network: Network) -> Network:
        """The network with an observed node for each record, and ``SELECTED`` if rows are."""
        nodes = _event_nodes(SELECTED.variable, self.selection) if self.selection else []
        for variable, size in zip(self.variables, self.sizes, strict=True):
            name, last, parents = variable.name, np.eye(1, size, size - 1), [variable.name]
            written = confusion(variable.size, self.noise) @ np.eye(variable.size, size)
            table = (1 - self.missing) * written + self.missing * last
            if name in self.losses:
                nodes += _event_nodes(lost(name).variable, self.losses[name])
                table = np.stack(np.broadcast_arrays(table, last), axis=1)
                parents.append(lost(name).variable)
            states = tuple(map(str, range(size)))
            nodes.append(replace(network[name], hidden=True))
            nodes.append(
                Node(auxiliary(name, "record"), Table(table[None]), tuple(parents), states)
            )
        return network.replace(*nodes)


def lost(variable: str, state: int = 1) -> Setting:
    """Among the nodes of ``as_nodes``: that the event holds which loses a variable's value."""
    return Setting(auxiliary(variable, "lost"), state)


def _holds(event: Term, rows: TrueValues) -> Bools:
    return event(lambda name: np.asarray(rows[name], float)) > 0


def _event_nodes(name: str, event: Term) -> list[Node]:
    """A hidden node that is on where an event holds, after one for each of its conditions."""
    conditions = [
        Node(auxiliary(name, f.variable), Table.binary([f.weights]), (f.variable,), hidden=True)
        for f in event.factors
    ]
    return [*conditions, Node(name, Gate("and"), tuple(c.name for c in conditions), hidden=True)]
