"""Statistics agree with a plain count of the same values."""

import random
import statistics
from collections import Counter
from datetime import date, timedelta

import pytest

from cubeyard.tables import reading, writing
from cubeyard.tables import statistics as ours
from cubeyard.tables.duck import connect
from cubeyard.tables.parquet import read_rows


def summary_of(tables, columns):
    rows = [list(columns), *zip(*columns.values(), strict=True)]
    content = "".join("\t".join("" if cell is None else str(cell) for cell in row) + "\n" for row in rows)
    return {each.name: each for each in tables.convert(content).statistics}


def check_histogram(found, values):
    bins = found.histogram
    assert 1 <= len(bins) <= 20
    assert [each.count for each in bins] == [
        sum(
            each.low <= value < each.high or (value == each.high and (each is bins[-1] or each.low == value))
            for value in values
        )
        for each in bins
    ]
    assert sum(each.count for each in bins) == len(values)


def test_numbers_dates_and_texts(tables):
    chance = random.Random(1)
    makers = {
        "row": lambda: chance.random(),
        "grade": lambda: chance.randint(-2, 3),
        "wide": lambda: chance.choice([-(2**63), 2**63 - 1, 5]),
        "close": lambda: 2**60 + chance.randint(0, 50),
        "tenths": lambda: chance.randint(-10, 10) / 10,
        "huge": lambda: chance.uniform(-1, 1) * 1e300,
        "tiny": lambda: chance.random() * 1e-300,
        "same": lambda: 2.5,
        "day": lambda: str(date(1960, 1, 1) + timedelta(chance.randint(0, 30000))),
        "at": lambda: f"2024-03-04T10:{chance.randint(10, 59)}:00",
        "word": lambda: chance.choice("aaaabbc"),
    }
    columns = {
        name: [make() if name == "row" or chance.random() > 0.1 else None for _ in range(300)]
        for name, make in makers.items()
    }
    for name, found in summary_of(tables, columns).items():
        values = [value for value in columns[name] if value is not None]
        assert (found.missing, found.distinct, found.distinct_is_exact) == (300 - len(values), len(set(values)), True)
        if name == "word":
            assert [(each.value, each.count) for each in found.common] == Counter(values).most_common()
            continue
        assert (found.minimum, found.maximum) == (min(values), max(values))
        check_histogram(found, values)
        if name not in ("day", "at", "close"):
            expected = [
                statistics.mean(values),
                statistics.stdev(values),
                *statistics.quantiles(values, method="inclusive"),
            ]
            assert [found.mean, found.deviation, *found.quartiles] == pytest.approx(expected, rel=1e-9, abs=0)


def test_infinities_and_columns_or_tables_without_values(tables):
    found = summary_of(tables, {"x": ["inf", 1.5, 2.5], "none": [None] * 3, "most": ["-1.7e308", "1.7e308", None]})
    assert (found["x"].maximum, found["x"].mean, found["none"].missing, found["none"].common) == (2.5, 2, 3, [])
    check_histogram(found["most"], [-1.7e308, 1.7e308])
    empty = tables.convert("a,b\n")
    assert (empty.row_count, empty.rows, [each.name for each in empty.statistics]) == (0, [], ["a", "b"])


def test_a_long_column_is_estimated_and_says_so(tables, monkeypatch):
    monkeypatch.setattr(ours, "_EXACT_UP_TO", 5000)
    found = summary_of(tables, {"n": range(30_000), "word": [f"w{n if n % 3 else 0}" for n in range(30_000)]})
    assert (found["n"].distinct, found["n"].distinct_is_exact) == (pytest.approx(30_000, rel=0.1), False)
    assert found["n"].quartiles == pytest.approx([7500, 15_000, 22_500], rel=0.05)
    assert found["word"].common[0].model_dump() == {"value": "w0", "count": 10_000}


def test_progress_only_rises_and_no_scratch_file_stays(tables):
    shares, files = [], tables.files("a,b\n" + "1,some text\n" * 60_000)
    reading.convert(files, tables.target, progress=shares.append)
    assert (shares == sorted(shares), len(shares) > 4, shares[-1]) == (True, True, 1)
    assert sorted(each.name for each in tables.folder.iterdir()) == ["blob0", "table.parquet"]


def test_long_texts_are_written_in_short_groups_and_in_order(tables, monkeypatch):
    monkeypatch.setattr(writing, "_GROUP_BYTES", 400_000)
    found = tables.convert("n,text\n" + "".join(f"{n},{'word ' * 4000}{n}\n" for n in range(200)))
    assert [row[0] for row in read_rows(tables.target, 0, 1000)] == list(range(200))
    with connect() as connection:
        ((groups,),) = connection.execute(
            "SELECT num_row_groups FROM parquet_file_metadata(?)", [str(tables.target)]
        ).fetchall()
    assert groups > 5
    assert (found.statistics[1].distinct, len(found.statistics[1].common[0].value)) == (200, 200)
