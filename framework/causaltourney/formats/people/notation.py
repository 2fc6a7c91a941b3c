"""Graphs and questions as they are written in one cell: ``A>B B>C`` and ``B=1 C=0``."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from string import ascii_uppercase

import numpy as np

from causaltourney.arrays import Bools
from causaltourney.errors import InputError, TooLarge, unknown
from causaltourney.model.graphs import topological_order
from causaltourney.model.variables import Setting
from causaltourney.problems.hypotheses import MAX_VARIABLES
from causaltourney.problems.inquiries import Question

_ARROW = re.compile(r"\s*(?:-*>|→)\s*")
_ENTRY = re.compile(r"[^\s,;]+")
_NAME = re.compile(r"\w[\w.]*")


class Names:
    """Variables' names in any letter case. Unless they are given, the first spelling counts."""

    def __init__(self, known: Mapping[str, str] | None = None) -> None:
        self._closed = known is not None
        self._known = {text.casefold(): name for text, name in (known or {}).items()}

    def __getitem__(self, text: str) -> str:
        if self._closed and text.casefold() not in self._known:
            raise unknown("variable", text, dict.fromkeys(self._known.values()))
        if not _NAME.fullmatch(text):
            raise InputError(f"{text!r:.40} is no variable's name; write a graph as A>B B>C")
        return self._known.setdefault(text.casefold(), text)


@dataclass(frozen=True)
class CellGraph:
    """Some nodes, and (parent, child) pairs of them."""

    nodes: frozenset[str]
    links: frozenset[tuple[str, str]]

    def edges(self, names: Sequence[str]) -> Bools:
        """The graph with axes (parent, child)."""
        return np.array([[(parent, child) in self.links for child in names] for parent in names])


def read_graph(text: str, spellings: Names) -> CellGraph:
    """Chains such as ``A>B>C``, parted by spaces or commas; or ``none``."""
    entries = [] if text.casefold() == "none" else _ENTRY.findall(_ARROW.sub(">", text))
    chains = [[spellings[name] for name in entry.split(">")] for entry in entries]
    nodes = frozenset(name for chain in chains for name in chain)
    links = frozenset(pair for chain in chains for pair in pairwise(chain))
    _check_size(len(nodes))
    topological_order({node: [a for a, b in sorted(links) if b == node] for node in sorted(nodes)})
    return CellGraph(nodes, links)


def write_graph(edges: Bools, names: Sequence[str]) -> str:
    """The text that ``read_graph`` reads."""
    return " ".join(f"{names[a]}>{names[b]}" for a, b in np.argwhere(edges)) or "none"


def read_nodes(text: str, graphs: Sequence[CellGraph], spellings: Names) -> tuple[str, ...]:
    """The variables: as listed; or so many, from A on; or else the graphs' own, sorted."""
    used = sorted({node for graph in graphs for node in graph.nodes})
    if text.isdecimal():
        _check_size(size := int(text))
        names = used if len(used) == size else [spellings[name] for name in ascii_uppercase[:size]]
    else:
        names = list(dict.fromkeys(spellings[name] for name in _ENTRY.findall(text))) or used
    for name in sorted(set(used) - set(names)):
        raise InputError(
            f"{name} is in a graph, but not among the nodes ({text}); list their names"
        )
    if len(names) < 2:
        raise InputError("a stimulus needs at least two variables")
    _check_size(len(names))
    return tuple(names)


def read_question(query: str, given: str, spellings: Names) -> Question:
    """A variable, or a setting, and the settings that are seen. A bare name means ``NAME=1``."""
    asked, seen = (_settings(text, spellings) for text in (query, given))
    if len(asked) != 1:
        raise InputError(f"the query must be one variable, not {query!r:.40}")
    names = [setting.variable for setting in (*asked, *seen)]
    if len(set(names)) < len(names):
        raise InputError(f"{max(names, key=names.count)} is named twice in the query and the given")
    return Question(asked[0], tuple(seen))


def _settings(text: str, spellings: Names) -> list[Setting]:
    settings = []
    for entry in [] if text.casefold() == "none" else _ENTRY.findall(re.sub(r"\s*=\s*", "=", text)):
        name, sign, state = entry.partition("=")
        if sign and state not in ("0", "1"):
            raise InputError(f"a variable is 0 or 1, so {entry!r:.40} cannot be")
        settings.append(Setting(spellings[name], int(state or 1)))
    return settings


def _check_size(variables: int) -> None:
    if variables > MAX_VARIABLES:
        raise TooLarge(f"{variables:,} variables; a stimulus's graph is limited to {MAX_VARIABLES}")
