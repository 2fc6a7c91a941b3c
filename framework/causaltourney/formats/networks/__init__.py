"""Network files: BIF, XMLBIF, Hugin NET, GeNIe XDSL and Gaussian JSON in, and BIF out."""

import gzip
import os
import re
from contextlib import suppress
from pathlib import Path

from causaltourney.errors import InputError, at
from causaltourney.formats.networks.recognition import NetworkFormat, check_supported, recognise
from causaltourney.formats.text import MAX_BYTES, read_bytes, read_text
from causaltourney.formats.writing import write_new
from causaltourney.model.network import Network
from causaltourney.worlds.linear import LinearWorld

SUFFIXES = (".bif", ".bifxml", ".xmlbif", ".xml", ".net", ".xdsl", ".neta", ".json", ".gz")
"""The endings that mark a name as a network file's, whatever the file holds."""
_FALLBACKS = {
    ".bif": NetworkFormat.BIF,
    ".net": NetworkFormat.NET,
    ".json": NetworkFormat.JSON,
    ".neta": NetworkFormat.NETICA,
}
"""The format of a file whose start tells none. Netica's own files are binary."""
_DECLARED_ENCODING = re.compile(
    rb"""\s*<\?xml\s[^>]*?\bencoding\s*=\s*["'](?!utf|(?:us-)?ascii)([\w.-]{1,40})""", re.I
)


def is_network_file(path: str | os.PathLike[str]) -> bool:
    """Whether a name has a network's ending, or is that of a file that begins as a network does."""
    if Path(path).suffix.lower() in SUFFIXES:
        return True
    try:
        return os.path.isfile(path) and recognise(_read_text(path)) is not None
    except InputError:
        return False


def read_network(path: str | os.PathLike[str]) -> Network:
    """The discrete network in a file, as a batch of one world. The content decides the format."""
    if not isinstance(model := read_model(path), Network):
        raise InputError(f"{path}: this needs a discrete network, and that one is Gaussian")
    return model


def read_model(path: str | os.PathLike[str]) -> Network | LinearWorld:
    """The discrete or Gaussian network in a file, as a batch of one world."""
    suffix = Path(path).suffix.lower()
    text = "" if suffix == ".neta" else _read_text(path)
    with at(path):
        return _parse(text, recognise(text) or _FALLBACKS.get(suffix))


def write_bif(network: Network, path: str | os.PathLike[str]) -> None:
    """Save one world as a new BIF file, which ``read_network`` reads back exactly."""
    from causaltourney.formats.networks.bif_export import bif_text

    content = bif_text(network).encode()
    write_new(path, gzip.compress(content) if Path(path).suffix.lower() == ".gz" else content)


def _read_text(path: str | os.PathLike[str]) -> str:
    """The text, in the encoding that it declares unless an editor has since made it UTF-8."""
    # A pipe can be read only once.
    declared = os.path.isfile(path) and _DECLARED_ENCODING.match(read_bytes(path, MAX_BYTES))
    if not declared:
        return read_text(path)
    encoding = declared[1].decode().lower()
    # As on the web, what calls itself Latin-1 may use the further signs of Windows-1252.
    for likelier in ("utf-8", "cp1252") if encoding == "iso-8859-1" else ("utf-8",):
        with suppress(InputError):
            return read_text(path, encoding=likelier)
    return read_text(path, encoding=encoding)


def _parse(text: str, found: NetworkFormat | None) -> Network | LinearWorld:
    check_supported(found)
    if found is NetworkFormat.JSON:
        from causaltourney.formats.networks.gaussian import read_gaussian

        return read_gaussian(text)
    if found is NetworkFormat.XML:
        from causaltourney.formats.networks import markup, xdsl, xmlbif

        xmlbif.check_not_old(text)
        root = markup.parse_xml(text)
        readers = {"BIF": xmlbif.read_xmlbif, "smile": xdsl.read_xdsl}
        if root.tag not in readers:
            raise InputError(f"XML that starts with <{root.tag}> is neither XMLBIF nor XDSL")
        return readers[root.tag](root)
    if found is NetworkFormat.NET:
        from causaltourney.formats.networks.hugin import read_hugin

        return read_hugin(text)
    if found is NetworkFormat.BIF:
        from causaltourney.formats.networks.bif import read_bif

        return read_bif(text)
    raise InputError("it does not begin as a network in BIF, XMLBIF, NET or XDSL does")
