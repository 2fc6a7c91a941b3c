"""Turning a user's file into text."""

import gzip
import os
import zlib
from collections.abc import Sequence

from causaltourney.errors import InputError, TooLarge, at

MAX_BYTES = 64 * 2**20
_BLOCK = 2**16
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
WESTERN = (*_UNICODE, "cp1252")
"""The encodings to choose from where the user cannot correct a guess."""
WORLDWIDE = (
    *_UNICODE,
    *(f"cp{page}" for page in range(1250, 1257)),
    *("koi8-r", "cp932", "gb18030", "euc-kr"),
)


def read_bytes(path: str | os.PathLike[str], limit: int = MAX_BYTES) -> bytes:
    """The content of a file or pipe, unpacked if it is gzip. More than ``limit`` is refused."""
    try:
        with open(path, "rb") as file:
            size = os.fstat(file.fileno()).st_size
            stream = gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file
            blocks, total = [], 0
            while max(size, total) <= limit and (block := stream.read(max(size, 2**22))):
                blocks.append(block)
                total += len(block)
    except (OSError, EOFError, ValueError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{path}: cannot be read: {cause}") from None
    if max(size, total) > limit:
        raise TooLarge(f"{path}: the file is larger than the limit of {limit / 2**20:g} MB")
    return b"".join(blocks)


def as_utf8(
    content: bytes, encoding: str | None = None, among: Sequence[str] = WESTERN
) -> tuple[bytes, str | None]:
    """The same text in UTF-8 without a byte-order mark, and its encoding if that is a guess.

    Without an ``encoding``, one is chosen from ``among``. Unicode shows itself, and is no guess.
    """
    import chardet

    chosen = encoding or chardet.detect(
        _evidence(content), max_bytes=3 * _BLOCK, include_encodings=among, compat_names=False
    ).get("encoding")
    name = chosen or "utf-8"  # No encoding is named for ASCII with control characters.
    try:
        if encoding or chosen not in ("ascii", "utf-8"):
            content = content.decode(name).removeprefix("\ufeff").encode()
    except UnicodeError:
        raise InputError(f"not a text file in the encoding {name}; save it as UTF-8") from None
    except LookupError, ValueError:
        raise InputError(f"unknown encoding {name!r}; use a name such as cp1250") from None
    return content, None if encoding or name in _UNICODE or content.isascii() else name


def _evidence(content: bytes) -> bytes:
    """What can show an encoding: the bytes from the first block that is not plain ASCII."""
    for start in range(0, len(content), _BLOCK):
        block = content[start : start + _BLOCK]
        if not block.isascii() or b"\0" in block:
            return content[start : start + 4 * _BLOCK]
    return b""


def read_text(
    path: str | os.PathLike[str], limit: int = MAX_BYTES, encoding: str | None = None
) -> str:
    """The text of a file in ``encoding``, else Unicode or Windows-1252; lines end in ``\\n``."""
    content = read_bytes(path, limit)
    with at(path):
        content = as_utf8(content, encoding)[0]
        try:
            text = content.decode()
        except UnicodeError as error:
            raise InputError(str(error)) from None
        if "\0" in text:
            raise InputError("not a text file; save it as UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n")
