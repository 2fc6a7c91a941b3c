"""What a saved run still has to play: new trials, lost ones, and the worlds' properties."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from causaltourney.tournament.jobs import Job
from causaltourney.tournament.limits import Limits
from causaltourney.tournament.outcomes import GIVEN_UP, STRIKES, Failure
from causaltourney.tournament.plan import Plan
from causaltourney.tournament.saved.blocks import Saved
from causaltourney.tournament.saved.folder import Folder


def missing_jobs(plan: Plan, folder: Folder, numbers: list[int], limits: Limits) -> Iterator[Job]:
    """The plan's jobs, cut down to what is due. ``numbers`` are its cells' in the folder."""
    labels = [entrant.label for entrant in plan.entrants]
    crashes: dict[int, dict[int, list[Failure]]] = defaultdict(lambda: defaultdict(list))
    for job in plan.jobs():
        held, known = folder.contents(numbers[job.cell], job.block), crashes[job.cell]
        due = {
            entrant: _due(job, held.strategies.get(label), known[entrant], limits)
            for entrant, label in enumerate(labels)
        }
        standing = {entrant: tuple(some) for entrant, some in known.items() if some}
        rounds = max(map(len, due.values()))
        # A job has one span for each entrant, so lost trials that lie apart need several.
        for turn in range(rounds):
            spans = {entrant: some[turn] for entrant, some in due.items() if turn < len(some)}
            yield replace(job, entrants=tuple(spans), spans=spans, crashes=standing)
        if not held.properties and not rounds:  # Saved by an earlier release.
            yield replace(job, entrants=())


def _due(job: Job, saved: Saved | None, crashes: list[Failure], limits: Limits) -> list[range]:
    """The positions that one strategy has to play. Crashes that stand are added to ``crashes``."""
    if saved is None:
        return [range(job.trials)]
    spans, start, count = [], job.block * job.size, min(saved.trials, job.trials)
    failures = saved.failures if saved.declined is None else ()
    for failure in failures:
        if failure.crash and not limits.worth_retrying(failure):
            crashes.append(failure)
        elif failure.crash or (failure.message == GIVEN_UP and len(crashes) < STRIKES):
            spans.append(range(failure.start - start, min(failure.stop - start, count)))
    return [span for span in (*spans, range(count, job.trials)) if span]
