"""Noise, missing values, selection and change, against enumeration."""

import itertools
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import chisquare

from causaltourney import (
    Action,
    Change,
    Declined,
    InputError,
    Network,
    Node,
    Recording,
    Scenario,
    Setting,
    Table,
    World,
    Worlds,
    intervene,
    run,
)
from causaltourney.tournament.blocks import Batch, Block
from causaltourney.tournament.cells import one_cell
from causaltourney.worlds.networks import NetworkWorld
from oracles import enumerate_joint, random_network

RECORDING = Recording({"V0": "V3=a", "V1": ["V1=b", "V2!=a"]}, selection=["V3!=b", "V2=a", "V2=b"])
ACTION = Action.do("V2")


def hiding(seed):
    """A network in which V3 is hidden, no row is impossible, and V2 has three states."""
    rng = np.random.default_rng(seed)
    while (network := random_network(rng, size=4)).sizes["V2"] < 3:
        pass
    nodes = []
    for name, node in network.nodes.items():
        table = 0.7 * network.table(name) + 0.3 / len(node.states)
        nodes.append(replace(node, mechanism=Table(table), hidden=name == "V3"))
    return Network(nodes)


def batch_of(worlds, trials=1, **settings):
    cell = one_cell(Scenario("test", lambda draw: worlds), settings, 0)
    return Batch(cell, Block(cell, 0, trials), slice(0, trials))


def row_chances(network, noise, missing, selected):
    """The chance of each recorded row, with the number of states for a missing value."""
    chances = Counter()
    for at, weight in enumerate_joint(network):
        if selected and not (at["V3"] != 1 and at["V2"] < 2):
            continue
        lost = {"V0": at["V3"] == 0, "V1": at["V1"] == 1 and at["V2"] != 0}
        options = []
        for v in network.observed:
            gone = 1.0 if lost.get(v.name) else missing
            written = np.where(np.arange(v.size) == at[v.name], 1 - noise, noise / (v.size - 1))
            options.append(enumerate([*(1 - gone) * written, gone]))
        for row in itertools.product(*options):
            chances[tuple(state for state, _ in row)] += weight * np.prod([p for _, p in row])
    total = sum(chances.values())
    return {row: chance / total for row, chance in chances.items() if chance > 0}


def assert_drawn_from(data, chances):
    rows = data.patterns(incomplete=True)
    counts = Counter()
    for row, weight in zip(rows.columns[0].T.tolist(), rows.weights[0].tolist(), strict=True):
        counts[tuple(row)] += weight
    assert {row for row, count in counts.items() if count} <= chances.keys()
    expected = np.array(list(chances.values())) * counts.total()
    assert chisquare([counts[row] for row in chances], expected).pvalue > 1e-4


@pytest.mark.parametrize("way", ["counts", "rows"])
@pytest.mark.parametrize(("seed", "noise", "missing"), [(0, 0, 0), (1, 0.2, 0), (2, 0.1, 0.3)])
def test_observed_rows_have_the_recorded_distribution(monkeypatch, way, seed, noise, missing):
    if way == "rows":
        monkeypatch.setattr(NetworkWorld, "table_cells", lambda *_: 0)
    network = hiding(seed)
    worlds = Worlds(network, Setting("V0"), [ACTION], recording=RECORDING)
    data = batch_of(worlds, samples=40_000, noise=noise, missing=missing).data
    assert data.samples == 40_000
    assert_drawn_from(data, row_chances(network, noise, missing, selected=True))


@pytest.mark.parametrize("own", [True, False])
def test_experiments_lose_values_but_no_rows_and_repeat_in_any_order(monkeypatch, own):
    if not own:
        monkeypatch.setattr(NetworkWorld, "laboratory", World.laboratory)
    network = hiding(3)
    worlds = Worlds(network, Setting("V0"), [ACTION, Action("wait")], recording=RECORDING)
    batch = batch_of(worlds, samples=0, noise=0.1, missing=0.2, budget=20_100)
    whole = batch.problem("one").experiment(0, 20_000)
    assert_drawn_from(whole, row_chances(intervene(network, ACTION), 0.1, 0.2, selected=False))
    problem = batch.problem("another")
    first, _, second = (problem.experiment(*order) for order in [(0, 70), (1, 5), (0, 100)])
    joined = np.hstack([first.column("V1"), second.column("V1")])
    np.testing.assert_array_equal(joined, whole.column("V1")[:, :170])


def test_counts_use_the_rows_that_are_complete_in_their_variables():
    worlds = Worlds(hiding(4), Setting("V0"), [ACTION], recording=RECORDING)
    data = batch_of(worlds, trials=3, samples=300, missing=0.2).data.trial(1)
    frame = data.to_pandas()
    assert data.missing.tolist() == frame.isna().to_numpy().tolist()
    assert 0.2 < data.missing.mean() < 0.7
    for names in (["V0"], ["V2", "V1"], ["V1", "V0", "V2"]):
        counted = frame.dropna(subset=names).groupby(names, observed=False).size()
        assert data.counts(*names).ravel().tolist() == counted.tolist()
    assert data.patterns().weights.sum() == len(frame.dropna())
    with pytest.raises(Declined, match="may be missing"):
        data.rows  # noqa: B018


@pytest.mark.parametrize("samples", [100, 0])
@pytest.mark.parametrize("missing", [0.3, 1])
def test_no_built_in_fails_on_missing_values(samples, missing):
    settings = {"missing": missing, "samples": samples, "budget": [0, 12]}
    results = run(["confounder", "linear-gaussian"], "all", settings=settings, trials=3, jobs=0)
    assert results.failures == []
    idle = {one.strategy for one in results.leaderboard.standings if not one.cells_played}
    assert idle == {"expected-information", "positive-test", "causal-bayes-net", "mutation-sampler"}


def coin(chance):
    return Network([Node("C", Table.binary(0.5)), Node("E", Table.binary([[0, chance]]), ("C",))])


@pytest.mark.parametrize(
    ("start", "end", "expected"),
    [(0.3, None, [0] * 3 + [1] * 7), (0.2, 0.6, [0, 0, 1 / 8, 3 / 8, 5 / 8, 7 / 8, 1, 1, 1, 1])],
)
def test_rows_follow_the_change_and_the_truth_is_that_of_the_end(start, end, expected):
    worlds = Worlds(coin(1.0), Setting("E"), [Action.do("C")], change=Change(coin(0.0), start, end))
    batch = batch_of(worlds, trials=1000, samples=10, budget=5)
    cause, effect = batch.data.column("C"), batch.data.column("E")
    assert effect.sum(axis=0) / cause.sum(axis=0) == pytest.approx(expected, abs=0.07)
    assert (batch.block.truth == 1).all()
    assert batch.problem("any").experiment(0, 5).column("E").all()


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"recording": Recording(selection="E=1")}, "selection keeps no row"),
        ({"recording": Recording({"X": "E=1"})}, "missing_if.X: unknown recorded variable"),
        ({"recording": Recording(selection="E=2")}, "selection: unknown state of E"),
        ({"change": Change(Network([Node("E", Table.binary(0.5))]))}, "the same variables"),
    ],
)
def test_an_impossible_recording_is_refused_by_the_scenarios_name(parts, message):
    scenario = Scenario("odd", lambda _: Worlds(coin(0.0), Setting("E"), [Action.do("C")], **parts))
    with pytest.raises(InputError, match=f"scenario odd: .*{message}"):
        run(scenario, "random", trials=2, jobs=0)


def test_a_hidden_reason_for_losses_casts_no_doubt_of_confounding():
    network = coin(0.5).replace(Node("Lost", Table.binary([[0, 0.5]]), ("E",), hidden=True))
    worlds = Worlds(network, Setting("E"), [Action.do("C")], recording=Recording({"E": "Lost=1"}))
    assert not batch_of(worlds).problem("any").knowledge.confounded.any()
