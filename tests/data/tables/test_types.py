"""Columns get the type that loses nothing, and what has two readings is asked about."""

import pytest

from cubeyard.tables import reading
from cubeyard.tables.problems import TableError
from tests.data.tables.conftest import noted, types

READ = [
    (["1", "-2", "+3", "", "NA", "#DIV/0!"], "integer", [1, -2, 3, None, None, None]),
    (["9223372036854775807", "9007199254740993"], "integer", [2**63 - 1, 2**53 + 1]),
    (["1,234,567", "1,234"], "integer", [1234567, 1234]),
    (["1.234.567", "1.234"], "integer", [1234567, 1234]),
    (["1 234", "1\u202f000", "1'000", "１２"], "integer", [1234, 1000, 1000, 12]),
    (["1,234", "0,5"], "float", [1.234, 0.5]),
    (["1,234", "1,234.5", "12,34,567"], "float", [1234, 1234.5, 1234567]),
    (["1.234", "2.500"], "float", [1.234, 2.5]),
    (["1e-3", ".5", "(2.5)", "2.5-", "−3", "inf"], "float", [0.001, 0.5, -2.5, -2.5, -3, "Infinity"]),
    (["12.5%", "7%"], "float", [0.125, 0.07]),
    (["$1,250.50", "($3)"], "float", [1250.5, -3]),
    (["TRUE", "false", "WAHR"], "boolean", [True, False, True]),
    (["03/04/2024", "25/04/2024"], "date", ["2024-04-03", "2024-04-25"]),
    (["03/04/2024", "4/25/2024"], "date", ["2024-03-04", "2024-04-25"]),
    (["03.04.2024", "1.1.2024"], "date", ["2024-04-03", "2024-01-01"]),
    (["25/12/99", "01/02/03"], "date", ["1999-12-25", "2003-02-01"]),
    (["2024/2/29", "2024年2月29日", "29 Feb 2024", "Thu, February 29th, 2024"], "date", ["2024-02-29"] * 4),
    (["5. März 2024", "5-Mar-24", "5 de marzo de 2024", "2024.03.05"], "date", ["2024-03-05"] * 4),
    (["2024-03-05", "2024-03-05 7:08"], "timestamp", ["2024-03-05T00:00:00", "2024-03-05T07:08:00"]),
    (["3/25/2024 12:05 AM", "3/5/2024 1:00:01 pm"], "timestamp", ["2024-03-25T00:05:00", "2024-03-05T13:00:01"]),
    (
        ["2024-03-05T01:00:00.5+02:00", "2024-03-05 01:00:00Z"],
        "timestamp",
        ["2024-03-04T23:00:00.500000Z", "2024-03-05T01:00:00Z"],
    ),
    (["7:05", "11:30:15 PM"], "time", ["07:05:00", "23:30:15"]),
]
KEPT = [
    ["7", "00123"],
    ["1", "9223372036854775808"],
    ["0.5", "9007199254740993"],
    ["12345678901234567.89"],
    ["+4915112345678"],
    ["192.168.100.200"],
    ["12E345", "13E345"],
    ["1.2.10", "1.10.12"],
    ["1,5", "2.5"],
    ["$5", "5 €"],
    ["10²"],
    ["NA", "DE", "None"],
    ["2024-02-28", "2024-02-30"],
    ["25/03/2024", "03/25/2024"],
    ["1", "true"],
]


@pytest.mark.parametrize(("cells", "kind", "values"), READ)
def test_spellings_of_values(tables, cells, kind, values):
    assert tables.column(cells) == (kind, values)


@pytest.mark.parametrize("cells", KEPT)
def test_what_a_type_would_change_stays_text(tables, cells):
    assert tables.column(cells) == ("text", cells)


def test_parquet_holds_what_the_preview_shows(tables):
    columns = [[f"c{at}", *cells, *[""] * 6][:7] for at, cells in enumerate([*(each[0] for each in READ), *KEPT])]
    content = "".join("\t".join(row) + "\n" for row in zip(*columns, strict=True))
    shown, stored = tables.preview(content), tables.convert(content)
    assert types(stored) == [*(each[1] for each in READ), *["text"] * len(KEPT)]
    assert (stored.columns, stored.rows, stored.notes) == (shown.columns, shown.rows, shown.notes)


@pytest.mark.parametrize(
    ("cell", "told", "option", "readings"),
    [
        ("03/04/2024", "3 April 2024, with the day first, or 4 March 2024", "date_order", ["2024-04-03", "2024-03-04"]),
        ("1,234", "1234, with a decimal point, or 1.234, with a decimal comma", "decimal", [1234, 1.234]),
        ("1.234", "1.234, with a decimal point, or 1234", "decimal", [1.234, 1234]),
    ],
)
def test_an_ambiguous_value_is_refused_with_the_choices_that_read_it(tables, cell, told, option, readings):
    error = tables.refusal(content := f"a;b\nx;\ny;{cell}\n")
    assert f"In column `b`, `{cell}` on line 3 is ambiguous: it is {told}" in error.message
    assert (error.line, error.next_step.startswith(f"Set the option {option} to ")) == (3, True)
    assert [tables.preview(content, **choice.options).rows[1][1] for choice in error.choices] == [*readings, cell]


def test_other_columns_settle_an_ambiguity_and_that_is_told(tables):
    found = tables.preview("a;b;c;d\n1.234;0,5;03/04/2024;04/25/2024\n")
    assert found.rows == [[1234, 0.5, "2024-03-04", "2024-04-25"]]
    assert "`1.234` on line 2 is read with a decimal comma, like other columns" in noted(found)
    assert "ambiguous" in tables.refusal('size,classes\n1.234,"1,2"\n').message


def test_a_column_that_is_nearly_numbers_names_the_cell_that_is_not(tables):
    content = "a,n\nx,1\ny,2\nz,about 3\n"
    assert "Column `n` is text, because `about 3` on line 4 is not a number." in noted(tables.preview(content))
    assert tables.preview(content, missing=["about 3"]).rows[2] == ["z", None]
    assert tables.refusal(content, types={"n": "integer"}).line == 4
    for found in (read(content, types={"n": "integer"}, bad_rows="skip") for read in (tables.preview, tables.convert)):
        assert (found.rows, found.skipped_rows, found.notes[0].line) == ([["x", 1], ["y", 2]], 1, 4)
    assert tables.refusal(content, types={"nn": "text"}).fix == "Did you mean `n`?"


@pytest.mark.parametrize(
    ("cells", "kind", "values"),
    [
        (["007", "12.0"], "integer", [7, 12]),
        (["20240305", "45356"], "date", ["2024-03-05"] * 2),
        (["yes", "0"], "boolean", [True, False]),
        (["1.50"], "text", ["1.50"]),
    ],
)
def test_a_given_type_is_obeyed(tables, cells, kind, values):
    assert tables.column(cells, types={"x": kind}) == (kind, values)


def test_times_without_a_zone_get_one_only_when_it_is_named(tables):
    content = "a,at\nx,2024-07-01 12:00\ny,2024-07-01T12:00:00Z\n"
    assert tables.refusal(content).choices[0].options == {"timezone": "UTC"}
    found = tables.convert(content, timezone="Europe/Paris")
    assert [row[1] for row in found.rows] == ["2024-07-01T10:00:00Z", "2024-07-01T12:00:00Z"]


def test_the_last_row_of_a_long_file_still_decides(tables):
    content = "code,long,n,day,city\n" + "123,1,2,03/04/2024,Rome\n" * 30_000 + f"00123,{10**19},2.5,25/04/2024,Köln\n"
    found = tables.convert(content.encode("cp1252"))
    assert found.rows[0] == ["123", "1", 2.0, "2024-04-03", "Rome"]
    assert [each.common[1].value for each in found.statistics if each.common] == ["00123", str(10**19), "Köln"]
    with pytest.raises(TableError, match="line 30003 has 1"):
        tables.convert(f"{content}1\n")


def test_a_preview_of_a_very_large_file_says_how_far_it_looked_but_reads_on_while_in_doubt(tables, monkeypatch):
    monkeypatch.setattr(reading, "PREVIEW_CELLS", 1000)
    content = "n,day\n" + "1,03/04/2024\n" * 25_000 + "1,25/04/2024\n" * 50_000 + "007,25/04/2024\n"
    found = tables.preview(content)
    assert (found.rows[0], "Only the first" in noted(found)) == ([1, "2024-04-03"], True)
    assert reading.preview(tables.files(content), whole=True).rows[0] == ["1", "2024-04-03"]
