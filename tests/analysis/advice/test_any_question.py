"""Whatever is asked of a small, ragged table gets a coherent answer or a plain refusal."""

import json

import numpy as np
import pytest

from causaltourney import Goal, InputError, advice_report, advise, render

QUESTIONS = 30
GOALS = ["e=1", Goal(minimize="y"), ["y>0", "e=1"], Goal(utility={"e=1": 3}, costs={"x": 1})]
OPTIONS = {
    "before": ["z,k", "z", "k,id", "z,k,g"],
    "among": ["x=1", "k=a", "z>0", "x>0"],
    "cluster": ["id", "k"],
    "weight": ["w"],
    "instrument": ["g", "z"],
    "randomized": ["x"],
    "baseline": ["x=0"],
    "count": ["n"],
    "ignore_rest": [True],
    "graph": ["z -> x, y, e; x -> y, e", "x -> g -> y, e; x <-> y; x <-> e", "y -> x; e"],
}


def ragged(rng):
    rows = rng.choice([6, 15, 60, 300])
    z = rng.normal(size=rows)
    levers = [
        1 * (z + rng.normal(size=rows) > 0),
        1 * (z > 1),
        rng.integers(0, 3, rows),
        z.round(2),
    ]
    table = {"z": z, "x": levers[rng.integers(4)], "y": rng.normal(z), "e": rng.random(rows) < 0.3}
    table = {
        name: np.where(rng.random(rows) < rng.choice([0, 0, 0.1, 0.7]), np.nan, c)
        for name, c in table.items()
    }
    table |= {"k": rng.choice(["a", "b", "c", None], rows), "id": np.arange(rows) // 3}
    return table | {
        "g": rng.integers(0, 2, rows),
        "w": rng.pareto(1, rows),
        "n": rng.integers(0, 9, rows),
    }


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(2))
def test_answers_are_coherent(seed):
    rng, answered = np.random.default_rng(seed), 0
    for _ in range(QUESTIONS):
        options = {k: v[rng.integers(len(v))] for k, v in OPTIONS.items() if rng.random() < 0.22}
        options["ignore"] = () if "count" in options else "n"
        try:
            advice = advise(ragged(rng), GOALS[rng.integers(4)], "x", trials=0, **options)
        except InputError:
            continue
        answered += 1
        report = advice_report(advice)
        assert json.loads(render(report, "json"))["rows_used"] <= advice.rows <= advice.rows_read
        assert "Rows used" in render(report, "table")
        for effect in (e for e in advice.effects.values() if e.estimate is not None):
            assert effect.low <= effect.estimate <= effect.high
        for one in advice.contrasts:
            assert one.low <= one.difference <= one.high
            if advice.recommendation in (one.action, one.versus):
                assert one.low * one.high > 0
    assert answered > QUESTIONS / 4
