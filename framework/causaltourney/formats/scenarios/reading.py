"""From a file's text to a ``Scenario``."""

import hashlib
import inspect
import keyword
import re
from pathlib import Path, PureWindowsPath

import numpy as np

from causaltourney.contracts.parameters import Parameter, Value, parse_all
from causaltourney.contracts.scenario import COMMON, RESERVED, Draw, Scenario
from causaltourney.errors import InputError, TooLarge, at
from causaltourney.formats.networks import read_network
from causaltourney.formats.scenarios.document import Document, ParameterEntry, below
from causaltourney.formats.scenarios.drawing import FileFunction
from causaltourney.formats.scenarios.validation import parse_document
from causaltourney.model.network import Node

MAX_BYTES = 16 * 2**20
_CHECKED_WORLDS = 200


def scenario_from(text: str, path: str) -> Scenario:
    """The scenario that a file at ``path`` with this text describes."""
    with at(path):
        if len(text.encode()) > MAX_BYTES:
            raise TooLarge(f"a scenario file is limited to {MAX_BYTES // 2**20} MB")
        document = parse_document(text)
        if document.trials < 1:
            raise InputError("trials: must be 1 or more")
        parameters = _parameters(document)
        grid = _grid(document, COMMON | parameters)
        digest = hashlib.sha256(document.meaning().encode())
        base: dict[str, Node] = {}
        if document.network is not None:
            file = Path(path).parent / PureWindowsPath(document.network).as_posix()
            with at("network"):
                base = read_network(file).nodes
            digest.update(file.read_bytes())
    function = FileFunction(path, document, base)
    defaults = {name: parameter.default for name, parameter in parameters.items()}
    function(Draw(np.random.default_rng(0), _CHECKED_WORLDS), **defaults)
    return Scenario(
        document.name or Path(path).stem,
        function,
        inspect.cleandoc(document.story).strip(),
        document.citation,
        parameters,
        grid,
        document.trials,
        digest=digest.hexdigest(),
        tags=tuple(document.tags),
    )


def _parameters(document: Document) -> dict[str, Parameter]:
    parameters = {}
    for name, given in document.parameters.items():
        entry = given if isinstance(given, ParameterEntry) else ParameterEntry(given)
        with at(below("parameters", name)):
            _check_name(name)
            parameters[name] = Parameter(entry.doc, entry.low, entry.high, entry.default)
            parameters[name].parse("its default", entry.default)
    for section, names in (("draws", document.draws), ("properties", document.properties or {})):
        for name in names:
            with at(below(section, name)):
                _check_name(name)
                if name in parameters:
                    raise InputError("a parameter has that name too")
    return parameters


def _check_name(name: str) -> None:
    if name in RESERVED:
        raise InputError("every scenario has a parameter of that name; set it in [grid]")
    if keyword.iskeyword(name):
        raise InputError("that word is reserved; choose another name")
    if not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII):
        raise InputError("a name is a letter, then letters, digits and underscores")


def _grid(document: Document, parameters: dict[str, Parameter]) -> dict[str, tuple[Value, ...]]:
    grid = {}
    for name, given in document.grid.items():
        with at(below("grid", name)):
            values = given if isinstance(given, list) else [given]
            if not values:
                raise InputError("it needs at least one value")
            grid[name] = tuple(parse_all(parameters, {name: value})[name] for value in values)
    return grid
