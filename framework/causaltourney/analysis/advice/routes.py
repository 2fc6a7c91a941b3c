"""How each action's effect is read from the table: by experiment, by adjustment, or not at all."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from causaltourney.analysis.advice.study import Study
from causaltourney.arrays import Bools
from causaltourney.errors import InputError
from causaltourney.learning.doubly_robust.estimates import Estimates
from causaltourney.learning.doubly_robust.rows import Rows
from causaltourney.model.actions import Action

LEAST_EXPERIMENT = 10
"""The rows from which an experiment on an action outranks what was observed of it."""


class Method(StrEnum):
    """What an estimate rests on."""

    EXPERIMENT = "experiment"
    RANDOMIZED = "randomized"
    ADJUSTMENT = "adjustment"
    INSTRUMENT = "instrument"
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
    """The way to the effects of some actions on one lever.

    ``columns`` are those adjusted for, or used by the ``formula``. The role of the ``open`` ones is
    not known: each may precede the lever or follow it.
    """

    lever: str
    actions: tuple[Action, ...]
    method: Method
    columns: tuple[str, ...] = ()
    open: tuple[str, ...] = ()
    formula: Callable[[Rows, Sequence[int]], Estimates] | None = None
    contradictions: tuple[Contradiction, ...] = ()
    instrument: str | None = None

    def rows(self, study: Study) -> Rows:
        """The rows that this route draws on."""
        regime = study.under(self.lever if self.method is Method.EXPERIMENT else None)
        arms = None if self.method is Method.NO_EFFECT else self.instrument or self.lever
        return study.rows(arms).take(regime)


def plan_routes(
    study: Study, observational: Callable[[Study, str, tuple[Action, ...]], Route]
) -> list[Route]:
    """Routes for all actions. Those that no design settles take the ``observational`` one."""
    routes, request = [], study.request
    background = tuple(name for name in study.before if name not in study.levers)
    for name, lever in study.levers.items():
        if request.instrument:
            route = Route(name, lever.actions, Method.INSTRUMENT, background, study.unclassified)
            routes.append(replace(route, instrument=request.instrument))
        elif name in request.randomized:
            if study.experiment:
                raise InputError(
                    f"--randomized does not go with the experiments in {study.experiment.name}"
                )
            routes.append(Route(name, lever.actions, Method.RANDOMIZED, background))
        else:
            if tested := _tested(study, name):
                routes.append(Route(name, tested, Method.EXPERIMENT, background))
            if rest := tuple(action for action in lever.actions if action not in tested):
                routes.append(observational(study, name, rest))
    return routes


def _tested(study: Study, name: str) -> tuple[Action, ...]:
    """The actions on a lever that experiments show better than observation does."""
    lever, tried = study.levers[name], study.under(name)
    if not tried.any():
        return ()
    rows, seen = study.rows(name), study.under(None)

    def outranks(shown: Bools) -> bool:
        count = float(rows.counts @ (tried & shown))
        return bool(count and count >= min(LEAST_EXPERIMENT, float(rows.counts @ (seen & shown))))

    if lever.variable.numeric:
        return lever.actions if outranks(rows.arms >= 0) else ()
    return tuple(action for action in lever.actions if outranks(rows.arms == action.state))


def by_roles(study: Study, lever: str, actions: tuple[Action, ...]) -> Route:
    """Adjust for all that is known to come earlier. Unordered levers leave each other open."""
    others = [name for name in study.levers if name != lever]
    earlier = [name for name in study.before if name not in study.levers]
    earlier += [name for name in others if lever_rank(study, name) < lever_rank(study, lever)]
    beside = [name for name in others if lever_rank(study, name) == lever_rank(study, lever)]
    return Route(lever, actions, Method.ADJUSTMENT, tuple(earlier), (*study.unclassified, *beside))


def lever_rank(study: Study, lever: str) -> int:
    """Levers named as before come first and those named as after last, each in the order given."""
    if lever in study.before:
        return study.before.index(lever) - len(study.before)
    return study.after.index(lever) + 1 if lever in study.after else 0
