"""``Problem.from_rows`` reads a table as everything else does."""

import numpy as np
import pytest

from causaltourney import InputError, Problem


def test_a_file_gives_the_problem_that_its_columns_do(tmp_path):
    (file := tmp_path / "rows.csv").write_text(
        "Trial 3\n\nDose;Cured\n1,5;Yes\n2;no\n1,5; yes\n2;Yes\n"
    )
    columns = {"Dose": [1.5, 2.0, 1.5, 2.0], "Cured": ["Yes", "no", "Yes", "Yes"]}
    read, given = (Problem.from_rows(one, "cured=yes", ["Dose=2.0"]) for one in (file, columns))
    assert read.data.variables == given.data.variables
    assert read.data.rows.tolist() == given.data.rows.tolist() == [[0, 1], [1, 0], [0, 1], [1, 1]]
    assert [action.label for action in read.actions] == ["Dose=2"]


@pytest.mark.parametrize("target", ["E=1", "E=True"])
def test_truths_and_constant_columns_have_the_states_0_and_1(target):
    columns = {"A": [1, 1, 1], "B": np.zeros(3), "E": [True, False, True]}
    problem = Problem.from_rows(columns, target, ["A=0", "B=1"])
    assert {variable.states for variable in problem.data.variables} == {("0", "1")}
    assert (problem.data.rows.tolist(), problem.target.state) == (
        [[1, 0, 1], [1, 0, 0], [1, 0, 1]],
        1,
    )


def test_a_doubtful_cell_is_named_and_a_missing_one_stays_missing():
    columns = {"Region": ["EU", "NA", "EU", "NA"], "E": [0, 1, 1, 0]}
    with pytest.raises(InputError, match="row 2 of Region has 'NA'"):
        Problem.from_rows(columns, "E=1")
    assert Problem.from_rows(columns, "E=1", labels="Region").data.variables[0].states == (
        "EU",
        "NA",
    )
    for gap in ([0, None, 1, 1], [0, np.nan, 1, 1], np.ma.array([0, 0, 1, 1], mask=[0, 1, 0, 0])):
        data = Problem.from_rows({"A": gap, "E": [0, 1, 1, 0]}, "E=1").data
        assert data.missing.tolist() == [[False] * 2, [True, False], [False] * 2, [False] * 2]
        assert data.counts("A", "E").tolist() == [[1, 0], [1, 1]]
        assert data.counts("E").tolist() == [2, 2]
