"""Discrete variables, and a variable in one of its states."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from causaltourney.errors import InputError, unknown

BINARY = ("0", "1")
MAX_STATES = 256
"""The most states that an observed variable may have."""
_ABSENT = {"no", "not", "none", "never", "false", "absent", "off", "negative"}


@dataclass(frozen=True)
class Variable:
    """A name and the labels of its states."""

    name: str
    states: tuple[str, ...] = BINARY

    @property
    def size(self) -> int:
        """The number of states."""
        return len(self.states)

    @property
    def absent(self) -> int | None:
        """The state whose label says that nothing is there, if just one does.

        That is ``0`` beside ``1``, or a label whose first word is one such as ``no`` or ``absent``.
        """
        if sorted(self.states) == list(BINARY):
            return self.states.index("0")
        words = (re.split(r"[\s_-]", label.strip().casefold())[0] for label in self.states)
        found = [state for state, word in enumerate(words) if word in _ABSENT]
        return found[0] if len(found) == 1 else None

    def setting(self, state: str) -> "Setting":
        """This variable in the state with the given label."""
        if state not in self.states:
            raise unknown(f"state of {self.name}", state, self.states)
        return Setting(self.name, self.states.index(state))

    def check(self, setting: "Setting") -> None:
        """Refuse a setting whose state this variable lacks."""
        if not 0 <= setting.state < self.size:
            raise InputError(f"{self.name} has no state with the index {setting.state}")

    def label(self, state: int) -> str:
        """The text ``NAME=STATE`` for a state's index."""
        return f"{self.name}={self.states[state]}"


@dataclass(frozen=True)
class Setting:
    """A variable's name, and an index into its state labels."""

    variable: str
    state: int = 1


def parse_setting(text: str, variables: Iterable[Variable]) -> Setting:
    """Read ``NAME=STATE``. Both may contain ``=``, as in ``CO2=>=7.5``."""
    by_name = {variable.name: variable for variable in variables}
    splits = [(text[:at].strip(), text[at + 1 :].strip()) for at, c in enumerate(text) if c == "="]
    if not splits:
        raise InputError(f"expected VARIABLE=STATE, got {text!r}")
    named = [(by_name[name], state) for name, state in splits if name in by_name]
    if not named:
        raise unknown("variable", splits[0][0], by_name)
    variable, state = next((pair for pair in named if pair[1] in pair[0].states), named[0])
    return variable.setting(state)
