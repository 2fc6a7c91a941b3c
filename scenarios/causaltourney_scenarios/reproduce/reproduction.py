"""The paper's studies, claims and figures, computed afresh."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import groupby
from pathlib import Path

from causaltourney import Progress, Report
from causaltourney.reporting import TextTable, check_figure_folder, shown, write_charts
from causaltourney_scenarios._paper import MEDER
from causaltourney_scenarios.reproduce.claims import Claim, study_claims
from causaltourney_scenarios.reproduce.examples import worked_claims
from causaltourney_scenarios.reproduce.figures import paper_charts
from causaltourney_scenarios.reproduce.studies import Studies, run_studies


@shown("quick", "claims", "figures")
@dataclass(frozen=True)
class Reproduction:
    """The runs, the paper's claims as they fare on them, and the files of the figures."""

    quick: bool
    studies: Studies
    claims: Sequence[Claim]
    figures: Sequence[Path]

    def report(self) -> Report:
        """Each claim beside what we measured, and whether it holds."""
        runs = (self.studies.first, self.studies.second, self.studies.third)
        trials = [sum(cell.trials for cell in run.description.cells) for run in runs]
        seed, held = runs[0].description.seed, sum(claim.holds for claim in self.claims)
        size = "a small part of the paper's size" if self.quick else "the paper's size"
        summary = (
            f"{held} of {len(self.claims)} claims hold. Studies 1 to 3 had "
            f"{trials[0]:,}, {trials[1]:,} and {trials[2]:,} trials, {size}; seed {seed}."
        )
        tests = "The thresholds behind each verdict are ours; --format csv lists them."
        claims = list(map(asdict, self.claims))
        data = {"seed": seed, "quick": self.quick, "trials": trials, "claims": claims}
        records = [{k: value for k, value in claim.items() if k != "values"} for claim in claims]
        files = {"figures": list(map(str, self.figures))}
        return Report(MEDER, [*self._tables(), summary, tests], data | files, records)

    def _tables(self) -> Iterator[TextTable]:
        for part, claims in groupby(self.claims, lambda claim: claim.part):
            rows = [("yes" if one.holds else "NO", one.says, one.measured) for one in claims]
            yield TextTable(part, ("Holds", "The paper says", "We measure"), rows, (0, 1, 2))


def reproduce(
    *,
    quick: bool = False,
    figures: str | os.PathLike[str] | None = None,
    seed: int = 0,
    progress: Progress | None = None,
    jobs: int | None = None,
) -> Reproduction:
    """Run Studies 1 to 3 and test the paper's claims. ``figures`` is a folder to draw them in."""
    if figures is not None:
        check_figure_folder(figures)
    studies = run_studies(quick, seed, progress, jobs)
    files = [] if figures is None else write_charts(paper_charts(studies), figures)
    return Reproduction(quick, studies, [*study_claims(studies), *worked_claims(studies)], files)
