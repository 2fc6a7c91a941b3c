"""The sampler against brute force: worlds drawn from the stated prior, weighted by likelihood."""

import itertools

import numpy as np
import pytest

from causaltourney import Action, Data, Knowledge, Problem, Setting, Variable
from causaltourney_plugins.posterior import posterior, priors
from causaltourney_plugins.posterior.draws import posterior_draws

NAMES = ("A", "B", "E")
WORLDS = 200_000
CELLS = np.array(list(itertools.product((0, 1), repeat=3)))
ACTIONS = [Action.do("A"), Action.do("B"), Action.do("B", 0)]
WEAK = Action("nudge B", (Setting("B"),), strength=0.6)
ORDERED = np.triu(np.ones((3, 3), bool), 1)
ANY = ~np.eye(3, dtype=bool)


def pick(rng, chances):
    return (rng.random((len(chances), 1)) > chances.cumsum(axis=1)[:, :-1]).sum(axis=1)


def draw_factors(rng, possible):
    """P(variable's state | parents) in each cell, with axes (variables, worlds, cells)."""
    graphs = [np.reshape(edges, (3, 3)) for edges in itertools.product((0, 1), repeat=9)]
    graphs = np.array(
        [g for g in graphs if (g <= possible).all() and not np.linalg.matrix_power(g, 3).any()]
    )
    odds = np.where(possible & possible.T, 0.5, 1.0) ** graphs
    weights = odds.prod(axis=(1, 2))
    edges = graphs[rng.choice(len(graphs), WORLDS, p=weights / weights.sum())]
    style = rng.choice(priors.STYLES, WORLDS, p=np.exp(priors.LOG_STYLE))
    factors = []
    for child in range(3):
        row = style if possible[:, child].any() else np.full(WORLDS, priors.STYLES)
        kind = pick(rng, np.exp(priors.LOG_KIND)[row])
        table = np.minimum(kind, priors.NOISY_OR - 1)[:, None]
        on = rng.beta(*[priors.CONCENTRATIONS[table]] * 2, (WORLDS, 8))
        on = np.where(rng.random(on.shape) < priors.CERTAINTIES[table], on < 0.5, on)
        on = np.take_along_axis(on, (edges[:, :, child] * (4, 2, 1)) @ CELLS.T, axis=1)
        leak = rng.random(WORLDS) * pick(rng, np.exp(priors.LOG_LEAK)[style])
        off, spared = np.outer(1 - leak, np.ones(8)), np.ones((WORLDS, 8))
        for parent in np.flatnonzero(possible[:, child]):
            acts = np.outer(rng.random(WORLDS) * edges[:, parent, child], CELLS[:, parent])
            generates = pick(rng, np.exp(priors.LOG_SIGN)[style])[:, None]
            off, spared = off * (1 - acts * generates), spared * (1 - acts * (1 - generates))
        on = np.where(kind[:, None] == priors.NOISY_OR, (1 - off) * spared, on)
        factors.append(np.where(CELLS[:, child], on, 1 - on))
    return np.array(factors)


def joint_under(factors, action):
    factors = list(factors)
    for setting in action.settings:
        at = NAMES.index(setting.variable)
        forced = CELLS[:, at] == setting.state
        factors[at] = action.strength * forced + (1 - action.strength) * factors[at]
    return factors[0] * factors[1] * factors[2]


def brute_force(possible, observed, nudged, noisy, gaps=()):
    rng = np.random.default_rng(0)
    factors = draw_factors(rng, possible)
    noise = rng.uniform(0, priors.MOST_NOISE, (WORLDS, 1, 1)) * noisy
    noise[::2] = 0
    weights = np.ones(WORLDS)
    for action, counts in ((Action("watch"), observed), (WEAK, nudged)):
        joint = joint_under(factors, action).reshape(-1, 2, 4)
        for _ in range(3):
            joint = ((1 - noise) * joint + noise * joint[:, ::-1]).swapaxes(1, 2).reshape(-1, 2, 4)
        weights *= (joint.reshape(-1, 8) ** np.array(counts)).prod(axis=1)
        for *row, taken in gaps:
            if (taken == 0) == (action is WEAK):
                weights *= joint.reshape(-1, 8) @ (np.isnan(row) | (row == CELLS)).all(axis=1)
    weights /= weights.sum()
    assert 1 / (weights**2).sum() > 500
    values = np.array([joint_under(factors, action) @ CELLS[:, 2] for action in ACTIONS])
    mean = values @ weights
    return mean, np.sqrt((values - mean[:, None]) ** 2 @ weights)


def problem_of(possible, observed, nudged, copies=16, gaps=()):
    gaps = np.reshape(gaps, (-1, 4))
    data = Data.from_rows(
        [Variable(name) for name in NAMES],
        np.broadcast_to(np.vstack([CELLS, CELLS, gaps[:, :3]]), (copies, 16 + len(gaps), 3)),
        weights=[*observed, *nudged, *[1] * len(gaps)],
        taken=np.r_[np.repeat([-1, 0], 8), gaps[:, 3].astype(int)],
        actions=[WEAK],
    )
    return Problem(data, Setting("E"), ACTIONS, Knowledge.of(NAMES, "E", possible))


NONE = (0,) * 8
CASES = {
    "no rows": (ANY, NONE, NONE),
    "generative": (ORDERED, (5, 0, 0, 1, 2, 0, 0, 3), NONE),
    "preventive": (ORDERED, (0, 3, 2, 0, 1, 2, 3, 0), NONE),
    "unordered": (ANY, (4, 0, 1, 2, 1, 0, 0, 3), NONE),
    "weak experiments": (ANY, (3, 0, 0, 1, 1, 0, 0, 2), (1, 0, 0, 2, 0, 0, 1, 1)),
}


@pytest.mark.parametrize("case", CASES)
def test_with_faithful_records_the_posterior_is_that_of_brute_force(case):
    mean, deviation = brute_force(*CASES[case], noisy=False)
    problem = problem_of(*CASES[case])
    (draws,) = posterior_draws(problem, 20, np.zeros(problem.trials, bool))
    assert draws.mean.mean(axis=0) == pytest.approx(mean, abs=0.02)
    assert np.sqrt(draws.variance.mean(axis=0)) == pytest.approx(deviation, abs=0.02)


@pytest.mark.parametrize("case", ["generative", "weak experiments"])
def test_with_unknown_noise_the_posterior_is_near_that_of_brute_force(case):
    """Looser, since the weight of noisy records rests on an approximate marginal likelihood."""
    mean, deviation = brute_force(*CASES[case], noisy=True)
    decision = posterior.using(effort=5).decide(problem_of(*CASES[case], copies=100))
    assert decision.estimates.mean(axis=0) == pytest.approx(mean, abs=0.04)
    assert decision.uncertainty.mean(axis=0) == pytest.approx(deviation, abs=0.06)


@pytest.mark.parametrize("possible", [ORDERED, ANY], ids=["ordered", "unordered"])
def test_rows_with_missing_values_count_as_they_do_in_brute_force(possible):
    nan, rows = np.nan, ((1, 0, 0, 1, 0, 0, 0, 1), (0, 0, 0, 1, 0, 0, 0, 0))
    # A, B, E, and the action taken.
    gaps = [(1, nan, 0, -1), (nan, 0, 1, -1), (1, 1, nan, -1), (nan, 1, 0, 0), (1, nan, 0, 0)] * 2
    mean, deviation = brute_force(possible, *rows, noisy=False, gaps=gaps)
    assert np.abs(mean - brute_force(possible, *rows, noisy=False)[0]).max() > 0.2
    problem = problem_of(possible, *rows, gaps=gaps)
    (draws,) = posterior_draws(problem, 20, np.zeros(problem.trials, bool))
    assert draws.mean.mean(axis=0) == pytest.approx(mean, abs=0.02)
    assert np.sqrt(draws.variance.mean(axis=0)) == pytest.approx(deviation, abs=0.02)
