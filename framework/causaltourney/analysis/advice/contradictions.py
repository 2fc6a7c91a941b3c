"""The independences on which a route rests, tested against the observed rows."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from causaltourney.analysis.advice.dependence import Dependence, dependence
from causaltourney.analysis.advice.formula import find_estimand
from causaltourney.analysis.advice.readings import thinned
from causaltourney.analysis.advice.routes import Contradiction, Method, Route
from causaltourney.analysis.advice.study import Study
from causaltourney.learning.doubly_robust.rows import Rows
from causaltourney.model.graphs import Parents, ancestors, descendants, topological_order
from causaltourney.model.separation import d_separated, separator

LEVEL = 0.01
"""The most that the chance may be of rejecting a true graph, over all levers and tests."""
_SLIGHT = 0.02
_SLIGHT_SHARE = 0.2
"""A dependence is let pass if it is both slight and under this share of the lever's own."""
_WORK = 500_000
"""The rows that all tests together may use. Of a longer table they use a sample."""
_SAMPLE_SIZES = (50_000, 200_000)


@dataclass(frozen=True)
class _ImpliedIndependence:
    first: str
    second: str
    given: tuple[str, ...]


_Premise = tuple[_ImpliedIndependence, ...]
"""Independences that the graph implies, of which a route needs at least one."""


def find_contradictions(
    study: Study, route: Route, parents: Parents, hidden: Collection[str]
) -> tuple[Contradiction, ...]:
    """The independences that the route needs and the rows reject, the clearest first."""
    graph = _Implications(parents, hidden, route.lever, study.target)
    if route.method is Method.NO_EFFECT:
        premises = list(graph.without_effect())
    elif route.method is Method.ADJUSTMENT:
        premises = [*graph.unconfounded(route.columns), *graph.mediated(route.columns)]
    else:
        premises = list(graph.around(route.columns, unrelated=study.before))
    if not premises:
        return ()
    most = int(np.clip(_WORK // (len(premises) * len(study.levers)), *_SAMPLE_SIZES))
    rows = thinned(study.independent(route.rows(study)), most)
    level = LEVEL / len(premises) / len(study.levers)
    rejected = [found for premise in premises if (found := _rejected(study, rows, premise, level))]
    if route.method is Method.FORMULA:
        rejected = [found for found in rejected if any(map(graph.shapes_formula, found))]
    elif rejected and route.method is Method.ADJUSTMENT:
        signal = _test(study, rows, _ImpliedIndependence(route.lever, study.target, route.columns))
        floor = min(_SLIGHT, _SLIGHT_SHARE * signal.strength)
        rejected = [found for found in rejected if min(r.strength for r in found.values()) >= floor]
    rejected.sort(key=lambda found: -min(result.strength for result in found.values()))
    return tuple(
        Contradiction(route.lever, one.first, one.second, one.given, result.p_value)
        for found in rejected
        for one, result in found.items()
    )


def _rejected(
    study: Study, rows: Rows, premise: _Premise, level: float
) -> dict[_ImpliedIndependence, Dependence]:
    """The results of a premise's tests if all reject, and otherwise none."""
    results = {}
    for independence in premise:
        results[independence] = _test(study, rows, independence)
        if results[independence].p_value > level:
            return {}
    return results


def _test(study: Study, rows: Rows, independence: _ImpliedIndependence) -> Dependence:
    """On the rows that have a value in all its columns."""
    names = (independence.first, independence.second, *independence.given)
    columns = [study.table[name] for name in names]
    rows = rows.take(~np.any([column.missing[rows.numbers] for column in columns], axis=0))
    if not len(rows.weights):
        return Dependence()
    first, second, *given = ((c.numbers if c.numeric else c.codes)[rows.numbers] for c in columns)
    return dependence(first, second, given, rows.counts)


class _Implications:
    """What a graph implies about the effect of one lever."""

    def __init__(self, parents: Parents, hidden: Collection[str], lever: str, target: str) -> None:
        self._parents, self._hidden, self._lever, self._target = parents, hidden, lever, target
        self._observed = [name for name in topological_order(parents) if name not in hidden]
        self._later = descendants(parents, [lever])

    def unconfounded(self, adjusted: tuple[str, ...]) -> Iterator[_Premise]:
        """An earlier column may be left out of the adjustment if, given the rest, it is unrelated
        to the lever, or to the target given the lever too."""
        for name in self._observed:
            if name not in self._later and name not in adjusted:
                options = (
                    _ImpliedIndependence(name, self._lever, adjusted),
                    _ImpliedIndependence(name, self._target, (*adjusted, self._lever)),
                )
                if implied := tuple(filter(self._implies, options)):
                    yield implied

    def mediated(self, adjusted: tuple[str, ...]) -> Iterator[_Premise]:
        """Where the lever acts only through other columns, any further link may be a back door."""
        on_the_way = self._later & ancestors(self._parents, [self._target])
        for name in self._observed:
            if name in on_the_way and name != self._lever:
                yield from self._apart(self._lever, name, adjusted)

    def without_effect(self) -> Iterator[_Premise]:
        """Neither the lever nor any of its effects causes the target."""
        possible = self._later - descendants(self._parents, [self._target])
        for name in self._observed:
            if name in possible:
                yield from self._apart(self._target, name)

    def around(self, used: Sequence[str], unrelated: Sequence[str]) -> Iterator[_Premise]:
        """The missing edges at the columns of a formula. None is drawn among the ``unrelated``."""
        core = {self._lever, self._target, *used}
        for pair in combinations(self._observed, 2):
            if core.intersection(pair) and not set(pair) <= set(unrelated):
                yield from self._apart(*pair)

    def shapes_formula(self, independence: _ImpliedIndependence) -> bool:
        """Whether some edge between the two columns would change the formula."""
        pair = first, second = independence.first, independence.second
        parents, shared = self._parents, "\0shared"
        mended = [{**parents, shared: (), **{name: (*parents[name], shared) for name in pair}}]
        for cause, effect in (pair, (second, first)):
            if effect not in ancestors(parents, [cause]):
                mended.append({**parents, effect: (*parents[effect], cause)})

        def tables(graph: Parents) -> set[tuple[str, frozenset[str]]]:
            estimand = find_estimand(graph, {*self._hidden, shared}, self._lever, self._target)
            terms = estimand.conditionals if estimand else ()
            return {(term.variable, frozenset(term.given)) for term in terms}

        return any(tables(graph) != tables(parents) for graph in mended)

    def _implies(self, one: _ImpliedIndependence) -> bool:
        return d_separated(self._parents, one.first, one.second, one.given)

    def _apart(self, first: str, second: str, adjusted: Sequence[str] = ()) -> Iterator[_Premise]:
        """That two columns are independent given the second's causes and what else it takes."""
        if first in self._parents[second]:
            return
        causes = [name for name in self._parents[second] if name not in self._hidden]
        given = tuple(dict.fromkeys((*adjusted, *causes)))
        if not self._implies(_ImpliedIndependence(first, second, given)):
            earlier = ancestors(self._parents, [first, second]) - {first, second, *given}
            candidates = [name for name in self._observed if name in earlier]
            if (more := separator(self._parents, first, second, candidates, given)) is None:
                return
            given += tuple(more)
        yield (_ImpliedIndependence(first, second, given),)
