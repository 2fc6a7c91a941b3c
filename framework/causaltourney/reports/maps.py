"""The report of a map of winners."""

import itertools
import math
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from causaltourney.analysis.maps.axes import SCENARIO, Bin
from causaltourney.analysis.maps.judging import FEWEST_WORLDS, Place
from causaltourney.analysis.maps.winners import MEASURES, WinnerMap
from causaltourney.contracts.report import Report, Section, TextTable
from causaltourney.reports.figures.maps import map_chart, number_style
from causaltourney.reports.intervals import interval_data
from causaltourney.tournament.description import SETTING
from causaltourney.tournament.numbers import MISSING, assignments, counted, fixed, interval
from causaltourney.tournament.statistics import Estimate

_STRATEGIES_ACROSS = 3
_WIDTH, _GAP = 80, 2
"""The letters that a grid may take, and those between its columns."""
_MOST_TIED = 3


def map_report(
    found: WinnerMap,
    *,
    difference: bool = False,
    labels: Mapping[str, str] | None = None,
    size: tuple[float, float] | None = None,
    title: str | None = None,
) -> Report:
    """Who wins where, as tables and as a figure.

    With ``difference``, it shows the first strategy's lead over the second. ``labels`` has
    the figure's text for a strategy, an axis or the measure, and ``size`` is in inches.
    """
    chart = map_chart(found, difference, labels or {}).adjusted(size, title)
    letters = {name: _letter(at) for at, name in enumerate(found.strategies)}
    tables = (_curves if len(found.axes) == 1 else _grids)(found, letters, difference)
    sections: list[Section] = [*_summary(found, letters), *tables, *_picked(found), *_notes(found)]
    data = {
        "measure": found.measure,
        "axes": [{"name": a.name, "kind": a.kind, "levels": a.labels} for a in found.axes],
        "strategies": list(found.strategies),
        "fixed": dict(found.fixed),
        "pooled": list(found.pooled),
        "tuned": list(found.tuned),
        "notes": list(found.notes),
        "places": [
            {"at": _position(found, place), "worlds": place.worlds, "winner": place.winner}
            | {"leaders": list(place.leaders), "entries": list(_entries(place))}
            for place in found.places
        ],
    }
    records = [_record(found, place, entry) for place in found.places for entry in _entries(place)]
    heading = f"Winners by {' and '.join(axis.title for axis in found.axes)}"
    return Report(heading, sections, data, records, [chart], appendices=len(sections) - 1)


def _letter(number: int) -> str:
    """A to Z, then A2 to Z2, and so on."""
    turn, at = divmod(number, 26)
    return chr(ord("A") + at) + str(turn + 1) * bool(turn)


def _summary(found: WinnerMap, letters: Mapping[str, str]) -> Iterator[Section]:
    if len(letters) == 1:
        yield f"A is {found.strategies[0]}."
        return
    wins = Counter(place.winner for place in found.places)
    ties = Counter(name for p in found.places if len(p.leaders) > 1 for name in p.leaders)
    rows = [(letter, name, str(wins[name]), str(ties[name])) for name, letter in letters.items()]
    title = f"Of {counted(len(found.places), 'place')}, by {found.measure}"
    yield TextTable(title, ("", "Strategy", "Wins", "Tied for first"), rows, left=(0, 1))


def _verdict(place: Place, letters: Mapping[str, str]) -> str:
    if not place.leaders:
        return "?" if len(letters) > 1 else "A"
    tied = [letters[name] for name in place.leaders]
    return "=".join(sorted(tied)) if len(tied) <= _MOST_TIED else f"{len(tied)} tied"


def _curves(found: WinnerMap, letters: Mapping[str, str], difference: bool) -> Iterator[Section]:
    """A row for each level, with a few strategies in each table."""
    (axis,), (digits, scale, heading) = found.axes, number_style(found.measure)
    series = [(letter, name, found.measure) for name, letter in letters.items()]
    if difference:
        series.append(("A's lead", found.strategies[0], "lead"))
    for some in itertools.batched(series, _STRATEGIES_ACROSS, strict=False):
        rows = []
        for place in found.places:
            row = [axis.labels[place.at[0]], f"{place.worlds:,}", _verdict(place, letters)]
            for _, name, key in some:
                estimate = getattr(place.entries.get(name), key, None)
                row += [
                    fixed(estimate and estimate.value, digits, scale),
                    interval(estimate, digits, scale),
                ]
            rows.append(row)
        heads = [head for letter, _, _ in some for head in (letter, "95% CI")]
        spare = (1, *range(len(heads) + 2, 3, -2))
        yield TextTable(
            f"{heading} by {axis.title}", ("", "Worlds", "Best", *heads), rows, (0,), spare
        )


def _grids(found: WinnerMap, letters: Mapping[str, str], difference: bool) -> Iterator[Section]:
    """A row for each level of the longer axis. Each place has its winner, with the lead."""
    digits, scale, heading = number_style(found.measure)
    down = int(len(found.axes[1].levels) > len(found.axes[0].levels))
    rows, columns, texts = found.axes[down], found.axes[1 - down], {}
    for place in found.places:
        text = _verdict(place, letters)
        first = place.entries.get(found.strategies[0])
        if difference and first and first.lead:
            mark = "" if place.winner else "= " if place.leaders else "? "
            text = mark + _with_margin(first.lead, digits, scale)
        elif place.winner and (lead := place.entries[place.winner].lead):
            text += f" +{fixed(lead.value, digits, scale)}"
        elif len(letters) == 1:
            text = _with_margin(getattr(first, found.measure), digits, scale)
        texts[place.at[down], place.at[1 - down]] = text
    what = "A's lead" if difference else "The winner and its lead" if len(letters) > 1 else heading
    widest = max(map(len, (*texts.values(), *columns.labels))) + _GAP
    across = max(2, (_WIDTH - max(map(len, rows.labels))) // widest)
    for some in itertools.batched(range(len(columns.levels)), across, strict=False):
        yield TextTable(
            f"{what}, by {rows.title} (rows) and {columns.title} (columns)",
            ("", *(columns.labels[column] for column in some)),
            [
                (label, *(texts.get((row, column), MISSING) for column in some))
                for row, label in enumerate(rows.labels)
            ],
        )


def _with_margin(estimate: Estimate | None, digits: int, scale: int) -> str:
    if estimate is None:
        return MISSING
    margin = "" if math.isnan(estimate.margin) else f" ±{fixed(estimate.margin, digits, scale)}"
    return fixed(estimate.value, digits, scale) + margin


def _picked(found: WinnerMap) -> Iterator[Section]:
    """The settings that stand for the strategies that were tuned."""
    rows = [
        (name, assignments(dict(settings)), str(count))
        for name in found.tuned
        for settings, count in Counter(
            tuple(place.entries[name].settings.items())
            for place in found.places
            if name in place.entries
        ).most_common()
    ]
    if rows:
        yield TextTable("Best settings", ("Strategy", "Setting", "Places"), rows, left=(0, 1))
        yield (
            "In each place the best setting is picked on half of the trials. "
            "All numbers are from the other half."
        )


def _notes(found: WinnerMap) -> Iterator[str]:
    if len(found.strategies) > 1:
        yield (
            "A winner beats every other strategy in paired tests; = marks a tie with the best. "
            "The tests allow for all pairs and places. A 95% interval is for its own place alone."
        )
        if not all(place.leaders for place in found.places):
            yield f"? is not tested: it has under {FEWEST_WORLDS} worlds, or only one played there."
    if any(axis.kind == "setting" for axis in found.axes):
        yield "The top one of several settings is partly lucky. The run's report scores it afresh."
    if any(axis.name == SCENARIO for axis in found.axes):
        yield "Each scenario is pooled over its other parameters."
    else:
        if found.pooled:
            yield f"Pooled over {', '.join(found.pooled)}."
        yield f"Fixed: {assignments(found.fixed)}."
    yield from found.notes


def _position(found: WinnerMap, place: Place) -> dict[str, Any]:
    """Each axis's value. That of a bin is its mean, and its edges follow."""
    position: dict[str, Any] = {}
    for axis, at in zip(found.axes, place.at, strict=True):
        name, level = axis.name, axis.levels[at]
        if isinstance(level, Bin):
            position |= {name: level.mean, f"{name}_from": level.low, f"{name}_to": level.high}
        else:
            position[name] = level
    return position


def _entries(place: Place) -> Iterator[dict[str, Any]]:
    for name, entry in place.entries.items():
        row: dict[str, Any] = {"strategy": name, "label": entry.label}
        row["settings"] = dict(entry.settings)
        for key in (*MEASURES, "lead"):
            row |= interval_data(key, getattr(entry, key))
        yield row


def _record(found: WinnerMap, place: Place, entry: Mapping[str, Any]) -> dict[str, Any]:
    name, settings = entry["strategy"], entry["settings"]
    outcome = "wins" if name == place.winner else "ties" if name in place.leaders else "loses"
    numbers = {key: value for key, value in entry.items() if key != "settings"}
    own = {SETTING + key: value for key, value in settings.items()}
    row = {"worlds": place.worlds, **numbers, "outcome": outcome if place.leaders else None, **own}
    return {f"{'by_' * (k in row)}{k}": v for k, v in _position(found, place).items()} | row
