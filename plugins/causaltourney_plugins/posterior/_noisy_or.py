"""Mechanisms that are noisy-ORs, with a leak or without, and with preventive parents."""

import math

from causaltourney.kernels.counting import accumulate
from causaltourney.kernels.random_numbers import (
    draw,
)

from ._families import append, descends, slot_of
from ._lines import fit_beta, log, log_density, log_gain, redraw
from ._recording import move_along_line, project
from ._routines import inlined, routine
from ._state import (
    BASE,
    CHANCE,
    COUNT,
    MAX_FAMILY,
    SLOPE,
    SPARED,
    TALLY,
    TINY,
    WEIGHT,
    Run,
    Struct,
)
from ._steps import accepts, log_add
from .priors import LOG_LEAK, LOG_SIGN, STYLES

_MERGED = 12
"""The longest family whose equal rows are merged."""
_EDGES, _GOAL_EDGES = 6, 64
"""A scan tries to add or remove this many promising edges, and about as many others."""
_INVERTED = 0.2
"""How often a proposal is to prevent instead of to generate, or to change sign instead of to go."""


@inlined
def _pack(run: Run, node: Struct, merge: bool) -> int:
    """List which members are present in each row, and its WEIGHT. Returns the rows."""
    rows, work, codes, packed, states = run.chain.rows, run.work, run.codes, run.packed, run.states
    child, counts = node.members[0], run.counts
    if not merge or node.length > _MERGED or 1 << node.length > 2 * rows:
        for slot in range(node.length):
            member = node.members[slot]
            for row in range(rows):
                packed[slot, row] = states[member, row] > 0
        for row in range(rows):
            work[WEIGHT, row] = counts[child, row]
        return int(rows)
    for row in range(rows):
        codes[row] = 0
    for slot in range(node.length):
        member, bit = node.members[slot], 1 << slot
        for row in range(rows):
            codes[row] += bit if states[member, row] else 0
    for code in range(1 << node.length):
        work[TALLY, code] = 0.0
    accumulate(work[TALLY], codes[:rows], counts[child])
    rows = 0
    for code in range(1 << node.length):
        if work[TALLY, code]:
            for slot in range(node.length):
                packed[slot, rows] = code >> slot & 1
            work[WEIGHT, rows] = work[TALLY, code]
            rows += 1
    return int(rows)


@inlined
def _line(run: Run, node: Struct, slot: int, sign: float, rows: int, latent: bool) -> int:
    """The likelihood of one weight of that sign, from the packed rows. Returns the line's rows.

    For a ``latent`` line it only leaves the slopes in CHANCE.
    """
    work, packed = run.work, run.packed
    unleaked = 1 - node.weights[0] if slot else 1.0
    for row in range(rows):
        work[CHANCE, row], work[SPARED, row] = unleaked, 1.0
    for other in range(1, node.length):
        if other != slot and node.weights[other]:
            into, fails = (
                CHANCE if node.weights[other] > 0 else SPARED,
                1 - abs(node.weights[other]),
            )
            for row in range(rows):
                work[into, row] *= fails if packed[other, row] else 1.0
    for row in range(rows):
        on = (1 - work[CHANCE, row]) * work[SPARED, row]
        slope = work[CHANCE, row] * work[SPARED, row] if sign > 0 else -on
        slope = slope if (slot == 0) | (packed[slot, row] > 0) else 0.0
        work[CHANCE, row] = slope if packed[0, row] else -slope
        work[SPARED, row] = on if packed[0, row] else 1 - on
    if latent:
        return 0
    used = 0
    for row in range(rows):
        work[BASE, used], work[SLOPE, used] = max(work[SPARED, row], TINY), work[CHANCE, row]
        work[COUNT, used] = work[WEIGHT, row]
        used += work[CHANCE, row] * work[WEIGHT, row] != 0
    return used


@routine
def fit_noisy_or(run: Run, node: Struct, score: Struct) -> None:
    """Approximate the noisy-OR's log marginal likelihood in each style, one weight at a time.

    Each weight has two options: no leak or a leak, to prevent or to generate. ``node.options`` gets
    their log integrals and means, with the other weights at the means of their better options.
    """
    work, options = run.work, node.options
    rows = _pack(run, node, True)
    for slot in range(node.length):
        node.weights[slot] = 0.3 / node.length
    fit = gained = 0.0
    for _ in range(min(node.length, 4)):
        fit = 0.0
        for slot in range(node.length):
            best = -math.inf
            options[slot, 0, 0] = options[slot, 0, 1] = 0.0
            for option in range(2):
                if slot == 0 and option == 0:  # To have no leak needs no fit.
                    continue
                sign = 2.0 * option - 1
                used = _line(run, node, slot, sign, rows, False)
                beta = fit_beta(work, used)
                mean = beta[0] / (beta[0] + beta[1])
                gain, density = log_gain(work, used, mean), log_density(beta, mean)
                options[slot, option, 0], options[slot, option, 1] = gain - density, sign * mean
                if gain - density > best:
                    best, gained, node.weights[slot] = gain - density, gain, sign * mean
            fit -= gained
    # The last line has left each row's chance without the last weight.
    fit += gained
    for row in range(rows):
        fit += work[WEIGHT, row] * log(max(work[SPARED, row], TINY))
    for style in range(STYLES):
        total = fit
        for slot in range(node.length):
            off = LOG_SIGN[style, 0] if slot else LOG_LEAK[style, 0]
            on = LOG_SIGN[style, 1] if slot else LOG_LEAK[style, 1]
            total += log_add(options[slot, 0, 0] + off, options[slot, 1, 0] + on)
        score.noisy_ors[style] = total


@routine
def start_noisy_or(chain: Struct, node: Struct, fitted: Struct) -> None:
    """Give a new noisy-OR weights near their posterior means, from its ``fitted`` copy."""
    for slot in range(node.length):
        prior = LOG_SIGN[chain.style] if slot else LOG_LEAK[chain.style]
        odds = fitted.options[slot, 1, 0] + prior[1] - fitted.options[slot, 0, 0] - prior[0]
        node.weights[slot] = fitted.options[
            slot, int(draw(chain.stream) * (1 + math.exp(-odds)) < 1), 1
        ]


@inlined
def _open_edges(run: Run, node: Struct) -> int:
    """Open some edges to change, adding absent ones at weight zero. Returns the visible parents."""
    chain, child, parents = run.chain, node.members[0], 0
    for slot in range(node.length):
        node.open[slot] = slot == 0
        parents += slot > 0 and node.members[slot] < chain.visible
    tried = _GOAL_EDGES if node.in_goal else _EDGES
    for rank in range(node.choices):
        if rank < tried or draw(chain.stream) * (node.choices - tried) < tried:
            other = run.candidates[child, rank]
            slot = slot_of(node, other)
            if slot:
                node.open[slot] = True
            elif node.length < MAX_FAMILY and not descends(run.nodes, run.lists, other, child):
                node.open[node.length] = True
                append(node, run.nodes[other], 0.0)
    return parents


@routine
def scan_noisy_or(run: Run, node: Struct, repeats: int) -> float:
    """Redraw each weight, and try to add, remove or invert it. Returns Occam's log factor."""
    chain, work, child = run.chain, run.work, node.members[0]
    parents, latent, occam = _open_edges(run, node), chain.latent, 0.0
    rows = _pack(run, node, not latent)
    for turn in range(repeats * node.length):
        slot = turn % node.length
        old, counted = node.weights[slot], slot > 0 and node.members[slot] < chain.visible
        priors = LOG_SIGN[chain.style] if slot else LOG_LEAK[chain.style]
        edge = run.odds[node.members[slot], child] if slot and node.open[slot] else 0.0
        inverts = slot > 0 and draw(chain.stream) < _INVERTED
        # These are log posterior weights, less the log chance of being proposed from zero.
        absent = 0.0 if slot else priors[0]
        log_weight, own = absent, absent
        for stage in range(2):  # Redraw the weight, then try to add, remove or invert it.
            if stage == 0:
                if old == 0:
                    continue
                sign = 1.0 if old > 0 else -1.0
            elif old == 0:
                sign = -1.0 if inverts else 1.0
            elif inverts:
                sign = -1.0 if old > 0 else 1.0
            else:
                share = (1.0 if old > 0 else _INVERTED / (1 - _INVERTED)) if slot else 1.0
                free = node.open[slot] and not (counted and parents <= node.least)
                if free and accepts(chain, absent - log_weight + math.log(share)):
                    node.weights[slot], parents, own = 0.0, parents - counted, absent
                    move_along_line(run, 0.0)
                break
            used = _line(run, node, slot, sign, rows, latent)
            if latent:
                used = project(run, node.weights[slot] * sign)
            new, gain, density = redraw(chain, work, used, abs(old) if stage == 0 else 0.0)
            prior = priors[int(sign > 0)]
            share = _INVERTED / (1 - _INVERTED) if old == 0 and inverts else 1.0
            if stage == 0 or accepts(chain, gain + prior + edge - log_weight - math.log(share)):
                node.weights[slot], log_weight, own = (
                    sign * new,
                    gain + prior + edge,
                    prior - density,
                )
                parents += counted and old == 0
                move_along_line(run, new)
        occam += own / repeats
    length, node.length = node.length, 1
    for slot in range(1, length):
        if node.weights[slot]:
            append(node, run.nodes[node.members[slot]], node.weights[slot])
    return occam
