"""Variables, and a variable in one of its states or at a dose."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from causaltourney.errors import InputError, unknown

BINARY = ("0", "1")
NUMERIC = ()
"""The states of a numeric variable."""
MAX_STATES = 256
"""The most states that an observed variable may have."""
_ABSENT = {"no", "not", "none", "never", "false", "absent", "off", "negative"}


@dataclass(frozen=True)
class Variable:
    """A name and the labels of its states. A numeric variable has none."""

    name: str
    states: tuple[str, ...] = BINARY

    @property
    def size(self) -> int:
        """The number of states."""
        return len(self.states)

    @property
    def numeric(self) -> bool:
        """Whether its values are any numbers, and not states."""
        return not self.states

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

    def setting(self, state: str) -> Setting:
        """This variable in the state with the given label, or at that dose."""
        if self.numeric:
            if (dose := read_number(state)) is None:
                raise InputError(f"{self.name} is numeric, so it needs a number, not {state!r}")
            return Setting(self.name, 0, dose)
        if state not in self.states:
            raise unknown(f"state of {self.name}", state, self.states)
        return Setting(self.name, self.states.index(state))

    def check(self, setting: Setting) -> None:
        """Refuse a setting whose state this variable lacks."""
        if self.numeric != (setting.dose is not None):
            kind = "numeric, so it needs a dose" if self.numeric else "discrete, so it has no dose"
            raise InputError(f"{self.name} is {kind}")
        if not self.numeric and not 0 <= setting.state < self.size:
            raise InputError(f"{self.name} has no state with the index {setting.state}")

    def label(self, state: float) -> str:
        """The text ``NAME=STATE`` for a state's index, or ``NAME=DOSE``."""
        return f"{self.name}={f'{state:z.7g}' if self.numeric else self.states[int(state)]}"


@dataclass(frozen=True)
class Setting:
    """A variable's name, and an index into its state labels or, if it is numeric, a ``dose``."""

    variable: str
    state: int = 1
    dose: float | None = field(default=None, repr=False)

    @property
    def value(self) -> float:
        """The dose or the state's index: what the variable's column then holds."""
        return self.state if self.dose is None else self.dose


def read_number(text: str) -> float | None:
    """The finite number that a text spells, if it spells one."""
    try:
        number = float(text)
    except ValueError:
        return None
    # Python reads 10_20, a common name for a range, as 1020.
    return number if math.isfinite(number) and "_" not in text else None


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
