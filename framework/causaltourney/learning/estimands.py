"""Formulas over observed probabilities, and their values on data."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from causaltourney.arrays import Floats, ratio
from causaltourney.learning.estimation import conditional
from causaltourney.model.elimination import evaluate, plan_elimination
from causaltourney.problems.data import Data

__all__ = ["Estimand"]

_Scope = tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Conditional:
    """The observed P(variable | given)."""

    variable: str
    given: _Scope

    @property
    def scope(self) -> _Scope:
        """The variables that the value depends on, in the order of its axes."""
        return (*self.given, self.variable)

    def __str__(self) -> str:
        return f"P({self.variable}{' | ' if self.given else ''}{', '.join(self.given)})"


@dataclass(frozen=True, eq=False)
class Sum:
    """The product of ``terms``, summed over some variables."""

    over: _Scope
    terms: tuple[Expression, ...]

    @classmethod
    def of(cls, over: Sequence[str], terms: Sequence[Expression]) -> Expression:
        """The sum, without the conditionals that it turns into 1."""
        over, terms = list(over), list(terms)
        for term in terms[::-1]:
            if not isinstance(term, Sum) and term.variable in over:  # noqa: SIM102
                if sum(term.variable in other.scope for other in terms) == 1:
                    over.remove(term.variable)
                    terms.remove(term)
        return terms[0] if len(terms) == 1 and not over else cls(tuple(over), tuple(terms))

    @cached_property
    def scope(self) -> _Scope:
        """The variables that the value depends on, in the order of its axes."""
        return tuple({v: 0 for term in self.terms for v in term.scope if v not in self.over})

    def __str__(self) -> str:
        parts = (f"[{term}]" if isinstance(term, Sum) else str(term) for term in self.terms)
        product = " ".join(parts) or "1"
        return f"Σ_{{{', '.join(self.over)}}} {product}" if self.over else product


@dataclass(frozen=True, eq=False)
class Quotient:
    """A conditional distribution of ``variable``, as one formula divided by another."""

    numerator: Expression
    denominator: Expression
    variable: str

    @cached_property
    def scope(self) -> _Scope:
        """The variables that the value depends on, in the order of its axes."""
        return tuple(dict.fromkeys((*self.numerator.scope, *self.denominator.scope)))

    def __str__(self) -> str:
        return f"({self.numerator}) / ({self.denominator})"


Expression = Conditional | Sum | Quotient


@dataclass(frozen=True, eq=False)
class Estimand:
    """P(outcomes | do(levers)) as a ``formula`` over observed probabilities. It prints as one."""

    outcomes: _Scope
    levers: _Scope
    formula: Expression

    def __str__(self) -> str:
        return str(self.formula)

    @property
    def outcome(self) -> str:
        """The only outcome."""
        (outcome,) = self.outcomes
        return outcome

    @cached_property
    def conditionals(self) -> tuple[Conditional, ...]:
        """The observed tables that the formula reads."""
        return tuple(term for term in _parts(self.formula, set()) if isinstance(term, Conditional))

    @property
    def width(self) -> int:
        """The most variables in one of those tables."""
        return max(len(term.scope) for term in self.conditionals)

    def estimate(self, data: Data, pseudo_count: float = 0.0) -> Floats:
        """The value on the observed rows, with axes (*levers, *outcomes) after any trial axis.

        ``pseudo_count`` is added to each cell. Given states that were never seen together, a
        variable is taken to be uniform. Each table is of the rows that are complete in it.
        """
        batch, values = data.as_batch(), dict[Expression, Floats]()

        def size(name: str) -> int:
            return data.sizes[data.axis(name)]

        def product(terms: Sequence[Expression], keep: _Scope, over: _Scope = ()) -> Floats:
            factors = [values[term] for term in terms]
            scopes = [term.scope for term in terms]
            for name in {*keep, *over}.difference(*scopes):
                factors.append(np.ones((1, size(name))))
                scopes.append((name,))
            axes = tuple(tuple(map(data.axis, scope)) for scope in scopes)
            plan = plan_elimination(axes, data.sizes, tuple(map(data.axis, keep)))
            return evaluate(plan, factors)[0] if factors else np.ones(1)

        for term in _parts(self.formula, set()):
            if isinstance(term, Conditional):
                values[term] = conditional(batch.counts_under(None, *term.scope), pseudo_count)
            elif isinstance(term, Sum):
                values[term] = product(term.terms, term.scope, term.over)
            else:
                top, bottom = (product([p], term.scope) for p in (term.numerator, term.denominator))
                values[term] = ratio(top, bottom, undefined=1 / size(term.variable))
        result = product([self.formula], (*self.levers, *self.outcomes))
        return result if data.batched else result[0]


def _parts(term: Expression, seen: set[Expression]) -> Iterator[Expression]:
    """Each part of a formula once, after its own parts."""
    if term not in seen:
        seen.add(term)
        if not isinstance(term, Conditional):
            inner = term.terms if isinstance(term, Sum) else (term.numerator, term.denominator)
            for part in inner:
                yield from _parts(part, seen)
        yield term
