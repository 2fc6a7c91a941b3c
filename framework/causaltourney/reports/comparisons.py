"""The report of a comparison of two strategies."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from causaltourney.analysis.compare import POWER, Comparison, Difference
from causaltourney.contracts.parameters import Value
from causaltourney.contracts.report import Report, Section, TextTable
from causaltourney.reports.intervals import interval_data, measure_digits, spelled_out
from causaltourney.tournament.numbers import assignments, counted, fixed, with_interval
from causaltourney.tournament.statistics import Estimate

_MOST_NAMED = 5


def comparison_report(comparison: Comparison) -> Report:
    """The differences from the finest to the coarsest, and then what they add up to."""
    places, cells = _Places(comparison), comparison.cells
    parts = {
        "cell": cells,
        "parameter": comparison.parameters if len(comparison.parameters) != len(cells) else (),
        "scenario": comparison.scenarios if 1 < len(comparison.scenarios) < len(cells) else (),
    }
    sections: list[Section] = [_table(kind, some, places) for kind, some in parts.items() if some]
    if sections:
        sections.append(
            f"A is {comparison.first} and B is {comparison.second}. Brackets hold 95% intervals."
            + " Better allows for the number of rows in the table (Bonferroni)." * (len(cells) > 1)
        )
    sections += [*_verdict(comparison), *_reversals(comparison, places), *_caveats(comparison)]
    data = {
        "first": comparison.first,
        "second": comparison.second,
        "overall": _data(comparison, comparison.overall),
        "more_trials": comparison.more_trials,
        "left_out": comparison.left_out,
        "declined": list(comparison.declined),
        "notes": list(comparison.notes),
        **{
            name: [_data(comparison, one) for one in getattr(comparison, name)]
            for name in ("scenarios", "parameters", "cells", "reversals")
        },
    }
    records = [
        {"first": comparison.first, "second": comparison.second}
        | _data(comparison, one)
        | {"params": assignments(one.params)}
        for one in (comparison.overall, *cells)
    ]
    return Report(f"{comparison.first} against {comparison.second}", sections, data, records)


class _Places:
    """Names for parts of a run that leave out whatever is the same throughout."""

    def __init__(self, comparison: Comparison) -> None:
        self._several = len(comparison.scenarios) > 1
        self._varying: set[tuple[str | None, str]] = set()
        first: dict[str | None, Mapping[str, Value]] = {}
        for cell in comparison.cells:
            usual = first.setdefault(cell.scenario, cell.params)
            self._varying |= {(cell.scenario, k) for k, v in cell.params.items() if v != usual[k]}

    def name(self, part: Difference) -> str:
        params = {k: v for k, v in part.params.items() if (part.scenario, k) in self._varying}
        words = [part.scenario if self._several or not params else "", assignments(params)]
        return ": ".join(filter(None, words))


def _table(kind: str, parts: Sequence[Difference], places: _Places) -> TextTable:
    rows = [
        (
            assignments(part.params) if kind == "parameter" else places.name(part),
            *(fixed(value, 4) for value in part.values),
            with_interval(part.lead, 4),
            ("B", "tie", "A")[part.sign + 1],
        )
        for part in parts
    ]
    columns = (kind.capitalize(), "A", "B", "Lead of A", "Better")
    return TextTable(f"Regret by {kind}", columns, rows, left=(0, 4))


def _verdict(comparison: Comparison) -> Iterator[str]:
    overall, names = comparison.overall, [comparison.first, comparison.second]
    lead, values, digits = overall.lead, overall.values, measure_digits(overall.measure)
    if lead.value < 0:
        lead, names, values = (
            Estimate(-lead.value, -lead.high, -lead.low),
            names[::-1],
            values[::-1],
        )
    claim = "{} is better than {}" if overall.sign else "{} and {} are tied"
    yield (
        f"Overall, {claim.format(*names)}: {overall.measure} {fixed(values[0], digits)} against "
        f"{fixed(values[1], digits)}, a lead of {spelled_out(lead, digits)}."
    )
    if comparison.more_trials:
        more = int(float(f"{comparison.more_trials:.2g}"))
        yield (
            f"If that lead is real, about {counted(more, 'more trial')} in each cell would show it "
            f"with a chance of {POWER:.0%}. The lead itself is uncertain, and may be none."
        )
    elif not overall.sign and not lead.value:
        yield "Neither is ahead at all, so there is no telling how many trials would separate them."


def _reversals(comparison: Comparison, places: _Places) -> Iterator[str]:
    reversals, cells = comparison.reversals, counted(len(comparison.cells), "cell")
    if reversals:
        strongest = sorted(reversals, key=lambda cell: -abs(cell.lead.value))[:_MOST_NAMED]
        where = "; ".join(map(places.name, strongest))
        yield (
            f"The order reverses in {len(reversals)} of {cells}: {comparison.winner(reversals[0])} "
            f"is better{', most of all' * (len(reversals) > _MOST_NAMED)} at {where}."
        )
    elif len(comparison.cells) > 1:
        yield f"The order reverses in none of the {cells}."


def _caveats(comparison: Comparison) -> Iterator[str]:
    if comparison.left_out:
        yield f"Left out: {counted(comparison.left_out, 'cell')} that one has not finished."
    for name, count in zip((comparison.first, comparison.second), comparison.declined, strict=True):
        if count:
            yield f"{name} declined {counted(count, 'cell')}, where it counts as a guess."
    for name, count in zip((comparison.first, comparison.second), comparison.failures, strict=True):
        if count:
            yield f"{name} failed in {counted(count, 'trial')}, which count as the worst action."
    yield from comparison.notes


def _data(comparison: Comparison, part: Difference) -> dict[str, Any]:
    return {
        "scenario": part.scenario,
        "params": dict(part.params),
        "measure": part.measure,
        "first_value": part.values[0],
        "second_value": part.values[1],
        **interval_data("lead", part.lead),
        "p_value": part.p_value,
        "better": comparison.winner(part),
    }
