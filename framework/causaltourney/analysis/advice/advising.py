"""Which lever to pull, from a table of the user's own."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Unpack

from causaltourney.analysis.advice.answer import Advice
from causaltourney.analysis.advice.answering import answer
from causaltourney.analysis.advice.conclusion import Reason
from causaltourney.analysis.advice.diagram import Diagram, GraphSource, read_diagram
from causaltourney.analysis.advice.instrument import check_instrument
from causaltourney.analysis.advice.preparing import prepare_study
from causaltourney.analysis.advice.readings import Evidence, gather
from causaltourney.analysis.advice.reduction import reduce_study
from causaltourney.analysis.advice.request import Request
from causaltourney.analysis.advice.routes import by_roles, lever_rank, plan_routes
from causaltourney.analysis.advice.simulation import simulate
from causaltourney.analysis.advice.study import Study
from causaltourney.errors import InputError
from causaltourney.formats.tables import TableSource, read_table
from causaltourney.problems.goal import Goal
from causaltourney.tournament.execution import ExecutionOptions
from causaltourney.tournament.lookup import StrategySource, find_strategies, listed
from causaltourney.tournament.runner import Progress

Names = str | Iterable[str]
_TIMEOUT = 10.0
_NO_TOURNAMENT = (Reason.UNIDENTIFIABLE, Reason.CONTRADICTED, Reason.DEPENDS_ON_ROLE)


def advise(
    table: TableSource,
    target: Names | Goal,
    levers: Names = (),
    *,
    before: Names = (),
    after: Names = (),
    ignore: Names = (),
    ignore_rest: bool = False,
    graph: GraphSource | None = None,
    baseline: str | None = None,
    among: Names = (),
    randomized: Names = (),
    cluster: str | None = None,
    weight: str | None = None,
    instrument: str | None = None,
    count: Names = (),
    experiment: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    labels: Names = (),
    numbers: Names = (),
    missing: Names = (),
    skip: Names = (),
    decimal: str | None = None,
    strategies: StrategySource | Iterable[StrategySource] = (),
    trials: int | None = None,
    seed: int = 0,
    progress: Progress | None = None,
    **execution: Unpack[ExecutionOptions],
) -> Advice:
    """Estimate what each action would do to ``target``, and recommend one if the data allows.

    ``table`` is a file or a data frame, ``target`` an event or a ``Goal``. A lever is ``COLUMN``
    for all its values, ``COLUMN=VALUE``, or doses such as ``COLUMN=0..10:5``. ``before`` and
    ``after`` name the columns that precede and follow the levers, and may order the levers
    themselves; ``graph`` gives the whole structure. Contrasts are against the ``baseline`` action,
    and the answer is for the rows ``among`` which an event holds. ``randomized``, ``cluster``,
    ``weight`` and ``instrument`` name the columns of the study's design. ``count`` names the counts
    of a frequency table, and ``experiment`` the column that says which variable was set in each
    row. ``strategies`` play on the table, and in ``trials`` worlds drawn to fit it; with 0 trials
    none play. See ``read_table`` for ``sheet`` to ``decimal``, and ``Execution`` for the rest.
    """
    if seed < 0 or (trials or 0) < 0:
        raise InputError("the seed and the number of trials must be whole numbers from 0")
    diagram = None if graph is None else read_diagram(graph)
    roster = find_strategies(strategies) if strategies and trials != 0 else []
    request = Request(
        goal=Goal.of(target),
        levers=_names(levers),
        before=_names(before),
        after=_names(after),
        ignore=_names(ignore),
        ignore_rest=ignore_rest,
        baseline=baseline,
        among=_names(among),
        randomized=_names(randomized),
        cluster=cluster,
        weight=weight,
        instrument=instrument,
        count=_names(count),
        experiment=experiment,
        drawn=diagram.observed if diagram else (),
        labels=_names(labels),
        numbers=_names(numbers),
    )
    table = read_table(
        table,
        sheet=sheet,
        wanted=[lever.partition("=")[0] for lever in request.levers or request.randomized],
        encoding=encoding,
        labels=request.labels,
        numbers=request.numbers,
        missing=_names(missing),
        skip=_names(skip),
        decimal=decimal,
        counts=request.count,
    )
    study = prepare_study(table, request, seed)
    del table  # The study has what is needed of it.
    if study.request.instrument:
        check_instrument(study, study.request.instrument)
    diagram = diagram and diagram.matched(study)
    study, evidence = _within_the_data(study, diagram)
    advice = answer(study, evidence, diagram)
    if trials == 0 or advice.reason in _NO_TOURNAMENT:
        return advice
    routes = dict.fromkeys(evidence.actions[index][0] for index in evidence.ranking)
    if (reduced := reduce_study(study, list(routes), _causal_order(study, diagram))) is None:
        note = "No strategies played: worlds of a few discrete variables cannot stand for this one."
        return replace(advice, notes=(*advice.notes, note)) if roster or trials else advice
    how: ExecutionOptions = {"timeout": _TIMEOUT, **execution}
    played = simulate(reduced, roster or find_strategies(()), trials, seed, progress, how)
    return replace(advice, tournament=played)


def _names(names: Names | None) -> list[str]:
    return [] if names is None else [str(name) for name in listed(names)]


def _within_the_data(study: Study, diagram: Diagram | None) -> tuple[Study, Evidence]:
    """The evidence, without the doses that the user did not name and many rows never came near."""
    observational = diagram.route if diagram else by_roles
    evidence = gather(study, plan_routes(study, observational))
    shares = evidence.estimates.unsupported[evidence.plain]
    beyond = [
        action
        for (route, action), share in zip(evidence.actions, shares, strict=True)
        if 0 < share < 1 and action in study.levers[route.lever].optional
    ]
    if not beyond or len(evidence.actions) - len(beyond) < 2:
        return study, evidence
    levers = {
        name: replace(lever, actions=tuple(a for a in lever.actions if a not in beyond))
        for name, lever in study.levers.items()
    }
    note = f"Left out, as many kinds of rows never came near them: {', '.join(map(str, beyond))}."
    table = replace(study.table, notes=(*study.table.notes, note))
    study = replace(study, levers=levers, table=table)
    return study, gather(study, plan_routes(study, observational))


def _causal_order(study: Study, diagram: Diagram | None) -> list[str]:
    if diagram:
        return list(diagram.observed)
    background = [name for name in study.before if name not in study.levers]
    return [*background, *sorted(study.levers, key=lambda lever: lever_rank(study, lever))]
