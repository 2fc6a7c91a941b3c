"""The figure of a map of winners: curves over one axis, or tiles over two."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from causaltourney.analysis.maps.axes import Axis
from causaltourney.analysis.maps.judging import Place
from causaltourney.analysis.maps.winners import WinnerMap
from causaltourney.arrays import Floats
from causaltourney.errors import InputError, unknown
from causaltourney.reports.figures.chart import (
    BLUE,
    COLOURS,
    LINE,
    ORANGE,
    SOFT,
    WIDTH,
    Chart,
    add_key,
    colour_and_marker,
    depth,
    folded,
    framed,
    inches,
    key_shape,
    label_axes,
    room_for,
)
from causaltourney.reports.figures.curves import draw_curve, is_numeric, parameter_axis
from causaltourney.reports.figures.tiles import Side, draw_tiles
from causaltourney.reports.intervals import measure_digits
from causaltourney.reports.view import MEASURES
from causaltourney.tournament.numbers import fixed
from causaltourney.tournament.statistics import Estimate

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_TIE = "#e8ebee"
_TIED, _UNTESTED = "tied", "not tested"
_HOLLOW = {"markerfacecolor": "white"}
_MOST_IN_A_KEY = 2 * len(COLOURS)
_NAME_INCHES = 3.6
_BAR = 0.6
"""The inches that a colour scale takes."""


def number_style(measure: str) -> tuple[int, int, str]:
    """A measure's decimals, the factor that it is printed with, and its heading."""
    digits, scale = (1, 100) if measure == "accuracy" else (measure_digits(measure), 1)
    return digits, scale, MEASURES[measure]


def map_chart(found: WinnerMap, difference: bool, labels: Mapping[str, str]) -> Chart:
    """The measure or the winners; with ``difference``, the first strategy's lead."""
    if difference and len(found.strategies) != 2:
        raise InputError(f"a difference needs two strategies, not {len(found.strategies)}")
    known = [*found.strategies, *(axis.name for axis in found.axes), found.measure]
    for name in labels.keys() - set(known):
        raise unknown("name to label", name, known)
    drawing, by = _Drawing(found, difference, labels), " and ".join(a.title for a in found.axes)
    if len(found.axes) == 1:
        draw, ending = drawing.curves, ", with 95% intervals."
    else:
        draw = drawing.tiles
        ending = "." if drawing.shaded else ". The deeper the colour, the larger the lead."
    return Chart(f"map-by-{by}", f"{drawing.subject} by {by}{ending}", drawing.size, draw)


@dataclass(frozen=True)
class _Drawing:
    found: WinnerMap
    difference: bool
    labels: Mapping[str, str]

    @property
    def contest(self) -> bool:
        return len(self.found.strategies) > 1

    @property
    def shaded(self) -> bool:
        """Whether tiles show a number, and not a winner."""
        return len(self.found.axes) == 2 and (self.difference or not self.contest)

    @property
    def crowded(self) -> bool:
        """Whether a tile's equals sign would leave open who ties."""
        return len(self.found.axes) == 2 and len(self.found.strategies) > 2

    @property
    def heading(self) -> str:
        return self.labels.get(self.found.measure, number_style(self.found.measure)[2])

    @property
    def subject(self) -> str:
        first, *others = map(self._strategy, self.found.strategies)
        if self.difference:
            return f"Lead of {first} over {others[0]}"
        if len(self.found.axes) == 1:
            return self.heading
        measure = self.labels.get(self.found.measure, self.found.measure)
        return f"The winner and its lead in {measure}" if others else f"{self.heading} of {first}"

    @property
    def size(self) -> tuple[float, float]:
        """The inches at which every level that is a word has its name."""
        across, *others = map(Side, self.found.axes)
        margins, height = 1.0, 3.0
        for up in others:
            margins = room_for(up.names) + 0.5
            height = 1.2 + max(1.6, min(0.44 * up.size, 3.6), LINE * depth(up.names) * up.size)
        width = max(WIDTH, margins + across.shortest)
        height += across.foot(width - margins)[0] + self.key_shape(width)[1] + _BAR * self.shaded
        return width, height

    @cached_property
    def looks(self) -> dict[str, int]:
        """The strategies in the key. Of many that were not named, those that lead, or come near."""
        found, names = self.found, list(self.found.strategies)
        if len(names) > _MOST_IN_A_KEY and not found.named:
            kept = {place.leaders[0] for place in found.places if place.leaders}
            if len(found.axes) == 1:
                orders = [[*place.entries, *names] for place in found.places]
                rest = sorted(set(names) - kept, key=lambda n: (sum(o.index(n) for o in orders), n))
                kept |= set(rest[: max(0, len(COLOURS) - len(kept))])
            names = [name for name in names if name in kept]
        return {name: look for look, name in enumerate(names)}

    @cached_property
    def key(self) -> list[tuple[str, dict[str, Any]]]:
        """The text and the marker of each strategy, and of each other verdict that occurs."""
        key = []
        for name, look in () if self.shaded else self.looks.items():
            text = self._strategy(name) + " wins" * self.difference
            key.append((folded(text, _NAME_INCHES, 9), _marker(look)))
        verdicts = set(map(_sign, self.found.places)) if self.contest else set()
        if _TIED in verdicts and self.crowded:
            key.append(("hollow: best, but tied", _marker(0) | _HOLLOW | {"color": SOFT}))
            verdicts.remove(_TIED)
        return key + [(text, _marker(text)) for text in (_TIED, _UNTESTED) if text in verdicts]

    def key_shape(self, width: float) -> tuple[int, float]:
        return key_shape([text for text, _ in self.key], width) if self.key else (1, 0)

    def curves(self, figure: Figure) -> None:
        (axis,), scale = self.found.axes, number_style(self.found.measure)[1]
        title, side = f"{self.subject} by {self._name(axis)}", Side(axis)
        if len(self.looks) < (count := len(self.found.strategies)):
            title += f": the leading {len(self.looks)} of {count}"
        values: Any = axis.levels
        joined, width = is_numeric(values), figure.get_figwidth() - 0.95
        foot, angle = (LINE, 0) if joined else side.foot(width)
        axes = framed(figure, title, 0.75, self._add_key(figure) + foot + 0.3, top=0.6)
        if axis.kind == "property":
            x = np.array([level.mean for level in values])
        elif joined:
            x = parameter_axis(axes, values)
        else:
            x = np.arange(side.size, dtype=float)
            side.name(axes.set_xticks, width, angle)
            axes.set_xlim(-0.5, side.size - 0.5)
        places = {place.at[0]: place for place in self.found.places}
        looks = {self.found.strategies[0]: len(COLOURS) - 1} if self.difference else self.looks
        shifts = np.linspace(-0.35, 0.35, len(looks) + 2)[1:-1] * (not joined)
        for shift, (name, look) in zip(shifts, looks.items(), strict=True):
            estimates = [
                self._estimate(places.get(at), name, self.difference) for at in range(len(x))
            ]
            draw_curve(axes, x + shift, estimates, look, scale=scale, joined=joined)
        if self.difference:
            axes.axhline(0, color=SOFT, linewidth=0.8)
        if self.contest:
            axes.text(
                0, 1.06, "winner  ", transform=axes.transAxes, ha="right", va="center", size=9
            )
            above: dict[str, Any] = {"transform": axes.get_xaxis_transform(), "clip_on": False}
            for at, place in places.items():
                axes.plot(x[at], 1.06, **self._verdict(place), **above)
        axes.grid(axis="y")
        label_axes(axes, self._name(axis), self._quantity)

    def tiles(self, figure: Figure) -> None:
        across, up = self.found.axes
        columns, rows, key = Side(across), Side(up), self._add_key(figure)
        left = room_for(rows.names) + 0.2
        foot, angle = columns.foot(width := figure.get_figwidth() - left - 0.25)
        axes = framed(figure, self.subject, left, key + foot + 0.35 + _BAR * self.shaded, 0.25)
        label_axes(axes, self._name(across), self._name(up))
        height = axes.get_position().height * figure.get_figheight()
        columns.name(axes.set_xticks, width, angle)
        rows.name(axes.set_yticks, height)
        values = np.full((len(across.levels), len(up.levels)), np.nan)
        for place in self.found.places:
            name = self.found.strategies[0] if self.shaded else place.winner
            if estimate := self._estimate(place, name, self.contest):
                values[place.at] = number_style(self.found.measure)[1] * estimate.value
        if self.shaded:
            self._shade(figure, axes, values, key)
        else:
            self._colour(axes, values)
        numbered = self._mark(axes, values, width / columns.size, height / rows.size)
        if not (numbered or self.shaded or np.isnan(values).all()):
            largest = fixed(np.nanmax(values), number_style(self.found.measure)[0])
            note = f"The deepest colour is a lead of {largest}."
            figure.text(0.5, (key - 0.1) / figure.get_figheight(), note, ha="center", size=8)

    def _colour(self, axes: Axes, leads: Floats) -> None:
        """Each tile in its winner's colour, the deeper the larger its lead."""
        from matplotlib.colors import to_rgba

        colours = np.zeros((*leads.shape, 4))
        for place in self.found.places:
            colours[place.at] = to_rgba(_TIE)
            if place.winner:
                share = leads[place.at] / np.nanmax(leads)
                colours[place.at] = to_rgba(self._verdict(place)["color"], 0.15 + 0.45 * share)
        draw_tiles(axes, colours)

    def _shade(self, figure: Figure, axes: Axes, values: Floats, key: float) -> None:
        """Each tile by its number, over a scale."""
        from matplotlib.colors import LinearSegmentedColormap, to_rgba

        reach = float(np.nan_to_num(np.abs(values)).max()) or 1
        low, high = (1 + 0.6 * (np.array(to_rgba(colour)) - 1) for colour in (ORANGE, BLUE))
        colours: list[Any] = [*[low] * self.difference, "#fafbfc", high]
        ends = {"vmin": -reach, "vmax": reach} if self.difference else {}
        mesh = draw_tiles(axes, values, cmap=LinearSegmentedColormap.from_list("", colours), **ends)
        box, height = axes.get_position(), figure.get_figheight()
        bar = figure.add_axes((box.x0, (key + 0.45) / height, box.width, 0.09 / height))
        figure.colorbar(mesh, bar, orientation="horizontal").set_label(self._quantity, size=9)
        bar.tick_params(labelsize=9)

    def _mark(self, axes: Axes, values: Floats, wide: float, high: float) -> bool:
        """Draw each tile's verdict. Say if the numbers fit too, in tiles of so many inches."""
        digits = number_style(self.found.measure)[0]
        texts = {at: fixed(v, digits) for at, v in np.ndenumerate(values) if not np.isnan(v)}
        if self.crowded:
            ties = (place for place in self.found.places if len(place.leaders) > 1)
            texts |= {place.at: f"{len(place.leaders)} tie" for place in ties}
        if inches([*texts.values()], 8) > wide - 0.04 or high < 0.28:
            texts = {}
        for place in self.found.places:
            (x, y), marked = place.at, self.contest and not (self.shaded and place.winner)
            shift = 0.08 / high * (marked and place.at in texts)
            if place.at in texts:
                axes.text(x, y - shift, texts[x, y], ha="center", va="center", size=8)
            if marked:
                size: dict[str, Any] = {"markersize": min(6, 45 * wide, 45 * high)}
                axes.plot(x, y + shift, **self._verdict(place) | size)
        return bool(texts)

    def _verdict(self, place: Place) -> dict[str, Any]:
        if self.crowded and len(place.leaders) > 1:
            return _marker(self.looks[place.leaders[0]]) | _HOLLOW
        return _marker(self.looks[place.winner] if place.winner else _sign(place))

    @property
    def _quantity(self) -> str:
        return (
            f"Lead in {self.labels.get(self.found.measure, self.heading.lower())}"
            if self.difference
            else self.heading
        )

    def _estimate(self, place: Place | None, name: str | None, lead: bool) -> Estimate | None:
        entry = place.entries.get(name) if place and name else None
        return getattr(entry, "lead" if lead else self.found.measure, None)

    def _strategy(self, name: str) -> str:
        return self.labels.get(name, name + " (best setting)" * (name in self.found.tuned))

    def _name(self, axis: Axis) -> str:
        return self.labels.get(axis.name, axis.title)

    def _add_key(self, figure: Figure) -> float:
        """Put the key at the foot, and give the inches that it takes."""
        from matplotlib.lines import Line2D

        columns, height = self.key_shape(figure.get_figwidth())
        if self.key:
            handles = [Line2D([], [], linestyle="none", **marker) for _, marker in self.key]
            names = [text for text, _ in self.key]
            add_key(
                figure,
                handles,
                names,
                loc="lower center",
                ncols=columns,
                fontsize=9,
                borderaxespad=0,
                handletextpad=0.2,
                columnspacing=1,
            )
        return height


def _sign(place: Place) -> str:
    """What is to be said of a place in place of a winner's name."""
    return "" if place.winner else _TIED if place.leaders else _UNTESTED


def _marker(look: int | str) -> dict[str, Any]:
    from matplotlib.path import Path

    if isinstance(look, str):
        equals = Path([(-1, 0.4), (1, 0.4), (-1, -0.4), (1, -0.4)], [Path.MOVETO, Path.LINETO] * 2)
        return {"marker": equals if look == _TIED else "x", "color": SOFT, "markersize": 5}
    colour, marker = colour_and_marker(look)
    return {"marker": marker, "color": colour, "markersize": 5}
