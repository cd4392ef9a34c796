"""Transactions, and column types that behave alike on SQLite, PostgreSQL and MySQL."""

import copy
import json
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Annotated, Any, ClassVar

from sqlalchemy import (
    URL,
    BigInteger,
    Connection,
    DateTime,
    Dialect,
    Engine,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Text,
    TypeDecorator,
    create_engine,
    event,
    make_url,
)
from sqlalchemy.orm import DeclarativeBase, Session, mapped_column
from sqlalchemy.types import TypeEngine

from myapp.wake import Wake

_MYSQL = ("mysql", "mariadb")
_BUSY_SECONDS = 60  # writers queue for SQLite's one lock; waiting is always better than failing
_TOPICS = "topics"
_CONNECT_SECONDS = 10
_DRIVERS = {
    "postgresql": "postgresql+psycopg",
    "postgres": "postgresql+psycopg",
    "mysql": "mysql+pymysql",
    "mariadb": "mysql+pymysql",
}
_CONNECTION_OPTIONS = {
    # Without these, a server that vanished would be waited for as long as TCP likes: a quarter of an hour or more.
    "psycopg": {
        "connect_timeout": str(_CONNECT_SECONDS),
        "keepalives_idle": "10",
        "keepalives_interval": "5",
        "keepalives_count": "4",
        "tcp_user_timeout": "30000",
        "client_encoding": "utf8",
    },
    "pymysql": {"connect_timeout": str(_CONNECT_SECONDS), "charset": "utf8mb4"},
}

LOCAL_CLUSTER_IS_ON = "local_cluster_is_on"
"""In each session's `info`, for logic that is handed no settings."""
LOCAL_USES_IMAGES = "local_uses_images"
"""Likewise."""
SETTINGS = "settings"
"""Likewise, all of them."""


def utc_now() -> datetime:
    return datetime.now(UTC)


class BigId(TypeDecorator[int]):
    """64 bits everywhere. SQLite numbers rows by itself only if the key is spelled INTEGER."""

    impl = BigInteger
    cache_ok = True

    def load_dialect_impl(self, dialect: Dialect) -> TypeEngine[Any]:
        return Integer() if dialect.name == "sqlite" else BigInteger()


class _StorableText(TypeDecorator[str]):
    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        """A task's output may hold a NUL, which PostgreSQL cannot store."""
        return value.replace("\0", "\ufffd") if value and dialect.name == "postgresql" else value


class ExactString(_StorableText):
    """Text of limited length in which `Train` and `train` differ, as they do not by default on MySQL."""

    impl = String
    cache_ok = True

    def __init__(self, length: int) -> None:
        super().__init__(length)
        self.length = length

    def load_dialect_impl(self, dialect: Dialect) -> TypeEngine[Any]:
        return String(self.length, collation="utf8mb4_bin" if dialect.name in _MYSQL else None)


class LongText(_StorableText):
    impl = Text
    cache_ok = True

    def load_dialect_impl(self, dialect: Dialect) -> TypeEngine[Any]:
        if dialect.name not in _MYSQL:
            return Text()
        from sqlalchemy.dialects.mysql import LONGTEXT

        return LONGTEXT(charset="utf8mb4")  # type: ignore[no-untyped-call,unused-ignore]


class LongBytes(TypeDecorator[bytes]):
    impl = LargeBinary
    cache_ok = True

    def load_dialect_impl(self, dialect: Dialect) -> TypeEngine[Any]:
        if dialect.name not in _MYSQL:
            return LargeBinary()
        from sqlalchemy.dialects.mysql import LONGBLOB

        return LONGBLOB()


class JsonText(TypeDecorator[Any]):
    """JSON kept as text, since native JSON columns reorder keys and round big integers. None is NULL."""

    impl = LongText
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: Dialect) -> str | None:
        return None if value is None else json.dumps(value, separators=(",", ":"))

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        return None if value is None else json.loads(value)


class UtcDateTime(TypeDecorator[datetime]):
    """An instant, to the microsecond. It takes only aware values and gives them back in UTC."""

    impl = DateTime
    cache_ok = True

    def load_dialect_impl(self, dialect: Dialect) -> TypeEngine[Any]:
        if dialect.name not in _MYSQL:
            return DateTime()
        from sqlalchemy.dialects.mysql import DATETIME

        return DATETIME(fsp=6)

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        if value is None:
            return None
        if value.tzinfo is None:
            raise ValueError(f"{value} has no time zone")
        return value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return None if value is None else value.replace(tzinfo=UTC)


Id = Annotated[int, mapped_column(BigId, primary_key=True)]
NEVER_REUSE_IDS = {"sqlite_autoincrement": True}
"""Table option for rows whose id is also used outside the database, such as in a folder's name."""


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "ck": "ck_%(table_name)s_%(constraint_name)s",
        }
    )
    type_annotation_map: ClassVar[dict[Any, Any]] = {datetime: UtcDateTime, int: BigInteger}


def notify_after_commit(session: Session, *topics: str) -> None:
    """Wake these topics once the `Database.write()` that this session belongs to has committed."""
    session.info.setdefault(_TOPICS, set()).update(topics)


class Database:
    """Rows stay readable after their session has ended."""

    def __init__(self, url: str | URL, wake: Wake, info: Mapping[str, object] | None = None) -> None:
        self._wake, self._info = wake, dict(info or {})
        self._guard: Callable[[Session], None] | None = None
        url = make_url(url)
        self.place = url.set(query={}).render_as_string()
        """For messages. It shows no password."""
        if url.get_backend_name() == "sqlite":
            # The driver's own BEGIN serves sessions that use `engine` directly, as Flask-AppBuilder's do.
            arguments = {"timeout": _BUSY_SECONDS, "isolation_level": "IMMEDIATE"}
            self.engine = create_engine(url, connect_args=arguments, max_overflow=-1, hide_parameters=True)
            event.listen(self.engine, "connect", _prepare_sqlite)
            event.listen(self.engine, "begin", _begin_sqlite)
        else:
            self.engine = _server_engine(url)
        if self.engine.dialect.name in _MYSQL:  # MySQL 9 reserves this column's name, which SQLAlchemy does not know
            self.engine.dialect.identifier_preparer.reserved_words.add("library")
        self._reader = self.engine.execution_options(sqlite_begin="BEGIN")
        # Taking the lock first makes a writer wait its turn; upgrading from a read would fail at once.
        self.writer = self.engine.execution_options(sqlite_begin="BEGIN IMMEDIATE")

    @contextmanager
    def read(self) -> Iterator[Session]:
        """A transaction that is never committed."""
        with Session(self._reader, autoflush=False, info=self._info) as session:
            yield session

    @contextmanager
    def write(self) -> Iterator[Session]:
        """A transaction that commits if the block ends well. Do not nest: on SQLite it would wait for itself."""
        with Session(self.writer, expire_on_commit=False, info=self._info) as session:
            if self._guard:
                self._guard(session)
            yield session
            session.commit()
        for topic in session.info.get(_TOPICS, ()):
            self._wake.notify(topic)

    def guarded(self, guard: Callable[[Session], None]) -> "Database":
        """The same database and connections, where each `write()` begins with a call that may refuse it."""
        twin = copy.copy(self)
        twin._guard = guard
        return twin

    def close(self) -> None:
        self.engine.dispose()


def _server_engine(url: URL) -> Engine:
    url = url.set(drivername=_DRIVERS.get(url.drivername, url.drivername))
    return create_engine(
        url.set(query={**_CONNECTION_OPTIONS.get(url.get_driver_name(), {}), **url.query}),
        pool_pre_ping=True,
        pool_size=10,
        max_overflow=-1,  # threads are limited, and some open a second session: a limit here could deadlock them
        isolation_level="READ COMMITTED",
        hide_parameters=True,
    )


def _prepare_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA foreign_keys=ON;")


def _begin_sqlite(connection: Connection) -> None:
    if statement := connection.get_execution_options().get("sqlite_begin"):
        connection.exec_driver_sql(statement)
