"""Excel, JSON Lines and Parquet."""

import gzip
from datetime import date

import duckdb
import pytest

from cubeyard.tables import reading, workbooks
from cubeyard.tables.options import TableFile
from cubeyard.tables.parquet import read_rows
from tests.data.tables.conftest import names, noted, types

SALES = [
    [],
    [None, "Sales"],
    [None, "code", "price", "n", "day", "paid", "as text"],
    [None, "007", 1.234, 3.0, date(2024, 3, 4), True, "0,5"],
    [],
    [None, 12, 2, 4, "2024/4/3", False, "1,234"],
]


def test_a_workbook_gives_its_first_table_and_names_the_other_sheets(tables):
    book = tables.workbook(Cover=[["Read me"]], Sales=SALES, Costs=[["a", "b"], [1, 2]])
    found = tables.convert(book)
    assert names(found) == ["code", "price", "n", "day", "paid", "as text"]
    assert found.rows == [["007", 1.234, 3, "2024-03-04", True, 0.5], ["12", 2, 4, "2024-04-03", False, 1.234]]
    assert (types(found)[2], found.read_as.sheet, found.read_as.header_line) == ("integer", "Sales", 3)
    assert "The sheet `Sales` is read, and not `Cover`, `Costs`." in noted(found)
    assert tables.preview(book, sheet="Costs").rows == [[1, 2]]
    assert tables.refusal(book, sheet="costs").choices[2].options == {"sheet": "Costs"}


def test_a_workbook_that_unpacks_past_the_limit_is_not_opened(tables, monkeypatch):
    monkeypatch.setattr(workbooks, "LARGEST_WORKBOOK", 1000)
    assert "the limit is 1000 B" in tables.refusal(tables.workbook(Sales=SALES)).message


def test_json_keeps_strings_apart_from_numbers_and_gathers_keys(tables):
    content = (
        '{"id": 9007199254740993, "code": "12", "text": " a\\u0000", "n": 1.234, "day": "2024-03-04", '
        '"tags": ["é"]}\n\n'
        '{"id": 2, "code": "7", "text": "", "n": "n/a", "tags": "x", "ID": 100000000000000000000, "ok": true}\n'
    )
    for found in (tables.preview(content.encode("utf-16")), tables.convert(gzip.compress(content.encode()))):
        assert names(found) == ["id", "code", "text", "n", "day", "tags", "ID_2", "ok"]
        assert types(found) == ["integer", "text", "text", "float", "date", "json", "text", "boolean"]
        assert found.rows == [
            [2**53 + 1, "12", " a\0", 1.234, "2024-03-04", ["é"], None, None],
            [2, "7", "", None, None, "x", str(10**20), True],
        ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"a": 1,}', "not valid JSON"),
        ("[1]", "not a JSON object"),
        ('{"a": "\\ud800"}', "surrogate"),
        ("[" * 10**5, "deep"),
    ],
    ids=range(4),
)
def test_a_faulty_line_of_json_is_named(tables, line, cause):
    error = tables.refusal(content := f'{{"a": 1}}\n\n{line}\n{{"a": 2}}\n')
    assert (error.line, cause in error.message) == (3, True)
    assert tables.preview(content, bad_rows="skip").rows == [[1], [2]]


def test_one_json_document_is_told_from_json_lines(tables):
    assert "one JSON document" in tables.refusal('[\n  {"a": 1}\n]\n').message


def parquet(tables, query):
    duckdb.connect().sql(query).write_parquet(str(path := tables.folder / "made"))
    return path.read_bytes()


def test_parquet_keeps_its_types_and_every_digit(tables):
    cells = {
        "18446744073709551615::UBIGINT": ("integer", 2**64 - 1),
        f"{10**30 + 1}::DECIMAL(38, 0)": ("integer", 10**30 + 1),
        "1.10::DECIMAL(5, 2)": ("decimal", 1.1),
        "12345678901234567.89::DECIMAL(20, 2)": ("decimal", "12345678901234567.89"),
        "0.1::FLOAT": ("float", 0.1),
        "'nan'::DOUBLE": ("float", "NaN"),
        "'007'": ("text", "007"),
        "'2024-03-04 10:00:00+02'::TIMESTAMPTZ": ("timestamp", "2024-03-04T08:00:00Z"),
        "'2024-03-04 10:00:00'::TIMESTAMP_NS": ("timestamp", "2024-03-04T10:00:00"),
        "'10:00'::TIME": ("time", "10:00:00"),
        "'12000-01-01'::DATE": ("date", "12000-01-01"),
        "INTERVAL 2 DAY": ("text", "2 days"),
        "{'a': [1, 2]}": ("json", {"a": [1, 2]}),
        "'\\xFF'::BLOB": ("binary", "\\xff"),
        "NULL::INTEGER": ("integer", None),
    }
    content = parquet(tables, f"SELECT {', '.join(cells)}")
    for found in (tables.preview(content), tables.convert(content)):
        assert list(zip(types(found), found.rows[0], strict=True)) == list(cells.values())
    assert tables.preview(tables.target.read_bytes()).columns == found.columns


def test_parquet_files_join_by_name_and_their_folders_become_columns(tables):
    first, second = parquet(tables, "SELECT 1 AS a, 'x' AS b"), parquet(tables, "SELECT 'y' AS b, 2::BIGINT AS a")
    found = tables.convert({"year=2024/shop=007/0.parquet": first, "year=2025/shop=it's/0.parquet": second})
    assert (names(found), found.rows) == (["a", "b", "year", "shop"], [[1, "x", 2024, "007"], [2, "y", 2025, "it's"]])
    assert read_rows(tables.target, 1, 5) == found.rows[1:]
    clash = {"one": first, "two": parquet(tables, "SELECT '1' AS a, 'x' AS b")}
    assert tables.refusal(clash).message == "two: Its column `a` is text, but integer in one."


@pytest.mark.parametrize("name", ["a*", "a?", "[ab]1", "it's", "k=v", "{a,b}", "back\\slash"])
def test_names_of_files_folders_and_columns_are_neither_patterns_nor_sql(tables, name):
    column = "x\" FROM t; --'"
    (folder := tables.folder / name).mkdir()
    (tables.folder / "a1").mkdir()
    (tables.folder / "a1" / "a1").write_bytes(parquet(tables, "SELECT 'neighbour' AS v"))
    (folder / "in").write_text("n\t" + column + "\n1\t'); --\n")
    reading.convert([TableFile(folder / "in", name)], folder / name)
    found = reading.preview([TableFile(folder / name, name)])
    assert (names(found), found.rows) == (["n", column], [[1, "'); --"]])
