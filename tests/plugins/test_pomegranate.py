"""The real library as a structure learner, and conversions to and from its networks."""

import numpy as np
import pytest

from causaltourney import (
    Action,
    Data,
    InputError,
    Knowledge,
    Network,
    Node,
    Problem,
    Setting,
    Table,
    Variable,
    do_values,
    find_strategy,
    joint,
    run,
    sample_rows,
)
from causaltourney.formats.pomegranate import from_pomegranate, to_pomegranate
from causaltourney.problems.goal import Goal
from oracles import enumerate_joint, random_network

BOTH = ["pomegranate-exact", "pomegranate-chow-liu"]


@pytest.mark.parametrize("seed", range(3))
def test_conversion_keeps_the_distribution(seed):
    import torch

    network = random_network(np.random.default_rng(seed), size=4, density=0.7)
    model, names = to_pomegranate(network), list(network.nodes)
    cases, chances = zip(*enumerate_joint(network), strict=True)
    rows = torch.tensor([[case[name] for name in names] for case in cases])
    np.testing.assert_allclose(model.log_probability(rows).exp(), chances, atol=1e-6)
    back = from_pomegranate(model, network.variables)
    assert (back.parents, back.variables) == (network.parents, network.variables)
    np.testing.assert_allclose(joint(back, names), joint(network, names), atol=1e-6)


def test_a_fitted_model_gains_the_states_that_it_never_saw():
    from pomegranate.bayesian_network import BayesianNetwork

    model = BayesianNetwork(structure=((), (0,))).fit(np.array([[0, 1], [0, 1], [0, 1], [0, 0]]))
    assert from_pomegranate(model).sizes == {"X0": 1, "X1": 2}
    network = from_pomegranate(model, [Variable("C"), "E"])
    assert network.table("C").tolist() == [[1, 0]]
    assert network.table("E").tolist() == [[[0.25, 0.75], [0.5, 0.5]]]
    for variables in (["C"], ["C", Variable("E", ("only",))]):
        with pytest.raises(InputError):
            from_pomegranate(model, variables)
    with pytest.raises(InputError, match="fit it first"):
        from_pomegranate(BayesianNetwork())


def test_a_batch_of_worlds_is_refused():
    with pytest.raises(InputError, match="one world"):
        to_pomegranate(random_network(np.random.default_rng(0), worlds=2))


@pytest.mark.parametrize("name", BOTH)
def test_recovers_a_chain_with_exact_zeros_mixed_sizes_and_a_constant(name):
    network = Network(
        [
            Node("K", Table.of([1, 0])),
            Node("A", Table.of([0.5, 0.5])),
            Node("B", Table.of([[0.8, 0.2, 0], [0.1, 0.3, 0.6]]), ("A",), ("x", "y", "z")),
            Node("C", Table.of([[1, 0], [0.5, 0.5], [0.1, 0.9]]), ("B",)),
            Node("E", Table.of([[0.9, 0.1], [0.2, 0.8]]), ("C",)),
        ]
    )
    data = Data.from_rows(
        network.variables, sample_rows(network, 5000, np.random.default_rng(0))[0]
    )
    actions, order = list(map(Action.do, "KAC")), Knowledge.from_ranks("KABCE", "E", np.arange(5))
    decision = find_strategy(name).decide(Problem(data, Setting("E"), actions, order))
    np.testing.assert_array_equal(decision.diagnostics["graph"], network.edges[0])
    truth = do_values(network, Setting("E"), actions)[0]
    np.testing.assert_allclose(decision.scores, truth, atol=0.03)


@pytest.mark.parametrize("name", BOTH)
def test_weighs_utilities_and_costs_from_rows_with_missing_values(name):
    follows, rng = Table.of([[0.8, 0.2], [0.1, 0.9]]), np.random.default_rng(0)
    root = Node("A", Table.of([0.5, 0.5]))
    network = Network([root, Node("B", follows, ("A",)), Node("E", follows, ("B",))])
    rows = sample_rows(network, 20_000, rng)[0]
    data = Data.from_rows(network.variables, np.where(rng.random(rows.shape) < 0.2, np.nan, rows))
    goal, order = Goal(utility={"E=1": 2, "B=1": -1}, costs={"A": 0.5}), np.arange(3)
    problem = Problem(data, goal, map(Action.do, "AB"), Knowledge.from_ranks("ABE", "E", order))
    expected = [2 * (0.9 * 0.9 + 0.1 * 0.2) - 0.9 - 0.5, 2 * 0.9 - 1]
    np.testing.assert_allclose(find_strategy(name)(problem), expected, atol=0.03)


def test_required_edges_and_hardly_any_rows():
    results = run("confounder", BOTH, settings={"samples": [0, 1, 2, 5]}, trials=5, jobs=0)
    assert not results.failures
    assert [row.diagnostics["hamming_distance"] for row in results.cells[:2]] == [2, 2]
