"""Tables as people save them are read right, or refused with the cause."""

import csv
import gzip
import io
import math

import duckdb
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cubeyard.jobs.errors import JobError
from cubeyard.jobs.numerals import Numerals
from cubeyard.jobs.tables import Table
from cubeyard.tables.numerals import read_number

PLAIN = "城市,价格,数量\n北京,1250.5,3\n上海,-0.25,4\n"
SAVED = {
    "plain": PLAIN.encode(),
    "byte order mark": PLAIN.encode("utf-8-sig"),
    "CRLF": PLAIN.replace("\n", "\r\n").encode(),
    "CR": PLAIN.replace("\n", "\r").encode(),
    "GBK": PLAIN.encode("gbk"),
    "UTF-16 with tabs": PLAIN.replace(",", "\t").encode("utf-16"),
    "UTF-16 without a mark": PLAIN.encode("utf-16-le"),
    "decimal commas": PLAIN.replace(",", ";").replace(".", ",").encode(),
    "grouped digits": "城市;价格;数量\n北京;1.250,50 €;3\n上海;-0,25 €;4\n".encode(),
    "quoted amounts": '城市,价格,数量\n北京,"$1,250.50",3\n上海,($0.25),4\n'.encode(),
    "Excel's hint": f"sep=|\n{PLAIN.replace(',', '|')}".encode(),
    "title and empty rows": f"Sales,,\n\n{PLAIN},,\n".encode(),
    "padding": PLAIN.replace(",", " , ").encode(),
    "gzip": gzip.compress(PLAIN.encode(), mtime=0),
}


def numbers(path, name, decimal="auto"):
    table = Table(path)
    return Numerals(table, decimal).column(list(table.rows()), table.position(name, "feature"))


@pytest.mark.parametrize("form", SAVED)
def test_each_way_of_saving_gives_the_same_table(jobs, form):
    table = Table(path := jobs.file(SAVED[form]))
    assert table.names == ["城市", "价格", "数量"]
    assert [row.cells[0].strip() for row in table.rows()] == ["北京", "上海"]
    assert numbers(path, "价格") == [1250.5, -0.25]


def test_an_accent_far_into_the_file_decides_the_encoding(jobs):
    text = "city,n\n" + f"{'x' * 1000},1\n" * 600 + "München,2\nZürich,3\n"
    assert list(Table(jobs.file(text.encode("cp1252"))).rows())[-2].cells == ["München", "2"]


@pytest.mark.parametrize("cell", ["José", "5 €", "it’s", "20 °C", "Größe"])
def test_a_single_western_word_is_enough(jobs, cell):
    assert next(Table(jobs.file(f"a,b\n{cell},1\n".encode("cp1252"))).rows()).cells == [cell, "1"]


def test_an_encoding_that_is_not_guessed_can_be_named(jobs):
    assert Table(jobs.file("도시,가격\n서울,1\n".encode("cp949")), "cp949").names == ["도시", "가격"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "The table is empty"),
        (b"a,b\n1,2\n1,2,3\n3,4\n", "The header has 2 cells but line 3 has 3"),
        (b'a,b\n"x\ny",2\n1\n3,4\n', "line 4 has 1"),
        (b'a,b\n1,2\n"3,4\n5,6\n', "A quoted cell on line 3 is not closed"),
        (b"a,b,a\n1,2,3\n", "more than one column named `a`"),
        (b"1,2\n3,4\n", "Line 1 holds only numbers"),
        (b"PAR1\x15\x04", "The Parquet file is damaged"),
        (b"a,b\n1,2\na,b\n3,4\n", "Line 3 repeats the header"),
        (b"a,b\nx,2\ny,3\nTotal,5\n", "on line 4, holds totals"),
        (PLAIN.encode() + "广州深圳,1,".encode() + b"\xff\n", "Line 4 is not utf-8 text"),
        (b"PK\x03\x04....", "an Excel workbook or a zip archive"),
        (b"<!DOCTYPE html><title>Sign in</title>", "a web page"),
        (gzip.compress(PLAIN.encode(), mtime=0)[:-12], "a damaged gzip file"),
    ],
)
def test_a_faulty_table_is_refused_with_its_cause(jobs, content, cause):
    with pytest.raises(JobError, match=cause):
        list(Table(jobs.file(content)).rows())


def test_one_column_may_have_decimal_commas(jobs):
    assert numbers(jobs.file("price\n1,5\n2,5\n"), "price") == [1.5, 2.5]


def test_parquet_is_read_whatever_its_name_and_the_decimal_mark(jobs):
    path = jobs.file("", "data [1]")
    duckdb.connect().sql("FROM (VALUES ('007', 1.234::DOUBLE), (NULL, NULL)) t(code, 价格)").write_parquet(str(path))
    assert Table(path).names == ["code", "价格"]
    assert [row.cells for row in Table(path).rows()] == [["007", "1.234"], ["", ""]]
    assert numbers(path, "价格", "comma")[0] == 1.234


def test_a_folder_must_hold_one_table(jobs):
    jobs.file("notes", "README.txt")
    jobs.file("a,b\n1,2\n", "one.csv")
    assert Table(jobs.folder).names == ["a", "b"]
    jobs.file("c,d\n1,2\n", "two.csv")
    with pytest.raises(JobError, match=r"a folder with `one\.csv`, `two\.csv`"):
        Table(jobs.folder)


def test_a_number_with_two_readings_is_settled_by_its_neighbours_or_refused(jobs):
    assert numbers(jobs.file("a;b\n1,234;x\n0,5;y\n"), "a") == [1.234, 0.5]
    assert numbers(jobs.file('a,b\n"1,234",0.5\n'), "a") == [1234]
    doubtful = jobs.file("a;b\n1,234;x\n")
    with pytest.raises(JobError, match=r"`1,234` in column `a` on line 2 can be read with .* set Decimal mark"):
        numbers(doubtful, "a")
    assert [numbers(doubtful, "a", mark) for mark in ("point", "comma")] == [[1234], [1.234]]
    with pytest.raises(JobError, match=r"`2\.5` in column `a` on line 3 has a decimal point where a comma"):
        numbers(jobs.file("a;b\n1,5;x\n2.5;y\n"), "a")


def test_the_usual_marks_for_no_value_are_missing_numbers(jobs):
    read = numbers(jobs.file("a,b\n,x\nNA,x\n#N/A,x\nnan,x\n?,x\n1,x\n"), "a")
    assert [math.isnan(value) for value in read] == [True] * 5 + [False]


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("12.5%", 0.125),
        ("−3", -3),
        ("2.5-", -2.5),
        ("1 000", 1000),
        ("1e-3", 0.001),
        ("１２", 12),
        ("1_0", None),
        ("1,2,3", None),
    ],
)
def test_spellings_of_numbers(cell, value):
    assert read_number(cell, "point") == value


CELLS = st.text(st.sampled_from('ab0 ,;\t|"\r\n训'), max_size=6)


@settings(derandomize=True, max_examples=80, deadline=None)
@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=5), st.sampled_from(",;\t|"))
def test_any_cells_survive_reading_and_writing(tmp_path_factory, pairs, delimiter):
    folder = tmp_path_factory.mktemp("cells")
    rows = [["x", *pair] for pair in pairs]
    text = io.StringIO(newline="")
    csv.writer(text, delimiter=delimiter).writerows([["one", "two", "three"], *rows])
    (folder / "in").write_bytes(text.getvalue().encode())
    table = Table(folder / "in")
    with table.writer(folder / "out") as write:
        for row in table.rows():
            write(row.cells)
    assert [row.cells for row in Table(folder / "out").rows()] == rows
