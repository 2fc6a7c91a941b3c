"""Cells and rows are merged, dropped or resized only on proof; otherwise an option settles it."""

import csv
import re
import shlex
from collections import Counter
from datetime import date, timedelta

import numpy as np
import pytest

from causaltourney.errors import InputError
from causaltourney.formats.tables import read_table
from causaltourney.tournament.score_sheets import read_score_sheet


@pytest.fixture
def saved(tmp_path):
    def call(rows, separator=",", **writing):
        with open(tmp_path / "t.csv", "w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter=separator, **writing).writerows(rows)
        return tmp_path / "t.csv"

    return call


def beside_others(cells):
    return [["x", "y"], *([cell, "a"] for cell in cells)]


def offered(error):
    """The options that a message offers, each as arguments of ``read_table``."""
    found = re.findall(r"\(--(\w+) ('[^']*'|[^)]*)\)", str(error))
    return [{option: shlex.split(value)[0]} for option, value in found]


@pytest.mark.parametrize(
    "labels",
    [
        ["$10", "10%", "$5"],
        ["10", "10%"],
        ["1.9", "1.10"],
        ["007", "08"],
        ["900000000000000001", "900000000000000002"],
        ["AA", "Aa", "aa"],
        ["rryy", "RrYy", "RRYY"],
        ["mRNA", "MrnA", "mrna"],
        ["10²", "102"],
        ["5", "10", "None"],
        ["1", "2", "3+"],
        ["+", "-"],
    ],
)
def test_labels_keep_their_text(saved, labels):
    assert read_table(saved(beside_others(labels * 9)))["x"].checked().texts() == labels * 9


def test_long_whole_numbers_in_a_frame_stay_apart():
    column = read_table({"x": [2**60, 2**60 + 1]})["x"]
    assert column.texts() == [str(2**60), str(2**60 + 1)]
    with pytest.raises(InputError, match="unknown value"):
        column.state(str(2**60 + 2))


def test_a_value_is_found_by_its_number_but_not_in_another_unit():
    column = read_table({"x": ["$5", "$10.50"]})["x"]
    assert column.state("10.5") == 1
    with pytest.raises(InputError, match="unknown value"):
        column.state("5%")


@pytest.mark.parametrize(
    ("separator", "cells", "numbers"),
    [
        (",", ["1,234", "12", "2,000"], [1234, 12, 2000]),
        (",", ["1.234", "12"], [1.234, 12]),
        (";", ["1.234", "2.500"], [1.234, 2.5]),
        (";", ["1,234", "12", "0,5"], [1.234, 12, 0.5]),
        (";", ["1.234", "12", "1.000.000"], [1234, 12, 1e6]),
        (";", ["1.234,5", "7,25", "1.000"], [1234.5, 7.25, 1000]),
        (";", ["$1,200.50", "15", "1 000", "2e3"], [1200.5, 15, 1000, 2000]),
        (";", ["0.125", "1.250", "3"], [0.125, 1.25, 3]),
        (";", ["1", "NA", "#DIV/0!", "-", "2"], [1, np.nan, np.nan, np.nan, 2]),
    ],
)
def test_numbers(saved, separator, cells, numbers):
    column = read_table(saved(beside_others(cells), separator))["x"]
    np.testing.assert_array_equal(column.checked().numbers, numbers)


@pytest.mark.parametrize("cell", ["1.920", "1,920"])
def test_a_count_has_no_decimals(saved, cell):
    table = read_table(saved(beside_others([cell, "80"]), ";"), counts="x")
    assert table["x"].checked().numbers.tolist() == [1920, 80]


def test_another_column_can_prove_the_decimal_mark(saved):
    table = read_table(saved([["x", "y"], ["1.125", "0,5"], ["3", "2"]], ";"))
    assert table["x"].checked().numbers.tolist() == [1125, 3]
    assert table.notes == ("In x, 1.125 is read as 1125.",)


@pytest.mark.parametrize("style", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y"])
def test_many_dates_are_a_scale(style):
    days = [(date(2024, 1, 1) + timedelta(3 * day)).strftime(style) for day in range(60)]
    assert set(np.diff(read_table({"x": days})["x"].numbers)) == {3}


AGES = [str(age) for age in range(20, 60)]


@pytest.mark.parametrize(
    ("cells", "cell", "first", "second"),
    [
        (["1.1", "1.10"], "row 3 of x has '1.10'", ["1.1", "1.10"], ["1.1", "1.1"]),
        (["7", "007"], "row 3 of x has '007'", ["7", "007"], ["7", "7"]),
        (["1", "0", "TRUE"], "row 4 of x has 'TRUE'", ["1", "0", "TRUE"], ["1", "0", "1"]),
        (["y", "no", "yes"], "row 4 of x has 'yes'", ["y", "no", "yes"], ["1", "0", "1"]),
        (["K", "Na"], "row 3 of x has 'Na'", ["K", None], ["K", "Na"]),
        (["null", "wild"], "row 2 of x has 'null'", [None, "wild"], ["null", "wild"]),
        (["ca. 5", *"05" * 9], "row 2 of x has 'ca. 5'", ["ca. 5", "0"], [None, "0"]),
        (["old", *AGES], "row 2 of x has 'old'", [None, "20"], ["old", "20"]),
        (["1,125", "3"], "row 2 of x has '1,125'", ["1125", "3"], ["1.125", "3"]),
    ],
)
def test_a_doubt_names_the_cell_and_an_option_for_each_reading(saved, cells, cell, first, second):
    path = saved(beside_others(cells), ";")
    with pytest.raises(InputError, match=f"t.csv: {cell}") as caught:
        read_table(path)["x"].checked()
    read_table(path)["y"].checked()
    for options, texts in zip(offered(caught.value), (first, second), strict=True):
        assert read_table(path, **options)["x"].checked().texts()[: len(texts)] == texts


def test_na_is_missing_beside_yes_and_no_or_where_r_left_it_unquoted(saved, tmp_path):
    column = read_table(saved(beside_others(["Yes", "no", "NA"])))["x"]
    assert column.checked().texts() == ["Yes", "no", None]
    (tmp_path / "r.csv").write_text('"x","y"\n"EU","a"\nNA,"a"\n"EU","b"\n')
    assert read_table(tmp_path / "r.csv")["x"].checked().texts() == ["EU", None, "EU"]


def test_labels_are_exactly_as_written():
    cells = ["Yes", "yes", "yes ", "n/a", "1.0", ""]
    assert read_table({"x": cells}, labels="x")["x"].checked().texts() == [*cells[:-1], None]


BODY = [[drug, cured] for drug in "AB" for cured in ("yes", "no")] * 5


@pytest.mark.parametrize("row", [["Which drug?", "Cured?"], ["Source: a trial", " 2019"]])
@pytest.mark.parametrize("at", [0, len(BODY)])
def test_a_row_like_no_other_may_or_may_not_be_data(saved, row, at):
    path = saved([["x", "y"], *BODY[:at], row, *BODY[at:]])
    with pytest.raises(InputError, match=f"row {at + 2} of x") as caught:
        read_table(path)["x"].checked()
    kept, skipped = (read_table(path, **options) for options in offered(caught.value))
    assert (len(kept["y"].checked().cells), len(skipped["y"].checked().cells)) == (21, 20)


def test_words_above_columns_of_numbers_are_no_data(saved):
    table = read_table(saved([["x", "y"], ["Dose?", "Cured?"], ["{1}", "{2}"], *[[1, 0]] * 9]))
    assert (len(table), table["x"].labels, len(table.notes)) == (9, ("1",), 2)


def test_a_last_row_named_total_is_data_unless_it_adds_up(saved):
    rows = [["x", "y", "n"], *([*row, at] for at, row in enumerate(BODY))]
    assert len(read_table(saved([*rows, ["Total", "yes", 3]]))) == 21
    assert len(read_table(saved([*rows, ["Total", "", 190]]))) == 20


def test_a_total_may_equal_one_of_its_terms(saved):
    rows = [["x", "y", "n", "change"], *([*row, at, at - 9] for at, row in enumerate(BODY))]
    assert len(read_table(saved([*rows, ["Total", "", 190, 10]]))) == 20
    # One sum that could be chance proves nothing.
    assert len(read_table(saved([*rows, ["Other", "", 25, 10]]))) == 21


def test_a_line_that_does_not_fit_can_be_skipped(saved):
    path = saved([["x", "y"], *BODY, ["Source", "Leeds", "2019"]])
    with pytest.raises(InputError, match=r"row 22 .* --skip"):
        read_table(path)
    assert len(read_table(path, skip="Source")) == 20


def test_scores_may_be_spelled_in_any_way(saved):
    scores = ["0.5", "0.50", "5e-1", "NA", "-Inf", "100000000000000000000"]
    rows = [["cell", "trial", "action", "score"]]
    rows += [["key", at // 2, at % 2, score] for at, score in enumerate(scores)]
    found = read_score_sheet(str(saved(rows))).function.cells["key"].ravel()
    np.testing.assert_array_equal(found, [0.5, 0.5, 0.5, np.nan, np.nan, 1e20])
    with pytest.raises(InputError, match="row 8 of score has 'high'"):
        read_score_sheet(str(saved([*rows, ["key", 3, 0, "high"]])))


# Each list is one label, in the spellings that may be merged.
AWKWARD = [
    *([text] for text in ("1", "1.0", "01", "1e0", "1.10", "1.1", "1,1", "1,125", "1.125", "1125")),
    *([text] for text in ("$10", "10%", "10", "€10", "0", "TRUE", "ca. 5", "2024-03-01")),
    *([text] for text in ("120000000000000001", "120000000000000002", "NA", "null", "Total")),
    *([text] for text in ("Subtotal", "Sum", "a, b", 'say "x"', "a;b")),
    ["Yes", "yes ", "YES"],
    ["Drug A", "drug a"],
]


@pytest.mark.parametrize("seed", range(4))
def test_awkward_labels_are_read_intact_or_refused_by_cause(saved, seed):
    rng, outcomes = np.random.default_rng(seed), Counter()
    for _ in range(60):
        size, separator = rng.integers(12, 60), rng.choice([*",;\t"])
        truth = [rng.choice(len(AWKWARD), rng.integers(2, 6), replace=False) for _ in range(3)]
        truth = [rng.permutation(np.resize(labels, size)).tolist() for labels in truth]
        cells = [[str(rng.choice(AWKWARD[label])) for label in column] for column in truth]
        path = saved([list("pqr"), *zip(*cells, strict=True)], separator)
        table = read_table(path)
        assert len(table) == size
        for name, labels, written in zip("pqr", truth, cells, strict=True):
            if table[name].doubts:
                with pytest.raises(InputError) as caught:
                    table[name].checked()
                cell = re.search(rf"t.csv: row (\d+) of {name} has '(.*?)',", str(caught.value))
                assert written[int(cell[1]) - 2].strip() == cell[2]
                assert len(offered(caught.value)) == 2
                assert read_table(path, labels=name)[name].checked().distinct == len(set(written))
                outcomes["refused"] += 1
                continue
            found = table[name].checked().texts()
            outcomes["read"] += 1
            pairs = {(label, text) for label, text in zip(labels, found, strict=True) if text}
            assert len(pairs) == len({label for label, _ in pairs}) == table[name].distinct
            assert {w for w, text in zip(written, found, strict=True) if not text} <= {"NA", "null"}
    assert outcomes["read"] > outcomes["refused"] > 0
