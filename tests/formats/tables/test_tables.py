import csv
import gzip
import io
import sys
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from causaltourney.errors import InputError, TooLarge
from causaltourney.formats.tables import delimited, read_table

ROWS = [
    ["size", "drug", "dose"],
    ["groß", "A", "1.5"],
    ["klein", "B", "20"],
    ["groß", "B", "0.25"],
    ["klein", "A", "3"],
    ["groß", "A", "1.5"],
]
EXPECTED = {name: list(cells) for name, *cells in zip(*ROWS, strict=True)}
CLEAN = "".join(",".join(row) + "\n" for row in ROWS)
HEADER, BODY = CLEAN.split("\n", 1)


def contents(table):
    return {column.name: column.texts() for column in table.columns}


@pytest.fixture
def read(tmp_path):
    def call(content, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, **options)

    return call


SAVED = {
    "clean": CLEAN,
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", " "),
    "aligned": "".join("".join(f"{cell:>8}" for cell in row) + "\n" for row in ROWS),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "decimal commas and spaces": CLEAN.replace(",", " ").replace(".", ","),
    "quoted after a space": "".join(", ".join(f'"{c}"' for c in row) + "\n" for row in ROWS),
    "title": "Trial of 2020, final\n\n" + CLEAN,
    "padded title": "Trial,,\n,,\n" + CLEAN,
    "separator line": "sep=,\n" + CLEAN,
    "export details": "Exported,today,by me\n\n" + CLEAN,
    "group names": "Given,Given,Taken\n" + CLEAN,
    "units": f"{HEADER}\n,,(mg)\n{BODY}",
    "empty rows": CLEAN.replace("20\n", "20\n\n  \n,,\n"),
    "repeated header": CLEAN.replace("20\n", f"20\n{HEADER}\n"),
    "comment": CLEAN.replace("20\n", "20\n# checked, twice\n"),
    "padded footnote": CLEAN + ",,\nSource: the clinic,,\n",
    "totals in another language": CLEAN + "Summe,,26.25\n",
    "totals without a name": CLEAN + ",,26.25\n",
    "footnote": CLEAN + "Source: the clinic\n",
    "totals": CLEAN + "Total,,26.25\n",
    "fence": f"```csv\n{CLEAN}```\n",
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator below the header": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "stray spaces and case": CLEAN.replace("groß,B,", " GROß ,B\xa0, "),
    "spelled numbers": CLEAN.replace("20", "2.0E1").replace(",3", ",3.00"),
    "gzip": gzip.compress(CLEAN.encode()),
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "cp1252")},
}


@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_the_same_table(read, way):
    assert contents(read(SAVED[way])) == EXPECTED


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("лечение,исход\nда,жив\nнет,умер\n", "cp1251"),  # noqa: RUF001
        ("治療,結果\nあり,生存\nなし,死亡\n", "cp932"),
        ("płeć,wynik\nmężczyzna,żyje\nkobieta,zmarł\n", "cp1250"),
        ("a,b\n" + "plain,text\n" * 30_000 + "café,thé\n", "cp1252"),
    ],
    ids=["russian", "japanese", "polish", "late accent"],
)
def test_code_pages(read, text, encoding):
    guessed, told = read(text.encode(encoding)), read(text.encode(encoding), encoding=encoding)
    assert contents(guessed) == contents(told) == contents(read(text))
    assert "encoding was guessed" in guessed.notes[0]
    assert told.notes == read(text).notes == ()


def test_a_wrong_encoding_is_named(read):
    content = CLEAN.replace("size", "größe").encode("cp850")
    assert read(content, encoding="cp850").names[0] == "größe"
    with pytest.raises(InputError, match=r"unknown column.*--encoding"):
        read(content)["größe"]
    for encoding, cause in [("utf-8", "in the encoding utf-8"), ("klingon", "unknown encoding")]:
        with pytest.raises(InputError, match=f"table.csv: .*{cause}"):
            read(content, encoding=encoding)


def test_row_names_as_r_writes_them(read):
    table = read('"x" "y"\n"1" "a b" 3\n"2" "c" 4\n"3" "c" 4\n')
    assert contents(table) == {"column 1": list("123"), "x": ["a b", "c", "c"], "y": list("344")}


@pytest.mark.parametrize("mark", ".,")
def test_long_files_keep_every_number_across_blocks(read, monkeypatch, mark):
    monkeypatch.setattr(delimited, "_BLOCK", 20_000)
    numbers = np.random.default_rng(0).normal(size=5000)
    cells = [repr(number).replace(".", mark) for number in numbers.tolist()]
    cells[3000], cells[4000], numbers[[3000, 4000]] = "n/a", "", np.nan
    table = read("x;note\n" + "".join(f'{cell};"one\ntwo"\n' for cell in cells))
    np.testing.assert_array_equal(table["x"].checked().numbers, numbers)
    assert table["note"].labels == ("one two",)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(
        st.lists(st.from_regex(r'k[a-c,;"|é ]{0,4}z', fullmatch=True), min_size=3, max_size=3),
        min_size=4,
        max_size=9,
    ),
    st.sampled_from(",;\t|"),
)
def test_whatever_the_csv_module_writes_is_read_back(tmp_path_factory, rows, separator):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows([["p", "q", "r"], *rows])
    path = tmp_path_factory.getbasetemp() / "written.csv"
    path.write_bytes(text.getvalue().encode())
    tidied = [[" ".join(cell.split()) for cell in column] for column in zip(*rows, strict=True)]
    assert contents(read_table(path)) == dict(zip("pqr", tidied, strict=True))


def test_spreadsheets(tmp_path):
    import openpyxl

    book, path = openpyxl.Workbook(), tmp_path / "book.xlsx"
    for row in (["name", "meaning"], ["size", "of the stone"]):
        book.active.append(row)
    sheet = book.create_sheet("Data")
    for row in (["A title"], [], ROWS[0], *([*row[:2], float(row[2])] for row in ROWS[1:])):
        sheet.append(row)
    sheet.merge_cells("B5:B6")
    book.save(path)
    assert contents(read_table(path, sheet="data")) == EXPECTED
    assert contents(read_table(path, wanted=["drug"])) == EXPECTED
    with pytest.raises(InputError, match="--sheet"):
        read_table(path)
    sheet["XFD1000000"] = "far away"
    book.save(path)
    with pytest.raises(TooLarge, match="XFD1000000"):
        read_table(path)


def test_a_cell_merged_downwards_fills_its_rows_in_ods(tmp_path):
    def cell(text, span=1):
        kind = f'office:value-type="string" table:number-rows-spanned="{span}"'
        return f"<table:table-cell {kind}><text:p>{text}</text:p></table:table-cell>"

    def read(span):
        margin = '<table:table-cell table:number-columns-repeated="2"/>'
        rows = [cell("dose") + cell("drug"), cell("low") + cell("A", span)]
        rows += [cell("high") + "<table:covered-table-cell/>", cell("low") + cell("B")]
        body = (
            '<table:table-row table:number-rows-repeated="3"><table:table-cell/></table:table-row>'
        )
        body += "".join(f"<table:table-row>{margin}{row}</table:table-row>" for row in rows)
        spaces = " ".join(
            f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
            for name in ("office", "table", "text")
        )
        with zipfile.ZipFile(tmp_path / "t.ods", "w") as archive:
            archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
            archive.writestr("META-INF/manifest.xml", "<manifest/>")
            archive.writestr(
                "content.xml",
                f'<office:document-content {spaces}><table:table table:name="S">{body}'
                "</table:table></office:document-content>",
            )
        return read_table(tmp_path / "t.ods")

    assert read(2)["drug"].texts() == ["A", "A", "B"]
    with pytest.raises(InputError, match=r"t\.ods: not a spreadsheet"):
        read("many")


def test_frames_and_parquet(tmp_path):
    import pandas as pd
    import pyarrow as pa

    frame = pd.DataFrame(EXPECTED).astype({"drug": "category", "dose": "float32"})
    frame["gaps"] = pd.array([1, None, 0, 1, None], "Int64")
    frame["flag"] = [True, False, True, None, False]
    expected = EXPECTED | {"gaps": ["1", None, "0", "1", None]}
    expected["flag"] = ["true", "false", "true", None, "false"]
    frame.to_parquet(tmp_path / "table.parquet")
    for source in (frame, pa.table(frame), tmp_path / "table.parquet"):
        assert contents(read_table(source)) == expected
    assert read_table({"x": pd.cut([1, 7], [0, 5, 8])})["x"].texts() == ["(0, 5]", "(5, 8]"]
    assert read_table(frame)["flag"].state("1") == read_table(frame)["gaps"].state("True") == 1


@pytest.mark.parametrize("kind", ["dta", "sav"])
def test_stata_and_spss_files_show_their_value_labels(tmp_path, monkeypatch, kind):
    import pandas as pd
    import pyreadstat

    frame = pd.DataFrame({"arm": [1, 2, 3, None], "dose": [0.1, 2, 2, 2], "site": list("aéaé")})
    names = {"arm": {1: "drug", 2: "other", 3: "other"}, "dose": {99: "refused"}}
    path = tmp_path / "table.dat"
    getattr(pyreadstat, f"write_{kind}")(frame, str(path), variable_value_labels=names)
    assert contents(read_table(path)) == {
        "arm": ["drug", "other (2)", "other (3)", None],
        "dose": ["0.1", "2", "2", "2"],
        "site": list("aéaé"),
    }
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    with pytest.raises(InputError, match=r"pip install .*\[readstat\]"):
        read_table(path)


@pytest.mark.parametrize("version", [114, 117, 118])
def test_stata_files_from_another_writer(tmp_path, version):
    import pandas as pd

    frame = pd.DataFrame(EXPECTED).astype({"drug": "category", "dose": "float32"})
    frame.assign(dose=frame["dose"] / 10).to_stata(tmp_path / "t.dta", version=version)
    found = contents(read_table(tmp_path / "t.dta"))
    assert (found["drug"], found["dose"][:3]) == (EXPECTED["drug"], ["0.15", "2", "0.025"])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        (HEADER, "no rows"),
        (BODY, "add a row of column names"),
        (CLEAN + "groß,A,1,5\n", "row 7 .'groß,A,1,5'. has 4 cells"),
        (CLEAN.replace("klein,B,20", "klein;B;20"), "row 3 .* has 1 cells"),
        (CLEAN.replace("klein,B", '"klein,B'), "row 3"),
        (CLEAN.replace(",20", ',"20'), "never closed"),
        (CLEAN.replace("drug", "size"), "2 columns are named 'size'"),
        ("one\ntwo\n", "two or more columns"),
        (b"PK\x03\x04 no more", "spreadsheet"),
        (b"<stata_dta> no more", "as Stata"),
        (b"$FL2 no more", "as SPSS"),
        (b"PAR1 no more", "cannot be read"),
    ],
)
def test_refusals_name_the_file_and_the_cause(read, content, cause):
    with pytest.raises(InputError, match=f"table.csv: .*{cause}"):
        read(content)


def test_too_many_columns(read):
    with pytest.raises(TooLarge):
        read(",".join(f"c{index}" for index in range(5001)) + "\n" + "1," * 5000 + "1\n")
