"""Batched Thompson sampling against a plain numpy loop over trials, and by its budget."""

import time

import numpy as np
from measuring import Row, cpu_seconds

from causaltourney import find_strategy, run
from causaltourney.tournament.blocks import Batch, Block
from causaltourney.tournament.cells import one_cell
from causaltourney_scenarios.correlated_causes import correlated_causes

CAUSES, TRIALS, LOOPED = 6, 1000, 200


def plain_thompson(succeeds, actions, budget, rng):
    """One trial, as anyone would write it. ``succeeds(action)`` runs one experiment."""
    hits, misses = np.ones(actions), np.ones(actions)
    for _ in range(budget):
        action = np.argmax(rng.beta(hits, misses))
        if succeeds(action):
            hits[action] += 1
        else:
            misses[action] += 1
    return hits / (hits + misses)


def batch_of(budget):
    cell = one_cell(correlated_causes, {"causes": CAUSES, "samples": 100, "budget": budget}, 0)
    return Batch(cell, Block(cell, 0, TRIALS), slice(0, TRIALS))


def against_a_loop(budget=60):
    batch, rng, thompson = batch_of(budget), np.random.default_rng(0), find_strategy("thompson")

    def with_coins():
        for chances in batch.block.truth[:LOOPED]:
            plain_thompson(lambda a, p=chances: rng.random() < p[a], CAUSES, budget, rng)

    work = f"`thompson`, {CAUSES} causes, budget {budget}, per trial"
    ours = cpu_seconds(lambda: thompson(batch.problem("thompson"))) / TRIALS
    baseline = "a numpy loop that flips coins at the true rates"
    return Row(work, ours, baseline, cpu_seconds(with_coins) / LOOPED, 10)


def by_budget():
    def seconds(budget):
        settings = {"causes": CAUSES, "samples": 100, "budget": budget}
        began = time.process_time()
        run("correlated-causes", "thompson", settings=settings, trials=TRIALS, jobs=0)
        return time.process_time() - began

    work = f"`thompson`, {TRIALS:,} trials with a budget of 8,000"
    return Row(work, seconds(8000), "eight times a budget of 1,000", 8 * seconds(1000), 0.8)


def measure() -> list[Row]:
    return [against_a_loop(), by_budget()]
