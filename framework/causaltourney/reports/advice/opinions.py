"""What the strategies choose on the table, and why they differ."""

from collections.abc import Iterator
from statistics import median

from causaltourney.analysis.advice.answer import Advice, Opinion
from causaltourney.contracts.report import Section, TextTable
from causaltourney.reports.advice.words import listed, percent
from causaltourney.tournament.numbers import counted

_TIE = "(a tie)"
_BRIEF_NAMES = 3


def opinions(advice: Advice, brief: bool) -> Iterator[Section]:
    """A sentence or two and, unless ``brief``, every strategy's choice and record."""
    if (played := advice.tournament) is None:
        return
    few = _BRIEF_NAMES if brief else None
    groups: dict[str, list[Opinion]] = {label: [] for label in (*advice.effects, _TIE)}
    for opinion in (opinion for opinion in played.opinions if opinion.choices):
        groups[opinion.choices[0] if len(opinion.choices) == 1 else _TIE].append(opinion)
    sentences = list(_summary(advice, groups))
    if left := [lever for lever in advice.levers if lever not in played.columns]:
        sentences.append(f"The strategies were not offered {listed(left, few)}.")
    idle = [o for o in played.opinions if o.failed or (o.problem and not brief)]
    if troubles := [f"{o.strategy} ({o.problem or 'failed in some worlds'})" for o in idle]:
        sentences.append(f"Declined or failed: {listed(troubles, few)}.")
    if sentences:
        yield " ".join(sentences)
    rows = [
        (choice, o.strategy, percent(o.accuracy)) for choice, some in groups.items() for o in some
    ]
    if rows and not brief:
        worlds = f"{counted(played.worlds, 'world')} like this, of {counted(played.rows, 'row')}"
        title = f"What the strategies choose; tested in {worlds}"
        yield TextTable(title, ("Choice", "Strategy", "Right"), rows, (0, 1))


def _summary(advice: Advice, groups: dict[str, list[Opinion]]) -> Iterator[str]:
    def record(choice: str) -> str:
        return percent(median(opinion.accuracy or 0 for opinion in groups[choice]))

    best, total = (
        advice.recommendation or next(iter(advice.effects)),
        sum(map(len, groups.values())),
    )
    if not total:
        return
    typical = f", typically right in {record(best)} of like worlds" if groups[best] else ""
    yield f"Strategies for {best}: {len(groups[best])} of {total}{typical}."
    rival = max(advice.effects, key=lambda label: len(groups[label]) * (label != best))
    if rival != best and groups[rival]:
        seen = {a: effect.see for a, effect in advice.effects.items() if effect.see is not None}
        raw = (min if advice.minimizes else max)(seen, key=seen.__getitem__, default=None)
        why = ", which looks best only before adjustment" if rival == raw else ""
        yield f"For {rival}{why}: {len(groups[rival])}, right in {record(rival)}."
