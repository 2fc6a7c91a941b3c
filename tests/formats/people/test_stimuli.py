import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import causaltourney as ct
from causaltourney.analysis.people.predictions import Predictor

FROZEN = Path(__file__).with_name("design-format-1")
COUNTS, RIVALS = "stimulus,n11,n10,n01,n00", "stimulus,graph1,graph2,strength,background"
QUESTIONS = "stimulus,graph,query,given"


def scores(stimuli, strategy):
    return Predictor(ct.find_strategy(strategy), stimuli, 0).scores({}).mean(axis=0)


@pytest.fixture
def read(tmp_path):
    def call(*lines, **goal):
        (file := tmp_path / "listed.csv").write_text("\n".join(lines), "utf-8")
        return ct.read_stimuli(file, **goal)

    return call


def test_counts_are_read_by_their_names(read):
    stimuli = read("N00;Stimulus;n01;n10;n11", "8;a;2;1;9", "1;b;3;3;1")
    assert scores(stimuli, "delta-p")[:, 0] == pytest.approx([0.7, -0.5])


def test_counts_may_ask_for_a_probability(read):
    stimuli = read(f"{COUNTS},query,given", "a,9,1,3,7,cause,effect=1", "b,9,1,3,7,E=0,C=0")
    assert scores(stimuli, "causal-bayes-net")[:, 0] == pytest.approx([0.75, 0.7])


@pytest.mark.parametrize("graph", ["A>B B>C", "A>B>C", "A -> b; B → C", '"A>B, B>C"'])
def test_a_graph_may_be_written_in_many_ways(read, graph):
    stimuli = read(RIVALS, "a,A>B,none,0.8,0", "b,C>B C>A,C>B,0.8,0", f"c,{graph},B>C,0.8,0")
    assert (stimuli.options(0), len(stimuli.options(2))) == (["A=1", "B=1"], 3)
    assert scores(stimuli, "positive-test")[2] == pytest.approx([0.5, 0.5, 0])
    assert scores(stimuli, "expected-information")[2] == pytest.approx([1, 0, 0])


def test_cases_keep_their_order_and_may_differ_in_number(read):
    rows = ["x,1,0,1", "y,0,1,1", "x,0,1,1", "x,0,1,0", "y,1,1,0"]
    stimuli = read("stimulus,A,B,E", *rows, target="E=1", levers=["A=1", "B=1"])
    assert scores(stimuli, "intervention-finder").tolist() == [[1, 0.5], [0, 0.5]]
    assert stimuli.task_of[0].cases.tolist() == [[[1, 0, 1], [0, 1, 1], [0, 1, 0]]]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["stimulus,x", "a,1"], "stimuli need the columns"),
        ([COUNTS, "a,1,1,1,1", "a,2,2,2,2"], "row 3: stimulus 'a' is listed twice"),
        ([COUNTS, "a,1,1,1,1", "b,1,-1,1,1"], "row 3: n10 must be a whole number"),
        ([COUNTS, "a,1,1.5,1,1"], "row 2: n10 must be a whole number"),
        (["stimulus,n11,n10,n01", "a,1,1,1"], "n00"),
        ([f"{COUNTS},framing", "a,1,1,1,1,upward"], "row 2: unknown framing"),
        ([RIVALS, "a,A>B B>A,none,0.8,0"], "row 2: .*cycle"),
        ([RIVALS, "a,A<B,A>B,0.8,0"], "row 2: 'A<B' is no variable's name"),
        ([RIVALS, "a,A>B,,0.8,0"], "write none"),
        ([RIVALS, "a,A>B,B>A,80,0"], "strength must be a number from 0 to 1"),
        ([RIVALS, f"a,{'>'.join('ABCDEFGHIJK')},none,0.8,0"], "limited to 10"),
        ([QUESTIONS, "a,A>B,Z,A=1"], "row 2: unknown variable 'Z'"),
        ([QUESTIONS, "a,A>B,B,A=2"], "0 or 1"),
        ([QUESTIONS, "a,A>B,B,B=1"], "B is named twice"),
    ],
)
def test_a_bad_list_names_the_place_and_the_cause(read, lines, cause):
    with pytest.raises(ct.InputError, match=f"listed.csv.*{cause}"):
        read(*lines)


def test_a_folder_of_format_1_opens_with_the_scores_that_it_predicted():
    stimuli, predicted = ct.read_stimuli(FROZEN), pd.read_csv(FROZEN / "predictions.csv")
    for name, own in predicted.groupby("strategy"):
        np.testing.assert_allclose(scores(stimuli, name).ravel(), own.score)


def test_a_folders_list_may_be_cut_but_its_problems_not_damaged(tmp_path):
    folder = shutil.copytree(FROZEN, tmp_path / "copy")
    pd.read_csv(FROZEN / "stimuli.csv").iloc[[2, 0]].to_csv(folder / "stimuli.csv", index=False)
    whole = scores(ct.read_stimuli(FROZEN), "bayesian")
    assert scores(ct.read_stimuli(folder), "bayesian").tolist() == whole[[0, 2]].tolist()
    text = (FROZEN / "problems.json").read_text()
    for damaged in (text[:-9], text.replace('"cases"', '"case"'), text.replace("[0,", "[7,", 1)):
        (folder / "problems.json").write_text(damaged)
        with pytest.raises(ct.InputError, match=r"problems\.json is not as design wrote it"):
            ct.read_stimuli(folder)
