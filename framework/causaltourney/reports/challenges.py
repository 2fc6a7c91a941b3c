"""The report of a search for a strategy's worst world."""

from collections.abc import Iterator
from dataclasses import asdict

from causaltourney.analysis.challenge import Challenge
from causaltourney.contracts.report import Command, Report, Section
from causaltourney.reports.explanations import (
    cure_notes,
    explanation_report,
    failure_notes,
    lever_legend,
    lever_table,
    mistake_table,
)
from causaltourney.reports.intervals import interval_data, spelled_out
from causaltourney.tournament.leaderboards import board_sections
from causaltourney.tournament.numbers import assignments, counted, fixed


def challenge_report(challenge: Challenge) -> Report:
    """The world that was found, how the strategies fare in it, and where it was saved."""
    cell, results = challenge.cell, challenge.results
    names, trials = results.tallies.labels, results.description.cells[0].trials
    title = f"{' against '.join(names)} on {cell.scenario.name}"
    found = f"The worst of {counted(challenge.searched, 'world')} (trial {challenge.trial})"
    found = found if challenge.searched > 1 else "The only world"
    heads = ("Chosen %", "By the other %")[: len(names)]
    fresh = f"{counted(trials, 'fresh trial')} in that world"
    sections: list[Section] = [
        f"{title}. Seed {cell.seed}; {assignments(cell.params)}.",
        lever_table(found, challenge.levers, heads),
        lever_legend(challenge.goal),
        *board_sections(results, fresh, results.leaderboard),
        *failure_notes(results.failures),
        _verdict(challenge),
        *_why(challenge),
    ]
    if challenge.command:
        sections.append(Command(f"Saved as {challenge.path}. To play it:", challenge.command))
    elif challenge.path:
        sections.append(f"Saved as {challenge.path}.")
    summary = {
        "strategy": challenge.strategy,
        "against": challenge.against,
        "scenario": cell.scenario.name,
        "seed": cell.seed,
        "searched": challenge.searched,
        "trial": challenge.trial,
        "fresh_trials": trials,
        "wrong": challenge.wrong,
        **interval_data("loss", challenge.loss),
        "unseen": challenge.unseen,
        "confirmed": challenge.confirmed,
        "file": challenge.path and str(challenge.path),
    }
    details = {
        "params": dict(cell.params),
        "levers": list(map(asdict, challenge.levers)),
        "explanation": challenge.explanation and explanation_report(challenge.explanation).data,
        "leaderboard": results.to_dict()["leaderboard"],
        "command": challenge.command,
    }
    return Report(title, sections, summary | details, [summary])


def _why(challenge: Challenge) -> Iterator[Section]:
    """What makes the world hard."""
    if not challenge.confirmed:
        return
    if challenge.explanation:
        yield mistake_table("Why it is hard", challenge.explanation.stages)
        yield from cure_notes(challenge.explanation)
    if challenge.unseen:
        share = fixed(challenge.unseen, 1, 100)
        yield f"The best lever never occurs in {share}% of the data sets."
    else:
        yield "The best lever occurs in every data set."


def _verdict(challenge: Challenge) -> str:
    loss = f"its regret is {spelled_out(challenge.loss, 4)}"
    loss += f" above that of {challenge.against}" if challenge.against else ""
    if not challenge.confirmed:
        return f"No loss is confirmed for {challenge.strategy}, so nothing is saved: {loss}."
    wrong = fixed(challenge.wrong, 1, 100)
    return f"Confirmed: {challenge.strategy} is wrong in {wrong}% of fresh trials, and {loss}."
