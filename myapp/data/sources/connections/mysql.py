"""MySQL and MariaDB, in one read-only transaction that is never committed."""

import re
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

import pymysql
from pymysql.constants import FIELD_TYPE, FLAG
from pymysql.converters import encoders
from pymysql.cursors import SSCursor

from myapp.data.sources.addresses import MysqlAddress
from myapp.data.sources.connections.interface import ANY_DECIMAL, Column, Connection, Rows, SourceError, Table, as_text
from myapp.data.sources.connections.platform import TELLTALE_TABLES, own_database, refuse_telltales
from myapp.data.sources.connections.reaching import refusal, tls_context, unreachable, wrong_password
from myapp.data.sources.limits import CONNECT_SECONDS
from myapp.data.sources.statements import Statement
from myapp.errors import RefusedError
from myapp.home import Installation

_BINARY = 63
_READ_ONLY_TRANSACTION = 1792
_INTEGERS = {
    FIELD_TYPE.TINY: "TINYINT",
    FIELD_TYPE.SHORT: "SMALLINT",
    FIELD_TYPE.YEAR: "SMALLINT",
    FIELD_TYPE.INT24: "INTEGER",
    FIELD_TYPE.LONG: "INTEGER",
    FIELD_TYPE.LONGLONG: "BIGINT",
}
_TYPES = {
    FIELD_TYPE.FLOAT: "FLOAT",
    FIELD_TYPE.DOUBLE: "DOUBLE",
    FIELD_TYPE.DATE: "DATE",
    FIELD_TYPE.TIME: "TIME",
    FIELD_TYPE.DATETIME: "TIMESTAMP",
    FIELD_TYPE.TIMESTAMP: "TIMESTAMP WITH TIME ZONE",
    FIELD_TYPE.JSON: "JSON",
    FIELD_TYPE.NULL: "VARCHAR",
}
_IDENTITY = "SELECT CONCAT_WS(' ', @@hostname, @@port, @@datadir), DATABASE()"
_TABLES = """
SELECT table_schema, table_name, IF(table_type = 'VIEW', 'view', 'table'),
    IF(table_type = 'VIEW', NULL, NULLIF(table_comment, '')), table_rows
FROM information_schema.tables
WHERE table_schema NOT IN ('information_schema', 'performance_schema', 'mysql', 'sys')
    AND LOCATE(LOWER(%s), LOWER(CONVERT(CONCAT(table_schema, '.', table_name) USING utf8mb4))) > 0
ORDER BY table_schema <> DATABASE(), CHAR_LENGTH(table_name), 1, 2 LIMIT %s"""
_COLUMNS = """
SELECT column_name, column_type, is_nullable, column_key, column_comment, table_name FROM information_schema.columns
WHERE table_schema = %s AND table_name = %s ORDER BY ordinal_position"""


@contextmanager
def open_mysql(installation: Installation, address: MysqlAddress, password: str, seconds: int) -> Iterator[Connection]:
    with closing(Mysql(lambda: _link(address, password))) as connection:
        connection.prepare(seconds)
        connection.check_account(installation, address)
        yield connection


def _link(address: MysqlAddress, password: str) -> Any:
    """No option file is read, no file is sent when the server asks, and one call takes one statement."""
    insists = address.tls in ("require", "verify")
    try:
        return pymysql.connect(
            host=address.host,
            port=address.real_port,
            database=address.database,
            user=address.username,
            password=password.encode(),
            charset="utf8mb4",
            conv=dict(encoders),  # without decoders, values stay as the server spells them
            local_infile=False,
            ssl=tls_context(address, verify=address.tls == "verify") if insists else None,
            ssl_disabled=address.tls == "off",
            connect_timeout=CONNECT_SECONDS,
            read_timeout=CONNECT_SECONDS,
            write_timeout=CONNECT_SECONDS,
            program_name="cubeyard",
        )
    except (pymysql.Error, OSError) as error:
        raise _explain_refusal(address, error) from None


def _explain_refusal(address: MysqlAddress, error: Exception) -> RefusedError:
    number, said = (error.args[0], str(error.args[-1])) if error.args else (0, "")
    if number in (1045, 1698):
        return wrong_password(address, address.username)
    if number in (1044, 1049):
        message = f"{address.endpoint} has no database {address.database!r} that {address.username!r} may use."
        return refusal(f"{message} Check its name.", "address", "database")
    if isinstance(number, int) and 1000 <= number < 2000:
        return refusal(f"{address.endpoint} refused the connection: {said[:300]}.", "address", "host")
    return unreachable(address, "MySQL", said)


class Mysql(Connection):
    def __init__(self, link: Callable[[], Any]) -> None:
        self._new_link, self._link = link, link()
        self._is_interrupted, self._is_reading, self._killing = False, False, threading.Lock()
        version = self._link.get_server_info().removeprefix("5.5.5-")
        self._is_mariadb = "MariaDB" in version
        self.server = f"{'MariaDB' if self._is_mariadb else 'MySQL'} {version.partition('-')[0]}"

    def prepare(self, seconds: int) -> None:
        """The empty mode makes the server read quotes and backslashes as `statements` does."""
        self._link._read_timeout = seconds + CONNECT_SECONDS
        limit = f"max_statement_time = {seconds}" if self._is_mariadb else f"max_execution_time = {seconds * 1000}"
        self._all(f"SET SESSION sql_mode = '', time_zone = '+00:00', net_write_timeout = 600, {limit}")
        self._all("SET SESSION TRANSACTION READ ONLY")
        self._all("START TRANSACTION READ ONLY")

    def check_account(self, installation: Installation, address: MysqlAddress) -> None:
        for (grant,) in self._all("SHOW GRANTS"):
            if re.match(r"GRANT [A-Z_, ]*\b(FILE|SUPER|ALL PRIVILEGES)\b[A-Z_, ]* ON \*\.\* ", grant):
                raise refusal(
                    f"The account {address.username!r} administers the server or can reach its files, which no source "
                    f"may. Make one that only reads: GRANT SELECT ON {self.quote(address.database)}.* TO reader.",
                    "address",
                    "username",
                )
        visible = "SELECT table_schema, table_name FROM information_schema.tables WHERE"
        refuse_telltales(self._all(f"{visible} table_name IN %s", TELLTALE_TABLES))
        identity, self.default_schema = self._all(_IDENTITY)[0]
        if installation.database.engine.dialect.name in ("mysql", "mariadb"):  # it may see just a few of the tables
            with installation.database.engine.connect() as own:
                own_identity, own_schema = own.exec_driver_sql(_IDENTITY).one()
            if identity == own_identity and self._all(f"{visible} table_schema = %s LIMIT 1", own_schema):
                raise own_database()

    def quote(self, name: str) -> str:
        return "`" + name.replace("`", "``") + "`"

    def tables(self, search: str, limit: int) -> list[Table]:
        return [
            Table(schema, name, kind, comment=comment, rows=int(rows or 0) or None)
            for schema, name, kind, comment, rows in self._all(_TABLES, search, limit)
        ]

    def columns(self, table: Table) -> list[Column]:
        return [
            Column(name, type_, nullable == "YES", key == "PRI", comment or None)
            for name, type_, nullable, key, comment, of_table in self._all(_COLUMNS, table.schema, table.name)
            if of_table == table.name
        ]

    def rows(self, statement: Statement) -> Rows:
        cursor, self._is_reading = self._link.cursor(SSCursor), True
        with _explained():
            # The protocol that PyMySQL speaks has no parameters, so the driver quotes each value.
            cursor.execute(statement.text(lambda _, value: cursor.mogrify(" %s ", [value])))
        if not cursor.description:
            raise SourceError("The statement gives no columns.")
        kept = [_keep(field) for field in cursor._result.fields]
        values = as_text(self._fetch(cursor), [speller for _, speller in kept])
        self._cursor = cursor  # to be collected it would first read all that is left
        return Rows([column[0] for column in cursor.description], values, lambda: [type_ for type_, _ in kept])

    def interrupt(self) -> None:
        """The whole connection, since an interrupted SLEEP or BENCHMARK would pass for a result."""
        with self._killing, suppress(RefusedError, pymysql.Error):
            if not self._is_interrupted:
                self._is_interrupted = True
                with closing(self._new_link()) as other:
                    other.kill(self._link.thread_id())

    def close(self) -> None:
        if self._is_reading:
            self.interrupt()
        if self._link._result:
            self._link._result.unbuffered_active = False
        with suppress(pymysql.Error):
            self._link.close()

    def _fetch(self, cursor: Any) -> Iterator[Any]:
        with _explained():
            while (row := cursor.fetchone()) is not None and not self._is_interrupted:
                yield row
        if self._is_interrupted:
            raise SourceError("The query was interrupted.")
        self._is_reading = False

    def _all(self, query: str, *values: object) -> list[Any]:
        """MySQL 8 gives some of its catalogue as bytes."""
        with _explained(), self._link.cursor() as cursor:
            cursor.execute(query, values or None)
            return [tuple(each.decode() if isinstance(each, bytes) else each for each in row) for row in cursor]


def _keep(field: Any) -> tuple[str, Callable[[Any], str] | None]:
    """DuckDB's type, and how a value becomes text."""
    is_unsigned = bool(field.flags & FLAG.UNSIGNED)
    if integer := _INTEGERS.get(field.type_code):
        is_identifier = field.flags & FLAG.ZEROFILL and field.type_code != FIELD_TYPE.YEAR  # such as 00123
        return "VARCHAR" if is_identifier else "U" * is_unsigned + integer, None
    if field.type_code in (FIELD_TYPE.DECIMAL, FIELD_TYPE.NEWDECIMAL):
        digits = field.length - (field.scale > 0) - (not is_unsigned)  # the length counts a point and a sign
        return f"DECIMAL({digits},{field.scale})" if max(1, field.scale) <= digits <= 38 else ANY_DECIMAL, None
    if field.type_code == FIELD_TYPE.BIT:
        return "UBIGINT", lambda bits: bits if isinstance(bits, str) else str(int.from_bytes(bits))
    if field.type_code in _TYPES:
        return _TYPES[field.type_code], None
    return ("BLOB", bytes.hex) if field.charsetnr == _BINARY else ("VARCHAR", None)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except pymysql.Error as error:
        if error.args[:1] == (_READ_ONLY_TRANSACTION,):
            raise SourceError("A source is only read, and this statement would change it.") from None
        raise SourceError(f"MySQL says: {str(error.args[-1]).rstrip('.')}.") from None
    except UnicodeDecodeError:
        raise SourceError("A text column holds bytes that are no text. Select it with CAST(… AS BINARY).") from None
