"""What an outcome is worth: a weighted sum of products, each factor a function of one variable."""

import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from causaltourney.arrays import Array, Floats, ratio
from causaltourney.model.variables import Setting

ORDERINGS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}


@dataclass(frozen=True)
class Factor:
    """A number for each state of a variable. States past the end of ``weights`` have 0."""

    variable: str
    weights: tuple[float, ...]

    @staticmethod
    @lru_cache(maxsize=4096)
    def of(setting: Setting) -> Factor:
        """1 in one state, and 0 in the others."""
        return Factor(setting.variable, (0.0,) * setting.state + (1.0,))

    @cached_property
    def setting(self) -> Setting | None:
        """The state that it marks, if it is 1 there and 0 elsewhere."""
        marked = [state for state, weight in enumerate(self.weights) if weight]
        if len(marked) == 1 and self.weights[marked[0]] == 1:
            return Setting(self.variable, marked[0])
        return None

    def vector(self, size: int) -> Floats:
        """The weights of all ``size`` states."""
        return np.array(self.weights + (0.0,) * (size - len(self.weights)))

    def total(self, table: Array) -> Array:
        """The sum of its weights, weighted by a table whose last axis is its variable."""
        if self.setting is not None:
            return table[..., self.setting.state]
        return np.asarray((table * self.vector(table.shape[-1])).sum(axis=-1))

    def __call__(self, column: Floats) -> Floats:
        """Its value for each state index in a column, and NaN for NaN."""
        states = np.nan_to_num(column).astype(np.int64)
        vector = self.vector(int(states.max(initial=0)) + 1)
        return np.where(np.isnan(column), np.nan, vector[states])


@dataclass(frozen=True)
class Amount(Factor):
    """A numeric variable's own value."""

    weights: tuple[float, ...] = ()

    def __call__(self, column: Floats) -> Floats:
        return column


@dataclass(frozen=True)
class Threshold(Factor):
    """1 where a numeric variable passes any of some ``comparisons``, such as ``(">", 3.0)``."""

    weights: tuple[float, ...] = ()
    comparisons: tuple[tuple[str, float], ...] = ()

    def __call__(self, column: Floats) -> Floats:
        passes = [ORDERINGS[relation](column, number) for relation, number in self.comparisons]
        return np.where(np.isnan(column), np.nan, np.any(passes, axis=0))


@dataclass(frozen=True)
class Term:
    """``weight`` times the product of ``factors``, which are of different variables."""

    factors: tuple[Factor, ...]
    weight: float = 1.0

    @cached_property
    def variables(self) -> tuple[str, ...]:
        """The factors' variables."""
        return tuple(factor.variable for factor in self.factors)

    def total(self, table: Array) -> Array:
        """The sum of its values, weighted by a table whose last axes are its variables."""
        for factor in reversed(self.factors):
            table = factor.total(table)
        return table if self.weight == 1 else np.asarray(self.weight * table)

    def mean(self, table: Array) -> Floats:
        """Like ``total``, as a share of the table's own sum; NaN where that is zero."""
        return ratio(self.total(table), table.sum(axis=tuple(range(-len(self.factors), 0))))

    def __call__(self, column: Callable[[str], Floats]) -> Floats:
        """Its value in each row, given each variable's ``column``."""
        values = [factor(column(factor.variable)) for factor in self.factors]
        return np.asarray(self.weight * np.prod(values, axis=0))


@dataclass(frozen=True)
class Utility:
    """``constant`` plus the sum of ``terms``. Higher is better."""

    terms: tuple[Term, ...]
    constant: float = 0.0

    @classmethod
    def of(cls, target: Setting | Utility) -> Utility:
        """A setting as the utility that is 1 where it holds and 0 elsewhere."""
        return target if isinstance(target, Utility) else cls((Term((Factor.of(target),)),))

    @classmethod
    def summed(cls, terms: Iterable[Term], size: Callable[[str], int]) -> Utility:
        """The sum of some terms, with those of one variable merged, as each costs an inference."""
        vectors: dict[str, Floats] = {}
        joint = []
        for term in terms:
            if len(term.factors) > 1 or not term.factors[0].weights:
                joint.append(term)
            else:
                (name,) = term.variables
                vector = term.weight * term.factors[0].vector(size(name))
                vectors[name] = vectors.get(name, 0.0) + vector
        merged = (Term((Factor(name, tuple(v.tolist())),)) for name, v in vectors.items())
        return cls((*merged, *joint))

    @cached_property
    def variables(self) -> tuple[str, ...]:
        """The variables that it depends on."""
        return tuple(dict.fromkeys(name for term in self.terms for name in term.variables))

    @property
    def slopes(self) -> dict[str, float] | None:
        """Each variable's weight, if the utility is linear in the variables' columns.

        It is if each term is a numeric variable's amount, or a function of two states.
        """
        slopes = dict.fromkeys(self.variables, 0.0)
        for term in self.terms:
            factor, *others = term.factors
            if others or not (isinstance(factor, Amount) or len(factor.weights) == 2):
                return None
            slopes[factor.variable] += term.weight * np.diff(factor(np.arange(2.0))).item()
        return slopes

    def expected(self, distribution: Callable[..., Array]) -> Floats:
        """Its mean, where ``distribution(*names)`` gives counts or probabilities of variables.

        The variables are the last axes of those tables, and the result has the others.
        """
        means = (term.mean(distribution(*term.variables)) for term in self.terms)
        return np.asarray(sum(means, self.constant))

    def __call__(self, column: Callable[[str], Floats]) -> Floats:
        """Its value in each row, given each variable's ``column``; NaN if a value is missing."""
        return np.asarray(sum((term(column) for term in self.terms), self.constant))
