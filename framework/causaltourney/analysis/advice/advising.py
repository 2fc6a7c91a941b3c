"""Which lever to pull, from a table of the user's own."""

from collections.abc import Iterable
from typing import Unpack

from causaltourney.analysis.advice.answer import ActionEffect, Advice
from causaltourney.analysis.advice.conclusion import (
    Reason,
    chances_of_being_best,
    conclude,
    favouring_experiments,
    reversing_strength,
)
from causaltourney.analysis.advice.diagram import Diagram, GraphSource, read_diagram
from causaltourney.analysis.advice.intervals import interval
from causaltourney.analysis.advice.readings import Evidence, gather
from causaltourney.analysis.advice.reduction import reduce_study
from causaltourney.analysis.advice.routes import Method, by_roles, lever_rank, plan_routes
from causaltourney.analysis.advice.simulation import simulate
from causaltourney.analysis.advice.study import Request, Study, prepare_study
from causaltourney.arrays import Floats
from causaltourney.errors import InputError
from causaltourney.formats.tables import TableSource, read_table
from causaltourney.learning.doubly_robust.adjustment import adjust
from causaltourney.tournament.execution import ExecutionOptions
from causaltourney.tournament.lookup import StrategySource, find_strategies, listed
from causaltourney.tournament.runner import Progress

Names = str | Iterable[str]
_TIMEOUT = 10.0


def advise(
    table: TableSource,
    target: str,
    levers: Names,
    *,
    before: Names = (),
    after: Names = (),
    ignore: Names = (),
    graph: GraphSource | None = None,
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

    ``table`` is a file or a data frame, and ``target`` is ``COLUMN=VALUE``. A lever is ``COLUMN``
    for all its values, or ``COLUMN=VALUE``. ``before`` and ``after`` name the columns that precede
    and follow the levers, and may order the levers themselves; ``graph`` gives the whole structure.
    ``count`` names the counts of a frequency table, and ``experiment`` the column that says which
    variable was set in each row. ``strategies`` play on the table, and in ``trials`` worlds drawn
    to fit it; with 0 trials none play. See ``read_table`` for ``sheet`` to ``decimal``, and
    ``Execution`` for the rest.
    """
    if seed < 0 or (trials or 0) < 0:
        raise InputError("the seed and the number of trials must be whole numbers from 0")
    diagram = None if graph is None else read_diagram(graph)
    roster = [] if trials == 0 else find_strategies(strategies)
    roles = (_names(before), _names(after), _names(ignore), _names(count), experiment)
    drawn = diagram.observed if diagram else ()
    request = Request(target, _names(levers), *roles, drawn, _names(labels), _names(numbers))
    wanted = [lever.partition("=")[0] for lever in request.levers]
    table = read_table(
        table,
        sheet=sheet,
        wanted=wanted,
        encoding=encoding,
        labels=request.labels,
        numbers=request.numbers,
        missing=_names(missing),
        skip=_names(skip),
        decimal=decimal,
        counts=request.count,
    )
    study = prepare_study(table, request)
    del table  # The study has what is needed of it.
    diagram = diagram and diagram.matched(study)
    evidence = gather(study, plan_routes(study, diagram.route if diagram else by_roles))
    _check_rows(study, evidence)
    usual = adjust(study.rows(None).take(study.under(None)), [], [0])
    compared = favouring_experiments(evidence, float(interval(usual)[1][0]))
    conclusion = conclude(compared)
    effects = _effects(study, evidence, chances_of_being_best(compared, seed))
    actions = [study.label(route.lever, state) for route, state in evidence.actions]
    notes, tournament = [*study.table.notes], None
    if codes := [name for name in _adjusted(evidence) if study.covariate(name).curve]:
        notes.append(
            "Adjusted for value by value, as whole numbers that no smooth curve fits: "
            f"{', '.join(codes)}."
        )
    outcome = study.table[study.target]
    if outcome.distinct > 2 and not outcome.numeric:
        others = ", ".join(
            label for at, label in enumerate(outcome.labels[:6]) if at != study.target_state
        )
        notes.append(f"All other values of {outcome.name} count as a miss: {others:.80}.")
    if study.unclassified and any(route.method is Method.FORMULA for route, _ in evidence.actions):
        notes.append(f"Not in the graph, so not in its formula: {', '.join(study.unclassified)}.")
    identified = conclusion.reason not in (Reason.UNIDENTIFIABLE, Reason.CONTRADICTED)
    if roster and identified and conclusion.reason is not Reason.DEPENDS_ON_ROLE:
        routes = [evidence.actions[actions.index(label)][0] for label in effects]
        reduced = reduce_study(study, list(dict.fromkeys(routes)), _causal_order(study, diagram))
        if reduced is None:
            notes.append(
                "No strategies played: worlds of a few variables cannot stand for this one."
            )
        else:
            how: ExecutionOptions = {"timeout": _TIMEOUT, **execution}
            tournament = simulate(reduced, roster, trials, seed, progress, how)
    return Advice(
        source=study.table.source,
        target=study.label(study.target, study.target_state),
        recommendation=None if conclusion.reason else actions[conclusion.contenders[0]],
        reason=conclusion.reason,
        contenders=tuple(actions[index] for index in conclusion.contenders),
        classify=conclusion.classify,
        effects=effects,
        usual=None if usual.above[0] else float(usual.value[0]),
        confounder_strength=reversing_strength(evidence, conclusion.contenders[0])
        if identified
        else None,
        rows=int(study.weights.sum()),
        levers=tuple(study.levers),
        before=study.before,
        after=study.after,
        unclassified=tuple(dict.fromkeys(n for r in evidence.readings for n in r.route.open)),
        graph=diagram.source if diagram else None,
        hidden=diagram.hidden if diagram else (),
        contradictions=evidence.contradictions,
        experiment=study.experiment.name if study.experiment else None,
        set_aside=study.set_aside,
        missing=_missing(study, evidence),
        notes=tuple(notes),
        tournament=tournament,
    )


def _names(names: Names | None) -> list[str]:
    return [] if names is None else [str(name) for name in listed(names)]


def _check_rows(study: Study, evidence: Evidence) -> None:
    """Refuse a table whose gaps leave nothing to estimate from."""
    unknown = (evidence.estimates.below + evidence.estimates.above)[evidence.plain] >= 1
    if unknown.all() and all(r.method.gives_estimate for r, _ in evidence.actions):
        gaps = ", ".join(f"{name} {rows:,}" for name, rows in _missing(study, evidence).items())
        cause = f"has a value in every column needed (missing: {gaps})" if gaps else "is of use"
        raise InputError(f"{study.table.source}: no row {cause}")


def _effects(study: Study, evidence: Evidence, chances: Floats) -> dict[str, ActionEffect]:
    """Each interval spans those of all readings."""
    estimates = evidence.estimates
    low, high = interval(estimates)
    effects = {}
    for index, ((route, state), at) in enumerate(
        zip(evidence.actions, evidence.plain, strict=True)
    ):
        rows, own = study.rows(route.lever), evidence.action == index
        taken = rows.weights * (rows.arms == state)
        seen = taken * study.under(None)
        unsupported = float(estimates.below[at] + estimates.above[at])
        effects[study.label(route.lever, state)] = ActionEffect(
            estimate=None if unsupported >= 1 else float(estimates.value[at]),
            low=float(low[own].min()),
            high=float(high[own].max()),
            chance_best=float(chances[index]),
            see=float(seen @ rows.success / seen.sum()) if seen.any() else None,
            rows=int(seen.sum()),
            experimental_rows=int(taken @ study.under(route.lever)),
            method=route.method,
            columns=route.columns,
            unsupported=unsupported,
        )
    return dict(
        sorted(
            effects.items(), key=lambda item: 1 if item[1].estimate is None else -item[1].estimate
        )
    )


def _adjusted(evidence: Evidence) -> list[str]:
    """The columns that any reading adjusts for."""
    names = (name for one in evidence.readings for name in (*one.route.columns, *one.added))
    return list(dict.fromkeys(names))


def _missing(study: Study, evidence: Evidence) -> dict[str, int]:
    used = [study.target, *study.levers, *_adjusted(evidence)]
    counts = {name: int(study.weights @ study.table[name].missing) for name in dict.fromkeys(used)}
    return {name: count for name, count in counts.items() if count}


def _causal_order(study: Study, diagram: Diagram | None) -> list[str]:
    if diagram:
        return list(diagram.observed)
    background = [name for name in study.before if name not in study.levers]
    return [*background, *sorted(study.levers, key=lambda lever: lever_rank(study, lever))]
