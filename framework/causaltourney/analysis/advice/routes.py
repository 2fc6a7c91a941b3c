"""How each action's effect is read from the table: by experiment, by adjustment, or not at all."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

from causaltourney.analysis.advice.study import Study
from causaltourney.learning.doubly_robust.adjustment import Rows
from causaltourney.learning.doubly_robust.estimates import Estimates

LEAST_EXPERIMENT = 10
"""The rows from which an experiment on an action outranks what was observed of it."""


class Method(StrEnum):
    """What an estimate rests on."""

    EXPERIMENT = "experiment"
    ADJUSTMENT = "adjustment"
    FORMULA = "formula"
    NO_EFFECT = "no effect"
    UNIDENTIFIABLE = "unidentifiable"
    CONTRADICTED = "contradicted"

    @property
    def gives_estimate(self) -> bool:
        """Whether there is a way to the effect at all."""
        return self not in (Method.UNIDENTIFIABLE, Method.CONTRADICTED)


@dataclass(frozen=True)
class Contradiction:
    """By the graph, ``first`` and ``second`` are independent ``given`` some columns. The effect of
    the ``lever`` rests on that, but the rows reject it."""

    lever: str
    first: str
    second: str
    given: tuple[str, ...]
    p_value: float


@dataclass(frozen=True, eq=False)
class Route:
    """The way to the effects of some states of one lever.

    ``columns`` are those adjusted for, or used by the ``formula``. The role of the ``open`` ones is
    not known: each may precede the lever or follow it.
    """

    lever: str
    states: tuple[int, ...]
    method: Method
    columns: tuple[str, ...] = ()
    open: tuple[str, ...] = ()
    formula: Callable[[Rows, tuple[int, ...]], Estimates] | None = None
    contradictions: tuple[Contradiction, ...] = ()

    def rows(self, study: Study) -> Rows:
        """The rows that this route draws on."""
        regime = study.under(self.lever if self.method is Method.EXPERIMENT else None)
        return study.rows(None if self.method is Method.NO_EFFECT else self.lever).take(regime)


def plan_routes(
    study: Study, observational: Callable[[Study, str, tuple[int, ...]], Route]
) -> list[Route]:
    """Routes for all actions. Those without an experiment take the ``observational`` one."""
    routes = []
    background = tuple(name for name in study.before if name not in study.levers)
    for lever, states in study.levers.items():
        rows, tried, seen = study.rows(lever), study.under(lever), study.under(None)
        tested = tuple(
            state
            for state in (states if tried.any() else ())
            if (count := rows.weights @ (tried & (rows.arms == state)))
            and count >= min(LEAST_EXPERIMENT, rows.weights @ (seen & (rows.arms == state)))
        )
        if tested:
            routes.append(Route(lever, tested, Method.EXPERIMENT, background))
        if rest := tuple(state for state in states if state not in tested):
            routes.append(observational(study, lever, rest))
    return routes


def by_roles(study: Study, lever: str, states: tuple[int, ...]) -> Route:
    """Adjust for all that is known to come earlier. Unordered levers leave each other open."""
    others = [name for name in study.levers if name != lever]
    earlier = [name for name in study.before if name not in study.levers]
    earlier += [name for name in others if lever_rank(study, name) < lever_rank(study, lever)]
    beside = [name for name in others if lever_rank(study, name) == lever_rank(study, lever)]
    return Route(lever, states, Method.ADJUSTMENT, tuple(earlier), (*study.unclassified, *beside))


def lever_rank(study: Study, lever: str) -> int:
    """Levers named as before come first and those named as after last, each in the order given."""
    if lever in study.before:
        return study.before.index(lever) - len(study.before)
    return study.after.index(lever) + 1 if lever in study.after else 0
