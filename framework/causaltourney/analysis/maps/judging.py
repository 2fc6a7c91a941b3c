"""Who leads in each place of a map."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass

from causaltourney.analysis.maps.places import Places
from causaltourney.analysis.maps.selection import Variants
from causaltourney.contracts.parameters import Value
from causaltourney.tournament.ranking import Leaderboard, rank
from causaltourney.tournament.statistics import LEVEL, Estimate
from causaltourney.tournament.tuning import Halves

FEWEST_WORLDS = 20
"""A place with fewer is not tested."""


@dataclass(frozen=True)
class Entry:
    """A strategy in one place: the ``label`` and ``settings`` of the entrant that stands for it.

    ``lead`` is how much better it is than the best of the others, in the map's measure.
    """

    label: str
    settings: Mapping[str, Value]
    score: Estimate | None
    accuracy: Estimate
    regret: Estimate
    lead: Estimate | None


@dataclass(frozen=True)
class Place:
    """One level of each axis, by its position ``at``, with the strategies' entries, best first.

    ``leaders`` are the best and those that it does not beat significantly. There are none if it has
    only one entry, or too few ``worlds`` for a test.
    """

    at: tuple[int, ...]
    worlds: int
    entries: Mapping[str, Entry]
    leaders: tuple[str, ...]

    @property
    def winner(self) -> str | None:
        """The strategy that beats every other, if one does."""
        return self.leaders[0] if len(self.leaders) == 1 else None


def judged(places: Places, variants: Variants, measure: str) -> tuple[list[Place], tuple[str, ...]]:
    """Each place's entries and leaders, and the strategies whose setting had to be picked.

    A leaderboard's tests allow for its pairs. Bonferroni's correction adds the places.
    """
    tallies, rows, halves = places.tallies, places.rows, Halves(places.description, places.tallies)
    rivals = {at: some for at in rows if (some := _rivals(places, variants, at))}
    tuned = [n for n in variants if any(len(some.get(n, ())) > 1 for some in rivals.values())]
    if tuned:
        rivals = {at: some for at, some in rivals.items() if halves.cover(rows[at])}
        tallies = halves.fresh
    worlds = {at: max(1, round(tallies.trials[rows[at]].sum())) for at in rivals}
    tested = {at for at, some in rivals.items() if len(some) > 1 and worlds[at] >= FEWEST_WORLDS}
    found = []
    for at, some in rivals.items():
        picked = {name: halves.pick([rows[at]], own, measure) for name, own in some.items()}
        board = rank(places.description, tallies, [rows[at]], list(picked.values()), measure)
        entries = _entries(board, {name: tallies.labels[s] for name, s in picked.items()}, variants)
        unbeaten = board.p_value[0] * len(tested) >= LEVEL if at in tested else ()
        found.append(Place(at, worlds[at], entries, tuple(itertools.compress(entries, unbeaten))))
    return found, tuple(tuned)


def _rivals(places: Places, variants: Variants, at: tuple[int, ...]) -> dict[str, list[int]]:
    """Each strategy's entrants that played in a place. One without a setting is at all levels."""
    pairs = zip(places.axes, at, strict=True)
    wanted = {axis.key: axis.levels[level] for axis, level in pairs if axis.kind == "setting"}
    found: dict[str, list[int]] = {}
    for name, entrants in variants.items():
        for label, settings in entrants.items():
            entrant = places.tallies.labels.index(label)
            fits = all(settings.get(key, level) == level for key, level in wanted.items())
            if fits and places.played[places.rows[at], entrant]:
                found.setdefault(name, []).append(entrant)
    return found


def _entries(board: Leaderboard, labels: Mapping[str, str], variants: Variants) -> dict[str, Entry]:
    """Two names may have one label, where a tuned strategy's pick was also named."""
    entries = {}
    for position, name in enumerate(sorted(labels, key=lambda n: board.labels.index(labels[n]))):
        one = board.standings[position]
        lead = board.difference(position, int(position == 0)) if len(labels) > 1 else None
        numbers = one.score, one.accuracy, one.regret, lead
        entries[name] = Entry(one.strategy, variants[name][one.strategy], *numbers)
    return entries
