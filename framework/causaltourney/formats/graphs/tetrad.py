"""Reading the text that Tetrad and causal-learn write for a graph."""

from typing import Any

from causaltourney.errors import InputError, unknown
from causaltourney.formats.graphs.builder import Graph, GraphBuilder
from causaltourney.formats.networks.syntax import parse
from causaltourney.formats.tables.spelling import tidy

_GRAMMAR = r"""
start: nodes edge* _REST?
nodes: _NODES NODE (_SEPARATOR NODE?)* _EDGES
edge: _NUMBER? NAME MARKS NAME PROPERTY* _FREQUENCIES?

_NODES: /(?:.*\n)*?[ \t]*+Graph Nodes:/i
NODE: /[^\s;,][^\n;,]*/
_SEPARATOR: /[;,]/
_EDGES.2: /Graph Edges:/i
_NUMBER.2: /\d+\.(?=\s)/
NAME: /\S+(?:[ \t]+(?![<o-]-[>o-]\s|(?:dd|pd|nl|pl)\b|\[)\S+)*/
MARKS: /[<o-]-[>o-](?=\s)/
PROPERTY.2: /(?<=[ \t])(?:dd|pd|nl|pl)\b(?![ \t]+[<o-]-[>o-]\s)/
_FREQUENCIES.2: /\[.*/
_REST.3: /(?:Graph (?:Node )?Attributes:|(?:Ambiguous|(?:Dotted )?underline) triples)[\s\S]*/i
%ignore /\s+/
"""
_HINT = "expected Graph Nodes: and A;B, then Graph Edges: and lines such as 1. A --> B"


def read_tetrad(text: str) -> Graph:
    """The list of nodes has the latent ones in parentheses. A log may come before it."""
    builder = GraphBuilder()
    blocks: list[Any] = parse(_GRAMMAR, text, "Tetrad", _HINT)
    for token in blocks[0].children:
        word = token.strip()
        if word.startswith("(") and word.endswith(")"):
            builder.latent.add(builder.node(word[1:-1], token.line))
        else:
            builder.node(word, token.line)
    for edge in blocks[1:]:
        first, marks, second, *properties = edge.children
        left, right = (_listed(builder, tidy(word), marks.line) for word in (first, second))
        if "pl" in properties:
            raise InputError(
                f"line {marks.line}: {left} {marks} {right} is marked pl, so it may hide a "
                "common cause; drop the mark, and add a double arrow if there is one"
            )
        builder.edge(left, str(marks), right, marks.line)
    return builder.build("write it as ({}) under Graph Nodes", declared=True)


def _listed(builder: GraphBuilder, name: str, line: int) -> str:
    if name not in builder.lines:
        raise InputError(f"line {line}: {unknown('node', name[:80], builder.lines)}")
    return name
