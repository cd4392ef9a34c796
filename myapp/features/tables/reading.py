"""A Parquet file's columns as checked keys, times and features."""

from dataclasses import dataclass
from pathlib import Path

from duckdb import DuckDBPyConnection
from duckdb.sqltypes import DuckDBPyType

from cubeyard.tables.duck import identifier, parquet_scan
from myapp.engine.diagnosis import excerpt
from myapp.errors import InvalidInputError
from myapp.features.models import FeatureType, FeatureView
from myapp.features.tables.casting import cast
from myapp.features.wording import missing_column

_ADVICE: dict[FeatureType, str] = {
    "integer": "An integer has 64 bits, no fraction and no leading zero. Mend the value, or give it another type.",
    "timestamp": "Write times as in 2026-03-04 15:00:00, or import the table with its format of dates.",
}


class Table:
    """`title` is how messages call it, such as `orders@3`."""

    def __init__(self, db: DuckDBPyConnection, path: Path, title: str) -> None:
        self.db, self.title, self.scan = db, title, parquet_scan(path)
        relation = db.sql(f"FROM {self.scan}")
        self.types = dict(zip(relation.columns, relation.types, strict=True))
        is_hidden = any(name.lower() == "file_row_number" for name in self.types)
        self.position = "(row_number() OVER () - 1)" if is_hidden else "file_row_number"

    def type_of(self, name: str) -> DuckDBPyType:
        if name not in self.types:
            raise InvalidInputError(missing_column(self.title, name, list(self.types)))
        return self.types[name]

    def column(self, name: str, wanted: FeatureType, zone: str = "UTC") -> str:
        """SQL for its values. Refuses a column that is missing, or has a value of another type."""
        typed = cast(f"stored.{identifier(name)}", self.type_of(name), wanted, zone)
        if typed.unreadable:
            values = f"{self.position} AS place, stored.{identifier(name)}::VARCHAR AS value, {typed.unreadable} AS bad"
            first = f"SELECT place, value FROM ({self.select(values)}) WHERE bad ORDER BY place LIMIT 1"
            if found := self.db.execute(first).fetchone():
                raise InvalidInputError(
                    f"Row {found[0] + 1:,} of {self.title} has {excerpt(found[1])!r} in the column {name}, which is "
                    f"no {wanted.replace('_', ' ')}. {_ADVICE.get(wanted, 'Mend the value, or give it another type.')}"
                )
        return typed.value

    def microseconds(self, name: str, zone: str) -> str:
        return f"epoch_us({self.column(name, 'timestamp', zone)})"

    def select(self, *columns: str) -> str:
        return f"SELECT {', '.join(columns)} FROM {self.scan} AS stored"


@dataclass(frozen=True)
class History:
    """All rows of a view, under names that no user's can clash with."""

    view: FeatureView
    rows: str
    """A query with `place`, `event_at`, `known_at`, the `keys` and the `values`."""
    keys: list[str]
    values: dict[str, str]
    """By the features' names."""
    rank: list[str]
    """Of two rows with one key, that with the greater of these wins. A source's rows have no order to go by."""

    @property
    def is_usable(self) -> str:
        return " AND ".join(f"{column} IS NOT NULL" for column in (*self.keys, "event_at"))


def history_of(view: FeatureView, table: Table) -> History:
    event = table.microseconds(view.time_column, view.timezone)
    known = f"coalesce({table.microseconds(view.known_column, view.timezone)}, {event})" if view.known_column else event
    pairs = enumerate(zip(view.key_columns, view.entity.keys, strict=True))
    keys = {f"key_{at}": table.column(column, key["type"]) for at, (column, key) in pairs}
    values = {
        f"value_{at}": table.column(each["name"], each["type"], view.timezone) for at, each in enumerate(view.features)
    }
    columns = {"place": table.position, "event_at": event, "known_at": known, **keys, **values}
    return History(
        view,
        table.select(*(f"{sql} AS {name}" for name, sql in columns.items())),
        list(keys),
        {each["name"]: name for each, name in zip(view.features, values, strict=True)},
        ["event_at", "known_at", *(["place"] if view.dataset else values)],
    )
