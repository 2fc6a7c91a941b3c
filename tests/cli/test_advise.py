import csv
import io
from pathlib import Path

import pytest

import oracles

STONES = """Treatment;Size;Cured;Patients
<b>A;small;yes;810
<b>A;small;no;60
<b>A;large;yes;1920
<b>A;large;no;710
B;small;yes;2340
B;small;no;360
B;large;yes;550
B;large;no;250
"""
ASK = ("advise", "stones.csv", "--target", "Cured=yes", "--lever", "Treatment")
QUICK = (*ASK, "--count", "Patients", "--trials", 0)


@pytest.fixture(autouse=True)
def stones(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("stones.csv").write_text(STONES)


def test_the_answer_fits_one_screen(cli):
    done = cli(*ASK, "--count", "Patients", "--before", "Size", "--trials", 5, "--jobs", 0)
    lines = done.stdout.splitlines()
    assert (done.status, lines[0].split(".")[0]) == (0, "Recommended: Treatment=<b>A")
    assert len(lines) <= 24
    assert max(map(len, lines)) <= 80
    assert "Adjusted for Size" in " ".join(lines)
    assert "For Treatment=B, which looks best only before adjustment" in " ".join(lines)


def test_formats_and_the_page(cli):
    data = cli(*QUICK, "--before", "Size", "--format", "json", "--html", "page.html").json
    assert data["recommendation"] == "Treatment=<b>A"
    effect = data["effects"]["Treatment=B"]
    assert effect["low"] < effect["estimate"] == pytest.approx(0.7789, abs=1e-4)
    page = Path("page.html").read_text("utf-8")
    assert ("Treatment=&lt;b&gt;A" in page, "<b>A" in page, page.count("<svg")) == (True, False, 3)
    assert (data["rows_read"], data["rows_used"]) == (7000, 7000)
    assert data["contrasts"][0]["difference"] == pytest.approx(0.0537, abs=1e-4)
    rows = list(
        csv.DictReader(io.StringIO(cli(*QUICK, "--after", "Size", "--format", "csv").stdout))
    )
    assert (rows[0]["action"], rows[0]["recommended"].lower()) == ("Treatment=B", "true")
    for name in ("markdown", "latex", "html"):
        text = cli(*QUICK, "--before", "Size", "--format", name).stdout
        assert ("0.833" in text, "+0.054" in text) == (True, True)
    assert float(rows[0]["contrast_difference"]) == pytest.approx(16 / 350)


def test_the_options_of_goal_and_design(cli):
    rows = (
        f"{i // 4},{i // 4 % 2},{i % 3},{i % 5},{1 + i % 2},{i * 7 % 10},{i}" for i in range(200)
    )
    Path("t.csv").write_text("\n".join(["site,x,a,b,w,y,other", *rows]))
    words = (
        "advise t.csv --minimize y --lever x --before a,b --ignore-rest --cluster site --weight w"
    )
    more = "--among b>0 --baseline x=1 --cost x=0:2 --format json"
    data = cli(*words.split(), *more.split()).json
    assert (data["quantity"], data["among"], data["clusters"]) == ("mean y plus costs", "b>0", 50)
    assert (data["before"], data["rows_used"], data["weight"]) == (["a", "b"], 160, "w")
    assert data["contrasts"][0]["versus"] == "x=1"
    union = "advise t.csv --target y=1 --target y=2 --randomized x --format json"
    assert cli(*union.split()).json["target"] == "y=1 or y=2"
    assert "name a goal" in cli("advise", "t.csv", "--lever", "x").stderr


def test_messages_say_what_to_add(cli):
    done = cli(*ASK)
    assert (done.status, "--count Patients" in done.stderr) == (2, True)
    assert "--before Size" in " ".join(cli(*QUICK).stdout.split())


def test_each_option_for_reading_the_table(cli):
    rows = ["Sürüm?;Doz?;Sonuç?", *["1.1;1,500;1", "1.10;20;TRUE", "1.1;20;0", "1.10;20;-9"] * 9]
    Path("t.csv").write_bytes("\n".join(["Sürüm;Doz;Y", *rows]).encode("cp857"))
    words = ["advise", "t.csv", "--target", "Y=1", "--lever", "Sürüm", "--before", "Doz"]
    words += ["--trials", 0, "--format", "json", "--missing", "-9"]
    for option, value in [
        ("--encoding", "cp857"),
        ("--labels", "Sürüm"),
        ("--decimal", ","),
        ("--numbers", "Y"),
    ]:
        done = cli(*words, "--skip", "Doz?")
        assert done.status == 2
        assert option in done.stderr
        words += [option, value]
    data = cli(*words, "--skip", "Doz?").json
    assert (data["rows"], data["missing"]) == (36, {"Y": 9})
    assert set(data["effects"]) == {"Sürüm=1.1", "Sürüm=1.10"}


def test_graph_files(cli):
    Path("graph.txt").write_text("Size -> Treatment -> Cured\nSize -> Cured\n")
    Path("graph.net").write_text(
        "".join(f'node {name} {{ states = ("a" "b"); }}\n' for name in ("U", "Treatment", "Cured"))
        + "potential (U) { data = (.5 .5); }\n"
        + "potential (Treatment | U) { data = ((.2 .8) (.6 .4)); }\n"
        + "potential (Cured | U Treatment) { data = (((.1 .9) (.2 .8)) ((.3 .7) (.6 .4))); }\n"
    )
    assert cli(*QUICK, "--graph", "graph.txt", "--format", "json").json["recommendation"]
    assert "unidentifiable" in cli(*QUICK, "--graph", "graph.net").stdout


def test_a_failing_strategy_is_reported_with_the_advice(cli):
    Path("mine.py").write_text(
        "from causaltourney import strategy\n@strategy\ndef mine(problem):\n    return 1 / 0\n"
    )
    playing = ("--trials", 2, "--jobs", 0, "--strategy", "mine.py:mine")
    done = cli(*ASK, "--count", "Patients", "--before", "Size", *playing)
    assert (done.status, done.stdout.split(":")[0]) == (1, "Recommended")
    assert "ZeroDivisionError" in done.stdout


@pytest.mark.skipif(not (oracles.SHARED / "tables").is_dir(), reason="needs the real tables")
def test_real_tables(cli):
    def ask(name, target, lever, *more):
        words = ("--target", target, "--lever", lever, "--trials", 0, "--format", "json", *more)
        return cli("advise", oracles.SHARED / "tables" / name, *words).json

    effects = ask("whickham.csv", "outcome=Alive", "smoker", "--before", "age")["effects"]
    assert effects["smoker=No"]["estimate"] > effects["smoker=Yes"]["estimate"] + 0.02
    assert effects["smoker=No"]["see"] < effects["smoker=Yes"]["see"]
    sachs = ask("sachs.interventional.txt", "Erk=1", "Mek")
    assert sachs["recommendation"] == "Mek=1"
    assert sachs["effects"]["Mek=1"]["estimate"] == pytest.approx(0.71, abs=0.005)
