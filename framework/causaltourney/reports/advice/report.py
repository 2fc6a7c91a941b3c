"""The advice as a report."""

from collections.abc import Iterator
from dataclasses import asdict, fields
from typing import Any

from causaltourney.analysis.advice.answer import ActionEffect, Advice, Contrast
from causaltourney.analysis.advice.routes import Method
from causaltourney.contracts.report import Report, Section, TextTable
from causaltourney.reports.advice import caveats
from causaltourney.reports.advice.opinions import opinions
from causaltourney.reports.advice.verdict import independence, verdict
from causaltourney.reports.advice.words import Amounts, percent, quantity
from causaltourney.reports.figures.advice import advice_charts
from causaltourney.tournament.numbers import MISSING, fixed

_BRIEF_ACTIONS = 8
_BRIEF_NAMES = 5


def advice_report(advice: Advice, brief: bool = True) -> Report:
    """The answer, the effects, the assumptions and the diagnostics. ``brief`` is for a terminal."""
    most = _BRIEF_NAMES if brief else None
    paragraphs = (
        [*caveats.compliance(advice), *caveats.overlap(advice, most)],
        [*caveats.assumptions(advice, most), *caveats.trust(advice, most)],
        list(caveats.handling(advice, most)),
    )
    sections: list[Section] = [
        verdict(advice, most),
        _effects(advice, brief),
        *_contrasts(advice, brief),
    ]
    sections += [" ".join(sentences) for sentences in paragraphs if sentences]
    body = len(sections)
    if advice.balance and not brief:
        rows = [(b.lever, b.column, fixed(b.before, 2), fixed(b.after, 2)) for b in advice.balance]
        title = "Imbalance between the actions' rows, in standard deviations"
        sections.append(TextTable(title, ("Lever", "Column", "Before", "After"), rows, (0, 1)))
    sections += opinions(advice, brief)
    title, records = f"Advice for {advice.target}", list(_records(advice))
    return Report(
        title, sections, advice.to_dict(), records, [*advice_charts(advice)], len(sections) - body
    )


def _records(advice: Advice) -> Iterator[dict[str, Any]]:
    """A row for each action, with the contrast in which it differs from the common one."""
    first = {one.action for one in advice.contrasts}
    pairs = {
        one.action if len(first) == len(advice.contrasts) else one.versus: one
        for one in advice.contrasts
    }
    for label, effect in advice.effects.items():
        record = {"action": label, "recommended": label == advice.recommendation} | asdict(effect)
        record["columns"] = ", ".join(effect.columns)
        for name in (field.name for field in fields(Contrast)):
            record[f"contrast_{name}"] = getattr(pairs.get(label), name, None)
        record |= {"rows_read": advice.rows_read, "rows_used": advice.rows_used}
        if advice.contradictions:
            own = [one for one in advice.contradictions if one.lever == effect.lever]
            record["contradictions"] = "; ".join(map(independence, own))
        yield record


def _effects(advice: Advice, brief: bool) -> TextTable:
    shown, amounts = (
        list(advice.effects.items())[: _BRIEF_ACTIONS if brief else None],
        Amounts(advice),
    )
    if len(advice.levers) == 1 and shown[0][1].dose is not None:
        shown.sort(key=lambda item: item[1].dose or 0)
    title = (
        (words := quantity(advice))[0].upper()
        + words[1:]
        + " among compliers" * bool(advice.instrument)
    )
    if advice.usual is not None and not advice.instrument:
        title += f" ({amounts(advice.usual)} as things are)"
    if len(shown) < len(advice.effects):
        title += f"; the best {len(shown)} of {len(advice.effects)} actions"
    columns = ("Action", "If done", "95% interval", "Chance best", "If seen", "Rows", "Effective")
    return TextTable(title, columns, [_row(*item, amounts) for item in shown], optional=(6, 4))


def _row(label: str, effect: ActionEffect, amounts: Amounts) -> tuple[str, ...]:
    tried = effect.method is Method.EXPERIMENT
    return (
        label,
        amounts(effect.estimate),
        amounts.span(effect.low, effect.high),
        MISSING if effect.estimate is None else percent(effect.chance_best),
        amounts(effect.see),
        f"{effect.experimental_rows:,} set" if tried else f"{effect.rows:,}",
        MISSING if effect.effective_rows is None else f"{effect.effective_rows:,.0f}",
    )


def _contrasts(advice: Advice, brief: bool) -> Iterator[TextTable]:
    shown, amounts = advice.contrasts[: _BRIEF_ACTIONS - 1 if brief else None], Amounts(advice)
    columns = ["Action", "Against", "Difference", "95% interval"]
    rows = [
        [c.action, c.versus, amounts(c.difference, "+"), amounts.span(c.low, c.high)] for c in shown
    ]
    if any(one.ratio is not None for one in shown):
        columns += ["Ratio", "95% interval"]
        for row, one in zip(rows, shown, strict=True):
            row += _ratio(one)
    if rows:
        yield TextTable("", columns, rows, (0, 1))


def _ratio(one: Contrast) -> list[str]:
    if one.ratio is None or one.ratio_low is None:
        return [MISSING, MISSING]
    digits = 3 if one.ratio_high is not None and one.ratio_high - one.ratio_low < 0.1 else 2
    top = "or more" if one.ratio_high is None else f"to {fixed(one.ratio_high, digits)}"
    return [fixed(one.ratio, digits), f"{fixed(one.ratio_low, digits)} {top}"]
