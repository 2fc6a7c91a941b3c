"""Which format a network file is in, by how its text begins."""

import re
from enum import Enum

from causaltourney.errors import InputError

COMMENTS = r"(?:\s++|(?://|%|#).*+|/\*[\s\S]*?\*/)*+"
"""Matches what may come before the first word of a network or a graph."""
# The rest of a block's first line, up to its brace. An edge list would have an arrow there.
_OPENING = rf'\b(?:"[^"\n]*+"|[^{{}};<>"←→↔\n])*+{COMMENTS}\{{'


class NetworkFormat(Enum):
    """Each value matches the start of a file, after any comments. The first match wins."""

    XML = r"<[?!A-Za-z]"
    BIF = rf"(?i:network|variable|probability){_OPENING}"
    JSON = r'\{\s*"(?:nodes|arcs|cpds)"\s*:'
    NETICA = r"bnet\s+\w+\s*\{"
    DSC = r"belief\s+network\s*[\"{]"
    DSL = r"net\s+\w+\s*\{"
    UAI = r"(?:BAYES|MARKOV)\s+\d+\s+\d"
    NET = rf"(?:net|class|node|discrete|continuous|decision|utility){_OPENING}"


_UNSUPPORTED = {
    NetworkFormat.NETICA: "Netica files",
    NetworkFormat.DSC: "DSC files",
    NetworkFormat.DSL: "GeNIe's old DSL files",
    NetworkFormat.UAI: "UAI files",
}


def recognise(text: str) -> NetworkFormat | None:
    """The format that a text is in, whether or not it is supported."""
    return next((one for one in NetworkFormat if re.match(COMMENTS + one.value, text)), None)


def check_supported(found: NetworkFormat | None) -> None:
    """Refuse a format that is recognised but not read."""
    if found in _UNSUPPORTED:
        raise InputError(
            f"{_UNSUPPORTED[found]} are not supported; save the network as BIF, NET or XDSL"
        )
