"""A SQLite file in a project's workspace, opened read-only."""

import fcntl
import os
import re
import sqlite3
import stat
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from myapp.compute.tasks import SHARED_WORKSPACE
from myapp.data.sources.addresses import SqliteAddress
from myapp.data.sources.connections.interface import Column, Connection, Rows, SourceError, Table, TextRow
from myapp.data.sources.connections.platform import own_database, refuse_telltales
from myapp.data.sources.connections.reaching import refusal
from myapp.data.sources.connections.sqlite_types import Witness
from myapp.data.sources.limits import CONNECT_SECONDS, SQLITE_VALUE_BYTES
from myapp.data.sources.statements import Statement
from myapp.errors import RefusedError
from myapp.home import Installation
from myapp.workspaces.confinement import LeadsOutError, locate
from myapp.workspaces.paths import parse_entry_path
from myapp.workspaces.places import shared_folder

_ALLOWED = {
    *(sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_RECURSIVE),
    *(sqlite3.SQLITE_CREATE_TEMP_VIEW, sqlite3.SQLITE_DROP_TEMP_VIEW),
    # Virtual tables prepare these even to be read. The file is open read-only, so none can run.
    *(sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_DELETE),
}
_PRAGMAS = ("table_info", "table_xinfo", "index_list", "index_info", "foreign_key_list", "data_version", "page_size")
_BARRED_FUNCTIONS = ("load_extension", "fts3_tokenizer")
_TABLES = r"""
SELECT name, type FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\_%' ESCAPE '\'
AND instr(lower(name), lower(?)) > 0 ORDER BY length(name), name LIMIT ?"""


@contextmanager
def open_sqlite(installation: Installation, project_id: int, address: SqliteAddress) -> Iterator[Connection]:
    top = installation.home.workspaces / shared_folder(project_id)
    names = parse_entry_path(address.path.removeprefix(f"{SHARED_WORKSPACE}/"))
    try:
        with locate(top, SHARED_WORKSPACE, names, follow=True) as (folder, name):
            link = _link(installation, folder, name)
    except LeadsOutError:
        raise _bad_path(f"{address.path!r} is a link that leads out of the workspace. Copy the file into it.") from None
    except OSError as error:
        message = f"The project's shared workspace has no file {address.path!r} ({error.strerror})."
        raise _bad_path(f"{message} Upload it there, or check the path.") from None
    except sqlite3.Error as error:
        raise _bad_path(f"{address.path!r} cannot be read as a SQLite database: {error}.") from None
    with closing(link):
        yield Sqlite(link)


def _link(installation: Installation, folder: int, name: bytes) -> sqlite3.Connection:
    """SQLite takes only a path, on which a task could swap a folder. So what it has opened is checked afterwards."""
    found = os.stat(name, dir_fd=folder, follow_symlinks=False)
    for companion in (b"", b"-wal", b"-shm", b"-journal"):
        with suppress(FileNotFoundError):
            if not stat.S_ISREG(os.stat(name + companion, dir_fd=folder, follow_symlinks=False).st_mode):
                raise _bad_path(f"{os.fsdecode(name + companion)!r} is not a plain file.")
    with suppress(FileNotFoundError):
        if os.path.samestat(found, installation.home.database_file.stat()):
            raise own_database()
    uri = (_path_of(folder) / os.fsdecode(name)).as_uri()
    link = sqlite3.connect(f"{uri}?mode=ro", uri=True, timeout=CONNECT_SECONDS, isolation_level=None)
    try:
        link.executescript("PRAGMA trusted_schema = OFF; PRAGMA cell_size_check = ON; BEGIN")
        refuse_telltales(link.execute("SELECT '', name FROM sqlite_master"))
        has_log = link.execute("PRAGMA journal_mode").fetchone() == ("wal",)
        log = [os.stat(name + b"-wal", dir_fd=folder, follow_symlinks=False)] if has_log else []
        if not all(map(_is_open, (found, *log))):
            raise _bad_path("The file was replaced while it was being opened. Try again.")
    except BaseException:
        link.close()
        raise
    return link


def _path_of(folder: int) -> Path:
    if hasattr(fcntl, "F_GETPATH"):  # macOS
        return Path(os.fsdecode(fcntl.fcntl(folder, fcntl.F_GETPATH, bytes(1024)).rstrip(b"\0")))
    return Path(os.readlink(f"/proc/self/fd/{folder}"))


def _is_open(file: os.stat_result) -> bool:
    for descriptor in os.listdir("/dev/fd"):
        with suppress(OSError):
            if os.path.samestat(file, os.fstat(int(descriptor))):
                return True
    return False


def _bad_path(message: str) -> RefusedError:
    return refusal(message, "address", "path")


def _authorize(action: int, first: str | None, second: str | None, *_: str | None) -> int:
    """ATTACH is what would open another file, also for VACUUM INTO."""
    if action == sqlite3.SQLITE_FUNCTION:
        is_allowed = second not in _BARRED_FUNCTIONS
    else:
        is_allowed = first in _PRAGMAS if action == sqlite3.SQLITE_PRAGMA else action in _ALLOWED
    return sqlite3.SQLITE_OK if is_allowed else sqlite3.SQLITE_DENY


class Sqlite(Connection):
    server = f"SQLite {sqlite3.sqlite_version}"

    def __init__(self, link: sqlite3.Connection) -> None:
        self._link = link
        link.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
        link.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, SQLITE_VALUE_BYTES)
        link.set_authorizer(_authorize)

    def tables(self, search: str, limit: int) -> list[Table]:
        with _explained():
            return [Table(None, *row) for row in self._link.execute(_TABLES, (search, limit))]

    def columns(self, table: Table) -> list[Column]:
        listed = 'SELECT name, type, "notnull", pk FROM pragma_table_xinfo(?) WHERE hidden <> 1'
        with _explained():
            found = self._link.execute(listed, (table.name,)).fetchall()
        return [Column(name, type_, not (required or key), bool(key)) for name, type_, required, key in found]

    def rows(self, statement: Statement) -> Rows:
        declared = self._declared_types(statement)
        with _explained():
            cursor = self._link.execute(statement.text(lambda *_: " ? "), statement.values)
        names = [column[0] for column in cursor.description or ()]
        witnesses = [Witness(type_) for type_ in declared or [""] * len(names)]
        return Rows(names, _fetch(cursor, witnesses), lambda: [witness.verdict() for witness in witnesses])

    def interrupt(self) -> None:
        self._link.interrupt()

    def _declared_types(self, statement: Statement) -> list[str]:
        """Python's driver tells those of a view, but not of a query."""
        with suppress(sqlite3.Error):
            self._link.execute("DROP VIEW IF EXISTS temp.cubeyard_query")
            self._link.execute(f"CREATE TEMP VIEW cubeyard_query AS {statement.text(lambda *_: ' NULL ')}")
            return [row[2] for row in self._link.execute("PRAGMA temp.table_info(cubeyard_query)")]
        return []


def _fetch(cursor: Iterator[Any], witnesses: list[Witness]) -> Iterator[TextRow]:
    with _explained():
        for row in cursor:
            yield [None if value is None else each.spell(value) for each, value in zip(witnesses, row, strict=True)]


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OverflowError) as error:
        if re.search("readonly database|not authorized|authorization denied", str(error)):
            raise SourceError("A source is only read, and this would change it or reach outside it.") from None
        raise SourceError(f"SQLite says: {str(error)[:500].rstrip('.')}.") from None
