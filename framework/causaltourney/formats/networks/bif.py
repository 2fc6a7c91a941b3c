"""Reading BIF, as bnlearn, aGrUM, pgmpy and JavaBayes write it."""

import re
from collections import defaultdict
from functools import partial
from typing import Any

import numpy as np
from lark import Token, Tree

from causaltourney.errors import InputError
from causaltourney.formats.networks.builder import (
    Family,
    NetworkBuilder,
    at_variable,
    check_count,
    numbers,
    unsupported,
)
from causaltourney.formats.networks.syntax import QUOTED, parse, spaced, without_comments, words
from causaltourney.model.mechanisms import Table
from causaltourney.model.network import Network

_PROPERTY = rf'property(?=[\s";])(?:{QUOTED}|[^;"\n]++)*+'
# A property runs to its semicolon, or to the next property or the block's end if it lacks one. It
# may go on for more lines, but not into one that begins as a statement does.
_MORE = rf'\s++(?!(?:property|type|table|default)\b|\()(?:{QUOTED}|[^;"{{}}\n]++)++'
_ROW = rf'\((?:{QUOTED}|[^;"{{}}]++)*+;'
_COMMENT = r"//.*|/\*[\s\S]*?\*/"
_UNCLOSED_COMMENT = r"/\*[\s\S]*"

# A whole run of rows is one token: a token for each number would be ten times slower.
_GRAMMAR = rf"""
start: (network | variable | probability | ";")*
network: "network"i NAME* "{{" PROPERTY* "}}"
variable: "variable"i NAME "{{" (PROPERTY | DISCRETE | OTHER_TYPE)* "}}"
probability: "probability"i FAMILY "{{" (PROPERTY | TABLE | DEFAULT | ROWS)* "}}"

NAME: /{QUOTED}|[^\s"{{}};]++(?:[ \t]++[^\s"{{}};]++)*+/
DISCRETE.2: /type\s+discrete\s*\[\s*\d{{1,9}}\s*\]\s*\{{(?:{QUOTED}|[^"{{}}]++)*+\}}(?:\s*;)?/i
OTHER_TYPE: /type\s+(?!discrete)\w[^;]*;/i
FAMILY: /\((?:{QUOTED}|[^"{{}};]++)*+/
PROPERTY: /{_PROPERTY}(?:{_MORE})*+\s*+(?:;|(?=property\b|\}}))/i
TABLE: /table\b[^;{{}}]*;/i
DEFAULT: /default\b[^;{{}}]*;/i
ROWS: /(?:{_ROW}\s*)++/
%ignore /\s+/
"""


def read_bif(text: str) -> Network:
    """The network in the text of a BIF file."""
    if "//" in text or "/*" in text:
        text = without_comments(text, _COMMENT, rf"{QUOTED}|\b{_PROPERTY}|{_UNCLOSED_COMMENT}")
    builder, blocks = NetworkBuilder(), parse(_GRAMMAR, text, "BIF")
    for block in blocks:
        if block.data == "variable":
            _declare(builder, block)
    for block in blocks:
        if block.data == "probability":
            head = block.children[0]
            assert isinstance(head, Token)
            child, *parents = _members(builder, head)
            builder.define(child, parents, partial(_table, _statements(block)), head.line)
    return builder.build()


def _statements(block: Tree[Any]) -> dict[str, list[str]]:
    """The statements inside a block, by kind."""
    found = defaultdict(list)
    for token in block.children[1:]:
        assert isinstance(token, Token)
        found[token.type].append(token.value)
    return found


def _declare(builder: NetworkBuilder, block: Tree[Any]) -> None:
    head, statements = block.children[0], _statements(block)
    assert isinstance(head, Token)
    name = spaced(head)
    with at_variable(name, head.line):
        if statements["OTHER_TYPE"]:
            raise unsupported(re.findall(r"\w+", statements["OTHER_TYPE"][0])[1])
        check_count("type statements", len(statements["DISCRETE"]), 1)
        before, _, listed = statements["DISCRETE"][0].partition("{")
        size = int(before[before.index("[") + 1 : before.index("]")])
        states = _names(listed.rpartition("}")[0], size, "states")
    properties = [line.rstrip(";").split()[1:] for line in statements["PROPERTY"]]
    builder.declare(name, states, head.line, hidden=["hidden"] in properties)


def _members(builder: NetworkBuilder, head: Token) -> list[str]:
    """The child and the parents in ``( child | parents )``. JavaBayes leaves out the bar."""
    inside = re.fullmatch(rf'\(((?:{QUOTED}|[^"|]++)*+)(?:\|([\s\S]*))?', head.rstrip()[:-1])
    if inside and head.rstrip().endswith(")"):
        with at_variable(inside[1].strip(), head.line):
            first, parents = (_variables(builder, part or "") for part in inside.groups())
        if len(first) == 1 or (first and inside[2] is None):
            return first + parents
    raise InputError(f"line {head.line}: expected ( CHILD | PARENTS ), got {head.strip()[:60]!r}")


def _variables(builder: NetworkBuilder, text: str) -> list[str]:
    """The variables in a list. What stands between commas is one, if it is declared as one."""
    parts = [" ".join(part.split()) for part in text.split(",")]
    if '"' in text:
        return words(text)
    return parts if all(map(builder.declares, parts)) else builder.names(words(text))


def _names(text: str, count: int, what: str) -> list[str]:
    """Exactly ``count`` names. Between commas, a name may hold spaces without being quoted."""
    names = words(text)
    if len(names) > count and '"' not in text and text.count(",") == count - 1:
        return [" ".join(name.split()) for name in text.split(",")]
    if len(names) != count:
        check_count(f"{what} in ({text.strip()[:60]})", len(names), count)
    return names


def _table(statements: dict[str, list[str]], family: Family) -> Table:
    tables, defaults = (
        [numbers(text[len(kind) : -1]) for text in statements[kind]]
        for kind in ("TABLE", "DEFAULT")
    )
    rows = [row for run in statements["ROWS"] for row in re.findall(_ROW, run)]
    if len(tables) > 1 or len(defaults) > 1 or (tables and rows):
        raise InputError("its probabilities are given twice")
    if tables:
        return family.table(tables[0], child_slowest=True)
    if not rows and not defaults:
        raise InputError("it has no probabilities")
    labels, values = [], []
    for row in rows:
        label, _, listed = row[1:-1].rpartition(")")
        labels.append(_names(label, len(family.parents), "parents' states"))
        values.append(listed)
    # NaN marks the end of each row, which shows rows of the wrong length without splitting each.
    flat = numbers(" nan ".join([*values, ""]))
    size = family.child.size
    if len(flat) != len(rows) * (size + 1) or not np.isnan(flat[size :: size + 1]).all():
        for names, listed in zip(labels, values, strict=True):
            check_count(f"probabilities for ({', '.join(names)})", len(numbers(listed)), size)
    table = flat.reshape(-1, size + 1)[:, :size]
    return family.labelled(labels, table, defaults[0] if defaults else None)
