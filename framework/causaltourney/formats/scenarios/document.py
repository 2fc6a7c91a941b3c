"""What a file of format 1 may contain. A field is a key; a released one never changes meaning."""

import json
import math
import re
from dataclasses import dataclass, field, fields
from typing import ClassVar, Literal

from causaltourney.contracts.parameters import Value
from causaltourney.model.shocks import Shock
from causaltourney.problems.knowledge import Level

FORMAT = 1

Number = float | str
"""A number, or a formula that gives one."""
Flag = bool | str
"""True or false, or a formula of parameters that is true unless it gives zero."""
Label = str | int | float | bool
Each = Number | list[Number] | dict[str, Number]
"""One number for all members of a list, or one for each, in order or by name."""
Row = str | list[Number]
Rows = Row | list[Row] | dict[str, Row]
Settings = str | list[str] | dict[str, Label]
Events = str | list[str]
Kind = Literal["table", "noisy-or", "noisy-and-not", "logistic", "and", "or", "xor", "noisy-max"]


class _Closed:
    __pydantic_config__: ClassVar = {"extra": "forbid"}


@dataclass(frozen=True)
class ParameterEntry(_Closed):
    """``parameters.NAME``."""

    default: bool | int | float
    doc: str = ""
    low: float = -math.inf
    high: float = math.inf


@dataclass(frozen=True)
class VariableEntry(_Closed):
    """``variables.NAME``. What is ``None`` was left out."""

    states: list[Label] | None = None
    hidden: Flag | None = None
    static: bool = False
    parents: list[str] | None = None
    mechanism: Kind | None = None
    present: Each | None = None
    p: Each | None = None
    table: Rows | None = None
    strengths: Each | None = None
    leak: Number | None = None
    preventive: list[str] | None = None
    weights: Each | None = None
    bias: Number | None = None
    proposals: list[Row] | None = None
    initial: Number | list[Number] | None = None
    # As in ``Document``, the keys below must not change the digest when absent.
    equation: Number | None = field(default=None, repr=False)
    chance: Number | list[Number] | None = field(default=None, repr=False)
    sd: Number | None = field(default=None, repr=False)
    shock: Shock | None = field(default=None, repr=False)

    def equation_keys(self) -> list[str]:
        """The keys that are given of those that describe an equation."""
        unlisted = (one.name for one in fields(self) if not one.repr)
        return [name for name in unlisted if getattr(self, name) is not None]


@dataclass(frozen=True)
class ActionEntry(_Closed):
    """A member of ``actions``."""

    label: str | None = None
    set: Settings | None = None
    strength: Number = 1.0
    reliability: Number = 1.0
    additive: bool = False
    table: Rows | None = None
    reach: Each | None = None
    uncertain: bool = False
    offered: Flag = True


@dataclass(frozen=True)
class KnowledgeEntry(_Closed):
    """``knowledge``, where it is no level."""

    required_parents: dict[str, list[str]] = field(default_factory=dict)
    possible_parents: dict[str, list[str]] = field(default_factory=dict)
    min_parents: dict[str, int] = field(default_factory=dict)
    confounded: dict[str, list[str]] = field(default_factory=dict)
    causes: list[str] | None = None


@dataclass(frozen=True)
class RecordingEntry(_Closed):
    """``recording``."""

    missing_if: dict[str, Events] = field(default_factory=dict)
    selection: Events | None = None


@dataclass(frozen=True)
class ChangeEntry(_Closed):
    """``change``."""

    before: dict[str, VariableEntry]
    start: Number = 0.5
    end: Number | None = None


@dataclass(frozen=True)
class Document(_Closed):
    """A whole file."""

    format: int
    target: Settings | None = None
    name: str | None = None
    story: str = ""
    citation: str = ""
    trials: int = 1000
    network: str | None = None
    steps: Number | None = None
    actions: list[str | ActionEntry] | None = None
    knowledge: Level | KnowledgeEntry = "roles"
    onsets: dict[str, Number] | None = None
    parameters: dict[str, bool | int | float | ParameterEntry] = field(default_factory=dict)
    grid: dict[str, Value | list[Value]] = field(default_factory=dict)
    draws: dict[str, Number] = field(default_factory=dict)
    variables: dict[str, VariableEntry] = field(default_factory=dict)
    # Saved runs hold a digest of ``meaning``, which the keys below must not change when absent.
    tags: list[str] = field(default_factory=list, repr=False)
    maximize: Events | None = field(default=None, repr=False)
    minimize: Events | None = field(default=None, repr=False)
    utility: dict[str, Number] | None = field(default=None, repr=False)
    costs: dict[str, Number] | None = field(default=None, repr=False)
    recording: RecordingEntry | None = field(default=None, repr=False)
    change: ChangeEntry | None = field(default=None, repr=False)
    properties: dict[str, Number] | None = field(default=None, repr=False)

    def meaning(self) -> str:
        """A text that changes with anything but the file's tags, comments and layout."""
        unlisted = (one.name for one in fields(self) if not one.repr and one.name != "tags")
        given = ((name, getattr(self, name)) for name in unlisted)
        sections = {"now": self.variables, "before": self.change.before if self.change else {}}
        equations = [
            (section, name, key, getattr(entry, key))
            for section, entries in sections.items()
            for name, entry in entries.items()
            for key in entry.equation_keys()
        ]
        parts = [self, *(pair for pair in given if pair[1] is not None), *equations]
        return "".join(map(repr, parts))


def below(key: str, part: str | int) -> str:
    """The key of a table's entry, as TOML spells it, or of a list's member, counted from 1."""
    if isinstance(part, int):
        return f"{key}[{part + 1}]"
    spelled = part if re.fullmatch(r"[\w-]+", part) else json.dumps(part, ensure_ascii=False)
    return f"{key}.{spelled}" if key else spelled
