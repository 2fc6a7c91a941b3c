import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from causaltourney import Action, Data, InputError, Problem, Variable, find_strategy
from causaltourney.learning.contingency import contingency
from causaltourney.problems.records import Counted

VARIABLES = [Variable("A"), Variable("B", ("x", "y", "z")), Variable("C")]


def tabulated(rows, axes):
    table = np.zeros([VARIABLES[axis].size for axis in axes], int)
    for row in rows:
        table[tuple(row[list(axes)])] += 1
    return table


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.integers(0, 2**32), st.integers(0, 40), st.permutations([0, 1, 2]), st.integers(0, 3))
def test_counts_and_rows_agree_however_the_data_is_held(seed, samples, order, length):
    rng, axes = np.random.default_rng(seed), order[:length]
    table = rng.multinomial(samples, np.full(12, 1 / 12), size=3).reshape(3, 2, 3, 2)
    counted = Data(VARIABLES, [Counted(table, rng.bit_generator.random_raw(3))])
    names = [VARIABLES[axis].name for axis in axes]
    for data in (counted, Data.from_rows(VARIABLES, counted.rows)):
        for trial in range(3):
            expected = tabulated(counted.rows[trial], axes)
            assert np.array_equal(data.counts(*names)[trial], expected)
            assert np.array_equal(data.trial(trial).counts(*names), expected)
            assert np.array_equal(data.trial(trial).rows, counted.rows[trial])


def test_rows_are_a_uniform_shuffle_of_the_counts():
    table = np.broadcast_to([3, 1], (8000, 2))
    data = Data([Variable("A")], [Counted(table, np.random.PCG64(0).random_raw(8000))])
    assert data.rows[..., 0].mean(axis=0) == pytest.approx([0.25] * 4, abs=0.02)


def test_a_row_in_which_a_variable_was_set_says_nothing_of_its_mechanism():
    rows, set_a = [[0, 0, 1], [1, 2, 1], [1, 2, 0]], Action.do("A")
    data = Data.from_rows(VARIABLES, rows, weights=[5, 1, 2], taken=[-1, 0, 0], actions=[set_a])
    assert data.family_counts("A", []).tolist() == [5, 0]
    assert data.family_counts("C", ["A"]).tolist() == [[0, 5], [2, 1]]
    assert data.counts_under(set_a, "C").tolist() == [2, 1]
    assert (data.samples, len(data.rows), len(data.to_pandas())) == (8, 8, 8)


def test_arrays_cannot_be_made_writable():
    data = Data.from_rows(VARIABLES, [[0, 0, 1]])
    for array in (data.counts("A"), data.rows):
        with pytest.raises(ValueError, match="WRITEABLE"):
            array.setflags(write=True)


def test_a_misspelt_variable_names_the_near_match():
    with pytest.raises(InputError, match="did you mean B"):
        Data.from_rows(VARIABLES, [[0, 0, 1]]).counts("b")


@pytest.mark.parametrize(("cells", "finder"), [((99, 1, 60, 40), 0.99), ((40, 60, 1, 99), 0.40)])
def test_the_papers_table_2(cells, finder):
    columns = {"C": np.repeat([1, 1, 0, 0], cells), "E": np.repeat([1, 0, 1, 0], cells)}
    problem = Problem.from_rows(columns, "E=1", ["C=1"])
    assert contingency(problem)[:, 0].tolist() == list(cells)
    assert find_strategy("correlation")(problem) == pytest.approx([0.48], abs=0.005)
    assert find_strategy("intervention-finder")(problem) == pytest.approx([finder])
