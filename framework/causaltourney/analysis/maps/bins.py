"""Sorting worlds into bins by a property, without holding all its values."""

import math
from collections.abc import Sequence

import numpy as np

from causaltourney.analysis.maps.axes import ADD_PROPERTIES, Bin
from causaltourney.arrays import Floats, Ints
from causaltourney.errors import InputError
from causaltourney.tournament.outcomes import WORLD
from causaltourney.tournament.trials import Trials

BINS = 5
MOST_BINS = 50
_SAMPLE = 20_000
"""About so many worlds settle the edges."""
_DIGITS = 12
"""Values that differ only past so many digits of the largest are one value."""
_LARGEST = 1e100
"""An edge beyond this is an open end."""
_NEEDS = {
    f"{WORLD}lever_correlation": "; it needs two variables that actions set",
    f"{WORLD}see_do_gap": "; it needs an outcome, and actions that set one recorded variable",
    f"{WORLD}best_lead": "; it needs two actions",
    f"{WORLD}base_rate": "; it needs a goal that is an outcome",
}

Bins = int | Sequence[float]
"""A number of bins with about equally many worlds, or their edges."""


class Binner:
    """Places values, and keeps what describes each bin. Without edges, the ends are open."""

    def __init__(self, name: str, bins: Bins, trials: Trials, cells: Sequence[int]) -> None:
        sample = _sample(name, trials, cells)
        self._decimals = _DIGITS - math.ceil(math.log10(max(np.abs(sample).max(), 1 / _LARGEST)))
        if isinstance(bins, int | np.integer):
            if not 1 <= bins <= MOST_BINS:
                raise InputError(f"it can have from 1 to {MOST_BINS} bins, not {bins}")
            cuts = _cuts(sample.round(self._decimals), bins, 10.0**-self._decimals)
            self._edges = np.array([-np.inf, *cuts, np.inf])
        else:
            self._edges = np.array(bins, float)
            self._edges[np.abs(self._edges) > _LARGEST] *= np.inf
            rising = self._edges[:-1] < self._edges[1:]
            if not (1 <= len(rising) <= MOST_BINS and rising.all()):
                raise InputError(f"its bins need from 2 to {MOST_BINS + 1} rising edges")
        self.size = len(self._edges) - 1
        self._sums, self._counts = np.zeros((2, self.size))
        self._least, self._most = np.full(self.size, np.inf), np.full(self.size, -np.inf)

    def place(self, values: Floats) -> Ints:
        """Each value's bin, or −1 if it has none."""
        values, edges = values.round(self._decimals), self._edges.round(self._decimals)
        inside = np.isfinite(values) & (edges[0] <= values) & (values <= edges[-1])
        places = np.digitize(values, edges[1:-1])
        for totals, combine, numbers in (
            (self._sums, np.add, values[inside]),
            (self._counts, np.add, 1.0),
            (self._least, np.minimum, values[inside]),
            (self._most, np.maximum, values[inside]),
        ):
            combine.at(totals, places[inside], numbers)
        return np.where(inside, places, -1)

    def bins(self) -> dict[int, Bin]:
        """The bins that hold any value, by their places."""
        held, ends = np.flatnonzero(self._counts).tolist(), self._edges.copy()
        if not held:
            raise InputError("none of these worlds lies within the edges of its bins")
        found: dict[int, Bin] = {}
        unit = _unit(self._most.max() - self._least.min())
        if np.isinf(ends[0]):
            ends[0] = math.floor(round(self._least.min() / unit, 6)) * unit
        if np.isinf(ends[-1]):
            ends[-1] = math.ceil(round(self._most.max() / unit, 6)) * unit
        for at in held:
            low, high = ends[at : at + 2].round(self._decimals - 1).tolist()
            label = f"{low:z.6g}{' to ' if low < 0 else '–'}{high:z.6g}"
            if self._least[at] == self._most[at] and np.isinf(self._edges[0]):
                low = high = float(self._least[at])
                label = f"{low:z.4g}"
            elif at - 1 in found and found[at - 1].low == low:  # That value has its own bin.
                label = f">{label}"
            found[at] = Bin(low, high, float(self._sums[at] / self._counts[at]), label)
        return found


def _sample(name: str, trials: Trials, cells: Sequence[int]) -> Floats:
    """The property in the first worlds of each family."""
    keys = [trials.description.cells[cell].worlds for cell in cells]
    wanted, counts, parts = _SAMPLE / len(set(keys)), dict.fromkeys(keys, 0), []
    for cell, key in zip(cells, keys, strict=True):
        if counts[key]:
            continue
        for played in trials.blocks(cell):
            if (values := played.world_numbers.get(name)) is not None:
                parts.append(values[np.isfinite(values)])
                counts[key] += len(parts[-1])
            if counts[key] >= wanted:
                break
    if not parts and name.startswith(WORLD):
        raise InputError(f"these cells were saved without standard properties; {ADD_PROPERTIES}")
    if not any(counts.values()):
        raise InputError(f"it is not defined in any of these worlds{_NEEDS.get(name, '')}")
    return np.concatenate(parts)


def _cuts(sample: Floats, count: int, step: float) -> list[float]:
    """Round numbers near the quantiles. If there are few values, each gets a bin.

    So does a value that spans two quantiles: its bin ends a ``step`` above it.
    """
    if len(distinct := np.unique(sample)) <= count:
        return list(distinct[1:])
    quantiles = np.quantile(sample, np.linspace(0, 1, count + 1), method="inverted_cdf")
    marks, repeats = np.unique(quantiles, return_counts=True)
    cuts = [cut for mark in marks[repeats > 1] for cut in (mark, mark + step)]
    for at in np.flatnonzero(repeats[1:-1] == 1) + 1:
        unit = _unit(np.diff(marks[at - 1 : at + 2]).min())
        cuts.append(round(marks[at] / unit) * unit)
    return sorted(cuts)


def _unit(span: float) -> float:
    """The power of ten of which a span holds from 5 to 50."""
    return 10.0 ** math.floor(math.log10(span / 5)) if span > 0 else 1.0
