"""The point-in-time join: each row gets the values that were known at its time."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from cubeyard.tables.duck import identifier, literal
from myapp.features.tables.reading import History, Table


class Wanted(NamedTuple):
    history: History
    key_columns: Sequence[str]
    """Of the rows, for each of the entity's keys."""
    names: Mapping[str, str]
    """By a feature's name, that of its new column."""


class Matches(NamedTuple):
    matched: int
    without_key: int
    tied: int
    """How many got one of several feature rows with the same key and times."""
    unusable: int
    """Feature rows without a key or a time."""


class Joined(NamedTuple):
    rows: int
    without_time: int
    views: list[Matches]


def join(rows: Table, time_column: str, zone: str, wanted: Sequence[Wanted], target: Path) -> Joined:
    """Writes `rows` as they are and in their order, with a column more for each feature."""
    time = rows.microseconds(time_column, zone)
    matches = [_find(rows, time, each, f"found_{at}") for at, each in enumerate(wanted)]
    own = {f"column_{at}": identifier(name) for at, name in enumerate(rows.types)}
    columns = [f"given.{inner} AS {name}" for inner, name in own.items()]
    columns += [
        f"found_{at}.{each.history.values[feature]} AS {identifier(name)}"
        for at, each in enumerate(wanted)
        for feature, name in each.names.items()
    ]
    given = rows.select(f"{rows.position} AS place", *(f"stored.{name} AS {inner}" for inner, name in own.items()))
    joins = " ".join(f"LEFT JOIN found_{at} ON found_{at}.asker = given.place" for at in range(len(wanted)))
    rows.db.execute(
        f"COPY (SELECT {', '.join(columns)} FROM ({given}) AS given {joins} ORDER BY given.place) "
        f"TO {literal(str(target))} (FORMAT parquet)"
    )
    [(count, timed)] = rows.db.execute(rows.select("count(*)", f"count({time})")).fetchall()
    return Joined(count, count - timed, matches)


def _find(rows: Table, time: str, wanted: Wanted, found: str) -> Matches:
    """Makes the table `found`, with the values for each row that has some.

    A feature row counts from when it has both happened and become known. Joining on that moment alone would let a late
    row about an old event displace a newer one. So only the rows that win at their own moment are kept, and among
    those the last is the best. The search carries only keys and times, and the values are fetched for the winners.
    """
    history, db = wanted.history, rows.db
    view, keys = history.view, ", ".join(history.keys)
    typed = [rows.column(column, key["type"]) for column, key in zip(wanted.key_columns, view.entity.keys, strict=True)]
    named = (f"{sql} AS {name}" for sql, name in zip(typed, history.keys, strict=True))
    asked = rows.select(f"{rows.position} AS asker", f"{time} AS asked_at", *named)
    same_key = " AND ".join(f"asked.{key} = winners.{key}" for key in history.keys)
    is_alive = "true" if view.ttl_seconds is None else f"asked_at - event_at <= {view.ttl_seconds * 10**6}"
    db.execute(f"""
        CREATE TEMP TABLE {found} AS
        WITH asked AS ({asked}),
        candidates AS (
            SELECT *, greatest(event_at, known_at) AS counts_from
            FROM ({history.rows}) SEMI JOIN asked USING ({keys})
            WHERE event_at IS NOT NULL
        ),
        winners AS (
            SELECT {keys}, place, event_at, counts_from,
                lag(event_at) OVER earlier = event_at AND lag(known_at) OVER earlier = known_at AS is_tied
            FROM candidates
            WINDOW earlier AS (
                PARTITION BY {keys} ORDER BY counts_from, {", ".join(f"{each} NULLS FIRST" for each in history.rank)}
                ROWS UNBOUNDED PRECEDING
            )
            QUALIFY event_at = max(event_at) OVER earlier
                AND lead(counts_from) OVER earlier IS DISTINCT FROM counts_from
        ),
        chosen AS (
            SELECT asker, place, is_tied
            FROM asked ASOF JOIN winners ON {same_key} AND asked_at >= counts_from
            WHERE {is_alive}
        )
        SELECT asker, is_tied, {", ".join(history.values[name] for name in wanted.names)}
        FROM ({history.rows}) JOIN chosen USING (place)
    """)
    lacks_key = " OR ".join(f"{key} IS NULL" for key in history.keys)
    [counts] = db.execute(f"""
        SELECT count(*), (SELECT count(*) FROM ({asked}) WHERE {lacks_key}), count(*) FILTER (is_tied),
            (SELECT count(*) FROM ({history.rows}) WHERE NOT ({history.is_usable}))
        FROM {found}
    """).fetchall()
    return Matches(*counts)
