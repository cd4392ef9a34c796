"""What a column gives as a key or a feature of another type."""

from datetime import date

import pytest

from myapp.errors import InvalidInputError
from myapp.features.tables.reading import Table
from tests.features.workshop import write_parquet


@pytest.fixture
def read(db, tmp_path):
    def read(stored, value, wanted):
        table = Table(db, write_parquet(db, tmp_path / "a.parquet", f"x {stored}", [(None,), (value,)]), "a@1")
        missing, found = db.execute(table.select(table.column("x", wanted, "Asia/Shanghai"))).fetchall()
        assert missing == (None,)
        return found[0]

    return read


@pytest.mark.parametrize(
    ("stored", "value", "wanted", "expected"),
    [
        ("BIGINT", 2**63 - 1, "text", "9223372036854775807"),
        ("DOUBLE", 7.0, "text", "7"),
        ("DOUBLE", "nan", "integer", None),
        ("DOUBLE", "inf", "float", None),
        ("VARCHAR", " -12 ", "integer", -12),
        ("VARCHAR", " a ", "text", " a "),
        ("DECIMAL(20, 0)", 2**53 + 1, "integer", 2**53 + 1),
        ("DECIMAL(6, 2)", "12.50", "float", 12.5),
        ("TINYINT", 1, "boolean", True),
        ("VARCHAR", "2024-01-01T20:00:00Z", "date", date(2024, 1, 2)),
        ("FLOAT[]", [0.5, "nan"], "float_list", [0.5, None]),
        ("VARCHAR", '["a, b", "00123"]', "text_list", ["a, b", "00123"]),
        ("JSON", "[9007199254740993, null]", "integer_list", [2**53 + 1, None]),
    ],
)
def test_a_value_keeps_its_meaning(read, stored, value, wanted, expected):
    assert read(stored, value, wanted) == expected


@pytest.mark.parametrize(
    ("stored", "value", "wanted"),
    [
        ("VARCHAR", "00123", "integer"),
        ("DOUBLE", 1.5, "integer"),
        ("DOUBLE", 2.0**60, "integer"),
        ("UBIGINT", 2**63, "integer"),
        ("VARCHAR", "1,5", "float"),
        ("BIGINT", 2, "boolean"),
        ("BIGINT", 1_700_000_000, "timestamp"),
        ("DOUBLE[]", [1.5], "integer_list"),
        ("VARCHAR", "a, b", "text_list"),
    ],
)
def test_a_value_that_would_be_changed_is_refused(read, stored, value, wanted):
    with pytest.raises(InvalidInputError, match=r"Row 2 of a@1 has .* in the column x"):
        read(stored, value, wanted)
