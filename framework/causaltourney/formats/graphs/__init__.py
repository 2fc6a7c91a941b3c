"""Causal graphs as text: dagitty, DOT, Tetrad's, and plain lists of edges."""

import re

from causaltourney.errors import TooLarge, at
from causaltourney.formats.graphs.builder import ARROW, Graph
from causaltourney.formats.networks.recognition import COMMENTS

__all__ = ["ARROW", "MAX_BYTES", "Graph", "parse_graph"]

MAX_BYTES = 2**18
_FENCE = re.compile(r"^```.*", re.MULTILINE)
_TETRAD = re.compile(r"^[ \t]*+Graph Nodes:", re.IGNORECASE | re.MULTILINE)
_DOT = re.compile(
    rf"{COMMENTS}(?:strict\s+)?(?:(?:di)?graph|p?dag|mag|pag)\b"
    rf'{COMMENTS}(?:"[^"]*+"|[^{{}};,<>"←→↔\n])*+{COMMENTS}\{{',
    re.IGNORECASE,
)


def parse_graph(text: str, source: str = "the graph") -> Graph:
    """The graph in a text, whose content decides the format."""
    from causaltourney.formats.graphs.dot import read_dot
    from causaltourney.formats.graphs.edge_lists import read_edge_list
    from causaltourney.formats.graphs.tetrad import read_tetrad

    if len(text) > MAX_BYTES:
        raise TooLarge(f"{source}: the text is longer than the limit of {MAX_BYTES // 1024} KB")
    text = _FENCE.sub("", text) + "\n"
    read = read_tetrad if _TETRAD.search(text) else read_dot if _DOT.match(text) else read_edge_list
    with at(source):
        return read(text)
