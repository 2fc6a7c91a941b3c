"""The report of ``check``."""

from dataclasses import asdict

from causaltourney.analysis.checkup.examining import Checkup, Finding, Verdict
from causaltourney.contracts.report import Report, Section, TextTable
from causaltourney.tournament.numbers import counted


def checkup_report(checkup: Checkup) -> Report:
    """A count of verdicts for each strategy, then each failure with its fix."""
    by_strategy: dict[str, list[Finding]] = {}
    for finding in checkup.findings:
        by_strategy.setdefault(finding.strategy, []).append(finding)
    rows = [
        (label, *(str(sum(f.verdict is verdict for f in findings)) for verdict in Verdict))
        for label, findings in by_strategy.items()
    ]
    sections: list[Section] = [TextTable("Checks", ("Strategy", *map(str.title, Verdict)), rows)]
    for finding in checkup.findings:
        if finding.verdict is not Verdict.PASSED:
            fix = f"\n  Fix: {finding.fix}" if finding.fix else ""
            head = f"{finding.strategy} {finding.verdict} on {finding.check}"
            sections.append(f"{head}: {finding.detail}.{fix}")
    sections.append(
        "No faults found." if checkup else f"{counted(len(checkup.failures), 'fault')}."
    )
    records = [asdict(finding) for finding in checkup.findings]
    return Report("Checks", sections, {"passed": bool(checkup), "findings": records}, records)
