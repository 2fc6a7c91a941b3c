import pytest

import causaltourney as ct
from causaltourney.formats.people.answers import Columns, read_answers

STIMULI = ct.read_stimuli(
    {
        "stimulus": ["s1", "s2", "3"],
        "graph1": ["A>B>C"] * 3,
        "graph2": ["B>A B>C"] * 3,
        "strength": [0.8] * 3,
        "background": [0] * 3,
    }
)
HEAD = "participant,stimulus,response\n"


@pytest.fixture
def read(tmp_path):
    def call(text, **columns):
        (file := tmp_path / "answers.csv").write_text(text, "utf-8")
        return read_answers([file], STIMULI, Columns(**columns))

    return call


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        (HEAD + "p,s1,A=1\np,s2,C=1\nq,3,B=1\n", {}),
        ("My study\n\nParticipant;STIMULUS;Response\np;S1 ;a\n;;\np;s2; C\nq;3.0;b\n", {}),
        (HEAD + "p,s1,0\np,s2,2\nq,3,1\n", {}),
        (HEAD + "p,s1,1\np,s2,3\nq,3,2\n", {}),
        (HEAD + "p,s1,f\np,s2,J\nq,3,space\n", {"options": ["f,space,j"]}),
        (HEAD + "p,s1,['A']\np,s2,['C']\nq,3,['B']\n", {}),
        (
            "\ufeffid,item,key,\n,,,\np,s1,a,\np,s2,c,\nq,3,b,\n",
            {"participant": "id", "stimulus": "item", "answer": "key"},
        ),
        (
            "block," + HEAD + "practice,p,try,A\nmain,p,s1,A\nmain,p,s2,C\nmain,q,3,B\n",
            {"where": ["block!=practice"]},
        ),
    ],
)
def test_every_way_of_writing_gives_the_same_answers(read, text, columns):
    answers = read(text, **columns)
    assert [answers.people[at] for at in answers.person] == ["p", "p", "q"]
    assert (answers.stimulus.tolist(), answers.value.tolist()) == ([0, 1, 2], [0, 2, 1])


def test_rows_that_are_no_trials_and_time_outs_are_counted(read):
    answers = read(HEAD + "p,,\np,Welcome,\np,s1,null\np,s1,None\np,s2,\np,s2,[]\np,s2,B\n")
    assert answers.left_out == {"no_trial": 2, "timed_out": 4, "not_wanted": 0}
    assert answers.value.tolist() == [1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEAD + "p,s1,A\n\np,s9,B\n", r"answers.csv: row 4: unknown stimulus 's9'"),
        (HEAD + "p,s1,A\np,s2,D\n", r"row 3: 'D' is no answer to stimulus s2"),
        (HEAD + "p,s1,0\np,s2,3\n", r"row 3: '3' is no answer"),
        (HEAD + "p,s1,1\np,s2,2\n", r"from 0 or from 1; add --options 0,1,2 or --options 1,2,3"),
        (HEAD + "p,s1,A\n,s2,B\n", r"row 3: participant is empty"),
        (HEAD + "p,s1,\n", r"no answer is left \(1 timed out\)"),
        ("participant,stimulus,key\np,s1,A\n", r"--answer COL"),
        ("participant,stimulus,item,response\np,<b>,s1,A\n", r"add --stimulus item"),
    ],
)
def test_a_bad_file_names_the_place_and_the_cause(read, text, cause):
    with pytest.raises(ct.InputError, match=cause):
        read(text)


def test_a_folder_of_files_without_a_participant_has_a_person_in_each(tmp_path):
    for name, answer in (("ann", "A"), ("bob", "C")):
        (tmp_path / f"{name}.csv").write_text(f"stimulus,response\ns1,{answer}\ns2,B\n")
    (tmp_path / "ann.log").write_text("not a table")
    answers = read_answers([tmp_path], STIMULI, Columns())
    assert (answers.person.tolist(), answers.value.tolist()) == ([0, 0, 1, 1], [0, 1, 2, 1])
