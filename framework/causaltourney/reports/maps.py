"""The report of a map of winners."""

import itertools
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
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

_FEW = 3
_LONGEST_NAME = 24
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
    if len(found.axes) == 2:
        tables = _grid(found, letters, difference)
    elif len(letters) <= _FEW:
        tables = _by_level(found, letters, difference)
    else:
        tables = _by_strategy(found, letters)
    sections = [*_summary(found, letters), *tables, *_picked(found), *_notes(found)]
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
    return Report(heading, sections, data, records, [chart], appendices=len(sections))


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
    """The letters of the leaders, best first."""
    if not place.leaders:
        return "?"
    best, *tied = (letters[name] for name in place.leaders)
    return "=".join([best, *tied]) if len(tied) < _MOST_TIED else f"{best}={len(tied)} more"


def _by_level(found: WinnerMap, letters: Mapping[str, str], difference: bool) -> Iterator[Section]:
    """One axis and a few strategies: a row for each level."""
    (axis,), (digits, scale, heading) = found.axes, number_style(found.measure)
    series = [(letter, name, found.measure) for name, letter in letters.items()]
    if difference:
        series.append(("A's lead", found.strategies[0], "lead"))
    across, contest = 2 if found.measure == "regret" else _FEW, len(letters) > 1
    for some in itertools.batched(series, across, strict=False):
        rows = []
        for place in found.places:
            row = [axis.labels[place.at[0]], f"{place.worlds:,}"]
            row += [_verdict(place, letters)] if contest else []
            for _, name, key in some:
                estimate = getattr(place.entries.get(name), key, None)
                row += [
                    fixed(estimate and estimate.value, digits, scale),
                    interval(estimate, digits, scale),
                ]
            rows.append(row)
        heads = [head for letter, _, _ in some for head in (letter, "95% CI")]
        columns = ("", "Worlds", *(["Best"] if contest else []), *heads)
        yield TextTable(f"{heading} by {axis.title}", columns, rows, optional=(1,))


def _by_strategy(found: WinnerMap, letters: Mapping[str, str]) -> Iterator[Section]:
    """One axis and many strategies: a row for each strategy."""
    (axis,), (digits, scale, heading) = found.axes, number_style(found.measure)
    rows = [
        ["", *(axis.labels[place.at[0]] for place in found.places)],
        ["Worlds", *(f"{place.worlds:,}" for place in found.places)],
        ["Best", *(_verdict(place, letters) for place in found.places)],
    ]
    for name, letter in letters.items():
        own = (getattr(place.entries.get(name), found.measure, None) for place in found.places)
        label = f"{letter} {name}" if len(name) <= _LONGEST_NAME else letter
        rows.append([label, *(_with_margin(estimate, digits, scale) for estimate in own)])
    return _in_parts(f"{heading} by {axis.title}", rows)


def _grid(found: WinnerMap, letters: Mapping[str, str], difference: bool) -> Iterator[Section]:
    """Two axes: a row for each level of the longer one."""
    digits, scale, heading = number_style(found.measure)
    down = int(len(found.axes[1].levels) > len(found.axes[0].levels))
    rows, columns = found.axes[down], found.axes[1 - down]
    table = [[label, *[MISSING] * len(columns.levels)] for label in rows.labels]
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
        table[place.at[down]][1 + place.at[1 - down]] = text
    what = "A's lead" if difference else "The winner and its lead" if len(letters) > 1 else heading
    title = f"{what}, by {rows.title} (rows) and {columns.title} (columns)"
    return _in_parts(title, [["", *columns.labels], *table])


def _in_parts(title: str, rows: Sequence[Sequence[str]]) -> Iterator[Section]:
    """A table whose first row is its head, in parts that fit a terminal and repeat the names."""
    names, *widths = TextTable(title, rows[0], rows[1:]).widths
    parts = math.ceil(len(widths) / max(2, (_WIDTH - names) // (max(widths) + _GAP)))
    across = math.ceil(len(widths) / parts)
    for start in range(1, len(widths) + 1, across):
        head, *body = ([row[0], *row[start : start + across]] for row in rows)
        yield TextTable(title, head, body)


def _with_margin(estimate: Estimate | None, digits: int, scale: int) -> str:
    if estimate is None:
        return MISSING
    margin = "" if math.isnan(estimate.margin) else f" ±{fixed(estimate.margin, digits, scale)}"
    return fixed(estimate.value, digits, scale) + margin


def _picked(found: WinnerMap) -> Iterator[Section]:
    """The settings that stand for the strategies that were tuned."""
    picks = Counter(
        place.entries[name].label
        for name in found.tuned
        for place in found.places
        if name in place.entries
    )
    if picks:
        rows = [(label, str(count)) for label, count in picks.most_common()]
        yield TextTable("Best settings", ("Strategy", "Places"), rows)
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
        if len(found.strategies) > _FEW and not any(place.winner for place in found.places):
            yield "Among so many, a winner is rare. Name fewer with --strategy."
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
