"""The online store in the platform's own database."""

import hashlib
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cache
from importlib import import_module
from typing import Any

from sqlalchemy import Connection, Executable, bindparam, case, delete, func, select, tuple_, update

from myapp.database import Database
from myapp.errors import UnavailableError
from myapp.features.online.models import KEY_LENGTH, OnlineValue
from myapp.features.online.rows import Row
from myapp.features.online.stores import Found, OnlineStore, Shelf

_MARK = ""
_MYSQL = ("mysql", "mariadb")
_TABLE: Any = OnlineValue.__table__
_READ = "SELECT entity_key, event_time, known_at, written_at, content FROM online_value"
_WITHDRAW = delete(_TABLE).where(
    *(_TABLE.c[name] == bindparam(name) for name in ("shelf", "entity_key", "event_time", "known_at")),
    _TABLE.c.written_at <= bindparam("written_at"),
)


class EmbeddedStore(OnlineStore):
    rows_at_once = 1000

    def __init__(self, database: Database) -> None:
        self._database = database
        self._rests_until = 0.0

    def read(self, shelf: Shelf, keys: Sequence[str]) -> Found:
        stored_keys = [_stored(key) for key in keys]
        held = {row[0]: row[1:] for row in self._fetch(shelf, {_MARK, *stored_keys})}
        found = [Row(key, *held[each]) if each in held else None for key, each in zip(keys, stored_keys, strict=True)]
        return Found(found, held[_MARK][-1] if _MARK in held else None)

    def _fetch(self, shelf: Shelf, keys: set[str]) -> Sequence[Any]:
        """Through the driver, since SQLAlchemy's way to it takes far longer than the query."""
        engine = self._database.engine
        slot = "?" if engine.dialect.paramstyle == "qmark" else "%s"
        query = f"{_READ} WHERE shelf = {slot} AND entity_key IN ({', '.join([slot] * len(keys))})"
        try:
            with closing(engine.raw_connection()) as connection:
                (cursor := connection.cursor()).execute(query, (shelf.uid, *keys))
                return cursor.fetchall()
        except engine.dialect.loaded_dbapi.OperationalError:
            raise UnavailableError("The online store, which is the platform's database, does not answer.") from None

    def count(self, shelf: Shelf) -> int:
        values = select(func.count()).where(OnlineValue.shelf == shelf.uid, OnlineValue.entity_key > _MARK)
        with self._database.read() as session:
            return session.scalar(values) or 0

    def empty(self, shelf: Shelf) -> None:
        here = OnlineValue.shelf == shelf.uid
        first = select(OnlineValue.entity_key).where(here).order_by(OnlineValue.entity_key).limit(self.rows_at_once)
        while True:
            with self._turn() as connection:
                if not (keys := connection.scalars(first).all()):
                    return
                connection.execute(delete(OnlineValue).where(here, OnlineValue.entity_key.in_(keys)))

    def _write(self, shelf: Shelf, rows: list[Row]) -> None:
        self._execute(_upsert(self._database.engine.dialect.name), shelf, rows)

    def _withdraw(self, shelf: Shelf, rows: list[Row]) -> None:
        self._execute(_WITHDRAW, shelf, rows)

    def _execute(self, statement: Executable, shelf: Shelf, rows: list[Row]) -> None:
        # Writers that lock their rows in one order cannot deadlock.
        records = [_record(shelf, row) for row in sorted(row._replace(key=_stored(row.key)) for row in rows)]
        with self._turn() as connection:
            connection.execute(statement, records)

    def _swap_mark(self, shelf: Shelf, expected: str | None, new: str) -> str | None:
        mark = (OnlineValue.shelf == shelf.uid, OnlineValue.entity_key == _MARK)
        with self._turn() as connection:
            if expected is None:
                connection.execute(
                    _insert_unless_present(connection.dialect.name), _record(shelf, Row(_MARK, 0, 0, 0, new))
                )
            else:
                connection.execute(
                    update(OnlineValue).where(*mark, OnlineValue.content == expected).values(content=new)
                )
            return connection.scalar(select(OnlineValue.content).where(*mark))

    @contextmanager
    def _turn(self) -> Iterator[Connection]:
        """SQLite's writers poll for its one lock, so it is left free for twice as long as it was held."""
        time.sleep(max(0, self._rests_until - time.monotonic()))
        with self._database.writer.begin() as connection:
            began = time.monotonic()
            yield connection
        if self._database.engine.dialect.name == "sqlite":
            self._rests_until = (now := time.monotonic()) + 2 * (now - began)


def _stored(key: str) -> str:
    return key if len(key) <= KEY_LENGTH else hashlib.sha256(key.encode()).hexdigest()


def _record(shelf: Shelf, row: Row) -> dict[str, object]:
    return {
        "shelf": shelf.uid,
        "entity_key": row.key,
        "event_time": row.event_time,
        "known_at": row.known_at,
        "written_at": row.written_at,
        "content": row.values,
    }


def _insert(dialect: str) -> Any:
    return import_module(f"sqlalchemy.dialects.{'mysql' if dialect in _MYSQL else dialect}").insert(_TABLE)


@cache
def _upsert(dialect: str) -> Any:
    insert, old = _insert(dialect), _TABLE.c
    new = insert.inserted if dialect in _MYSQL else insert.excluded
    wins = tuple_(new.event_time, new.known_at, new.written_at) >= tuple_(old.event_time, old.known_at, old.written_at)
    # MySQL assigns from left to right, and a condition sees what was assigned before. In this order it keeps its value.
    changing = ("content", "written_at", "known_at", "event_time")
    if dialect in _MYSQL:
        return insert.on_duplicate_key_update([(name, case((wins, new[name]), else_=old[name])) for name in changing])
    values = {name: new[name] for name in changing}
    return insert.on_conflict_do_update(index_elements=[old.shelf, old.entity_key], set_=values, where=wins)


def _insert_unless_present(dialect: str) -> Any:
    insert = _insert(dialect)
    return (
        insert.on_duplicate_key_update(shelf=_TABLE.c.shelf) if dialect in _MYSQL else insert.on_conflict_do_nothing()
    )
