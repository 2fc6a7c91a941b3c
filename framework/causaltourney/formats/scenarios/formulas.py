"""The values that formulas such as ``"0.5 * uniform(0, top)"`` have in each world."""

import ast
import hashlib
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial

import numpy as np

from causaltourney.arrays import Floats
from causaltourney.contracts.parameters import Value
from causaltourney.contracts.scenario import Draw
from causaltourney.errors import InputError, TooLarge, at, unknown
from causaltourney.formats.scenarios.document import Each, Flag, Number, below
from causaltourney.formats.scenarios.expressions import FUNCTIONS, evaluate, names_in, parse
from causaltourney.formats.scenarios.priors import PRIORS, Size
from causaltourney.model.graphs import topological_order

MAX_FIXED = 2**24
"""The most table entries in a file."""
MAX_DRAWN = 50_000
"""The most numbers that one world may draw."""

_JOINT = {"dirichlet": "a whole table or row", "sparse_strong": "all the strengths of a variable"}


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
        self.named = {name: np.asarray(value, float) for name, value in parameters.items()}
        for name in _in_order(draws):
            self.named[name] = self._evaluate(below("draws", name), draws[name], 1)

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

    def properties(self, formulas: Mapping[str, Number]) -> dict[str, Floats]:
        """Each formula's value in each world. It draws nothing, and is NaN where not finite."""

        def leaf(tree: ast.expr) -> Floats:
            if isinstance(tree, ast.Call) and ast.unparse(tree.func) in {*PRIORS, *_JOINT}:
                raise InputError("a property cannot draw; name the prior in [draws], and use that")
            if isinstance(tree, ast.Call):
                raise unknown("function", ast.unparse(tree.func), FUNCTIONS)
            if (name := ast.unparse(tree)) not in self.named:
                raise unknown("parameter or draw", name, self.named)
            return self.named[name]

        found = {}
        for name, formula in formulas.items():
            self.reserve(key := below("properties", name), 1, drawn=True)
            with at(key), np.errstate(all="ignore"):
                values = np.broadcast_to(evaluate(parse(str(formula)), leaf), (self.worlds, 1))
            found[name] = np.where(np.isfinite(values), values, np.nan)[:, 0]
        return found

    def flag(self, key: str, flag: Flag) -> bool:
        """Whether a switch is on."""
        return flag if isinstance(flag, bool) else self.fixed(key, flag) != 0

    def arguments(self, key: str, given: object, prior: str) -> list[float] | None:
        """The arguments of a joint prior, if that is what was given."""
        if isinstance(given, str):
            with at(key):
                tree = parse(given)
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
                tree = parse(number)
            stream = cache(partial(self.stream, key))
            if any(map(self._is_drawn, names_in(tree))):
                self.reserve(key, count, drawn=True)
            with at(key), np.errstate(all="ignore"):
                value = evaluate(tree, partial(self._leaf, stream, (self.worlds, count)))
        if not np.isfinite(value).all():
            raise InputError(f"{key}: {number} gives no finite number")
        return value

    def _is_drawn(self, name: str) -> bool:
        return self.named[name].ndim > 0 if name in self.named else name in PRIORS

    def _leaf(
        self, stream: Callable[[], np.random.Generator], size: Size, tree: ast.expr
    ) -> Floats:
        if isinstance(tree, ast.Call):
            name = ast.unparse(tree.func)
            if name in _JOINT:
                raise InputError(f"{name}(...) can only stand alone, for {_JOINT[name]}")
            if name not in PRIORS:
                raise unknown("prior", name, [*PRIORS, *_JOINT, *FUNCTIONS])
            needed, prior = PRIORS[name]
            if len(tree.args) != needed:
                raise InputError(f"{name} takes {needed} numbers, not {len(tree.args)}")
            leaf = partial(self._leaf, stream, size)
            return prior(stream(), size, *[evaluate(argument, leaf) for argument in tree.args])
        if (name := ast.unparse(tree)) in self.named:
            return self.named[name]
        if name in PRIORS or name in _JOINT:
            raise InputError(f"{name} is a prior, and needs its numbers: {name}(...)")
        raise unknown("parameter or draw", name, self.named)


def chances(key: str, values: Floats) -> Floats:
    """The values, if all are probabilities."""
    outside = values[(values < -1e-12) | (values > 1 + 1e-12)]
    if outside.size:
        raise InputError(f"{key}: must be between 0 and 1, but can be {outside[0]:g}")
    return np.clip(values, 0, 1)


def by_name[Member](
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


def _in_order(draws: Mapping[str, Number]) -> tuple[str, ...]:
    """The names of the draws, each after those that it uses."""
    uses = {}
    for name, number in draws.items():
        with at(below("draws", name)):
            used = names_in(parse(number)) if isinstance(number, str) else ()
        uses[name] = sorted(other for other in used if other in draws)
    with at("draws"):
        return topological_order(uses)
