"""Reading GeNIe's XDSL: table, deterministic and noisy-MAX nodes."""

import math
import re
from functools import partial
from xml.etree.ElementTree import Element

import numpy as np

from causaltourney.errors import InputError
from causaltourney.formats.networks.builder import (
    Family,
    NetworkBuilder,
    at_variable,
    check_count,
    interval_names,
    numbers,
    state_indices,
    unsupported,
)
from causaltourney.formats.networks.markup import content, only
from causaltourney.model.mechanisms import Table
from causaltourney.model.network import Network
from causaltourney.model.noisy_max import NoisyMax

_KINDS = {"equation": "continuous", "mau": "utility", "noisyadder": "noisy-adder"}
_LAST_KNOWN_AGRUM = (3, 3, 1)


def read_xdsl(root: Element) -> Network:
    """The network under a ``<smile>`` element."""
    recipes = {"cpt": _table, "deterministic": _deterministic, "noisymax": _noisy_max}
    builder, writer = NetworkBuilder(), root.find("extensions/genie[@app]")
    app = "" if writer is None else writer.attrib["app"]
    nodes = only(root, "nodes")
    for node in nodes:
        name = node.get("id", "")
        with at_variable(name):
            if node.tag not in recipes:
                raise unsupported(_KINDS.get(node.tag, node.tag))
            if "dynamic" in node.attrib:
                raise InputError("temporal nodes are not supported; unroll the network in GeNIe")
            states = _states(node)
        builder.declare(name, states)
    for node in nodes:
        name = node.attrib["id"]
        with at_variable(name):
            listed = [word for at in node.findall("parents") for word in content(at).split()]
            parents = _slowest_first(builder.names(listed), app)
        recipe = partial(recipes[node.tag], node)
        builder.define(name, parents, recipe, tabular=node.tag != "noisymax")
    return builder.build()


def _states(node: Element) -> list[str]:
    """The states' ids. From GeNIe 4 on, a state that stands for an interval needs none."""
    ids = [state.get("id", "") for state in node.findall("state")]
    if (ids and all(ids)) or node.find("intervals") is None:
        return ids
    edges = content(only(node, "intervals")).split()
    if not ids:
        return interval_names(edges)
    check_count("edges of its intervals", len(edges), len(ids) + 1)
    return [own or interval for own, interval in zip(ids, interval_names(edges), strict=True)]


def _slowest_first(parents: list[str], app: str) -> list[str]:
    """The parents in GeNIe's order. aGrUM lists them the other way round, and signs its files."""
    if len(parents) < 2 or not app.startswith("aGrUM"):
        return parents
    if tuple(map(int, re.findall(r"\d{1,9}", app)[:3])) > _LAST_KNOWN_AGRUM:
        raise InputError(f"the order of the rows that {app} writes is unknown; save as BIF instead")
    return parents[::-1]


def _table(node: Element, family: Family) -> Table:
    return family.table(numbers(content(only(node, "probabilities"))))


def _deterministic(node: Element, family: Family) -> Table:
    results = content(only(node, "resultingstates")).split()
    check_count("resulting states", len(results), math.prod(family.shape[:-1]))
    return family.table(np.eye(family.child.size)[state_indices(family.child, results)].ravel())


def _noisy_max(node: Element, family: Family) -> NoisyMax:
    """For each state of each parent, ``strengths`` gives its row among that parent's rows."""
    *above, size = family.shape
    values = numbers(content(only(node, "parameters")))
    check_count("parameters", len(values), (sum(above) + 1) * size)
    rows = Table.of(values.reshape(-1, size)).probabilities
    strengths = numbers(content(only(node, "strengths"))) if above else np.empty(0)
    check_count("strengths", len(strengths), sum(above))
    order: list[int] = []
    for parent in family.parents:
        own = strengths[len(order) : len(order) + parent.size]
        if sorted(own) != list(range(parent.size)):
            raise InputError(f"its strengths must list each state of {parent.name} once")
        order += [len(order) + int(row) for row in own]
    return NoisyMax(rows[:, [*order, -1]])
