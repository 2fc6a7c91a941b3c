"""Goals: what is to be raised or lowered, and what each action costs."""

import copy
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from causaltourney.arrays import Floats
from causaltourney.errors import InputError, TooLarge, unknown
from causaltourney.model.actions import Action
from causaltourney.model.events import Events, event_label, read_amount, read_event
from causaltourney.model.inference import do_values
from causaltourney.model.network import Network
from causaltourney.model.utility import Amount, Factor, Term, Threshold, Utility
from causaltourney.model.variables import Setting, Variable

MAX_UTILITIES = 1_000
MAX_VALUE = 1e15
NO_GOAL = "a network needs a target; add --target EVENT, --maximize, --minimize or --utility"
PROBABILITY = "probability"
"""The unit of a goal that is an event."""
OPTIONS = {key: f"--{key}" for key in ("target", "maximize", "minimize", "utility")} | {
    "costs": "--cost"
}
"""The command line's option for each argument of ``Goal``."""

Values = Mapping[str, float] | str | Iterable[str]
"""A number for each of some names, or the same as ``NAME:VALUE`` texts."""


class Goal:
    """One of ``target``, ``maximize``, ``minimize`` and ``utility``, and any ``costs``.

    ``target`` raises the chance of an event: ``X=a``, ``X!=a`` or ``X>3``. Several on one variable
    are a union, and on several a conjunction. ``maximize`` and ``minimize`` take such an event, or
    a variable of numbers for its mean. ``utility`` gives events a value each, and raises their
    expected sum. ``costs`` are in the same unit, by an action's label, or by a variable's name
    for every action that sets it. Costs that apply to one action add up.

    A problem's goal has been ``posed``. Only then does it have a ``utility`` and ``variables``.
    """

    def __init__(
        self,
        target: Events = (),
        *,
        maximize: Events = (),
        minimize: Events = (),
        utility: Values = (),
        costs: Values = (),
    ) -> None:
        stated = {"target": target, "maximize": maximize, "minimize": minimize}
        events = {kind: parts for kind, given in stated.items() if (parts := _listed(given))}
        self._utilities = tuple(_summed(_priced("utility", "EVENT", utility)).items())
        self._costs = _priced("cost", "ACTION", costs)
        kinds = [*events, *(["utility"] if self._utilities else [])]
        if len(kinds) != 1:
            found = f", not {' and '.join(kinds)}" if kinds else ""
            raise InputError(f"a goal needs one of target, maximize, minimize and utility{found}")
        if len(self._utilities) > MAX_UTILITIES:
            raise TooLarge(f"a goal is limited to {MAX_UTILITIES:,} utilities")
        self._kind, self._events = kinds[0], events.get(kinds[0], ())
        self._known: tuple[Variable, ...] = ()
        self._utility: Utility | None = None
        self._prices: dict[str, float] = {}
        self._label, self._is_event = "", False

    @classmethod
    def of(cls, given: Goal | Events) -> Goal:
        """A goal as it is, or a target as a goal."""
        return given if isinstance(given, Goal) else cls(given)

    def posed(self, variables: Sequence[Variable], actions: Sequence[Action] = ()) -> Goal:
        """This goal, read against the variables that it may name and the actions that it prices."""
        unread = self._utility is None or not all(one in variables for one in self._known)
        unpriced = self._costs and actions and not self._prices
        goal = copy.copy(self) if unread or unpriced else self
        if unread:
            goal._read(variables)
        if unpriced:
            goal._prices = _prices(self._costs, actions)
        return goal

    def with_costs(self, costs: Values) -> Goal:
        """This goal with other costs."""
        goal = copy.copy(self)
        goal._costs, goal._prices = _priced("cost", "ACTION", costs), {}
        return goal

    def renamed(self, change: Callable[[str], str]) -> Goal:
        """The goal as stated, with a change to the text of each event, variable and action."""
        goal = Goal(**self.stated())
        goal._events = tuple(change(e) if isinstance(e, str) else e for e in goal._events)
        goal._utilities = tuple((change(event), value) for event, value in goal._utilities)
        goal._costs = tuple((change(action), cost) for action, cost in goal._costs)
        return goal

    @property
    def utility(self) -> Utility:
        """What an outcome is worth before costs. Higher is better, also if ``minimizes``."""
        if self._utility is None:
            raise InputError("the goal has not met its variables yet; call goal.posed(variables)")
        return self._utility

    def check_outcome(self, asker: str) -> None:
        """Stop an ``asker`` that works on utilities, if this goal has none."""

    @property
    def variables(self) -> tuple[str, ...]:
        """The names of the variables that the utility depends on."""
        return self.utility.variables

    @property
    def minimizes(self) -> bool:
        """Whether the user wants less of something."""
        return self._kind == "minimize"

    @property
    def is_event(self) -> bool:
        """Whether the utility is 1 where something happens and 0 elsewhere."""
        return self._is_event

    @property
    def has_costs(self) -> bool:
        """Whether any action has a cost."""
        return any(cost for _, cost in self._costs)

    @property
    def target(self) -> Setting | None:
        """The one state that is to be brought about, if the goal is no more than that."""
        terms = self.utility.terms
        if not self.is_event or self.has_costs or len(terms[0].factors) > 1:
            return None
        return terms[0].factors[0].setting

    def simplest(self) -> Setting | Goal:
        """The target, if that says all that this goal does; else the goal."""
        return self if self.minimizes else self.target or self

    @property
    def bounds(self) -> tuple[float, float]:
        """Numbers that the utility never falls below and never exceeds."""
        low = high = self.utility.constant
        for term in self.utility.terms:
            first, *others = term.factors
            if isinstance(first, Amount):
                return -math.inf, math.inf
            weights = (0.0, 1.0) if others or isinstance(first, Threshold) else first.weights
            low += min(term.weight * weight for weight in weights)
            high += max(term.weight * weight for weight in weights)
        return low, high

    def costs(self, actions: Sequence[Action]) -> Floats:
        """The cost of each action."""
        prices = self._prices or _prices(self._costs, actions)
        return np.array([prices.get(action.label, 0.0) for action in actions])

    def net(self, utilities: Floats, actions: Sequence[Action]) -> Floats:
        """Expected utilities with axes (..., actions), less the actions' costs."""
        return utilities - self.costs(actions) if self.has_costs else utilities

    def values(self, network: Network, actions: Sequence[Action]) -> Floats:
        """Each action's expected utility less its cost, with axes (worlds or 1, actions)."""
        utility = self._utility or self.posed(network.variables).utility
        return self.net(do_values(network, utility, actions), actions)

    def reported(self, values: Floats) -> Floats:
        """Values in the user's own sign: for what is minimised, its amount plus the cost."""
        return float(self.is_event) - values if self.minimizes else values

    @property
    def label(self) -> str:
        """The event, the variable or the sum, as in ``E=1``."""
        return self._label

    @property
    def quantity(self) -> str:
        """What is reported, as in ``P(E=1)`` or ``mean Pain plus costs``."""
        net = f" {'plus' if self.minimizes else 'less'} costs" if self.has_costs else ""
        if self._kind == "utility":
            return f"expected utility{net}"
        return (f"P({self.label})" if self.is_event else f"mean {self.label}") + net

    @property
    def unit(self) -> str:
        """The unit of values and regrets."""
        if self._kind == "utility":
            return "utility"
        return PROBABILITY if self.is_event else self.label

    def stated(self) -> dict[str, Any]:
        """The arguments that make this goal. Once it is posed, they are plain data."""
        named = {variable.name: variable for variable in self._known}
        events = [
            named[part.variable].label(part.state) if isinstance(part, Setting) and named else part
            for part in self._events
        ]
        options = {self._kind: events or dict(self._utilities)}
        return options | (
            {"costs": dict(self._prices) or _summed(self._costs)} if self._costs else {}
        )

    @property
    def texts(self) -> list[str]:
        """The events and amounts as they were stated."""
        return list(next(iter(self.stated().values())))

    @property
    def arguments(self) -> list[str]:
        """The command-line words that state this goal."""
        words = []
        for key, given in self.stated().items():
            for text in given:
                value = f":{given[text]!r}".removesuffix(".0") if isinstance(given, dict) else ""
                words += [OPTIONS[key], text + value]
        return words

    def __str__(self) -> str:
        if self._utility is None:
            return repr(self)
        detail = f" ({self.label})" if self._kind == "utility" else ""
        return f"{'lower' if self.minimizes else 'raise'} {self.quantity}{detail}"

    def __repr__(self) -> str:
        return f"Goal({', '.join(f'{key}={given!r}' for key, given in self.stated().items())})"

    def _read(self, variables: Sequence[Variable]) -> None:
        named = {variable.name: variable for variable in variables}
        first = self._events[0] if len(self._events) == 1 else None
        if self._kind == "utility":
            terms = [Term(read_event([e], variables).factors, v) for e, v in self._utilities]
            self._label = ", ".join(f"{event}: {value:g}" for event, value in self._utilities)
        elif self._kind != "target" and isinstance(first, str) and _is_name(first, named):
            terms, self._label = [read_amount(named[first.strip()])], first.strip()
        else:
            terms = [read_event(self._events, variables)]
        factor = terms[0].factors[0]
        is_number = isinstance(factor, Amount) or not set(factor.weights) <= {0, 1}
        self._is_event = self._kind != "utility" and not is_number
        if self._is_event:
            self._label = event_label(terms[0], variables)
        utility = Utility.summed(terms, lambda name: named[name].size)
        self._utility = _opposite(utility, self._is_event) if self.minimizes else utility
        self._known = tuple(named[name] for name in utility.variables)


def _is_name(text: str, named: Mapping[str, Variable]) -> bool:
    if text.strip() not in named and not set(text) & set("=<>"):
        raise unknown("variable", text, named)
    return text.strip() in named


def _opposite(utility: Utility, is_event: bool) -> Utility:
    """Minus a number, or the event's complement."""
    (term,) = utility.terms
    if len(term.factors) > 1 or not term.factors[0].weights:
        return Utility((Term(term.factors, -1.0),), float(is_event))
    (factor,) = term.factors
    weights = tuple(is_event - weight for weight in factor.weights)
    return Utility((Term((Factor(factor.variable, weights),)),))


def _listed(given: Any) -> tuple[Any, ...]:
    if given is None:
        return ()
    return tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,)


def _priced(what: str, form: str, given: Values) -> tuple[tuple[str, float], ...]:
    texts = [f"{k}:{v}" for k, v in given.items()] if isinstance(given, Mapping) else _listed(given)
    pairs = []
    for text in map(str, texts):
        name, _, number = text.rpartition(":")
        try:
            value = float(number)
        except ValueError:
            value = math.nan
        if not name.strip() or math.isnan(value):
            raise InputError(f"a {what} is {form}:VALUE, with a number such as 0.5, not {text!r}")
        if abs(value) > MAX_VALUE:
            raise TooLarge(f"{what} {text}: values are limited to ±{MAX_VALUE:g}")
        pairs.append((name.strip(), value))
    return tuple(pairs)


def _summed(pairs: Iterable[tuple[str, float]]) -> dict[str, float]:
    sums: dict[str, float] = {}
    for name, value in pairs:
        sums[name] = sums.get(name, 0.0) + value
    return sums


def _prices(costs: Sequence[tuple[str, float]], actions: Sequence[Action]) -> dict[str, float]:
    """The cost of each action that has one, by its label."""
    setters: dict[str, list[str]] = {}
    for action in actions:
        for setting in action.settings:
            setters.setdefault(setting.variable, []).append(action.label)
    payers = setters | {action.label: [action.label] for action in actions}
    charges = []
    for name, cost in costs:
        tidy = name if name in payers else "=".join(map(str.strip, name.split("=", 1)))
        if tidy not in payers:
            raise unknown("action with a cost", name, payers)
        charges += [(label, cost) for label in payers[tidy]]
    return _summed(charges)
