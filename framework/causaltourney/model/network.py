"""A causal network: one graph, with the mechanisms of a whole batch of worlds."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from causaltourney.arrays import Bools, Floats, Selection
from causaltourney.display import shown
from causaltourney.errors import InputError, TooLarge, at, unknown
from causaltourney.model.graphs import topological_order
from causaltourney.model.mechanisms import Fold, Mechanism, Shape, Table
from causaltourney.model.variables import BINARY, MAX_STATES, Setting, Variable, parse_setting

MAX_VARIABLES = 5_000
MAX_TABLE = 2**26
"""The most entries that one variable's table may have, over all worlds of a batch."""
_WIDE = 6


@dataclass(frozen=True, eq=False)
class Node:
    """A variable with its parents and its mechanism. A hidden one is never recorded."""

    name: str
    mechanism: Mechanism
    parents: tuple[str, ...] = ()
    states: tuple[str, ...] = BINARY
    hidden: bool = False

    @property
    def variable(self) -> Variable:
        """The name and the states alone."""
        return Variable(self.name, self.states)


@shown("variables", "worlds", prints=False)
class Network:
    """Nodes in any order. One world is a batch of one.

    ``check=False`` skips validation, for nodes that are valid by construction.
    """

    def __init__(self, nodes: Iterable[Node], *, check: bool = True) -> None:
        listed = list(nodes)
        self.nodes = {node.name: node for node in listed}
        self.parents = {node.name: node.parents for node in listed}
        self.sizes = {node.name: len(node.states) for node in listed}
        self._tables: dict[str, Floats] = {}
        if check:
            self._check(listed)

    def __getitem__(self, name: str) -> Node:
        if name not in self.nodes:
            raise unknown("variable", name, self.nodes)
        return self.nodes[name]

    @cached_property
    def worlds(self) -> int:
        """The number of worlds in the batch."""
        return max(node.mechanism.worlds for node in self.nodes.values())

    @cached_property
    def order(self) -> tuple[str, ...]:
        """The names, with every parent before its children."""
        return topological_order(self.parents)

    @cached_property
    def variables(self) -> tuple[Variable, ...]:
        """All variables, in the order given."""
        return tuple(node.variable for node in self.nodes.values())

    @cached_property
    def observed(self) -> tuple[Variable, ...]:
        """The variables that data records."""
        return tuple(node.variable for node in self.nodes.values() if not node.hidden)

    def setting(self, text: str) -> Setting:
        """Read ``NAME=STATE``."""
        return parse_setting(text, self.variables)

    def label(self, setting: Setting) -> str:
        """Write ``NAME=STATE``."""
        return self[setting.variable].variable.label(setting.value)

    def shape(self, name: str) -> Shape:
        """The number of states of each parent of a variable, then its own."""
        return (*[self.sizes[parent] for parent in self.parents[name]], self.sizes[name])

    def table(self, name: str) -> Floats:
        """P(variable | parents), with axes (worlds or 1, *parents, states)."""
        if name not in self._tables:
            mechanism, shape = self[name].mechanism, self.shape(name)
            if not isinstance(mechanism, Table) and math.prod(shape) * mechanism.worlds > MAX_TABLE:
                raise TooLarge(f"{name} has {len(shape) - 1} parents, too many for a table")
            self._tables[name] = mechanism.table(shape)
        return self._tables[name]

    def take(self, worlds: Selection) -> Network:
        """Some of the worlds."""
        if self.worlds == 1:
            return self
        nodes = (replace(n, mechanism=n.mechanism.take(worlds)) for n in self.nodes.values())
        return Network(nodes, check=False)

    def replace(self, *nodes: Node) -> Network:
        """A network with these nodes added, or put in place of those with the same names."""
        return Network((self.nodes | {node.name: node for node in nodes}).values(), check=False)

    @cached_property
    def edges(self) -> Bools:
        """The edges that have an effect, with axes (worlds or 1, parent, child)."""
        position = {name: index for index, name in enumerate(self.nodes)}
        edges = np.zeros((self.worlds, len(position), len(position)), dtype=bool)
        for name, node in self.nodes.items():
            above = [position[parent] for parent in node.parents]
            edges[:, above, position[name]] = node.mechanism.influence(self.shape(name))
        return edges

    @cached_property
    def narrowed(self) -> Network:
        """The same distribution, with each wide noisy-OR or gate as a chain of hidden nodes."""
        chains = [
            link
            for node in self.nodes.values()
            if len(node.parents) > _WIDE and isinstance(node.mechanism, Fold)
            for link in _chain(node, node.mechanism, self.shape(node.name))
        ]
        return self.replace(*chains) if chains else self

    def _check(self, nodes: list[Node]) -> None:
        if not nodes:
            raise InputError("a network needs at least one variable")
        if len(nodes) > MAX_VARIABLES:
            raise TooLarge(f"{len(nodes):,} variables; the limit is {MAX_VARIABLES:,}")
        check_distinct("variable", [node.name for node in nodes])
        for node in nodes:
            with at(f"variable {node.name}"):
                self._check_node(node)
        self.order  # noqa: B018 - raises on a cycle

    def _check_node(self, node: Node) -> None:
        if len(node.states) > MAX_STATES:
            raise TooLarge(f"{len(node.states):,} states; the limit is {MAX_STATES}")
        if not node.states:
            raise InputError("it has no states, and a Network holds only discrete variables")
        check_distinct("state", node.states)
        check_distinct("parent", node.parents)
        for parent in node.parents:
            if parent not in self.nodes:
                raise unknown("parent", parent, self.nodes)
        node.mechanism.check(self.shape(node.name))
        if node.mechanism.worlds not in (1, self.worlds):
            raise InputError(f"it has {node.mechanism.worlds} worlds; others have {self.worlds}")


def auxiliary(name: str, role: object) -> str:
    """A name for an extra hidden node of the variable ``name``, which no user's name can equal."""
    return f"{name}\0{role}"


def _chain(node: Node, mechanism: Fold, shape: Shape) -> list[Node]:
    chain = [Node(auxiliary(node.name, "start"), Table(mechanism.start()), (), node.states, True)]
    for parent, link in mechanism.links(shape):
        parents = (chain[-1].name, node.parents[parent])
        chain.append(Node(auxiliary(node.name, parent), Table(link), parents, node.states, True))
    return [*chain[:-1], replace(chain[-1], name=node.name, hidden=node.hidden)]


def check_distinct(kind: str, names: list[str] | tuple[str, ...]) -> None:
    """Refuse a name that is listed twice."""
    if len(set(names)) < len(names):
        raise InputError(f"{kind} {Counter(names).most_common(1)[0][0]!r} is listed twice")
