"""Events as people write them: ``X=a``, ``X!=a``, ``X>3``, and several of those together."""

import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from causaltourney.errors import InputError, TooLarge, unknown
from causaltourney.model.utility import ORDERINGS, Amount, Factor, Term, Threshold
from causaltourney.model.variables import Setting, Variable, read_number

MAX_EVENT_VARIABLES = 16
AND = "&"
_UNION = ", as conditions on one variable are a union"
Events = str | Setting | Iterable[str | Setting]
_RELATION = re.compile(r"(?=(=|!=|>=|<=|>|<))")


def read_event(parts: Events, variables: Sequence[Variable]) -> Term:
    """1 where an event holds. Parts on one variable are a union, and on several a conjunction."""
    named = {variable.name: variable for variable in variables}
    marks: dict[str, list[Factor]] = {}
    for part in [parts] if isinstance(parts, str | Setting) else parts:
        for factor in _conditions(part, named):
            marks.setdefault(factor.variable, []).append(factor)
    if not marks:
        raise InputError("expected an event such as VARIABLE=STATE")
    if len(marks) > MAX_EVENT_VARIABLES:
        raise TooLarge(f"an event is limited to {MAX_EVENT_VARIABLES} variables")
    return Term(tuple(_union(named[name], factors) for name, factors in marks.items()))


def read_amount(variable: Variable) -> Term:
    """The number that each state's label spells, or a numeric variable's own."""
    if variable.numeric:
        return Term((Amount(variable.name),))
    numbers = _numbers(variable, f"so it has no mean; name an event, such as {variable.label(0)}")
    return Term((Factor(variable.name, numbers),))


def event_label(event: Term, variables: Sequence[Variable]) -> str:
    """An event in words, such as ``(X=a or X=b) and Y>1``."""
    named, parts = {variable.name: variable for variable in variables}, []
    for factor in event.factors:
        if isinstance(factor, Threshold):
            cases = [f"{factor.variable}{how}{number:g}" for how, number in factor.comparisons]
        else:
            cases = [named[factor.variable].label(s) for s, on in enumerate(factor.weights) if on]
        bracketed = len(cases) > 1 and len(event.factors) > 1
        parts.append(f"({' or '.join(cases)})" if bracketed else " or ".join(cases))
    return " and ".join(parts)


def _conditions(part: str | Setting, named: Mapping[str, Variable]) -> list[Factor]:
    if isinstance(part, Setting):
        if part.variable not in named:
            raise unknown("variable", part.variable, named)
        if named[part.variable].numeric:
            return [_compared(named[part.variable], "=", "")]
        named[part.variable].check(part)
        return [Factor.of(part)]
    if not isinstance(part, str):
        raise InputError(f"expected an event such as VARIABLE=STATE, got {part!r:.60}")
    try:
        return [_condition(part, named)]
    except InputError:
        pieces = part.split(AND)
        if len(pieces) == 1 or not all(map(_RELATION.search, pieces)):
            raise
        return [_condition(piece, named) for piece in pieces]


def _condition(text: str, named: Mapping[str, Variable]) -> Factor:
    """Names and states may hold the signs of relations, so the first reading that fits counts."""
    readings = [
        (text[: found.start()].strip(), found[1], text[found.end(1) :].strip())
        for found in _RELATION.finditer(text)
    ]
    if not readings:
        raise InputError(f"expected VARIABLE=STATE, VARIABLE!=STATE or VARIABLE>N, got {text!r}")
    refusals = []
    for name, relation, value in readings:
        if name in named:
            try:
                return _compared(named[name], relation, value)
            except InputError as refusal:
                refusals.append(refusal)
    raise refusals[0] if refusals else unknown("variable", readings[0][0], named)


def _compared(variable: Variable, relation: str, value: str) -> Factor:
    if variable.numeric:
        if relation not in ORDERINGS or (threshold := read_number(value)) is None:
            raise InputError(
                f"{variable.name} is numeric, so its events are like {variable.name}>0"
            )
        return Threshold(variable.name, (), ((relation, threshold),))
    if relation == "=":
        return Factor.of(variable.setting(value))
    if relation == "!=":
        state = variable.setting(value).state
        return Factor(variable.name, tuple(float(s != state) for s in range(variable.size)))
    if relation + value in variable.states:
        label = relation + value
        raise InputError(f"to name the state {label}, write {variable.name}={label}")
    numbers = _numbers(variable, f"so {relation} means nothing; name each state that counts")
    if (threshold := read_number(value)) is None:
        raise InputError(f"{variable.name}{relation} needs a number, not {value!r}")
    holds = tuple(float(ORDERINGS[relation](number, threshold)) for number in numbers)
    if not any(holds):
        span = f"{min(numbers):g} to {max(numbers):g}"
        raise InputError(f"{variable.name}{relation}{value} never holds: its states are {span}")
    return Factor(variable.name, holds)


def _union(variable: Variable, factors: list[Factor]) -> Factor:
    if variable.numeric:
        return _either(variable, [f for f in factors if isinstance(f, Threshold)])
    holds = np.max([factor.vector(variable.size) for factor in factors], axis=0)
    if holds.all() and variable.size > 1:
        hint = _UNION * (len(factors) > 1)
        raise InputError(f"the event holds in every state of {variable.name}{hint}")
    return Factor(variable.name, tuple(holds.tolist()))


def _either(variable: Variable, factors: list[Threshold]) -> Threshold:
    union = Threshold(variable.name, (), tuple(c for f in factors for c in f.comparisons))
    ends = np.array([number for _, number in union.comparisons])
    if union(np.hstack([np.nextafter(ends, -np.inf), ends, np.nextafter(ends, np.inf)])).all():
        raise InputError(f"the event holds at every value of {variable.name}{_UNION}")
    return union


def _numbers(variable: Variable, consequence: str) -> tuple[float, ...]:
    numbers = []
    for label in variable.states:
        if (number := read_number(label)) is None:
            raise InputError(f"the state {label!r} of {variable.name} is no number, {consequence}")
        numbers.append(number)
    return tuple(numbers)
