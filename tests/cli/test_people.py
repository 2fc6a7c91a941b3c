import csv
import io
import shlex

import pytest

STRATEGIES = ["--strategy", "intervention-finder", "--strategy", "correlation"]


@pytest.fixture
def designed(cli, tmp_path):
    quick = ["--candidates", 500, "--simulated", 20, "--lapse", 0.05]
    out = ["--out", tmp_path / "my study", "--format", "json"]
    return cli("design", "--scenario", "confounder", *STRATEGIES, *quick, *out).json


def test_the_command_that_design_prints_finds_its_simulated_participants(cli, designed):
    command = shlex.split(designed["command"])[1:]
    found = cli(*command, "--format", "json").json
    assert {m["strategy"]: m["best_for"] for m in found["models"]} == {
        "intervention-finder": 10,
        "correlation": 10,
        "random": 0,
    }
    assert {"log_likelihood", "bic", "frequency", "protected_exceedance"} <= set(found["models"][0])
    person = found["participants"][0]
    assert (person["participant"], person["best"]) == ("simulated-01", "intervention-finder")
    rows = list(csv.DictReader(io.StringIO(cli(*command, "--format", "csv").stdout)))
    assert (len(rows), float(rows[0]["bic"])) == (60, person["fits"]["intervention-finder"]["bic"])
    printed = cli(*command, "--mixture", "intervention-finder+correlation").stdout
    assert printed.startswith("20 simulated participants, 400 answers")
    assert max(map(len, printed.splitlines())) <= 80


def test_the_page_has_its_three_figures_and_keeps_names_as_text(cli, designed, tmp_path):
    answers = tmp_path / "answers.csv"
    text = (tmp_path / "my study" / "simulated-answers.csv").read_text("utf-8")
    answers.write_text(text.replace("simulated-01", "<script>[red]"), "utf-8")
    page = ["--scenario", "confounder", "--trials", 50, "--html", tmp_path / "fit.html"]
    assert cli("fit", answers, "--stimuli", designed["folder"], *STRATEGIES, *page).status == 0
    markup = (tmp_path / "fit.html").read_text("utf-8")
    assert (markup.count("<figure"), "<script>[red]" in markup) == (3, False)
    assert "&lt;script&gt;[red]" in markup


def test_a_bad_answer_is_one_short_error(cli, designed, tmp_path):
    (answers := tmp_path / "a.csv").write_text("participant,stimulus,response\np,s01,C1\np,s02,H\n")
    done = cli("fit", answers, "--stimuli", designed["folder"], *STRATEGIES)
    assert (done.status, done.stdout) == (2, "")
    assert "a.csv: row 3: 'H' is no answer" in done.stderr
