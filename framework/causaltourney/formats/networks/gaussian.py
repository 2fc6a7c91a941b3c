"""bnlearn's Gaussian networks, in the JSON that pgmpy ships."""

import json
import math
from collections import Counter
from typing import Any

import numpy as np

from causaltourney.errors import InputError, TooLarge, at, unknown
from causaltourney.model.graphs import topological_order
from causaltourney.worlds.linear import LinearWorld

MAX_NODES = 1_000
_INTERCEPT = "(Intercept)"
_KINDS: dict[type, str] = {dict: "an object", list: "a list"}


def read_gaussian(text: str) -> LinearWorld:
    """The network of a text with ``nodes``, ``arcs`` and ``cpds``."""
    content = _loaded(text)
    names, cpds = _names(content, "nodes"), _member(content, "cpds", dict)
    if not 0 < len(names) <= MAX_NODES:
        raise TooLarge(f"nodes: a Gaussian network has from 1 to {MAX_NODES:,}")
    axes = {name: axis for axis, name in enumerate(names)}
    for name in cpds:
        if name not in axes:
            raise InputError(f"cpds: {unknown('node', name, names)}")
    weights, parents = np.zeros((len(names), len(names))), {}
    intercepts, scales = np.zeros((2, len(names)))
    for name, child in axes.items():
        with at("cpds"):
            entry = _member(cpds, name, dict)
        with at(f"cpds: {name}"):
            parents[name] = _names(entry, "parents")
            for stranger in sorted(set(parents[name]) - axes.keys()):
                raise InputError(f"parents: {unknown('node', stranger, names)}")
            intercepts[child], *slopes = _coefficients(entry, parents[name])
            weights[[axes[parent] for parent in parents[name]], child] = slopes
            if (variance := _number(entry, "variance")) < 0:
                raise InputError(f"variance: must be 0 or more, not {variance:g}")
            scales[child] = math.sqrt(variance)
    _check_arcs(_member(content, "arcs", list), parents)
    order = np.array([[axes[name] for name in topological_order(parents)]])
    world = LinearWorld(names, weights, intercepts, scales, order=order)
    world.distribution  # noqa: B018  An overflow shows here, with the file's name.
    return world


def _loaded(text: str) -> dict[str, Any]:
    def once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        _check_distinct([key for key, _ in pairs])
        return dict(pairs)

    try:
        content = json.loads(text, object_pairs_hook=once_each, parse_int=float)
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno}: not valid JSON: {error.msg}") from None
    except RecursionError:
        raise TooLarge("its lists or objects are nested too deeply") from None
    if not isinstance(content, dict):
        raise InputError("expected a JSON object with nodes, arcs and cpds")
    return content


def _member(content: dict[str, Any], key: str, kind: type = object) -> Any:
    if key not in content:
        raise InputError(f"{key}: missing")
    if not isinstance(content[key], kind):
        raise InputError(f"{key}: expected {_KINDS[kind]}, not {json.dumps(content[key]):.40}")
    return content[key]


def _names(content: dict[str, Any], key: str) -> list[str]:
    names = _member(content, key, list)
    with at(key):
        for name in names:
            if not isinstance(name, str) or not name.strip() or not name.isprintable():
                raise InputError(f"expected a name, not {json.dumps(name):.40}")
        _check_distinct(names)
    return list(names)


def _check_distinct(names: list[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{name!r:.60} is given {count} times")


def _number(content: dict[str, Any], key: str) -> float:
    match _member(content, key):
        case [float() as number] | (float() as number) if math.isfinite(number):
            return number
    raise InputError(f"{key}: expected one finite number, not {json.dumps(content[key]):.40}")


def _coefficients(entry: dict[str, Any], parents: list[str]) -> list[float]:
    """The intercept, then each parent's weight."""
    given = _member(entry, "coefficients", dict)
    with at("coefficients"):
        for stranger in sorted(given.keys() - {_INTERCEPT, *parents}):
            raise unknown("parent", stranger, parents)
        return [_number(given, name) for name in (_INTERCEPT, *parents)]


def _check_arcs(arcs: list[Any], parents: dict[str, list[str]]) -> None:
    for arc in arcs:
        if not (isinstance(arc, list) and list(map(type, arc)) == [str, str]):
            raise InputError(f"arcs: expected a pair of names, not {json.dumps(arc):.40}")
    listed = set(map(tuple, arcs))
    implied = {(parent, child) for child, above in parents.items() for parent in above}
    for parent, child in sorted(listed ^ implied):
        has, lacks = ("arcs", "cpds") if (parent, child) in listed else ("cpds", "arcs")
        raise InputError(f"{has}: {parent} -> {child} is not in {lacks}")
