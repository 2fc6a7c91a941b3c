"""From the entries of all variables to a world of equations, if any entry has one."""

import ast
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from causaltourney.arrays import Floats
from causaltourney.errors import InputError, TooLarge, at, unknown
from causaltourney.formats.scenarios.document import Number, VariableEntry
from causaltourney.formats.scenarios.expressions import (
    CONSTANT,
    FUNCTIONS,
    evaluate,
    linear_form,
    names_read,
    parse,
)
from causaltourney.formats.scenarios.formulas import Numbers
from causaltourney.formats.scenarios.mechanisms import mechanism_keys
from causaltourney.formats.scenarios.priors import PRIORS
from causaltourney.formats.scenarios.tables import check_polarity
from causaltourney.formats.scenarios.unrolling import Timeline
from causaltourney.model.equations import Equation
from causaltourney.model.graphs import topological_order
from causaltourney.model.network import MAX_TABLE, Node
from causaltourney.model.variables import Variable, read_number
from causaltourney.worlds.equations import EquationWorld
from causaltourney.worlds.linear import LinearWorld
from causaltourney.worlds.structural import StructuralWorld

MAX_EQUATIONS = 200


@dataclass(frozen=True, eq=False)
class _Formulas:
    """An equation's function. ``amounts`` is what each state of a discrete parent counts as."""

    trees: tuple[ast.expr, ...]
    parents: tuple[str, ...]
    amounts: Mapping[str, Floats]
    listed: bool

    def __call__(self, /, *columns: Floats, **numbers: Floats) -> Floats | list[Floats]:
        values = numbers | dict(zip(self.parents, columns, strict=True))
        for name, amounts in self.amounts.items():
            values[name] = amounts[values[name].astype(int)]
        found = [evaluate(tree, partial(_look_up, values)) for tree in self.trees]
        return found if self.listed else found[0]


def states_equations(timeline: Timeline) -> bool:
    """Whether any variable has a key that only a world of equations can have."""
    return any(entry.equation_keys() for entry in timeline.entries.values())


def equation_world(timeline: Timeline, numbers: Numbers, path: str) -> StructuralWorld:
    """The worlds of a file. They are linear if every variable is numeric and linear."""
    if timeline.steps:
        raise InputError("steps: a file with equations cannot be repeated over time")
    if len(timeline.variables) > MAX_EQUATIONS:
        raise TooLarge(f"variables: a file with equations is limited to {MAX_EQUATIONS}")
    equations = []
    for name in timeline.variables:
        entry = timeline.entries.get(name, VariableEntry())
        if entry.equation_keys():
            equations.append(_equation(timeline, numbers, name, path))
        else:
            equations.append(_tabulated(timeline, timeline.node(numbers, name)))
    with at(timeline.section):
        topological_order({equation.name: equation.parents for equation in equations})
    forms = [_weights(equation) for equation in equations]
    if all(forms):
        return _linear(equations, list(filter(None, forms)))
    return EquationWorld(equations)


def _equation(timeline: Timeline, numbers: Numbers, name: str, path: str) -> Equation:
    entry, key, variable = timeline.entries[name], timeline.key(name), timeline.variables[name]
    place, given = _stated(key, entry, variable)
    texts = [str(one) for one in (given if isinstance(given, list) else [given])]
    with at(place):
        trees = tuple(map(parse, texts))
        read = frozenset().union(*map(names_read, trees))
        for both in sorted(read & timeline.variables.keys() & numbers.named.keys()):
            raise InputError(f"{both} is both a variable and a parameter or draw; rename one")
        known = dict.fromkeys([*timeline.variables, *numbers.named], np.ones(()))
        with np.errstate(all="ignore"):
            for tree in trees:
                evaluate(tree, partial(_look_up, known))
    parents = [one for one in timeline.variables.values() if one.name in read]
    amounts = {parent.name: _amounts(place, parent) for parent in parents if not parent.numeric}
    names = tuple(parent.name for parent in parents)
    sd = numbers.repeated(f"{key}.sd", 1.0 if entry.sd is None else entry.sd)[:, 0]
    if (sd < 0).any():
        raise InputError(f"{key}.sd: must be 0 or more, but can be {sd.min():g}")
    return Equation(
        name,
        _Formulas(trees, names, amounts, isinstance(given, list)),
        names,
        sd=sd,
        shock=entry.shock or "normal",
        states=variable.states,
        hidden=timeline.is_hidden(numbers, name),
        parameters={one: numbers.named[one].ravel() for one in sorted(read - set(names))},
        formula="; ".join(texts),
        origin=f"{path}: {place}",
    )


def _stated(
    key: str, entry: VariableEntry, variable: Variable
) -> tuple[str, Number | list[Number]]:
    """The key that holds the formulas, and its value."""
    own = "chance" if entry.equation is None else "equation"
    if (given := getattr(entry, own)) is None:
        raise InputError(f"{key}.{entry.equation_keys()[0]}: it goes with an equation")
    if entry.parents is not None:
        raise InputError(f"{key}.parents: leave it out; the parents are those that {own} names")
    others = ["states", "chance"] if variable.numeric else ["sd", "shock"]
    for stray in ["mechanism", "initial", *mechanism_keys(entry), *others]:
        if getattr(entry, stray) is not None:
            kind = "numeric" if variable.numeric else "discrete"
            raise InputError(f"{key}.{stray}: it cannot go with {own}, which is for a {kind} one")
    if not variable.numeric:
        if (len(given) if isinstance(given, list) else 2) != variable.size:
            raise InputError(f"{key}.chance: expected a list of {variable.size}, one for a state")
        if not isinstance(given, list):
            check_polarity(f"{key}.chance", variable)
    return f"{key}.{own}", given


def _amounts(key: str, parent: Variable) -> Floats:
    """The numbers that the states spell, or else their positions."""
    spelled = [read_number(label) for label in parent.states]
    if None not in spelled:
        return np.array(spelled, float)
    if parent.size == 2:
        check_polarity(key, parent)
    return np.arange(parent.size, dtype=float)


def _look_up(values: Mapping[str, Floats], tree: ast.expr) -> Floats:
    match tree:
        case ast.Name(name) if name in values:
            return values[name]
        case ast.Call(ast.Name(name)) if name in PRIORS:
            raise InputError(
                f"{name}(...) is drawn once for a world, so name it in [draws]; "
                "for noise in each row, give sd or add a hidden variable"
            )
        case ast.Call(ast.Name(name)):
            raise unknown("function", name, FUNCTIONS)
    raise unknown("variable, parameter or draw", ast.unparse(tree), values)


def _tabulated(timeline: Timeline, node: Node) -> Equation:
    """A discrete variable of discrete parents, whose chances are looked up in its table."""
    shape = (*(timeline.variables[parent].size for parent in node.parents), len(node.states))
    if np.prod(shape, dtype=float) * node.mechanism.worlds > MAX_TABLE:
        raise TooLarge(f"{timeline.key(node.name)}.parents: too many for a file with equations")
    table = node.mechanism.table(shape)

    def chances(*parents: Floats, table_number: Floats) -> list[Floats]:
        rows = table[tuple(index.astype(int) for index in (table_number, *parents))]
        return list(np.moveaxis(rows, -1, 0))

    return Equation(
        node.name,
        chances,
        node.parents,
        states=node.states,
        hidden=node.hidden,
        parameters={"table_number": np.arange(len(table))},
        formula="by a table",
    )


def _weights(equation: Equation) -> dict[str, Floats] | None:
    """A numeric variable's linear form, if it has one."""
    if equation.states or not isinstance(equation.function, _Formulas):
        return None
    numbers = {name: np.asarray(value, float) for name, value in equation.parameters.items()}
    with np.errstate(all="ignore"):
        form = linear_form(equation.function.trees[0], equation.parents, partial(_look_up, numbers))
    # A weight that is no number is left to the general world, which names the trial.
    return form if form and all(np.isfinite(weight).all() for weight in form.values()) else None


def _linear(equations: Sequence[Equation], forms: Sequence[Mapping[str, Floats]]) -> LinearWorld:
    names = [equation.name for equation in equations]
    worlds = max(len(one) for equation in equations for one in equation.by_world())
    weights = np.zeros((worlds, len(names), len(names)))
    intercepts, scales = np.zeros((2, worlds, len(names)))
    for child, (equation, form) in enumerate(zip(equations, forms, strict=True)):
        intercepts[:, child], scales[:, child] = form.get(CONSTANT, 0), equation.sd
        for parent in equation.parents:
            weights[:, names.index(parent), child] = form[parent]
    shocks = [equation.shock for equation in equations]
    hidden = [equation.name for equation in equations if equation.hidden]
    return LinearWorld(names, weights, intercepts, scales, shocks, hidden)
