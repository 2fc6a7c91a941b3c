import os

import numpy as np

from causaltourney import advise, strategy


@strategy
def seeing(problem):
    counts = problem.data.counts("x", "y")
    return counts[:, 1] / counts.sum(axis=1)


@strategy
def adjusting(problem):
    counts = problem.data.counts(*problem.data.names).reshape(-1, 2, 2) + 0.01
    return counts.sum(axis=(1, 2)) @ (counts[..., 1] / counts.sum(axis=2))


@strategy
def broken(problem):
    raise RuntimeError("out of order")


@strategy
def fatal(problem):
    os._exit(1)


def paradox(confounders):
    rng = np.random.default_rng(0)
    z = rng.normal(size=(confounders, 4000))
    risk = 1 / (1 + np.exp(-1.5 * z.sum(axis=0) / confounders**0.5))
    x = 1 * (rng.random(4000) < risk)
    table = {f"z{index}": column for index, column in enumerate(z)}
    return table | {"x": x, "y": 1 * (rng.random(4000) < 0.2 + 0.7 * risk - 0.12 * x)}


def ask(confounders, strategies, **options):
    before = [f"z{index}" for index in range(confounders)]
    advice = advise(
        paradox(confounders), "y=1", "x", before=before, strategies=strategies, **options
    )
    return advice, {opinion.strategy: opinion for opinion in advice.tournament.opinions}


def test_the_worlds_keep_the_paradox_of_the_table():
    for confounders in (1, 9):
        advice, opinions = ask(confounders, [seeing, adjusting, broken], trials=30, jobs=0)
        assert (advice.recommendation, advice.agreeing) == ("x=0", ("adjusting",))
        assert opinions["seeing"].choices == ("x=1",)
        assert opinions["seeing"].accuracy < 0.1 < 0.9 < opinions["adjusting"].accuracy
        assert opinions["broken"].failed
        assert "out of order" in opinions["broken"].problem


def test_a_strategy_that_kills_its_process_leaves_the_advice_whole():
    advice, opinions = ask(1, [adjusting, fatal], trials=1)
    assert (advice.recommendation, advice.agreeing) == ("x=0", ("adjusting",))
    assert (opinions["fatal"].failed, opinions["fatal"].choices) == (True, ())
