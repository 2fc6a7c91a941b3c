"""Which strategy do people use? Fit each to their answers, and compare the fits."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from causaltourney.analysis.people.comparison import (
    FEWEST_ANSWERS,
    Fitted,
    Sample,
    participants,
    summary,
)
from causaltourney.analysis.people.fits import Fit, ModelFit
from causaltourney.analysis.people.group import group_selection
from causaltourney.analysis.people.models import (
    GUESS,
    Model,
    entrants_of,
    guessing_model,
    mixture,
    same,
    strategy_models,
)
from causaltourney.analysis.people.responses import Response
from causaltourney.analysis.people.scales import choice_response, rated, response_kind
from causaltourney.contracts.scenario import Scenario
from causaltourney.contracts.strategy import Strategy
from causaltourney.errors import InputError
from causaltourney.formats.people.answers import Columns, read_answers
from causaltourney.formats.people.stored import StimuliSource, read_stimuli
from causaltourney.formats.tables import TableSource
from causaltourney.formats.tables.table import find
from causaltourney.problems.goal import Goal
from causaltourney.tournament.cells import check_seed
from causaltourney.tournament.lookup import (
    ScenarioSource,
    StrategySource,
    find_scenarios,
    find_strategy,
    listed,
)
from causaltourney.tournament.plan import Settings, split_settings
from causaltourney.tournament.progress import Progress
from causaltourney.tournament.statistics import Estimate

Mixture = str | tuple[StrategySource, StrategySource]
"""Two strategies, or their names with a plus between."""
_MOST_FOLDS = 20


def fit(
    answers: TableSource | list[TableSource],
    stimuli: StimuliSource,
    strategies: StrategySource | Iterable[StrategySource] = (),
    *,
    response: str | None = None,
    scale: str | None = None,
    mixtures: Sequence[Mixture] = (),
    per: str | None = None,
    defaults: bool = False,
    settings: Settings | None = None,
    folds: int = 5,
    scenario: ScenarioSource | None = None,
    trials: int | None = None,
    participant: str | None = None,
    stimulus: str | None = None,
    answer: str | None = None,
    options: Sequence[str] = (),
    where: Sequence[str] = (),
    target: str | Goal | None = None,
    levers: Sequence[str] = (),
    seed: int = 0,
    progress: Progress | None = None,
    **reading: Any,
) -> Fit:
    """Fit strategies to the answers in a table, a folder of tables, or a list of either.

    ``response`` is ``softmax``, ``lapse`` or ``rating``, and a rating's ``scale`` is ``LOW..HIGH``
    or ``fitted``. Parameters are fitted ``per`` ``person`` or ``group``, but for those in
    ``settings``; with ``defaults``, none of a strategy's are. The strategies also play any
    ``scenario``. See ``Columns`` for the arguments that find the answers, ``read_stimuli`` for
    ``target`` and ``levers``, and ``read_table`` for the rest.
    """
    settings, progress = settings or {}, progress or Progress()
    check_seed(seed)
    if folds and not 2 <= folds <= _MOST_FOLDS:
        raise InputError(f"folds must be 0, or from 2 to {_MOST_FOLDS}, not {folds}")
    scenarios = [] if scenario is None else find_scenarios(scenario)
    pairs = [_pair(one) for one in ([mixtures] if isinstance(mixtures, str) else mixtures)]
    roster = entrants_of([*listed(strategies), *(s for p in pairs for s in p)], settings, scenarios)
    shown = read_stimuli(stimuli, target, levers)
    kind = response_kind(response, shown)
    if scale and kind != "rating":
        raise InputError("--scale applies to ratings")
    columns = Columns(participant, stimulus, answer, options, listed(where))
    given = read_answers(
        answers if isinstance(answers, list | tuple) else [answers], shown, columns, **reading
    )
    used, positions = np.unique(given.stimulus, return_inverse=True)
    shown, given = shown.take(used), replace(given, stimulus=positions)
    responding: Response
    if kind == "rating":
        shown, given, responding = rated(shown, given, scale)
    else:
        responding = choice_response(kind, shown)
    notes = [*shown.table.notes, *given.notes]
    if (
        per is None
        and np.median(np.bincount(given.person)) < FEWEST_ANSWERS
        and len(given.people) > 1
    ):
        per = "group"
        notes.append(
            f"Most people gave under {FEWEST_ANSWERS} answers, so the group is fitted as one."
        )
    per = find("value of --per", per or "person", ["person", "group"])
    models, declined = strategy_models(
        roster, shown, responding, None if defaults else settings, seed
    )
    notes += _twins(models)
    parts = [[_part(one, models, declined) for one in pair] for pair in pairs]
    models += [mixture(first, second, responding) for first, second in parts]
    models = [
        *{m.label: m for m in models if m.label != GUESS}.values(),
        guessing_model(shown, responding),
    ]
    sample, fits = Sample(shown, given, per == "group", folds, seed), list[Fitted]()
    for model in models:
        progress.advance(len(fits), len(models))
        fits.append(Fitted.of(model, sample))
    group = group_selection(np.column_stack([-one.bic / 2 for one in fits]))
    summaries = [summary(fits, at, sample, group) for at in range(len(fits))]
    if scenarios:
        summaries = _with_scores(summaries, models, scenarios, settings, trials, seed, progress)
    return Fit(
        kind,
        per,
        tuple(sorted(summaries, key=lambda one: one.bic)),
        tuple(participants(fits, given.people, sample)),
        float(group.omnibus_risk),
        shown,
        sample.observed,
        dict(given.left_out),
        declined,
        tuple(notes),
        ", ".join(one.name for one in scenarios) or None,
    )


def _pair(given: Mixture) -> tuple[Strategy, Strategy]:
    parts = [name.strip() for name in given.split("+")] if isinstance(given, str) else list(given)
    if len(parts) != 2 or parts[0] == parts[1]:
        raise InputError(f"a mixture is two strategies, as in A+B, not {given!r}")
    return find_strategy(parts[0]), find_strategy(parts[1])


def _part(strategy: Strategy, models: Sequence[Model], declined: Mapping[str, str]) -> Model:
    found = [m for m in models if m.strategy and m.strategy.function is strategy.function]
    found = [m for m in found if m.label == strategy.label] or found
    if len(found) != 1:
        cause = "has several settings" if found else f"declines: {declined.get(strategy.label)}"
        raise InputError(f"{strategy.label} cannot be mixed, as it {cause}")
    return found[0]


def _twins(models: Sequence[Model]) -> Iterator[str]:
    for first, second in combinations((model for model in models if not model.sides), 2):
        if same(first.at(()), second.at(())):
            yield f"{first.label} and {second.label} predict the same, so cannot be told apart."


def _with_scores(
    summaries: Sequence[ModelFit],
    models: Sequence[Model],
    scenarios: Sequence[Scenario],
    settings: Settings,
    trials: int | None,
    seed: int,
    progress: Progress,
) -> list[ModelFit]:
    """Each strategy's score in a tournament, at its median parameters."""
    from causaltourney.tournament.runner import run

    entrants = {
        model.label: model.strategy.using(**{s.name: one.parameters[s.name] for s in model.sides})
        for model, one in zip(models, summaries, strict=True)
        if model.strategy
    }
    own = split_settings(settings, scenarios)[0]
    roster = {one.label: one for one in entrants.values()}.values()
    results = run(scenarios, roster, settings=own, trials=trials, seed=seed, progress=progress)
    for failure in results.failures:
        raise InputError(f"{failure.strategy} failed in the tournament: {failure.message}")
    standings = {label: results.leaderboard[one.label] for label, one in entrants.items()}
    played = {label: one.score for label, one in standings.items() if one.cells_played}
    played[GUESS] = Estimate(0, 0, 0)
    return [replace(one, score=played.get(one.strategy)) for one in summaries]
