"""Names and sentences on several lines, which never break inside a token."""

import re
from collections.abc import Callable

_BREAK = re.compile(r"(?<= )(?! )|(?<=[^ ])(?=\[|\+[^\W\d])|(?<=,)(?![ \d])")


def tokens(text: str) -> list[str]:
    """The pieces between which a line may end: after spaces and commas, before ``[`` and ``+a``.

    So ``pc[alpha=0.05,most=1,000]`` has three, and a hyphen is no place to break.
    """
    return list(filter(None, _BREAK.split(text)))


def wrapped(text: str, room: float, width: Callable[[str], float] = len) -> list[str]:
    """Lines that fit the room, but for a token that is wider by itself."""
    lines = []
    for paragraph in text.split("\n"):
        lines.append("")
        for token in tokens(paragraph):
            if lines[-1] and width((lines[-1] + token).rstrip(" ")) > room:
                lines[-1] = lines[-1].rstrip(" ")
                lines.append("")
            lines[-1] += token
    return lines
