"""Running the checks, in worker processes that a hang or a crash may take down."""

import contextlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np

from causaltourney.analysis.checkup.checks import RULES, SHAPE, STATE_FIX, Rule, one_by_one
from causaltourney.analysis.checkup.probes import Probe
from causaltourney.contracts.catalog import describe
from causaltourney.contracts.portable import pickled
from causaltourney.contracts.strategy import Strategy
from causaltourney.display import shown
from causaltourney.errors import Declined
from causaltourney.tournament.execution import Execution
from causaltourney.tournament.jobs import IDLE, Job, Pulse
from causaltourney.tournament.lookup import StrategySource, listed, named_strategies
from causaltourney.tournament.plan import Settings, sweep
from causaltourney.tournament.supervisor import Crash, Supervisor
from causaltourney.tournament.turns import contained

_RULES = (SHAPE, *RULES)
_FORWARDS, _BACKWARDS = len(_RULES), len(_RULES) + 1


class Verdict(StrEnum):
    """How a check ended. A strategy may decline a probe."""

    PASSED = "passed"
    FAILED = "failed"
    DECLINED = "declined"


@dataclass(frozen=True)
class Finding:
    """One check of one strategy. If it failed, ``fix`` says what to do."""

    strategy: str
    check: str
    verdict: Verdict
    detail: str = ""
    fix: str = ""


@shown("findings", "failures")
@dataclass(frozen=True)
class Checkup:
    """Every check that was made. In a test: ``assert check(mine).failures == []``."""

    findings: tuple[Finding, ...]

    @property
    def failures(self) -> list[Finding]:
        """The checks that failed."""
        return [finding for finding in self.findings if finding.verdict is Verdict.FAILED]

    def __bool__(self) -> bool:
        return not self.failures


@dataclass(frozen=True)
class _Examiner:
    """Stands in for the referee in a worker. A job's block is the position of a rule."""

    strategies: Sequence[Strategy]

    def play(self, job: Job, pulse: Pulse) -> tuple[Verdict, Any]:
        strategy = self.strategies[job.entrants[0]]
        rule = _RULES[job.block] if job.block < len(_RULES) else SHAPE
        probe = Probe.of(strategy.tags, **dict(rule.settings))
        pulse(job.entrants[0], 0, 0)
        try:
            with contained():
                if job.block >= len(_RULES):
                    return Verdict.PASSED, one_by_one(strategy, probe, job.block == _BACKWARDS)
                wrong = rule.check(strategy, probe)
                return (Verdict.FAILED, wrong) if wrong else (Verdict.PASSED, "")
        except Declined as refusal:
            return Verdict.DECLINED, str(refusal)
        except (Exception, SystemExit) as error:
            return Verdict.FAILED, describe(error)
        finally:
            pulse(IDLE, 0, 0)


def check(
    strategies: StrategySource | Iterable[StrategySource],
    *,
    settings: Settings | None = None,
    timeout: float = Execution.timeout,
) -> Checkup:
    """Check strategies, each a name, ``"all"``, a file or an object, against the contract."""
    named = [found for source in listed(strategies) for found in named_strategies(source)]
    entrants = sweep(named, settings or {})
    examiner = pickled(_Examiner(entrants))
    limits = Execution(timeout=timeout).limits
    with (
        contextlib.closing(Supervisor(examiner, limits)) as first,
        contextlib.closing(Supervisor(examiner, limits)) as second,
    ):
        findings = [_examine(s.label, index, first, second) for index, s in enumerate(entrants)]
    return Checkup(tuple(finding for some in findings for finding in some))


def _examine(label: str, index: int, first: Supervisor, second: Supervisor) -> list[Finding]:
    def ask(supervisor: Supervisor, step: int) -> tuple[Verdict, Any]:
        try:
            answer: tuple[Verdict, Any] = supervisor.attempt([Job(0, step, 0, 0, (index,))])[0][0]
        except Crash as crash:
            return Verdict.FAILED, f"it {crash.failure.message}"
        return answer

    def finding(name: str, fix: str, verdict: Verdict, detail: str) -> Finding:
        return Finding(label, name, verdict, detail, fix if verdict is Verdict.FAILED else "")

    def applied(rule: Rule) -> Finding:
        return finding(rule.name, rule.fix, *ask(first, _RULES.index(rule)))

    # State shows only from a fresh start, so two processes play the trials in opposite orders.
    verdict, forwards = ask(first, _FORWARDS)
    shape = finding(SHAPE.name, SHAPE.fix, verdict, forwards) if isinstance(forwards, str) else None
    findings = [shape or applied(SHAPE)]
    if findings[0].verdict is not Verdict.PASSED:
        return findings
    findings.append(applied(RULES[0]))
    if findings[-1].verdict is Verdict.FAILED:
        return findings + [applied(rule) for rule in RULES if rule.settings]
    _, backwards = ask(second, _BACKWARDS)
    if isinstance(backwards, np.ndarray) and np.allclose(forwards, backwards, equal_nan=True):
        findings.append(finding("no state", STATE_FIX, Verdict.PASSED, ""))
    else:
        detail = "its scores changed when the trials came in another order"
        findings.append(finding("no state", STATE_FIX, Verdict.FAILED, detail))
    return findings + [applied(rule) for rule in RULES[1:]]
