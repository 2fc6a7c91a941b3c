"""From the entries of all variables to a network, repeated over time if the file has steps."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from causaltourney.contracts.parameters import show
from causaltourney.errors import InputError, TooLarge, at, unknown
from causaltourney.formats.scenarios.document import Number, VariableEntry, below
from causaltourney.formats.scenarios.formulas import Numbers
from causaltourney.formats.scenarios.mechanisms import build_mechanism, mechanism_keys, restricted
from causaltourney.formats.scenarios.tables import binary_table, full_table
from causaltourney.model.mechanisms import Fold, Mechanism
from causaltourney.model.network import MAX_VARIABLES, Network, Node
from causaltourney.model.variables import BINARY, NUMERIC, Variable

MAX_STEPS = 1_000
MAX_EDGES = 200_000
MAX_TABLE_PARENTS = 30
_LAG = re.compile(r"\[ *t *(?:- *(\d{1,9}) *)?\]")


@dataclass(frozen=True, eq=False)
class Timeline:
    """A file's ``entries``, on top of the nodes of its network file. No ``steps`` means no time.

    ``keys`` gives the place of each entry that is not under ``variables``.
    """

    entries: Mapping[str, VariableEntry]
    base: Mapping[str, Node]
    steps: int = 0
    keys: Mapping[str, str] = field(default_factory=dict)

    def before(self, earlier: Mapping[str, VariableEntry]) -> Timeline:
        """The same variables, of which some have their earlier mechanisms."""
        entries, keys = dict(self.entries), {name: below("change.before", name) for name in earlier}
        for name, entry in earlier.items():
            if name not in self.variables:
                raise InputError(f"change.before: {unknown('variable', name, self.variables)}")
            if entry.states is not None or entry.hidden is not None or entry.static:
                raise InputError(f"{keys[name]}: only parents and mechanisms can change")
            if self.variables[name].numeric != (entry.equation is not None):
                raise InputError(f"{keys[name]}: it must have an equation both then and now")
            now = entries.get(name, VariableEntry())
            parents = (
                now.parents if entry.parents is None and entry.chance is None else entry.parents
            )
            entries[name] = replace(
                entry, states=now.states, hidden=now.hidden, static=now.static, parents=parents
            )
        return replace(self, entries=entries, keys=keys)

    def network(self, numbers: Numbers) -> Network:
        """The variables that occur once, then each step's. All steps share their mechanisms."""
        size = len(self.variables) + len(self._repeated) * (self.steps - 1)
        edges = sum(len(entry.parents or ()) for entry in self.entries.values())
        if size > MAX_VARIABLES or edges * max(self.steps, 1) > MAX_EDGES:
            raise TooLarge(
                f"{'steps' if self.steps else 'variables'}: a world is limited to "
                f"{MAX_VARIABLES:,} variables and {MAX_EDGES:,} edges"
            )
        timed = [
            pair
            for name in self.variables
            for pair in self._copies(numbers, name, self.entries.get(name, VariableEntry()))
        ]
        with at(self.section):
            return Network(node for _, node in sorted(timed, key=lambda pair: pair[0]))

    @property
    def section(self) -> str:
        """The key for a fault of the whole graph."""
        return "change.before" if self.keys else "variables"

    def key(self, name: str) -> str:
        """The key of a variable's entry."""
        return self.keys.get(name) or below("variables", name)

    def is_hidden(self, numbers: Numbers, name: str) -> bool:
        """Whether a variable is never recorded."""
        stated, old = self.entries.get(name, VariableEntry()).hidden, self.base.get(name)
        hidden = bool(old and old.hidden) if stated is None else stated
        return numbers.flag(f"{self.key(name)}.hidden", hidden)

    def node(self, numbers: Numbers, name: str) -> Node:
        """A discrete variable that occurs once."""
        return next(self._copies(numbers, name, self.entries.get(name, VariableEntry())))[1]

    def resolve(self, text: str) -> str:
        """Text in which ``X[t]`` names the last step's ``X``, and ``X[t-1]`` the one before."""
        if not self.steps:
            return text
        return _LAG.sub(lambda lag: f"_{self.steps - int(lag[1] or 0)}", text)

    def times(self) -> dict[str, int]:
        """The step of each variable that is repeated."""
        return {f"{name}_{t}": t for name in self._repeated for t in range(1, self.steps + 1)}

    @cached_property
    def variables(self) -> dict[str, Variable]:
        """Every variable by its name, once however many steps there are."""
        variables = {name: node.variable for name, node in self.base.items()}
        for name, entry in self.entries.items():
            if not name.strip() or "\0" in name:
                raise InputError(f"{below('variables', name)}: that cannot be a variable's name")
            if entry.equation is not None:
                if name in self.base:
                    raise InputError(f"{self.key(name)}.equation: it is discrete in the network")
                variables[name] = Variable(name, NUMERIC)
                continue
            if entry.states is None:
                variables.setdefault(name, Variable(name, BINARY))
                continue
            key, states = f"{below('variables', name)}.states", tuple(map(show, entry.states))
            if not states or len(set(states)) < len(states):
                raise InputError(f"{key}: expected one or more, all different")
            if name in self.base and states != self.base[name].states:
                raise InputError(f"{key}: the network file has {', '.join(self.base[name].states)}")
            variables[name] = Variable(name, states)
        return variables

    @cached_property
    def _repeated(self) -> set[str]:
        own = {name for name, entry in self.entries.items() if not entry.static} - set(self.base)
        return own if self.steps else set()

    def _copies(
        self, numbers: Numbers, name: str, entry: VariableEntry
    ) -> Iterator[tuple[int, Node]]:
        """A variable's node at each step, or its only one at step 0."""
        key, hidden = self.key(name), self.is_hidden(numbers, name)
        variable, old = self.variables[name], self.base.get(name)
        if entry.initial is not None and name not in self._repeated:
            raise InputError(f"{key}.initial: only a variable that is repeated over steps has it")
        if old and entry.parents is None and not (entry.mechanism or mechanism_keys(entry)):
            yield 0, replace(old, hidden=hidden)
            return
        listed = list(old.parents if old else ()) if entry.parents is None else entry.parents
        with at(f"{key}.parents"):
            sources = [self._source(parent, name) for parent in listed]
            if len(set(sources)) < len(sources):
                raise InputError("it lists one parent twice")
            if entry.mechanism in (None, "table") and len(listed) > MAX_TABLE_PARENTS:
                raise TooLarge(f"a table is limited to {MAX_TABLE_PARENTS} parents")
        parents = [
            Variable(text, self.variables[source].states)
            for text, (source, _) in zip(listed, sources, strict=True)
        ]
        mechanism = build_mechanism(numbers, key, entry, parents, variable)
        if name not in self._repeated:
            names = tuple(source for source, _ in sources)
            yield 0, Node(name, mechanism, names, variable.states, hidden)
            return
        shape = (*(parent.size for parent in parents), variable.size)
        if not isinstance(mechanism, Fold):
            numbers.reserve(key, math.prod(shape) * (self.steps - 1), drawn=mechanism.worlds > 1)
        for step in range(1, self.steps + 1):
            kept = [position for position, (_, lag) in enumerate(sources) if lag < step]
            own = restricted(mechanism, shape, kept)
            if step == 1 and entry.initial is not None:
                kept, own = [], _initial(numbers, f"{key}.initial", entry.initial, variable)
            names = tuple(
                f"{source}_{step - lag}" if source in self._repeated else source
                for source, lag in (sources[position] for position in kept)
            )
            yield step, Node(f"{name}_{step}", own, names, variable.states, hidden)

    def _source(self, parent: str, child: str) -> tuple[str, int]:
        """The variable that a parent's name stands for, and by how many steps it lags."""
        name, lag = parent, 0
        if parent not in self.variables and (marked := _LAG.search(parent)):
            if not self.steps:
                raise InputError(f"{parent} is lagged, so the file needs steps")
            name, lag = parent.removesuffix(marked[0]).strip(), int(marked[1] or 0)
        if name not in self.variables:
            raise unknown("variable", name, self.variables)
        if self.variables[name].numeric:
            raise InputError(f"{name} is numeric, so give {child} a formula for its chance")
        if lag and name not in self._repeated:
            raise InputError(f"{name} occurs only once, so it has no lag")
        if name in self._repeated and child not in self._repeated:
            raise InputError(f"{child} occurs only once, so {name}, which repeats, is no parent")
        return name, lag


def _initial(
    numbers: Numbers, key: str, given: Number | list[Number], variable: Variable
) -> Mechanism:
    if isinstance(given, list):
        return full_table(numbers, key, given, (), variable)
    if numbers.arguments(key, given, "dirichlet") is not None:
        return full_table(numbers, key, str(given), (), variable)
    return binary_table(numbers, key, given, (), variable)
