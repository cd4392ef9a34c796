"""However a table of text was saved, it reads like the clean one, and a fault is reported with its line."""

import csv
import gzip
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cubeyard.tables import text
from cubeyard.tables.options import ReadOptions
from tests.data.tables.conftest import Tables, names, noted, types

CLEAN = "code,city,price,day\n00123,Zürich,1250.5,2024-03-25\n00456,Köln,-0.25,2024-04-03\n"
GERMAN = "code;city;price;day\n00123;Zürich;1.250,50;25.03.2024\n00456;Köln;-0,25;03.04.2024\n"
ROWS = [["00123", "Zürich", 1250.5, "2024-03-25"], ["00456", "Köln", -0.25, "2024-04-03"]]
SAVED = {
    "clean": CLEAN,
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16 with tabs": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 LE without a mark": CLEAN.encode("utf-16-le"),
    "UTF-16 BE without a mark": CLEAN.encode("utf-16-be"),
    "UTF-32": CLEAN.encode("utf-32"),
    "Windows-1252": GERMAN.encode("cp1252"),
    "CR": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 1).rstrip(),
    "end of file of DOS": f"{CLEAN}\x1a",
    "hint": f"sep=|\n{CLEAN.replace(',', '|')}",
    "titles": f"Sales, 2024\nNorth, South\nInternal\nDraft\n\n{GERMAN}",
    "titles as Excel pads them": f"Sales,,,\n,,,\nExported,2024-05-01,,\n{CLEAN},,,\n",
    "details of the export": f"By,Ann,Sales,\nRows,2,checked,\n\n{CLEAN}",
    "codes guarded from Excel": CLEAN.replace("00123", '="00123"'),
    "names of groups": f"Where,Place,Amount,\n{CLEAN}",
    "comments": f"# made by a script, version 2\n{CLEAN}",
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n  \n"),
    "trailing delimiters": GERMAN.replace("\n", ";\n"),
    "trailing delimiter of the header": CLEAN.replace("\n", ",\n", 1),
    "trailing delimiters of the rows": CLEAN.replace("5\n", "5,\n").replace("3\n", "3,\n"),
    "empty first column": "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "padding": CLEAN.replace(",", "  , "),
    "padding around quotes": CLEAN.replace("Zürich", ' "Zürich" '),
    "all quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "gzip": gzip.compress(GERMAN.encode("utf-16"), mtime=0),
}


@pytest.mark.parametrize("form", SAVED)
def test_each_way_of_saving_gives_the_same_table(tables, form):
    found = tables.preview(SAVED[form])
    assert (names(found), types(found)) == (["code", "city", "price", "day"], ["text", "text", "float", "date"])
    assert found.rows == ROWS


def test_a_guessed_encoding_and_a_skipped_title_are_told(tables):
    found = tables.preview("销售报表\n城市,数量\n北京,3\n上海,4\n".encode("gbk"))
    assert (names(found), found.rows) == (["城市", "数量"], [["北京", 3], ["上海", 4]])
    assert found.read_as == ReadOptions(format="csv", encoding="gb18030", delimiter=",", header_line=2)
    assert "gb18030 (GBK)" in noted(found)
    assert "Line 1 is taken for a title and skipped: `销售报表`" in noted(found)


@pytest.mark.parametrize(
    ("content", "header", "first_row"),
    [
        ("1,ann,3.5\n2,bob,4\n", ["column_1", "column_2", "column_3"], [1, "ann", 3.5]),
        ("a,A,a,a_2\n1,2,3,4\n", ["a", "A_3", "a_4", "a_2"], [1, 2, 3, 4]),
        (",value\n0,5\n1,6\n", ["column_1", "value"], [0, 5]),
        (",name,city\nx,ann,rome\ny,bob,oslo\n", ["column_1", "name", "city"], ["x", "ann", "rome"]),
        ("land,2019,2020\nPeru,5,6\nChad,7,8\n", ["land", "2019", "2020"], ["Peru", 5, 6]),
        ("0,1,2\n5,6,7\n", ["0", "1", "2"], [5, 6, 7]),
        (
            "Date:,2024-01-01,\nBy,Ann,\n,,\nname,city,land\nann,rome,it\n",
            ["name", "city", "land"],
            ["ann", "rome", "it"],
        ),
        ("price\n1,5\n2,25\n", ["price"], [1.5]),
        ("remark\nfine\nlate; sorry\n", ["remark"], ["fine"]),
        ("name\nLee, Ann\nRay, Bob\n", ["name"], ["Lee, Ann"]),
        ("remark\nfine\nlate, sorry\ngood, thanks\n", ["remark"], ["fine"]),
        ("Staff\nname, age\nann, 3\n", ["name", "age"], ["ann", 3]),
        (",name,age\nx,ann,unknown\ny,bob,4\nz,cy,5\n", ["column_1", "name", "age"], ["x", "ann", "unknown"]),
        ("name,age\r\r\nann,unknown\r\r\nbob,4\r\r\ncy,5\r\r\n", ["name", "age"], ["ann", "unknown"]),
        ("name,age\n\nann,none yet\n" + "bob,4\n" * 9 + "cy,none yet\n", ["name", "age"], ["ann", "none yet"]),
        ("a,b,,\nx,y,,\nv,w,see,this\ns,t,,\n", ["a", "b", "column_3", "column_4"], ["x", "y", None, None]),
        ("id,n,,,\n1,2,,,\n2,3,,Mean,3\n3,4,,,\n", ["id", "n", "column_4", "column_5"], [1, 2, None, None]),
        ("By,Ann,,\nid,n,note,tag\n1,2,,\n2,3,,\n", ["id", "n", "note", "tag"], [1, 2, None, None]),
        ("id,tags\n1,a;b\n2,c;d\n", ["id", "tags"], [1, "a;b"]),
        ("name;age\nLee, Ann;3\nRay, Bob;4\n", ["name", "age"], ["Lee, Ann", 3]),
        ('"unit\nprice",n\n1,2\n', ["unit price", "n"], [1, 2]),
        ('a,b\n"say \\"hi\\"",2\n', ["a", "b"], ['say "hi"', 2]),
        ('a\tb\n"Hi" she said\t2\n', ["a", "b"], ['"Hi" she said', 2]),
        ('a,b\n5" nail,2\n', ["a", "b"], ['5" nail', 2]),
    ],
)
def test_headers_and_delimiters(tables, content, header, first_row):
    found = tables.preview(content)
    assert (names(found), found.rows[0]) == (header, first_row)


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("gbk", "深圳"),
        ("gbk", "男 女"),
        ("gbk", "米饭 香蕉 T恤"),
        ("cp1252", "süß"),
        ("cp1252", "Conceição ½ €5"),
        ("cp1252", "ÉTÉ créée Größe ¿qué? “café”"),
        ("cp1251", "Москва Петербург Казань Новосибирск"),
        ("cp932", "東京 りんご バナナ ありがとう"),
        ("big5", "台北市 高雄市 台中市 價格 數量 產品名稱"),
    ],
)
def test_a_few_words_tell_the_encoding(tables, encoding, words):
    content = "word,n\n" + "".join(f"{word},1\n" for word in words.split())
    assert [row[0] for row in tables.preview(content.encode(encoding)).rows] == words.split()


def test_the_header_line_can_be_named(tables):
    assert tables.preview("ann,rome\nbob,oslo\n", header_line=0).rows == [["ann", "rome"], ["bob", "oslo"]]
    assert names(tables.preview("x,y\n\n7,9\n1,2\n", header_line=3)) == ["7", "9"]
    assert "No row starts on line 2" in tables.refusal("x,y\n\n7,9\n", header_line=2).message


FAULTS = {
    "too long": (b"1,2,3\n", "The header has 2 cells but line 6 has 3"),
    "too short": (b"1\n", "line 6 has 1"),
    "open quote": (b'"1,2\n', "A quoted cell on line 6 is not closed"),
    "text after a quote": (b'"1"x,2\n', "A quoted cell on line 6"),
    "header again": (b"a,b\n", "Line 6 repeats the header"),
    "not UTF-8": (b"\xff,2\n", "Line 6 is not utf-8 text"),
    "NUL": (b"\0,2\n", "Line 6 holds a NUL"),
}


@pytest.mark.parametrize("chunk", [3, 100_000])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_malformed_row_is_refused_by_its_physical_line_or_skipped_and_listed(tables, monkeypatch, fault, chunk):
    monkeypatch.setattr(text, "BLOCK_CHARACTERS", chunk)
    row, cause = FAULTS[fault]
    content = b"\xef\xbb\xbf" + b'a,b\r\n"two\r\nlines",1\r\n\r\nx,2\r\n' + row + b'y,3\n"z",4\n' + b"padding,5\n" * 9
    error = tables.refusal(content)
    assert (cause in error.message, error.line, error.choices[-1].options) == (True, 6, {"bad_rows": "skip"})
    found = tables.preview(content, bad_rows="skip")
    assert found.rows[:4] == [["two\r\nlines", 1], ["x", 2], ["y", 3], ["z", 4]]
    assert (found.skipped_rows, [note.line for note in found.notes]) == (1, [6])


def test_the_first_of_several_faults_is_the_one_reported(tables):
    assert tables.refusal(b'a,b\n1,2\n3,4\n5\n"6"x,7\n8,9\n').line == 4


def test_many_skipped_rows_are_all_counted(tables):
    found = tables.convert("a,b\n" + "1,2\n1,2\n3\n" * 150, bad_rows="skip")
    assert (found.row_count, found.skipped_rows) == (300, 150)
    assert found.notes[-1].message == "50 more malformed rows are skipped."


def test_decimal_commas_without_quotes_are_not_taken_for_more_columns(tables):
    assert tables.refusal("width,height\n1,5,2,5\n3,5,4,5\n").line == 2


def test_a_long_row_of_words_is_malformed_and_not_the_header(tables):
    content = "name,city,age\nann,Paris,30\nbob,Rome,Italy,unknown\ncy,Oslo,5\n"
    assert tables.refusal(content).line == 3
    assert tables.preview(content, bad_rows="skip").rows == [["ann", "Paris", 30], ["cy", "Oslo", 5]]


@pytest.mark.parametrize("totals", ["Total,,5", ",Gesamtsumme,5", "Total général :,,5"])
def test_a_row_of_totals_is_kept_and_pointed_out(tables, totals):
    found = tables.preview(f"item,size,n\nx,S,2\ny,M,3\n{totals}\n")
    assert (len(found.rows), [note.line for note in found.notes]) == (3, [4])


@pytest.mark.parametrize("chunk", [3, 100_000])
def test_footer_rows_are_skipped_and_quoted(tables, monkeypatch, chunk):
    monkeypatch.setattr(text, "BLOCK_CHARACTERS", chunk)
    rows = [[number, 2] for number in range(300)]
    sheet = [["id", "n"], *rows, ["Total", 600], [], ["Source: the shop"]]
    lines = "".join(",".join(map(str, row)) + "\n" for row in sheet)
    for content in (lines, tables.workbook(Sales=sheet)):
        found = tables.convert(content, footer_rows=2)
        assert (found.row_count, found.rows) == (300, rows[:100])
        assert noted(found).splitlines() == [
            "Line 302 is skipped as a footer: `Total 600`",
            "Line 304 is skipped as a footer: `Source: the shop`",
        ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\n,,\n", "empty"),
        (b"<!DOCTYPE html><title>Sign in</title>", "a web page"),
        (b"PK\x03\x04....", "cannot be read as a workbook"),
        (b"PAR1\x15\x04....", "Parquet file is damaged"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-12], "a damaged gzip file"),
        (CLEAN.encode("utf-16")[:-1], "UTF-8"),
        (b'a,"b\n1,2\n', "line 1 is not closed"),
        (b"a" + b",a" * 5000 + b"\n", "more than 5,000 columns"),
    ],
    ids=range(9),
)
def test_what_is_no_table_is_refused_with_its_cause(tables, content, cause):
    error = tables.refusal(content)
    assert cause in str(error)
    assert str(tables.folder) not in str(error)


def test_files_of_one_table_may_differ_in_all_but_their_columns(tables):
    reordered = "day,price,city,code\n2024-04-03,-0.25,Köln,00456\n".encode("utf-16")
    assert tables.convert({"a.csv": CLEAN, "b.csv": reordered}).rows == [*ROWS, ROWS[1]]
    error = tables.refusal({"a.csv": CLEAN, "b.csv": CLEAN.replace("city", "town")})
    assert error.message == "b.csv: Its columns are not those of a.csv: only one of them has `city`, `town`."
    error = tables.refusal({"a.csv": CLEAN, "b.csv": f"{CLEAN}1\n"})
    assert (error.file, error.line, error.message.startswith("b.csv: ")) == ("b.csv", 4, True)


@pytest.mark.parametrize(("german", "english"), [("1.250", "2.5"), ("2,5", "1.250")])
def test_a_file_of_other_habits_does_not_settle_a_number(tables, german, english):
    files = {"de.csv": f"item;n\nx;{german}\n", "en.csv": f"item,n\ny,{english}\n"}
    assert "`1.250` on line 2 is ambiguous" in tables.refusal(files).message
    assert types(tables.preview(files, decimal="point" if english == "2.5" else "comma")) == ["text", "float"]


def test_an_integer_that_a_workbook_rounds_is_pointed_out(tables):
    found = tables.convert(tables.workbook(Cards=[["id", "n"], [2**53 - 1, 1], [10**17 + 1, 2], [10**17 + 3, 3]]))
    assert [note.line for note in found.notes if "does not keep exactly" in note.message] == [3]


CELLS = st.text(st.sampled_from("ab ,;\t|\"'\\\r\n\x1f\u2028训"), max_size=6).map(lambda cell: f"<{cell}>")


@settings(derandomize=True, max_examples=6, deadline=None)
@given(st.lists(st.tuples(CELLS, CELLS), min_size=5, max_size=30), st.sampled_from(",;\t|"))
def test_any_text_reaches_parquet_as_it_was(tmp_path_factory, pairs, delimiter):
    content = io.StringIO(newline="")
    csv.writer(content, delimiter=delimiter).writerows([["one", "two"], *pairs])
    assert Tables(tmp_path_factory.mktemp("cells")).convert(content.getvalue()).rows == list(map(list, pairs))
