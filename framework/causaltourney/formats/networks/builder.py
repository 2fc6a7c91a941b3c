"""From what a file declares to a checked network. Every format's tables are laid out here."""

import math
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from causaltourney.arrays import Floats, Ints
from causaltourney.errors import InputError, TooLarge, at, unknown
from causaltourney.model.mechanisms import Mechanism, Shape, Table
from causaltourney.model.network import MAX_VARIABLES, Network, Node, check_distinct
from causaltourney.model.variables import MAX_STATES, Variable

MAX_ENTRIES = 2**24
"""The most entries that the tables of one file may have in all."""
MAX_PARENTS = 30
"""The most parents that a variable with a full table may have."""
MAX_WORDS = 20
"""The most words in a name that is not quoted."""


@dataclass(frozen=True)
class Family:
    """A variable and its parents. Arrays have the axes (*parents, states)."""

    child: Variable
    parents: tuple[Variable, ...]

    @property
    def shape(self) -> Shape:
        """The number of states of each parent, then of the child."""
        return (*[parent.size for parent in self.parents], self.child.size)

    def table(self, values: Floats, child_slowest: bool = False) -> Table:
        """The table of a flat list, in which the last parent varies fastest among the parents."""
        shape = self.shape
        check_count("probabilities", len(values), math.prod(shape))
        if child_slowest:
            values = values.reshape(shape[-1], -1).T.copy()
        return Table.of(values.reshape(shape))

    def labelled(
        self, labels: Sequence[Sequence[str]], rows: Floats, default: Floats | None
    ) -> Table:
        """The table of ``rows``, each labelled with its parents' states, and a default row."""
        *above, size = self.shape
        positions = np.zeros(len(labels), np.int64)
        for parent, column in zip(self.parents, zip(*labels, strict=True), strict=False):
            positions = positions * parent.size + state_indices(parent, column)
        counts = np.bincount(positions, minlength=math.prod(above))
        if counts.max() > 1:
            raise InputError(f"the row {self._label(counts.argmax())} is given twice")
        table = np.empty((len(counts), size))
        if default is not None:
            check_count("probabilities in the default row", len(default), size)
            table[:] = default
        elif counts.min() == 0:
            raise InputError(f"the row {self._label(counts.argmin())} is missing")
        table[positions] = rows.reshape(-1, size)
        return self.table(table.ravel())

    def _label(self, position: np.intp) -> str:
        states = np.unravel_index(position, self.shape[:-1])
        labels = (parent.states[at] for parent, at in zip(self.parents, states, strict=True))
        return f"({', '.join(labels)})"


Recipe = Callable[[Family], Mechanism]
"""Makes a variable's mechanism, once the states of all variables are known."""


@dataclass(frozen=True)
class _Definition:
    parents: tuple[str, ...]
    recipe: Recipe
    line: int | None
    tabular: bool


class NetworkBuilder:
    """Collects variables and their distributions, in any order."""

    def __init__(self) -> None:
        self._variables: dict[str, Variable] = {}
        self._hidden: set[str] = set()
        self._spaced = False
        self._definitions: dict[str, _Definition] = {}
        self._entries = 0

    def declare(
        self, name: str, states: Sequence[str], line: int | None = None, hidden: bool = False
    ) -> None:
        """Add a variable."""
        if not name:
            raise InputError(f"{f'line {line}: ' if line else ''}a variable has no name")
        if len(self._variables) == MAX_VARIABLES:
            raise TooLarge(f"more variables than the limit of {MAX_VARIABLES:,}")
        with at_variable(name, line):
            if name in self._variables:
                raise InputError("it is declared twice")
            if not states or not all(states):
                raise InputError("one of its states has no name" if states else "it has no states")
            if len(states) > MAX_STATES:
                raise TooLarge(f"{len(states):,} states; the limit is {MAX_STATES}")
            check_distinct("state", tuple(states))
        self._variables[name] = Variable(name, tuple(states))
        self._spaced |= " " in name
        if hidden:
            self._hidden.add(name)

    def names(self, words: list[str]) -> list[str]:
        """The declared names that some words spell, as writers leave names with spaces unquoted.

        Words that spell none are returned as they are.
        """
        if not self._spaced or len(words) > MAX_WORDS * MAX_PARENTS:
            return words
        # For each number of words, up to two ways in which they spell names.
        readings: list[list[list[str]]] = [[[]]]
        for end in range(1, len(words) + 1):
            found = [
                [*earlier, name]
                for start in range(max(end - MAX_WORDS, 0), end)
                if (name := " ".join(words[start:end])) in self._variables
                for earlier in readings[start]
            ]
            readings.append(found[:2])
        if len(readings[-1]) > 1:
            one, other = (", ".join(reading)[:80] for reading in readings[-1])
            raise InputError(f"its parents may be ({one}) or ({other}); remove the names' spaces")
        return readings[-1][0] if readings[-1] else words

    def declares(self, name: str) -> bool:
        """Whether a variable of that name has been added."""
        return name in self._variables

    def define(
        self,
        name: str,
        parents: Sequence[str],
        recipe: Recipe,
        line: int | None = None,
        tabular: bool = True,
    ) -> None:
        """Add a variable's distribution. ``tabular`` says whether it needs a full table."""
        with at_variable(name, line):
            if name in self._definitions:
                raise InputError("its probabilities are given twice")
        self._definitions[name] = _Definition(tuple(parents), recipe, line, tabular)

    def build(self) -> Network:
        """The network, with its variables in the order declared."""
        if not self._variables:
            raise InputError("the file declares no variables")
        families = {name: self._family(name) for name in self._definitions}
        nodes = []
        for name, variable in self._variables.items():
            if name not in families:
                raise InputError(f"variable {name}: it has no probabilities")
            definition = self._definitions[name]
            with at_variable(name, definition.line):
                mechanism = definition.recipe(families[name])
            hidden = name in self._hidden
            nodes.append(Node(name, mechanism, definition.parents, variable.states, hidden))
        return Network(nodes)

    def _family(self, name: str) -> Family:
        definition = self._definitions[name]
        with at_variable(name, definition.line):
            if name not in self._variables:
                raise InputError("it has probabilities but is not declared")
            for parent in definition.parents:
                if parent not in self._variables:
                    raise unknown("parent", parent[:80], self._variables)
            check_distinct("parent", definition.parents)
            parents = tuple(self._variables[parent] for parent in definition.parents)
            family = Family(self._variables[name], parents)
            if definition.tabular and len(parents) > MAX_PARENTS:
                raise TooLarge(f"{len(parents):,} parents; the limit for a table is {MAX_PARENTS}")
            *above, size = family.shape
            self._entries += size * (math.prod(above) if definition.tabular else size * sum(above))
            if self._entries > MAX_ENTRIES:
                raise TooLarge(f"the tables have more entries than the limit of {MAX_ENTRIES:,}")
        return family


def at_variable(name: str, line: int | None = None) -> AbstractContextManager[None]:
    """Put the line and the variable in front of any error's message."""
    variable = f"variable {name[:80]}"
    return at(f"line {line}: {variable}" if line else variable)


def unsupported(kind: str) -> InputError:
    """The error for a node that is not a discrete chance node."""
    return InputError(f"{kind} nodes are not supported, only discrete chance nodes")


def numbers(text: str) -> Floats:
    """Numbers that are separated by white space or commas."""
    try:
        values = np.array(text.replace(",", " ").split(), dtype=float)
    except ValueError as error:
        raise InputError(f"{str(error).partition(': ')[2][:40]} is not a number") from None
    if (huge := np.abs(values) > 1e100).any():
        raise InputError(f"{values[huge][0]:g} is not a probability")
    return values


def interval_names(edges: Sequence[str]) -> list[str]:
    """Names such as ``0-5`` for the states that lie between some edges."""
    return [f"{low}-{high}" for low, high in pairwise(edges)]


def state_indices(variable: Variable, labels: Sequence[str]) -> Ints:
    """The index of each of some state labels."""
    index = {state: position for position, state in enumerate(variable.states)}
    try:
        return np.array([index[label] for label in labels], np.int64)
    except KeyError as error:
        raise unknown(f"state of {variable.name}", error.args[0][:80], index) from None


def check_count(what: str, found: int, needed: int) -> None:
    """Refuse a list of the wrong length."""
    if found != needed:
        raise InputError(f"the number of {what} is {found:,}, but should be {needed:,}")
