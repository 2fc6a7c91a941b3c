"""Which column each node of a graph stands for, and which nodes are misspelt."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from difflib import SequenceMatcher
from enum import IntEnum
from functools import lru_cache

from causaltourney.errors import InputError
from causaltourney.formats.graphs import Graph
from causaltourney.formats.tables.spelling import fold
from causaltourney.formats.tables.table import position


class Similarity(IntEnum):
    """How well a name could be a slip for another."""

    NONE = 0
    FAINT = 1
    CLOSE = 2


def columns_of(graph: Graph, names: Sequence[str]) -> dict[str, str]:
    """The column for each node that has one, by the node's name or else by its label."""
    found: dict[str, str] = {}
    taken: dict[str, str] = {}
    for node in graph.parents:
        texts = () if node in graph.latent else (node, graph.labels.get(node, node))
        columns = sorted({names[at] for text in texts if (at := position(text, names)) is not None})
        if len(columns) > 1:
            raise _refusal(graph, node, f"by name and label, {node} is {' and '.join(columns)}")
        for column in columns:
            found[node], other = column, taken.setdefault(column, node)
            if spelling(other) != spelling(node):
                raise _refusal(graph, node, f"{other} and {node} stand for the same column")
    hidden = {spelling(node): node for node in graph.latent}
    for node in found:
        if other_spelling := hidden.get(spelling(node)):
            raise _refusal(graph, node, f"{other_spelling} is latent but {node} is not; rename one")
    return found


def spelling(name: str) -> str:
    """What the spellings of one node share. X and x are two names, but Age and age are one."""
    return name if len(name) == 1 else fold(name)


def check_typos(graph: Graph, unmatched: Sequence[str], columns: Collection[str]) -> None:
    """Refuse a node that would be taken as hidden, but looks like a slip for another name.

    A hidden node is usually drawn as a common cause, so one of those needs a close similarity.
    """
    children = Counter(spelling(parent) for above in graph.parents.values() for parent in above)
    for node in unmatched:
        if node in graph.latent:
            continue
        common = children[spelling(node)] > 1
        texts = dict.fromkeys((node, graph.labels.get(node, node)))
        similarity = {name: max(_similarity(text, name) for text in texts) for name in columns}
        near = [name for name in columns if similarity[name] is Similarity.CLOSE]
        if not near and not common:
            near = [name for name in columns if similarity[name] is Similarity.FAINT]
        if not near and not common and not graph.declared:
            near = [other for other in unmatched if _splits(node, other)]
        if near:
            raise _refusal(
                graph,
                node,
                f"{node[:80]!r} is no column; did you mean {' or '.join(near[:3])}? "
                f"If it was not measured, {graph.how_to_hide.format(node[:80])}",
            )


def _similarity(node: str, name: str) -> Similarity:
    words, wanted = _words(node), _words(name)
    one, other = "".join(words), "".join(wanted)
    if not one or not other or one == f"u{other}":
        return Similarity.NONE
    if _undoubled(one) == _undoubled(other):
        return Similarity.CLOSE
    numbers = [re.findall(r"\d+", text) for text in (one, other)]
    if all(numbers) and numbers[0] != numbers[1]:
        return Similarity.NONE  # X3 goes on from X1 and X2.
    if other in one and re.search(rf"(?<!\w){re.escape(fold(name))}(?!\w)", fold(node)):
        return Similarity.FAINT
    if max(len(one), len(other)) < 3 or (len(words[0]) == 1 and words[1:] == wanted):
        return Similarity.NONE  # U1 is not X1, and e_age is the noise of age.
    matcher = SequenceMatcher(None, one, other)
    ratio = matcher.ratio() if matcher.real_quick_ratio() >= 0.6 else 0
    if one[0] == other[0] and (ratio >= 0.8 or sorted(one) == sorted(other)):
        return Similarity.CLOSE
    one_letter = len(one) == len(other) and sum(map(str.__ne__, one, other, strict=True)) == 1
    if one_letter or ratio >= (0.6 if one[:3] == other[:3] else 0.75):
        return Similarity.FAINT
    return Similarity.NONE


def _splits(node: str, other: str) -> bool:
    """Whether two hidden nodes look like one. Those of a series differ by a last letter or word."""
    one, two = "".join(_words(node)), "".join(_words(other))
    if min(len(one), len(two)) < 4 or one[0] != two[0] or spelling(node) == spelling(other):
        return False
    series = one[:-1] == two[:-1] or _words(node)[:-1] == _words(other)[:-1] != ()
    return one == two or (not series and _similarity(node, other) is Similarity.CLOSE)


@lru_cache(maxsize=2**14)
def _words(name: str) -> tuple[str, ...]:
    """The runs of letters and digits, without case or accents."""
    parts = unicodedata.normalize("NFKD", fold(name[:200]))
    return tuple(re.findall(r"[^\W_]+", "".join(c for c in parts if not unicodedata.combining(c))))


@lru_cache(maxsize=2**14)
def _undoubled(text: str) -> str:
    return re.sub(r"(\D)\1+", r"\1", text)


def _refusal(graph: Graph, node: str, cause: str) -> InputError:
    return InputError(f"line {graph.lines[node]}: {cause}" if node in graph.lines else cause)
