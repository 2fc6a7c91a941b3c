"""From a study's evidence to the advice."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from causaltourney.analysis.advice import diagnostics
from causaltourney.analysis.advice.answer import Advice, Contrast, Overlap
from causaltourney.analysis.advice.conclusion import (
    Reason,
    chances_of_being_best,
    conclude,
    favouring_experiments,
    reversing_strength,
)
from causaltourney.analysis.advice.contrasts import contrasts, effects
from causaltourney.analysis.advice.diagram import Diagram
from causaltourney.analysis.advice.instrument import Instrument
from causaltourney.analysis.advice.intervals import interval
from causaltourney.analysis.advice.readings import Evidence, gather
from causaltourney.analysis.advice.routes import Method, Route
from causaltourney.analysis.advice.study import Study
from causaltourney.errors import InputError
from causaltourney.learning.doubly_robust.imputation import imputable

_POOR_OVERLAP = 0.1
"""The share of rows without overlap from which the others get an answer of their own."""
_FEWEST_OVERLAPPING = 20


def answer(study: Study, evidence: Evidence, diagram: Diagram | None) -> Advice:
    """The advice, but for the tournament."""
    missing, goal, request = _missing(study, evidence), study.outcome.goal, study.request
    _check_rows(study, evidence, missing)
    compared = _compared(study, evidence)
    conclusion = conclude(compared)
    labels = [action.label for _, action in evidence.actions]
    route, best = evidence.actions[evidence.ranking[0]]
    fit, found = evidence.fits[route], tuple(contrasts(study, evidence))
    identified = conclusion.reason not in (Reason.UNIDENTIFIABLE, Reason.CONTRADICTED)
    compares = route.method is Method.ADJUSTMENT and route.columns and best.setting.dose is None
    shown = fit.means[route.actions.index(best)] if compares and fit.means else None
    used = np.zeros(len(study.counts), dtype=bool)
    for other, one in evidence.fits.items():
        whole = study.complete([other.lever] if other.instrument else [])[one.rows.numbers]
        used[one.rows.numbers[(one.rows.arms >= 0) & whole]] = True
    everyone = study.rows(None)
    usual = everyone.take(study.under(None) & (everyone.arms == 0) & everyone.targeted)
    mean = usual.population @ study.utilities[usual.numbers] if len(usual.numbers) else None
    return Advice(
        source=study.table.source,
        target=goal.label,
        quantity=goal.quantity,
        is_event=goal.is_event,
        minimizes=goal.minimizes,
        among=study.among,
        recommendation=None if conclusion.reason else labels[conclusion.contenders[0]],
        reason=conclusion.reason,
        contenders=tuple(labels[index] for index in conclusion.contenders),
        classify=conclusion.classify,
        effects=effects(study, evidence, chances_of_being_best(compared, study.seed)),
        contrasts=found,
        usual=None if mean is None else float(goal.reported(mean)),
        confounder_strength=reversing_strength(study, evidence, conclusion.contenders[0])
        if identified
        else None,
        instrument=fit.instrument and _oriented(study, route, fit.instrument, found),
        overlap=_overlap(study, evidence, route, conclusion.reason) if shown else None,
        balance=tuple(
            b for r, f in evidence.fits.items() for b in diagnostics.balance(study, r, f)
        ),
        propensities=diagnostics.propensities(best.label, fit.rows, shown) if shown else None,
        rows_read=study.rows_read,
        rows=int(study.counts.sum()),
        rows_used=int(study.counts @ used),
        cluster=request.cluster,
        clusters=None if everyone.clusters is None else len(np.unique(everyone.clusters[used])),
        weight=request.weight,
        levers=tuple(study.levers),
        before=study.before,
        after=study.after,
        unclassified=tuple(dict.fromkeys(n for r in evidence.readings for n in r.route.open)),
        graph=diagram.source if diagram else None,
        hidden=diagram.hidden if diagram else (),
        contradictions=evidence.contradictions,
        experiment=study.experiment.name if study.experiment else None,
        set_aside=study.set_aside,
        missing=missing,
        imputed=tuple(_imputed(study, evidence, list(missing))),
        notes=(*study.table.notes, *_notes(study, evidence)),
        tournament=None,
    )


def _check_rows(study: Study, evidence: Evidence, missing: dict[str, int]) -> None:
    """Refuse a table that leaves nothing to estimate from."""
    unknown = evidence.estimates.unsupported[evidence.plain] >= 1
    methods = {route.method for route in evidence.fits}
    if not unknown.all() or not methods.isdisjoint(
        {Method.UNIDENTIFIABLE, Method.CONTRADICTED, Method.INSTRUMENT}
    ):
        return
    gaps = ", ".join(f"{name} {rows:,}" for name, rows in missing.items())
    cause = f"no row has a value in every column needed (missing: {gaps})"
    if any((fit.rows.arms >= 0).any() for fit in evidence.fits.values()):
        clustered = (
            f"two clusters of {study.request.cluster}" if study.request.cluster else "any row"
        )
        cause = f"none of the actions occurs in {clustered} like those that the question is about"
    raise InputError(f"{study.table.source}: {cause}")


def _compared(study: Study, evidence: Evidence) -> Evidence:
    tried = [action for route, action in evidence.actions if route.method is Method.EXPERIMENT]
    observed = study.rows(None).take(study.under(None))
    if not tried or not (observed.arms == 0).any():
        return evidence
    (usual,) = study.ask(observed, tried[:1], None)
    cost = study.outcome.goal.costs(tried)[0]
    return favouring_experiments(evidence, float(interval(usual.estimate)[1][0] + cost))


def _overlap(
    study: Study, evidence: Evidence, route: Route, reason: Reason | None
) -> Overlap | None:
    """The answer about a lever for the rows that overlap, if many do not."""
    fit = evidence.fits[route]
    rows, inside = fit.rows, diagnostics.overlapping(fit)
    share, count = float(rows.population @ inside), int(rows.counts @ (inside & rows.targeted))
    poor = share < 1 - (1e-9 if reason is Reason.THIN_OVERLAP else _POOR_OVERLAP)
    if not poor or count < _FEWEST_OVERLAPPING or len(route.actions) < 2:
        return None
    kept = np.zeros(len(study.counts), dtype=bool)
    kept[rows.numbers] = inside | ~rows.targeted
    narrower = replace(study, kept=kept)
    found = gather(narrower, [route])
    conclusion = conclude(found)
    best = None if conclusion.reason else found.actions[conclusion.contenders[0]][1].label
    traits = diagnostics.traits(study, route.columns, rows, inside)
    return Overlap(count, share, traits, best, tuple(contrasts(narrower, found)))


def _oriented(
    study: Study, route: Route, instrument: Instrument, found: Sequence[Contrast]
) -> Instrument:
    """The instrument, with its bounds in the direction and the sign of the contrast."""
    if not (found and instrument.bounds and instrument.outer_bounds):
        return instrument
    if (found[0].action == route.actions[1].label) != study.outcome.goal.minimizes:
        return instrument
    (low, high), (least, most) = instrument.bounds, instrument.outer_bounds
    return replace(instrument, bounds=(-high, -low), outer_bounds=(-most, -least))


def _adjusted(evidence: Evidence) -> list[str]:
    """The columns that any reading adjusts for."""
    names = (name for one in evidence.readings for name in (*one.route.columns, *one.added))
    return list(dict.fromkeys(names))


def _missing(study: Study, evidence: Evidence) -> dict[str, int]:
    used = [*study.outcome.columns, *study.levers, study.request.instrument, *_adjusted(evidence)]
    counts = {name: int(study.counts @ study.table[name].missing) for name in filter(None, used)}
    return {name: count for name, count in counts.items() if count}


def _imputed(study: Study, evidence: Evidence, incomplete: Sequence[str]) -> Iterator[str]:
    for name in incomplete:
        routes = [
            one.route for one in evidence.readings if name in (*one.route.columns, *one.added)
        ]
        observed = [r for r in routes if (r.instrument or r.lever) not in study.request.randomized]
        if any(route.formula is None for route in observed) and imputable(study.covariate(name)):
            yield name


def _notes(study: Study, evidence: Evidence) -> Iterator[str]:
    adjusted, instrument = _adjusted(evidence), study.request.instrument
    if codes := [
        name for name in adjusted if study.table[name].numeric and study.holds_codes(name)
    ]:
        yield (
            "Adjusted for value by value, as whole numbers that look like codes: "
            f"{', '.join(codes)}."
        )
    target, goal = study.table[study.target], study.outcome.goal
    if not target.numeric and target.distinct > 2 and goal.target and not goal.minimizes:
        others = [label for at, label in enumerate(target.labels[:6]) if at != goal.target.state]
        yield f"All other values of {target.name} count as a miss: {', '.join(others):.80}."
    if study.unclassified and any(route.method is Method.FORMULA for route in evidence.fits):
        yield f"Not in the graph, so not in its formula: {', '.join(study.unclassified)}."
    if instrument and study.table[instrument].distinct > 2:
        yield f"The instrument {instrument} is split at its median."
