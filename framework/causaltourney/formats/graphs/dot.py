"""Reading Graphviz's DOT, and dagitty's language, which adds edges and flags to it."""

from collections import ChainMap
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from lark import Tree

from causaltourney.errors import InputError, TooLarge
from causaltourney.formats.graphs import attributes
from causaltourney.formats.graphs.attributes import (
    describe_node,
    edge_marks,
    read_attributes,
    text_of,
)
from causaltourney.formats.graphs.builder import ARROW, Graph, GraphBuilder
from causaltourney.formats.networks.syntax import parse

MAX_DEPTH = 50

_GRAMMAR = rf"""
start: graph ";"*
graph: [STRICT] KIND _id? body
body: "{{" (setting | chain | ";")* "}}"
setting: _id "=" (VALUE | STRING | HTML)
chain: _side (OPERATOR _side)* attributes?
_side: nodes | subgraph
nodes: node ("," node)*
node: _id (":" _id (":" _id)?)?
subgraph: (_SUBGRAPH _id?)? body
_id: WORD | STRING

STRICT: "strict"i
KIND: /(?:(?:di)?graph|p?dag|mag|pag)\b/i
_SUBGRAPH.2: /subgraph(?![\w.])/i
WORD: /(?:(?<![\w."])-(?=\.?\d))?(?:[\w.]|[\u0300-\u036f])+/
OPERATOR.2: /@-[>@-]|[<-]-@|{ARROW}|--+/
%ignore /\s+|\/\/.*|#.*|\/\*[\s\S]*?\*\//
{attributes.GRAMMAR}
"""
_HINT = "look for a missing quote or bracket, and put names with signs in double quotes"
_DEFAULTS = ("graph", "node", "edge")


@dataclass
class _Subgraph:
    """A graph or subgraph: the defaults in force in it, its nodes, and its named subgraphs."""

    defaults: dict[str, ChainMap[str, str | None]]
    depth: int = 0
    nodes: dict[str, None] = field(default_factory=dict)
    named: dict[str, _Subgraph] = field(default_factory=dict)

    def inner(self, name: str | None) -> _Subgraph:
        """A new subgraph, or the one that already has that name."""
        if self.depth == MAX_DEPTH:
            raise TooLarge(f"braces are nested deeper than the limit of {MAX_DEPTH}")
        defaults = {kind: outer.new_child() for kind, outer in self.defaults.items()}
        scope = _Subgraph(defaults, self.depth + 1)
        return scope if name is None else self.named.setdefault(name, scope)


def read_dot(text: str) -> Graph:
    """The graph in a text such as ``digraph { A -> B }`` or ``dag { A -> B }``."""
    parts: list[Any] = parse(_GRAMMAR, text, "DOT or dagitty", _HINT)[0].children
    strict, kind, *_, body = parts
    if kind.lower() in ("mag", "pag"):
        raise InputError(
            f"line {kind.line}: an arrow in a {kind} may hide a common cause; give a dag instead"
        )
    reader = _DotReader(dagitty="graph" not in kind.lower(), strict=strict is not None)
    reader.read(body, _Subgraph({kind: ChainMap() for kind in _DEFAULTS}))
    flag = "latent" if reader.dagitty else "latent=true"
    return reader.builder.build(f'add "{{}}" [{flag}]')


class _DotReader:
    """Walks the statements in order, as defaults hold only for what follows them."""

    def __init__(self, dagitty: bool, strict: bool) -> None:
        self.builder, self.dagitty = GraphBuilder(), dagitty
        self._strict = strict
        self._earlier: dict[tuple[str, str], attributes.Attributes] = {}

    def read(self, body: Tree[Any], scope: _Subgraph) -> None:
        """Add the nodes and edges between two braces."""
        for statement in body.children:
            if statement.data == "chain":
                self._chain(statement.children, scope)

    def _chain(self, children: Sequence[Any], scope: _Subgraph) -> None:
        own = read_attributes(children)
        described = children[-1].data == "attributes"
        parts = children[:-1] if described else children
        if len(parts) == 1 and parts[0].data == "nodes" and described:
            word = parts[0].children[0].children[0].lower()
            if word in _DEFAULTS:
                scope.defaults[word].update(own)
                return
        sides = [self._side(side, scope) for side in parts[::2]]
        if len(parts) == 1 and own:
            line = children[-1].children[0].children[0].line
            if parts[0].data == "subgraph":
                raise InputError(f"line {line}: attributes belong on each node, not on a group")
            for name in sides[0]:
                describe_node(self.builder, name, own, line)
        for lefts, operator, rights in zip(sides, parts[1::2], sides[1:], strict=False):
            for pair in product(lefts, rights):
                settings = {**self._earlier.get(pair, scope.defaults["edge"]), **own}
                # In a strict graph, an edge that is named again is the same edge.
                again = self._strict and not self.dagitty and operator == "->"
                if again:
                    self._earlier[pair] = settings
                marks = edge_marks(operator, settings, operator.line)
                self.builder.edge(pair[0], marks, pair[1], operator.line, replace=again)

    def _side(self, side: Tree[Any], scope: _Subgraph) -> dict[str, None]:
        """The nodes on one side of an edge. A subgraph may gain more before the statement ends."""
        if side.data == "nodes":
            names = dict.fromkeys(self._node(node.children, scope) for node in side.children)
        else:
            *title, body = side.children
            inner = scope.inner(text_of(str(title[0])) if title else None)
            self.read(body, inner)
            names = inner.nodes
        scope.nodes |= names
        return names

    def _node(self, tokens: Sequence[Any], scope: _Subgraph) -> str:
        word, *port = tokens
        if port and self.dagitty:
            raise InputError(f"line {word.line}: put a name with a colon in double quotes")
        if word.lower() in _DEFAULTS and not self.dagitty:
            raise InputError(f"line {word.line}: {word} is a keyword; as a name, it needs quotes")
        known = len(self.builder.lines)
        name = self.builder.node(text_of(word), word.line)
        if len(self.builder.lines) > known:
            describe_node(self.builder, name, scope.defaults["node"], word.line)
        return name
