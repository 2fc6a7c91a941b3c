"""Batched Thompson sampling against a plain numpy loop over trials."""

import numpy as np
from measuring import Row, cpu_seconds

from causaltourney import find_strategy
from causaltourney.tournament.blocks import Batch, Block
from causaltourney.tournament.cells import one_cell
from causaltourney_scenarios.correlated_causes import correlated_causes

TRIALS, LOOPED = 1000, 200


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


def compare(causes, budget) -> list[Row]:
    cell = one_cell(correlated_causes, {"causes": causes, "samples": 100, "budget": budget}, 0)
    batch, rng = Batch(cell, Block(cell, 0, TRIALS), slice(0, TRIALS)), np.random.default_rng(0)
    thompson = find_strategy("thompson")

    def with_coins():
        for chances in batch.block.truth[:LOOPED]:
            plain_thompson(lambda a, p=chances: rng.random() < p[a], causes, budget, rng)

    def with_rows():
        problem = batch.problem("loop", 0, LOOPED // 10)
        for trial in map(problem.trial, range(problem.trials)):
            plain_thompson(lambda a, t=trial: t.experiment(a).counts("E")[1], causes, budget, rng)

    work = f"a trial of thompson, {causes} causes, budget {budget}"
    ours = cpu_seconds(lambda: thompson(batch.problem("thompson"))) / TRIALS
    rows, coins = cpu_seconds(with_rows) / (LOOPED // 10), cpu_seconds(with_coins) / LOOPED
    return [
        Row(work, ours, "a numpy loop on the same experiments", rows, target=10),
        Row(work, ours, "a numpy loop that flips coins at the true rates", coins, target=10),
    ]


def measure() -> list[Row]:
    return [*compare(6, 60), *compare(3, 300)]
