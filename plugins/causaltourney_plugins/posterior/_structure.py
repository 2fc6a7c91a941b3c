"""Moves between graphs, styles and kinds of mechanism, with the parameters integrated out."""

import math

import numpy as np

from causaltourney.kernels.random_numbers import (
    bits,
    draw,
    integer,
)

from ._families import append, copy_family, descends, slot_of
from ._noisy_or import fit_noisy_or, start_noisy_or
from ._routines import inlined, routine
from ._state import LOGS, MAX_FAMILY, Run, Struct
from ._steps import accepts, choose, log_add
from ._tables import draw_table, score_tables
from .priors import FLAT, LOG_KIND, LOG_STYLE, NOISY_OR, STYLES

_FEW = 8
"""With no more choices of parent than this, all are proposed equally often."""


@inlined
def _scores(run: Run, node: Struct, noisy_or: bool) -> Struct:
    """The family's marginal likelihoods, the noisy-OR's if asked for. Good until the next call."""
    key = bits(run.chain.salt, -1 - node.members[0])
    for slot in range(1, node.length):
        key ^= bits(run.chain.salt, node.members[slot])
    score = run.cache[key & np.uint64(len(run.cache) - 1)]
    if score.key != key:
        score.key = key
        score_tables(run, node, score)
        for style in range(STYLES):
            score.noisy_ors[style] = math.nan if node.sizes[0] == 2 and not node.root else -math.inf
    if noisy_or and math.isnan(score.noisy_ors[0]):
        draft = run.nodes[len(run.nodes) - 1]
        copy_family(node, draft)
        fit_noisy_or(run, draft, score)
    return score


@routine
def _marginal(score: Struct, style: int, noisy_or: bool) -> float:
    """The log marginal likelihood over the kinds of table, and with ``noisy_or`` over that too."""
    total = score.noisy_ors[style] + LOG_KIND[style, NOISY_OR] if noisy_or else -math.inf
    for kind in range(NOISY_OR):
        total = log_add(total, score.tables[kind] + LOG_KIND[style, kind])
    return float(total)


@inlined
def _kind(run: Run, node: Struct, score: Struct) -> int:
    """Draw a family's kind of mechanism."""
    logs, style = run.work[LOGS, : NOISY_OR + 1], STYLES if node.root else run.chain.style
    for kind in range(NOISY_OR + 1):
        marginal = score.noisy_ors[run.chain.style] if kind == NOISY_OR else score.tables[kind]
        logs[kind] = marginal + LOG_KIND[style, kind]
    return choose(run.chain, logs)


@routine
def rank_candidates(run: Run, node: Struct) -> None:
    """List a variable's open choices of parent, by how well each explains it alone."""
    child, draft, logs = node.members[0], run.nodes[run.chain.variables], run.work[LOGS]
    score, listed = run.cache[0], 0
    score.key = 0
    for other in range(run.chain.variables):
        if math.isfinite(run.odds[other, child]):
            at, merit = listed, 0.0
            if node.choices > _FEW:
                draft.length = 0
                append(draft, node, 0.0)
                append(draft, run.nodes[other], 0.0)
                score_tables(run, draft, score)
                merit = score.tables[FLAT]
            while at and logs[at - 1] < merit:
                logs[at], run.candidates[child, at] = logs[at - 1], run.candidates[child, at - 1]
                at -= 1
            logs[at], run.candidates[child, at] = merit, other
            listed += 1


@inlined
def _candidate(run: Run, node: Struct) -> int:
    """One of a variable's choices of parent, the promising ones more often."""
    place = draw(run.chain.stream)
    if node.choices > _FEW:
        place = place * place * place
    return int(run.candidates[node.members[0], int(place * node.choices)])


@inlined
def _toggle(run: Run, draft: Struct, parent: int) -> float:
    """Add or remove a parent, and return the change in the log prior."""
    odds, slot = run.odds[parent, draft.members[0]], slot_of(draft, parent)
    if not math.isfinite(odds) or draft.length == MAX_FAMILY:
        return -math.inf
    if not slot:
        append(draft, run.nodes[parent], 0.0)
        return float(odds)
    last = draft.length = draft.length - 1
    draft.members[slot], draft.sizes[slot] = draft.members[last], draft.sizes[last]
    return float(-odds)


@inlined
def _exchange(run: Run, node: Struct, draft: Struct) -> None:
    """Swap a family with its draft."""
    spare = run.nodes[len(run.nodes) - 1]
    copy_family(node, spare)
    copy_family(draft, node)
    copy_family(spare, draft)


@inlined
def _valid(run: Run, node: Struct) -> bool:
    """Whether a variable has enough parents, and lies on no cycle."""
    variable, parents = node.members[0], 0
    for slot in range(1, node.length):
        parents += node.members[slot] < run.chain.visible
    return parents >= node.least and not descends(run.nodes, run.lists, variable, variable)


@inlined
def _gain(run: Run, node: Struct, draft: Struct, noisy_or: bool) -> float:
    """The log marginal likelihood of a draft, less that of the family."""
    draft.root = False
    drafted = _marginal(_scores(run, draft, noisy_or), run.chain.style, noisy_or)
    return drafted - _marginal(_scores(run, node, noisy_or), run.chain.style, noisy_or)


@inlined
def _adopt(run: Run, node: Struct, noisy_or: bool) -> None:
    """Give a changed family a kind of mechanism."""
    node.stale = True
    node.kind = _kind(run, node, _scores(run, node, noisy_or)) if noisy_or else FLAT


@inlined
def change_graph(run: Run, power: float) -> None:
    """One Metropolis-Hastings step on the graph; a ``power`` below 1 flattens the likelihood.

    It toggles one or two of a table's parents; or it reverses an edge, and may toggle a third
    variable as a parent of either end. Some edge must be open.
    """
    chain, nodes, child = run.chain, run.nodes, -1
    while child < 0 or not nodes[child].choices:
        child = integer(chain.stream, chain.variables)
    node = nodes[child]
    first, second, other = nodes[chain.variables], nodes[chain.variables + 1], -1
    move = draw(chain.stream)
    reverses = move < 0.4
    if node.length == 1 if reverses else node.kind == NOISY_OR:
        return
    copy_family(node, first)
    if reverses:
        other = node.members[1 + integer(chain.stream, node.length - 1)]
        copy_family(nodes[other], second)
        prior = _toggle(run, first, other) + _toggle(run, second, child)
        if move < 0.25 and prior > -math.inf:
            third = _candidate(run, node if draw(chain.stream) < 0.5 else nodes[other])
            if third in (child, other):
                return
            if move < 0.19:
                prior += _toggle(run, first, third)
            if move > 0.06:
                prior += _toggle(run, second, third)
        hastings = math.log((node.length - 1) / max(second.length - 1, 1))
    else:
        prior, hastings = _toggle(run, first, _candidate(run, node)), 0.0
        if move > 0.8:
            prior += _toggle(run, first, _candidate(run, node))
    if prior == -math.inf:
        return
    noisy_or = reverses and power == 1
    gain = _gain(run, node, first, noisy_or)
    if reverses:
        gain += _gain(run, nodes[other], second, noisy_or)
    if not accepts(chain, power * gain + (2 - power) * prior + hastings):
        return
    _exchange(run, node, first)
    if reverses:
        _exchange(run, nodes[other], second)
    if _valid(run, node) and (not reverses or _valid(run, nodes[other])):
        _adopt(run, node, noisy_or)
        if reverses:
            _adopt(run, nodes[other], noisy_or)
    else:
        _exchange(run, node, first)
        if reverses:
            _exchange(run, nodes[other], second)


@routine
def redraw_mechanisms(run: Run) -> None:
    """Draw the world's style, each family's kind, all tables, and the weights of new noisy-ORs."""
    chain, nodes = run.chain, run.nodes
    logs, before = run.work[LOGS, :STYLES], chain.style
    for style in range(STYLES):
        logs[style] = LOG_STYLE[style]
    for variable in range(chain.variables):
        if not nodes[variable].root:
            score = _scores(run, nodes[variable], True)
            for style in range(STYLES):
                logs[style] += _marginal(score, style, True)
    chain.style = choose(chain, logs)
    for variable in range(chain.variables):
        node = nodes[variable]
        score, was = _scores(run, node, True), node.kind
        node.kind = _kind(run, node, score)
        if node.kind != NOISY_OR:
            node.occam = draw_table(run, node)
        elif was != NOISY_OR or node.stale or chain.style != before:
            score.noisy_ors[0] = math.nan  # so that the noisy-OR is fitted again, in the last draft
            _scores(run, node, True)
            start_noisy_or(chain, node, nodes[len(nodes) - 1])
        node.stale = False
