"""The numeric posterior against closed forms, enumeration and statsmodels."""

from itertools import combinations, permutations, product

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.linalg import null_space
from scipy.special import multigammaln, softmax
from scipy.stats import multivariate_t

from causaltourney import Action, Data, Goal, Knowledge, Problem, Variable
from causaltourney_plugins.posterior import posterior
from causaltourney_plugins.posterior.numeric import graphs
from causaltourney_plugins.posterior.numeric.basis import Basis
from causaltourney_plugins.posterior.numeric.families import subset_scores
from causaltourney_plugins.posterior.numeric.sample import sample_of
from causaltourney_plugins.posterior.numeric.screening import screen


def problem_of(columns, goal, actions, edges=None, states=()):
    variables = [Variable(name, dict(states).get(name, ())) for name in columns]
    data = Data.from_rows(variables, np.column_stack(list(columns.values())))
    told = edges and Knowledge.from_edges(list(columns), "Y", required=edges)
    return Problem(data, goal, actions, told)


def subsets(items):
    return [chosen for count in range(len(items) + 1) for chosen in combinations(items, count)]


@pytest.mark.parametrize("seed", range(3))
def test_a_set_of_terms_scores_the_density_of_the_rows(seed):
    rng = np.random.default_rng(seed)
    (a, b, shock), c = rng.normal(size=(3, 40)), rng.integers(3, size=40)
    columns = {"A": a, "B": b, "C": c, "Y": np.sin(2 * a) + b + (c == 1) + shock / 3}
    problem = problem_of(columns, Goal(maximize="Y"), [Action.dose("A", 1)], states={"C": "xyz"})
    basis = Basis(sample_of(problem, 1.0, rng), problem.actions)
    possible = basis.owners < 3
    found = screen(basis, 3, possible, possible & basis.main, ~possible)
    assert {0, 1, 4, 6} <= set(found.terms)  # Both lines, the curve of A and the levels of C.
    members, scores = subset_scores(basis, found, found.terms != 1)

    # With a flat prior on the intercept, only the rows' contrasts count.
    matrix, expected = null_space(np.ones((1, 40))).T @ basis.matrix(np.arange(40)), []
    for held in members:
        own = np.isin(basis.terms, found.terms[held])
        spread = np.eye(39) + matrix[:, own] * found.variances[basis.terms[own]] @ matrix[:, own].T
        freedom = 4 + (found.terms[held] < 4).sum()
        density = multivariate_t(np.zeros(39), spread / freedom, freedom).logpdf(matrix[:, 3])
        expected.append(density)
    assert len(np.unique(members, axis=0)) == 2 ** (len(found.terms) - 1)
    np.testing.assert_allclose(scores - scores[0], np.array(expected) - expected[0], atol=1e-8)


@pytest.mark.parametrize("sampler", [graphs.exact_parents, graphs.annealed_parents])
@pytest.mark.parametrize("seed", range(3))
def test_parents_are_drawn_as_often_as_all_orders_and_graphs_say(sampler, seed):
    rng = np.random.default_rng(seed)
    rivals = [np.array(own) for own in ([1, 2], [0, 2, 3], [0, 1, 3], [0, 2])]
    tables = [rng.normal(0, 2, 2 ** len(own)) for own in rivals]
    tables[3][::2] = -1e10  # The edge from 0 to 3 is required.
    expected = [np.zeros(len(table)) for table in tables]
    for places in map(np.array, permutations(range(4))):
        options = [
            [sum(1 << bit for bit in bits) for bits in subsets(np.flatnonzero(places[own] < place))]
            for own, place in zip(rivals, places, strict=True)
        ]
        for graph in product(*options):
            weight = np.exp(sum(table[at] for table, at in zip(tables, graph, strict=True)))
            for totals, at in zip(expected, graph, strict=True):
                totals[at] += weight
    for drawn, totals in zip(sampler(rivals, tables, 6000, rng), expected, strict=True):
        shares = np.bincount(drawn, minlength=len(totals)) / len(drawn)
        np.testing.assert_allclose(shares, totals / totals.sum(), atol=0.03)


def bge(scatter, rows, axes):
    """The log density of some variables under a Wishart prior (Geiger & Heckerman 2002)."""
    size = len(axes)
    if not size:
        return 0.0
    volume = np.linalg.slogdet(scatter[np.ix_(axes, axes)] + np.eye(size))[1]
    prior, posterior = (3 + size) / 2, (2 + size + rows) / 2
    return multigammaln(posterior, size) - multigammaln(prior, size) - posterior * volume


@pytest.mark.parametrize("seed", range(4))
def test_the_estimates_are_the_average_over_all_linear_graphs(seed, monkeypatch):
    monkeypatch.setattr(f"{graphs.__package__}.families._NEGLIGIBLE_SHARE", 1)  # No curves.
    rng = np.random.default_rng(seed)
    rows = rng.normal(size=(60, 4)) @ (np.eye(4) + np.triu(rng.normal(0, 0.7, (4, 4)), 1))
    rows = (rows - rows.mean(axis=0)) / rows.std(axis=0)
    scatter, scores, effects = rows.T @ rows, [], []
    fits = {
        (child, parents): (
            bge(scatter, 60, [*parents, child])
            - bge(scatter, 60, parents)
            - np.log(3) * (3 in parents),
            np.linalg.lstsq(rows[:, parents], rows[:, child])[0],
        )
        for child in range(4)
        for parents in subsets([other for other in range(4) if other != child])
    }
    for order in permutations(range(4)):
        for graph in product(*(subsets(sorted(order[:place])) for place in range(4))):
            weights = np.zeros((4, 4))
            for child, parents in zip(order, graph, strict=True):
                weights[parents, child] = fits[child, parents][1]
            scores.append(sum(fits[family][0] for family in zip(order, graph, strict=True)))
            effects.append(np.linalg.inv(np.eye(4) - weights)[:3, 3])
    columns, actions = dict(zip("ABCY", rows.T, strict=True)), [Action.dose(x, 1) for x in "ABC"]
    decision = posterior.decide(problem_of(columns, Goal(maximize="Y"), actions))
    errors = decision.estimates - softmax(scores) @ np.array(effects)
    assert (np.abs(errors) < 0.25 * decision.uncertainty).all()


def test_given_the_graph_it_agrees_with_least_squares():
    z, a, y = np.random.default_rng(0).normal(size=(3, 500))
    columns = {"Z": 100 + 20 * z, "A": z + a, "Y": 7 + 3 * z - 2 * (z + a) + y}
    edges, doses = [("Z", "A"), ("Z", "Y"), ("A", "Y")], np.array([-2.0, 2.0])
    actions = [Action.dose("A", dose) for dose in doses]
    decision = posterior.decide(problem_of(columns, Goal(maximize="Y"), actions, edges))
    fit = smf.ols("Y ~ Z + A", pd.DataFrame(columns)).fit()
    expected = fit.get_prediction(pd.DataFrame({"Z": columns["Z"].mean(), "A": doses}))
    np.testing.assert_allclose(decision.estimates, expected.predicted_mean, atol=0.02)
    # The mean of Z is uncertain too.
    errors = np.hypot(expected.se_mean, fit.params["Z"] * columns["Z"].std() / np.sqrt(500))
    np.testing.assert_allclose(decision.uncertainty, errors, rtol=0.2)


def test_a_discrete_goal_agrees_with_logistic_standardisation():
    rng = np.random.default_rng(1)
    z = rng.normal(size=3000)
    arm = np.digitize(z + rng.normal(size=3000), [-0.7, 0.7])
    cured = rng.logistic(size=3000) < np.array([1.5, 0, 0.5])[arm] + 1.5 * z
    frame, states = pd.DataFrame({"Z": z, "A": arm, "Y": cured * 1}), {"A": "abc", "Y": "01"}
    actions = [Action.do(Variable("A", tuple("abc")), state) for state in range(3)]
    edges = [("Z", "A"), ("Z", "Y"), ("A", "Y")]
    decision = posterior.decide(problem_of(dict(frame), Goal("Y=1"), actions, edges, states))
    fit = smf.logit("Y ~ Z + C(A)", frame).fit(disp=False)
    expected = [fit.predict(frame.assign(A=state)).mean() for state in range(3)]
    np.testing.assert_allclose(decision.estimates, expected, atol=0.006)
    assert ((decision.uncertainty > 0.01) & (decision.uncertainty < 0.025)).all()
