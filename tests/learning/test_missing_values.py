"""Which rows the toolkit uses when values are missing."""

import itertools

import numpy as np
import pytest

from causaltourney import Action, Data, Knowledge, Problem, Setting, Variable, do_values
from causaltourney.learning import search as searching
from causaltourney.learning.adjustment import adjusted_values
from causaltourney.learning.averaging import learned_values
from causaltourney.learning.estimation import fit
from causaltourney.learning.graphs import Graphs, graph_values
from causaltourney.learning.noisy_or import fit_noisy_or
from causaltourney.learning.pc import pc_graphs
from causaltourney.learning.scores import Score
from causaltourney.learning.search import Search
from causaltourney.model.graphs import reachable

NAMES = tuple("ABCDEF")
VARIABLES = [Variable(name) for name in NAMES]
PARENTS = {"A": "", "B": "", "C": "AB", "D": "C", "E": "DB", "F": ""}
EDGES = np.array([[parent in PARENTS[child] for child in NAMES] for parent in NAMES])
SEEDS = np.zeros(1, np.uint64)
UNTOLD = Knowledge.from_ranks(NAMES, "E", np.zeros(6))


def drawn(samples, seed=0, lost=0.0):
    rng, rows = np.random.default_rng(seed), np.zeros((samples, 6))
    for child in range(6):
        chance = 0.1 + 0.8 * rows[:, EDGES[:, child]].mean(axis=1) if PARENTS[NAMES[child]] else 0.5
        rows[:, child] = rng.random(samples) < chance
    return np.where(rng.random(rows.shape) < lost, np.nan, rows)


def never_whole(samples):
    """Every row lacks one value."""
    rows = drawn(samples)
    rows[np.arange(samples), np.arange(samples) % 6] = np.nan
    return Data.from_rows(VARIABLES, rows[None])


def test_pc_needs_no_whole_row():
    found = pc_graphs(never_whole(20_000), UNTOLD, "E", SEEDS, alpha=0.001)
    np.testing.assert_array_equal(found.edges, [EDGES])


@pytest.mark.parametrize("posterior", [False, True])
def test_climbing_needs_no_whole_row(posterior, monkeypatch):
    monkeypatch.setattr(searching, "_MOST_EXHAUSTIVE", 0)
    ordered = Knowledge.from_ranks(NAMES, "E", np.arange(6))
    found = Search(Score("bic"), posterior).graphs(never_whole(20_000), ordered, "E", SEEDS)
    np.testing.assert_array_equal(found.edges.mean(axis=0) > 0.5, EDGES)


@pytest.mark.parametrize("kind", ["k2", "bdeu", "bic"])
@pytest.mark.parametrize("seed", range(4))
def test_climbing_ends_where_no_move_gains_on_its_own_complete_rows(kind, seed, monkeypatch):
    monkeypatch.setattr(searching, "_MOST_EXHAUSTIVE", 0)
    rows, score = drawn(1500, seed, np.array([0.05, 0.5, 0.1, 0.3, 0, 0.6])), Score(kind)
    data = Data.from_rows(VARIABLES, rows[None])
    graph = Search(score).graphs(data, UNTOLD, "E", SEEDS).edges[0]
    assert graph.sum() >= 4

    def gain(other):
        changed = (other != graph).any(axis=0)
        involved = changed | (other | graph)[:, changed].any(axis=1)
        same = Data.from_rows(VARIABLES, rows[~np.isnan(rows[:, involved]).any(axis=1)])
        return sum(
            sign * score.family(same, NAMES[child], list(itertools.compress(NAMES, g[:, child])))
            for sign, g in ((1, other), (-1, graph))
            for child in np.flatnonzero(changed)
        )

    for (parent, child), reverse in itertools.product(itertools.permutations(range(6), 2), (0, 1)):
        other = graph.copy()
        other[parent, child] ^= True
        other[child, parent] |= reverse and graph[parent, child]
        if not reachable(other).diagonal().any():
            assert gain(other) < 1e-6


def test_exhaustive_search_compares_all_families_on_the_whole_rows():
    rows = drawn(600, lost=np.array([0.5, 0, 0, 0, 0.2, 0]))
    possible = EDGES | EDGES.T
    told = Knowledge.of(NAMES, "E", possible)
    found, expected = (
        Search(Score("bic")).graphs(Data.from_rows(VARIABLES, some[None]), told, "E", SEEDS).edges
        for some in (rows, rows[~np.isnan(rows).any(axis=1)])
    )
    np.testing.assert_array_equal(found, expected)


def test_tables_are_fitted_to_the_rows_complete_in_their_family():
    rows = drawn(3000, lost=0.2)
    data, actions = Data.from_rows(VARIABLES, rows[None]), [Action.do("A"), Action.do("C", 0)]
    expected = do_values(fit(data, PARENTS), Setting("E"), actions)
    np.testing.assert_allclose(graph_values(data, EDGES[None], Setting("E"), actions), expected)
    ordered = Knowledge.from_ranks(NAMES, "E", np.arange(6))
    values, graph = learned_values(
        Problem(data, Setting("E"), actions, ordered), Search(Score("bic"))
    )
    np.testing.assert_array_equal(graph, [EDGES])
    np.testing.assert_allclose(values, expected)


def test_adjustment_uses_the_rows_complete_in_lever_set_and_outcome():
    data = never_whole(600)
    counts = data.counts("B", "D", "E")[0]
    expected = counts.sum(axis=(1, 2)) @ (counts[:, 1, 1] / counts[:, 1].sum(axis=1)) / counts.sum()
    clear = np.zeros((1, 6, 6), dtype=bool)
    found = adjusted_values(data, Graphs.of(EDGES[None]), clear, Setting("E"), [Action.do("D")])
    assert found[0, 0] == pytest.approx(expected)


def test_a_noisy_or_loses_no_rows_to_a_parent_that_it_does_not_hold():
    data = never_whole(600)
    wide = fit_noisy_or(data, "C", ["A", "B", "F"], np.array([[True, True, False]]))
    counts = data.counts("A", "B", "C").ravel()
    whole = Data.from_rows(VARIABLES[:3], list(np.ndindex(2, 2, 2)), weights=counts)
    narrow = fit_noisy_or(whole, "C", ["A", "B"])
    np.testing.assert_allclose(wide.strengths[:, :2], narrow.strengths, atol=1e-9)
