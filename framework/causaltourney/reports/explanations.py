"""The report of why a strategy loses."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from causaltourney.analysis.explain import Explanation, Stage
from causaltourney.analysis.large_samples import UNLIMITED
from causaltourney.analysis.mistakes import Mistake
from causaltourney.analysis.probing import Lever
from causaltourney.contracts.report import Command, Report, Section, TextTable
from causaltourney.problems.goal import Goal
from causaltourney.reports.intervals import interval_data, spelled_out
from causaltourney.tournament.numbers import assignments, counted, fixed, with_interval
from causaltourney.tournament.results import FailedTrials


def explanation_report(explanation: Explanation) -> Report:
    """Regret by sample size and by kind of mistake, and the worst worlds."""
    cell, stages = explanation.cell, explanation.stages
    title = f"{explanation.strategy} on {cell.scenario.name}"
    rows = [
        (
            f"{stage.samples:,}",
            with_interval(stage.standing.score, 1),
            with_interval(stage.standing.accuracy, 1, 100),
            with_interval(stage.standing.regret, 4),
        )
        for stage in stages
    ]
    heading = f"{title}: {counted(explanation.trials, 'world')}"
    sections: list[Section] = [
        TextTable(heading, ("Rows of data", "Score", "Accuracy %", "Regret"), rows, left=()),
        *cure_notes(explanation),
        *_advice(explanation),
        mistake_table("Kinds of mistake", stages),
        *_worst(explanation),
        *failure_notes(explanation.failures),
        f"Seed {cell.seed}; {assignments(cell.params)}. Brackets hold 95% intervals.",
    ]
    records = [
        {"samples": stage.samples, "mistake": kind.value, "share": share, "regret": regret}
        for stage in stages
        for kind, (share, regret) in stage.mistakes.items()
    ]
    data = {
        "strategy": explanation.strategy,
        "scenario": cell.scenario.name,
        "params": dict(cell.params),
        "seed": cell.seed,
        "trials": explanation.trials,
        **interval_data("regret", explanation.regret),
        **interval_data("curable", explanation.curable),
        **interval_data("lasting", explanation.lasting),
        "obstacle": explanation.obstacle,
        "stages": list(map(_stage, stages)),
        "worst": list(map(asdict, explanation.worst)),
        "failures": list(map(vars, explanation.failures)),
    }
    return Report(title, sections, data, records)


def lever_table(title: str, levers: Sequence[Lever], heads: Sequence[str]) -> TextTable:
    """Seeing beside doing. ``heads`` names the columns of shares of the choice."""
    rows = [
        (one.action, fixed(one.see, 3), fixed(one.do, 3), *(fixed(s, 0, 100) for s in one.chosen))
        for one in levers
    ]
    return TextTable(title, ("Action", "See", "Do", *heads), rows)


def lever_legend(goal: Goal) -> str:
    """What the columns of a ``lever_table`` mean."""
    better = "; lower is better" if goal.minimizes else ""
    return (
        f"See is {goal.quantity} in the rows that show the action's settings, "
        f"and Do is that after the action{better}."
    )


def failure_notes(failures: Sequence[FailedTrials]) -> Iterator[Section]:
    """A line for each strategy that failed in some trials."""
    for one in failures:
        text = f"{one.strategy} failed in {counted(one.count, 'trial')}: {one.message}"
        yield Command(text, one.replay) if one.replay else text


def cure_notes(explanation: Explanation) -> Iterator[str]:
    """How much of the regret more data would cure, and how much lasts."""
    curable, lasting, whole = explanation.curable, explanation.lasting, explanation.regret.value
    if curable is None or lasting is None:
        yield f"What more data would cure is not known: {explanation.obstacle}."
        return
    if curable.value < 0:
        yield f"More data would cure nothing: the gain is {spelled_out(curable, 4)}."
    else:
        share = f", {curable.value / whole:.0%} of the regret" if whole else ""
        yield f"More data would cure {spelled_out(curable, 4)}{share}."
    yield f"Lasting regret: {spelled_out(lasting, 4)}."
    if (rows := explanation.stages[1].samples) < UNLIMITED:
        yield f"That is at {rows:,} rows, and still more could cure some of it."
    if explanation.cell.budget:
        yield "Only the observed rows grow; the budget for experiments stays the same."


def _advice(explanation: Explanation) -> Iterator[str]:
    if explanation.obstacle:
        yield "Try a smaller --large-sample."
    elif explanation.stages[1].samples < UNLIMITED:
        yield "--large-sample sets that number of rows."


def mistake_table(title: str, stages: Sequence[Stage]) -> TextTable:
    """Each kind of mistake's share of the trials and its regret, at each sample size."""
    rows = [
        (
            kind.value,
            *(
                text
                for share, regret in (stage.mistakes[kind] for stage in stages)
                for text in (fixed(share, 1, 100), fixed(regret, 4))
            ),
        )
        for kind in Mistake
        if kind in (Mistake.NO_CAUSE, Mistake.EFFECT, Mistake.WEAKER)
        or any(stage.mistakes[kind][0] for stage in stages)
    ]
    columns = ("It chose", "Trials %", "Regret", "Lasting %", "Lasting regret")
    return TextTable(title, columns[: len(rows[0])], rows)


def _worst(explanation: Explanation) -> Iterator[Section]:
    heads = ("Chosen %", "With more data %")[: len(explanation.stages)]
    for place, world in enumerate(explanation.worst, start=1):
        regrets = ", and with more data ".join(fixed(regret, 3) for regret in world.regrets)
        title = f"Worst world {place} (trial {world.trial}): regret {regrets}"
        yield lever_table(title, world.levers, heads)
    if explanation.worst:
        yield lever_legend(explanation.goal)
    if explanation.worst and (replay := explanation.worst[0].replay):
        yield Command("To see the first one's mechanisms and data:", replay)


def _stage(stage: Stage) -> dict[str, Any]:
    return {
        "samples": stage.samples,
        **interval_data("score", stage.standing.score),
        **interval_data("accuracy", stage.standing.accuracy),
        **interval_data("regret", stage.standing.regret),
        "mistakes": {
            kind.name.lower(): {"share": share, "regret": regret}
            for kind, (share, regret) in stage.mistakes.items()
        },
    }
