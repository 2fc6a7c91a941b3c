"""Reading plain lists of edges, such as ``Age -> Smoking -> Survival`` and ``A <-> B``."""

import re
from itertools import product
from typing import Any

from causaltourney.errors import InputError
from causaltourney.formats.graphs import attributes
from causaltourney.formats.graphs.attributes import (
    FLAGS,
    describe_node,
    edge_marks,
    read_attributes,
    text_of,
)
from causaltourney.formats.graphs.builder import ARROW, Graph, GraphBuilder
from causaltourney.formats.networks.syntax import parse

# Edges without a direction are matched too, so that they are refused and never part of a name.
_OPERATOR = rf"(?<!\S)o-++[>o](?!\w)|<-++o(?=\s)|@-[>@-]|[<-]-@|{ARROW}|--++"
_COMMENT = r"(?<![^\s;])(?:#|\/\/).*|\/\*[\s\S]*?\*\/"
_SIGN = r'[^\s",;<>{}\[\]\u2190-\u21ff\u2794-\u27ff]'
_UNIT = rf"\[(?!\s*(?i:{'|'.join(FLAGS)})\b)[^\n\",;<>=\[\]]*+\]"
_WORD = rf"(?:(?!{_OPERATOR}|(?<![^\s;])(?:#|\/\/)|=>|\/\*){_SIGN}|{_UNIT})++"

_GRAMMAR = rf"""
start: (chain? _END)*
chain: side (OPERATOR side)*
side: node ("," node)*
node: (NAME | STRING) attributes?

NAME: /{_WORD}(?:[^\S\n]++{_WORD})*+/
OPERATOR.2: /{_OPERATOR}/
_END: /[;\n]/
%ignore /[^\S\n]+|{_COMMENT}/
{attributes.GRAMMAR}
"""
_HINT = "join names by ->, <- or <->, and put a name with other signs in double quotes"


def read_edge_list(text: str) -> Graph:
    """Statements are parted by line ends or semicolons, and names beside an arrow by commas."""
    builder = GraphBuilder()
    alone: list[Any] = []
    for chain in parse(_GRAMMAR, text, "in a list of edges", _HINT):
        parts: list[Any] = chain.children
        if len(parts) == 1:
            alone += [node.children[0] for node in parts[0].children if len(node.children) == 1]
        sides = [[_node(builder, node.children) for node in side.children] for side in parts[::2]]
        last = read_attributes(parts[-1].children[-1].children)
        settings = {key: value for key, value in last.items() if key not in FLAGS and value}
        for lefts, operator, rights in zip(sides, parts[1::2], sides[1:], strict=False):
            marks = edge_marks(operator, settings, operator.line)
            for left, right in product(lefts, rights):
                builder.edge(left, marks, right, operator.line)
    graph = builder.build('add the line "{}" [latent]')
    joined = {name for child, above in graph.parents.items() if above for name in (child, *above)}
    for word in alone:
        if word.type == "NAME" and word not in joined and not re.fullmatch(r"[\w.]+", word):
            raise InputError(
                f"line {word.line}: {word[:60]!r} has no arrow; start a comment with #, and "
                "put a node without edges in double quotes"
            )
    return graph


def _node(builder: GraphBuilder, parts: list[Any]) -> str:
    """A name here is a column's own, so a label can only be an edge's."""
    name = builder.node(text_of(parts[0]), parts[0].line)
    own = {key: value for key, value in read_attributes(parts).items() if key != "label"}
    describe_node(builder, name, own, parts[0].line)
    return name
