"""From text to a ``Document``, or to one message that names the key at fault."""

import json
import re
import tomllib
from dataclasses import fields
from functools import cache, reduce
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from causaltourney.errors import InputError, TooLarge, unknown
from causaltourney.formats.scenarios import document
from causaltourney.formats.scenarios.document import FORMAT, Document, below

_LONG_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){100}""")
_ENTRIES = {
    "parameters": document.ParameterEntry,
    "variables": document.VariableEntry,
    "actions": document.ActionEntry,
    "knowledge": document.KnowledgeEntry,
    "recording": document.RecordingEntry,
    "change": document.ChangeEntry,
}
_EXPECTED = {
    "float_type": "a number",
    "int_type": "a whole number",
    "string_type": "text in quotes",
    "bool_type": "true or false",
    "list_type": "a list",
    "dict_type": "a table",
    "dataclass_type": "a table",
}
_UNKNOWN = "unexpected_keyword_argument"


def parse_document(text: str) -> Document:
    """Check the syntax, the version, the keys and the types of their values."""
    try:
        if _LONG_KEY.search(text):
            raise RecursionError
        content = tomllib.loads(text)
        # Strict validation builds dataclasses from JSON only.
        plain = json.dumps(content, default=str)
    except RecursionError:
        raise TooLarge("its keys or lists are nested too deeply") from None
    except ValueError as error:
        raise InputError(f"not valid TOML: {error}") from None
    if "format" not in content:
        raise InputError(f"format: missing; a scenario file starts with format = {FORMAT}")
    if isinstance(content["format"], int) and content["format"] != FORMAT:
        raise InputError(f"format: this release reads format {FORMAT}, not {content['format']}")
    try:
        return _adapter().validate_json(plain, strict=True)
    except ValidationError as error:
        raise _explained(error.errors(include_url=False, include_input=False), content) from None


@cache
def _adapter() -> TypeAdapter[Document]:
    return TypeAdapter(Document)


def _explained(errors: list[ErrorDetails], content: dict[str, Any]) -> InputError:
    """The deepest fault: of the forms that a value may take, that is the one that was meant."""
    if errors[0]["type"] == "json_invalid":
        return TooLarge("its keys or lists are nested too deeply")
    located = [(*_locate(error, content), error) for error in errors]
    path, value, error = max(located, key=lambda at: (at[2]["type"] == _UNKNOWN, len(at[0])))
    key = reduce(below, path, "")
    if error["type"] == _UNKNOWN:
        name = str(path[-1])
        section = "variables" if path[:2] == ["change", "before"] else str(path[0])
        known = [f.name for f in fields(_ENTRIES[section] if path[1:] else Document)]
        if name in {field.name for field in fields(Document)}:
            return InputError(f"{key}: {name} belongs above the first [heading] of the file")
        return InputError(f"{key}: {unknown('key', name, known)}")
    if error["type"] == "missing":
        return InputError(f"{key}: missing")
    wanted = dict.fromkeys(
        str(_EXPECTED.get(other["type"]) or other.get("ctx", {}).get("expected", other["msg"]))
        for place, _, other in located
        if place == path
    )
    found = json.dumps(value, default=str, ensure_ascii=False)
    return InputError(f"{key}: expected {' or '.join(wanted)}, not {found:.60}")


def _locate(error: ErrorDetails, content: Any) -> tuple[list[str | int], object]:
    """The keys that lead to a fault, without pydantic's names for union members, and its value."""
    path: list[str | int] = []
    missing = error["type"] == "missing"
    found = error["loc"][:-1] if missing else error["loc"]
    for part in found:
        if (isinstance(content, dict) and part in content) or (
            isinstance(content, list) and isinstance(part, int)
        ):
            path.append(part)
            content = content[part]  # type: ignore[index]
    return [*path, error["loc"][-1]] if missing else path, content
