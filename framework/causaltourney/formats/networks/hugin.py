"""Reading Hugin's NET language, as Hugin, SamIam, bnlearn and aGrUM write it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import Any

from causaltourney.errors import InputError
from causaltourney.formats.networks.builder import (
    Family,
    NetworkBuilder,
    at_variable,
    interval_names,
    numbers,
    unsupported,
)
from causaltourney.formats.networks.syntax import parse, spaced, without_comments, words
from causaltourney.model.mechanisms import Table
from causaltourney.model.network import Network

_GRAMMAR = r"""
start: _block* foreign? | _class+
_class: title "{" (_block | setting)* ("}" | foreign)
title: "class" TITLE
_block: net | node | potential
setting: ATTRIBUTE
net: "net" "{" ATTRIBUTE* "}"
node: KIND NAME "{" ATTRIBUTE* "}"
foreign: FOREIGN NAME _REST
potential: "potential" FAMILY "{" ATTRIBUTE* "}"

KIND.2: /(?:discrete\s+)?node(?=\s+[^\s=])/
FOREIGN.2: /(?:discrete\s+)?/ OTHER /\b(?!\s*=)(?:\s+node\b)?/
OTHER: "continuous" | "decision" | "utility" | "function" | "instance" | "temporal"
NAME: /{QUOTED}|[^\s"{}():;]++(?:[ \t]++[^\s"{}():;]++)*+/
TITLE: /[^{}]+/
_REST: /[\s\S]+/
FAMILY: /\([^(){}]*\)/
ATTRIBUTE: /[^\s=;"{}()]++\s*=(?:{QUOTED}|[^;"{}]++)*+;/
%ignore /\s+/
"""
_KEYS = ("states", "state_values", "subtype", "data", "model_data")


def read_hugin(text: str) -> Network:
    """The network in the text of a NET file."""
    blocks: dict[str, list[list[Any]]] = defaultdict(list)
    for block in parse(_GRAMMAR, without_comments(text, "%.*"), "NET"):
        blocks[block.data].append(block.children)
    for kind, name in blocks["foreign"]:
        with at_variable(spaced(name), kind.line):
            raise unsupported(kind.removeprefix("discrete").split()[0])
    for (title,) in blocks["title"][1:]:
        raise InputError(f"line {title.line}: a second class; only one network in a file is read")
    builder = NetworkBuilder()
    for kind, name, *attributes in blocks["node"]:
        with at_variable(spaced(name), kind.line):
            states = _states(_attributes(attributes))
        builder.declare(spaced(name), states, kind.line)
    for head, *attributes in blocks["potential"]:
        before, _, after = head[1:-1].partition("|")
        child = " ".join(words(before))
        if len(words(before)) != 1 and not builder.declares(child):
            raise InputError(f"line {head.line}: a potential needs exactly one child")
        with at_variable(child, head.line):
            parents = builder.names(words(after))
        builder.define(child, parents, partial(_table, attributes), head.line)
    return builder.build()


def _attributes(statements: Sequence[str]) -> dict[str, str]:
    """The values of the attributes that bear on the distribution."""
    found = {}
    for statement in statements:
        key, _, value = (part.strip() for part in statement[:-1].partition("="))
        if key in found:
            raise InputError(f"its {key} is given twice")
        if key in _KEYS:
            found[key] = value
    return found


def _states(attributes: dict[str, str]) -> list[str]:
    """The states' labels. Hugin leaves them empty for Boolean, numbered and interval nodes."""
    labels, values = (_list(attributes, key) for key in ("states", "state_values"))
    if any(labels):
        return labels
    named = {
        "boolean": ["false", "true"],
        "number": values,
        "interval": interval_names(values),
    }
    return named.get(attributes.get("subtype", ""), labels)


def _list(attributes: dict[str, str], key: str) -> list[str]:
    value = attributes.get(key, "()")
    if not (value.startswith("(") and value.endswith(")")):
        raise InputError(f"its {key} must be a list in parentheses, followed by a semicolon")
    return words(value[1:-1])


def _table(statements: Sequence[str], family: Family) -> Table:
    attributes = _attributes(statements)
    if "data" not in attributes:
        if "model_data" in attributes:
            raise InputError("it has an expression but no table; generate the table in Hugin")
        raise InputError("it has no probabilities")
    return family.table(numbers(re.sub("[()]", " ", attributes["data"])))
