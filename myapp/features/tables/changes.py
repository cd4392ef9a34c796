"""Finds each key's present values, and how they differ from those that earlier materialisations listed."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from duckdb import DuckDBPyConnection

from cubeyard.tables.duck import literal, parquet_scan
from myapp.features.online.rows import Row, encode_key, encode_values
from myapp.features.tables.reading import History

_ROWS_AT_ONCE = 2048


class Census(NamedTuple):
    rows: int
    unusable: int
    to_come: int
    """Rows that have yet to happen or to become known."""
    keys: int
    newest_event: int | None


class Present:
    """What a training row at the time `now` would get for each key, whatever the time to live."""

    def __init__(self, db: DuckDBPyConnection, history: History, now: int) -> None:
        self._db, self._history, self._now = db, history, now
        self._keys = keys = ", ".join(history.keys)
        values, is_known = ", ".join(history.values.values()), f"greatest(event_at, known_at) <= {now}"
        best_first = ", ".join(f"{each} DESC NULLS LAST" for each in history.rank)
        # Unlike arg_max, a window can spill to the disk. It is given only the rows of each key's newest event.
        db.execute(f"""
            CREATE TEMP TABLE present AS
            WITH known AS NOT MATERIALIZED (FROM ({history.rows}) WHERE {history.is_usable} AND {is_known}),
            best AS (
                SELECT {keys}, event_at, known_at, {values}
                FROM known
                SEMI JOIN (SELECT {keys}, max(event_at) AS event_at FROM known GROUP BY ALL) USING ({keys}, event_at)
                QUALIFY rank() OVER (PARTITION BY {keys} ORDER BY {best_first}, place) = 1
            )
            SELECT *, md5(json_array({values})::VARCHAR) AS digest FROM best
        """)
        [counts] = db.execute(f"""
            SELECT count(*), count(*) FILTER (NOT ({history.is_usable})),
                count(*) FILTER ({history.is_usable} AND NOT {is_known}),
                (SELECT count(*) FROM present), (SELECT max(event_at) FROM present)
            FROM ({history.rows})
        """).fetchall()
        self.census = Census(*counts)

    def save_snapshot(self, target: Path) -> None:
        listed = f"SELECT {self._keys}, event_at, known_at, digest FROM present"
        self._db.execute(f"COPY ({listed}) TO {literal(str(target))} (FORMAT parquet, COMPRESSION zstd)")

    def withdrawn(self, snapshots: Sequence[Path]) -> Iterator[Row]:
        """Rows that are gone from the data, and that no present one outranks."""
        if not snapshots:
            return
        query = f"""
            SELECT DISTINCT [earlier.event_at, earlier.known_at], {self._keys}
            FROM {parquet_scan(snapshots)} AS earlier LEFT JOIN present USING ({self._keys})
            WHERE present.event_at IS NULL
                OR (earlier.event_at, earlier.known_at) > (present.event_at, present.known_at)
        """
        for (event_at, known_at), *key in self._stream(query):
            yield Row(encode_key(key), event_at, known_at, self._now, "")

    def changed(self, snapshots: Sequence[Path]) -> Iterator[Row]:
        """All but the rows that each snapshot lists as they are."""
        timestamps = {each["name"] for each in self._history.view.features if each["type"] == "timestamp"}
        values = (f"{sql}::TIMESTAMP" if name in timestamps else sql for name, sql in self._history.values.items())
        query = f"SELECT event_at, known_at, {self._keys}, {', '.join(values)} FROM present"
        if snapshots:
            listed = f"{self._keys}, event_at, known_at, digest"
            in_all = f"SELECT {listed} FROM {parquet_scan(snapshots)} GROUP BY ALL HAVING count(*) = {len(snapshots)}"
            query += f" ANTI JOIN ({in_all}) USING ({listed})"
        first_value = 2 + len(self._history.keys)
        for row in self._stream(query):
            yield Row(encode_key(row[2:first_value]), row[0], row[1], self._now, encode_values(row[first_value:]))

    def _stream(self, query: str) -> Iterator[tuple[Any, ...]]:
        result = self._db.execute(query)
        while rows := result.fetchmany(_ROWS_AT_ONCE):
            yield from rows
