"""The decision that a file poses: its goal, its actions, and what strategies are told."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from causaltourney.arrays import Floats
from causaltourney.contracts.parameters import show
from causaltourney.errors import InputError, TooLarge, at, unknown
from causaltourney.formats.scenarios.document import (
    ActionEntry,
    Document,
    Events,
    KnowledgeEntry,
    Number,
    RecordingEntry,
    Settings,
    below,
)
from causaltourney.formats.scenarios.formulas import Numbers, by_name, chances
from causaltourney.formats.scenarios.tables import full_table, is_one_row
from causaltourney.formats.scenarios.unrolling import Timeline
from causaltourney.model.actions import Action
from causaltourney.model.graphs import topological_order
from causaltourney.model.network import Network
from causaltourney.model.variables import Setting, Variable, parse_setting
from causaltourney.problems.goal import Goal
from causaltourney.problems.knowledge import Knowledge
from causaltourney.problems.levers import NOTHING, lever_actions
from causaltourney.worlds.models import all_variables, doses_of, recorded_variables
from causaltourney.worlds.recording import Recording
from causaltourney.worlds.structural import StructuralWorld

MAX_ENTRIES = 10_000
_GOALS = ("target", "maximize", "minimize", "utility")


@dataclass(frozen=True, eq=False)
class Question:
    """The worlds in which a file's names are looked up."""

    world: Network | StructuralWorld
    timeline: Timeline
    numbers: Numbers

    def goal(self, document: Document) -> Goal:
        """What strategies pursue, before costs."""
        given = {key: getattr(document, key) for key in _GOALS if getattr(document, key)}
        if not given:
            raise InputError("target: missing; or give one of maximize, minimize and utility")
        if len(given) > 1:
            raise InputError(f"{' and '.join(given)}: a file has one goal, so give one of these")
        ((key, stated),) = given.items()
        if key == "utility":
            stated = self._fixed(key, stated)
        elif isinstance(stated, dict):
            stated = self._settings(key, stated, observed=True)
        with at(key):
            goal = Goal(**{key: stated}).renamed(self.timeline.resolve).posed(self._all)
        for name in goal.variables:
            self._observed(key, name)
        return goal

    def priced(self, goal: Goal, document: Document, actions: Sequence[Action]) -> Goal:
        """The goal with the costs of the actions that are on offer."""
        entries = (entry for entry in document.actions or () if isinstance(entry, ActionEntry))
        named = {entry.label or str(entry.set) for entry in entries if entry.offered is not True}
        withheld = named - {action.label for action in actions}
        costs = self._fixed("costs", document.costs or {})
        costs = {self.timeline.resolve(k): cost for k, cost in costs.items() if k not in withheld}
        with at("costs"):
            return goal.with_costs(costs).posed(self._all, actions)

    def recording(self, entry: RecordingEntry | None) -> Recording:
        """Which values and rows are lost."""

        def resolved(events: Events | None) -> list[str]:
            listed = [events] if isinstance(events, str) else events or []
            return list(map(self.timeline.resolve, listed))

        entry = entry or RecordingEntry()
        losses = {self.timeline.resolve(name): resolved(e) for name, e in entry.missing_if.items()}
        recording = Recording(losses, resolved(entry.selection))
        with at("recording"):
            recording.recorder(self._recorded, self._all)
        return recording

    def actions(self, given: Sequence[str | ActionEntry] | None, goal: Goal) -> list[Action]:
        """The actions on offer. By default: each state of each other observed variable."""
        if given is None:
            given = [v.name for v in self._recorded if v.name not in goal.variables]
        if len(given) > MAX_ENTRIES:
            raise TooLarge(f"actions: the limit is {MAX_ENTRIES:,}")
        actions: list[Action] = []
        for index, entry in enumerate(given):
            key = below("actions", index)
            if isinstance(entry, str):
                actions += self._levers(key, entry, goal)
            elif self.numbers.flag(f"{key}.offered", entry.offered):
                actions.append(self._action(key, entry))
        if not actions:
            raise InputError("actions: there must be at least one")
        label, count = Counter(action.label for action in actions).most_common(1)[0]
        if count > 1:
            raise InputError(f"actions: {count} are called {label!r}; give each its own label")
        return actions

    def knowledge(self, entry: KnowledgeEntry, goal: Goal) -> Knowledge:
        """Constraints on the graph. An edge that is not listed is ruled out."""
        names = [variable.name for variable in self._recorded]
        required, possible, confounded = (
            self._pairs(f"knowledge.{key}", getattr(entry, key))
            for key in ("required_parents", "possible_parents", "confounded")
        )
        parents: dict[str, list[str]] = {name: [] for name in names}
        for parent, child in required:
            parents[child].append(parent)
        with at("knowledge.required_parents"):
            topological_order(parents)
        key = "knowledge.min_parents"
        least = {self._observed(key, name): count for name, count in entry.min_parents.items()}
        allowed = Counter(child for _, child in {*required, *possible})
        for name, count in least.items():
            if not 0 <= count <= allowed[name]:
                raise InputError(f"{below(key, name)}: must be from 0 to {allowed[name]}")
        told = Knowledge.from_edges(
            names,
            goal.variables,
            required=required,
            possible=possible,
            confounded=confounded,
            min_parents=least,
        )
        if entry.causes is None:
            return told
        causes = {self._observed("knowledge.causes", name) for name in entry.causes}
        return replace(told, causes=np.array([[name in causes for name in names]]))

    def onsets(self, given: Mapping[str, Number] | None) -> Floats | None:
        """When each observed variable changes, with axes (worlds or 1, variables)."""
        names = [variable.name for variable in self._recorded]
        if given is None:
            times = self.timeline.times()
            return np.array([[times.get(name, 0) for name in names]], float) if times else None
        hidden = self._variables.keys() - set(names)
        resolved = ((self.timeline.resolve(name), onset) for name, onset in given.items())
        named = {name: onset for name, onset in resolved if name not in hidden}
        onsets = [
            self.numbers.repeated(below("onsets", name), onset)[:, 0]
            if isinstance(onset, str)
            else np.array([onset])
            for name, onset in zip(names, by_name("onsets", named, names), strict=True)
        ]
        return np.stack(np.broadcast_arrays(*onsets), axis=1)

    def _levers(self, key: str, text: str, goal: Goal) -> list[Action]:
        with at(key):
            actions = lever_actions(
                self.timeline.resolve(text), self._variables, goal, doses_of(self.world)
            )
        for setting in actions[0].settings:
            self._observed(key, setting.variable)
        return actions

    @cached_property
    def _all(self) -> tuple[Variable, ...]:
        return all_variables(self.world)

    @cached_property
    def _recorded(self) -> tuple[Variable, ...]:
        return recorded_variables(self.world)

    @cached_property
    def _variables(self) -> dict[str, Variable]:
        return {variable.name: variable for variable in self._all}

    @cached_property
    def _hidden(self) -> set[str]:
        return self._variables.keys() - {variable.name for variable in self._recorded}

    def _variable(self, name: str) -> Variable:
        if name not in self._variables:
            raise unknown("variable", name, self._variables)
        return self._variables[name]

    def _fixed(self, key: str, given: Mapping[str, Number]) -> dict[str, float]:
        return {name: self.numbers.fixed(below(key, name), one) for name, one in given.items()}

    def _action(self, key: str, entry: ActionEntry) -> Action:
        numbers, network = self.numbers, self.world
        if not isinstance(network, Network):
            for stray in ("additive", "table", "reach"):
                if getattr(entry, stray) != getattr(ActionEntry(), stray):
                    raise InputError(f"{key}.{stray}: a file with equations cannot have it")
        settings = self._settings(f"{key}.set", entry.set or [], observed=not entry.uncertain)
        if entry.set is None and entry != ActionEntry(entry.label, offered=entry.offered):
            raise InputError(f"{key}.set: missing")
        if entry.uncertain and entry.label is None:
            raise InputError(f"{key}.label: an uncertain action needs one, to hide what it sets")
        labels = (self._variables[one.variable].label(one.value) for one in settings)
        label = entry.label or " & ".join(labels) or NOTHING
        strength = numbers.fixed(f"{key}.strength", entry.strength)
        reliability = numbers.fixed(f"{key}.reliability", entry.reliability)
        # Draws go by the label, so that they stay put when the actions are reordered.
        own, names = below("actions", label), [setting.variable for setting in settings]
        reach = table = None
        if entry.reach is not None:
            reach = chances(f"{own}.reach", numbers.each(f"{own}.reach", entry.reach, names))
        if entry.table is not None and isinstance(network, Network):
            if len(names) != 1:
                raise InputError(f"{key}.table: a table needs exactly one variable in set")
            above = () if is_one_row(entry.table) else network.parents[names[0]]
            parents, child = [network[name].variable for name in above], network[names[0]].variable
            table = full_table(numbers, f"{own}.table", entry.table, parents, child)
        with at(key):
            return Action(
                label,
                settings,
                strength,
                reliability,
                entry.additive,
                table,
                reach,
                entry.uncertain,
            )

    def _settings(self, key: str, given: Settings, observed: bool) -> tuple[Setting, ...]:
        resolve = self.timeline.resolve
        with at(key):
            if isinstance(given, dict):
                found = [self._variable(resolve(n)).setting(show(s)) for n, s in given.items()]
            else:
                texts = [given] if isinstance(given, str) else given
                found = [parse_setting(resolve(text), self._all) for text in texts]
        if observed:
            for setting in found:
                self._observed(key, setting.variable)
        return tuple(found)

    def _pairs(self, key: str, given: Mapping[str, list[str]]) -> list[tuple[str, str]]:
        return [
            (self._observed(below(key, name), other), self._observed(key, name))
            for name, others in given.items()
            for other in others
        ]

    def _observed(self, key: str, text: str) -> str:
        name = self.timeline.resolve(text)
        if name not in self._variables:
            raise InputError(f"{key}: {unknown('variable', name, self._variables)}")
        if name in self._hidden:
            raise InputError(f"{key}: {name} is hidden, so strategies cannot be told of it")
        return name
