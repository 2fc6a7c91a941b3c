"""Moves between graphs, styles and kinds of mechanism, with the parameters integrated out."""

import math

import numpy as np

from causaltourney.kernels.random_numbers import bits

from ._families import append, copy_family, descends, slot_of
from ._gates import fit_gate, start_gate
from ._random import accepts, chance, choose, log_add
from ._routines import routine
from ._state import LOGS, MAX_FAMILY, Record, Run
from ._tables import draw_table, score_tables
from .priors import FLAT, GATE, LOG_KIND, LOG_STYLE, STYLES

_FEW = 8
"""With no more choices of parent than this, all are proposed equally often."""


@routine
def _scores(run: Run, node: Record, gate: bool) -> Record:
    """The family's marginal likelihoods, the gate's only if asked for. Good until the next call."""
    key = bits(run.chain.salt, -1 - node.members[0])
    for slot in range(1, node.length):
        key ^= bits(run.chain.salt, node.members[slot])
    score = run.cache[key & np.uint64(len(run.cache) - 1)]
    if score.key != key:
        score.key = key
        score_tables(run, node, score)
        for style in range(STYLES):
            score.gates[style] = math.nan if node.sizes[0] == 2 and not node.root else -math.inf
    if gate and math.isnan(score.gates[0]):
        draft = run.nodes[len(run.nodes) - 1]
        copy_family(node, draft)
        fit_gate(run, draft, score)
    return score


@routine
def _marginal(score: Record, style: int, gate: bool) -> float:
    """The log marginal likelihood over the kinds of table, and with ``gate`` over that too."""
    total = score.gates[style] + LOG_KIND[style, GATE] if gate else -math.inf
    for kind in range(GATE):
        total = log_add(total, score.tables[kind] + LOG_KIND[style, kind])
    return float(total)


@routine
def _kind(run: Run, node: Record, score: Record) -> int:
    """Draw a family's kind of mechanism."""
    logs, style = run.work[LOGS, : GATE + 1], STYLES if node.root else run.chain.style
    for kind in range(GATE + 1):
        marginal = score.gates[run.chain.style] if kind == GATE else score.tables[kind]
        logs[kind] = marginal + LOG_KIND[style, kind]
    return choose(run.chain, logs)


@routine
def rank_suitors(run: Run, node: Record) -> None:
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
                logs[at], run.suitors[child, at] = logs[at - 1], run.suitors[child, at - 1]
                at -= 1
            logs[at], run.suitors[child, at] = merit, other
            listed += 1


@routine
def _suitor(run: Run, node: Record) -> int:
    """One of a variable's choices of parent, the promising ones more often."""
    place = chance(run.chain)
    if node.choices > _FEW:
        place = place * place * place
    return int(run.suitors[node.members[0], int(place * node.choices)])


@routine
def _toggle(run: Run, draft: Record, parent: int) -> float:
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


@routine
def _exchange(run: Run, child: int, other: int) -> bool:
    """Swap the drafts with the families that they stand for. Returns whether the graph is valid."""
    nodes, spare, valid = run.nodes, run.nodes[len(run.nodes) - 1], True
    for side in range(1 + (other >= 0)):
        node, draft = nodes[other if side else child], nodes[run.chain.variables + side]
        copy_family(node, spare)
        copy_family(draft, node)
        copy_family(spare, draft)
    for side in range(1 + (other >= 0)):
        variable, parents = other if side else child, 0
        for slot in range(1, nodes[variable].length):
            parents += nodes[variable].members[slot] < run.chain.visible
        valid = valid and parents >= nodes[variable].least
        valid = valid and not descends(nodes, run.lists, variable, variable)
    return valid


@routine
def rewire(run: Run, heat: float) -> None:
    """One Metropolis-Hastings step on the graph; a ``heat`` below 1 flattens the likelihood.

    It toggles one or two of a table's parents; or it reverses an edge, and may toggle a third
    variable as a parent of either end. Some edge must be open.
    """
    chain, nodes, child = run.chain, run.nodes, -1
    while child < 0 or not nodes[child].choices:
        child = int(chance(chain) * chain.variables)
    node = nodes[child]
    first, second, other = nodes[chain.variables], nodes[chain.variables + 1], -1
    move = chance(chain)
    reverses = move < 0.4
    if node.length == 1 if reverses else node.kind == GATE:
        return
    copy_family(node, first)
    if reverses:
        other = node.members[1 + int(chance(chain) * (node.length - 1))]
        copy_family(nodes[other], second)
        prior = _toggle(run, first, other) + _toggle(run, second, child)
        if move < 0.25 and prior > -math.inf:
            third = _suitor(run, node if chance(chain) < 0.5 else nodes[other])
            if third in (child, other):
                return
            if move < 0.19:
                prior += _toggle(run, first, third)
            if move > 0.06:
                prior += _toggle(run, second, third)
        hastings = math.log((node.length - 1) / max(second.length - 1, 1))
    else:
        prior, hastings = _toggle(run, first, _suitor(run, node)), 0.0
        if move > 0.8:
            prior += _toggle(run, first, _suitor(run, node))
    if prior == -math.inf:
        return
    change, gate = 0.0, reverses and heat == 1
    first.root = second.root = False
    for side in range(1 + reverses):
        change += _marginal(_scores(run, second if side else first, gate), chain.style, gate)
        change -= _marginal(_scores(run, nodes[other] if side else node, gate), chain.style, gate)
    if not accepts(chain, heat * change + (2 - heat) * prior + hastings):
        return
    if not _exchange(run, child, other):
        _exchange(run, child, other)
        return
    for side in range(1 + reverses):
        changed = nodes[other] if side else node
        changed.stale = True
        changed.kind = _kind(run, changed, _scores(run, changed, gate)) if gate else FLAT


@routine
def restyle(run: Run) -> None:
    """Draw the world's style, each family's kind, all tables, and the weights of new gates."""
    chain, nodes, always = run.chain, run.nodes, run.chain.variables > 0
    logs, before = run.work[LOGS, :STYLES], chain.style
    for style in range(STYLES):
        logs[style] = LOG_STYLE[style]
    for variable in range(chain.variables):
        if not nodes[variable].root:
            score = _scores(run, nodes[variable], always)
            for style in range(STYLES):
                logs[style] += _marginal(score, style, always)
    chain.style = choose(chain, logs)
    for variable in range(chain.variables):
        node = nodes[variable]
        score, was = _scores(run, node, always), node.kind
        node.kind = _kind(run, node, score)
        if node.kind != GATE:
            node.occam = draw_table(run, node)
        elif was != GATE or node.stale or chain.style != before:
            score.gates[0] = math.nan  # so that the gate is fitted again, in the last draft
            _scores(run, node, always)
            start_gate(chain, node, nodes[len(nodes) - 1])
        node.stale = False
