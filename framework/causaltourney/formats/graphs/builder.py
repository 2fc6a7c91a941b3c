"""From the nodes and edges that a text declares to a checked graph."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from causaltourney.errors import InputError, TooLarge
from causaltourney.formats.tables.spelling import tidy
from causaltourney.model.graphs import Parents, topological_order

MAX_NODES = 1_000
MAX_EDGES = 10_000

ARROW = r"<-++>?|(?<!-)-++>|↔|←|→"
"""Matches the edges that are read, in every format."""


@dataclass(frozen=True)
class Graph:
    """Each node's parents. ``A <-> B`` is a ``latent`` parent of both, whose name is that text.

    ``labels`` are the texts that some nodes are drawn with, and ``lines`` says where each node is
    first named. ``how_to_hide`` tells the user how to make the node ``{}`` latent. If the nodes are
    ``declared``, a misspelling cannot have split one in two.
    """

    parents: Parents
    how_to_hide: str
    latent: frozenset[str] = frozenset()
    labels: Mapping[str, str] = field(default_factory=dict)
    lines: Mapping[str, int] = field(default_factory=dict)
    declared: bool = False


class GraphBuilder:
    """Collects nodes and edges, and refuses at once to go past a limit."""

    def __init__(self) -> None:
        self.latent: set[str] = set()
        self.labels: dict[str, str] = {}
        self.lines: dict[str, int] = {}
        self._edges: dict[object, tuple[str, str | None, str, int]] = {}
        self._drawn = 0

    def node(self, text: str, line: int) -> str:
        """Add a node, if it is new, and return its name."""
        name = tidy(text)
        if not name:
            raise InputError(f"line {line}: a node has no name")
        self.lines.setdefault(name, line)
        if len(self.lines) > MAX_NODES:
            raise TooLarge(f"line {line}: more nodes than the limit of {MAX_NODES:,}")
        return name

    def edge(
        self, left: str, marks: str | None, right: str, line: int, replace: bool = False
    ) -> None:
        """Add an edge such as ``->``, ``<->`` or ``o-o``, perhaps in place of an earlier one.

        One without ``marks`` is invisible, and only counts towards the limit.
        """
        self._drawn += 1
        if self._drawn > MAX_EDGES:
            raise TooLarge(f"line {line}: more edges than the limit of {MAX_EDGES:,}")
        self._edges[(left, right) if replace else self._drawn] = (left, marks, right, line)

    def build(self, how_to_hide: str, declared: bool = False) -> Graph:
        """The graph, with its nodes in the order in which they were named."""
        if not self._edges:
            raise InputError("found no edge; write one on each line, as A -> B or A <-> B")
        parents: dict[str, dict[str, None]] = {name: {} for name in self.lines}
        for left, marks, right, line in self._edges.values():
            if marks is None:
                continue
            back, forth = marks[0] in "<←↔", marks[-1] in ">→↔"
            if left == right:
                raise InputError(f"line {line}: {left} {marks:.9} {right} is a cycle")
            if not (back or forth) or not set(marks).isdisjoint("o@"):
                raise InputError(
                    f"line {line}: {left} {marks:.9} {right} leaves open what causes what; "
                    "make it an arrow, or a double arrow for a hidden common cause"
                )
            if back and forth:
                shared = self.node(" <-> ".join(sorted((left, right))), line)
                self.latent.add(shared)
                parents.setdefault(shared, {})
                parents[left][shared] = parents[right][shared] = None
            elif back:
                parents[left][right] = None
            else:
                parents[right][left] = None
        listed = {name: tuple(above) for name, above in parents.items()}
        topological_order(listed)
        return Graph(listed, how_to_hide, frozenset(self.latent), self.labels, self.lines, declared)
