"""The report of a fit to people's answers."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from causaltourney.analysis.people.fits import Fit, ModelFit, Participant
from causaltourney.contracts.report import Report, Section, TextTable
from causaltourney.formats.people.answers import NO_TRIAL, NOT_WANTED, TIMED_OUT
from causaltourney.reports.figures.people import fit_charts
from causaltourney.reports.intervals import interval_data
from causaltourney.tournament.numbers import counted, fixed, with_interval

_RESPONSES = {"softmax": "choices by softmax", "lapse": "choices with lapses", "rating": "ratings"}
_LEFT_OUT = {
    NO_TRIAL: "not a trial",
    TIMED_OUT: "timed out or empty",
    NOT_WANTED: "not kept by --where",
}
_CREDIBLE = 0.95
_MOST_LISTED = 500


def fit_report(fit: Fit, brief: bool = False) -> Report:
    """The models side by side and, unless it is ``brief``, each person's fits."""
    people = counted(
        len(fit.participants), "simulated participant" if fit.simulated else "participant"
    )
    title = f"{people}, {counted(fit.answers, 'answer')}: {_RESPONSES[fit.response]}"
    sections: list[Section] = [_models(fit, title), *_details(fit), *_verdict(fit), *_notes(fit)]
    appendices = [] if brief else [_people(fit)]
    data = {
        "response": fit.response,
        "per": fit.per,
        "simulated": fit.simulated,
        "answers": fit.answers,
        "left_out": dict(fit.left_out),
        "omnibus_risk": fit.omnibus_risk,
        "scenario": fit.scenario,
        "models": list(map(_model_data, fit.models)),
        "participants": list(map(_person_data, fit.participants)),
        "stimuli": list(_cells(fit)),
        "declined": dict(fit.declined),
        "notes": list(fit.notes),
    }
    records = [
        {"participant": person.participant, "answers": person.answers, "strategy": label}
        | {"best": label in (person.best, *person.tied), "log_likelihood": one.log_likelihood}
        | {"bic": one.bic, "cross_validated": one.cross_validated}
        | {f"parameter_{name}": value for name, value in one.parameters.items()}
        for person in fit.participants
        for label, one in person.fits.items()
    ]
    heading = f"Strategies as models of {'simulated participants' if fit.simulated else 'people'}"
    charts = list(fit_charts(fit))
    return Report(heading, [*sections, *appendices], data, records, charts, len(appendices))


def _models(fit: Fit, title: str) -> TextTable:
    heads = ("Model", "Log-lik.", "BIC", "Held out", "Best for", "Frequency", "Protected")
    rows = [
        (
            one.strategy,
            *(fixed(value, 1) for value in (one.log_likelihood, one.bic, one.cross_validated)),
            f"{round(one.best_for, 1):g}",
            fixed(one.frequency, 2),
            fixed(one.protected_exceedance, 3),
        )
        for one in fit.models
    ]
    shown = slice(None if len(fit.participants) > 1 else heads.index("Best for"))
    return TextTable(title, heads[shown], [row[shown] for row in rows])


def _details(fit: Fit) -> Iterator[Section]:
    heads = ["Model", "r", "RMSE", *["Score"] * bool(fit.scenario), "Parameters"]
    rows = [
        [
            one.strategy,
            fixed(one.r, 3),
            fixed(one.rmse, 1 if fit.response == "rating" else 3),
            *[with_interval(one.score, 1)] * bool(fit.scenario),
            _settings(one.parameters),
        ]
        for one in fit.models
    ]
    whose = (
        "the group's parameters"
        if fit.per == "group"
        else "the median parameters of those fitted best"
    )
    yield TextTable(f"Fit to the stimuli's means, and {whose}", heads, rows, (0, len(heads) - 1))
    legend = ["Held out: the cross-validated log-likelihood."]
    if len(fit.participants) > 1:
        legend.append(
            "Best for: people, by BIC. Frequency: the model's share of the population. Protected: "
            "the chance that it is the commonest."
        )
    if fit.scenario:
        legend.append(f"Score: in the tournament on {fit.scenario}, at those parameters.")
    yield " ".join(legend)


def _verdict(fit: Fit) -> Iterator[str]:
    if len(fit.participants) == 1:
        yield f"The best model by BIC: {_best(fit.participants[0])}."
        return
    first, *others = sorted(fit.models, key=lambda one: -one.protected_exceedance)
    if first.protected_exceedance > _CREDIBLE:
        yield f"The commonest model is {first.strategy}."
    elif others and others[0].exceedance > fit.omnibus_risk:
        yield f"No model is clearly the commonest: {first.strategy} leads {others[0].strategy}."
    else:
        yield (
            f"No model is clearly the commonest: {first.strategy} leads, and the chance that all "
            f"are equally common is {fixed(fit.omnibus_risk, 2)}."
        )


def _notes(fit: Fit) -> Iterator[str]:
    if left := [f"{count:,} {_LEFT_OUT[why]}" for why, count in fit.left_out.items() if count]:
        yield f"Rows left out: {', '.join(left)}."
    yield from fit.notes
    for reason in dict.fromkeys(fit.declined.values()):
        names = ", ".join(label for label, own in fit.declined.items() if own == reason)
        yield f"Declined by {names}: {reason}."


def _people(fit: Fit) -> TextTable:
    rows = []
    for person in fit.participants[:_MOST_LISTED]:
        best, bics = person.fits[person.best], sorted(one.bic for one in person.fits.values())
        lead = fixed(bics[1] - bics[0] if bics[1:] else None, 1)
        found = fixed(best.log_likelihood, 1), lead, _settings(best.parameters)
        rows.append((person.participant, _best(person), *found))
    title = "Each person's best model"
    if len(rows) < len(fit.participants):
        title += f": the first {_MOST_LISTED}; CSV and JSON have all"
    heads = ("Participant", "Model", "Log-lik.", "Lead in BIC", "Parameters")
    return TextTable(title, heads, rows, (0, 1, 4))


def _best(person: Participant) -> str:
    return " = ".join((person.best, *person.tied))


def _settings(parameters: Mapping[str, float]) -> str:
    return ", ".join(f"{name}={float(f'{value:.3g}'):g}" for name, value in parameters.items())


def _model_data(model: ModelFit) -> dict[str, Any]:
    plain = {
        name: value for name, value in vars(model).items() if name not in ("predicted", "score")
    }
    return plain | interval_data("score", model.score)


def _person_data(person: Participant) -> dict[str, Any]:
    return vars(person) | {"fits": {label: vars(one) for label, one in person.fits.items()}}


def _cells(fit: Fit) -> Iterator[dict[str, Any]]:
    for at, place in np.argwhere(~np.isnan(fit.observed)).tolist():
        option = {} if fit.stimuli.rated else {"option": fit.stimuli.options(at)[place]}
        predicted = {model.strategy: model.predicted[at, place].item() for model in fit.models}
        observed = {"observed": fit.observed[at, place].item(), "predicted": predicted}
        yield {"stimulus": fit.stimuli.names[at], **option, **observed}
