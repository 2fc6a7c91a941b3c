"""The posterior against brute force: worlds drawn from the stated prior, weighted by likelihood."""

import itertools
from functools import cache

import numpy as np
import pytest
from scipy.special import expit

from causaltourney import Action, Data, Knowledge, Problem, Setting, Variable
from causaltourney_plugins.posterior import _logistic, posterior, priors, sampling

NAMES = ("A", "B", "E")
WORLDS = 100_000
CELLS = np.array(list(itertools.product((0, 1), repeat=3)))
ACTIONS = [Action.do("A"), Action.do("B"), Action.do("B", 0)]
POSSIBLE = {"ordered": np.triu(np.ones((3, 3), bool), 1), "unordered": ~np.eye(3, dtype=bool)}


def pick(rng, chances):
    return (rng.random((len(chances), 1)) > chances.cumsum(axis=1)[:, :-1]).sum(axis=1)


def draw_chances(rng, kind, parents):
    """P(variable = 1) in each cell, with axes (worlds, cells), given ``parents`` (worlds, 3)."""
    form, level = priors.KINDS[kind].T[..., None]
    centre = rng.random((WORLDS, 1))
    on = np.where(form == priors.SHRUNK, level * centre, level) + 1e-9
    off = np.where(form == priors.SHRUNK, level * (1 - centre), level) + 1e-9
    table = np.take_along_axis(rng.beta(on, off, (WORLDS, 8)), parents * (4, 2, 1) @ CELLS.T, 1)
    bias = rng.normal(0, _logistic.BIAS_SPREAD, (WORLDS, 1))
    logistic = expit(bias + (level * rng.normal(size=(WORLDS, 3)) * parents) @ (CELLS.T - 0.5))
    spared = np.exp(np.log1p(-rng.random((WORLDS, 3)) * parents) @ CELLS.T)
    noisy_or = 1 - spared * (1 - rng.random((WORLDS, 1)) * (form == priors.NOISY_OR) * level)
    return np.select(
        [form == priors.LOGISTIC, form == priors.NOISY_OR], [logistic, noisy_or], table
    )


@cache
def prior_worlds(knowledge):
    """P(variable's state | parents) in each cell, with axes (variables, worlds, cells)."""
    rng, possible = np.random.default_rng(0), POSSIBLE[knowledge]
    ranks = rng.random((WORLDS, 3)) if knowledge == "unordered" else np.arange(3)[None]
    style = rng.choice(len(priors.STYLES), WORLDS, p=priors.STYLES)
    chances, factors = priors.kind_chances(np.full(3, 2), possible.T), []
    for child in range(3):
        kind = pick(rng, chances[child, style])
        crowded = rng.random(WORLDS) < priors.CROWDED[kind]
        edges = rng.random((WORLDS, 3)) < expit(crowded * priors.CROWDING[kind])[:, None]
        on = draw_chances(rng, kind, edges & (ranks < ranks[:, [child]]))
        factors.append(np.where(CELLS[:, child], on, 1 - on))
    return np.array(factors)


def joint_under(factors, action):
    factors = list(factors)
    for setting in action.settings:
        at = NAMES.index(setting.variable)
        factors[at] = CELLS[:, at] == setting.state
    return factors[0] * factors[1] * factors[2]


def brute_force(knowledge, observed, tried, gaps=()):
    factors, weights = prior_worlds(knowledge), np.ones(WORLDS)
    for taken, action, counts in ((-1, Action("watch"), observed), (0, ACTIONS[1], tried)):
        joint = joint_under(factors, action)
        weights *= (joint ** np.array(counts)).prod(axis=1)
        for *row, own in gaps:
            if own == taken:
                weights *= joint @ (np.isnan(row) | (row == CELLS)).all(axis=1)
    weights /= weights.sum()
    assert 1 / (weights**2).sum() > 300
    values = np.array([joint_under(factors, action) @ CELLS[:, 2] for action in ACTIONS])
    mean = values @ weights
    return mean, np.sqrt((values - mean[:, None]) ** 2 @ weights)


def decide(knowledge, observed, tried, gaps=(), seeds=30):
    """At the default effort, for several seeds."""
    gaps = np.reshape(gaps, (-1, 4))
    data = Data.from_rows(
        [Variable(name) for name in NAMES],
        np.broadcast_to(np.vstack([CELLS, CELLS, gaps[:, :3]]), (seeds, 16 + len(gaps), 3)),
        weights=[*observed, *tried, *[1] * len(gaps)],
        taken=np.r_[np.repeat([-1, 0], 8), gaps[:, 3].astype(int)],
        actions=[ACTIONS[1]],
    )
    told = Knowledge.of(NAMES, "E", POSSIBLE[knowledge])
    return posterior.decide(Problem(data, Setting("E"), ACTIONS, told))


NONE = (0,) * 8
CASES = {
    "no rows": ("unordered", NONE, NONE),
    "generative": ("ordered", (5, 0, 0, 1, 2, 0, 0, 3), NONE),
    "preventive": ("ordered", (0, 3, 2, 0, 1, 2, 3, 0), NONE),
    "unordered": ("unordered", (4, 0, 1, 2, 1, 0, 0, 3), NONE),
    "experiments": ("unordered", (3, 0, 0, 1, 1, 0, 0, 2), (0, 0, 1, 2, 0, 0, 1, 1)),
}


@pytest.mark.parametrize("case", CASES)
def test_the_exact_sum_is_that_of_brute_force_whatever_the_seed(case):
    (mean, deviation), decision = brute_force(*CASES[case]), decide(*CASES[case])
    assert np.abs(decision.estimates - mean).max() < 0.02
    assert np.ptp(decision.estimates, axis=0).max() < 1e-4
    assert decision.uncertainty.mean(axis=0) == pytest.approx(deviation, abs=0.02)


@pytest.mark.parametrize("case", CASES)
def test_the_chain_agrees_with_brute_force(case, monkeypatch):
    """Looser without an order: the chain's prior on graphs is not quite that of random orders."""
    monkeypatch.setattr(sampling, "orders", lambda space: [])
    (mean, deviation), decision = brute_force(*CASES[case]), decide(*CASES[case])
    tolerance = 0.02 if CASES[case][0] == "ordered" else 0.03
    assert decision.estimates.mean(axis=0) == pytest.approx(mean, abs=tolerance)
    assert decision.uncertainty.mean(axis=0) == pytest.approx(deviation, abs=tolerance)
    assert (decision.estimates.std(axis=0) < deviation / 3).all()


@pytest.mark.parametrize("knowledge", POSSIBLE)
def test_rows_with_missing_values_count_as_they_do_in_brute_force(knowledge):
    nan, rows = np.nan, ((1, 0, 0, 1, 0, 0, 0, 1), (0, 0, 0, 1, 0, 0, 0, 0))
    # A, B, E, and the action taken.
    gaps = [(1, nan, 0, -1), (nan, 0, 1, -1), (1, 1, nan, -1), (nan, 1, 0, 0), (1, nan, 0, 0)] * 2
    mean, deviation = brute_force(knowledge, *rows, gaps)
    assert np.abs(mean - brute_force(knowledge, *rows)[0]).max() > 0.2
    decision = decide(knowledge, *rows, gaps)
    assert decision.estimates.mean(axis=0) == pytest.approx(mean, abs=0.03)
    assert decision.uncertainty.mean(axis=0) == pytest.approx(deviation, abs=0.03)
