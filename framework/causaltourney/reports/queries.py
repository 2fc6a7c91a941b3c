"""The reports of ``effects`` and ``query``."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from causaltourney.analysis.effects import Effects
from causaltourney.contracts.report import Report, Section, TextTable
from causaltourney.errors import TooLarge
from causaltourney.formats.networks import is_network_file
from causaltourney.model.actions import Action
from causaltourney.reports.figures.effects import effects_chart
from causaltourney.tournament.numbers import MISSING, assignments, fixed
from causaltourney.worlds.linear import NO_SEEING
from causaltourney.worlds.models import all_variables, recorded_variables

_DIGITS = 4
_NO_ERROR = 1e-12


def world_name(source: str, settings: Mapping[str, str], seed: int, trial: int) -> str:
    """A network file's name, or which world of a scenario is meant."""
    if is_network_file(source):
        return Path(source).name
    return f"{source} ({assignments({**settings, 'seed': seed, 'trial': trial})})"


def effects_report(effects: Effects, world: str, see: bool = True) -> Report:
    """Seeing beside doing, best action first. Without ``see``, doing alone."""
    columns: dict[str, Mapping[str, float | None]] = {"do": effects.do}
    goal = effects.goal
    if see and effects.can_see:
        columns["see"] = effects.see
    rows = [
        [
            label,
            *(fixed(column[label], _DIGITS) for column in columns.values()),
            f"{value - effects.baseline:+z.{_DIGITS}f}",
        ]
        for label, value in effects.do.items()
    ]
    title = f"{goal.quantity[0].upper()}{goal.quantity[1:]} in {world}"
    what, change = "the chance" if goal.is_event else "it", "change" if goal.minimizes else "gain"
    sections: list[Section] = [
        TextTable(title, ["setting", *columns, change], rows),
        f"Left alone, {what} is {fixed(effects.baseline, _DIGITS)}; {change} is what doing adds.",
    ]
    if goal.simplest() is goal:
        sections.append(f"The goal is to {goal}.")
    if effects.error > _NO_ERROR:
        sections.append(
            f"The values are simulated, with standard errors up to {effects.error:.1g}."
        )
    if see and not effects.can_see:
        sections.append(f"Only doing is shown, as {NO_SEEING}.")
    if None in columns.get("see", {}).values():
        sections.append(f"A state marked {MISSING} never occurs, so it cannot be seen.")
    recorded = set(recorded_variables(effects.network))
    if hidden := [one.name for one in all_variables(effects.network) if one not in recorded]:
        sections.append(f"Hidden from the decision maker: {', '.join(hidden)}.")
    records = [
        {"setting": label} | {kind: column[label] for kind, column in columns.items()}
        for label in effects.do
    ]
    data = {"target": effects.target, "baseline": effects.baseline, **columns}
    if goal.simplest() is goal:
        data["goal"] = str(goal)
    if effects.error:
        data["error"] = effects.error
    return Report(title, sections, data, records, [effects_chart(effects, columns.get("see", {}))])


def affordable_effects_report(effects: Effects) -> Report:
    """The same, without seeing if the network is too dense for that."""
    try:
        return effects_report(effects, "this world")
    except TooLarge as error:
        report = effects_report(effects, "this world", see=False)
        return replace(report, sections=[*report.sections, f"Only doing is shown: {error}."])


def query_report(
    value: float,
    target: str,
    seen: Sequence[str],
    action: Action,
    counterfactual: bool,
    world: str,
    *,
    mean: bool = False,
    error: float = 0.0,
) -> Report:
    """One probability or mean, with the question that it answers and any standard error."""
    done = [f"do({_described(action)})"] if action.settings else []
    if counterfactual and done:
        event, given = f"{target} under {done[0]}", list(seen)
    else:
        event, given = target, [*done, *seen]
    asked = f"{event} | {', '.join(given)}" if given else event
    question, key = (f"E[{asked}]", "mean") if mean else (f"P({asked})", "probability")
    data = {"query": question, key: value} | ({"error": error} if error else {})
    lines = [f"In {world}:", f"{question} = {value:z.6g}"]
    if error > _NO_ERROR:
        lines.append(f"It is simulated, with a standard error of {error:.1g}.")
    return Report(question, lines, data, [data])


def _described(action: Action) -> str:
    parts = [action.label if action.table is None else f"{action.label} by a table"]
    if action.additive or action.strength < 1:
        parts.append(f"{'additive ' * action.additive}strength {action.strength:g}")
    if action.reliability < 1:
        parts.append(f"reliability {action.reliability:g}")
    return "; ".join(parts)
