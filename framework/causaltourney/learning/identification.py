"""Identifying the effect of an intervention from observations, despite hidden causes.

The algorithm is that of Tian & Pearl (2002), which Shpitser & Pearl (2006) show to be complete:
where it fails, no formula exists. Graphs are arrays over the variables, in the order of ``names``:
``edges`` has axes (parent, child), and ``confounded`` marks the pairs that share a hidden cause.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import compress

import numpy as np

from causaltourney.arrays import Bools, Floats
from causaltourney.errors import InputError, unknown
from causaltourney.learning.adjustment import mixed_values
from causaltourney.learning.estimands import Conditional, Estimand, Expression, Quotient, Sum
from causaltourney.learning.goals import expected_under
from causaltourney.model.actions import Action
from causaltourney.model.graphs import Parents, ancestors, topological_order
from causaltourney.model.utility import Term, Utility
from causaltourney.model.variables import Setting
from causaltourney.problems.data import Data
from causaltourney.problems.goal import Goal

__all__ = ["Unidentifiable", "identified_value", "identify"]

_WIDE = 7
"""A table over more variables than this is worth avoiding."""


class Unidentifiable(Exception):
    """Two worlds with this graph can agree on all observations and differ in the effect."""


def identify(
    names: Sequence[str],
    edges: Bools,
    confounded: Bools,
    outcome: str | Sequence[str],
    levers: Iterable[str],
) -> Estimand:
    """The formula for P(outcome | do(levers)) in terms of observations, or ``Unidentifiable``.

    ``outcome`` may be several variables. Where the formula would need a wide table, the variables
    that it can do without are left out.
    """
    outcomes, levers = (outcome,) if isinstance(outcome, str) else tuple(outcome), tuple(levers)
    named = (*outcomes, *levers)
    for name in named:
        if name not in names:
            raise unknown("variable", name, names)
    if len(set(named)) < len(named):
        listing = " and ".join(outcomes)
        raise InputError(f"the outcome {listing} and the levers must be different variables")

    def listed(marks: Bools) -> dict[str, tuple[str, ...]]:
        columns = zip(names, np.asarray(marks, bool).T, strict=True)
        return {name: tuple(compress(names, c)) for name, c in columns}

    parents = listed(edges)
    parents = {name: parents[name] for name in topological_order(parents)}
    diagram = _MixedGraph(parents, listed(confounded | confounded.T)).above(outcomes)
    best = _estimand(diagram, outcomes, levers)
    for name in list(diagram.parents)[::-1]:
        if best.width > _WIDE and name not in named:
            try:
                fewer = _estimand(smaller := diagram.hiding(name), outcomes, levers)
            except Unidentifiable:
                continue
            diagram, best = smaller, fewer if fewer.width < best.width else best
    return best


def identified_value(
    data: Data,
    edges: Bools,
    confounded: Bools,
    target: Goal | Setting,
    settings: Sequence[Setting] | Action,
    pseudo_count: float = 0.0,
) -> Floats:
    """The expected utility under ``settings``, from the observed rows: a number, or (trials).

    With an action in their place, it is that action's, less its cost.
    """
    goal = Goal.of(target).posed(data.variables)
    perfect = identified_utility(data.as_batch(), edges, confounded, goal.utility, pseudo_count)
    if isinstance(settings, Action):
        values = goal.net(mixed_values([settings], perfect), [settings])[:, 0]
    elif goal.has_costs:
        raise InputError("a goal with costs needs an action in place of the settings")
    else:
        values = perfect(tuple(settings))
    return values if data.batched else values[0]


def identified_utility(
    data: Data, edges: Bools, confounded: Bools, utility: Utility, pseudo_count: float = 0.0
) -> Callable[[tuple[Setting, ...]], Floats]:
    """The function from some settings to the expected utility (trials) under them, in a batch."""

    @cache
    def distribution(levers: tuple[str, ...], outcomes: tuple[str, ...]) -> Floats:
        estimand = identify(data.names, edges, confounded, outcomes, levers)
        return estimand.estimate(data, pseudo_count)

    def under(settings: tuple[Setting, ...]) -> Floats:
        def mean(term: Term) -> Floats:
            table = distribution(tuple(setting.variable for setting in settings), term.variables)
            for setting in settings:
                table = table[:, setting.state]
            return term.total(table)

        return expected_under(utility, settings, data.trials, mean)

    return under


@dataclass(frozen=True, eq=False)
class _MixedGraph:
    """Each variable's parents and confounded ``partners``, with parents listed before children."""

    parents: Parents
    partners: Parents

    def among(self, members: Iterable[str]) -> _MixedGraph:
        kept = set(members)

        def cut(links: Parents) -> Parents:
            return {v: [u for u in links[v] if u in kept] for v in self.parents if v in kept}

        return _MixedGraph(cut(self.parents), cut(self.partners))

    def above(self, members: Iterable[str]) -> _MixedGraph:
        return self.among(ancestors(self.parents, members))

    def district(self, member: str) -> list[str]:
        """The variables that hidden causes link to this one: its c-component."""
        linked = ancestors(self.partners, [member])
        return [name for name in self.parents if name in linked]

    def hiding(self, name: str) -> _MixedGraph:
        """The latent projection that hides one variable."""
        below = [child for child, above in self.parents.items() if name in above]
        parents, partners = dict(self.parents), dict(self.partners)
        for child in below:
            parents[child] = list({*parents[child], *parents[name]})
            partners[child] = list({*partners[child], *below, *self.partners[name]} - {child})
        for other in self.partners[name]:
            partners[other] = list({*partners[other], *below} - {other})
        return _MixedGraph(parents, partners).among(parents.keys() - {name})

    def conditional(self, name: str) -> Conditional:
        """P(variable | all before it), given only those on which it depends."""
        earlier = self._order[: self._order.index(name) + 1]
        district = self.among(earlier).district(name) if self.partners[name] else [name]
        given = set(district).union(*(self.parents[member] for member in district))
        return Conditional(name, tuple(other for other in earlier[:-1] if other in given))

    @cached_property
    def _order(self) -> list[str]:
        return list(self.parents)


def _estimand(diagram: _MixedGraph, outcomes: tuple[str, ...], levers: tuple[str, ...]) -> Estimand:
    # The effect is a sum of products of Q[D], for the districts D of the outcome's ancestors
    # once the levers are gone. Q[D] is P(D | do(all else)).
    rest = diagram.among(diagram.parents.keys() - set(levers)).above(outcomes)
    terms: list[Expression] = []
    for name in rest.parents:
        if (district := rest.district(name))[0] == name:
            # Q of a district of the whole graph is a product of observed conditionals.
            whole = diagram.district(name)
            known: list[Expression] = [diagram.conditional(member) for member in whole]
            narrowed = _narrow(district, diagram.among(whole), known)
            if narrowed is None:
                culprits = " and ".join(lever for lever in levers if lever in whole)
                below = (v for v in district if not set(levers).isdisjoint(diagram.parents[v]))
                raise Unidentifiable(
                    f"the effect of {' and '.join(levers)} on {' and '.join(outcomes)} cannot be "
                    f"identified: hidden causes may link {culprits} to {next(below, name)}"
                )
            terms += narrowed
    # The true value does not depend on any other variable that is left, so average over it.
    idle = {v for term in terms for v in term.scope} - {*rest.parents, *levers}
    terms += [Conditional(name, ()) for name in diagram.parents if name in idle]
    summed = [name for name in diagram.parents if name in idle or name in rest.parents]
    return Estimand(
        outcomes, levers, Sum.of([name for name in summed if name not in outcomes], terms)
    )


def _narrow(
    wanted: list[str], district: _MixedGraph, terms: list[Expression]
) -> list[Expression] | None:
    """The factors of Q[wanted] from those of Q[district], one for each member; None at a hedge."""
    members, above = list(district.parents), district.above(wanted)
    if len(wanted) == len(members):
        return terms
    if len(above.parents) == len(members):
        return None
    # Summing out what is no ancestor of the wanted variables gives Q of their ancestors.
    kept = list(above.parents)
    ancestral = Sum.of([name for name in members if name not in kept], terms)
    if len(kept) == len(wanted):
        return [ancestral]
    # That splits into districts as a distribution does, by its own conditionals.
    smaller = above.district(wanted[0])
    conditionals: list[Expression] = [
        Quotient(Sum.of(kept[at + 1 :], [ancestral]), Sum.of(kept[at:], [ancestral]), name)
        for at, name in enumerate(kept)
        if name in smaller
    ]
    return _narrow(wanted, above.among(smaller), conditionals)
