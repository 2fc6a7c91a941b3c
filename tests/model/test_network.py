import numpy as np
import pytest

from causaltourney import Ensemble, InputError, Logistic, Network, Node, NoisyOr, Table, Variable
from causaltourney.model.variables import Setting, parse_setting
from causaltourney.worlds.networks import as_world

COIN = Table.binary(0.5)
COPY = Table.of([[1, 0], [0, 1]])


@pytest.mark.parametrize(
    ("nodes", "cause"),
    [
        ([Node("A", COPY, ("B",)), Node("B", COPY, ("A",))], "cycle: [AB] -> [AB] -> [AB]"),
        ([Node("Rain", COIN), Node("B", COPY, ("Rian",))], "variable B: .*did you mean Rain"),
        ([Node("A", COIN), Node("A", COIN)], "'A' is listed twice"),
        ([Node("A", COPY)], "variable A: its table has shape"),
        ([Node("A", COIN), Node("B", NoisyOr([1.5]), ("A",))], "strengths must be between 0 and 1"),
        ([Node("A", Table.binary([0.1] * 2)), Node("B", Table.binary([0.1] * 3))], "2 worlds"),
    ],
)
def test_a_faulty_network_is_refused_with_the_cause(nodes, cause):
    with pytest.raises(InputError, match=cause):
        Network(nodes)


def test_rounded_rows_are_scaled_and_wrong_ones_refused():
    assert Table.of([0.333] * 3).probabilities[0] == pytest.approx([1 / 3] * 3)
    with pytest.raises(InputError, match=r"row 2 of its table \(0.5, 0.4\) sums to 0.9"):
        Table.of([[0.5, 0.5], [0.5, 0.4]])


def test_mechanisms_give_their_textbook_tables():
    mixed = NoisyOr([0.4, 0.5], leak=0.2, preventive=(0,)).table((2, 2, 2))[0, ..., 1]
    assert mixed == pytest.approx(np.array([[0.2, 0.6], [0.12, 0.36]]))
    logistic = Logistic([np.log(3)], bias=0).table((3, 2))[0, :, 1]
    assert logistic == pytest.approx([1 / 2, 3 / 4, 9 / 10])


def test_hidden_variables_project_to_edges_and_confounded_pairs():
    network = Network(
        [
            Node("U", COIN, hidden=True),
            Node("A", NoisyOr([[0.5], [0.0]]), ("U",)),
            Node("M", NoisyOr([0.5]), ("A",), hidden=True),
            Node("B", NoisyOr([0.5, 0.5]), ("M", "U")),
        ]
    )
    edges, confounded = as_world(network, network.worlds).structure.projection
    assert edges.tolist() == [[[False, True], [False, False]]] * 2
    assert confounded[:, 0, 1].tolist() == [True, False]


def test_an_ensemble_keeps_each_world_through_slicing():
    rates = [[0.1, 0.2, 0.3], [0.9]]
    networks = [Network([Node("A", Table.binary(rate))]) for rate in rates]
    ensemble = Ensemble(networks, np.array([0, 1, 0, 1, 0])).take(slice(1, 5))
    assert ensemble.map(lambda n, _: n.table("A")[:, 1]).tolist() == [0.9, 0.2, 0.9, 0.3]


def test_a_setting_may_contain_the_equals_sign():
    variables = [Variable("CO2", ("<7.5", ">=7.5")), Variable("a=b", ("x", "y"))]
    assert parse_setting("CO2=>=7.5", variables) == Setting("CO2", 1)
    assert parse_setting("a=b=y", variables) == Setting("a=b", 1)
