"""Every format gives back the names that it was given, as read by that format's own parser."""

import csv
import io
import json
import re
import shutil
import subprocess
from dataclasses import replace
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import hostile
from causaltourney import (
    Command,
    Report,
    challenge,
    compare,
    explain,
    leaderboard_table,
    render,
    results_report,
    run,
)
from causaltourney.contracts.report import TextTable
from causaltourney.reports.challenges import challenge_report
from causaltourney.reports.comparisons import comparison_report
from causaltourney.reports.explanations import explanation_report
from causaltourney.reports.html.page import report_page

NAMES = [*hostile.NAMES, "- item", "1. item", "---", "&amp;", "a\\", "@SUM(1)", "a---b"]
STRUCTURE = {"p", "strong", "table", "caption", "thead", "tbody", "tr", "th", "td", "pre", "code"}
needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")


class Parsed(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.texts += [data.strip()] * bool(data.strip())


def as_html(report, format):
    text = render(report, format)
    markdown = MarkdownIt().enable(["table", "strikethrough"])
    return Parsed(markdown.render(text) if format == "markdown" else text)


def everywhere(name):
    sections = [name, TextTable(name, (name, name), [(name, name)]), Command(name, name)]
    return Report(name, sections, {name: name}, [{name: name}])


def compiled(latex, folder, preamble=""):
    source = rf"\documentclass{{article}}{preamble}\begin{{document}}{latex}\end{{document}}"
    (folder / "paper.tex").write_text(source, encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape"]
    done = subprocess.run([*command, "paper.tex"], cwd=folder, capture_output=True, timeout=120)
    log = done.stdout.decode(errors="replace")
    assert done.returncode == 0, log[-800:]
    assert "Missing character" not in (folder / "paper.log").read_text(errors="replace")
    return log


@pytest.fixture(scope="module")
def reports():
    results, (first, second) = hostile.results(), hostile.NAMES[:2]
    entrant, options = hostile.entrant(first, 3), {"trials": 20, "jobs": 0}
    return [
        results_report(results),
        comparison_report(compare(results, first, second)),
        explanation_report(explain(entrant, hostile.SCENARIO, large_sample=500, **options)),
        challenge_report(challenge(entrant, hostile.SCENARIO, **options)),
    ]


@pytest.mark.parametrize("format", ["markdown", "html"])
@pytest.mark.parametrize("name", NAMES)
def test_names_stay_text_in_markup(name, format):
    parsed = as_html(everywhere(name), format)
    assert parsed.texts == [name] * 8
    assert parsed.tags <= STRUCTURE


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.text("ab1 <>&*_`[]()|#~$\\=+-.!:;\"'", min_size=1, max_size=8).filter(str.strip))
def test_any_punctuation_stays_text_in_markdown(name):
    parsed = as_html(everywhere(name), "markdown")
    assert parsed.texts == [name.strip()] * 8
    assert parsed.tags <= STRUCTURE


@pytest.mark.parametrize("name", NAMES)
def test_names_stay_text_in_a_terminal_and_in_json(name):
    assert render(everywhere(name), "table").count(name) >= 8
    assert json.loads(render(everywhere(name), "json")) == {name: name}


@pytest.mark.parametrize("name", ["=1+1", " =1", "\n=1", "+1", "-1", "@A", "\t1", "\r1"])
def test_no_cell_of_a_spreadsheet_is_a_formula(name):
    rows = list(csv.reader(io.StringIO(render(everywhere(name), "csv"), newline="")))
    assert rows == [[f"'{name}"]] * 2


def test_a_line_end_in_a_name_starts_no_row_and_numbers_stay_numbers():
    report = Report("", [], {}, [{"name": "a\r=1", "score": -1.5}])
    rows = list(csv.reader(io.StringIO(render(report, "csv"), newline="")))
    assert rows == [["name", "score"], ["a\r=1", "-1.5"]]


@pytest.mark.parametrize("format", ["table", "markdown", "html", "latex"])
def test_control_codes_are_spelled_out(format):
    assert not re.search(r"[\x00\x1b\r]", render(everywhere("a\x1b[2J\r\x00"), format))


def test_real_reports_keep_their_names(reports):
    for report in reports:
        assert hostile.NAMES[0] in json.dumps(json.loads(render(report, "json")))
        assert report_page(report).count("<script>") == 1
        for format in ("markdown", "html"):
            parsed = as_html(report, format)
            assert parsed.tags <= STRUCTURE
            assert any(hostile.NAMES[0] in text for text in parsed.texts)


@needs_latex
def test_latex_compiles_whatever_the_names(reports, tmp_path):
    alphabet = [chr(code) for code in (*range(0x530), *range(0x1E00, 0x2300), 0xD800, 0x1F600)]
    words = ["".join(alphabet[at : at + 8]) for at in range(0, len(alphabet), 8)]
    table = TextTable("", ("",), [(word,) for word in words])
    parts = [*reports, *map(everywhere, [*NAMES, "[x", "*", r"\input{x}"])]
    parts.append(Report("", [table, Command("", " ".join(words))], {}, []))
    compiled("\n".join(render(part, "latex") for part in parts), tmp_path)


@needs_latex
def test_long_and_wordy_tables_fit_the_page(tmp_path):
    rows = [("yes", "word " * 20, "word " * 12), *[("no", "a", "b")] * 120]
    table = TextTable("Claims", ("Holds", "Says", "Measured"), rows, left=(0, 1, 2))
    board = results_report(run("confounder", ["intervention-finder", "random"], jobs=0)).sections[0]
    assert "Overfull" not in compiled(render(Report("", [table, board], {}, []), "latex"), tmp_path)


@needs_latex
@pytest.mark.parametrize("preamble", ["", r"\usepackage{booktabs}"])
def test_a_table_for_a_paper_compiles_with_booktabs_or_without(preamble, tmp_path):
    if preamble and not subprocess.run(["kpsewhich", "booktabs.sty"], capture_output=True).stdout:
        pytest.skip("booktabs is not installed")
    results = replace(hostile.results(), notes=("a\n\\oops",))
    plain = run("confounder", ["intervention-finder", "correlation", "random"], trials=50, jobs=0)
    sizes = {"samples": list(range(10, 200, 10))}
    swept = run("confounder", ["correlation", "random"], settings=sizes, trials=2, jobs=0)
    long = TextTable("Long", ("a", "b"), [("x", "-1")] * 90, label="tab:long")
    long = replace(long, rows=[*long.rows, (f"x[{'key=1,' * 20}]", "1")])
    tables = [
        leaderboard_table(results, ["rank", "samples"], caption=" ".join(NAMES), table_label="a_b"),
        leaderboard_table(plain),
        Report("", [long], {}, []),
        leaderboard_table(swept, "samples", measure=["accuracy", "error"], table_label="wide"),
    ]
    latex = "".join(render(table, "latex") for table in tables)
    assert not re.search("Overfull|too large", compiled(latex, tmp_path, preamble))
    labels = re.findall(r"newlabel\{(.*?)\}\{\{(\d)", (tmp_path / "paper.aux").read_text())
    assert labels == [("a_b", "1"), ("tab:confounder", "2"), ("tab:long", "3"), ("wide", "6")]
    assert render(tables[-1], "latex").count(r"50.0\%") >= 19
    assert latex.count("x & $-1$") == 90
    assert "U+" not in latex


def test_latex_keeps_letters_and_numbers_what_its_fonts_lack():
    text = render(Report("", ["Müller Δp_1 中"], {}, []), "latex")
    assert text == 'M\\"{u}ller $\\Delta$p\\_1 {[}U+4E2D{]}\n'
