"""Playing jobs in order. One that turns out slow is divided, to be shared and saved in parts."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from causaltourney.tournament.execution import Execution
from causaltourney.tournament.executors import Executor, executor, in_order
from causaltourney.tournament.interim import Interim
from causaltourney.tournament.jobs import Job
from causaltourney.tournament.outcomes import Failure, Played, forfeits
from causaltourney.tournament.progress import Progress
from causaltourney.tournament.referee import Referee

_PATIENCE_SECONDS = 1.0
_PATIENCE_IN_A_PART = 10 * _PATIENCE_SECONDS
OnPart = Callable[[Job, Played], None]


def _ignore(job: Job, played: Played) -> None:
    pass


def play_jobs(
    referee: Referee,
    jobs: Callable[[], Iterator[Job]],
    execution: Execution,
    progress: Progress,
    on_part: OnPart = _ignore,
) -> Iterator[tuple[Job, Played]]:
    """Play jobs in order. While one is unfinished, ``on_part`` is given its first trials."""
    count = total = done = 0
    for job in jobs():
        count, total = count + 1, total + job.trials
    progress.advance(done, total)
    labels = [entrant.label for entrant in referee.entrants]

    def report(job: Job, played: Played) -> None:
        if _not_begun(job, played, labels):
            interim.note_early(referee.cells[job.cell].scenario.name, played)
        elif left := _left(job, played, labels):
            reached = min(span.start for span in left.values())
            on_part(job, head := played.head(reached))
            advance(job, head, whole=False)

    def advance(job: Job, played: Played, whole: bool) -> None:
        progress.advance(done + played.trials, total)
        interim.note(referee.cells[job.cell].scenario.name, played, done + played.trials, whole)

    with executor(referee, execution, progress) as pool:
        interim = Interim(total, pool.workers, progress.interim)
        patient = (replace(job, patience=_PATIENCE_SECONDS) for job in jobs())
        for job, played in _Dispatcher(pool, labels).play(patient, count, report):
            yield job, played
            advance(job, played, whole=True)
            done += job.trials


class _Dispatcher:
    """Sends jobs out. A strategy that has declined or forfeited a cell is not called again."""

    def __init__(self, pool: Executor, labels: Sequence[str]) -> None:
        self._pool, self._labels = pool, labels
        self._crashes: dict[int, dict[int, tuple[Failure, ...]]] = defaultdict(dict)
        self._declined: dict[int, dict[int, str]] = defaultdict(dict)

    def play(
        self, jobs: Iterator[Job], count: int, report: OnPart, seconds: float = 0.0
    ) -> Iterator[tuple[Job, Played]]:
        """Each job, once all its parts are in. ``seconds`` is what a job is expected to take."""
        for job, played in self._send(jobs, count, seconds):
            if firsts := _not_begun(job, played, self._labels):
                report(job, played)
                for _, part in self._send(iter(firsts), len(firsts), _PATIENCE_SECONDS):
                    played = played.merged(part)
                    report(job, played)
            if rest := _rest(job, played, self._labels):
                report(job, played)
                for _, part in self.play(iter(rest), len(rest), _ignore, _PATIENCE_SECONDS):
                    played = played.merged(part)
                    report(job, played)
            yield job, played

    def _send(
        self, jobs: Iterator[Job], count: int, seconds: float
    ) -> Iterator[tuple[Job, Played]]:
        for job, played in in_order(self._pool, map(self._informed, jobs), count, seconds):
            self._note(job, played)
            yield job, played

    def _informed(self, job: Job) -> Job:
        known = self._crashes[job.cell]
        for entrant, earlier in job.crashes.items():
            known[entrant] = tuple({*known.get(entrant, ()), *earlier})
        return replace(job, crashes=dict(known), declined=dict(self._declined[job.cell]))

    def _note(self, job: Job, played: Played) -> None:
        known = self._crashes[job.cell]
        for entrant in job.entrants:
            outcome = played.outcomes[self._labels[entrant]]
            if outcome.declined is not None:
                self._declined[job.cell][entrant] = outcome.declined
            elif outcome.failures or entrant in known:
                # Jobs that were played side by side did not know of each other's crashes.
                fresh = (failure for failure in outcome.failures if failure.crash)
                known[entrant] = (*known.get(entrant, ()), *fresh)
                for failure in forfeits(known[entrant]):
                    outcome.fail(failure, played.start, played.baselines.worst_regret)


def _left(job: Job, played: Played, labels: Sequence[str]) -> dict[int, range]:
    """The positions that each unfinished entrant has yet to play."""
    outcomes = {entrant: played.outcomes[labels[entrant]] for entrant in job.entrants}
    return {
        entrant: left
        for entrant, outcome in outcomes.items()
        if outcome.declined is None and (left := job.span(entrant)[len(outcome.span) :])
    }


def _not_begun(job: Job, played: Played, labels: Sequence[str]) -> list[Job]:
    """A job for each entrant whose turn did not come, as those before it were slow."""
    left = _left(job, played, labels)
    return [replace(job, entrants=(one,)) for one in left if left[one] == job.span(one)]


def _rest(job: Job, played: Played, labels: Sequence[str]) -> list[Job]:
    """Jobs for what is left, earliest trials first. Each is as long as its entrant's first part."""
    spans = []
    for entrant, left in _left(job, played, labels).items():
        length = len(played.outcomes[labels[entrant]].span)
        spans += [(entrant, left[at : at + length]) for at in range(0, len(left), length)]
    return [
        replace(job, entrants=(entrant,), spans={entrant: span}, patience=_PATIENCE_IN_A_PART)
        for entrant, span in sorted(spans, key=lambda pair: pair[1].start)
    ]
