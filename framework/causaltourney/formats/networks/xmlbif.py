"""Reading XMLBIF 0.3, as Weka, aGrUM, pgmpy and JavaBayes write it."""

from functools import partial
from xml.etree.ElementTree import Element

from causaltourney.errors import InputError
from causaltourney.formats.networks.builder import (
    Family,
    NetworkBuilder,
    at_variable,
    numbers,
    unsupported,
)
from causaltourney.formats.networks.markup import content, only
from causaltourney.model.mechanisms import Table
from causaltourney.model.network import Network


def check_not_old(text: str) -> None:
    """Refuse the drafts before 0.3. They state no version, and are seldom well-formed XML."""
    if "<BIF>" in text and "<PROBABILITY>" in text and "<DEFINITION>" not in text:
        raise _unsupported_version("before version 0.3")


def read_xmlbif(root: Element) -> Network:
    """The network under a ``<BIF>`` element."""
    version = root.get("VERSION", "0.3").strip()
    if version != "0.3":
        raise _unsupported_version(version)
    builder, network = NetworkBuilder(), only(root, "NETWORK")
    for variable in network.findall("VARIABLE"):
        name, kind = content(only(variable, "NAME")), variable.get("TYPE", "nature").lower()
        with at_variable(name):
            if kind not in ("nature", "chance", "discrete"):
                raise unsupported(kind)
            states = [content(outcome) for outcome in variable.findall("OUTCOME")]
        builder.declare(name, states)
    for definition in network.findall("DEFINITION"):
        parents = [content(given) for given in definition.findall("GIVEN")]
        builder.define(content(only(definition, "FOR")), parents, partial(_table, definition))
    return builder.build()


def _unsupported_version(version: str) -> InputError:
    return InputError(f"XMLBIF {version} is not supported; save the network as XMLBIF 0.3")


def _table(definition: Element, family: Family) -> Table:
    return family.table(numbers(content(only(definition, "TABLE"))))
