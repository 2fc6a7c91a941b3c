"""The syntax of formulas, and their arithmetic. They are parsed and walked, never run as code."""

import ast
from collections.abc import Callable, Collection
from functools import lru_cache

import numpy as np

from causaltourney.arrays import Floats
from causaltourney.errors import InputError, TooLarge

MAX_FORMULA = 200
CONSTANT = ""
"""The key of a linear form's constant."""

Leaf = Callable[[ast.expr], Floats]
"""The value of a name, or of a call of anything but a function."""

FUNCTIONS: dict[str, tuple[int, Callable[..., Floats]]] = {
    "exp": (1, np.exp),
    "log": (1, np.log),
    "sqrt": (1, np.sqrt),
    "sin": (1, np.sin),
    "cos": (1, np.cos),
    "tanh": (1, np.tanh),
    "logistic": (1, lambda x: 1 / (1 + np.exp(-x))),
    "abs": (1, np.abs),
    "step": (1, lambda x: np.heaviside(x, 0)),
    "min": (2, np.minimum),
    "max": (2, np.maximum),
}
"""Each function with its number of arguments."""

_OPERATORS: dict[type, np.ufunc] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
}
_FORM = "expected a number such as 0.5, or a formula of numbers, names, priors and + - * / **"


@lru_cache(maxsize=4096)
def parse(formula: str) -> ast.expr:
    """A formula's tree."""
    if len(formula) > MAX_FORMULA:
        raise TooLarge(f"a formula is limited to {MAX_FORMULA} characters; name parts in [draws]")
    try:
        if "#" not in formula:
            return ast.parse(" ".join(formula.split()), mode="eval").body
    except SyntaxError, ValueError:
        pass
    raise InputError(f"{_FORM}, not {formula!r}")


@lru_cache(maxsize=4096)
def names_in(tree: ast.expr) -> frozenset[str]:
    """All its names, also those that it calls."""
    return frozenset(node.id for node in ast.walk(tree) if isinstance(node, ast.Name))


@lru_cache(maxsize=4096)
def names_read(tree: ast.expr) -> frozenset[str]:
    """The names whose values it reads."""
    called = {node.func for node in ast.walk(tree) if isinstance(node, ast.Call)}
    return frozenset(n.id for n in ast.walk(tree) if isinstance(n, ast.Name) and n not in called)


def evaluate(tree: ast.expr, leaf: Leaf) -> Floats:
    """A formula's value, from left to right."""
    match tree:
        case ast.Constant(int() | float() as number):
            return np.asarray(number, float)
        case ast.UnaryOp(operator, operand) if type(operator) in _OPERATORS:
            return np.asarray(_OPERATORS[type(operator)](evaluate(operand, leaf)))
        case ast.BinOp(left, combine, right) if type(combine) in _OPERATORS:
            sides = evaluate(left, leaf), evaluate(right, leaf)
            return np.asarray(_OPERATORS[type(combine)](*sides))
        case ast.Call(ast.Name(name), arguments, []) if name in FUNCTIONS:
            needed, function = FUNCTIONS[name]
            if len(arguments) != needed:
                numbers = "1 number" if needed == 1 else f"{needed} numbers"
                raise InputError(f"{name} takes {numbers}, not {len(arguments)}")
            return np.asarray(function(*(evaluate(argument, leaf) for argument in arguments)))
        case ast.Name() | ast.Call(ast.Name(), _, []):
            return leaf(tree)
    raise InputError(f"{_FORM}, not {ast.unparse(tree)!r}")


def linear_form(tree: ast.expr, variables: Collection[str], leaf: Leaf) -> dict[str, Floats] | None:
    """The weight of each variable, and the ``CONSTANT``, if the formula is linear in them."""

    def is_constant(part: ast.expr) -> bool:
        return names_read(part).isdisjoint(variables)

    def scaled(part: ast.expr, factor: Floats | float) -> dict[str, Floats] | None:
        form = linear_form(part, variables, leaf)
        return form and {name: weight * factor for name, weight in form.items()}

    if is_constant(tree):
        return {CONSTANT: evaluate(tree, leaf)}
    match tree:
        case ast.Name(name):
            return {name: np.ones(())}
        case ast.UnaryOp(ast.UAdd() | ast.USub() as sign, operand):
            return scaled(operand, -1 if isinstance(sign, ast.USub) else 1)
        case ast.BinOp(left, ast.Add() | ast.Sub() as sign, right):
            first, second = scaled(left, 1), scaled(right, -1 if isinstance(sign, ast.Sub) else 1)
            if first and second:
                return first | {name: first.get(name, 0) + one for name, one in second.items()}
        case ast.BinOp(left, ast.Mult(), right) if is_constant(left):
            return scaled(right, evaluate(left, leaf))
        case ast.BinOp(left, ast.Mult(), right) if is_constant(right):
            return scaled(left, evaluate(right, leaf))
        case ast.BinOp(left, ast.Div(), right) if is_constant(right):
            return scaled(left, 1 / evaluate(right, leaf))
    return None
