"""A scenario's graph, with causes above their effects."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from causaltourney.arrays import Bools, Floats, Ints
from causaltourney.model.graphs import reachable
from causaltourney.reports.figures.chart import BLUE, INK, SOFT, WIDTH, Chart, framed, short
from causaltourney.reports.wrapping import wrapped
from causaltourney.tournament.description import ScenarioNote

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_VARIABLES, _MOST_WHOLE = 16, 40
_ROW_LETTERS, _LINE_LETTERS, _MOST_LETTERS = 54, 16, 40
_ROW_INCHES = 0.7
_BENDS = sorted((step / 10 for step in range(-12, 13)), key=abs)


def graph_chart(note: ScenarioNote, heading: str | None = None) -> Chart:
    """The variables nearest the target. An edge that only some worlds have is dashed.

    Without a target, a larger graph is drawn whole, on a wider figure.
    """
    targets, levers = note.outcomes or [*_named([note.target], note)], _named(note.actions, note)
    names, centre = _nearest(note, targets)
    if note.goal and set(targets) == set(note.variables):
        targets = []  # Black would mark none of them out.
    width = WIDTH * max(1, len(names) / _MOST_VARIABLES) ** 0.7
    edges = [edge for edge in note.edges if edge.parent in names and edge.child in names]
    adjacent = np.zeros((len(names), len(names)), dtype=bool)
    for edge in edges:
        adjacent[names.index(edge.parent), names.index(edge.child)] = True
    lines = [wrapped(short(name, _MOST_LETTERS), _LINE_LETTERS) for name in names]
    labels, letters = list(map("\n".join, lines)), np.array([max(map(len, some)) for some in lines])
    cyclic = reachable(adjacent).diagonal().any()
    places = _ring(len(names), letters) if cyclic else _layers(adjacent, letters, width)
    heading = note.name if heading is None else heading
    mutual = adjacent & adjacent.T

    def draw(figure: Figure) -> None:
        from matplotlib.patches import FancyArrowPatch

        axes = framed(figure, heading and f"{heading}: graph", 0.05, 0.05, right=0.05)
        axes.set(xlim=(0, 1), ylim=(places[:, 1].max() + 0.4, -0.4))
        axes.set_axis_off()
        boxes = {}
        for name, label, (x, y) in zip(names, labels, places, strict=True):
            box = {
                "boxstyle": "square,pad=0.35" if name in levers else "round,pad=0.35",
                "facecolor": INK if name in targets else "#c9e3f5" if name in levers else "white",
                "edgecolor": BLUE if name in levers else INK,
                "linewidth": 2 if name in levers else 1,
                "linestyle": ":" if name in note.hidden else "-",
            }
            ink = "white" if name in targets else INK
            look = {"ha": "center", "va": "center", "size": 9, "color": ink, "bbox": box}
            # An arrow is cut to a box that has been drawn before it; a second box then covers it.
            boxes[name] = axes.text(x, y, label, look, zorder=1).get_bbox_patch()
            axes.text(x, y, label, look, zorder=3)
        for edge in edges:
            parent, child = names.index(edge.parent), names.index(edge.child)
            if mutual[parent, child] and parent > child:
                continue
            arrow = FancyArrowPatch(
                tuple(places[parent]),
                tuple(places[child]),
                patchA=boxes[edge.parent],
                patchB=boxes[edge.child],
                arrowstyle="<|-|>" if mutual[parent, child] else "-|>",
                connectionstyle=f"arc3,rad={_bend(parent, child, places, letters, width)}",
                mutation_scale=11,
                color=SOFT,
                linewidth=1 if edge.always else 0.7,
                linestyle="-" if edge.always else (0, (4, 2)),
                zorder=2,
            )
            axes.add_artist(arrow)

    parts = {
        f"The target, {note.target}, is black.": bool(note.target) and not note.goal,
        f"The goal is to {note.goal}.": bool(note.goal),
        "Its variables are black.": bool(note.goal and targets),
        "Levers have a thick border.": bool(levers & set(names)),
        "Hidden variables have a dotted one.": bool(set(note.hidden) & set(names)),
        "Only some worlds have a dashed edge.": not all(edge.always for edge in edges),
        "One with two heads runs one way in some worlds, and back in others.": mutual.any(),
        f"These are the {len(names)} of {len(note.variables):,} variables nearest {centre}.": (
            len(names) < len(note.variables)
        ),
    }
    caption = " ".join(part for part, applies in parts.items() if applies)
    size = (width, 0.45 + _ROW_INCHES * (places[:, 1].max() + 0.8))
    return Chart(f"{note.name}-graph".lstrip("-"), caption, size, draw)


def _named(labels: Iterable[str], note: ScenarioNote) -> set[str]:
    """The variables that some labels of the form ``NAME=STATE`` begin with."""
    known = set(note.variables)
    starts = ([label[:at] for at, c in enumerate(label) if c == "="] for label in labels)
    return {name for some in starts for name in [s for s in some if s in known][-1:]}


def _nearest(note: ScenarioNote, targets: Sequence[str]) -> tuple[list[str], str]:
    """The variables to draw, and what they are near: the target, or else the busiest variable."""
    sparse = not targets and len(note.edges) <= 2 * _MOST_WHOLE
    if len(note.variables) <= (_MOST_WHOLE if sparse else _MOST_VARIABLES):
        return list(note.variables), ""
    ends = Counter(name for edge in note.edges for name in (edge.parent, edge.child))
    found = list(targets[:_MOST_VARIABLES]) or [max(note.variables, key=ends.__getitem__)]
    for name in found:
        near = [edge.parent for edge in note.edges if edge.child == name]
        if name in targets or not targets:
            near += [edge.child for edge in note.edges if edge.parent == name]
        found += [n for n in dict.fromkeys(near) if n not in found][: _MOST_VARIABLES - len(found)]
    return [name for name in note.variables if name in found], "the target" if targets else found[0]


def _ring(count: int, letters: Ints) -> Floats:
    """Places with axes (variables, 2): across from 0 to 1, and down in rows."""
    angles = 2 * np.pi * np.arange(count) / count
    radius = min(0.36, 0.47 - letters.max() / _ROW_LETTERS / 2)
    return np.column_stack(
        [0.5 + radius * np.sin(angles), np.clip(count / 5, 1, 2) * (1 - np.cos(angles))]
    )


def _layers(adjacent: Bools, letters: Ints, width: float) -> Floats:
    """Places as in ``_ring``: each variable just above its children, and under its parents."""
    height = np.zeros(len(adjacent), np.int64)
    for _ in adjacent:
        height = (adjacent * (height + 1)).max(axis=1)
    depth = height.max() - height
    for leaf in np.flatnonzero((height == 0) & adjacent.any(axis=0)):
        depth[leaf] = depth[adjacent[:, leaf]].max() + 1
    places, row = np.full((len(adjacent), 2), 0.5), 0
    for level in np.unique(depth):
        layer = np.flatnonzero(depth == level)
        above = [places[adjacent[:, at], 0] for at in layer]
        layer = layer[np.argsort([x.mean() if len(x) else 0.5 for x in above], kind="stable")]
        abreast = int(_ROW_LETTERS * width / WIDTH) // (letters[layer].max() + 3)
        for some in np.array_split(layer, -(-len(layer) // abreast)):
            places[some, 0], places[some, 1] = (np.arange(len(some)) + 0.5) / len(some), row
            row += 1
    return places


def _bend(parent: int, child: int, places: Floats, letters: Ints, width: float) -> float:
    """The slightest curve with which an edge stays in the frame and crosses the fewest boxes."""
    inches, along = places * (width, -_ROW_INCHES), np.linspace(0, 1, 40)[:, None]
    start, (across, up) = inches[parent], inches[child] - inches[parent]
    reach = np.array([(0.15 + 0.045 * count, 0.19) for count in letters])

    def collisions(bend: float) -> int:
        curve = start + along * (across, up) + 2 * along * (1 - along) * (bend * up, -bend * across)
        inside = (np.abs(curve[:, None] - inches) < reach).all(axis=2).any(axis=0)
        return int(inside.sum() + 2 * (np.abs(curve[:, 0] / width - 0.5) > 0.5).any())

    return min(_BENDS, key=collisions)
