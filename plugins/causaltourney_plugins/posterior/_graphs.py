"""Metropolis-Hastings steps between graphs, with the mechanisms integrated out.

After Madigan & York (1995). A graph is held as ``parents``, with axes (child, parent).
"""

import math
from typing import NamedTuple

import numpy as np

from causaltourney.arrays import Bools, Floats, Ints, Seeds
from causaltourney.kernels.random_numbers import bits, draw, pick

from ._families import Rows, fit_family, table_rows
from ._routines import entry, inner, routine

BARRED = -1e13
"""The score of a family that breaks a rule. It is finite, so that a chain can start there."""
_SWAPS, _REVERSALS = 0.3, 0.35


class GraphPrior(NamedTuple):
    """What a chain needs to know of the prior, and how it proposes edges."""

    odds: Floats
    """The log odds of each edge (child, parent), infinite where it is known."""
    least: Ints
    """Each variable's least number of parents, or -1 for a hidden cause, which counts as none."""
    kinds: Floats
    chances: Floats
    """Of each kind of mechanism, with axes (variables, styles, kinds)."""
    crowds: Floats
    """A further log prior, with axes (variables, number of open parents, kinds)."""
    styles: Floats
    proposals: Floats
    """How often each open edge (child, parent) is proposed."""
    visits: Floats
    """The sum of each child's proposals."""
    tabled: bool
    """Whether every family must fit in a table."""


class Cache(NamedTuple):
    """The scores (places, kinds) of the families last met, with a key of zero at a free place."""

    keys: Seeds
    scores: Floats


@inner
def _marginal(scores: Floats, chances: Floats) -> float:
    """The log marginal likelihood over all kinds of mechanism."""
    top, total = BARRED, 0.0
    for score in scores:
        top = max(top, score)
    for kind in range(len(scores)):
        if scores[kind] > top - 30:
            total += chances[kind] * math.exp(scores[kind] - top)
    return top + math.log(total) if total else BARRED


@inner
def _on_cycle(parents: Bools, variable: int, found: Ints, marks: Bools) -> bool:
    """Whether a variable is its own ancestor. ``found`` and ``marks`` are room to search in."""
    for other in range(len(marks)):
        marks[other] = False
    found[0], count, done = variable, 1, 0
    while done < count and not marks[variable]:
        for parent in range(len(marks)):
            if parents[found[done], parent] and not marks[parent]:
                marks[parent], found[count], count = True, parent, count + 1
        done += 1
    return bool(marks[variable])


@inner
def _propose(prior: GraphPrior, parents: Bools, toggles: Ints, stream: Seeds) -> tuple[int, float]:
    """List in ``toggles`` the edges (child, parent) to add or remove.

    Returns how many, and the log of Hastings' ratio.
    """
    proposals, move = prior.proposals, draw(stream)
    child = pick(prior.visits, stream)
    parent = pick(proposals[child], stream)
    toggles[0, 0], toggles[0, 1] = child, parent
    if move < _SWAPS:
        # A new parent takes the place of an old one, each of which is as likely to go.
        old, count = parent, 0
        for other in range(len(parents)):
            if parents[child, other] and proposals[child, other]:
                count += 1
                old = other if draw(stream) * count < 1 else old
        toggles[1, 0], toggles[1, 1] = child, old
        valid = count > 0 and not parents[child, parent]
        return 2 * valid, math.log(proposals[child, old] / proposals[child, parent])
    if move > _SWAPS + _REVERSALS or not proposals[parent, child]:
        return 1, 0.0
    if parents[child, parent] == parents[parent, child]:
        return 0, 0.0
    # The edge turns round, and a third variable may join or leave the parents of either end.
    toggles[1, 0], toggles[1, 1], count = parent, child, 2
    third = pick(proposals[child if draw(stream) < 0.5 else parent], stream)
    for end in (child, parent):
        if third != child and third != parent and proposals[end, third] and draw(stream) < 0.4:
            toggles[count, 0], toggles[count, 1], count = end, third, count + 1
    return count, 0.0


@inner
def _toggle(prior: GraphPrior, parents: Bools, toggles: Ints, count: int) -> float:
    """Add or remove the first ``count`` edges, and return the change in the log prior."""
    change = 0.0
    for at in range(count):
        child, parent = toggles[at, 0], toggles[at, 1]
        parents[child, parent] = not parents[child, parent]
        change += prior.odds[child, parent] * (1 if parents[child, parent] else -1)
    return change


@routine
def _scores(
    rows: Rows,
    prior: GraphPrior,
    wanted: Bools,
    cache: Cache,
    child: int,
    own: Bools,
    stream: Seeds,
) -> Floats:
    """A family's score under each kind, good until the next call. ``own`` marks its parents."""
    key, chosen = bits(np.uint64(child), -2), 0
    for parent in range(len(own)):
        if own[parent]:
            key = bits(key, parent)
            chosen += prior.odds[child, parent] < math.inf
    place = np.int64(key % np.uint64(len(cache.keys)))
    if cache.keys[place] != key:
        fit = fit_family(rows, child, own, prior.kinds, wanted, 0, stream)
        cache.keys[place] = key
        for kind in range(len(wanted)):
            cache.scores[place, kind] = fit[0][kind] + prior.crowds[child, chosen, kind]
    scores: Floats = cache.scores[place]
    return scores


@inner
def _merit(
    sizes: Ints, prior: GraphPrior, style: int, child: int, own: Bools, scores: Floats
) -> float:
    """A family's log marginal likelihood in a style, plus ``BARRED`` for each rule it breaks."""
    short = prior.least[child]
    for parent in range(len(own)):
        short -= own[parent] and prior.least[parent] >= 0
    # No lack of parents is as bad as a table that does not fit, which no completion could read.
    broken = max(short, 0) + len(own) * (prior.tabled and not table_rows(sizes, child, own))
    return _marginal(scores, prior.chances[child, style]) + BARRED * int(broken)


@entry
def sweep(
    rows: Rows,
    prior: GraphPrior,
    wanted: Bools,
    cache: Cache,
    parents: Bools,
    style: int,
    moves: int,
    power: float,
    stream: Seeds,
) -> tuple[int, Ints, Floats]:
    """Try so many ``moves`` on ``parents``, then draw the style and each variable's kind.

    Returns those two, and the scores (variables, kinds). Only the ``wanted`` kinds (variables,
    kinds) count. A ``power`` below 1 flattens the likelihood.
    """
    size, kinds = wanted.shape
    merits, drafted = np.empty(size), np.empty(2)
    toggles, found = np.empty((4, 2), np.int64), np.empty(size + 1, np.int64)
    marks, scores = np.empty(size, np.bool_), np.empty((size, kinds))
    for child in range(size):
        own = _scores(rows, prior, wanted[child], cache, child, parents[child], stream)
        merits[child] = _merit(rows.sizes, prior, style, child, parents[child], own)
    for _ in range(moves):
        count, log_ratio = _propose(prior, parents, toggles, stream)
        if not count:
            continue
        log_ratio += _toggle(prior, parents, toggles, count)
        changed = 2 if count > 1 and toggles[0, 0] != toggles[1, 0] else 1
        for at in range(changed):
            child = toggles[at, 0]
            own = _scores(rows, prior, wanted[child], cache, child, parents[child], stream)
            drafted[at] = _merit(rows.sizes, prior, style, child, parents[child], own)
            log_ratio += power * (drafted[at] - merits[child])
        accepted = log_ratio > math.log(1 - draw(stream))
        for at in range(changed):
            accepted = accepted and not _on_cycle(parents, toggles[at, 0], found, marks)
        if accepted:
            for at in range(changed):
                merits[toggles[at, 0]] = drafted[at]
        else:
            _toggle(prior, parents, toggles, count)
    for child in range(size):
        own = _scores(rows, prior, wanted[child], cache, child, parents[child], stream)
        for kind in range(kinds):
            scores[child, kind] = own[kind]
    style, drawn = _draw_kinds(prior, scores, stream)
    return style, drawn, scores


@routine
def _draw_kinds(prior: GraphPrior, scores: Floats, stream: Seeds) -> tuple[int, Ints]:
    """The style, and then each variable's kind, given their ``scores`` (variables, kinds)."""
    size, kinds = scores.shape
    logs = np.empty(len(prior.styles))
    for style in range(len(logs)):
        logs[style] = math.log(prior.styles[style])
        for child in range(size):
            logs[style] += _marginal(scores[child], prior.chances[child, style])
    style, drawn, logs = _choose(logs, stream), np.empty(size, np.int64), np.empty(kinds)
    for child in range(size):
        for kind in range(kinds):
            logs[kind] = scores[child, kind] + math.log(prior.chances[child, style, kind])
        drawn[child] = _choose(logs, stream)
    return style, drawn


@inner
def _choose(logs: Floats, stream: Seeds) -> int:
    """A position, in proportion to the exponentials of ``logs``, by the Gumbel-max trick."""
    best, top = 0, -math.inf
    for at in range(len(logs)):
        value = logs[at] - math.log(-math.log(1 - draw(stream)))
        if value > top:
            best, top = at, value
    return best
