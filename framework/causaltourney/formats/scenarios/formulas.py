"""Formulas such as ``"0.5 * uniform(0, top)"``. They are parsed and walked, never run as code."""

import ast
import hashlib
from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache, partial
from typing import TypeVar

import numpy as np

from causaltourney.arrays import Floats
from causaltourney.contracts.parameters import Value
from causaltourney.contracts.scenario import Draw
from causaltourney.errors import InputError, TooLarge, at, unknown
from causaltourney.formats.scenarios.document import Each, Flag, Number, below
from causaltourney.formats.scenarios.priors import PRIORS, Size
from causaltourney.model.graphs import topological_order

Member = TypeVar("Member")

MAX_FORMULA = 200
MAX_FIXED = 2**24
"""The most table entries in a file."""
MAX_DRAWN = 50_000
"""The most numbers that one world may draw."""

_OPERATORS: dict[type, np.ufunc] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
}
_JOINT = {"dirichlet": "a whole table or row", "sparse_strong": "all the strengths of a variable"}
_FORM = "expected a number such as 0.5, or a formula of numbers, names, priors and + - * / **"


class Numbers:
    """The values of a file's numbers in the worlds of one draw.

    Each key has a random stream of its own, so its values do not depend on the rest of the file.
    """

    def __init__(
        self, draw: Draw, parameters: Mapping[str, Value], draws: Mapping[str, Number]
    ) -> None:
        self.worlds = draw.size
        self._entropy = int(draw.rng.integers(2**63))
        self._entries = {False: 0, True: 0}
        self._named = {name: np.asarray(value, float) for name, value in parameters.items()}
        for name in _in_order(draws):
            self._named[name] = self._evaluate(below("draws", name), draws[name], 1)

    def stream(self, key: str) -> np.random.Generator:
        """The random numbers that belong to a key."""
        digest = hashlib.blake2b(key.encode(), digest_size=16).digest()
        return np.random.default_rng([self._entropy, int.from_bytes(digest)])

    def reserve(self, key: str, entries: int, drawn: bool) -> None:
        """Count numbers against the limits, before they are made."""
        self._entries[drawn] += entries
        limit, what = (MAX_DRAWN, "drawn numbers") if drawn else (MAX_FIXED, "table entries")
        if self._entries[drawn] > limit:
            raise TooLarge(f"{key}: a world is limited to {limit:,} {what}")

    def repeated(self, key: str, number: Number, count: int = 1) -> Floats:
        """``count`` values of one number, each drawn anew, with axes (worlds or 1, count)."""
        value = self._evaluate(key, number, count)
        return np.broadcast_to(value, (len(value) if value.ndim else 1, count))

    def listed(self, keys: Sequence[str], numbers: Sequence[Number]) -> Floats:
        """A value for each number, with axes (worlds or 1, numbers)."""
        values = [self.repeated(*pair)[:, 0] for pair in zip(keys, numbers, strict=True)]
        return np.stack(np.broadcast_arrays(*values), axis=1) if values else np.empty((1, 0))

    def each(
        self, key: str, given: Each | None, names: Sequence[str], default: float | None = None
    ) -> Floats:
        """A value for each name, with axes (worlds or 1, names)."""
        if given is None or isinstance(given, dict):
            given = by_name(key, given or {}, names, default)
        elif not isinstance(given, list):
            given = [given] * len(names)
        elif len(given) != len(names):
            listing = ", ".join(names) or "none"
            raise InputError(f"{key}: expected {len(names)} ({listing:.200}), not {len(given)}")
        return self.listed([below(key, name) for name in names], given)

    def fixed(self, key: str, number: Number) -> float:
        """A number that must be the same in every world."""
        value = self._evaluate(key, number, 1)
        if value.ndim:
            raise InputError(f"{key}: it may use parameters, but no prior and no draw")
        return float(value)

    def flag(self, key: str, flag: Flag) -> bool:
        """Whether a switch is on."""
        return flag if isinstance(flag, bool) else self.fixed(key, flag) != 0

    def arguments(self, key: str, given: object, prior: str) -> list[float] | None:
        """The arguments of a joint prior, if that is what was given."""
        if isinstance(given, str):
            with at(key):
                tree = _parse(given)
            match tree:
                case ast.Call(ast.Name(name), arguments, []) if name == prior:
                    return [self.fixed(key, ast.unparse(argument)) for argument in arguments]
        return None

    def _evaluate(self, key: str, number: Number, count: int) -> Floats:
        """No axes if all worlds share the value, and otherwise (worlds, count or 1)."""
        if not isinstance(number, str):
            value = np.asarray(number, float)
        else:
            with at(key):
                tree = _parse(number)
            stream = cache(partial(self.stream, key))
            if any(map(self._is_drawn, _names(tree))):
                self.reserve(key, count, drawn=True)
            with at(key), np.errstate(all="ignore"):
                value = self._walk(tree, stream, (self.worlds, count))
        if not np.isfinite(value).all():
            raise InputError(f"{key}: {number} gives no finite number")
        return value

    def _is_drawn(self, name: str) -> bool:
        return self._named[name].ndim > 0 if name in self._named else name in PRIORS

    def _walk(
        self, tree: ast.expr, stream: Callable[[], np.random.Generator], size: Size
    ) -> Floats:
        match tree:
            case ast.Constant(int() | float() as number):
                return np.asarray(number, float)
            case ast.Name(name):
                if name not in self._named and (name in PRIORS or name in _JOINT):
                    raise InputError(f"{name} is a prior, and needs its numbers: {name}(...)")
                if name not in self._named:
                    raise unknown("parameter or draw", name, self._named)
                return self._named[name]
            case ast.UnaryOp(operator, operand) if type(operator) in _OPERATORS:
                return np.asarray(_OPERATORS[type(operator)](self._walk(operand, stream, size)))
            case ast.BinOp(left, combine, right) if type(combine) in _OPERATORS:
                sides = self._walk(left, stream, size), self._walk(right, stream, size)
                return np.asarray(_OPERATORS[type(combine)](*sides))
            case ast.Call(ast.Name(name), arguments, []):
                if name in _JOINT:
                    raise InputError(f"{name}(...) can only stand alone, for {_JOINT[name]}")
                if name not in PRIORS:
                    raise unknown("prior", name, [*PRIORS, *_JOINT])
                needed, prior = PRIORS[name]
                if len(arguments) != needed:
                    raise InputError(f"{name} takes {needed} numbers, not {len(arguments)}")
                return prior(stream(), size, *[self._walk(a, stream, size) for a in arguments])
        raise InputError(f"{_FORM}, not {ast.unparse(tree)!r}")


def chances(key: str, values: Floats) -> Floats:
    """The values, if all are probabilities."""
    outside = values[(values < -1e-12) | (values > 1 + 1e-12)]
    if outside.size:
        raise InputError(f"{key}: must be between 0 and 1, but can be {outside[0]:g}")
    return np.clip(values, 0, 1)


def by_name(
    key: str, given: Mapping[str, Member], names: Sequence[str], default: Member | None = None
) -> list[Member]:
    """The entries of a table in the order of ``names``, which must be its keys."""
    known, ordered = set(names), []
    for name in given:
        if name not in known:
            raise InputError(f"{key}: {unknown('key', name, names)}")
    for name in names:
        if (member := given.get(name, default)) is None:
            raise InputError(f"{below(key, name)}: missing")
        ordered.append(member)
    return ordered


@lru_cache(maxsize=4096)
def _parse(formula: str) -> ast.expr:
    if len(formula) > MAX_FORMULA:
        raise TooLarge(f"a formula is limited to {MAX_FORMULA} characters; name parts in [draws]")
    try:
        if "#" not in formula:
            return ast.parse(" ".join(formula.split()), mode="eval").body
    except (SyntaxError, ValueError):
        pass
    raise InputError(f"{_FORM}, not {formula!r}")


@lru_cache(maxsize=4096)
def _names(tree: ast.expr) -> frozenset[str]:
    return frozenset(node.id for node in ast.walk(tree) if isinstance(node, ast.Name))


def _in_order(draws: Mapping[str, Number]) -> tuple[str, ...]:
    """The names of the draws, each after those that it uses."""
    uses = {}
    for name, number in draws.items():
        with at(below("draws", name)):
            used = _names(_parse(number)) if isinstance(number, str) else ()
        uses[name] = sorted(other for other in used if other in draws)
    with at("draws"):
        return topological_order(uses)
