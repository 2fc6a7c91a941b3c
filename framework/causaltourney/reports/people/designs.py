"""The report of a study's design."""

from collections.abc import Iterator
from itertools import combinations

from causaltourney.analysis.people import recovery
from causaltourney.analysis.people.designs import Design
from causaltourney.analysis.people.folder import predictions
from causaltourney.analysis.people.models import GUESS
from causaltourney.contracts.report import Command, Report, Section, TextTable
from causaltourney.tournament.numbers import counted, fixed

_NOISES = {
    "lapse": "guess in {:.0%} of trials",
    "softmax": "choose by a softmax with beta {:g}",
    "rating": "rate with a standard deviation of {:g}",
}


def design_report(design: Design) -> Report:
    """How far the strategies agree, how well a study would tell them apart, and its size."""
    count, names, right = len(design.stimuli), design.strategies, _right(design)
    title = f"{count} of {design.candidates:,} candidate stimuli from {design.source}"
    pairs = [
        {"first": names[a], "second": names[b], "agreement": design.agreement[a, b].item()}
        | {"among_candidates": design.usual_agreement[a, b].item()}
        for a, b in combinations(range(len(names)), 2)
    ]
    sections: list[Section] = [f"{title}."]
    if right:
        sections.append(
            f"The best action: {', '.join(f'{k} in {v:.3g}' for k, v in right.items())}."
        )
    sections += [*_agreement(design), *_confusion(design), *_parameters(design), *_size(design)]
    if design.command:
        sections.append(
            Command(f"Wrote {design.folder}. To fit its simulated answers:", design.command)
        )
    elif design.folder:
        sections.append(f"Wrote {design.folder}.")
    models = [*names, GUESS]
    data = {
        "source": design.source,
        "stimuli": list(design.stimuli.names),
        "candidates": design.candidates,
        "best_action": right,
        "agreement": pairs,
        "response": design.noise.kind,
        "noise": design.noise.value,
        "simulated_participants": design.simulated,
        "confusion": {
            true: dict(zip(models, row, strict=True))
            for true, row in zip(models, design.confusion.tolist(), strict=True)
        },
        "cannot_be_told_apart": [[names[a], names[b]] for a, b in design.confused],
        "parameter_recovery": list(map(vars, design.parameters)),
        "trials_needed": design.trials_needed,
        "participants_needed": design.people_needed,
        "folder": design.folder and str(design.folder),
        "command": design.command,
    }
    return Report("The design of a study", sections, data, list(predictions(design)))


def _right(design: Design) -> dict[str, float]:
    """How often each option is the best."""
    counts: dict[str, float] = {}
    for at, shares in enumerate([] if design.right is None else design.right.tolist()):
        for option, share in zip(design.stimuli.options(at), shares, strict=False):
            counts[option] = counts.get(option, 0) + share
    return counts


def _agreement(design: Design) -> Iterator[Section]:
    names, matrices = design.strategies, (design.agreement, design.usual_agreement)
    rows = [
        (names[a], names[b], *(f"{fixed(one[a, b], 0, 100)}%" for one in matrices))
        for a, b in combinations(range(len(names)), 2)
    ]
    if rows:
        how = "within a standard deviation" if design.stimuli.rated else "ties included"
        yield TextTable(
            f"Agreement, {how}", ("Strategy", "And", "These", "Candidates"), rows, (0, 1)
        )


def _confusion(design: Design) -> Iterator[Section]:
    models = [*design.strategies, GUESS]
    numbers = [str(at + 1) for at in range(len(models))]
    rows = [
        (number, name, *(f"{fixed(share, 0, 100)}%" for share in shares))
        for number, name, shares in zip(numbers, models, design.confusion, strict=True)
    ]
    title = f"Best model, for {design.simulated} simulated participants with each strategy"
    yield TextTable(title, ("", "Simulated", *numbers), rows, (1,))
    yield f"The simulated participants {_NOISES[design.noise.kind].format(design.noise.value)}."
    for a, b in design.confused:
        why = (
            "they agree on every candidate"
            if design.usual_agreement[a, b] == 1
            else "their users are often confused"
        )
        yield f"{models[a]} and {models[b]} cannot be told apart: {why}."


def _parameters(design: Design) -> Iterator[Section]:
    rows = [
        (
            one.strategy,
            one.parameter,
            f"{one.low:.2g} to {one.high:.3g}",
            fixed(one.r, 2),
            f"{one.error:.2g}",
        )
        for one in design.parameters
    ]
    heads = ("Strategy", "Parameter", "True values", "r", "Median error")
    yield TextTable("Parameter recovery, in simulated participants", heads, rows, (0, 1))


def _size(design: Design) -> Iterator[str]:
    count, trials, people = len(design.stimuli), design.trials_needed, design.people_needed
    needed = counted(trials, "trial") if trials else f"over {recovery.TRIALS[-1]} trials"
    how = f"the first {trials} stimuli" if trials and trials <= count else "repeating these stimuli"
    yield (
        f"A person needs {needed}, {how}, to identify {recovery.RECOVERED:.0%} of every strategy's "
        f"users and {recovery.GUESSERS:.0%} of those who guess."
    )
    yield (
        f"The study needs {people or f'over {recovery.PEOPLE[-1]}'} participants of {count} trials "
        f"to show a strategy that {recovery.MAJORITY:.0%} use to be the commonest, with "
        f"{recovery.POWER:.0%} power."
    )
