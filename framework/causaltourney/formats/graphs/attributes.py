"""The attributes in square brackets, and what they say of a node or an edge."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from lark import Tree

from causaltourney.contracts.parameters import TRUTH
from causaltourney.errors import InputError, unknown
from causaltourney.formats.graphs.builder import GraphBuilder
from causaltourney.formats.networks.syntax import QUOTED, unquoted

Attributes = Mapping[str, str | None]
"""A flag, such as ``latent``, has no value."""

GRAMMAR = r"""
attributes: ("[" (attribute (";" | ",")?)* "]")+
attribute: (KEY | STRING) ("=" (VALUE | STRING | HTML))?
KEY: /\w[\w.-]*/
VALUE.2: /(?:(?!\/[\/*])[^\s"<>,;=\[\]{}])++/
STRING: /{QUOTED}(?:\s*\+\s*{QUOTED})*+/
HTML: /<(?:[^<>]++|<[^<>]*+>)*+>/
"""
_LATENT = ("latent", "unobserved", "l", "u")
_SELECTED = ("selected", "s")
_ROLES = ("exposure", "source", "e", "outcome", "target", "o", "adjusted", "a")
"""The roles that dagitty marks. The question and the graph settle them here."""
FLAGS = tuple(flag for flag in (*_LATENT, *_SELECTED, *_ROLES) if len(flag) > 1)
_MEANINGFUL = (*_LATENT, "observed", "selected", "label", "dir", "arrowhead", "arrowtail", "style")
_LONGEST_VALUE = 500
_DIRECTIONS = {"forward": "->", "back": "<-", "both": "<->", "none": "--"}
_POINTED = re.compile(r"(o?[lr]?(normal|vee))+|open|halfopen|empty")


def text_of(token: str) -> str:
    """A word, or a string without its quotes. A string may be continued by ``\\`` or ``+``."""
    if not token.startswith('"'):
        return str(token)
    return "".join(unquoted(part.replace("\\\n", "")) for part in re.findall(QUOTED, token))


def read_attributes(children: Iterable[Any]) -> dict[str, str | None]:
    """The attributes among the parts of a statement, less the settings that only affect looks."""
    found: dict[str, str | None] = {}
    for child in children:
        if isinstance(child, Tree) and child.data == "attributes":
            for attribute in child.children:
                key, *value = (text_of(str(token)) for token in attribute.children)
                if not value or key.lower() in _MEANINGFUL:
                    found[key.lower()] = value[0][:_LONGEST_VALUE] if value else None
    return found


def describe_node(builder: GraphBuilder, name: str, attributes: Attributes, line: int) -> None:
    """Note whether a node is latent, and its label."""
    for key, value in attributes.items():
        if key in (*_LATENT, "observed"):
            if _holds(key, value, line) != (key == "observed"):
                builder.latent.add(name)
            else:
                builder.latent.discard(name)
        elif key in _SELECTED:
            if _holds(key, value, line):
                raise InputError(f"line {line}: {name} is selected; selection is not supported")
        elif value is None and key not in _ROLES:
            raise InputError(f"line {line}: {unknown('attribute', key[:80], FLAGS)}")
        elif key == "label" and value:
            builder.labels[name] = re.sub(r"\\[nlr]", " ", value)


def edge_marks(operator: str, attributes: Attributes, line: int) -> str | None:
    """The edge that Graphviz would draw, such as ``<-`` or ``o->``, or None if it is invisible."""
    settings = {key: value.lower() for key, value in attributes.items() if value is not None}
    for key in attributes:
        if key not in settings or key == "latent":
            raise InputError(f"line {line}: [{key[:80]}] belongs on a node, not on an edge")
    if "invis" in settings.get("style", ""):
        return None
    marks = {"←": "<-", "→": "->", "↔": "<->"}.get(operator, operator)
    if direction := settings.get("dir"):
        if direction not in _DIRECTIONS:
            raise InputError(f"line {line}: {unknown('dir', direction[:80], _DIRECTIONS)}")
        if marks[0] != "-" and marks != _DIRECTIONS[direction]:
            raise InputError(f"line {line}: {operator} and dir={direction} disagree")
        marks = _DIRECTIONS[direction]
    if "arrowtail" not in settings and "arrowhead" not in settings:
        return marks
    tail = _mark(settings.get("arrowtail"), "<", line) if marks[0] == "<" else marks[0]
    head = _mark(settings.get("arrowhead"), ">", line) if marks[-1] == ">" else marks[-1]
    return f"{tail}-{head}"


def _mark(shape: str | None, arrow: str, line: int) -> str:
    if not shape or _POINTED.fullmatch(shape):
        return arrow
    if shape not in ("none", "odot"):
        raise InputError(f"line {line}: an edge that ends in {shape[:80]!r} is not understood")
    return "-" if shape == "none" else "o"


def _holds(key: str, value: str | None, line: int) -> bool:
    if value is not None and value.lower() not in TRUTH:
        raise InputError(f"line {line}: {key} must be true or false, not {value[:80]!r}")
    return value is None or TRUTH[value.lower()]
