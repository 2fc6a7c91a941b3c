"""Each of the posterior's fits and samplers, against enumeration or integration on a grid."""

import itertools
from collections import Counter

import numpy as np
import pytest
from scipy import stats
from scipy.special import betaln, expit, logsumexp

from causaltourney_plugins.posterior import _graphs, _imputation, _logistic, priors
from causaltourney_plugins.posterior._families import Rows, fit_family
from causaltourney_plugins.posterior._strengths import Mixture, draw_strengths

PAIRS = np.array(list(itertools.product((0, 1), repeat=2)), np.uint8)
GRID = (np.arange(200) + 0.5) / 200


def stream():
    return np.array([1], np.uint64)


def rows_of(states, counts):
    columns = np.ascontiguousarray(np.transpose(states), np.uint8)
    weights = np.tile(np.asarray(counts, float), (len(columns), 1))
    return Rows(columns, weights, columns.max(axis=1).astype(np.int64) + 1)


def fitted(rows, form, level, draws):
    """The log evidence of the last variable given all others, its mean table and drawn ones."""
    wanted = np.equal(priors.KINDS, (form, level)).all(axis=1)
    child = len(rows.sizes) - 1
    parents = np.arange(child + 1) < child
    scores, tables, _ = fit_family(rows, child, parents, priors.KINDS, wanted, 1 + draws, stream())
    return scores[wanted][0], tables[0, 0], tables[0, 1:]


def prior_chances(form, level):
    """P(child = 1) without and with its one parent (worlds, 2), in worlds from a kind's prior."""
    if form == priors.SHRUNK:
        rng = np.random.default_rng(0)
        centre = rng.random((200_000, 1))
        return rng.beta(level * centre, level * (1 - centre), (200_000, 2))
    x, y = (axis.ravel() for axis in np.meshgrid(GRID, GRID))
    if form == priors.TABLE:
        return stats.beta.ppf(GRID, level, level)[(np.column_stack([x, y]) * 200).astype(int)]
    if form == priors.LOGISTIC:
        bias, weight = _logistic.BIAS_SPREAD * stats.norm.ppf(x), level * stats.norm.ppf(y)
        return expit(np.column_stack([bias - weight / 2, bias + weight / 2]))
    return np.column_stack([level * x, 1 - (1 - level * x) * (1 - y)])


@pytest.mark.parametrize(
    ("form", "level"), [kind for kind in priors.KINDS.tolist() if kind[0] != priors.ORDINAL]
)
def test_a_fit_has_the_evidence_mean_and_spread_of_its_kind(form, level):
    counts = np.array([[21, 0 if (form, level) == (priors.NOISY_OR, 0) else 7], [9, 14]])
    chances = prior_chances(form, level)
    likelihoods = (chances ** counts[:, 1] * (1 - chances) ** counts[:, 0]).prod(axis=1)
    mean = np.average(chances, axis=0, weights=likelihoods)
    spread = np.average((chances - mean) ** 2, axis=0, weights=likelihoods) ** 0.5
    score, table, draws = fitted(rows_of(PAIRS, counts.ravel()), form, level, 2000)
    assert score == pytest.approx(np.log(likelihoods.mean()), abs=0.3)
    assert table[:, 1] == pytest.approx(mean, abs=0.015)
    assert draws[..., 1].mean(axis=0) == pytest.approx(mean, abs=0.015)
    assert draws[..., 1].std(axis=0) == pytest.approx(spread, rel=0.15)


def test_an_ordinal_fit_finds_a_continuation_ratio_model():
    stops = expit(np.array([-1, 0.5]) + np.linspace(1, -1, 4)[:, None])
    left = 1 - stops[:, 0]
    truth = np.column_stack([stops[:, 0], left * stops[:, 1], left * (1 - stops[:, 1])])
    rows = rows_of(list(np.ndindex(4, 3)), np.round(truth.ravel() * 5000))
    assert fitted(rows, priors.ORDINAL, 8, 0)[1] == pytest.approx(truth, abs=0.003)


def test_a_parent_of_many_states_acts_along_a_curve_even_where_it_was_not_seen():
    truth = expit(np.linspace(-1.5, 1.5, 61))
    counts = np.round(np.column_stack([1 - truth, truth]) * 100) * (np.arange(61) % 3 == 0)[:, None]
    table = fitted(rows_of(list(np.ndindex(61, 2)), counts.ravel()), priors.LOGISTIC, 0.8, 0)[1]
    assert table[:, 1] == pytest.approx(truth, abs=0.03)


def test_the_chain_visits_each_graph_as_often_as_its_posterior_says():
    cells, counts = np.array(list(np.ndindex(2, 2, 2))), np.array([6, 1, 1, 2, 2, 1, 0, 5])
    rates = np.array([[0, 1.0, 4], [2, 0, 1], [1, 3, 0]])  # Uneven, to need Hastings' ratio.
    odds = np.where(rates > 0, np.array([-0.5, 0, 0.5]), -np.inf)

    def log_posterior(parents):
        total = odds[parents].sum()
        for child, own in enumerate(parents):
            table = np.zeros((8, 2))
            np.add.at(table, (cells @ (own * (4, 2, 1)), cells[:, child]), counts)
            total += betaln(*(table.T + 1)).sum()
        return total

    graphs = (np.reshape(bits, (3, 3)) for bits in itertools.product((False, True), repeat=9))
    acyclic = [g for g in graphs if not np.linalg.matrix_power(g.astype(int), 3).any()]
    logs = np.array([log_posterior(graph) for graph in acyclic])
    flat, sure = np.array([[priors.TABLE, 1.0]]), np.ones((3, 1, 1))
    least, crowds, visited = np.zeros(3, int), np.zeros((3, 3, 1)), rates.sum(axis=1)
    prior = _graphs.GraphPrior(odds, least, flat, sure, crowds, np.ones(1), rates, visited, False)
    cache = _graphs.Cache(np.zeros(5, np.uint64), np.empty((5, 1)))  # Small, to overwrite entries.
    rows, parents, numbers, visits = rows_of(cells, counts), rates < 0, stream(), Counter()
    for _ in range(10_000):
        _graphs.sweep(rows, prior, np.ones((3, 1), bool), cache, parents, 0, 20, 1.0, numbers)
        visits[parents.tobytes()] += 1
    shares = np.array([visits[graph.tobytes()] for graph in acyclic]) / 10_000
    assert len(acyclic) == 25
    assert shares.sum() == pytest.approx(1)
    assert shares == pytest.approx(np.exp(logs - logsumexp(logs)), abs=0.012)


@pytest.mark.parametrize("noise", [0, 0.2])
def test_true_values_are_drawn_from_their_posterior_given_each_record(noise):
    """In A → B → C, of which B has three states. In the last record an action has set B."""
    sizes, parents, rng = np.array([2, 3, 2]), np.eye(3, k=-1, dtype=bool), np.random.default_rng(0)
    a, b, c = (rng.dirichlet(np.full(size, 2), rows) for rows, size in ((1, 2), (2, 3), (3, 2)))
    shown = np.array([[0, 2, 1], [2, 3, 0], [1, 3, 2], [2, 1, 1]]).T.copy()
    known = np.full(shown.shape, -1)
    known[1, 3] = 1
    records, cases = _imputation.Records(shown, known < 0, known), 100_000
    guess = (shown % sizes[:, None]).astype(np.uint8)
    completion, numbers = _imputation.Completion(guess, np.arange(4), np.full(4, cases)), stream()
    flat = np.concatenate([a.ravel(), b.ravel(), c.ravel()])
    for _ in range(30):
        completion, wrong, recorded = _imputation.impute(
            records, completion, sizes, parents, flat, float(noise), 49, numbers
        )
    drawn, exact = np.zeros((2, 4, *sizes))
    np.add.at(drawn, (completion.origins, *completion.states), completion.counts / cases)
    errors = np.zeros(exact.shape)
    for record, x, y, z in np.ndindex(exact.shape):
        seen, same = shown[:, record] < sizes, shown[:, record] == (x, y, z)
        chance = a[0, x] * (y == 1 if record == 3 else b[x, y]) * c[y, z]
        exact[record, x, y, z] = (
            chance * np.where(same, 1 - noise, noise / (sizes - 1))[seen].prod()
        )
        errors[record, x, y, z] = (seen & ~same).sum()
    assert drawn == pytest.approx(exact / exact.sum(axis=(1, 2, 3), keepdims=True), abs=0.006)
    assert (wrong, recorded) == (round((drawn * errors).sum() * cases), 7 * cases)


def test_strengths_are_drawn_from_their_posterior_with_the_true_causes_summed_out():
    """One cause, which is present with a chance of 0.2 in one record and 0.9 in the other."""
    noise, odds, present = 0.1, np.array([-1.0, 0.5]), np.array([0.2, 0.9])
    hits, misses = np.array([4.0, 8]), np.array([13.0, 9])
    values = np.append(0, GRID)
    strength, leak = (axis.ravel() for axis in np.meshgrid(values, values))
    prior = np.where(np.column_stack([strength, leak]) > 0, np.exp(odds) / len(GRID), 1).prod(1)
    absent = noise + (1 - 2 * noise) * (1 - leak[:, None]) * (1 - strength[:, None] * present)
    weights = prior * ((1 - absent) ** hits * absent**misses).prod(axis=1)
    ways, chances = np.array([[0.0, 1, 0, 1], [1, 1, 1, 1]]), np.array([0.8, 0.2, 0.1, 0.9])
    mixture = Mixture(ways, chances, np.array([0, 2, 4]), hits, misses)
    means, draws = draw_strengths(mixture, odds, np.zeros(2), noise, 30_000, stream()).swapaxes(
        0, 1
    )
    worlds = np.column_stack([strength, leak])
    mean = np.average(worlds, axis=0, weights=weights)
    assert draws.mean(axis=0) == pytest.approx(mean, abs=0.01)
    assert means.mean(axis=0) == pytest.approx(mean, abs=0.02)
    zeros = np.average(worlds == 0, axis=0, weights=weights)
    assert (draws == 0).mean(axis=0) == pytest.approx(zeros, abs=0.02)
